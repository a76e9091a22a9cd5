"""`State3D`, the memory of a 3D world, and the records that only 3D kernels use. See also `solids` and `rigid3d`."""

from typing import ClassVar

from sandbox.core.base.table import Table
from sandbox.core.state.collision import (
    MAX_PAIRS,
    BroadPhase,
    Cast,
    Edits,
    EventState,
    NarrowPhase,
    QueryState,
    StillShapes,
)
from sandbox.core.state.fabric import FabricSolver
from sandbox.core.state.joints import JointSolver
from sandbox.core.state.limbs import LimbBlock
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
    LinkBlock3D,
    LinkStart3D,
    Motion3D,
    OverlapRow3D,
    ParticleBlock3D,
    PointBlock3D,
    PositionCorrection3D,
    Settings3D,
    SolverBody3D,
    SolverPose3D,
    SplitPosition3D,
    Sweep3D,
    TetherBlock3D,
)
from sandbox.core.state.rigid3d import (
    MAX_POINTS,
    SPARE_SOLIDS,
    Manifold,
    ManifoldCollision,
    ManifoldPoint,
    ManifoldSolver,
    RotationState,
)
from sandbox.core.state.solids import Geometry, Placement, Solid
from sandbox.core.state.solver import ContactPoints, DeepOverlap
from sandbox.core.state.state import State
from sandbox.jit import Indices, Lanes, Record, Rows, Struct, Vec3, WideVec3


class LinearSweep3D(Record):
    """The expected path of a body through the step. Its displacement at a time is `offset + velocity * time`."""

    offset: Vec3  # Zero, until an impact changes the path.
    velocity: Vec3


class SphereBlock(Record):
    """Eight contacts of balls that share no dynamic body, ready to solve. They need no manifolds."""

    a: Indices  # The first bodies, each a dynamic sphere or a non-dynamic body.
    b: Indices  # The second bodies, each a dynamic sphere.
    source: Indices  # The index in `state.narrow_phase.contacts`, or 0 in an unused lane.
    normal: WideVec3  # The unit normal, which points from a to b.
    inverse_mass_a: Lanes
    inverse_mass_b: Lanes
    point: ContactPoints  # The non-penetration constraint.
    radius_a: Lanes  # The lever arm of friction on a, which is 0 unless a is dynamic.
    radius_b: Lanes
    angular_factor_a: Lanes  # The radius divided by the moment of inertia.
    angular_factor_b: Lanes
    friction: Lanes  # The coefficient of friction.
    friction_mass: Lanes  # The effective mass along any tangent.
    friction_impulse: WideVec3  # The accumulated impulse of friction on b in this substep.
    surface_velocity: WideVec3  # The velocity of a's surface that comes from the rotation of a kinematic body.
    total_impulse: Lanes  # The normal impulse over the step so far, impacts included.


class ContactSolver3D(Struct):
    """The contacts of spheres, packed into blocks of eight."""

    sphere_blocks: Rows[SphereBlock]
    rotating_lanes: Rows[int]  # The lanes whose normals are updated in each substep.


class FabricContact(Record):
    """A contact between a solid and a fabric part, which is a triangle of cloth or a link of rope."""

    shape: int  # The solid.
    body: int  # The solid's body.
    a: int  # The particle at the first corner.
    b: int  # The particle at the second corner.
    c: int  # The particle at the third corner. For a link, this equals `b`.
    particle: int  # The corner that stands for the part in events and islands. It is dynamic if any corner is.
    key: int  # A number that identifies the part in the contact cache.
    contact: int  # The index in `state.narrow_phase.contacts`.
    start_a: Vec3  # The offset from the solid's centre to corner a, at the start of the step.
    start_b: Vec3
    start_c: Vec3
    radius: float  # The radius of the particles, which is half the thickness of the fabric.
    time: float  # The time at which the two are expected to meet. It is beyond the step if they are not.
    closing_speed: float  # The approach speed at that time, in m/s.
    weights: Vec3  # The barycentric coordinates of the part's closest point.
    normal: Vec3  # The unit normal, which points from the solid to the part.
    surface_velocity: Vec3  # The velocity of the solid's surface that comes from the rotation of a kinematic body.
    anchor: Vec3  # The offset from the solid's centre of mass to the contact point, if `turns_solid`.
    turns_solid: bool  # The solid is dynamic and not a ball, so the normal impulse has a torque too.
    separation: float  # The present separation, which is negative in overlap.
    base_separation: float  # The separation, extrapolated back to the start of the step.
    weighted_inverse_masses: Vec3  # The speed that a unit impulse at the closest point gives each of the three corners.
    inverse_effective_mass: float  # The normal speed that a unit impulse causes. Zero switches the contact off.
    angular_factor: float  # The solid's radius divided by its moment of inertia.
    friction: float  # The coefficient of friction.
    impulse: float  # The accumulated normal impulse of this substep.
    friction_impulse: Vec3  # The accumulated impulse of friction on the part in this substep.
    total_impulse: float  # The normal impulse over the step so far.


class FabricCollision(Struct):
    """The contacts between solids and the surfaces of fabrics."""

    nearby_solids: Rows[Bounds3D]  # The solids whose bounds overlap the box around all fabrics.
    particle_bounds: Rows[Bounds3D]  # One for each body, but filled only for the particles of fabrics.
    contacts: Rows[FabricContact]


class Refinement(Record):
    """The extra substeps that a heavy load on a fabric has called for. See `dim3.solver.refinement`."""

    doublings: int  # The number of times that the next step doubles its substeps.
    spare_time: float  # The time for which fewer substeps would have been enough, in seconds.


class RefinementState(Struct):
    """The working space for choosing `state.substep_doublings`."""

    needed_doublings: int  # The number of doublings that the contacts of this step need.
    planned_doublings: int  # The number of doublings for which the joints were laid out.


class BendBlock(Record):
    """Eight bending springs. Each draws particle a towards the point midway between particles b and c."""

    a: Indices
    b: Indices
    c: Indices
    inverse_mass_a: Lanes
    half_inverse_mass_b: Lanes  # Half the inverse mass of b, because b takes half the impulse.
    half_inverse_mass_c: Lanes  # Half the inverse mass of c.
    bias_rate: Lanes  # The speed at which the spring straightens for each metre of offset, in 1/s.
    effective_mass: Lanes  # The effective mass.
    impulse_scale: Lanes  # The fraction of a rigid constraint's impulse that the spring gives.
    source: Indices  # The row of `state.joints`, or 0 in an unused lane.
    impulse: WideVec3  # The accumulated impulse on a in this substep.
    offset: WideVec3  # The offset from a to the midpoint, at the start of the step.


class MouseConstraint3D(Record):
    """A `Grab3D`, ready to solve."""

    grab: int  # The row of `state.grabs`.
    body: int
    anchor: Vec3  # The offset from the centre of mass to the held point, at the start of the step.
    start: Vec3  # The target at the start of the step, relative to the centre of mass.
    travel: Vec3  # The displacement of the target over the step.
    mass: float  # The mass that is dragged: that of the body, or of its whole joint island.
    max_acceleration: float  # The maximum force divided by `mass`, in m/s².
    impulse: Vec3  # The impulse of this substep.


# The following structs extend the shared ones, mostly by replacing their records with the 3D forms.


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


class StillShapes3D(StillShapes):
    bounds: Rows[Bounds3D]


class BroadPhase3D(BroadPhase):
    still: StillShapes3D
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
    particles: Rows[ParticleBlock3D]
    links: Rows[LinkBlock3D]
    link_starts: Rows[LinkStart3D]
    tether_blocks: Rows[TetherBlock3D]
    bends: Rows[BendBlock]


class JointSolver3D(JointSolver):
    bodies: Rows[SolverBody3D]
    blocks: Rows[JointBlock3D]
    poses: Rows[SolverPose3D]
    spare_poses: Rows[SolverPose3D]
    spare_blocks: Rows[JointBlock3D]
    limbs: Rows[LimbBlock]  # The joints of ragdolls, colour by colour.


class Edits3D(Edits):
    ended: Rows[Event3D]


class Cast3D(Cast):
    start: Vec3
    end: Vec3
    point: Vec3
    normal: Vec3


class QueryState3D(QueryState):
    casts: Rows[Cast3D]
    probe: Placement  # The convex solid that a query tests against the world. A ray is a sphere of radius 0.
    probe_offset: Vec3  # The offset of the probe's centre from the start of a cast, or else from the origin.
    only_dynamic: bool  # The query sees only dynamic bodies.


class State3D(State):
    """All the memory of a 3D world."""

    dimensions: ClassVar[int] = 3

    settings: Table[Settings3D]
    bodies: Table[Body3D]
    joints: Table[Joint3D]
    grabs: Table[Grab3D]
    last_contacts: Table[Contact3D]
    last_events: Table[Event3D]
    edits: Edits3D
    solids: Table[Solid]  # One for each shape.
    models: Table[int]  # A checksum of the arrays of each hull or mesh, which are the row's object.
    last_manifolds: Table[Manifold]  # The manifolds of `last_contacts`.
    last_points: Table[ManifoldPoint]
    last_refinement: Table[Refinement]  # Only row 0 is used.

    motion: MotionState3D
    broad_phase: BroadPhase3D
    narrow_phase: NarrowPhase3D
    deep_overlap: DeepOverlap3D
    joint_solver: JointSolver3D
    fabric: FabricSolver3D
    events: EventState3D
    queries: QueryState3D

    geometry: Geometry
    rotation: RotationState
    manifold_collision: ManifoldCollision
    manifold_solver: ManifoldSolver
    fabric_collision: FabricCollision
    contact_solver: ContactSolver3D
    refinement: RefinementState
    linear_sweeps: Rows[LinearSweep3D]  # One for each body.
    placements: Rows[Placement]  # One for each shape.
    cloth_normals: Rows[Vec3]  # For each particle of cloth, its normal times the area that it stands for.
    mouse_constraints: Rows[MouseConstraint3D]

    def __init__(self) -> None:
        super().__init__()
        self.loaded_models: dict[int, object] = {}
        """The model of each row whose arrays are in `geometry`."""
        self.bodies.column("orientation")["w"][0] = 1
        self.last_points.extend(MAX_POINTS - 1)
        self.geometry.models.resize(1)
        self.manifold_collision.spare.resize(SPARE_SOLIDS)
        self.fabric_collision.contacts.max_count = MAX_PAIRS // 4
        self.manifold_collision.manifolds.max_count = MAX_PAIRS // 4

    def set_limits(self) -> None:
        super().set_limits()
        self.manifold_solver.face_blocks.max_count = self.contact_solver.sphere_blocks.max_count // 32 * 8

    def keep_manifolds(self) -> None:
        """Make this step's manifolds the last step's, as `step` does with the contacts."""
        self.last_manifolds.swap(self.manifold_collision.manifolds)
        self.last_points.swap(self.manifold_collision.points)
