"""The two ways to solve an island's rows: all at once and exactly, or one block after another."""

from sandbox.core.constants import (
    ACTIVE_SET_SOLVES,
    ACTIVE_SET_SPEED,
    ITERATED_CYCLES,
    ITERATED_DAMPING,
    JOINT_CORRECTION,
)
from sandbox.core.solve.joints.factor import factorise, substitute
from sandbox.core.solve.joints.records import Island, JointBlock, Member
from sandbox.core.solve.joints.rows import has_room, push_row, response, violation
from sandbox.core.solve.softness import softness
from sandbox.core.state import State
from sandbox.core.vectors import clamp, solve_symmetric
from sandbox.jit import Vec, inline, kernel, vec


@inline
def add_impulses(block: JointBlock, a: Member, b: Member, change: Vec) -> None:
    block.first.impulse += change.x
    block.second.impulse += change.y
    push_row(block.first, a, b, change.x)
    push_row(block.second, a, b, change.y)


@kernel
def revise_active_set(state: State, island: Island, rate: float) -> bool:
    """Take up the slack rows that are now violated, and let go of the taut ones that pull the wrong way."""
    changed, inverse_h = False, 1.0 / state.h
    for index in range(island.first_block, island.first_iterated):
        block = state.blocks[index]
        row = block.first
        if row.bounded and not row.active:
            excess = violation(row, state.members[block.a], state.members[block.b], rate, inverse_h)
            row.active = excess < -ACTIVE_SET_SPEED if row.impulse <= row.lower else excess > ACTIVE_SET_SPEED
            changed |= row.active
    for index in range(island.first_block, island.first_iterated):
        block = state.blocks[index]
        row = block.first
        if row.bounded and not row.lower <= row.impulse <= row.upper:
            allowed = clamp(row.impulse, row.lower, row.upper)
            push_row(row, state.members[block.a], state.members[block.b], allowed - row.impulse)
            row.impulse, row.active = allowed, False
            changed = True
    return changed


@kernel
def solve_directly(state: State, island: Island, biased: bool) -> None:
    """Solve (J W Jᵀ + R) Δλ = -(J v + bias + R λ), and again while the set of taut rows changes."""
    blocks, members, inverse_h = state.blocks, state.members, 1.0 / state.h
    rate = JOINT_CORRECTION * inverse_h if biased else 0.0
    for attempt in range(1, ACTIVE_SET_SOLVES + 1):
        for index in range(island.first_block, island.first_iterated):
            block = blocks[index]
            a, b = members[block.a], members[block.b]
            block.unknown = vec(
                -violation(block.first, a, b, rate, inverse_h) if block.first.active else 0.0,
                -violation(block.second, a, b, rate, inverse_h) if block.second.active else 0.0,
            )
        substitute(state, island)
        for index in range(island.first_block, island.first_iterated):
            block = blocks[index]
            add_impulses(block, members[block.a], members[block.b], block.unknown)
        if attempt == ACTIVE_SET_SOLVES or not island.bounded or not revise_active_set(state, island, rate):
            return
        factorise(state, island)


@kernel
def iterate(state: State, island: Island, biased: bool) -> None:
    """One Gauss-Seidel pass of soft blocks, for an island that is too dense to factorise."""
    members, inverse_h = state.members, 1.0 / state.h
    rate, give = softness(ITERATED_CYCLES, ITERATED_DAMPING, state.h, biased)
    for index in range(island.first_iterated, island.first_spring):
        block = state.blocks[index]
        a, b, first, second = members[block.a], members[block.b], block.first, block.second
        own, excess = response(first, first, a, b), violation(first, a, b, rate, inverse_h)
        if first.soft:
            change = vec(-excess / (own + first.softness), 0.0)
        elif second.active:
            both = vec(excess, violation(second, a, b, rate, inverse_h))
            rigid = solve_symmetric(own, response(first, second, a, b), response(second, second, a, b), -both)
            change = (rigid - vec(first.impulse, second.impulse) * give) / (1.0 + give)
        else:
            impulse = (first.impulse - excess / own) / (1.0 if has_room(first) else 1.0 + give)
            change = vec((clamp(impulse, first.lower, first.upper) if first.bounded else impulse) - first.impulse, 0.0)
        add_impulses(block, a, b, change)
