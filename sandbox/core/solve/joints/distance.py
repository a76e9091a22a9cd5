"""Rods and springs act along the line between two anchors. The second row, across it, is for `damping`."""

from sandbox.core.records import Joint
from sandbox.core.solve.joints.records import DAMPER, DRIVE, FIXED, JointBlock, Member
from sandbox.core.solve.joints.rows import arm_of, write_slide
from sandbox.core.vectors import direction, length, perpendicular
from sandbox.jit import inline, maximum


@inline
def write_distance(block: JointBlock, joint: Joint, a: Member, b: Member) -> None:
    arm_a, arm_b = arm_of(a, joint.anchor_a), arm_of(b, joint.anchor_b)
    offset = b.center - a.center + arm_b - arm_a
    distance = length(offset)
    axis = direction(offset, distance)
    duty, value = (FIXED, distance - joint.high) if joint.low == joint.high else (DRIVE, distance)
    write_slide(block.first, duty, value, axis, arm_a, arm_b)
    write_slide(block.second, DAMPER, 0.0, perpendicular(axis), arm_a, arm_b)
    block.span = maximum(maximum(distance, joint.rest), 1e-3)
