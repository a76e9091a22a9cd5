"""The forces and errors of a 3D joint, which are spread over its blocks. `core.joints` describes each hook."""

from sandbox.core.base.vectors import dot, is_zero
from sandbox.core.dim3.joints.rows import is_distance, write_distance, write_framed_joint
from sandbox.core.joints.measure import row_error
from sandbox.core.joints.rows import Poses
from sandbox.core.joints.solver import mean_forces
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.records3d import Joint3D, JointBlock3D, Row3D
from sandbox.core.state.tables import HINGE, WELD
from sandbox.jit import Vec, copy, inline, kernel, minimum, push, sqrt, vec


@inline
def is_linear(row: Row3D) -> bool:
    """Return True if a row's impulse is a force, and not a torque."""
    return not is_zero(row.linear_b)


@inline
def part_of(state: State3D, first: JointBlock3D, part: int) -> JointBlock3D:
    """Return one of the blocks of a joint, given its first."""
    index = first.first_block if part == 0 else (first.second_block if part == 1 else first.third_block)
    return state.joint_solver.blocks[index]


@inline
def squared_tension_of(block: JointBlock3D) -> float:
    if block.kind == HINGE or block.kind == WELD:
        return block.second.impulse**2 + (block.first.impulse**2 if block.block_count == 2 else 0.0)
    return minimum(block.first.impulse, 0.0) ** 2 if is_distance(block.kind) else 0.0


@inline
def joint_tension_of(state: State3D, block: JointBlock3D) -> float:
    first = state.joint_solver.blocks[block.first_block]
    total = squared_tension_of(first)
    if not is_distance(block.kind):
        for part in range(1, first.block_count):
            total += squared_tension_of(part_of(state, first, part))
    return total


@inline
def load_forces(block: JointBlock3D, joint: Joint3D) -> Vec:
    if block.is_second:
        block.first.value = joint.last_angle  # The row of a twist counts whole turns from its last value.
        return joint.second_forces
    return joint.forces if block.part == 0 else joint.third_forces


@kernel
def framed_force(state: State3D, first: JointBlock3D) -> float:
    """Return the magnitude of the mean force of a joint that has three linear rows."""
    total = 0.0
    for part in range(first.block_count):
        block = part_of(state, first, part)
        forces = mean_forces(state, block)
        total += forces.x**2 * is_linear(block.first) + forces.y**2 * is_linear(block.second)
    return sqrt(total)


@inline
def joint_force(state: State3D, block: JointBlock3D) -> float:
    return abs(mean_forces(state, block).x) if is_distance(block.kind) else framed_force(state, block)


@kernel
def store_torque(state: State3D, first: JointBlock3D, joint: Joint3D) -> None:
    """Write the mean torque about b's anchor, which only the angular rows give, and the angle of the twist."""
    joint.torque, joint.last_angle = vec(0.0, 0.0, 0.0), part_of(state, first, 1).first.value
    for part in range(first.block_count):
        block = part_of(state, first, part)
        forces = mean_forces(state, block)
        for row, force in ((block.first, forces.x), (block.second, forces.y)):
            if not is_linear(row):
                joint.torque += row.angular_b * force


@inline
def store_forces(state: State3D, block: JointBlock3D, joint: Joint3D, forces: Vec) -> None:
    if block.part == 0:
        joint.forces = forces
        if not is_distance(block.kind):
            store_torque(state, block, joint)
    elif block.part == 1:
        joint.second_forces = forces
    else:
        joint.third_forces = forces


@inline
def write_spare_block(state: State3D, block: JointBlock3D, poses: Poses) -> JointBlock3D:
    """Write all the rows of a joint to three spare blocks, and return the one that was asked for."""
    blocks, joint = state.joint_solver.spare_blocks, state.joints[block.joint]
    a, b = state.joint_solver.spare_poses[0], state.joint_solver.spare_poses[1]
    for pose, body in ((a, state.bodies[joint.a]), (b, state.bodies[joint.b])):
        copy(pose.orientation, body.orientation)
        pose.center, pose.local_center = body.position, vec(0.0, 0.0, 0.0)  # Any point of a body serves for measuring.
    second, third = blocks[push(blocks)], blocks[push(blocks)]
    block.block_count, block.anchor_length_a, second.first.value = 3, 1.0, joint.last_angle
    if is_distance(block.kind):
        write_distance(block, second, joint, a, b)
    else:
        write_framed_joint(block, second, third, joint, a, b, False)
    return second if block.is_second else block


@inline
def position_error(state: State3D, block: JointBlock3D, joint: Joint3D) -> float:
    total = 0.0
    for spare in state.joint_solver.spare_blocks:
        for row in (spare.first, spare.second):
            total += row_error(row, joint) ** 2 if is_linear(row) else 0.0
    return sqrt(total)


@inline
def spring_stretch(state: State3D, block: JointBlock3D, joint: Joint3D) -> Vec:
    if not (joint.is_ball or joint.kind == WELD):
        return vec(block.first.value - joint.rest, 0.0)
    blocks = state.joint_solver.spare_blocks
    angle = vec(blocks[0].first.value, blocks[1].first.value, blocks[2].first.value)
    return vec(sqrt(dot(angle, angle)), 0.0)
