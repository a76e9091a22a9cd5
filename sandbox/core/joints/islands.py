"""The joint graph: its islands, and the method by which each joint is solved.

Joints that are connected through dynamic bodies form an island. An island is solved directly, unless factorising it
would cost too much. Then it is iterated, in SIMD lanes where possible. The graph is kept from step to step, and is
rebuilt only after a call of `joints_changed`.
"""

import math

from sandbox.core.base.vectors import is_zero
from sandbox.core.bodies.motion import pivot_of
from sandbox.core.fabric.packing import pack_links
from sandbox.core.fabric.tethers import add_tethers
from sandbox.core.joints.mouse import raise_grabbed_mass
from sandbox.core.joints.ordering import add_nodes, order_nodes, update_budget
from sandbox.core.solver.coloring import movable
from sandbox.core.solver.springs import max_motor_force_of
from sandbox.core.state.joints import ABSENT, DIRECT, EXPLICIT, IDLE, JointIsland
from sandbox.core.state.state import State
from sandbox.core.state.tables import BEND, DYNAMIC, FILTER_JOINT, ROD, SPRING, Joint
from sandbox.jit import clear, hook, inline, kernel, maximum, push, resize

MAX_DIRECT_FABRIC = 600
"""The number of blocks above which an island with fabric is iterated, without working out the cost of factorising."""


@hook
def choose_methods(state: State, island: JointIsland) -> None:
    """Choose a method for each joint of the island that `flood_island` has just collected."""


@hook
def pack_joint_lanes(state: State) -> None:
    """Lay out the joints, other than links, that this dimension iterates in SIMD lanes."""


@kernel
def list_incident_joints(state: State) -> None:
    """List the joints of each body by a counting sort, and list the links that collide. Skip broken joints."""
    graph, nodes, methods = state.joint_graph, state.joint_graph.nodes, state.joint_graph.methods
    for node in nodes:
        clear(node)
    resize(methods, len(state.joints))
    resize(graph.link_colliders, 0)
    for index, joint in enumerate(state.joints):
        methods[index] = IDLE if joint.kind else ABSENT
    for broken in graph.broken:
        methods[broken.joint] = ABSENT
    for index, joint in enumerate(state.joints):
        if methods[index] != ABSENT:
            nodes[joint.a].count += 1
            nodes[joint.b].count += 1
            nodes[joint.c].count += joint.c != 0
            if joint.kind != FILTER_JOINT:
                nodes[joint.a].is_jointed = nodes[joint.b].is_jointed = True
            if joint.kind != FILTER_JOINT and joint.width > 0.0:
                graph.link_colliders[push(graph.link_colliders)] = index
    total = 0
    for node in nodes:
        total += node.count
        node.first = total  # This is the end of the body's list, which is filled backwards.
    resize(graph.incident, total)
    for index in range(len(state.joints) - 1, -1, -1):
        joint = state.joints[index]
        if methods[index] != ABSENT:
            for end, body in enumerate((joint.a, joint.b, joint.c)):
                if body or end < 2:  # As a or b, body 0 is the world. As c, it means that there is no third body.
                    nodes[body].first -= 1
                    graph.incident[nodes[body].first] = index


@kernel
def flood_island(state: State, seed: int, number: int) -> None:
    """Collect island `number`: the dynamic bodies connected to body `seed`, their joints, and their cloth's pins."""
    graph, nodes = state.joint_graph, state.joint_graph.nodes
    island, bodies, joints = graph.islands[number], graph.island_bodies, graph.island_joints
    resize(bodies, 1)
    resize(joints, 0)
    bodies[0], nodes[seed].island = seed, number
    island.first_pin = len(graph.pins)
    visited = 0
    while visited < len(bodies):
        body = bodies[visited]
        visited += 1
        island.mass += state.bodies[body].mass
        island.max_mass = maximum(state.bodies[body].mass, island.max_mass)
        for place in range(nodes[body].first, nodes[body].first + nodes[body].count):
            index = graph.incident[place]
            joint = state.joints[index]
            if joint.kind == BEND and body == (movable(state, joint.a) or movable(state, joint.b) or joint.c):
                joints[push(joints)] = index
            if joint.kind >= FILTER_JOINT:  # A filter joint connects nothing, and links connect a bend's particles.
                continue
            graph.can_break |= joint.break_force < math.inf
            island.can_tear |= joint.break_force < math.inf and joint.in_surface
            other = joint.a + joint.b - body
            is_dynamic = state.bodies[other].kind == DYNAMIC
            if body == joint.a or not is_dynamic:  # Each joint is listed from only one of its ends.
                joints[push(joints)] = index
            if nodes[other].island != number and (is_dynamic or joint.in_surface):
                nodes[other].island = number
                found = bodies if is_dynamic else graph.pins
                found[push(found)] = other
    island.end_pin = len(graph.pins)


@inline
def is_unlimited_spring(joint: Joint) -> bool:
    """Return True if a joint is a spring with no limits on its length."""
    return joint.kind == SPRING and joint.high == math.inf and joint.low <= 0.0


@inline
def is_simple_link(state: State, joint: Joint) -> bool:
    """Return True if a joint is simple enough for `fabric.links` to solve.

    It must join two centres of mass. It must also be a spring of a fabric, or a rod without a motor that either has a
    fixed length or has no minimum length.
    """
    is_rod = joint.kind == ROD and (joint.low <= 0.0 or joint.low == joint.high) and max_motor_force_of(joint) == 0.0
    return (
        (is_rod or (joint.in_surface and is_unlimited_spring(joint) and joint.max_spring_force == math.inf))
        and is_zero(joint.anchor_a - pivot_of(state.bodies[joint.a]))
        and is_zero(joint.anchor_b - pivot_of(state.bodies[joint.b]))
    )


@kernel
def try_direct_solve(state: State, with_fabric: bool) -> bool:
    """Mark the current island's joints as `DIRECT` and return True, unless factorising them would cost too much.

    The joints of fabrics are included only if `with_fabric` is set. Their springs never are, nor are explicit springs.
    """
    nodes, methods = state.ordering.nodes, state.joint_graph.methods
    resize(nodes, 0)
    state.ordering.follows_chain = False
    for index in state.joint_graph.island_joints:
        joint = state.joints[index]
        if methods[index] != EXPLICIT and (not joint.in_surface or (with_fabric and joint.kind != SPRING)):
            add_nodes(state, nodes, index)
    if (with_fabric and len(nodes) > MAX_DIRECT_FABRIC) or not order_nodes(state, update_budget(len(nodes))):
        return False
    for node in nodes:
        methods[node.joint] = DIRECT
    return True


@kernel
def update_joint_islands(state: State) -> None:
    """Rebuild the joint graph if it is out of date. Otherwise only give each new body an empty node."""
    graph, nodes = state.joint_graph, state.joint_graph.nodes
    old_count = len(nodes)
    resize(nodes, len(state.bodies))
    if graph.is_current:
        for index in range(old_count, len(nodes)):
            clear(nodes[index])
        return

    list_incident_joints(state)
    graph.can_break = state.joint_solver.is_current = False
    resize(graph.islands, 0)
    resize(graph.pins, 0)
    resize(state.fabric.tethers, 0)
    push(graph.islands)  # Island 0 stays empty, so that 0 can mean "no island".
    for index, node in enumerate(nodes):
        if node.is_jointed and not node.island and state.bodies[index].kind == DYNAMIC and state.motion.moving[index]:
            number = push(graph.islands)
            flood_island(state, index, number)
            for grab in state.grabs:
                if nodes[grab.body].island == number and state.bodies[grab.body].kind == DYNAMIC:
                    raise_grabbed_mass(state, grab.body)
            choose_methods(state, graph.islands[number])
            add_tethers(state, number)
    pack_links(state)
    pack_joint_lanes(state)
    graph.is_current = True
