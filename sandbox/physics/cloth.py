"""Cloth: a grid of particles, linked across and down."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sandbox.core.state import State
from sandbox.physics import checks
from sandbox.physics.checks import MOST_BODIES, SIZE
from sandbox.physics.joints.base import create_joints
from sandbox.physics.joints.links import rod_fields
from sandbox.physics.lifecycle import check_room
from sandbox.physics.particles import Fabric, add_fabric, check_indices

MASS_PER_SQUARE_METRE = 0.2


class Cloth(Fabric):
    """The particles of a cloth, row by row from the top left."""

    __slots__ = ()

    @property
    def triangles(self) -> NDArray[np.intp]:
        """Its surface, as counter-clockwise indices into this sequence; shape (triangles, 3)."""
        faces = self._state.faces
        corners = self._places()[np.stack([faces.column(name)[faces.living()] for name in "abc"], axis=1)]
        return checks.read_only(corners[(corners >= 0).all(axis=1)])


def add_cloth(
    state: State,
    top_left: Any,
    size: Any,
    grid: Any,
    pins: Any,
    radius: float | None,
    folds: bool,
    options: Mapping[str, Any],
) -> Cloth:
    corner, (width, height) = checks.vector("top_left", top_left), checks.vector("size", size, SIZE)
    checks.vector("grid", grid, checks.ANY)
    columns = checks.integer("grid columns", grid[0], 2, MOST_BODIES)
    rows = checks.integer("grid rows", grid[1], 2, MOST_BODIES)
    check_room(state, columns * rows)
    pins = (0, columns - 1) if pins is None else list(pins) if isinstance(pins, set) else pins
    pinned = check_indices("pins", pins, columns * rows).ravel()
    folds = checks.flag("folds", folds)
    across, down = checks.vector("spacing (size / grid)", (width / (columns - 1), height / (rows - 1)), SIZE)
    radius = max(min(across, down) / 2, SIZE.low) if radius is None else radius

    row, column = np.divmod(np.arange(columns * rows), columns)
    rest = np.column_stack([column * across, -row * down])
    bodies = add_fabric(state, rest + corner, radius, MASS_PER_SQUARE_METRE * width * height, options)
    state.bodies.column("rest")[bodies] = rest
    state.bodies.column("tethered")[bodies] = True

    mesh = bodies.reshape(rows, columns)
    for a, b, length in ((mesh[:-1], mesh[1:], down), (mesh[:, :-1], mesh[:, 1:], across)):
        create_joints(state, a.size, rod_fields(length, slack=folds) | {"fabric": True, "a": a.ravel(), "b": b.ravel()})
    _add_faces(state, mesh)

    cloth = Cloth(state, bodies)
    cloth.pin(pinned)
    return cloth


def _add_faces(state: State, mesh: NDArray[np.intp]) -> None:
    """Two triangles for each cell of the grid."""
    row, column = np.indices(mesh[1:, 1:].shape)
    left, right, top, bottom = column == 0, column == column.max(), row == 0, row == row.max()
    lower = {"a": mesh[:-1, :-1], "b": mesh[1:, :-1], "c": mesh[1:, 1:], "hems": left + 2 * bottom}
    upper = {"a": mesh[:-1, :-1], "b": mesh[1:, 1:], "c": mesh[:-1, 1:], "hems": 2 * right + 4 * top}
    faces = state.faces.add_many(2 * row.size)
    for name in lower:
        state.faces.column(name)[faces] = np.stack([lower[name], upper[name]], axis=-1).ravel()
