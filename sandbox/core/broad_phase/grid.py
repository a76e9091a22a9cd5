"""A hierarchical hashed grid, which finds the shapes whose bounds overlap a box.

The shapes are divided by size into levels. Each level is a hashed grid of its own, built by a counting sort. A shape is
stored once, in the cell of its lower corner. No shape is wider than a cell of its level.

A cell's key is `row * stride + column`, wrapped to the size of the hash table. So neighbouring cells of a row have
their entries side by side, and can be scanned as one run.

Still shapes have levels of their own, which `still_shapes` keeps from step to step.
"""

import math

from sandbox.core.base.sorting import sort_from
from sandbox.core.base.vectors import longest_side, lower_corner, upper_corner
from sandbox.core.broad_phase.bounds import overlaps
from sandbox.core.state.collision import Bounds, GridLevel
from sandbox.core.state.state import State
from sandbox.jit import Vec, copy, hook, inline, is_3d, kernel, maximum, minimum, push, resize, sqrt

ROW_MASK = 0x7FFFFFFF
"""The mask that wraps a row number to fit `Bounds.row`."""
LAYER_ROWS = 40_507
"""The number of rows between two layers of cells. A 3D grid is stored as a 2D grid, one layer after another."""
MAX_LEVELS = 48
"""The maximum number of size classes above the smallest. The last class takes all larger shapes."""
MIN_CELL_SIZE = 1e-4
"""The minimum width of a cell, in metres."""
FEW_SHAPES = 8
"""The maximum number of shapes for which scanning a whole level is faster than sorting it into cells."""
SIZE_CLASS_RATIO = 4.0
"""The ratio between the maximum shape sizes of two successive levels."""


@hook
def update_bounds(state: State) -> None:
    """Place the moving shapes in the world, and append their bounds."""


@inline
def extent_of(bounds: Bounds) -> float:
    """Return the width of the smallest cell that fits a shape's bounds."""
    return maximum(longest_side(bounds.high - bounds.low), MIN_CELL_SIZE)


@inline
def cell_of(level: GridLevel, coordinate: float) -> int:
    return math.floor(coordinate * level.cells_per_metre)


@inline
def layer_of(level: GridLevel, point: Vec) -> int:
    return cell_of(level, point.z) if is_3d(point) else 0


@inline
def level_excludes(level: GridLevel, group: int, fabric_id: int) -> bool:
    """Return whether all shapes of a level are in the given group or fabric, and so cannot collide with it."""
    return (group != 0 and level.group == group) or (fabric_id != 0 and level.fabric_id == fabric_id)


@inline
def run_of(state: State, level: GridLevel, first_key: int, last_key: int) -> tuple[int, int]:
    """Return the start and the end of the entries of a run of cells, counted within the level.

    A run that wraps round the hash table ends past `level.count`. `entry_of` allows for that.
    """
    cells, first_key, last_key = state.broad_phase.cells, first_key & level.mask, last_key & level.mask
    stop = cells[level.first_cell + last_key + 1]
    return cells[level.first_cell + first_key], stop + level.count if last_key < first_key else stop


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
        extent, index, max_size = extent_of(bounds), first_level, smallest * SIZE_CLASS_RATIO
        while extent > max_size and index < first_level + MAX_LEVELS:
            index += 1
            max_size *= SIZE_CLASS_RATIO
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
    searchers = 0
    for other in state.broad_phase.levels:
        searchers += 0 if level_excludes(other, level.group, level.fabric_id) else other.count
    return searchers > FEW_SHAPES


@kernel
def choose_stride(state: State, level: GridLevel, first: int) -> int:
    """Return the difference between the keys of two cells that lie one above the other.

    The default suits shapes that fill a roughly square area. In a wide, flat 2D scene the rows would then overlap in
    the hash table, so they are spread as far apart as the table allows.
    """
    bounds, size = state.broad_phase.bounds, level.mask + 1
    stride = int(sqrt(size) * 1.618) | 1
    low = high = bounds[first].low
    if level.sorted and level.count > stride and not is_3d(low):
        for place in range(first, len(bounds)):
            low, high = lower_corner(low, bounds[place].low), upper_corner(high, bounds[place].low)
    spread = (high - low) * level.cells_per_metre
    return max(int(size / (spread.y + 3.0)) | 1, stride) if spread.x > stride and spread.y < size else stride


@kernel
def add_levels(state: State, first: int, moving: bool) -> None:
    """Put the bounds from `first` on into new levels, and sort each by cell. All are `moving`, or all are still."""
    grid, levels, cells = state.broad_phase, state.broad_phase.levels, state.broad_phase.cells
    first_level, first_cell = len(levels), len(cells)
    sort_into_levels(state, first)
    end, end_cell = first, first_cell
    for number in range(first_level, len(levels)):
        level, size = levels[number], 16
        may_skip_sort = moving and level_excludes(level, level.group, level.fabric_id)
        level.sorted = not may_skip_sort or is_worth_sorting(state, level)
        while level.sorted and size < 2 * level.count:
            size *= 2
        level.first, level.first_cell, level.mask = end, end_cell, size - 1
        level.cells_per_metre = 0.9999 / maximum(level.cell_size, MIN_CELL_SIZE)
        level.stride = choose_stride(state, level, first)
        end += level.count
        end_cell += size + 2
    resize(grid.entries, end)
    resize(cells, end_cell)
    for index in range(first_cell, end_cell):
        cells[index] = 0

    # This is a counting sort. Each count is stored two places after its cell. The running sum then puts the cell's
    # start one place after it, and filling in the entries advances that to the start of the next cell.
    for place in range(first, end):
        bounds = grid.bounds[place]
        level = levels[bounds.level]
        bounds.key = 0
        if level.sorted:
            row = cell_of(level, bounds.low.y) + LAYER_ROWS * layer_of(level, bounds.low)
            bounds.row = row & ROW_MASK
            bounds.key = (row * level.stride + cell_of(level, bounds.low.x)) & level.mask
            cells[level.first_cell + bounds.key + 2] += 1
    for number in range(first_level, len(levels)):
        level, total = levels[number], 0
        for index in range(level.first_cell, level.first_cell + level.mask + 3):
            total += cells[index]
            cells[index] = total
    for place in range(first, end):
        bounds = grid.bounds[place]
        level = levels[bounds.level]
        cursor = level.first_cell + bounds.key + 1
        copy(grid.entries[level.first + cells[cursor]], bounds)
        cells[cursor] += 1


@kernel
def query_box(state: State, low: Vec, high: Vec) -> None:
    """Fill `state.broad_phase.query_results` with the shapes whose bounds overlap a box."""
    resize(state.broad_phase.query_results, 0)
    for level in state.broad_phase.levels:
        query_level(state, level, low, high)


@kernel
def query_level(state: State, level: GridLevel, low: Vec, high: Vec) -> None:
    """Append to `state.broad_phase.query_results` the shapes of one level whose bounds overlap a box."""
    if not level.is_still:
        query_entries(state, level, low, high)
        return
    still, results = state.broad_phase.still, state.broad_phase.query_results
    first = count = len(results)
    for part in still.levels:
        query_entries(state, part, low, high)
    if len(results) > first + 1:
        sort_from(results, first)
    for place in range(first, len(results)):  # Drop the entries that are out of date, or repeated.
        shape = results[place]
        if still.kinds[shape] and overlaps(still.bounds[shape], low, high):
            results[count] = shape
            count += count == first or results[count - 1] != shape
    resize(results, count)


@kernel
def query_entries(state: State, level: GridLevel, low: Vec, high: Vec) -> None:
    """Append to `state.broad_phase.query_results` the shape of each entry of a level that overlaps a box."""
    results, size = state.broad_phase.query_results, (high - low) * level.cells_per_metre
    cell_count = (size.x + 3.0) * (size.y + 3.0) * (size.z + 3.0 if is_3d(size) else 1.0)
    if not (level.sorted and cell_count < level.count):  # A box with NaN in it also takes this branch.
        for place in range(level.count):
            entry = entry_of(state, level, place)
            if overlaps(entry, low, high):
                results[push(results)] = entry.shape
        return
    left, right = cell_of(level, low.x) - 1, cell_of(level, high.x)
    bottom, top = cell_of(level, low.y) - 1, cell_of(level, high.y)
    for layer in range(layer_of(level, low) - is_3d(low), layer_of(level, high) + 1):
        for row in range(bottom + LAYER_ROWS * layer, top + 1 + LAYER_ROWS * layer):
            start, stop = run_of(state, level, row * level.stride + left, row * level.stride + right)
            for place in range(start, stop):
                entry = entry_of(state, level, place)
                if overlaps(entry, low, high) and entry.row == row & ROW_MASK:
                    results[push(results)] = entry.shape
