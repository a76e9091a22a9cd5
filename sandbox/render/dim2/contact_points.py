"""The contact points of a 2D world, gathered for the gizmos. In a large pile, `World.contacts` would take too long."""

from sandbox.core.base.vectors import perpendicular, rotate, rotation_of
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.tables import DYNAMIC
from sandbox.jit import Float32, Int32, Record, Rows, Struct, Vec, kernel, push, resize, vec


class ContactPoint(Record):
    """A point at which body a pushed body b along `normal`, in the last step."""

    point: Vec
    normal: Vec
    a: Int32
    b: Int32
    impulse: Float32


class ContactPoints(Struct):
    """The rows that `gather_contact_points` fills."""

    found: Rows[ContactPoint]


@kernel
def gather_contact_points(points: ContactPoints, state: State2D) -> None:
    """List the same points as `World.contacts`, in another order."""
    resize(points.found, 0)
    for contact in state.last_contacts:
        if contact.impulse <= 0.0:
            continue
        is_on_b = state.bodies[contact.b].kind == DYNAMIC
        body = state.bodies[contact.b if is_on_b else contact.a]
        first = body.position + (contact.anchor_b if is_on_b else contact.anchor_a)
        if body.local_center.x != 0.0 or body.local_center.y != 0.0:
            first += rotate(body.local_center, rotation_of(body.angle))
        normal, total = vec(contact.normal.x, contact.normal.y), contact.force + contact.second_force
        second_share = contact.second_force / total if total > 0.0 else 0.0
        for number in range(2):
            share = second_share if number else 1.0 - second_share
            if share > 0.0:
                row = points.found[push(points.found)]
                row.point, row.normal = first + perpendicular(normal) * (number * contact.span), normal
                row.a, row.b, row.impulse = contact.a, contact.b, contact.impulse * share
