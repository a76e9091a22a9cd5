"""The order in which an island's joints are eliminated: least connected first (Tinney and Walker, 1967).

Eliminating a joint connects all its neighbours to each other, and each such connection is work in every
factorisation. This order keeps a chain or a tree linear, and a bridge nearly so.
"""

from sandbox.core.constants import FREE_UPDATES, UPDATES_PER_JOINT
from sandbox.core.solve.joints.records import Island, JointBlock
from sandbox.core.state import State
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
    """Append a candidate to the list being built, unless it is eliminated or already stamped."""
    candidate = state.candidates[other]
    if candidate.rank < 0 and candidate.mark != stamp:
        candidate.mark = stamp
        state.neighbours[push(state.neighbours)] = other


@inline
def close_list(state: State, index: int, first: int) -> None:
    candidate = state.candidates[index]
    candidate.first, candidate.degree = first, len(state.neighbours) - first
    heap_push(state.heap, candidate.degree << 32 | index)


@kernel
def connect_candidates(state: State, most: int) -> bool:
    """List the joints that share a dynamic body with each. Gives up past `most` connections."""
    for index, candidate in enumerate(state.candidates):
        joint, first = state.joints[candidate.joint], len(state.neighbours)
        candidate.mark = index + 1
        for body in (joint.a, joint.b):
            node = state.nodes[body]
            for place in range(node.first, node.first + node.count if state.inverse_masses[body].linear else 0):
                other = state.candidate_of[state.incident[place]]
                if other >= 0:
                    add_neighbour(state, other, index + 1)
                    if other + 1 < len(state.candidates) and state.candidates[other + 1].is_second:
                        add_neighbour(state, other + 1, index + 1)
        close_list(state, index, first)
        if len(state.neighbours) > most:
            return False
    return True


@kernel
def order_candidates(state: State) -> bool:
    """Fill `state.order`, leaving each candidate with its column's pattern. False if that costs too much."""
    budget = max(UPDATES_PER_JOINT * len(state.candidates), FREE_UPDATES)
    resize(state.neighbours, 0)
    resize(state.heap, 0)
    resize(state.order, 0)
    if not connect_candidates(state, 2 * budget):
        return False
    stamp = len(state.candidates)
    while len(state.heap):
        key = heap_pop(state.heap)
        chosen = state.candidates[key & LOW_HALF]
        if chosen.rank >= 0 or chosen.degree != key >> 32:
            continue  # An outdated entry.
        chosen.rank = push(state.order)
        state.order[chosen.rank] = key & LOW_HALF
        budget -= chosen.degree * (chosen.degree + 1) // 2
        if budget < 0:
            return False
        for place in range(chosen.first, chosen.first + chosen.degree):
            index, first = state.neighbours[place], len(state.neighbours)
            neighbour = state.candidates[index]
            stamp += 1
            neighbour.mark = stamp
            for source in (neighbour, chosen):
                for other in range(source.first, source.first + source.degree):
                    add_neighbour(state, state.neighbours[other], stamp)
            close_list(state, index, first)
    return True


@inline
def shared_sides(row: JointBlock, column: JointBlock) -> int:
    """A bit for each way in which two blocks name the same member: twice the row's side, plus the column's."""
    return (row.a == column.a) + 2 * (row.a == column.b) + 4 * (row.b == column.a) + 8 * (row.b == column.b)


@kernel
def lay_out_matrix(state: State, island: Island) -> None:
    """List the entries of each column, sorted by row, for blocks that were added in `state.order`."""
    matrix = state.matrix
    for rank, chosen in enumerate(state.order):
        candidate, block = state.candidates[chosen], state.blocks[island.first_block + rank]
        block.first_entry = push(matrix)
        matrix[block.first_entry].block = island.first_block + rank
        for place in range(candidate.first, candidate.first + candidate.degree):
            row = island.first_block + state.candidates[state.neighbours[place]].rank
            entry = push(matrix)
            while matrix[entry - 1].block > row:
                matrix[entry].block = matrix[entry - 1].block
                entry -= 1
            matrix[entry].block = row
        block.end_entry = len(matrix)


@kernel
def list_updates(state: State, island: Island) -> None:
    """Note which entry each step of the factorisation changes, and which entries are more than fill-in."""
    matrix = state.matrix
    island.first_update = len(state.updates)
    for index in range(island.first_block, island.first_iterated):
        block = state.blocks[index]
        for place in range(block.first_entry + 1, block.end_entry):
            column = state.blocks[matrix[place].block]
            matrix[place].shared = shared_sides(column, block)
            target = column.first_entry
            for later in range(place, block.end_entry):
                while matrix[target].block != matrix[later].block:
                    target += 1
                state.updates[push(state.updates)] = target
