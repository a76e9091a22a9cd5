"""Deciding how each joint is solved. The plan is made again only after an edit that can outdate it.

Joints that are connected through dynamic bodies form an island. An island is solved exactly, unless
that would cost too much; then it is iterated, as the links of cloth always are.
"""

import math

from sandbox.core.motion import is_zero, pivot_of
from sandbox.core.records import DYNAMIC, EXEMPTION, ROD, SPRING, Joint
from sandbox.core.solve.grabs import lend_mass
from sandbox.core.solve.joints.kinds import has_second_block
from sandbox.core.solve.joints.laws import strength_of
from sandbox.core.solve.joints.ordering import lay_out_matrix, list_updates, order_candidates
from sandbox.core.solve.joints.records import Island
from sandbox.core.solve.joints.springs import is_gentle, spring_constants
from sandbox.core.solve.patches import WAITING, pack_links
from sandbox.core.solve.tethers import add_tethers
from sandbox.core.state import State
from sandbox.core.vectors import length
from sandbox.jit import clear, inline, kernel, push, resize

UNPLACED, ABSENT = -1, -3
"""In `State.candidate_of`: a joint that is not solved directly, and a row that is free or has just snapped."""


@kernel
def list_incident_joints(state: State) -> None:
    """Give each body's node the list of its joints."""
    nodes = state.nodes
    for node in nodes:
        clear(node)
    resize(state.candidate_of, len(state.joints))
    for index, joint in enumerate(state.joints):
        state.candidate_of[index] = UNPLACED if joint.kind else ABSENT
    for snap in state.snaps:
        state.candidate_of[snap.joint] = ABSENT
    for index, joint in enumerate(state.joints):
        if state.candidate_of[index] != ABSENT:
            nodes[joint.a].count += 1
            nodes[joint.b].count += 1
    total = 0
    for node in nodes:
        total += node.count
        node.first = total
    resize(state.incident, total)
    for index in range(len(state.joints) - 1, -1, -1):
        joint = state.joints[index]
        if state.candidate_of[index] != ABSENT:
            for body in (joint.a, joint.b):
                nodes[body].first -= 1
                state.incident[nodes[body].first] = index


@kernel
def flood_island(state: State, seed: int, number: int) -> None:
    """Collect the dynamic bodies joined to `seed`, their joints, and the pins of any cloth among them."""
    island, bodies = state.islands[number], state.island_bodies
    resize(bodies, 1)
    resize(state.island_joints, 0)
    bodies[0], state.nodes[seed].island = seed, number
    island.first_pin = len(state.pins)
    visited = 0
    while visited < len(bodies):
        body = bodies[visited]
        visited += 1
        island.mass += state.bodies[body].mass
        for place in range(state.nodes[body].first, state.nodes[body].first + state.nodes[body].count):
            joint = state.joints[state.incident[place]]
            if joint.kind == EXEMPTION:
                continue
            island.can_break |= joint.break_force < math.inf
            island.can_tear |= joint.break_force < math.inf and joint.fabric
            other = joint.a + joint.b - body
            dynamic = state.bodies[other].kind == DYNAMIC
            if body == joint.a or not dynamic:
                state.island_joints[push(state.island_joints)] = state.incident[place]
            if state.nodes[other].island != number and (dynamic or joint.fabric):
                state.nodes[other].island = number
                found = bodies if dynamic else state.pins
                found[push(found)] = other
    island.end_pin = len(state.pins)


@inline
def is_plain_spring(state: State, index: int) -> bool:
    """Whether a joint is nothing but a force."""
    joint = state.joints[index]
    return joint.kind == SPRING and joint.high == math.inf and joint.low <= 0.0 and is_gentle(state, index)


@inline
def fits_a_lane(state: State, joint: Joint) -> bool:
    """Whether a joint is a rigid or slack link between two centres."""
    return (
        joint.kind == ROD
        and (joint.low <= 0.0 or joint.low == joint.high)
        and strength_of(joint) == 0.0
        and is_zero(joint.anchor_a - pivot_of(state.bodies[joint.a]))
        and is_zero(joint.anchor_b - pivot_of(state.bodies[joint.b]))
    )


@kernel
def member_for(state: State, index: int) -> int:
    """A dynamic body has one member. Any other gets a new one each time, as it couples nothing."""
    node, body = state.nodes[index], state.bodies[index]
    if node.member:
        return node.member
    number = push(state.members)
    member = state.members[number]
    member.body, member.local_center = index, pivot_of(body)
    member.inverse_mass = state.inverse_masses[index].linear
    member.own_inverse_inertia = state.inverse_masses[index].angular
    if body.kind == DYNAMIC:
        node.member = number
    return number


@kernel
def add_block(state: State, index: int, is_second: bool) -> None:
    joint, block = state.joints[index], state.blocks[push(state.blocks)]
    block.joint, block.kind, block.is_second = index, joint.kind, is_second
    if joint.stiffness > 0.0 or joint.damping > 0.0:
        block.stiffness, block.damping = spring_constants(state, index)
        block.gentle = is_gentle(state, index)
        state.has_gentle_springs |= block.gentle
    block.a, block.b = member_for(state, joint.a), member_for(state, joint.b)
    block.arm_a = length(joint.anchor_a - state.members[block.a].local_center)
    block.arm_b = length(joint.anchor_b - state.members[block.b].local_center)


@kernel
def plan_island(state: State, island: Island) -> None:
    """Turn `state.island_joints` into blocks, or leave them waiting for the link lanes."""
    resize(state.candidates, 0)
    for index in state.island_joints:
        joint = state.joints[index]
        if not joint.fabric and not is_plain_spring(state, index):
            state.candidate_of[index] = len(state.candidates)
            for part in range(1 + has_second_block(joint)):
                candidate = state.candidates[push(state.candidates)]
                candidate.joint, candidate.is_second, candidate.rank = index, part == 1, -1

    island.first_member, island.first_block = len(state.members), len(state.blocks)
    direct = order_candidates(state)
    if direct:
        for number in state.order:
            add_block(state, state.candidates[number].joint, state.candidates[number].is_second)
        lay_out_matrix(state, island)
    island.first_iterated = len(state.blocks)
    list_updates(state, island)

    for index in state.island_joints:
        joint = state.joints[index]
        if not (direct and state.candidate_of[index] >= 0) and not is_plain_spring(state, index):
            if fits_a_lane(state, joint):
                state.candidate_of[index] = WAITING
            else:
                if has_second_block(joint):  # First, so that the bodies' being held together has the last word.
                    add_block(state, index, True)
                add_block(state, index, False)
    island.first_spring = len(state.blocks)
    for index in state.island_joints:
        if is_plain_spring(state, index):
            add_block(state, index, False)
    island.end_block, island.end_member = len(state.blocks), len(state.members)


@kernel
def plan_joints(state: State) -> None:
    known = len(state.nodes)
    resize(state.nodes, len(state.bodies))
    if state.planned:
        for index in range(known, len(state.nodes)):
            clear(state.nodes[index])
        return

    list_incident_joints(state)
    state.has_gentle_springs = False
    resize(state.islands, 0)
    resize(state.members, 0)
    resize(state.blocks, 0)
    resize(state.matrix, 0)
    resize(state.updates, 0)
    resize(state.pins, 0)
    resize(state.tethers, 0)
    push(state.islands)  # As in the tables, 0 means none.
    push(state.members)
    for index, node in enumerate(state.nodes):
        if node.count and not node.island and state.bodies[index].kind == DYNAMIC and state.moving[index]:
            number = push(state.islands)
            island = state.islands[number]
            flood_island(state, index, number)
            add_tethers(state, island, 0)
            for grab in state.grabs:
                if state.nodes[grab.body].island == number and state.bodies[grab.body].kind == DYNAMIC:
                    lend_mass(state, grab.body)
                    add_tethers(state, island, grab.body)
            plan_island(state, island)
    pack_links(state)
    state.planned = True
