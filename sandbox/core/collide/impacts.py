"""The impact pass: hard hits are resolved one after another, at their own times, before the substeps.

This is what makes bounces exact and a cradle work, and it keeps fast bodies from ever reaching the
stiff contacts, which would throw them back. A body kicked at time t is also shifted by -Δv·t, so that
moving at its new velocity for the whole step puts it in the right place at the end.

The pass knows only free masses, so it never kicks a jointed body. Those bounce in `solve.rebounds`.
"""

import math

from sandbox.core.collide.bounds import swept_box
from sandbox.core.collide.contacts import admit, impact_speed, list_suspect, sweep, write_contact
from sandbox.core.collide.grid import search_level
from sandbox.core.collide.records import NEVER
from sandbox.core.constants import FLAT_GAP, IMPACT_ROUNDS, SPARE_IMPACTS
from sandbox.core.contact_rows import Axis, apply_impulse, axis_of, normal_axis, relative, response
from sandbox.core.records import Contact
from sandbox.core.state import State
from sandbox.core.vectors import clamp, perpendicular, solve_symmetric
from sandbox.jit import Vec, inline, kernel, maximum, minimum, push, resize, sqrt, vec


@kernel
def gap_and_speed(state: State, axis: Axis, gap: float, time: float) -> tuple[float, float]:
    """A point's gap, and its rate of change, at a time within the step, if nothing intervenes."""
    boost = relative(state.boosts, axis)
    speed = relative(state.velocities, axis) + 0.5 * boost  # The substeps boost first and move after.
    gained = boost * time / state.h
    return gap + relative(state.shifts, axis) + (speed + 0.5 * gained) * time, speed + gained


@kernel
def time_of_impact(state: State, contact: Contact) -> float:
    """When a contact first closes fast enough to count as an impact; infinity if it does not."""
    start = maximum(state.paths[contact.a].since, state.paths[contact.b].since)
    threshold = impact_speed(state, state.proxies[contact.shape_a], state.proxies[contact.shape_b])
    earliest = math.inf
    for point in range(contact.points):
        axis = normal_axis(contact, point)
        gap, speed = gap_and_speed(state, axis, contact.second_gap if point else contact.gap, start)
        gap = maximum(gap, 0.0)
        squared = speed * speed - 2.0 * gap * relative(state.boosts, axis) / state.h
        if squared > threshold * threshold and sqrt(squared) - speed > 1e-9:
            earliest = minimum(start + 2.0 * gap / (sqrt(squared) - speed), earliest)
    return earliest if earliest <= state.dt else math.inf


@kernel
def kick(state: State, axis: Axis, impulse: float, time: float) -> None:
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
def fire(state: State, contact: Contact, time: float) -> None:
    """Apply one impact: the impulse that stops it, as much again as it bounces, and Coulomb friction."""
    masses = state.inverse_masses
    first, second = normal_axis(contact, 0), normal_axis(contact, contact.points - 1)
    first_gap, first_speed = gap_and_speed(state, first, contact.gap, time)
    second_gap, second_speed = gap_and_speed(state, second, contact.second_gap, time)
    if contact.points == 1 or second_gap > maximum(first_gap, 0.0) + FLAT_GAP:
        second, second_speed = first, first_speed
    elif first_gap > maximum(second_gap, 0.0) + FLAT_GAP:
        first, first_speed = second, second_speed
    impulses = stopping_impulses(
        response(masses, first, first),
        response(masses, first, second),
        response(masses, second, second),
        vec(-first_speed, -second_speed),
    )
    impulses *= 1.0 + contact.restitution
    kick(state, first, impulses.x, time)
    kick(state, second, impulses.y, time)

    total = impulses.x + impulses.y
    tangent = axis_of(contact, perpendicular(contact.normal), 0.0)
    _, sliding = gap_and_speed(state, tangent, 0.0, time)
    grip = contact.friction * total
    kick(state, tangent, clamp(-sliding / response(masses, tangent, tangent), -grip, grip), time)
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
    pair = state.pairs[index]
    return pair.next_a if state.proxies[pair.a].body == body else pair.next_b


@kernel
def find_new_pairs(state: State, shape: int, stamp: int) -> None:
    """Search the grid along a struck shape's new path, for shapes that it is not yet paired with."""
    proxy = state.proxies[shape]
    path, shift = state.paths[proxy.body], state.shifts[proxy.body].linear
    index = path.first_pair
    while index:
        pair = state.pairs[index]
        if pair.a == shape or pair.b == shape:
            state.marks[pair.a + pair.b - shape] = stamp
        index = next_pair(state, index, proxy.body)

    low, high = swept_box(state, proxy, shift + path.velocity * path.since, shift + path.velocity * state.dt)
    resize(state.found, 0)
    for level in state.levels:
        search_level(state, level, low, high)
    for other in state.found:
        if state.marks[other] != stamp and other != shape:
            index = push(state.pairs)
            state.pairs[index].a, state.pairs[index].b = shape, other
            if admit(state, state.pairs[index]):
                chain_pair(state, index)


@kernel
def collide_again(state: State, body: int, stamp: int) -> int:
    """Redo the contacts of a struck body along its new path. Returns the last stamp that it used."""
    shape = state.bodies[body].first_shape
    while shape:
        stamp += 1
        find_new_pairs(state, shape, stamp)
        shape = state.shapes[shape].next
    index = state.paths[body].first_pair
    while index:
        pair = state.pairs[index]
        found, travel = sweep(state, state.proxies[pair.a], state.proxies[pair.b])
        if found.points:
            write_contact(state, pair, found, travel)
            list_suspect(state, index)
        elif pair.contact:
            state.contacts[pair.contact].points = 0
        index = next_pair(state, index, body)
    return stamp


@kernel
def schedule_impacts(state: State) -> None:
    """Time every suspect, drop the harmless ones, and note each body's earliest impact."""
    kept = 0
    for suspect in state.impacts:
        pair = state.pairs[suspect.pair]
        contact = state.contacts[pair.contact]
        time = time_of_impact(state, contact)
        pair.suspect = time < math.inf
        if pair.suspect:
            state.impacts[kept].pair, state.impacts[kept].time = suspect.pair, time
            state.paths[contact.a].earliest = state.paths[contact.b].earliest = math.inf
            kept += 1
    resize(state.impacts, kept)
    for impact in state.impacts:
        contact = state.contacts[state.pairs[impact.pair].contact]
        for body in (contact.a, contact.b):
            if state.inverse_masses[body].linear > 0.0:
                state.paths[body].earliest = minimum(state.paths[body].earliest, impact.time)


@kernel
def fire_earliest(state: State) -> None:
    """Fire each impact that is the earliest for both its bodies, and list those bodies in `state.struck`.

    One that involves a jointed body is never fired, but still holds back whatever would come after it.
    """
    resize(state.struck, 0)
    for impact in state.impacts:
        pair = state.pairs[impact.pair]
        contact = state.contacts[pair.contact]
        earliest = minimum(state.paths[contact.a].earliest, state.paths[contact.b].earliest)
        if impact.time > earliest or state.proxies[pair.a].jointed or state.proxies[pair.b].jointed:
            continue
        fire(state, contact, impact.time)
        for body in (contact.a, contact.b):
            if state.inverse_masses[body].linear > 0.0:
                state.paths[body].earliest, state.paths[body].since = -1.0, impact.time
                state.paths[body].guarded = True
                state.struck[push(state.struck)] = body


@kernel
def resolve_impacts(state: State) -> None:
    rounds = spare = stamp = 0
    while len(state.impacts) and spare < SPARE_IMPACTS:
        schedule_impacts(state)
        fire_earliest(state)
        if len(state.struck) == 0:
            return
        if rounds == 0:
            resize(state.marks, len(state.shapes))
            for index in range(len(state.marks)):
                state.marks[index] = 0
            for index in range(1, len(state.pairs)):
                if state.pairs[index].contact != NEVER:
                    chain_pair(state, index)
        for body in state.struck:
            stamp = collide_again(state, body, stamp)
        rounds += 1
        if rounds >= IMPACT_ROUNDS:
            spare += len(state.struck) + len(state.impacts) // 16
