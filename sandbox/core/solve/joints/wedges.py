"""Softening the contacts of a direct solve that are wedged.

A direct contact is stiff so that it can stop or carry a heavy body. Where rows cannot all be met, as under a crusher
or between things that were made inside each other, that stiffness gives huge impulses that cancel. The smallest change
of shape then turns them into speed. Such impulses are told from useful ones by their effect: they change the momentum
of no heavy body. So each contact is allowed a multiple of that change, and yields if it would need more.
"""

from sandbox.core.constants import LONE_LEVERAGE, MOST_LEVERAGE, PUSH_OUT_SPEED
from sandbox.core.records import PRESS
from sandbox.core.solve.joints.laws import AT_MOTOR, strength_of
from sandbox.core.solve.joints.records import DRIVE, MOTOR, RANGE, JointBlock, System
from sandbox.core.solve.joints.rows import ends_of, response
from sandbox.core.state import State
from sandbox.core.vectors import dot, length
from sandbox.jit import inline, kernel, maximum, minimum


@inline
def free_closing_speed(state: State, block: JointBlock) -> float:
    """Return how fast a press would close in this substep if no constraint acted."""
    row, members, free = block.first, state.members, state.free_velocities
    a, b, c = free[members[block.a].body], free[members[block.b].body], free[members[block.c].body]
    at_b = b.linear + (c.linear - b.linear) * block.share
    return -(dot(row.linear_a, a.linear) + row.angular_a * a.angular + dot(row.linear_b, at_b) + row.angular_b * b.angular)


@inline
def driving_impulse(state: State, block: JointBlock) -> float:
    """Return the impulse of a joint's spring, and of its motor if that can stall. A torque acts through its body."""
    row, joint = block.first, state.joints[block.joint]
    if not RANGE <= row.duty <= MOTOR:
        return 0.0
    strength = state.h * strength_of(joint) if row.duty == DRIVE or row.duty == MOTOR else 0.0
    driven = minimum(strength, abs(row.impulse)) if row.mode <= AT_MOTOR and strength < 1e30 else 0.0
    lever = maximum(length(row.linear_b), 0.0) or state.bodies[joint.b].extent or 1.0
    return (abs(row.pull) + driven) / lever


@kernel
def useful_impulse(state: State, system: System) -> float:
    """Return the momentum that a system's heavy bodies have gained or lost in this substep, plus that of its drives."""
    total = 0.0
    for index in range(system.first_member, system.end_member):
        member = state.members[index]
        if member.inverse_mass > 0.0 and not state.carriers[member.body].is_light:
            free = state.free_velocities[member.body]
            turning = abs(member.spin - free.angular) * 0.5 * state.bodies[member.body].extent
            total += (length(member.velocity - free.linear) + turning) / member.inverse_mass
    for index in range(system.first_block, system.end_block):
        if state.blocks[index].kind != PRESS:
            total += driving_impulse(state, state.blocks[index])
    return total


@kernel
def soften_wedged(state: State, system: System) -> bool:
    """Soften each press that gives more than it is allowed, and return whether there was one."""
    useful, any_wedged = MOST_LEVERAGE * useful_impulse(state, system), False
    for index in range(system.first_block, system.end_block):
        block = state.blocks[index]
        if block.kind == PRESS and abs(block.first.impulse) > useful:
            speed = abs(free_closing_speed(state, block)) + PUSH_OUT_SPEED
            allowed = useful + LONE_LEVERAGE * speed / response(block.first, block.first, ends_of(state, block))
            excess = abs(block.first.impulse) / allowed
            if excess > 2.0:
                block.compliance, any_wedged = maximum(block.compliance * excess, speed / allowed), True
    return any_wedged
