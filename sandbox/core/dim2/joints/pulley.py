"""A pulley limits the rope on a's side plus `ratio` times that on b's. Its second block stops each end at its wheel."""

from sandbox.core.base.vectors import cross, direction, length
from sandbox.core.dim2.joints.rows import arm_of
from sandbox.core.state.joints import LIMITED, UNILATERAL, UNUSED, JointBlock, Row, SolverBody
from sandbox.core.state.tables import Joint
from sandbox.jit import Vec, inline

PULLEY_CLEARANCE = 0.02
"""The share of a pulley's rope that each side keeps. At the wheel itself, the rope would have no direction."""


@inline
def write_lengths(row: Row, duty: int, value: float, along_a: Vec, arm_a: Vec, along_b: Vec, arm_b: Vec) -> None:
    row.row_type, row.value = duty, value
    row.linear_a, row.angular_a = along_a, cross(arm_a, along_a)
    row.linear_b, row.angular_b = along_b, cross(arm_b, along_b)


@inline
def write_pulley(block: JointBlock, joint: Joint, a: SolverBody, b: SolverBody) -> None:
    arm_a, arm_b = arm_of(a, joint.anchor_a), arm_of(b, joint.anchor_b)
    rope_a, rope_b = a.center + arm_a - joint.ground_anchor_a, b.center + arm_b - joint.ground_anchor_b
    length_a, length_b = length(rope_a), joint.ratio * length(rope_b)
    along_a, along_b = direction(rope_a, length_a), direction(rope_b, length(rope_b)) * joint.ratio
    if block.is_second:
        duty_a, duty_b = UNILATERAL if a.inverse_mass > 0.0 else UNUSED, UNILATERAL if b.inverse_mass > 0.0 else UNUSED
        least = PULLEY_CLEARANCE * joint.high
        write_lengths(block.first, duty_a, length_a - least, along_a, arm_a, along_b * 0.0, arm_b)
        write_lengths(block.second, duty_b, length_b - least, along_a * 0.0, arm_a, along_b, arm_b)
    else:
        write_lengths(block.first, LIMITED, length_a + length_b, along_a, arm_a, along_b, arm_b)
