"""The two ways to solve an island's rows: all at once and exactly, or one block after another."""

from sandbox.core.constants import (
    ACTIVE_SET_SOLVES,
    ITERATED_CYCLES,
    ITERATED_DAMPING,
    JOINT_CORRECTION,
    JOINT_CORRECTION_SPEED,
)
from sandbox.core.solve.joints.factor import factorise, substitute
from sandbox.core.solve.joints.laws import (
    AT_LOW,
    enter_mode,
    held_speed,
    known_impulse,
    law_of,
    lone_impulse,
    next_mode,
)
from sandbox.core.solve.joints.records import FIXED, RANGE, Island, JointBlock, Row
from sandbox.core.solve.joints.rows import add_impulse, response, speed_of
from sandbox.core.solve.softness import softness
from sandbox.core.state import State
from sandbox.core.vectors import clamp, solve_symmetric
from sandbox.jit import inline, kernel, vec


@inline
def correction(row: Row, rate: float) -> float:
    return clamp(row.value * rate, -JOINT_CORRECTION_SPEED, JOINT_CORRECTION_SPEED)


@inline
def shortfall(state: State, block: JointBlock, row: Row, rate: float) -> float:
    """The speed that a row lacks. `rate` corrects error, and is 0 when relaxing."""
    if not row.active:
        return 0.0
    if row.duty < RANGE:
        wanted = -correction(row, rate)
    else:
        law = law_of(row, state.joints[block.joint], rate, state.h)
        wanted = row.softness * known_impulse(row, law) if row.soft else held_speed(row, law)
    yielded = row.softness * row.impulse if row.soft or rate > 0.0 else 0.0
    return wanted - yielded - speed_of(row, state.members[block.a], state.members[block.b])


@kernel
def apply_known_impulses(state: State, island: Island) -> None:
    for index in range(island.first_block, island.first_iterated):
        block = state.blocks[index]
        for row in (block.first, block.second):
            if row.duty >= RANGE and not row.active:
                impulse = known_impulse(row, law_of(row, state.joints[block.joint], 0.0, state.h))
                add_impulse(row, state.members[block.a], state.members[block.b], impulse - row.impulse)


@kernel
def revise_modes(state: State, island: Island, rate: float, last: bool) -> bool:
    """Move each row that has left its piece of the law. Returns whether any did.

    The `last` time, no motor lets go: nothing would follow to catch one that then overshot.
    """
    changed = False
    for index in range(island.first_block, island.first_iterated):
        block = state.blocks[index]
        for row in (block.first, block.second):
            if row.duty >= RANGE:
                law = law_of(row, state.joints[block.joint], rate, state.h)
                mode = next_mode(row, law, speed_of(row, state.members[block.a], state.members[block.b]))
                if mode != row.mode and not (last and mode < AT_LOW and law.strength > 0.0):
                    enter_mode(row, mode)
                    changed = True
    return changed


@kernel
def solve_directly(state: State, island: Island, biased: bool) -> None:
    """Solve (J W Jᵀ + R) Δλ = -(J v + bias + R λ), and again while rows change their modes."""
    blocks, members = state.blocks, state.members
    rate = JOINT_CORRECTION / state.h if biased else 0.0
    for left in range(ACTIVE_SET_SOLVES - 1, -1, -1):
        if island.lawful:
            apply_known_impulses(state, island)
        for index in range(island.first_block, island.first_iterated):
            block = blocks[index]
            block.unknown = vec(shortfall(state, block, block.first, rate), shortfall(state, block, block.second, rate))
        substitute(state, island)
        for index in range(island.first_block, island.first_iterated):
            block = blocks[index]
            add_impulse(block.first, members[block.a], members[block.b], block.unknown.x)
            add_impulse(block.second, members[block.a], members[block.b], block.unknown.y)
        if left == 0 or not island.lawful or not revise_modes(state, island, rate, left == 1):
            return
        factorise(state, island)


@kernel
def iterate(state: State, island: Island, biased: bool) -> None:
    """One Gauss-Seidel pass of soft blocks, for an island that is too dense to factorise."""
    rate, give = softness(ITERATED_CYCLES, ITERATED_DAMPING, state.h, biased)
    for index in range(island.first_iterated, island.first_spring):
        block = state.blocks[index]
        a, b, first, second = state.members[block.a], state.members[block.b], block.first, block.second
        if first.duty == FIXED and second.duty == FIXED:
            excess = vec(
                speed_of(first, a, b) + correction(first, rate), speed_of(second, a, b) + correction(second, rate)
            )
            mixed = response(first, second, a, b)
            rigid = solve_symmetric(response(first, first, a, b), mixed, response(second, second, a, b), -excess)
            change = (rigid - vec(first.impulse, second.impulse) * give) / (1.0 + give)
            add_impulse(first, a, b, change.x)
            add_impulse(second, a, b, change.y)
            continue
        for row in (first, second):
            if row.duty == FIXED:
                impulse = row.impulse - (speed_of(row, a, b) + correction(row, rate)) / response(row, row, a, b)
                add_impulse(row, a, b, impulse / (1.0 + give) - row.impulse)
            elif row.duty >= RANGE:
                law = law_of(row, state.joints[block.joint], rate, state.h)
                impulse = lone_impulse(row, law, speed_of(row, a, b), response(row, row, a, b), give)
                add_impulse(row, a, b, impulse - row.impulse)
