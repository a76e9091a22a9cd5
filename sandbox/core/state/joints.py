"""The plan for solving joints, kept until the topology changes, and the rows that it solves."""

from sandbox.jit import Float32, Int8, Int32, Record, Rows, Struct, Vec

ABSENT, IDLE, DIRECT, ITERATED, EXPLICIT, LINK_CANDIDATE, IN_LANE, HINGE_LANE = range(8)
"""How a joint is solved. An idle one has no body that moves, and a plain one is only a force."""


class JointNode(Record):
    """A body as a node of the joint graph."""

    first: Int32  # its joints, in `state.joint_graph.incident`
    count: Int32
    island: Int32
    solver_body: Int32
    system: Int32
    group: Int32  # while systems are assembled: the first tie of those that it is the root of, plus one
    parent: Int32  # while systems are assembled: the next body on the way to the root of its system
    head: Int32  # while ties are ordered: its list in `state.ordering.adjacency`


class JointIsland(Record):
    """Dynamic bodies that are joined to each other."""

    mass: float
    heaviest: float
    first_pin: int
    end_pin: int
    worst_block: int  # the most overloaded, plus one
    worst_overload: float
    is_direct: bool
    can_tear: bool


class BrokenJoint(Record):
    """A joint that breaks, and the force that broke it."""

    joint: int
    force: float


class JointGraph(Struct):
    """Which joints meet at each body, the islands that they form, and how each joint is solved."""

    is_current: bool  # Cleared by `joints_changed`.
    nodes: Rows[JointNode]  # One for each body.
    incident: Rows[Int32]  # The joints of each body, one body after another.
    methods: Rows[Int8]  # For each joint, how it is solved.
    link_colliders: Rows[Int32]  # The joints that collide.
    islands: Rows[JointIsland]
    pins: Rows[Int32]  # The non-dynamic particles of cloth, one island after another.
    island_bodies: Rows[Int32]  # The bodies of the island that is being built.
    island_joints: Rows[Int32]  # The joints of that island.
    can_break: bool  # Some joint has a break force.
    broken: Rows[BrokenJoint]  # The joints that break in this step.


FLAT, ROUND, ON_LINK, ROLLING = range(4)
"""What a press is between: a face and anything, two circles, or a link and a corner or circle. The last form is
the rolling resistance of the press before it."""

MAX_LINK_CONTACTS = 250_000
"""The same for contacts along links. Each is solved as a joint, and costs many times as much."""


class DirectContact(Record):
    """One point of a contact that is solved as a joint. On a link, b and c are its two ends."""

    contact: Int32
    block: Int32
    a: Int32
    b: Int32
    c: Int32
    point: Int8
    form: Int8
    movable: Int8  # a bit for each of the three
    has_partner: bool  # the next press is the same contact's second point
    anchor_a: Vec  # to the point; or if it is round, to its centre
    anchor_b: Vec
    radius_a: float
    radius_b: float
    side: float
    compliance: float
    heaviest: float  # kg, the heaviest body that may bear on it


class LoadNode(Record):
    """A body, while the loads of heavy bodies are followed through the light ones that they press on."""

    mass: Float32  # kg, with which it pushes on others
    contacts: Int32
    load_mass: Float32  # kg, the mass that bears on it
    speed: Float32  # m/s, the fastest that a contact between the two closes
    source: Int32  # the heavy body
    depth: Int8  # how many contacts lie between the two; 0 if nothing heavier bears on it
    is_on_path: bool  # it passes a heavy load on to something that will not give
    is_light: bool  # it has a direct contact that is stiff for the sake of a heavier body
    direct_contacts: Int8  # how many of its contacts are solved directly


class LoadEdge(Record):
    """A contact through which a load may pass."""

    a: Int32
    b: Int32
    contact: Int32


class DirectContacts(Struct):
    """The contacts that are solved as joints, and the working space for choosing them. Only 2D has any."""

    points: Rows[DirectContact]
    heavy_count: int  # How many of `points`, from the front, join the direct solve. The rest are iterated.
    on_links: Rows[DirectContact]  # The points that the narrow phase found on link colliders.
    loads: Rows[LoadNode]  # One for each body.
    load_edges: Rows[LoadEdge]
    candidates: Rows[int]  # A heap of the contacts that carry a heavy load.
    chosen: Rows[bool]  # One for each contact, or empty.


class EliminationNode(Record):
    """A block while the order of elimination is being chosen. A body that cannot be moved is given as 0."""

    joint: Int32  # or 0 for a press
    direct_contact: Int32
    a: Int32
    b: Int32
    c: Int32
    next: Int32
    first: Int32  # its neighbours, in `state.ordering.neighbors`
    degree: Int32
    rank: Int32  # its place in the order, or -1
    mark: Int32
    is_second: bool


class Adjacency(Record):
    """A link in a body's list of ties."""

    node: Int32
    next: Int32


class Ordering(Struct):
    """The working space for choosing the order in which one system's blocks are eliminated."""

    nodes: Rows[EliminationNode]
    adjacency: Rows[Adjacency]
    neighbors: Rows[Int32]
    heap: Rows[int]
    order: Rows[Int32]  # The result: indices of `nodes`, the first to be eliminated first.


UNUSED, FIXED, DAMPER, FRICTION, LIMITED, MOTORIZED, UNILATERAL, MOTOR_ONLY = range(8)
"""A row's duty. It keeps its value at 0; or steadies a taut link; or is friction, with a belt's speed as its
value. From `LIMITED` on it follows `laws`: it obeys the joint's limits and spring; or those and its motor; or keeps
its value above 0; or obeys only the motor."""


class Row(Record):
    """One scalar constraint. Its speed is the four Jacobian terms times the two bodies' velocities."""

    linear_a: Vec
    angular_a: float
    linear_b: Vec
    angular_b: float
    value: float  # the coordinate, which grows at the row's speed
    softness: float  # speed given up per unit of impulse
    impulse: float
    total_impulse: float  # over the step
    spring_impulse: float  # its spring gives the impulse pull - damper x speed
    spring_damping: float
    surface_speed: float  # taken off its speed
    max_friction: float  # the most impulse that friction can give
    compliance: Float32  # of a motor whose mode was not found in time
    row_type: Int8
    status: Int8
    soft: bool  # a spring or damper, which yields in the relax pass too
    active: bool  # an inactive row keeps its impulse and is left out of the matrix


class SolverBody(Record):
    """A jointed body in float64, so that large opposing impulses cancel cleanly."""

    velocity: Vec
    spin: float
    inverse_mass: float
    inverse_inertia: float  # with the inertia that tension adds
    own_inverse_inertia: float
    added_inertia: float
    center: Vec
    rotation: Vec
    local_center: Vec
    angle: float
    start_angle: float
    body: int
    rests_on_heavier: bool  # against something heavier


class JointBlock(Record):
    """Two rows between two members. A joint has one block, or a second for the angle between its bodies."""

    a: Int32
    b: Int32
    c: Int32  # if not 0, b's end is `share` of the way from b to this member
    joint: Int32
    direct_contact: Int32
    system: Int32
    first_entry: Int32  # its column of the factor, diagonal first
    end_entry: Int32
    kind: Int8
    is_second: bool
    partner: Int32  # in 3D: from a second block to its first, which has the tension
    has_explicit_spring: bool  # its spring is slow enough to be a plain force
    fraction: float
    compliance: float  # the softness of a press, or of a link of cloth, while it holds
    unknown: Vec  # the right-hand side, and then the solution
    first: Row
    second: Row
    saved_impulses: Vec  # its impulses before a bounce
    tension: float  # as an impulse
    arm_length_a: float  # the lengths of the two lever arms
    arm_length_b: float
    length: float  # a link's length
    stiffness: float
    damping: float


class JointSystem(Record):
    """Blocks that are factorised together."""

    first_body: int
    end_body: int
    first_block: int
    end_block: int
    first_update: int
    has_contacts: bool
    has_large_error: bool  # one of its joints has a notable error
    has_bounded_rows: bool  # has a row that follows `laws`


class MatrixEntry(Record):
    """A 2x2 block of the sparse matrix, in the row of `block`."""

    top: Vec
    bottom: Vec
    block: Int32
    shared: Int32  # which of the two blocks' bodies are the same; 0 for fill-in


class LineSearchBlock(Record):
    """The two rows of a block in a relax pass."""

    impulses: Vec  # before it
    change: Vec  # of the impulses
    speeds: Vec  # after it


class JointSolver(Struct):
    """The rows of the joints, and the sparse systems that they are solved in."""

    is_current: bool  # The systems fit the joint graph.
    systems: Rows[JointSystem]
    bodies: Rows[SolverBody]
    blocks: Rows[JointBlock]  # First the blocks of the systems, then the explicit springs, then the iterated blocks.
    first_spring: int
    first_iterated: int
    has_explicit_springs: bool
    meets_contacts: bool  # Some contact of this step touches a body that the joint solver moves.
    matrix: Rows[MatrixEntry]
    updates: Rows[Int32]  # The entry that each step of the factorisation changes.
    line_search: Rows[LineSearchBlock]  # One for each block of the system that is being relaxed.
    assembled_contacts: Rows[DirectContact]  # The heavy contact points for which the systems were assembled.
    assembled_blocks: int  # The blocks after this many are added afresh in each step.
    assembled_bodies: int
    all_nodes: Rows[EliminationNode]  # Every block that is solved directly, before it is put into a system.
    spilled: Rows[Int32]  # The heavy contact points for which there was no budget.
    first_blocks: Rows[Int32]  # For each joint, its first block.
    spare_blocks: Rows[JointBlock]  # For measuring a joint between steps.
    spare_bodies: Rows[SolverBody]
