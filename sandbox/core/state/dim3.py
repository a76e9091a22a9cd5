"""The memory of a 3D world, and the records that only 3D kernels use."""

from typing import ClassVar

from sandbox.core.base.table import Table
from sandbox.core.state.collision import MAX_PAIRS, BroadPhase, EventState, NarrowPhase, QueryState
from sandbox.core.state.fabric import FabricSolver
from sandbox.core.state.joints import JointSolver
from sandbox.core.state.motion import MotionState
from sandbox.core.state.records3d import (
    Body3D,
    Bounds3D,
    Contact3D,
    Event3D,
    Grab3D,
    InverseMass3D,
    Joint3D,
    JointBlock3D,
    Motion3D,
    OverlapRow3D,
    PatchBlock3D,
    PointBlock3D,
    PositionCorrection3D,
    Quaternion,
    Settings3D,
    SolverBody3D,
    SplitPosition3D,
    Sweep3D,
    TetherBlock3D,
)
from sandbox.core.state.solver import ContactPoints, DeepOverlap
from sandbox.core.state.state import State
from sandbox.jit import Float32, Indices, Lanes, Record, Rows, ShortVec3, Struct, Vec3, WideVec3

SPHERE, ROUNDED, PLANE = range(3)
"""Forms of solid. A cuboid is a rounded one with no radius, and a capsule one with no height or depth."""


class Solid(Record):
    """The form of a shape, in its body's frame. It has the same row as the shape, which has its radius."""

    center: Vec3
    orientation: Quaternion
    half: Vec3
    form: int


class Placement(Record):
    """A solid as it lies in the world. A plane's normal is its y axis."""

    center: Vec3
    radius: float
    form: int
    x: Vec3
    y: Vec3
    z: Vec3
    half: Vec3


class LinearSweep3D(Record):
    """A body's expected way through the step: at a time, it has moved by `shift` + `velocity` x time."""

    offset: Vec3
    velocity: Vec3


class AngularMotion(Record):
    """A rotation vector or an angular velocity, padded to one aligned load."""

    angular: ShortVec3
    padding: Float32


class RotationState(Struct):
    """The rotation of the spheres within a step. Each of these has one row for each body."""

    spins: Rows[AngularMotion]
    delta_rotations: Rows[AngularMotion]  # The spin, integrated over the substeps so far.
    spin_increments: Rows[AngularMotion]  # The spin gained from torques in one substep.
    damping_factors: Rows[AngularMotion]  # The fraction of the spin that angular drag leaves after one substep.


class SphereBlock(Record):
    """Eight contacts. Of the two bodies b is a sphere, and a is another or else scenery."""

    a: Indices
    b: Indices
    source: Indices
    normal: WideVec3
    inverse_mass_a: Lanes
    inverse_mass_b: Lanes
    point: ContactPoints
    radius_a: Lanes
    radius_b: Lanes
    angular_factor_a: Lanes  # radius over inertia
    angular_factor_b: Lanes
    friction: Lanes
    friction_mass: Lanes
    friction_impulse: WideVec3
    surface_velocity: WideVec3
    total_impulse: Lanes


class ContactSolver3D(Struct):
    """The contacts of spheres, packed into blocks of eight."""

    sphere_blocks: Rows[SphereBlock]
    rotating_lanes: Rows[int]  # The lanes whose normals are updated in each substep.


class FabricContact(Record):
    """A solid and a piece of fabric: a triangle of cloth, or a link of rope, whose `b` and `c` are the same."""

    shape: int
    body: int  # the solid's
    a: int
    b: int
    c: int
    particle: int  # the corner that stands for the piece in events and islands; a dynamic one if there is any
    key: int  # tells the piece from all others in the contact cache
    contact: int
    start_a: Vec3  # from the solid's centre to each corner, at the start of the step
    start_b: Vec3
    start_c: Vec3
    radius: float  # of the particles
    time: float  # at which the two are expected to meet; beyond the step if they are not
    closing: float  # m/s, then
    weights: Vec3  # barycentric, of the closest point
    normal: Vec3  # from the solid to the piece
    surface_velocity: Vec3  # m/s of the solid's surface, from the turning of a kinematic body
    separation: float
    base_separation: float  # counted back to the start of the step
    corner_speeds: Vec3  # the speed of each corner that a unit impulse causes
    inverse_effective_mass: float  # the normal speed that a unit impulse causes; 0 switches the contact off
    angular_factor: float  # the solid's radius over its inertia
    friction: float
    impulse: float
    friction_impulse: Vec3
    total_impulse: float


class FabricCollision(Struct):
    """The contacts between solids and the surfaces of fabrics."""

    nearby_solids: Rows[Bounds3D]
    particle_bounds: Rows[Bounds3D]  # One for each body, but filled only for the particles of fabrics.
    contacts: Rows[FabricContact]


class Refinement(Record):
    """See `refinement`."""

    doublings: int  # of the number of substeps
    spare_time: float  # s for which fewer would have done


class RefinementState(Struct):
    """The working space for choosing `state.substep_doublings`."""

    needed_doublings: int  # What the contacts of this step ask for.
    planned_doublings: int  # What the joints were laid out for.


class BendBlock(Record):
    """Eight particles a, each drawn towards the point midway between b and c."""

    a: Indices
    b: Indices
    c: Indices
    inverse_mass_a: Lanes
    inverse_mass_b: Lanes
    inverse_mass_c: Lanes
    bias_rate: Lanes
    mass: Lanes
    impulse_scale: Lanes  # of a rigid joint's impulse
    source: Indices
    impulse: WideVec3
    offset: WideVec3  # at the start of the step


class MouseConstraint3D(Record):
    grab: int
    body: int
    start: Vec3
    travel: Vec3
    mass: float
    acceleration: float
    impulse: Vec3


class MotionState3D(MotionState):
    sweeps: Rows[Sweep3D]
    start_centers: Rows[SplitPosition3D]
    velocities: Rows[Motion3D]
    delta_positions: Rows[Motion3D]
    free_velocities: Rows[Motion3D]
    velocity_increments: Rows[Motion3D]
    damping_factors: Rows[Motion3D]
    inverse_masses: Rows[InverseMass3D]
    field_samples: Rows[PointBlock3D]


class BroadPhase3D(BroadPhase):
    bounds: Rows[Bounds3D]
    entries: Rows[Bounds3D]


class NarrowPhase3D(NarrowPhase):
    contacts: Rows[Contact3D]


class EventState3D(EventState):
    current: Rows[Event3D]


class DeepOverlap3D(DeepOverlap):
    corrections: Rows[PositionCorrection3D]
    rows: Rows[OverlapRow3D]


class FabricSolver3D(FabricSolver):
    links: Rows[PatchBlock3D]
    tethers: Rows[TetherBlock3D]
    bends: Rows[BendBlock]


class JointSolver3D(JointSolver):
    bodies: Rows[SolverBody3D]
    blocks: Rows[JointBlock3D]
    spare_bodies: Rows[SolverBody3D]
    spare_blocks: Rows[JointBlock3D]


class QueryState3D(QueryState):
    ray_start: Vec3
    ray_end: Vec3
    ray_normal: Vec3  # At the hit.
    ray_fraction: float  # The fraction of the way from start to end at which the ray hits.


class State3D(State):
    """All the memory of a 3D world."""

    dimensions: ClassVar[int] = 3

    settings: Table[Settings3D]
    bodies: Table[Body3D]
    joints: Table[Joint3D]
    grabs: Table[Grab3D]
    last_contacts: Table[Contact3D]
    last_events: Table[Event3D]
    solids: Table[Solid]  # One for each shape.
    last_refinement: Table[Refinement]  # Only row 0 is used.

    motion: MotionState3D
    broad_phase: BroadPhase3D
    narrow_phase: NarrowPhase3D
    deep_overlap: DeepOverlap3D
    joint_solver: JointSolver3D
    fabric: FabricSolver3D
    events: EventState3D
    queries: QueryState3D

    rotation: RotationState
    fabric_collision: FabricCollision
    contact_solver: ContactSolver3D
    refinement: RefinementState
    linear_sweeps: Rows[LinearSweep3D]  # One for each body.
    placements: Rows[Placement]  # One for each shape.
    cloth_normals: Rows[Vec3]  # For each particle of cloth, its normal times the area that it stands for.
    mouse_constraints: Rows[MouseConstraint3D]

    def __init__(self) -> None:
        super().__init__()
        self.bodies.column("orientation")["w"][0] = 1
        self.fabric_collision.contacts.max_count = MAX_PAIRS // 4
