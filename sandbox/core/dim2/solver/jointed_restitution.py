"""Bounces of jointed bodies, which the impact pass leaves alone because it knows only free masses.

Between substeps, each bouncy contact that would close within the next is struck through the joints that
hold its bodies. They are taken one at a time, so none adds energy and a hanging cradle works. As in the
impact pass, what is kicked at time t is shifted by -Δv·t.
"""

import math

from sandbox.core.base.vectors import clamp, dot, length, perpendicular
from sandbox.core.contacts.axes import Axis, apply_impulse, inverse_effective_mass, normal_axis, relative_motion
from sandbox.core.contacts.timing import FLAT_GAP, bounce_threshold
from sandbox.core.dim2.collision.impacts import record_hit
from sandbox.core.dim2.contact_axes import axis_of
from sandbox.core.joints.passes import solve_directly
from sandbox.core.joints.row_bounds import bounds_of
from sandbox.core.joints.solver import load_velocities, store_velocities
from sandbox.core.joints.wedges import MAX_LEVERAGE
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.joints import LIMITED, JointBlock, Row
from sandbox.core.state.motion import InverseMass, Motion
from sandbox.core.state.solver import JointedBounce
from sandbox.core.state.tables import Contact
from sandbox.jit import copy, inline, kernel, maximum, minimum, push, resize, vec

BOUNCE_ROUNDS = 5
"""Most tries at the impulse that makes a jointed body bounce. Two are enough unless a limit takes hold or lets go."""
MAX_BOUNCES = 4
"""A jointed contact that closes more often in one step is rattling in a wedge, and would gain speed each time."""
BOUNCE_BUDGET = 4000
"""Blocks of joints that may be solved for bounces between two substeps."""


@kernel
def list_jointed_bounces(state: State2D) -> None:
    resize(state.restitution.bounces, 0)
    for index in range(
        state.narrow_phase.first_awake, len(state.narrow_phase.contacts) if len(state.joint_graph.islands) > 1 else 0
    ):
        contact = state.narrow_phase.contacts[index]
        if contact.point_count and contact.restitution > 0.0 and not contact.fabric_part | contact.role:
            jointed = (
                state.broad_phase.proxies[contact.shape_a].constrained
                or state.broad_phase.proxies[contact.shape_b].constrained
            )
            if jointed:
                state.restitution.bounces[push(state.restitution.bounces)].contact = index


@inline
def systems_of(state: State2D, axis: Axis) -> tuple[int, int]:
    """Those of two bodies, each named once; 0 stands for none."""
    first = state.joint_graph.nodes[axis.a].system if state.motion.inverse_masses[axis.a].linear > 0.0 else 0
    second = state.joint_graph.nodes[axis.b].system if state.motion.inverse_masses[axis.b].linear > 0.0 else 0
    return first, 0 if second == first else second


@kernel
def strike(state: State2D, axis: Axis, impulse: float, time: float) -> int:
    """Apply an impulse, and the joints' answer to it. Returns how many blocks were solved for that."""
    apply_impulse(state.motion.velocities, state.motion.inverse_masses, axis, impulse)
    apply_impulse(state.motion.delta_positions, state.motion.inverse_masses, axis, -impulse * time)
    work = 1
    for number in systems_of(state, axis):
        system = state.joint_solver.systems[number]
        load_velocities(state, system.first_body, system.end_body)
        solve_directly(state, system, False)
        for index in range(system.first_body, system.end_body):
            member = state.joint_solver.bodies[index]
            if member.inverse_mass > 0.0:
                before, shift = state.motion.velocities[member.body], state.motion.delta_positions[member.body]
                shift.linear -= (member.velocity - before.linear) * time
                shift.angular -= (member.spin - before.angular) * time
        store_velocities(state, system.first_body, system.end_body)
        work += system.end_block - system.first_block
    return work


@inline
def driven_part(state: State2D, block: JointBlock, row: Row) -> float:
    """Return the part of a row's impulse that comes from its spring and its motor."""
    if row.row_type < LIMITED:
        return 0.0
    strength = bounds_of(row, state.joints[block.joint], 0.0, state.h).max_motor_impulse
    return (
        clamp(row.impulse, row.spring_impulse - strength, row.spring_impulse + strength) if strength < math.inf else 0.0
    )


@kernel
def set_aside_loads(state: State2D, axis: Axis) -> None:
    """Take the steady loads off the rows, so that a bounce starts from none.

    A limit or a contact that lets go in a bounce would otherwise take back an impulse that belongs to another substep.
    """
    for number in systems_of(state, axis):
        for index in range(
            state.joint_solver.systems[number].first_block, state.joint_solver.systems[number].end_block
        ):
            block = state.joint_solver.blocks[index]
            block.saved_impulses = vec(block.first.impulse, block.second.impulse)
            for row in (block.first, block.second):
                row.impulse = driven_part(state, block, row)
                row.total_impulse -= row.impulse


@kernel
def restore_loads(state: State2D, axis: Axis) -> None:
    """Count the joints' share of a bounce towards their force, and put back the loads for the next substep."""
    for number in systems_of(state, axis):
        for index in range(
            state.joint_solver.systems[number].first_block, state.joint_solver.systems[number].end_block
        ):
            block = state.joint_solver.blocks[index]
            for row, steady in ((block.first, block.saved_impulses.x), (block.second, block.saved_impulses.y)):
                row.total_impulse, row.impulse = row.total_impulse + row.impulse, steady


@kernel
def start_motors(state: State2D) -> None:
    """Let a joint that has just been edited act at once, so that a flipper strikes a ball that lies on it."""
    for rebound in state.restitution.bounces:
        contact = state.narrow_phase.contacts[rebound.contact]
        for body in (contact.a, contact.b):
            if state.motion.sweeps[body].modified and state.joint_graph.nodes[body].system:
                axis = Axis(body, body, contact.normal, 0.0, 0.0, 0.0)
                set_aside_loads(state, axis)
                strike(state, axis, 0.0, 0.0)
                restore_loads(state, axis)
                state.motion.sweeps[body].modified = False


@inline
def mass_in_reach(state: State2D, contact: Contact) -> float:
    """Return the mass of all that a bounce can move. Only static scenery, which does no work, may need more."""
    total = 0.0
    for shape in (contact.shape_a, contact.shape_b):
        proxy = state.broad_phase.proxies[shape]
        if proxy.static:
            return math.inf
        if proxy.dynamic:
            total += maximum(
                state.joint_graph.islands[state.joint_graph.nodes[proxy.body].island].mass,
                state.bodies[proxy.body].mass,
            )
    return total


@inline
def remember(state: State2D, body: int) -> None:
    before = state.restitution.saved_motions[push(state.restitution.saved_motions)]
    before.body = body
    copy(before.velocity, state.motion.velocities[body])
    copy(before.delta_position, state.motion.delta_positions[body])


@kernel
def remember_bodies(state: State2D, axis: Axis) -> bool:
    """Fill `state.restitution.saved_motions` with all that a bounce can move. Return whether a motor or a winch may
    do work on them."""
    resize(state.restitution.saved_motions, 0)
    is_driven = False
    for body in (axis.a, axis.b):
        if state.motion.inverse_masses[body].linear == 0.0 or not state.joint_graph.nodes[body].system:
            remember(state, body)
    for number in systems_of(state, axis):
        system = state.joint_solver.systems[number]
        for index in range(system.first_body, system.end_body):
            remember(state, state.joint_solver.bodies[index].body)
        for index in range(system.first_block, system.end_block):
            joint = state.joints[state.joint_solver.blocks[index].joint]
            is_driven |= joint.motor_speed != 0.0 or joint.length_rate != 0.0
    return is_driven


@inline
def kinetic_energy(velocity: Motion, inverse: InverseMass) -> float:
    turning = velocity.angular**2 / inverse.angular if inverse.angular > 0.0 else 0.0
    return 0.5 * (dot(velocity.linear, velocity.linear) / inverse.linear + turning)


@kernel
def undo_if_gained(state: State2D, axis: Axis, impulse: float) -> bool:
    """Put the bodies back if a bounce has given them more energy than moving scenery can have. Return whether it did.

    That happens where the joints lever against a wedge, and their modes are not found in time.
    """
    before = after = 0.0
    for old in state.restitution.saved_motions:
        inverse = state.motion.inverse_masses[old.body]
        if inverse.linear > 0.0:
            before += kinetic_energy(old.velocity, inverse)
            after += kinetic_energy(state.motion.velocities[old.body], inverse)
        else:
            reach = state.bodies[old.body].max_extent
            before += 2.0 * impulse * (length(old.velocity.linear) + abs(old.velocity.angular) * reach)
    if after <= 1.001 * before:
        return False
    for old in state.restitution.saved_motions:
        copy(state.motion.velocities[old.body], old.velocity)
        copy(state.motion.delta_positions[old.body], old.delta_position)
    for number in systems_of(state, axis):
        for index in range(
            state.joint_solver.systems[number].first_block, state.joint_solver.systems[number].end_block
        ):
            block = state.joint_solver.blocks[index]
            for row in (block.first, block.second):
                row.impulse = driven_part(state, block, row)
    return True


@kernel
def bounce(state: State2D, rebound: JointedBounce, sideways: float, time: float) -> int:
    """Find the impulse by the secant method, as the joints decide how much one yields. Returns the work done."""
    contact = state.narrow_phase.contacts[rebound.contact]
    axis = axis_of(contact, contact.normal, sideways)
    is_driven = remember_bodies(state, axis)
    set_aside_loads(state, axis)
    work = strike(state, axis, 0.0, time)  # What the joints still had to settle must not pass for their answer.
    speed = closing = minimum(relative_motion(state.motion.velocities, axis), -1e-9)
    wanted, total, safe = -contact.restitution * closing, 0.0, 0.0
    most = MAX_LEVERAGE * (wanted - closing) * mass_in_reach(state, contact)
    free = slope = inverse_effective_mass(state.motion.inverse_masses, axis, axis)
    for _ in range(BOUNCE_ROUNDS):
        impulse, before = clamp((wanted - speed) / slope, safe - total, most - total), speed
        work += strike(state, axis, impulse, time)
        total, speed = total + impulse, relative_motion(state.motion.velocities, axis)
        safe, slope = total if speed < wanted - 1e-4 * closing else safe, (speed - before) / impulse
        if abs(wanted - speed) < -1e-4 * closing or total >= most or not slope > 1e-4 * free:
            break
    if total > safe:  # It has overshot, which would add energy.
        work, total = work + strike(state, axis, safe - total, time), safe
    tangent, grip = axis_of(contact, perpendicular(contact.normal), 0.0), contact.friction * total
    sliding = (relative_motion(state.motion.velocities, tangent) + contact.tangent_speed) / inverse_effective_mass(
        state.motion.inverse_masses, tangent, tangent
    )
    work += strike(state, tangent, clamp(-sliding, -grip, grip), time)
    if not is_driven and undo_if_gained(state, axis, total):
        total = 0.0
    restore_loads(state, axis)
    rebound.impulse += total
    record_hit(state, contact, 0.0, sideways, -closing, total)
    return work


@inline
def arrival(state: State2D, contact: Contact, point: int) -> tuple[float, float]:
    """A point's gap, and how soon it closes; a whole substep, if it is slow or takes longer."""
    axis = normal_axis(contact, point)
    gap = maximum(
        (contact.second_separation if point else contact.separation)
        + relative_motion(state.motion.delta_positions, axis),
        0.0,
    )
    closing = -relative_motion(state.motion.velocities, axis)
    return gap, gap / closing if gap < closing * state.h and closing > bounce_threshold(state, contact) else state.h


@kernel
def solve_jointed_bounces(state: State2D) -> None:
    """Bounce what would close in the next substep, until nothing does. Past the budget, the rest stop dead."""
    work, done = 0, -1
    while done < work:
        done = work
        for rebound in state.restitution.bounces:
            contact = state.narrow_phase.contacts[rebound.contact]
            first_gap, first = arrival(state, contact, 0)
            second_gap, second = arrival(state, contact, contact.point_count - 1)
            if min(first, second) < state.h and work < BOUNCE_BUDGET and rebound.count < MAX_BOUNCES:
                rebound.count += 1
                is_flat = max(first, second) < state.h and abs(first_gap - second_gap) < FLAT_GAP
                share = 0.5 if is_flat else (0.0 if first <= second else 1.0)
                work += bounce(state, rebound, contact.span * share * (contact.point_count - 1), min(first, second))
