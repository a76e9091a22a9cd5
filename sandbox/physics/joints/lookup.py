"""Functions that turn rows of the joint table into handles of the right class."""

import numpy as np
from numpy.typing import NDArray

from sandbox.core.state import tables as records
from sandbox.core.state.state import State
from sandbox.physics.bodies.enabling import true_kinds
from sandbox.physics.joints.distance_joints import Pulley, Rod, Spring
from sandbox.physics.joints.joint import Joint
from sandbox.physics.joints.joints3d import BallJoint, Hinge3D, Slider3D, Weld3D, Wheel3D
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
HANDLES_3D = HANDLES | {records.HINGE: Hinge3D, records.SLIDER: Slider3D, records.WELD: Weld3D, records.WHEEL: Wheel3D}


def joint_at(state: State, row: int) -> Joint:
    """Return a handle to the joint in a row."""
    kind = true_kinds(state.joints, int(row))
    if state.dimensions == 2:
        return HANDLES[kind](state, row)
    return (BallJoint if state.joints.cells.is_ball[row] else HANDLES_3D[kind])(state, row)


def public_joint_mask(state: State) -> NDArray[np.bool_]:
    """Return a mask of the rows that users see as joints.

    The engine's internal kinds are hidden. So are the pins of fabrics in 3D.
    """
    is_pin_in_3d = state.joints.column("is_pin") & (state.dimensions == 3)
    return np.asarray((true_kinds(state.joints, slice(None)) < records.FILTER_JOINT) & ~is_pin_in_3d)


def all_joints(state: State) -> tuple[Joint, ...]:
    """Return handles to all the joints that users can see."""
    rows = state.joints.living()
    return tuple(joint_at(state, row) for row in rows[public_joint_mask(state)[rows]].tolist())
