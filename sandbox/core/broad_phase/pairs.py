"""Finding the pairs of shapes whose bounds overlap, by searching the grid.

No shape is wider than a cell of its level, so two shapes of one level can only overlap if their cells are adjacent. To
pair two levels, each shape of the level with fewer shapes queries the other level.

Within a level, a shape is tested against eight entries at once, and the overlaps are listed without a branch. That
makes the search of a tumbling heap 40% faster, and that of a pile at rest no slower.
"""

from typing import TypeAlias

from sandbox.core.broad_phase.filters import rank_of, set_shapes
from sandbox.core.broad_phase.grid import LAYER_ROWS, level_excludes, query_level, run_of
from sandbox.core.state.collision import MAX_PAIRS, Bounds, GridLevel, PairSearch
from sandbox.core.state.state import State
from sandbox.jit import (
    LANES,
    TooManyRowsError,
    bits_of,
    expect,
    inline,
    is_3d,
    kernel,
    list_bits,
    load_lanes,
    prefetch,
    resize,
)

ROW_BITS = 0xFFFFFF
"""The bits of a row number that are compared, which a float32 holds exactly."""
ENTRIES_AT_ONCE = 64
"""The number of entries whose overlaps are listed before they become pairs, so that the list stays in the cache."""
PAIRS_AHEAD = 32
"""How many rows ahead a loop over the pairs prefetches."""
MAX_PAIR_TESTS = 100_000_000
"""The maximum number of pairs in a level that share a cell or a run of two cells. A step with more fails.

`MAX_PAIRS` alone would not stop a crowd of one group, whose pairs are all tested although none is listed.
"""
Run: TypeAlias = tuple[int, int]
"""The start and the end of some entries of a level, as `run_of` gives them."""


@kernel
def load_level(state: State, level: GridLevel) -> None:
    """Copy the entries of a level to `state.broad_phase.search`."""
    search, entries, first = state.broad_phase.search, state.broad_phase.entries, level.first
    columns = search.low_x, search.low_y, search.low_z, search.high_x, search.high_y, search.high_z, search.row
    expect(search.ranks, level.count)
    expect(search.filter_groups, level.count)
    for column in columns:
        expect(column, level.count + 1)  # An empty run may start at the end.
    for column in columns:
        resize(column, level.count + 1)
    resize(search.ranks, level.count)
    resize(search.filter_groups, level.count)
    for place in range(level.count):
        entry = entries[first + place]
        search.low_x[place], search.low_y[place], search.row[place] = entry.low.x, entry.low.y, entry.row & ROW_BITS
        search.high_x[place], search.high_y[place] = entry.high.x, entry.high.y
        if is_3d(entry.low):
            search.low_z[place], search.high_z[place] = entry.low.z, entry.high.z
        search.ranks[place], search.filter_groups[place] = rank_of(state, entry.shape), entry.filter_group


@inline
def search_lanes(search: PairSearch, entry: Bounds, place: int, row: int, start: int, size: int, count: int) -> int:
    """List those of up to eight entries from `start` on that lie in a row, and overlap the entry at `place`.

    `count` is the number of overlaps so far. Return the new number.
    """
    low, high = entry.low, entry.high
    found = (load_lanes(search.low_x, start) <= high.x) & (load_lanes(search.high_x, start) >= low.x)
    found = found & (load_lanes(search.low_y, start) <= high.y) & (load_lanes(search.high_y, start) >= low.y)
    if is_3d(low):
        found = found & (load_lanes(search.low_z, start) <= high.z) & (load_lanes(search.high_z, start) >= low.z)
    found = found & (abs(load_lanes(search.row, start) - (row & ROW_BITS)) < 0.5)
    resize(search.overlaps, count + LANES)
    return list_bits(search.overlaps, count, bits_of(found) & ((1 << size) - 1), (place << 32) + start)


@kernel
def search_long_run(state: State, level: GridLevel, place: int, row: int, start: int, stop: int, count: int) -> int:
    """Search a run that has more than eight entries, or that wraps round the level. Return the number of overlaps."""
    entry = state.broad_phase.entries[level.first + place]
    while start < stop:
        if start >= level.count:
            start, stop = start - level.count, stop - level.count
        size = min(min(stop, level.count) - start, LANES)
        count = search_lanes(state.broad_phase.search, entry, place, row, start, size, count)
        start += size
    return count


@inline
def search_run(state: State, level: GridLevel, entry: Bounds, place: int, row: int, run: Run, count: int) -> int:
    """List the entries of a run that lie in a row, and overlap the entry at `place`. Return the number of overlaps."""
    start, stop = run
    if stop - start > LANES or stop > level.count:
        return search_long_run(state, level, place, row, start, stop, count)
    return search_lanes(state.broad_phase.search, entry, place, row, start, stop - start, count)


@inline
def search_row(state: State, level: GridLevel, entry: Bounds, place: int, rows: int, count: int) -> int:
    """Search the three cells that are nearest to an entry, `rows` rows further on. Return the number of overlaps."""
    key = entry.key + rows * level.stride
    return search_run(state, level, entry, place, entry.row + rows, run_of(state, level, key - 1, key + 1), count)


@kernel
def pair_overlaps(state: State, overlap_count: int) -> None:
    """Make a pair of each overlap that has been listed, unless its shapes are in one group or fabric."""
    search, pairs, count = state.broad_phase.search, state.broad_phase.pairs, len(state.broad_phase.pairs)
    resize(pairs, count + overlap_count)
    for index in range(overlap_count):
        one, two = search.overlaps[index] >> 32, search.overlaps[index] & 0xFFFFFFFF
        if search.filter_groups[one] == 0 or search.filter_groups[one] != search.filter_groups[two]:
            prefetch(pairs, count + PAIRS_AHEAD, 1)
            set_shapes(pairs[count], search.ranks[one], search.ranks[two])
            count += 1
    resize(pairs, count)


@kernel
def pair_within(state: State, level: GridLevel) -> None:
    """List the overlapping pairs within one level.

    Each shape searches only half of its neighbourhood, so that a pair is found once: the rest of its own cell, the next
    cell, the three cells above, and in 3D the nine cells of the next layer.
    """
    load_level(state, level)
    count = tests = 0
    for place in range(level.count):
        entry = state.broad_phase.entries[level.first + place]
        _, stop = run_of(state, level, entry.key, entry.key + 1)
        tests += stop - place
        if tests > MAX_PAIR_TESTS:
            raise TooManyRowsError
        count = search_run(state, level, entry, place, entry.row, (place + 1, stop), count)
        count = search_row(state, level, entry, place, 1, count)
        for rows in range(LAYER_ROWS - 1, LAYER_ROWS + 2 if is_3d(entry.low) else 0):
            count = search_row(state, level, entry, place, rows, count)
        if place % ENTRIES_AT_ONCE == ENTRIES_AT_ONCE - 1 or place == level.count - 1:
            pair_overlaps(state, count)
            count = 0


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
    for index in range(1, len(grid.levels)):  # Level 0 holds the still shapes.
        level = grid.levels[index]
        if not level_excludes(level, level.group, level.fabric_id):
            pair_within(state, level)
        first = len(grid.pairs)
        for earlier in range(index):
            other = grid.levels[earlier]
            if level.count <= other.count:
                pair_between(state, level, other)
            else:
                pair_between(state, other, level)
        for number in range(first, len(grid.pairs)):
            pair = grid.pairs[number]
            set_shapes(pair, rank_of(state, pair.a), rank_of(state, pair.b))
