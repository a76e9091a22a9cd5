"""Softening the contacts of a direct solve that are wedged.

A direct contact is stiff so that it can stop or carry a heavy body. Where rows cannot all be met, as under a crusher
or between things that were made inside each other, that stiffness gives huge impulses that cancel. The smallest change
of shape then turns them into speed. Such impulses are told from useful ones by their effect: they change the momentum
of no heavy body. So each contact is allowed a multiple of that change, and yields if it would need more.
"""

import math

from sandbox.core.base.tolerances import SPECULATIVE_MARGIN
from sandbox.core.base.vectors import dot, length
from sandbox.core.joints.row_bounds import AT_MOTOR
from sandbox.core.joints.rows import apply_impulses_of, ends_of, inverse_effective_mass
from sandbox.core.solver.springs import max_motor_force_of
from sandbox.core.state.joints import LIMITED, MOTOR_ONLY, MOTORIZED, JointBlock, JointSystem, SolverBody
from sandbox.core.state.state import State
from sandbox.core.state.tables import DIRECT_CONTACT
from sandbox.jit import Vec, inline, kernel, maximum, minimum, vec

PUSH_OUT_SPEED = 0.3
"""m/s. The fastest that a contact which is solved as a joint parts overlapping bodies."""
MAX_LEVERAGE = 5.0
"""A direct contact may give this many times the impulse that goes into the heavy bodies of its system."""
LONE_LEVERAGE = 2.0
"""A direct contact may also give this many times the impulse that would stop its own two bodies."""
DRIVEN_SPEED = 0.5
"""m/s. Speed that is gained, or given by iterated constraints, counts towards `MAX_LEVERAGE` only up to this."""


@inline
def free_closing_speed(state: State, block: JointBlock) -> float:
    """Return how fast a press would close in this substep if no constraint acted."""
    row, members, free = block.first, state.joint_solver.bodies, state.motion.free_velocities
    a, b, c = free[members[block.a].body], free[members[block.b].body], free[members[block.c].body]
    at_b = b.linear + (c.linear - b.linear) * block.fraction
    turning = row.angular_a * a.angular + row.angular_b * b.angular
    return -(dot(row.linear_a, a.linear) + dot(row.linear_b, at_b) + turning)


@inline
def driving_impulse(state: State, block: JointBlock) -> float:
    """Return the impulse of a joint's spring, and of its motor if that can stall. A torque acts through its body."""
    row, joint = block.first, state.joints[block.joint]
    if not LIMITED <= row.row_type <= MOTOR_ONLY:
        return 0.0
    strength = state.h * max_motor_force_of(joint) if row.row_type == MOTORIZED or row.row_type == MOTOR_ONLY else 0.0
    driven = minimum(strength, abs(row.impulse)) if row.status <= AT_MOTOR and strength < math.inf else 0.0
    lever = 1.0 if length(row.linear_b) > 0.0 else maximum(state.bodies[joint.b].max_extent, SPECULATIVE_MARGIN)
    return (abs(row.spring_impulse) + driven) / lever


@inline
def speed_bound(state: State, member: SolverBody, linear: Vec, angular: float) -> float:
    """Return a rough speed for a body's mass, which counts its turning."""
    return length(linear) + abs(angular) * 0.5 * state.bodies[member.body].max_extent


@inline
def momentum_change(state: State, member: SolverBody) -> float:
    """Return roughly the impulse that has changed a body's velocity and spin from those of free flight."""
    free = state.motion.free_velocities[member.body]
    change = speed_bound(state, member, member.velocity - free.linear, member.spin - free.angular)
    return change / member.inverse_mass if member.inverse_mass > 0.0 else 0.0


@kernel
def useful_impulse(state: State, system: JointSystem) -> float:
    """Return the momentum that a system's heavy bodies have lost in this substep, plus that of its drives.

    Little of what they gain counts. Otherwise a wedge that fired a body would justify its own force.
    """
    total = 0.0
    for index in range(system.first_body, system.end_body):
        member = state.joint_solver.bodies[index]
        if member.inverse_mass > 0.0 and not state.direct_contacts.loads[member.body].is_light:
            free = state.motion.free_velocities[member.body]
            before = speed_bound(state, member, free.linear, free.angular)
            lost = maximum(before - speed_bound(state, member, member.velocity, member.spin), 0.0)
            total += minimum(momentum_change(state, member), (lost + DRIVEN_SPEED) / member.inverse_mass)
    for index in range(system.first_block, system.end_block):
        if state.joint_solver.blocks[index].kind != DIRECT_CONTACT:
            total += driving_impulse(state, state.joint_solver.blocks[index])
    return total


@inline
def apply_impulses(state: State, system: JointSystem, sign: float) -> None:
    for index in range(system.first_block, system.end_block):
        block = state.joint_solver.blocks[index]
        apply_impulses_of(block, ends_of(state, block), vec(block.first.impulse, block.second.impulse) * sign)


@kernel
def outside_impulse(state: State, system: JointSystem) -> float:
    """Return the momentum that iterated constraints have given a system's bodies in this substep.

    The sum is capped, because a heavy body under a crusher passes on any force.
    """
    heaviest = total = 0.0
    for index in range(system.first_block, system.end_block):
        if state.joint_solver.blocks[index].kind == DIRECT_CONTACT:
            heaviest = maximum(
                state.direct_contacts.points[state.joint_solver.blocks[index].direct_contact].heaviest, heaviest
            )
    apply_impulses(state, system, -1.0)
    for index in range(system.first_body, system.end_body):
        total += momentum_change(state, state.joint_solver.bodies[index])
    apply_impulses(state, system, 1.0)
    return minimum(total, heaviest * DRIVEN_SPEED)


@inline
def allowance_of(state: State, block: JointBlock, useful: float) -> tuple[float, float]:
    """Return the most impulse that a press may give, and the speed that it is asked to undo."""
    speed = abs(free_closing_speed(state, block)) + PUSH_OUT_SPEED
    own = speed / inverse_effective_mass(block.first, block.first, ends_of(state, block))
    return MAX_LEVERAGE * useful + LONE_LEVERAGE * own, speed


@kernel
def soften_wedged(state: State, system: JointSystem) -> bool:
    """Soften each press that gives over twice its allowance, and return whether there was one."""
    useful, has_outside, any_wedged = useful_impulse(state, system), False, False
    for index in range(system.first_block, system.end_block):
        block = state.joint_solver.blocks[index]
        if block.kind != DIRECT_CONTACT or abs(block.first.impulse) <= 2.0 * MAX_LEVERAGE * useful:
            continue
        if not has_outside:  # This takes two passes over the rows, and is seldom needed.
            useful, has_outside = useful + outside_impulse(state, system), True
        allowed, speed = allowance_of(state, block, useful)
        if abs(block.first.impulse) > 2.0 * allowed:
            block.compliance = maximum(block.compliance * abs(block.first.impulse), speed) / allowed
            any_wedged = True
    return any_wedged
