"""Choosing the contacts that join the direct solve.

An iterated contact is only as stiff as its lighter body is heavy. That fails where light bodies are caught
between a heavy one and something that will not give: a rope between its load and a peg, a hammock under a
crate, pebbles under a boulder. The heavy body sinks in, and if it came fast it springs out again.

So a contact's load counts both the mass that bears on it and the momentum that it has to stop. Loads are followed
through a few light bodies, and those that lead to a support have their contacts solved directly. Piles of like
bodies have none.
"""

from sandbox.core.base.heap import LOW_HALF, heap_pop, heap_push
from sandbox.core.base.vectors import clamp, direction, length, perpendicular
from sandbox.core.broad_phase.carried_bodies import is_carried
from sandbox.core.contacts.axes import normal_axis, relative_motion
from sandbox.core.contacts.cache import find_cached, limit_forces
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.joints import FLAT, ROLLING, ROUND, DirectContact, LoadEdge, LoadNode
from sandbox.core.state.tables import SKIPPED, SOLVED_DIRECTLY, Contact
from sandbox.jit import clear, copy, inline, kernel, maximum, minimum, push, resize, vec

HEAVY_RATIO = 30.0
"""A contact is heavy if its load is this many times the mass of its lighter body."""
HEAVY_SPEED = 0.2
"""m/s. A mass that arrives at this speed counts twice towards that load, at double the speed three times, and so on."""
HEAVIER = 1.5
"""Only a mass that is this many times that of a body is a load for it, so that piles of like bodies pay nothing."""
LOOSE_CONTACTS = 4
"""A body with more contacts than this is inside a pile, and carries only what is `HEAVY_RATIO` times as heavy."""
LOAD_PATH = 4
"""A load is followed through at most this many light bodies."""
DEMOTED_ACCELERATION = 10.0 * HEAVY_RATIO
"""m/s^2. A contact that leaves the direct solve keeps at most this force for each kilogram of its bodies."""
DIRECT_CONTACTS_PER_BODY = 24
MAX_DIRECT_CONTACTS = 1024
DIRECT_CONTACT_COMPLIANCE = 0.01
"""Their softness, against the mass that they bear. It shares out the load among those that are redundant."""
MAX_TENSION_BURDEN = 1e4
"""Tension counts as at most this many times a body's mass. Presses can raise it, and would stiffen without end."""


@inline
def lighter_first(state: State2D, contact: Contact) -> tuple[int, int]:
    masses = state.motion.inverse_masses
    return (contact.a, contact.b) if masses[contact.a].linear >= masses[contact.b].linear else (contact.b, contact.a)


@inline
def is_direct(state: State2D, body: int) -> bool:
    return state.joint_graph.islands[state.joint_graph.nodes[body].island].is_direct


@inline
def pull_on(state: State2D, index: int) -> float:
    """Return the force from a body's joints. Along a rope the links cancel, and press only as much as it bends."""
    node, body, pull, rest = state.joint_graph.nodes[index], state.bodies[index], vec(0.0, 0.0), 0.0
    for place in range(node.first, node.first + min(node.count, 4)):
        joint = state.joints[state.joint_graph.incident[place]]
        if joint.width > 0.0:
            offset = state.bodies[joint.a + joint.b - index].position - body.position
            pull += direction(offset, length(offset)) * joint.load
        else:
            rest = maximum(joint.load, rest)
    return maximum(length(pull), rest)


@inline
def mass_behind(state: State2D, body: int) -> float:
    """Return the mass with which a body can push: its own, or for a part of a machine that of the heaviest part."""
    inverse = state.motion.inverse_masses[body].linear
    if inverse > 0.0 and is_direct(state, body) and not state.bodies[body].fabric_id:
        return state.joint_graph.islands[state.joint_graph.nodes[body].island].heaviest
    return 1.0 / inverse if inverse > 0.0 else 0.0


@kernel
def burden_of(state: State2D, light: int, other: int) -> float:
    """Return the mass that may bear on a body's contact with another: that one's, or what its own joints hold.

    The joints count only against what cannot simply get out of the way: scenery, or part of a machine.
    """
    burden = mass_behind(state, other)
    is_held = burden == 0.0 or (state.joint_graph.nodes[other].count > 0 and not state.bodies[other].fabric_id)
    if is_held and is_direct(state, light):
        burden = maximum(state.joint_graph.islands[state.joint_graph.nodes[light].island].heaviest, burden)
        weight = 0.1 * pull_on(state, light)  # As on Earth.
        burden = maximum(minimum(weight, MAX_TENSION_BURDEN * state.bodies[light].mass), burden)
    return burden


@inline
def arrival_speed(state: State2D, contact: Contact) -> float:
    """Return the speed at which a contact closes, or 0 if it will not close within about this step."""
    first = -relative_motion(state.motion.velocities, normal_axis(contact, 0))
    closing = maximum(-relative_motion(state.motion.velocities, normal_axis(contact, contact.point_count - 1)), first)
    return closing if maximum(contact.separation, 0.0) < 2.0 * closing * state.dt else 0.0


@inline
def is_heavy(state: State2D, body: int, burden: float, speed: float) -> bool:
    ratio = burden * state.motion.inverse_masses[body].linear
    return ratio > HEAVIER and ratio * (1.0 + speed / HEAVY_SPEED) > HEAVY_RATIO


@inline
def can_join(state: State2D, contact: Contact) -> bool:
    """Return whether a contact may be solved directly.

    One that may bounce a jointed body is left to `rebounds`, and one of a rider to `swivels`.
    """
    a, b = state.broad_phase.proxies[contact.shape_a], state.broad_phase.proxies[contact.shape_b]
    may_bounce = contact.restitution > 0.0 and contact.force + contact.second_force == 0.0
    is_taken = a.constrained | b.constrained and (may_bounce or is_carried(state, a) or is_carried(state, b))
    return contact.point_count > 0 and contact.role != SKIPPED and not is_taken


@inline
def least_ratio(carrier: LoadNode) -> float:
    """Return the mass ratio from which a body carries a load. Inside a pile, many others share and soften a blow."""
    return HEAVIER if carrier.contacts <= LOOSE_CONTACTS else HEAVY_RATIO


@inline
def carry(state: State2D, body: int, source: int, burden: float, speed: float, depth: int) -> None:
    """Let a body carry a burden that is heavier than itself, unless it has one from nearer."""
    carrier = state.direct_contacts.loads[body]
    if burden * state.motion.inverse_masses[body].linear > least_ratio(carrier) and (
        carrier.depth == 0 or carrier.depth == depth
    ):
        carrier.speed, carrier.depth = maximum(speed, carrier.speed), depth
        if burden > carrier.load_mass:
            carrier.source, carrier.load_mass = source, burden


@kernel
def list_load_edges(state: State2D) -> None:
    resize(state.direct_contacts.loads, len(state.bodies))
    for body, carrier in enumerate(state.direct_contacts.loads):
        clear(carrier)
        carrier.mass = mass_behind(state, body)
    resize(state.direct_contacts.load_edges, 0)
    for index in range(state.narrow_phase.first_awake, len(state.narrow_phase.contacts)):
        contact = state.narrow_phase.contacts[index]
        if can_join(state, contact):
            edge = state.direct_contacts.load_edges[push(state.direct_contacts.load_edges)]
            edge.a, edge.b, edge.contact = contact.a, contact.b, index
            state.direct_contacts.loads[contact.a].contacts += 1
            state.direct_contacts.loads[contact.b].contacts += 1


@kernel
def find_carriers(state: State2D) -> bool:
    """Mark the light bodies that a heavier one touches, and return whether there are any."""
    carriers, masses, found = state.direct_contacts.loads, state.motion.inverse_masses, False
    for edge in state.direct_contacts.load_edges:
        for body, other in ((edge.a, edge.b), (edge.b, edge.a)):
            if carriers[other].mass * masses[body].linear > least_ratio(carriers[body]):
                contact, found = state.narrow_phase.contacts[edge.contact], True
                speed = arrival_speed(state, contact)
                carry(state, body, other, carriers[other].mass, speed, 1)
                if contact.fabric_part > 0 and body == contact.b:
                    carry(state, state.joints[contact.fabric_part].a, other, carriers[other].mass, speed, 1)
    return found


@inline
def speed_at(state: State2D, carrier: LoadNode, edge: LoadEdge) -> float:
    return maximum(carrier.speed, arrival_speed(state, state.narrow_phase.contacts[edge.contact]))


@inline
def is_support(state: State2D, body: int, other: int) -> bool:
    """Return whether `other` holds a loaded body up: it is scenery, is held by joints, or is as heavy as the load."""
    carrier = state.direct_contacts.loads[body]
    is_heavy_too = carrier.load_mass * state.motion.inverse_masses[other].linear <= HEAVIER
    return other != carrier.source and (is_heavy_too or is_direct(state, other))


@kernel
def follow_loads(state: State2D) -> None:
    """Pass each burden on through light bodies. Then mark its path back from each support at which it is heavy."""
    carriers = state.direct_contacts.loads
    for depth in range(1, LOAD_PATH):
        for edge in state.direct_contacts.load_edges:
            for body, other in ((edge.a, edge.b), (edge.b, edge.a)):
                own = carriers[body]
                if own.depth == depth and not is_direct(state, body):
                    carry(state, other, own.source, own.load_mass, speed_at(state, own, edge), depth + 1)
    kept = 0
    for edge in state.direct_contacts.load_edges:  # The rest are of no further use.
        copy(state.direct_contacts.load_edges[kept], edge)
        kept += (
            carriers[edge.a].depth
            + carriers[edge.b].depth
            + state.joint_graph.nodes[edge.a].count
            + state.joint_graph.nodes[edge.b].count
            > 0
        )
    resize(state.direct_contacts.load_edges, kept)
    for depth in range(LOAD_PATH, 0, -1):
        for edge in state.direct_contacts.load_edges:
            for body, other in ((edge.a, edge.b), (edge.b, edge.a)):
                own = carriers[body]
                if own.depth == depth:
                    is_held = is_direct(state, body) or is_support(state, body, other)
                    own.is_on_path |= is_held and is_heavy(state, body, own.load_mass, speed_at(state, own, edge))
                    own.is_on_path |= carriers[other].depth > depth and carriers[other].is_on_path


@kernel
def nominate_contacts(state: State2D) -> None:
    """Put the heavy contacts on `state.direct_contacts.candidates`, so that the nearest come first."""
    list_load_edges(state)
    if find_carriers(state):
        follow_loads(state)
    for edge in state.direct_contacts.load_edges:
        is_wanted = state.direct_contacts.loads[edge.a].is_on_path | state.direct_contacts.loads[edge.b].is_on_path
        if not is_wanted and (is_direct(state, edge.a) or is_direct(state, edge.b)):
            contact = state.narrow_phase.contacts[edge.contact]
            light, other = lighter_first(state, contact)
            if is_direct(state, light):
                is_wanted = is_heavy(state, light, burden_of(state, light, other), arrival_speed(state, contact))
        if is_wanted:
            gap = state.narrow_phase.contacts[edge.contact].separation
            heap_push(state.direct_contacts.candidates, int(clamp(gap + 1.0, 0.0, 1e3) * 1e5) << 32 | edge.contact)


@inline
def weigh_press(state: State2D, press: DirectContact) -> None:
    light, other = lighter_first(state, state.narrow_phase.contacts[press.contact])
    masses, carried = (
        state.motion.inverse_masses,
        maximum(state.direct_contacts.loads[light].load_mass, state.direct_contacts.loads[other].load_mass),
    )
    burden = maximum(burden_of(state, light, other), carried)
    heaviest = maximum(
        state.joint_graph.islands[state.joint_graph.nodes[light].island].heaviest,
        maximum(mass_behind(state, other), carried),
    )
    press.compliance = DIRECT_CONTACT_COMPLIANCE / maximum(burden, 1.0 / masses[light].linear)
    press.heaviest = maximum(heaviest, 1.0 / masses[light].linear)
    state.direct_contacts.loads[light].is_light |= heaviest * masses[light].linear > HEAVIER
    press.movable = (
        (masses[press.a].linear > 0.0) + 2 * (masses[press.b].linear > 0.0) + 4 * (masses[press.c].linear > 0.0)
    )


@kernel
def press_contact(state: State2D, index: int) -> None:
    """Add a press for each point of a contact, and one more if it resists rolling."""
    contact = state.narrow_phase.contacts[index]
    a, b = state.broad_phase.proxies[contact.shape_a], state.broad_phase.proxies[contact.shape_b]
    contact.role = SOLVED_DIRECTLY
    for point in range(contact.point_count):
        press, sideways = (
            state.direct_contacts.points[push(state.direct_contacts.points)],
            perpendicular(contact.normal) * (contact.span * point),
        )
        press.contact, press.point, press.has_partner = index, point, point + 1 < contact.point_count
        press.a, press.b, press.form = contact.a, contact.b, FLAT if a.sides else ROUND
        press.anchor_a, press.anchor_b = (
            (contact.anchor_a + sideways, contact.anchor_b + sideways)
            if a.sides
            else (a.centroid_offset, b.centroid_offset)
        )
        press.radius_a, press.radius_b = a.radius, b.radius
        weigh_press(state, press)
    if contact.rolling_resistance > 0.0 and contact.point_count == 1:
        press = state.direct_contacts.points[push(state.direct_contacts.points)]
        press.contact, press.a, press.b, press.form = index, contact.a, contact.b, ROLLING
        weigh_press(state, press)


@kernel
def choose_contacts(state: State2D) -> None:
    """Mark in `state.direct_contacts.chosen` the nominated contacts that there is room for, and add their presses."""
    resize(
        state.direct_contacts.chosen, len(state.narrow_phase.contacts) if len(state.direct_contacts.candidates) else 0
    )
    for index in range(len(state.direct_contacts.chosen)):
        state.direct_contacts.chosen[index] = False
    for _ in range(min(len(state.direct_contacts.candidates), MAX_DIRECT_CONTACTS)):
        index = heap_pop(state.direct_contacts.candidates) & LOW_HALF
        contact = state.narrow_phase.contacts[index]
        a, b = state.direct_contacts.loads[contact.a], state.direct_contacts.loads[contact.b]
        if max(a.direct_contacts, b.direct_contacts) < DIRECT_CONTACTS_PER_BODY:
            state.direct_contacts.chosen[index] = True
            a.direct_contacts += state.motion.inverse_masses[contact.a].linear > 0.0
            b.direct_contacts += state.motion.inverse_masses[contact.b].linear > 0.0

    # In the contacts' own order, which changes less from step to step than their gaps do.
    for index, chosen in enumerate(state.direct_contacts.chosen):
        if chosen and not state.narrow_phase.contacts[index].fabric_part:
            press_contact(state, index)


@kernel
def unload_demoted(state: State2D) -> None:
    """Limit the warm start of the contacts that were direct in the last step, and are now iterated."""
    for index in range(state.narrow_phase.first_awake, len(state.narrow_phase.contacts)):
        contact = state.narrow_phase.contacts[index]
        if (
            not contact.fabric_part | contact.role
            and contact.force + contact.second_force + abs(contact.friction_force) > 0.0
        ):
            last = state.last_contacts[find_cached(state, contact.shape_a, contact.shape_b, False, 0)]
            if last.role == SOLVED_DIRECTLY:
                limit_forces(state, contact, DEMOTED_ACCELERATION * state.h)


@kernel
def choose_direct_contacts(state: State2D) -> None:
    """Fill `state.direct_contacts.points`: first the heavy ones, then what is left of those on links."""
    resize(state.direct_contacts.points, 0)
    resize(state.direct_contacts.candidates, 0)
    has_unlike_bodies = (
        len(state.joint_graph.islands) > 1 or state.motion.max_inverse_mass > HEAVIER * state.motion.min_inverse_mass
    )
    if has_unlike_bodies and len(state.narrow_phase.contacts) > state.narrow_phase.first_awake:
        nominate_contacts(state)
    choose_contacts(state)
    if state.contact_cache.had_direct_contacts:
        unload_demoted(state)
    for heavy in (True, False):
        for press in state.direct_contacts.on_links:
            if (len(state.direct_contacts.chosen) > 0 and state.direct_contacts.chosen[press.contact]) == heavy:
                weigh_press(state, press)
                copy(state.direct_contacts.points[push(state.direct_contacts.points)], press)
        if heavy:
            state.direct_contacts.heavy_count = len(state.direct_contacts.points)
