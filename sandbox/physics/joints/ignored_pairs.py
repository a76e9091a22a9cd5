"""Pairs of bodies that pass through each other. Each is a filter joint, which `World.joints` does not list."""

import numpy as np

from sandbox.core.state.state import State
from sandbox.core.state.tables import FILTER_JOINT
from sandbox.physics.base.handles import Handle
from sandbox.physics.base.limits import check_room
from sandbox.physics.bodies.body import Body, body_at, checked_row
from sandbox.physics.bodies.removal import remove_joints
from sandbox.physics.joints.joint import create_joints


class IgnoredPair(Handle):
    """Two bodies that do not collide with each other, as `World.ignore` returns them (Box2D's filter joint)."""

    __slots__ = ()
    _table_name = "joints"

    @property
    def a(self) -> Body:
        """The first body of the pair."""
        return body_at(self._state, self._read("a"))

    @property
    def b(self) -> Body:
        """The second body of the pair."""
        return body_at(self._state, self._read("b"))

    def remove(self) -> None:
        """Let the two bodies collide again. Removing the pair a second time does nothing."""
        if self.alive:
            remove_joints(self._state, np.array([self._index]))


def ignore(state: State, a: Body, b: Body) -> IgnoredPair:
    first, second = checked_row(state, "a", a), checked_row(state, "b", b)
    if first == second:
        raise ValueError(f"ignore needs two different bodies, got {a!r} twice")
    if a._read("fabric_id") == b._read("fabric_id") != 0:
        raise ValueError(f"ignore cannot act within one rope, cloth or soft body, got {a!r} and {b!r}")
    check_room(state, joints=1)
    fields = {"kind": FILTER_JOINT, "a": first, "b": second, "is_ignored_pair": True}
    return IgnoredPair(state, create_joints(state, None, fields))
