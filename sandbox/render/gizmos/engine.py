"""The gizmos that show the engine's own structures: bounding boxes, the grid, islands and the tree of a swarm."""

import itertools
from typing import Any

import numpy as np

from sandbox.core.bodies.sleep import find_islands
from sandbox.core.state.tables import DYNAMIC
from sandbox.core.step import refresh
from sandbox.core.swarm.tree import build_tree
from sandbox.physics.swarm.stepping import swarms_of
from sandbox.render.base import theme
from sandbox.render.gizmos.context import GizmoContext

CROWDED_SIZE = 48.0
"""The size below which a bounding box competes with its neighbours for room, in points."""


def draw_bounds(context: GizmoContext, color: int) -> str:
    """Draw each shape's bounding box in the broad phase. A crowd shows its largest boxes."""
    bounds = _bounds(context, thins=True)
    context.boxes(bounds["low"].astype(float), bounds["high"].astype(float), color, 0.8)
    return "each shape's reach in a step"


def draw_grid(context: GizmoContext, color: int) -> str:
    """Draw the occupied cells of each level of the broad phase's grid."""
    # Cells tile a 2D picture, but in 3D they pile up in front of each other.
    bounds, grid = _bounds(context, thins=context.state.dimensions == 3), context.state.broad_phase
    levels = np.concatenate([grid.still.levels.array, grid.levels.array[1:]])
    for level in levels[levels["count"] > 0]:
        size, shapes = 1 / level["cells_per_metre"], grid.entries.column("shape")[level["first"] :][: level["count"]]
        members = bounds[np.isin(bounds["shape"], shapes)]
        low, high = (np.floor(members[end].astype(float) / size) for end in ("low", "high"))
        cells = np.vstack([np.where(side, high, low) for side in itertools.product((0, 1), repeat=low.shape[1])])
        corners = cells[np.unique(cells @ (1, 1e5, 1e10)[: low.shape[1]], return_index=True)[1]] * size
        context.boxes(corners, corners + size, color, 0.65)
    return f"cells in use, of {np.count_nonzero(levels['count'])} sizes"


def draw_sleep(context: GizmoContext, color: int) -> str:
    """Tint each awake island in one colour, and the sleeping bodies in grey."""
    state = context.state
    refresh(state)
    find_islands(state, False)
    rows = np.flatnonzero(context.column("kind") == DYNAMIC)
    roots, awake = state.sleep.nodes.column("parent")[rows].astype(np.int64), state.motion.moving.array[rows]
    shades = np.array(theme.ISLANDS)[(roots * 0x9E3779B1 >> 16) % len(theme.ISLANDS)]
    shown = np.isin(roots, roots[context.is_selected(rows)])
    context.picture.tint(context.world, rows[shown], np.where(awake, shades, theme.GIZMOS["asleep"])[shown])
    return f"islands awake: {len(np.unique(roots[awake])):,}; grey, asleep: {np.sum(~awake):,}"


def draw_tree(context: GizmoContext, color: int) -> str:
    """Draw the Barnes-Hut tree of each swarm that has mutual gravity. Cells too small to see are skipped."""
    count = 0
    for swarm in swarms_of(context.state):
        if swarm.settings.column("mutual_gravity")[0]:
            swarm.trial.resize(len(swarm.points))
            swarm.trial.raw[:] = swarm.points.raw
            swarm.retry(build_tree, swarm)
            count += len(swarm.cells)
            cells = swarm.cells.array[swarm.cells.column("opening_size") * context.view.scale > 12]
            lows, highs = cells["low"].astype(float), cells["low"].astype(float) + cells["side"][:, None]
            context.boxes(lows, highs, color, 0.3)
    return f"{count:,} cells of mutual gravity"


def _bounds(context: GizmoContext, thins: bool) -> Any:
    """Return the broad phase's bounding boxes of the selected bodies' shapes, apart from the unbounded ones."""
    refresh(context.state)
    grid = context.state.broad_phase
    bounds = np.append(grid.still.bounds.array[grid.still.kinds.array > 0], grid.bounds.array[grid.still_bounds :])
    sizes, rows = (
        (bounds["high"] - bounds["low"]).max(axis=1, initial=0),
        context.state.shapes.column("body")[bounds["shape"]],
    )
    shown = np.flatnonzero((sizes < 1e9) & context.is_selected(rows))  # A plane is unbounded.
    if thins:
        is_small = sizes[shown] * context.view.scale < CROWDED_SIZE * context.unit
        small = shown[is_small]
        centers = (bounds["low"][small].astype(float) + bounds["high"][small]) / 2
        shown = np.r_[shown[~is_small], small[context.strongest(centers, sizes[small], 10.0, rows[small], growth=3.5)]]
    return bounds[shown]
