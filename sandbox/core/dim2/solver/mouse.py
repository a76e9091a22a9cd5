"""The mouse constraint, which solves a `Grab`: a critically damped spring from a point of a body to a target.

The spring's stiffness and its maximum force are in proportion to the mass that it holds. It is iterated before the
contacts and stays out of the direct solve, so it cannot pull a body through a wall.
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
    GRAB_ANGULAR_DAMPING,
    GRAB_RATE,
    clamp_to_reach,
    max_mouse_acceleration,
    mouse_bias_velocity,
    mouse_compliance,
    raise_grabbed_mass,
)
from sandbox.core.state.dim2 import MouseConstraint, State2D
from sandbox.core.state.tables import DYNAMIC
from sandbox.jit import Vec, inline, kernel, push, resize


@kernel
def prepare_mouse_constraints(state: State2D) -> None:
    """Make a mouse constraint for each grab of a dynamic body, and widen that body's margin by how far it may pull."""
    resize(state.mouse_constraints, 0)
    for index, grab in enumerate(state.grabs):
        body, sweep = state.bodies[grab.body], state.motion.sweeps[grab.body]
        if body.kind != DYNAMIC:
            continue
        raise_grabbed_mass(state, grab.body)
        mouse = state.mouse_constraints[push(state.mouse_constraints)]
        island = state.joint_graph.nodes[grab.body].island
        mouse.grab, mouse.body = index, grab.body
        mouse.anchor = rotate(grab.anchor - body.local_center, rotation_of(body.angle))
        mouse.start = clamp_to_reach(state, grab.body, grab.previous_target) - sweep.center
        mouse.travel = clamp_to_reach(state, grab.body, grab.target) - sweep.center - mouse.start
        mouse.mass = state.joint_graph.islands[island].mass if island else body.mass
        mouse.impulse = grab.force * state.h
        gravity = length(state.settings[0].gravity * body.gravity_scale)
        mouse.max_acceleration = max_mouse_acceleration(length(body.velocity)) + gravity
        sweep.margin = 0.5 * mouse.max_acceleration * state.dt * state.dt
        sweep.check_tunneling = True
        state.motion.damping_factors[grab.body].angular /= 1.0 + state.h * GRAB_ANGULAR_DAMPING


@inline
def current_anchor(state: State2D, mouse: MouseConstraint) -> Vec:
    """Return the vector from the centre of mass to the held point, for the body's rotation in this substep."""
    return rotate(mouse.anchor, rotation_of(state.motion.delta_positions[mouse.body].angular))


@inline
def apply_impulse(state: State2D, mouse: MouseConstraint, anchor: Vec, impulse: Vec) -> None:
    velocity, inverse = state.motion.velocities[mouse.body], state.motion.inverse_masses[mouse.body]
    velocity.linear += impulse * inverse.linear
    velocity.angular += cross(anchor, impulse) * inverse.angular


@kernel
def warm_start_mouse_constraints(state: State2D) -> None:
    motion = state.motion
    for mouse in state.mouse_constraints:
        apply_impulse(state, mouse, current_anchor(state, mouse), mouse.impulse)
        motion.velocities[mouse.body].angular += mouse.angular_impulse * motion.inverse_masses[mouse.body].angular


@inline
def solve_angle(state: State2D, mouse: MouseConstraint) -> None:
    """Rotate the body towards the grab's angle. The maximum torque is the maximum force at its farthest point."""
    body, velocity = state.bodies[mouse.body], state.motion.velocities[mouse.body]
    inverse_inertia = state.motion.inverse_masses[mouse.body].angular
    error = state.grabs[mouse.grab].angle - body.angle - state.motion.delta_positions[mouse.body].angular
    limit = mouse.mass * mouse.max_acceleration * body.max_extent * state.h
    new = clamp(mouse.angular_impulse + (error * GRAB_RATE / 4.0 - velocity.angular) / inverse_inertia, -limit, limit)
    velocity.angular += (new - mouse.angular_impulse) * inverse_inertia
    mouse.angular_impulse = new


@kernel
def solve_mouse_constraints(state: State2D, fraction: float) -> None:
    """Pull each held point towards its target, which has covered `fraction` of its travel for this step."""
    h = state.h
    for mouse in state.mouse_constraints:
        velocity, inverse = state.motion.velocities[mouse.body], state.motion.inverse_masses[mouse.body]
        anchor = current_anchor(state, mouse)
        error = mouse.start + mouse.travel * fraction - state.motion.delta_positions[mouse.body].linear - anchor
        compliance, wanted = mouse_compliance(mouse.mass, h), mouse_bias_velocity(error, h)
        rhs = wanted - velocity.linear - perpendicular(anchor) * velocity.angular - mouse.impulse * compliance
        xx = inverse.linear + inverse.angular * anchor.y * anchor.y + compliance
        xy = -inverse.angular * anchor.x * anchor.y
        yy = inverse.linear + inverse.angular * anchor.x * anchor.x + compliance
        impulse = clamp_length(
            mouse.impulse + solve_symmetric(xx, xy, yy, rhs), mouse.mass * mouse.max_acceleration * h
        )
        apply_impulse(state, mouse, anchor, impulse - mouse.impulse)
        mouse.impulse = impulse
        if state.grabs[mouse.grab].holds_angle and inverse.angular > 0.0:
            solve_angle(state, mouse)


@kernel
def commit_mouse_constraints(state: State2D) -> None:
    """Store each grab's force and target, from which the next step starts."""
    for mouse in state.mouse_constraints:
        state.grabs[mouse.grab].force = mouse.impulse / state.h
        state.bodies[mouse.body].sleep_velocity = math.inf  # A held body never sleeps.
    for grab in state.grabs:
        grab.previous_target = grab.target
