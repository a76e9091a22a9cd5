"""Softening the direct contacts that are wedged.

A direct contact is stiff so that it can stop or carry a heavy body. Sometimes the rows cannot all be met, as under a
crusher or between bodies that were created inside each other. The stiffness then gives huge impulses that cancel, and
the smallest change of geometry turns them into speed. Unlike useful impulses, they change the momentum of no heavy
body. So each contact is allowed a multiple of the heavy bodies' change in momentum, and is softened if it gives more.

Even the allowed impulse can shoot a light body out of a narrow wedge, so `soften_squeezing` also limits that speed.
"""

import math

from sandbox.core.base.tolerances import SPECULATIVE_MARGIN
from sandbox.core.base.vectors import dot, length
from sandbox.core.joints.line_search import MAX_RELAX_CHANGE
from sandbox.core.joints.row_bounds import AT_MOTOR
from sandbox.core.joints.rows import apply_impulses, ends_of, impulses_of, inverse_effective_mass
from sandbox.core.solver.planar_hooks import planar_hook
from sandbox.core.state.joints import LIMITED, MOTOR_ONLY, JointBlock, JointSystem, Row, SolverBody
from sandbox.core.state.motion import Motion
from sandbox.core.state.state import State
from sandbox.core.state.tables import DIRECT_CONTACT
from sandbox.jit import Vec, inline, kernel, maximum, minimum

PUSH_OUT_SPEED = 0.3
"""The maximum speed at which a direct contact pushes overlapping bodies apart, in m/s."""
MAX_LEVERAGE = 5.0
"""The impulse that a direct contact is allowed, as a multiple of the useful impulse of its system."""
PAIR_LEVERAGE = 2.0
"""The further impulse that a direct contact is allowed, as a multiple of that which would stop its own two bodies."""
MAX_USEFUL_GAIN = 0.5
"""The maximum speed that counts as useful, in m/s, if a body gains it or gets it from iterated constraints."""


@planar_hook
def free_turning_speed(row: Row, a: Motion, b: Motion) -> float:
    """Return the part of a direct contact's speed that comes from the spins in two rows of `state.motion`."""
    return row.angular_a * a.angular + row.angular_b * b.angular


@inline
def free_closing_speed(state: State, block: JointBlock) -> float:
    """Return how fast a direct contact would close in this substep if no constraint acted."""
    row, bodies, free = block.first, state.joint_solver.bodies, state.motion.free_velocities
    a, b, c = free[bodies[block.a].body], free[bodies[block.b].body], free[bodies[block.c].body]
    velocity_b = b.linear + (c.linear - b.linear) * block.fraction
    return -(dot(row.linear_a, a.linear) + dot(row.linear_b, velocity_b) + free_turning_speed(row, a, b))


@inline
def driving_impulse(state: State, block: JointBlock) -> float:
    """Return the impulse of a joint's spring, plus that of its motor if the motor's force is finite.

    An angular impulse is converted to the linear impulse that it gives at the farthest point of body b.
    """
    row, joint = block.first, state.joints[block.joint]
    if not LIMITED <= row.row_type <= MOTOR_ONLY:
        return 0.0
    max_impulse = row.max_motor_impulse
    motor = minimum(max_impulse, abs(row.impulse)) if row.status <= AT_MOTOR and max_impulse < math.inf else 0.0
    radius = 1.0 if length(row.linear_b) > 0.0 else maximum(state.bodies[joint.b].max_extent, SPECULATIVE_MARGIN)
    return (abs(row.spring_impulse) + motor) / radius


@inline
def typical_speed(state: State, body: SolverBody, linear: Vec, angular: float) -> float:
    """Return roughly how fast a body's mass moves at the given linear and angular velocity."""
    return length(linear) + abs(angular) * 0.5 * state.bodies[body.body].max_extent


@inline
def momentum_change(state: State, body: SolverBody) -> float:
    """Return roughly the impulse that has changed a body's velocity and spin from those of free flight."""
    free = state.motion.free_velocities[body.body]
    change = typical_speed(state, body, body.velocity - free.linear, body.spin - free.angular)
    return change / body.inverse_mass if body.inverse_mass > 0.0 else 0.0


@kernel
def useful_impulse(state: State, system: JointSystem, enough: float) -> float:
    """Return the momentum that a system's heavy bodies have lost in this substep, plus its springs' and motors'.

    Momentum that the bodies gain counts only up to `MAX_USEFUL_GAIN`. Otherwise a wedge that shot a body out would
    justify its own force. The sum stops once it is `enough`, which saves a twentieth of a step on a loaded bridge.
    """
    total = 0.0
    for index in range(system.end_body - 1, system.first_body - 1, -1):  # The bodies with contacts tend to be last.
        if total >= enough:
            return total
        body = state.joint_solver.bodies[index]
        if body.inverse_mass > 0.0 and not state.direct_contacts.loads[body.body].is_light:
            free = state.motion.free_velocities[body.body]
            before = typical_speed(state, body, free.linear, free.angular)
            lost = maximum(before - typical_speed(state, body, body.velocity, body.spin), 0.0)
            total += minimum(momentum_change(state, body), (lost + MAX_USEFUL_GAIN) / body.inverse_mass)
    for index in range(system.first_block, system.end_block):
        if state.joint_solver.blocks[index].kind != DIRECT_CONTACT:
            total += driving_impulse(state, state.joint_solver.blocks[index])
    return total


@inline
def apply_system_impulses(state: State, system: JointSystem, sign: float) -> None:
    """Take the accumulated impulses of a system out of its bodies' velocities (`sign` -1), or put them back (1)."""
    for index in range(system.first_block, system.end_block):
        block = state.joint_solver.blocks[index]
        apply_impulses(block, ends_of(state, block), impulses_of(block) * sign)


@kernel
def external_impulse(state: State, system: JointSystem) -> float:
    """Return the momentum that iterated constraints have given a system's bodies in this substep.

    The sum is capped, because a heavy body under a crusher passes on a force of any size.
    """
    heaviest = total = 0.0
    for index in range(system.first_block, system.end_block):
        block = state.joint_solver.blocks[index]
        if block.kind == DIRECT_CONTACT:
            heaviest = maximum(state.direct_contacts.points[block.direct_contact].max_mass, heaviest)
    apply_system_impulses(state, system, -1.0)
    for index in range(system.first_body, system.end_body):
        total += momentum_change(state, state.joint_solver.bodies[index])
    apply_system_impulses(state, system, 1.0)
    return minimum(total, heaviest * MAX_USEFUL_GAIN)


@kernel
def soften_wedged(state: State, system: JointSystem) -> bool:
    """Soften each direct contact that gives more than twice its allowed impulse. Return True if there was any."""
    largest = 0.0
    for index in range(system.first_bounded, system.end_block):
        block = state.joint_solver.blocks[index]
        if block.kind == DIRECT_CONTACT:
            largest = maximum(abs(block.first.impulse), largest)
    enough = largest / (2.0 * MAX_LEVERAGE)
    useful = useful_impulse(state, system, enough)
    if useful >= enough:
        return False
    has_external = any_wedged = False
    for index in range(system.first_bounded, system.end_block):
        block = state.joint_solver.blocks[index]
        if block.kind != DIRECT_CONTACT or abs(block.first.impulse) <= 2.0 * MAX_LEVERAGE * useful:
            continue
        if not has_external:  # The external impulse costs two more passes over the rows, and is seldom needed.
            useful, has_external = useful + external_impulse(state, system), True
        speed = abs(free_closing_speed(state, block)) + PUSH_OUT_SPEED
        stopping_impulse = speed / inverse_effective_mass(block.first, block.first, ends_of(state, block))
        allowed = MAX_LEVERAGE * useful + PAIR_LEVERAGE * stopping_impulse
        if abs(block.first.impulse) > 2.0 * allowed:
            block.compliance = maximum(block.compliance * abs(block.first.impulse), speed) / allowed
            any_wedged = True
    return any_wedged


@kernel
def soften_squeezing(state: State, system: JointSystem) -> bool:
    """Soften the direct contacts of a system that squeezes a body out too fast. Return True if there is such a body.

    The limit is the speed of the system's fastest body as the step began, plus `MAX_RELAX_CHANGE`. A true lever still
    reaches any speed, a step later. A squeezed body has left the wedge by then.
    """
    bodies, top_speed, start_speed = state.joint_solver.bodies, MAX_RELAX_CHANGE, 0.0
    free_speed = mass = 0.0
    for index in range(system.first_body, system.end_body):
        body = bodies[index]
        if dot(body.velocity, body.velocity) > top_speed * top_speed and body.inverse_mass > 0.0:
            speed, free = length(body.velocity), length(state.motion.free_velocities[body.body].linear)
            if speed > free + MAX_USEFUL_GAIN:
                top_speed, free_speed, mass = speed, free, 1.0 / body.inverse_mass
    if mass == 0.0:
        return False
    for index in range(system.first_body, system.end_body):
        body, row = bodies[index], state.bodies[bodies[index].body]
        turning = abs(body.spin) * row.max_extent if body.inverse_mass == 0.0 else 0.0
        start_speed = maximum(length(row.velocity) + turning, start_speed)
    if top_speed <= start_speed + MAX_RELAX_CHANGE:
        return False
    gain, any_softened = top_speed - free_speed, False
    # The factor is twice the overshoot, so that one more solve is usually enough.
    factor = 2.0 * gain / maximum(start_speed + MAX_RELAX_CHANGE - free_speed, MAX_USEFUL_GAIN)
    for index in range(system.first_bounded, system.end_block):
        block = state.joint_solver.blocks[index]
        if block.kind == DIRECT_CONTACT and block.first.impulse > PAIR_LEVERAGE * mass * gain:
            speed = abs(free_closing_speed(state, block)) + PUSH_OUT_SPEED
            block.compliance, any_softened = maximum(block.compliance, speed / block.first.impulse) * factor, True
    return any_softened
