"""The memory of one swarm. Points are float32, eight to a block, oldest first."""

from typing import ClassVar

from sandbox.core.base.table import Table
from sandbox.core.state.motion import PointBlock
from sandbox.jit import Float32, Int32, Record, Rows, Struct, Vec, Vec32, WideVec


class SwarmSettings(Record):
    first: int  # the points before this one have died
    end: int
    born: int  # how many ever were
    integrator: int
    substeps: int
    mass: float  # of a new point
    drag: float
    gravity_scale: float
    restitution: float
    friction: float
    mutual_gravity: float
    softening: float
    lifetime: float
    radius: float
    color: int
    pinned: bool  # some point is


class SwarmSpring(Record):
    a: Int32
    b: Int32
    length: Float32
    stiffness: Float32
    damping: Float32


class Emitter(Record):
    position: Vec
    velocity: Vec
    rate: float
    spread: float
    radius: float
    owed: float  # the part of a point that is due


class BirthGroup(Record):
    """The points that were born at one time."""

    time: float
    count: int


class Wall(Record):
    """One side of an edge, or with a radius a disc about `start`."""

    start: Vec32
    normal: Vec32
    length: Float32
    radius: Float32
    restitution: Float32
    friction: Float32


class Cluster(Record):
    """A run of walls, and the box around them."""

    low: Vec32
    high: Vec32
    owner: int  # a body and one of its shapes
    hull: int  # tells the hulls of one shape apart
    is_convex: bool  # all its walls are of one hull
    first: int
    end: int


class Star(Record):
    position: Vec32
    mass: Float32
    point: Int32


class Cell(Record):
    """A square of the quadtree. Its children follow it, and `after` is the cell that follows them."""

    center: Vec32  # of mass
    mass: Float32
    size: Float32  # 0 for a leaf
    low: Vec32
    side: Float32
    after: Int32


class Pull(Record):
    acceleration: WideVec


class SwarmState(Struct):
    """The memory of one swarm, apart from its walls. A kernel that takes it is compiled for each dimension."""

    dimensions: ClassVar[int]

    settings: Table[SwarmSettings]  # row 0 only
    points: Table[PointBlock]  # from row 0 on
    masses: Table[Float32]  # a row a point; negative if it is pinned
    springs: Table[SwarmSpring]
    emitters: Table[Emitter]
    batches: Table[BirthGroup]

    checked_dt: float  # the step for which its springs were last found stiff or not
    before: Rows[PointBlock]
    trial: Rows[PointBlock]
    pulls: Rows[Pull]
    stars: Rows[Star]
    cells: Rows[Cell]
    group: Rows[PointBlock]

    def __init__(self) -> None:
        super().__init__()
        self.tables = {name: rows for name, rows in self.all_rows.items() if isinstance(rows, Table)}


class SwarmState2D(SwarmState):
    dimensions: ClassVar[int] = 2

    walls: Rows[Wall]
    clusters: Rows[Cluster]
