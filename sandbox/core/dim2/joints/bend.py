"""The bend, a spring that gives a rope or a cloth its bending stiffness. Box2D has no such joint.

It pulls particle a towards the point midway between its neighbours b and c. The two rows are the x and y components of
C = (x_b + x_c) / 2 - x_a. Their type is `LIMITED` because that type of row has a spring.
"""

from sandbox.core.dim2.joints.rows import write_linear_row
from sandbox.core.state.joints import LIMITED, JointBlock, SolverPose
from sandbox.jit import inline, vec


@inline
def write_bend(block: JointBlock, a: SolverPose, b: SolverPose, c: SolverPose) -> None:
    offset, no_anchor = (b.center + c.center) * 0.5 - a.center, vec(0.0, 0.0)
    block.fraction = 0.5
    write_linear_row(block.first, LIMITED, offset.x, vec(1.0, 0.0), no_anchor, no_anchor)
    write_linear_row(block.second, LIMITED, offset.y, vec(0.0, 1.0), no_anchor, no_anchor)
