"""A hinge holds a point of each body together, by one row for x and one for y. A weld holds their angle too."""

from sandbox.core.joints.rows import arm_of, write_slide, write_turn
from sandbox.core.state.joints import DRIVE, FIXED, JointBlock, Member
from sandbox.core.state.tables import WELD, Joint
from sandbox.jit import inline, vec


@inline
def write_hinge(block: JointBlock, joint: Joint, a: Member, b: Member) -> None:
    if block.is_second:
        write_turn(block.first, FIXED if block.kind == WELD else DRIVE, a, b, 1.0, joint.rest_angle)
        return
    arm_a, arm_b = arm_of(a, joint.anchor_a), arm_of(b, joint.anchor_b)
    gap = b.center - a.center + arm_b - arm_a
    write_slide(block.first, FIXED, gap.x, vec(1.0, 0.0), arm_a, arm_b)
    write_slide(block.second, FIXED, gap.y, vec(0.0, 1.0), arm_a, arm_b)
