"""Laying out the blocks of a step: first the systems that are factorised, then plain springs, then what is iterated.

A system is made of direct joints and heavy presses that share bodies. The layout is kept for as long as
the joints and those presses stay the same. Light presses come last, and are added afresh each step.
"""

from sandbox.core.base.union_find import root_of
from sandbox.core.base.vectors import length
from sandbox.core.bodies.motion import pivot_of
from sandbox.core.joints.ordering import (
    FREE_UPDATES,
    UPDATES_PER_JOINT,
    add_nodes,
    lay_out_matrix,
    list_updates,
    order_nodes,
)
from sandbox.core.joints.rows import has_second_block
from sandbox.core.solver.coloring import movable
from sandbox.core.solver.springs import can_be_explicit, spring_constants
from sandbox.core.state.joints import DIRECT, EXPLICIT, ITERATED, DirectContact, EliminationNode, JointBlock
from sandbox.core.state.state import State
from sandbox.core.state.tables import BEND, DIRECT_CONTACT
from sandbox.jit import copy, inline, is_3d, kernel, push, resize

UNLIMITED = 1 << 60
DIRECT_CONTACT_ALLOWANCE = 4
"""Heavy contacts may make a factorisation cost this many times its usual budget."""


@kernel
def member_for(state: State, index: int) -> int:
    """A body that the solver can move has one member. Any other gets a new one each time, as it couples nothing."""
    node = state.joint_graph.nodes[index]
    if node.solver_body:
        return node.solver_body
    number = push(state.joint_solver.bodies)
    state.joint_solver.bodies[number].body = index
    if movable(state, index):
        node.solver_body = number
    return number


@inline
def new_block(state: State, a: int, b: int, c: int) -> JointBlock:
    block = state.joint_solver.blocks[push(state.joint_solver.blocks)]
    block.a, block.b, block.c = member_for(state, a), member_for(state, b), member_for(state, c) if c else 0
    return block


@kernel
def add_joint_block(state: State, index: int, is_second: bool) -> None:
    joint = state.joints[index]
    block = new_block(state, joint.a, joint.b, joint.c)
    block.joint, block.kind, block.is_second = index, joint.kind, is_second
    if not is_3d(joint.anchor_a):
        block.arm_length_a = length(joint.anchor_a - pivot_of(state.bodies[joint.a]))
        block.arm_length_b = length(joint.anchor_b - pivot_of(state.bodies[joint.b]))
    if joint.stiffness > 0.0 or joint.damping > 0.0:
        block.stiffness, block.damping = spring_constants(state, index)
        block.has_explicit_spring = joint.kind != BEND and can_be_explicit(state, index)
        state.joint_solver.has_explicit_springs |= block.has_explicit_spring


@kernel
def add_press_block(state: State, index: int) -> None:
    press = state.direct_contacts.points[index]
    block = new_block(state, press.a, press.b, press.c)
    block.direct_contact, block.kind = index, DIRECT_CONTACT


@inline
def tie_press(state: State, tie: EliminationNode, press: DirectContact) -> None:
    tie.a, tie.b, tie.c = movable(state, press.a), movable(state, press.b), movable(state, press.c)


@inline
def same_heavy_presses(state: State) -> bool:
    same = state.direct_contacts.heavy_count == len(state.joint_solver.assembled_contacts)
    for index in range(state.direct_contacts.heavy_count if same else 0):
        now, then = state.direct_contacts.points[index], state.joint_solver.assembled_contacts[index]
        same &= now.a == then.a and now.b == then.b and now.c == then.c and now.movable == then.movable
    return same


@kernel
def group_ties(state: State) -> None:
    """List all that is solved directly, and chain each group that shares bodies from the node of its root."""
    ties, roots = state.joint_solver.all_nodes, state.joint_graph.nodes
    resize(ties, 0)
    for index, method in enumerate(state.joint_graph.methods):
        if method == DIRECT:
            add_nodes(state, ties, index)
    for index in range(state.direct_contacts.heavy_count):
        tie = ties[push(ties)]
        tie.direct_contact = index
        tie_press(state, tie, state.direct_contacts.points[index])
    for index, node in enumerate(state.joint_graph.nodes):
        node.parent, node.solver_body, node.system, node.group = index, 0, 0, 0
    for tie in ties:
        for body in (tie.a, tie.b, tie.c):
            if body:
                roots[root_of(roots, body)].parent = root_of(roots, max(tie.a, tie.b, tie.c))
    for index in range(len(ties) - 1, -1, -1):
        node = state.joint_graph.nodes[root_of(roots, max(ties[index].a, ties[index].b, ties[index].c))]
        ties[index].next, node.group = node.group, index + 1


@kernel
def order_group(state: State, first: int, with_presses: bool) -> bool:
    resize(state.ordering.nodes, 0)
    has_presses = False
    while first:
        tie = state.joint_solver.all_nodes[first - 1]
        if tie.joint or with_presses:
            copy(state.ordering.nodes[push(state.ordering.nodes)], tie)
            has_presses |= tie.joint == 0
        else:
            state.joint_solver.spilled[push(state.joint_solver.spilled)] = tie.direct_contact
        first = tie.next
    budget = DIRECT_CONTACT_ALLOWANCE * max(UPDATES_PER_JOINT * len(state.ordering.nodes), FREE_UPDATES)
    return order_nodes(state, budget if has_presses else UNLIMITED)


@kernel
def add_system(state: State, first: int) -> None:
    """Presses that would take it over budget are iterated instead."""
    if not order_group(state, first, True):
        order_group(state, first, False)
    number = push(state.joint_solver.systems)
    system = state.joint_solver.systems[number]
    system.first_body, system.first_block = len(state.joint_solver.bodies), len(state.joint_solver.blocks)
    for index in state.ordering.order:
        tie = state.ordering.nodes[index]
        if tie.joint:
            add_joint_block(state, tie.joint, tie.is_second)
        else:
            add_press_block(state, tie.direct_contact)
            system.has_contacts = True
        state.joint_solver.blocks[len(state.joint_solver.blocks) - 1].system = number
        for body in (tie.a, tie.b, tie.c):
            state.joint_graph.nodes[body].system = number if body else 0
    system.end_body, system.end_block = len(state.joint_solver.bodies), len(state.joint_solver.blocks)
    lay_out_matrix(state, system)
    list_updates(state, system)


@kernel
def find_partners(state: State) -> None:
    resize(state.joint_solver.first_blocks, len(state.joints))
    for index, block in enumerate(state.joint_solver.blocks):
        if not block.is_second:
            state.joint_solver.first_blocks[block.joint] = index
    for index, block in enumerate(state.joint_solver.blocks):
        if is_3d(block.first.linear_a):
            block.partner = state.joint_solver.first_blocks[block.joint] - index


@kernel
def assemble_systems(state: State) -> None:
    state.joint_solver.has_explicit_springs = False
    resize(state.joint_solver.systems, 0)
    resize(state.joint_solver.bodies, 0)
    resize(state.joint_solver.blocks, 0)
    resize(state.joint_solver.matrix, 0)
    resize(state.joint_solver.updates, 0)
    resize(state.joint_solver.spilled, 0)
    push(state.joint_solver.systems)
    push(state.joint_solver.bodies)
    group_ties(state)
    for node in state.joint_graph.nodes:
        if node.group:
            add_system(state, node.group)

    state.joint_solver.first_spring = len(state.joint_solver.blocks)
    for index, method in enumerate(state.joint_graph.methods):
        if method == EXPLICIT:
            add_joint_block(state, index, False)
    state.joint_solver.first_iterated = len(state.joint_solver.blocks)
    for index, method in enumerate(state.joint_graph.methods):
        if method == ITERATED:
            if has_second_block(state.joints[index]):  # First, so that holding the bodies together has the last word.
                add_joint_block(state, index, True)
            add_joint_block(state, index, False)
    for index in state.joint_solver.spilled:
        add_press_block(state, index)

    find_partners(state)
    resize(state.joint_solver.assembled_contacts, state.direct_contacts.heavy_count)
    for index, press in enumerate(state.joint_solver.assembled_contacts):
        copy(press, state.direct_contacts.points[index])
    state.joint_solver.assembled_blocks, state.joint_solver.assembled_bodies = (
        len(state.joint_solver.blocks),
        len(state.joint_solver.bodies),
    )


@kernel
def update_joint_systems(state: State) -> None:
    if not (state.joint_solver.is_current and same_heavy_presses(state)):
        state.joint_solver.is_current = False  # In case it runs out of room half way.
        assemble_systems(state)
        state.joint_solver.is_current = True
    for index in range(state.joint_solver.assembled_bodies, len(state.joint_solver.bodies)):
        state.joint_graph.nodes[state.joint_solver.bodies[index].body].solver_body = 0
    resize(state.joint_solver.bodies, state.joint_solver.assembled_bodies)
    resize(state.joint_solver.blocks, state.joint_solver.assembled_blocks)
    for index in range(state.direct_contacts.heavy_count, len(state.direct_contacts.points)):
        add_press_block(state, index)
