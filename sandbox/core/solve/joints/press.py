"""A press is a contact point that is solved as a joint: one row that only pushes, and one for friction.

That suits a contact under a heavy load, which needs the direct solve, and one on a link of rope, which
has three bodies. Round shapes are measured again each substep: a rope that runs over a peg would otherwise
leave it along a tangent, and lose the work of being pulled back.

In the direct solve, friction is a damper, set each substep to give the Coulomb force at the present slip.
Rows that switched between sticking and sliding would not settle along a rope, and would fling its particles.
"""

from sandbox.core.constants import CREEP_SPEED, JOINT_CORRECTION, PUSH_OUT_SPEED
from sandbox.core.contact_rows import normal_axis, relative
from sandbox.core.solve.joints.laws import AT_LOW, UNSET
from sandbox.core.solve.joints.records import FLAT, GRIP, ROUND, STOP, UNUSED, JointBlock, Member
from sandbox.core.solve.joints.rows import ends_of, response, speed_of, write_slide
from sandbox.core.state import State
from sandbox.core.vectors import clamp, direction, dot, length, perpendicular, rotate, rotation_of
from sandbox.jit import Vec, inline, kernel, maximum, push


@inline
def arm_now(member: Member, arm: Vec) -> Vec:
    return rotate(arm, rotation_of(member.angle - member.start_angle))


@kernel
def write_press(state: State, block: JointBlock) -> None:
    press, (a, b, c, _) = state.presses[block.press], ends_of(state, block)
    contact, arm_a, arm_b = state.contacts[press.contact], press.arm_a, press.arm_b
    if press.form == FLAT:
        normal, gap = contact.normal, contact.second_gap if press.point else contact.gap
        gap += relative(state.shifts, normal_axis(contact, press.point))
    else:
        arm_a = arm_now(a, arm_a)
        if press.form == ROUND:
            arm_b = arm_now(b, arm_b)
            offset = b.center + arm_b - a.center - arm_a
            normal = direction(offset, length(offset))
        else:
            along, start = c.center - b.center, b.center - a.center - arm_a
            block.share = share = clamp(-dot(start, along) / maximum(dot(along, along), 1e-18), 0.0, 1.0)
            offset, across = start + along * share, direction(perpendicular(along), length(along)) * press.side
            normal = across if 0.0 < share < 1.0 else direction(offset, length(offset))
        gap = dot(offset, normal) - press.radius_a - press.radius_b
        arm_a = arm_a + normal * press.radius_a
        arm_b = arm_b - normal * (press.radius_b if press.form == ROUND else 0.0)

    write_slide(block.first, STOP, maximum(gap, -PUSH_OUT_SPEED * state.h / JOINT_CORRECTION), normal, arm_a, arm_b)
    has_grip = press.point == 0 and contact.friction > 0.0
    write_slide(block.second, GRIP if has_grip else UNUSED, -contact.belt, perpendicular(normal), arm_a, arm_b)
    partner = state.blocks[state.presses[block.press + 1].block].first.impulse if press.has_partner else 0.0
    block.second.grip = contact.friction * maximum(block.first.impulse + partner, 0.0) if has_grip else 0.0
    slip = abs(speed_of(block.second, ends_of(state, block)) - block.second.value)
    block.second.softness = maximum(slip, CREEP_SPEED) / maximum(block.second.grip, 1e-30)
    block.compliance = press.compliance
    if response(block.first, block.first, ends_of(state, block)) < 1e-12:  # It is at the very end of a link, on a pin.
        block.first.duty = block.second.duty = UNUSED
        block.second.grip = 0.0


@inline
def start_press(state: State, block: JointBlock, index: int) -> None:
    press = state.presses[block.press]
    contact, press.block = state.contacts[press.contact], index
    block.first.impulse = (contact.second_force if press.point else contact.force) * state.h
    block.second.impulse = 0.0 if press.point else contact.friction_force * state.h
    block.first.mode, block.second.mode = AT_LOW if block.first.impulse > 0.0 else UNSET, UNSET


@kernel
def store_presses(state: State) -> None:
    for press in state.presses:
        block, contact = state.blocks[press.block], state.contacts[press.contact]
        force = maximum(block.first.impulse, 0.0) / state.h
        contact.impulse += maximum(block.first.total + block.first.impulse, 0.0)
        if press.point:
            contact.second_force = force
        else:
            contact.force, contact.friction_force = force, block.second.impulse / state.h
            state.doubtful[push(state.doubtful)] = press.contact
