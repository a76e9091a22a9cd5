"""Holding a body as a hand would."""

from typing import Any

import numpy as np

from sandbox.core.dim2.queries.picking import pick
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.state import State
from sandbox.physics.base import checks
from sandbox.physics.base.edits import invalidate_joint_islands, wake
from sandbox.physics.base.handles import Handle
from sandbox.physics.base.vec2 import Point
from sandbox.physics.bodies.body import Body, checked_row


class Grab(Handle):
    """A firm spring from a target to one point of a body. Get one from `World.grab`."""

    __slots__ = ()
    _table_name = "grabs"

    @property
    def body(self) -> Body:
        """What it holds."""
        return Body(self._state, self._read("body"))

    def move_to(self, point: Point) -> None:
        """Move the target to a world point, in metres, during the next step."""
        self._write("target", checks.vector_in(self._state.dimensions, "point", point))

    def turn(self, angle: float) -> None:
        """Turn the body by so many radians more, and from now on hold it at its angle."""
        start = self._read("angle") if self._read("holds_angle") else self.body.angle
        self._write("angle", start + checks.number("angle", angle, checks.COORDINATE))
        self._write("holds_angle", True)

    def release(self) -> None:
        """Let go; the body keeps its velocity. Releasing again does nothing."""
        if self.alive:
            invalidate_joint_islands(self._state, self._read("body"))
            wake(self._state, self._read("body"))
            self._table.remove(np.array([self._index]))


def body_near(state: State2D, point: Point, reach: float) -> Body | None:
    """The dynamic body that a hand at this point would take."""
    row = pick(state, *checks.vector("point", point), checks.number("reach", reach, checks.NOT_NEGATIVE))
    return Body(state, row) if row else None


def anchor_on(body: Body, point: Point) -> Any:
    """In 2D a point of the body's frame; in 3D, where a grab does not turn it, an offset along the world's axes."""
    offset = body.to_local(point) if body._state.dimensions == 2 else -body.position + point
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
    """Make a grab hold its body at another anchor, given as `anchor_on` returns it."""
    grab._write("anchor", anchor)
