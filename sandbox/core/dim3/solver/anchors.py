"""The anchors of joints on a kinematic body turn with it. They are kept as offsets along the world's axes."""

from sandbox.core.base.vectors import dot, rotate_about
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.tables import KINEMATIC, Joint
from sandbox.jit import Vec3, inline, kernel, vec


@inline
def turn_anchor(joint: Joint, body: int, angle: Vec3) -> None:
    if joint.a == body:
        arm = rotate_about(vec(joint.anchor_a.x, joint.anchor_a.y, joint.guide_a.x), angle)
        joint.anchor_a, joint.guide_a = vec(arm.x, arm.y), vec(arm.z, joint.guide_a.y)
    elif joint.b == body:
        arm = rotate_about(vec(joint.anchor_b.x, joint.anchor_b.y, joint.guide_a.y), angle)
        joint.anchor_b, joint.guide_a = vec(arm.x, arm.y), vec(joint.guide_a.x, arm.z)


@kernel
def prepare_anchors(state: State3D) -> None:
    for member in state.members:
        member.kinematic_spin = state.poses[member.body].spin * (
            1.0 if state.bodies[member.body].kind == KINEMATIC else 0.0
        )


@kernel
def commit_anchors(state: State3D) -> None:
    for index, node in enumerate(state.nodes):
        spin = state.poses[index].spin
        if node.count and state.bodies[index].kind == KINEMATIC and dot(spin, spin) > 0.0:
            for place in range(node.first, node.first + node.count):
                turn_anchor(state.joints[state.incident[place]], index, spin * state.dt)
