"""The 2D part of the time-of-impact pass: the impulses of one impact, and the new contacts after it."""

import math

from sandbox.core.base.vectors import clamp, cross, dot, perpendicular, solve_symmetric
from sandbox.core.broad_phase.filters import filter_pair, filter_sensor_pair, reset_pair
from sandbox.core.broad_phase.grid import query_level
from sandbox.core.contacts.axes import inverse_effective_mass, normal_axis
from sandbox.core.contacts.timing import FLAT_GAP, separation_and_speed
from sandbox.core.continuous.candidates import add_toi_candidate
from sandbox.core.continuous.impacts import apply_impulse_at, chain_pair, next_pair
from sandbox.core.dim2.collision.bounds import swept_box
from sandbox.core.dim2.collision.narrow_phase import make_contact
from sandbox.core.dim2.collision.sensors import sense_until
from sandbox.core.dim2.collision.sweeps import expected_sweep, sweep
from sandbox.core.dim2.contact_axes import axis_of
from sandbox.core.state.collision import FILTERED_OUT, SENSING
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.tables import HIT, STATIC, Contact
from sandbox.jit import Vec, inline, kernel, maximum, minimum, push, resize, vec


@inline
def stopping_impulses(first: float, coupling: float, second: float, closing: Vec) -> Vec:
    """The two impulses, neither negative, after which neither point of a face is closing."""
    if first * second - coupling * coupling > 1e-6 * first * second:
        both = solve_symmetric(first, coupling, second, closing)
        if both.x >= 0.0 and both.y >= 0.0:
            return both
    if closing.x * coupling >= closing.y * first:
        return vec(maximum(closing.x / first, 0.0), 0.0)
    return vec(0.0, maximum(closing.y / second, 0.0))


@kernel
def landing_span(state: State2D, contact: Contact, time: float) -> Vec:
    """How far to either side of its first point two bodies touch along a contact's plane, at a time.

    Their other contacts count too, as does all static scenery: a box that lands across a seam lands flat.
    """
    is_b = state.motion.inverse_masses[contact.b].linear > 0.0
    body, other = (contact.b, contact.a) if is_b else (contact.a, contact.b)
    normal, origin = contact.normal * (1.0 if is_b else -1.0), contact.anchor_b if is_b else contact.anchor_a
    nearest = math.inf
    for point in range(contact.point_count):
        gap, _ = separation_and_speed(
            state, normal_axis(contact, point), contact.second_separation if point else contact.separation, time
        )
        nearest = minimum(maximum(gap, 0.0), nearest)
    low, high, index = math.inf, -math.inf, state.motion.sweeps[body].first_pair
    while index:
        near = state.narrow_phase.contacts[max(state.broad_phase.pairs[index].contact, 0)]
        partner, index = near.a + near.b - body, next_pair(state, index, body)
        if near.point_count == 0 or dot(near.normal, normal) * (1.0 if near.b == body else -1.0) < 1.0 - 1e-6:
            continue
        if partner != other and not state.bodies[partner].kind == state.bodies[other].kind == STATIC:
            continue
        for point in range(near.point_count):
            gap, _ = separation_and_speed(
                state, normal_axis(near, point), near.second_separation if point else near.separation, time
            )
            if gap < nearest + FLAT_GAP:
                arm = (near.anchor_b if near.b == body else near.anchor_a) + perpendicular(near.normal) * (
                    near.span * point
                )
                sideways = cross(contact.normal, arm - origin)
                low, high = minimum(sideways, low), maximum(sideways, high)
    return vec(low, high) if low <= high else vec(0.0, 0.0)


@kernel
def resolve_impact(state: State2D, contact: Contact, time: float) -> None:
    """Apply one impact: the impulse that stops it, as much again as it bounces, and Coulomb friction."""
    masses, span = state.motion.inverse_masses, vec(0.0, 0.0)
    for body in (contact.a, contact.b):
        if masses[body].linear > 0.0:
            end_leg(state, body, time)
    if state.broad_phase.proxies[contact.shape_b].sides or contact.compound:  # One ball can touch a plane only once.
        span = landing_span(state, contact, time)
    first, second = axis_of(contact, contact.normal, span.x), axis_of(contact, contact.normal, span.y)
    first_speed, second_speed = (
        separation_and_speed(state, first, 0.0, time)[1],
        separation_and_speed(state, second, 0.0, time)[1],
    )
    impulses = stopping_impulses(
        inverse_effective_mass(masses, first, first),
        inverse_effective_mass(masses, first, second),
        inverse_effective_mass(masses, second, second),
        vec(-first_speed, -second_speed),
    )
    impulses *= 1.0 + contact.restitution
    total = impulses.x + impulses.y
    if total > 0.0:
        lever = (first.angular_jacobian_a * impulses.x + second.angular_jacobian_a * impulses.y) / total
        sideways = normal_axis(contact, 0).angular_jacobian_a - lever
        record_hit(state, contact, time, sideways, -minimum(first_speed, second_speed), total)
    apply_impulse_at(state, first, impulses.x, time)
    apply_impulse_at(state, second, impulses.y, time)

    tangent = axis_of(contact, perpendicular(contact.normal), 0.0)
    _, sliding = separation_and_speed(state, tangent, 0.0, time)
    grip = contact.friction * total
    apply_impulse_at(
        state,
        tangent,
        clamp(-(sliding + contact.tangent_speed) / inverse_effective_mass(masses, tangent, tangent), -grip, grip),
        time,
    )
    contact.impulse += total


@kernel
def find_new_pairs(state: State2D, shape: int, stamp: int) -> None:
    """Search the grid along a struck shape's new path, for shapes that it is not yet paired with."""
    proxy = state.broad_phase.proxies[shape]
    path, course = state.motion.sweeps[proxy.body], expected_sweep(state, proxy.body)
    index = path.first_pair
    while index:
        pair = state.broad_phase.pairs[index]
        if pair.a == shape or pair.b == shape:
            state.continuous.stamps[pair.a + pair.b - shape] = stamp
        index = next_pair(state, index, proxy.body)

    start, end = course.offset + course.velocity * path.start_time, course.offset + course.velocity * state.dt
    turn = maximum(abs(course.angle + course.spin * path.start_time), abs(course.angle + course.spin * state.dt))
    low, high = swept_box(state, proxy, start, end, minimum(turn, 2.0) * state.broad_phase.traits[shape].max_extent)
    resize(state.broad_phase.query_results, 0)
    for level in state.broad_phase.levels:
        query_level(state, level, low, high)
    for other in state.broad_phase.query_results:
        if state.continuous.stamps[other] != stamp and other != shape:
            index = push(state.broad_phase.pairs)
            pair = state.broad_phase.pairs[index]
            pair.a, pair.b = shape, other
            a, b = reset_pair(state, pair)
            if not filter_pair(state, pair, a, b) and pair.needs_serial_pass:
                filter_sensor_pair(state, index)
            if pair.contact != FILTERED_OUT:
                chain_pair(state, index)


@kernel
def update_contacts_of(state: State2D, body: int, stamp: int) -> int:
    """Redo the contacts of a struck body along its new path. Returns the last stamp that it used."""
    shape = state.bodies[body].first_shape
    while shape:
        stamp += 1
        find_new_pairs(state, shape, stamp)
        shape = state.shapes[shape].next
    index = state.motion.sweeps[body].first_pair
    while index:
        pair = state.broad_phase.pairs[index]
        if pair.contact != SENSING:
            if make_contact(state, pair, sweep(state, pair)):
                add_toi_candidate(state, index)
            elif pair.contact:
                contact = state.narrow_phase.contacts[pair.contact]
                contact.point_count = 0
                contact.force = contact.second_force = contact.friction_force = 0.0
        index = next_pair(state, index, body)
    return stamp


@kernel
def end_leg(state: State2D, body: int, time: float) -> None:
    """A body is about to change course. Note where, and which sensors it has met on the way."""
    course, kink = expected_sweep(state, body), state.impact_positions[body]
    kink.linear, kink.angular = course.offset + course.velocity * time, course.angle + course.spin * time
    index = state.motion.sweeps[body].first_pair if len(state.narrow_phase.sensor_pairs) else 0
    while index:
        if state.broad_phase.pairs[index].contact == SENSING:
            sense_until(state, state.broad_phase.pairs[index], time)
        index = next_pair(state, index, body)


@kernel
def record_hit(state: State2D, contact: Contact, time: float, sideways: float, speed: float, impulse: float) -> None:
    event = state.events.current[push(state.events.current)]
    on_a = state.motion.inverse_masses[contact.a].linear == 0.0  # Scenery is where it is expected to be.
    body, arm = (contact.a, contact.anchor_a) if on_a else (contact.b, contact.anchor_b)
    center = (
        state.motion.sweeps[body].center
        + state.motion.delta_positions[body].linear
        + state.motion.sweeps[body].velocity * time
    )
    event.point = center + arm + perpendicular(contact.normal) * sideways
    event.a, event.b, event.flags = contact.a, contact.b, HIT
    event.normal, event.speed, event.impulse = contact.normal, speed, impulse
