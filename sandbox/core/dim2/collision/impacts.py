"""The 2D part of the time-of-impact pass: the impulses of one impact, and the new contacts after it.

`core.continuous.impacts` has the pass itself, which puts the impacts in order of time.
"""

import math

from sandbox.core.base.vectors import clamp, cross, dot, perpendicular, solve_symmetric
from sandbox.core.broad_phase.filters import filter_pair, filter_sensor_pair, rank_of, set_shapes
from sandbox.core.broad_phase.grid import query_box
from sandbox.core.contacts.axes import inverse_effective_mass, normal_axis
from sandbox.core.contacts.depth import separation_of
from sandbox.core.contacts.timing import FLAT_SEPARATION, restitution_at, separation_and_speed
from sandbox.core.continuous.candidates import add_toi_candidate
from sandbox.core.continuous.impacts import apply_impulse_at, link_pair, next_pair
from sandbox.core.dim2.collision.bounds import swept_box
from sandbox.core.dim2.collision.contacts import make_contact
from sandbox.core.dim2.collision.sensors import sense_until
from sandbox.core.dim2.collision.sweeps import angle_at, expected_sweep, sweep_pair
from sandbox.core.dim2.contact_axes import axis_of
from sandbox.core.state.collision import FILTERED_OUT, SENSING
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.tables import HIT, STATIC, Contact
from sandbox.jit import Vec, inline, kernel, maximum, minimum, push, vec


@inline
def stopping_impulses(k11: float, k12: float, k22: float, closing: Vec) -> Vec:
    """Return the two impulses, neither negative, after which neither of two contact points is closing.

    The first three arguments are the inverse effective mass matrix of the points, as in Box2D's block solver.
    """
    if k11 * k22 - k12 * k12 > 1e-6 * k11 * k22:
        both = solve_symmetric(k11, k12, k22, closing)
        if both.x >= 0.0 and both.y >= 0.0:
            return both
    if closing.x * k12 >= closing.y * k11:
        return vec(maximum(closing.x / k11, 0.0), 0.0)
    return vec(0.0, maximum(closing.y / k22, 0.0))


@inline
def separation_at(state: State2D, contact: Contact, point: int, time: float) -> float:
    """Return the separation that one point of a contact is expected to have at a time within the step."""
    return separation_and_speed(state, normal_axis(contact, point), separation_of(contact, point), time)[0]


@kernel
def touching_interval(state: State2D, contact: Contact, time: float) -> Vec:
    """Return the ends of the interval along a contact's tangent in which its bodies touch, from its first point.

    Other contacts with the same normal between the two bodies count too. All static bodies count as one, so a box that
    lands across two tiles lands flat.
    """
    is_b = state.motion.inverse_masses[contact.b].linear > 0.0
    body, other = (contact.b, contact.a) if is_b else (contact.a, contact.b)
    normal, origin = contact.normal * (1.0 if is_b else -1.0), contact.anchor_b if is_b else contact.anchor_a
    min_separation = math.inf
    for point in range(contact.point_count):
        min_separation = minimum(maximum(separation_at(state, contact, point, time), 0.0), min_separation)
    low, high, index = math.inf, -math.inf, state.motion.sweeps[body].first_pair
    while index:
        near = state.narrow_phase.contacts[max(state.broad_phase.pairs[index].contact, 0)]
        partner, index = near.a + near.b - body, next_pair(state, index, body)
        if near.point_count == 0 or dot(near.normal, normal) * (1.0 if near.b == body else -1.0) < 1.0 - 1e-6:
            continue
        if partner != other and not state.bodies[partner].kind == state.bodies[other].kind == STATIC:
            continue
        for point in range(near.point_count):
            if separation_at(state, near, point, time) < min_separation + FLAT_SEPARATION:
                anchor = near.anchor_b if near.b == body else near.anchor_a
                sideways = cross(contact.normal, anchor + perpendicular(near.normal) * (near.span * point) - origin)
                low, high = minimum(sideways, low), maximum(sideways, high)
    return vec(low, high) if low <= high else vec(0.0, 0.0)


@kernel
def resolve_impact(state: State2D, contact: Contact, time: float) -> None:
    """Apply the impulses of one impact: what stops the approach, what makes the bounce, and Coulomb friction.

    The normal impulses act at the two ends of the interval in which the bodies touch.
    """
    masses, interval = state.motion.inverse_masses, vec(0.0, 0.0)
    for body in (contact.a, contact.b):
        if masses[body].linear > 0.0:
            end_sweep(state, body, time)
    if state.broad_phase.proxies[contact.shape_b].sides or contact.compound:  # One circle touches at only one point.
        interval = touching_interval(state, contact, time)
    first, second = axis_of(contact, contact.normal, interval.x), axis_of(contact, contact.normal, interval.y)
    _, first_speed = separation_and_speed(state, first, 0.0, time)
    _, second_speed = separation_and_speed(state, second, 0.0, time)
    k11, k22 = inverse_effective_mass(masses, first, first), inverse_effective_mass(masses, second, second)
    k12 = inverse_effective_mass(masses, first, second)
    approach = -minimum(first_speed, second_speed)
    impulses = stopping_impulses(k11, k12, k22, vec(-first_speed, -second_speed))
    impulses *= 1.0 + restitution_at(state, contact, approach)
    total = impulses.x + impulses.y
    if total > 0.0:  # The hit is reported at the centre of pressure.
        jacobian = (first.angular_jacobian_a * impulses.x + second.angular_jacobian_a * impulses.y) / total
        sideways = normal_axis(contact, 0).angular_jacobian_a - jacobian
        record_hit(state, contact, time, sideways, approach, total)
    apply_impulse_at(state, first, impulses.x, time)
    apply_impulse_at(state, second, impulses.y, time)

    tangent = axis_of(contact, perpendicular(contact.normal), 0.0)
    _, sliding = separation_and_speed(state, tangent, 0.0, time)
    friction = -(sliding + contact.tangent_speed) / inverse_effective_mass(masses, tangent, tangent)
    max_friction = contact.friction * total
    apply_impulse_at(state, tangent, clamp(friction, -max_friction, max_friction), time)
    contact.impulse += total


@kernel
def find_new_pairs(state: State2D, shape: int, stamp: int) -> None:
    """Search the grid along a shape's path after an impact, and pair it with the shapes that it has no pair with yet.

    The shapes that it is already paired with are first marked with `stamp`, a number that no earlier search has used.
    """
    broad_phase, stamps = state.broad_phase, state.continuous.stamps
    proxy = broad_phase.proxies[shape]
    index = state.motion.sweeps[proxy.body].first_pair
    while index:
        pair = broad_phase.pairs[index]
        if pair.a == shape or pair.b == shape:
            stamps[pair.a + pair.b - shape] = stamp
        index = next_pair(state, index, proxy.body)

    sweep, start_time = expected_sweep(state, proxy.body), state.motion.sweeps[proxy.body].start_time
    start, end = sweep.offset + sweep.velocity * start_time, sweep.offset + sweep.velocity * state.dt
    angle = maximum(abs(angle_at(sweep, start_time)), abs(angle_at(sweep, state.dt)))
    low, high = swept_box(state, proxy, start, end, minimum(angle, 2.0) * broad_phase.traits[shape].max_extent)
    query_box(state, low, high)
    for other in broad_phase.query_results:
        if stamps[other] != stamp and other != shape:
            index = push(broad_phase.pairs)
            pair = broad_phase.pairs[index]
            set_shapes(pair, rank_of(state, shape), rank_of(state, other))
            a, b = broad_phase.proxies[pair.a], broad_phase.proxies[pair.b]
            if not filter_pair(state, pair, a, b) and pair.needs_serial_pass:
                filter_sensor_pair(state, index)
            if pair.contact != FILTERED_OUT:
                link_pair(state, index)


@kernel
def update_contacts_of(state: State2D, body: int, stamp: int) -> int:
    """Make the contacts of a body again along its path after an impact, and return the last stamp used."""
    shape = state.bodies[body].first_shape
    while shape:
        stamp += 1
        find_new_pairs(state, shape, stamp)
        shape = state.shapes[shape].next
    index = state.motion.sweeps[body].first_pair
    while index:
        pair = state.broad_phase.pairs[index]
        if pair.contact != SENSING:
            if make_contact(state, pair, sweep_pair(state, pair)):
                add_toi_candidate(state, index)
            elif pair.contact:
                contact = state.narrow_phase.contacts[pair.contact]
                contact.point_count = 0
                contact.force = contact.second_force = contact.friction_force = 0.0
        index = next_pair(state, index, body)
    return stamp


@kernel
def end_sweep(state: State2D, body: int, time: float) -> None:
    """Store where a body is at an impact that is about to change its path, and test its sensors up to that time."""
    sweep, position = expected_sweep(state, body), state.impact_positions[body]
    position.linear, position.angular = sweep.offset + sweep.velocity * time, angle_at(sweep, time)
    index = state.motion.sweeps[body].first_pair if len(state.narrow_phase.sensor_pairs) else 0
    while index:
        if state.broad_phase.pairs[index].contact == SENSING:
            sense_until(state, state.broad_phase.pairs[index], time)
        index = next_pair(state, index, body)


@kernel
def record_hit(state: State2D, contact: Contact, time: float, sideways: float, speed: float, impulse: float) -> None:
    """Add a hit event at a time within the step, at a point that lies `sideways` of the contact's first point."""
    motion, event = state.motion, state.events.current[push(state.events.current)]
    on_a = motion.inverse_masses[contact.a].linear == 0.0  # A non-dynamic body is exactly where it is expected to be.
    body, anchor = (contact.a, contact.anchor_a) if on_a else (contact.b, contact.anchor_b)
    center = motion.sweeps[body].center + motion.delta_positions[body].linear + motion.sweeps[body].velocity * time
    event.point = center + anchor + perpendicular(contact.normal) * sideways
    event.a, event.b, event.flags = contact.a, contact.b, HIT
    event.normal, event.speed, event.impulse = contact.normal, speed, impulse
