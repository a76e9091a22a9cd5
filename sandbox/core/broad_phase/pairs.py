"""Finding the pairs of shapes whose bounds overlap, by searching the grid.

No shape is wider than a cell of its level, so two shapes of one level can only overlap if their cells are adjacent. To
pair two levels, each shape of the level with fewer shapes queries the other level.
"""

from sandbox.core.broad_phase.bounds import overlaps
from sandbox.core.broad_phase.grid import LAYER_ROWS, ROW_MASK, entry_of, level_excludes, query_level, run_of
from sandbox.core.state.collision import MAX_PAIRS, Bounds, GridLevel
from sandbox.core.state.state import State
from sandbox.jit import TooManyRowsError, inline, is_3d, kernel, resize

NO_FILTER_GROUP = 1 << 40
"""A value that equals no shape's `filter_group`."""
MAX_PAIR_TESTS = 100_000_000
"""The maximum number of pairs in a level that share a cell or a run of two cells. A step with more fails.

`MAX_PAIRS` alone would not stop a crowd of one group, whose pairs are all tested although none is listed.
"""


@inline
def pair_with_run(state: State, level: GridLevel, entry: Bounds, row: int, start: int, stop: int, count: int) -> int:
    """Pair a shape with the entries of a run that it overlaps, and return the new number of pairs.

    A pair is written for every entry, and is kept only by raising the count. A branch would often be mispredicted.
    """
    resize(state.broad_phase.pairs, count + stop - start)
    pairs, shape, low, high = state.broad_phase.pairs, entry.shape, entry.low, entry.high
    filter_group = entry.filter_group or NO_FILTER_GROUP
    for place in range(start, stop):
        other = entry_of(state, level, place)
        pair = pairs[count]
        pair.a, pair.b = shape, other.shape
        count += overlaps(other, low, high) & (other.row == row) & (other.filter_group != filter_group)
    return count


@inline
def pair_with_row(state: State, level: GridLevel, entry: Bounds, rows: int, count: int) -> int:
    """Pair a shape with the three nearest cells that lie `rows` rows further on. Return the new number of pairs."""
    key = entry.key + rows * level.stride
    start, stop = run_of(state, level, key - 1, key + 1)
    return pair_with_run(state, level, entry, (entry.row + rows) & ROW_MASK, start, stop, count)


@kernel
def pair_within(state: State, level: GridLevel) -> None:
    """List the overlapping pairs within one level.

    Each shape searches only half of its neighbourhood, so that a pair is found once: the rest of its own cell, the next
    cell, the three cells above, and in 3D the nine cells of the next layer.
    """
    count, tests = len(state.broad_phase.pairs), 0
    for place in range(level.count):
        entry = state.broad_phase.entries[level.first + place]
        _, stop = run_of(state, level, entry.key, entry.key + 1)
        tests += stop - place
        if tests > MAX_PAIR_TESTS:
            raise TooManyRowsError
        count = pair_with_run(state, level, entry, entry.row, place + 1, stop, count)
        count = pair_with_row(state, level, entry, 1, count)
        for rows in range(LAYER_ROWS - 1, LAYER_ROWS + 2 if is_3d(entry.low) else 0):
            count = pair_with_row(state, level, entry, rows, count)
    resize(state.broad_phase.pairs, count)


@inline
def pair_with_level(state: State, entry: Bounds, searched: GridLevel) -> None:
    """List the pairs of one shape and the shapes of a level that it overlaps."""
    grid = state.broad_phase
    if not level_excludes(searched, grid.traits[entry.shape].group, grid.traits[entry.shape].fabric_id):
        resize(grid.query_results, 0)
        query_level(state, searched, entry.low, entry.high)
        count = len(grid.pairs)
        resize(grid.pairs, count + len(grid.query_results))
        for number, shape in enumerate(grid.query_results):
            pair = grid.pairs[count + number]
            pair.a, pair.b = entry.shape, shape


@kernel
def pair_between(state: State, searching: GridLevel, searched: GridLevel) -> None:
    """List the overlapping pairs between two levels, by querying `searched` with each shape of `searching`."""
    grid, left, place = state.broad_phase, searching.count, 0
    while left:
        if not searching.is_still or grid.still.kinds[place]:
            entry = grid.still.bounds[place] if searching.is_still else grid.entries[searching.first + place]
            pair_with_level(state, entry, searched)
            left -= 1
        place += 1


@kernel
def find_pairs(state: State) -> None:
    """List the pairs of shapes whose bounds overlap, unless both shapes are still.

    Pairs within one group or fabric are left out where that is cheap to see. `filter_pair` rejects the rest.
    """
    grid = state.broad_phase
    # Reserving room for a typical pile saves many small reallocations.
    resize(grid.pairs, min(4 * (len(grid.bounds) - grid.still_bounds), MAX_PAIRS))
    resize(grid.pairs, 1)
    for index in range(grid.still_levels, len(grid.levels)):
        level = grid.levels[index]
        if not level_excludes(level, level.group, level.fabric_id):
            pair_within(state, level)
        for earlier in range(index):
            other = grid.levels[earlier]
            if level.count <= other.count:
                pair_between(state, level, other)
            else:
                pair_between(state, other, level)
