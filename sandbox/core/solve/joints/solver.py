"""The joints' part in each stage of a substep."""

from sandbox.core.constants import TENSION_RETRIES
from sandbox.core.records import HINGE, ROD
from sandbox.core.solve.joints.damping import damp_tension, tension_jumped
from sandbox.core.solve.joints.distance import aim_along, spring_constants, write_rod, write_stiff_spring
from sandbox.core.solve.joints.factor import factorise
from sandbox.core.solve.joints.hinge import write_hinge
from sandbox.core.solve.joints.passes import iterate, solve_directly
from sandbox.core.solve.joints.records import Island
from sandbox.core.solve.joints.rows import push_row, speed_of
from sandbox.core.state import State
from sandbox.core.vectors import rotation_of
from sandbox.jit import kernel, vec


@kernel
def load_velocities(state: State) -> None:
    for member in state.members:
        member.velocity = state.velocities[member.body].linear
        member.spin = state.velocities[member.body].angular


@kernel
def store_velocities(state: State) -> None:
    for member in state.members:
        if member.inverse_mass > 0.0:
            state.velocities[member.body].linear = member.velocity
            state.velocities[member.body].angular = member.spin


@kernel
def write_rows(state: State, island: Island) -> None:
    for index in range(island.first_block, island.end_block):
        block = state.blocks[index]
        joint, a, b = state.joints[block.joint], state.members[block.a], state.members[block.b]
        if block.kind == HINGE:
            write_hinge(block, joint, a, b)
            continue
        distance = aim_along(block, joint, a, b)
        if block.kind == ROD:
            write_rod(block, joint, distance)
        elif index < island.first_spring:
            write_stiff_spring(state, block, joint, distance)
        else:
            block.first.error = joint.length - distance


@kernel
def update_joints(state: State) -> None:
    """Follow the bodies to where they are now. One factorisation serves the relax pass and the next biased one."""
    for member in state.members:
        shift = state.shifts[member.body]
        member.center = state.paths[member.body].center + shift.linear
        member.rotation = rotation_of(member.start_angle + shift.angular)
    for island in state.islands:
        write_rows(state, island)
        damp_tension(state, island, False)
        factorise(state, island)


@kernel
def prepare_joints(state: State) -> None:
    h = state.h
    for member in state.members:
        member.start_angle = state.bodies[member.body].angle
    for block in state.blocks:
        joint = state.joints[block.joint]
        block.first.impulse, block.second.impulse = joint.forces.x * h, joint.forces.y * h
        block.first.active = not joint.slack
        block.tension = joint.tension * h
    update_joints(state)


@kernel
def stretch_springs(state: State) -> None:
    """Work out the impulse of each plain spring, before gravity adds a speed that it would damp."""
    loaded = False
    for island in state.islands:
        for index in range(island.first_spring, island.end_block):
            if not loaded:
                load_velocities(state)
                loaded = True
            block = state.blocks[index]
            row, a, b = block.first, state.members[block.a], state.members[block.b]
            stiffness, damping = spring_constants(state, state.joints[block.joint])
            row.impulse = -state.h * (stiffness * row.error + damping * speed_of(row, a, b))


@kernel
def warm_start_joints(state: State) -> None:
    load_velocities(state)
    for block in state.blocks:
        a, b = state.members[block.a], state.members[block.b]
        if block.second.soft:
            block.second.impulse = 0.0  # A damper starts afresh.
        push_row(block.first, a, b, block.first.impulse)
        push_row(block.second, a, b, block.second.impulse)
    store_velocities(state)


@kernel
def shed_spin(state: State) -> None:
    """Share each body's angular momentum with the inertia that tension adds, which starts at rest."""
    for member in state.members:
        if member.inverse_inertia < member.own_inverse_inertia:
            state.velocities[member.body].angular *= member.inverse_inertia / member.own_inverse_inertia


@kernel
def solve_joints(state: State, biased: bool) -> None:
    load_velocities(state)
    for island in state.islands:
        iterate(state, island, biased)
        solve_directly(state, island, biased)
        for _ in range(TENSION_RETRIES if biased else 0):
            if not tension_jumped(state, island):
                break
            damp_tension(state, island, True)
            factorise(state, island)
            solve_directly(state, island, biased)
    store_velocities(state)


@kernel
def commit_joints(state: State) -> None:
    rate = 1.0 / state.h
    for block in state.blocks:
        joint = state.joints[block.joint]
        joint.forces = vec(block.first.impulse, 0.0 if block.second.soft else block.second.impulse) * rate
        joint.slack = not block.first.active
        joint.tension = block.tension * rate
