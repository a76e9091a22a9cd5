"""The joints' part in each stage of a substep."""

from sandbox.core.base.vectors import length, rotation_of
from sandbox.core.bodies.motion import pivot_of
from sandbox.core.joints.damping import damp_tension, remember_turning, tension_jumped
from sandbox.core.joints.factor import factorize
from sandbox.core.joints.passes import iterate, solve_directly, solve_once
from sandbox.core.joints.row_bounds import limits_of, prepare_bounded_row, soften_spring, winding_speed
from sandbox.core.joints.rows import (
    apply_impulses_of,
    ends_of,
    greatest_change,
    inverse_effective_mass,
    speed_of,
    write_block,
)
from sandbox.core.state.joints import DAMPER, FIXED, LIMITED, MOTORIZED, JointBlock
from sandbox.core.state.state import State
from sandbox.core.state.tables import DIRECT_CONTACT
from sandbox.jit import Vec, copy, inline, is_3d, kernel, maximum, vec

NOTABLE_ERROR, NOTABLE_CONTACT_ERROR = 1e-3, 1e-4
"""m or rad. `CORRECTION_ENERGY` is checked only above this error: in a system without contacts, and with them."""
CLOTH_COMPLIANCE = 1e-3
"""The same for a link of cloth. A taut row that could not stretch at all would carry any force at a touch."""
WARM_START_SPEED = 3.0
"""m/s. A system whose warm start changes a body's speed by more is solved once before its contacts see that."""
TENSION_RETRIES = 2


@kernel
def load_velocities(state: State, first: int, end: int) -> None:
    for index in range(first, end):
        member = state.joint_solver.bodies[index]
        member.velocity = state.motion.velocities[member.body].linear
        member.spin = state.motion.velocities[member.body].angular


@kernel
def store_velocities(state: State, first: int, end: int) -> None:
    for index in range(first, end):
        member = state.joint_solver.bodies[index]
        if member.inverse_mass > 0.0:
            state.motion.velocities[member.body].linear = member.velocity
            state.motion.velocities[member.body].angular = member.spin


@kernel
def write_rows(state: State, first: int, end: int) -> float:
    """Write some blocks for where their bodies are now, and return the greatest error of a joint among them."""
    time, error = state.dt - state.time_left, 0.0
    for index in range(first, end):
        block = state.joint_solver.blocks[index]
        joint, block.first.surface_speed = state.joints[block.joint], 0.0
        write_block(state, block, ends_of(state, block), time, index >= state.joint_solver.first_iterated)
        if joint.length_rate and not block.is_second:
            block.first.surface_speed += winding_speed(joint)
            block.first.value += winding_speed(joint) * state.time_left
        for row in (block.first, block.second):
            if row.row_type >= LIMITED:
                prepare_bounded_row(block, row, joint, state.h)
                if index >= state.joint_solver.first_iterated and row.spring_damping > 0.0:
                    soften_spring(block, row, inverse_effective_mass(row, row, ends_of(state, block)), state.h)
                state.joint_solver.systems[block.system].has_bounded_rows = True
                low, high = limits_of(row, joint)
                error = maximum(maximum(low - row.value, row.value - high), error)
            else:
                row.active, row.soft, row.compliance = (
                    row.row_type == FIXED or row.max_friction > 0.0,
                    row.row_type >= DAMPER,
                    0.0,
                )
                row.impulse = row.impulse if row.active or row.row_type == DAMPER else 0.0
                error = maximum(abs(row.value) if row.row_type == FIXED else 0.0, error)
    return error


@kernel
def update_joints(state: State) -> None:
    """Follow the bodies to where they are now. One factorisation serves the relax pass and the next biased one."""
    for member in state.joint_solver.bodies:
        shift = state.motion.delta_positions[member.body]
        member.center = state.motion.sweeps[member.body].center + shift.linear
        member.angle = member.start_angle + shift.angular
        member.rotation = rotation_of(member.angle)
    for system in state.joint_solver.systems:
        error = write_rows(state, system.first_block, system.end_block)
        system.has_large_error = error > (NOTABLE_CONTACT_ERROR if system.has_contacts else NOTABLE_ERROR)
        damp_tension(state, system, False)
        factorize(state, system)
    write_rows(state, state.joint_solver.first_spring, len(state.joint_solver.blocks))


@kernel
def load_joints(state: State) -> None:
    """Copy the masses of the jointed bodies, and the impulses of the last step, into the solver's rows."""
    h, state.time_left = state.h, state.dt
    for member in state.joint_solver.bodies:
        body, inverse = state.bodies[member.body], state.motion.inverse_masses[member.body]
        member.start_angle, member.local_center = body.angle, pivot_of(body)
        member.inverse_mass = inverse.linear
        member.inverse_inertia = inverse.angular
        member.own_inverse_inertia = inverse.angular
        copy(
            state.motion.free_velocities[member.body], state.motion.velocities[member.body]
        )  # A bounce may come before a substep.
    for block in state.joint_solver.blocks:
        joint = state.joints[block.joint]
        forces, modes = (
            (joint.second_forces, joint.row_statuses >> 16) if block.is_second else (joint.forces, joint.row_statuses)
        )
        block.first.impulse, block.second.impulse = forces.x * h, forces.y * h
        block.first.status, block.second.status = modes & 255, modes >> 8 & 255
        block.tension = 0.0 if block.is_second and not is_3d(joint.anchor_a) else joint.tension * h
        block.first.spring_impulse = block.second.spring_impulse = block.second.spring_damping = 0.0
        if joint.fabric:
            block.compliance = CLOTH_COMPLIANCE * (
                state.joint_solver.bodies[block.a].inverse_mass + state.joint_solver.bodies[block.b].inverse_mass
            )


@kernel
def prepare_joints(state: State) -> None:
    """Write and factorise the rows for the first substep. `load_joints` must have run."""
    load_velocities(state, 0, len(state.joint_solver.bodies))
    update_joints(state)
    for block in state.joint_solver.blocks:  # Each warm start adds the substep before it, and the first has none.
        block.first.total_impulse, block.second.total_impulse = -block.first.impulse, -block.second.impulse


@kernel
def update_peg_dampers(state: State) -> None:
    """Note how the links on pegs turn, before the warm start hides it."""
    for system in state.joint_solver.systems:
        if system.has_contacts:
            load_velocities(state, system.first_body, system.end_body)
            remember_turning(state, system)


@kernel
def update_explicit_springs(state: State) -> None:
    """Work out the impulse of each gentle spring, before gravity adds a speed that it would damp."""
    if not state.joint_solver.has_explicit_springs:
        return
    load_velocities(state, 0, len(state.joint_solver.bodies))
    for index, block in enumerate(state.joint_solver.blocks):
        row = block.first
        if block.has_explicit_spring and LIMITED <= row.row_type <= MOTORIZED:
            joint = state.joints[block.joint]
            stretch = row.value - joint.rest
            row.spring_impulse = -state.h * (
                block.stiffness * stretch + block.damping * speed_of(row, ends_of(state, block))
            )
            if joint.pulls_only and (stretch < 0.0 or row.spring_impulse > 0.0):
                row.spring_impulse = 0.0
            if state.joint_solver.first_spring <= index < state.joint_solver.first_iterated:
                row.total_impulse += row.impulse - row.spring_impulse
                row.impulse = row.spring_impulse


@kernel
def warm_start_joints(state: State) -> None:
    load_velocities(state, 0, len(state.joint_solver.bodies))
    for block in state.joint_solver.blocks:
        if block.second.row_type == DAMPER and not block.second.active:
            block.second.impulse = 0.0
        for row in (block.first, block.second):
            row.total_impulse += row.impulse
        apply_impulses_of(block, ends_of(state, block), vec(block.first.impulse, block.second.impulse))
    store_velocities(state, 0, len(state.joint_solver.bodies))


@kernel
def solve_after_warm_start(state: State) -> None:
    """Solve each system that the warm start has jolted, with the rows that held last, before anything is iterated.

    Large impulses that balanced each other a moment ago can now give a light body any speed. A direct solve takes
    that back exactly, but an iterated contact that saw it would not.
    """
    for number in range(len(state.joint_solver.systems) if state.joint_solver.meets_contacts else 0):
        system = state.joint_solver.systems[number]
        if greatest_change(state, system, state.motion.free_velocities) > WARM_START_SPEED:
            solve_once(state, system, 0.0, True)
            store_velocities(state, system.first_body, system.end_body)


@kernel
def apply_added_inertia(state: State) -> None:
    """Share each body's angular momentum with the inertia that tension adds, which starts at rest."""
    for member in state.joint_solver.bodies:
        if member.inverse_inertia < member.own_inverse_inertia:
            state.motion.velocities[member.body].angular *= member.inverse_inertia / member.own_inverse_inertia


@kernel
def solve_joints(state: State, biased: bool) -> None:
    load_velocities(state, 0, len(state.joint_solver.bodies))
    iterate(state, biased)
    for system in state.joint_solver.systems:
        solve_directly(state, system, biased)
        for _ in range(TENSION_RETRIES if biased else 0):
            if not tension_jumped(state, system):
                break
            damp_tension(state, system, True)
            factorize(state, system)
            solve_directly(state, system, biased)
    store_velocities(state, 0, len(state.joint_solver.bodies))


@inline
def mean_forces(state: State, block: JointBlock) -> Vec:
    """Along a block's two rows, over the step."""
    second = 0.0 if block.second.row_type == DAMPER else block.second.total_impulse + block.second.impulse
    return vec(block.first.total_impulse + block.first.impulse, second) / state.dt


@kernel
def commit_joints(state: State) -> None:
    rate = 1.0 / state.h
    for block in state.joint_solver.blocks:
        if block.kind == DIRECT_CONTACT:
            continue
        joint, modes = state.joints[block.joint], block.first.status | block.second.status << 8
        forces = vec(block.first.impulse, 0.0 if block.second.row_type == DAMPER else block.second.impulse) * rate
        if block.is_second:
            joint.second_forces, joint.torque = forces, mean_forces(state, block).x
            joint.row_statuses = joint.row_statuses & 0xFFFF | modes << 16
        else:
            joint.forces, joint.load = forces, length(mean_forces(state, block))
            joint.row_statuses = joint.row_statuses & ~0xFFFF | modes
            joint.tension, joint.last_length_rate, joint.length_rate = block.tension * rate, joint.length_rate, 0.0
