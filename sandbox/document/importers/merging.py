"""Merging the cells of a grid into bodies, and their boxes into larger boxes. Only the cells in use take memory."""

import numpy as np

from sandbox.document.importers.model import Integers

ROW = 1 << 32
"""The difference between the codes of a cell and of the cell below it."""


def codes_of(cells: Integers) -> Integers:
    """Return one number for each (column, row). The numbers rise in reading order."""
    return cells[:, 1] * ROW + cells[:, 0]


def find(codes: Integers, wanted: Integers) -> Integers:
    """Return the index of each wanted code among some sorted codes, or -1 if it is not there."""
    if not len(codes):
        return np.full(len(wanted), -1)
    found = codes.searchsorted(wanted).clip(0, len(codes) - 1)
    return np.where(codes[found] == wanted, found, -1)


def connected_groups(codes: Integers, kinds: Integers) -> Integers:
    """Number the groups of cells of one kind that share sides, in reading order. `codes` must be sorted."""
    is_start = np.append(True, (np.diff(codes) != 1) | (np.diff(kinds) != 0))
    runs, below = np.cumsum(is_start) - 1, find(codes, codes + ROW)
    is_joined = (below >= 0) & (kinds[below] == kinds)
    upper, lower, roots = runs[is_joined], runs[below[is_joined]], np.arange(runs[-1] + 1)
    while (is_apart := roots[upper] != roots[lower]).any():  # This is the union-find of Shiloach and Vishkin.
        upper, lower = upper[is_apart], lower[is_apart]
        np.minimum.at(roots, np.maximum(roots[upper], roots[lower]), np.minimum(roots[upper], roots[lower]))
        while (roots[roots] != roots).any():
            roots = roots[roots]
    groups: Integers = (np.cumsum(roots == np.arange(len(roots))) - 1)[roots][runs]
    return groups


def rectangles(cells: Integers, groups: Integers, across: bool, down: bool) -> Integers:
    """Cover cells with rectangles, none of which spans two groups. The cells must be in reading order.

    Cells join into runs if `across` is True, and equal runs are stacked if `down` is True. Return a row for each
    rectangle: its group, its first column and row, and its numbers of columns and rows.
    """
    is_start = np.append(True, (np.diff(codes_of(cells)) != 1) | (np.diff(groups) != 0) | (not across))
    starts = np.flatnonzero(is_start)
    runs = np.column_stack([groups[starts], cells[starts], np.diff(starts, append=len(cells))])
    runs = runs[np.lexsort(runs.T[[2, 3, 1, 0]])]
    tops = np.flatnonzero(np.append(True, (np.diff(runs, axis=0) != (0, 0, 1, 0)).any(axis=1) | (not down)))
    return np.column_stack([runs[tops], np.diff(tops, append=len(runs))])
