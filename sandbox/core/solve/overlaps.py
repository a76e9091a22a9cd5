"""Pushing deep overlap apart by moving the bodies, which leaves them no speed.

A soft contact undoes overlap with a speed that the relax pass takes back. In a group of bodies one pass takes back
only a part, so that speed is kept low, at `PUSH_OUT_SPEED`. Overlap that is too deep for it, and that no load
explains, is undone here after the substeps, as Box2D version 2 does. Bodies that were made inside each other have it.
Jointed bodies are not moved, as that would open their joints.
"""

import math

from sandbox.core.constants import (
    CROWDED_CONTACTS,
    DEEP_OVERLAP,
    MOST_BIAS,
    SEPARATION_PASSES,
    SEPARATION_SPEED,
    SWEEP_TOLERANCE,
)
from sandbox.core.contact_rows import Axis, normal_axis, relative
from sandbox.core.motion import center_of
from sandbox.core.records import CROWDED, Contact
from sandbox.core.solve.records import Correction
from sandbox.core.solve.softness import contact_softness
from sandbox.core.state import State
from sandbox.core.vectors import direction, dot, length
from sandbox.jit import Vec, clear, inline, kernel, maximum, minimum, push, resize, vec

GOLDEN_ANGLE = math.pi * (3.0 - math.sqrt(5.0))


@inline
def depth_of(contact: Contact) -> float:
    return -(minimum(contact.gap, contact.second_gap) if contact.points == 2 else contact.gap)


@inline
def is_between_free_bodies(state: State, contact: Contact) -> bool:
    return not (state.proxies[contact.shape_a].jointed | state.proxies[contact.shape_b].jointed or contact.strand > 0)


@kernel
def find_overlaps(state: State) -> None:
    """List the deep contacts, and keep all but a few for each body from the substeps.

    Bodies that are made on one spot all touch each other, and solving so many contacts would take seconds.
    """
    resize(state.overlaps, 0)
    for index in range(state.first_live, len(state.contacts)):
        if state.contacts[index].points and depth_of(state.contacts[index]) > DEEP_OVERLAP:
            state.overlaps[push(state.overlaps)] = index
    resize(state.corrections, len(state.bodies) if len(state.overlaps) else 0)
    for correction in state.corrections:
        clear(correction)
    for index in state.overlaps:
        contact = state.contacts[index]
        a, b = state.corrections[contact.a], state.corrections[contact.b]
        if state.proxies[contact.shape_a].dynamic and state.proxies[contact.shape_b].dynamic and not contact.strand:
            if max(a.deep_contacts, b.deep_contacts) < CROWDED_CONTACTS:
                a.deep_contacts, b.deep_contacts = a.deep_contacts + 1, b.deep_contacts + 1
            else:
                contact.strand, contact.force, contact.second_force, contact.friction_force = CROWDED, 0.0, 0.0, 0.0


@inline
def unexplained_depth(state: State, contact: Contact) -> float:
    """Return how much deeper a contact began the step than its load and `DEEP_OVERLAP` account for."""
    rate, give = contact_softness(state.h, True)
    mobility = state.inverse_masses[contact.a].linear + state.inverse_masses[contact.b].linear
    bias = give * mobility * (contact.force + contact.second_force) * state.h
    return depth_of(contact) - DEEP_OVERLAP - bias / rate if bias < 0.5 * MOST_BIAS else 0.0


@inline
def scatter_of(body: int) -> Vec:
    """Return a place for a body among others on the same spot. The places are spread like a sunflower's seeds."""
    angle = GOLDEN_ANGLE * body
    return vec(math.cos(angle), math.sin(angle)) * math.sqrt(body)


@kernel
def add_separation(state: State, contact: Contact, excess: float) -> None:
    """Ask that a contact's points open by up to `excess`, and in any case do not close into overlap."""
    offset = center_of(state, contact.b) - center_of(state, contact.a)
    is_same_spot = excess > 0.0 and dot(offset, offset) < 1e-12 and state.proxies[contact.shape_a].dynamic
    for point in range(1 if is_same_spot else contact.points):
        axis, separation = normal_axis(contact, point), state.separations[push(state.separations)]
        gap = (contact.second_gap if point else contact.gap) + relative(state.shifts, axis)
        opening = minimum(excess - depth_of(contact) - gap, minimum(excess, SEPARATION_SPEED * state.dt))
        separation.opening = opening if opening > 0.0 else minimum(-gap, 0.0)
        separation.a, separation.b = contact.a, contact.b
        separation.direction, separation.lever_a, separation.lever_b = axis.direction, axis.lever_a, axis.lever_b
        if is_same_spot:  # With one normal for all, they would form a column.
            apart = scatter_of(contact.b) - scatter_of(contact.a)
            separation.direction, separation.lever_a, separation.lever_b = direction(apart, length(apart)), 0.0, 0.0


@inline
def moved_along(correction: Correction, axis: Axis, lever: float) -> float:
    return dot(axis.direction, correction.linear) + lever * correction.angular


@kernel
def solve_separations(state: State) -> None:
    for _ in range(SEPARATION_PASSES):
        for row in state.separations:
            axis = Axis(row.a, row.b, row.direction, row.lever_a, row.lever_b, 0.0)
            a, b = state.corrections[row.a], state.corrections[row.b]
            missing = row.opening - moved_along(b, axis, row.lever_b) + moved_along(a, axis, row.lever_a)
            response = (a.inverse_mass + b.inverse_mass) * dot(row.direction, row.direction)
            response += a.inverse_inertia * row.lever_a**2 + b.inverse_inertia * row.lever_b**2
            impulse = maximum(missing / maximum(response, 1e-30), -row.impulse)
            row.impulse += impulse
            a.linear -= row.direction * (impulse * a.inverse_mass)
            a.angular -= row.lever_a * impulse * a.inverse_inertia
            b.linear += row.direction * (impulse * b.inverse_mass)
            b.angular += row.lever_b * impulse * b.inverse_inertia


@kernel
def separate_overlaps(state: State) -> None:
    """Move the bodies of deep contacts apart, without pushing them into their other neighbours."""
    corrections, any_deep = state.corrections, False
    for index in state.overlaps:
        contact = state.contacts[index]
        if is_between_free_bodies(state, contact) and unexplained_depth(state, contact) > SWEEP_TOLERANCE:
            any_deep = True
            for body in (contact.a, contact.b):
                corrections[body].inverse_mass = state.inverse_masses[body].linear
                corrections[body].inverse_inertia = state.inverse_masses[body].angular
    if not any_deep:
        return
    resize(state.separations, 0)
    for index in range(state.first_live, len(state.contacts)):
        contact = state.contacts[index]
        is_moved = corrections[contact.a].inverse_mass + corrections[contact.b].inverse_mass > 0.0
        if is_moved and contact.points and contact.strand <= 0:
            add_separation(state, contact, unexplained_depth(state, contact) * is_between_free_bodies(state, contact))
    solve_separations(state)
    most = 2.0 * SEPARATION_SPEED * state.dt
    for body, correction in enumerate(corrections):
        if correction.inverse_mass > 0.0:
            size = length(correction.linear) + abs(correction.angular) * state.bodies[body].extent
            share = most / maximum(size, most)
            state.shifts[body].linear += correction.linear * share
            state.shifts[body].angular += correction.angular * share
            state.paths[body].guarded = True
