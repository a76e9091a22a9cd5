"""Measuring joints between steps. The measurements come from the rows that the solver uses, so the two agree."""

from sandbox.core.base.vectors import clamp, dot, length, rotate, rotation_of
from sandbox.core.bodies.motion import pivot_of
from sandbox.core.joints.row_bounds import limits_of
from sandbox.core.joints.rows import Poses, write_block
from sandbox.core.solver.planar_hooks import planar_hook
from sandbox.core.solver.springs import has_angular_spring, spring_constants
from sandbox.core.state.joints import LIMITED, JointBlock, Row
from sandbox.core.state.kinds import joint_kind
from sandbox.core.state.state import State
from sandbox.core.state.tables import BEND, SPRING, Joint
from sandbox.jit import Vec, inline, is_3d, kernel, like, push, resize, vec


@planar_hook
def write_spare_block(state: State, block: JointBlock, poses: Poses) -> JointBlock:
    """Write the rows of the first spare block, and return the spare block that then has them."""
    write_block(state, block, poses, 0.0, False)
    return block


@kernel
def current_block(state: State, index: int, is_second: bool) -> JointBlock:
    """Return a spare block with the rows of joint `index`, written for the poses in the table of bodies."""
    joint, poses, blocks = state.joints[index], state.joint_solver.spare_poses, state.joint_solver.spare_blocks
    resize(poses, 0)
    for end in (joint.a, joint.b, joint.c):
        body, spare = state.bodies[end], poses[push(poses)]
        spare.angle, spare.rotation, spare.local_center = body.angle, rotation_of(body.angle), pivot_of(body)
        spare.center = body.position + like(rotate(spare.local_center, spare.rotation), body.position)
    resize(blocks, 0)
    block = blocks[push(blocks)]
    block.joint, block.kind, block.is_second = index, joint_kind(joint), is_second
    return write_spare_block(state, block, Poses(poses[0], poses[1], poses[2]))


@kernel
def coordinate_of(state: State, index: int, is_second: bool) -> float:
    """Return a joint's length or travel, or with `is_second` the angle between its bodies."""
    return current_block(state, index, is_second).first.value


@inline
def row_error(row: Row, joint: Joint) -> float:
    """Return how far a row's value is from 0, or beyond its limits, or for a spring from its rest length."""
    if row.row_type < LIMITED:
        return row.value
    low, high = (joint.rest, joint.rest) if joint_kind(joint) == SPRING else limits_of(row, joint)
    return row.value - clamp(row.value, low, high)


@planar_hook
def position_error(state: State, block: JointBlock, joint: Joint) -> float:
    """Return the size of the position error of a joint, given its first spare block."""
    return length(vec(row_error(block.first, joint), row_error(block.second, joint)))


@planar_hook
def spring_stretch(state: State, block: JointBlock, joint: Joint) -> Vec:
    """Return how far a joint's spring is from its rest, given the spare block in which the spring acts."""
    return vec(block.first.value - joint.rest, block.second.value if joint.kind == BEND else 0.0)


@kernel
def error_of(state: State, index: int) -> float:
    """Return the size of the position error of a joint, in m, or in rad for a gear."""
    return position_error(state, current_block(state, index, False), state.joints[index])


@inline
def elastic_energy(stiffness: float, stretch: Vec, max_force: float) -> float:
    """Return the work that stretching a spring takes, if its force stops rising at `max_force`."""
    if stiffness * length(stretch) > max_force:
        return max_force * (length(stretch) - 0.5 * max_force / stiffness)
    return 0.5 * stiffness * dot(stretch, stretch)


@kernel
def spring_energy(state: State) -> float:
    """Return the elastic energy that is stored in the springs of all joints, in J."""
    total = 0.0
    for index, joint in enumerate(state.joints):
        if is_3d(joint.anchor_a) and joint.kind == BEND:
            a, b, c = state.bodies[joint.a], state.bodies[joint.b], state.bodies[joint.c]
            offset = (b.position + c.position) * 0.5 - a.position
            total += 0.5 * joint.stiffness * dot(offset, offset)
        elif joint.stiffness > 0.0 and joint.low < joint.high and not joint.disabled_kind:
            stretch = spring_stretch(state, current_block(state, index, has_angular_spring(joint)), joint)
            if stretch.x > 0.0 or not joint.pulls_only:
                total += elastic_energy(spring_constants(state, index)[0], stretch, joint.max_spring_force)
    return total
