"""The impact pass: hard hits are resolved one after another, at their own times, before the substeps.

This is what makes bounces exact and a cradle work, and it keeps fast bodies from ever reaching the
stiff contacts, which would throw them back. A body kicked at time t is also shifted by -Δv·t, so that
moving at its new velocity for the whole step puts it in the right place at the end.

The pass knows only free masses, so it never kicks a jointed body. Those bounce in `solve.rebounds`.
"""

import math

from sandbox.core.base.vectors import clamp, cross, dot, perpendicular, solve_symmetric
from sandbox.core.broad_phase.bounds import swept_box
from sandbox.core.broad_phase.filters import filter_pair, filter_sensor_pair, reset_pair
from sandbox.core.broad_phase.grid import query_level
from sandbox.core.constants import FLAT_GAP, IMPACT_ROUNDS, SPARE_IMPACTS
from sandbox.core.contacts.axes import Axis, apply_impulse, axis_of, inverse_effective_mass, normal_axis
from sandbox.core.contacts.events import record_hit
from sandbox.core.contacts.timing import bounce_threshold, first_closing, separation_and_speed
from sandbox.core.continuous.effort import spend_effort
from sandbox.core.dim2.collision.narrow_phase import add_toi_candidate, impact_speed, make_contact
from sandbox.core.dim2.collision.sensors import sense_until
from sandbox.core.dim2.collision.sweeps import expected_sweep, sweep
from sandbox.core.state.collision import FILTERED_OUT, SENSING
from sandbox.core.state.state import State
from sandbox.core.state.tables import STATIC, Contact
from sandbox.jit import Vec, inline, kernel, maximum, minimum, push, resize, vec


@kernel
def apply_impulse_at(state: State, axis: Axis, impulse: float, time: float) -> None:
    apply_impulse(state.velocities, state.inverse_masses, axis, impulse)
    apply_impulse(state.shifts, state.inverse_masses, axis, -impulse * time)
    state.paths[axis.a].velocity -= axis.direction * (impulse * state.inverse_masses[axis.a].linear)
    state.paths[axis.b].velocity += axis.direction * (impulse * state.inverse_masses[axis.b].linear)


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
def landing_span(state: State, contact: Contact, time: float) -> Vec:
    """How far to either side of its first point two bodies touch along a contact's plane, at a time.

    Their other contacts count too, as does all static scenery: a box that lands across a seam lands flat.
    """
    is_b = state.inverse_masses[contact.b].linear > 0.0
    body, other = (contact.b, contact.a) if is_b else (contact.a, contact.b)
    normal, origin = contact.normal * (1.0 if is_b else -1.0), contact.anchor_b if is_b else contact.anchor_a
    nearest = math.inf
    for point in range(contact.point_count):
        gap, _ = separation_and_speed(
            state, normal_axis(contact, point), contact.second_separation if point else contact.separation, time
        )
        nearest = minimum(maximum(gap, 0.0), nearest)
    low, high, index = math.inf, -math.inf, state.paths[body].first_pair
    while index:
        near = state.contacts[max(state.pairs[index].contact, 0)]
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
def resolve_impact(state: State, contact: Contact, time: float) -> None:
    """Apply one impact: the impulse that stops it, as much again as it bounces, and Coulomb friction."""
    masses, span = state.inverse_masses, vec(0.0, 0.0)
    if state.proxies[contact.shape_b].sides or contact.compound:  # One ball can touch a plane only once.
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
def chain_pair(state: State, index: int) -> None:
    """Put a pair at the head of the lists of its two bodies."""
    pair = state.pairs[index]
    path_a, path_b = state.paths[state.proxies[pair.a].body], state.paths[state.proxies[pair.b].body]
    pair.next_a, path_a.first_pair = path_a.first_pair, index
    pair.next_b, path_b.first_pair = path_b.first_pair, index


@inline
def next_pair(state: State, index: int, body: int) -> int:
    spend_effort(state)
    pair = state.pairs[index]
    return pair.next_a if state.proxies[pair.a].body == body else pair.next_b


@kernel
def find_new_pairs(state: State, shape: int, stamp: int) -> None:
    """Search the grid along a struck shape's new path, for shapes that it is not yet paired with."""
    proxy = state.proxies[shape]
    path, course = state.paths[proxy.body], expected_sweep(state, proxy.body)
    index = path.first_pair
    while index:
        pair = state.pairs[index]
        if pair.a == shape or pair.b == shape:
            state.marks[pair.a + pair.b - shape] = stamp
        index = next_pair(state, index, proxy.body)

    start, end = course.offset + course.velocity * path.start_time, course.offset + course.velocity * state.dt
    turn = maximum(abs(course.angle + course.spin * path.start_time), abs(course.angle + course.spin * state.dt))
    low, high = swept_box(state, proxy, start, end, minimum(turn, 2.0) * state.traits[shape].max_extent)
    resize(state.found, 0)
    for level in state.levels:
        query_level(state, level, low, high)
    for other in state.found:
        if state.marks[other] != stamp and other != shape:
            index = push(state.pairs)
            pair = state.pairs[index]
            pair.a, pair.b = shape, other
            a, b = reset_pair(state, pair)
            if not filter_pair(state, pair, a, b) and pair.needs_serial_pass:
                filter_sensor_pair(state, index)
            if pair.contact != FILTERED_OUT:
                chain_pair(state, index)


@kernel
def update_contacts_of(state: State, body: int, stamp: int) -> int:
    """Redo the contacts of a struck body along its new path. Returns the last stamp that it used."""
    shape = state.bodies[body].first_shape
    while shape:
        stamp += 1
        find_new_pairs(state, shape, stamp)
        shape = state.shapes[shape].next
    index = state.paths[body].first_pair
    while index:
        pair = state.pairs[index]
        if pair.contact != SENSING:
            if make_contact(state, pair, sweep(state, pair)):
                add_toi_candidate(state, index)
            elif pair.contact:
                contact = state.contacts[pair.contact]
                contact.point_count = 0
                contact.force = contact.second_force = contact.friction_force = 0.0
        index = next_pair(state, index, body)
    return stamp


@kernel
def schedule_impacts(state: State) -> None:
    """Time every suspect, drop the harmless ones, and note each body's earliest impact."""
    kept = 0
    for suspect in state.impacts:
        pair = state.pairs[suspect.pair]
        contact = state.contacts[pair.contact]
        bouncing = bounce_threshold(state, contact) if contact.restitution > 0.0 else math.inf
        least = minimum(impact_speed(state, state.proxies[pair.a], state.proxies[pair.b]), bouncing)
        time, speed, _ = first_closing(state, contact, least)
        if time < math.inf and speed < bouncing:
            contact.restitution = 0.0
        pair.toi_candidate = time < math.inf
        if pair.toi_candidate:
            state.impacts[kept].pair, state.impacts[kept].time = suspect.pair, time
            state.paths[contact.a].next_impact_time = state.paths[contact.b].next_impact_time = math.inf
            kept += 1
    resize(state.impacts, kept)
    for impact in state.impacts:
        contact = state.contacts[state.pairs[impact.pair].contact]
        for body in (contact.a, contact.b):
            if state.inverse_masses[body].linear > 0.0:
                state.paths[body].next_impact_time = minimum(state.paths[body].next_impact_time, impact.time)


@kernel
def end_leg(state: State, body: int, time: float) -> None:
    """A body is about to change course. Note where, and which sensors it has met on the way."""
    course, kink = expected_sweep(state, body), state.kinks[body]
    kink.linear, kink.angular = course.offset + course.velocity * time, course.angle + course.spin * time
    index = state.paths[body].first_pair if len(state.sensing) else 0
    while index:
        if state.pairs[index].contact == SENSING:
            sense_until(state, state.pairs[index], time)
        index = next_pair(state, index, body)


@kernel
def fire_earliest(state: State) -> None:
    """Fire each impact that is the earliest for both its bodies, and list those bodies in `state.struck`.

    One that involves a jointed body is never fired, but still holds back whatever would come after it.
    """
    resize(state.struck, 0)
    for impact in state.impacts:
        pair = state.pairs[impact.pair]
        contact = state.contacts[pair.contact]
        earliest = minimum(state.paths[contact.a].next_impact_time, state.paths[contact.b].next_impact_time)
        if impact.time > earliest or state.proxies[pair.a].jointed or state.proxies[pair.b].jointed:
            continue
        for body in (contact.a, contact.b):
            if state.inverse_masses[body].linear > 0.0:
                end_leg(state, body, impact.time)
        resolve_impact(state, contact, impact.time)
        for body in (contact.a, contact.b):
            if state.inverse_masses[body].linear > 0.0:
                state.paths[body].next_impact_time, state.paths[body].start_time = -1.0, impact.time
                state.paths[body].check_tunneling = True
                state.struck[push(state.struck)] = body


@kernel
def resolve_impacts(state: State) -> None:
    rounds = spare = stamp = 0
    state.any_struck = len(state.impacts) > 0
    while len(state.impacts) and spare < SPARE_IMPACTS and not state.rousing:
        schedule_impacts(state)
        if rounds == 0 and len(state.impacts):
            resize(state.marks, len(state.shapes))
            for index in range(len(state.marks)):
                state.marks[index] = 0
            for index in range(1, len(state.pairs)):
                if state.pairs[index].contact != FILTERED_OUT:
                    chain_pair(state, index)
        fire_earliest(state)
        if len(state.struck) == 0:
            return
        for body in state.struck:
            stamp = update_contacts_of(state, body, stamp)
        rounds += 1
        if rounds >= IMPACT_ROUNDS:
            spare += len(state.struck) + len(state.impacts) // 16
