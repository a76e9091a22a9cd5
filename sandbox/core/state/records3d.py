"""The 3D forms of the records that shared kernels use.

Each corresponds to the 2D record of the same name, which documents the fields. It widens the vectors, adds what only 3D
has, and declares as `Zero` what has no meaning in 3D. A 3D body's rotation is kept in `state.rotation`, so the angular
terms of `state.motion` are `Zero` too.
"""

from sandbox.core.state.collision import Bounds
from sandbox.core.state.fabric import LinkBlock, LinkStart, ParticleBlock, TetherBlock
from sandbox.core.state.joints import JointBlock, Row, SolverBody, SolverPose
from sandbox.core.state.motion import InverseMass, Motion, PointBlock, Sweep
from sandbox.core.state.solver import OverlapRow, PositionCorrection
from sandbox.core.state.tables import Body, Contact, Event, Grab, Joint, Settings
from sandbox.jit import Float32, Int8, Int32, Record, ShortVec3, Vec, Vec3, WideVec3, Zero


class Quaternion(Record):
    """An orientation, as a unit quaternion."""

    axis: Vec3  # The vector part: the axis of rotation, times the sine of half the angle.
    w: float  # The scalar part: the cosine of half the angle.


class Settings3D(Settings):
    gravity: Vec3


class Body3D(Body):
    """A 3D body, which has an orientation in place of an angle.

    Its `unit_inertia` is the mean of its three principal moments. A *ball* is a body of one sphere, whose centre is
    both its origin and its centre of mass.
    """

    position: Vec3
    previous_position: Vec3
    velocity: Vec3
    force: Vec3
    acceleration: ShortVec3
    local_center: Vec3
    spin: Vec3  # The angular velocity, about the world's axes.
    torque: Vec3
    angle: Zero
    previous_angle: Zero
    orientation: Quaternion
    previous_orientation: Quaternion
    inertia_ratios: Vec3  # The principal moments of inertia, divided by their mean.
    principal_axes: Quaternion  # The orientation of the principal axes, in the body's frame.
    was_displaced: bool  # The last step moved the body by more than its substeps did, so its manifolds are out of date.
    spin_arriving: bool  # The spin of this kinematic body lasts for one step, as `move_to` set it.
    self_collide: bool  # This particle collides with others of its own cloth.


class Joint3D(Joint):
    """A 3D joint. Each body carries a *frame* of it, and the two frames coincide when the joint is made.

    The x axis of the frames is the axis of a hinge or a wheel, or the centre of a ball joint's cone. A ball joint is a
    `HINGE` that leaves all three rotations free, and its `low` and `high` limit the twist about that axis.
    """

    row_statuses: int  # A byte for each of the six rows.
    anchor_a: Vec3
    anchor_b: Vec3
    torque: Vec3
    local_axis: Vec3
    is_ball: bool  # The hinge is a ball joint.
    frame_a: Quaternion  # The orientation of the joint's frame, in the frame of body a.
    frame_b: Quaternion
    third_forces: Vec  # The forces along the third block's rows in the last substep.
    cone: float  # The largest angle between the x axes of a ball joint's frames. It may be infinite.
    steer: float  # The angle by which a wheel's `frame_a` is turned about `local_axis`.
    last_angle: float  # The angle of a hinge or a wheel after the last step, from which whole turns are counted.


class Contact3D(Contact):
    """A 3D contact, whose body b is dynamic.

    The contact of a ball has one point. Any other has a `Manifold` of up to four. To the shared code that is one point
    too: the one that will close first.
    """

    normal: ShortVec3
    friction_force: ShortVec3
    normal_surface_speed: Float32
    span: Zero
    anchor_a: Zero
    anchor_b: Zero
    second_separation: Zero
    second_force: Zero
    rolling_resistance: Zero
    rolling_torque: Zero
    surface_velocity: ShortVec3  # The velocity of a's surface that comes from the rotation of a kinematic body, in m/s.
    manifold: Int32  # The row of the contact's manifold, or 0.
    sibling: Int32  # The next contact of the same two shapes, in a ring. Only a mesh has more than one.
    manifold_points: Int8  # The number of points of the manifold.
    is_rotating: bool  # Body a is kinematic and rotates.
    point: Vec3  # The contact point, in the world.


class Event3D(Event):
    point: Vec3
    normal: ShortVec3


class Grab3D(Grab):
    anchor: Vec3
    target: Vec3
    previous_target: Vec3
    force: Vec3


class Motion3D(Motion):
    linear: ShortVec3
    angular: Zero


class InverseMass3D(InverseMass):
    angular: Zero
    padding: ShortVec3


class SplitPosition3D(Record):
    coarse: ShortVec3
    padding: Float32
    fine: ShortVec3
    more_padding: Float32


class Sweep3D(Sweep):
    center: Vec3
    velocity: ShortVec3
    rotation: Zero


class PointBlock3D(PointBlock):
    position: WideVec3
    velocity: WideVec3


class Bounds3D(Bounds):
    low: ShortVec3
    high: ShortVec3


class PositionCorrection3D(PositionCorrection):
    linear: Vec3
    angular: Zero
    inverse_inertia: Zero


class OverlapRow3D(OverlapRow):
    direction: ShortVec3
    angular_jacobian_a: Zero
    angular_jacobian_b: Zero


class Symmetric(Record):
    """A symmetric 3x3 matrix."""

    diagonal: Vec3  # The entries xx, yy and zz.
    products: Vec3  # The entries yz, zx and xy.


JOINT_LIMITS, CONE_LIMIT, NO_LIMITS = range(3)
"""The values of `Row3D.limits`. A bounded row obeys its joint's `low` and `high`, its joint's `cone`, or neither."""


class Row3D(Row):
    linear_a: Vec3
    linear_b: Vec3
    angular_a: Vec3
    angular_b: Vec3
    limits: Int8  # `JOINT_LIMITS`, `CONE_LIMIT` or `NO_LIMITS`.


class SolverBody3D(SolverBody):
    """A 3D solver body. Its `own_inverse_inertia` is the inverse of its mean moment of inertia."""

    velocity: Vec3
    spin: Zero
    inverse_inertia: Zero
    added_inertia: Zero
    has_lever: bool  # Some joint holds the body's orientation, or a point other than its centre of mass.
    rotates: bool  # The body has a lever, and can rotate or does. Otherwise the solver skips its angular terms.
    is_steadied: bool  # Tension has added inertia to the body in this step.
    angular_velocity: Vec3
    inverse_tensor: Symmetric  # The inverse of the body's own inertia tensor plus the tensor that tension adds.


class SolverPose3D(SolverPose):
    center: Vec3
    local_center: Vec3
    angle: Zero
    start_angle: Zero
    orientation: Quaternion  # The present orientation.
    added_tensor: Symmetric  # The inertia that keeps a taut chain stable.
    added_momentum: Vec3  # The angular momentum that the added inertia has taken in this substep.


class JointBlock3D(JointBlock):
    """A block of a 3D joint. The fields from `block_count` on are used only in the joint's first block."""

    first: Row3D
    second: Row3D
    first_block: Int32  # The index of the joint's first block.
    writes_joint: bool  # The block comes before the others of its joint, and so writes the rows of them all.
    block_count: Int8  # The number of the joint's blocks.
    second_block: Int32  # The index of the second block, or of the first if there is no second.
    third_block: Int32  # The index of the third block, or of the first if there is no third.
    lever_a: Vec3  # The offset from a's centre of mass to its anchor.
    lever_b: Vec3


class ParticleBlock3D(ParticleBlock):
    velocity_increment: WideVec3


class LinkBlock3D(LinkBlock):
    axis: WideVec3


class LinkStart3D(LinkStart):
    offset: WideVec3


class TetherBlock3D(TetherBlock):
    offset: WideVec3
    axis: WideVec3
