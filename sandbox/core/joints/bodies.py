"""The solver bodies, which are the joint solver's float64 copies of the bodies that have blocks."""

from sandbox.core.base.vectors import rotate, rotation_of, small_rotation_of
from sandbox.core.bodies.motion import pivot_of
from sandbox.core.solver.planar_hooks import planar_hook
from sandbox.core.state.joints import SolverBody, SolverPose
from sandbox.core.state.state import State
from sandbox.jit import copy, kernel


@planar_hook
def load_spin(state: State, body: SolverBody, index: int) -> None:
    """Copy a body's angular velocity into solver body `index`."""
    body.spin = state.motion.velocities[body.body].angular


@planar_hook
def store_spin(state: State, body: SolverBody, index: int) -> None:
    """Copy the angular velocity of solver body `index` back to its body."""
    state.motion.velocities[body.body].angular = body.spin


@planar_hook
def load_rotation(state: State, body: SolverBody, pose: SolverPose) -> None:
    """Give a solver body its inertia, and its pose the rotation at the start of the step."""
    pose.angle = pose.start_angle = state.bodies[body.body].angle
    pose.rotation = pose.start_rotation = rotation_of(pose.angle)
    body.inverse_inertia = body.own_inverse_inertia = state.motion.inverse_masses[body.body].angular


@planar_hook
def update_rotation(state: State, body: SolverBody, pose: SolverPose) -> None:
    """Rotate a pose to where the substeps have taken its body."""
    delta = state.motion.delta_positions[body.body]
    if delta.angular != 0.0 or pose.angle != pose.start_angle:
        pose.angle = pose.start_angle + delta.angular
        pose.rotation = rotate(small_rotation_of(delta.angular), pose.start_rotation)


@kernel
def load_velocities(state: State, first: int, end: int) -> None:
    """Copy the velocities of `state.motion` into a range of solver bodies."""
    velocities = state.motion.velocities
    for index in range(first, end):
        body = state.joint_solver.bodies[index]
        body.velocity = velocities[body.body].linear
        load_spin(state, body, index)


@kernel
def store_velocities(state: State, first: int, end: int) -> None:
    """Copy the velocities of the movable bodies in a range of solver bodies back to `state.motion`."""
    velocities = state.motion.velocities
    for index in range(first, end):
        body = state.joint_solver.bodies[index]
        if body.inverse_mass > 0.0:
            velocities[body.body].linear = body.velocity
            store_spin(state, body, index)


@kernel
def load_solver_bodies(state: State, first: int, end: int) -> None:
    """Copy the masses, the velocities and the starting poses into a range of solver bodies."""
    motion = state.motion
    for index in range(first, end):
        body, pose = state.joint_solver.bodies[index], state.joint_solver.poses[index]
        load_rotation(state, body, pose)
        pose.local_center = pivot_of(state.bodies[body.body])
        body.inverse_mass = motion.inverse_masses[body.body].linear
        pose.can_move, pose.can_rotate = body.inverse_mass > 0.0, body.own_inverse_inertia > 0.0
        # A jointed bounce may read the free velocity before the first substep has set it.
        copy(motion.free_velocities[body.body], motion.velocities[body.body])
    load_velocities(state, first, end)


@kernel
def update_poses(state: State, first: int, end: int) -> None:
    """Move the poses of a range of solver bodies to where the substeps have taken the bodies."""
    for index in range(first, end):
        body, pose = state.joint_solver.bodies[index], state.joint_solver.poses[index]
        pose.center = state.motion.sweeps[body.body].center + state.motion.delta_positions[body.body].linear
        update_rotation(state, body, pose)
