"""A binary min-heap of integers. Its users pack a priority into the high half of each, and an index into the low."""

from sandbox.jit import Rows, kernel, push, resize

LOW_HALF = 0xFFFFFFFF


@kernel
def heap_push(heap: Rows[int], value: int) -> None:
    index = push(heap)
    while index > 0 and heap[(index - 1) // 2] > value:
        heap[index] = heap[(index - 1) // 2]
        index = (index - 1) // 2
    heap[index] = value


@kernel
def heap_pop(heap: Rows[int]) -> int:
    smallest, count = heap[0], len(heap) - 1
    value, index, child = heap[count], 0, 1
    while child < count:
        child += child + 1 < count and heap[child + 1] < heap[child]
        if heap[child] >= value:
            break
        heap[index] = heap[child]
        index, child = child, 2 * child + 1
    heap[index] = value
    resize(heap, count)
    return smallest
