"""Everything a kernel can reach, behind one pointer."""

from typing import ClassVar, NoReturn

from sandbox.core.base.stopwatch import Stopwatch
from sandbox.core.base.table import Table
from sandbox.core.constants import MAX_LINK_CONTACTS, MAX_PAIRS, SPARE_CONTACT_BLOCKS
from sandbox.core.state.collision import Bounds, Cast, GridLevel, Impact, Pair, PendingHit, Proxy, ShapeTraits
from sandbox.core.state.joints import (
    Adjacency,
    BrokenJoint,
    DirectContact,
    EliminationNode,
    JointBlock,
    JointIsland,
    JointNode,
    JointSystem,
    LineSearchBlock,
    MatrixEntry,
    SolverBody,
)
from sandbox.core.state.solver import (
    Batch,
    BoundaryRing,
    ContactBlock,
    Edge,
    FaceBlock,
    HingeBlock,
    InverseMass,
    JointedBounce,
    LoadEdge,
    LoadNode,
    Motion,
    MouseConstraint,
    Overlap,
    OverlapRow,
    Patch,
    PatchBlock,
    PointBlock,
    PositionCorrection,
    RingPoint,
    RollingBlock,
    RotatingFaceContact,
    SavedMotion,
    SleepNode,
    SplitPosition,
    SpringBlock,
    Sweep,
    TetherBlock,
)
from sandbox.core.state.tables import (
    STATIC,
    Body,
    Character,
    Contact,
    Event,
    Face,
    Field,
    Grab,
    Joint,
    Settings,
    Shape,
    SoftBodyRecord,
    Sprite,
    Vertex,
)
from sandbox.jit import LANES, Int8, Int32, Rows, Struct


class State(Struct):
    """A `Table` lasts and is part of a snapshot. Plain `Rows` are working space, derived from the tables."""

    dimensions: ClassVar[int] = 2

    settings: Table[Settings]  # row 0 only
    bodies: Table[Body]
    shapes: Table[Shape]
    vertices: Table[Vertex]
    joints: Table[Joint]
    faces: Table[Face]
    blobs: Table[SoftBodyRecord]
    force_fields: Table[Field]
    swarms: Table[Int32]  # each has a `SwarmState` as its object
    grabs: Table[Grab]
    characters: Table[Character]
    sprites: Table[Sprite]
    images: Table[Int32]  # pictures, as objects
    layers: Table[Int32]  # names, as objects; the row is the layer's bit
    last_contacts: Table[Contact]
    last_events: Table[Event]
    journal: Table[Int32]  # row 0 only, for its object: the events that outlive their bodies

    units_questioned: bool
    dt: float
    h: float  # the length of a substep
    substeps: int
    time_left: float
    effort: int  # see `collide.effort`
    biased: bool  # the pass that is being shared out

    # Threads
    threads: int  # the most that may be used, or 0 for the usual number
    team: int  # how many are working on it now
    signals: Rows[int]

    # What moves. The rows of all that is still are kept from step to step, until `grouped` is cleared.
    moving: Rows[bool]
    grouped: bool
    sorted: bool  # cleared by all that can change `moving`
    surveyed: bool  # with `sorted`: the grid fits the tables, so queries can use it
    roused: Rows[bool]  # the sleeping islands that wake in this step
    any_roused: bool
    rousing: bool  # one has been roused since the bodies were last sorted
    still_bounds: int
    still_levels: int
    still_cells: int
    first_live: int  # contacts before this one are between still bodies
    carried: int  # steps since they were regrouped
    roots: Rows[SleepNode]

    # A row for each body
    paths: Rows[Sweep]
    origins: Rows[SplitPosition]
    velocities: Rows[Motion]
    shifts: Rows[Motion]  # displacement since the start of the step
    last_shifts: Rows[Motion]  # of a body with corners; the angle is infinite if it is not known
    free_velocities: Rows[Motion]  # in this substep, before any constraint acted
    rotations: Rows[Motion]  # at the start of the step, for hinges in lanes
    boosts: Rows[Motion]  # velocity gained from gravity and forces in a substep
    decays: Rows[Motion]  # the share of velocity that drag leaves after a substep
    inverse_masses: Rows[InverseMass]
    least_inverse_mass: float  # among those that move
    most_inverse_mass: float
    samples: Rows[PointBlock]  # for the fields
    kinks: Rows[Motion]  # the displacement at the last impact, if there was one

    # Collision
    proxies: Rows[Proxy]
    traits: Rows[ShapeTraits]
    placed: Rows[Vertex]  # `vertices`, turned with their bodies; then those of the spares
    spare_proxies: Rows[Proxy]  # for shapes turned by a sweep, and for that of a query
    bounds: Rows[Bounds]
    levels: Rows[GridLevel]
    entries: Rows[Bounds]  # `bounds`, sorted by level and cell
    cells: Rows[Int32]
    found: Rows[Int32]  # the shapes that the last grid query met
    pairs: Rows[Pair]
    contacts: Rows[Contact]
    memory_heads: Rows[Int32]  # a hash table over `last_contacts`
    memory_chain: Rows[Int32]
    forgotten: Rows[bool]  # each of `last_contacts` that touched, and has not been met again
    impacts: Rows[Impact]
    brisk: Rows[Int32]  # the pairs that may hit
    sensing: Rows[Int32]  # the pairs that have a sensor
    doubtful: Rows[Int32]  # the contacts that may have begun or ceased to touch
    hits: Rows[PendingHit]
    events: Rows[Event]
    struck: Rows[Int32]
    any_struck: bool
    any_container: bool  # a dynamic body of several shapes has a contact
    marks: Rows[Int32]

    # Queries
    query_mask: int
    query_sensors: bool
    ignored: Rows[bool]  # a row for each body, or none
    probe: Rows[Vertex]
    casts: Rows[Cast]
    met: Rows[Int32]
    answers: Rows[Int32]

    # Lanes
    edges: Rows[Edge]
    colours_used: Rows[int]
    colour_slots: Rows[int]
    strips: Rows[Batch]
    batches: Rows[Batch]  # the same, wave by wave
    wave_ends: Rows[Int32]
    point_blocks: Rows[ContactBlock]
    central: Rows[bool]  # each of those whose normals all pass through both centres of mass
    face_blocks: Rows[FaceBlock]
    jointed_blocks: Rows[Int32]  # point blocks as their index, face blocks as its complement
    swivels: Rows[RotatingFaceContact]
    contact_lanes: Rows[Int32]  # filled only if there are swivels
    any_rolling: bool
    rollers: Rows[RollingBlock]
    rebounds: Rows[JointedBounce]
    unstruck: Rows[SavedMotion]
    patches: Rows[Patch]
    links: Rows[PatchBlock]
    has_elastic_links: bool
    link_springs: Rows[SpringBlock]
    link_places: Rows[Int32]  # for each joint: four times its lane plus its side of the patch, or -1
    hinges: Rows[HingeBlock]
    tethers: Rows[TetherBlock]
    anchors_move: bool  # of the tethers
    holds: Rows[MouseConstraint]
    rims: Rows[BoundaryRing]
    rim_points: Rows[RingPoint]

    # Deep overlap
    any_deep: bool  # the narrow phase has seen a contact that may be one
    overlaps: Rows[Overlap]
    corrections: Rows[PositionCorrection]  # a row for each body, or none
    separations: Rows[OverlapRow]

    # Islands of joints
    planned: bool  # cleared by any edit that can outdate them
    nodes: Rows[JointNode]
    incident: Rows[Int32]
    methods: Rows[Int8]  # a row for each joint
    strands: Rows[Int32]
    islands: Rows[JointIsland]
    pins: Rows[Int32]
    island_bodies: Rows[Int32]
    island_joints: Rows[Int32]
    can_break: bool

    # Contacts that are solved as joints
    strand_presses: Rows[DirectContact]
    carriers: Rows[LoadNode]  # a row for each body
    load_edges: Rows[LoadEdge]
    had_presses: bool  # in the last step, between two shapes
    chosen: Rows[bool]  # a row for each contact, or none
    presses: Rows[DirectContact]
    heavy_presses: int

    # Systems of blocks
    assembled: bool
    assembled_presses: Rows[DirectContact]
    assembled_blocks: int
    assembled_members: int
    systems: Rows[JointSystem]
    members: Rows[SolverBody]
    blocks: Rows[JointBlock]
    starts: Rows[LineSearchBlock]  # for the blocks of one system
    first_spring: int
    first_iterated: int
    has_gentle_springs: bool
    matrix: Rows[MatrixEntry]
    updates: Rows[Int32]  # the entry that each step of the factorisation changes
    all_ties: Rows[EliminationNode]
    ties: Rows[EliminationNode]  # those being ordered
    spilled: Rows[Int32]  # heavy presses that there was no budget for
    uses: Rows[Adjacency]
    neighbours: Rows[Int32]
    heap: Rows[int]
    order: Rows[Int32]
    snaps: Rows[BrokenJoint]  # the joints that break in this step
    spare_blocks: Rows[JointBlock]  # for measuring a joint between steps
    spare_members: Rows[SolverBody]

    def __init__(self) -> None:
        super().__init__()
        self.tables = {name: rows for name, rows in self.all_rows.items() if isinstance(rows, Table)}
        self.stopwatch = Stopwatch()
        self.bodies.column("kind")[0] = STATIC
        self.pairs.max_count, self.strand_presses.max_count = MAX_PAIRS, MAX_LINK_CONTACTS

    def __reduce__(self) -> NoReturn:
        raise TypeError("a world and its snapshots live only in memory; to keep one, save a recording or an export")

    def set_limits(self) -> None:
        """With the two above, these bound all that can grow with the square of what the tables hold."""
        for name in self.all_rows.keys() & {"point_blocks", "face_blocks", "sphere_blocks"}:
            self.all_rows[name].max_count = SPARE_CONTACT_BLOCKS + LANES * (len(self.shapes) // 4)
