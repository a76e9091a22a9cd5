"""The working space for collision detection: the broad phase, the narrow phase, impacts, events and queries."""

from sandbox.core.state.tables import Contact, Event, Vertex
from sandbox.jit import Float32, Int8, Int32, Record, Rows, Struct, Vec, Vec32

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
    constrained: bool  # The body is jointed, carried, or in 3D on a fabric, so it is given no impacts.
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
    is_still: bool  # The level has no entries of its own, and stands for all those of `StillShapes`.
    is_edited: bool  # The level holds the shapes of `Edits`.


class Pair(Record):
    """Two shapes whose bounds overlap, in the order of their `rank_of`."""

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


ASLEEP, NON_DYNAMIC = 1, 2
"""The values of `StillShapes.kinds` for a still shape, by the kind of its body."""


class StillShapes(Struct):
    """The shapes of the still bodies, which stay in the grid from step to step. See `broad_phase.still_shapes`."""

    kinds: Rows[Int8]  # For each shape, `ASLEEP` or `NON_DYNAMIC`, or 0 if it is not still.
    bounds: Rows[Bounds]  # For each shape, its bounds if it is still.
    count: int  # The number of still shapes.
    non_dynamic_count: int  # The number of those that are `NON_DYNAMIC`.
    whole: GridLevel  # The level that stands for them all. It is out of date unless its `is_still` is set.
    levels: Rows[GridLevel]  # The settled levels, and then the recent ones.
    is_settled: bool  # The settled levels can be used.
    settled_levels: int  # The number of `levels` that are settled.
    settled_bounds: int  # The number of `BroadPhase.bounds` that are in those levels.
    settled_cells: int  # The number of `BroadPhase.cells` that are in those levels.
    recent: Rows[Int32]  # The shapes that have stopped since the settled levels were built.
    recent_are_current: bool  # The recent levels hold all of those shapes.
    changes: int  # The number of times that a shape has started or stopped since the settled levels were built.


class PairSearch(Struct):
    """The entries of the level that is being searched, with each coordinate in rows of its own, to load as lanes."""

    low_x: Rows[Float32]
    low_y: Rows[Float32]
    low_z: Rows[Float32]
    high_x: Rows[Float32]
    high_y: Rows[Float32]
    high_z: Rows[Float32]
    row: Rows[Float32]  # As many of the low bits of `Bounds.row` as a float32 holds.
    ranks: Rows[Int32]  # The `rank_of` each shape.
    filter_groups: Rows[Int32]
    overlaps: Rows[int]  # The places of two entries that overlap, in the high and the low 32 bits.


class BroadPhase(Struct):
    """The shapes as they lie in the world, the grid that holds them, and the pairs that the grid finds.

    The bounds and cells of still shapes come first, and are kept from step to step. Level 0 stands for those shapes.
    """

    is_current: bool  # The grid matches the tables, apart from `Edits`, so a query can use it. A step clears this.
    still_is_current: bool  # The rows of the still shapes are up to date. `shapes_changed` clears this.
    steps_since_rebuild: int  # The number of steps since the still shapes were last put into the grid.
    proxies: Rows[Proxy]  # One for each shape.
    traits: Rows[ShapeTraits]  # One for each shape.
    rotated_vertices: Rows[Vertex]  # `state.vertices` rotated with their bodies, then those of the spare proxies.
    carry_marks: Rows[Int32]  # For each body, the mark that `find_carried_bodies` gave it.
    bounds: Rows[Bounds]  # Those of the still shapes, of which some may be out of date, and then the others.
    levels: Rows[GridLevel]
    entries: Rows[Bounds]  # A copy of `bounds`, sorted by level and cell.
    cells: Rows[Int32]  # For each hashed cell, where its entries start within its level.
    still_bounds: int  # The number of `bounds` that belong to still shapes.
    still: StillShapes
    still_cells: int  # The number of `cells` that belong to still shapes.
    query_results: Rows[Int32]  # The shapes that `query_level` has found.
    pairs: Rows[Pair]  # Row 0 is unused.
    search: PairSearch


class NarrowPhase(Struct):
    """The contacts of the step in progress."""

    contacts: Rows[Contact]  # Row 0 is blank. When the step is committed, these become `state.last_contacts`.
    first_awake: int  # The contacts before this index are between still bodies.
    steps_since_partition: int  # The number of steps since the contacts between still bodies last changed.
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


class ContactLists(Struct):
    """The contacts that each body had in the last step. See `bodies.contact_lists`."""

    still_heads: Rows[Int32]  # For each body, the start of its list of contacts between still bodies.
    awake_heads: Rows[Int32]  # For each body, the start of its list of other contacts.
    following: Rows[Int32]  # For each end of each contact, the next entry of its list.
    first_awake: int  # The contacts before this index are in the lists of `still_heads`.
    still_are_current: bool
    awake_are_current: bool
    found: Rows[Int32]  # The contacts that `list_contacts_of` has found.


MAX_EDITS = 1024
"""The number of edits between two steps beyond which it is quicker to look at every body than to list them."""


class Edits(Struct):
    """The bodies that have been added, removed or edited one at a time since the grid was built."""

    bodies: Rows[Int32]  # A body may be listed more than once.
    placed: int  # The number of `bodies` that a query has put into a level of their own, the last.
    entries: Rows[Int32]  # For each shape, its row of `BroadPhase.entries` if it is in that level.
    listed_bodies: Rows[Int32]  # The bodies that are about to be removed or disabled.
    listed_shapes: Rows[Int32]  # The shapes of those bodies, or the shapes that one body has, gains or loses.
    ended: Rows[Event]  # An event for each contact of `listed_bodies` that was touching.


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
    shape: int  # The shape that is hit.


class QueryState(Struct):
    """The filter of a query that runs between steps. Each dimension adds its own arguments and results."""

    mask: int  # A bit for each layer that the query sees.
    with_sensors: bool  # The query sees sensors too.
    number: int  # A serial number of the query. It marks bodies in the next two fields, so they need no clearing.
    ignored: Rows[int]  # For each body, the `number` of the last query that skips it. Newer bodies may have no row.
    listed: Rows[int]  # For each body, the `number` of the last query that has it among its results.
    results: Rows[Int32]  # The bodies that an overlap test found, or the shapes that a ray starts inside.
