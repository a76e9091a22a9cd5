"""The joints' part in each stage of a substep."""

from sandbox.core.base.vectors import length, rotation_of
from sandbox.core.bodies.motion import pivot_of
from sandbox.core.constants import CLOTH_GIVE, NOTABLE_CONTACT_ERROR, NOTABLE_ERROR, TENSION_RETRIES, WARM_START_SPEED
from sandbox.core.dim2.joints.direct_contact import start_press, write_press
from sandbox.core.dim2.joints.distance import winding_speed
from sandbox.core.dim2.joints.kinds import write_block
from sandbox.core.joints.damping import damp_tension, remember_turning, tension_jumped
from sandbox.core.joints.factor import factorise
from sandbox.core.joints.passes import iterate, solve_directly, solve_once
from sandbox.core.joints.row_bounds import follow_law, limits_of, soften_spring
from sandbox.core.joints.rows import ends_of, greatest_change, push_rows, response, speed_of
from sandbox.core.state.joints import DAMPER, DRIVE, FIXED, RANGE, JointBlock
from sandbox.core.state.state import State
from sandbox.core.state.tables import PRESS
from sandbox.jit import Vec, copy, inline, kernel, maximum, vec


@kernel
def load_velocities(state: State, first: int, end: int) -> None:
    for index in range(first, end):
        member = state.members[index]
        member.velocity = state.velocities[member.body].linear
        member.spin = state.velocities[member.body].angular


@kernel
def store_velocities(state: State, first: int, end: int) -> None:
    for index in range(first, end):
        member = state.members[index]
        if member.inverse_mass > 0.0:
            state.velocities[member.body].linear = member.velocity
            state.velocities[member.body].angular = member.spin


@kernel
def write_rows(state: State, first: int, end: int) -> float:
    """Write some blocks for where their bodies are now, and return the greatest error of a joint among them."""
    members, time, error = state.members, state.dt - state.time_left, 0.0
    for index in range(first, end):
        block = state.blocks[index]
        joint, block.first.drift = state.joints[block.joint], 0.0
        if block.kind == PRESS:
            write_press(state, block, index >= state.first_iterated)
        else:
            write_block(block, joint, members[block.a], members[block.b], members[block.c], time)
        if joint.paying_out and not block.is_second:
            block.first.drift += winding_speed(joint)
            block.first.value += winding_speed(joint) * state.time_left
        for row in (block.first, block.second):
            if row.duty >= RANGE:
                follow_law(block, row, joint, state.h)
                if index >= state.first_iterated and row.damper > 0.0:
                    soften_spring(block, row, response(row, row, ends_of(state, block)), state.h)
                state.systems[block.system].lawful = True
                low, high = limits_of(row, joint)
                error = maximum(maximum(low - row.value, row.value - high), error)
            else:
                row.active, row.soft, row.compliance = row.duty == FIXED or row.grip > 0.0, row.duty >= DAMPER, 0.0
                row.impulse = row.impulse if row.active or row.duty == DAMPER else 0.0
                error = maximum(abs(row.value) if row.duty == FIXED else 0.0, error)
    return error


@kernel
def update_joints(state: State) -> None:
    """Follow the bodies to where they are now. One factorisation serves the relax pass and the next biased one."""
    for member in state.members:
        shift = state.shifts[member.body]
        member.center = state.paths[member.body].center + shift.linear
        member.angle = member.start_angle + shift.angular
        member.rotation = rotation_of(member.angle)
    for system in state.systems:
        error = write_rows(state, system.first_block, system.end_block)
        system.is_strained = error > (NOTABLE_CONTACT_ERROR if system.has_presses else NOTABLE_ERROR)
        damp_tension(state, system, False)
        factorise(state, system)
    write_rows(state, state.first_spring, len(state.blocks))


@kernel
def prepare_joints(state: State) -> None:
    h, state.time_left = state.h, state.dt
    for member in state.members:
        body, inverse = state.bodies[member.body], state.inverse_masses[member.body]
        member.start_angle, member.local_center = body.angle, pivot_of(body)
        member.inverse_mass = inverse.linear
        member.inverse_inertia = inverse.angular
        member.own_inverse_inertia = inverse.angular
        copy(state.free_velocities[member.body], state.velocities[member.body])  # A bounce may come before a substep.
    for index, block in enumerate(state.blocks):
        joint = state.joints[block.joint]
        forces, modes = (joint.more_forces, joint.modes >> 16) if block.is_second else (joint.forces, joint.modes)
        block.first.impulse, block.second.impulse = forces.x * h, forces.y * h
        block.first.mode, block.second.mode = modes & 255, modes >> 8 & 255
        block.tension = 0.0 if block.is_second and not joint.spatial else joint.tension * h
        block.first.pull = block.second.pull = block.second.damper = 0.0
        if block.kind == PRESS:
            start_press(state, block, index)
        elif joint.fabric:
            block.compliance = CLOTH_GIVE * (state.members[block.a].inverse_mass + state.members[block.b].inverse_mass)
    load_velocities(state, 0, len(state.members))
    update_joints(state)
    for block in state.blocks:  # Each warm start adds the substep before it, and the first has none.
        block.first.total, block.second.total = -block.first.impulse, -block.second.impulse


@kernel
def follow_pegs(state: State) -> None:
    """Note how the links on pegs turn, before the warm start hides it."""
    for system in state.systems:
        if system.has_presses:
            load_velocities(state, system.first_member, system.end_member)
            remember_turning(state, system)


@kernel
def stretch_springs(state: State) -> None:
    """Work out the impulse of each gentle spring, before gravity adds a speed that it would damp."""
    if not state.has_gentle_springs:
        return
    load_velocities(state, 0, len(state.members))
    for index, block in enumerate(state.blocks):
        row = block.first
        if block.gentle and RANGE <= row.duty <= DRIVE:
            joint = state.joints[block.joint]
            stretch = row.value - joint.rest
            row.pull = -state.h * (block.stiffness * stretch + block.damping * speed_of(row, ends_of(state, block)))
            if joint.slackens and (stretch < 0.0 or row.pull > 0.0):
                row.pull = 0.0
            if state.first_spring <= index < state.first_iterated:
                row.total += row.impulse - row.pull
                row.impulse = row.pull


@kernel
def warm_start_joints(state: State) -> None:
    load_velocities(state, 0, len(state.members))
    for block in state.blocks:
        if block.second.duty == DAMPER and not block.second.active:
            block.second.impulse = 0.0
        for row in (block.first, block.second):
            row.total += row.impulse
        push_rows(block, ends_of(state, block), vec(block.first.impulse, block.second.impulse))
    store_velocities(state, 0, len(state.members))


@kernel
def settle_warm_start(state: State) -> None:
    """Solve each system that the warm start has jolted, with the rows that held last, before anything is iterated.

    Large impulses that balanced each other a moment ago can now give a light body any speed. A direct solve takes
    that back exactly, but an iterated contact that saw it would not.
    """
    for number in range(len(state.systems) if len(state.jointed_blocks) + len(state.presses) else 0):
        system = state.systems[number]
        if greatest_change(state, system, state.free_velocities) > WARM_START_SPEED:
            solve_once(state, system, 0.0, True)
            store_velocities(state, system.first_member, system.end_member)


@kernel
def shed_spin(state: State) -> None:
    """Share each body's angular momentum with the inertia that tension adds, which starts at rest."""
    for member in state.members:
        if member.inverse_inertia < member.own_inverse_inertia:
            state.velocities[member.body].angular *= member.inverse_inertia / member.own_inverse_inertia


@kernel
def solve_joints(state: State, biased: bool) -> None:
    load_velocities(state, 0, len(state.members))
    iterate(state, biased)
    for system in state.systems:
        solve_directly(state, system, biased)
        for _ in range(TENSION_RETRIES if biased else 0):
            if not tension_jumped(state, system):
                break
            damp_tension(state, system, True)
            factorise(state, system)
            solve_directly(state, system, biased)
    store_velocities(state, 0, len(state.members))


@inline
def mean_forces(state: State, block: JointBlock) -> Vec:
    """Along a block's two rows, over the step."""
    second = 0.0 if block.second.duty == DAMPER else block.second.total + block.second.impulse
    return vec(block.first.total + block.first.impulse, second) / state.dt


@kernel
def commit_joints(state: State) -> None:
    rate = 1.0 / state.h
    for block in state.blocks:
        if block.kind == PRESS:
            continue
        joint, modes = state.joints[block.joint], block.first.mode | block.second.mode << 8
        forces = vec(block.first.impulse, 0.0 if block.second.duty == DAMPER else block.second.impulse) * rate
        if block.is_second:
            joint.more_forces, joint.torque = forces, mean_forces(state, block).x
            joint.modes = joint.modes & 0xFFFF | modes << 16
        else:
            joint.forces, joint.load = forces, length(mean_forces(state, block))
            joint.modes = joint.modes & ~0xFFFF | modes
            joint.tension, joint.paid_out, joint.paying_out = block.tension * rate, joint.paying_out, 0.0
