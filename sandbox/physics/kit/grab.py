"""The mouse joint, which drags a body towards a moving target."""

from typing import Any

from sandbox.core.dim2.queries.picking import pick
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.state import State
from sandbox.physics.base import checks
from sandbox.physics.base.edits import invalidate_joint_islands, wake
from sandbox.physics.base.handles import Handle
from sandbox.physics.base.vec2 import Point
from sandbox.physics.bodies.body import Body, body_at, checked_row


class Grab(Handle):
    """A mouse joint: a stiff spring that pulls one point of a body towards a target. Get one from `World.grab`."""

    __slots__ = ()
    _table_name = "grabs"

    @property
    def body(self) -> Body:
        """The body that the grab holds."""
        return body_at(self._state, self._read("body"))

    def move_to(self, point: Point) -> None:
        """Move the grab's target to a point during the next step. The point is in world coordinates, in metres."""
        self._write("target", checks.vector_in(self._state.dimensions, "point", point))

    def turn(self, angle: float) -> None:
        """Rotate the held body by a further `angle` radians. From then on, the grab also holds the body's angle."""
        start = self._read("angle") if self._read("holds_angle") else self.body.angle
        self._write("angle", start + checks.number("angle", angle, checks.COORDINATE))
        self._write("holds_angle", True)

    def release(self) -> None:
        """Release the body, which keeps its velocity. Releasing it again does nothing."""
        if self.alive:
            invalidate_joint_islands(self._state, self._read("body"))
            wake(self._state, self._read("body"))
            self._table.remove_one(self._index)


def body_near(state: State2D, point: Point, reach: float) -> Body | None:
    """Return the dynamic body that a grab at `point` would pick, within `reach` metres, or None."""
    row = pick(state, *checks.vector("point", point), checks.number("reach", reach, checks.NOT_NEGATIVE))
    return body_at(state, row) if row else None


def anchor_on(body: Body, point: Point) -> Any:
    """Return the anchor by which a grab holds a body at a world point, in the body's frame.

    A fabric's particle is held by its centre.
    """
    offset = body.to_local(point)
    return offset * 0 if body._read("fabric_id") else offset


def create_grab(state: State, body: Body, point: Point) -> Grab:
    row = checked_row(state, "body", body)
    if body.kind != "dynamic":
        raise ValueError(f"only a dynamic body can be grabbed, and {body!r} is {body.kind}; use move_to")
    grab = Grab(state, state.grabs.add())
    grab._write("body", row)
    grab._write("anchor", anchor_on(body, point))
    grab._write("target", point)
    grab._write("previous_target", point)
    invalidate_joint_islands(state, row)
    wake(state, row)
    return grab


def set_anchor(grab: Grab, anchor: Point) -> None:
    """Make a grab hold its body at another anchor, in the form that `anchor_on` returns."""
    grab._write("anchor", anchor)
