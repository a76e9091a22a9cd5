"""The two ways to solve rows: all at once and exactly, or one block after another."""

from sandbox.core.constants import (
    ACTIVE_SET_SOLVES,
    CATCHING_SOLVES,
    ITERATED_CYCLES,
    ITERATED_DAMPING,
    JOINT_CORRECTION,
    JOINT_CORRECTION_SPEED,
    LARGE_SYSTEM,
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
from sandbox.core.solve.joints.records import FIXED, GRIP, RANGE, JointBlock, Row, System
from sandbox.core.solve.joints.rows import add_impulse, add_impulses, ends_of, response, speed_of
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
        wanted = -correction(row, rate) if row.duty == FIXED else row.value
    else:
        law = law_of(row, state.joints[block.joint], rate, state.h)
        wanted = row.softness * known_impulse(row, law) if row.soft else held_speed(row, law)
    yielded = row.softness * row.impulse if row.soft or rate > 0.0 else 0.0
    return wanted - yielded - speed_of(row, ends_of(state, block))


@kernel
def apply_known_impulses(state: State, system: System) -> None:
    for index in range(system.first_block, system.end_block):
        block = state.blocks[index]
        for row in (block.first, block.second):
            if row.duty >= RANGE and not row.active:
                impulse = known_impulse(row, law_of(row, state.joints[block.joint], 0.0, state.h))
                add_impulse(row, ends_of(state, block), impulse - row.impulse)


@kernel
def revise_modes(state: State, system: System, rate: float, left: int) -> bool:
    """Move each row that has left its piece of the law. Returns whether any did.

    With one solve `left`, no motor lets go, as it might overshoot. With none, nothing does.
    """
    changed = False
    for index in range(system.first_block, system.end_block):
        block = state.blocks[index]
        for row in (block.first, block.second):
            if row.duty >= RANGE:
                law = law_of(row, state.joints[block.joint], rate, state.h)
                mode = next_mode(row, law, speed_of(row, ends_of(state, block)))
                if mode != row.mode and not (mode < AT_LOW and left < (2 if law.strength > 0.0 else 1)):
                    enter_mode(row, mode)
                    changed = True
    return changed


@kernel
def solve_directly(state: State, system: System, biased: bool) -> None:
    """Solve (J W Jᵀ + R) Δλ = -(J v + bias + R λ), and again while rows change their modes."""
    blocks = state.blocks
    rate = JOINT_CORRECTION / state.h if biased else 0.0
    is_large = system.end_block - system.first_block > LARGE_SYSTEM
    last = -CATCHING_SOLVES if system.has_presses and not is_large else 0
    for left in range(1 if is_large and system.has_presses else ACTIVE_SET_SOLVES - 1, last - 1, -1):
        if system.lawful:
            apply_known_impulses(state, system)
        for index in range(system.first_block, system.end_block):
            block = blocks[index]
            block.unknown = vec(shortfall(state, block, block.first, rate), shortfall(state, block, block.second, rate))
        substitute(state, system)
        if left == last or not system.lawful or not revise_modes(state, system, rate, left):
            return
        factorise(state, system)


@kernel
def iterate(state: State, biased: bool) -> None:
    """One Gauss-Seidel pass of soft blocks, for what is too dense to factorise or too light to need it."""
    rate, give = softness(ITERATED_CYCLES, ITERATED_DAMPING, state.h, biased)
    for index in range(state.first_iterated, len(state.blocks)):
        block = state.blocks[index]
        ends, first, second = ends_of(state, block), block.first, block.second
        if first.duty == FIXED and second.duty == FIXED:
            excess = vec(
                speed_of(first, ends) + correction(first, rate), speed_of(second, ends) + correction(second, rate)
            )
            mixed = response(first, second, ends)
            rigid = solve_symmetric(response(first, first, ends), mixed, response(second, second, ends), -excess)
            change = (rigid - vec(first.impulse, second.impulse) * give) / (1.0 + give)
            add_impulses(block, ends, change)
            continue
        for row in (first, second):
            if row.duty == FIXED:
                impulse = row.impulse - (speed_of(row, ends) + correction(row, rate)) / response(row, row, ends)
                add_impulse(row, ends, impulse / (1.0 + give) - row.impulse)
            elif row.duty == GRIP:
                impulse = row.impulse + (row.value - speed_of(row, ends)) / response(row, row, ends)
                add_impulse(row, ends, clamp(impulse, -row.grip, row.grip) - row.impulse)
            elif row.duty >= RANGE:
                law = law_of(row, state.joints[block.joint], rate, state.h)
                impulse = lone_impulse(row, law, speed_of(row, ends), response(row, row, ends), give)
                add_impulse(row, ends, impulse - row.impulse)
