"""A hinge holds a point of each body together: one row for x and one for y."""

from sandbox.core.records import Joint
from sandbox.core.solve.joints.records import JointBlock, Member
from sandbox.core.solve.joints.rows import aim_row, arm_of
from sandbox.jit import inline, vec


@inline
def write_hinge(block: JointBlock, joint: Joint, a: Member, b: Member) -> None:
    arm_a, arm_b = arm_of(a, joint.anchor_a), arm_of(b, joint.anchor_b)
    gap = b.center - a.center + arm_b - arm_a
    aim_row(block.first, vec(1.0, 0.0), arm_a, arm_b)
    aim_row(block.second, vec(0.0, 1.0), arm_a, arm_b)
    block.first.error, block.second.error = gap.x, gap.y
    block.second.active = True
