"""Keeping the still shapes in the grid from step to step, so that one that starts or stops moving costs little.

The still shapes lie in two sets of levels. The *settled* levels hold most of them, and are seldom rebuilt. The *recent*
levels hold those that have stopped since, and are rebuilt whenever another stops. A shape that starts to move keeps its
entry, which searches then skip.

Which set holds a shape depends on the history of the world, and results must not. So the rest of the core sees all
these levels as one, level 0, and `query_level` lists its shapes in the order of their indices.
"""

from sandbox.core.bodies.motion import load_bodies
from sandbox.core.broad_phase.bounds import place_shape
from sandbox.core.broad_phase.grid import add_levels
from sandbox.core.state.collision import ASLEEP, NON_DYNAMIC
from sandbox.core.state.state import State
from sandbox.jit import clear, copy, inline, kernel, push, resize

MIN_CHANGES = 32
"""The number of shapes that may always start or stop moving before the settled levels are rebuilt."""
CHANGES_SQUARED_PER_SHAPE = 4
"""The square of the further number that may, for each still shape. This balances the costs of the two rebuilds."""


@kernel
def load_stopped_bodies(state: State) -> None:
    """Fill the rows of `state.motion` for each body that has just stopped. They are then kept as they are."""
    if state.broad_phase.still_is_current:
        state.broad_phase.still_is_current = False  # Otherwise `load_bodies` would skip a still body.
        for body in state.motion.toggled:
            if not state.motion.moving[body]:
                load_bodies(state, body, body + 1)
        state.broad_phase.still_is_current = True


@kernel
def update_still_shapes(state: State) -> None:
    """Bring the still shapes up to date, and leave nothing but them in the grid."""
    grid, still = state.broad_phase, state.broad_phase.still
    resize_for_shapes(state)
    if not grid.still_is_current:
        place_all(state)
    for body in state.motion.toggled:
        shape = state.bodies[body].first_shape
        while shape:
            leave_still(state, shape)
            place_shape(state, shape, still.bounds[shape])
            if not state.motion.moving[body]:
                still.recent[push(still.recent)] = shape
                enter_still(state, shape)
            shape = state.shapes[shape].next
    resize(state.motion.toggled, 0)
    if max(still.changes - MIN_CHANGES, 0) ** 2 > CHANGES_SQUARED_PER_SHAPE * still.count:
        still.is_settled = False
    if not (still.is_settled and still.recent_are_current):
        rebuild_levels(state)
    resize(grid.bounds, grid.still_bounds)
    resize(grid.cells, grid.still_cells)
    if not still.whole.is_still:
        summarize(state)
    resize(grid.levels, 1)
    copy(grid.levels[0], still.whole)


@kernel
def resize_for_shapes(state: State) -> None:
    """Give every shape its rows in the broad phase. A new shape is not still."""
    grid, count = state.broad_phase, len(state.shapes)
    resize(grid.proxies, count)
    resize(grid.traits, count)
    resize(grid.rotated_vertices, len(state.vertices))
    resize(grid.still.bounds, count)
    old_count = len(grid.still.kinds)
    resize(grid.still.kinds, count)
    for shape in range(old_count, count):
        grid.still.kinds[shape] = 0


@inline
def count_change(state: State) -> None:
    state.broad_phase.still.changes += 1
    state.broad_phase.still.whole.is_still = False


@inline
def enter_still(state: State, shape: int) -> None:
    still = state.broad_phase.still
    is_non_dynamic = state.broad_phase.traits[shape].non_dynamic
    still.kinds[shape], still.recent_are_current = NON_DYNAMIC if is_non_dynamic else ASLEEP, False
    still.count += 1
    still.non_dynamic_count += is_non_dynamic
    count_change(state)


@kernel
def leave_still(state: State, shape: int) -> None:
    """Note that a shape has started to move or is being removed, if it was still."""
    still = state.broad_phase.still
    if shape < len(still.kinds) and still.kinds[shape]:
        still.count -= 1
        still.non_dynamic_count -= still.kinds[shape] == NON_DYNAMIC
        still.kinds[shape] = 0
        count_change(state)


@kernel
def place_all(state: State) -> None:
    """Place every still shape anew."""
    grid, still = state.broad_phase, state.broad_phase.still
    still.count = still.non_dynamic_count = grid.steps_since_rebuild = 0
    for index, shape in enumerate(state.shapes):
        still.kinds[index] = 0
        if shape.body and not state.motion.moving[shape.body]:
            place_shape(state, index, still.bounds[index])
            enter_still(state, index)
    resize(state.motion.toggled, 0)
    still.is_settled, still.whole.is_still, grid.still_is_current = False, False, True


@kernel
def rebuild_levels(state: State) -> None:
    """Rebuild the recent levels. If the settled levels are out of date, put every still shape into those instead."""
    grid, still = state.broad_phase, state.broad_phase.still
    if not still.is_settled:
        still.settled_bounds = still.settled_cells = still.settled_levels = 0
    resize(grid.bounds, still.settled_bounds)
    resize(grid.cells, still.settled_cells)
    resize(still.levels, still.settled_levels)
    resize(grid.levels, 0)
    for number in range(len(still.recent) if still.is_settled else len(state.shapes)):
        shape = still.recent[number] if still.is_settled else number
        if still.kinds[shape]:
            copy(grid.bounds[push(grid.bounds)], still.bounds[shape])
    add_levels(state, still.settled_bounds, False)
    for level in grid.levels:
        if level.count:
            copy(still.levels[push(still.levels)], level)
    grid.still_bounds, grid.still_cells, still.recent_are_current = len(grid.bounds), len(grid.cells), True
    if not still.is_settled:
        still.settled_bounds, still.settled_cells = grid.still_bounds, grid.still_cells
        still.settled_levels, still.changes, still.is_settled = len(still.levels), 0, True
        resize(still.recent, 0)


@kernel
def summarize(state: State) -> None:
    """Fill in `state.broad_phase.still.whole`, the level that stands for all the still shapes."""
    still, whole, is_first = state.broad_phase.still, state.broad_phase.still.whole, True
    clear(whole)
    whole.is_still, whole.count, whole.has_non_dynamic = True, still.count, still.non_dynamic_count > 0
    for shape in range(len(still.kinds) if still.count else 0):
        if still.kinds[shape]:
            traits = state.broad_phase.traits[shape]
            whole.group = traits.group if is_first or whole.group == traits.group else 0
            whole.fabric_id = traits.fabric_id if is_first or whole.fabric_id == traits.fabric_id else 0
            is_first = False
            if whole.group == 0 and whole.fabric_id == 0:
                break
