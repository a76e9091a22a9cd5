"""Joints in 3D, where a member's angle is its z. An anchor keeps its offset from the centre along the world's axes."""

from sandbox.core.records import HINGE, Joint
from sandbox.core.solve.joints.records import DAMPER, DRIVE, FIXED, UNUSED, JointBlock, Member, Row
from sandbox.core.vectors import direction, length
from sandbox.jit import Vec3, inline, kernel, maximum, vec


@inline
def write_along(row: Row, duty: int, value: float, axis: Vec3) -> None:
    row.duty, row.value = duty, value
    row.linear_a, row.angular_a = vec(-axis.x, -axis.y), -axis.z
    row.linear_b, row.angular_b = vec(axis.x, axis.y), axis.z


@kernel
def write_spatial(block: JointBlock, joint: Joint, a: Member, b: Member) -> None:
    """A pin needs three rows, and a link has two ways across it to damp. So each has a second block."""
    flat = b.center + joint.anchor_b - a.center - joint.anchor_a
    offset = vec(flat.x, flat.y, b.angle + joint.guide_a.y - a.angle - joint.guide_a.x)
    if joint.kind == HINGE:
        first = vec(0.0, 0.0, 1.0) if block.is_second else vec(1.0, 0.0, 0.0)
        write_along(block.first, FIXED, offset.z if block.is_second else offset.x, first)
        write_along(block.second, UNUSED if block.is_second else FIXED, offset.y, vec(0.0, 1.0, 0.0))
        return
    distance = length(offset)
    axis = direction(offset, distance)
    across = vec(-axis.y, axis.x, 0.0) if abs(axis.z) < 0.9 else vec(0.0, -axis.z, axis.y)
    across /= length(across)
    duty, value = (FIXED, distance - joint.high) if joint.low == joint.high else (DRIVE, distance)
    if block.is_second:
        duty = UNUSED
        across = vec(
            axis.y * across.z - axis.z * across.y,
            axis.z * across.x - axis.x * across.z,
            axis.x * across.y - axis.y * across.x,
        )
    write_along(block.first, duty, value, axis)
    write_along(block.second, DAMPER, 0.0, across)
    block.span = maximum(maximum(distance, joint.rest), 1e-3)
