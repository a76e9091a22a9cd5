"""Finding the joints of a world, and the class of handle for each kind of joint."""

import numpy as np
from numpy.typing import NDArray

from sandbox.core.state import tables as records
from sandbox.core.state.state import State
from sandbox.physics.base.coordinates import anchors_of
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.joints.distance_joints import Pulley, Rod, Spring
from sandbox.physics.joints.joint import Joint
from sandbox.physics.joints.point_joints import Gear, Hinge, Slider, Weld, Wheel

HANDLES: dict[int, type[Joint]] = {
    records.HINGE: Hinge,
    records.ROD: Rod,
    records.SPRING: Spring,
    records.SLIDER: Slider,
    records.WELD: Weld,
    records.WHEEL: Wheel,
    records.GEAR: Gear,
    records.PULLEY: Pulley,
}


def joint_at(state: State, row: int) -> Joint:
    return HANDLES[int(state.joints.column("kind")[row])](state, row)


def public_joint_mask(state: State) -> NDArray[np.bool_]:
    """For each row, whether users see it as a joint. In 3D there are no hinges for a pin to be one of."""
    joints = state.joints
    return np.asarray(
        (joints.column("kind") < records.FILTER_JOINT) & ~(joints.column("is_pin") & (state.dimensions == 3))
    )


def all_joints(state: State) -> tuple[Joint, ...]:
    rows = state.joints.living()
    return tuple(joint_at(state, row) for row in rows[public_joint_mask(state)[rows]].tolist())


def joint_near(state: State, point: Vec2, reach: float) -> Joint | None:
    """The joint that is drawn nearest a point, within reach: a pin, or a line. Not one within a rope or cloth."""
    joints, fabric_ids = state.joints, state.bodies.column("fabric_id")
    kinds, is_in_fabric = (
        joints.column("kind"),
        (fabric_ids[joints.column("a")] != 0) & (fabric_ids[joints.column("b")] != 0),
    )
    rows = np.flatnonzero((kinds != 0) & (kinds < records.FILTER_JOINT) & ~(is_in_fabric | joints.column("is_pin")))
    start, end = (anchors_of(state, rows, x) for x in "ab")
    along = np.where(np.isin(kinds[rows, None], (records.ROD, records.SPRING)), start - end, 0)
    fraction = (((np.array(point) - end) * along).sum(axis=1) / np.maximum((along**2).sum(axis=1), 1e-18)).clip(0, 1)
    distances = np.hypot(*(end + along * fraction[:, None] - point).T)
    return joint_at(state, int(rows[distances.argmin()])) if distances.min(initial=np.inf) <= reach else None
