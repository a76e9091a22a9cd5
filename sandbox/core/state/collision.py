"""The rows that collision detection rebuilds every step."""

from sandbox.core.state.tables import Contact, Event, Vertex
from sandbox.jit import Float32, Int32, Record, Rows, Struct, Vec, Vec32

FILTERED_OUT = -1
"""In place of a contact's index: a filter forbids the pair."""

SENSING = -2
"""In place of a contact's index: the pair's first shape is a sensor."""

MAX_PAIRS = 4_000_000
"""A step in which the bounds of more shapes overlap fails. A pile has about four pairs a body."""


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
    constrained: bool  # dynamic, and held by a joint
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
    first: int  # in `state.broad_phase.entries`
    count: int
    first_cell: int  # in `state.broad_phase.cells`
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
    toi_candidate: bool  # already listed in `state.continuous.impacts`
    hit_candidate: bool  # already listed in `state.narrow_phase.hit_candidates`
    needs_serial_pass: bool  # has to wait until one thread works alone
    met_sensor: bool  # met its sensor before an impact
    deep: bool  # overlaps too far for the substeps to undo


class BroadPhase(Struct):
    """The shapes as they lie in the world, the grid that holds them, and the pairs that it finds.

    The bounds, levels and cells of still shapes come first, and last from step to step.
    """

    is_current: bool  # The grid fits the tables, so a query can use it. A step clears this.
    still_is_current: bool  # Cleared by `shapes_changed`.
    steps_since_rebuild: int  # Steps since the still shapes were last put into the grid.
    proxies: Rows[Proxy]  # One for each shape.
    traits: Rows[ShapeTraits]  # One for each shape.
    rotated_vertices: Rows[Vertex]  # `state.vertices` rotated with their bodies, then those of the spare proxies.
    carry_marks: Rows[Int32]  # For each body, what `find_carried_bodies` found it to be.
    bounds: Rows[Bounds]
    levels: Rows[GridLevel]
    entries: Rows[Bounds]  # `bounds`, sorted by level and cell.
    cells: Rows[Int32]  # For each cell, where its entries start.
    still_bounds: int  # How many of `bounds` belong to still shapes.
    still_levels: int
    still_cells: int
    query_results: Rows[Int32]  # The shapes that `query_level` has found.
    pairs: Rows[Pair]


class NarrowPhase(Struct):
    """The contacts of the step in progress."""

    contacts: Rows[Contact]
    first_awake: int  # The contacts before this index are between still bodies.
    hit_candidates: Rows[Int32]  # The pairs that are fast enough for a hit event.
    sensor_pairs: Rows[Int32]
    spare_proxies: Rows[Proxy]  # Copies of shapes, which a sweep or a query has rotated.
    any_container: bool  # A dynamic body of several shapes has a contact.
    any_deep: bool  # A contact may overlap too far for the substeps to undo.
    any_rolling: bool  # A contact has rolling resistance.


class ContactCache(Struct):
    """A hash table over `state.last_contacts`, which finds the impulses that warm start a contact."""

    heads: Rows[Int32]  # For each hash slot, its first contact.
    chain: Rows[Int32]  # For each contact, the next one in its slot.
    unmatched: Rows[bool]  # For each contact, whether it was touching and has not been found again.
    had_direct_contacts: bool  # A contact between two shapes was solved directly in the last step.


class Impact(Record):
    """A pair that may hit hard during this step."""

    pair: Int32
    time: Float32


class ContinuousState(Struct):
    """The working space for continuous collision."""

    impacts: Rows[Impact]
    any_impact: bool  # A pair was a candidate for an impact in this step.
    hit_bodies: Rows[Int32]  # The bodies whose paths changed in the last round of impacts.
    stamps: Rows[Int32]  # For each shape, the last search for new pairs in which it was already paired.
    effort: int  # Pair tests so far in this step. See `continuous.effort`.


class PendingHit(Record):
    """An event that holds only if the substeps do push on its contact."""

    event: Int32
    contact: Int32


class EventState(Struct):
    """The events of the step in progress."""

    current: Rows[Event]
    pending_hits: Rows[PendingHit]
    touch_candidates: Rows[Int32]  # The contacts that may have begun or ended touching.


class Cast(Record):
    """A ray, or the way of a shape, and the first thing that it has been found to hit."""

    start: Vec
    end: Vec
    point: Vec
    normal: Vec
    fraction: float
    body: int


class QueryState(Struct):
    """The arguments and results of a query between steps."""

    mask: int  # A bit for each layer that the query sees.
    with_sensors: bool
    ignored: Rows[bool]  # One for each body, or empty.
