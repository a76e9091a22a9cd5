"""Rods and springs act along the line between two anchors. The second row, across it, is for `damping`."""

import math

from sandbox.core.base.vectors import clamp, direction, length, perpendicular
from sandbox.core.joints.row_bounds import max_motor_force_of
from sandbox.core.joints.rows import arm_of, write_linear_row
from sandbox.core.state.joints import DAMPER, FIXED, MOTORIZED, JointBlock, SolverBody
from sandbox.core.state.tables import Joint
from sandbox.jit import inline, maximum, minimum


@inline
def winding_speed(joint: Joint) -> float:
    """Return the part of a limit's motion that moves the ends with a true speed. The rest is corrected as an error.

    Only a change that goes on from step to step is a winch, as a single one would fling the load. But a link that
    can do nothing except pull at its upper limit always runs out, or its load would fall in jerks.
    """
    only_pulls = joint.low == -math.inf and joint.stiffness + joint.damping + max_motor_force_of(joint) == 0.0
    if joint.length_rate > 0.0 and only_pulls:
        return joint.length_rate
    return clamp(joint.length_rate, minimum(joint.last_length_rate, 0.0), maximum(joint.last_length_rate, 0.0))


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
