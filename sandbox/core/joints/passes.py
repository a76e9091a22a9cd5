"""One pass over the rows: `solve_directly` for a system, and `solve_iterated` for the iterated blocks.

A linear solve can only meet equalities, but limits, motors and contacts are inequalities. So the direct solve is an
active-set method. It guesses which of them hold, solves, corrects the guess from the result, and solves again. The
first guess is the result of the previous pass, and is usually right. `row_bounds` describes the statuses of a row.

Throughout, `bias_rate` is the speed asked for per unit of position error, in 1/s. It is 0 in the relax pass.
"""

from sandbox.core.base.vectors import clamp, solve_symmetric
from sandbox.core.joints.damping import has_tension_jumped
from sandbox.core.joints.factor import factorize, substitute_back, substitute_forward
from sandbox.core.joints.line_search import limit_energy_gain, save_impulses
from sandbox.core.joints.muscles import update_muscle
from sandbox.core.joints.row_bounds import (
    ACTIVE_SET_SPEED,
    AT_HIGH,
    AT_LOW,
    AT_MOTOR,
    RowBounds,
    bounds_of,
    held_speed,
    known_impulse,
    max_corrected_error,
    set_status,
    solve_bounded_row,
    status_after_holding,
    status_after_moving,
)
from sandbox.core.joints.rows import (
    add_impulse,
    add_impulses,
    ends_of,
    impulses_of,
    inverse_effective_mass,
    speed_of,
    speeds_of,
)
from sandbox.core.joints.wedges import soften_squeezing, soften_wedged
from sandbox.core.solver.planar_hooks import planar_hook
from sandbox.core.solver.softness import ITERATED_CYCLES, ITERATED_DAMPING, JOINT_CORRECTION, softness
from sandbox.core.state.joints import DAMPER, FIXED, FRICTION, LIMITED, JointBlock, JointSystem, Row
from sandbox.core.state.state import State
from sandbox.core.state.tables import DIRECT_CONTACT
from sandbox.jit import inline, kernel, maximum, minimum, sqrt, vec

MAX_CORRECTION_ENERGY = 2.0
"""The energy, in J/kg, that correcting position errors may give a system in one substep if contacts touch joints."""
LARGE_ERROR = 1e-3
"""The position error above which a system's correction is checked against `MAX_CORRECTION_ENERGY`, in m or rad."""
LARGE_CONTACT_ERROR = 1e-4
"""The value that replaces `LARGE_ERROR` in a system with direct contacts, in m or rad."""
MAX_WARM_START_CHANGE = 3.0
"""The change in a body's velocity, in m/s, above which its system is solved straight after the warm start."""
MAX_WEDGE_SOLVES = 3
"""The maximum number of times in one pass that wedged contacts are softened and their system is solved again."""
FREE_SOLVES, NO_RELEASE_SOLVES = 2, 1
"""The numbers of solves in a pass after which rows may change status: first freely, then with no limit released."""
FREE_CONTACT_SOLVES, NO_RELEASE_CONTACT_SOLVES = 6, 6
"""The values of `FREE_SOLVES` and `NO_RELEASE_SOLVES` for a system with contacts, whose rows change far more often."""
LARGE_SYSTEM = 2000
"""The number of blocks above which a system with contacts can afford only two solves to find its active set."""


@inline
def bias_of(row: Row, bias_rate: float, h: float) -> float:
    """Return the Baumgarte bias of a `FIXED` row. The row corrects its error by moving at minus this speed."""
    return clamp(row.value, -max_corrected_error(h), max_corrected_error(h)) * bias_rate


@inline
def target_speed(state: State, block: JointBlock, row: Row, bias_rate: float, locked: bool, yields: bool) -> float:
    """Return the speed that a row should have at its present impulse. An inactive row may return any finite speed."""
    yielded = row.softness * row.impulse
    if row.row_type == FIXED:
        return -bias_of(row, bias_rate, state.h) - yielded if yields else 0.0
    if not row.active:
        return 0.0
    if row.row_type < LIMITED:
        return row.value - yielded
    bounds = bounds_of(row, bias_rate)
    if row.soft:
        return row.softness * known_impulse(row, bounds) - yielded
    target = held_speed(row, bounds)
    if locked and row.status != AT_MOTOR:
        target = clamp(0.0, bounds.min_speed, bounds.max_speed)
    return target - yielded if yields or block.kind == DIRECT_CONTACT or row.compliance > 0.0 else target


@inline
def apply_known_impulse(state: State, block: JointBlock, row: Row) -> None:
    """Give an inactive bounded row the impulse of its spring and its saturated motor, which needs no solve."""
    if row.row_type >= LIMITED and not row.active:
        change = known_impulse(row, bounds_of(row, 0.0)) - row.impulse
        if change != 0.0:
            add_impulse(row, ends_of(state, block), change)


@inline
def soften_motor(state: State, block: JointBlock, row: Row, bounds: RowBounds, speed: float) -> None:
    """Turn a motor whose status is still wrong into a damper, which gives about its maximum and cannot overshoot."""
    if row.status == AT_MOTOR:
        excess = abs(row.impulse - row.spring_impulse) - bounds.max_motor_impulse
        speed_error = excess * inverse_effective_mass(row, row, ends_of(state, block))
    else:
        speed_error = speed - bounds.motor_speed
    compliance = row.compliance + abs(speed_error) / bounds.max_motor_impulse
    set_status(row, AT_MOTOR)
    row.compliance = compliance


@inline
def is_slack_link(block: JointBlock, row: Row) -> bool:
    """Return True if a row runs along a link, and neither a limit nor a motor holds its speed."""
    return block.second.row_type == DAMPER and row.row_type >= LIMITED and row.status < AT_LOW


@kernel
def max_overrun(state: State, system: JointSystem, bias_rate: float) -> float:
    """Return the largest speed by which a slack link lengthens faster than its upper limit allows, or 0."""
    overrun = 0.0
    for index in range(system.first_bounded, system.end_block):
        block = state.joint_solver.blocks[index]
        if is_slack_link(block, block.first):
            bounds = bounds_of(block.first, bias_rate)
            overrun = maximum(speed_of(block.first, ends_of(state, block)) - bounds.max_speed, overrun)
    return overrun if overrun > ACTIVE_SET_SPEED else 0.0


@inline
def wanted_status(state: State, block: JointBlock, row: Row, bias_rate: float, overrun: float) -> int:
    """Return the status that a row should have after a solve. `update_active_set` explains `overrun`."""
    if row.row_type < LIMITED:
        return row.status
    bounds = bounds_of(row, bias_rate)
    if row.status >= AT_LOW:
        return status_after_holding(row, bounds)
    speed = speed_of(row, ends_of(state, block))
    if overrun > 0.0 and is_slack_link(block, row) and speed + overrun > bounds.max_speed:
        return AT_HIGH
    return status_after_moving(row, bounds, speed)


@kernel
def update_active_set(
    state: State, system: JointSystem, bias_rate: float, overrun: float, no_release: bool
) -> tuple[bool, bool]:
    """Change the status of each row that the last solve has shown to be wrong.

    Return whether any row changed, and whether any limit or contact is left pulling when it should only push. That
    happens with `no_release`, under which no row is released, so that the search cannot cycle.

    A jerk on one link runs through a whole rope, and finding that link by link would take a solve for each. So every
    slack link is made taut if it has no room for the extra speed `overrun`.
    """
    changed = pulling = False
    for index in range(system.first_bounded, system.end_block):
        block = state.joint_solver.blocks[index]
        if block.is_muscle:
            changed |= update_muscle(block, speed_of(block.first, ends_of(state, block)), no_release)
        first = wanted_status(state, block, block.first, bias_rate, overrun)
        second = wanted_status(state, block, block.second, bias_rate, overrun)
        if first == block.first.status and second == block.second.status:
            continue
        for row, status in ((block.first, first), (block.second, second)):
            if status == row.status:
                continue
            if no_release and (status == AT_MOTOR or row.status == AT_MOTOR):
                if row.compliance == 0.0:
                    soften_motor(state, block, row, bounds_of(row, bias_rate), speed_of(row, ends_of(state, block)))
                    changed = True
            elif no_release and status < AT_LOW:
                pulling = True
            else:
                set_status(row, status)
                changed = True
    return changed, pulling


@kernel
def apply_solution(state: State, system: JointSystem, check_tension: bool) -> None:
    """Finish a solve by back substitution, and apply its impulses. If asked, note whether a tension has jumped."""
    has_jumped = False
    for index in range(system.end_block - 1, system.first_block - 1, -1):
        substitute_back(state, index)
        if check_tension and has_tension_jumped(state.joint_solver.blocks[index]):
            has_jumped = True
    system.has_tension_jumped = has_jumped


@kernel
def solve_once(state: State, system: JointSystem, bias_rate: float, locked: bool, yields: bool) -> None:
    """Solve (J W Jᵀ + R) Δλ = -(J v + bias + R λ) for the active rows, and apply the impulses Δλ.

    R is the softness of the rows. If `locked` is set, an active limit or contact keeps any separation that it has.
    Unless `yields` is set, the term R λ is left out for the rigid rows.
    """
    for index in range(system.first_bounded, system.end_block):
        block = state.joint_solver.blocks[index]
        apply_known_impulse(state, block, block.first)
        apply_known_impulse(state, block, block.second)
    for index in range(system.first_block, system.end_block):
        block = state.joint_solver.blocks[index]
        first = target_speed(state, block, block.first, bias_rate, locked, yields)
        targets = vec(first, target_speed(state, block, block.second, bias_rate, locked, yields))
        substitute_forward(state, index, targets - speeds_of(block, ends_of(state, block)))
    apply_solution(state, system, bias_rate > 0.0)


@planar_hook
def prepare_projection(state: State, system: JointSystem) -> None:
    """Clear whatever motion of a system's bodies the caller of `project_velocities` does not set. In 2D it sets all."""


@kernel
def project_velocities(state: State, system: JointSystem) -> None:
    """Remove from the solver bodies' velocities the part that the active rows forbid, with no bias and no motor speed.

    The caller may put small changes of velocity or of position in place of the velocities. The projection is linear,
    and adds no energy.
    """
    prepare_projection(state, system)
    for index in range(system.first_block, system.end_block):
        block = state.joint_solver.blocks[index]
        speeds = speeds_of(block, ends_of(state, block)) + vec(block.first.surface_speed, 0.0)
        substitute_forward(state, index, -speeds)
    apply_solution(state, system, False)


@inline
def solve_counts(system: JointSystem) -> tuple[int, int]:
    """Return how many solves may be followed by a free change of statuses, and how many by any change at all."""
    if not system.has_contacts:
        return FREE_SOLVES, FREE_SOLVES + NO_RELEASE_SOLVES
    if system.end_block - system.first_block > LARGE_SYSTEM:
        return 1, 1
    return FREE_CONTACT_SOLVES, FREE_CONTACT_SOLVES + NO_RELEASE_CONTACT_SOLVES


@kernel
def solve_active_set(state: State, system: JointSystem, bias_rate: float) -> None:
    """Solve a system repeatedly, until no row changes its status or the allowed number of solves is used up.

    If the search does not converge in time, some limits and contacts are left pulling. Pulling across a separation
    would fling their bodies together, so a last solve locks them where they are. A lock can only remove energy.

    A wrong guess can also set redundant rows at odds, and leave them with huge impulses that cancel each other. So in
    that last solve every row yields by its softness, even in the relax pass, which removes such impulses.
    """
    free, last = solve_counts(system)
    for count in range(last + 1):
        solve_once(state, system, bias_rate, count == last, count == last or bias_rate > 0.0)
        if count == last or system.first_bounded == system.end_block:
            return
        overrun = max_overrun(state, system, bias_rate) if count == 0 or count >= free else 0.0
        changed, pulling = update_active_set(state, system, bias_rate, overrun, count >= free)
        if not changed:
            if pulling:
                solve_once(state, system, bias_rate, True, True)
            return
        factorize(state, system)


@kernel
def allowed_bias_fraction(state: State, system: JointSystem, bias_rate: float) -> float:
    """Return the fraction of `bias_rate` at which a system's corrections stay within `MAX_CORRECTION_ENERGY`.

    Corrections can be fast, because the errors of a rope's links add up and a wedge multiplies them. Without contacts
    that is harmless, as the relax pass takes all the speed back. But a contact may first pass it on to another body.
    """
    work = 0.0
    for index in range(system.first_block, system.end_block):
        block = state.joint_solver.blocks[index]
        for row in (block.first, block.second):
            if row.row_type == FIXED:
                work -= row.impulse * bias_of(row, bias_rate, state.h)
            elif row.row_type >= LIMITED and (row.status == AT_LOW or row.status == AT_HIGH):
                bounds = bounds_of(row, bias_rate)
                work += row.impulse * clamp(0.0, bounds.min_speed, bounds.max_speed)
        work -= block.compliance * block.first.impulse**2
    return bias_fraction_for(state, system, work)


@kernel
def bias_fraction_for(state: State, system: JointSystem, work: float) -> float:
    """Return the fraction of its bias that a system may use, if its corrections do `work` joules at the full bias."""
    bodies, mass = state.joint_solver.bodies, 0.0
    for index in range(system.first_body, system.end_body if work > 0.0 else 0):
        mass += 1.0 / bodies[index].inverse_mass if bodies[index].inverse_mass > 0.0 else 0.0
    return sqrt(minimum(MAX_CORRECTION_ENERGY * mass / work, 1.0)) if work > 0.0 else 1.0


@kernel
def solve_directly(state: State, system: JointSystem, biased: bool) -> None:
    """Run one pass over a system.

    If the system has contacts, those that are wedged are softened, and a relax pass may add no energy. A biased pass
    whose corrections would add too much energy is repeated with a weaker bias.
    """
    bias_rate = JOINT_CORRECTION / state.h if biased else 0.0
    if system.has_contacts and not biased:
        save_impulses(state, system)
    solve_active_set(state, system, bias_rate)
    for _ in range(MAX_WEDGE_SOLVES if system.has_contacts else 0):
        if not (soften_wedged(state, system) | soften_squeezing(state, system)):
            break
        factorize(state, system)
        solve_active_set(state, system, bias_rate)
    if system.has_contacts and not biased:
        limit_energy_gain(state, system)
    if biased and system.has_large_error and state.joint_solver.meets_contacts:
        fraction = allowed_bias_fraction(state, system, bias_rate)
        if fraction < 1.0:
            solve_active_set(state, system, bias_rate * fraction)


@kernel
def solve_iterated(state: State, biased: bool) -> None:
    """Run one Gauss-Seidel pass over the iterated blocks, as soft constraints.

    These are the joints that are too dense to factorise, and the direct contacts that belong to no system.
    """
    bias_rate, compliance = softness(ITERATED_CYCLES, ITERATED_DAMPING, state.h, biased)
    for index in range(state.joint_solver.first_iterated, len(state.joint_solver.blocks)):
        block = state.joint_solver.blocks[index]
        ends, first, second = ends_of(state, block), block.first, block.second
        if first.row_type == FIXED and second.row_type == FIXED:  # Both rows are solved together, by a 2x2 matrix.
            excess_first = speed_of(first, ends) + bias_of(first, bias_rate, state.h)
            excess_second = speed_of(second, ends) + bias_of(second, bias_rate, state.h)
            xx, yy = inverse_effective_mass(first, first, ends), inverse_effective_mass(second, second, ends)
            xy = inverse_effective_mass(first, second, ends)
            rigid = solve_symmetric(xx, xy, yy, -vec(excess_first, excess_second))
            add_impulses(block, ends, (rigid - impulses_of(block) * compliance) / (1.0 + compliance))
            continue
        for row in (first, second):
            if row.row_type == FIXED:
                excess = speed_of(row, ends) + bias_of(row, bias_rate, state.h)
                impulse = row.impulse - excess / inverse_effective_mass(row, row, ends)
                add_impulse(row, ends, impulse / (1.0 + compliance) - row.impulse)
            elif row.row_type == FRICTION:
                impulse = row.impulse + (row.value - speed_of(row, ends)) / inverse_effective_mass(row, row, ends)
                add_impulse(row, ends, clamp(impulse, -row.max_friction, row.max_friction) - row.impulse)
            elif row.row_type >= LIMITED:
                bounds = bounds_of(row, bias_rate)
                add_impulse(row, ends, solve_bounded_row(block, row, ends, bounds, compliance) - row.impulse)
