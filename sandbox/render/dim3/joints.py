"""Drawing the joints of a 3D world."""

from sandbox.core.dim3.quaternions import rotate, to_world
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.tables import HINGE, ROD, SLIDER, SPRING, WHEEL
from sandbox.jit import kernel, maximum, vec
from sandbox.render.dim3.frame import Frame3D, Projection
from sandbox.render.dim3.round_solids import draw_capsule
from sandbox.render.dim3.shading import begin_surface

LINK_RADIUS, STRUT_RADIUS, BALL_RADIUS = 1.3, 2.2, 3.5
"""The radii of a rod or a spring, of an axle or a slider, and of a ball joint, in pixels at the view's centre."""
AXLE_LENGTH = 6.0
"""Half the length of the axle of a hinge, in pixels at the view's centre."""


@kernel
def draw_joints(frame: Frame3D, view: Projection, state: State3D) -> None:
    """Draw each joint as a bar between its anchors, an axle or a ball. Welds, pins and links of cloth are left out."""
    for joint in state.joints:
        kind, is_link = joint.kind, joint.kind == ROD or joint.kind == SPRING
        if kind not in (ROD, SPRING, HINGE, SLIDER, WHEEL) or joint.in_surface or joint.is_pin:
            continue
        a, b = frame.bodies[joint.a], frame.bodies[joint.b]
        start, end = a.position + to_world(a, joint.anchor_a), b.position + to_world(b, joint.anchor_b)
        radius = LINK_RADIUS if is_link else BALL_RADIUS if joint.is_ball else STRUT_RADIUS
        if kind == HINGE and not joint.is_ball:
            axle = to_world(b, rotate(vec(AXLE_LENGTH / frame.scale, 0.0, 0.0), joint.frame_b))
            start, end = end - axle, end + axle
        color = frame.poses[joint.a].color if joint.width else frame.joint_color
        if begin_surface(frame, -state.bodies[joint.a].fabric_id, color):
            draw_capsule(frame, view, start, end, maximum(0.5 * joint.width, radius / frame.scale), color)
