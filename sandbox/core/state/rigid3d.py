"""The working space of 3D rigid bodies: their rotation, their manifolds, and the blocks in which those are solved."""

from sandbox.core.state.solids import Placement
from sandbox.jit import Float32, Indices, Int32, Lanes, Record, Rows, ShortVec3, Struct, Vec3, WideVec3

MAX_POINTS = 4
"""The maximum number of points in a manifold."""
SPARE_SOLIDS = 4
"""The number of rows of `ManifoldCollision.spare`."""


class AngularMotion(Record):
    """A rotation vector, an angular velocity or a damping factor, padded to 16 bytes for one aligned load."""

    angular: ShortVec3
    padding: Float32


class Turn(Record):
    """A rotation about the world's axes, as a unit quaternion."""

    axis: ShortVec3
    w: Float32


class InverseInertia(Record):
    """The inverse of a body's inertia tensor in the world's axes, in 1/(kg·m²). The tensor is symmetric."""

    diagonal: ShortVec3  # The entries xx, yy and zz.
    anisotropy: Float32  # The largest principal moment divided by the smallest, minus 1.
    products: ShortVec3  # The entries yz, zx and xy.
    padding: Float32


class RotorBlock(Record):
    """Eight bodies whose orientations are followed through the substeps. See `dim3.solver.rotors`."""

    body: Indices  # The bodies, or 0 in an unused lane.
    start_axis: WideVec3  # The vector part of the quaternion of the principal axes, at the start of the step.
    start_w: Lanes
    ratios: WideVec3  # The principal moments, divided by their mean.
    inverse_mean: Lanes  # The inverse of that mean, or 0 for a kinematic body.
    anisotropy: Lanes
    start_time: Lanes  # The time of the body's last impact, or 0. Until then, it keeps the spin that the impact left.
    x: WideVec3  # The first principal axis, as it lies in the world after the substeps so far.
    y: WideVec3
    z: WideVec3


class RotationState(Struct):
    """The rotation of the bodies within a step. Each field but the last has one row for each body."""

    spins: Rows[AngularMotion]  # The angular velocity, of dynamic and kinematic bodies alike.
    delta_rotations: Rows[AngularMotion]  # The spin, integrated over the substeps so far.
    free_spins: Rows[AngularMotion]  # The spin in this substep, without what constraints have added to it.
    spin_increments: Rows[AngularMotion]  # The spin gained from torques in one substep.
    damping_factors: Rows[AngularMotion]  # The fraction of the spin that angular drag leaves after one substep.
    inverse_inertias: Rows[InverseInertia]  # Zero for a body that constraints cannot rotate.
    turns: Rows[Turn]  # The rotation since the start of the step. Only that of a rotor is followed.
    is_rotor: Rows[bool]
    rotors: Rows[RotorBlock]


class Manifold(Record):
    """The patch in which two solids touch, which belongs to one contact. It has `MAX_POINTS` rows of points.

    The patch has the axes `tangent` and `cross(normal, tangent)`. Friction acts at its centre.
    """

    anchor_a: ShortVec3  # The offset from a's centre of mass to the centre of the patch.
    anchor_b: ShortVec3
    tangent: ShortVec3
    rolling_resistance: Float32  # The maximum torque that resists rolling, per newton of normal force, in metres.
    leading_anchor: ShortVec3  # The offset from b's centre of mass to the point that will close first.
    leading_separation: Float32  # The separation of that point, which the contact also has as its own.
    reach: Float32  # The distance from a dynamic body's centre of mass to its shape's far end. The larger one counts.
    twist_torque: Float32  # The torque of friction about the normal in the last substep.
    rolling_torque: ShortVec3  # The torque that resisted rolling in the last substep.
    drift: Float32  # How far the shapes have moved against each other since their points were found, in metres.


class ManifoldPoint(Record):
    """A point of a manifold. An unused point has no share, and a huge separation."""

    lever_x: Float32  # The torque of a unit normal force about the centre of the patch, along the patch's first axis.
    lever_y: Float32
    separation: Float32  # The separation at the start of the step. After the substeps, it is that at the end.
    share: Float32  # The point's fraction of the contact's normal force.


class Candidate(Record):
    """A point at which two solids touch, before the points of a manifold have been chosen."""

    point: Vec3  # The point on b's surface, as an offset from b's centre. In a patch, it is from b's centre of mass.
    separation: float
    patch: int  # The row of `ManifoldCollision.patches`.


class Patch(Record):
    """A group of candidates that have one normal, and will become a manifold. Only a mesh gives more than one."""

    normal: Vec3
    between: Vec3  # The offset from a's centre of mass to b's, at the time for which the candidates were found.
    time: float  # That time, in seconds from the start of the step.


class ManifoldCollision(Struct):
    """The manifolds of the step in progress, and the space in which one is made."""

    manifolds: Rows[Manifold]  # Row 0 is blank. When the step is committed, these become `state.last_manifolds`.
    points: Rows[ManifoldPoint]
    first_awake: int  # The manifolds before this index are between still bodies.
    spare: Rows[Placement]  # Temporary solids, such as the two of a pair at some time within the step.
    polygons: Rows[Vec3]  # The faces that are being clipped.
    candidates: Rows[Candidate]
    patches: Rows[Patch]


class PointLanes(Record):
    """One point of each of the eight manifolds of a block."""

    source: Indices  # The row of `ManifoldCollision.points`.
    lever_x: Lanes
    lever_y: Lanes
    base_separation: Lanes  # The separation at the start of the step.
    separation: Lanes  # The separation after the substeps so far.
    response: WideVec3  # The change that a unit impulse makes in the normal speed and the two tilting spins.
    effective_mass: Lanes
    friction_arm: Lanes  # The distance from the centre of the patch.
    impulse: Lanes  # The accumulated normal impulse of this substep.


class WideSymmetric(Record):
    """Eight symmetric 3x3 matrices."""

    diagonal: WideVec3  # The entries xx, yy and zz.
    products: WideVec3  # The entries yz, zx and xy.


class ManifoldBlock(Record):
    """Eight manifolds that share no dynamic body, ready to solve. See `dim3.solver.manifolds`."""

    a: Indices
    b: Indices
    normal: WideVec3
    tangent: WideVec3
    bitangent: WideVec3
    anchor_a: WideVec3
    anchor_b: WideVec3
    inverse_mass_a: Lanes
    inverse_mass_b: Lanes
    inverse_inertia_a: WideSymmetric
    inverse_inertia_b: WideSymmetric
    pressing: WideVec3  # The sum of the points' impulses, and of their torques about the two axes of the patch.
    friction_impulse: WideVec3  # The impulses along the two axes, and the angular impulse about the normal.
    friction: Lanes  # The coefficient of friction.
    belt_x: Lanes  # The speed at which conveyors move a's surface past b's, along the first axis.
    belt_y: Lanes
    sliding_x: WideVec3  # The change in the sliding speed along the first axis, for a unit of each part of `pressing`.
    sliding_y: WideVec3
    twisting: WideVec3  # The same for the spin about the normal.
    twist_x: Lanes  # The change in the sliding speed along the first axis, for a unit angular impulse about the normal.
    twist_y: Lanes
    sliding_mass: Lanes  # The smallest effective mass along any direction in the patch.
    twisting_mass: Lanes
    total_impulse: Lanes  # The normal impulse over the step so far, impacts included.
    anisotropy_a: Lanes
    anisotropy_b: Lanes
    source: Indices  # The row of `state.narrow_phase.contacts`, or 0 in an unused lane.
    manifold: Indices
    rolling_resistance: Lanes
    rolling_impulse: WideVec3


class ManifoldSolver(Struct):
    """The manifolds, packed into blocks of eight."""

    face_blocks: Rows[ManifoldBlock]
    points: Rows[PointLanes]  # `MAX_POINTS` for each block.
    point_counts: Rows[Int32]  # For each block, the largest number of points of its manifolds.
    rolling: Rows[Int32]  # The blocks in which some manifold has rolling resistance.
