"""Packing the iterated links into patches, and the patches into SIMD lanes.

A patch is a square of four particles, with the four links around it:

    a - c
    |   |
    b - d

Fetching a particle costs more than solving a link. A patch fetches one particle for each link, where a lone link would
fetch two. A cloth divides into a chequerboard of patches. Links that close no square go two to a patch, as ab and cd.
"""

import math
from typing import Any

from sandbox.core.solver.coloring import add_edge, assign_slots, movable
from sandbox.core.solver.softness import stable_spring
from sandbox.core.solver.springs import spring_constants
from sandbox.core.state.joints import IN_LANE, LINK_CANDIDATE
from sandbox.core.state.state import State
from sandbox.core.state.tables import SPRING
from sandbox.jit import clear, inline, kernel, lane, push, resize

MAX_SEARCHED_JOINTS = 16
"""The number of joints above which a body is not searched for squares, because the search takes cubic time."""


@kernel
def candidate_link(state: State, body: int, place: int) -> tuple[int, int]:
    """Return a body's joint number `place` and the body at its other end, or zeros unless it is a `LINK_CANDIDATE`."""
    index = state.joint_graph.incident[state.joint_graph.nodes[body].first + place]
    if state.joint_graph.methods[index] != LINK_CANDIDATE:
        return 0, 0
    return index, state.joints[index].a + state.joints[index].b - body


@inline
def searched_joint_count(state: State, body: int) -> int:
    """Return how many of a body's joints are searched for a square: all of them, or none if there are too many."""
    count = state.joint_graph.nodes[body].count
    return count if count <= MAX_SEARCHED_JOINTS else 0


@kernel
def close_square(state: State, ab: int) -> None:
    """Make a patch of link `ab` and three other candidate links, if any three form a square with it."""
    a, b = state.joints[ab].a, state.joints[ab].b
    for first in range(searched_joint_count(state, a)):
        ac, c = candidate_link(state, a, first)
        for second in range(searched_joint_count(state, b) if ac and c != b else 0):
            bd, d = candidate_link(state, b, second)
            for third in range(searched_joint_count(state, c) if bd and d != a else 0):
                cd, end = candidate_link(state, c, third)
                if cd and end == d:
                    patch = state.fabric.patches[push(state.fabric.patches)]
                    patch.a, patch.b, patch.c, patch.d = a, b, c, d
                    patch.ab, patch.cd, patch.ac, patch.bd = ab, cd, ac, bd
                    for index in (ab, cd, ac, bd):
                        state.joint_graph.methods[index] = IN_LANE
                    return


@kernel
def find_patches(state: State) -> None:
    """Put every candidate link into a patch: into a square if possible, and otherwise into a pair."""
    resize(state.fabric.patches, 0)
    for index in range(len(state.joints)):
        if state.joint_graph.methods[index] == LINK_CANDIDATE:
            close_square(state, index)
    half_full = -1  # This is the last patch that got a single link, while it has room for another.
    for index, joint in enumerate(state.joints):
        if state.joint_graph.methods[index] != LINK_CANDIDATE:
            continue
        if half_full >= 0:
            patch = state.fabric.patches[half_full]
            if joint.a != patch.a and joint.a != patch.b and joint.b != patch.a and joint.b != patch.b:
                patch.c, patch.d, patch.cd, half_full = joint.a, joint.b, index, -1
                continue
        half_full = push(state.fabric.patches)
        patch = state.fabric.patches[half_full]
        patch.a, patch.b, patch.ab = joint.a, joint.b, index


@inline
def load_link(state: State, link: Any, spring: Any, index: int, place: int) -> None:
    """Fill one side of a patch from joint `index`, unless `index` is 0.

    A spring that is too stiff to be iterated is treated as rigid. Any other spring gets the damping that keeps it
    stable.
    """
    if index == 0:
        return
    joint, h = state.joints[index], state.h
    state.fabric.link_slots[index] = place
    link.length, link.last_impulse = joint.rest, -joint.forces.x * h
    link.effective_mass = 1.0 / (
        state.motion.inverse_masses[joint.a].linear + state.motion.inverse_masses[joint.b].linear
    )
    link.min_impulse = 0.0 if (joint.pulls_only if joint.kind == SPRING else joint.low < joint.high) else -math.inf
    if joint.kind == SPRING:
        stiffness, damping = spring_constants(state, index)
        resistance, stiffness_fraction = stable_spring(stiffness, damping + h * stiffness, link.effective_mass, h)
        if stiffness_fraction == 1.0:
            spring.bias_rate, spring.compliance = stiffness / resistance, link.effective_mass / (h * resistance)
            state.fabric.has_elastic_links = True


@kernel
def pack_links(state: State) -> None:
    """Lay out the candidate links in SIMD lanes. The layout lasts until the joint graph is rebuilt.

    Graph colouring ensures that no two patches of a block have a movable body in common.
    """
    fabric, edges, inverse_masses = state.fabric, state.coloring.edges, state.motion.inverse_masses
    find_patches(state)
    fabric.has_elastic_links = False
    resize(edges, 0)
    for index, patch in enumerate(fabric.patches):
        add_edge(state, patch.a, patch.b, index)
        edges[index].c, edges[index].d = movable(state, patch.c), movable(state, patch.d)
    resize(fabric.links, assign_slots(state))
    resize(fabric.link_springs, len(fabric.links))
    for index, block in enumerate(fabric.links):
        clear(block)
        clear(fabric.link_springs[index])
    resize(fabric.link_slots, len(state.joints) if len(fabric.links) else 0)
    for index in range(len(fabric.link_slots)):
        fabric.link_slots[index] = -1
    for edge in edges:
        patch = fabric.patches[edge.source]
        slot, springs = lane(fabric.links, edge.slot), lane(fabric.link_springs, edge.slot)
        slot.a, slot.b, slot.c, slot.d = patch.a, patch.b, patch.c, patch.d
        slot.inverse_mass_a, slot.inverse_mass_b = inverse_masses[patch.a].linear, inverse_masses[patch.b].linear
        slot.inverse_mass_c, slot.inverse_mass_d = inverse_masses[patch.c].linear, inverse_masses[patch.d].linear
        load_link(state, slot.ab, springs.ab, patch.ab, 4 * edge.slot)
        load_link(state, slot.cd, springs.cd, patch.cd, 4 * edge.slot + 1)
        load_link(state, slot.ac, springs.ac, patch.ac, 4 * edge.slot + 2)
        load_link(state, slot.bd, springs.bd, patch.bd, 4 * edge.slot + 3)
