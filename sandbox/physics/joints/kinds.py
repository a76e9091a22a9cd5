"""The handle that goes with each kind of joint."""

from sandbox.core import records
from sandbox.core.state import State
from sandbox.physics.joints.base import Joint
from sandbox.physics.joints.links import Pulley, Rod, Spring
from sandbox.physics.joints.pins import Gear, Hinge, Slider, Weld, Wheel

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


def all_joints(state: State) -> tuple[Joint, ...]:
    rows = state.joints.living()
    return tuple(joint_at(state, row) for row in rows[state.joints.column("kind")[rows] < records.EXEMPTION].tolist())
