"""The grab: a critically damped spring, scaled by the mass it holds, with a cap on its force.

It is iterated before the contacts and stays out of the direct solve, so a wall always wins.
"""

import math

from sandbox.core.base.vectors import (
    clamp,
    clamp_length,
    cross,
    length,
    perpendicular,
    rotate,
    rotation_of,
    solve_symmetric,
)
from sandbox.core.joints.mouse import (
    GRAB_RATE,
    GRAB_SPIN_DRAG,
    lend_mass,
    max_mouse_acceleration,
    mouse_compliance,
    wanted_velocity,
    within_reach,
)
from sandbox.core.state.dim2 import MouseConstraint, State2D
from sandbox.core.state.tables import DYNAMIC
from sandbox.jit import Vec, inline, kernel, push, resize


@kernel
def prepare_grabs(state: State2D) -> None:
    resize(state.mouse_constraints, 0)
    for index, grab in enumerate(state.grabs):
        body, path = state.bodies[grab.body], state.motion.sweeps[grab.body]
        if body.kind != DYNAMIC:
            continue
        lend_mass(state, grab.body)
        hold = state.mouse_constraints[push(state.mouse_constraints)]
        island = state.joint_graph.nodes[grab.body].island
        hold.grab, hold.body = index, grab.body
        hold.anchor = rotate(grab.anchor - body.local_center, rotation_of(body.angle))
        hold.start = within_reach(state, grab.body, grab.previous_target) - path.center
        hold.travel = within_reach(state, grab.body, grab.target) - path.center - hold.start
        hold.mass = state.joint_graph.islands[island].mass if island else body.mass
        hold.impulse = grab.force * state.h
        hold.acceleration = max_mouse_acceleration(length(body.velocity)) + length(
            state.settings[0].gravity * body.gravity_scale
        )
        path.margin = 0.5 * hold.acceleration * state.dt * state.dt
        path.check_tunneling = True
        state.motion.damping_factors[grab.body].angular /= 1.0 + state.h * GRAB_SPIN_DRAG


@inline
def arm_now(state: State2D, hold: MouseConstraint) -> Vec:
    return rotate(hold.anchor, rotation_of(state.motion.delta_positions[hold.body].angular))


@inline
def pull(state: State2D, hold: MouseConstraint, arm: Vec, impulse: Vec) -> None:
    velocity, inverse = state.motion.velocities[hold.body], state.motion.inverse_masses[hold.body]
    velocity.linear += impulse * inverse.linear
    velocity.angular += cross(arm, impulse) * inverse.angular


@kernel
def warm_start_grabs(state: State2D) -> None:
    for hold in state.mouse_constraints:
        pull(state, hold, arm_now(state, hold), hold.impulse)
        state.motion.velocities[hold.body].angular += (
            hold.angular_impulse * state.motion.inverse_masses[hold.body].angular
        )


@inline
def twist_towards(state: State2D, hold: MouseConstraint) -> None:
    """Turn the body to the grab's angle, as hard as the grab could pull on its farthest point."""
    body, velocity, inverse = (
        state.bodies[hold.body],
        state.motion.velocities[hold.body],
        state.motion.inverse_masses[hold.body],
    )
    error = state.grabs[hold.grab].angle - body.angle - state.motion.delta_positions[hold.body].angular
    most = hold.mass * hold.acceleration * body.max_extent * state.h
    twist = clamp(hold.angular_impulse + (error * GRAB_RATE / 4.0 - velocity.angular) / inverse.angular, -most, most)
    velocity.angular += (twist - hold.angular_impulse) * inverse.angular
    hold.angular_impulse = twist


@kernel
def solve_grabs(state: State2D, progress: float) -> None:
    """Pull towards the target, which has gone `progress` of its way for this step."""
    h = state.h
    for hold in state.mouse_constraints:
        velocity, inverse, arm = (
            state.motion.velocities[hold.body],
            state.motion.inverse_masses[hold.body],
            arm_now(state, hold),
        )
        error = hold.start + hold.travel * progress - state.motion.delta_positions[hold.body].linear - arm
        give, wanted = mouse_compliance(hold.mass, h), wanted_velocity(error, h)
        shortfall = wanted - velocity.linear - perpendicular(arm) * velocity.angular - hold.impulse * give
        change = solve_symmetric(
            inverse.linear + inverse.angular * arm.y * arm.y + give,
            -inverse.angular * arm.x * arm.y,
            inverse.linear + inverse.angular * arm.x * arm.x + give,
            shortfall,
        )
        impulse = clamp_length(hold.impulse + change, hold.mass * hold.acceleration * h)
        pull(state, hold, arm, impulse - hold.impulse)
        hold.impulse = impulse
        if state.grabs[hold.grab].turns and inverse.angular > 0.0:
            twist_towards(state, hold)


@kernel
def commit_grabs(state: State2D) -> None:
    for hold in state.mouse_constraints:
        state.grabs[hold.grab].force = hold.impulse / state.h
        state.bodies[hold.body].sleep_velocity = math.inf  # What is held never sleeps.
    for grab in state.grabs:
        grab.previous_target = grab.target
