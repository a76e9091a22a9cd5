"""Flagging the pairs that later stages must look at, so that those stages can skip all the others.

A `hit_candidate` may close fast enough for a hit event. A `toi_candidate` may need the time-of-impact pass. A `deep`
pair overlaps too far for the substeps to undo. The two candidate tests are conservative: they may flag too many pairs.
"""

from typing import NamedTuple

from sandbox.core.base.tolerances import SPECULATIVE_MARGIN
from sandbox.core.base.vectors import dot
from sandbox.core.contacts.depth import deep_threshold, depth_of
from sandbox.core.contacts.timing import MAX_BOUNCE_THRESHOLD, may_hit, min_bounce_threshold
from sandbox.core.continuous.candidates import impact_speed
from sandbox.core.dim2.collision.sweeps import relative_velocity
from sandbox.core.state.collision import Pair, Proxy
from sandbox.core.state.dim2 import State2D
from sandbox.jit import inline, kernel, maximum, minimum


class Thresholds(NamedTuple):
    """The limits that `screen_contact` compares with. They are computed once for many contacts."""

    speed: float  # The closing speed below which no contact is a hit, in m/s.
    depth: float  # The depth below which no overlap of two large shapes is deep, in m.
    time: float  # A contact that takes longer than this to close stays open in this step, in s.


@inline
def extra_margin(a: Proxy, b: Proxy) -> float:
    """Return the part of a pair's margins that covers motion other than its linear velocity, such as rotation."""
    return maximum(a.margin + b.margin - 2.0 * SPECULATIVE_MARGIN, 0.0)


@inline
def flag_by_speed(state: State2D, pair: Pair, a: Proxy, b: Proxy) -> None:
    """Flag a pair as a candidate for a hit or an impact if its relative speed is high enough.

    Rotation and this step's acceleration can add to the speed. So the travel is doubled, and the limits are lowered.
    """
    travel = relative_velocity(state, a, b) * (2.0 * state.dt)
    hit_travel = MAX_BOUNCE_THRESHOLD * state.dt - extra_margin(a, b)
    if a.restitution + b.restitution > 0.0:  # Every hit that bounces is an impact. Others must be faster.
        excess = 0.0
    elif a.dynamic & b.dynamic:  # This is the usual case of `impact_speed`, without its division.
        excess = maximum(minimum(a.inner_radius, b.inner_radius) - MAX_BOUNCE_THRESHOLD * state.dt, 0.0)
    else:
        excess = (impact_speed(state, a, b) - MAX_BOUNCE_THRESHOLD) * state.dt
    impact_travel = hit_travel + excess - (2.0 * SPECULATIVE_MARGIN if a.sides | b.sides else 0.0)
    squared = dot(travel, travel)
    pair.toi_candidate = a.fast_rotating | b.fast_rotating | (squared > impact_travel * abs(impact_travel))
    pair.hit_candidate = pair.toi_candidate | (squared > hit_travel * abs(hit_travel))


@kernel
def flag_by_contact(state: State2D, pair: Pair, a: Proxy, b: Proxy) -> None:
    """Flag a pair if its contact is deep, or may be a hit that is too slow for `flag_by_speed` to find."""
    contact = state.narrow_phase.contacts[pair.contact]
    if depth_of(contact) > deep_threshold(state, a, b):
        pair.deep = state.narrow_phase.any_deep = True  # Threads only ever set `any_deep`, so they cannot conflict.
    is_bouncy = contact.restitution > 0.0
    if not (pair.toi_candidate if is_bouncy else pair.hit_candidate) and may_hit(state, contact):
        pair.hit_candidate, pair.toi_candidate = True, pair.toi_candidate | is_bouncy


@inline
def screen_contact(
    state: State2D, pair: Pair, a: Proxy, b: Proxy, depth: float, closing: float, thresholds: Thresholds
) -> None:
    """Call `flag_by_contact`, unless a cheap test on a contact's depth and closing speed shows that it is not needed.

    The conditions are combined with `minimum` and `maximum` into one branch, which a pile seldom takes. Two bodies that
    already push on each other make no hit, unless they can bounce.
    """
    contact = state.narrow_phase.contacts[pair.contact]
    min_speed = thresholds.speed + (contact.force + contact.second_force) * 1e30
    if contact.restitution > 0.0:
        min_speed = 0.5 * min_bounce_threshold(state, contact)
    hitting = minimum(closing - min_speed, closing * thresholds.time + depth)
    if maximum(hitting, depth - minimum(minimum(a.inner_radius, b.inner_radius), thresholds.depth)) > 0.0:
        flag_by_contact(state, pair, a, b)
