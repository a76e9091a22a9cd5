"""Choosing the contacts that join the direct solve, by following load paths from heavy bodies to their supports.

The stiffness of an iterated contact is in proportion to the mass of its lighter body. That is too soft where light
bodies are caught between a heavy body and a support: a rope between its load and a peg, a hammock under a crate, or
pebbles under a boulder. The heavy body sinks in, and if it came fast, it springs out again.

So such contacts are solved directly, together with the joints. They are found in three stages:

1. Each light body that a heavier body touches takes that body's mass as its load.
2. Each load is passed on through a few more light bodies.
3. Where a heavy load reaches a support, the bodies on the way are marked as a load path. Their contacts are chosen.

Whether a load is heavy depends on both its mass and its speed. A pile of similar bodies has no load paths.
"""

from sandbox.core.base.heap import LOW_HALF, heap_pop, heap_push
from sandbox.core.base.vectors import clamp, direction, length, perpendicular
from sandbox.core.broad_phase.carried_bodies import is_carried
from sandbox.core.contacts.axes import normal_axis, relative_motion
from sandbox.core.contacts.cache import find_cached, limit_forces
from sandbox.core.solver.batches import is_in_block
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.joints import FLAT, ROLLING, ROUND, DirectContact, JointIsland, LoadEdge, LoadNode
from sandbox.core.state.tables import SKIPPED, SOLVED_DIRECTLY, Contact
from sandbox.jit import clear, copy, inline, kernel, maximum, minimum, push, resize, vec

HEAVY_RATIO = 30.0
"""The ratio of a load's mass to the mass of the body that carries it, above which a load at rest is heavy."""
HEAVY_SPEED = 0.2
"""The closing speed at which a load counts double, in m/s. At twice this speed it counts three times, and so on."""
MIN_LOAD_RATIO = 1.5
"""The mass ratio above which one body is a load for another. It spares a pile of similar bodies from the search."""
MAX_LOOSE_CONTACTS = 4
"""The number of contacts above which a body counts as being inside a pile."""
MAX_PATH_LENGTH = 4
"""The maximum number of light bodies through which a load is followed."""
DEMOTED_ACCELERATION = 10.0 * HEAVY_RATIO
"""The maximum acceleration that the warm start of a contact may cause once it leaves the direct solve, in m/s^2."""
MAX_DIRECT_CONTACTS_PER_BODY = 24
"""The maximum number of contacts of one dynamic body that join the direct solve."""
MAX_DIRECT_CONTACTS = 1024
"""The maximum number of contacts that join the direct solve in one step."""
DIRECT_CONTACT_COMPLIANCE = 0.01
"""The compliance of a direct contact, times the mass that it bears. It spreads a load over redundant contacts."""
MAX_TENSION_RATIO = 1e4
"""The maximum load that joint tension counts as, in multiples of the body's mass.

Direct contacts can raise the tension, which in turn stiffens them. Without a limit they would stiffen without end.
"""


@inline
def lighter_first(state: State2D, contact: Contact) -> tuple[int, int]:
    """Return the two bodies of a contact, the lighter one first."""
    masses = state.motion.inverse_masses
    return (contact.a, contact.b) if masses[contact.a].linear >= masses[contact.b].linear else (contact.b, contact.a)


@inline
def island_of(state: State2D, body: int) -> JointIsland:
    return state.joint_graph.islands[state.joint_graph.nodes[body].island]


@inline
def is_direct(state: State2D, body: int) -> bool:
    """Return True if a body belongs to an island whose joints are solved directly."""
    return island_of(state, body).is_direct


@inline
def joint_force_on(state: State2D, index: int) -> float:
    """Estimate the force with which a body's joints press it on a contact, from its first four joints.

    Links are summed as vectors, so a rope presses only where it bends. Of the other joints, the largest load counts.
    """
    node, body, link_force, max_load = state.joint_graph.nodes[index], state.bodies[index], vec(0.0, 0.0), 0.0
    for place in range(node.first, node.first + min(node.count, 4)):
        joint = state.joints[state.joint_graph.incident[place]]
        if joint.width > 0.0:
            offset = state.bodies[joint.a + joint.b - index].position - body.position
            link_force += direction(offset, length(offset)) * joint.load
        else:
            max_load = maximum(joint.load, max_load)
    return maximum(length(link_force), max_load)


@inline
def pushing_mass(state: State2D, body: int) -> float:
    """Return the mass with which a body can push, or 0 if constraints cannot move the body.

    A part of a directly solved mechanism pushes with the mass of the heaviest part. Any other body uses its own mass.
    """
    inverse = state.motion.inverse_masses[body].linear
    if inverse > 0.0 and is_direct(state, body) and not state.bodies[body].fabric_id:
        return island_of(state, body).max_mass
    return 1.0 / inverse if inverse > 0.0 else 0.0


@kernel
def load_mass_between(state: State2D, light: int, other: int) -> float:
    """Return the mass that may bear on a contact: that of the other body, or what the light body's joints hold.

    The joints count only if the other body cannot move out of the way, as it is non-dynamic or part of a mechanism.
    """
    load_mass = pushing_mass(state, other)
    is_held = load_mass == 0.0 or (state.joint_graph.nodes[other].is_jointed and not state.bodies[other].fabric_id)
    if is_held and is_direct(state, light):
        load_mass = maximum(island_of(state, light).max_mass, load_mass)
        tension_mass = 0.1 * joint_force_on(state, light)  # This mass would weigh as much as the force, on Earth.
        load_mass = maximum(minimum(tension_mass, MAX_TENSION_RATIO * state.bodies[light].mass), load_mass)
    return load_mass


@inline
def closing_speed(state: State2D, contact: Contact) -> float:
    """Return the speed at which a contact closes, or 0 if it will not close within two steps."""
    first = -relative_motion(state.motion.velocities, normal_axis(contact, 0))
    closing = maximum(-relative_motion(state.motion.velocities, normal_axis(contact, contact.point_count - 1)), first)
    return closing if maximum(contact.separation, 0.0) < 2.0 * closing * state.dt else 0.0


@inline
def is_heavy(state: State2D, body: int, load_mass: float, speed: float) -> bool:
    """Return True if a load that closes at this speed is too much for the iterated contacts of a body."""
    ratio = load_mass * state.motion.inverse_masses[body].linear
    return ratio > MIN_LOAD_RATIO and ratio * (1.0 + speed / HEAVY_SPEED) > HEAVY_RATIO


@inline
def can_be_direct(state: State2D, contact: Contact) -> bool:
    """Return True if a contact may be solved directly.

    A jointed body's bounce is left to `jointed_restitution`, and a carried body's contact to `rotating_faces`.
    """
    a, b = state.broad_phase.proxies[contact.shape_a], state.broad_phase.proxies[contact.shape_b]
    may_bounce = contact.restitution > 0.0 and contact.force + contact.second_force == 0.0
    is_taken = a.constrained | b.constrained and (may_bounce or is_carried(state, a) or is_carried(state, b))
    return contact.point_count > 0 and contact.role != SKIPPED and not is_taken


@inline
def min_load_ratio(node: LoadNode) -> float:
    """Return the mass ratio above which a body takes a load. It is higher in a pile, where many bodies share a blow."""
    return MIN_LOAD_RATIO if node.contact_count <= MAX_LOOSE_CONTACTS else HEAVY_RATIO


@inline
def add_load(state: State2D, body: int, source: int, load_mass: float, speed: float, depth: int) -> None:
    """Give a body the load of `source`, which is `depth` contacts away. The nearest and then the largest load wins."""
    node = state.direct_contacts.loads[body]
    is_load = load_mass * state.motion.inverse_masses[body].linear > min_load_ratio(node)
    if is_load and (node.depth == 0 or node.depth == depth):
        node.speed, node.depth = maximum(speed, node.speed), depth
        if load_mass > node.load_mass:
            node.source, node.load_mass = source, load_mass


@kernel
def build_load_graph(state: State2D) -> None:
    """Make a node for each body, and an edge for each awake contact that may be solved directly."""
    loads, edges = state.direct_contacts.loads, state.direct_contacts.load_edges
    resize(loads, len(state.bodies))
    for body, node in enumerate(loads):
        clear(node)
        node.mass = pushing_mass(state, body)
    resize(edges, 0)
    for index in range(state.narrow_phase.first_awake, len(state.narrow_phase.contacts)):
        contact = state.narrow_phase.contacts[index]
        if can_be_direct(state, contact):
            edge = edges[push(edges)]
            edge.a, edge.b, edge.contact = contact.a, contact.b, index
            loads[contact.a].contact_count += 1
            loads[contact.b].contact_count += 1


@kernel
def find_loaded_bodies(state: State2D) -> bool:
    """Give a load to each light body that a heavier body touches. Return True if there is any such body."""
    loads, masses, found = state.direct_contacts.loads, state.motion.inverse_masses, False
    for edge in state.direct_contacts.load_edges:
        for body, other in ((edge.a, edge.b), (edge.b, edge.a)):
            if loads[other].mass * masses[body].linear > min_load_ratio(loads[body]):
                contact, found = state.narrow_phase.contacts[edge.contact], True
                speed = closing_speed(state, contact)
                add_load(state, body, other, loads[other].mass, speed, 1)
                if contact.fabric_part > 0 and body == contact.b:  # A load on a link bears on its other end too.
                    add_load(state, state.joints[contact.fabric_part].a, other, loads[other].mass, speed, 1)
    return found


@inline
def load_speed(state: State2D, node: LoadNode, edge: LoadEdge) -> float:
    """Return the highest closing speed on the way from a load's source up to and including an edge."""
    return maximum(node.speed, closing_speed(state, state.narrow_phase.contacts[edge.contact]))


@inline
def is_support(state: State2D, body: int, other: int) -> bool:
    """Return True if `other` supports a loaded body: it is non-dynamic, solved directly, or as heavy as the load."""
    node = state.direct_contacts.loads[body]
    is_heavy_too = node.load_mass * state.motion.inverse_masses[other].linear <= MIN_LOAD_RATIO
    return other != node.source and (is_heavy_too or is_direct(state, other))


@kernel
def follow_loads(state: State2D) -> None:
    """Pass each load on through light bodies. Then mark its path back from each support at which it is heavy."""
    loads, edges, jointed = state.direct_contacts.loads, state.direct_contacts.load_edges, state.joint_graph.nodes
    for depth in range(1, MAX_PATH_LENGTH):
        for edge in edges:
            for body, other in ((edge.a, edge.b), (edge.b, edge.a)):
                node = loads[body]
                if node.depth == depth and not is_direct(state, body):
                    add_load(state, other, node.source, node.load_mass, load_speed(state, node, edge), depth + 1)
    kept = 0
    for edge in edges:  # Only the edges of loaded or jointed bodies are of any further use.
        copy(edges[kept], edge)
        kept += loads[edge.a].depth + loads[edge.b].depth + jointed[edge.a].count + jointed[edge.b].count > 0
    resize(edges, kept)
    for depth in range(MAX_PATH_LENGTH, 0, -1):
        for edge in edges:
            for body, other in ((edge.a, edge.b), (edge.b, edge.a)):
                node = loads[body]
                if node.depth == depth:
                    is_held = is_direct(state, body) or is_support(state, body, other)
                    node.is_on_path |= is_held and is_heavy(state, body, node.load_mass, load_speed(state, node, edge))
                    node.is_on_path |= loads[other].depth > depth and loads[other].is_on_path


@kernel
def find_candidates(state: State2D) -> None:
    """Push the heavy contacts onto the heap of candidates, which yields the smallest separation first.

    A contact is heavy if it touches a load path, or if its lighter body is solved directly and bears a heavy load.
    """
    direct = state.direct_contacts
    build_load_graph(state)
    if find_loaded_bodies(state):
        follow_loads(state)
    for edge in direct.load_edges:
        contact = state.narrow_phase.contacts[edge.contact]
        is_wanted = direct.loads[edge.a].is_on_path | direct.loads[edge.b].is_on_path
        if not is_wanted and (is_direct(state, edge.a) or is_direct(state, edge.b)):
            light, other = lighter_first(state, contact)
            if is_direct(state, light):
                load_mass = load_mass_between(state, light, other)
                is_wanted = is_heavy(state, light, load_mass, closing_speed(state, contact))
        if is_wanted:
            heap_push(direct.candidates, int(clamp(contact.separation + 1.0, 0.0, 1e3) * 1e5) << 32 | edge.contact)


@inline
def set_compliance(state: State2D, point: DirectContact) -> None:
    """Set a direct contact's compliance from the mass that it bears, and note which of its bodies can move."""
    loads, masses = state.direct_contacts.loads, state.motion.inverse_masses
    light, other = lighter_first(state, state.narrow_phase.contacts[point.contact])
    path_mass = maximum(loads[light].load_mass, loads[other].load_mass)
    load_mass = maximum(load_mass_between(state, light, other), path_mass)
    heaviest = maximum(island_of(state, light).max_mass, maximum(pushing_mass(state, other), path_mass))
    point.compliance = DIRECT_CONTACT_COMPLIANCE / maximum(load_mass, 1.0 / masses[light].linear)
    point.max_mass = maximum(heaviest, 1.0 / masses[light].linear)
    loads[light].is_light |= heaviest * masses[light].linear > MIN_LOAD_RATIO
    a, b, c = masses[point.a].linear > 0.0, masses[point.b].linear > 0.0, masses[point.c].linear > 0.0
    point.movable = a + 2 * b + 4 * c


@kernel
def add_direct_contact(state: State2D, index: int) -> None:
    """Add a `DirectContact` for each point of a contact, and one more for the rolling resistance of a single point."""
    points, contact = state.direct_contacts.points, state.narrow_phase.contacts[index]
    a, b = state.broad_phase.proxies[contact.shape_a], state.broad_phase.proxies[contact.shape_b]
    contact.role = SOLVED_DIRECTLY
    for number in range(contact.point_count):
        point, offset = points[push(points)], perpendicular(contact.normal) * (contact.span * number)
        point.contact, point.point_index, point.has_second_point = index, number, number + 1 < contact.point_count
        point.a, point.b, point.form = contact.a, contact.b, FLAT if a.sides else ROUND
        point.anchor_a = contact.anchor_a + offset if a.sides else a.centroid_offset
        point.anchor_b = contact.anchor_b + offset if a.sides else b.centroid_offset
        point.radius_a, point.radius_b = a.radius, b.radius
        set_compliance(state, point)
    if contact.rolling_resistance > 0.0 and contact.point_count == 1:
        point = points[push(points)]
        point.contact, point.a, point.b, point.form = index, contact.a, contact.b, ROLLING
        set_compliance(state, point)


@kernel
def choose_candidates(state: State2D) -> None:
    """Mark as chosen the candidates that fit within the limits, and add those that are not on a link."""
    direct, contacts = state.direct_contacts, state.narrow_phase.contacts
    resize(direct.chosen, len(contacts) if len(direct.candidates) else 0)
    for index in range(len(direct.chosen)):
        direct.chosen[index] = False
    for _ in range(min(len(direct.candidates), MAX_DIRECT_CONTACTS)):
        index = heap_pop(direct.candidates) & LOW_HALF
        contact = contacts[index]
        a, b = direct.loads[contact.a], direct.loads[contact.b]
        if max(a.direct_contact_count, b.direct_contact_count) < MAX_DIRECT_CONTACTS_PER_BODY:
            direct.chosen[index] = True
            a.direct_contact_count += state.motion.inverse_masses[contact.a].linear > 0.0
            b.direct_contact_count += state.motion.inverse_masses[contact.b].linear > 0.0

    # Add them in the order of the contacts, which changes less from step to step than the order of their separations.
    for index, chosen in enumerate(direct.chosen):
        if chosen and not contacts[index].fabric_part:
            add_direct_contact(state, index)


@kernel
def limit_demoted_forces(state: State2D) -> None:
    """Limit the warm start of the contacts that were solved directly in the last step, and are iterated in this one."""
    for index in range(state.narrow_phase.first_awake, len(state.narrow_phase.contacts)):
        contact = state.narrow_phase.contacts[index]
        if is_in_block(contact) and contact.force + contact.second_force + abs(contact.friction_force) > 0.0:
            last = state.last_contacts[find_cached(state, contact.shape_a, contact.shape_b, False, 0)]
            if last.role == SOLVED_DIRECTLY:
                limit_forces(state, contact, DEMOTED_ACCELERATION * state.h)


@kernel
def choose_direct_contacts(state: State2D) -> None:
    """Fill `state.direct_contacts.points`: first the heavy contacts, then the other contacts on link colliders."""
    direct, motion = state.direct_contacts, state.motion
    resize(direct.points, 0)
    resize(direct.candidates, 0)
    masses_differ = motion.max_inverse_mass > MIN_LOAD_RATIO * motion.min_inverse_mass
    has_joints = len(state.joint_graph.islands) > 1
    if (has_joints or masses_differ) and len(state.narrow_phase.contacts) > state.narrow_phase.first_awake:
        find_candidates(state)
    choose_candidates(state)
    if state.contact_cache.had_direct_contacts:
        limit_demoted_forces(state)
    for heavy in (True, False):
        for point in direct.on_links:
            if (len(direct.chosen) > 0 and direct.chosen[point.contact]) == heavy:
                set_compliance(state, point)
                copy(direct.points[push(direct.points)], point)
        if heavy:
            direct.heavy_count = len(direct.points)
