"""Keeping the models of hulls and meshes in a 3D world.

`state.models` has a row for each model, and is part of a snapshot. `state.geometry` has the arrays that kernels read,
and `load_models` brings those into line with the table.
"""

import contextlib
from collections.abc import Iterator

import numpy as np

from sandbox.core.state.dim3 import State3D
from sandbox.physics.geometry.models3d import ModelArrays

SPARE_MODELS = 16
"""The number of unused models that is always tolerated, so that the arrays are not packed again and again."""
ARRAYS = {"vertices": "vertex", "faces": "face", "corners": "corner", "triangles": "triangle", "nodes": "node"}
"""The name of each array of a model, and the word for one of its rows."""


def model_row(state: State3D, model: ModelArrays) -> int:
    """Return the row of a model in `state.models`, after adding the model if the world has no equal one."""
    table = state.models
    if len(found := np.flatnonzero(table.array == model.checksum)):
        return int(found[0])
    row = table.add()
    table.array[row], table.objects[row] = model.checksum, model
    _append(state, row, model)
    return row


def drop_unused_models(state: State3D) -> None:
    """Remove the models that no shape uses, once they are many or take most of the room."""
    table = state.models
    is_unused = table.array != 0
    is_unused[state.solids.column("model")[state.shapes.generations[: len(state.solids)] != 0]] = False
    if len(unused := np.flatnonzero(is_unused)):
        sizes = state.geometry.models.column("vertex_count")[: len(table)] * (table.array != 0)
        if 2 * sizes[unused].sum() > sizes.sum() + 64 * SPARE_MODELS:
            table.remove(unused)
            load_models(state)


def load_models(state: State3D) -> None:
    """Fill `state.geometry` again if `state.models` has changed, as it may in a restore or a fork."""
    wanted = {row: state.models.objects[row] for row in np.flatnonzero(state.models.array).tolist()}
    if wanted != state.loaded_models:
        state.loaded_models.clear()
        for name in ARRAYS:
            getattr(state.geometry, name).resize(0)
        for row, model in wanted.items():
            _append(state, row, model)
    state.geometry.models.resize(len(state.models))


@contextlib.contextmanager
def probe_model(state: State3D, model: ModelArrays | None) -> Iterator[None]:
    """Let row 0 of the geometry hold the model of a query's shape, if it has one, for a `with` block."""
    counts = {name: len(getattr(state.geometry, name)) for name in (ARRAYS if model else ())}
    try:
        if model:
            _append(state, 0, model)
        yield
    finally:
        state.loaded_models.pop(0, None)
        for name, count in counts.items():
            getattr(state.geometry, name).resize(count)


def _append(state: State3D, row: int, model: ModelArrays) -> None:
    state.geometry.models.resize(len(state.models))
    entry = state.geometry.models.array[row]
    for name, word in ARRAYS.items():
        rows, values = getattr(state.geometry, name), getattr(model, name)
        entry[f"first_{word}"] = first = len(rows)
        rows.resize(first + len(values))
        rows.array[first:] = values
    entry["vertex_count"], entry["face_count"] = len(model.vertices), len(model.faces)
    entry["triangle_count"], entry["leaf_count"] = len(model.triangles), len(model.nodes) // 2
    state.loaded_models[row] = model
