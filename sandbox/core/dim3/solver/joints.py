"""The 3D part of the joint solver: the rows of each joint, and the choice of how to solve it.

A 3D joint is a pin, which holds two points together, or a distance joint, which is a rod or a spring. An anchor is an
offset from a body's centre along the world's axes. It does not rotate with a dynamic body, so a joint gives no torque.
Only the anchors of a kinematic body rotate with their body.
"""

from sandbox.core.base.vectors import direction, dot, length, rotate_about, vector_product
from sandbox.core.joints.islands import is_simple_link, is_unlimited_spring, try_direct_solve
from sandbox.core.joints.rows import Poses
from sandbox.core.solver.springs import can_be_explicit
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.joints import (
    DAMPER,
    EXPLICIT,
    FIXED,
    IN_LANE,
    ITERATED,
    LINK_CANDIDATE,
    MOTORIZED,
    UNUSED,
    JointIsland,
    JointSystem,
)
from sandbox.core.state.records3d import Joint3D, JointBlock3D, Row3D, SolverPose3D
from sandbox.core.state.tables import BEND, HINGE, KINEMATIC
from sandbox.jit import Vec3, inline, kernel, maximum, vec


@inline
def has_second_block(joint: Joint3D) -> bool:
    """Return True, because every 3D joint needs three rows, and a block holds only two."""
    return True


@inline
def write_linear_row(row: Row3D, row_type: int, value: float, axis: Vec3, anchor_velocity: Vec3) -> None:
    """Write a row that measures how fast the anchor of body b moves away from that of body a along an axis.

    `anchor_velocity` is the part of their relative velocity that comes from the rotation of kinematic bodies.
    """
    row.row_type, row.value, row.surface_speed = row_type, value, -dot(axis, anchor_velocity)
    row.linear_a, row.linear_b = -axis, axis


@inline
def anchor_at(body: SolverPose3D, anchor: Vec3, time: float) -> tuple[Vec3, Vec3]:
    """Return where an anchor is at a time within the step, and the velocity that its body's rotation gives it."""
    rotated = rotate_about(anchor, body.kinematic_spin * time)
    return body.center + rotated, vector_product(body.kinematic_spin, rotated)


@inline
def write_block(state: State3D, block: JointBlock3D, poses: Poses, time: float, is_iterated: bool) -> None:
    """Write the two rows of one of a joint's two blocks, for where its bodies are at `time` within the step.

    A pin has the rows for x and y in its first block, and the row for z in its second. A distance joint has the row
    along its axis in its first block. Each of its blocks also has a row that damps motion across that axis.
    """
    joint = state.joints[block.joint]
    start, velocity_a = anchor_at(poses.a, joint.anchor_a, time)  # type: ignore[arg-type]
    end, velocity_b = anchor_at(poses.b, joint.anchor_b, time)  # type: ignore[arg-type]
    offset, velocity = end - start, velocity_b - velocity_a
    if joint.kind == HINGE:
        first_axis = vec(0.0, 0.0, 1.0) if block.is_second else vec(1.0, 0.0, 0.0)
        write_linear_row(block.first, FIXED, offset.z if block.is_second else offset.x, first_axis, velocity)
        write_linear_row(block.second, UNUSED if block.is_second else FIXED, offset.y, vec(0.0, 1.0, 0.0), velocity)
        return
    distance = length(offset)
    axis = direction(offset, distance)
    across = vec(-axis.y, axis.x, 0.0) if abs(axis.z) < 0.9 else vec(0.0, -axis.z, axis.y)
    across /= length(across)
    row_type, value = (FIXED, distance - joint.high) if joint.low == joint.high else (MOTORIZED, distance)
    if block.is_second:
        row_type, across = UNUSED, vector_product(axis, across)
    write_linear_row(block.first, row_type, value, axis, velocity)
    write_linear_row(block.second, DAMPER, 0.0, across, velocity)
    block.length = maximum(maximum(distance, joint.rest), 1e-3)


@kernel
def choose_methods(state: State3D, island: JointIsland) -> None:
    """Decide how each joint of an island is solved.

    The joints of cloth are never solved directly, because the contacts of the cloth could not join the direct solve.
    """
    methods = state.joint_graph.methods
    island.is_direct = True
    for index in state.joint_graph.island_joints:
        joint = state.joints[index]
        island.is_direct &= not joint.in_surface
        if joint.kind == BEND:
            methods[index] = IN_LANE
        elif is_unlimited_spring(joint) and not joint.in_surface and can_be_explicit(state, index):
            methods[index] = EXPLICIT
        else:
            methods[index] = LINK_CANDIDATE if is_simple_link(state, joint) else ITERATED
    try_direct_solve(state, False)


@kernel
def prepare_anchors(state: State3D) -> None:
    """Give each solver body the angular velocity at which its anchors rotate, which is zero unless it is kinematic."""
    for index, pose in enumerate(state.joint_solver.poses):
        body = state.bodies[state.joint_solver.bodies[index].body]
        pose.kinematic_spin = body.spin * (1.0 if body.kind == KINEMATIC else 0.0)


@kernel
def commit_anchors(state: State3D) -> None:
    """Rotate the joint anchors of each kinematic body by the body's rotation in this step."""
    for index, node in enumerate(state.joint_graph.nodes):
        spin = state.bodies[index].spin
        if node.count and state.bodies[index].kind == KINEMATIC and dot(spin, spin) > 0.0:
            for entry in range(node.first, node.first + node.count):
                joint = state.joints[state.joint_graph.incident[entry]]
                if joint.a == index:
                    joint.anchor_a = rotate_about(joint.anchor_a, spin * state.dt)
                elif joint.b == index:
                    joint.anchor_b = rotate_about(joint.anchor_b, spin * state.dt)


@inline
def skip_chain(state: State3D, system: JointSystem) -> None:
    """Do nothing. Every 3D joint has two blocks, so no 3D system is a chain."""
