"""The hinge and the weld, which are Box2D's revolute joint and weld joint.

The first block holds a point of each body together: its rows are the x and y components of d = 0. The second block has
one row, the angle C = θ_b - θ_a - reference_angle. A weld holds that angle at 0, unless it has a spring. A hinge has
the second block only if limits, a motor or a spring act on the angle.
"""

from sandbox.core.dim2.joints.rows import anchor_of, write_angular_row, write_linear_row
from sandbox.core.state.joints import FIXED, MOTORIZED, JointBlock, SolverPose
from sandbox.core.state.tables import WELD, Joint
from sandbox.jit import inline, vec


@inline
def is_rigid_weld(block: JointBlock, joint: Joint) -> bool:
    """Return True if a block belongs to a weld that has no spring. A damping ratio means nothing at 0 Hz."""
    return block.kind == WELD and joint.stiffness == 0.0 and (joint.by_frequency or joint.damping == 0.0)


@inline
def write_hinge(block: JointBlock, joint: Joint, a: SolverPose, b: SolverPose) -> None:
    if block.is_second:
        row_type = FIXED if is_rigid_weld(block, joint) else MOTORIZED
        write_angular_row(block.first, row_type, a, b, 1.0, joint.reference_angle)
        return
    anchor_a, anchor_b = anchor_of(a, joint.anchor_a), anchor_of(b, joint.anchor_b)
    offset = b.center - a.center + anchor_b - anchor_a
    write_linear_row(block.first, FIXED, offset.x, vec(1.0, 0.0), anchor_a, anchor_b)
    write_linear_row(block.second, FIXED, offset.y, vec(0.0, 1.0), anchor_a, anchor_b)
