"""The records that last from step to step. Together they are the whole state of a world.

These are the 2D forms, and `records3d` extends them to 3D. The package's docstring lists the conventions.
"""

from sandbox.core.state.liquid import LiquidSettings
from sandbox.jit import Float32, Int8, Int32, Record, Vec, Vec3, Vec32, Zero


class Settings(Record):
    """The settings of a world, and its clock."""

    gravity: Vec  # The acceleration of gravity, in m/s².
    dt: float  # The length of a step, in seconds.
    substeps: int  # The number of substeps in a step.
    bounce_threshold: float  # The speed below which a hit does not bounce, in m/s. Negative means automatic.
    time: float  # The simulated time so far, in seconds.
    fabric_count: int  # The number of fabrics ever made, which is the last `Body.fabric_id` issued.
    unused_vertices: int  # The number of rows of `state.vertices` that removed shapes have left behind.
    sleep: bool  # Bodies that come to rest may fall asleep.
    uses_ground_friction: bool  # Some body has, or once had, a `ground_friction`.
    sleep_timer: float  # The time since the last check for islands that can sleep, in seconds.
    liquid: LiquidSettings


EMPTY, STATIC, KINEMATIC, DYNAMIC = range(4)
"""The values of `Body.kind`, which Box2D calls the body type.

- `EMPTY`: the row is free, or the body is disabled. The shapes of a disabled body have 0 as their `Shape.body`.
- `STATIC`: the simulation never moves the body. Row 0 is a static body at the origin, which stands for the world.
- `KINEMATIC`: the body moves at the velocity that the user gives it, and nothing can push it.
- `DYNAMIC`: forces, contacts and joints move the body.
"""

ARRIVING, ARRIVED = 1, 2
"""The values of `Body.arriving`, which is otherwise 0.

- `ARRIVING`: `move_to` has given a kinematic body a velocity that lasts for the next step only.
- `ARRIVED`: that step has just been taken, and the body has stopped.
"""

AUTOMATIC_COLOR = -1
"""The value of a `color` field when the user has chosen no colour."""


class Body(Record):
    """A rigid body, or one particle of a fabric.

    The fields that every step touches come first, so that they share a few cache lines.
    """

    position: Vec  # The position of the body's origin, which need not be its centre of mass.
    angle: float  # The rotation, counter-clockwise.
    velocity: Vec  # The velocity of the centre of mass.
    spin: float  # The angular velocity, in rad/s.
    kind: Int32  # `STATIC`, `KINEMATIC` or `DYNAMIC`.
    first_shape: Int32  # The head of the body's list of shapes, which continues through `Shape.next`.
    island: Int32  # The number of the sleeping island, whose bodies all wake together. It is 0 while awake.
    modified: bool  # The body has been added or edited since the last step.
    arriving: Int8  # `ARRIVING`, `ARRIVED` or 0.
    fixed_rotation: bool  # Nothing can rotate the body.
    is_ball: bool  # The body is one circle centred on its origin, so collision can ignore its angle.
    previous_position: Vec  # The position before the last step, for drawing between steps.
    previous_angle: float
    force: Vec  # The force on the centre of mass. It acts during the next step only, as does `torque`.
    torque: float
    local_center: Vec  # The centre of mass, in the body's frame.
    mass: float
    unit_inertia: float  # The moment of inertia per kilogram, in m². Without shapes it is 0: the body cannot rotate.
    drag: float  # The linear damping, in 1/s.
    angular_drag: float  # The angular damping, in 1/s.
    gravity_scale: float  # The factor by which the world's gravity is multiplied for this body.
    acceleration: Vec32  # The mean acceleration over the last step.
    max_extent: Float32  # The distance from the centre of mass to the body's farthest point.
    sleep_velocity: Float32  # The peak speed of any point of the body since the last check for sleep, in m/s.
    last_sleep_velocity: Float32  # The peak speed in the period before that check.
    drop_through_time: Float32  # The time for which the body still falls through one-way shapes, in seconds.
    friction: float  # The coefficient of friction. A shape can override this and the next three fields.
    restitution: float  # The bounciness. Above 1, the body is a bumper.
    surface_speed: float  # The tangent speed of the surface, as of a conveyor belt, in m/s.
    rolling_resistance: float  # The coefficient of rolling resistance, which has no unit.
    mask: int  # A bit for each layer that the body collides with.
    layer: Int32  # The collision layer that the body is in, as a row of `state.layers`.
    group: Int32  # The collision group. Bodies that share a non-zero group do not collide.
    fabric_id: Int32  # The number of the particle's fabric, or 0. Particles of one fabric pass through each other.
    color: Int32  # The colour as 0xRRGGBB, or `AUTOMATIC_COLOR`.
    sensor: bool  # The shapes report overlaps, and push nothing.
    one_way: bool  # The shapes are solid only from the body's +y side.
    compound: bool  # The body has more than one `Shape` row.
    tethered: bool  # The particle is part of an undamaged cloth with rigid links, so tethers may hold it.
    next_in_ring: Int32  # The next particle of a soft body's boundary ring, counter-clockwise, or 0.
    area_ratio: Float32  # For buoyancy, the soft body's area per particle, divided by this particle's area.
    rest_position: Vec32  # The position of a particle within its cloth or soft body, when that is undeformed.
    sprite: Int32  # The body's row of `state.sprites`, or 0.
    area: float  # The total area of the shapes, in m². In 3D it is their volume, in m³.
    scale: float  # The size of the shapes, relative to the shapes that the user gave.
    color_source: Int32  # For a fragment, the broken body whose automatic colour it keeps. Otherwise 0.
    ground_torque: Float32  # The torque of ground friction in the last substep, which warm starts the next step.
    ground_force: Vec32  # The force of ground friction in the last substep.
    ground_friction: float  # The coefficient of friction with the floor of a world that is seen from above.
    disabled_kind: Int8  # The `kind` that a disabled body gets back when it is enabled. An enabled body has 0.
    detects_sensors: bool  # The body's sensors also report other sensors.


OWN_FRICTION, OWN_RESTITUTION, OWN_SURFACE_SPEED, OWN_ROLLING_RESISTANCE, OWN_SENSOR, OWN_ONE_WAY = 1, 2, 4, 8, 16, 32
"""The bits of `Shape.overrides`. Each says that the shape's own value of one field replaces its body's."""


class Shape(Record):
    """A convex piece of a body: the convex hull of some vertices, inflated by `radius`.

    A circle has no vertices, a capsule or a segment has two, and a polygon has more. A chain or a concave polygon is
    stored as several rows.
    """

    centroid: Vec  # The centroid, in the body's frame.
    radius: float  # The radius of a circle or a capsule, or the rounding of a polygon.
    outer_radius: Float32  # The distance from the centroid to the farthest vertex.
    inner_radius: Float32  # Half the radius of the largest circle about the centroid that fits inside.
    body: Int32
    next: Int32  # The body's next shape, or 0.
    first_vertex: Int32  # The shape's first row of `state.vertices`.
    sides: Int32  # The number of vertices, which is also the number of edges.
    is_box: bool  # The shape is a rectangle, for which collision has a faster path.
    overrides: Int8  # The `OWN_...` bits, which say which of the next six fields replace the body's.
    sensor: bool
    one_way: bool
    friction: Float32
    restitution: Float32
    surface_speed: Float32
    rolling_resistance: Float32
    color: Int32  # The colour as 0xRRGGBB, or `AUTOMATIC_COLOR` for the body's.
    part: Int32  # The index in the public `Body.shapes`. The pieces of a chain or concave polygon share one.
    inner_edges: Int32  # A bit for each edge that is a cut through a concave polygon, and so is no surface.


class Vertex(Record):
    """A corner of a shape, and the edge that starts there. The vertices of a shape run counter-clockwise."""

    point: Vec  # The offset from the shape's centroid.
    normal: Vec  # The outward unit normal of the edge.


HINGE, ROD, SPRING, SLIDER, WELD, WHEEL, GEAR, PULLEY, FILTER_JOINT, BEND, DIRECT_CONTACT = range(1, 12)
"""The values of `Joint.kind`. A free row has 0.

- `HINGE`: a revolute joint, which holds a point of each body together.
- `ROD`: a distance joint, which keeps two anchors at a fixed distance, or within a range.
- `SPRING`: a damped spring between two anchors.
- `SLIDER`: a prismatic joint, which keeps a point of b on a line of a, and their angle fixed.
- `WELD`: a joint that holds both a point and the angle.
- `WHEEL`: a slider that lets b rotate, and whose motor drives that rotation.
- `GEAR`: a joint that makes b rotate `ratio` times as far as a.
- `PULLEY`: a rope that runs from a over two fixed wheels to b.

The last three kinds are internal:

- `FILTER_JOINT`: a joint that only keeps two bodies from colliding. Any joint of a disabled body has this kind too.
- `BEND`: a spring that stiffens a rope or cloth, by drawing particle a to the point midway between b and c.
- `DIRECT_CONTACT`: a contact that is solved as a joint. Only a `JointBlock` has this kind.
"""


class Joint(Record):
    """A constraint between two bodies. One record serves every kind, and each kind ignores the fields it does not need.

    The limits, the spring and the motor act on the joint's *coordinate*, which is what the joint leaves free: the angle
    of a hinge, the translation of a slider, or the length of a rod. For an angle, read torque in place of force.

    The solver treats a joint as one or two blocks of two rows, where a row is one scalar constraint. See `JointBlock`.
    """

    kind: Int32  # `HINGE`, `ROD` and so on.
    a: Int32  # The first body. Body 0 stands for the world.
    b: Int32  # The second body.
    row_statuses: Int32  # A byte for each of the four rows, with its `Row.status` at the end of the last step.
    forces: Vec  # The forces along the first block's rows in the last substep, which warm start the next step.
    load: float  # The magnitude of the mean force over the last step, in newtons.
    collide: bool  # The two bodies may collide with each other.
    in_surface: bool  # The joint is part of a cloth or a soft body. This is False for the links of a rope.
    by_frequency: bool  # `stiffness` holds a frequency in hertz, and `damping` a damping ratio.
    has_motor_speed: bool  # The user has given a `motor_speed`.
    pulls_only: bool  # The spring pulls when stretched, but does not push when compressed.
    is_pin: bool  # The joint is a hinge that ties a particle of a fabric to a body.
    is_shear_link: bool  # The joint is a diagonal link of a cloth, which resists shear.
    width: Float32  # The thickness of a link collider, which is a link that collides. Other joints have 0.
    c: Int32  # The third particle of a bend, or 0.
    low: float  # The lower limit of the coordinate, which may be minus infinity.
    high: float  # The upper limit, which may be infinity. A rigid rod has `low == high`.
    anchor_a: Vec  # The point at which the joint is attached to body a, in a's frame.
    anchor_b: Vec  # The point at which the joint is attached to body b, in b's frame.
    rest: float  # The coordinate at which the spring is relaxed, or the length of a rod or a pulley's rope.
    stiffness: float  # The spring's stiffness, in N/m or N·m/rad, unless `by_frequency`.
    damping: float  # The spring's damping, in N·s/m or N·m·s/rad, unless `by_frequency`.
    tension: float  # The recent peak of the tension, in newtons. It decays, and sets how much a chain is damped.
    motor_speed: float  # The target speed of the motor, in m/s or rad/s.
    max_motor_force: float  # The maximum force of the motor. It is infinite unless the user has given one.
    break_force: float  # The force above which the joint breaks, in newtons. It may be infinite.
    length_rate: Float32  # The user's change to the length or a limit since the last step, divided by `dt`.
    last_length_rate: Float32  # The `length_rate` of the step before.
    reference_angle: float  # The angle of b relative to a that counts as zero.
    second_forces: Vec  # The forces along the second block's rows in the last substep.
    torque: float  # The mean torque on body b over the last step, in N·m.
    ratio: float  # The ratio of a gear or a pulley.
    stiffness_ratio: float  # The stiffness of this link, divided by that of its whole rope or cloth.
    local_axis: Vec  # The direction of the line of a slider or a wheel, in a's frame.
    ground_anchor_a: Vec  # The position in the world of the pulley's wheel on a's side.
    ground_anchor_b: Vec  # The position in the world of the pulley's wheel on b's side.
    max_spring_force: float  # The maximum force of the spring, damping included. It may be infinite.
    disabled_kind: Int8  # The `kind` that the joint gets back once both its bodies are enabled. Otherwise it is 0.
    is_ignored_pair: bool  # The joint is a filter joint that the user has asked for.


IN_BLOCK, SENSOR, SOLVED_DIRECTLY, SKIPPED = range(4)
"""The values of `Contact.role`, which says how a contact is solved.

- `IN_BLOCK`: the contact solver iterates it, in a block of eight. This is the usual case.
- `SENSOR`: its first shape is a sensor, so it is only reported.
- `SOLVED_DIRECTLY`: it carries a heavy load, so the joint solver takes it.
- `SKIPPED`: it is not solved, because one of its bodies already has many deep contacts.
"""


class Contact(Record):
    """Two shapes that touch or are about to, with their manifold of one or two points.

    The first point is the deeper one. Anchors and separations are for the start of the contact's step.
    """

    shape_a: Int32
    shape_b: Int32
    a: Int32  # The body of `shape_a`.
    b: Int32  # The body of `shape_b`.
    normal: Vec32  # The unit normal, which points from a to b.
    friction: Float32  # The coefficient of friction, which is the geometric mean of those of the shapes.
    span: Float32  # The signed distance from the first point to the second, along `perpendicular(normal)`.
    anchor_a: Vec32  # The offset from a's centre of mass to the first point.
    anchor_b: Vec32  # The offset from b's centre of mass to the first point.
    separation: Float32  # The distance between the shapes at the first point. It is negative if they overlap.
    second_separation: Float32  # The separation at the second point.
    force: Float32  # The normal force at the first point in the last substep. The forces warm start the next step.
    second_force: Float32  # The normal force at the second point.
    friction_force: Float32  # The force of friction, for both points together.
    impulse: Float32  # The normal impulse over the whole step, impacts included, in N·s.
    restitution: Float32  # The larger restitution of the two shapes.
    tangent_speed: Float32  # The speed at which the surfaces slide past each other by themselves, as on a conveyor.
    normal_surface_speed: Zero  # The speed at which the surfaces close by themselves. Only 3D has it.
    rolling_resistance: Float32  # The maximum torque that resists rolling, per newton of normal force, in metres.
    rolling_torque: Float32  # The torque that resisted rolling in the last substep.
    fabric_part: Int32  # The link collider that the contact is on, or 0. In 3D it is a `FabricContact.key`.
    manifold: Zero  # The row of the contact's manifold, or 0. Only 3D has it.
    point_count: Int8  # The number of points, or 0 if the shapes do not push on each other.
    touching: bool  # The shapes count as touching, for begin and end events.
    role: Int8  # `IN_BLOCK`, `SENSOR`, `SOLVED_DIRECTLY` or `SKIPPED`.
    compound: bool  # The two bodies may have other contacts with each other.


WAS, DURING, NOW, HIT, BROKE = 1, 2, 4, 8, 16
"""The bits of `Event.flags`.

- `WAS`: the two shapes were touching before the step.
- `DURING`: they touched at some time in the step.
- `NOW`: they are touching after the step.
- `HIT`: they hit each other, faster than the bounce threshold.
- `BROKE`: a joint broke.
"""


class Event(Record):
    """Something that happened during a step: a touch that began or ended, a hit, or a joint that broke."""

    point: Vec  # The point of a hit, in the world.
    normal: Vec32  # The normal of a hit, from a to b.
    speed: Float32  # The approach speed of a hit, in m/s.
    impulse: Float32  # The normal impulse of a hit, in N·s. For a broken joint, the force that broke it.
    a: Int32  # The first body.
    b: Int32  # The second body.
    sensor: Int32  # One more than the `Shape.part` of a's sensor, or 0 if the event is not a sensor's.
    flags: Int32  # `WAS`, `DURING`, `NOW`, `HIT` and `BROKE`. An event with no flags has been cancelled.


class Face(Record):
    """A triangle of a cloth or soft body. It is drawn and picked, and in 3D it also collides and catches the wind."""

    a: Int32  # The particle at the first corner. `b` and `c` are at the others.
    b: Int32
    c: Int32
    border_edges: Int32  # A bit for each of the sides ab, bc and ca that lies on the border of the cloth.


class SoftBodyRecord(Record):
    """A soft body: a ring of particles that keeps its area, and is drawn back to its shape."""

    first: Int32  # The first particle of the ring, which continues through `Body.next_in_ring`.
    count: Int32  # The number of particles.
    area: float  # The area inside the ring at rest, in m².
    hertz: float  # The frequency of the springs that restore the shape.
    damping_ratio: float  # The damping ratio of those springs.
    pressure: float  # The pressure that kept the area in the last substep, in N/m.


WIND, DRAG, ATTRACTOR, VORTEX, WATER, FUNCTION = range(1, 7)
"""The values of `Field.kind`, and what the fields of the record hold for each. A free row has 0.

- `WIND`: air that moves at `vector`, and drags at the rate `strength`. Gusts vary it by the fraction `parameter`.
- `DRAG`: a deceleration of `strength` x speed + `parameter` x speed².
- `ATTRACTOR`: an acceleration of `strength` / distance^`falloff` towards `vector`, softened within `parameter` metres.
- `VORTEX`: an acceleration round the point `vector`, which peaks at `strength` at a radius of `parameter`.
- `WATER`: water below the height `vector.y`, with the density `strength` and the rate of drag `parameter`.
- `FUNCTION`: a Python function of the user's, which kernels ignore.
"""

BOX_REGION, CIRCLE_REGION = 1, 2
"""The values of `Field.region`: a box or cuboid, and a circle or sphere. A field that acts everywhere has 0."""


class Field(Record):
    """A force field. The meaning of `vector`, `strength`, `parameter` and `falloff` depends on `kind`."""

    kind: Int32  # `WIND`, `DRAG` and so on.
    region: Int32  # `BOX_REGION`, `CIRCLE_REGION` or 0.
    vector: Vec3
    strength: float
    parameter: float
    falloff: int
    region_center: Vec3
    region_half_size: Vec3  # The half extents of a box. For a circle, each component is the radius.
    rotation: Vec  # The cosine and sine of the angle of a box.


class Grab(Record):
    """A mouse joint, which pulls a point of a body towards a target."""

    body: Int32
    anchor: Vec  # The point that is held, in the body's frame.
    target: Vec  # The position that the anchor is pulled to, in the world.
    previous_target: Vec  # The target of the last step. The substeps move from this one to `target`.
    force: Vec  # The force in the last substep, which warm starts the next step.
    angle: float  # The target angle of the body.
    holds_angle: bool  # The grab also rotates the body to `angle`.


class Character(Record):
    """The state of a platform game's controller.

    The fields from `run_speed` on are the settings of the public `Character`, which describes them.
    """

    body: Int32
    ground: Int32  # The body that the character stood on when it was last steered, or 0.
    ground_velocity: Vec  # The velocity of the ground that the character last stood on.
    normal: Vec  # The normal of the line along which the character was last sent. In the air it points up.
    speed: float  # The speed over the ground that the character should have after the step, in m/s.
    expected_velocity: Vec  # The velocity that the character should have after the step, if nothing is in its way.
    given_velocity: Vec  # The velocity that the controller left the character with when it last steered.
    steered_at: float  # The world's time when the controller last steered.
    on_riser: bool  # The character is part of the way up or down the steep face of a step.
    coyote_left: float  # The time left in which the character may still jump after leaving the ground, in seconds.
    buffer_left: float  # The time left in which an early press of the jump key still counts, in seconds.
    jump_held: bool  # The jump key is down.
    rising: bool  # The character is in a jump that releasing the key would cut short.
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
    slips: bool


class Sprite(Record):
    """A picture that is drawn in place of a body's shapes."""

    body: Int32
    image: Int32  # The picture's row of `state.images`.
    size: Vec  # The width and height, in metres. A negative width mirrors the picture.
    center: Vec  # The middle of the picture, in the body's frame.
    smooth: bool  # The pixels are interpolated when the picture is scaled.
