"""The joints of 3D ragdolls, which are solved eight at a time. See `dim3.joints.limbs`."""

from sandbox.core.state.rigid3d import WideSymmetric
from sandbox.jit import Indices, Lanes, Record, WideVec, WideVec3


class LimbEnd(Record):
    """One of the two bodies of each of eight joints."""

    body: Indices
    inverse_mass: Lanes
    inverse_inertia: WideSymmetric
    lever: WideVec3  # The present offset from the centre of mass to the anchor.
    start_lever: WideVec3  # That offset at the start of the step.
    start_axis: WideVec3  # The vector part of the quaternion of the joint's frame, at the start of the step.
    start_w: Lanes


class LimbRow(Record):
    """One of the three angular rows of eight joints: the twist, or a component of the swing."""

    axis: WideVec3
    response: WideVec3  # The impulse at the anchors that keeps them together when the row gets a unit impulse.
    coupling: WideVec3  # The speed that this row then gains, for a unit impulse on each of the three rows.
    mass: Lanes  # The inverse of the row's own part of `coupling`.
    low_room: Lanes  # The angle to the lower limit, which is negative beyond it.
    high_room: Lanes
    impulse: Lanes  # The accumulated impulse of this substep.


class LimbBlock(Record):
    """Eight ball joints or hinges that share no body."""

    a: LimbEnd
    b: LimbEnd
    twist: LimbRow
    swing: LimbRow
    across: LimbRow  # The other component of the swing. Near a cone, it runs along the cone.
    mass: WideSymmetric  # The effective mass of the anchors.
    error: WideVec3  # The offset from a's anchor to b's, which should be zero.
    impulse: WideVec3  # The accumulated impulse on b in this substep.
    moment: WideVec3  # The accumulated angular impulse of the three rows on b.
    total_impulse: WideVec3  # The impulse over the step so far.
    total_moment: WideVec3
    offset: WideVec3  # The offset from a's centre of mass to b's, at the start of the step.
    middle: WideVec  # The cosine and sine of half the twist that lies midway between the limits.
    reach: WideVec  # The cosine and sine of half the angle from there to a limit, or zeros if the twist is free.
    cone: WideVec  # The cosine and sine of half the angle of the cone, or zeros for a hinge.
    max_friction: Lanes  # The maximum angular impulse of friction in one substep.
    source: Indices  # The row of `state.joints`, or 0 in an unused lane.
