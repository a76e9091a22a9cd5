"""The entry points of the joint solver, which the substep loops of 2D and 3D call.

A step begins with `load_joints` and `prepare_joints`, and ends with `commit_joints`. Each substep calls
`warm_start_joints`, `solve_joints` for the biased pass, `update_joints` once the bodies have moved, and `solve_joints`
again for the relax pass. The solver works on float64 copies of the bodies, called solver bodies. Other constraints run
between these calls, so each call loads the velocities that it needs and stores those that it changes.

Systems share no movable body, so threads work on them side by side. Each task gets a range of blocks, and takes the
systems that begin in it. The blocks outside the systems may act on any body, so they are done first, on one thread.
"""

import math

from sandbox.core.base.vectors import length
from sandbox.core.joints.bodies import load_solver_bodies, load_velocities, store_velocities, update_poses
from sandbox.core.joints.damping import (
    MAX_TENSION_RETRIES,
    add_inertia,
    damp_blocks,
    load_damping,
    set_peg_damper_speeds,
)
from sandbox.core.joints.factor import factorize
from sandbox.core.joints.muscles import prepare_muscle
from sandbox.core.joints.passes import (
    LARGE_CONTACT_ERROR,
    LARGE_ERROR,
    MAX_WARM_START_CHANGE,
    solve_directly,
    solve_iterated,
    solve_once,
)
from sandbox.core.joints.row_bounds import limits_of, prepare_bounded_row, soften_spring, winding_speed
from sandbox.core.joints.rows import (
    apply_impulses,
    ends_of,
    impulses_of,
    is_first_substep,
    max_velocity_change,
    poses_of,
    speed_of,
    write_block,
)
from sandbox.core.solver.planar_hooks import planar_hook
from sandbox.core.state.joints import DAMPER, FIXED, LIMITED, MOTORIZED, JointBlock, JointSystem, Row
from sandbox.core.state.state import State
from sandbox.core.state.tables import DIRECT_CONTACT, Joint
from sandbox.core.thread_pool import parallel_for
from sandbox.jit import Vec, hook, inline, is_3d, kernel, maximum, vec

CLOTH_COMPLIANCE = 1e-3
"""The compliance of a directly solved link of cloth, as a fraction of its inverse effective mass.

A taut line of links that could not stretch at all would answer the lightest sideways touch with unbounded tension.
"""
BLOCK_GRAIN = 64
"""The minimum number of blocks or solver bodies that is worth handing to another thread."""


@hook
def load_chain(state: State, system: JointSystem) -> None:
    """Load a chain for a new step, and decide whether it `uses_links`. Only 2D has chains."""


@hook
def update_chain(state: State, system: JointSystem) -> None:
    """Measure, damp and factorise a chain for its bodies' current poses."""


@hook
def warm_start_chain(state: State, system: JointSystem) -> None:
    """Apply the impulses of a chain again."""


@hook
def solve_jolted_chain(state: State, system: JointSystem) -> None:
    """Solve a chain if its warm start has jolted a body."""


@hook
def solve_chain(state: State, system: JointSystem) -> None:
    """Run the present pass over a chain."""


@inline
def systems_in(state: State, first: int, end: int) -> range:
    """Return the numbers of the systems that begin within a range of blocks."""
    if first == end:
        return range(0)
    solver = state.joint_solver
    number = solver.blocks[first].system
    return range(number + (solver.systems[number].first_block < first), solver.blocks[end - 1].system + 1)


@inline
def has_loose_blocks(state: State) -> bool:
    """Return True if some block belongs to no system."""
    return len(state.joint_solver.blocks) > state.joint_solver.first_spring


@inline
def prepare_row(block: JointBlock, row: Row, joint: Joint, h: float) -> float:
    """Decide whether a row that has just been written is active and soft, and return its position error."""
    if row.row_type == FIXED:
        row.active, row.soft, row.compliance = True, False, 0.0
        return abs(row.value)
    if row.row_type >= LIMITED:
        prepare_bounded_row(block, row, joint, h)
        low, high = limits_of(row, joint)
        return maximum(low - row.value, row.value - high)
    row.active, row.soft, row.compliance = row.max_friction > 0.0, row.row_type >= DAMPER, 0.0
    if not row.active and row.row_type != DAMPER:
        row.impulse = 0.0
    return 0.0


@inline
def limit_spring(state: State, block: JointBlock, joint: Joint) -> None:
    """Decide whether a block that has just been prepared is a muscle. If it is solved directly, limit its spring."""
    has_spring = LIMITED <= block.first.row_type <= MOTORIZED and not block.has_explicit_spring
    block.is_muscle = has_spring and joint.max_spring_force < math.inf
    if block.is_muscle:
        block.max_spring_impulse = state.h * joint.max_spring_force
        if block.system:
            prepare_muscle(block, speed_of(block.first, ends_of(state, block)))


@kernel
def write_rows(state: State, first: int, end: int) -> tuple[float, int]:
    """Write the rows of a range of blocks for the bodies' current poses.

    Return the largest position error, and the first block that is a contact or has a bounded row, or else `end`.
    """
    solver, h, time, max_error, first_bounded = state.joint_solver, state.h, state.dt - state.time_left, 0.0, end
    for index in range(first, end):
        block = solver.blocks[index]
        joint = state.joints[block.joint]
        block.first.surface_speed = 0.0
        write_block(state, block, poses_of(state, block), time, index >= solver.first_iterated)
        if joint.length_rate and block.part == 0:  # The joint's new length is reached only at the end of the step.
            block.first.surface_speed += winding_speed(joint)
            block.first.value += winding_speed(joint) * state.time_left
        max_error = maximum(prepare_row(block, block.first, joint, h), max_error)
        max_error = maximum(prepare_row(block, block.second, joint, h), max_error)
        if block.stiffness + block.damping > 0.0:
            limit_spring(state, block, joint)
        if block.kind == DIRECT_CONTACT or max(block.first.row_type, block.second.row_type) >= LIMITED:
            first_bounded = min(index, first_bounded)
    return max_error, first_bounded


@kernel
def soften_iterated_springs(state: State) -> None:
    """Limit the springs of the iterated blocks to what iteration can keep stable."""
    for index in range(state.joint_solver.first_iterated, len(state.joint_solver.blocks)):
        block = state.joint_solver.blocks[index]
        for row in (block.first, block.second):
            if row.row_type >= LIMITED and row.spring_damping > 0.0:
                soften_spring(block, row, ends_of(state, block), state.h)


@kernel
def update_systems(state: State, first: int, end: int) -> None:
    """Write the rows of the systems that begin in a range of blocks, and factorise those systems."""
    for number in systems_in(state, first, end):
        system = state.joint_solver.systems[number]
        if system.is_chain and is_first_substep(state):
            load_chain(state, system)
        if system.uses_links:
            update_chain(state, system)
            continue
        update_poses(state, system.first_body, system.end_body)
        error, system.first_bounded = write_rows(state, system.first_block, system.end_block)
        system.has_large_error = error > (LARGE_CONTACT_ERROR if system.has_contacts else LARGE_ERROR)
        damp_blocks(state, system)
        add_inertia(state, system, False)
        factorize(state, system)


@kernel
def update_joints(state: State) -> None:
    """Write all rows for the bodies' current poses, and factorise the systems.

    The bodies do not move between a relax pass and the next biased pass, so one factorisation serves both.
    """
    solver = state.joint_solver
    parallel_for(state, update_systems, 0, solver.first_spring, BLOCK_GRAIN)
    if has_loose_blocks(state):
        update_poses(state, solver.systems[len(solver.systems) - 1].end_body, len(solver.bodies))
        write_rows(state, solver.first_spring, len(solver.blocks))
        soften_iterated_springs(state)


@planar_hook
def load_forces(block: JointBlock, joint: Joint) -> Vec:
    """Return the forces along a block's rows at the end of the last step."""
    return joint.second_forces if block.is_second else joint.forces


@kernel
def load_blocks(state: State, first: int, end: int) -> None:
    """Copy the impulses and the statuses of the last step into a range of blocks."""
    bodies, h = state.joint_solver.bodies, state.h
    for index in range(first, end):
        block = state.joint_solver.blocks[index]
        joint = state.joints[block.joint]
        forces, statuses = load_forces(block, joint), joint.row_statuses >> 16 * block.part
        block.first.impulse, block.second.impulse = forces.x * h, forces.y * h
        block.first.status, block.second.status = statuses & 255, statuses >> 8 & 255
        block.tension = 0.0 if block.is_second and not is_3d(joint.anchor_a) else joint.tension * h
        block.first.spring_impulse = block.second.spring_impulse = block.second.spring_damping = 0.0
        block.first.total_impulse = block.second.total_impulse = 0.0
        load_damping(state, block)
        if joint.in_surface:
            block.compliance = CLOTH_COMPLIANCE * (bodies[block.a].inverse_mass + bodies[block.b].inverse_mass)


@kernel
def load_joints(state: State) -> None:
    """Copy the bodies and the joints into the solver's working space, for a new step."""
    state.time_left = state.dt
    parallel_for(state, load_solver_bodies, 0, len(state.joint_solver.bodies), BLOCK_GRAIN)
    parallel_for(state, load_blocks, 0, len(state.joint_solver.blocks), BLOCK_GRAIN)


@inline
def prepare_joints(state: State) -> None:
    """Write and factorise the rows for the first substep. `load_joints` must have run."""
    update_joints(state)


@kernel
def update_peg_dampers(state: State) -> None:
    """Let the links that lie on pegs keep turning, so that their dampers do not brake a running rope.

    This must run before the warm start, which would hide how fast the links turn. Without this function,
    `test_rope_over_a_peg_matches_atwood_and_never_pulls_through` fails.
    """
    for system in state.joint_solver.systems:
        if system.has_contacts and system.has_dampers:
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
            force = block.stiffness * stretch + block.damping * speed
            if abs(force) > joint.max_spring_force:
                force = math.copysign(joint.max_spring_force, force)
            row.spring_impulse = -state.h * force
            if joint.pulls_only and (stretch < 0.0 or row.spring_impulse > 0.0):
                row.spring_impulse = 0.0
            if solver.first_spring <= index < solver.first_iterated:  # No pass solves it: the warm start applies it.
                row.total_impulse += 0.0 if is_first_substep(state) else row.impulse - row.spring_impulse
                row.impulse = row.spring_impulse


@kernel
def warm_start_blocks(state: State, first: int, end: int) -> None:
    """Apply the impulses of a range of blocks again, and add them to the totals of the step."""
    for index in range(first, end):
        block = state.joint_solver.blocks[index]
        if block.second.row_type == DAMPER and not block.second.active:
            block.second.impulse = 0.0
        if not is_first_substep(state):
            block.first.total_impulse += block.first.impulse
            block.second.total_impulse += block.second.impulse
        apply_impulses(block, ends_of(state, block), impulses_of(block))


@kernel
def warm_start_systems(state: State, first: int, end: int) -> None:
    """Warm start the systems that begin in a range of blocks."""
    for number in systems_in(state, first, end):
        system = state.joint_solver.systems[number]
        if system.uses_links:
            warm_start_chain(state, system)
            continue
        load_velocities(state, system.first_body, system.end_body)
        warm_start_blocks(state, system.first_block, system.end_block)
        store_velocities(state, system.first_body, system.end_body)


@kernel
def warm_start_joints(state: State) -> None:
    """Apply the impulses of the previous substep again, as the first guess for this substep."""
    solver = state.joint_solver
    if has_loose_blocks(state):
        load_velocities(state, 0, len(solver.bodies))
        warm_start_blocks(state, solver.first_spring, len(solver.blocks))
        store_velocities(state, 0, len(solver.bodies))
    parallel_for(state, warm_start_systems, 0, solver.first_spring, BLOCK_GRAIN)


@kernel
def solve_jolted_systems(state: State, first: int, end: int) -> None:
    """Solve those systems, of all that begin in a range of blocks, in which the warm start has jolted a body."""
    for number in systems_in(state, first, end):
        system = state.joint_solver.systems[number]
        if system.uses_links:
            solve_jolted_chain(state, system)
            continue
        if max_velocity_change(state, system, state.motion.free_velocities) > MAX_WARM_START_CHANGE:
            solve_once(state, system, 0.0, True, False)
            store_velocities(state, system.first_body, system.end_body)


@kernel
def solve_after_warm_start(state: State) -> None:
    """Solve each system whose warm start has jolted a body, before any iterated contact can react to the jolt.

    Large impulses that balanced each other in the previous substep can give a light body a huge speed once it has
    moved. A direct solve takes that speed back exactly, but not after a contact has passed it on. The rows keep their
    statuses.
    """
    if state.joint_solver.meets_contacts:
        parallel_for(state, solve_jolted_systems, 0, state.joint_solver.first_spring, BLOCK_GRAIN)


@kernel
def apply_added_inertia(state: State) -> None:
    """Slow each body's spin as if the inertia that `damping` adds were at rest, conserving angular momentum."""
    for body in state.joint_solver.bodies:
        if body.inverse_inertia < body.own_inverse_inertia:
            state.motion.velocities[body.body].angular *= body.inverse_inertia / body.own_inverse_inertia


@kernel
def solve_systems(state: State, first: int, end: int) -> None:
    """Run the present pass over the systems that begin in a range of blocks."""
    biased = state.joint_solver.is_biased
    for number in systems_in(state, first, end):
        system = state.joint_solver.systems[number]
        if system.uses_links:
            solve_chain(state, system)
            continue
        load_velocities(state, system.first_body, system.end_body)
        solve_directly(state, system, biased)
        for _ in range(MAX_TENSION_RETRIES):
            if not system.has_tension_jumped:
                break
            damp_blocks(state, system)
            add_inertia(state, system, True)
            factorize(state, system)
            solve_directly(state, system, biased)
        store_velocities(state, system.first_body, system.end_body)


@kernel
def solve_joints(state: State, biased: bool) -> None:
    """Run the biased pass or the relax pass: first over the iterated blocks, and then over each system."""
    solver = state.joint_solver
    solver.is_biased = biased
    if has_loose_blocks(state):
        load_velocities(state, 0, len(solver.bodies))
        solve_iterated(state, biased)
        store_velocities(state, 0, len(solver.bodies))
    parallel_for(state, solve_systems, 0, solver.first_spring, BLOCK_GRAIN)


@inline
def mean_forces(state: State, block: JointBlock) -> Vec:
    """Return the forces along a block's two rows, averaged over the step. A link's damper counts as no force."""
    second = 0.0 if block.second.row_type == DAMPER else block.second.total_impulse + block.second.impulse
    return vec(block.first.total_impulse + block.first.impulse, second) / state.dt


@planar_hook
def joint_force(state: State, block: JointBlock) -> float:
    """Return the magnitude of a joint's force, averaged over the step. `block` is the joint's first block."""
    return length(mean_forces(state, block))


@planar_hook
def store_forces(state: State, block: JointBlock, joint: Joint, forces: Vec) -> None:
    """Write the last forces along a block's rows to its joint, and the mean torque if the block has it."""
    if block.is_second:
        joint.second_forces, joint.torque = forces, mean_forces(state, block).x
    else:
        joint.forces = forces


@kernel
def commit_joints(state: State) -> None:
    """Write the forces and row statuses to the table of joints, for the next warm start and for the user to read."""
    inverse_h = 1.0 / state.h
    for block in state.joint_solver.blocks:
        if block.kind == DIRECT_CONTACT:
            continue
        joint, statuses = state.joints[block.joint], block.first.status | block.second.status << 8
        forces = vec(block.first.impulse, 0.0 if block.second.row_type == DAMPER else block.second.impulse) * inverse_h
        store_forces(state, block, joint, forces + vec(0.0, 0.0))  # An unused row's zero may have a stale sign.
        joint.row_statuses = joint.row_statuses & ~(0xFFFF << 16 * block.part) | statuses << 16 * block.part
        if block.part == 0:
            joint.load = joint_force(state, block)
            joint.tension = block.tension * inverse_h
            joint.last_length_rate, joint.length_rate = joint.length_rate, 0.0
