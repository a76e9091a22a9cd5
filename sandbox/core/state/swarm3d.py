"""The memory of one swarm in 3D. It has the layout of `state.swarm`, with wider vectors."""

from typing import ClassVar

from sandbox.core.base.table import Table
from sandbox.core.state.dim3 import Placement
from sandbox.core.state.records3d import PointBlock3D
from sandbox.core.state.swarm import Cell, Emitter, Pull, Star, SwarmState
from sandbox.jit import Record, Rows, ShortVec3, Vec3, WideVec3


class Obstacle(Record):
    """A static solid, for a swarm."""

    placement: Placement
    low: Vec3
    high: Vec3
    restitution: float
    friction: float


class Emitter3D(Emitter):
    position: Vec3
    velocity: Vec3


class Star3D(Star):
    position: ShortVec3


class Cell3D(Cell):
    center: ShortVec3
    low: ShortVec3


class Pull3D(Pull):
    acceleration: WideVec3


class SwarmState3D(SwarmState):
    dimensions: ClassVar[int] = 3

    points: Table[PointBlock3D]
    emitters: Table[Emitter3D]
    before: Rows[PointBlock3D]
    trial: Rows[PointBlock3D]
    group: Rows[PointBlock3D]
    pulls: Rows[Pull3D]
    stars: Rows[Star3D]
    cells: Rows[Cell3D]
    obstacles: Rows[Obstacle]
