"""Making the contacts of eight consecutive pairs at once, in SIMD lanes.

This serves pairs of circles and boxes whose manifold at the start of the step is final, because they move little or
already touch. It reports which pairs it has left for `narrow_phase` to collide one at a time.

The pairs of a group are named by bits: bit n stands for the pair `first + n`.
"""

from typing import Any, NamedTuple

from sandbox.core.base.tolerances import SPECULATIVE_MARGIN, SWEEP_TOLERANCE
from sandbox.core.base.vectors import dot
from sandbox.core.broad_phase.filters import filter_pair, reset_pair
from sandbox.core.contacts.cache import claim_cached, find_cached_near, inherit_forces
from sandbox.core.contacts.timing import MAX_BOUNCE_THRESHOLD
from sandbox.core.dim2.collision.pair_flags import Thresholds, extra_margin
from sandbox.core.dim2.collision.wide_manifolds import WideManifold, collide_wide
from sandbox.core.solver.batches import CONTACTS_AHEAD, LINES_OF_EIGHT
from sandbox.core.state.collision import FILTERED_OUT
from sandbox.core.state.dim2 import State2D
from sandbox.jit import (
    LANES,
    Indices,
    Lanes,
    Mask,
    WideVec,
    bits_of,
    clear,
    each_bit,
    gather,
    inline,
    kernel,
    maximum,
    minimum,
    prefetch,
    scatter_fields,
    where,
)


class WideContacts(NamedTuple):
    """The fields of eight contacts that are computed in lanes. See `Contact`."""

    shape_a: Indices
    shape_b: Indices
    a: Indices
    b: Indices
    normal: WideVec
    friction: Lanes
    span: Lanes
    anchor_a: WideVec
    anchor_b: WideVec
    separation: Lanes
    second_separation: Lanes


class Leftovers(NamedTuple):
    """The pairs of a group that need more work, each with a bit."""

    unsolved: int  # The pair has not been collided.
    fast: int  # The pair may be fast enough for `flag_by_speed`.
    needs_check: int  # The pair has a contact that may be deep, or may be a hit.


@inline
def reset_pairs(state: State2D, first: int, first_slot: int, shift: int) -> None:
    """Clear the results of a group's pairs, and give each a blank contact slot."""
    pairs, contacts = state.broad_phase.pairs, state.narrow_phase.contacts
    prefetch(contacts, first_slot + CONTACTS_AHEAD, LINES_OF_EIGHT)
    prefetch(state.last_contacts, first + shift + CONTACTS_AHEAD, LINES_OF_EIGHT)
    for slot in range(LANES):
        reset_pair(pairs[first + slot])
        pairs[first + slot].contact_slot = first_slot + slot
        clear(contacts[first_slot + slot])


@kernel
def filter_pairs(state: State2D, first: int, bits: int, made: int) -> int:
    """Return those of some pairs that their filters reject, or that must wait for the serial pass.

    If the lanes have `made` the contact of such a pair, it is erased. Any other contact gets its rarer fields here.
    """
    rejected = 0
    for slot in each_bit(bits):
        pair = state.broad_phase.pairs[first + slot]
        a, b = state.broad_phase.proxies[pair.a], state.broad_phase.proxies[pair.b]
        contact = state.narrow_phase.contacts[pair.contact_slot]
        if filter_pair(state, pair, a, b):
            pair.needs_serial_pass = a.needs_traits | b.needs_traits | a.fast_rotating | b.fast_rotating
        if pair.needs_serial_pass or pair.contact == FILTERED_OUT:
            rejected |= 1 << slot
            clear(contact)
        elif made >> slot & 1:
            contact.restitution, contact.compound = maximum(a.restitution, b.restitution), a.filtered | b.filtered
    return rejected


@inline
def may_be_fast(state: State2D, a: Any, b: Any, velocity: WideVec) -> Mask:
    """Return where `flag_by_speed` may flag a pair. A bouncy or thin polygon can be flagged at any speed."""
    bounce_travel, travel = MAX_BOUNCE_THRESHOLD * state.dt, velocity * (2.0 * state.dt)
    is_thin = minimum(a.inner_radius, b.inner_radius) < bounce_travel + 2.0 * SPECULATIVE_MARGIN
    is_delicate: Mask = (a.sides > 0) & (is_thin | (a.restitution + b.restitution > 0.0))
    max_travel = bounce_travel - extra_margin(a, b)
    return is_delicate | (dot(travel, travel) > max_travel * abs(max_travel))


@inline
def classify(state: State2D, found: WideManifold, margin: Lanes, velocity: WideVec) -> tuple[int, int]:
    """Return the pairs that stay beyond their margin for the whole step, and those whose manifold is final.

    These are the tests of `needs_sweep` and of the first round of `sweep_straight`.
    """
    travel = velocity * state.dt
    is_swept = dot(travel, travel) > 0.25 * margin * margin
    approach = where(is_swept, maximum(-dot(found.normal, travel), 0.0), 0.0)
    is_final = (found.separation < SWEEP_TOLERANCE) | (found.separation >= approach)
    return bits_of(found.separation - approach > margin), found.solved & bits_of(is_final)


@kernel
def inherit_from_cache(state: State2D, first: int, made: int, faces: int, shift: int) -> tuple[int, int]:
    """Warm start the contacts that the lanes have made. Return those that carry no load, and the new `shift`."""
    pairs, contacts, unloaded = state.broad_phase.pairs, state.narrow_phase.contacts, 0
    for slot in each_bit(made):
        pair = pairs[first + slot]
        contact = contacts[pair.contact_slot]
        guess, cached = find_cached_near(state, pair, first + slot + shift)
        shift, last = guess - first - slot, claim_cached(state, contact, cached)
        pair.contact, contact.point_count = pair.contact_slot, 2 if faces >> slot & 1 else 1
        inherit_forces(contact, last)
        unloaded |= (maximum(last.force, last.second_force) <= 0.0) << slot
    return unloaded, shift


@inline
def collide_group(state: State2D, first: int, shift: int, thresholds: Thresholds) -> tuple[Leftovers, int]:
    """Reset the eight pairs from `first` on, and make what contacts the lanes can. A pair of shapes 0 is padding.

    `shift` is the expected difference between the index of a pair's cached contact and that of the pair. Return the
    pairs that need more work, and a better `shift`.
    """
    proxies, motion, first_slot = state.broad_phase.proxies, state.motion, state.narrow_phase.first_awake + first - 1
    pairs = gather(state.broad_phase.pairs, first)
    reset_pairs(state, first, first_slot, shift)
    a, b = gather(proxies, pairs.a), gather(proxies, pairs.b)
    present, filtered = bits_of(pairs.a > 0), bits_of(a.filtered | b.filtered)
    serial = bits_of(a.needs_traits | b.needs_traits | a.fast_rotating | b.fast_rotating)
    simple = present & ~serial & bits_of((a.is_box | ~(a.sides > 0)) & (b.is_box | ~(b.sides > 0)))
    velocity = gather(motion.sweeps, b.body).velocity - gather(motion.sweeps, a.body).velocity
    fast = bits_of(may_be_fast(state, a, b, velocity))
    if not simple:
        return Leftovers(present & ~filter_pairs(state, first, present & (filtered | serial), 0), fast, 0), shift

    center_a, center_b = gather(motion.start_centers, a.body), gather(motion.start_centers, b.body)
    centers = (center_b.coarse - center_a.coarse) + (center_b.fine - center_a.fine)
    found = collide_wide(state, a, b, centers + (b.centroid_offset - a.centroid_offset))
    apart, final = classify(state, found, a.margin + b.margin, velocity)
    made = simple & final & ~apart
    _, normal, point, separation, span, second_separation = found
    anchor_a, friction = a.centroid_offset + point, a.sqrt_friction * b.sqrt_friction
    anchor_b = anchor_a + normal * separation - centers
    contacts = WideContacts(
        pairs.a, pairs.b, a.body, b.body, normal, friction, span, anchor_a, anchor_b, separation, second_separation
    )
    scatter_fields(state.narrow_phase.contacts, first_slot, made, contacts)

    # These are the tests of `screen_contact`.
    closing = extra_margin(a, b) * (1.0 / state.dt) - dot(normal, velocity)
    hitting = bits_of((closing > thresholds.speed) & (closing * thresholds.time > separation))
    deep = bits_of(-separation > minimum(minimum(a.inner_radius, b.inner_radius), thresholds.depth))
    bouncy, faces = bits_of(a.restitution + b.restitution > 0.0), bits_of(b.is_box)

    ordinary = present
    if present & (filtered | serial | bouncy):
        ordinary &= ~filter_pairs(state, first, present & (filtered | serial | bouncy), made)
    unloaded, shift = inherit_from_cache(state, first, made & ordinary, faces, shift)
    needs_check = made & ordinary & (fast | deep | (hitting & (unloaded | bouncy)))
    return Leftovers(ordinary & ~(simple & (final | apart)), fast, needs_check), shift
