"""A gear turns b `ratio` times for each turn of a."""

from sandbox.core.joints.rows import write_turn
from sandbox.core.state.joints import FIXED, JointBlock, Member
from sandbox.core.state.tables import Joint
from sandbox.jit import inline


@inline
def write_gear(block: JointBlock, joint: Joint, a: Member, b: Member) -> None:
    write_turn(block.first, FIXED, a, b, joint.ratio, joint.rest_angle)
