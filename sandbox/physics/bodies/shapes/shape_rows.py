"""Writing a body's shapes into the tables of shapes and vertices."""

import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from sandbox.core.base.table import IndexArray
from sandbox.core.state import tables as records
from sandbox.core.state.state import State, shapes_changed
from sandbox.jit import Cells
from sandbox.physics.base import checks
from sandbox.physics.geometry.shapes import Shape

if TYPE_CHECKING:
    from sandbox.physics.geometry.tilings import HullArrays

OVERRIDE_BITS = {
    "friction": records.OWN_FRICTION,
    "restitution": records.OWN_RESTITUTION,
    "surface_speed": records.OWN_SURFACE_SPEED,
    "rolling_resistance": records.OWN_ROLLING_RESISTANCE,
    "sensor": records.OWN_SENSOR,
    "one_way": records.OWN_ONE_WAY,
}
"""The bit of `Shape.overrides` for each option in which a shape can override its body."""
_overrides_of, _NO_OVERRIDES = operator.attrgetter(*OVERRIDE_BITS), (None,) * len(OVERRIDE_BITS)
SPARE_VERTICES = 1024
"""The number of unused vertices that is always tolerated, so that a small table is not compacted again and again."""


def add_shapes(state: State, body: int, shapes: Sequence[Shape]) -> None:
    """Give one new body its shapes."""
    table, bodies, last = state.shapes, state.bodies.cells, 0
    for part, shape in enumerate(shapes):
        overrides = _overrides_of(shape)
        color = _color_of(shape)
        for hull in shape._hulls:
            row, sides = table.add(), len(hull.vertices)
            cells = table.cells
            cells.body[row], cells.part[row], cells.color[row], cells.radius[row] = body, part, color, hull.radius
            cells.centroid[0][row], cells.centroid[1][row] = hull.centroid
            cells.outer_radius[row], cells.inner_radius[row] = hull.outer_radius, hull.inradius / 2
            if sides:
                cells.sides[row], cells.is_box[row], cells.inner_edges[row] = sides, hull.is_box, hull.inner_edges
                cells.first_vertex[row] = first = state.vertices.extend(sides)
                size = state.vertices.row_size
                state.vertices.buffer[first * size : (first + sides) * size] = hull.vertices.tobytes()
            if overrides != _NO_OVERRIDES:
                _write_overrides(cells, row, overrides)
            if last:
                cells.next[last], bodies.compound[body], bodies.is_ball[body] = row, True, False
            else:
                bodies.first_shape[body], bodies.is_ball[body] = row, not sides and hull.centroid == (0, 0)
            last = row


def add_hull_arrays(state: State, body: int, part: int, material: Shape, hulls: "HullArrays") -> IndexArray:
    """Add many polygons of one shape of a body at once, and return their rows. The caller links them."""
    rows, column = state.shapes.add_many(len(hulls.sides)), state.shapes.column
    if len(rows):
        cells, first = state.shapes.cells, int(rows[0])
        cells.body[first], cells.part[first], cells.color[first] = body, part, _color_of(material)
        _write_overrides(cells, first, _overrides_of(material))
        state.shapes.raw[rows] = state.shapes.raw[first]
        first_vertex = state.vertices.extend(len(hulls.vertices))
        state.vertices.raw[first_vertex:].view(np.float64)[:] = hulls.vertices
        column("first_vertex")[rows] = first_vertex + np.cumsum(hulls.sides) - hulls.sides
        column("centroid")[rows], column("sides")[rows] = hulls.centroids, hulls.sides
        column("outer_radius")[rows], column("inner_radius")[rows] = hulls.outer_radii, hulls.inradii / 2
        column("inner_edges")[rows] = hulls.inner_edges
    return rows


def _color_of(shape: Shape) -> int:
    return records.AUTOMATIC_COLOR if shape.color is None else checks.color("color", shape.color)


def _write_overrides(cells: Cells, row: int, overrides: tuple[Any, ...]) -> None:
    for (name, bit), value in zip(OVERRIDE_BITS.items(), overrides, strict=True):
        if value is not None:
            getattr(cells, name)[row] = value
            cells.overrides[row] |= bit


def copy_shapes(state: State, bodies: IndexArray, scale: Any) -> None:
    """Give all these new bodies the shapes that the first has just been given, and then scale the shapes of each."""
    firsts = [state.bodies.cells.first_shape[bodies[0]]]
    while firsts[-1]:
        firsts.append(state.shapes.cells.next[firsts[-1]])
    if not (firsts := firsts[:-1]):
        return
    count, factor, copies = len(bodies), np.reshape(scale, (-1, 1)), np.arange(len(bodies))[:, None]
    corners = int(state.shapes.column("sides")[firsts].sum())
    first = state.vertices.extend((count - 1) * corners) - corners
    vertices = state.vertices.raw[first:].view(np.float64).reshape(count, corners, 4)
    vertices[1:] = vertices[0]
    vertices[:, :, :2] *= factor[:, :, None]

    slots = np.append(firsts, state.shapes.add_many((count - 1) * len(firsts))).reshape(count, len(firsts))
    raw = np.tile(state.shapes.raw[firsts], (count, 1, 1))  # Bytes keep the padding zero.
    rows = raw.view(records.Shape.dtype)[:, :, 0]
    rows["centroid"] *= factor[:, :, None]
    for name in ("radius", "outer_radius", "inner_radius"):
        rows[name] *= factor
    rows["body"] = bodies[:, None]
    rows["first_vertex"] += (copies * corners * (rows["sides"] > 0)).astype(np.int32)
    rows["next"][:, :-1] = slots[:, 1:]
    state.shapes.raw[slots] = raw
    state.bodies.column("first_shape")[bodies] = slots[:, 0]


def compact_vertices(state: State) -> None:
    """Close the holes that removed shapes leave in the table of vertices, once they exceed the vertices in use."""
    unused = state.settings.cells.unused_vertices
    if unused[0] >= SPARE_VERTICES and unused[0] >= (used := len(state.vertices) - 1 - unused[0]) + SPARE_VERTICES:
        sides, firsts = state.shapes.column("sides"), state.shapes.column("first_vertex")
        starts = np.cumsum(sides) - sides
        kept = state.vertices.raw[np.repeat(firsts - starts, sides) + np.arange(used)]
        state.vertices.resize(1 + used)
        state.vertices.raw[1:] = kept
        firsts[:], unused[0] = np.where(sides > 0, 1 + starts, 0), 0
        shapes_changed(state)
