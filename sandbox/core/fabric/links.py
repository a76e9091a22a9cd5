"""The Gauss-Seidel solver for links, which are distance constraints between the centres of two bodies.

A link may be rigid, or able to go slack, or a spring. Eight links are solved at once, one in each SIMD lane. A link's
impulse is positive in tension.

The relax pass adds up the final impulses on each particle. So the next warm start need not visit the links.
"""

from sandbox.core.base.vectors import clamp, dot, length
from sandbox.core.fabric.particles import (
    BLOCK_GRAIN,
    DELTA_POSITION,
    IMPULSE,
    VELOCITY,
    fetch_shared_velocities,
    hand_back_private_particles,
    hand_back_shared_velocities,
    inverse_mass_at,
    move_particles,
    prepare_particles,
    read,
    starting_link_offset,
    warm_start_particles,
    write,
)
from sandbox.core.solver.softness import ITERATED_CYCLES, ITERATED_DAMPING, JOINT_CORRECTION_SPEED, Softness, softness
from sandbox.core.state.fabric import LinkBlock, LinkEnds, Springs
from sandbox.core.state.state import State
from sandbox.core.thread_pool import for_each_range, parallel_for
from sandbox.jit import Lanes, WideVec, inline, kernel, lane, like, maximum, prefetch, vec, where

CHUNK_SIZE = 16
"""The number of blocks that are measured before they are relaxed. The processor overlaps two short loops better."""
PREFETCH_DISTANCE = 24
"""The number of joints by which `commit_link_forces` prefetches ahead of the joint that it is writing."""
JOINT_GRAIN = 2048
"""The minimum number of joints whose forces are worth handing to another thread to write."""


@inline
def axis_and_distance(offset: WideVec) -> tuple[WideVec, Lanes]:
    """Return the direction and the length of an offset. The direction of a zero offset is up."""
    offset = like(vec(offset.x, offset.y + 1e-18, offset.z), offset)
    distance = length(offset)
    return offset * (1.0 / distance), distance


@inline
def measure_links(state: State, index: int) -> None:
    """Update the axis and the stretch of a block of links."""
    links, ends, start = state.fabric.links[index], state.fabric.link_ends[index], state.fabric.link_starts[index]
    delta = read(state, ends.b, DELTA_POSITION) - read(state, ends.a, DELTA_POSITION)
    links.axis, distance = axis_and_distance(start.offset + delta)
    links.stretch = distance - start.length


@inline
def add_to_ends(state: State, ends: LinkEnds, quantity: int, to_a: WideVec, from_b: WideVec) -> None:
    """Add to a quantity of the first particles, and then subtract from that of the second, whose lanes may overlap."""
    write(state, ends.a, quantity, read(state, ends.a, quantity) + to_a)
    write(state, ends.b, quantity, read(state, ends.b, quantity) - from_b)


@kernel
def start_links(state: State, first: int, end: int) -> None:
    """Measure a range of links at the start of the step, and load the impulses with which the last step ended."""
    fabric = state.fabric
    for index in range(first, end):
        links, ends, start = fabric.links[index], fabric.link_ends[index], fabric.link_starts[index]
        start.offset = starting_link_offset(state, ends)
        links.impulse = start.impulse
        measure_links(state, index)
        add_to_ends(state, ends, IMPULSE, links.axis * links.impulse, links.axis * links.impulse)


@kernel
def prepare_links(state: State) -> None:
    """Load the particles and the links for the first substep."""
    if len(state.fabric.particles):
        prepare_particles(state)
        for_each_range(state, start_links, state.fabric.color_ends, BLOCK_GRAIN)


@kernel
def warm_start_links(state: State) -> None:
    """Apply the impulses of the previous substep again, as the first guess for this substep."""
    if len(state.fabric.particles):
        parallel_for(state, warm_start_particles, 0, len(state.fabric.particles), BLOCK_GRAIN)


@inline
def new_impulse(links: LinkBlock, springs: Springs | None, speed: Lanes, soft: Softness | None, rate: float) -> Lanes:
    """Return the impulses that solve eight links, which lengthen at `speed`. `rate` is the number of substeps a second.

    A slack link may use up its slack in one substep. The others yield by `soft`, or by `springs` if they are springs.
    Where either is None, its code is not compiled in.
    """
    slack = (links.stretch < 0.0) & (links.min_impulse >= 0.0)
    bias = where(slack, links.stretch * rate, 0.0)
    scale = where(slack, 1.0, 1.0)  # This makes eight ones, so that `scale` has one type in every branch.
    if soft is not None:
        correction = clamp(links.stretch * soft.bias_rate, -JOINT_CORRECTION_SPEED, JOINT_CORRECTION_SPEED)
        bias, scale = where(slack, links.stretch * rate, correction), where(slack, 1.0, 1.0 / (1.0 + soft.compliance))
    if springs is not None:
        bias = where(springs.compliance > 0.0, links.stretch * where(slack, rate, springs.bias_rate), bias)
        scale = where(springs.compliance > 0.0, 1.0 / (1.0 + springs.compliance), scale)
    return maximum((links.impulse + links.effective_mass * (speed + bias)) * scale, links.min_impulse)


@inline
def solve_block(state: State, index: int, soft: Softness | None, inverse_h: float) -> None:
    """Solve a block of links, and apply the change in their impulses to their particles."""
    links, ends = state.fabric.links[index], state.fabric.link_ends[index]
    speed = dot(links.axis, read(state, ends.b, VELOCITY) - read(state, ends.a, VELOCITY))
    if state.fabric.has_elastic_links:
        impulse = new_impulse(links, state.fabric.link_springs[index], speed, soft, inverse_h)
    else:
        impulse = new_impulse(links, None, speed, soft, inverse_h)
    change, links.impulse = links.axis * (impulse - links.impulse), impulse
    add_to_ends(state, ends, VELOCITY, change * inverse_mass_at(state, ends.a), change * inverse_mass_at(state, ends.b))


@kernel
def solve_biased_links(state: State, first: int, end: int) -> None:
    """Run the biased pass over a range of blocks."""
    soft, inverse_h = softness(ITERATED_CYCLES, ITERATED_DAMPING, state.h, True), 1.0 / state.h
    for index in range(first, end):
        solve_block(state, index, soft, inverse_h)


@kernel
def relax_links(state: State, first: int, end: int) -> None:
    """Measure a range of blocks, whose particles have just moved, and run the relax pass over them."""
    inverse_h = 1.0 / state.h
    for chunk in range(first, end, CHUNK_SIZE):
        for index in range(chunk, min(chunk + CHUNK_SIZE, end)):
            measure_links(state, index)
        for index in range(chunk, min(chunk + CHUNK_SIZE, end)):
            solve_block(state, index, None, inverse_h)
            impulse = state.fabric.links[index].axis * state.fabric.links[index].impulse
            add_to_ends(state, state.fabric.link_ends[index], IMPULSE, impulse, impulse)


@kernel
def solve_links(state: State, biased: bool) -> None:
    """Run the biased pass or the relax pass over all links, as soft constraints."""
    blocks, shared = len(state.fabric.particles), len(state.fabric.shared_blocks)
    if blocks == 0:
        return
    if biased:
        parallel_for(state, fetch_shared_velocities, 0, shared, BLOCK_GRAIN)
        for_each_range(state, solve_biased_links, state.fabric.color_ends, BLOCK_GRAIN)
    else:
        parallel_for(state, move_particles, 0, blocks, BLOCK_GRAIN)
        for_each_range(state, relax_links, state.fabric.color_ends, BLOCK_GRAIN)
    parallel_for(state, hand_back_shared_velocities, 0, shared, BLOCK_GRAIN)
    if state.time_left < 0.5 * state.h:  # This is the relax pass of the last substep.
        parallel_for(state, hand_back_private_particles, 0, blocks, BLOCK_GRAIN)


@inline
def tension_at(state: State, slot: int) -> float:
    """Return the tension of a link in the last substep, in N. `slot` is the link's entry in `link_slots`."""
    impulse: float = lane(state.fabric.links, slot).impulse
    return impulse * (1.0 / state.h)


@kernel
def commit_link_forces(state: State, first: int, end: int) -> None:
    """Write the forces of the links among a range of joints. Going in the order of the joints saves cache misses."""
    for index in range(first, end):
        prefetch(state.joints, index + PREFETCH_DISTANCE, 1)
        slot = state.fabric.link_slots[index]
        if slot >= 0:
            tension = tension_at(state, slot)
            state.joints[index].forces, state.joints[index].load = vec(-tension, 0.0), abs(tension)


@kernel
def commit_links(state: State) -> None:
    """Keep the impulses for the next step's warm start, and write the forces to the table of joints."""
    for index, links in enumerate(state.fabric.links):
        state.fabric.link_starts[index].impulse = links.impulse
    parallel_for(state, commit_link_forces, 0, len(state.fabric.link_slots), JOINT_GRAIN)
