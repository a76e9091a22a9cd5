"""The gear, which turns b `ratio` times for each turn of a.

It is like the gear joint of Box2D 2.4, but it couples the angles of two bodies and not the coordinates of two joints.
Its one row holds C = θ_b - ratio θ_a - reference_angle at 0.
"""

from sandbox.core.dim2.joints.rows import write_angular_row
from sandbox.core.state.joints import FIXED, JointBlock, SolverPose
from sandbox.core.state.tables import Joint
from sandbox.jit import inline


@inline
def write_gear(block: JointBlock, joint: Joint, a: SolverPose, b: SolverPose) -> None:
    write_angular_row(block.first, FIXED, a, b, joint.ratio, joint.reference_angle)
