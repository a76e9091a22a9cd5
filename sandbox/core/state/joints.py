"""The working space of the joint solver.

`JointGraph` sorts the joints into islands, and chooses how each is solved. `DirectContacts` adds the contacts that are
solved as joints. `JointSolver` holds both as rows, which are scalar constraints, in blocks of two. Blocks that share
bodies form a system, which is solved *directly*: exactly and all at once, by a sparse factorisation. `Ordering` keeps
that factorisation sparse. What would cost too much to solve directly is *iterated*, one block after another.
"""

from sandbox.jit import Float32, Int8, Int32, Record, Rows, Struct, Vec

ABSENT, IDLE, DIRECT, ITERATED, EXPLICIT, LINK_CANDIDATE, IN_LANE, HINGE_LANE = range(8)
"""The values of `JointGraph.methods`, which say how each joint is solved.

- `ABSENT`: the row is free, or the joint has broken in this step.
- `IDLE`: there is nothing to solve, as when no awake dynamic body is on the joint.
- `DIRECT`: the joint is part of a system that is solved exactly.
- `ITERATED`: the joint is iterated, one block at a time.
- `EXPLICIT`: the joint is a spring that is slow enough to be applied as a plain force.
- `LINK_CANDIDATE`: the joint is a link that is iterated eight at a time.
- `IN_LANE`: the joint is a bend in 3D, and is iterated eight at a time.
- `HINGE_LANE`: the joint is iterated eight at a time. In 2D it is a plain hinge, and in 3D a joint of a ragdoll.
"""


class JointNode(Record):
    """A body as a node of the joint graph."""

    first: Int32  # The start of the body's joints in `JointGraph.incident`.
    count: Int32  # The number of the body's joints.
    island: Int32  # The index in `JointGraph.islands`, or 0.
    solver_body: Int32  # The index in `JointSolver.bodies`, or 0.
    system: Int32  # The index in `JointSolver.systems`, or 0.
    first_node: Int32  # At the root of a system being assembled, one more than its first index in `all_nodes`.
    parent: Int32  # The next body on the way to that root, in a union-find search.
    head: Int32  # The head of the body's list in `Ordering.adjacency`, while a system is being ordered.
    is_jointed: bool  # Some joint of the body can push it, which a filter joint cannot.


class JointIsland(Record):
    """A set of awake dynamic bodies that are connected by joints."""

    mass: float  # The total mass of the bodies.
    max_mass: float  # The mass of the heaviest body.
    first_pin: int  # The start of the island's range of `JointGraph.pins`.
    end_pin: int
    worst_block: int  # One more than the index of the block that most exceeds its break force, or 0.
    worst_overload: float  # The force of that block, divided by its break force.
    is_direct: bool  # The island is solved directly. In 3D, this says only that it has no cloth.
    can_tear: bool  # Some link of a cloth or soft body in the island has a break force.


class BrokenJoint(Record):
    """A joint that breaks, and the force that broke it."""

    joint: int
    force: float  # In newtons.


class JointGraph(Struct):
    """The joints that meet at each body, the islands that they form, and how each joint is solved."""

    is_current: bool  # The graph matches the tables. `joints_changed` clears this.
    nodes: Rows[JointNode]  # One for each body.
    incident: Rows[Int32]  # The joints of each body, one body after another.
    methods: Rows[Int8]  # For each joint, how it is solved: `DIRECT`, `ITERATED` and so on.
    link_colliders: Rows[Int32]  # The links that collide, which are the joints that have a `width`.
    islands: Rows[JointIsland]  # Row 0 is blank, and stands for no island.
    pins: Rows[Int32]  # The non-dynamic particles of cloth, one island after another.
    island_bodies: Rows[Int32]  # The bodies of the island that is being built.
    island_joints: Rows[Int32]  # The joints of that island.
    can_break: bool  # Some joint has a break force.
    broken: Rows[BrokenJoint]  # The joints that break in this step.


FLAT, ROUND, ON_LINK, ROLLING = range(4)
"""The values of `DirectContact.form`.

- `FLAT`: at least one shape has vertices. The normal stays fixed for the step.
- `ROUND`: both shapes are circles. The normal is measured again in each substep.
- `ON_LINK`: a corner or a circle touches a link collider. The normal is measured again in each substep.
- `ROLLING`: the entry is no point, but the rolling resistance of the entry before it.
"""

MAX_LINK_CONTACTS = 250_000
"""The maximum number of contact points on link colliders. A step that finds more fails.

Each is solved as a joint, and so costs many times as much as an ordinary contact.
"""


class DirectContact(Record):
    """One point of a contact that is solved as a joint."""

    contact: Int32  # The index in `state.narrow_phase.contacts`.
    block: Int32  # The index in `JointSolver.blocks`.
    a: Int32  # The first body.
    b: Int32  # The second body. On a link, the particle at its start.
    c: Int32  # On a link, the particle at its end. Otherwise 0.
    point_index: Int8  # Which of the contact's points this is: 0 or 1.
    form: Int8  # `FLAT`, `ROUND`, `ON_LINK` or `ROLLING`.
    movable: Int8  # A bit for each of a, b and c that the solver can move.
    has_second_point: bool  # The next entry is the second point of the same contact.
    anchor_a: Vec  # The offset from a's centre of mass to the point, or unless `FLAT`, to the centre of its rounding.
    anchor_b: Vec  # The offset from b's centre of mass, defined like `anchor_a`. A link does not use it.
    radius_a: float  # The radius of a's shape.
    radius_b: float  # The radius of b's shape, or half the width of the link.
    side: float  # On a link, 1 if body a is kept to the right of the line from b to c, and otherwise -1.
    compliance: float  # The speed that the contact yields per unit of impulse, in 1/kg.
    max_mass: float  # The mass of the heaviest body that may bear on the contact.


class LoadNode(Record):
    """A body in the search for load paths, which lead from a heavy body through light ones to a support."""

    mass: Float32  # The mass with which the body pushes: its own, or that of the heaviest body joined to it.
    contact_count: Int32  # The number of the body's contacts.
    load_mass: Float32  # The mass that bears on the body.
    speed: Float32  # The maximum closing speed of the contacts between `source` and the body, in m/s.
    source: Int32  # The heavy body from which the load comes.
    depth: Int8  # The number of contacts between `source` and the body, or 0 if nothing heavier bears on it.
    is_on_path: bool  # The body passes a heavy load on to something that will not yield.
    is_light: bool  # The body has a direct contact that is stiff for the sake of a heavier body.
    direct_contact_count: Int8  # The number of the body's contacts that are solved directly.


class LoadEdge(Record):
    """A contact between bodies `a` and `b`, through which a load may pass."""

    a: Int32
    b: Int32
    contact: Int32


class DirectContacts(Struct):
    """The contacts that are solved as joints, and the working space for choosing them. Only 2D has any."""

    points: Rows[DirectContact]
    heavy_count: int  # The number of `points`, from the front, that join the direct solve. The rest are iterated.
    on_links: Rows[DirectContact]  # The points that the narrow phase found on link colliders.
    loads: Rows[LoadNode]  # One for each body.
    load_edges: Rows[LoadEdge]
    candidates: Rows[int]  # A heap of the contacts that carry a heavy load.
    chosen: Rows[bool]  # For each contact, whether it joins the direct solve. This is empty if none does.


class EliminationNode(Record):
    """A block, while the order of elimination is being chosen. Two blocks are neighbours if they share a body."""

    joint: Int32  # The block's joint, or 0 for a direct contact.
    direct_contact: Int32  # The index in `DirectContacts.points`, if `joint` is 0.
    a: Int32  # The first of up to three bodies. A body that cannot be moved is given as 0.
    b: Int32
    c: Int32
    next: Int32  # One more than the index in `JointSolver.all_nodes` of the system's next node, or 0.
    first: Int32  # The start of the node's neighbours in `Ordering.neighbors`.
    degree: Int32  # The number of those neighbours.
    rank: Int32  # The node's position in the order, or -1 until it is eliminated.
    mark: Int32  # A stamp that keeps the node from being added twice to one list of neighbours.
    part: Int8  # Which of its joint's blocks this is, counted from 0.


class Adjacency(Record):
    """An item in the linked list of the elimination nodes that act on one body."""

    node: Int32  # The index in `Ordering.nodes`.
    next: Int32  # The next item, or 0.


class Ordering(Struct):
    """The working space for choosing the order in which one system's blocks are eliminated."""

    follows_chain: bool  # Among nodes of equal degree, the one that was queued last goes first.
    nodes: Rows[EliminationNode]
    adjacency: Rows[Adjacency]
    neighbors: Rows[Int32]  # The lists of neighbours of all the nodes, one after another.
    heap: Rows[int]  # The nodes, with the lowest degree first.
    order: Rows[Int32]  # The result: indices of `nodes`, the first to be eliminated first.


UNUSED, FIXED, DAMPER, FRICTION, LIMITED, MOTORIZED, UNILATERAL, MOTOR_ONLY = range(8)
"""The values of `Row.row_type`.

- `UNUSED`: the row does nothing.
- `FIXED`: the row keeps its value at 0.
- `DAMPER`: the row damps the sideways vibration of a taut link. See `joints.damping`.
- `FRICTION`: the row resists sliding or rolling at a contact.

The types from `LIMITED` on are *bounded*: their impulse follows the rules of `joints.row_bounds`.

- `LIMITED`: the row obeys the joint's limits and spring.
- `MOTORIZED`: the row obeys the joint's limits, spring and motor.
- `UNILATERAL`: the row keeps its value at or above 0, as a contact does.
- `MOTOR_ONLY`: the row obeys only the joint's motor.
"""


class Row(Record):
    """One scalar constraint between two bodies, which is one row of the Jacobian.

    The first four fields are the Jacobian. The row's *speed* is their product with the velocities of the bodies.
    """

    linear_a: Vec
    angular_a: float
    linear_b: Vec
    angular_b: float
    value: float  # The coordinate or error that the row measures. For friction or a damper, the target speed.
    softness: float  # The speed that the row yields per unit of impulse. It is added to the matrix's diagonal.
    impulse: float  # The accumulated impulse of this substep.
    total_impulse: float  # The sum of the impulses of the earlier substeps of this step.
    spring_impulse: float  # The spring's impulse at zero speed.
    spring_damping: float  # The impulse that the spring loses per unit of speed.
    surface_speed: float  # A speed that is subtracted from the row's, as when a winch pays out rope.
    low_room: float  # A bounded row's room above its lower limit. See `joints.row_bounds.room_for`.
    high_room: float  # Its room below its upper limit.
    motor_speed: float  # The target speed of a bounded row's motor.
    max_motor_impulse: float  # The maximum impulse of that motor in one substep, or 0 if there is no motor.
    max_friction: float  # The maximum impulse of a friction row.
    compliance: Float32  # The extra softness of a motor whose status was not found within the allowed solves.
    row_type: Int8  # `FIXED`, `LIMITED` and so on.
    status: Int8  # The active-set status of a bounded row: which limit or motor holds. See `joints.row_bounds`.
    soft: bool  # The row acts as a spring or damper, so it yields in the relax pass too.
    active: bool  # The row is solved for. An inactive row has a known impulse, and is left out of the matrix.


class SolverBody(Record):
    """A body as the joint solver sees it. It is in float64, so that large opposing impulses cancel cleanly."""

    velocity: Vec
    spin: float  # The angular velocity.
    inverse_mass: float
    inverse_inertia: float  # The inverse of the body's own inertia plus the inertia that tension adds.
    own_inverse_inertia: float  # The inverse of the body's own inertia.
    added_inertia: float  # The inertia that keeps a taut chain stable, while `joints.damping` adds it up.
    body: Int32  # The row of `state.bodies`.
    rests_on_heavier: bool  # The particle touches something heavier or immovable, as a rope does on a peg.


class SolverPose(Record):
    """Where a solver body is. Only the writing of rows needs this, so it is kept out of the way of the solves."""

    center: Vec  # The present position of the centre of mass.
    rotation: Vec  # The cosine and sine of `angle`.
    start_rotation: Vec  # The cosine and sine of `start_angle`.
    local_center: Vec  # The point about which the body rotates, in its own frame.
    angle: float  # The present angle.
    start_angle: float  # The angle at the start of the step.
    can_move: bool  # Impulses change the body's velocity.
    can_rotate: bool  # Impulses change the body's spin.


class JointBlock(Record):
    """Two rows that act on the same bodies. A joint has up to three blocks, and a direct contact has one.

    In 2D, a second block usually holds the angle between the bodies. Unlike other blocks, this record has no lanes.
    """

    a: Int32  # The first body, as an index in `JointSolver.bodies`.
    b: Int32  # The second body.
    c: Int32  # A third body, or 0. With one, the second end of the rows lies between b and c.
    joint: Int32  # The block's joint, or 0 for a direct contact.
    direct_contact: Int32  # The index in `DirectContacts.points`, for a direct contact.
    system: Int32  # The index in `JointSolver.systems`, or 0 if the block is not solved directly.
    kind: Int8  # The `Joint.kind`, or `DIRECT_CONTACT`.
    part: Int8  # Which of its joint's blocks this is, counted from 0. Only 3D has a third.
    is_second: bool  # The block is the second of its joint.
    has_explicit_spring: bool  # The joint's spring is slow enough to be applied as a plain force.
    is_muscle: bool  # The first row has an implicit spring with a maximum force. See `joints.muscles`.
    muscle_status: Int8  # Whether that spring gives its maximum.
    fraction: float  # The fraction of the way from b to c at which the second end lies.
    compliance: float  # The speed that a direct contact or a link of cloth yields per unit of impulse.
    unknown: Vec  # The block's part of the solution. Between the two substitutions, it is an intermediate result.
    first: Row
    second: Row
    saved_impulses: Vec  # The impulses of the two rows, set aside during a bounce.
    tension: float  # The recent peak of the tension, as an impulse over one substep.
    max_tension: float  # The tension above which the damping is too weak, and the pass must be solved again.
    spin_margin: float  # The tension at which a body would rock by one radian in a substep, without damping.
    pair_mass: float  # The reduced mass of bodies a and b.
    peg_momentum: float  # The sideways momentum that the damper of a link on a peg keeps. It is 0 off pegs.
    peg_softness: float  # The softness of that damper when the momentum was noted.
    anchor_length_a: float  # The distance from a's centre of mass to its anchor.
    anchor_length_b: float  # The distance from b's centre of mass to its anchor.
    length: float  # The length of a rod or a spring, but at least its rest length.
    stiffness: float  # The spring's stiffness, in N/m or N·m/rad, however the user gave it.
    damping: float  # The spring's damping, in N·s/m or N·m·s/rad.
    max_spring_impulse: float  # The maximum impulse of a muscle in one substep.
    full_spring_impulse: float  # The `Row.spring_impulse` that a muscle would have without that maximum.
    full_spring_damping: float  # The `Row.spring_damping` that it would have.


class JointSystem(Record):
    """A set of blocks that are connected through their bodies, and are factorised and solved together."""

    first_body: int  # The start of the system's range of `JointSolver.bodies`.
    end_body: int
    first_block: int  # The start of the system's range of `JointSolver.blocks`.
    end_block: int
    first_bounded: int  # The first block that has a bounded row, or else `end_block`. Every direct contact counts.
    first_entry: int  # The start of the system's range of `JointSolver.matrix`.
    end_entry: int
    has_contacts: bool  # Some block is a direct contact.
    has_dampers: bool  # Some block is a link, and so has a damper.
    has_large_error: bool  # Some row is so far from satisfied that the energy of correcting it must be limited.
    has_tension_jumped: bool  # The last solve left some block above its `max_tension`.
    is_chain: bool  # The blocks are plain hinges and rods, in the order in which they lie one after another.
    uses_links: bool  # The system is a chain, and in this step its `ChainLink`s are solved in place of its blocks.
    may_bounce: bool  # A contact with restitution touches the system in this step. Only a chain reads and clears this.


class MatrixColumn(Record):
    """The column of the sparse matrix that belongs to one block, with its 2x2 entry on the diagonal."""

    top: Vec  # The upper row of the block's entry in D⁻¹.
    bottom: Vec  # The lower row of that entry.
    first_entry: Int32  # The start of the range of `JointSolver.matrix` that lies below the diagonal entry.
    end_entry: Int32
    first_in_row: Int32  # The head of the linked list of the entries to the left of the diagonal entry, or -1.


class MatrixEntry(Record):
    """A 2x2 entry below the diagonal of the sparse matrix, which couples two blocks."""

    top: Vec  # The upper row of the entry in L.
    bottom: Vec  # The lower row of the entry in L.
    unscaled_top: Vec  # The upper row of the entry in the product L D.
    unscaled_bottom: Vec  # The lower row of the entry in the product L D.
    row: Int32  # The block in whose matrix row the entry lies.
    column: Int32  # The block in whose column the entry lies.
    next_in_row: Int32  # The next entry in the list that starts at `MatrixColumn.first_in_row`, or -1.
    shared: Int32  # A bit for each way in which the two blocks share a body. It is 0 for fill-in.
    first_update: Int32  # The start of the entry's range of `JointSolver.updates`: one for each entry below it.
    end_update: Int32


class ChainLink(Record):
    """A hinge or a rod of a 2D chain, with what a solve needs. Body b of one link is body a of the next."""

    a: Int32  # The first body, as an index in `JointSolver.bodies`.
    b: Int32
    is_rod: bool  # The link's rows lie along and across `axis`. Those of a hinge lie along the world's axes.
    is_reversed: bool  # Body a is the second body of the link's joint.
    max_tension: float  # The same as `JointBlock.max_tension`.
    softness: float  # The speed that a rigid row yields per unit of impulse.
    damper_softness: float  # The softness of a rod's second row, or 0 if the rod needs no damper.
    axis: Vec  # The direction of a rod, from a to b.
    anchor_a: Vec  # The vector from a's centre of mass to its anchor, along the world's axes.
    anchor_b: Vec
    error: Vec  # The position errors of the two rows, clamped to what one substep corrects.
    impulse: Vec  # The accumulated impulses of the two rows in this substep.
    total_impulse: Vec  # The sum of the impulses of the earlier substeps of this step.
    carry_top: Vec  # The upper row of the entry of -L that couples the link to the one before.
    carry_bottom: Vec
    pivot_top: Vec  # The upper row of the link's entry in D⁻¹.
    pivot_bottom: Vec
    unknown: Vec  # The result of the forward substitution, times D⁻¹.


class LinkSource(Record):
    """The values from which a `ChainLink` is measured and damped. Those without a comment are as in `JointBlock`."""

    anchor_a: Vec  # The vector from a's centre of mass to its anchor, in a's frame.
    anchor_b: Vec
    rest: float  # The length that a rod holds.
    length: float
    anchor_length_a: float
    anchor_length_b: float
    tension: float
    spin_margin: float
    pair_mass: float


class LineSearchBlock(Record):
    """What a relax pass did to the two rows of a block, kept so that the change can be scaled back."""

    impulses: Vec  # The impulses before the pass.
    change: Vec  # The change of the impulses in the pass.
    speeds: Vec  # The speeds of the rows after the pass.


class JointSolver(Struct):
    """The rows of the joints, and the sparse systems in which they are solved."""

    is_current: bool  # The systems match the joint graph.
    systems: Rows[JointSystem]  # Row 0 is empty, and stands for no system.
    bodies: Rows[SolverBody]
    poses: Rows[SolverPose]  # One for each of `bodies`.
    blocks: Rows[JointBlock]  # First the blocks of the systems, then the explicit springs, then the iterated blocks.
    first_spring: int  # The index in `blocks` of the first explicit spring.
    first_iterated: int  # The index in `blocks` of the first iterated block.
    has_explicit_springs: bool  # Some block has an explicit spring.
    is_biased: bool  # The pass that is running is the biased pass. The threads read this.
    meets_contacts: bool  # Some contact of this step or a liquid may touch a body that the joint solver moves.
    columns: Rows[MatrixColumn]  # One for each block of a system.
    matrix: Rows[MatrixEntry]  # The entries below the diagonals of all the systems' matrices, column by column.
    updates: Rows[Int32]  # The entry that each step of the factorisation changes.
    links: Rows[ChainLink]  # One for each block of a system. Only those of chains are used.
    link_sources: Rows[LinkSource]  # One for each of `links`.
    line_search: Rows[LineSearchBlock]  # One for each block of a system.
    assembled_contacts: Rows[DirectContact]  # The heavy contact points for which the systems were assembled.
    assembled_blocks: int  # The number of `blocks` that are kept. The rest are added again in each step.
    assembled_bodies: int  # The number of `bodies` that are kept.
    all_nodes: Rows[EliminationNode]  # Every block that is solved directly, before it is put into a system.
    over_budget_contacts: Rows[
        Int32
    ]  # The heavy contact points that are iterated, because a direct solve would cost too much.
    first_blocks: Rows[Int32]  # For each joint, the index of its first block.
    spare_blocks: Rows[JointBlock]  # A temporary block, for measuring a joint between steps.
    spare_poses: Rows[SolverPose]  # The poses of that block's bodies.
