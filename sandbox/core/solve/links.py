"""Centre-to-centre links that are too many to solve directly, as in cloth: iterated, eight at a time."""

import math

from sandbox.core.constants import ITERATED_CYCLES, ITERATED_DAMPING, JOINT_CORRECTION_SPEED
from sandbox.core.solve.colouring import assign_slots
from sandbox.core.solve.records import LinkBlock, Motion
from sandbox.core.solve.softness import softness
from sandbox.core.state import State
from sandbox.core.vectors import clamp, dot, length
from sandbox.jit import (
    LANES,
    Indices,
    Lanes,
    Rows,
    WideVec,
    clear,
    gather,
    inline,
    kernel,
    lane,
    maximum,
    resize,
    scatter,
    vec,
    where,
)


@kernel
def pack_links(state: State) -> None:
    """Lay out the joints listed in `state.edges`. This lasts as long as the plan does."""
    resize(state.links, assign_slots(state, False))
    for block in state.links:
        clear(block)
    for edge in state.edges:
        joint, link = state.joints[edge.source], lane(state.links, edge.slot)
        link.source, link.a, link.b = edge.source, joint.a, joint.b
        link.inverse_mass_a = state.inverse_masses[joint.a].linear
        link.inverse_mass_b = state.inverse_masses[joint.b].linear
        link.mass = 1.0 / (link.inverse_mass_a + link.inverse_mass_b)
        link.length = joint.length
        link.kept = joint.forces.x * state.h
        link.least = -math.inf if joint.shortest == joint.length else 0.0


@inline
def axis_and_distance(offset: WideVec) -> tuple[WideVec, Lanes]:
    """The direction of an offset (up, if it has none) and its length."""
    distance = length(offset)
    apart = distance > 1e-9
    scale = 1.0 / distance
    return vec(where(apart, offset.x * scale, 0.0), where(apart, offset.y * scale, 1.0)), distance


@inline
def starting_offset(state: State, a: Indices, b: Indices) -> WideVec:
    start, end = gather(state.origins, a), gather(state.origins, b)
    offset: WideVec = (end.coarse - start.coarse) + (end.fine - start.fine)
    return offset


@inline
def measure(block: LinkBlock, shifts: Rows[Motion]) -> None:
    moved = gather(shifts, block.b).linear - gather(shifts, block.a).linear
    block.axis, distance = axis_and_distance(block.offset + moved)
    block.stretch = distance - block.length


@kernel
def prepare_links(state: State) -> None:
    for block in state.links:
        block.offset = starting_offset(state, block.a, block.b)
        block.impulse = block.kept
        measure(block, state.shifts)


@kernel
def warm_start_links(state: State) -> None:
    velocities = state.velocities
    for block in state.links:
        first, second, pull = block.a, block.b, block.axis * block.impulse
        a, b = gather(velocities, first), gather(velocities, second)
        scatter(velocities, first, a.linear + pull * block.inverse_mass_a, a.angular)
        scatter(velocities, second, b.linear - pull * block.inverse_mass_b, b.angular)


@kernel
def solve_links(state: State, biased: bool) -> None:
    """One pass. The relax pass comes after the bodies move, so it measures the links again."""
    velocities, shifts, inverse_h = state.velocities, state.shifts, 1.0 / state.h
    rate, give = softness(ITERATED_CYCLES, ITERATED_DAMPING, state.h, biased)
    for block in state.links:
        if not biased:
            measure(block, shifts)
        first, second, axis, stretch = block.a, block.b, block.axis, block.stretch
        slack = (stretch < 0.0) & (block.least >= 0.0)
        bias = where(slack, stretch * inverse_h, clamp(stretch * rate, -JOINT_CORRECTION_SPEED, JOINT_CORRECTION_SPEED))
        a, b = gather(velocities, first), gather(velocities, second)
        impulse = block.impulse + block.mass * (dot(axis, b.linear - a.linear) + bias)
        impulse = maximum(impulse * where(slack, 1.0, 1.0 / (1.0 + give)), block.least)
        pull = axis * (impulse - block.impulse)
        block.impulse = impulse
        scatter(velocities, first, a.linear + pull * block.inverse_mass_a, a.angular)
        scatter(velocities, second, b.linear - pull * block.inverse_mass_b, b.angular)


@kernel
def commit_links(state: State) -> None:
    rate, joints = 1.0 / state.h, state.joints
    for block in state.links:
        block.kept = block.impulse
        for slot in range(LANES):
            joints[block.source[slot]].forces = vec(block.impulse[slot] * rate, 0.0)
    clear(joints[0])
