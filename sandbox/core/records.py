"""The rows that last from step to step. Together they are the whole state of a world."""

from sandbox.jit import Float32, Int32, Record, Vec, Vec32

EMPTY, STATIC, KINEMATIC, DYNAMIC = range(4)
"""Kinds of body. Row 0 is a static body at the origin, which stands for the world."""

HINGE, ROD, SPRING, EXEMPTION = range(1, 5)
"""Kinds of joint. An exemption holds nothing; it only keeps its two bodies from colliding."""

AUTOMATIC_COLOR = -1


class Settings(Record):
    gravity: Vec
    dt: float
    substeps: int
    time: float
    families: int  # how many have been handed out


class Body(Record):
    position: Vec  # of the origin
    angle: float
    velocity: Vec  # of the centre of mass
    spin: float
    previous_position: Vec  # before the last step, for drawing between steps
    previous_angle: float
    force: Vec  # applied during the next step only
    torque: float
    center: Vec  # of mass, in the body's frame
    mass: float
    gyration: float  # inertia per unit mass; 0 for a particle, which cannot turn
    drag: float
    angular_drag: float
    gravity_scale: float
    friction: float
    restitution: float
    mask: int  # one bit for each layer it collides with
    kind: Int32
    layer: Int32
    group: Int32
    family: Int32  # shared by the particles of one rope or cloth, which do not collide with each other
    first_shape: Int32
    color: Int32
    acceleration: Vec32  # mean over the last step
    fixed_rotation: bool
    arriving: bool  # its velocity comes from `move_to` and lasts one step
    tethered: bool  # part of an undamaged cloth
    rest: Vec32  # its place in that cloth, laid flat
    area: float
    scale: float  # of its shapes, against those it was given


class Shape(Record):
    """A convex hull swollen by `radius`: no sides make a circle, two a capsule or segment, more a polygon."""

    centroid: Vec  # in the body's frame
    radius: float
    reach: Float32  # from the centroid to the farthest vertex
    core: Float32  # half the radius of the largest circle about the centroid that fits inside
    body: Int32
    next: Int32  # the body's next shape
    first_vertex: Int32
    sides: Int32
    is_box: bool
    fresh: bool  # not yet stepped, so contacts that name this row belong to an earlier tenant


class Vertex(Record):
    """A corner, counter-clockwise about the centroid and relative to it, and the edge that starts there."""

    point: Vec
    normal: Vec


class Joint(Record):
    kind: Int32
    a: Int32
    b: Int32
    collide: bool
    fabric: bool  # a link of a cloth, which is always iterated
    slack: bool  # its one-sided row carried nothing at the end of the last step
    by_frequency: bool  # `stiffness` and `damping` are hertz and a damping ratio
    forces: Vec  # N along its two rows, in the last substep
    length: float  # at rest, or the longest allowed
    shortest: float
    anchor_a: Vec  # in each body's frame
    anchor_b: Vec
    stiffness: float
    damping: float
    tension: float  # N, a fading peak
    rest_angle: float
    width: Float32  # m, for drawing; 0 for a hairline


class Face(Record):
    """A triangle of cloth, for drawing."""

    a: Int32
    b: Int32
    c: Int32
    hems: Int32  # a bit for each of ab, bc and ca that is an edge of the cloth


class Grab(Record):
    body: Int32
    anchor: Vec  # in the body's frame
    target: Vec
    previous_target: Vec
    force: Vec


class Contact(Record):
    """Two shapes that touch or are about to, at one point or two. Lengths are for the start of its step."""

    shape_a: Int32
    shape_b: Int32
    a: Int32  # bodies
    b: Int32
    normal: Vec32  # from a to b
    friction: Float32
    span: Float32  # from the first (deeper) point to the second, along the tangent
    arm_a: Vec32  # from each centre of mass to the first point
    arm_b: Vec32
    gap: Float32  # negative when they overlap
    second_gap: Float32
    force: Float32  # N in the last substep; the next step starts from these
    second_force: Float32
    friction_force: Float32
    impulse: Float32  # N s along the normal over the whole step, impacts included
    restitution: Float32
    points: Int32
