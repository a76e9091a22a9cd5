"""The motion of bodies: loading it into the solver's rows, integrating it, and writing it back to the tables.

Integration is semi-implicit Euler: each substep updates the velocities first, and then moves the bodies with them.
Positions are float64, so that a slow body far from the origin still moves. The solver sees only velocities and
displacements within the step, for which float32 is plenty.

The bodies are visited in groups of consecutive rows, and a group of still bodies is skipped whole.
"""

import math

from sandbox.core.base.vectors import length, manhattan_length
from sandbox.core.state.state import State, bodies_changed
from sandbox.core.state.tables import ARRIVED, ARRIVING, DYNAMIC, KINEMATIC, Body
from sandbox.core.thread_pool import parallel_for
from sandbox.jit import (
    Vec,
    any_lane,
    clear,
    hook,
    inline,
    kernel,
    like,
    maximum,
    minimum,
    prefetch,
    push,
    resize,
    vec,
    where,
    words,
)

GROUP_SIZE = 32
"""The number of bodies in a group."""
GROUP_GRAIN = 16
"""The minimum number of groups that is worth handing to another thread to load or to commit."""
INTEGRATION_GRAIN = 48
"""The minimum number of groups that is worth handing to another thread to integrate."""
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


@inline
def bodies_in(state: State, group: int) -> range:
    """Return the rows of the bodies in a group."""
    return range(GROUP_SIZE * group, min(GROUP_SIZE * (group + 1), len(state.bodies)))


@inline
def words_in(state: State, group: int) -> range:
    """Return the indices of a group's words in the rows of `Motion`. A word is eight floats, and holds two bodies."""
    return range(GROUP_SIZE // 2 * group, min(GROUP_SIZE // 2 * (group + 1), len(words(state.motion.velocities))))


@kernel
def list_moving_groups(state: State) -> None:
    """List the groups that have a moving body, and the last group. List all if the still rows may be out of date."""
    motion, last = state.motion, (len(state.bodies) - 1) // GROUP_SIZE
    resize(motion.moving_groups, 0)
    resize(motion.integrated_groups, 0)
    for group in range(last + 1):
        is_listed = group == last or not state.broad_phase.still_is_current
        if not is_listed:
            for offset in range(GROUP_SIZE):  # With a fixed length and no branch, this takes a few instructions.
                is_listed |= motion.moving[GROUP_SIZE * group + offset]
        if is_listed:
            motion.moving_groups[push(motion.moving_groups)] = group
            motion.integrated_groups[push(motion.integrated_groups)] = group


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
    list_moving_groups(state)
    parallel_for(state, load_groups, 0, len(motion.moving_groups), GROUP_GRAIN)
    lowest, highest = math.inf, 0.0
    for group in motion.moving_groups:
        for index in bodies_in(state, group):
            inverse_mass = motion.inverse_masses[index].linear
            if inverse_mass > 0.0:
                lowest, highest = minimum(inverse_mass, lowest), maximum(inverse_mass, highest)
    motion.min_inverse_mass, motion.max_inverse_mass = lowest, highest


@kernel
def load_groups(state: State, first: int, end: int) -> None:
    """Fill the rows of a range of `moving_groups`."""
    for place in range(first, end):
        bodies = bodies_in(state, state.motion.moving_groups[place])
        load_bodies(state, bodies.start, bodies.stop)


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
    """Integrate the velocities of a range of `integrated_groups`. Linear and angular parts are treated alike."""
    velocities, free = words(state.motion.velocities), words(state.motion.free_velocities)
    increments, damping = words(state.motion.velocity_increments), words(state.motion.damping_factors)
    for place in range(first, end):
        for index in words_in(state, state.motion.integrated_groups[place]):
            velocities[index] = free[index] = (velocities[index] + increments[index]) * damping[index]


@kernel
def integrate_and_reapply_words(state: State, first: int, end: int) -> None:
    """Integrate a range of `integrated_groups`, and add the change that the constraints made in the last substep."""
    velocities, free = words(state.motion.velocities), words(state.motion.free_velocities)
    increments, damping = words(state.motion.velocity_increments), words(state.motion.damping_factors)
    for place in range(first, end):
        for index in words_in(state, state.motion.integrated_groups[place]):
            from_constraints = velocities[index] - free[index]
            free[index] = (velocities[index] + increments[index]) * damping[index]
            velocities[index] = free[index] + from_constraints


@kernel
def integrate_position_words(state: State, first: int, end: int) -> None:
    """Add one substep of motion to the displacements of a range of `integrated_groups`."""
    deltas, velocities, h = words(state.motion.delta_positions), words(state.motion.velocities), state.h
    for place in range(first, end):
        for index in words_in(state, state.motion.integrated_groups[place]):
            deltas[index] += velocities[index] * h


@kernel
def integrate_velocities(state: State) -> None:
    """Apply one substep of gravity, forces and damping to the velocity of every body."""
    parallel_for(state, integrate_velocity_words, 0, len(state.motion.integrated_groups), INTEGRATION_GRAIN)


@kernel
def integrate_and_reapply_impulses(state: State) -> None:
    """Integrate the velocities, and warm start without visiting any constraint.

    Each body gets the change of velocity that the constraints gave it in the last substep. That equals a warm start as
    long as no constraint has changed its direction or its masses. Without this shortcut, a pile of 10,000 balls or a
    large pyramid takes 8% longer.
    """
    parallel_for(state, integrate_and_reapply_words, 0, len(state.motion.integrated_groups), INTEGRATION_GRAIN)


@kernel
def integrate_positions(state: State) -> None:
    """Move every body at its velocity for one substep. Only `state.motion.delta_positions` changes."""
    parallel_for(state, integrate_position_words, 0, len(state.motion.integrated_groups), INTEGRATION_GRAIN)


@kernel
def may_have_diverged(state: State) -> bool:
    """Return False if all the motion together is far below `DIVERGED`. This is much faster than testing each body."""
    velocities, deltas = words(state.motion.velocities), words(state.motion.delta_positions)
    total = velocities[0] * 0.0
    for group in state.motion.moving_groups:
        for index in words_in(state, group):
            total += velocities[index] * velocities[index] + deltas[index] * deltas[index]
    return any_lane(where(total < (DIVERGED / 8) ** 2, 0.0, 1.0) > 0.0)


@kernel
def find_diverged_body(state: State) -> int:
    """Return a dynamic body whose motion is NaN or beyond `DIVERGED`, or 0 if there is none.

    Divergence spreads through contacts and joints. So the body that began the step with the largest speed and
    acceleration is returned, as the likely cause.
    """
    worst, worst_size = 0, -1.0
    for index in range(1, len(state.bodies) if may_have_diverged(state) else 0):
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
    parallel_for(state, move_groups, 0, len(state.motion.moving_groups), GROUP_GRAIN)
    state.settings[0].time += state.dt
    state.broad_phase.steps_since_rebuild += 1


@kernel
def move_groups(state: State, first: int, end: int) -> None:
    """Write the result of the step to a range of `moving_groups`."""
    for place in range(first, end):
        bodies = bodies_in(state, state.motion.moving_groups[place])
        move_bodies(state, bodies.start, bodies.stop)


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
