"""The order in which a system's blocks are eliminated, and the pattern of the sparse matrix that results.

Each block is a node of a graph, and two nodes are neighbours if they act on the same movable body. Eliminating a node
connects all its neighbours to each other. Each new connection is an entry of the matrix (fill-in), which costs work in
every factorisation. So the node with the fewest neighbours goes first: this is the minimum degree order (Tinney and
Walker, 1967). The cost is then linear in the size of a chain or a tree, and nearly so for a bridge.

Among equals, the node that has waited longest goes first. A chain is then eliminated from both ends in turn, and the
processor can work on one end while it waits for a result from the other. With `Ordering.follows_chain`, the
newest node goes first, so that a chain is ordered from one end to the other.

Cost is counted in updates. An update subtracts one 2x2 product from one entry of the matrix.
"""

from sandbox.core.base.heap import LOW_HALF, heap_pop, heap_push
from sandbox.core.joints.rows import block_count
from sandbox.core.solver.coloring import movable
from sandbox.core.state.joints import EliminationNode, JointBlock, JointSystem
from sandbox.core.state.state import State
from sandbox.jit import Rows, inline, kernel, push, resize

UPDATES_PER_BLOCK = 20
"""The number of updates for each block that a factorisation may cost. A denser island is iterated."""
MIN_UPDATE_BUDGET = 20_000
"""The number of updates that any factorisation may cost, so that a small island is solved directly however dense."""


@inline
def update_budget(block_count: int) -> int:
    """Return the maximum number of updates that factorising this many blocks may cost."""
    return max(UPDATES_PER_BLOCK * block_count, MIN_UPDATE_BUDGET)


@inline
def add_neighbor(state: State, index: int, stamp: int) -> None:
    """Append a node to the neighbour list being built, unless it is eliminated or `stamp` shows that it is listed."""
    node = state.ordering.nodes[index]
    if node.rank < 0 and node.mark != stamp:
        node.mark = stamp
        state.ordering.neighbors[push(state.ordering.neighbors)] = index


@inline
def tie_break(state: State, start: int) -> int:
    """Turn the start of a list of neighbours into its rank among lists of equal length, or turn that rank back."""
    return LOW_HALF - start if state.ordering.follows_chain else start


@inline
def begin_neighbor_list(state: State, index: int) -> int:
    """Start a new list of neighbours for a node, and return where it starts. The node itself is written before it."""
    state.ordering.neighbors[push(state.ordering.neighbors)] = index
    return len(state.ordering.neighbors)


@inline
def finish_neighbor_list(state: State, index: int, first: int) -> None:
    """Give a node the neighbours that were appended from `first` on, and queue that list by its length."""
    node = state.ordering.nodes[index]
    node.first, node.degree = first, len(state.ordering.neighbors) - first
    heap_push(state.ordering.heap, node.degree << 32 | tie_break(state, first))


@kernel
def add_nodes(state: State, nodes: Rows[EliminationNode], index: int) -> None:
    """Append a node for each block of joint `index`."""
    joint = state.joints[index]
    for part in range(block_count(joint)):
        node = nodes[push(nodes)]
        node.joint, node.part = index, part
        node.a, node.b, node.c = movable(state, joint.a), movable(state, joint.b), movable(state, joint.c)


@kernel
def connect_nodes(state: State, max_connections: int) -> bool:
    """List the neighbours of each node. Give up and return False if the lists grow beyond `max_connections`."""
    ordering, adjacency, body_nodes = state.ordering, state.ordering.adjacency, state.joint_graph.nodes
    resize(adjacency, 1)  # Entry 0 ends each linked list.
    for node in ordering.nodes:
        node.rank, node.mark = -1, 0
        body_nodes[node.a].head = body_nodes[node.b].head = body_nodes[node.c].head = 0
    for index, node in enumerate(ordering.nodes):
        for body in (node.a, node.b, node.c):
            if body:
                place = push(adjacency)
                adjacency[place].node, adjacency[place].next = index, body_nodes[body].head
                body_nodes[body].head = place
    for index, node in enumerate(ordering.nodes):
        first, node.mark = begin_neighbor_list(state, index), index + 1
        for body in (node.a, node.b, node.c):
            place = body_nodes[body].head
            while place:
                add_neighbor(state, adjacency[place].node, index + 1)
                place = adjacency[place].next
        finish_neighbor_list(state, index, first)
        if len(ordering.neighbors) - (index + 1) > max_connections:
            return False
    return True


@kernel
def order_nodes(state: State, budget: int) -> bool:
    """Fill `state.ordering.order`. Give up and return False if factorising would take more than `budget` updates.

    Each node keeps the neighbours that it had when it was eliminated. They are the pattern of its column of the matrix.
    """
    ordering = state.ordering
    resize(ordering.neighbors, 0)
    resize(ordering.heap, 0)
    resize(ordering.order, 0)
    if not connect_nodes(state, 2 * budget):
        return False
    stamp = len(ordering.nodes)
    while len(ordering.heap):
        start = tie_break(state, heap_pop(ordering.heap) & LOW_HALF)
        chosen = ordering.nodes[ordering.neighbors[start - 1]]
        if chosen.first != start:
            continue  # The node has got a new list since this one was queued.
        chosen.rank = push(ordering.order)
        ordering.order[chosen.rank] = ordering.neighbors[start - 1]
        budget -= chosen.degree * (chosen.degree + 1) // 2
        if budget < 0:
            return False
        for place in range(chosen.first, chosen.first + chosen.degree):  # Each neighbour inherits all the others.
            index = ordering.neighbors[place]
            neighbor, first = ordering.nodes[index], begin_neighbor_list(state, index)
            stamp += 1
            neighbor.mark = stamp
            for source in (neighbor, chosen):
                for other in range(source.first, source.first + source.degree):
                    add_neighbor(state, ordering.neighbors[other], stamp)
            finish_neighbor_list(state, index, first)
    return True


@inline
def shared_sides(row: JointBlock, column: JointBlock) -> int:
    """Return a mask of the solver bodies that two blocks have in common.

    A block's bodies a, b and c are its sides 0, 1 and 2. Bit 4 i + j is set if side i of `row` is side j of `column`.
    """
    shared = 0
    for side, body in enumerate((row.a, row.b, row.c)):
        for column_side, other in enumerate((column.a, column.b, column.c)):
            shared |= (body == other and body != 0) << 4 * side + column_side
    return shared


@kernel
def lay_out_matrix(state: State, system: JointSystem) -> None:
    """List the entries of each column of a system's matrix, by an insertion sort on their rows.

    The system's blocks must have been added in the order of `state.ordering.order`.
    """
    ordering, matrix, columns = state.ordering, state.joint_solver.matrix, state.joint_solver.columns
    resize(columns, system.end_block)
    system.first_entry = len(matrix)
    for rank, index in enumerate(ordering.order):
        node, column = ordering.nodes[index], columns[system.first_block + rank]
        column.first_entry, column.first_in_row = len(matrix), -1
        for place in range(node.first, node.first + node.degree):
            row = system.first_block + ordering.nodes[ordering.neighbors[place]].rank
            entry = push(matrix)
            while entry > column.first_entry and matrix[entry - 1].row > row:
                matrix[entry].row = matrix[entry - 1].row
                entry -= 1
            matrix[entry].row = row
        column.end_entry = len(matrix)
    system.end_entry = len(matrix)


@kernel
def list_updates(state: State, system: JointSystem) -> None:
    """Link each entry into its row, record its shared bodies, and list the entries that its updates change."""
    solver, matrix, updates = state.joint_solver, state.joint_solver.matrix, state.joint_solver.updates
    for index in range(system.end_block - 1, system.first_block - 1, -1):  # So each row lists its oldest entry first.
        column = solver.columns[index]
        for place in range(column.first_entry, column.end_entry):
            entry = matrix[place]
            other = solver.columns[entry.row]
            entry.column, entry.shared = index, shared_sides(solver.blocks[entry.row], solver.blocks[index])
            entry.next_in_row, other.first_in_row = other.first_in_row, place
            entry.first_update, target = len(updates), other.first_entry
            for later in range(place + 1, column.end_entry):
                while matrix[target].row != matrix[later].row:
                    target += 1
                updates[push(updates)] = target
            entry.end_update = len(updates)
