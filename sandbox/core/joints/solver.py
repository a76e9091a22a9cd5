"""The entry points of the joint solver, which the substep loops of 2D and 3D call.

A step begins with `load_joints` and `prepare_joints`, and ends with `commit_joints`. Each substep calls
`warm_start_joints`, `solve_joints` for the biased pass, `update_joints` once the bodies have moved, and `solve_joints`
again for the relax pass. The solver works on float64 copies of the bodies, called solver bodies. Other constraints run
between these calls, so each call loads the velocities that it needs and stores those that it changes.
"""

from sandbox.core.base.vectors import length, rotation_of
from sandbox.core.bodies.motion import pivot_of
from sandbox.core.joints.damping import damp_tension, has_tension_jumped, set_peg_damper_speeds
from sandbox.core.joints.factor import factorize
from sandbox.core.joints.passes import solve_directly, solve_iterated, solve_once
from sandbox.core.joints.row_bounds import limits_of, prepare_bounded_row, soften_spring, winding_speed
from sandbox.core.joints.rows import apply_impulses, ends_of, impulses_of, max_velocity_change, speed_of, write_block
from sandbox.core.state.joints import DAMPER, FIXED, LIMITED, MOTORIZED, JointBlock
from sandbox.core.state.state import State
from sandbox.core.state.tables import DIRECT_CONTACT
from sandbox.jit import Vec, copy, inline, is_3d, kernel, maximum, vec

LARGE_ERROR = 1e-3
"""The position error above which a system's correction is checked against `MAX_CORRECTION_ENERGY`, in m or rad."""
LARGE_CONTACT_ERROR = 1e-4
"""The value that replaces `LARGE_ERROR` in a system with direct contacts, in m or rad."""
CLOTH_COMPLIANCE = 1e-3
"""The compliance of a directly solved link of cloth, as a fraction of its inverse effective mass.

A taut line of links that could not stretch at all would answer the lightest sideways touch with unbounded tension.
"""
MAX_WARM_START_CHANGE = 3.0
"""The change in a body's velocity, in m/s, above which its system is solved straight after the warm start."""
MAX_TENSION_RETRIES = 2
"""The maximum number of times that a biased pass solves a system again because its tension has jumped."""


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
def write_rows(state: State, first: int, end: int) -> float:
    """Write the rows of a range of blocks for the bodies' current poses, and return the largest position error."""
    solver, time, max_error = state.joint_solver, state.dt - state.time_left, 0.0
    for index in range(first, end):
        block, is_iterated = solver.blocks[index], index >= solver.first_iterated
        joint = state.joints[block.joint]
        block.first.surface_speed = 0.0
        write_block(state, block, ends_of(state, block), time, is_iterated)
        if joint.length_rate and not block.is_second:  # The joint's new length is reached only at the end of the step.
            block.first.surface_speed += winding_speed(joint)
            block.first.value += winding_speed(joint) * state.time_left
        for row in (block.first, block.second):
            if row.row_type >= LIMITED:
                prepare_bounded_row(block, row, joint, state.h)
                if is_iterated and row.spring_damping > 0.0:
                    soften_spring(block, row, ends_of(state, block), state.h)
                solver.systems[block.system].has_bounded_rows = True
                low, high = limits_of(row, joint)
                max_error = maximum(maximum(low - row.value, row.value - high), max_error)
            else:
                row.active = row.row_type == FIXED or row.max_friction > 0.0
                row.soft, row.compliance = row.row_type >= DAMPER, 0.0
                row.impulse = row.impulse if row.active or row.row_type == DAMPER else 0.0
                max_error = maximum(abs(row.value) if row.row_type == FIXED else 0.0, max_error)
    return max_error


@kernel
def update_joints(state: State) -> None:
    """Write all rows for the bodies' current poses, and factorise the systems.

    The bodies do not move between a relax pass and the next biased pass, so one factorisation serves both.
    """
    for body in state.joint_solver.bodies:
        delta = state.motion.delta_positions[body.body]
        body.center = state.motion.sweeps[body.body].center + delta.linear
        body.angle = body.start_angle + delta.angular
        body.rotation = rotation_of(body.angle)
    for system in state.joint_solver.systems:
        error = write_rows(state, system.first_block, system.end_block)
        system.has_large_error = error > (LARGE_CONTACT_ERROR if system.has_contacts else LARGE_ERROR)
        damp_tension(state, system, False)
        factorize(state, system)
    write_rows(state, state.joint_solver.first_spring, len(state.joint_solver.blocks))


@kernel
def load_joints(state: State) -> None:
    """Copy the masses into the solver bodies, and the impulses and statuses of the last step into the rows."""
    bodies, motion, h = state.joint_solver.bodies, state.motion, state.h
    state.time_left = state.dt
    for body in bodies:
        body.start_angle, body.local_center = state.bodies[body.body].angle, pivot_of(state.bodies[body.body])
        body.inverse_mass = motion.inverse_masses[body.body].linear
        body.inverse_inertia = body.own_inverse_inertia = motion.inverse_masses[body.body].angular
        # A jointed bounce may read the free velocity before the first substep has set it.
        copy(motion.free_velocities[body.body], motion.velocities[body.body])
    for block in state.joint_solver.blocks:
        joint = state.joints[block.joint]
        forces = joint.second_forces if block.is_second else joint.forces
        statuses = joint.row_statuses >> 16 if block.is_second else joint.row_statuses
        block.first.impulse, block.second.impulse = forces.x * h, forces.y * h
        block.first.status, block.second.status = statuses & 255, statuses >> 8 & 255
        block.tension = 0.0 if block.is_second and not is_3d(joint.anchor_a) else joint.tension * h
        block.first.spring_impulse = block.second.spring_impulse = block.second.spring_damping = 0.0
        block.peg_momentum = block.peg_softness = 0.0
        if joint.in_surface:
            block.compliance = CLOTH_COMPLIANCE * (bodies[block.a].inverse_mass + bodies[block.b].inverse_mass)


@kernel
def prepare_joints(state: State) -> None:
    """Write and factorise the rows for the first substep. `load_joints` must have run."""
    load_velocities(state, 0, len(state.joint_solver.bodies))
    update_joints(state)
    # Each warm start adds the previous substep's impulse to the total. Cancel the first, which is the last step's.
    for block in state.joint_solver.blocks:
        block.first.total_impulse, block.second.total_impulse = -block.first.impulse, -block.second.impulse


@kernel
def update_peg_dampers(state: State) -> None:
    """Let the links that lie on pegs keep turning, so that their dampers do not brake a running rope.

    This must run before the warm start, which would hide how fast the links turn. Without this function,
    `test_rope_over_a_peg_matches_atwood_and_never_pulls_through` fails.
    """
    for system in state.joint_solver.systems:
        if system.has_contacts:
            load_velocities(state, system.first_body, system.end_body)
            set_peg_damper_speeds(state, system)


@kernel
def update_explicit_springs(state: State) -> None:
    """Work out the impulse of each explicit spring. This runs before gravity, whose velocity it must not damp."""
    solver = state.joint_solver
    if not solver.has_explicit_springs:
        return
    load_velocities(state, 0, len(solver.bodies))
    for index, block in enumerate(solver.blocks):
        row = block.first
        if block.has_explicit_spring and LIMITED <= row.row_type <= MOTORIZED:
            joint = state.joints[block.joint]
            stretch, speed = row.value - joint.rest, speed_of(row, ends_of(state, block))
            row.spring_impulse = -state.h * (block.stiffness * stretch + block.damping * speed)
            if joint.pulls_only and (stretch < 0.0 or row.spring_impulse > 0.0):
                row.spring_impulse = 0.0
            if solver.first_spring <= index < solver.first_iterated:  # No pass solves it: the warm start applies it.
                row.total_impulse += row.impulse - row.spring_impulse
                row.impulse = row.spring_impulse


@kernel
def warm_start_joints(state: State) -> None:
    """Apply the impulses of the previous substep again, as the first guess for this substep."""
    load_velocities(state, 0, len(state.joint_solver.bodies))
    for block in state.joint_solver.blocks:
        if block.second.row_type == DAMPER and not block.second.active:
            block.second.impulse = 0.0
        for row in (block.first, block.second):
            row.total_impulse += row.impulse
        apply_impulses(block, ends_of(state, block), impulses_of(block))
    store_velocities(state, 0, len(state.joint_solver.bodies))


@kernel
def solve_after_warm_start(state: State) -> None:
    """Solve each system whose warm start has jolted a body, before any iterated contact can react to the jolt.

    Large impulses that balanced each other in the previous substep can give a light body a huge speed once it has
    moved. A direct solve takes that speed back exactly, but not after a contact has passed it on. The rows keep their
    statuses.
    """
    for number in range(len(state.joint_solver.systems) if state.joint_solver.meets_contacts else 0):
        system = state.joint_solver.systems[number]
        if max_velocity_change(state, system, state.motion.free_velocities) > MAX_WARM_START_CHANGE:
            solve_once(state, system, 0.0, True)
            store_velocities(state, system.first_body, system.end_body)


@kernel
def apply_added_inertia(state: State) -> None:
    """Slow each body's spin as if the inertia that `damping` adds were at rest, conserving angular momentum."""
    for body in state.joint_solver.bodies:
        if body.inverse_inertia < body.own_inverse_inertia:
            state.motion.velocities[body.body].angular *= body.inverse_inertia / body.own_inverse_inertia


@kernel
def solve_joints(state: State, biased: bool) -> None:
    """Run the biased pass or the relax pass: first over the iterated blocks, and then over each system."""
    load_velocities(state, 0, len(state.joint_solver.bodies))
    solve_iterated(state, biased)
    for system in state.joint_solver.systems:
        solve_directly(state, system, biased)
        for _ in range(MAX_TENSION_RETRIES if biased else 0):
            if not has_tension_jumped(state, system):
                break
            damp_tension(state, system, True)
            factorize(state, system)
            solve_directly(state, system, biased)
    store_velocities(state, 0, len(state.joint_solver.bodies))


@inline
def mean_forces(state: State, block: JointBlock) -> Vec:
    """Return the forces along a block's two rows, averaged over the step. A link's damper counts as no force."""
    second = 0.0 if block.second.row_type == DAMPER else block.second.total_impulse + block.second.impulse
    return vec(block.first.total_impulse + block.first.impulse, second) / state.dt


@kernel
def commit_joints(state: State) -> None:
    """Write the forces and row statuses to the table of joints, for the next warm start and for the user to read."""
    inverse_h = 1.0 / state.h
    for block in state.joint_solver.blocks:
        if block.kind == DIRECT_CONTACT:
            continue
        joint, statuses = state.joints[block.joint], block.first.status | block.second.status << 8
        forces = vec(block.first.impulse, 0.0 if block.second.row_type == DAMPER else block.second.impulse) * inverse_h
        if block.is_second:
            joint.second_forces, joint.torque = forces, mean_forces(state, block).x
            joint.row_statuses = joint.row_statuses & 0xFFFF | statuses << 16
        else:
            joint.forces, joint.load = forces, length(mean_forces(state, block))
            joint.row_statuses = joint.row_statuses & ~0xFFFF | statuses
            joint.tension = block.tension * inverse_h
            joint.last_length_rate, joint.length_rate = joint.length_rate, 0.0
