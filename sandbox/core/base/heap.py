"""A binary min-heap of integers. Its users pack a priority into the high half of each, and an index into the low."""

from sandbox.jit import Rows, kernel, push, resize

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
