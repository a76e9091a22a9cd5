"""The solver bodies, which are the joint solver's float64 copies of the bodies that have blocks."""

from sandbox.core.base.vectors import rotate, rotation_of, small_rotation_of
from sandbox.core.bodies.motion import pivot_of
from sandbox.core.state.state import State
from sandbox.jit import copy, kernel


@kernel
def load_velocities(state: State, first: int, end: int) -> None:
    """Copy the velocities of `state.motion` into a range of solver bodies."""
    velocities = state.motion.velocities
    for index in range(first, end):
        body = state.joint_solver.bodies[index]
        body.velocity, body.spin = velocities[body.body].linear, velocities[body.body].angular


@kernel
def store_velocities(state: State, first: int, end: int) -> None:
    """Copy the velocities of the movable bodies in a range of solver bodies back to `state.motion`."""
    velocities = state.motion.velocities
    for index in range(first, end):
        body = state.joint_solver.bodies[index]
        if body.inverse_mass > 0.0:
            velocities[body.body].linear, velocities[body.body].angular = body.velocity, body.spin


@kernel
def load_solver_bodies(state: State, first: int, end: int) -> None:
    """Copy the masses, the velocities and the starting poses into a range of solver bodies."""
    motion = state.motion
    for index in range(first, end):
        body, pose = state.joint_solver.bodies[index], state.joint_solver.poses[index]
        pose.angle = pose.start_angle = state.bodies[body.body].angle
        pose.rotation = pose.start_rotation = rotation_of(pose.angle)
        pose.local_center = pivot_of(state.bodies[body.body])
        body.inverse_mass = motion.inverse_masses[body.body].linear
        body.inverse_inertia = body.own_inverse_inertia = motion.inverse_masses[body.body].angular
        pose.can_move, pose.can_rotate = body.inverse_mass > 0.0, body.inverse_inertia > 0.0
        # A jointed bounce may read the free velocity before the first substep has set it.
        copy(motion.free_velocities[body.body], motion.velocities[body.body])
    load_velocities(state, first, end)


@kernel
def update_poses(state: State, first: int, end: int) -> None:
    """Move the poses of a range of solver bodies to where the substeps have taken the bodies."""
    for index in range(first, end):
        body, pose = state.joint_solver.bodies[index].body, state.joint_solver.poses[index]
        delta = state.motion.delta_positions[body]
        pose.center = state.motion.sweeps[body].center + delta.linear
        if delta.angular != 0.0 or pose.angle != pose.start_angle:
            pose.angle = pose.start_angle + delta.angular
            pose.rotation = rotate(small_rotation_of(delta.angular), pose.start_rotation)
