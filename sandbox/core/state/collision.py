"""The working space for collision detection: the broad phase, the narrow phase, impacts, events and queries."""

from sandbox.core.state.tables import Contact, Event, Vertex
from sandbox.jit import Float32, Int32, Record, Rows, Struct, Vec, Vec32

FILTERED_OUT = -1
"""The value of `Pair.contact` when a filter forbids the two shapes to collide."""

SENSING = -2
"""The value of `Pair.contact` when the pair's first shape is a sensor."""

MAX_PAIRS = 4_000_000
"""The maximum number of pairs. A step that finds more fails. A pile has about four pairs for each body."""


class Proxy(Record):
    """All that the test of a pair needs to know about a shape, copied into one cache line."""

    center: Vec  # The centroid in the world, at the start of the step.
    centroid_offset: Vec32  # The offset from the body's centre of mass to the centroid.
    radius: Float32
    margin: Float32  # The speculative margin: how far beyond its surface the shape makes contacts.
    inner_radius: Float32
    sqrt_friction: Float32  # The square root of the coefficient, so that the product of two is their geometric mean.
    restitution: Float32
    body: Int32
    first_vertex: Int32  # The shape's first row of `BroadPhase.rotated_vertices`.
    sides: Int32
    dynamic: bool  # The body is dynamic.
    static: bool  # The body is static.
    constrained: bool  # The body is jointed (in 3D, in or on a fabric) or carried, so it is given no impacts.
    filtered: bool  # A group, fabric, layer, joint or sensor may keep the shape from colliding with another.
    is_box: bool
    sensor: bool
    fast_rotating: bool  # The shape rotates too fast for its margin to cover, or its body is carried by a wall.
    needs_traits: bool  # The shape's contacts take the slow path, which reads its `ShapeTraits` and wakes bodies.


class ShapeTraits(Record):
    """The properties of a shape that most pairs do not need, kept apart so that `Proxy` stays small."""

    max_extent: Float32  # The distance from the body's centre of mass to the shape's farthest vertex.
    surface_speed: Float32
    rolling_resistance: Float32
    margin: Float32  # The speculative margin, before anything is added for rotation or for `Sweep.margin`.
    group: Int32
    fabric_id: Int32
    one_way: bool
    compound: bool  # The body has more than one shape.
    non_dynamic: bool  # The body is static or kinematic.
    is_off_center: bool  # The centroid is not at the point about which the body rotates.


class Bounds(Record):
    """An axis-aligned bounding box around all that a shape can reach in this step, and its place in the grid."""

    low: Vec32  # The corner with the lowest coordinates.
    high: Vec32  # The corner with the highest coordinates.
    shape: Int32
    row: Int32  # The grid row of `low`, which tells apart cells that have the same hash.
    key: Int32  # The hash of the cell that holds `low`.
    level: Int32  # The index in `BroadPhase.levels`.
    filter_group: Int32  # The fabric's id, or minus the group, or 0. Equal non-zero values never make a pair.


class GridLevel(Record):
    """A hashed grid for the shapes of one size class. Its cells are as wide as the largest of their bounds."""

    cell_size: float  # The width of a cell, in metres.
    cells_per_metre: float  # Slightly less than 1 / `cell_size`, to allow for round-off.
    first: int  # The level's first row of `BroadPhase.entries`.
    count: int  # The number of shapes in the level.
    first_cell: int  # The level's first row of `BroadPhase.cells`.
    mask: int  # The number of hashed cells, which is a power of two, minus one.
    stride: int  # The hash of a cell is `(row * stride + column) & mask`.
    group: int  # The collision group that all the level's shapes share, or 0.
    fabric_id: int  # The fabric that all the level's shapes belong to, or 0.
    has_non_dynamic: bool  # Some shape of the level is static or kinematic.
    sorted: bool  # The entries are sorted into cells. If not, a search scans them all.


class Pair(Record):
    """Two shapes whose bounds overlap."""

    a: Int32  # The first shape.
    b: Int32  # The second shape.
    contact: Int32  # The index of the pair's contact, or 0 for none, or `FILTERED_OUT` or `SENSING`.
    contact_slot: Int32  # The contact row that is reserved for the pair, so that threads need not append. Or 0.
    next_a: Int32  # The next pair in the list of a's body, which starts at `Sweep.first_pair`.
    next_b: Int32  # The next pair in the list of b's body.
    rotated_at: Float32  # The time in the step to which the shapes were rotated to make the contact, or 0.
    toi_candidate: bool  # The pair is listed in `ContinuousState.impacts`, for the time-of-impact pass.
    hit_candidate: bool  # The pair is listed in `NarrowPhase.hit_candidates`.
    needs_serial_pass: bool  # The pair may write to shared rows, so it waits until the parallel pass is over.
    met_sensor: bool  # Shape b overlapped the sensor earlier in the step, before an impact changed a path.
    deep: bool  # The shapes may overlap too far for the substeps to undo.


class BroadPhase(Struct):
    """The shapes as they lie in the world, the grid that holds them, and the pairs that the grid finds.

    The bounds, levels and cells of still shapes come first, and are kept from step to step.
    """

    is_current: bool  # The grid matches the tables, so a query can use it. A step clears this.
    still_is_current: bool  # The rows of the still shapes are up to date. `shapes_changed` clears this.
    steps_since_rebuild: int  # The number of steps since the still shapes were last put into the grid.
    proxies: Rows[Proxy]  # One for each shape.
    traits: Rows[ShapeTraits]  # One for each shape.
    rotated_vertices: Rows[Vertex]  # `state.vertices` rotated with their bodies, then those of the spare proxies.
    carry_marks: Rows[Int32]  # For each body, the mark that `find_carried_bodies` gave it.
    bounds: Rows[Bounds]  # One for each shape, the still shapes first.
    levels: Rows[GridLevel]
    entries: Rows[Bounds]  # A copy of `bounds`, sorted by level and cell.
    cells: Rows[Int32]  # For each hashed cell, where its entries start within its level.
    still_bounds: int  # The number of `bounds` that belong to still shapes.
    still_levels: int  # The number of `levels` that belong to still shapes.
    still_cells: int  # The number of `cells` that belong to still shapes.
    query_results: Rows[Int32]  # The shapes that `query_level` has found.
    pairs: Rows[Pair]  # Row 0 is unused.


class NarrowPhase(Struct):
    """The contacts of the step in progress."""

    contacts: Rows[Contact]  # Row 0 is blank. When the step is committed, these become `state.last_contacts`.
    first_awake: int  # The contacts before this index are between still bodies.
    hit_candidates: Rows[Int32]  # The pairs that are fast enough for a hit event.
    sensor_pairs: Rows[Int32]  # The pairs whose first shape is a sensor.
    spare_proxies: Rows[Proxy]  # Temporary shapes: the rotated copies of a sweep, or the shape of a query.
    any_container: bool  # A dynamic body of several shapes has a contact.
    any_deep: bool  # A contact may overlap too far for the substeps to undo.
    any_rolling: bool  # A contact has rolling resistance.


class ContactCache(Struct):
    """A hash table over `state.last_contacts`, which finds the impulses that warm start a contact."""

    heads: Rows[Int32]  # For each hash bucket, its first contact.
    chain: Rows[Int32]  # For each contact, the next one in its bucket.
    unmatched: Rows[bool]  # For each contact, whether it was touching and has not been found again.
    had_direct_contacts: bool  # A contact between two shapes was solved directly in the last step.


class Impact(Record):
    """A pair that may hit hard during this step, and so is a candidate for the time-of-impact pass."""

    pair: Int32
    time: Float32  # The time of impact, in seconds from the start of the step.


class ContinuousState(Struct):
    """The working space for continuous collision."""

    impacts: Rows[Impact]
    any_impact: bool  # A pair was a candidate for an impact in this step.
    hit_bodies: Rows[Int32]  # The bodies whose paths changed in the last round of impacts.
    stamps: Rows[Int32]  # For each shape, the last search for new pairs in which it was already paired.
    effort: int  # The number of pair tests so far in this step. See `continuous.effort`.


class PendingHit(Record):
    """A predicted hit event, which is cancelled unless the substeps do push on its contact."""

    event: Int32  # The index in `EventState.current`.
    contact: Int32  # The index in `NarrowPhase.contacts`.


class EventState(Struct):
    """The events of the step in progress."""

    current: Rows[Event]  # When the step is committed, these become `state.last_events`.
    pending_hits: Rows[PendingHit]
    touch_candidates: Rows[Int32]  # The contacts that may have begun or ended touching.


class Cast(Record):
    """A ray cast or a shape cast, and the nearest hit that has been found so far."""

    start: Vec
    end: Vec
    point: Vec  # The point of the hit.
    normal: Vec  # The surface normal at the hit.
    fraction: float  # The fraction of the way from `start` to `end` at which the hit lies.
    body: int  # The body that is hit, or 0.


class QueryState(Struct):
    """The filter of a query that runs between steps. Each dimension adds its own arguments and results."""

    mask: int  # A bit for each layer that the query sees.
    with_sensors: bool  # The query sees sensors too.
    ignored: Rows[bool]  # For each body, whether the query skips it. This is empty if none is skipped.
