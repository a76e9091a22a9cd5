"""The impacts of jointed bodies, which the time-of-impact pass skips because it knows only the masses of free bodies.

An iterated contact knows no more than that either. If a light part of a heavy machine meets a wall, the contact stops
the part alone, and the joints then drive it on into the wall. So such contacts also get impulses that pass through the
joints, with the mass that the whole machine has at the point of contact. That happens twice in each substep:

- Before the warm start, for each contact that is about to close fast. This impulse includes the bounce.
- After the biased pass, for each contact that the joints are about to press in too deep.

The impulses are applied one at a time, and none is kept for a warm start. So none adds energy, and a Newton's cradle
works. As in the time-of-impact pass, a body whose velocity changes by Δv at a time t is displaced by -Δv·t.
"""

from typing import NamedTuple

from sandbox.core.base.vectors import dot, length
from sandbox.core.contacts.depth import deep_threshold
from sandbox.core.contacts.timing import FLAT_SEPARATION, MAX_BOUNCE_THRESHOLD, bounce_threshold, restitution_at
from sandbox.core.dim3.bodies import anchor_length
from sandbox.core.dim3.collision.impacts import record_hit
from sandbox.core.dim3.collision.manifolds import offset_of
from sandbox.core.dim3.joints.bodies import apply_moment, apply_passing_solution, clear_velocities, turn_by
from sandbox.core.dim3.joints.crushing import is_crushing
from sandbox.core.dim3.quaternions import cross, transform
from sandbox.core.joints.factor import substitute_forward
from sandbox.core.joints.rows import ends_of, speeds_of
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.records3d import Contact3D
from sandbox.core.state.rigid3d import MAX_POINTS
from sandbox.core.state.solver import JointedBounce
from sandbox.jit import Vec3, inline, kernel, maximum, minimum, push, resize, vec

MAX_ROUNDS = 8
"""The maximum number of visits to each contact at one moment."""
BLOCK_BUDGET = 4000
"""The number of joint blocks that may be solved for the impacts of one moment."""
MAX_DEPTH_FRACTION = 0.5
"""The depth to which joints may press a contact, as a fraction of the depth at which an overlap counts as deep."""
MIN_PRESSING_SPEED = 0.005
"""The speed below which a contact may go on closing at that depth, in m/s. Gravity adds more in a substep."""
MAX_MASS_FACTOR = 4.0
"""The maximum effective mass at a contact, as a multiple of the mass of its bodies and all that is jointed to them.

The joints may hardly let the point move along the normal. Stopping it all the same would fling the rest of the machine.
"""


class Lever(NamedTuple):
    """A point of contact, as its offsets from the centres of mass of the two bodies."""

    a: Vec3
    b: Vec3


@inline
def system_of(state: State3D, body: int) -> int:
    return state.joint_graph.nodes[body].system


@inline
def systems_of(state: State3D, contact: Contact3D) -> tuple[int, int]:
    """Return the joint systems of a contact's two bodies. The empty system 0 stands for none, and for a repeat."""
    first, second = system_of(state, contact.a), system_of(state, contact.b)
    return first, 0 if second == first else second


@inline
def needs_impacts(state: State3D, contact: Contact3D) -> bool:
    """Return True if a contact is on a system, or on another jointed body that is about to hit or may bounce."""
    nodes, sweeps = state.joint_graph.nodes, state.linear_sweeps
    if nodes[contact.a].system or nodes[contact.b].system:
        return True
    if not (nodes[contact.a].island or nodes[contact.b].island):
        return False
    closing = dot(contact.normal, sweeps[contact.a].velocity - sweeps[contact.b].velocity)
    return contact.restitution > 0.0 or closing + contact.normal_surface_speed > MAX_BOUNCE_THRESHOLD


@kernel
def list_jointed_contacts(state: State3D) -> None:
    """List the contacts that may need an impulse. Those of particles are left to `refinement`."""
    listed, contacts = state.restitution.bounces, state.narrow_phase.contacts
    resize(listed, 0)
    for index in range(state.narrow_phase.first_awake, len(contacts) if len(state.joint_graph.islands) > 1 else 0):
        contact = contacts[index]
        is_solved = contact.point_count > 0 and not contact.role | contact.fabric_part
        a, b = state.bodies[contact.a], state.bodies[contact.b]
        if is_solved and needs_impacts(state, contact) and not a.fabric_id | b.fabric_id:
            listed[push(listed)].contact = index


@inline
def velocity_at(state: State3D, contact: Contact3D, lever: Lever) -> Vec3:
    """Return the velocity of b's surface relative to a's."""
    velocities, spins = state.motion.velocities, state.rotation.spins
    turning = cross(spins[contact.b].angular, lever.b) - cross(spins[contact.a].angular, lever.a)
    return velocities[contact.b].linear - velocities[contact.a].linear + turning - contact.surface_velocity


@inline
def point_of(state: State3D, contact: Contact3D, number: int) -> tuple[Lever, float]:
    """Return one of the points of a contact, and its present separation."""
    moved, turned, normal = state.motion.delta_positions, state.rotation.delta_rotations, contact.normal
    separation = contact.separation + dot(normal, moved[contact.b].linear - moved[contact.a].linear)
    if contact.manifold == 0:
        lever = Lever(normal * anchor_length(state, contact.shape_a), normal * -anchor_length(state, contact.shape_b))
        return lever, separation - dot(normal, contact.surface_velocity) * (state.dt - state.time_left)
    manifold = state.manifold_collision.manifolds[contact.manifold]
    point = state.manifold_collision.points[MAX_POINTS * contact.manifold + number]
    offset = offset_of(contact, manifold, point)
    lever = Lever(manifold.anchor_a + offset, manifold.anchor_b + offset)
    opened = dot(normal, cross(turned[contact.b].angular, lever.b) - cross(turned[contact.a].angular, lever.a))
    return lever, separation + point.separation - manifold.leading_separation + opened


@inline
def response_of(state: State3D, body: int, anchor: Vec3, way: Vec3) -> tuple[Vec3, Vec3]:
    """Return the velocity and the spin that the last `try_impulse` would give one of its two bodies."""
    solved = state.joint_solver.bodies[state.joint_graph.nodes[body].solver_body]
    linear = way * state.motion.inverse_masses[body].linear
    angular = transform(state.rotation.inverse_inertias[body], cross(anchor, way))
    if system_of(state, body):
        return solved.velocity, solved.angular_velocity if solved.rotates else angular
    return linear, angular


@kernel
def try_impulse(state: State3D, contact: Contact3D, lever: Lever, way: Vec3) -> tuple[float, float]:
    """Return the effective mass along a unit vector, and its maximum. Give the solver bodies a unit impulse."""
    solver, graph, mass, inverse_mass = state.joint_solver, state.joint_graph, 0.0, 0.0
    ends = (contact.a, lever.a, -way), (contact.b, lever.b, way)
    for number in systems_of(state, contact):
        system = solver.systems[number]
        clear_velocities(state, system)
        for body, anchor, impulse in ends:
            if number and system_of(state, body) == number:
                solved = solver.bodies[graph.nodes[body].solver_body]
                solved.velocity = impulse * solved.inverse_mass
                apply_moment(solved, cross(anchor, impulse))
        for index in range(system.first_block, system.end_block):
            block = solver.blocks[index]
            substitute_forward(
                state, index, -speeds_of(block, ends_of(state, block)) - vec(block.first.surface_speed, 0.0)
            )
        apply_passing_solution(state, system)
    for body, anchor, impulse in ends:
        linear, angular = response_of(state, body, anchor, impulse)
        inverse_mass += dot(impulse, linear + cross(angular, anchor))
        if state.motion.inverse_masses[body].linear > 0.0:
            mass += maximum(graph.islands[graph.nodes[body].island].mass, state.bodies[body].mass)
    return 1.0 / maximum(inverse_mass, 1e-9 / mass), MAX_MASS_FACTOR * mass


@kernel
def change_motion(state: State3D, body: int, linear: Vec3, angular: Vec3, time: float) -> None:
    """Add to a dynamic body's velocity and spin, as if that happened `time` seconds into the substep."""
    if state.motion.inverse_masses[body].linear > 0.0:
        state.motion.velocities[body].linear += linear
        state.motion.delta_positions[body].linear -= linear * time
        state.rotation.spins[body].angular += angular
        turn_by(state, body, angular * -time)


@kernel
def apply_tried_impulse(state: State3D, contact: Contact3D, lever: Lever, way: Vec3, size: float, time: float) -> None:
    """Apply a multiple of the impulse of the last `try_impulse`, and count it in the forces of the joints."""
    solver, zero = state.joint_solver, vec(0.0, 0.0, 0.0)
    for body, anchor, impulse in ((contact.a, lever.a, -way), (contact.b, lever.b, way)):
        linear, angular = response_of(state, body, anchor, impulse)
        if system_of(state, body) == 0:
            change_motion(state, body, linear * size, angular * size, time)
        elif not solver.bodies[state.joint_graph.nodes[body].solver_body].rotates:
            change_motion(state, body, zero, angular * size, time)
    for number in systems_of(state, contact):
        system = solver.systems[number]
        for index in range(system.first_body, system.end_body):
            solved, pose = solver.bodies[index], solver.poses[index]
            change_motion(state, solved.body, solved.velocity * size, solved.angular_velocity * size, time)
            if solved.is_steadied:
                pose.added_momentum += transform(pose.added_tensor, solved.angular_velocity * size)
        for index in range(system.first_block, system.end_block):
            block = solver.blocks[index]
            block.first.total_impulse += block.unknown.x * size
            block.second.total_impulse += block.unknown.y * size


@inline
def first_to_close(state: State3D, contact: Contact3D, depth: float, min_speed: float) -> tuple[Lever, float]:
    """Return where and when a contact first closes to `depth` at over `min_speed`. The time is `h` if it does not.

    Points that close together count as one point between them, so a box that lands flat also bounces flat.
    """
    earliest, count, a, b = state.h, 0, vec(0.0, 0.0, 0.0), vec(0.0, 0.0, 0.0)
    for number in range(contact.manifold_points if contact.manifold else 1):
        lever, separation = point_of(state, contact, number)
        closing = -dot(contact.normal, velocity_at(state, contact, lever))
        if closing > min_speed and separation + depth < closing * state.h:
            time = maximum(separation + depth, 0.0) / closing
            if (earliest - time) * closing > FLAT_SEPARATION:
                count, a, b = 0, a * 0.0, b * 0.0
            if (time - earliest) * closing < FLAT_SEPARATION:
                earliest, count, a, b = minimum(time, earliest), count + 1, a + lever.a, b + lever.b
    return Lever(a / max(count, 1), b / max(count, 1)), earliest


@kernel
def resolve_contact(state: State3D, listed: JointedBounce, is_hit: bool) -> int:
    """Stop a contact if it closes too fast or too far, with friction. Return the cost in blocks solved, or 0."""
    contact, proxies = state.narrow_phase.contacts[listed.contact], state.broad_phase.proxies
    depth, min_speed, normal = 0.0, MAX_BOUNCE_THRESHOLD, contact.normal
    if not is_hit:
        if system_of(state, contact.a) + system_of(state, contact.b) == 0:
            return 0
        depth = MAX_DEPTH_FRACTION * deep_threshold(state, proxies[contact.shape_a], proxies[contact.shape_b])
        min_speed = MIN_PRESSING_SPEED
    elif contact.restitution > 0.0:
        min_speed = minimum(bounce_threshold(state, contact), min_speed)
    lever, time = first_to_close(state, contact, depth, min_speed)
    if time >= state.h:
        return 0
    speed = -dot(normal, velocity_at(state, contact, lever))
    is_hit = is_hit and speed > bounce_threshold(state, contact)
    mass, max_mass = try_impulse(state, contact, lever, normal)
    if is_crushing(state, contact, listed.impulse + speed * mass) and (listed.impulse > 0.0 or mass > max_mass):
        listed.impulse += speed * minimum(mass, max_mass)  # It is only counted, for `joints.crushing` to see.
        return 1
    impulse = speed * minimum(mass, max_mass) * (1.0 + restitution_at(state, contact, speed) if is_hit else 1.0)
    apply_tried_impulse(state, contact, lever, normal, impulse, time)
    if is_hit:
        record_hit(state, contact, state.dt - state.time_left + time, 0.0, speed, impulse)
    listed.impulse += impulse

    velocity = velocity_at(state, contact, lever)
    sliding = normal * dot(velocity, normal) - velocity
    if contact.friction * length(sliding) > 1e-6:
        way = sliding / length(sliding)
        mass = minimum(try_impulse(state, contact, lever, way)[0], max_mass)
        friction = minimum(length(sliding) * mass, contact.friction * impulse)
        apply_tried_impulse(state, contact, lever, way, friction, time)
    cost = 1
    for number in systems_of(state, contact):
        cost += 2 * (state.joint_solver.systems[number].end_block - state.joint_solver.systems[number].first_block)
    return cost


@kernel
def resolve_jointed_impacts(state: State3D, is_hit: bool) -> None:
    """Resolve the hits of the coming substep, or without `is_hit`, stop the contacts that the joints press too deep."""
    cost = 0
    for _ in range(MAX_ROUNDS if is_hit or state.joint_solver.first_spring else 0):
        before = cost
        for listed in state.restitution.bounces:
            cost += resolve_contact(state, listed, is_hit) if cost < BLOCK_BUDGET else 0
        if cost == before:
            return
