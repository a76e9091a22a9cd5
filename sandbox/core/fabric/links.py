"""The Gauss-Seidel solver for links, which are distance constraints between the centres of two bodies.

A link may be rigid, or able to go slack, or a spring. The links come in patches of four (see `patches`), and a block of
eight patches is solved at once, one in each SIMD lane. A link's impulse is positive in tension.
"""

from typing import Any

from sandbox.core.base.vectors import clamp, dot, length
from sandbox.core.solver.softness import ITERATED_CYCLES, ITERATED_DAMPING, JOINT_CORRECTION_SPEED, Softness, softness
from sandbox.core.state.fabric import Links, PatchBlock, Springs
from sandbox.core.state.motion import Motion
from sandbox.core.state.state import State
from sandbox.jit import (
    Indices,
    Lanes,
    Rows,
    WideVec,
    gather,
    inline,
    kernel,
    lane,
    like,
    maximum,
    prefetch,
    scatter,
    vec,
    where,
)

PREFETCH_DISTANCE = 24
"""The number of joints by which `commit_links` prefetches ahead of the joint that it is writing."""


@inline
def starting_offset(state: State, a: Indices, b: Indices) -> WideVec:
    """Return the vectors from the centres of bodies `a` to those of bodies `b` at the start of the step."""
    start, end = gather(state.motion.start_centers, a), gather(state.motion.start_centers, b)
    offset: WideVec = (end.coarse - start.coarse) + (end.fine - start.fine)
    return offset


@inline
def axis_and_distance(offset: WideVec) -> tuple[WideVec, Lanes]:
    """Return the direction and the length of an offset. The direction of a zero offset is up."""
    offset = like(vec(offset.x, offset.y + 1e-18, offset.z), offset)
    distance = length(offset)
    return offset * (1.0 / distance), distance


@inline
def measure_links(links: Links, delta: WideVec) -> None:
    """Update the axis and the stretch of links whose offset has changed by `delta` since the start of the step."""
    links.axis, distance = axis_and_distance(links.offset + delta)
    links.stretch = distance - links.length


@inline
def measure_patch(block: PatchBlock, delta_positions: Rows[Motion]) -> None:
    """Update the axis and the stretch of all four sides of a block of patches."""
    a, b = gather(delta_positions, block.a).linear, gather(delta_positions, block.b).linear
    c, d = gather(delta_positions, block.c).linear, gather(delta_positions, block.d).linear
    measure_links(block.ab, b - a)
    measure_links(block.cd, d - c)
    measure_links(block.ac, c - a)
    measure_links(block.bd, d - b)


@kernel
def prepare_links(state: State) -> None:
    """Measure the links at the start of the step, and load the impulses with which the last step ended."""
    for block in state.fabric.links:
        ab, cd = starting_offset(state, block.a, block.b), starting_offset(state, block.c, block.d)
        ac = starting_offset(state, block.a, block.c)
        block.ab.offset, block.cd.offset, block.ac.offset, block.bd.offset = ab, cd, ac, ac + cd - ab
        for links in (block.ab, block.cd, block.ac, block.bd):
            links.impulse = links.last_impulse
        measure_patch(block, state.motion.delta_positions)


@kernel
def warm_start_links(state: State) -> None:
    """Apply the impulses of the previous substep again, as the first guess for this substep."""
    velocities = state.motion.velocities
    for block in state.fabric.links:
        ab, cd = block.ab.axis * block.ab.impulse, block.cd.axis * block.cd.impulse
        ac, bd = block.ac.axis * block.ac.impulse, block.bd.axis * block.bd.impulse
        a = gather(velocities, block.a)
        scatter(velocities, block.a, a.linear + (ab + ac) * block.inverse_mass_a, a.angular)
        b = gather(velocities, block.b)
        scatter(velocities, block.b, b.linear + (bd - ab) * block.inverse_mass_b, b.angular)
        c = gather(velocities, block.c)
        scatter(velocities, block.c, c.linear + (cd - ac) * block.inverse_mass_c, c.angular)
        d = gather(velocities, block.d)
        scatter(velocities, block.d, d.linear - (cd + bd) * block.inverse_mass_d, d.angular)


@inline
def solve_link(links: Links, springs: Springs | None, velocity: WideVec, soft: Softness, inverse_h: float) -> WideVec:
    """Solve one side of eight patches, and return the change in the impulse on the first end of each link.

    `velocity` is that of the second end relative to the first. A slack link may use up its slack in one substep.
    """
    slack, before = (links.stretch < 0.0) & (links.min_impulse >= 0.0), links.impulse
    correction = clamp(links.stretch * soft.bias_rate, -JOINT_CORRECTION_SPEED, JOINT_CORRECTION_SPEED)
    scale = where(slack, 1.0, 1.0 / (1.0 + soft.compliance))
    if springs is not None:
        correction = where(springs.compliance > 0.0, links.stretch * springs.bias_rate, correction)
        scale = where(springs.compliance > 0.0, 1.0 / (1.0 + springs.compliance), scale)
    bias = where(slack, links.stretch * inverse_h, correction)
    rigid_impulse = before + links.effective_mass * (dot(links.axis, velocity) + bias)
    links.impulse = impulse = maximum(rigid_impulse * scale, links.min_impulse)
    return links.axis * (impulse - before)


@inline
def solve_patch(state: State, block: PatchBlock, springs: Any, soft: Softness) -> None:
    """Solve the four sides of a block of patches: first two opposite sides, and then the other two.

    `springs` has the `Springs` of each side. If it is four Nones, the code for springs is not compiled in.
    """
    velocities, inverse_h = state.motion.velocities, 1.0 / state.h
    at_a, at_b = gather(velocities, block.a), gather(velocities, block.b)
    at_c, at_d = gather(velocities, block.c), gather(velocities, block.d)
    a, b, c, d = at_a.linear, at_b.linear, at_c.linear, at_d.linear
    ab = solve_link(block.ab, springs[0], b - a, soft, inverse_h)
    cd = solve_link(block.cd, springs[1], d - c, soft, inverse_h)
    a, b = a + ab * block.inverse_mass_a, b - ab * block.inverse_mass_b
    c, d = c + cd * block.inverse_mass_c, d - cd * block.inverse_mass_d
    ac = solve_link(block.ac, springs[2], c - a, soft, inverse_h)
    bd = solve_link(block.bd, springs[3], d - b, soft, inverse_h)
    scatter(velocities, block.a, a + ac * block.inverse_mass_a, at_a.angular)
    scatter(velocities, block.b, b + bd * block.inverse_mass_b, at_b.angular)
    scatter(velocities, block.c, c - ac * block.inverse_mass_c, at_c.angular)
    scatter(velocities, block.d, d - bd * block.inverse_mass_d, at_d.angular)


@kernel
def solve_links(state: State, biased: bool) -> None:
    """Run the biased pass or the relax pass over all links, as soft constraints."""
    soft = softness(ITERATED_CYCLES, ITERATED_DAMPING, state.h, biased)
    for index, block in enumerate(state.fabric.links):
        if not biased:  # The particles have moved since the biased pass.
            measure_patch(block, state.motion.delta_positions)
        if state.fabric.has_elastic_links:
            springs = state.fabric.link_springs[index]
            solve_patch(state, block, (springs.ab, springs.cd, springs.ac, springs.bd), soft)
        else:
            solve_patch(state, block, (None, None, None, None), soft)


@inline
def tension_at(state: State, place: int) -> float:
    """Return the tension of a link in the last substep, in N. `place` is the link's entry in `link_slots`."""
    patch = lane(state.fabric.links, place >> 2)
    impulse: float = (patch.ab, patch.cd, patch.ac, patch.bd)[place & 3].impulse
    return impulse * (1.0 / state.h)


@kernel
def commit_links(state: State) -> None:
    """Keep the impulses for the next step's warm start, and write the forces to the table of joints."""
    for block in state.fabric.links:
        for links in (block.ab, block.cd, block.ac, block.bd):
            links.last_impulse = links.impulse
    for index, place in enumerate(state.fabric.link_slots):  # Going in the order of the joints saves cache misses.
        prefetch(state.joints, index + PREFETCH_DISTANCE, 1)
        if place >= 0:
            tension = tension_at(state, place)
            state.joints[index].forces, state.joints[index].load = vec(-tension, 0.0), abs(tension)
