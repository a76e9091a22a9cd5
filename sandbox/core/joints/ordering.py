"""The order in which a system's blocks are eliminated: least connected first (Tinney and Walker, 1967).

Eliminating a joint connects all its neighbours to each other, and each such connection is work in every
factorisation. This order keeps a chain or a tree linear, and a bridge nearly so.
"""

from sandbox.core.dim2.joints.kinds import has_second_block
from sandbox.core.solver.coloring import movable
from sandbox.core.state.joints import EliminationNode, JointBlock, JointSystem
from sandbox.core.state.state import State
from sandbox.jit import Rows, inline, kernel, push, resize

LOW_HALF = 0xFFFFFFFF


@kernel
def heap_push(heap: Rows[int], value: int) -> None:
    place = push(heap)
    while place > 0 and heap[(place - 1) // 2] > value:
        heap[place] = heap[(place - 1) // 2]
        place = (place - 1) // 2
    heap[place] = value


@kernel
def heap_pop(heap: Rows[int]) -> int:
    least, count = heap[0], len(heap) - 1
    value, place, child = heap[count], 0, 1
    while child < count:
        child += child + 1 < count and heap[child + 1] < heap[child]
        if heap[child] >= value:
            break
        heap[place] = heap[child]
        place, child = child, 2 * child + 1
    heap[place] = value
    resize(heap, count)
    return least


@inline
def add_neighbour(state: State, other: int, stamp: int) -> None:
    """Append a tie to the list being built, unless it is eliminated or already stamped."""
    tie = state.ties[other]
    if tie.rank < 0 and tie.mark != stamp:
        tie.mark = stamp
        state.neighbours[push(state.neighbours)] = other


@inline
def close_list(state: State, index: int, first: int) -> None:
    tie = state.ties[index]
    tie.first, tie.degree = first, len(state.neighbours) - first
    heap_push(state.heap, tie.degree << 32 | index)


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
    resize(state.uses, 1)
    for tie in state.ties:
        tie.rank, tie.mark = -1, 0
        state.nodes[tie.a].head = state.nodes[tie.b].head = state.nodes[tie.c].head = 0
    for index, tie in enumerate(state.ties):
        for body in (tie.a, tie.b, tie.c):
            if body:
                place = push(state.uses)
                state.uses[place].node = index
                state.uses[place].next = state.nodes[body].head
                state.nodes[body].head = place
    for index, tie in enumerate(state.ties):
        first, tie.mark = len(state.neighbours), index + 1
        for body in (tie.a, tie.b, tie.c):
            place = state.nodes[body].head
            while place:
                add_neighbour(state, state.uses[place].node, index + 1)
                place = state.uses[place].next
        close_list(state, index, first)
        if len(state.neighbours) > most:
            return False
    return True


@kernel
def order_nodes(state: State, budget: int) -> bool:
    """Fill `state.order`, leaving each tie with its column's pattern. False if its updates pass `budget`."""
    resize(state.neighbours, 0)
    resize(state.heap, 0)
    resize(state.order, 0)
    if not connect_ties(state, 2 * budget):
        return False
    stamp = len(state.ties)
    while len(state.heap):
        key = heap_pop(state.heap)
        chosen = state.ties[key & LOW_HALF]
        if chosen.rank >= 0 or chosen.degree != key >> 32:
            continue  # An outdated entry.
        chosen.rank = push(state.order)
        state.order[chosen.rank] = key & LOW_HALF
        budget -= chosen.degree * (chosen.degree + 1) // 2
        if budget < 0:
            return False
        for place in range(chosen.first, chosen.first + chosen.degree):
            index, first = state.neighbours[place], len(state.neighbours)
            neighbour = state.ties[index]
            stamp += 1
            neighbour.mark = stamp
            for source in (neighbour, chosen):
                for other in range(source.first, source.first + source.degree):
                    add_neighbour(state, state.neighbours[other], stamp)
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
    """List the entries of each column, sorted by row, for blocks that were added in `state.order`."""
    matrix = state.matrix
    for rank, chosen in enumerate(state.order):
        tie, block = state.ties[chosen], state.blocks[system.first_block + rank]
        block.first_entry = push(matrix)
        matrix[block.first_entry].block = system.first_block + rank
        for place in range(tie.first, tie.first + tie.degree):
            row = system.first_block + state.ties[state.neighbours[place]].rank
            entry = push(matrix)
            while matrix[entry - 1].block > row:
                matrix[entry].block = matrix[entry - 1].block
                entry -= 1
            matrix[entry].block = row
        block.end_entry = len(matrix)


@kernel
def list_updates(state: State, system: JointSystem) -> None:
    """Note which entry each step of the factorisation changes, and which entries are more than fill-in."""
    matrix = state.matrix
    system.first_update = len(state.updates)
    for index in range(system.first_block, system.end_block):
        block = state.blocks[index]
        for place in range(block.first_entry + 1, block.end_entry):
            column = state.blocks[matrix[place].block]
            matrix[place].shared = shared_sides(column, block)
            target = column.first_entry
            for later in range(place, block.end_entry):
                while matrix[target].block != matrix[later].block:
                    target += 1
                state.updates[push(state.updates)] = target
