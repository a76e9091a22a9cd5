"""Recording contact events: hits, and touches that begin or end.

There is one record for each pair of shapes. Python code later merges the records of each pair of bodies.
"""

import math

from sandbox.core.base.tolerances import SWEEP_TOLERANCE
from sandbox.core.contacts.axes import normal_axis, relative_motion
from sandbox.core.contacts.depth import separation_of
from sandbox.core.contacts.timing import bounce_threshold, may_hit, time_of_impact
from sandbox.core.state.state import State
from sandbox.core.state.tables import DURING, HIT, NOW, SENSOR, WAS, Contact
from sandbox.jit import hook, inline, kernel, minimum, prefetch, push, resize

TOUCH_RELEASE = 0.005
"""The separation above which a touch ends, in metres.

A touch begins within `SWEEP_TOLERANCE`, which is smaller, so that jitter makes no events.
"""


@hook
def record_hit(state: State, contact: Contact, time: float, sideways: float, speed: float, impulse: float) -> None:
    """Add a hit event for a contact, at `time` within the step and `sideways` metres from its first point."""


@kernel
def record_pending_hits(state: State) -> None:
    """Record the hits that the time-of-impact pass has left to the substeps, while their speeds are still known.

    These events are pending: `record_touches` keeps each only if the substeps did push on its contact.
    """
    pairs, contacts = state.broad_phase.pairs, state.narrow_phase.contacts
    candidates = state.narrow_phase.hit_candidates
    for place, pair in enumerate(candidates):
        index = pairs[pair].contact
        prefetch(contacts, pairs[candidates[min(place + 6, len(candidates) - 1)]].contact, 2)
        contact = contacts[index]
        if not (contact.point_count and may_hit(state, contact)):
            continue
        time, speed, sideways = time_of_impact(state, contact, bounce_threshold(state, contact))
        if time < math.inf:
            hit = state.events.pending_hits[push(state.events.pending_hits)]
            hit.event, hit.contact = len(state.events.current), index
            # `record_touches` adds the contact's final impulse, which leaves the part that the substeps gave.
            record_hit(state, contact, time, sideways, speed, -contact.impulse)


@inline
def touch_distance(was_touching: bool) -> float:
    """Return the separation below which two shapes count as touching."""
    return TOUCH_RELEASE if was_touching else SWEEP_TOLERANCE


@kernel
def record_touch(state: State, contact: Contact, was: bool, during: bool, now: bool) -> None:
    """Add an event that says whether a contact touched before the step, during it, and at its end."""
    event = state.events.current[push(state.events.current)]
    event.a, event.b, event.flags = contact.a, contact.b, WAS * was + DURING * during + NOW * now
    event.sensor = state.shapes[contact.shape_a].part + 1 if contact.role == SENSOR else 0


@inline
def ends_touching(state: State, contact: Contact) -> bool:
    """Return whether a contact is pushing, or is within touching distance, at the end of the step."""
    if contact.force + contact.second_force > 0.0:
        return True
    nearest = math.inf
    for point in range(contact.point_count):
        start = separation_of(contact, point)
        nearest = minimum(start + relative_motion(state.motion.delta_positions, normal_axis(contact, point)), nearest)
    return nearest < touch_distance(contact.touching)


@kernel
def record_touches(state: State) -> None:
    """Confirm the pending hits, and record the touches that began or ended in this step.

    An unchanged touch is recorded only if its two bodies may have other contacts. If one of those ends, the record
    shows that the bodies still touch.
    """
    events, candidates = state.events.current, state.events.touch_candidates
    pairs, contacts = state.broad_phase.pairs, state.narrow_phase.contacts
    for hit in state.events.pending_hits:
        event = events[hit.event]
        event.impulse += contacts[hit.contact].impulse
        event.flags = HIT if event.impulse > 0.0 else 0
    for bounce in state.restitution.bounces:
        contacts[bounce.contact].impulse += bounce.impulse
    for index in state.narrow_phase.hit_candidates:  # The solver has not listed the contacts that bounced apart.
        if contacts[pairs[index].contact].point_count == 0:
            candidates[push(candidates)] = pairs[index].contact
    for index in candidates:
        contact = contacts[index]
        was, now = contact.touching, ends_touching(state, contact)
        during, contact.touching = now or contact.impulse > 0.0, now
        if (was or during) and (contact.compound or not (was and now)):
            record_touch(state, contact, was, during, now)
    for index, is_unmatched in enumerate(state.contact_cache.unmatched):
        if is_unmatched:
            record_touch(state, state.last_contacts[index], True, False, False)

    # The time-of-impact pass records every impact, even one below the threshold that the user has set.
    threshold = state.settings[0].bounce_threshold
    for index in range(len(events) if threshold > 0.0 else 0):
        if events[index].flags == HIT and events[index].speed < threshold:
            events[index].flags = 0
    for event in events:
        if event.flags and event.flags != WAS + DURING + NOW:
            return
    resize(events, 1)  # No event reports a change, so all are dropped.
