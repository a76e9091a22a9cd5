"""The narrow phase: a contact for each pair that touches, or will along its path this step."""

import math
from typing import NamedTuple

from sandbox.core.base.tolerances import GHOST_TOLERANCE, SPECULATIVE_MARGIN, SWEEP_TOLERANCE
from sandbox.core.base.vectors import cross, dot, length
from sandbox.core.bodies.waking import wake
from sandbox.core.broad_phase.filters import filter_pair, filter_sensor_pair, reset_pair
from sandbox.core.contacts.cache import claim_cached, find_cached, find_cached_near, inherit_forces, match_cached
from sandbox.core.contacts.depth import deep_threshold, depth_of, max_deep_threshold
from sandbox.core.contacts.timing import BOUNCE_SPEED, bounce_threshold_for, may_hit, min_bounce_threshold
from sandbox.core.continuous.candidates import impact_speed
from sandbox.core.dim2.collision.ghost_collisions import remove_ghost_collision
from sandbox.core.dim2.collision.manifold import Manifold, collide, collide_discs, from_other_side, refused
from sandbox.core.dim2.collision.manifold_reuse import reuse_manifold, steps_so_far
from sandbox.core.dim2.collision.one_way import lets_through
from sandbox.core.dim2.collision.sweeps import SweepResult, expected_sweep, start_time_of, sweep, sweep_straight
from sandbox.core.solver.batches import CONTACTS_AHEAD
from sandbox.core.state.collision import FILTERED_OUT, Pair, Proxy
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.tables import Contact
from sandbox.core.thread_pool import parallel_for
from sandbox.jit import Vec, clear, inline, kernel, maximum, minimum, prefetch, push, resize, vec

GHOST_SPEED = 0.02
"""m/s. Between loose bodies, such as a row of crates, seams are looked for only above this speed."""
PAIR_GRAIN = 256
"""The fewest pairs that are worth handing to another thread."""


@inline
def write_contact(contact: Contact, pair: Pair, a: Proxy, b: Proxy, found: Manifold) -> None:
    contact.shape_a, contact.shape_b = pair.a, pair.b
    contact.a, contact.b = a.body, b.body
    contact.normal = found.normal
    contact.friction = a.friction * b.friction
    contact.restitution = maximum(a.restitution, b.restitution)
    contact.span = found.span
    contact.anchor_a = a.centroid_offset + found.point
    contact.anchor_b = b.centroid_offset + found.point + found.normal * found.separation - (b.center - a.center)
    contact.separation, contact.second_separation = found.separation, found.second_separation
    contact.point_count = found.point_count
    contact.compound = a.filtered | b.filtered  # A particle's links may touch the same body.


@inline
def write_meeting(state: State2D, pair: Pair, found: Manifold, travel: Vec) -> Contact:
    """Record a manifold found after `travel`, with its gaps counted back to the start of the step."""
    a, b = state.broad_phase.proxies[pair.a], state.broad_phase.proxies[pair.b]
    if pair.contact == 0:
        pair.contact = pair.contact_slot or push(state.narrow_phase.contacts)
    contact = state.narrow_phase.contacts[pair.contact]
    write_contact(contact, pair, a, b, found)
    contact.anchor_b = (
        b.centroid_offset + found.point + found.normal * found.separation - (b.center - a.center + travel)
    )
    contact.separation = found.separation - dot(found.normal, travel)
    contact.second_separation = found.second_separation - dot(found.normal, travel)
    return contact


@inline
def may_snag(state: State2D, a: Proxy, b: Proxy, found: Manifold) -> bool:
    """Whether two polygons run head-on into little more than each other's corners."""
    if a.sides == 0 or b.sides == 0 or abs(found.span) >= GHOST_TOLERANCE:
        return False
    velocity = state.motion.sweeps[b.body].velocity - state.motion.sweeps[a.body].velocity
    return -dot(found.normal, velocity) > maximum(0.9 * length(velocity), GHOST_SPEED)


@kernel
def review(state: State2D, pair: Pair, shape: int, found: Manifold, start: Vec, travel: Vec, turned: bool) -> Manifold:
    """Let one shape of a pair refuse or correct a manifold, given as it sees it."""
    wall, other, traits = (
        state.broad_phase.proxies[shape],
        state.broad_phase.proxies[pair.a + pair.b - shape],
        state.broad_phase.traits[shape],
    )
    loose = wall.dynamic and may_snag(state, wall, other, found)
    if not turned and (traits.compound or not wall.dynamic or loose):
        found = remove_ghost_collision(state, shape, other, found, start, travel, loose)
    was_solid = traits.one_way and (pair.contact > 0 or find_cached(state, pair.a, pair.b, False, 0) > 0)
    return refused(found) if traits.one_way and lets_through(state, wall, other, found, was_solid) else found


@kernel
def add_traits(state: State2D, pair: Pair, contact: Contact) -> None:
    a, b, one, two = (
        state.broad_phase.proxies[pair.a],
        state.broad_phase.proxies[pair.b],
        state.broad_phase.traits[pair.a],
        state.broad_phase.traits[pair.b],
    )
    contact.tangent_speed = one.surface_speed + two.surface_speed
    contact.compound |= one.compound | two.compound
    state.narrow_phase.any_container |= (one.compound & a.dynamic) | (two.compound & b.dynamic)
    radius = math.inf
    for proxy in (a, b):
        wake(state, proxy.body)
        if proxy.dynamic and proxy.radius > 0.0:
            radius = minimum(proxy.radius, radius)
        if proxy.dynamic and (not (a.dynamic & b.dynamic) or one.compound | two.compound):
            state.motion.sweeps[proxy.body].check_tunneling |= contact.separation < -0.25 * proxy.inner_radius
    contact.rolling_resistance = (
        maximum(one.rolling_resistance, two.rolling_resistance) * radius if radius < math.inf else 0.0
    )
    state.narrow_phase.any_rolling |= contact.rolling_resistance > 0.0


@kernel
def make_contact(state: State2D, pair: Pair, meeting: SweepResult) -> bool:
    """Write a pair's contact, with all that is special about it, unless one of its shapes refuses."""
    a, b = state.broad_phase.proxies[pair.a], state.broad_phase.proxies[pair.b]
    found, travel, turn_a, turn_b, pair.rotated_at = meeting
    if found.point_count and (a.needs_traits or b.needs_traits or may_snag(state, a, b, found)):
        one, two = expected_sweep(state, a.body), expected_sweep(state, b.body)
        start = two.offset - one.offset + (two.velocity - one.velocity) * start_time_of(state, pair)
        offset, normal = b.center - a.center + travel, found.normal
        ahead = two.offset - one.offset + (two.velocity - one.velocity) * state.dt - travel
        is_miss = found.separation > maximum(-dot(normal, ahead), SWEEP_TOLERANCE)
        found = review(state, pair, pair.a, found, start, travel, turn_a != 0.0)
        if found.point_count:
            seen = review(state, pair, pair.b, from_other_side(found, offset), -start, -travel, turn_b != 0.0)
            found = from_other_side(seen, -offset)
        if is_miss and dot(found.normal, normal) < 1.0 - 1e-9:
            return False  # A face that replaces a corner at a seam must not catch what clears the corner.
    if found.point_count == 0:
        return False

    is_new = pair.contact == 0
    contact = write_meeting(state, pair, found, travel)
    turned = cross(contact.anchor_b, found.normal) * turn_b - cross(contact.anchor_a, found.normal) * turn_a
    contact.separation -= turned
    contact.second_separation -= turned - found.span * (turn_b - turn_a)
    if a.needs_traits or b.needs_traits:
        add_traits(state, pair, contact)
    if is_new:
        last = match_cached(state, contact)
        if start_time_of(state, pair) == 0.0:
            inherit_forces(contact, last)
    return True


@inline
def is_fast(state: State2D, a: Proxy, b: Proxy) -> bool:
    travel = (state.motion.sweeps[b.body].velocity - state.motion.sweeps[a.body].velocity) * state.dt
    return dot(travel, travel) > 0.25 * (a.margin + b.margin) ** 2


@inline
def meet_in_place(state: State2D, a: Proxy, b: Proxy) -> SweepResult:
    offset, margin, still = b.center - a.center, a.margin + b.margin, vec(0.0, 0.0)
    found = collide(state, a, b, offset, margin) if a.sides else collide_discs(still, a.radius, offset, b.radius)
    return SweepResult(refused(found) if found.separation > margin else found, still, 0.0, 0.0, 0.0)


@inline
def grade(state: State2D, pair: Pair, a: Proxy, b: Proxy) -> None:
    """Spin and this step's acceleration can add to the speed, so the tests err on the safe side."""
    travel = (state.motion.sweeps[b.body].velocity - state.motion.sweeps[a.body].velocity) * (2.0 * state.dt)
    brisk = BOUNCE_SPEED * state.dt - maximum(a.margin + b.margin - 2.0 * SPECULATIVE_MARGIN, 0.0)
    if a.restitution + b.restitution > 0.0:
        harder = 0.0
    elif a.dynamic & b.dynamic:  # The usual case, without a division.
        harder = maximum(minimum(a.inner_radius, b.inner_radius) - BOUNCE_SPEED * state.dt, 0.0)
    else:
        harder = (impact_speed(state, a, b) - BOUNCE_SPEED) * state.dt
    hard, squared = brisk + harder - (2.0 * SPECULATIVE_MARGIN if a.sides | b.sides else 0.0), dot(travel, travel)
    pair.toi_candidate = a.fast_rotating | b.fast_rotating | (squared > hard * abs(hard))
    pair.hit_candidate = pair.toi_candidate | (squared > brisk * abs(brisk))


@kernel
def look_closer(state: State2D, pair: Pair, a: Proxy, b: Proxy) -> None:
    """Look for a hit below `BOUNCE_SPEED`, which `grade` leaves out, and tell `find_overlaps` of deep overlap."""
    contact = state.narrow_phase.contacts[pair.contact]
    if depth_of(contact) > deep_threshold(state, a, b):
        pair.deep = state.narrow_phase.any_deep = True  # Any thread may set the second.
    is_bouncy = contact.restitution > 0.0
    if not (pair.toi_candidate if is_bouncy else pair.hit_candidate) and may_hit(state, contact):
        pair.hit_candidate, pair.toi_candidate = True, pair.toi_candidate | is_bouncy


class Alarms(NamedTuple):
    """What `finish_contact` compares with, worked out once for many contacts."""

    speed: float  # no slower hit counts
    depth: float  # no shallower overlap of large shapes is deep
    time: float  # a gap that takes longer to close stays open in this step


@inline
def finish_contact(
    state: State2D, pair: Pair, a: Proxy, b: Proxy, depth: float, closing: float, alarms: Alarms
) -> None:
    """Spare most of a pile the closer look, with one branch that is seldom taken.

    Two bodies that already push on each other make no hit, unless they can bounce.
    """
    contact = state.narrow_phase.contacts[pair.contact]
    least = alarms.speed + (contact.force + contact.second_force) * 1e30
    if contact.restitution > 0.0:
        least = 0.5 * min_bounce_threshold(state, contact)
    hitting = minimum(closing - least, closing * alarms.time + depth)
    if maximum(hitting, depth - minimum(minimum(a.inner_radius, b.inner_radius), alarms.depth)) > 0.0:
        look_closer(state, pair, a, b)


@inline
def closing_along(state: State2D, normal: Vec, a: Proxy, b: Proxy) -> float:
    return dot(normal, state.motion.sweeps[a.body].velocity - state.motion.sweeps[b.body].velocity)


@inline
def are_calm(state: State2D, a: Proxy, b: Proxy) -> bool:
    """Two free shapes that `filter_pair` would pass, too slow for `is_fast` or `grade`. So are most in a pile."""
    if a.filtered | b.filtered | a.needs_traits | b.needs_traits | a.fast_rotating | b.fast_rotating:
        return False
    margin, slow = a.margin + b.margin, BOUNCE_SPEED * state.dt
    if a.sides | b.sides and (
        a.restitution + b.restitution > 0.0 or minimum(a.inner_radius, b.inner_radius) < slow + 2.0 * SPECULATIVE_MARGIN
    ):
        return False
    travel = (state.motion.sweeps[b.body].velocity - state.motion.sweeps[a.body].velocity) * (2.0 * state.dt)
    most = minimum(slow - maximum(margin - 2.0 * SPECULATIVE_MARGIN, 0.0), margin)
    return dot(travel, travel) <= most * abs(most)


@inline
def touch_balls(state: State2D, pair: Pair, a: Proxy, b: Proxy, before: int, alarms: Alarms) -> None:
    found = collide_discs(vec(0.0, 0.0), a.radius, b.center - a.center, b.radius)
    if found.separation <= a.margin + b.margin:
        contact, pair.contact = state.narrow_phase.contacts[pair.contact_slot], pair.contact_slot
        write_contact(contact, pair, a, b, found)
        inherit_forces(contact, claim_cached(state, contact, before))
        finish_contact(state, pair, a, b, -found.separation, closing_along(state, found.normal, a, b), alarms)


@inline
def touch_shapes(state: State2D, pair: Pair, a: Proxy, b: Proxy, before: int, steps: int, fast: bool) -> None:
    if fast:
        velocity = state.motion.sweeps[b.body].velocity - state.motion.sweeps[a.body].velocity
        found, travel, _, _, _ = sweep_straight(state, a, b, vec(0.0, 0.0), velocity, 0.0, state.dt)
    elif reuse_manifold(state, pair, state.last_contacts[before], steps):
        state.contact_cache.unmatched[before] = False
        return
    else:
        found, travel, _, _, _ = meet_in_place(state, a, b)
    pair.needs_serial_pass = found.point_count > 0 and may_snag(state, a, b, found)
    if found.point_count and not pair.needs_serial_pass:
        contact = write_meeting(state, pair, found, travel)
        inherit_forces(contact, claim_cached(state, contact, before))


@kernel
def touch_plain_pairs(state: State2D, first: int, end: int) -> None:
    """Each pair writes only to its own row and its berth, which stays blank if it has no contact."""
    guess, steps, rate = 0, steps_so_far(state), 1.0 / state.dt
    alarms = Alarms(0.5 * bounce_threshold_for(state, 0.0), max_deep_threshold(state), 2.0 * state.dt)
    for index in range(first, end):
        pair, guess = state.broad_phase.pairs[index], guess + 1
        pair.contact_slot = state.narrow_phase.first_awake + index - 1
        prefetch(state.narrow_phase.contacts, pair.contact_slot + CONTACTS_AHEAD, 2)
        prefetch(state.last_contacts, guess + CONTACTS_AHEAD, 2)
        clear(state.narrow_phase.contacts[pair.contact_slot])
        a, b = reset_pair(state, pair)
        calm = are_calm(state, a, b)
        if not calm:
            if not filter_pair(state, pair, a, b):
                continue
            pair.needs_serial_pass = a.needs_traits | b.needs_traits | a.fast_rotating | b.fast_rotating
            if pair.needs_serial_pass:
                continue
        guess, before = find_cached_near(state, pair, guess)
        if calm and not a.sides:
            touch_balls(state, pair, a, b, before, alarms)
            continue
        touch_shapes(state, pair, a, b, before, steps, not calm and is_fast(state, a, b))
        if not calm and pair.contact:
            grade(state, pair, a, b)
        if pair.contact:
            contact = state.narrow_phase.contacts[pair.contact]
            spinning = maximum(a.margin + b.margin - 2.0 * SPECULATIVE_MARGIN, 0.0) * rate
            is_listed = pair.toi_candidate if contact.restitution > 0.0 else pair.hit_candidate
            closing = (closing_along(state, contact.normal, a, b) + spinning) * (not is_listed)
            finish_contact(state, pair, a, b, depth_of(contact), closing, alarms)


@kernel
def touch_tricky_pair(state: State2D, index: int) -> None:
    pair = state.broad_phase.pairs[index]
    a, b = state.broad_phase.proxies[pair.a], state.broad_phase.proxies[pair.b]
    if pair.contact == FILTERED_OUT:
        filter_sensor_pair(state, index)
        return
    is_swept = a.fast_rotating or b.fast_rotating or is_fast(state, a, b)
    if make_contact(state, pair, sweep(state, pair) if is_swept else meet_in_place(state, a, b)):
        grade(state, pair, a, b)
        look_closer(state, pair, a, b)


@kernel
def update_contacts(state: State2D) -> None:
    """Make this step's contacts from its pairs, and list those that may be hits or impacts."""
    resize(state.narrow_phase.contacts, state.narrow_phase.first_awake + len(state.broad_phase.pairs) - 1)
    resize(state.continuous.impacts, 0)
    resize(state.narrow_phase.hit_candidates, 0)
    resize(state.narrow_phase.sensor_pairs, 0)
    resize(state.events.current, 1)
    clear(state.events.current[0])
    state.narrow_phase.any_rolling = state.narrow_phase.any_container = state.narrow_phase.any_deep = False
    parallel_for(state, touch_plain_pairs, 1, len(state.broad_phase.pairs), PAIR_GRAIN)
    for index in range(1, len(state.broad_phase.pairs)):
        pair = state.broad_phase.pairs[index]
        if pair.needs_serial_pass:
            touch_tricky_pair(state, index)
        if pair.hit_candidate:
            state.narrow_phase.hit_candidates[push(state.narrow_phase.hit_candidates)] = index
        if pair.toi_candidate:
            state.continuous.impacts[push(state.continuous.impacts)].pair = index
