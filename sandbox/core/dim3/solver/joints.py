"""Joints in 3D, where a member's angle is its z, and an anchor is an offset from the centre along the world's axes."""

from sandbox.core.base.vectors import direction, dot, length, rotate_about, vector_product
from sandbox.core.state.joints import DAMPER, FIXED, MOTORIZED, UNUSED, JointBlock, Row, SolverBody
from sandbox.core.state.tables import HINGE, Joint
from sandbox.jit import Vec, Vec3, inline, kernel, maximum, vec


@inline
def write_along(row: Row, duty: int, value: float, axis: Vec3, sway: Vec3) -> None:
    row.row_type, row.value, row.surface_speed = duty, value, -dot(axis, sway)
    row.linear_a, row.angular_a = vec(-axis.x, -axis.y), -axis.z
    row.linear_b, row.angular_b = vec(axis.x, axis.y), axis.z


@inline
def anchor_at(member: SolverBody, flat: Vec, z: float, time: float) -> tuple[Vec3, Vec3]:
    """Where an anchor is, and how fast its body's turning carries it."""
    spin = vec(float(member.kinematic_spin.x), float(member.kinematic_spin.y), float(member.kinematic_spin.z))
    arm = rotate_about(vec(flat.x, flat.y, z), spin * time)
    return vec(member.center.x, member.center.y, member.angle) + arm, vector_product(spin, arm)


@kernel
def write_spatial(block: JointBlock, joint: Joint, a: SolverBody, b: SolverBody, time: float) -> None:
    """A pin needs three rows, and a link has two ways across it to damp. So each has a second block."""
    start, sway_a = anchor_at(a, joint.anchor_a, joint.guide_a.x, time)
    end, sway_b = anchor_at(b, joint.anchor_b, joint.guide_a.y, time)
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
