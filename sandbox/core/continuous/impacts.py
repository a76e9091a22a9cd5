"""The time-of-impact pass, which resolves hard hits in the order of their times, before the substeps run.

The pass makes bounces exact and lets a Newton's cradle work. It also keeps fast bodies from sinking into the stiff
contacts, which would throw them back. Each round finds the time of impact of every candidate pair, resolves the impacts
that are the earliest for both their bodies, and recomputes the contacts of those bodies along their new paths.

No body is advanced to its time of impact. Instead, a body whose velocity changes by Δv at time t is displaced by -Δv·t.
Moving at its new velocity for the whole step then brings it to the right place.

The pass treats every body as a free mass, and skips a body whose proxy is `constrained`. That includes every
jointed body. `dim2.solver.jointed_restitution` and `dim3.solver.jointed_impacts` make those bounce.
"""

import math

from sandbox.core.contacts.axes import Axis, apply_impulse, normal_axis, relative_motion
from sandbox.core.contacts.timing import bounce_threshold, time_of_impact
from sandbox.core.continuous.candidates import SKIM_SPEED, impact_speed
from sandbox.core.continuous.effort import spend_effort
from sandbox.core.state.collision import FILTERED_OUT
from sandbox.core.state.state import State
from sandbox.core.state.tables import Contact
from sandbox.jit import hook, inline, kernel, maximum, minimum, push, resize

IMPACT_ROUNDS = 16
"""The number of rounds that the pass may always take, however many impacts they resolve."""
EXTRA_IMPACTS = 512
"""The budget of impacts after `IMPACT_ROUNDS`, which is enough for a long cradle and cheap in a collapsing pile.

The contact solver stops whatever is left over, without a bounce.
"""


@hook
def resolve_impact(state: State, contact: Contact, time: float) -> None:
    """Apply the impulses of one impact: the normal impulse, including restitution, and Coulomb friction."""


@hook
def update_contacts_of(state: State, body: int, stamp: int) -> int:
    """Recompute a body's contacts along its new path after an impact, and return the last stamp used."""
    raise NotImplementedError


@kernel
def apply_impulse_at(state: State, axis: Axis, impulse: float, time: float) -> None:
    """Apply an impulse along an axis as if it acted at `time` within the step, and update both sweeps."""
    motion, masses = state.motion, state.motion.inverse_masses
    apply_impulse(motion.velocities, masses, axis, impulse)
    apply_impulse(motion.delta_positions, masses, axis, -impulse * time)
    motion.sweeps[axis.a].velocity -= axis.direction * (impulse * masses[axis.a].linear)
    motion.sweeps[axis.b].velocity += axis.direction * (impulse * masses[axis.b].linear)


@inline
def link_pair(state: State, index: int) -> None:
    """Put a pair at the head of the linked list of pairs of each of its two bodies."""
    pair, proxies = state.broad_phase.pairs[index], state.broad_phase.proxies
    sweep_a, sweep_b = state.motion.sweeps[proxies[pair.a].body], state.motion.sweeps[proxies[pair.b].body]
    pair.next_a, sweep_a.first_pair = sweep_a.first_pair, index
    pair.next_b, sweep_b.first_pair = sweep_b.first_pair, index


@inline
def next_pair(state: State, index: int, body: int) -> int:
    """Return the pair that follows pair `index` in a body's linked list, or 0 at the end."""
    spend_effort(state)
    pair = state.broad_phase.pairs[index]
    return pair.next_a if state.broad_phase.proxies[pair.a].body == body else pair.next_b


@inline
def free_fall_speed(state: State, contact: Contact) -> float:
    """Return the approach speed that the forces on two bodies give a contact in a whole step, if no constraint acts.

    The pass predicts that fall even for a body that slides on a floor. So a slower touch is no skim: resolving it would
    put the body where it would have fallen to, inside the floor.
    """
    return -relative_motion(state.motion.velocity_increments, normal_axis(contact, 0)) * (state.substeps + 0.5)


@kernel
def schedule_impacts(state: State) -> None:
    """Find each candidate's time of impact, drop the candidates with none, and note each body's earliest time."""
    pairs, proxies, contacts = state.broad_phase.pairs, state.broad_phase.proxies, state.narrow_phase.contacts
    impacts, sweeps, kept = state.continuous.impacts, state.motion.sweeps, 0
    for candidate in impacts:
        pair = pairs[candidate.pair]
        contact = contacts[pair.contact]
        bounce_speed = bounce_threshold(state, contact) if contact.restitution > 0.0 else math.inf
        threshold = impact_speed(state, proxies[pair.a], proxies[pair.b])
        if threshold == SKIM_SPEED:
            threshold = maximum(free_fall_speed(state, contact), threshold)
        time, speed, _ = time_of_impact(state, contact, minimum(threshold, bounce_speed))
        if time < math.inf and speed < bounce_speed:
            contact.restitution = 0.0
        pair.toi_candidate = time < math.inf
        if pair.toi_candidate:
            impacts[kept].pair, impacts[kept].time = candidate.pair, time
            sweeps[contact.a].next_impact_time = sweeps[contact.b].next_impact_time = math.inf
            kept += 1
    resize(impacts, kept)
    for impact in impacts:
        contact = contacts[pairs[impact.pair].contact]
        for body in (contact.a, contact.b):
            if state.motion.inverse_masses[body].linear > 0.0:
                sweeps[body].next_impact_time = minimum(sweeps[body].next_impact_time, impact.time)


@kernel
def resolve_earliest(state: State) -> None:
    """Resolve each impact that is the earliest for both its bodies, and list those bodies in `hit_bodies`.

    An impact on a `constrained` body is never resolved, but still holds back the later impacts of its bodies.
    """
    proxies, sweeps, hit_bodies = state.broad_phase.proxies, state.motion.sweeps, state.continuous.hit_bodies
    resize(hit_bodies, 0)
    for impact in state.continuous.impacts:
        pair = state.broad_phase.pairs[impact.pair]
        contact = state.narrow_phase.contacts[pair.contact]
        earliest = minimum(sweeps[contact.a].next_impact_time, sweeps[contact.b].next_impact_time)
        if impact.time > earliest or proxies[pair.a].constrained or proxies[pair.b].constrained:
            continue
        resolve_impact(state, contact, impact.time)
        for body in (contact.a, contact.b):
            if state.motion.inverse_masses[body].linear > 0.0:
                sweeps[body].next_impact_time = -1.0  # The body takes no other impact in this round.
                sweeps[body].start_time, sweeps[body].check_tunneling = impact.time, True
                hit_bodies[push(hit_bodies)] = body


@kernel
def resolve_impacts(state: State) -> None:
    """Run rounds of impacts until none can be resolved, the budget is spent, or a sleeping island wakes."""
    continuous, impacts, pairs = state.continuous, state.continuous.impacts, state.broad_phase.pairs
    rounds = extra = stamp = 0
    continuous.any_impact = len(impacts) > 0
    while len(impacts) and extra < EXTRA_IMPACTS and not state.sleep.newly_woken:
        schedule_impacts(state)
        if rounds == 0 and len(impacts):
            resize(continuous.stamps, len(state.shapes))
            for index in range(len(continuous.stamps)):
                continuous.stamps[index] = 0
            for index in range(1, len(pairs)):
                if pairs[index].contact != FILTERED_OUT:
                    link_pair(state, index)
        resolve_earliest(state)
        if len(continuous.hit_bodies) == 0:
            return
        for body in continuous.hit_bodies:
            stamp = update_contacts_of(state, body, stamp)
        rounds += 1
        if rounds >= IMPACT_ROUNDS:
            extra += len(continuous.hit_bodies) + len(impacts) // 16
