"""Sorting iterated links into patches: squares of four particles and the four links around them.

    a - c
    |   |
    b - d

Fetching particles costs more than solving a link, and a patch fetches one a link instead of two.
A cloth falls into a chequerboard of patches. Links that close no square go two to a patch.
"""

import math
from typing import Any

from sandbox.core.solve.colouring import add_edge, assign_slots, movable
from sandbox.core.state import State
from sandbox.jit import clear, inline, kernel, lane, push, resize

WAITING, PLACED = -2, -1
"""In `State.candidate_of`: whether a link is still to be put in a patch."""
HUB = 16
"""Squares are not looked for at a body with more joints than this."""


@kernel
def waiting_link(state: State, body: int, place: int) -> tuple[int, int]:
    """A body's joint number `place`, and the body at its other end; zeros unless it is waiting."""
    index = state.incident[state.nodes[body].first + place]
    if state.candidate_of[index] != WAITING:
        return 0, 0
    return index, state.joints[index].a + state.joints[index].b - body


@inline
def joints_to_try(state: State, body: int) -> int:
    return state.nodes[body].count if state.nodes[body].count <= HUB else 0


@kernel
def close_square(state: State, ab: int) -> None:
    """Make a patch of a link and three other waiting ones, if they form a square."""
    a, b = state.joints[ab].a, state.joints[ab].b
    for first in range(joints_to_try(state, a)):
        ac, c = waiting_link(state, a, first)
        for second in range(joints_to_try(state, b) if ac and c != b else 0):
            bd, d = waiting_link(state, b, second)
            for third in range(joints_to_try(state, c) if bd and d != a else 0):
                cd, end = waiting_link(state, c, third)
                if cd and end == d:
                    patch = state.patches[push(state.patches)]
                    patch.a, patch.b, patch.c, patch.d = a, b, c, d
                    patch.ab, patch.cd, patch.ac, patch.bd = ab, cd, ac, bd
                    for index in (ab, cd, ac, bd):
                        state.candidate_of[index] = PLACED
                    return


@kernel
def find_patches(state: State) -> None:
    resize(state.patches, 0)
    for index in range(len(state.joints)):
        if state.candidate_of[index] == WAITING:
            close_square(state, index)
    half_full = -1
    for index, joint in enumerate(state.joints):
        if state.candidate_of[index] != WAITING:
            continue
        if half_full >= 0:
            patch = state.patches[half_full]
            if joint.a != patch.a and joint.a != patch.b and joint.b != patch.a and joint.b != patch.b:
                patch.c, patch.d, patch.cd, half_full = joint.a, joint.b, index, -1
                continue
        half_full = push(state.patches)
        patch = state.patches[half_full]
        patch.a, patch.b, patch.ab = joint.a, joint.b, index


@inline
def load_link(state: State, link: Any, index: int, place: int) -> None:
    if index:
        joint = state.joints[index]
        state.links_can_break |= joint.break_force < math.inf
        state.link_places[index] = place
        link.length, link.kept = joint.high, -joint.forces.x * state.h
        link.mass = 1.0 / (state.inverse_masses[joint.a].linear + state.inverse_masses[joint.b].linear)
        link.least = -math.inf if joint.low == joint.high else 0.0


@kernel
def pack_links(state: State) -> None:
    """Lay out the waiting links in lanes. This lasts as long as the plan does."""
    find_patches(state)
    state.links_can_break = False
    resize(state.edges, 0)
    for index, patch in enumerate(state.patches):
        add_edge(state, patch.a, patch.b, index)
        state.edges[index].c, state.edges[index].d = movable(state, patch.c), movable(state, patch.d)
    resize(state.links, assign_slots(state, False))
    for block in state.links:
        clear(block)
    resize(state.link_places, len(state.joints) if len(state.links) else 0)
    for index in range(len(state.link_places)):
        state.link_places[index] = -1
    masses = state.inverse_masses
    for edge in state.edges:
        patch = state.patches[edge.source]
        slot = lane(state.links, edge.slot)
        slot.a, slot.b, slot.c, slot.d = patch.a, patch.b, patch.c, patch.d
        slot.inverse_mass_a, slot.inverse_mass_b = masses[patch.a].linear, masses[patch.b].linear
        slot.inverse_mass_c, slot.inverse_mass_d = masses[patch.c].linear, masses[patch.d].linear
        load_link(state, slot.ab, patch.ab, 4 * edge.slot)
        load_link(state, slot.cd, patch.cd, 4 * edge.slot + 1)
        load_link(state, slot.ac, patch.ac, 4 * edge.slot + 2)
        load_link(state, slot.bd, patch.bd, 4 * edge.slot + 3)
