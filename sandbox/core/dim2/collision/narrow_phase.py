"""The narrow phase, which makes a contact for each pair of shapes that touches, or will touch within this step.

`update_contacts` goes over the pairs twice. The parallel pass collides the ordinary pairs, each of which writes only to
its own rows. The serial pass takes the pairs that need shared state: those with a sensor, a shape that rotates fast, a
shape that needs its `ShapeTraits`, or a possible ghost collision.

Shapes that move little are collided where they are at the start of the step, and get a speculative contact if they are
within their margins. Faster shapes are swept to where they meet. Each contact is warm started from the contact cache.
"""

from sandbox.core.base.tolerances import SPECULATIVE_MARGIN
from sandbox.core.base.vectors import dot
from sandbox.core.broad_phase.filters import filter_pair, filter_sensor_pair, reset_pair
from sandbox.core.contacts.cache import claim_cached, find_cached_near, inherit_forces
from sandbox.core.contacts.depth import depth_of, max_deep_threshold
from sandbox.core.contacts.timing import MAX_BOUNCE_THRESHOLD, bounce_threshold_for
from sandbox.core.dim2.collision.contacts import make_contact, may_be_ghost, write_contact, write_swept_contact
from sandbox.core.dim2.collision.manifold import collide_circles, collide_ordered, without_points
from sandbox.core.dim2.collision.manifold_reuse import reuse_manifold, steps_so_far
from sandbox.core.dim2.collision.pair_flags import (
    Thresholds,
    extra_margin,
    flag_by_contact,
    flag_by_speed,
    screen_contact,
)
from sandbox.core.dim2.collision.sweeps import SweepResult, relative_velocity, sweep_pair, sweep_straight
from sandbox.core.solver.batches import CONTACTS_AHEAD
from sandbox.core.state.collision import FILTERED_OUT, Pair, Proxy
from sandbox.core.state.dim2 import State2D
from sandbox.core.thread_pool import parallel_for
from sandbox.jit import clear, inline, kernel, minimum, prefetch, push, resize, vec

PAIR_GRAIN = 256
"""The minimum number of pairs that is worth handing to another thread."""


@kernel
def update_contacts(state: State2D) -> None:
    """Make this step's contacts from its pairs, and list the pairs that are candidates for a hit or an impact."""
    narrow_phase, pairs, impacts = state.narrow_phase, state.broad_phase.pairs, state.continuous.impacts
    resize(narrow_phase.contacts, narrow_phase.first_awake + len(pairs) - 1)
    resize(impacts, 0)
    resize(narrow_phase.hit_candidates, 0)
    resize(narrow_phase.sensor_pairs, 0)
    resize(state.events.current, 1)
    clear(state.events.current[0])
    narrow_phase.any_rolling = narrow_phase.any_container = narrow_phase.any_deep = False
    parallel_for(state, collide_parallel_pairs, 1, len(pairs), PAIR_GRAIN)
    for index in range(1, len(pairs)):
        pair = pairs[index]
        if pair.needs_serial_pass:
            collide_serial_pair(state, index)
        if pair.hit_candidate:
            narrow_phase.hit_candidates[push(narrow_phase.hit_candidates)] = index
        if pair.toi_candidate:
            impacts[push(impacts)].pair = index


@kernel
def collide_parallel_pairs(state: State2D, first: int, end: int) -> None:
    """Collide the ordinary pairs in a range, and mark the others for the serial pass.

    Each pair has a contact slot of its own, so the threads need no locks. A pair with no contact leaves its slot blank.
    """
    guess, steps, inverse_dt = 0, steps_so_far(state), 1.0 / state.dt
    thresholds = Thresholds(0.5 * bounce_threshold_for(state, 0.0), max_deep_threshold(state), 2.0 * state.dt)
    for index in range(first, end):
        pair, guess = state.broad_phase.pairs[index], guess + 1
        pair.contact_slot = state.narrow_phase.first_awake + index - 1
        prefetch(state.narrow_phase.contacts, pair.contact_slot + CONTACTS_AHEAD, 2)
        prefetch(state.last_contacts, guess + CONTACTS_AHEAD, 2)
        clear(state.narrow_phase.contacts[pair.contact_slot])
        a, b = reset_pair(state, pair)
        is_slow = is_slow_pair(state, a, b)
        if not is_slow:
            if not filter_pair(state, pair, a, b):
                continue
            pair.needs_serial_pass = a.needs_traits | b.needs_traits | a.fast_rotating | b.fast_rotating
            if pair.needs_serial_pass:
                continue
        guess, cached = find_cached_near(state, pair, guess)
        if is_slow and not a.sides:  # A circle comes first only if both shapes are circles.
            collide_slow_circles(state, pair, a, b, cached, thresholds)
            continue
        collide_ordinary_pair(state, pair, a, b, cached, steps, not is_slow and needs_sweep(state, a, b))
        if not is_slow and pair.contact:
            flag_by_speed(state, pair, a, b)
        if pair.contact:
            contact = state.narrow_phase.contacts[pair.contact]
            rotation_speed = extra_margin(a, b) * inverse_dt
            is_flagged = pair.toi_candidate if contact.restitution > 0.0 else pair.hit_candidate
            closing = (dot(contact.normal, relative_velocity(state, b, a)) + rotation_speed) * (not is_flagged)
            screen_contact(state, pair, a, b, depth_of(contact), closing, thresholds)


@kernel
def collide_serial_pair(state: State2D, index: int) -> None:
    """Collide a pair that the parallel pass has left out, or list it as a sensor pair."""
    pair = state.broad_phase.pairs[index]
    a, b = state.broad_phase.proxies[pair.a], state.broad_phase.proxies[pair.b]
    if pair.contact == FILTERED_OUT:
        filter_sensor_pair(state, index)
        return
    is_swept = a.fast_rotating or b.fast_rotating or needs_sweep(state, a, b)
    if make_contact(state, pair, sweep_pair(state, pair) if is_swept else collide_in_place(state, a, b)):
        flag_by_speed(state, pair, a, b)
        flag_by_contact(state, pair, a, b)


@inline
def is_slow_pair(state: State2D, a: Proxy, b: Proxy) -> bool:
    """Return True if a pair can take the fast path, which skips `filter_pair`, `needs_sweep` and `flag_by_speed`.

    Such a pair has no filters or traits, and is too slow for a sweep or a flag. Most pairs in a pile are like that.
    Without the fast path, a pile of 10,000 balls takes 8% longer.
    """
    if a.filtered | b.filtered | a.needs_traits | b.needs_traits | a.fast_rotating | b.fast_rotating:
        return False
    margin, bounce_travel = a.margin + b.margin, MAX_BOUNCE_THRESHOLD * state.dt
    if a.sides | b.sides:  # A bouncy or thin polygon can be an impact candidate at a lower speed.
        min_radius = bounce_travel + 2.0 * SPECULATIVE_MARGIN
        if a.restitution + b.restitution > 0.0 or minimum(a.inner_radius, b.inner_radius) < min_radius:
            return False
    travel = relative_velocity(state, a, b) * (2.0 * state.dt)
    max_travel = minimum(bounce_travel - extra_margin(a, b), margin)
    return dot(travel, travel) <= max_travel * abs(max_travel)


@inline
def needs_sweep(state: State2D, a: Proxy, b: Proxy) -> bool:
    """Return True if two shapes move by more than half of their margins in this step, relative to each other."""
    travel = relative_velocity(state, a, b) * state.dt
    return dot(travel, travel) > 0.25 * (a.margin + b.margin) ** 2


@inline
def collide_in_place(state: State2D, a: Proxy, b: Proxy) -> SweepResult:
    """Collide two shapes where they are at the start of the step. They get no points if they are beyond the margins."""
    offset, margin, zero = b.center - a.center, a.margin + b.margin, vec(0.0, 0.0)
    found = (
        collide_ordered(state, a, b, offset, margin) if a.sides else collide_circles(zero, a.radius, offset, b.radius)
    )
    return SweepResult(without_points(found) if found.separation > margin else found, zero, 0.0, 0.0, 0.0)


@inline
def collide_slow_circles(state: State2D, pair: Pair, a: Proxy, b: Proxy, cached: int, thresholds: Thresholds) -> None:
    """Make the contact of a slow pair of circles. `cached` is the index of its contact in the last step, or 0."""
    found = collide_circles(vec(0.0, 0.0), a.radius, b.center - a.center, b.radius)
    if found.separation <= a.margin + b.margin:
        contact, pair.contact = state.narrow_phase.contacts[pair.contact_slot], pair.contact_slot
        write_contact(contact, pair, a, b, found)
        inherit_forces(contact, claim_cached(state, contact, cached))
        closing = dot(found.normal, relative_velocity(state, b, a))
        screen_contact(state, pair, a, b, -found.separation, closing, thresholds)


@inline
def collide_ordinary_pair(state: State2D, pair: Pair, a: Proxy, b: Proxy, cached: int, steps: int, swept: bool) -> None:
    """Make the contact of any other pair of the parallel pass. A possible ghost collision goes to the serial pass."""
    if swept:
        velocity = relative_velocity(state, a, b)
        found, travel, _, _, _ = sweep_straight(state, a, b, vec(0.0, 0.0), velocity, 0.0, state.dt)
    elif reuse_manifold(state, pair, state.last_contacts[cached], steps):
        state.contact_cache.unmatched[cached] = False
        return
    else:
        found, travel, _, _, _ = collide_in_place(state, a, b)
    pair.needs_serial_pass = found.point_count > 0 and may_be_ghost(state, a, b, found)
    if found.point_count and not pair.needs_serial_pass:
        contact = write_swept_contact(state, pair, found, travel)
        inherit_forces(contact, claim_cached(state, contact, cached))
