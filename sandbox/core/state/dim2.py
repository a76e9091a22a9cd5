"""The memory of a 2D world."""

from typing import ClassVar

from sandbox.core.state.collision import Cast, QueryState
from sandbox.core.state.motion import Motion
from sandbox.core.state.solver import ContactPoints
from sandbox.core.state.state import State
from sandbox.core.state.tables import Vertex
from sandbox.jit import Indices, Int32, Lanes, Record, Rows, Struct, Vec, WideVec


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


class ContactSolver2D(Struct):
    """The contacts, packed into blocks of eight."""

    point_blocks: Rows[ContactBlock]
    central: Rows[bool]  # For each point block, whether all its normals pass through both centres of mass.
    face_blocks: Rows[FaceBlock]
    rolling_blocks: Rows[RollingBlock]
    jointed_blocks: Rows[Int32]  # The blocks that touch a jointed body. A face block's index is complemented.
    biased: bool  # The kind of the pass that the threads are working on.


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


class RotatingFaces(Struct):
    """The contacts whose normals are updated in each substep."""

    contacts: Rows[RotatingFaceContact]
    lanes: Rows[Int32]  # For each contact of the step, its lane. This is filled only if `contacts` has any.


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


class HingeLanes(Struct):
    """The hinges that are iterated eight at a time."""

    blocks: Rows[HingeBlock]
    rotations: Rows[Motion]  # For each body, the cosine and sine of its angle at the start of the step.


class BoundaryRing(Record):
    """A soft body, ready to solve."""

    soft_body: int
    first: int  # in `state.soft_body_solver.points`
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


class SoftBodySolver(Struct):
    """The soft bodies, ready to solve."""

    rings: Rows[BoundaryRing]
    points: Rows[RingPoint]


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


class QueryState2D(QueryState):
    probe: Rows[Vertex]  # The shape of an overlap test or shape cast.
    casts: Rows[Cast]
    candidates: Rows[Int32]
    results: Rows[Int32]


class State2D(State):
    """All the memory of a 2D world."""

    dimensions: ClassVar[int] = 2

    queries: QueryState2D
    contact_solver: ContactSolver2D
    rotating_faces: RotatingFaces
    hinge_lanes: HingeLanes
    soft_body_solver: SoftBodySolver
    mouse_constraints: Rows[MouseConstraint]
    last_delta_positions: Rows[Motion]  # Each body's displacement in the last step. An infinite angle means unknown.
    impact_positions: Rows[Motion]  # Each body's displacement at its last impact, for the sensors.
