"""Cloth. A cloth is a grid of particles, each linked to its neighbours in its row and its column."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from sandbox.core.base.table import IndexArray
from sandbox.core.state.state import State
from sandbox.physics.base import checks
from sandbox.physics.base.checks import SIZE, check_indices
from sandbox.physics.base.errors import warn
from sandbox.physics.base.limits import MAX_BODIES, check_room
from sandbox.physics.fabrics.fabric import Recipe, Sheet, add_bends, add_fabric, add_faces, check_stiffness, link_fields
from sandbox.physics.joints.joint import create_joints
from sandbox.physics.joints.options import fields_of

MASS_PER_SQUARE_METRE = 0.2
"""The default mass of a cloth, in kg/m²."""
RADIUS_BY_DIMENSION = {2: 0.5, 3: 0.65}
"""The default radius of a particle, as a fraction of the grid spacing, in 2D and in 3D.

In 3D the particles overlap, because otherwise a body's corner could poke through between four of them.
"""


class Cloth(Sheet):
    """The particles of a cloth, row by row from the top left. Its stiffnesses mean the same at any resolution."""

    __slots__ = ()

    @property
    def stretch(self) -> float | None:
        """The force on each metre of width that would double the cloth's length, in N/m.

        None means that the cloth does not stretch.
        """
        return self._stiffness(self._links())

    @stretch.setter
    def stretch(self, stretch: float | None) -> None:
        self._set_link_stiffness("stretch", stretch)

    @property
    def shear(self) -> float | None:
        """The force on each metre of an edge that skews the cloth by one radian, in N/m.

        None means that the cloth skews freely.
        """
        return self._stiffness(self._shear_links())

    @shear.setter
    def shear(self, shear: float) -> None:
        self._set_stiffness("shear", self._shear_links(), shear)

    @property
    def bend(self) -> float | None:
        """The bending stiffness, in N·m² for each metre of width, or None if the cloth is limp."""
        return self._stiffness(self._bends())

    @bend.setter
    def bend(self, bend: float) -> None:
        self._set_stiffness("bend", self._bends(), bend)


def add_cloth(
    state: State,
    top_left: Any,
    size: Any,
    grid: Any,
    pins: Any,
    material: Mapping[str, Any],
    options: Mapping[str, Any],
) -> Cloth:
    """Add a rectangular cloth. In 3D, `material["axes"]` holds the directions of its rows and its columns."""
    corner = checks.vector_in(state.dimensions, "top_left", top_left)
    width, height = checks.vector("size", size, SIZE)
    checks.vector("grid", grid, checks.ANY)
    columns = checks.integer("grid columns", grid[0], 2, MAX_BODIES)
    rows = checks.integer("grid rows", grid[1], 2, MAX_BODIES)
    stretch, shear, bend = (check_stiffness(name, material[name]) for name in ("stretch", "shear", "bend"))
    links = 2 * columns * rows - columns - rows
    shear_links = 2 * (columns - 1) * (rows - 1) if shear else 0
    bends = links - columns - rows if bend else 0
    check_room(state, bodies=columns * rows, joints=links + shear_links + bends)
    pins = (0, columns - 1) if pins is None else list(pins) if isinstance(pins, set) else pins
    pinned = check_indices("pins", pins, columns * rows).ravel()
    if isinstance(pins, list | tuple) and np.ndim(pins) == 2 and len(pins[0]) == 2:
        text = f"each number in pins is a particle of its own; for a column and a row, give column + {columns} * row"
        warn(text, "cloth_pins")
    folds = checks.flag("folds", material["folds"])
    link_options = {"in_surface": True} | fields_of("break_force", material["break_force"])
    across, down = checks.vector("spacing (size / grid)", (width / (columns - 1), height / (rows - 1)), SIZE)
    radius = (
        max(min(across, down) * RADIUS_BY_DIMENSION[state.dimensions], SIZE.low)
        if material["radius"] is None
        else material["radius"]
    )

    row, column = np.divmod(np.arange(columns * rows), columns)
    rest = np.column_stack([column * across, -row * down])
    positions = (rest * (1, -1) @ material["axes"] if "axes" in material else rest) + corner
    bodies = add_fabric(
        state, Recipe("cloth", folds), positions, radius, MASS_PER_SQUARE_METRE * width * height, options
    )
    state.bodies.column("rest_position")[bodies] = rest
    state.bodies.column("tethered")[bodies] = stretch is None

    mesh = bodies.reshape(rows, columns)
    for lines, length, strip_width in ((mesh, down, width / columns), (mesh.T, across, height / rows)):
        a, b = (lines[:-1], lines[1:]) if lines is mesh else (mesh[:, :-1], mesh[:, 1:])
        create_joints(
            state, a.size, link_fields(length, folds, strip_width / length, stretch) | link_options | _ends(a, b)
        )
        if bend:
            add_bends(state, lines, length, strip_width, bend, in_surface=True)
    for a, b in ((mesh[:-1, :-1], mesh[1:, 1:]), (mesh[:-1, 1:], mesh[1:, :-1])) if shear else ():
        # In a cloth that folds, only the stretched diagonal of a cell resists, so each diagonal is twice as stiff.
        diagonal = math.hypot(across, down)
        fields = link_fields(diagonal, folds, (1 + folds) * diagonal**2 / (2 * across * down), shear)
        create_joints(state, a.size, fields | link_options | _ends(a, b) | {"is_shear_link": True})
    _add_faces(state, mesh)

    cloth = Cloth(state, bodies)
    cloth.pin(pinned)
    for name, stiffness, joints in (
        ("stretch", stretch, cloth._links),
        ("shear", shear, cloth._shear_links),
        ("bend", bend, cloth._bends),
    ):
        if stiffness:
            cloth._warn_if_too_stiff(name, joints())
    return cloth


def _ends(a: IndexArray, b: IndexArray) -> dict[str, IndexArray]:
    return {"a": a.ravel(), "b": b.ravel()}


def _add_faces(state: State, mesh: IndexArray) -> None:
    """Add two triangles for each cell of a grid of particle rows."""
    row, column = np.indices(mesh[1:, 1:].shape)
    left, right, top, bottom = column == 0, column == column.max(), row == 0, row == row.max()
    corners = [mesh[:-1, :-1], mesh[1:, :-1], mesh[1:, 1:], mesh[:-1, :-1], mesh[1:, 1:], mesh[:-1, 1:]]
    border_edges = np.stack([left + 2 * bottom, 2 * right + 4 * top], axis=-1)
    add_faces(state, np.stack(corners, axis=-1).reshape(-1, 3), border_edges.ravel())
