"""The plan for solving joints, kept until the topology changes, and the rows that it solves."""

from sandbox.jit import Int8, Int32, Record, Vec

UNUSED, FIXED, DAMPER, RANGE, MOTOR, DRIVE, STOP = range(7)
"""A row's duty. It keeps its value at 0; or steadies a taut link; or obeys the joint's limits and spring,
or its motor, or all three; or keeps its value above 0. From `RANGE` on, a row follows `laws`."""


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
    lawful: bool  # has a row that follows `laws`
    can_break: bool
    can_tear: bool  # then it has no tethers, which would carry the load in place of the links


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
    angle: float
    start_angle: float
    body: int


class Row(Record):
    """One scalar constraint. Its speed is the four Jacobian terms times the two bodies' velocities."""

    linear_a: Vec
    angular_a: float
    linear_b: Vec
    angular_b: float
    value: float  # the coordinate, which grows at the row's speed
    softness: float  # speed given up per unit of impulse
    impulse: float
    total: float  # over the step
    pull: float  # its spring gives the impulse pull - damper x speed
    damper: float
    duty: Int8
    mode: Int8
    soft: bool  # a spring or damper, which yields in the relax pass too
    active: bool  # an inactive row keeps its impulse and is left out of the matrix


class JointBlock(Record):
    """Two rows between two members. A joint has one block, or a second for the angle between its bodies."""

    a: Int32
    b: Int32
    joint: Int32
    first_entry: Int32  # its column of the factor, diagonal first
    end_entry: Int32
    kind: Int8
    is_second: bool
    gentle: bool  # its spring is slow enough to be a plain force
    unknown: Vec  # the right-hand side, and then the solution
    first: Row
    second: Row
    steady: Vec  # its impulses before a bounce
    tension: float  # as an impulse
    arm_a: float  # the lengths of the two lever arms
    arm_b: float
    span: float  # a link's length
    stiffness: float
    damping: float


class Entry(Record):
    """A 2x2 block of the sparse matrix, in the row of `block`."""

    top: Vec
    bottom: Vec
    block: Int32
    shared: Int32  # which of the two blocks' bodies are the same; 0 for fill-in


class Candidate(Record):
    """A block while the order of elimination is being chosen. Those of one joint are consecutive."""

    joint: Int32
    first: Int32  # its neighbours, in `State.neighbours`
    degree: Int32
    rank: Int32  # its place in the order, or -1
    mark: Int32
    is_second: bool


class Snap(Record):
    """A joint that breaks, and the force that broke it."""

    joint: int
    force: float
