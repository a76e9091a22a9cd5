"""`State2D`, the memory of a 2D world, and the records that only 2D kernels use."""

from typing import ClassVar

from sandbox.core.state.collision import Cast, QueryState
from sandbox.core.state.liquid import MAX_TOUCHES, LiquidSolver
from sandbox.core.state.motion import Motion
from sandbox.core.state.solver import ContactPoints
from sandbox.core.state.state import State
from sandbox.core.state.tables import Character, Vertex
from sandbox.jit import Indices, Int32, Lanes, Record, Rows, Struct, Vec, WideVec


class ContactBlock(Record):
    """Eight one-point contacts that share no dynamic body, ready to solve."""

    a: Indices  # The first bodies.
    b: Indices  # The second bodies.
    normal: WideVec  # The unit normal, which points from a to b.
    inverse_mass_a: Lanes
    inverse_inertia_a: Lanes
    inverse_mass_b: Lanes
    inverse_inertia_b: Lanes
    first: ContactPoints  # The non-penetration constraint.
    friction: Lanes  # The coefficient of friction.
    friction_jacobian_a: Lanes  # The lever arm of the tangent about a's centre of mass.
    friction_jacobian_b: Lanes  # The lever arm of the tangent about b's centre of mass.
    friction_mass: Lanes  # The effective mass along the tangent.
    tangent_speed: Lanes  # The speed at which the surfaces slide past each other by themselves.
    source: Indices  # The index in `state.narrow_phase.contacts`, or 0 in an unused lane.
    friction_impulse: Lanes  # The accumulated impulse along the tangent in this substep.
    total_impulse: Lanes  # The normal impulse over the step so far, impacts included.


class FaceBlock(Record):
    """Eight two-point contacts, such as those of a box that lies on a face. Both points are solved together."""

    shared: ContactBlock  # The bodies, the friction and the first point.
    second: ContactPoints  # The second point.
    coupling: Lanes  # The speed at one point that a unit impulse at the other causes.


class RollingBlock(Record):
    """The rolling resistance of one `ContactBlock`."""

    resistance: Lanes  # The maximum torque per newton of normal force, in metres.
    impulse: Lanes  # The accumulated angular impulse of this substep.
    block: int  # The index in `ContactSolver2D.point_blocks`.


class Sources(Record):
    """The contacts that colouring has given to one block."""

    contacts: Indices  # The index in `state.narrow_phase.contacts`, or 0 in an unused lane.


class ContactSolver2D(Struct):
    """The contacts, packed into blocks of eight."""

    point_blocks: Rows[ContactBlock]
    central: Rows[bool]  # For each point block, whether all its normals pass through both centres of mass.
    face_blocks: Rows[FaceBlock]
    face_color_ends: Rows[Int32]  # For each face block, the end of the blocks of its colour.
    point_sources: Rows[Sources]  # For each point block, its contacts. Small rows are quicker to fill lane by lane.
    face_sources: Rows[Sources]
    rolling_blocks: Rows[RollingBlock]
    jointed_blocks: Rows[Int32]  # The blocks that touch a jointed body. A face block's index is complemented.


class RotatingFaceContact(Record):
    """A contact on a face that rotates, so that its normal must be updated in each substep.

    The vectors are for the poses at the start of the step. Each substep rotates them with their bodies.
    """

    contact: int  # The index in `state.narrow_phase.contacts`.
    slot: int  # The contact's lane among the point blocks, or the complement of its lane among the face blocks.
    wall: int  # The body that has the face.
    other: int  # The body that touches the face.
    side: float  # 1 if the wall is the contact's body a, and otherwise -1.
    start_time: float  # The time in the step from which the contact is updated.
    normal: Vec  # The outward normal of the face.
    plane_offset: float  # The distance of the face from the wall's centre of mass, along `normal`.
    face_extent: Vec  # The coordinates at which the face begins (x) and ends (y), across `normal`.
    offset: Vec  # The offset from the wall's centre of mass to that of the other body.
    first_corner: Vec  # The centre of the other body's rounded corner at the first point, from its centre of mass.
    second_corner: Vec  # The centre of its rounded corner at the second point.
    radius: float  # The radius of those corners.


class RotatingFaces(Struct):
    """The contacts whose normals are updated in each substep."""

    contacts: Rows[RotatingFaceContact]
    any_carried: bool  # One of the contacts is on a carried body.
    lanes: Rows[Int32]  # For each contact of the step, its slot. This is filled only if `contacts` has any.


class HingeEnd(Record):
    """One of the two bodies of each of eight hinges."""

    body: Indices
    inverse_mass: Lanes
    inverse_inertia: Lanes
    anchor: WideVec  # The present offset from the centre of mass to the hinge, in world axes.


class HingeBlock(Record):
    """Eight hinges that share no dynamic body. Each pass reads this, so what a pass can do without is kept apart."""

    a: HingeEnd
    b: HingeEnd
    impulse: WideVec  # The accumulated impulse on b in this substep.


class HingeRows(Record):
    """What solving the hinges of one `HingeBlock` needs, and warm starting them does not."""

    error: WideVec  # The offset from a's anchor point to b's, which should be zero.
    mass_diagonal: WideVec  # The diagonal of the 2x2 matrix of the effective mass, in kg.
    mass_coupling: Lanes  # The other two entries of that matrix.


class HingeProgress(Record):
    """What only the relax pass needs of one `HingeBlock`."""

    offset: WideVec  # The offset from a's centre of mass to b's, at the start of the step.
    delta_angle_a: Lanes  # The angle by which a's anchor has been rotated since the start of the step.
    delta_angle_b: Lanes
    total_impulse: WideVec  # The impulse over the step so far.


class HingeStart(Record):
    """What is needed of one `HingeBlock` only at the start of a step."""

    local_anchor_a: WideVec  # The offset from a's centre of mass to the hinge, in a's frame.
    local_anchor_b: WideVec
    impulse: WideVec  # The impulse at the end of the last step, which warm starts this one.


class HingeLanes(Struct):
    """The hinges that are iterated eight at a time."""

    blocks: Rows[HingeBlock]  # The hinges, colour by colour.
    rows: Rows[HingeRows]  # One for each of `blocks`, as are the next two.
    progress: Rows[HingeProgress]
    starts: Rows[HingeStart]
    color_ends: Rows[Int32]  # The end of each colour's range of `blocks`. The blocks of a colour share no dynamic body.
    slots: Rows[Int32]  # For each joint, its slot in `blocks`, or -1.
    rotations: Rows[Motion]  # For each body, `linear` holds the cosine and sine of its angle as the step starts.


class BoundaryRing(Record):
    """The constraint that keeps the area inside a soft body's ring of particles."""

    soft_body: int  # The row of `state.soft_bodies`.
    first: int  # The start of the ring's range of `SoftBodySolver.points`.
    end: int
    area: float  # The present area.
    perimeter: float  # The present length of the ring, approximately.
    inverse_effective_mass: float  # The rate of growth of the area that a unit of `impulse` causes.
    impulse: float  # The pressure times the length of a substep.


class RingPoint(Record):
    """One particle of a soft body's boundary ring."""

    body: int
    mass: float
    rest_position: Vec  # The position in the undeformed soft body.
    start: Vec  # The position at the start of the step, relative to the ring's first particle.
    position: Vec  # The present position, which is `start` plus the displacement so far.
    area_gradient: Vec  # The gradient of the ring's area with respect to `position`.
    shape_error: Vec  # The offset to the particle's place in the rigid pose that best fits the ring.
    relative_velocity: Vec  # The velocity relative to that pose.
    shape_impulse: Vec  # The impulse of the springs that restore the shape, in this substep.


class SoftBodySolver(Struct):
    """The soft bodies, ready to solve."""

    rings: Rows[BoundaryRing]
    points: Rows[RingPoint]


class MouseConstraint(Record):
    """A `Grab`, ready to solve."""

    grab: int  # The row of `state.grabs`.
    body: int
    anchor: Vec  # The offset from the centre of mass to the held point, at the start of the step.
    start: Vec  # The target at the start of the step, relative to the centre of mass.
    travel: Vec  # The displacement of the target over the step.
    mass: float  # The mass that is dragged: that of the body, or of its whole joint island.
    max_acceleration: float  # The maximum force divided by `mass`, in m/s².
    impulse: Vec  # The accumulated impulse of this substep.
    angular_impulse: float  # The accumulated angular impulse, if the grab also rotates the body.


class ReportedPoint(Record):
    """A point at which two bodies pushed on each other during the last step."""

    a: int  # The first body.
    b: int  # The second body.
    point: Vec  # The position in the world.
    normal: Vec  # The unit normal, which points from a to b.
    impulse: float  # The normal impulse over the whole step, in N·s.


class QueryState2D(QueryState):
    """The arguments and results of a 2D query."""

    probe: Rows[Vertex]  # The vertices of the shape of an overlap test or a shape cast, in the shape's own frame.
    probe_center: Vec  # The centroid of that shape, in the world.
    probe_rotation: Vec  # The cosine and sine of its angle.
    probe_radius: float
    casts: Rows[Cast]
    candidates: Rows[Int32]  # The shapes near the part of a cast that is being tested.
    contact_points: Rows[ReportedPoint]


class Steering(Struct):
    """The draft of the character that is being steered, and what its body is to get. See `core.character`."""

    body: int  # The body of the character to steer.
    run: float  # The player's wish to run, from -1 for left to 1 for right.
    is_jump_held: bool  # The jump key is down.
    character: Character  # A copy of the character's row, which replaces that row once steering has succeeded.
    position: Vec  # The position from which the character is to take the next step.
    velocity: Vec  # The velocity with which it is to begin that step.
    force: Vec  # The force on the character during the next step, in newtons.
    pushed_body: int  # The dynamic body on which the character's feet push, or 0.
    push: Vec  # The force on that body, in newtons.
    push_point: Vec  # The point in the world at which `push` acts.
    contacts: Rows[Int32]  # The rows of `state.last_contacts` that pushed on the character.
    wall_side: int  # The side of the wall that `wall_of` has found: -1 for left, 1 for right, or 0.
    corners: Rows[Vec]  # The corners of the path that is being traced over the ground.


class State2D(State):
    """All the memory of a 2D world."""

    dimensions: ClassVar[int] = 2

    queries: QueryState2D
    steering: Steering
    contact_solver: ContactSolver2D
    rotating_faces: RotatingFaces
    hinge_lanes: HingeLanes
    soft_body_solver: SoftBodySolver
    liquid_solver: LiquidSolver
    mouse_constraints: Rows[MouseConstraint]
    last_delta_positions: Rows[Motion]  # Each body's displacement in the last step. An infinite angle means unknown.
    impact_positions: Rows[Motion]  # Each body's displacement at its last impact, for the sensors.

    def __init__(self) -> None:
        super().__init__()
        self.liquid_solver.touches.max_count = MAX_TOUCHES
