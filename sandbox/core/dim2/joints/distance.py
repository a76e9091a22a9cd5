"""The rod and the spring, which are both Box2D's distance joint.

The first row is the length C = |d|, whose speed is the relative velocity of the two points along d / |d|. If the two
limits are equal, the row holds that length. Otherwise the limits, the spring and the motor act on it. The second row
lies across the first, and is the damper that `core.joints.damping` uses to steady a taut chain.
"""

from sandbox.core.base.vectors import direction, length, perpendicular
from sandbox.core.dim2.joints.rows import anchor_of, write_linear_row
from sandbox.core.state.joints import DAMPER, FIXED, MOTORIZED, JointBlock, SolverPose
from sandbox.core.state.tables import Joint
from sandbox.jit import inline, maximum


@inline
def write_distance(block: JointBlock, joint: Joint, a: SolverPose, b: SolverPose) -> None:
    anchor_a, anchor_b = anchor_of(a, joint.anchor_a), anchor_of(b, joint.anchor_b)
    offset = b.center - a.center + anchor_b - anchor_a
    distance = length(offset)
    axis = direction(offset, distance)
    row_type, value = (FIXED, distance - joint.high) if joint.low == joint.high else (MOTORIZED, distance)
    write_linear_row(block.first, row_type, value, axis, anchor_a, anchor_b)
    write_linear_row(block.second, DAMPER, 0.0, perpendicular(axis), anchor_a, anchor_b)
    block.length = maximum(maximum(distance, joint.rest), 1e-3)
