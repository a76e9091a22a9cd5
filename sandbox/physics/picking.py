"""Finding what a cursor points at, for the mouse tools. Nothing here is part of the public interface."""

import numpy as np

from sandbox.core.state import tables as records
from sandbox.core.state.dim3 import State3D
from sandbox.physics.base.coordinates import anchors_of
from sandbox.physics.base.vec2 import Point, Vec2
from sandbox.physics.bodies.body import Body
from sandbox.physics.joints.joint import Joint
from sandbox.physics.joints.lookup import joint_at
from sandbox.physics.kit.grab import body_near
from sandbox.physics.queries.casts import RayHit
from sandbox.physics.queries.casts3d import raycast
from sandbox.physics.world import World
from sandbox.physics.world_base import WorldBase


def joint_near(world: World, point: Vec2, reach: float) -> Joint | None:
    """Return the joint that is drawn nearest a point, within `reach`. Links of ropes and cloth are left out."""
    state = world._state
    joints, fabric_ids = state.joints, state.bodies.column("fabric_id")
    kinds = joints.column("kind")
    is_in_fabric = (fabric_ids[joints.column("a")] != 0) & (fabric_ids[joints.column("b")] != 0)
    rows = np.flatnonzero((kinds != 0) & (kinds < records.FILTER_JOINT) & ~(is_in_fabric | joints.column("is_pin")))
    start, end = (anchors_of(state, rows, x) for x in "ab")
    along = np.where(np.isin(kinds[rows, None], (records.ROD, records.SPRING)), start - end, 0)
    fraction = (((np.array(point) - end) * along).sum(axis=1) / np.maximum((along**2).sum(axis=1), 1e-18)).clip(0, 1)
    distances = np.hypot(*(end + along * fraction[:, None] - point).T)
    return joint_at(state, int(rows[distances.argmin()])) if distances.min(initial=np.inf) <= reach else None


def dynamic_body_near(world: World, point: Point, reach: float) -> Body | None:
    """Return the dynamic body that a grab at a point of a 2D world would take, or None if none is within `reach`."""
    return body_near(world._state, point, reach)


def cast_sphere_at_dynamic(world: WorldBase, start: Point, end: Point, radius: float) -> RayHit | None:
    """Return the first dynamic body that a sphere meets as it moves through a 3D world."""
    assert isinstance(world._state, State3D)
    return raycast(world._state, start, end, {}, radius, only_dynamic=True)
