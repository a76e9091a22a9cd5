"""The axes of a 2D contact. An `Axis` is the Jacobian of one direction at one point."""

from sandbox.core.base.vectors import cross
from sandbox.core.contacts.axes import Axis
from sandbox.core.state.tables import Contact
from sandbox.jit import Vec, inline


@inline
def axis_of(contact: Contact, direction: Vec, sideways: float) -> Axis:
    """Return the axis along `direction` through a contact's first point, moved `sideways` along the perpendicular."""
    jacobian_a = cross(contact.anchor_a, direction) - sideways
    jacobian_b = cross(contact.anchor_b, direction) - sideways
    return Axis(contact.a, contact.b, direction, jacobian_a, jacobian_b, 0.0)


@inline
def normal_axis(contact: Contact, point: int) -> Axis:
    """Return the axis along a contact's normal, through its point 0 or 1."""
    return axis_of(contact, contact.normal, contact.span * point)
