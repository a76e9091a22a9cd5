"""The slider and the wheel, which are Box2D's prismatic joint and wheel joint.

Both keep a point of b on a line that is fixed in a. With u along the line and n across it, the first row is the travel
C = dot(u, d), on which the limits, the spring and a slider's motor act. The second row holds dot(n, d) at 0. Because u
and n rotate with body a, its anchor in both Jacobians is r_a + d.

The second block has one row, the angle C = θ_b - θ_a - reference_angle. A slider holds that angle at 0. A wheel leaves
it free, and has the second block only if a motor drives the angle.
"""

from sandbox.core.base.vectors import dot, perpendicular, rotate
from sandbox.core.dim2.joints.rows import anchor_of, write_angular_row, write_linear_row
from sandbox.core.state.joints import FIXED, LIMITED, MOTOR_ONLY, MOTORIZED, JointBlock, SolverPose
from sandbox.core.state.tables import WHEEL, Joint
from sandbox.jit import inline


@inline
def write_slider(block: JointBlock, joint: Joint, a: SolverPose, b: SolverPose) -> None:
    if block.is_second:
        write_angular_row(block.first, MOTOR_ONLY if block.kind == WHEEL else FIXED, a, b, 1.0, joint.reference_angle)
        return
    anchor_b = anchor_of(b, joint.anchor_b)
    anchor_a = b.center - a.center + anchor_b  # The line pushes at b's point, wherever that has slid to.
    offset, axis = anchor_a - anchor_of(a, joint.anchor_a), rotate(joint.local_axis, a.rotation)
    row_type = LIMITED if block.kind == WHEEL else MOTORIZED
    write_linear_row(block.first, row_type, dot(offset, axis), axis, anchor_a, anchor_b)
    write_linear_row(block.second, FIXED, dot(offset, perpendicular(axis)), perpendicular(axis), anchor_a, anchor_b)
