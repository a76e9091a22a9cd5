"""Choosing the contacts that join the direct solve.

An iterated contact is only as stiff as its lighter body is heavy. That fails where a light body is caught
between a heavy one and something that will not give: a rope between its load and a peg, a hammock under a
crate, a pebble under a boulder. Piles of like bodies have no such contacts.
"""

from sandbox.core.constants import (
    HEAVY_RATIO,
    MOST_PRESSES,
    MOST_TENSION_BURDEN,
    PRESS_GIVE,
    PRESSES_PER_BODY,
    TANGLE_DEPTH,
)
from sandbox.core.records import PRESSED, Contact
from sandbox.core.solve.joints.ordering import LOW_HALF, heap_pop, heap_push
from sandbox.core.solve.joints.records import FLAT, ROUND, Press
from sandbox.core.state import State
from sandbox.core.vectors import clamp, direction, length, perpendicular
from sandbox.jit import copy, inline, kernel, maximum, minimum, push, resize, vec

BURDENED, GROUNDED = 1, 2
"""A free body that something heavy touches; and one that also touches scenery."""


@inline
def lighter_first(state: State, contact: Contact) -> tuple[int, int]:
    masses = state.inverse_masses
    return (contact.a, contact.b) if masses[contact.a].linear >= masses[contact.b].linear else (contact.b, contact.a)


@inline
def pull_on(state: State, index: int) -> float:
    """The force from a body's joints. Along a rope the links cancel, and press it only as much as it bends."""
    node, body, pull, rest = state.nodes[index], state.bodies[index], vec(0.0, 0.0), 0.0
    for place in range(node.first, node.first + min(node.count, 4)):
        joint = state.joints[state.incident[place]]
        if joint.width > 0.0:
            offset = state.bodies[joint.a + joint.b - index].position - body.position
            pull += direction(offset, length(offset)) * joint.load
        else:
            rest = maximum(joint.load, rest)
    return maximum(length(pull), rest)


@kernel
def burden_of(state: State, light: int, other: int) -> float:
    """The mass that may bear on a body's contact with another: that one's, or what its own joints hold.

    The joints count only against what cannot simply get out of the way: scenery, or part of a machine.
    """
    inverse, node = state.inverse_masses[other].linear, state.nodes[light]
    burden = 1.0 / inverse if inverse > 0.0 else 0.0
    is_held = inverse == 0.0 or (state.nodes[other].count > 0 and not state.bodies[other].family)
    if is_held and state.islands[node.island].is_direct:
        burden = maximum(state.islands[node.island].heaviest, burden)
        weight = 0.1 * pull_on(state, light)  # As on Earth.
        burden = maximum(minimum(weight, MOST_TENSION_BURDEN * state.bodies[light].mass), burden)
    return burden


@inline
def nominate(state: State, index: int) -> None:
    """The nearest come first."""
    heap_push(state.heap, int(clamp(state.contacts[index].gap + 1.0, 0.0, 1e3) * 1e5) << 32 | index)


@kernel
def find_tangles(state: State) -> None:
    """An island that is deep inside something else was made there. Rigid contacts would burst it; soft ones free it."""
    for island in state.islands:
        island.is_tangled = False
    for index in range(state.first_live, len(state.contacts) if len(state.islands) > 1 else 0):
        contact = state.contacts[index]
        if contact.points > 0 and contact.gap < 0.0:
            light, other = lighter_first(state, contact)
            is_fabric = state.bodies[other].family != 0
            is_deep = -contact.gap > state.bodies[light].extent * (TANGLE_DEPTH if is_fabric else 1.0)
            if is_deep and (is_fabric or state.inverse_masses[other].linear > 0.0):
                state.islands[state.nodes[light].island].is_tangled = True


@kernel
def nominate_contacts(state: State) -> None:
    masses, marks, any_burdened = state.inverse_masses, state.marks, False
    resize(state.heap, 0)
    resize(state.found, 0)
    for index in range(state.first_live, len(state.contacts)):
        contact = state.contacts[index]
        light, other = lighter_first(state, contact)
        if contact.points == 0 or contact.rolling > 0.0 or masses[light].linear == 0.0:
            continue
        if contact.restitution > 0.0 and contact.force + contact.second_force == 0.0:  # It may be about to bounce.
            continue
        island = state.islands[state.nodes[light].island]
        if island.is_direct:
            if not island.is_tangled and burden_of(state, light, other) * masses[light].linear > HEAVY_RATIO:
                nominate(state, index)
        elif masses[light].linear > HEAVY_RATIO * masses[other].linear and not contact.strand:
            state.found[push(state.found)] = index
            if masses[other].linear > 0.0:
                marks[light], any_burdened = BURDENED, True
    for index in state.found:
        light, other = lighter_first(state, state.contacts[index])
        if marks[light] and masses[other].linear == 0.0:
            marks[light] = GROUNDED
    for place in range(len(state.found) if any_burdened else 0):
        if marks[lighter_first(state, state.contacts[state.found[place]])[0]] == GROUNDED:
            nominate(state, state.found[place])


@inline
def weigh_press(state: State, press: Press) -> None:
    light, other = lighter_first(state, state.contacts[press.contact])
    masses = state.inverse_masses
    press.compliance = PRESS_GIVE / maximum(burden_of(state, light, other), 1.0 / masses[light].linear)
    press.movable = (
        (masses[press.a].linear > 0.0) + 2 * (masses[press.b].linear > 0.0) + 4 * (masses[press.c].linear > 0.0)
    )


@kernel
def press_contact(state: State, index: int) -> None:
    contact = state.contacts[index]
    a, b = state.proxies[contact.shape_a], state.proxies[contact.shape_b]
    contact.strand = PRESSED
    for point in range(contact.points):
        press, sideways = state.presses[push(state.presses)], perpendicular(contact.normal) * (contact.span * point)
        press.contact, press.point, press.has_partner = index, point, point + 1 < contact.points
        press.a, press.b, press.form = contact.a, contact.b, FLAT if a.sides else ROUND
        press.arm_a, press.arm_b = (contact.arm_a + sideways, contact.arm_b + sideways) if a.sides else (a.arm, b.arm)
        press.radius_a, press.radius_b = a.radius, b.radius
        weigh_press(state, press)


@kernel
def choose_presses(state: State) -> None:
    """Fill `state.presses`: first the heavy ones, then what is left of those on links."""
    resize(state.presses, 0)
    state.heavy_presses = 0
    if len(state.islands) == 1 and state.most_inverse_mass <= HEAVY_RATIO * state.least_inverse_mass:
        return
    if len(state.contacts) == state.first_live:
        return
    resize(state.marks, len(state.bodies))
    counts = state.marks
    for index in range(len(counts)):
        counts[index] = 0
    find_tangles(state)
    nominate_contacts(state)
    resize(state.chosen, len(state.contacts) if len(state.heap) else 0)
    for index in range(len(state.chosen)):
        state.chosen[index] = False
    for index in range(len(counts)):
        counts[index] = 0
    for _ in range(min(len(state.heap), MOST_PRESSES)):
        index = heap_pop(state.heap) & LOW_HALF
        a, b = state.contacts[index].a, state.contacts[index].b
        if max(counts[a], counts[b]) < PRESSES_PER_BODY:
            state.chosen[index] = True
            counts[a] += state.inverse_masses[a].linear > 0.0
            counts[b] += state.inverse_masses[b].linear > 0.0

    # In the contacts' own order, which changes less from step to step than their gaps do.
    for index, chosen in enumerate(state.chosen):
        if chosen and not state.contacts[index].strand:
            press_contact(state, index)
    for heavy in (True, False):
        for press in state.strand_presses:
            if (len(state.chosen) > 0 and state.chosen[press.contact]) == heavy:
                weigh_press(state, press)
                copy(state.presses[push(state.presses)], press)
        if heavy:
            state.heavy_presses = len(state.presses)
