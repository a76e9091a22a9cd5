"""The impact pass: hard hits are resolved one after another, at their own times, before the substeps.

This is what makes bounces exact and a cradle work, and it keeps fast bodies from ever reaching the
stiff contacts, which would throw them back. A body kicked at time t is also shifted by -Δv·t, so that
moving at its new velocity for the whole step puts it in the right place at the end.

The pass knows only free masses, so it never kicks a jointed body. Those bounce in `solve.rebounds`.
"""

import math

from sandbox.core.contacts.axes import Axis, apply_impulse
from sandbox.core.contacts.timing import bounce_threshold, first_closing
from sandbox.core.continuous.candidates import impact_speed
from sandbox.core.continuous.effort import spend_effort
from sandbox.core.state.collision import FILTERED_OUT
from sandbox.core.state.state import State
from sandbox.core.state.tables import Contact
from sandbox.jit import hook, inline, kernel, minimum, push, resize

IMPACT_ROUNDS = 16
"""Rounds that the impact pass always gets. What is left over is caught, without a bounce, by the contacts."""
SPARE_IMPACTS = 512
"""Impacts allowed after those rounds: enough for a long cradle, and cheap in a collapsing pile."""


@hook
def resolve_impact(state: State, contact: Contact, time: float) -> None:
    """Apply the impulses of one impact: what stops the approach, what makes the bounce, and Coulomb friction."""


@hook
def update_contacts_of(state: State, body: int, stamp: int) -> int:
    """Make the contacts of a body again along its path after an impact, and return the last stamp used."""
    raise NotImplementedError


@kernel
def apply_impulse_at(state: State, axis: Axis, impulse: float, time: float) -> None:
    apply_impulse(state.motion.velocities, state.motion.inverse_masses, axis, impulse)
    apply_impulse(state.motion.delta_positions, state.motion.inverse_masses, axis, -impulse * time)
    state.motion.sweeps[axis.a].velocity -= axis.direction * (impulse * state.motion.inverse_masses[axis.a].linear)
    state.motion.sweeps[axis.b].velocity += axis.direction * (impulse * state.motion.inverse_masses[axis.b].linear)


@kernel
def chain_pair(state: State, index: int) -> None:
    """Put a pair at the head of the lists of its two bodies."""
    pair = state.broad_phase.pairs[index]
    path_a, path_b = (
        state.motion.sweeps[state.broad_phase.proxies[pair.a].body],
        state.motion.sweeps[state.broad_phase.proxies[pair.b].body],
    )
    pair.next_a, path_a.first_pair = path_a.first_pair, index
    pair.next_b, path_b.first_pair = path_b.first_pair, index


@inline
def next_pair(state: State, index: int, body: int) -> int:
    spend_effort(state)
    pair = state.broad_phase.pairs[index]
    return pair.next_a if state.broad_phase.proxies[pair.a].body == body else pair.next_b


@kernel
def schedule_impacts(state: State) -> None:
    """Time every suspect, drop the harmless ones, and note each body's earliest impact."""
    kept = 0
    for suspect in state.continuous.impacts:
        pair = state.broad_phase.pairs[suspect.pair]
        contact = state.narrow_phase.contacts[pair.contact]
        bouncing = bounce_threshold(state, contact) if contact.restitution > 0.0 else math.inf
        least = minimum(
            impact_speed(state, state.broad_phase.proxies[pair.a], state.broad_phase.proxies[pair.b]), bouncing
        )
        time, speed, _ = first_closing(state, contact, least)
        if time < math.inf and speed < bouncing:
            contact.restitution = 0.0
        pair.toi_candidate = time < math.inf
        if pair.toi_candidate:
            state.continuous.impacts[kept].pair, state.continuous.impacts[kept].time = suspect.pair, time
            state.motion.sweeps[contact.a].next_impact_time = state.motion.sweeps[contact.b].next_impact_time = math.inf
            kept += 1
    resize(state.continuous.impacts, kept)
    for impact in state.continuous.impacts:
        contact = state.narrow_phase.contacts[state.broad_phase.pairs[impact.pair].contact]
        for body in (contact.a, contact.b):
            if state.motion.inverse_masses[body].linear > 0.0:
                state.motion.sweeps[body].next_impact_time = minimum(
                    state.motion.sweeps[body].next_impact_time, impact.time
                )


@kernel
def fire_earliest(state: State) -> None:
    """Fire each impact that is the earliest for both its bodies, and list those bodies in
    `state.continuous.hit_bodies`.

    One that involves a jointed body is never fired, but still holds back whatever would come after it.
    """
    resize(state.continuous.hit_bodies, 0)
    for impact in state.continuous.impacts:
        pair = state.broad_phase.pairs[impact.pair]
        contact = state.narrow_phase.contacts[pair.contact]
        earliest = minimum(
            state.motion.sweeps[contact.a].next_impact_time, state.motion.sweeps[contact.b].next_impact_time
        )
        if (
            impact.time > earliest
            or state.broad_phase.proxies[pair.a].constrained
            or state.broad_phase.proxies[pair.b].constrained
        ):
            continue
        resolve_impact(state, contact, impact.time)
        for body in (contact.a, contact.b):
            if state.motion.inverse_masses[body].linear > 0.0:
                state.motion.sweeps[body].next_impact_time, state.motion.sweeps[body].start_time = -1.0, impact.time
                state.motion.sweeps[body].check_tunneling = True
                state.continuous.hit_bodies[push(state.continuous.hit_bodies)] = body


@kernel
def resolve_impacts(state: State) -> None:
    rounds = spare = stamp = 0
    state.continuous.any_impact = len(state.continuous.impacts) > 0
    while len(state.continuous.impacts) and spare < SPARE_IMPACTS and not state.sleep.newly_woken:
        schedule_impacts(state)
        if rounds == 0 and len(state.continuous.impacts):
            resize(state.continuous.stamps, len(state.shapes))
            for index in range(len(state.continuous.stamps)):
                state.continuous.stamps[index] = 0
            for index in range(1, len(state.broad_phase.pairs)):
                if state.broad_phase.pairs[index].contact != FILTERED_OUT:
                    chain_pair(state, index)
        fire_earliest(state)
        if len(state.continuous.hit_bodies) == 0:
            return
        for body in state.continuous.hit_bodies:
            stamp = update_contacts_of(state, body, stamp)
        rounds += 1
        if rounds >= IMPACT_ROUNDS:
            spare += len(state.continuous.hit_bodies) + len(state.continuous.impacts) // 16
