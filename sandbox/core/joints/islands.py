"""Deciding how each joint is solved. This is done again only after an edit that can outdate it.

Joints that are connected through dynamic bodies form an island. It is solved exactly, unless that would
cost too much; then it is iterated, in lanes where it can be.
"""

import math

from sandbox.core.bodies.motion import is_zero, pivot_of
from sandbox.core.constants import FREE_UPDATES, MAX_DIRECT_FABRIC, UPDATES_PER_JOINT
from sandbox.core.dim2.joints.kinds import has_second_block
from sandbox.core.dim2.solver.hinge_lanes import pack_hinges
from sandbox.core.dim2.solver.mouse import lend_mass
from sandbox.core.fabric.patches import pack_links
from sandbox.core.fabric.tethers import add_tethers
from sandbox.core.joints.ordering import add_nodes, order_nodes
from sandbox.core.joints.row_bounds import max_motor_force_of
from sandbox.core.solver.coloring import movable
from sandbox.core.solver.springs import can_be_explicit
from sandbox.core.state.joints import ABSENT, DIRECT, EXPLICIT, HINGE_LANE, IDLE, ITERATED, LINK_CANDIDATE, JointIsland
from sandbox.core.state.state import State
from sandbox.core.state.tables import BEND, DYNAMIC, FILTER_JOINT, HINGE, ROD, SPRING, Joint
from sandbox.jit import clear, inline, kernel, maximum, push, resize


@kernel
def list_incident_joints(state: State) -> None:
    """Give each body's node the list of its joints."""
    nodes, methods = state.nodes, state.methods
    for node in nodes:
        clear(node)
    resize(methods, len(state.joints))
    resize(state.strands, 0)
    for index, joint in enumerate(state.joints):
        methods[index] = IDLE if joint.kind else ABSENT
    for snap in state.snaps:
        methods[snap.joint] = ABSENT
    for index, joint in enumerate(state.joints):
        if methods[index] != ABSENT:
            nodes[joint.a].count += 1
            nodes[joint.b].count += 1
            nodes[joint.c].count += joint.c != 0
            if joint.width > 0.0:
                state.strands[push(state.strands)] = index
    total = 0
    for node in nodes:
        total += node.count
        node.first = total
    resize(state.incident, total)
    for index in range(len(state.joints) - 1, -1, -1):
        joint = state.joints[index]
        if methods[index] != ABSENT:
            for end, body in enumerate((joint.a, joint.b, joint.c)):
                if body or end < 2:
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
        island.heaviest = maximum(state.bodies[body].mass, island.heaviest)
        for place in range(state.nodes[body].first, state.nodes[body].first + state.nodes[body].count):
            joint = state.joints[state.incident[place]]
            if joint.kind == BEND and body == (movable(state, joint.a) or movable(state, joint.b) or joint.c):
                state.island_joints[push(state.island_joints)] = state.incident[place]
            if joint.kind >= FILTER_JOINT:  # A bend's particles are also linked.
                continue
            state.can_break |= joint.break_force < math.inf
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
def is_bare_spring(joint: Joint) -> bool:
    return joint.kind == SPRING and joint.high == math.inf and joint.low <= 0.0


@inline
def fits_a_lane(state: State, joint: Joint) -> bool:
    """Whether a joint is a link between two centres that is rigid, slack, or a spring of some fabric."""
    is_bare_rod = (
        joint.kind == ROD and (joint.low <= 0.0 or joint.low == joint.high) and max_motor_force_of(joint) == 0.0
    )
    return (
        (is_bare_rod or (joint.fabric and is_bare_spring(joint)))
        and is_zero(joint.anchor_a - pivot_of(state.bodies[joint.a]))
        and is_zero(joint.anchor_b - pivot_of(state.bodies[joint.b]))
    )


@kernel
def try_directly(state: State, with_fabric: bool) -> bool:
    """Mark the island's joints as `DIRECT`, if that is within budget. A fabric's springs never are."""
    resize(state.ties, 0)
    for index in state.island_joints:
        joint = state.joints[index]
        if state.methods[index] != EXPLICIT and (not joint.fabric or (with_fabric and joint.kind != SPRING)):
            add_nodes(state, state.ties, index)
    if with_fabric and len(state.ties) > MAX_DIRECT_FABRIC:
        return False
    if not order_nodes(state, max(UPDATES_PER_JOINT * len(state.ties), FREE_UPDATES)):
        return False
    for tie in state.ties:
        state.methods[tie.joint] = DIRECT
    return True


@kernel
def choose_methods(state: State, island: JointIsland) -> None:
    has_fabric = False
    for index in state.island_joints:
        joint = state.joints[index]
        has_fabric |= joint.fabric
        if is_bare_spring(joint) and not joint.fabric and can_be_explicit(state, index):
            state.methods[index] = EXPLICIT
        elif joint.kind == HINGE and not has_second_block(joint) and joint.break_force == math.inf:
            state.methods[index] = HINGE_LANE
        else:
            state.methods[index] = LINK_CANDIDATE if fits_a_lane(state, joint) else ITERATED
    island.is_direct = try_directly(state, has_fabric)
    if has_fabric and not island.is_direct:
        try_directly(state, False)


@kernel
def update_joint_islands(state: State) -> None:
    known = len(state.nodes)
    resize(state.nodes, len(state.bodies))
    if state.planned:
        for index in range(known, len(state.nodes)):
            clear(state.nodes[index])
        return

    list_incident_joints(state)
    state.can_break = state.assembled = False
    resize(state.islands, 0)
    resize(state.pins, 0)
    resize(state.tethers, 0)
    push(state.islands)  # As in the tables, 0 means none.
    for index, node in enumerate(state.nodes):
        if node.count and not node.island and state.bodies[index].kind == DYNAMIC and state.moving[index]:
            number = push(state.islands)
            island = state.islands[number]
            flood_island(state, index, number)
            for grab in state.grabs:
                if state.nodes[grab.body].island == number and state.bodies[grab.body].kind == DYNAMIC:
                    lend_mass(state, grab.body)
            choose_methods(state, island)
            add_tethers(state, number)
    pack_links(state)
    pack_hinges(state)
    state.planned = True
