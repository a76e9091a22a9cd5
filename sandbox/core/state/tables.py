"""The rows that last from step to step. Together they are the whole state of a world."""

from sandbox.jit import Float32, Int8, Int32, Record, Vec, Vec3, Vec32, Zero


class Settings(Record):
    gravity: Vec
    dt: float
    substeps: int
    bounce_threshold: float  # m/s; negative if it follows what presses each pair together
    time: float
    fabric_count: int  # how many have been handed out
    sleep: bool
    sleep_timer: float  # s since the last look for islands that can sleep


EMPTY, STATIC, KINEMATIC, DYNAMIC = range(4)
"""Kinds of body. Row 0 is a static body at the origin, which stands for the world."""

ARRIVING, ARRIVED = 1, 2
"""A kinematic body has its velocity for the next step only; or has just lost it."""

AUTOMATIC_COLOR = -1


class Body(Record):
    position: Vec  # of the origin
    angle: float
    velocity: Vec  # of the centre of mass
    spin: float
    kind: Int32
    first_shape: Int32
    island: Int32  # while it sleeps, a number shared by all that wake with it; else 0
    modified: bool  # added or edited since the last step
    arriving: Int8  # for `move_to`
    fixed_rotation: bool
    is_ball: bool  # one circle about its origin
    previous_position: Vec  # before the last step, for drawing between steps
    previous_angle: float
    force: Vec  # applied during the next step only
    torque: float
    local_center: Vec  # of mass, in the body's frame
    mass: float
    unit_inertia: float  # inertia per unit mass; 0 for a body without shapes, which cannot turn
    drag: float
    angular_drag: float
    gravity_scale: float
    acceleration: Vec32  # mean over the last step
    max_extent: Float32  # from the centre of mass to its farthest point
    sleep_velocity: Float32  # m/s, the fastest that any point has moved since the last look for sleep
    last_sleep_velocity: Float32  # the same, in the period before
    drop_through_time: Float32  # s for which it still falls through one-way shapes
    friction: float
    restitution: float
    surface_speed: float
    rolling_resistance: float
    mask: int  # one bit for each layer it collides with
    layer: Int32
    group: Int32
    fabric_id: Int32  # shared by the particles of one rope, cloth or soft body, which pass through each other
    color: Int32
    sensor: bool
    one_way: bool
    compound: bool  # has more than one hull
    tethered: bool  # part of an undamaged cloth
    next_in_ring: Int32  # the next particle of its soft body, counter-clockwise
    area_ratio: Float32  # in a rim: the area of the body that it stands for, over its own
    rest_position: Vec32  # its place in its cloth or soft body, at rest
    sprite: Int32
    area: float
    scale: float  # of its shapes, against those it was given
    color_source: Int32  # for a fragment: the row of the body whose automatic colour it keeps


OWN_FRICTION, OWN_RESTITUTION, OWN_SURFACE_SPEED, OWN_ROLLING_RESISTANCE, OWN_SENSOR, OWN_ONE_WAY = 1, 2, 4, 8, 16, 32
"""What a shape has of its own, in place of its body's."""


class Shape(Record):
    """A convex hull swollen by `radius`: no sides make a circle, two a capsule or segment, more a polygon."""

    centroid: Vec  # in the body's frame
    radius: float
    outer_radius: Float32  # from the centroid to the farthest vertex
    inner_radius: Float32  # half the radius of the largest circle about the centroid that fits inside
    body: Int32
    next: Int32  # the body's next shape
    first_vertex: Int32
    sides: Int32
    is_box: bool
    overrides: Int8  # which of the following count
    sensor: bool
    one_way: bool
    friction: Float32
    restitution: Float32
    surface_speed: Float32
    rolling_resistance: Float32
    color: Int32
    part: Int32  # its place in `Body.shapes`; the pieces of a chain or a concave polygon share one
    inner_edges: Int32  # a bit for each edge that is a cut through a concave polygon


class Vertex(Record):
    """A corner, counter-clockwise about the centroid and relative to it, and the edge that starts there."""

    point: Vec
    normal: Vec


HINGE, ROD, SPRING, SLIDER, WELD, WHEEL, GEAR, PULLEY, FILTER_JOINT, BEND, DIRECT_CONTACT = range(1, 12)
"""Kinds of joint. Users do not see the last three. An exemption only keeps two bodies from colliding, a bend
stiffens a rope or cloth, and a press is a contact that is solved as a joint."""


class Joint(Record):
    """Its limits, spring and motor act on the coordinate that it leaves free: an angle, a travel or a length."""

    kind: Int32
    a: Int32
    b: Int32
    row_statuses: Int32  # a byte for each row: what it was doing at the end of the last step
    forces: Vec  # along the rows of its first block, in the last substep
    load: float  # N, the size of its mean force over the last step
    collide: bool
    fabric: bool  # of a cloth, or of the rim of a soft body
    by_frequency: bool  # `stiffness` and `damping` are hertz and a damping ratio
    has_motor_speed: bool  # `motor_speed` was given
    pulls_only: bool  # a spring that only pulls
    is_pin: bool  # a hinge that ties a particle to a body
    brace: bool  # a diagonal of a cloth
    width: Float32  # m. A link that has one is a strand, and collides.
    c: Int32  # a bend's third particle
    low: float  # the limits, which may be infinite
    high: float
    anchor_a: Vec  # in each body's frame
    anchor_b: Vec
    rest: float  # where the spring pulls to; a rod's or a pulley's length
    stiffness: float
    damping: float
    tension: float  # N, a fading peak
    motor_speed: float
    max_motor_force: float  # the motor's; infinite unless it was given
    break_force: float
    length_rate: Float32  # m/s at which its length has just been changed, if that took one step
    last_length_rate: Float32  # the same, a step ago
    reference_angle: float
    second_forces: Vec  # along the rows of its second block
    torque: float  # N m on b, the mean over the last step
    ratio: float  # Of a gear or a pulley.
    stiffness_ratio: float  # The stiffness of this link over that of its whole rope or cloth.
    local_axis: Vec  # The line of a slider or a wheel, in a's frame.
    ground_anchor_a: Vec  # The wheels of a pulley, in the world.
    ground_anchor_b: Vec


IN_BLOCK, SENSOR, SOLVED_DIRECTLY, SKIPPED = range(4)
"""The roles of a contact. Most are iterated in blocks of eight. One whose first shape is a sensor only reports.
One that carries a heavy load joins the joint solver. A spare contact of a body in a crowd is not solved at all."""


class Contact(Record):
    """Two shapes that touch or are about to, at one point or two. Lengths are for the start of its step."""

    shape_a: Int32
    shape_b: Int32
    a: Int32  # bodies
    b: Int32
    normal: Vec32  # from a to b
    friction: Float32
    span: Float32  # from the first (deeper) point to the second, along the tangent
    anchor_a: Vec32  # from each centre of mass to the first point
    anchor_b: Vec32
    separation: Float32  # negative when they overlap
    second_separation: Float32
    force: Float32  # N in the last substep; the next step starts from these
    second_force: Float32
    friction_force: Float32
    impulse: Float32  # N s along the normal over the whole step, impacts included
    restitution: Float32
    tangent_speed: Float32  # m/s at which the two surfaces slide past each other by themselves
    normal_surface_speed: Zero  # The speed at which the surfaces close by themselves. Only 3D has it.
    rolling_resistance: Float32  # m: the most torque that resists rolling, per newton of load
    rolling_torque: Float32
    fabric_part: Int32  # The link of a fabric that the contact is on, or 0. In 3D it is a `FabricContact.key`.
    point_count: Int8  # 0 if they do not push
    touching: bool
    role: Int8
    compound: bool  # its bodies may have other contacts with each other


WAS, DURING, NOW, HIT, BROKE = 1, 2, 4, 8, 16
"""What an event says of two shapes: they touched before the step, in it, and after it; they hit; a joint broke."""


class Event(Record):
    """A change between two shapes during the last step."""

    point: Vec  # these five are for a hit
    normal: Vec32
    speed: Float32
    impulse: Float32  # or the force that broke a joint
    a: Int32  # bodies
    b: Int32
    sensor: Int32  # the part of a that senses, plus one; or 0
    flags: Int32


class Face(Record):
    """A triangle of a cloth or soft body, for drawing and picking, and in 3D for the wind."""

    a: Int32
    b: Int32
    c: Int32
    hems: Int32  # a bit for each of ab, bc and ca that is an edge of the cloth


class SoftBodyRecord(Record):
    """A soft body."""

    first: Int32
    count: Int32
    area: float  # inside its rim, at rest
    hertz: float
    damping_ratio: float
    pressure: float  # N/m, in the last substep


WIND, DRAG, ATTRACTOR, VORTEX, WATER, FUNCTION = range(1, 7)
"""Kinds of field."""

BOX_REGION, CIRCLE_REGION = 1, 2


class Field(Record):
    """`physics.fields` says what the values mean for each kind."""

    kind: Int32
    region: Int32
    vector: Vec3
    strength: float
    parameter: float
    falloff: int
    region_center: Vec3  # of the region
    region_half_size: Vec3
    rotation: Vec


class Grab(Record):
    body: Int32
    anchor: Vec  # in the body's frame
    target: Vec
    previous_target: Vec
    force: Vec
    angle: float
    turns: bool  # it holds the body at that angle


class Character(Record):
    """`physics.character` describes the settings."""

    body: Int32
    ground: Int32  # what it stood on when it was last moved, or 0
    carried: Vec  # the velocity of the last ground
    normal: Vec  # of the line along which it was last sent; straight up in the air
    speed: float  # m/s over the ground that it should have after the step
    expected_velocity: Vec  # that it should have after the step, if nothing is in its way
    given_velocity: Vec  # that it was left with when it was last steered
    steered_at: float  # the world's time then
    on_riser: bool  # part of the way up or down the steep face of a step
    coyote: float  # s left in which it may jump
    buffered: float  # s left in which a press counts
    held: bool  # the jump key
    rising: bool  # in a jump that can be cut short
    run_speed: float
    time_to_speed: float
    air_control: float
    jump_height: float
    time_to_apex: float
    short_jump: float
    coyote_time: float
    jump_buffer: float
    max_slope: float
    step_height: float


class Sprite(Record):
    body: Int32
    image: Int32
    size: Vec  # a negative width mirrors it
    center: Vec
    smooth: bool
