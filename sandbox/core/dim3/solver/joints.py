"""The joints of a 3D world, which are pins, rods and springs.

An anchor is an offset from a body's centre along the world's axes. Only a kinematic body carries its anchors round.
"""

from sandbox.core.base.vectors import direction, dot, length, rotate_about, vector_product
from sandbox.core.joints.islands import fits_a_lane, is_bare_spring, try_directly
from sandbox.core.joints.rows import Ends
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
)
from sandbox.core.state.records3d import Joint3D, JointBlock3D, Row3D, SolverBody3D
from sandbox.core.state.tables import BEND, HINGE, KINEMATIC
from sandbox.jit import Vec3, inline, kernel, maximum, vec


@inline
def write_along(row: Row3D, row_type: int, value: float, axis: Vec3, anchor_velocity: Vec3) -> None:
    """Make a row measure how fast b's anchor leaves a's along an axis. Rotation adds `anchor_velocity` to that."""
    row.row_type, row.value, row.surface_speed = row_type, value, -dot(axis, anchor_velocity)
    row.linear_a, row.linear_b = -axis, axis


@inline
def anchor_at(body: SolverBody3D, anchor: Vec3, time: float) -> tuple[Vec3, Vec3]:
    """Return where an anchor is at a time within the step, and the velocity that its body's rotation gives it."""
    arm = rotate_about(anchor, body.kinematic_spin * time)
    return body.center + arm, vector_product(body.kinematic_spin, arm)


@inline
def write_block(state: State3D, block: JointBlock3D, ends: Ends, time: float, is_iterated: bool) -> None:
    """Write the rows of a pin, which hold its three axes, or those of a link, which hold its length and damp it."""
    joint = state.joints[block.joint]
    start, sway_a = anchor_at(ends.a, joint.anchor_a, time)  # type: ignore[arg-type]
    end, sway_b = anchor_at(ends.b, joint.anchor_b, time)  # type: ignore[arg-type]
    offset, sway = end - start, sway_b - sway_a
    if joint.kind == HINGE:
        first = vec(0.0, 0.0, 1.0) if block.is_second else vec(1.0, 0.0, 0.0)
        write_along(block.first, FIXED, offset.z if block.is_second else offset.x, first, sway)
        write_along(block.second, UNUSED if block.is_second else FIXED, offset.y, vec(0.0, 1.0, 0.0), sway)
        return
    distance = length(offset)
    axis = direction(offset, distance)
    across = vec(-axis.y, axis.x, 0.0) if abs(axis.z) < 0.9 else vec(0.0, -axis.z, axis.y)
    across /= length(across)
    duty, value = (FIXED, distance - joint.high) if joint.low == joint.high else (MOTORIZED, distance)
    if block.is_second:
        duty, across = UNUSED, vector_product(axis, across)
    write_along(block.first, duty, value, axis, sway)
    write_along(block.second, DAMPER, 0.0, across, sway)
    block.length = maximum(maximum(distance, joint.rest), 1e-3)


@kernel
def choose_methods(state: State3D, island: JointIsland) -> None:
    """Cloth is never solved directly, as its contacts could not join that solve."""
    island.is_direct = True
    for index in state.joint_graph.island_joints:
        joint = state.joints[index]
        island.is_direct &= not joint.fabric
        if joint.kind == BEND:
            state.joint_graph.methods[index] = IN_LANE
        elif is_bare_spring(joint) and not joint.fabric and can_be_explicit(state, index):
            state.joint_graph.methods[index] = EXPLICIT
        else:
            state.joint_graph.methods[index] = LINK_CANDIDATE if fits_a_lane(state, joint) else ITERATED
    try_directly(state, False)


@inline
def turn_anchor(joint: Joint3D, body: int, angle: Vec3) -> None:
    if joint.a == body:
        joint.anchor_a = rotate_about(joint.anchor_a, angle)
    elif joint.b == body:
        joint.anchor_b = rotate_about(joint.anchor_b, angle)


@kernel
def prepare_anchors(state: State3D) -> None:
    for member in state.joint_solver.bodies:
        member.kinematic_spin = state.bodies[member.body].spin * (
            1.0 if state.bodies[member.body].kind == KINEMATIC else 0.0
        )


@kernel
def commit_anchors(state: State3D) -> None:
    for index, node in enumerate(state.joint_graph.nodes):
        spin = state.bodies[index].spin
        if node.count and state.bodies[index].kind == KINEMATIC and dot(spin, spin) > 0.0:
            for place in range(node.first, node.first + node.count):
                turn_anchor(state.joints[state.joint_graph.incident[place]], index, spin * state.dt)


@inline
def has_second_block(joint: Joint3D) -> bool:
    """Return True. A pin needs three rows, and a link has one row along it and two across it."""
    return True
