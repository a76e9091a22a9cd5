"""Rods and springs act along the line between two anchors. The second row, across it, is for `damping`."""

from sandbox.core.records import Joint
from sandbox.core.solve.joints.records import DAMPER, DRIVE, FIXED, JointBlock, Member
from sandbox.core.solve.joints.rows import arm_of, write_slide
from sandbox.core.vectors import clamp, direction, length, perpendicular
from sandbox.jit import inline, maximum, minimum


@inline
def winding_speed(joint: Joint) -> float:
    """The part of a change of length that moves the ends with a true speed. The rest is corrected as an error is.

    Only what goes on from step to step is a winch, as a single change would fling the load. But a slack link
    always runs out, or its load would fall in jerks.
    """
    if joint.paying_out > 0.0 and joint.low < joint.high:
        return joint.paying_out
    return clamp(joint.paying_out, minimum(joint.paid_out, 0.0), maximum(joint.paid_out, 0.0))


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
