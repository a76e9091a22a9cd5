"""The rows that the solver works on. All are derived from the lasting ones."""

from sandbox.jit import Float32, Indices, Int8, Int32, Lanes, Record, Vec, Vec32, WideVec


class Motion(Record):
    """A linear and an angular part, padded to one aligned load: a velocity, a displacement or a factor."""

    linear: Vec32
    angular: Float32
    padding: Float32


class InverseMass(Record):
    linear: Float32
    angular: Float32
    padding: Vec32


class SplitPosition(Record):
    """A centre of mass at the start of the step, as a sum of two float32 parts that lanes can subtract exactly."""

    coarse: Vec32
    fine: Vec32


class PointBlock(Record):
    position: WideVec
    velocity: WideVec


class Sweep(Record):
    """Where a body starts the step, and where collision detection expects it to go."""

    center: Vec  # of mass
    rotation: Vec  # left at (1, 0) for a plain ball, which looks the same at any angle
    velocity: Vec32  # mean over the step
    start_time: Float32  # the time of its last impact; the path holds only from then on
    next_impact_time: Float32  # the time of its next one
    margin: Float32  # extra, for a grab's pull
    first_pair: Int32
    modified: bool  # or edited, so that its shapes have to be described again
    check_tunneling: bool  # may end the step inside something static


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


class Overlap(Record):
    """A deep contact."""

    contact: Int32
    hidden: Float32  # m of its depth that the substeps do not see


class PositionCorrection(Record):
    """How far a body is moved to get it out of deep overlap. Its inverse masses are zero if it is to stay."""

    linear: Vec
    angular: float
    inverse_mass: float
    inverse_inertia: float
    deep_contacts: Int32
    is_deep: bool  # it is dynamic, and has one


class OverlapRow(Record):
    """A contact of a body that is being moved out of deep overlap."""

    a: Int32
    b: Int32
    direction: Vec32
    angular_jacobian_a: Float32
    angular_jacobian_b: Float32
    opening: Float32  # m: what the point should open by; or if negative, the room that it has to close
    impulse: Float32  # kg m


class Edge(Record):
    """A constraint waiting for a lane. A body that cannot be moved is given as 0."""

    a: Int32
    b: Int32
    c: Int32  # only a patch of links has more than two
    d: Int32
    source: Int32
    slot: Int32


class Batch(Record):
    """A run of contacts. See `batches`."""

    first: int  # of its contacts, and of its edges
    end: int
    end_points: int  # in `State.edges`
    first_faces: int
    wave: int
    first_point_block: int
    point_blocks: int
    first_face_block: int
    face_blocks: int
    touch_candidates: int  # how many of `State.doubtful`, from `first` on, are its own


class ContactPoints(Record):
    angular_jacobian_a: Lanes  # the torque of a unit normal impulse
    angular_jacobian_b: Lanes
    base_separation: Lanes  # at the start of the step
    inverse_effective_mass: Lanes  # the normal speed that a unit impulse causes
    separation: Lanes
    impulse: Lanes


class ContactBlock(Record):
    """Eight one-point contacts that share no dynamic body."""

    a: Indices
    b: Indices
    normal: WideVec
    inverse_mass_a: Lanes
    inverse_inertia_a: Lanes
    inverse_mass_b: Lanes
    inverse_inertia_b: Lanes
    first: ContactPoints
    friction: Lanes
    friction_jacobian_a: Lanes
    friction_jacobian_b: Lanes
    friction_mass: Lanes
    tangent_speed: Lanes
    source: Indices
    friction_impulse: Lanes
    total_impulse: Lanes


class FaceBlock(Record):
    """Eight two-point contacts."""

    shared: ContactBlock
    second: ContactPoints
    coupling: Lanes  # the speed at one point that a unit impulse at the other causes


class RollingBlock(Record):
    """The resistance to rolling of one `ContactBlock`."""

    resistance: Lanes
    impulse: Lanes
    block: int


class RotatingFaceContact(Record):
    """A contact on a turning face. Its vectors are as they would be if neither body had yet moved in this step."""

    contact: int
    slot: int  # its lane among the point blocks, or the complement of that among the face blocks
    wall: int  # the body that has the face
    other: int
    side: float  # 1 if the wall is the contact's first body, else -1
    since: float  # the time from which the two are face to face
    up: Vec
    level: float  # of the face along `up`, from the wall's centre of mass
    face: Vec  # where it begins and ends, across `up`
    offset: Vec  # between the centres of mass
    first: Vec  # the centres of the other body's rounded corners, from its centre of mass
    second: Vec
    radius: float


class JointedBounce(Record):
    """A bouncy contact of a jointed body."""

    contact: int
    impulse: float  # of its bounces so far
    count: int  # how often it has bounced in this step


class SavedMotion(Record):
    """A body as it was before a bounce."""

    body: int
    velocity: Motion
    delta_position: Motion


class Patch(Record):
    """Up to four particles and the joints between them; 0 where there is none. See `patches`."""

    a: Int32
    b: Int32
    c: Int32
    d: Int32
    ab: Int32
    cd: Int32
    ac: Int32
    bd: Int32


class Links(Record):
    """One side of eight patches. A missing link has no mass."""

    axis: WideVec
    impulse: Lanes  # positive in tension
    min_impulse: Lanes  # 0 for a link that goes slack
    mass: Lanes
    stretch: Lanes
    offset: WideVec  # between its ends at the start of the step
    length: Lanes
    last_impulse: Lanes  # the impulse at the end of the last step


class PatchBlock(Record):
    """Eight patches that share no dynamic body."""

    a: Indices
    b: Indices
    c: Indices
    d: Indices
    inverse_mass_a: Lanes
    inverse_mass_b: Lanes
    inverse_mass_c: Lanes
    inverse_mass_d: Lanes
    ab: Links
    cd: Links
    ac: Links
    bd: Links


class Springs(Record):
    """How one side of eight patches yields. A rigid link has zeros."""

    bias_rate: Lanes
    compliance: Lanes


class SpringBlock(Record):
    ab: Springs
    cd: Springs
    ac: Springs
    bd: Springs


class HingeEnd(Record):
    body: Indices
    inverse_mass: Lanes
    inverse_inertia: Lanes
    arm: WideVec
    turn: Lanes  # how much of the body's shift the arm has followed
    anchor: WideVec  # the arm in the body's frame


class HingeBlock(Record):
    """Eight hinges that share no dynamic body."""

    a: HingeEnd
    b: HingeEnd
    impulse: WideVec  # on b
    error: WideVec
    offset: WideVec  # between the centres at the start of the step
    total_impulse: WideVec
    last_impulse: WideVec  # the impulse at the end of the last step
    source: Indices


class BoundaryRing(Record):
    """A soft body, ready to solve."""

    soft_body: int
    first: int  # in `State.rim_points`
    end: int
    area: float
    perimeter: float
    inverse_effective_mass: float
    impulse: float


class RingPoint(Record):
    body: int
    mass: float
    rest: Vec
    start: Vec  # from the first particle's place at the start of the step
    position: Vec
    outward: Vec  # the gradient of the area
    shape_error: Vec  # to its place in the pose that fits best
    relative_velocity: Vec  # its velocity against that pose
    push: Vec


class TetherBlock(Record):
    """Eight particles `b`, each kept within `length` of an anchor `a` that does not feel it."""

    a: Indices
    b: Indices
    length: Lanes
    offset: WideVec
    axis: WideVec
    speed_limit: Lanes


class MouseConstraint(Record):
    """A grab, ready to solve."""

    grab: int
    body: int
    anchor: Vec  # at the start of the step
    start: Vec  # the target, from the centre of mass at the start of the step
    travel: Vec  # of the target over the step
    mass: float
    acceleration: float
    impulse: Vec
    angular_impulse: float  # an angular impulse


class SleepNode(Record):
    """A body in the search for islands. All but `parent` count only at the root of an island."""

    parent: Int32
    sleep_velocity: Float32
    last_sleep_velocity: Float32
    supported: bool  # by something that is not dynamic
    falling: bool  # unless it is held
