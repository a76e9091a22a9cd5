"""The motion of bodies: loading it into the solver's rows, integrating it, and writing it back to the tables.

Integration is semi-implicit Euler: each substep updates the velocities first, and then moves the bodies with them.
Positions are float64, so that a slow body far from the origin still moves. The solver sees only velocities and
displacements within the step, for which float32 is plenty.
"""

import math

from sandbox.core.base.vectors import dot, length, manhattan_length, rotate, rotation_of
from sandbox.core.state.state import State, bodies_changed
from sandbox.core.state.tables import ARRIVED, ARRIVING, DYNAMIC, KINEMATIC, Body
from sandbox.core.thread_pool import parallel_for
from sandbox.jit import Vec, clear, hook, inline, kernel, like, maximum, minimum, prefetch, resize, vec, words

BODY_GRAIN = 512
"""The minimum number of bodies that is worth handing to another thread."""
BODIES_AHEAD, BODY_LINES = 12, 4
"""How many rows ahead a loop over the bodies prefetches, and how many cache lines of that row it fetches."""
DIVERGED = 1e12
"""The displacement or speed at which a body has diverged and the step fails, in m, rad, m/s or rad/s."""


@hook
def load_rotation(state: State, index: int, inverse_mass: float) -> None:
    """Fill the angular part of a body's rows, and move its sweep's centre to its centre of mass."""


@hook
def commit_rotation(state: State, index: int) -> None:
    """Write a moving body's new rotation and spin to its row, and raise its `sleep_velocity` to this step's speed."""


@inline
def pivot_of(body: Body) -> Vec:
    """Return the local point about which a body rotates: its centre of mass if it is dynamic, or else its origin."""
    return body.local_center if body.kind == DYNAMIC else like(vec(0.0, 0.0), body.local_center)


@kernel
def prepare_bodies(state: State) -> None:
    """Fill the rows of `state.motion` for a new step. A sleeping body is loaded as if it were static."""
    settings, motion, count = state.settings[0], state.motion, len(state.bodies)
    state.dt, state.substeps = settings.dt, settings.substeps << state.substep_doublings
    state.h = state.dt / state.substeps
    resize(motion.sweeps, count)
    resize(motion.start_centers, count)
    resize(motion.inverse_masses, count)
    resize(motion.velocities, count)
    resize(motion.free_velocities, count)
    resize(motion.delta_positions, count)
    resize(motion.velocity_increments, count)
    resize(motion.damping_factors, count)
    parallel_for(state, load_bodies, 0, count, BODY_GRAIN)
    lowest, highest = math.inf, 0.0
    for inverse in motion.inverse_masses:
        if inverse.linear > 0.0:
            lowest, highest = minimum(inverse.linear, lowest), maximum(inverse.linear, highest)
    motion.min_inverse_mass, motion.max_inverse_mass = lowest, highest


@kernel
def load_bodies(state: State, first: int, end: int) -> None:
    """Fill the rows of a range of bodies. The rows of still bodies are kept, unless they may be out of date."""
    motion, gravity, dt, h = state.motion, state.settings[0].gravity, state.dt, state.h
    keeps_still, zero = state.broad_phase.still_is_current, like(vec(0.0, 0.0), gravity)
    for index in range(first, end):
        is_moving = motion.moving[index]
        if keeps_still and not is_moving:
            continue
        prefetch(state.bodies, index + BODIES_AHEAD, BODY_LINES)
        body = state.bodies[index]
        velocity, acceleration, inverse_mass, damping = body.velocity if is_moving else zero, zero, 0.0, 1.0
        if body.kind == DYNAMIC and is_moving:
            inverse_mass = 1.0 / body.mass
            acceleration = gravity * body.gravity_scale + body.force * inverse_mass
            if body.drag > 0.0:
                damping = 1.0 / (1.0 + h * body.drag)
        motion.inverse_masses[index].linear = inverse_mass
        motion.velocities[index].linear = velocity
        motion.velocity_increments[index].linear = acceleration * h
        motion.damping_factors[index].linear = like(vec(damping, damping, damping), zero)
        clear(motion.delta_positions[index])

        sweep, start = motion.sweeps[index], motion.start_centers[index]
        clear(sweep)
        sweep.center, sweep.modified = body.position, body.modified
        sweep.velocity = velocity + acceleration * (0.5 * (dt + h))
        load_rotation(state, index, inverse_mass)
        start.coarse = sweep.center
        start.fine = sweep.center - start.coarse


@kernel
def integrate_velocity_words(state: State, first: int, end: int) -> None:
    """Integrate a range of the velocities. Linear and angular parts are treated alike, eight floats to a word."""
    velocities, free = words(state.motion.velocities), words(state.motion.free_velocities)
    increments, damping = words(state.motion.velocity_increments), words(state.motion.damping_factors)
    for index in range(first, end):
        velocities[index] = free[index] = (velocities[index] + increments[index]) * damping[index]


@kernel
def integrate_and_reapply_words(state: State, first: int, end: int) -> None:
    """Integrate a range of the velocities, and add the change that the constraints made in the last substep."""
    velocities, free = words(state.motion.velocities), words(state.motion.free_velocities)
    increments, damping = words(state.motion.velocity_increments), words(state.motion.damping_factors)
    for index in range(first, end):
        from_constraints = velocities[index] - free[index]
        free[index] = (velocities[index] + increments[index]) * damping[index]
        velocities[index] = free[index] + from_constraints


@kernel
def integrate_position_words(state: State, first: int, end: int) -> None:
    """Add one substep of motion to a range of the displacements, eight floats to a word."""
    deltas, velocities, h = words(state.motion.delta_positions), words(state.motion.velocities), state.h
    for index in range(first, end):
        deltas[index] += velocities[index] * h


@kernel
def integrate_velocities(state: State) -> None:
    """Apply one substep of gravity, forces and damping to the velocity of every body."""
    parallel_for(state, integrate_velocity_words, 0, len(words(state.motion.velocities)), BODY_GRAIN)


@kernel
def integrate_and_reapply_impulses(state: State) -> None:
    """Integrate the velocities, and warm start without visiting any constraint.

    Each body gets the change of velocity that the constraints gave it in the last substep. That equals a warm start as
    long as no constraint has changed its direction or its masses. Without this shortcut, a pile of 10,000 balls or a
    large pyramid takes 8% longer.
    """
    parallel_for(state, integrate_and_reapply_words, 0, len(words(state.motion.velocities)), BODY_GRAIN)


@kernel
def integrate_positions(state: State) -> None:
    """Move every body at its velocity for one substep. Only `state.motion.delta_positions` changes."""
    parallel_for(state, integrate_position_words, 0, len(words(state.motion.velocities)), BODY_GRAIN)


@kernel
def find_diverged_body(state: State) -> int:
    """Return a dynamic body whose motion is NaN or beyond `DIVERGED`, or 0 if there is none.

    Divergence spreads through contacts and joints. So the body that began the step with the largest speed and
    acceleration is returned, as the likely cause.
    """
    worst, worst_size = 0, -1.0
    for index in range(1, len(state.bodies)):
        velocity, delta = state.motion.velocities[index], state.motion.delta_positions[index]
        size = manhattan_length(velocity.linear) + abs(velocity.angular)
        size += manhattan_length(delta.linear) + abs(delta.angular)
        if not size < DIVERGED and state.motion.inverse_masses[index].linear > 0.0:
            body = state.bodies[index]
            initial_size = length(body.velocity) + abs(body.spin) + (length(body.force) + abs(body.torque)) / body.mass
            if initial_size > worst_size:
                worst, worst_size = index, initial_size
    return worst


@kernel
def commit_bodies(state: State) -> None:
    """Move the bodies to where the step took them, and advance the world's time."""
    parallel_for(state, move_bodies, 0, len(state.bodies), BODY_GRAIN)
    state.settings[0].time += state.dt
    state.broad_phase.steps_since_rebuild += 1


@kernel
def body_energy(state: State) -> float:
    """Return the kinetic and gravitational energy of all dynamic bodies, in joules."""
    total = 0.0
    for body in state.bodies:
        if body.kind == DYNAMIC:
            center = body.position + like(rotate(body.local_center, rotation_of(body.angle)), body.position)
            kinetic = 0.5 * (dot(body.velocity, body.velocity) + body.unit_inertia * abs(body.spin) * abs(body.spin))
            total += body.mass * (kinetic - body.gravity_scale * dot(center, state.settings[0].gravity))
    return total


@kernel
def move_bodies(state: State, first: int, end: int) -> None:
    """Write the result of the step to a range of bodies, and clear the forces and edits that it has used."""
    motion, dt, rate = state.motion, state.dt, 1.0 / state.dt
    for index in range(first, end):
        if not motion.moving[index]:
            continue
        prefetch(state.bodies, index + BODIES_AHEAD, BODY_LINES)
        body = state.bodies[index]
        zero = like(vec(0.0, 0.0), body.position)
        if body.modified or body.island:
            body.force, body.drop_through_time = zero, maximum(body.drop_through_time - dt, 0.0)
            body.sleep_velocity, body.modified, body.island = math.inf, body.drop_through_time > 0.0, 0
            bodies_changed(state)
        body.previous_position = body.position
        if body.kind == DYNAMIC:
            body.acceleration = (motion.velocities[index].linear - body.velocity) * rate
            body.velocity = motion.velocities[index].linear
            body.position = motion.sweeps[index].center + motion.delta_positions[index].linear
        elif body.kind == KINEMATIC:
            body.position += body.velocity * dt
        commit_rotation(state, index)
        if body.kind == KINEMATIC and body.arriving == ARRIVING:  # Stopping at the target counts as an edit.
            body.velocity, body.arriving, body.modified = zero, ARRIVED, True
            bodies_changed(state)
        elif body.kind == KINEMATIC:
            body.arriving = 0
