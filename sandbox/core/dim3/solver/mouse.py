"""The mouse constraint in 3D: a critically damped spring with a maximum force, which pulls on a point of a body.

`joints.mouse` has the strength and the softness of the spring, which are the same as in 2D.
"""

import math

from sandbox.core.base.vectors import clamp_length, dot, length
from sandbox.core.dim3.bodies import update_inverse_inertia
from sandbox.core.dim3.joints.tensors import inverse_mass_at, inverted
from sandbox.core.dim3.quaternions import cross, rotate, transform
from sandbox.core.joints.mouse import (
    clamp_to_reach,
    max_mouse_acceleration,
    mouse_bias_velocity,
    mouse_compliance,
    raise_grabbed_mass,
)
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.tables import DYNAMIC
from sandbox.jit import kernel, push, resize

GRAB_SWING_DAMPING = 10.0
"""The damping of a body's swing about the held point, in 1/s. It is firm, so that a throw goes where it is aimed."""


@kernel
def prepare_mouse_constraints(state: State3D) -> None:
    """Make a mouse constraint for each grab of a dynamic body, and widen the body's margin to cover the pull."""
    resize(state.mouse_constraints, 0)
    for index, grab in enumerate(state.grabs):
        body, center = state.bodies[grab.body], state.motion.sweeps[grab.body].center
        if body.kind != DYNAMIC:
            continue
        raise_grabbed_mass(state, grab.body)
        update_inverse_inertia(state, grab.body)
        mouse = state.mouse_constraints[push(state.mouse_constraints)]
        island = state.joint_graph.nodes[grab.body].island
        mouse.grab, mouse.body, mouse.impulse = index, grab.body, grab.force * state.h
        mouse.anchor = rotate(grab.anchor - body.local_center, body.orientation)
        mouse.start = clamp_to_reach(state, grab.body, grab.previous_target) - center
        mouse.travel = clamp_to_reach(state, grab.body, grab.target) - center - mouse.start
        mouse.mass = state.joint_graph.islands[island].mass if island else body.mass
        gravity = length(state.settings[0].gravity * body.gravity_scale)
        mouse.max_acceleration = max_mouse_acceleration(length(state.motion.velocities[grab.body].linear)) + gravity
        state.motion.sweeps[grab.body].margin = 0.5 * mouse.max_acceleration * state.dt * state.dt
        # The damping acts on the spin alone, which has less inertia than the swing about the held point.
        leverage = 1.0 + dot(mouse.anchor, mouse.anchor) / body.unit_inertia if body.unit_inertia else 1.0
        state.rotation.damping_factors[grab.body].angular /= 1.0 + state.h * GRAB_SWING_DAMPING * leverage


@kernel
def solve_mouse_constraints(state: State3D, fraction: float) -> None:
    """Pull each held point towards its target, which has gone `fraction` of its way for this step.

    The constraint needs no warm start, because one pass solves it exactly.
    """
    motion, h = state.motion, state.h
    for mouse in state.mouse_constraints:
        velocity, inverse_mass = motion.velocities[mouse.body], motion.inverse_masses[mouse.body].linear
        spin, inverse_inertia = state.rotation.spins[mouse.body], state.rotation.inverse_inertias[mouse.body]
        anchor = rotate(mouse.anchor, state.rotation.turns[mouse.body])
        error = mouse.start + mouse.travel * fraction - motion.delta_positions[mouse.body].linear - anchor
        mass = inverted(inverse_mass_at(anchor, inverse_inertia, inverse_mass + mouse_compliance(mouse.mass, h)))
        impulse = transform(mass, mouse_bias_velocity(error, h) - velocity.linear - cross(spin.angular, anchor))
        mouse.impulse = clamp_length(impulse, mouse.mass * mouse.max_acceleration * h)
        velocity.linear += mouse.impulse * inverse_mass
        spin.angular += transform(inverse_inertia, cross(anchor, mouse.impulse))


@kernel
def commit_mouse_constraints(state: State3D) -> None:
    """Write the force of each mouse constraint to its grab, and keep the held body awake."""
    for mouse in state.mouse_constraints:
        state.grabs[mouse.grab].force = mouse.impulse / state.h
        state.bodies[mouse.body].sleep_velocity = math.inf
    for grab in state.grabs:
        grab.previous_target = grab.target
