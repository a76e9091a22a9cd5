"""The plan for solving joints, kept until the topology changes, and the rows that it solves."""

from sandbox.jit import Int32, Record, Vec


class Node(Record):
    """A body as a node of the joint graph."""

    first: Int32  # its joints, in `State.incident`
    count: Int32
    island: Int32
    member: Int32


class Island(Record):
    """Dynamic bodies that are joined to each other. Its blocks are direct, then iterated, then plain springs."""

    mass: float
    first_member: int
    end_member: int
    first_block: int
    first_iterated: int
    first_spring: int
    end_block: int
    first_update: int
    first_pin: int
    end_pin: int
    bounded: bool  # has a direct row that is one-sided


class Member(Record):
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
    start_angle: float
    body: int


class Row(Record):
    """One scalar constraint. Its speed is the four Jacobian terms times the two bodies' velocities."""

    linear_a: Vec
    angular_a: float
    linear_b: Vec
    angular_b: float
    error: float  # grows at the row's speed; for a soft row, the bias speed itself
    softness: float  # speed given up per unit of impulse
    impulse: float
    lower: float  # bounds on the impulse, if `bounded`
    upper: float
    bounded: bool
    soft: bool  # a spring or damper, which yields in the relax pass too
    active: bool  # an inactive row keeps its impulse and is left out of the matrix


class JointBlock(Record):
    """Two rows between two members: a hinge's x and y, or a link's length and sideways damper."""

    a: Int32
    b: Int32
    joint: Int32
    kind: Int32
    first_entry: Int32  # its column of the factor, diagonal first
    end_entry: Int32
    unknown: Vec  # the right-hand side, and then the solution
    first: Row
    second: Row
    tension: float  # as an impulse
    arm_a: float  # the lengths of the two lever arms
    arm_b: float
    span: float  # a link's length; 0 for a hinge


class Entry(Record):
    """A 2x2 block of the sparse matrix, in the row of `block`."""

    top: Vec
    bottom: Vec
    block: Int32
    shared: Int32  # which of the two blocks' bodies are the same; 0 for fill-in


class Candidate(Record):
    """A joint while the order of elimination is being chosen."""

    joint: Int32
    first: Int32  # its neighbours, in `State.neighbours`
    degree: Int32
    rank: Int32  # its place in the order, or -1
    mark: Int32
