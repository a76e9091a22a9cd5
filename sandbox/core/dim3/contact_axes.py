"""The normal axis of a 3D contact, through which the shared code measures the contact and applies impulses to it."""

from sandbox.core.contacts.axes import Axis
from sandbox.core.state.records3d import Contact3D
from sandbox.jit import inline


@inline
def normal_axis(contact: Contact3D, point: int) -> Axis:
    """Return the axis along a contact's normal. It passes through the centre of each sphere, so it has no torque."""
    return Axis(contact.a, contact.b, contact.normal, 0.0, 0.0, contact.normal_surface_speed)
