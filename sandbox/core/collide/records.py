"""The rows that collision detection rebuilds every step."""

from sandbox.jit import Float32, Int32, Record, Vec, Vec32

NEVER = -1
"""In place of a contact's index: a filter forbids the pair."""


class Proxy(Record):
    """All that a pair test needs to know of a shape, in one cache line."""

    center: Vec  # the centroid, in the world
    arm: Vec32  # from the centre of mass to the centroid
    radius: Float32
    margin: Float32
    core: Float32
    friction: Float32  # the square root, so that a product is the geometric mean
    restitution: Float32
    body: Int32
    first_vertex: Int32
    sides: Int32
    dynamic: bool
    static: bool
    jointed: bool  # dynamic, and held by a joint
    filtered: bool  # has a group, family, layer or joint that may forbid a pair
    fresh: bool
    is_box: bool


class Bounds(Record):
    """A box around all that a shape can reach this step."""

    low: Vec32
    high: Vec32
    shape: Int32
    row: Int32  # of the grid; tells apart cells that hash alike
    key: Int32  # the hashed cell
    level: Int32


class Level(Record):
    """One size class: a hashed grid whose cells are as wide as its largest shape."""

    cell_size: float
    cells_per_metre: float
    first: int  # in `State.entries`
    count: int
    first_cell: int  # in `State.cells`
    mask: int  # the number of hashed cells, less one
    stride: int  # key = row * stride + column
    group: int  # shared by all its shapes, or 0
    family: int
    has_static: bool
    sorted: bool  # if not, it is one plain list


class Pair(Record):
    """Two shapes whose bounds overlap."""

    a: Int32
    b: Int32
    contact: Int32  # 0 if they do not meet, or NEVER
    next_a: Int32  # the impact pass chains the pairs of each body
    next_b: Int32
    suspect: bool  # already listed in `State.impacts`


class Impact(Record):
    """A pair that may hit hard during this step."""

    pair: Int32
    time: Float32
