"""A body's centre of mass and inertia, which follow from its shapes unless the user has given them.

In this module, `rows` is one index, as an `int`, or an array of indices.
"""

import math
from typing import Any

import numpy as np

from sandbox.core.state.state import State
from sandbox.core.state.tables import DYNAMIC
from sandbox.physics.base.coordinates import vector_of
from sandbox.physics.base.edits import invalidate_joint_islands, placement_edited
from sandbox.physics.base.handles import read_cell, write_cell
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.bodies.shapes.solids import write_inertia_tensors
from sandbox.physics.geometry.mass import remeasure

INERTIA_NEEDS_MASS = "a body whose shapes have no area needs a mass before it can have an inertia"


def write_mass_properties(state: State, row: int) -> None:
    """Write a body's area, centre of mass, inertia per kilogram and extent, from its shapes and its options."""
    extras, cells, shapes = state.bodies.objects[row], state.bodies.cells, state.shapes.cells
    area, _, center, unit_inertia, extent = remeasure(extras.shapes, extras.density)
    scale, first = cells.scale[row], cells.first_shape[row]
    cells.area[row] = area * scale**state.dimensions
    if state.dimensions == 2:
        is_disc = first and not (cells.compound[row] or shapes.sides[first] or any(read_cell(shapes.centroid, first)))
        chosen = extras.center_of_mass or center * scale
        write_cell(cells.local_center, row, chosen)
        extent = extent * scale or math.sqrt(extras.unit_inertia or 0.0)  # Without an extent, spin would count as rest.
        cells.max_extent[row] = extent + (chosen - center * scale).length
        cells.unit_inertia[row] = extras.unit_inertia or unit_inertia * scale**2
        cells.is_ball[row] = bool(is_disc) and not any(chosen)
    else:
        write_inertia_tensors(state, np.array([row]), extras.shapes)
    if cells.kind[row] == DYNAMIC:
        invalidate_joint_islands(state, row)


def keep_motion(state: State, row: int, old_center: Vec2) -> None:
    """Correct the velocity of a dynamic 2D body whose centre of mass has moved, so that each point moves as before."""
    cells = state.bodies.cells
    x, y = (read_cell(cells.local_center, row) - old_center).rotated(cells.angle[row])
    write_cell(cells.velocity, row, read_cell(cells.velocity, row) + Vec2(-y, x) * cells.spin[row])


def read_inertia(state: State, rows: Any) -> Any:
    bodies = state.bodies
    if type(rows) is int:
        return bodies.cells.unit_inertia[rows] * bodies.cells.mass[rows]
    return bodies.column("unit_inertia")[rows] * bodies.column("mass")[rows]


def write_inertia(state: State, rows: Any, inertia: Any) -> None:
    """Set the inertia of some bodies, or with None let it follow their shapes. It is kept per kilogram."""
    masses = np.atleast_1d(state.bodies.column("mass")[rows])
    if inertia is not None and not masses.all():
        raise ValueError(INERTIA_NEEDS_MASS)
    _choose(state, rows, "unit_inertia", [None] * len(masses) if inertia is None else (inertia / masses).tolist())


def write_center_of_mass(state: State, rows: Any, center: Any) -> None:
    """Set the centres of mass of some bodies, or with None let them follow their shapes."""
    if state.bodies.column("fabric_id")[rows].any():
        raise ValueError("a particle of a rope, cloth or soft body cannot have a center_of_mass")
    count = np.size(rows)
    shape = count, state.dimensions
    centers = [None] * count if center is None else [vector_of(row) for row in np.broadcast_to(center, shape).tolist()]
    _choose(state, rows, "center_of_mass", centers)


def _choose(state: State, rows: Any, name: str, values: list[Any]) -> None:
    """Store a value for each body in a field of its `Extras`, and update the bodies for which that is a change."""
    objects = state.bodies.objects
    for row, value in zip(np.atleast_1d(rows).tolist(), values, strict=True):
        if getattr(objects[row], name) != value:
            objects[row] = objects[row]._replace(**{name: value})
            write_mass_properties(state, row)
            placement_edited(state, row)
