"""Free motion: loading bodies into the solver's rows, integrating them, and writing them back.

Positions are float64, so that a slow body far from the origin still moves. The solver sees only
velocities and displacements within the step, for which float32 is plenty.
"""

import math
from typing import Any

from sandbox.core.base.vectors import dot, length, rotate, rotation_of
from sandbox.core.constants import BODY_GRAIN, DIVERGED
from sandbox.core.state.state import State
from sandbox.core.state.tables import ARRIVED, ARRIVING, DYNAMIC, KINEMATIC, Body
from sandbox.core.thread_pool import parallel_for
from sandbox.jit import Vec, clear, inline, kernel, maximum, minimum, prefetch, resize, vec, words

AHEAD, BODY_LINES = 12, 4
"""A pass over the bodies fetches the front of the one that is so many rows on."""


@inline
def pivot_of(body: Body) -> Vec:
    """The point of its own frame about which a body turns: its centre of mass if dynamic, else its origin."""
    return body.local_center if body.kind == DYNAMIC else vec(0.0, 0.0)


@inline
def is_zero(v: Vec) -> bool:
    return v.x == 0.0 and v.y == 0.0


# Kernels that also serve 3D read coordinates through these four, which `core.space` replaces.


@inline
def linear_of(motion: Any) -> Any:
    return motion.linear


@inline
def position_of(body: Body) -> Vec:
    return body.position


@inline
def center_of(state: State, body: int) -> Vec:
    return state.paths[body].center


@inline
def gravity_of(state: State) -> Vec:
    return state.settings[0].gravity


@kernel
def prepare_bodies(state: State) -> None:
    """Fill the per-body rows for a new step. A sleeping body gets those of a static one."""
    settings = state.settings[0]
    state.dt = settings.dt
    state.substeps = settings.substeps
    state.h = settings.dt / settings.substeps
    count = len(state.bodies)
    resize(state.paths, count)
    resize(state.origins, count)
    resize(state.velocities, count)
    resize(state.shifts, count)
    resize(state.boosts, count)
    resize(state.decays, count)
    resize(state.inverse_masses, count)
    resize(state.kinks, count)
    resize(state.last_shifts, count)
    resize(state.free_velocities, count)
    parallel_for(state, load_bodies, 0, count, BODY_GRAIN)
    least, most = math.inf, 0.0
    for inverse in state.inverse_masses:
        if inverse.linear > 0.0:
            least, most = minimum(inverse.linear, least), maximum(inverse.linear, most)
    state.least_inverse_mass, state.most_inverse_mass = least, most


@kernel
def load_bodies(state: State, first: int, end: int) -> None:
    settings, h, moving, grouped = state.settings[0], state.h, state.moving, state.grouped
    for index in range(first, end):
        if grouped and not moving[index]:
            continue
        prefetch(state.bodies, index + AHEAD, BODY_LINES)
        body = state.bodies[index]
        inverse_mass = inverse_inertia = angular_acceleration = 0.0
        velocity, spin = (body.velocity, body.spin) if moving[index] else (vec(0.0, 0.0), 0.0)
        acceleration = vec(0.0, 0.0)
        linear_decay = angular_decay = 1.0
        if body.kind == DYNAMIC and moving[index]:
            inverse_mass = 1.0 / body.mass
            if body.unit_inertia > 0.0 and not body.fixed_rotation:
                inverse_inertia = inverse_mass / body.unit_inertia
            else:
                spin = 0.0
            acceleration = settings.gravity * body.gravity_scale + body.force * inverse_mass
            angular_acceleration = body.torque * inverse_inertia
            if body.drag > 0.0 or body.angular_drag > 0.0:
                linear_decay = 1.0 / (1.0 + h * body.drag)
                angular_decay = 1.0 / (1.0 + h * body.angular_drag)

        state.inverse_masses[index].linear = inverse_mass
        state.inverse_masses[index].angular = inverse_inertia
        state.velocities[index].linear = velocity
        state.velocities[index].angular = spin
        state.boosts[index].linear = acceleration * h
        state.boosts[index].angular = angular_acceleration * h
        state.decays[index].linear = vec(linear_decay, linear_decay)
        state.decays[index].angular = angular_decay
        clear(state.shifts[index])

        path = state.paths[index]
        clear(path)
        path.rotation, path.center, path.modified = vec(1.0, 0.0), body.position, body.modified
        if not body.is_ball:
            path.rotation = rotation_of(body.angle)
            path.center += rotate(pivot_of(body), path.rotation)
            is_known = is_zero(body.local_center) and not (body.modified or body.island)
            state.last_shifts[index].linear = body.position - body.previous_position
            state.last_shifts[index].angular = body.angle - body.previous_angle if is_known else math.inf
        origin = state.origins[index]
        origin.coarse = path.center
        origin.fine = path.center - origin.coarse
        path.velocity = velocity + acceleration * (0.5 * (settings.dt + h))


@kernel
def boost_words(state: State, first: int, end: int) -> None:
    velocities, free = words(state.velocities), words(state.free_velocities)
    boosts, decays = words(state.boosts), words(state.decays)
    for index in range(first, end):
        velocities[index] = free[index] = (velocities[index] + boosts[index]) * decays[index]


@kernel
def push_words(state: State, first: int, end: int) -> None:
    velocities, free = words(state.velocities), words(state.free_velocities)
    boosts, decays = words(state.boosts), words(state.decays)
    for index in range(first, end):
        pushed = velocities[index] - free[index]
        free[index] = (velocities[index] + boosts[index]) * decays[index]
        velocities[index] = free[index] + pushed


@kernel
def shift_words(state: State, first: int, end: int) -> None:
    shifts, velocities, h = words(state.shifts), words(state.velocities), state.h
    for index in range(first, end):
        shifts[index] += velocities[index] * h


@kernel
def integrate_velocities(state: State) -> None:
    parallel_for(state, boost_words, 0, len(words(state.velocities)), BODY_GRAIN)


@kernel
def integrate_and_reapply_impulses(state: State) -> None:
    """Integrate, and give each body again what constraints gave it in the last substep. That spares visiting them."""
    parallel_for(state, push_words, 0, len(words(state.velocities)), BODY_GRAIN)


@kernel
def integrate_positions(state: State) -> None:
    parallel_for(state, shift_words, 0, len(words(state.velocities)), BODY_GRAIN)


@kernel
def find_diverged_body(state: State) -> int:
    """A body whose motion is NaN or absurdly large, or 0. Such motion spreads, so the wildest at the start is named."""
    worst, wildest = 0, -1.0
    for index in range(1, len(state.bodies)):
        velocity, shift = state.velocities[index], state.shifts[index]
        size = abs(velocity.linear.x) + abs(velocity.linear.y) + abs(velocity.angular)
        size += abs(shift.linear.x) + abs(shift.linear.y) + abs(shift.angular)
        if not size < DIVERGED and state.inverse_masses[index].linear > 0.0:
            body = state.bodies[index]
            wildness = length(body.velocity) + abs(body.spin) + (length(body.force) + abs(body.torque)) / body.mass
            if wildness > wildest:
                worst, wildest = index, wildness
    return worst


@kernel
def commit_bodies(state: State) -> None:
    """Move the bodies to where the step took them."""
    parallel_for(state, move_bodies, 0, len(state.bodies), BODY_GRAIN)
    state.settings[0].time += state.dt
    state.carried += 1


@kernel
def move_bodies(state: State, first: int, end: int) -> None:
    dt, rate, moving = state.dt, 1.0 / state.dt, state.moving
    for index in range(first, end):
        if not moving[index]:
            continue
        prefetch(state.bodies, index + AHEAD, BODY_LINES)
        body = state.bodies[index]
        if body.modified or body.island:
            body.force, body.torque, body.drop_through_time = (
                vec(0.0, 0.0),
                0.0,
                maximum(body.drop_through_time - dt, 0.0),
            )
            body.sleep_velocity, body.modified, body.island = math.inf, body.drop_through_time > 0.0, 0
            state.sorted = False
        body.previous_position = body.position
        body.previous_angle = body.angle
        if body.kind == DYNAMIC:
            velocity, shift, path = state.velocities[index], state.shifts[index], state.paths[index]
            body.acceleration = (velocity.linear - body.velocity) * rate
            body.velocity = velocity.linear
            body.spin = velocity.angular
            body.angle += shift.angular
            body.position = path.center + shift.linear
            if not is_zero(body.local_center):
                body.position -= rotate(body.local_center, rotation_of(body.angle))
            moved = abs(shift.linear.x) + abs(shift.linear.y) + abs(shift.angular) * body.max_extent
            body.sleep_velocity = maximum(moved * rate, body.sleep_velocity)
        elif body.kind == KINEMATIC:
            body.position += body.velocity * dt
            body.angle += body.spin * dt
            if body.arriving == ARRIVING:  # Stopping is an edit like any other.
                body.velocity, body.spin, body.arriving, body.modified = vec(0.0, 0.0), 0.0, ARRIVED, True
                state.sorted = False
            else:
                body.arriving = 0


@kernel
def body_energy(state: State) -> float:
    """Kinetic and gravitational."""
    total = 0.0
    for body in state.bodies:
        if body.kind == DYNAMIC:
            center = body.position + rotate(body.local_center, rotation_of(body.angle))
            kinetic = 0.5 * (dot(body.velocity, body.velocity) + body.unit_inertia * body.spin * body.spin)
            total += body.mass * (kinetic - body.gravity_scale * dot(center, state.settings[0].gravity))
    return total
