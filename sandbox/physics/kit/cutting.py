"""Cutting ropes, cloth, rods and springs along a line."""

import numpy as np

from sandbox.core.state.state import State
from sandbox.core.state.tables import ROD, SPRING
from sandbox.physics.base import checks
from sandbox.physics.base.coordinates import anchors_of
from sandbox.physics.base.event_buffer import queue_batch
from sandbox.physics.base.vec2 import Point
from sandbox.physics.bodies.removal import remove_joints
from sandbox.physics.events import break_events
from sandbox.physics.geometry.hulls import cross


def cut(state: State, a: Point, b: Point) -> int:
    """Break every rod and spring that crosses the line from `a` to `b`, and return how many broke.

    The links of ropes and cloth are rods and springs too.
    """
    start, end = np.array(checks.vector("a", a)), np.array(checks.vector("b", b))
    joints = state.joints
    rows = np.flatnonzero(np.isin(joints.column("kind"), (ROD, SPRING)))
    anchor_a, anchor_b = (anchors_of(state, rows, side) for side in "ab")
    direction = (end - start)[None]
    # A particle exactly on the line counts as being on one side, so that just one of its two links is cut.
    straddles = (cross(direction, anchor_a - start) > 0) != (cross(direction, anchor_b - start) > 0)
    axis = anchor_b - anchor_a
    rows = rows[straddles & (cross(axis, start - anchor_a) * cross(axis, end - anchor_a) <= 0)]
    if len(rows):
        queue_batch(state, break_events(state, rows, joints.column("load")[rows]))
        remove_joints(state, rows)
    return len(rows)
