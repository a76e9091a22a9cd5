"""Recording what happened between shapes. Python later merges the records of each two bodies."""

import math

from sandbox.core.base.vectors import perpendicular
from sandbox.core.constants import SWEEP_TOLERANCE, TOUCH_RELEASE
from sandbox.core.contacts.axes import normal_axis, relative_motion
from sandbox.core.contacts.timing import bounce_threshold, first_closing, may_hit
from sandbox.core.state.state import State
from sandbox.core.state.tables import DURING, HIT, NOW, WAS, Contact
from sandbox.jit import inline, kernel, minimum, prefetch, push, resize


@kernel
def record_hit(state: State, contact: Contact, time: float, sideways: float, speed: float, impulse: float) -> None:
    event = state.events[push(state.events)]
    on_a = state.inverse_masses[contact.a].linear == 0.0  # Scenery is where it is expected to be.
    body, arm = (contact.a, contact.anchor_a) if on_a else (contact.b, contact.anchor_b)
    center = state.paths[body].center + state.shifts[body].linear + state.paths[body].velocity * time
    event.point = center + arm + perpendicular(contact.normal) * sideways
    event.a, event.b, event.flags = contact.a, contact.b, HIT
    event.normal, event.speed, event.impulse = contact.normal, speed, impulse


@kernel
def predict_hits(state: State) -> None:
    """Note the hits that the impact pass has left to the substeps, while their speeds are still known."""
    for place, index in enumerate(state.brisk):
        number = state.pairs[index].contact
        prefetch(state.contacts, state.pairs[state.brisk[min(place + 6, len(state.brisk) - 1)]].contact, 2)
        contact = state.contacts[number]
        if not (contact.point_count and may_hit(state, contact)):
            continue
        time, speed, sideways = first_closing(state, contact, bounce_threshold(state, contact))
        if time < math.inf:
            hit = state.hits[push(state.hits)]
            hit.event, hit.contact = len(state.events), number
            record_hit(state, contact, time, sideways, speed, -contact.impulse)


@inline
def touch_distance(was_touching: bool) -> float:
    return TOUCH_RELEASE if was_touching else SWEEP_TOLERANCE


@kernel
def record_touch(state: State, contact: Contact, was: bool, during: bool, now: bool) -> None:
    event = state.events[push(state.events)]
    event.a, event.b, event.flags = contact.a, contact.b, WAS * was + DURING * during + NOW * now
    event.sensor = state.shapes[contact.shape_a].part + 1 if contact.sensing else 0


@inline
def ends_touching(state: State, contact: Contact) -> bool:
    if contact.force + contact.second_force > 0.0:
        return True
    gap = math.inf
    for point in range(contact.point_count):
        start = contact.second_separation if point else contact.separation
        gap = minimum(start + relative_motion(state.shifts, normal_axis(contact, point)), gap)
    return gap < touch_distance(contact.touching)


@kernel
def record_touches(state: State) -> None:
    """Record what began and ended. An unchanged touch is news only to the other contacts of its two bodies."""
    for hit in state.hits:
        event = state.events[hit.event]
        event.impulse += state.contacts[hit.contact].impulse
        event.flags = HIT if event.impulse > 0.0 else 0
    for rebound in state.rebounds:
        state.contacts[rebound.contact].impulse += rebound.impulse
    for index in state.brisk:  # One that has bounced away had no lane.
        if state.contacts[state.pairs[index].contact].point_count == 0:
            state.doubtful[push(state.doubtful)] = state.pairs[index].contact
    for index in state.doubtful:
        contact = state.contacts[index]
        was, now = contact.touching, ends_touching(state, contact)
        during, contact.touching = now or contact.impulse > 0.0, now
        if (was or during) and (contact.compound or not (was and now)):
            record_touch(state, contact, was, during, now)
    for index, forgotten in enumerate(state.forgotten):
        if forgotten:
            record_touch(state, state.last_contacts[index], True, False, False)

    least = state.settings[0].bounce_threshold
    for index in range(len(state.events) if least > 0.0 else 0):  # The impact pass notes every hard hit.
        if state.events[index].flags == HIT and state.events[index].speed < least:
            state.events[index].flags = 0
    for event in state.events:
        if event.flags and event.flags != WAS + DURING + NOW:
            return
    resize(state.events, 1)
