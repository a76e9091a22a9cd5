"""Sorting part of a list of indices in place."""

from sandbox.jit import Int32, Rows, kernel


@kernel
def sort_from(values: Rows[Int32], first: int) -> None:
    """Sort the values from the place `first` on. This is Shell's sort, which is an insertion sort for a short list."""
    gap = 1
    while 9 * gap < len(values) - first:
        gap = 3 * gap + 1
    while gap:
        for index in range(first + gap, len(values)):
            value, place = values[index], index
            while place - gap >= first and values[place - gap] > value:
                values[place] = values[place - gap]
                place -= gap
            values[place] = value
        gap //= 3
