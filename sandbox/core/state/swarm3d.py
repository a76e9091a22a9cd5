"""The memory of one swarm in 3D. The records are those of `state.swarm`, with wider vectors."""

from typing import ClassVar

from sandbox.core.base.table import Table
from sandbox.core.state.records3d import PointBlock3D
from sandbox.core.state.solids import Geometry, Placement
from sandbox.core.state.swarm import AccelerationBlock, Cell, Emitter, SwarmState, TreePoint
from sandbox.jit import Record, Rows, ShortVec3, Vec3, WideVec3


class Wall3D(Record):
    """A static solid, off which the points of a swarm bounce."""

    placement: Placement
    low: Vec3  # The lowest corner of the bounding box.
    high: Vec3  # The highest corner of the bounding box.
    restitution: float  # The restitution of the shape and the swarm combined.
    friction: float  # The friction of the shape and the swarm combined.


class Emitter3D(Emitter):
    position: Vec3
    velocity: Vec3


class TreePoint3D(TreePoint):
    position: ShortVec3


class Cell3D(Cell):
    center: ShortVec3
    low: ShortVec3


class AccelerationBlock3D(AccelerationBlock):
    acceleration: WideVec3


class SwarmState3D(SwarmState):
    """The memory of one swarm in 3D."""

    dimensions: ClassVar[int] = 3

    points: Table[PointBlock3D]
    emitters: Table[Emitter3D]
    before: Rows[PointBlock3D]
    trial: Rows[PointBlock3D]
    scratch_blocks: Rows[PointBlock3D]
    accelerations: Rows[AccelerationBlock3D]
    tree_points: Rows[TreePoint3D]
    cells: Rows[Cell3D]
    obstacles: Rows[Wall3D]
    geometry: Geometry  # `list_walls` points these at the rows of the world, for the walls that are hulls or meshes.
