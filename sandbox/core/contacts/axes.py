"""One direction of one contact point, in scalars, for the passes that treat contacts one at a time."""

from typing import Any, NamedTuple

from sandbox.core.base.vectors import dot
from sandbox.core.state.motion import InverseMass, Motion
from sandbox.core.state.tables import Contact
from sandbox.jit import Rows, Vec, hook, inline


class Axis(NamedTuple):
    a: int
    b: int
    direction: Vec  # in which a positive impulse pushes b
    angular_jacobian_a: float
    angular_jacobian_b: float
    surface_speed: float  # m/s along it of a's surface, beyond what its body's three coordinates give


@hook
def normal_axis(contact: Contact, point: int) -> Axis:
    """Return the axis along the normal of a contact, through its point 0 or 1."""
    raise NotImplementedError


@inline
def relative_motion(motions: Rows[Any], axis: Axis) -> float:
    """How much b moves away from a along the axis, be it in velocity or in displacement."""
    a: Motion = motions[axis.a]
    b: Motion = motions[axis.b]
    return (
        dot(axis.direction, b.linear - a.linear)
        + b.angular * axis.angular_jacobian_b
        - a.angular * axis.angular_jacobian_a
    )


@inline
def inverse_effective_mass(masses: Rows[InverseMass], along: Axis, to: Axis) -> float:
    """The speed along one axis that a unit impulse on a parallel one causes."""
    a, b = masses[along.a], masses[along.b]
    return (
        a.linear
        + b.linear
        + a.angular * along.angular_jacobian_a * to.angular_jacobian_a
        + b.angular * along.angular_jacobian_b * to.angular_jacobian_b
    )


@inline
def apply_impulse(motions: Rows[Motion], masses: Rows[InverseMass], axis: Axis, impulse: float) -> None:
    motions[axis.a].linear -= axis.direction * (impulse * masses[axis.a].linear)
    motions[axis.a].angular -= impulse * axis.angular_jacobian_a * masses[axis.a].angular
    motions[axis.b].linear += axis.direction * (impulse * masses[axis.b].linear)
    motions[axis.b].angular += impulse * axis.angular_jacobian_b * masses[axis.b].angular
