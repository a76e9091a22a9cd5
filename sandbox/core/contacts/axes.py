"""Scalar maths along one direction of one contact point, for the passes that handle contacts one at a time."""

from typing import Any, NamedTuple

from sandbox.core.base.vectors import dot
from sandbox.core.state.motion import InverseMass, Motion
from sandbox.core.state.tables import Contact
from sandbox.jit import Rows, Vec, hook, inline


class Axis(NamedTuple):
    """The Jacobian of one direction at one contact point, between the bodies `a` and `b`."""

    a: int
    b: int
    direction: Vec  # The direction in which a positive impulse pushes b.
    angular_jacobian_a: float  # The torque of a unit impulse about a's centre of mass.
    angular_jacobian_b: float
    surface_speed: float  # The speed of a's surface along the axis that `Motion` does not account for, in m/s.


@hook
def normal_axis(contact: Contact, point: int) -> Axis:
    """Return the axis along the normal of a contact, through its point 0 or 1."""
    raise NotImplementedError


@inline
def relative_motion(motions: Rows[Any], axis: Axis) -> float:
    """Return the motion of b away from a along an axis. `motions` may hold velocities or displacements."""
    a: Motion = motions[axis.a]
    b: Motion = motions[axis.b]
    linear = dot(axis.direction, b.linear - a.linear)
    return linear + b.angular * axis.angular_jacobian_b - a.angular * axis.angular_jacobian_a


@inline
def inverse_effective_mass(masses: Rows[InverseMass], along: Axis, to: Axis) -> float:
    """Return the relative speed along one axis that a unit impulse along a parallel axis causes."""
    a, b = masses[along.a], masses[along.b]
    angular_a = a.angular * along.angular_jacobian_a * to.angular_jacobian_a
    angular_b = b.angular * along.angular_jacobian_b * to.angular_jacobian_b
    return a.linear + b.linear + angular_a + angular_b


@inline
def apply_impulse(motions: Rows[Motion], masses: Rows[InverseMass], axis: Axis, impulse: float) -> None:
    """Apply an impulse along an axis to body b, and the opposite impulse to body a."""
    motions[axis.a].linear -= axis.direction * (impulse * masses[axis.a].linear)
    motions[axis.a].angular -= impulse * axis.angular_jacobian_a * masses[axis.a].angular
    motions[axis.b].linear += axis.direction * (impulse * masses[axis.b].linear)
    motions[axis.b].angular += impulse * axis.angular_jacobian_b * masses[axis.b].angular
