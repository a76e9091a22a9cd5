"""The memory of one swarm, which is a particle system.

The points of a swarm are not bodies. They are stored in float32, eight to a block, with the oldest first. A point's
index counts lanes across the blocks.
"""

from typing import ClassVar

from sandbox.core.base.table import Table
from sandbox.core.state.motion import PointBlock
from sandbox.jit import Float32, Int32, Record, Rows, Struct, Vec, Vec32, WideVec


class SwarmSettings(Record):
    """The settings of a swarm, and the range of its living points."""

    first: int  # The first living point. The points before it have expired.
    end: int
    born: int  # The number of points ever added, which seeds the emitters' random numbers.
    integrator: int  # The index of the integration method. Method 0 is semi-implicit Euler.
    substeps: int  # The number of the swarm's own substeps in each step of the world.
    mass: float  # The mass of a new point.
    drag: float  # The linear damping, in 1/s.
    gravity_scale: float
    restitution: float
    friction: float
    mutual_gravity: float  # The gravitational constant of the attraction between points, in m³/(kg·s²).
    softening: float  # The distance within which that attraction fades.
    lifetime: float  # The age at which a point is removed, in seconds. It may be infinite.
    radius: float  # The radius at which a point is drawn, or 0 for one pixel. Collision ignores it.
    color: int  # The colour as 0xRRGGBB.
    pinned: bool  # Some point is pinned in place.


class SwarmSpring(Record):
    """A damped spring between the points `a` and `b`."""

    a: Int32
    b: Int32
    length: Float32  # The rest length.
    stiffness: Float32  # In N/m.
    damping: Float32  # In N·s/m.


class Emitter(Record):
    """A source that adds points to a swarm at a steady rate."""

    position: Vec
    velocity: Vec  # The mean velocity of a new point.
    rate: float  # The number of points in a second.
    spread: float  # The standard deviation of each component of the velocity, in m/s.
    radius: float  # The radius of the disc or ball in which the points appear.
    remainder: float  # The fraction of a point that is carried over to the next step.


class BirthGroup(Record):
    """A run of points that were added at the same time, and so expire together."""

    time: float  # The world's time when the points were added.
    count: int


class Wall(Record):
    """A piece of the outline of a static 2D shape, off which points bounce: a one-sided edge, or a disc."""

    start: Vec32  # The start of the edge, or the centre of the disc.
    normal: Vec32  # The outward normal of the edge, which runs along `perpendicular(normal)`.
    length: Float32  # The length of the edge.
    radius: Float32  # The radius of the disc, or 0 for an edge.
    restitution: Float32  # The restitution of the shape and the swarm combined.
    friction: Float32  # The friction of the shape and the swarm combined.


class Cluster(Record):
    """A run of walls and their bounding box, which lets distant points skip them all."""

    low: Vec32
    high: Vec32
    owner: int  # The body in the high 32 bits, and the `Shape.part` in the low. All the walls share both.
    hull: int  # The `Shape.next` of the first wall's shape, which tells the convex pieces of one part apart.
    is_convex: bool  # All the walls belong to one convex piece.
    first: int  # The start of the cluster's range of `SwarmState2D.walls`.
    end: int


class TreePoint(Record):
    """A copy of a point, which building the Barnes-Hut tree sorts by position."""

    position: Vec32
    mass: Float32
    source: Int32  # The index of the point in the swarm.


class Cell(Record):
    """A node of the Barnes-Hut quadtree or octree. The nodes are stored depth first."""

    center: Vec32  # The centre of mass of the points in the cell.
    mass: Float32  # The total mass of those points.
    opening_size: Float32  # The side that decides whether the cell is opened. It is 0 for a leaf, which never is.
    low: Vec32  # The corner with the lowest coordinates.
    side: Float32  # The length of a side.
    after: Int32  # The index of the first cell after all of this cell's descendants.


class AccelerationBlock(Record):
    """The accelerations of one block of points."""

    acceleration: WideVec


class SwarmState(Struct):
    """The memory of one swarm, apart from its walls. A kernel that takes one is compiled for each dimension.

    As in `State`, the tables last from step to step, and the rest is working space.
    """

    dimensions: ClassVar[int]

    settings: Table[SwarmSettings]  # Only row 0 is used.
    points: Table[PointBlock]  # Unlike in other tables, row 0 holds data.
    masses: Table[Float32]  # One for each point. The mass of a pinned point is stored negated.
    springs: Table[SwarmSpring]
    emitters: Table[Emitter]
    birth_groups: Table[BirthGroup]  # The oldest group comes first.

    checked_dt: float  # The step length for which the springs were last checked for being too stiff, or 0.
    before: Rows[PointBlock]  # The points at the start of the substep.
    trial: Rows[PointBlock]  # The points as the integrator moves them, before the step is committed.
    accelerations: Rows[AccelerationBlock]  # The accelerations of the points of `trial`.
    tree_points: Rows[TreePoint]
    cells: Rows[Cell]
    scratch_blocks: Rows[PointBlock]  # A temporary block, for walking the tree.

    def __init__(self) -> None:
        super().__init__()
        self.tables = {name: rows for name, rows in self.all_rows.items() if isinstance(rows, Table)}


class SwarmState2D(SwarmState):
    """The memory of one swarm in 2D."""

    dimensions: ClassVar[int] = 2

    walls: Rows[Wall]
    clusters: Rows[Cluster]
