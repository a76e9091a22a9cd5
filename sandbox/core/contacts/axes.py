"""One direction of one contact point, in scalars, for the passes that treat contacts one at a time."""

from typing import NamedTuple

from sandbox.core.base.vectors import cross, dot
from sandbox.core.state.solver import InverseMass, Motion
from sandbox.core.state.tables import Contact
from sandbox.jit import Rows, Vec, inline


class Axis(NamedTuple):
    a: int
    b: int
    direction: Vec  # in which a positive impulse pushes b
    angular_jacobian_a: float
    angular_jacobian_b: float
    surface_speed: float  # m/s along it of a's surface, beyond what its body's three coordinates give


@inline
def axis_of(contact: Contact, direction: Vec, sideways: float) -> Axis:
    """A line through the first point, or `sideways` of it along the perpendicular of the direction."""
    lever_a, lever_b = cross(contact.anchor_a, direction) - sideways, cross(contact.anchor_b, direction) - sideways
    return Axis(contact.a, contact.b, direction, lever_a, lever_b, 0.0)


@inline
def normal_axis(contact: Contact, point: int) -> Axis:
    return axis_of(contact, contact.normal, contact.span * point)


@inline
def relative_motion(motions: Rows[Motion], axis: Axis) -> float:
    """How much b moves away from a along the axis, be it in velocity or in displacement."""
    a, b = motions[axis.a], motions[axis.b]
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
