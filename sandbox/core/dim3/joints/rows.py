"""The rows of each kind of 3D joint.

| Joint                    | First block   | Second block  | Third block   |
|--------------------------|---------------|---------------|---------------|
| Rod, spring              | length, damper| none, damper  |               |
| Plain ball joint         | z, x          | none, y       |               |
| Ball joint, hinge, weld  | swing, x      | twist, y      | swing, z      |
| Slider, wheel            | travel, across| twist, across | swing, swing  |

The rows x, y and z hold the two anchors together. The rotation of b's frame against a's is split into a *twist* about
the x axis, which is the angle of a hinge or a wheel, and then a *swing* of that axis, which has two components. Unlike
Euler angles, these are singular only when the axis has swung by half a turn. A row that may have a spring is the first
of its block, because only that one can be a muscle.
"""

import math

from sandbox.core.base.vectors import direction, dot, length
from sandbox.core.dim3.quaternions import Rotation, axes_of, cross, product, rotate, rotation_by
from sandbox.core.joints.factor import REGULARIZATION
from sandbox.core.joints.row_bounds import AT_HIGH
from sandbox.core.joints.rows import Poses
from sandbox.core.solver.springs import max_motor_force_of
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.joints import DAMPER, FIXED, LIMITED, MOTOR_ONLY, MOTORIZED, UNUSED
from sandbox.core.state.records3d import CONE_LIMIT, JOINT_LIMITS, NO_LIMITS, Joint3D, JointBlock3D, Row3D, SolverPose3D
from sandbox.core.state.tables import HINGE, ROD, SLIDER, SPRING, WELD, WHEEL
from sandbox.jit import Vec3, inline, kernel, maximum, sqrt, vec

LOOP_REGULARIZATION = 1e-7
"""The value that replaces `REGULARIZATION` for a joint that is not a rod or a spring.

A door on two hinges, or any flat linkage, has redundant rows in 3D. Round-off makes them disagree a little, and this
keeps the impulses with which they oppose each other small.
"""
MIN_SWING_COSINE = 0.1
"""The lower bound on the cosine of half a swing, where it divides. It keeps the row of a twist finite."""


@inline
def is_distance(kind: int) -> bool:
    """Return True if joints of a kind act only on the distance between their anchors."""
    return (kind == ROD) | (kind == SPRING)


@inline
def has_ball_limits(joint: Joint3D) -> bool:
    """Return True if a joint is a ball joint with a cone or with limits on its twist."""
    return joint.is_ball and (joint.cone < math.inf or joint.high < math.inf)


@inline
def has_second_block(joint: Joint3D) -> bool:
    """Return True, because every 3D joint needs at least three rows, and a block holds only two."""
    return True


@inline
def has_third_block(joint: Joint3D) -> bool:
    """Return True if a joint acts on the rotation between its bodies."""
    if joint.is_ball:
        return has_ball_limits(joint) or max_motor_force_of(joint) + joint.stiffness + joint.damping > 0.0
    return not is_distance(joint.kind)


@inline
def regularization_of(block: JointBlock3D) -> float:
    return REGULARIZATION if is_distance(block.kind) else LOOP_REGULARIZATION


@inline
def limits_of(row: Row3D, joint: Joint3D) -> tuple[float, float]:
    if row.limits == JOINT_LIMITS:
        return joint.low, joint.high
    return -math.inf, joint.cone if row.limits == CONE_LIMIT else math.inf


@inline
def link_block(state: State3D, block: JointBlock3D, index: int) -> None:
    """List a new block in its joint's first block, and mark the bodies that the joint can rotate."""
    solver = state.joint_solver
    block.first_block = solver.first_blocks[block.joint]
    first, holds_angle = solver.blocks[block.first_block], has_third_block(state.joints[block.joint])
    if first.block_count == 0:
        block.writes_joint = True
        first.second_block = first.third_block = block.first_block
    first.block_count += 1
    if block.part == 1:
        first.second_block = index
    elif block.part == 2:
        first.third_block = index
    solver.bodies[block.a].has_lever |= holds_angle or block.anchor_length_a > 0.0
    solver.bodies[block.b].has_lever |= holds_angle or block.anchor_length_b > 0.0


@inline
def perpendicular_to(axis: Vec3) -> Vec3:
    """Return a unit vector at right angles to another."""
    across = vec(-axis.y, axis.x, 0.0) if abs(axis.z) < 0.9 else vec(0.0, -axis.z, axis.y)
    return across / length(across)


@inline
def write_linear_row(row: Row3D, row_type: int, value: float, axis: Vec3) -> None:
    """Make a row measure how fast b moves away from a along an axis. `write_levers` adds the part of their spins."""
    row.row_type, row.value = row_type, value
    row.linear_a, row.linear_b = -axis, axis


@inline
def write_levers(row: Row3D, lever_a: Vec3, lever_b: Vec3) -> None:
    """Make a linear row act at a point of each body. The levers lead to those points from the centres of mass."""
    row.angular_a, row.angular_b = cross(row.linear_b, lever_a), cross(lever_b, row.linear_b)


@inline
def write_angular_row(row: Row3D, row_type: int, value: float, axis: Vec3) -> None:
    """Make a row measure how fast b rotates against a about an axis."""
    row.row_type, row.value = row_type, value
    row.angular_a, row.angular_b = -axis, axis


@inline
def update_levers(block: JointBlock3D, joint: Joint3D, a: SolverPose3D, b: SolverPose3D) -> Vec3:
    """Set the levers in a joint's first block, and return the offset from a's anchor to b's."""
    block.lever_a = rotate(joint.anchor_a - a.local_center, a.orientation)
    block.lever_b = rotate(joint.anchor_b - b.local_center, b.orientation)
    return b.center + block.lever_b - (a.center + block.lever_a)


@kernel
def write_distance(first: JointBlock3D, second: JointBlock3D, joint: Joint3D, a: SolverPose3D, b: SolverPose3D) -> None:
    """Write the rows of a rod or a spring. An explicit spring has one block, which is then passed as both."""
    has_levers = first.anchor_length_a + first.anchor_length_b > 0.0
    offset = update_levers(first, joint, a, b) if has_levers else b.center - a.center
    distance = length(offset)
    axis = direction(offset, distance)
    across = perpendicular_to(axis)
    row_type, value = (FIXED, distance - joint.high) if joint.low == joint.high else (MOTORIZED, distance)
    write_linear_row(second.second, DAMPER, 0.0, cross(axis, across))
    write_linear_row(first.second, DAMPER, 0.0, across)
    write_linear_row(first.first, row_type, value, axis)
    first.length = second.length = maximum(maximum(distance, joint.rest), 1e-3)
    if has_levers:
        for row in (first.first, first.second, second.second):
            write_levers(row, first.lever_a, first.lever_b)


@inline
def write_whole_rotation(
    rows: tuple[Row3D, Row3D, Row3D], row_type: int, joint: Joint3D, frame: Rotation, turn: Rotation, is_moved: bool
) -> None:
    """Write three rows for the components of the rotation vector that takes a's `frame` to b's.

    The maximum torque of a spring bounds each row alone. So the first row then lies along that vector, and the maximum
    is the same in every direction.
    """
    (one, two, three), sine = rows, length(turn.axis)
    scale = math.copysign(2.0 * math.atan2(sine, abs(turn.w)) / sine if sine > 1e-9 else 2.0, turn.w)
    angle, (x, y, z) = rotate(turn.axis * scale, frame), axes_of(frame)
    if row_type == MOTORIZED and joint.max_spring_force < math.inf:
        x = direction(angle, length(angle))
        y = perpendicular_to(x)
        z = cross(x, y)
        if is_moved:  # The impulses that have been applied are measured anew, along the new axes.
            moment = one.angular_b * one.impulse + two.angular_b * two.impulse + three.angular_b * three.impulse
            one.impulse, two.impulse, three.impulse = dot(moment, x), dot(moment, y), dot(moment, z)
    for row, axis in ((one, x), (two, y), (three, z)):
        write_angular_row(row, row_type, dot(angle, axis), axis)


@inline
def nearest_angle(angle: float, near: float) -> float:
    """Return the angle that is nearest to `near`, among those that differ from `angle` by whole turns."""
    return angle - math.tau * math.floor((angle - near) * (1.0 / math.tau) + 0.5)


@inline
def write_swing_and_twist(
    rows: tuple[Row3D, Row3D, Row3D], kind: int, joint: Joint3D, frame: Rotation, turn: Rotation, is_moved: bool
) -> None:
    """Write the rows for the twist and the swing of a hinge, a wheel or a ball joint with limits.

    Near a ball joint's cone, the first swing row points straight at the cone, and the second runs along it.
    """
    (twist, one, two), q = rows, turn.axis
    cosine, sine = sqrt(turn.w * turn.w + q.x * q.x), sqrt(q.y * q.y + q.z * q.z)  # These are of half the swing.
    w, along = (turn.w / cosine, q.x / cosine) if cosine > 1e-9 else (1.0, 0.0)
    swing, angle = vec(0.0, w * q.y - along * q.z, w * q.z + along * q.y), 2.0 * math.atan2(along, w)
    x, y, z = axes_of(product(frame, Rotation(swing, cosine)))
    if not joint.is_ball:
        write_angular_row(twist, MOTOR_ONLY if kind == WHEEL else MOTORIZED, nearest_angle(angle, twist.value), x)
        write_angular_row(one, FIXED, 2.0 * swing.y, y)
        write_angular_row(two, FIXED, 2.0 * swing.z, z)
        twist.limits = NO_LIMITS if kind == WHEEL else JOINT_LIMITS
        return
    middle = 0.5 * (joint.low + joint.high) if joint.high < math.inf else 0.0
    twist_axis = x + (z * swing.y - y * swing.z) / maximum(cosine, MIN_SWING_COSINE)
    write_angular_row(twist, MOTORIZED, nearest_angle(angle, middle), twist_axis)
    size, moment = 2.0 * math.atan2(sine, cosine), one.angular_b * one.impulse + two.angular_b * two.impulse
    values, one.limits, two.limits = swing * (size / sine if sine > 1e-9 else 2.0), NO_LIMITS, NO_LIMITS
    if size > 0.5 * joint.cone:
        y = (y * swing.y + z * swing.z) / sine
        z, values, one.limits = cross(x, y), vec(0.0, size, 0.0), CONE_LIMIT
    write_angular_row(one, MOTORIZED, values.y, y)
    write_angular_row(two, MOTORIZED, values.z, z)
    # The axes may have turned far, so the impulses that have been applied are measured along them anew. The cone's
    # impulse is not: the relax pass would take back its part along the second row, which twists body a for free.
    if is_moved and not (one.limits == CONE_LIMIT and one.status == AT_HIGH):
        one.impulse, two.impulse = dot(moment, y), dot(moment, z)


@kernel
def write_rotation(
    twist: Row3D, one: Row3D, two: Row3D, kind: int, joint: Joint3D, a: SolverPose3D, b: SolverPose3D, is_moved: bool
) -> None:
    """Write a joint's three angular rows. `is_moved` says that they have been written before in this step."""
    frame = Rotation(joint.frame_a.axis, joint.frame_a.w)
    if joint.steer:
        frame = product(rotation_by(joint.local_axis * joint.steer), frame)
    frame = product(a.orientation, frame)
    turn = product(Rotation(-frame.axis, frame.w), product(b.orientation, joint.frame_b))
    if kind == WHEEL or (kind == HINGE and not joint.is_ball) or has_ball_limits(joint):
        write_swing_and_twist((twist, one, two), kind, joint, frame, turn, is_moved)
    else:
        has_spring = joint.stiffness > 0.0 or (joint.damping > 0.0 and not joint.by_frequency)
        is_rigid = kind == SLIDER or (kind == WELD and not has_spring)
        write_whole_rotation((twist, one, two), FIXED if is_rigid else MOTORIZED, joint, frame, turn, is_moved)
    if not (a.can_rotate or b.can_rotate):
        twist.row_type = one.row_type = two.row_type = UNUSED


@kernel
def write_framed_joint(
    first: JointBlock3D,
    second: JointBlock3D,
    third: JointBlock3D,
    joint: Joint3D,
    a: SolverPose3D,
    b: SolverPose3D,
    is_moved: bool,
) -> None:
    """Write the rows of a ball joint, a hinge, a weld, a slider or a wheel."""
    offset, has_third = update_levers(first, joint, a, b), first.block_count == 3
    lever_a, linear, swings = first.lever_a, third.second if has_third else first.first, (first.first, third.first)
    x, y, z, row_type = vec(1.0, 0.0, 0.0), vec(0.0, 1.0, 0.0), vec(0.0, 0.0, 1.0), FIXED
    if first.kind == SLIDER or first.kind == WHEEL:  # The line pushes at b's anchor, wherever that has slid to.
        lever_a, linear, swings = lever_a + offset, first.first, (third.first, third.second)
        z, x = rotate(joint.local_axis, a.orientation), rotate(perpendicular_to(joint.local_axis), a.orientation)
        y, row_type = cross(z, x), LIMITED if first.kind == WHEEL else MOTORIZED
    write_linear_row(first.second, FIXED, dot(offset, x), x)
    write_linear_row(second.second, FIXED, dot(offset, y), y)
    write_linear_row(linear, row_type, dot(offset, z), z)
    for row in (first.second, second.second, linear):
        write_levers(row, lever_a, first.lever_b)
    if has_third:
        write_rotation(second.first, swings[0], swings[1], first.kind, joint, a, b, is_moved)


@inline
def write_block(state: State3D, block: JointBlock3D, poses: Poses, time: float, is_iterated: bool) -> None:
    """Write the rows of all the blocks of a joint, if this is the one of them that comes first."""
    if block.writes_joint:
        blocks, joint = state.joint_solver.blocks, state.joints[block.joint]
        a, b = state.joint_solver.poses[block.a], state.joint_solver.poses[block.b]
        first = blocks[block.first_block]
        if is_distance(block.kind):
            write_distance(first, blocks[first.second_block], joint, a, b)
        else:
            write_framed_joint(first, blocks[first.second_block], blocks[first.third_block], joint, a, b, time > 0.0)
