"""Restitution for jointed bodies. The time-of-impact pass skips them, because it knows only the masses of free bodies.

Before each substep, every contact with restitution that would close in that substep gets an impulse. The direct solver
then passes the impulse on through the joints. Contacts bounce one at a time, so that no bounce adds energy, and so that
a Newton's cradle works.

A bounce happens at some time t into the substep, but the substep integrates the new velocity from its start. So a body
whose velocity changes by Δv is also displaced by -Δv·t, as in the time-of-impact pass.
"""

import math

from sandbox.core.base.vectors import clamp, dot, length, perpendicular
from sandbox.core.contacts.axes import Axis, apply_impulse, inverse_effective_mass, normal_axis, relative_motion
from sandbox.core.contacts.depth import separation_of
from sandbox.core.contacts.timing import FLAT_SEPARATION, bounce_threshold, restitution_at
from sandbox.core.dim2.collision.impacts import record_hit
from sandbox.core.dim2.contact_axes import axis_of
from sandbox.core.joints.bodies import load_velocities, store_velocities
from sandbox.core.joints.passes import solve_directly
from sandbox.core.joints.wedges import MAX_LEVERAGE
from sandbox.core.solver.batches import is_in_block
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.joints import LIMITED, Row
from sandbox.core.state.motion import InverseMass, Motion
from sandbox.core.state.solver import JointedBounce
from sandbox.core.state.tables import Contact
from sandbox.jit import copy, inline, kernel, maximum, minimum, push, resize, vec

MAX_BOUNCE_ITERATIONS = 5
"""The maximum number of tries at the impulse of one bounce. Two are enough unless a joint limit engages or releases."""
MAX_BOUNCES = 4
"""The maximum number of bounces of a contact in one step. More would be a rattle in a wedge, which gains speed."""
BOUNCE_BUDGET = 4000
"""The number of joint blocks that may be solved for bounces before each substep."""


@kernel
def list_jointed_bounces(state: State2D) -> None:
    """List the iterated contacts that have restitution and touch a jointed body."""
    bounces, contacts, proxies = state.restitution.bounces, state.narrow_phase.contacts, state.broad_phase.proxies
    resize(bounces, 0)
    for index in range(state.narrow_phase.first_awake, len(contacts) if len(state.joint_graph.islands) > 1 else 0):
        contact = contacts[index]
        can_bounce = contact.point_count > 0 and contact.restitution > 0.0 and is_in_block(contact)
        if can_bounce and (proxies[contact.shape_a].constrained or proxies[contact.shape_b].constrained):
            bounces[push(bounces)].contact = index
            for body in (contact.a, contact.b):
                state.joint_solver.systems[state.joint_graph.nodes[body].system].may_bounce = True


@inline
def systems_of(state: State2D, axis: Axis) -> tuple[int, int]:
    """Return the joint systems of an axis's two bodies. The empty system 0 stands for none, and for a repeat."""
    first = state.joint_graph.nodes[axis.a].system if state.motion.inverse_masses[axis.a].linear > 0.0 else 0
    second = state.joint_graph.nodes[axis.b].system if state.motion.inverse_masses[axis.b].linear > 0.0 else 0
    return first, 0 if second == first else second


@inline
def blocks_in(state: State2D, system: int) -> range:
    return range(state.joint_solver.systems[system].first_block, state.joint_solver.systems[system].end_block)


@kernel
def apply_through_joints(state: State2D, axis: Axis, impulse: float, time: float) -> int:
    """Apply an impulse `time` seconds into the substep, and solve the joints. Return the cost, in blocks solved."""
    motion = state.motion
    apply_impulse(motion.velocities, motion.inverse_masses, axis, impulse)
    apply_impulse(motion.delta_positions, motion.inverse_masses, axis, -impulse * time)
    cost = 1
    for number in systems_of(state, axis):
        system = state.joint_solver.systems[number]
        load_velocities(state, system.first_body, system.end_body)
        solve_directly(state, system, False)
        for index in range(system.first_body, system.end_body):
            solved = state.joint_solver.bodies[index]
            if solved.inverse_mass > 0.0:
                old, delta = motion.velocities[solved.body], motion.delta_positions[solved.body]
                delta.linear -= (solved.velocity - old.linear) * time
                delta.angular -= (solved.spin - old.angular) * time
        store_velocities(state, system.first_body, system.end_body)
        cost += system.end_block - system.first_block
    return cost


@inline
def driven_impulse(row: Row) -> float:
    """Return the part of a row's impulse that comes from its spring and its motor, or 0 if the motor has no limit."""
    if row.row_type < LIMITED:
        return 0.0
    limit = row.max_motor_impulse
    return clamp(row.impulse, row.spring_impulse - limit, row.spring_impulse + limit) if limit < math.inf else 0.0


@kernel
def save_joint_impulses(state: State2D, axis: Axis) -> None:
    """Save the accumulated impulses of the joints that a bounce reaches, and leave each row only its driven impulse.

    Otherwise a limit or a contact that releases in the bounce would take back an impulse from another substep.
    """
    for system in systems_of(state, axis):
        for index in blocks_in(state, system):
            block = state.joint_solver.blocks[index]
            block.saved_impulses = vec(block.first.impulse, block.second.impulse)
            for row in (block.first, block.second):
                row.impulse = driven_impulse(row)
                row.total_impulse -= row.impulse


@kernel
def restore_joint_impulses(state: State2D, axis: Axis) -> None:
    """Add the joints' impulses in a bounce to their totals, and restore the saved impulses for the next warm start."""
    for system in systems_of(state, axis):
        for index in blocks_in(state, system):
            block = state.joint_solver.blocks[index]
            for row, saved in ((block.first, block.saved_impulses.x), (block.second, block.saved_impulses.y)):
                row.total_impulse, row.impulse = row.total_impulse + row.impulse, saved


@kernel
def apply_joint_edits_before_bounces(state: State2D) -> None:
    """Solve the joints of each modified body that has a contact with restitution, before the first substep.

    A motor that has just been switched on then moves its body in time for the first search for bounces. So a flipper or
    a plunger hits a ball that lies on it. Without this, `test_plunger_strikes_a_ball_that_lies_on_it` fails.
    """
    for bounce in state.restitution.bounces:
        contact = state.narrow_phase.contacts[bounce.contact]
        for body in (contact.a, contact.b):
            if state.motion.sweeps[body].modified and state.joint_graph.nodes[body].system:
                axis = Axis(body, body, contact.normal, 0.0, 0.0, 0.0)
                save_joint_impulses(state, axis)
                apply_through_joints(state, axis, 0.0, 0.0)
                restore_joint_impulses(state, axis)
                state.motion.sweeps[body].modified = False


@inline
def movable_mass(state: State2D, contact: Contact) -> float:
    """Return the mass of all the bodies that a bounce can move, which bounds its impulse.

    Against a static body, return infinity. Such a bounce may need a larger impulse, and a static body does no work.
    """
    graph, total = state.joint_graph, 0.0
    for shape in (contact.shape_a, contact.shape_b):
        proxy = state.broad_phase.proxies[shape]
        if proxy.static:
            return math.inf
        if proxy.dynamic:
            total += maximum(graph.islands[graph.nodes[proxy.body].island].mass, state.bodies[proxy.body].mass)
    return total


@inline
def save_motion(state: State2D, body: int) -> None:
    saved = state.restitution.saved_motions[push(state.restitution.saved_motions)]
    saved.body = body
    copy(saved.velocity, state.motion.velocities[body])
    copy(saved.delta_position, state.motion.delta_positions[body])


@kernel
def save_motions(state: State2D, axis: Axis) -> bool:
    """Save the motion of every body that a bounce involves. Return True if a motor or a winch may do work on them."""
    resize(state.restitution.saved_motions, 0)
    is_driven = False
    for body in (axis.a, axis.b):
        if state.motion.inverse_masses[body].linear == 0.0 or not state.joint_graph.nodes[body].system:
            save_motion(state, body)
    for number in systems_of(state, axis):
        system = state.joint_solver.systems[number]
        for index in range(system.first_body, system.end_body):
            save_motion(state, state.joint_solver.bodies[index].body)
        for index in range(system.first_block, system.end_block):
            joint = state.joints[state.joint_solver.blocks[index].joint]
            is_driven |= joint.motor_speed != 0.0 or joint.length_rate != 0.0
    return is_driven


@inline
def kinetic_energy(velocity: Motion, inverse: InverseMass) -> float:
    angular = velocity.angular**2 / inverse.angular if inverse.angular > 0.0 else 0.0
    return 0.5 * (dot(velocity.linear, velocity.linear) / inverse.linear + angular)


@kernel
def undo_if_energy_gained(state: State2D, axis: Axis, impulse: float, bumper_work: float) -> bool:
    """Undo a bounce that added more energy than kinematic bodies and a bumper can have supplied. Return True if so.

    Such a gain happens where the joints lever against a wedge, and the solver does not find their active set in time.
    """
    allowed, energy = bumper_work, 0.0
    for saved in state.restitution.saved_motions:
        inverse = state.motion.inverse_masses[saved.body]
        if inverse.linear > 0.0:
            allowed += kinetic_energy(saved.velocity, inverse)
            energy += kinetic_energy(state.motion.velocities[saved.body], inverse)
        else:
            max_extent = state.bodies[saved.body].max_extent
            allowed += 2.0 * impulse * (length(saved.velocity.linear) + abs(saved.velocity.angular) * max_extent)
    if energy <= 1.001 * allowed:
        return False
    for saved in state.restitution.saved_motions:
        copy(state.motion.velocities[saved.body], saved.velocity)
        copy(state.motion.delta_positions[saved.body], saved.delta_position)
    for system in systems_of(state, axis):
        for index in blocks_in(state, system):
            block = state.joint_solver.blocks[index]
            for row in (block.first, block.second):
                row.impulse = driven_impulse(row)
    return True


@kernel
def resolve_bounce(state: State2D, bounce: JointedBounce, offset: float, time: float) -> int:
    """Bounce a contact at `offset` along its tangent from the first point. Return the cost, in blocks solved.

    The effective mass depends on the joints, and on which of their limits hold. So the secant method finds the impulse.
    """
    velocities, inverse_masses = state.motion.velocities, state.motion.inverse_masses
    contact = state.narrow_phase.contacts[bounce.contact]
    axis = axis_of(contact, contact.normal, offset)
    is_driven = save_motions(state, axis)
    save_joint_impulses(state, axis)
    # Solve the joints first, or their remaining velocity error would be mistaken for their response to the impulse.
    cost = apply_through_joints(state, axis, 0.0, time)

    # `total` is the normal impulse so far, and `safe` is the largest total that is known not to overshoot.
    speed = initial = minimum(relative_motion(velocities, axis), -1e-9)
    target, total, safe = -restitution_at(state, contact, -initial) * initial, 0.0, 0.0
    max_total = MAX_LEVERAGE * (target - initial) * movable_mass(state, contact)
    free_slope = slope = inverse_effective_mass(inverse_masses, axis, axis)
    for _ in range(MAX_BOUNCE_ITERATIONS):
        impulse, last_speed = clamp((target - speed) / slope, safe - total, max_total - total), speed
        cost += apply_through_joints(state, axis, impulse, time)
        total, speed = total + impulse, relative_motion(velocities, axis)
        safe = total if speed < target - 1e-4 * initial else safe
        slope = (speed - last_speed) / impulse
        if abs(target - speed) < -1e-4 * initial or total >= max_total or not slope > 1e-4 * free_slope:
            break
    if total > safe:  # The last try overshot, which would add energy.
        cost += apply_through_joints(state, axis, safe - total, time)
        total = safe

    tangent, max_friction = axis_of(contact, perpendicular(contact.normal), 0.0), contact.friction * total
    sliding = relative_motion(velocities, tangent) + contact.tangent_speed
    friction = -(sliding / inverse_effective_mass(inverse_masses, tangent, tangent))
    cost += apply_through_joints(state, tangent, clamp(friction, -max_friction, max_friction), time)

    if not is_driven and undo_if_energy_gained(state, axis, total, 0.5 * total * maximum(target + initial, 0.0)):
        total = 0.0
    restore_joint_impulses(state, axis)
    bounce.impulse += total
    record_hit(state, contact, 0.0, offset, -initial, total)
    return cost


@inline
def time_to_impact(state: State2D, contact: Contact, point: int) -> tuple[float, float]:
    """Return a point's separation, and the time until it bounces, which is at most the length of a substep."""
    axis = normal_axis(contact, point)
    separation = maximum(separation_of(contact, point) + relative_motion(state.motion.delta_positions, axis), 0.0)
    closing = -relative_motion(state.motion.velocities, axis)
    bounces = separation < closing * state.h and closing > bounce_threshold(state, contact)
    return separation, separation / closing if bounces else state.h


@kernel
def solve_jointed_bounces(state: State2D) -> None:
    """Bounce the contacts that would close in the next substep, and repeat until none would.

    Once `BOUNCE_BUDGET` is spent, the contact solver stops the remaining contacts without a bounce.
    """
    cost, last_cost = 0, -1
    while last_cost < cost:
        last_cost = cost
        for bounce in state.restitution.bounces:
            contact = state.narrow_phase.contacts[bounce.contact]
            separation1, time1 = time_to_impact(state, contact, 0)
            separation2, time2 = time_to_impact(state, contact, contact.point_count - 1)
            if min(time1, time2) < state.h and cost < BOUNCE_BUDGET and bounce.count < MAX_BOUNCES:
                bounce.count += 1
                # A face that lands flat bounces at its middle. Otherwise the point that closes first bounces.
                is_flat = max(time1, time2) < state.h and abs(separation1 - separation2) < FLAT_SEPARATION
                fraction = 0.5 if is_flat else (0.0 if time1 <= time2 else 1.0)
                offset = contact.span * fraction * (contact.point_count - 1)
                cost += resolve_bounce(state, bounce, offset, min(time1, time2))
