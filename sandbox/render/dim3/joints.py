"""Drawing the joints of a 3D world."""

from sandbox.core.state.dim3 import State3D
from sandbox.core.state.tables import ROD, SPRING
from sandbox.jit import kernel, maximum
from sandbox.render.dim3.frame import Frame3D, Projection
from sandbox.render.dim3.round_solids import draw_capsule
from sandbox.render.dim3.shading import begin_surface

LINK_RADIUS = 1.3
"""The least radius of a rod or a spring, in pixels at the view's centre."""


@kernel
def draw_joints(frame: Frame3D, view: Projection, state: State3D) -> None:
    """Draw the rods and springs that are not part of a cloth."""
    for joint in state.joints:
        if (joint.kind == ROD or joint.kind == SPRING) and not joint.in_surface:
            start = frame.bodies[joint.a].position + joint.anchor_a
            end = frame.bodies[joint.b].position + joint.anchor_b
            color = frame.poses[joint.a].color if joint.width else frame.joint_color
            if begin_surface(frame, -state.bodies[joint.a].fabric_id, color):
                draw_capsule(frame, view, start, end, maximum(0.5 * joint.width, LINK_RADIUS / frame.scale), color)
