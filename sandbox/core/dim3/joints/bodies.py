"""The rotation of the joint solver's bodies in 3D. Each function has a 2D form in `core.joints`, which describes it.

Only a body that `rotates` has angular terms, so the particles of a rope cost no more than points do.

`joints.damping` adds inertia to the bodies of a taut chain. Here that inertia lies across the lever on which the
tension acts, so a ball on a rope still spins freely about the rope. The contacts know nothing of it. It is therefore
kept as a flywheel that each substep starts at rest, and that shares its momentum with the body whenever joints act.
"""

from sandbox.core.base.vectors import dot
from sandbox.core.dim3.bodies import inverse_inertia
from sandbox.core.dim3.joints.tensors import inverted, summed
from sandbox.core.dim3.quaternions import normalized, product, rotation_by, scaled, transform
from sandbox.core.joints.damping import inertia_for
from sandbox.core.joints.passes import apply_solution
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.joints import JointSystem
from sandbox.core.state.records3d import JointBlock3D, Motion3D, Row3D, SolverBody3D, SolverPose3D
from sandbox.jit import Vec, Vec3, clear, copy, inline, kernel, vec


@inline
def turning_speed(body: SolverBody3D, angular: Vec3) -> float:
    return dot(angular, body.angular_velocity) if body.rotates else 0.0


@inline
def apply_moment(body: SolverBody3D, moment: Vec3) -> None:
    if body.rotates:
        body.angular_velocity += transform(body.inverse_tensor, moment)


@inline
def turning_response(body: SolverBody3D, angular: Vec3, other: Vec3) -> float:
    return dot(angular, transform(body.inverse_tensor, other)) if body.rotates else 0.0


@inline
def angular_parts(block: JointBlock3D, side: int) -> tuple[JointBlock3D, int]:
    """Return only where the angular parts are, so that they are not read for a body that does not rotate."""
    return block, side


@inline
def parts_at(block: JointBlock3D, side: int) -> tuple[Vec3, Vec3]:
    """Return the angular parts of a block's two rows, for body a if `side` is 0, and otherwise for body b."""
    if side == 0:
        return block.first.angular_a, block.second.angular_a
    return block.first.angular_b, block.second.angular_b


@inline
def angular_coupling(
    body: SolverBody3D, column: tuple[JointBlock3D, int], row: tuple[JointBlock3D, int]
) -> tuple[Vec, Vec]:
    if not body.rotates or column[1] == 2 or row[1] == 2:  # A block does not rotate its body c.
        return vec(0.0, 0.0), vec(0.0, 0.0)
    (left, right), (top, bottom) = parts_at(column[0], column[1]), parts_at(row[0], row[1])
    left, right = transform(body.inverse_tensor, left), transform(body.inverse_tensor, right)
    return vec(dot(top, left), dot(top, right)), vec(dot(bottom, left), dot(bottom, right))


@inline
def free_turning_speed(row: Row3D, a: Motion3D, b: Motion3D) -> float:
    """Return 0. It is never called, as 3D has no direct contacts."""
    return 0.0


@inline
def share_momentum(body: SolverBody3D, pose: SolverPose3D) -> None:
    """Bring a body and its added inertia to one spin, conserving their angular momentum."""
    apply_moment(body, pose.added_momentum - transform(pose.added_tensor, body.angular_velocity))


@inline
def load_spin(state: State3D, body: SolverBody3D, index: int) -> None:
    if body.rotates:
        body.angular_velocity = state.rotation.spins[body.body].angular
        if body.is_steadied:
            share_momentum(body, state.joint_solver.poses[index])


@inline
def store_spin(state: State3D, body: SolverBody3D, index: int) -> None:
    if body.rotates:
        state.rotation.spins[body.body].angular = body.angular_velocity
        if body.is_steadied:
            pose = state.joint_solver.poses[index]
            pose.added_momentum = transform(pose.added_tensor, body.angular_velocity)


@inline
def load_rotation(state: State3D, body: SolverBody3D, pose: SolverPose3D) -> None:
    body.rotates, body.is_steadied = body.has_lever and state.rotation.is_rotor[body.body], False
    body.own_inverse_inertia = inverse_inertia(state, body.body) if body.rotates else 0.0
    copy(pose.orientation, state.bodies[body.body].orientation)
    if body.rotates:
        clear(pose.added_tensor)
        pose.added_momentum = vec(0.0, 0.0, 0.0)


@inline
def update_rotation(state: State3D, body: SolverBody3D, pose: SolverPose3D) -> None:
    if body.rotates:
        turned = normalized(product(state.rotation.turns[body.body], state.bodies[body.body].orientation))
        pose.orientation.axis, pose.orientation.w = turned
        own = state.rotation.inverse_inertias[body.body]
        body.inverse_tensor.diagonal, body.inverse_tensor.products = own.diagonal, own.products


@inline
def prepare_projection(state: State3D, system: JointSystem) -> None:
    for index in range(system.first_body, system.end_body):
        state.joint_solver.bodies[index].angular_velocity = vec(0.0, 0.0, 0.0)


@inline
def clear_velocities(state: State3D, system: JointSystem) -> None:
    """Bring the solver bodies of a system to rest, so that they can hold small changes in place of velocities."""
    for index in range(system.first_body, system.end_body):
        body = state.joint_solver.bodies[index]
        body.velocity = body.angular_velocity = vec(0.0, 0.0, 0.0)


@kernel
def apply_passing_solution(state: State3D, system: JointSystem) -> None:
    """Finish a solve and apply it to the solver bodies, but keep its impulses out of the next warm start."""
    apply_solution(state, system, False)
    for index in range(system.first_block, system.end_block):
        block = state.joint_solver.blocks[index]
        block.first.impulse -= block.unknown.x
        block.second.impulse -= block.unknown.y


@kernel
def turn_by(state: State3D, body: int, angle: Vec3) -> None:
    """Add a rotation vector to the rotation that a body has made in this step."""
    turn = state.rotation.turns[body]
    turn.axis, turn.w = normalized(product(rotation_by(angle), turn))
    state.rotation.delta_rotations[body].angular += angle


@kernel
def add_inertia_across(state: State3D, index: int, lever: Vec3, inertia: float) -> None:
    """Add inertia to solver body `index`, about every axis that is at right angles to a lever."""
    added, weighted = state.joint_solver.poses[index].added_tensor, lever * (inertia / dot(lever, lever))
    added.diagonal += vec(inertia, inertia, inertia) - scaled(weighted, lever)
    added.products -= vec(weighted.y * lever.z, weighted.z * lever.x, weighted.x * lever.y)
    state.joint_solver.bodies[index].is_steadied = True


@kernel
def add_inertia(state: State3D, system: JointSystem, keep_momentum: bool) -> None:
    """Set the inertia of a system's bodies from its joints' tensions. With `keep_momentum`, their spins follow."""
    solver, any_rotates = state.joint_solver, False
    for index in range(system.first_body, system.end_body):
        body, pose = solver.bodies[index], solver.poses[index]
        any_rotates |= body.own_inverse_inertia > 0.0
        if body.is_steadied:
            if keep_momentum:
                pose.added_momentum = transform(pose.added_tensor, body.angular_velocity)
            clear(pose.added_tensor)
    if not any_rotates:
        return
    for index in range(system.first_block, system.end_block):
        block = solver.blocks[index]
        if block.part == 0:
            on_a = inertia_for(block, block.anchor_length_a, state.h)
            on_b = inertia_for(block, block.anchor_length_b, state.h)
            if on_a * solver.bodies[block.a].own_inverse_inertia > 0.0:
                add_inertia_across(state, block.a, block.lever_a, on_a)
            if on_b * solver.bodies[block.b].own_inverse_inertia > 0.0:
                add_inertia_across(state, block.b, block.lever_b, on_b)
    for index in range(system.first_body, system.end_body):
        body, pose = solver.bodies[index], solver.poses[index]
        if body.is_steadied:
            total = summed(inverted(state.rotation.inverse_inertias[body.body]), pose.added_tensor)
            body.inverse_tensor.diagonal, body.inverse_tensor.products = inverted(total)
            if keep_momentum:
                share_momentum(body, pose)


@kernel
def rest_added_inertia(state: State3D) -> None:
    """Bring the inertia that tension adds to rest, as a substep begins. That is what damps a taut chain."""
    for index, body in enumerate(state.joint_solver.bodies):
        if body.is_steadied:
            state.joint_solver.poses[index].added_momentum = vec(0.0, 0.0, 0.0)


@kernel
def find_jointed_contacts(state: State3D) -> None:
    """Note whether any contact touches a body of a system, and so could pass the jolts of its joints on."""
    solver, nodes, contacts = state.joint_solver, state.joint_graph.nodes, state.narrow_phase.contacts
    solver.meets_contacts = False
    for index in range(state.narrow_phase.first_awake, len(contacts) if solver.first_spring else 0):
        if nodes[contacts[index].a].system or nodes[contacts[index].b].system:
            solver.meets_contacts = True
            return
