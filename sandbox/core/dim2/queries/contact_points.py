"""Listing the points at which bodies pushed on each other during the last step."""

from sandbox.core.base.vectors import perpendicular, rotate, rotation_of
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.tables import DYNAMIC, Contact
from sandbox.jit import inline, kernel, push, resize


@kernel
def list_contact_points(state: State2D) -> None:
    """Fill `state.queries.contact_points` with the points that had a normal impulse: all first points, then all second.

    The step's impulse is known only for a whole contact. It is divided between the points as in the last substep.
    """
    resize(state.queries.contact_points, 0)
    for is_second in (False, True):
        for contact in state.last_contacts:
            total = contact.force + contact.second_force
            fraction = contact.second_force / total if total > 0.0 else 0.0
            impulse = contact.impulse * (fraction if is_second else 1.0 - fraction)
            if contact.impulse > 0.0 and impulse > 0.0:
                add_point(state, contact, contact.span if is_second else 0.0, impulse)


@inline
def add_point(state: State2D, contact: Contact, span: float, impulse: float) -> None:
    """List the point of a contact that lies `span` metres along the surface from its first point."""
    is_on_b = state.bodies[contact.b].kind == DYNAMIC
    body = state.bodies[contact.b if is_on_b else contact.a]
    center = body.position + rotate(body.local_center, rotation_of(body.angle))
    found = state.queries.contact_points[push(state.queries.contact_points)]
    found.point = center + (contact.anchor_b if is_on_b else contact.anchor_a) + perpendicular(contact.normal) * span
    found.a, found.b, found.normal, found.impulse = contact.a, contact.b, contact.normal, impulse
