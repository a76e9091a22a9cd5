"""The bodies at the ends of the iterated links, kept in SIMD lanes throughout the substeps.

Gathering eight bodies from `state.motion` costs more than solving eight links. So the link solver keeps its own copy of
their motion, and integrates that copy itself. That makes the substeps of a large cloth nearly twice as fast.

A block of particles is *shared* if anything else acts on one of them in this step, such as a contact or another joint.
Then `state.motion` holds its true motion, which each pass fetches first and hands back afterwards. Other blocks are
*private*, and are handed back only after the last substep. The arithmetic is the same either way.

`state.fabric.values` has a column for each component of each quantity, with a float for each slot. Eight lanes can be
read from any slot on, and so each column ends with a spare block.
"""

from sandbox.core.base.vectors import dot
from sandbox.core.bodies.motion import GROUP_SIZE
from sandbox.core.broad_phase.carried_bodies import CARRIED
from sandbox.core.state.fabric import LinkEnds
from sandbox.core.state.state import State
from sandbox.core.thread_pool import parallel_for
from sandbox.jit import (
    LANES,
    Indices,
    Lanes,
    WideVec,
    any_lane,
    gather,
    inline,
    is_3d,
    kernel,
    like,
    load_lanes,
    push,
    resize,
    scatter,
    store_lanes,
    vec,
)

VELOCITY, DELTA_POSITION, IMPULSE, COARSE_CENTER, FINE_CENTER, INVERSE_MASS, QUANTITIES = range(7)
"""The quantities in `state.fabric.values`, and their number.

`IMPULSE` is the total impulse of a particle's links. The two centres are the parts of its `SplitPosition`.
"""
BLOCK_GRAIN = 192
"""The minimum number of blocks, of particles or of links, that is worth handing to another thread."""


@inline
def column_of(state: State, quantity: int, axis: int) -> int:
    """Return the index in `state.fabric.values` at which the column of one component of a quantity starts."""
    return (quantity * (3 if is_3d(state.settings[0].gravity) else 2) + axis) * state.fabric.column_size


@inline
def read(state: State, slot: int, quantity: int) -> WideVec:
    """Return a vector quantity of the eight particles from a slot on."""
    x = load_lanes(state.fabric.values, column_of(state, quantity, 0) + slot)
    y = load_lanes(state.fabric.values, column_of(state, quantity, 1) + slot)
    z = load_lanes(state.fabric.values, column_of(state, quantity, 2) + slot)
    return like(vec(x, y, z), state.fabric.particles[0].velocity_increment)


@inline
def write(state: State, slot: int, quantity: int, vector: WideVec) -> None:
    """Set a vector quantity of the eight particles from a slot on."""
    store_lanes(state.fabric.values, column_of(state, quantity, 0) + slot, vector.x)
    store_lanes(state.fabric.values, column_of(state, quantity, 1) + slot, vector.y)
    if is_3d(vector):
        store_lanes(state.fabric.values, column_of(state, quantity, 2) + slot, vector.z)


@inline
def inverse_mass_at(state: State, slot: int) -> Lanes:
    return load_lanes(state.fabric.values, column_of(state, INVERSE_MASS, 0) + slot)


@inline
def starting_offset(state: State, a: Indices, b: Indices) -> WideVec:
    """Return the vectors from the centres of bodies `a` to those of bodies `b` at the start of the step."""
    start, end = gather(state.motion.start_centers, a), gather(state.motion.start_centers, b)
    offset: WideVec = (end.coarse - start.coarse) + (end.fine - start.fine)
    return offset


@inline
def starting_link_offset(state: State, ends: LinkEnds) -> WideVec:
    """Return the vectors from the first particles of eight links to the second, at the start of the step."""
    coarse = read(state, ends.b, COARSE_CENTER) - read(state, ends.a, COARSE_CENTER)
    return coarse + (read(state, ends.b, FINE_CENTER) - read(state, ends.a, FINE_CENTER))


@inline
def velocity_of(state: State, block: int) -> WideVec:
    """Return the true velocity of a block of particles, wherever it is kept."""
    if state.fabric.shared[block]:
        velocity: WideVec = gather(state.motion.velocities, state.fabric.particles[block].bodies).linear
        return velocity
    return read(state, LANES * block, VELOCITY)


@inline
def delta_position_of(state: State, block: int) -> WideVec:
    """Return the true displacement of a block of particles, wherever it is kept."""
    if state.fabric.shared[block]:
        delta: WideVec = gather(state.motion.delta_positions, state.fabric.particles[block].bodies).linear
        return delta
    return read(state, LANES * block, DELTA_POSITION)


@inline
def hand_back_velocity(state: State, block: int, velocity: WideVec) -> None:
    bodies, velocities = state.fabric.particles[block].bodies, state.motion.velocities
    scatter(velocities, bodies, velocity, gather(velocities, bodies).angular)


@inline
def set_velocity(state: State, block: int, velocity: WideVec) -> None:
    """Set the true velocity of a block of particles, wherever it is kept."""
    if state.fabric.shared[block]:
        hand_back_velocity(state, block, velocity)
    else:
        write(state, LANES * block, VELOCITY, velocity)


@kernel
def load_particles(state: State, first: int, end: int) -> None:
    """Copy a range of blocks from `state.motion`. Share those with a body that may rotate, or with a moving pin."""
    fabric, motion = state.fabric, state.motion
    for index in range(first, end):
        block, slot = fabric.particles[index], LANES * index
        velocity, inverse = gather(motion.velocities, block.bodies), gather(motion.inverse_masses, block.bodies)
        block.velocity_increment = gather(motion.velocity_increments, block.bodies).linear
        block.damping_factor = gather(motion.damping_factors, block.bodies).linear.x
        write(state, slot, VELOCITY, velocity.linear)
        write(state, slot, DELTA_POSITION, gather(motion.delta_positions, block.bodies).linear)
        write(state, slot, IMPULSE, like(vec(0.0, 0.0), velocity.linear))
        write(state, slot, COARSE_CENTER, gather(motion.start_centers, block.bodies).coarse)
        write(state, slot, FINE_CENTER, gather(motion.start_centers, block.bodies).fine)
        store_lanes(fabric.values, column_of(state, INVERSE_MASS, 0) + slot, inverse.linear)
        rotates = (inverse.angular > 0.0) | (velocity.angular > 0.0) | (velocity.angular < 0.0)
        is_moving_pin = (inverse.linear <= 0.0) & (dot(velocity.linear, velocity.linear) > 0.0)
        fabric.shared[index] = fabric.shares_all or fabric.always_shared[index] or any_lane(rotates | is_moving_pin)


@inline
def mark_shared(state: State, body: int) -> None:
    """Mark the block of a body as shared, if the body is a particle that constraints can move."""
    slots = state.fabric.particle_slots
    if body < len(slots) and slots[body] >= 0:
        state.fabric.shared[slots[body] // LANES] |= state.motion.inverse_masses[body].linear > 0.0


@kernel
def share_touched_particles(state: State) -> None:
    """Mark the blocks of the particles that have a contact or ground friction, are grabbed or are carried."""
    for index in range(state.narrow_phase.first_awake, len(state.narrow_phase.contacts)):
        mark_shared(state, state.narrow_phase.contacts[index].a)
        mark_shared(state, state.narrow_phase.contacts[index].b)
    for point in state.direct_contacts.on_links:
        mark_shared(state, point.b)
        mark_shared(state, point.c)
    for contact in state.motion.ground_contacts:
        mark_shared(state, contact.body)
    for grab in state.grabs:
        mark_shared(state, grab.body)
    for body, mark in enumerate(state.broad_phase.carry_marks):
        if mark == CARRIED:
            mark_shared(state, body)


@kernel
def prepare_particles(state: State) -> None:
    """Load the particles, list the shared blocks, and spare `state.motion` from integrating the private ones."""
    fabric, private, groups = state.fabric, state.fabric.private_groups, state.motion.integrated_groups
    parallel_for(state, load_particles, 0, len(fabric.particles), BLOCK_GRAIN)
    all_shared = True
    for is_shared in fabric.shared:
        all_shared &= is_shared
    if not all_shared:
        share_touched_particles(state)
    resize(fabric.shared_blocks, 0)
    resize(private, len(fabric.particle_groups))
    for group, has_only_particles in enumerate(fabric.particle_groups):
        private[group] = has_only_particles
    for index, block in enumerate(fabric.particles):
        if fabric.shared[index]:
            fabric.shared_blocks[push(fabric.shared_blocks)] = index
            for number in range(LANES):
                private[block.bodies[number] // GROUP_SIZE] = False
    resize(groups, 0)
    for group in state.motion.moving_groups:
        if group >= len(private) or not private[group]:
            groups[push(groups)] = group


@kernel
def fetch_shared_velocities(state: State, first: int, end: int) -> None:
    """Copy the velocities of a range of `shared_blocks` from `state.motion`."""
    for number in range(first, end):
        index = state.fabric.shared_blocks[number]
        velocity = gather(state.motion.velocities, state.fabric.particles[index].bodies).linear
        write(state, LANES * index, VELOCITY, velocity)


@kernel
def hand_back_shared_velocities(state: State, first: int, end: int) -> None:
    """Copy the velocities of a range of `shared_blocks` to `state.motion`."""
    for number in range(first, end):
        index = state.fabric.shared_blocks[number]
        hand_back_velocity(state, index, read(state, LANES * index, VELOCITY))


@kernel
def warm_start_particles(state: State, first: int, end: int) -> None:
    """Integrate the private velocities of a range of blocks, and give every particle the total impulse of its links."""
    for index in range(first, end):
        block, slot, velocity = state.fabric.particles[index], LANES * index, velocity_of(state, index)
        if not state.fabric.shared[index]:
            velocity = (velocity + block.velocity_increment) * block.damping_factor
        set_velocity(state, index, velocity + read(state, slot, IMPULSE) * inverse_mass_at(state, slot))
        write(state, slot, IMPULSE, like(vec(0.0, 0.0), velocity))


@kernel
def move_particles(state: State, first: int, end: int) -> None:
    """Integrate the private positions of a range of blocks, and fetch the motion of the shared ones."""
    motion, h = state.motion, state.h
    for index in range(first, end):
        slot, bodies = LANES * index, state.fabric.particles[index].bodies
        if state.fabric.shared[index]:
            write(state, slot, VELOCITY, gather(motion.velocities, bodies).linear)
            write(state, slot, DELTA_POSITION, gather(motion.delta_positions, bodies).linear)
        else:
            write(state, slot, DELTA_POSITION, read(state, slot, DELTA_POSITION) + read(state, slot, VELOCITY) * h)


@kernel
def hand_back_private_particles(state: State, first: int, end: int) -> None:
    """Copy the private blocks of a range to `state.motion`. They have no rotation."""
    for index in range(first, end):
        if not state.fabric.shared[index]:
            slot, bodies = LANES * index, state.fabric.particles[index].bodies
            zero = inverse_mass_at(state, slot) * 0.0
            scatter(state.motion.velocities, bodies, read(state, slot, VELOCITY), zero)
            scatter(state.motion.delta_positions, bodies, read(state, slot, DELTA_POSITION), zero)
