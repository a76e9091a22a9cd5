"""Showing a scene's `draw` the poses at which the bodies are drawn, which lie between two steps.

Only the two ways in which Python reads a pose are redirected. The table keeps the true poses, so kernels, caches,
snapshots and forks never see an interpolated one.
"""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from sandbox.core.state.state import State


@contextlib.contextmanager
def interpolated_poses(state: State, blend: float) -> Iterator[None]:
    """Let the bodies report poses between the previous step (`blend` is 0) and the latest (1), for a `with` block."""
    table: Any = state.bodies
    cells, column, capacity = table.cells, table.column, len(table.buffer) // table.row_size
    true_cells, shown, unchanged = {}, {}, {}
    for name in () if blend == 1 else ("position", "angle") if state.dimensions == 2 else ("position",):
        latest, previous = column(name).T, column(f"previous_{name}").T  # NumPy is far faster on long rows.
        values = np.zeros((*latest.shape[:-1], capacity))
        values[..., : len(table)] = previous + np.subtract(latest, previous, order="C") * blend
        true_cells[name], shown[name], unchanged[name] = getattr(cells, name), values, values.copy()
        setattr(cells, name, values.data if values.ndim == 1 else tuple(axis.data for axis in values))
    table.column = lambda name: shown[name].T[: len(table)] if name in shown and table.cells is cells else column(name)
    try:
        yield
    finally:
        del table.column
        for name, values in shown.items():
            setattr(cells, name, true_cells[name])
            if (is_assigned := values != unchanged[name]).any():  # The block moved a body, or added one.
                rows = np.flatnonzero(np.atleast_2d(is_assigned).any(axis=0))
                column(name)[rows] = values.T[rows]
