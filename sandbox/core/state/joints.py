"""The plan for solving joints, kept until the topology changes, and the rows that it solves."""

from sandbox.jit import Float32, Int8, Int32, Record, ShortVec3, Vec

UNUSED, FIXED, DAMPER, FRICTION, LIMITED, MOTORIZED, UNILATERAL, MOTOR_ONLY = range(8)
"""A row's duty. It keeps its value at 0; or steadies a taut link; or is friction, with a belt's speed as its
value. From `LIMITED` on it follows `laws`: it obeys the joint's limits and spring; or those and its motor; or keeps
its value above 0; or obeys only the motor."""

ABSENT, IDLE, DIRECT, ITERATED, EXPLICIT, LINK_CANDIDATE, IN_LANE, HINGE_LANE = range(8)
"""How a joint is solved. An idle one has no body that moves, and a plain one is only a force."""

FLAT, ROUND, ON_LINK, ROLLING = range(4)
"""What a press is between: a face and anything, two circles, or a link and a corner or circle. The last form is
the rolling resistance of the press before it."""


class JointNode(Record):
    """A body as a node of the joint graph."""

    first: Int32  # its joints, in `State.incident`
    count: Int32
    island: Int32
    solver_body: Int32
    system: Int32
    group: Int32  # while systems are assembled: the first tie of those that it is the root of, plus one
    head: Int32  # while ties are ordered: its list in `State.uses`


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
    kinematic_spin: ShortVec3  # in 3D, the spin of a kinematic body
    rests_on_heavier: bool  # against something heavier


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


class LineSearchBlock(Record):
    """The two rows of a block in a relax pass."""

    impulses: Vec  # before it
    change: Vec  # of the impulses
    speeds: Vec  # after it


class MatrixEntry(Record):
    """A 2x2 block of the sparse matrix, in the row of `block`."""

    top: Vec
    bottom: Vec
    block: Int32
    shared: Int32  # which of the two blocks' bodies are the same; 0 for fill-in


class EliminationNode(Record):
    """A block while the order of elimination is being chosen. A body that cannot be moved is given as 0."""

    joint: Int32  # or 0 for a press
    direct_contact: Int32
    a: Int32
    b: Int32
    c: Int32
    next: Int32
    first: Int32  # its neighbours, in `State.neighbours`
    degree: Int32
    rank: Int32  # its place in the order, or -1
    mark: Int32
    is_second: bool


class Adjacency(Record):
    """A link in a body's list of ties."""

    node: Int32
    next: Int32


class BrokenJoint(Record):
    """A joint that breaks, and the force that broke it."""

    joint: int
    force: float
