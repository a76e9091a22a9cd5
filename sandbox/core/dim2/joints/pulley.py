"""The pulley, which is the pulley joint of Box2D 2.4.

A rope runs from each body's point to a fixed wheel, its ground anchor. With L for the length of a side and u for its
direction from the wheel, the first block limits C = L_a + ratio L_b. The speed of C is that of a's point along u_a,
plus `ratio` times that of b's point along u_b. The second block has a row for each side, which stops the body just
short of its wheel.
"""

from sandbox.core.base.vectors import cross, direction, length
from sandbox.core.dim2.joints.rows import anchor_of
from sandbox.core.state.joints import LIMITED, UNILATERAL, UNUSED, JointBlock, Row, SolverPose
from sandbox.core.state.tables import Joint
from sandbox.jit import Vec, inline

PULLEY_CLEARANCE = 0.02
"""The fraction of a pulley's rope that each side keeps. At the wheel itself, the rope would have no direction."""


@inline
def write_rope(row: Row, row_type: int, value: float, axis_a: Vec, anchor_a: Vec, axis_b: Vec, anchor_b: Vec) -> None:
    """Make a row measure the speed of a's point along `axis_a`, plus that of b's point along `axis_b`."""
    row.row_type, row.value = row_type, value
    row.linear_a, row.angular_a = axis_a, cross(anchor_a, axis_a)
    row.linear_b, row.angular_b = axis_b, cross(anchor_b, axis_b)


@inline
def write_pulley(block: JointBlock, joint: Joint, a: SolverPose, b: SolverPose) -> None:
    anchor_a, anchor_b = anchor_of(a, joint.anchor_a), anchor_of(b, joint.anchor_b)
    rope_a, rope_b = a.center + anchor_a - joint.ground_anchor_a, b.center + anchor_b - joint.ground_anchor_b
    length_a, length_b = length(rope_a), joint.ratio * length(rope_b)
    axis_a, axis_b = direction(rope_a, length_a), direction(rope_b, length(rope_b)) * joint.ratio
    if block.is_second:
        type_a, type_b = UNILATERAL if a.can_move else UNUSED, UNILATERAL if b.can_move else UNUSED
        min_length = PULLEY_CLEARANCE * joint.high
        write_rope(block.first, type_a, length_a - min_length, axis_a, anchor_a, axis_b * 0.0, anchor_b)
        write_rope(block.second, type_b, length_b - min_length, axis_a * 0.0, anchor_a, axis_b, anchor_b)
    else:
        write_rope(block.first, LIMITED, length_a + length_b, axis_a, anchor_a, axis_b, anchor_b)
