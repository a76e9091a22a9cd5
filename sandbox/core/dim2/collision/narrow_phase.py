"""The narrow phase, which makes a contact for each pair of shapes that touches, or will touch within this step.

`update_contacts` goes over the pairs twice. The parallel pass collides the ordinary pairs, each of which writes only to
its own rows. The serial pass takes the pairs that need shared state: those with a sensor, a shape that rotates fast, a
shape that needs its `ShapeTraits`, or a possible ghost collision. The parallel pass takes eight pairs at a time,
and `wide_contacts` collides most circles and boxes among them in lanes.

Shapes that move little are collided where they are at the start of the step, and get a speculative contact if they are
within their margins. Faster shapes are swept to where they meet. Each contact is warm started from the contact cache.
"""

from sandbox.core.base.vectors import dot
from sandbox.core.broad_phase.filters import filter_sensor_pair
from sandbox.core.contacts.cache import claim_cached, find_cached_near, inherit_forces
from sandbox.core.contacts.depth import depth_of, max_deep_threshold
from sandbox.core.contacts.timing import bounce_threshold_for
from sandbox.core.dim2.collision.contacts import make_contact, may_be_ghost, write_swept_contact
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
from sandbox.core.dim2.collision.wide_contacts import Leftovers, collide_group
from sandbox.core.solver.batches import expect_contacts
from sandbox.core.state.collision import FILTERED_OUT, Pair, Proxy
from sandbox.core.state.dim2 import State2D
from sandbox.core.thread_pool import parallel_for
from sandbox.jit import LANES, clear, each_bit, inline, kernel, push, resize, vec

GROUP_GRAIN = 32
"""The minimum number of groups of eight pairs that is worth handing to another thread."""


@kernel
def update_contacts(state: State2D) -> None:
    """Make this step's contacts from its pairs, and list the pairs that are candidates for a hit or an impact."""
    narrow_phase, pairs, impacts = state.narrow_phase, state.broad_phase.pairs, state.continuous.impacts
    resize(impacts, 0)
    resize(narrow_phase.hit_candidates, 0)
    resize(narrow_phase.sensor_pairs, 0)
    resize(state.events.current, 1)
    clear(state.events.current[0])
    narrow_phase.any_rolling = narrow_phase.any_container = narrow_phase.any_deep = False
    count, groups = len(pairs), (len(pairs) + LANES - 2) // LANES
    while len(pairs) < 1 + groups * LANES:  # Blank pairs fill the last group.
        push(pairs)
    expect_contacts(state, narrow_phase.first_awake + count)
    resize(narrow_phase.contacts, narrow_phase.first_awake + groups * LANES)
    parallel_for(state, collide_groups, 0, groups, GROUP_GRAIN)
    resize(pairs, count)
    resize(narrow_phase.contacts, narrow_phase.first_awake + count - 1)
    for index in range(1, len(pairs)):
        pair = pairs[index]
        if pair.needs_serial_pass:
            collide_serial_pair(state, index)
        if pair.hit_candidate:
            narrow_phase.hit_candidates[push(narrow_phase.hit_candidates)] = index
        if pair.toi_candidate:
            impacts[push(impacts)].pair = index


@kernel
def collide_groups(state: State2D, first: int, end: int) -> None:
    """Collide the ordinary pairs in a range of groups, and mark the others for the serial pass.

    Each pair has a contact slot of its own, so the threads need no locks. A pair with no contact leaves its slot blank.
    """
    thresholds = Thresholds(0.5 * bounce_threshold_for(state, 0.0), max_deep_threshold(state), 2.0 * state.dt)
    shift = state.narrow_phase.first_awake - 1
    for group in range(first, end):
        leftovers, shift = collide_group(state, 1 + group * LANES, shift, thresholds)
        if leftovers.unsolved | leftovers.needs_check:
            shift = finish_group(state, 1 + group * LANES, leftovers, shift, thresholds)


@kernel
def finish_group(state: State2D, first: int, leftovers: Leftovers, shift: int, thresholds: Thresholds) -> int:
    """Collide and flag, one at a time, the pairs that `collide_group` has left. Return the new `shift`."""
    for slot in each_bit(leftovers.unsolved | leftovers.needs_check):
        pair = state.broad_phase.pairs[first + slot]
        a, b = state.broad_phase.proxies[pair.a], state.broad_phase.proxies[pair.b]
        if leftovers.unsolved >> slot & 1:
            guess, cached = find_cached_near(state, pair, first + slot + shift)
            shift = guess - first - slot
            collide_ordinary_pair(state, pair, a, b, cached)
        if pair.contact:
            flag_ordinary_pair(state, pair, a, b, leftovers.fast >> slot & 1 == 1, thresholds)
    return shift


@inline
def flag_ordinary_pair(state: State2D, pair: Pair, a: Proxy, b: Proxy, is_fast: bool, thresholds: Thresholds) -> None:
    """Flag a pair of the parallel pass that has a contact, for the later stages that must look at it."""
    if is_fast:
        flag_by_speed(state, pair, a, b)
    contact = state.narrow_phase.contacts[pair.contact]
    is_flagged = pair.toi_candidate if contact.restitution > 0.0 else pair.hit_candidate
    closing = (dot(contact.normal, relative_velocity(state, b, a)) + extra_margin(a, b) / state.dt) * (not is_flagged)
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
def collide_ordinary_pair(state: State2D, pair: Pair, a: Proxy, b: Proxy, cached: int) -> None:
    """Make the contact of a pair that the lanes have left. A possible ghost collision goes to the serial pass."""
    if needs_sweep(state, a, b):
        velocity = relative_velocity(state, a, b)
        found, travel, _, _, _ = sweep_straight(state, a, b, vec(0.0, 0.0), velocity, 0.0, state.dt)
    elif reuse_manifold(state, pair, state.last_contacts[cached], steps_so_far(state)):
        state.contact_cache.unmatched[cached] = False
        return
    else:
        found, travel, _, _, _ = collide_in_place(state, a, b)
    pair.needs_serial_pass = found.point_count > 0 and may_be_ghost(state, a, b, found)
    if found.point_count and not pair.needs_serial_pass:
        contact = write_swept_contact(state, pair, found, travel)
        inherit_forces(contact, claim_cached(state, contact, cached))
