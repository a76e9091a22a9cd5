"""Deciding how each joint is solved. This is done again only after an edit that can outdate it.

Joints that are connected through dynamic bodies form an island. It is solved exactly, unless that would
cost too much; then it is iterated, in lanes where it can be.
"""

import math

from sandbox.core.base.vectors import is_zero
from sandbox.core.bodies.motion import pivot_of
from sandbox.core.fabric.patches import pack_links
from sandbox.core.fabric.tethers import add_tethers
from sandbox.core.joints.mouse import lend_mass
from sandbox.core.joints.ordering import FREE_UPDATES, UPDATES_PER_JOINT, add_nodes, order_nodes
from sandbox.core.solver.coloring import movable
from sandbox.core.solver.springs import max_motor_force_of
from sandbox.core.state.joints import ABSENT, DIRECT, EXPLICIT, IDLE, JointIsland
from sandbox.core.state.state import State
from sandbox.core.state.tables import BEND, DYNAMIC, FILTER_JOINT, ROD, SPRING, Joint
from sandbox.jit import clear, hook, inline, kernel, maximum, push, resize

MAX_DIRECT_FABRIC = 600
"""Links. A larger cloth is iterated without asking what factorising it would cost."""


@hook
def choose_methods(state: State, island: JointIsland) -> None:
    """Decide how each joint of the island that was just collected is solved."""


@hook
def pack_joint_lanes(state: State) -> None:
    """Lay out the joints that this dimension iterates eight at a time, other than links."""


@kernel
def list_incident_joints(state: State) -> None:
    """Give each body's node the list of its joints."""
    nodes, methods = state.joint_graph.nodes, state.joint_graph.methods
    for node in nodes:
        clear(node)
    resize(methods, len(state.joints))
    resize(state.joint_graph.link_colliders, 0)
    for index, joint in enumerate(state.joints):
        methods[index] = IDLE if joint.kind else ABSENT
    for snap in state.joint_graph.broken:
        methods[snap.joint] = ABSENT
    for index, joint in enumerate(state.joints):
        if methods[index] != ABSENT:
            nodes[joint.a].count += 1
            nodes[joint.b].count += 1
            nodes[joint.c].count += joint.c != 0
            if joint.width > 0.0:
                state.joint_graph.link_colliders[push(state.joint_graph.link_colliders)] = index
    total = 0
    for node in nodes:
        total += node.count
        node.first = total
    resize(state.joint_graph.incident, total)
    for index in range(len(state.joints) - 1, -1, -1):
        joint = state.joints[index]
        if methods[index] != ABSENT:
            for end, body in enumerate((joint.a, joint.b, joint.c)):
                if body or end < 2:
                    nodes[body].first -= 1
                    state.joint_graph.incident[nodes[body].first] = index


@kernel
def flood_island(state: State, seed: int, number: int) -> None:
    """Collect the dynamic bodies joined to `seed`, their joints, and the pins of any cloth among them."""
    island, bodies = state.joint_graph.islands[number], state.joint_graph.island_bodies
    resize(bodies, 1)
    resize(state.joint_graph.island_joints, 0)
    bodies[0], state.joint_graph.nodes[seed].island = seed, number
    island.first_pin = len(state.joint_graph.pins)
    visited = 0
    while visited < len(bodies):
        body = bodies[visited]
        visited += 1
        island.mass += state.bodies[body].mass
        island.heaviest = maximum(state.bodies[body].mass, island.heaviest)
        for place in range(
            state.joint_graph.nodes[body].first,
            state.joint_graph.nodes[body].first + state.joint_graph.nodes[body].count,
        ):
            joint = state.joints[state.joint_graph.incident[place]]
            if joint.kind == BEND and body == (movable(state, joint.a) or movable(state, joint.b) or joint.c):
                state.joint_graph.island_joints[push(state.joint_graph.island_joints)] = state.joint_graph.incident[
                    place
                ]
            if joint.kind >= FILTER_JOINT:  # A bend's particles are also linked.
                continue
            state.joint_graph.can_break |= joint.break_force < math.inf
            island.can_tear |= joint.break_force < math.inf and joint.fabric
            other = joint.a + joint.b - body
            dynamic = state.bodies[other].kind == DYNAMIC
            if body == joint.a or not dynamic:
                state.joint_graph.island_joints[push(state.joint_graph.island_joints)] = state.joint_graph.incident[
                    place
                ]
            if state.joint_graph.nodes[other].island != number and (dynamic or joint.fabric):
                state.joint_graph.nodes[other].island = number
                found = bodies if dynamic else state.joint_graph.pins
                found[push(found)] = other
    island.end_pin = len(state.joint_graph.pins)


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
    resize(state.ordering.nodes, 0)
    for index in state.joint_graph.island_joints:
        joint = state.joints[index]
        if state.joint_graph.methods[index] != EXPLICIT and (
            not joint.fabric or (with_fabric and joint.kind != SPRING)
        ):
            add_nodes(state, state.ordering.nodes, index)
    if with_fabric and len(state.ordering.nodes) > MAX_DIRECT_FABRIC:
        return False
    if not order_nodes(state, max(UPDATES_PER_JOINT * len(state.ordering.nodes), FREE_UPDATES)):
        return False
    for tie in state.ordering.nodes:
        state.joint_graph.methods[tie.joint] = DIRECT
    return True


@kernel
def update_joint_islands(state: State) -> None:
    known = len(state.joint_graph.nodes)
    resize(state.joint_graph.nodes, len(state.bodies))
    if state.joint_graph.is_current:
        for index in range(known, len(state.joint_graph.nodes)):
            clear(state.joint_graph.nodes[index])
        return

    list_incident_joints(state)
    state.joint_graph.can_break = state.joint_solver.is_current = False
    resize(state.joint_graph.islands, 0)
    resize(state.joint_graph.pins, 0)
    resize(state.fabric.tethers, 0)
    push(state.joint_graph.islands)  # As in the tables, 0 means none.
    for index, node in enumerate(state.joint_graph.nodes):
        if node.count and not node.island and state.bodies[index].kind == DYNAMIC and state.motion.moving[index]:
            number = push(state.joint_graph.islands)
            island = state.joint_graph.islands[number]
            flood_island(state, index, number)
            for grab in state.grabs:
                if state.joint_graph.nodes[grab.body].island == number and state.bodies[grab.body].kind == DYNAMIC:
                    lend_mass(state, grab.body)
            choose_methods(state, island)
            add_tethers(state, number)
    pack_links(state)
    pack_joint_lanes(state)
    state.joint_graph.is_current = True
