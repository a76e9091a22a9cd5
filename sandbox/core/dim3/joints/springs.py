"""The 3D forms of the hooks of `core.solver.springs`, which take account of the inertia tensors."""

from sandbox.core.base.vectors import dot, longest_side
from sandbox.core.dim3.bodies import inverse_inertia
from sandbox.core.dim3.quaternions import Rotation, axes_of, cross, rotate, scaled
from sandbox.core.solver.springs import has_angular_spring
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.kinds import body_kind, joint_kind
from sandbox.core.state.records3d import Body3D, Joint3D, Quaternion
from sandbox.core.state.tables import DYNAMIC, HINGE
from sandbox.jit import Vec3, inline, kernel


@inline
def is_true_hinge(joint: Joint3D) -> bool:
    """Return True if a joint is a hinge, and not a ball joint."""
    return joint_kind(joint) == HINGE and not joint.is_ball


@kernel
def moment_about(body: Body3D, lever: Vec3, axis: Vec3) -> float:
    """Return a body's moment of inertia per kilogram, about a local axis at `lever` from its centre of mass."""
    own, arm = rotate(axis, Rotation(-body.principal_axes.axis, body.principal_axes.w)), cross(lever, axis)
    return body.unit_inertia * dot(own, scaled(own, body.inertia_ratios)) + dot(arm, arm)


@kernel
def inverse_inertia_in(joint: Joint3D, body: Body3D, anchor: Vec3, frame: Quaternion) -> float:
    """Return a body's inverse inertia about a hinge's axis, or for another joint about the axes of its swing."""
    if body_kind(body) != DYNAMIC or body.fixed_rotation or body.unit_inertia == 0.0:
        return 0.0
    (x, y, z), lever = axes_of(frame), anchor - body.local_center
    if is_true_hinge(joint):
        return 1.0 / (body.mass * moment_about(body, lever, x))
    return 2.0 / (body.mass * (moment_about(body, lever, y) + moment_about(body, lever, z)))


@inline
def inverse_sprung_inertia(state: State3D, joint: Joint3D) -> float:
    inverse = inverse_inertia_in(joint, state.bodies[joint.a], joint.anchor_a, joint.frame_a)
    return inverse + inverse_inertia_in(joint, state.bodies[joint.b], joint.anchor_b, joint.frame_b)


@kernel
def max_inverse_mass_at(state: State3D, joint: Joint3D, index: int, anchor: Vec3, frame: Quaternion) -> float:
    """Return an upper bound on the inverse effective mass at one end of a joint, if all the body's joints pull."""
    body, angular = state.bodies[index], inverse_inertia(state, index)
    lever = anchor - body.local_center
    if angular > 0.0 and is_true_hinge(joint):
        angular *= body.unit_inertia / moment_about(body, lever * 0.0, axes_of(frame)[0])
    elif angular > 0.0:
        angular /= -longest_side(-body.inertia_ratios)
    linear = state.motion.inverse_masses[index].linear + angular * dot(lever, lever)
    return (angular if has_angular_spring(joint) else linear) * state.joint_graph.nodes[index].count


@inline
def max_inverse_mass(state: State3D, joint: Joint3D) -> float:
    at_a = max_inverse_mass_at(state, joint, joint.a, joint.anchor_a, joint.frame_a)
    return at_a + max_inverse_mass_at(state, joint, joint.b, joint.anchor_b, joint.frame_b)
