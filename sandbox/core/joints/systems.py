"""The layout of the joint solver's blocks and bodies.

A system is a group of direct joints and heavy direct contacts that are connected through movable bodies. Each system
has one matrix. The blocks of the systems come first, then the explicit springs, and then the iterated blocks. This
layout is kept for as long as the joints and the heavy contacts stay the same. The light direct contacts are iterated,
and their blocks are appended afresh in each step.
"""

from sandbox.core.base.union_find import find_root
from sandbox.core.base.vectors import length
from sandbox.core.bodies.motion import pivot_of
from sandbox.core.joints.ordering import add_nodes, lay_out_matrix, list_updates, order_nodes, update_budget
from sandbox.core.joints.rows import block_count, has_second_block
from sandbox.core.solver.coloring import movable
from sandbox.core.solver.planar_hooks import planar_hook
from sandbox.core.solver.springs import can_be_explicit, spring_constants
from sandbox.core.state.joints import DIRECT, EXPLICIT, ITERATED, JointBlock, JointSystem
from sandbox.core.state.state import State
from sandbox.core.state.tables import BEND, DIRECT_CONTACT, HINGE, ROD, Joint
from sandbox.jit import copy, inline, kernel, lowest_bit, push, resize

CONTACT_BUDGET_FACTOR = 4
"""The factor by which a system with contacts may exceed the usual `update_budget` of a factorisation."""
UNLIMITED = 1 << 60
"""The budget of a system without contacts, whose cost `islands.try_direct_solve` has already accepted."""


@planar_hook
def link_block(state: State, block: JointBlock, index: int) -> None:
    """Tell a new block where the other blocks of its joint are. In 2D, no block needs another."""


@kernel
def solver_body_for(state: State, body: int) -> int:
    """Return the index of a body's solver body, and add the solver body if there is none yet.

    A body that impulses cannot move gets a new solver body at each call, so that it couples no two blocks.
    """
    node = state.joint_graph.nodes[body]
    if node.solver_body:
        return node.solver_body
    number = push(state.joint_solver.bodies)
    state.joint_solver.bodies[number].body = body
    if movable(state, body):
        node.solver_body = number
    return number


@inline
def add_block(state: State, a: int, b: int, c: int) -> JointBlock:
    """Append and return a block that acts on bodies a and b, and on body c unless c is 0."""
    block = state.joint_solver.blocks[push(state.joint_solver.blocks)]
    block.a, block.b = solver_body_for(state, a), solver_body_for(state, b)
    block.c = solver_body_for(state, c) if c else 0
    return block


@kernel
def add_joint_block(state: State, index: int, part: int) -> None:
    """Append one of the blocks of joint `index`, with the constants of the joint's spring."""
    joint = state.joints[index]
    block = add_block(state, joint.a, joint.b, joint.c)
    block.joint, block.kind, block.part, block.is_second = index, joint.kind, part, part == 1
    block.anchor_length_a = length(joint.anchor_a - pivot_of(state.bodies[joint.a]))
    block.anchor_length_b = length(joint.anchor_b - pivot_of(state.bodies[joint.b]))
    if (joint.stiffness > 0.0 or joint.damping > 0.0) and joint.max_spring_force > 0.0:
        block.stiffness, block.damping = spring_constants(state, index)
        block.has_explicit_spring = joint.kind != BEND and can_be_explicit(state, index)
        state.joint_solver.has_explicit_springs |= block.has_explicit_spring


@kernel
def add_contact_block(state: State, index: int) -> None:
    """Append the block of direct contact `index`."""
    point = state.direct_contacts.points[index]
    block = add_block(state, point.a, point.b, point.c)
    block.direct_contact, block.kind = index, DIRECT_CONTACT


@inline
def has_same_heavy_contacts(state: State) -> bool:
    """Return True if the heavy contacts join the same bodies as they did when the systems were assembled."""
    same = state.direct_contacts.heavy_count == len(state.joint_solver.assembled_contacts)
    for index in range(state.direct_contacts.heavy_count if same else 0):
        new, old = state.direct_contacts.points[index], state.joint_solver.assembled_contacts[index]
        same &= new.a == old.a and new.b == old.b and new.c == old.c and new.movable == old.movable
    return same


@kernel
def group_nodes(state: State) -> None:
    """Make an elimination node for each direct block, and group the nodes that are connected, by union-find.

    Each group becomes a linked list, which starts at the `first_node` field of its root body. The links count from 1.
    """
    nodes, body_nodes = state.joint_solver.all_nodes, state.joint_graph.nodes
    resize(nodes, 0)
    for index, method in enumerate(state.joint_graph.methods):
        if method == DIRECT:
            add_nodes(state, nodes, index)
    for index in range(state.direct_contacts.heavy_count):
        node, point = nodes[push(nodes)], state.direct_contacts.points[index]
        node.direct_contact = index
        node.a, node.b, node.c = movable(state, point.a), movable(state, point.b), movable(state, point.c)
    for index, body_node in enumerate(body_nodes):
        body_node.parent, body_node.solver_body, body_node.system, body_node.first_node = index, 0, 0, 0
    for node in nodes:
        for body in (node.a, node.b, node.c):
            if body:
                body_nodes[find_root(body_nodes, body)].parent = find_root(body_nodes, max(node.a, node.b, node.c))
    for index in range(len(nodes) - 1, -1, -1):
        root = body_nodes[find_root(body_nodes, max(nodes[index].a, nodes[index].b, nodes[index].c))]
        nodes[index].next, root.first_node = root.first_node, index + 1


@inline
def can_be_chain_link(joint: Joint) -> bool:
    """Return True if a joint is a 2D hinge with no limit, motor or spring, or a rigid rod that is not in a cloth."""
    is_rod = joint.kind == ROD and joint.low == joint.high
    return (is_rod or joint.kind == HINGE) and not (has_second_block(joint) or joint.in_surface)


@kernel
def find_chain(state: State, system: JointSystem) -> None:
    """Set `system.is_chain` if each block shares one body with the next and no other, and note which way each lies."""
    solver = state.joint_solver
    resize(solver.links, system.end_block)
    resize(solver.link_sources, system.end_block)
    solver.links[system.first_block].is_reversed = False
    for index in range(system.first_block, system.end_block - 1):
        column = solver.columns[index]
        entry = solver.matrix[column.first_entry]
        sides = lowest_bit(entry.shared)  # See `ordering.shared_sides`.
        if column.end_entry > column.first_entry + 1 or entry.row != index + 1 or entry.shared != 1 << sides:
            return
        solver.links[index].is_reversed, solver.links[index + 1].is_reversed = sides & 3 == 0, sides >> 2 == 1
    system.is_chain = True


@kernel
def order_group(state: State, head: int, with_contacts: bool) -> bool:
    """Choose the elimination order of the group whose list starts at `head`. Return False if it is over budget.

    Unless `with_contacts` is set, the group's contacts are listed in `over_budget_contacts`, to be iterated.
    """
    solver, nodes = state.joint_solver, state.ordering.nodes
    resize(nodes, 0)
    has_contacts, state.ordering.follows_chain = False, True
    while head:
        node = solver.all_nodes[head - 1]
        if node.joint or with_contacts:
            copy(nodes[push(nodes)], node)
            has_contacts |= node.joint == 0
            state.ordering.follows_chain &= can_be_chain_link(state.joints[node.joint])
        else:
            solver.over_budget_contacts[push(solver.over_budget_contacts)] = node.direct_contact
        head = node.next
    return order_nodes(state, CONTACT_BUDGET_FACTOR * update_budget(len(nodes)) if has_contacts else UNLIMITED)


@kernel
def add_system(state: State, head: int) -> None:
    """Make a system of the group whose list starts at `head`. Leave out its contacts if they take it over budget."""
    if not order_group(state, head, True):
        order_group(state, head, False)
    solver, number = state.joint_solver, push(state.joint_solver.systems)
    system = solver.systems[number]
    system.first_body, system.first_block = len(solver.bodies), len(solver.blocks)
    for index in state.ordering.order:
        node = state.ordering.nodes[index]
        if node.joint:
            add_joint_block(state, node.joint, node.part)
        else:
            add_contact_block(state, node.direct_contact)
            system.has_contacts = True
        solver.blocks[len(solver.blocks) - 1].system = number
        for body in (node.a, node.b, node.c):
            state.joint_graph.nodes[body].system = number if body else 0
    system.end_body, system.end_block = len(solver.bodies), len(solver.blocks)
    system.first_bounded = system.end_block
    lay_out_matrix(state, system)
    list_updates(state, system)
    if state.ordering.follows_chain and system.end_block > system.first_block:
        find_chain(state, system)


@kernel
def find_first_blocks(state: State) -> None:
    """Record the first block of each joint, and link the blocks of each joint to each other."""
    blocks, first_blocks = state.joint_solver.blocks, state.joint_solver.first_blocks
    resize(first_blocks, len(state.joints))
    for index, block in enumerate(blocks):
        if block.part == 0:
            first_blocks[block.joint] = index
    for index, block in enumerate(blocks):
        link_block(state, block, index)


@kernel
def assemble_systems(state: State) -> None:
    """Lay out all the blocks from scratch, except those of the light direct contacts."""
    solver = state.joint_solver
    solver.has_explicit_springs = False
    resize(solver.systems, 0)
    resize(solver.bodies, 0)
    resize(solver.blocks, 0)
    resize(solver.matrix, 0)
    resize(solver.updates, 0)
    resize(solver.over_budget_contacts, 0)
    push(solver.systems)  # System 0 and solver body 0 stay empty, so that 0 can mean "none".
    push(solver.bodies)
    group_nodes(state)
    for node in state.joint_graph.nodes:
        if node.first_node:
            add_system(state, node.first_node)

    solver.first_spring = len(solver.blocks)
    resize(solver.line_search, solver.first_spring)
    for index, method in enumerate(state.joint_graph.methods):
        if method == EXPLICIT:
            add_joint_block(state, index, 0)
    solver.first_iterated = len(solver.blocks)
    for index, method in enumerate(state.joint_graph.methods):
        if method == ITERATED:
            # The first block holds the bodies together. It goes last, because the last block solved is met best.
            for part in range(block_count(state.joints[index]) - 1, -1, -1):
                add_joint_block(state, index, part)
    for index in solver.over_budget_contacts:
        add_contact_block(state, index)

    find_first_blocks(state)
    resize(solver.assembled_contacts, state.direct_contacts.heavy_count)
    for index, point in enumerate(solver.assembled_contacts):
        copy(point, state.direct_contacts.points[index])
    solver.assembled_blocks, solver.assembled_bodies = len(solver.blocks), len(solver.bodies)


@kernel
def update_joint_systems(state: State) -> None:
    """Assemble the systems if they are out of date, and replace the last step's light direct contacts."""
    solver = state.joint_solver
    if not (solver.is_current and has_same_heavy_contacts(state)):
        solver.is_current = False  # The assembly may run out of room half way.
        assemble_systems(state)
        solver.is_current = True
    for index in range(solver.assembled_bodies, len(solver.bodies)):
        state.joint_graph.nodes[solver.bodies[index].body].solver_body = 0
    resize(solver.bodies, solver.assembled_bodies)
    resize(solver.blocks, solver.assembled_blocks)
    for index in range(state.direct_contacts.heavy_count, len(state.direct_contacts.points)):
        add_contact_block(state, index)
    resize(solver.poses, len(solver.bodies))
