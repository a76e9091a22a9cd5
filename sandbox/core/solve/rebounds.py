"""Bounces of jointed bodies, which the impact pass leaves alone.

The substeps stop such a hit dead. Afterwards its points are driven apart at the speed that they
should rebound with, in turns with the joints, until both are satisfied.
"""

from sandbox.core.constants import BOUNCE_SPEED, FLAT_GAP
from sandbox.core.contact_rows import apply_impulse, normal_axis, relative, response
from sandbox.core.state import State
from sandbox.jit import kernel, maximum, push, resize, vec


@kernel
def note_rebounds(state: State) -> None:
    """Before the substeps, remember how fast each bouncy contact of a jointed body is closing."""
    resize(state.rebounds, 0)
    for impact in state.impacts:
        pair = state.pairs[impact.pair]
        contact = state.contacts[pair.contact]
        jointed = state.proxies[pair.a].jointed or state.proxies[pair.b].jointed
        if jointed and contact.points and contact.restitution > 0.0:
            first = -relative(state.velocities, normal_axis(contact, 0))
            second = -relative(state.velocities, normal_axis(contact, contact.points - 1))
            if maximum(first, second) > BOUNCE_SPEED:
                rebound = state.rebounds[push(state.rebounds)]
                rebound.contact = pair.contact
                rebound.speeds = vec(first, second) * contact.restitution


@kernel
def solve_rebounds(state: State) -> bool:
    """One pass over those of them that did touch. Returns whether another is needed."""
    unsettled = False
    for rebound in state.rebounds:
        contact = state.contacts[rebound.contact]
        first_gap = contact.gap + relative(state.shifts, normal_axis(contact, 0))
        second_gap = contact.second_gap + relative(state.shifts, normal_axis(contact, 1))
        for point in range(contact.points if contact.impulse > 0.0 else 0):
            if contact.points == 2 and (second_gap - first_gap if point else first_gap - second_gap) > FLAT_GAP:
                continue  # This corner did not land.
            axis = normal_axis(contact, point)
            wanted = rebound.speeds.y if point else rebound.speeds.x
            before = rebound.impulses.y if point else rebound.impulses.x
            gain = response(state.inverse_masses, axis, axis)
            change = maximum((wanted - relative(state.velocities, axis)) / gain, -before)
            apply_impulse(state.velocities, state.inverse_masses, axis, change)
            rebound.impulses += vec(0.0, change) if point else vec(change, 0.0)
            contact.impulse += change
            unsettled |= abs(change * gain) > 1e-3
    return unsettled
