"""Rods and springs act along the line between two anchors. The second row, across it, is for `damping`."""

from sandbox.core.base.vectors import direction, length, perpendicular
from sandbox.core.dim2.joints.rows import arm_of, write_linear_row
from sandbox.core.state.joints import DAMPER, FIXED, MOTORIZED, JointBlock, SolverBody
from sandbox.core.state.tables import Joint
from sandbox.jit import inline, maximum


@inline
def write_distance(block: JointBlock, joint: Joint, a: SolverBody, b: SolverBody) -> None:
    arm_a, arm_b = arm_of(a, joint.anchor_a), arm_of(b, joint.anchor_b)
    offset = b.center - a.center + arm_b - arm_a
    distance = length(offset)
    axis = direction(offset, distance)
    duty, value = (FIXED, distance - joint.high) if joint.low == joint.high else (MOTORIZED, distance)
    write_linear_row(block.first, duty, value, axis, arm_a, arm_b)
    write_linear_row(block.second, DAMPER, 0.0, perpendicular(axis), arm_a, arm_b)
    block.length = maximum(maximum(distance, joint.rest), 1e-3)
