"""A hierarchical hashed grid, which finds the pairs of shapes whose bounds overlap.

The shapes are divided by size into levels. Each level is a hashed grid of its own, built by a counting sort. A shape is
stored once, in the cell of its lower corner. No shape is wider than a cell of its level, so two shapes of one level can
only overlap if their cells are adjacent. To pair two levels, each shape of the level with fewer shapes queries the
other level.

A cell's key is `row * stride + column`, wrapped to the size of the hash table. So neighbouring cells of a row have
their entries side by side, and can be scanned as one run.

Still shapes have levels of their own. These come first, and are kept until a body starts or stops moving.
"""

import math

from sandbox.core.base.vectors import longest_side, lower_corner, upper_corner
from sandbox.core.broad_phase.bounds import overlaps
from sandbox.core.state.collision import MAX_PAIRS, Bounds, GridLevel
from sandbox.core.state.state import State
from sandbox.jit import TooManyRowsError, Vec, copy, hook, inline, is_3d, kernel, maximum, minimum, push, resize, sqrt

ROW_BITS = 0x7FFFFFFF
"""The mask that wraps a row number to fit `Bounds.row`."""
LAYER = 40_507
"""The number of rows between two layers of cells. A 3D grid is stored as a 2D grid, one layer after another."""
MAX_LEVELS = 48
"""The maximum number of size classes above the smallest. The last class takes all larger shapes."""
SMALLEST_CELL = 1e-4
"""The minimum width of a cell, in metres."""
FEW_SHAPES = 8
"""The maximum number of shapes for which scanning a whole level is faster than sorting it into cells."""
NO_CLAN = 1 << 40
"""A value that equals no shape's `filter_group`."""
SIZE_CLASS_RATIO = 4.0
"""The ratio between the maximum shape sizes of two successive levels."""
MAX_CELL_MATES = 100_000_000
"""The maximum number of pairs in a level that share a cell or a run of two cells. A step with more fails.

`MAX_PAIRS` alone would not stop a crowd of one group, whose pairs are all tested although none is listed.
"""


@hook
def update_bounds(state: State, moving: bool) -> None:
    """Place the moving shapes, or else the still shapes, in the world, and append their bounds."""


@inline
def extent_of(bounds: Bounds) -> float:
    """Return the width of the smallest cell that fits a shape's bounds."""
    return maximum(longest_side(bounds.high - bounds.low), SMALLEST_CELL)


@inline
def cell_of(level: GridLevel, coordinate: float) -> int:
    return math.floor(coordinate * level.cells_per_metre)


@inline
def layer_of(level: GridLevel, point: Vec) -> int:
    return cell_of(level, point.z) if is_3d(point) else 0


@inline
def level_excludes(level: GridLevel, group: int, family: int) -> bool:
    """Return whether all shapes of a level are in the given group or fabric, and so cannot collide with it."""
    return (group != 0 and level.group == group) or (family != 0 and level.fabric_id == family)


@inline
def run_of(state: State, level: GridLevel, first_key: int, last_key: int) -> tuple[int, int]:
    """Return the start and the end of the entries of a run of cells, counted within the level.

    A run that wraps round the hash table ends past `level.count`. `entry_of` allows for that.
    """
    first_key, last_key = first_key & level.mask, last_key & level.mask
    stop = state.broad_phase.cells[level.first_cell + last_key + 1]
    return state.broad_phase.cells[level.first_cell + first_key], stop + level.count if last_key < first_key else stop


@inline
def entry_of(state: State, level: GridLevel, place: int) -> Bounds:
    """Return an entry of a level. A place past the last entry wraps round to the start."""
    return state.broad_phase.entries[level.first + (place if place < level.count else place - level.count)]


@kernel
def sort_into_levels(state: State, first: int) -> None:
    """Add levels for the bounds from `first` on: give each shape its level, and each level its cell size."""
    smallest, first_level, all_bounds = math.inf, len(state.broad_phase.levels), state.broad_phase.bounds
    for place in range(first, len(all_bounds)):
        smallest = minimum(extent_of(all_bounds[place]), smallest)
    for place in range(first, len(all_bounds)):
        bounds = all_bounds[place]
        extent, index, ceiling = extent_of(bounds), first_level, smallest * SIZE_CLASS_RATIO
        while extent > ceiling and index < first_level + MAX_LEVELS:
            index += 1
            ceiling *= SIZE_CLASS_RATIO
        while len(state.broad_phase.levels) <= index:
            push(state.broad_phase.levels)
        level, traits = state.broad_phase.levels[index], state.broad_phase.traits[bounds.shape]
        level.group = traits.group if level.count == 0 or level.group == traits.group else 0
        level.fabric_id = traits.fabric_id if level.count == 0 or level.fabric_id == traits.fabric_id else 0
        level.has_non_dynamic |= traits.non_dynamic
        level.cell_size = maximum(level.cell_size, extent)
        level.count += 1
        bounds.level, bounds.filter_group = index, traits.fabric_id or min(-traits.group, 0)


@inline
def is_worth_sorting(state: State, level: GridLevel) -> bool:
    """Return whether enough shapes can collide with a level to pay for sorting it into cells.

    A lone cloth never searches itself, and a few shapes beside it can scan it faster than it can be sorted.
    """
    visitors = 0
    for other in state.broad_phase.levels:
        visitors += 0 if level_excludes(other, level.group, level.fabric_id) else other.count
    return visitors > FEW_SHAPES


@kernel
def choose_stride(state: State, level: GridLevel, first: int) -> int:
    """Return the difference between the keys of two cells that lie one above the other.

    The default suits shapes that fill a roughly square area. In a wide, flat 2D scene the rows would then overlap in
    the hash table, so they are spread as far apart as the table allows.
    """
    size = level.mask + 1
    stride = int(sqrt(size) * 1.618) | 1
    low = high = state.broad_phase.bounds[first].low
    if level.sorted and level.count > stride and not is_3d(low):
        for place in range(first, len(state.broad_phase.bounds)):
            low, high = (
                lower_corner(low, state.broad_phase.bounds[place].low),
                upper_corner(high, state.broad_phase.bounds[place].low),
            )
    spread = (high - low) * level.cells_per_metre
    return max(int(size / (spread.y + 3.0)) | 1, stride) if spread.x > stride and spread.y < size else stride


@kernel
def add_levels(state: State, moving: bool) -> None:
    """Put the moving shapes, or else the still shapes, into new levels, and sort each level by cell."""
    first, first_level, first_cell = (
        len(state.broad_phase.bounds),
        len(state.broad_phase.levels),
        len(state.broad_phase.cells),
    )
    update_bounds(state, moving)
    sort_into_levels(state, first)
    entries, cells = first, first_cell
    for number in range(first_level, len(state.broad_phase.levels)):
        level, size = state.broad_phase.levels[number], 16
        level.sorted = not (moving and level_excludes(level, level.group, level.fabric_id)) or is_worth_sorting(
            state, level
        )
        while level.sorted and size < 2 * level.count:
            size *= 2
        level.first, level.first_cell, level.mask = entries, cells, size - 1
        level.cells_per_metre = 0.9999 / maximum(level.cell_size, SMALLEST_CELL)
        level.stride = choose_stride(state, level, first)
        entries += level.count
        cells += size + 2
    resize(state.broad_phase.entries, entries)
    resize(state.broad_phase.cells, cells)
    starts = state.broad_phase.cells
    for index in range(first_cell, cells):
        starts[index] = 0

    # This is a counting sort. Each count is stored two places after its cell. The running sum then puts the cell's
    # start one place after it, and filling in the entries advances that to the start of the next cell.
    for place in range(first, entries):
        bounds = state.broad_phase.bounds[place]
        level = state.broad_phase.levels[bounds.level]
        bounds.key = 0
        if level.sorted:
            row = cell_of(level, bounds.low.y) + LAYER * layer_of(level, bounds.low)
            bounds.row = row & ROW_BITS
            bounds.key = (row * level.stride + cell_of(level, bounds.low.x)) & level.mask
            starts[level.first_cell + bounds.key + 2] += 1
    for number in range(first_level, len(state.broad_phase.levels)):
        level, total = state.broad_phase.levels[number], 0
        for index in range(level.first_cell, level.first_cell + level.mask + 3):
            total += starts[index]
            starts[index] = total
    for place in range(first, entries):
        bounds = state.broad_phase.bounds[place]
        level = state.broad_phase.levels[bounds.level]
        cursor = level.first_cell + bounds.key + 1
        copy(state.broad_phase.entries[level.first + starts[cursor]], bounds)
        starts[cursor] += 1


@kernel
def build_grid(state: State) -> None:
    """Rebuild the levels of the moving shapes. Rebuild those of the still shapes only if they are out of date."""
    if not state.broad_phase.still_is_current:
        state.broad_phase.still_bounds = state.broad_phase.still_levels = state.broad_phase.still_cells = (
            state.broad_phase.steps_since_rebuild
        ) = 0
    resize(state.broad_phase.bounds, state.broad_phase.still_bounds)
    resize(state.broad_phase.levels, state.broad_phase.still_levels)
    resize(state.broad_phase.cells, state.broad_phase.still_cells)
    if not state.broad_phase.still_is_current:
        add_levels(state, False)
        state.broad_phase.still_bounds = len(state.broad_phase.bounds)
        state.broad_phase.still_levels = len(state.broad_phase.levels)
        state.broad_phase.still_cells = len(state.broad_phase.cells)
        state.broad_phase.still_is_current = True
    add_levels(state, True)


@kernel
def query_level(state: State, level: GridLevel, low: Vec, high: Vec) -> None:
    """Append to `state.broad_phase.query_results` the shapes of one level whose bounds overlap a box."""
    size = (high - low) * level.cells_per_metre
    cells = (size.x + 3.0) * (size.y + 3.0) * (size.z + 3.0 if is_3d(size) else 1.0)
    if not (level.sorted and cells < level.count):  # A box with NaN in it also takes this branch.
        for place in range(level.count):
            entry = entry_of(state, level, place)
            if overlaps(entry, low, high):
                state.broad_phase.query_results[push(state.broad_phase.query_results)] = entry.shape
        return
    left, right = cell_of(level, low.x) - 1, cell_of(level, high.x)
    for layer in range(layer_of(level, low) - is_3d(low), layer_of(level, high) + 1):
        for row in range(cell_of(level, low.y) - 1 + LAYER * layer, cell_of(level, high.y) + 1 + LAYER * layer):
            start, stop = run_of(state, level, row * level.stride + left, row * level.stride + right)
            for place in range(start, stop):
                entry = entry_of(state, level, place)
                if overlaps(entry, low, high) and entry.row == row & ROW_BITS:
                    state.broad_phase.query_results[push(state.broad_phase.query_results)] = entry.shape


@inline
def pair_with_run(state: State, level: GridLevel, entry: Bounds, row: int, start: int, stop: int, count: int) -> int:
    """Pair a shape with the entries of a run that it overlaps, and return the new number of pairs.

    A pair is written for every entry, and is kept only by raising the count. A branch would often be mispredicted.
    """
    resize(state.broad_phase.pairs, count + stop - start)
    pairs, shape, low, high = state.broad_phase.pairs, entry.shape, entry.low, entry.high
    clan = entry.filter_group or NO_CLAN
    for place in range(start, stop):
        other = entry_of(state, level, place)
        pair = pairs[count]
        pair.a, pair.b = shape, other.shape
        count += overlaps(other, low, high) & (other.row == row) & (other.filter_group != clan)
    return count


@inline
def pair_with_row(state: State, level: GridLevel, entry: Bounds, rows: int, count: int) -> int:
    """Pair a shape with the three nearest cells that lie `rows` rows further on. Return the new number of pairs."""
    key = entry.key + rows * level.stride
    start, stop = run_of(state, level, key - 1, key + 1)
    return pair_with_run(state, level, entry, (entry.row + rows) & ROW_BITS, start, stop, count)


@kernel
def pair_within(state: State, level: GridLevel) -> None:
    """List the overlapping pairs within one level.

    Each shape searches only half of its neighbourhood, so that a pair is found once: the rest of its own cell, the next
    cell, the three cells above, and in 3D the nine cells of the next layer.
    """
    count, mates = len(state.broad_phase.pairs), 0
    for place in range(level.count):
        entry = state.broad_phase.entries[level.first + place]
        _, stop = run_of(state, level, entry.key, entry.key + 1)
        mates += stop - place
        if mates > MAX_CELL_MATES:
            raise TooManyRowsError
        count = pair_with_run(state, level, entry, entry.row, place + 1, stop, count)
        count = pair_with_row(state, level, entry, 1, count)
        for rows in range(LAYER - 1, LAYER + 2 if is_3d(entry.low) else 0):
            count = pair_with_row(state, level, entry, rows, count)
    resize(state.broad_phase.pairs, count)


@kernel
def pair_between(state: State, searching: GridLevel, searched: GridLevel) -> None:
    """List the overlapping pairs between two levels, by querying `searched` with each shape of `searching`."""
    for place in range(searching.count):
        entry = state.broad_phase.entries[searching.first + place]
        if level_excludes(
            searched, state.broad_phase.traits[entry.shape].group, state.broad_phase.traits[entry.shape].fabric_id
        ):
            continue
        resize(state.broad_phase.query_results, 0)
        query_level(state, searched, entry.low, entry.high)
        count = len(state.broad_phase.pairs)
        resize(state.broad_phase.pairs, count + len(state.broad_phase.query_results))
        for number, shape in enumerate(state.broad_phase.query_results):
            pair = state.broad_phase.pairs[count + number]
            pair.a, pair.b = entry.shape, shape


@kernel
def find_pairs(state: State) -> None:
    """List the pairs of shapes whose bounds overlap, unless both shapes are still.

    Pairs within one group or fabric are left out where that is cheap to see. `filter_pair` rejects the rest.
    """
    guess = min(
        4 * (len(state.broad_phase.bounds) - state.broad_phase.still_bounds), MAX_PAIRS
    )  # It spares many small growths.
    resize(state.broad_phase.pairs, guess)
    resize(state.broad_phase.pairs, 1)
    for index in range(state.broad_phase.still_levels, len(state.broad_phase.levels)):
        level = state.broad_phase.levels[index]
        if not level_excludes(level, level.group, level.fabric_id):
            pair_within(state, level)
        for earlier in range(index):
            other = state.broad_phase.levels[earlier]
            if level.count <= other.count:
                pair_between(state, level, other)
            else:
                pair_between(state, other, level)
