"""The order in which a system's blocks are eliminated: least connected first (Tinney and Walker, 1967).

Eliminating a joint connects all its neighbours to each other, and each such connection is work in every
factorisation. This order keeps a chain or a tree linear, and a bridge nearly so.
"""

from sandbox.core.base.heap import LOW_HALF, heap_pop, heap_push
from sandbox.core.joints.rows import has_second_block
from sandbox.core.solver.coloring import movable
from sandbox.core.state.joints import EliminationNode, JointBlock, JointSystem
from sandbox.core.state.state import State
from sandbox.jit import Rows, inline, kernel, push, resize

UPDATES_PER_JOINT = 20
"""An island is solved directly if factorising takes this many updates a joint, or `FREE_UPDATES` in all."""
FREE_UPDATES = 20_000


@inline
def add_neighbour(state: State, other: int, stamp: int) -> None:
    """Append a tie to the list being built, unless it is eliminated or already stamped."""
    tie = state.ordering.nodes[other]
    if tie.rank < 0 and tie.mark != stamp:
        tie.mark = stamp
        state.ordering.neighbors[push(state.ordering.neighbors)] = other


@inline
def close_list(state: State, index: int, first: int) -> None:
    tie = state.ordering.nodes[index]
    tie.first, tie.degree = first, len(state.ordering.neighbors) - first
    heap_push(state.ordering.heap, tie.degree << 32 | index)


@kernel
def add_nodes(state: State, ties: Rows[EliminationNode], index: int) -> None:
    joint = state.joints[index]
    for part in range(1 + has_second_block(joint)):
        tie = ties[push(ties)]
        tie.joint, tie.is_second = index, part == 1
        tie.a, tie.b, tie.c = movable(state, joint.a), movable(state, joint.b), movable(state, joint.c)


@kernel
def connect_ties(state: State, most: int) -> bool:
    """List the ties that share a body with each. Gives up past `most` connections."""
    resize(state.ordering.adjacency, 1)
    for tie in state.ordering.nodes:
        tie.rank, tie.mark = -1, 0
        state.joint_graph.nodes[tie.a].head = state.joint_graph.nodes[tie.b].head = state.joint_graph.nodes[
            tie.c
        ].head = 0
    for index, tie in enumerate(state.ordering.nodes):
        for body in (tie.a, tie.b, tie.c):
            if body:
                place = push(state.ordering.adjacency)
                state.ordering.adjacency[place].node = index
                state.ordering.adjacency[place].next = state.joint_graph.nodes[body].head
                state.joint_graph.nodes[body].head = place
    for index, tie in enumerate(state.ordering.nodes):
        first, tie.mark = len(state.ordering.neighbors), index + 1
        for body in (tie.a, tie.b, tie.c):
            place = state.joint_graph.nodes[body].head
            while place:
                add_neighbour(state, state.ordering.adjacency[place].node, index + 1)
                place = state.ordering.adjacency[place].next
        close_list(state, index, first)
        if len(state.ordering.neighbors) > most:
            return False
    return True


@kernel
def order_nodes(state: State, budget: int) -> bool:
    """Fill `state.ordering.order`, leaving each tie with its column's pattern. False if its updates pass `budget`."""
    resize(state.ordering.neighbors, 0)
    resize(state.ordering.heap, 0)
    resize(state.ordering.order, 0)
    if not connect_ties(state, 2 * budget):
        return False
    stamp = len(state.ordering.nodes)
    while len(state.ordering.heap):
        key = heap_pop(state.ordering.heap)
        chosen = state.ordering.nodes[key & LOW_HALF]
        if chosen.rank >= 0 or chosen.degree != key >> 32:
            continue  # An outdated entry.
        chosen.rank = push(state.ordering.order)
        state.ordering.order[chosen.rank] = key & LOW_HALF
        budget -= chosen.degree * (chosen.degree + 1) // 2
        if budget < 0:
            return False
        for place in range(chosen.first, chosen.first + chosen.degree):
            index, first = state.ordering.neighbors[place], len(state.ordering.neighbors)
            neighbour = state.ordering.nodes[index]
            stamp += 1
            neighbour.mark = stamp
            for source in (neighbour, chosen):
                for other in range(source.first, source.first + source.degree):
                    add_neighbour(state, state.ordering.neighbors[other], stamp)
            close_list(state, index, first)
    return True


@inline
def shared_sides(row: JointBlock, column: JointBlock) -> int:
    """A bit for each way in which two blocks name the same member: four times the row's side, plus the column's."""
    shared = 0
    for side, member in enumerate((row.a, row.b, row.c)):
        for column_side, other in enumerate((column.a, column.b, column.c)):
            shared |= (member == other and member != 0) << 4 * side + column_side
    return shared


@kernel
def lay_out_matrix(state: State, system: JointSystem) -> None:
    """List the entries of each column, sorted by row, for blocks that were added in `state.ordering.order`."""
    matrix = state.joint_solver.matrix
    for rank, chosen in enumerate(state.ordering.order):
        tie, block = state.ordering.nodes[chosen], state.joint_solver.blocks[system.first_block + rank]
        block.first_entry = push(matrix)
        matrix[block.first_entry].block = system.first_block + rank
        for place in range(tie.first, tie.first + tie.degree):
            row = system.first_block + state.ordering.nodes[state.ordering.neighbors[place]].rank
            entry = push(matrix)
            while matrix[entry - 1].block > row:
                matrix[entry].block = matrix[entry - 1].block
                entry -= 1
            matrix[entry].block = row
        block.end_entry = len(matrix)


@kernel
def list_updates(state: State, system: JointSystem) -> None:
    """Note which entry each step of the factorisation changes, and which entries are more than fill-in."""
    matrix = state.joint_solver.matrix
    system.first_update = len(state.joint_solver.updates)
    for index in range(system.first_block, system.end_block):
        block = state.joint_solver.blocks[index]
        for place in range(block.first_entry + 1, block.end_entry):
            column = state.joint_solver.blocks[matrix[place].block]
            matrix[place].shared = shared_sides(column, block)
            target = column.first_entry
            for later in range(place, block.end_entry):
                while matrix[target].block != matrix[later].block:
                    target += 1
                state.joint_solver.updates[push(state.joint_solver.updates)] = target
