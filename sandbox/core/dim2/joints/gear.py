"""A gear turns b `ratio` times for each turn of a."""

from sandbox.core.dim2.joints.rows import write_angular_row
from sandbox.core.state.joints import FIXED, JointBlock, SolverBody
from sandbox.core.state.tables import Joint
from sandbox.jit import inline


@inline
def write_gear(block: JointBlock, joint: Joint, a: SolverBody, b: SolverBody) -> None:
    write_angular_row(block.first, FIXED, a, b, joint.ratio, joint.reference_angle)
