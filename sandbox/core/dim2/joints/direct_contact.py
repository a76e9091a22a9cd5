"""A press is a contact point that is solved as a joint: one row that only pushes, and one for friction.

That suits a contact under a heavy load, which needs the direct solve, and one on a link of rope, which
has three bodies. Round shapes are measured again each substep: a rope that runs over a peg would otherwise
leave it along a tangent, and lose the work of being pulled back.

In the direct solve, friction is a damper, set each substep to give the Coulomb force at the present slip.
Rows that switched between sticking and sliding would not settle along a rope, and would fling its particles.
"""

from sandbox.core.base.vectors import clamp, direction, dot, length, perpendicular, rotate, rotation_of
from sandbox.core.contacts.axes import normal_axis, relative_motion
from sandbox.core.contacts.cache import limit_forces
from sandbox.core.dim2.joints.rows import write_angular_row, write_linear_row
from sandbox.core.joints.row_bounds import AT_LOW, UNSET
from sandbox.core.joints.rows import Ends, ends_of, inverse_effective_mass, speed_of
from sandbox.core.joints.wedges import PUSH_OUT_SPEED
from sandbox.core.solver.softness import ITERATED_CYCLES, ITERATED_DAMPING, JOINT_CORRECTION, MAX_BIAS, softness
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.joints import (
    FLAT,
    FRICTION,
    ROLLING,
    ROUND,
    UNILATERAL,
    UNUSED,
    DirectContact,
    JointBlock,
    Row,
    SolverBody,
)
from sandbox.core.state.tables import DIRECT_CONTACT
from sandbox.jit import Vec, inline, kernel, maximum, minimum, push, vec

PIN_CLEARANCE = 0.25
"""A link is pushed at least this share of its length from a pinned end. Nearer, the lever would fling the other end."""
PUSH_OUT_LOAD = 15.0
"""N/kg. A direct contact undoes overlap more slowly once its force is above this, for the mass that bears on it."""
CREEP_SPEED = 1e-4
"""m/s. The fastest that a heavy contact slips while it should stick."""


@inline
def arm_now(member: SolverBody, arm: Vec) -> Vec:
    return rotate(arm, rotation_of(member.angle - member.start_angle))


@inline
def set_grip(state: State2D, block: JointBlock, row: Row, grip: float) -> None:
    """Make a row of friction the damper that gives the impulse `grip` at its present slip."""
    slip = abs(speed_of(row, ends_of(state, block)) - row.value)
    row.max_friction, row.softness = grip, maximum(slip, CREEP_SPEED) / maximum(grip, 1e-30)


@inline
def deepest_felt(state: State2D, block: JointBlock, is_iterated: bool) -> float:
    """Return the overlap at which a press parts its bodies as fast as it may.

    A direct one slows down under load. Otherwise a body that was made inside a cloth would wind it up like a catapult.
    """
    press, impulse = state.direct_contacts.points[block.direct_contact], maximum(block.first.impulse, 0.0)
    if is_iterated:
        rate, give = softness(ITERATED_CYCLES, ITERATED_DAMPING, state.h, True)
        yielded = give * inverse_effective_mass(block.first, block.first, ends_of(state, block)) * impulse
        return minimum(PUSH_OUT_SPEED + yielded, MAX_BIAS) / rate
    contact = state.narrow_phase.contacts[press.contact]
    force = maximum(impulse / state.h, contact.force + contact.second_force)
    overload = maximum(force / (PUSH_OUT_LOAD * press.heaviest), 1.0)
    return PUSH_OUT_SPEED / overload**2 * state.h / JOINT_CORRECTION


@inline
def measure_round(block: JointBlock, press: DirectContact, ends: Ends) -> tuple[Vec, float, Vec, Vec]:
    """Return the normal, gap and two arms of a press on a circle or a link, as its bodies lie now."""
    (a, b, c, _), arm_a, arm_b = ends, arm_now(ends.a, press.anchor_a), vec(0.0, 0.0)
    if press.form == ROUND:
        arm_b = arm_now(b, press.anchor_b)
        offset = b.center + arm_b - a.center - arm_a
        normal = direction(offset, length(offset))
        arm_b = arm_b - normal * press.radius_b
    else:
        along, start = c.center - b.center, b.center - a.center - arm_a
        share = clamp(-dot(start, along) / maximum(dot(along, along), 1e-18), 0.0, 1.0)
        offset, across = start + along * share, direction(perpendicular(along), length(along)) * press.side
        normal = across if 0.0 < share < 1.0 else direction(offset, length(offset))
        least, most = PIN_CLEARANCE * (b.inverse_mass == 0.0), 1.0 - PIN_CLEARANCE * (c.inverse_mass == 0.0)
        block.fraction = clamp(share, least, most)
    return normal, dot(offset, normal) - press.radius_a - press.radius_b, arm_a + normal * press.radius_a, arm_b


@inline
def write_rolling(state: State2D, block: JointBlock) -> None:
    (a, b, _, _), contact = (
        ends_of(state, block),
        state.narrow_phase.contacts[state.direct_contacts.points[block.direct_contact].contact],
    )
    block.first.row_type = UNUSED
    write_angular_row(block.second, FRICTION, a, b, 1.0, b.angle - a.angle)
    load = maximum(
        state.joint_solver.blocks[state.direct_contacts.points[block.direct_contact - 1].block].first.impulse, 0.0
    )
    set_grip(
        state, block, block.second, contact.rolling_resistance * load if block.second.row_type == FRICTION else 0.0
    )


@kernel
def write_direct_contact(state: State2D, block: JointBlock, is_iterated: bool) -> None:
    press = state.direct_contacts.points[block.direct_contact]
    contact, block.compliance = state.narrow_phase.contacts[press.contact], press.compliance
    if press.form == ROLLING:
        write_rolling(state, block)
        return
    if press.form == FLAT:
        normal, arm_a, arm_b = contact.normal, press.anchor_a, press.anchor_b
        gap = contact.second_separation if press.point else contact.separation
        gap += relative_motion(state.motion.delta_positions, normal_axis(contact, press.point))
    else:
        normal, gap, arm_a, arm_b = measure_round(block, press, ends_of(state, block))
    write_linear_row(block.first, UNILATERAL, gap, normal, arm_a, arm_b)
    block.first.value = maximum(gap, -deepest_felt(state, block, is_iterated))

    # A rope bends round a drum, but its particles cannot spin. Friction at their surface would make it slip.
    if state.bodies[press.b].fabric_id:
        arm_a, arm_b = arm_a + normal * press.radius_b, vec(0.0, 0.0)
    elif state.bodies[press.a].fabric_id:
        arm_a, arm_b = vec(0.0, 0.0), arm_b - normal * press.radius_a
    has_grip = press.point == 0 and contact.friction > 0.0
    write_linear_row(
        block.second, FRICTION if has_grip else UNUSED, -contact.tangent_speed, perpendicular(normal), arm_a, arm_b
    )
    partner = (
        state.joint_solver.blocks[state.direct_contacts.points[block.direct_contact + 1].block].first.impulse
        if press.has_partner
        else 0.0
    )
    set_grip(state, block, block.second, contact.friction * maximum(block.first.impulse + partner, 0.0) * has_grip)


@inline
def load_direct_contact(state: State2D, block: JointBlock, index: int) -> None:
    press = state.direct_contacts.points[block.direct_contact]
    contact, press.block = state.narrow_phase.contacts[press.contact], index
    if index >= state.joint_solver.first_iterated:  # It may have been direct in the last step.
        limit_forces(state, contact, MAX_BIAS / softness(ITERATED_CYCLES, ITERATED_DAMPING, state.h, True).compliance)
    block.first.impulse = (contact.second_force if press.point else contact.force) * state.h
    block.second.impulse = 0.0 if press.point else contact.friction_force * state.h
    if press.form == ROLLING:
        block.first.impulse, block.second.impulse = 0.0, contact.rolling_torque * state.h
    block.first.status, block.second.status = AT_LOW if block.first.impulse > 0.0 else UNSET, UNSET


@kernel
def store_direct_contacts(state: State2D) -> None:
    for press in state.direct_contacts.points:
        block, contact = state.joint_solver.blocks[press.block], state.narrow_phase.contacts[press.contact]
        force = maximum(block.first.impulse, 0.0) / state.h
        contact.impulse += maximum(block.first.total_impulse + block.first.impulse, 0.0)
        if press.form == ROLLING:
            contact.rolling_torque = block.second.impulse / state.h
        elif press.point:
            contact.second_force = force
        else:
            contact.force, contact.friction_force = force, block.second.impulse / state.h
            state.events.touch_candidates[push(state.events.touch_candidates)] = press.contact


@kernel
def load_direct_contacts(state: State2D) -> None:
    """Warm start the blocks of the contacts that the joint solver takes, from the forces of the last step."""
    for index in range(len(state.joint_solver.blocks) if len(state.direct_contacts.points) else 0):
        if state.joint_solver.blocks[index].kind == DIRECT_CONTACT:
            load_direct_contact(state, state.joint_solver.blocks[index], index)
