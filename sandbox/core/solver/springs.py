"""The strength of a joint's spring and motor, and the test for whether a spring can be integrated explicitly."""

import math

from sandbox.core.base.vectors import dot
from sandbox.core.solver.planar_hooks import planar_hook
from sandbox.core.state.kinds import body_kind, joint_kind
from sandbox.core.state.state import State
from sandbox.core.state.tables import DYNAMIC, HINGE, WELD, WHEEL, Body, Joint
from sandbox.jit import Vec, inline, kernel

EXPLICIT_SPRING_LIMIT = 0.5
"""The angular frequency below which a spring is applied as a plain force, in radians per substep."""


@inline
def has_angular_spring(joint: Joint) -> bool:
    """Return True if a joint's spring acts on the angle between its bodies, and not on a length."""
    return joint_kind(joint) == HINGE or joint_kind(joint) == WELD


@inline
def inverse_inertia_about(body: Body, anchor: Vec) -> float:
    """Return a body's inverse moment of inertia about a local point, or 0 if the body cannot be rotated."""
    if body_kind(body) != DYNAMIC or body.fixed_rotation or body.unit_inertia == 0.0:
        return 0.0
    return 1.0 / (body.mass * (body.unit_inertia + dot(anchor - body.local_center, anchor - body.local_center)))


@planar_hook
def inverse_sprung_inertia(state: State, joint: Joint) -> float:
    """Return the sum of the inverse moments of inertia of a joint's bodies, each about its anchor."""
    inverse = inverse_inertia_about(state.bodies[joint.a], joint.anchor_a)
    return inverse + inverse_inertia_about(state.bodies[joint.b], joint.anchor_b)


@kernel
def sprung_mass(state: State, index: int) -> float:
    """Return the mass, or for an angle the moment of inertia, to which the frequency of a joint's spring refers.

    The wheel joints of one chassis each take an equal part of its mass.
    """
    joint = state.joints[index]
    a, b = state.bodies[joint.a], state.bodies[joint.b]
    if has_angular_spring(joint):
        inverse = inverse_sprung_inertia(state, joint)
    elif joint_kind(joint) == WHEEL and body_kind(a) == DYNAMIC:
        wheels, node = 0, state.joint_graph.nodes[joint.a]
        for place in range(node.first, node.first + node.count):
            other = state.joints[state.joint_graph.incident[place]]
            wheels += joint_kind(other) == WHEEL and other.a == joint.a
        inverse = wheels / a.mass
    else:
        inverse = 1.0 / a.mass if body_kind(a) == DYNAMIC else 0.0
        inverse += 1.0 / b.mass if body_kind(b) == DYNAMIC else 0.0
    return 1.0 / inverse if inverse > 0.0 else 0.0


@kernel
def spring_constants(state: State, index: int) -> tuple[float, float]:
    """Return the stiffness and the damping of a joint's spring, per metre or per radian."""
    joint = state.joints[index]
    if not joint.by_frequency:
        return joint.stiffness, joint.damping
    rate, mass = 2.0 * math.pi * joint.stiffness, sprung_mass(state, index)
    return rate * rate * mass, 2.0 * joint.damping * rate * mass


@inline
def max_inverse_mass_at(state: State, joint: Joint, body: int, anchor: Vec) -> float:
    """Return an upper bound on the inverse effective mass at one end of a joint, if all the body's joints pull."""
    inverse, offset = state.motion.inverse_masses[body], anchor - state.bodies[body].local_center
    own = inverse.angular if has_angular_spring(joint) else inverse.linear + inverse.angular * dot(offset, offset)
    return own * state.joint_graph.nodes[body].count


@planar_hook
def max_inverse_mass(state: State, joint: Joint) -> float:
    """Return an upper bound on the inverse effective mass of a joint's spring, which is the sum for its two ends."""
    at_a = max_inverse_mass_at(state, joint, joint.a, joint.anchor_a)
    return at_a + max_inverse_mass_at(state, joint, joint.b, joint.anchor_b)


@kernel
def can_be_explicit(state: State, index: int) -> bool:
    """Return whether a joint's spring is slow enough to be applied as a force, which conserves its energy."""
    stiffness, damping = spring_constants(state, index)
    speed_per_force = state.h * max_inverse_mass(state, state.joints[index])
    is_slow = stiffness * speed_per_force * state.h < EXPLICIT_SPRING_LIMIT**2
    return is_slow and damping * speed_per_force < EXPLICIT_SPRING_LIMIT


@inline
def max_motor_force_of(joint: Joint) -> float:
    """Return the maximum force or torque of a joint's motor, or 0 if the joint has no motor.

    A motor that was given only a speed has unlimited force. A motor that was given only a force is a brake.
    """
    return joint.max_motor_force if joint.has_motor_speed or joint.max_motor_force < math.inf else 0.0
