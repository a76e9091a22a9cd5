"""Closing the joints of bodies that have been displaced after the substeps.

The tunnelling check and the separation of deep overlaps move a body without the bodies that are jointed to it, and turn
nothing. The next step would close such a joint by speed, and drag the body back into the wall. So the rest of its
system follows at once, by a few rounds of Newton's method on the positions. That changes no velocity.
"""

from sandbox.core.base.vectors import length
from sandbox.core.dim3.joints.bodies import add_inertia, apply_passing_solution, clear_velocities, turn_by
from sandbox.core.dim3.joints.forces import is_linear
from sandbox.core.joints.bodies import update_poses
from sandbox.core.joints.factor import factorize, substitute_forward
from sandbox.core.joints.solver import write_rows
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.joints import FIXED, LIMITED, JointSystem
from sandbox.core.state.records3d import Row3D
from sandbox.jit import Vec, inline, kernel, maximum, vec

TOLERANCE = 0.01
"""The error that is left for the next step to correct, in metres or radians."""
MAX_ROUNDS = 4
"""The maximum number of rounds of Newton's method."""
MAX_TURN = 0.5
"""The most that a round may turn a body, in radians. Beyond that, the rows no longer describe the joints."""
MAX_LEVERAGE = 2.0
"""The most that a round may move a body, as a multiple of the largest error."""
DISPLACED_MASS_FACTOR = 1e4
"""The factor by which a displaced body counts as heavier, so that it stays where it was put if its joints allow."""


@inline
def error_of(row: Row3D, before: float) -> float:
    """Return how far a row is from closed. A length that a limit or a stiff spring holds should be as it was."""
    if row.row_type == FIXED:
        return row.value
    return row.value - before if row.row_type >= LIMITED and row.active and is_linear(row) else 0.0


@inline
def errors_of(state: State3D, index: int) -> Vec:
    block, before = state.joint_solver.blocks[index], state.joint_solver.line_search[index].speeds
    return vec(error_of(block.first, before.x), error_of(block.second, before.y))


@kernel
def follow_errors(state: State3D, system: JointSystem) -> bool:
    """Move a system's bodies so as to close its joints. Return False if they are closed already."""
    solver, worst, excess = state.joint_solver, 0.0, 1.0
    update_poses(state, system.first_body, system.end_body)
    write_rows(state, system.first_block, system.end_block)
    for index in range(system.first_block, system.end_block):
        worst = maximum(length(errors_of(state, index)), worst)
    if not worst > TOLERANCE:
        return False
    add_inertia(state, system, False)
    factorize(state, system)
    clear_velocities(state, system)
    for index in range(system.first_block, system.end_block):
        substitute_forward(state, index, -errors_of(state, index))
    apply_passing_solution(state, system)
    for index in range(system.first_body, system.end_body):
        body = solver.bodies[index]
        excess = maximum(length(body.angular_velocity) / MAX_TURN, excess)
        excess = maximum(length(body.velocity) / (MAX_LEVERAGE * worst), excess)
    for index in range(system.first_body, system.end_body):
        body = solver.bodies[index]
        if body.inverse_mass > 0.0:
            state.motion.delta_positions[body.body].linear += body.velocity / excess
            state.motion.sweeps[body.body].check_tunneling = True
            turn_by(state, body.body, body.angular_velocity / excess)
    return True


@kernel
def close_displaced_joints(state: State3D) -> bool:
    """Close the joints of each system in which a solid has been displaced. Return True if that moved any body."""
    solver, any_moved = state.joint_solver, False
    for system in solver.systems:
        is_displaced = False
        for index in range(system.first_body, system.end_body):
            body = solver.bodies[index]
            if state.motion.sweeps[body.body].check_tunneling and state.bodies[body.body].fabric_id == 0:
                is_displaced |= body.inverse_mass > 0.0
                body.inverse_mass /= DISPLACED_MASS_FACTOR
        for index in range(system.first_block, system.end_block if is_displaced else 0):
            solver.line_search[index].speeds = vec(solver.blocks[index].first.value, solver.blocks[index].second.value)
        for _ in range(MAX_ROUNDS * is_displaced):
            if not follow_errors(state, system):
                break
            any_moved = True
    return any_moved
