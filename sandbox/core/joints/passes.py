"""The two ways to solve rows: all at once and exactly, or one block after another."""

from sandbox.core.base.vectors import clamp, solve_symmetric
from sandbox.core.joints.factor import factorize, substitute
from sandbox.core.joints.line_search import keep_passive, mark_start
from sandbox.core.joints.row_bounds import (
    ACTIVE_SET_SPEED,
    AT_HIGH,
    AT_LOW,
    AT_MOTOR,
    RowBounds,
    bounds_of,
    held_speed,
    known_impulse,
    lone_impulse,
    max_corrected_error,
    next_status,
    set_status,
)
from sandbox.core.joints.rows import add_impulse, add_impulses, ends_of, inverse_effective_mass, speed_of
from sandbox.core.joints.wedges import soften_wedged
from sandbox.core.solver.softness import ITERATED_CYCLES, ITERATED_DAMPING, JOINT_CORRECTION, softness
from sandbox.core.state.joints import DAMPER, FIXED, FRICTION, LIMITED, JointBlock, JointSystem, Row
from sandbox.core.state.state import State
from sandbox.core.state.tables import DIRECT_CONTACT
from sandbox.jit import inline, kernel, maximum, minimum, sqrt, vec

CORRECTION_ENERGY = 2.0
"""J/kg. Correcting the errors of its joints may give a system this much energy in a substep, if there are contacts."""
WEDGE_SOLVES = 3
"""Most times in one pass that contacts which give more are softened."""
FREE_SOLVES, CATCHING_SOLVES = 2, 1
"""How often a pass may solve again to find which limits and motors hold: first freely, then with none letting go."""
FREE_CONTACT_SOLVES, CATCHING_CONTACT_SOLVES = 6, 6
"""The same for a system with contacts, whose rows change far more often."""
LARGE_SYSTEM = 2000
"""Blocks. A larger system with heavy contacts can afford only two solves in a pass."""


@inline
def correction(row: Row, rate: float, h: float) -> float:
    return clamp(row.value, -max_corrected_error(h), max_corrected_error(h)) * rate


@inline
def shortfall(state: State, block: JointBlock, row: Row, rate: float, locked: bool) -> float:
    """Return the speed that a row lacks. `rate` corrects error, and is 0 when relaxing."""
    if not row.active:
        return 0.0
    if row.row_type < LIMITED:
        wanted = -correction(row, rate, state.h) if row.row_type == FIXED else row.value
    else:
        law = bounds_of(row, state.joints[block.joint], rate, state.h)
        wanted = row.softness * known_impulse(row, law) if row.soft else held_speed(row, law)
        if locked and (row.status == AT_LOW or row.status == AT_HIGH):
            wanted = clamp(0.0, law.min_speed, law.max_speed)
    is_soft = row.soft or block.kind == DIRECT_CONTACT or row.compliance > 0.0
    yielded = row.softness * row.impulse if is_soft or rate > 0.0 else 0.0
    return wanted - yielded - speed_of(row, ends_of(state, block))


@kernel
def apply_known_impulses(state: State, system: JointSystem) -> None:
    for index in range(system.first_block, system.end_block):
        block = state.joint_solver.blocks[index]
        for row in (block.first, block.second):
            if row.row_type >= LIMITED and not row.active:
                impulse = known_impulse(row, bounds_of(row, state.joints[block.joint], 0.0, state.h))
                add_impulse(row, ends_of(state, block), impulse - row.impulse)


@inline
def let_motor_yield(state: State, block: JointBlock, row: Row, law: RowBounds, speed: float) -> None:
    """Make a motor that is in the wrong mode a damper, which gives about its strength and cannot overshoot."""
    excess = abs(row.impulse - row.spring_impulse) - law.max_motor_impulse
    error = (
        excess * inverse_effective_mass(row, row, ends_of(state, block))
        if row.status == AT_MOTOR
        else speed - law.motor_speed
    )
    compliance = row.compliance + abs(error) / law.max_motor_impulse
    set_status(row, AT_MOTOR)
    row.compliance = compliance


@inline
def is_slack_link(block: JointBlock, row: Row) -> bool:
    return block.second.row_type == DAMPER and row.row_type >= LIMITED and row.status < AT_LOW


@kernel
def worst_overrun(state: State, system: JointSystem, rate: float) -> float:
    """Return the greatest speed by which a slack link outruns its length, or 0."""
    worst = 0.0
    for index in range(system.first_block, system.end_block):
        block = state.joint_solver.blocks[index]
        if is_slack_link(block, block.first):
            law = bounds_of(block.first, state.joints[block.joint], rate, state.h)
            worst = maximum(speed_of(block.first, ends_of(state, block)) - law.max_speed, worst)
    return worst if worst > ACTIVE_SET_SPEED else 0.0


@kernel
def revise_modes(state: State, system: JointSystem, rate: float, jerk: float, is_catching: bool) -> tuple[bool, bool]:
    """Move each row that has left its piece of the law. Return whether any moved, and whether any is left pulling.

    While `is_catching`, no row lets go, so that the search cannot cycle. A `jerk` on one link runs through a whole
    rope, which link by link would take a solve for each. So every link takes hold that could not absorb it.
    """
    changed = pulling = False
    for index in range(system.first_block, system.end_block):
        block = state.joint_solver.blocks[index]
        for row in (block.first, block.second):
            if row.row_type < LIMITED:
                continue
            law, speed = bounds_of(row, state.joints[block.joint], rate, state.h), speed_of(row, ends_of(state, block))
            mode = next_status(row, law, speed)
            if jerk > 0.0 and is_slack_link(block, row) and speed + jerk > law.max_speed:
                mode = AT_HIGH
            if mode == row.status:
                continue
            if is_catching and (mode == AT_MOTOR or row.status == AT_MOTOR):
                if row.compliance == 0.0:
                    let_motor_yield(state, block, row, law, speed)
                    changed = True
            elif is_catching and mode < AT_LOW:
                pulling = True
            else:
                set_status(row, mode)
                changed = True
    return changed, pulling


@kernel
def solve_once(state: State, system: JointSystem, rate: float, locked: bool) -> None:
    """Solve (J W Jᵀ + R) Δλ = -(J v + bias + R λ). If `locked`, no limit or contact that holds may close its gap."""
    if system.has_bounded_rows:
        apply_known_impulses(state, system)
    for index in range(system.first_block, system.end_block):
        block = state.joint_solver.blocks[index]
        first = shortfall(state, block, block.first, rate, locked)
        block.unknown = vec(first, shortfall(state, block, block.second, rate, locked))
    substitute(state, system)


@kernel
def project(state: State, system: JointSystem) -> None:
    """Take from the members' velocities what the rows that hold now would not allow, as if all else stood still.

    The caller puts small changes of velocity or of position in their place. This is linear, and adds no energy.
    """
    for index in range(system.first_block, system.end_block):
        block = state.joint_solver.blocks[index]
        first = speed_of(block.first, ends_of(state, block)) + block.first.surface_speed
        second = speed_of(block.second, ends_of(state, block))
        block.unknown = -vec(first * block.first.active, second * block.second.active)
    substitute(state, system)


@inline
def solves_for(system: JointSystem) -> tuple[int, int]:
    """Return how many solves may be followed by a free change of modes, and how many by any change."""
    if not system.has_contacts:
        return FREE_SOLVES, FREE_SOLVES + CATCHING_SOLVES
    if system.end_block - system.first_block > LARGE_SYSTEM:
        return 1, 1
    return FREE_CONTACT_SOLVES, FREE_CONTACT_SOLVES + CATCHING_CONTACT_SOLVES


@kernel
def solve_active_set(state: State, system: JointSystem, rate: float) -> None:
    """Solve, and solve again while rows change their modes.

    If the modes have not settled in time, some limits and contacts are left pulling. Across a gap that would fling
    their bodies together, so a last solve locks them where they are. A lock can only take energy away.
    """
    free, last = solves_for(system)
    for count in range(last + 1):
        solve_once(state, system, rate, count == last)
        if count == last or not system.has_bounded_rows:
            return
        jerk = worst_overrun(state, system, rate) if count == 0 or count >= free else 0.0
        changed, pulling = revise_modes(state, system, rate, jerk, count >= free)
        if not changed:
            if pulling:
                solve_once(state, system, rate, True)
            return
        factorize(state, system)


@kernel
def affordable_share(state: State, system: JointSystem, rate: float) -> float:
    """Return the share of its corrections that a system can make with `CORRECTION_ENERGY`.

    The errors of a rope's links add up, and a wedge multiplies them. With no contacts that does no harm, as the relax
    pass takes all the speed back. A contact may pass it on first.
    """
    work = mass = 0.0
    for index in range(system.first_block, system.end_block):
        block = state.joint_solver.blocks[index]
        for row in (block.first, block.second):
            if row.row_type == FIXED:
                work -= row.impulse * correction(row, rate, state.h)
            elif row.row_type >= LIMITED and (row.status == AT_LOW or row.status == AT_HIGH):
                law = bounds_of(row, state.joints[block.joint], rate, state.h)
                work += row.impulse * clamp(0.0, law.min_speed, law.max_speed)
        work -= block.compliance * block.first.impulse**2
    for index in range(system.first_body, system.end_body if work > 0.0 else 0):
        mass += (
            1.0 / state.joint_solver.bodies[index].inverse_mass
            if state.joint_solver.bodies[index].inverse_mass > 0.0
            else 0.0
        )
    return sqrt(minimum(CORRECTION_ENERGY * mass / work, 1.0)) if work > 0.0 else 1.0


@kernel
def solve_directly(state: State, system: JointSystem, biased: bool) -> None:
    """Solve a system. If it has contacts, soften those that are wedged, and let no relax pass add energy."""
    rate, has_presses = JOINT_CORRECTION / state.h if biased else 0.0, system.has_contacts
    if has_presses and not biased:
        mark_start(state, system)
    solve_active_set(state, system, rate)
    for _ in range(WEDGE_SOLVES if has_presses else 0):
        if not soften_wedged(state, system):
            break
        factorize(state, system)
        solve_active_set(state, system, rate)
    if has_presses and not biased:
        keep_passive(state, system)
    if biased and system.has_large_error and state.joint_solver.meets_contacts:
        share = affordable_share(state, system, rate)
        if share < 1.0:
            solve_active_set(state, system, rate * share)


@kernel
def iterate(state: State, biased: bool) -> None:
    """One Gauss-Seidel pass of soft blocks, for what is too dense to factorise or too light to need it."""
    rate, give = softness(ITERATED_CYCLES, ITERATED_DAMPING, state.h, biased)
    for index in range(state.joint_solver.first_iterated, len(state.joint_solver.blocks)):
        block = state.joint_solver.blocks[index]
        ends, first, second = ends_of(state, block), block.first, block.second
        if first.row_type == FIXED and second.row_type == FIXED:
            excess = vec(
                speed_of(first, ends) + correction(first, rate, state.h),
                speed_of(second, ends) + correction(second, rate, state.h),
            )
            mixed = inverse_effective_mass(first, second, ends)
            rigid = solve_symmetric(
                inverse_effective_mass(first, first, ends), mixed, inverse_effective_mass(second, second, ends), -excess
            )
            change = (rigid - vec(first.impulse, second.impulse) * give) / (1.0 + give)
            add_impulses(block, ends, change)
            continue
        for row in (first, second):
            if row.row_type == FIXED:
                impulse = row.impulse - (speed_of(row, ends) + correction(row, rate, state.h)) / inverse_effective_mass(
                    row, row, ends
                )
                add_impulse(row, ends, impulse / (1.0 + give) - row.impulse)
            elif row.row_type == FRICTION:
                impulse = row.impulse + (row.value - speed_of(row, ends)) / inverse_effective_mass(row, row, ends)
                add_impulse(row, ends, clamp(impulse, -row.max_friction, row.max_friction) - row.impulse)
            elif row.row_type >= LIMITED:
                law = bounds_of(row, state.joints[block.joint], rate, state.h)
                impulse = lone_impulse(row, law, speed_of(row, ends), inverse_effective_mass(row, row, ends), give)
                add_impulse(row, ends, impulse - row.impulse)
