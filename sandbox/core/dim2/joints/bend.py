"""Bending stiffness: a spring that draws a particle to the point midway between its two neighbours."""

from sandbox.core.joints.rows import write_slide
from sandbox.core.state.joints import RANGE, JointBlock, Member
from sandbox.jit import inline, vec


@inline
def write_bend(block: JointBlock, a: Member, b: Member, c: Member) -> None:
    offset, none = (b.center + c.center) * 0.5 - a.center, vec(0.0, 0.0)
    block.share = 0.5
    write_slide(block.first, RANGE, offset.x, vec(1.0, 0.0), none, none)
    write_slide(block.second, RANGE, offset.y, vec(0.0, 1.0), none, none)
