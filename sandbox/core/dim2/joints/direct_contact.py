"""The direct contact, a contact point that the joint solver solves. Its block has a normal row and a friction row.

Two kinds of contact need this. A contact under a heavy load needs the direct solve, and a contact on a link of rope has
three bodies. Round shapes are measured again in each substep. Otherwise a rope that runs over a peg would leave it
along a tangent, and would lose energy in being pulled back.

In the direct solve, friction is a damper, which is set in each substep to give the Coulomb force at the current slip
speed. Rows that switched between sticking and sliding would not converge along a rope, and would fling its particles.
"""

from sandbox.core.base.vectors import clamp, direction, dot, length, perpendicular, rotate, small_rotation_of
from sandbox.core.contacts.axes import normal_axis, relative_motion
from sandbox.core.contacts.cache import limit_forces
from sandbox.core.contacts.depth import separation_of
from sandbox.core.dim2.joints.rows import write_angular_row, write_linear_row
from sandbox.core.joints.row_bounds import AT_LOW, UNSET
from sandbox.core.joints.rows import Poses, ends_of, inverse_effective_mass, poses_of, speed_of
from sandbox.core.joints.wedges import PUSH_OUT_SPEED
from sandbox.core.solver.softness import ITERATED_CYCLES, ITERATED_DAMPING, JOINT_CORRECTION, MAX_BIAS, softness
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.joints import FLAT, FRICTION, ROLLING, ROUND, UNILATERAL, UNUSED, DirectContact, JointBlock
from sandbox.core.state.tables import DIRECT_CONTACT
from sandbox.jit import Vec, inline, kernel, maximum, minimum, push, vec

PIN_CLEARANCE = 0.25
"""The minimum distance from a pinned end at which a contact pushes a link, as a fraction of the link's length.

Nearer to the pin, the link would act as a lever and fling its other end.
"""
PUSH_OUT_LOAD = 15.0
"""The force above which a direct contact removes overlap more slowly, in N per kg of the mass that bears on it."""
CREEP_SPEED = 1e-4
"""The maximum speed at which a directly solved contact slips when it should stick, in m/s."""


@inline
def set_friction(state: State2D, block: JointBlock, max_friction: float) -> None:
    """Make a block's second row the damper that gives the impulse `max_friction` at the current slip speed."""
    row = block.second
    slip = abs(speed_of(row, ends_of(state, block)) - row.value)
    row.max_friction, row.softness = max_friction, maximum(slip, CREEP_SPEED) / maximum(max_friction, 1e-30)


@inline
def normal_impulse_of(state: State2D, index: int) -> float:
    """Return the accumulated normal impulse of direct contact `index`."""
    return state.joint_solver.blocks[state.direct_contacts.points[index].block].first.impulse


@inline
def max_corrected_overlap(state: State2D, block: JointBlock, is_iterated: bool) -> float:
    """Return the overlap at which a contact pushes its bodies apart at its maximum speed. More is clamped to this.

    A directly solved contact slows down under load. Otherwise a body that was created inside a cloth would wind the
    cloth up like a catapult.
    """
    direct, impulse = state.direct_contacts.points[block.direct_contact], maximum(block.first.impulse, 0.0)
    if is_iterated:
        bias_rate, compliance = softness(ITERATED_CYCLES, ITERATED_DAMPING, state.h, True)
        yielded = compliance * inverse_effective_mass(block.first, block.first, ends_of(state, block)) * impulse
        return minimum(PUSH_OUT_SPEED + yielded, MAX_BIAS) / bias_rate
    contact = state.narrow_phase.contacts[direct.contact]
    force = maximum(impulse / state.h, contact.force + contact.second_force)
    overload = maximum(force / (PUSH_OUT_LOAD * direct.max_mass), 1.0)
    return PUSH_OUT_SPEED / overload**2 * state.h / JOINT_CORRECTION


@inline
def measure_round(block: JointBlock, direct: DirectContact, poses: Poses) -> tuple[Vec, float, Vec, Vec]:
    """Return the current normal, separation and two anchors of a contact on a circle or a link.

    For a link, also set `block.fraction` to the place along the link at which the contact pushes.
    """
    a, b, c = poses
    anchor_a, anchor_b = rotate(direct.anchor_a, small_rotation_of(a.angle - a.start_angle)), vec(0.0, 0.0)
    if direct.form == ROUND:
        anchor_b = rotate(direct.anchor_b, small_rotation_of(b.angle - b.start_angle))
        offset = b.center + anchor_b - a.center - anchor_a
        normal = direction(offset, length(offset))
        anchor_b = anchor_b - normal * direct.radius_b
    else:
        along, start = c.center - b.center, b.center - a.center - anchor_a
        fraction = clamp(-dot(start, along) / maximum(dot(along, along), 1e-18), 0.0, 1.0)
        offset, across = start + along * fraction, direction(perpendicular(along), length(along)) * direct.side
        normal = across if 0.0 < fraction < 1.0 else direction(offset, length(offset))
        low, high = PIN_CLEARANCE * (not b.can_move), 1.0 - PIN_CLEARANCE * (not c.can_move)
        block.fraction = clamp(fraction, low, high)
    return (
        normal,
        dot(offset, normal) - direct.radius_a - direct.radius_b,
        anchor_a + normal * direct.radius_a,
        anchor_b,
    )


@inline
def write_rolling(state: State2D, block: JointBlock, rolling_resistance: float) -> None:
    """Write a block of rolling resistance, which is angular friction under the load of the previous direct contact."""
    a, b, _ = poses_of(state, block)
    block.first.row_type = UNUSED
    write_angular_row(block.second, FRICTION, a, b, 1.0, b.angle - a.angle)
    load = maximum(normal_impulse_of(state, block.direct_contact - 1), 0.0)
    set_friction(state, block, rolling_resistance * load if block.second.row_type == FRICTION else 0.0)


@kernel
def write_direct_contact(state: State2D, block: JointBlock, is_iterated: bool) -> None:
    """Write the rows of a direct contact. The first point of a manifold has the friction of both its points."""
    direct = state.direct_contacts.points[block.direct_contact]
    contact = state.narrow_phase.contacts[direct.contact]
    block.compliance = direct.compliance
    if direct.form == ROLLING:
        write_rolling(state, block, contact.rolling_resistance)
        return
    if direct.form == FLAT:
        normal, anchor_a, anchor_b = contact.normal, direct.anchor_a, direct.anchor_b
        separation = separation_of(contact, direct.point_index)
        separation += relative_motion(state.motion.delta_positions, normal_axis(contact, direct.point_index))
    else:
        normal, separation, anchor_a, anchor_b = measure_round(block, direct, poses_of(state, block))
    write_linear_row(block.first, UNILATERAL, separation, normal, anchor_a, anchor_b)
    block.first.value = maximum(separation, -max_corrected_overlap(state, block, is_iterated))

    # A rope bends round a drum, but its particles cannot spin. Friction at their surface would make the rope slip, so
    # it acts at their centres.
    if state.bodies[direct.b].fabric_id:
        anchor_a, anchor_b = anchor_a + normal * direct.radius_b, vec(0.0, 0.0)
    elif state.bodies[direct.a].fabric_id:
        anchor_a, anchor_b = vec(0.0, 0.0), anchor_b - normal * direct.radius_a
    has_friction = direct.point_index == 0 and contact.friction > 0.0
    row_type = FRICTION if has_friction else UNUSED
    write_linear_row(block.second, row_type, -contact.tangent_speed, perpendicular(normal), anchor_a, anchor_b)
    second_impulse = normal_impulse_of(state, block.direct_contact + 1) if direct.has_second_point else 0.0
    set_friction(state, block, contact.friction * maximum(block.first.impulse + second_impulse, 0.0) * has_friction)


@inline
def load_direct_contact(state: State2D, block: JointBlock, index: int) -> None:
    """Set the impulses and the statuses of block `index` from the forces of its contact."""
    direct = state.direct_contacts.points[block.direct_contact]
    contact = state.narrow_phase.contacts[direct.contact]
    direct.block = index
    if index >= state.joint_solver.first_iterated:  # A direct solve in the last step may have left too large a force.
        limit_forces(state, contact, MAX_BIAS / softness(ITERATED_CYCLES, ITERATED_DAMPING, state.h, True).compliance)
    block.first.impulse = (contact.second_force if direct.point_index else contact.force) * state.h
    block.second.impulse = 0.0 if direct.point_index else contact.friction_force * state.h
    if direct.form == ROLLING:
        block.first.impulse, block.second.impulse = 0.0, contact.rolling_torque * state.h
    block.first.status, block.second.status = AT_LOW if block.first.impulse > 0.0 else UNSET, UNSET


@kernel
def load_direct_contacts(state: State2D) -> None:
    """Load the forces of the last step into the blocks of the direct contacts, for the warm start."""
    for index in range(len(state.joint_solver.blocks) if len(state.direct_contacts.points) else 0):
        if state.joint_solver.blocks[index].kind == DIRECT_CONTACT:
            load_direct_contact(state, state.joint_solver.blocks[index], index)


@kernel
def store_direct_contacts(state: State2D) -> None:
    """Write the forces of the direct contacts back to their contacts, and list those as candidates for touch events."""
    for direct in state.direct_contacts.points:
        block, contact = state.joint_solver.blocks[direct.block], state.narrow_phase.contacts[direct.contact]
        force = maximum(block.first.impulse, 0.0) / state.h
        contact.impulse += maximum(block.first.total_impulse + block.first.impulse, 0.0)
        if direct.form == ROLLING:
            contact.rolling_torque = block.second.impulse / state.h
        elif direct.point_index:
            contact.second_force = force
        else:
            contact.force, contact.friction_force = force, block.second.impulse / state.h
            state.events.touch_candidates[push(state.events.touch_candidates)] = direct.contact
