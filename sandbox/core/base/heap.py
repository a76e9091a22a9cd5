"""A binary min-heap of integers.

To queue an index, pack its priority into the high 32 bits of an integer and the index into the low 32 bits.
"""

from sandbox.jit import Rows, kernel, push, resize

LOW_HALF = 0xFFFFFFFF
"""The mask that recovers the index from such an integer."""


@kernel
def heap_push(heap: Rows[int], value: int) -> None:
    index = push(heap)
    while index > 0 and heap[(index - 1) // 2] > value:
        heap[index] = heap[(index - 1) // 2]
        index = (index - 1) // 2
    heap[index] = value


@kernel
def heap_pop(heap: Rows[int]) -> int:
    """Remove and return the smallest value. The heap must not be empty."""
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
