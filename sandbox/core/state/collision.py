"""The rows that collision detection rebuilds every step."""

from sandbox.jit import Float32, Int32, Record, Vec, Vec32

FILTERED_OUT = -1
"""In place of a contact's index: a filter forbids the pair."""
SENSING = -2
"""In place of a contact's index: the pair's first shape is a sensor."""


class Proxy(Record):
    """All that a pair test needs to know of a shape, in one cache line."""

    center: Vec  # the centroid, in the world
    centroid_offset: Vec32  # from the centre of mass to the centroid
    radius: Float32
    margin: Float32
    inner_radius: Float32
    friction: Float32  # the square root, so that a product is the geometric mean
    restitution: Float32
    body: Int32
    first_vertex: Int32
    sides: Int32
    dynamic: bool
    static: bool
    jointed: bool  # dynamic, and held by a joint
    filtered: bool  # has a group, family, layer or joint that may forbid a pair
    is_box: bool
    sensor: bool
    fast_rotating: bool  # turns too fast for its margin
    needs_traits: bool  # its contacts need its `ShapeTraits`


class ShapeTraits(Record):
    """The rest of what the step needs to know of a shape."""

    max_extent: Float32  # from the centre of mass to the farthest vertex
    surface_speed: Float32
    rolling_resistance: Float32
    margin: Float32  # when it neither spins nor is held
    group: Int32
    fabric_id: Int32
    one_way: bool
    compound: bool
    non_dynamic: bool  # not dynamic
    is_off_center: bool


class Bounds(Record):
    """A box around all that a shape can reach this step."""

    low: Vec32
    high: Vec32
    shape: Int32
    row: Int32  # of the grid; tells apart cells that hash alike
    key: Int32  # the hashed cell
    level: Int32
    filter_group: Int32  # shapes of one clan never meet: a family, a group's negative, or 0 for none


class GridLevel(Record):
    """One size class: a hashed grid whose cells are as wide as its largest shape."""

    cell_size: float
    cells_per_metre: float
    first: int  # in `State.entries`
    count: int
    first_cell: int  # in `State.cells`
    mask: int  # the number of hashed cells, less one
    stride: int  # key = row * stride + column
    group: int  # shared by all its shapes, or 0
    fabric_id: int
    has_non_dynamic: bool  # a shape that is not dynamic
    sorted: bool  # if not, it is one plain list


class Pair(Record):
    """Two shapes whose bounds overlap."""

    a: Int32
    b: Int32
    contact: Int32  # 0 if they do not meet, or NEVER or SENSING
    contact_slot: Int32  # the row that is kept for its contact, or 0
    next_a: Int32  # the impact pass chains the pairs of each body
    next_b: Int32
    rotated_at: Float32  # the time for which its shapes were turned to make the contact, or 0
    toi_candidate: bool  # already listed in `State.impacts`
    hit_candidate: bool  # already listed in `State.brisk`
    needs_serial_pass: bool  # has to wait until one thread works alone
    met_sensor: bool  # met its sensor before an impact
    deep: bool  # overlaps too far for the substeps to undo


class Impact(Record):
    """A pair that may hit hard during this step."""

    pair: Int32
    time: Float32


class PendingHit(Record):
    """An event that holds only if the substeps do push on its contact."""

    event: Int32
    contact: Int32


class Cast(Record):
    """A ray, or the way of a shape, and the first thing that it has been found to hit."""

    start: Vec
    end: Vec
    point: Vec
    normal: Vec
    fraction: float
    body: int
