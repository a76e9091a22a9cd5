"""Taking a region out of a body. Shapely is slow to load, so import this module only where it is used."""

import functools
import math
from typing import Any

import numpy as np
import shapely

from sandbox.core.base.table import IndexArray
from sandbox.core.base.tolerances import SPECULATIVE_MARGIN
from sandbox.core.state.state import State
from sandbox.core.state.tables import DYNAMIC
from sandbox.physics.base.checks import MASS, SIZE, shown
from sandbox.physics.base.edits import placement_edited
from sandbox.physics.base.handles import read_cell
from sandbox.physics.base.limits import check_room
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.bodies.enabling import enabled_for_edit, read_enabled, write_enabled
from sandbox.physics.bodies.removal import remove_body
from sandbox.physics.bodies.reshaping import rows
from sandbox.physics.bodies.reshaping.assignment import check_can_change, mass_with, replace_shapes, stored_shapes
from sandbox.physics.bodies.reshaping.fracture import separate_islands
from sandbox.physics.bodies.shapes.mass_properties import keep_motion, write_mass_properties
from sandbox.physics.bodies.shapes.shape_rows import add_hull_arrays, compact_vertices
from sandbox.physics.geometry.carved import Carved, is_tiled, tiling_of
from sandbox.physics.geometry.mass import shapes_with_mass
from sandbox.physics.geometry.outlines import material_of, outline_of
from sandbox.physics.geometry.polygons import ARC_POINTS
from sandbox.physics.geometry.shapes import Chain, Shape, check_shape
from sandbox.physics.geometry.tilings import Carving, carve
from sandbox.physics.sprites.sprite import write_sprites

CRATER_ARC_POINTS = 8
"""The number of segments in a quarter circle of a round crater. Its wall is then within 0.5% of the radius."""


def carve_body(state: State, body: int, cutter: Shape, origin: Vec2, angle: float) -> IndexArray:
    """Take a shape out of a body, and return the rows of what is left. The shape's pose is in the body's frame."""
    if not check_shape(cutter).area:
        raise ValueError(f"carve needs a shape with an area, such as a thin Capsule; got {shown(cutter)}")
    check_can_change(state, body, None)
    x_axis, y_axis = (math.cos(angle), math.sin(angle)), (-math.sin(angle), math.cos(angle))
    region = shapely.transform(_outline_of(cutter), lambda xy: xy[:, :1] * x_axis + xy[:, 1:] * y_axis + origin)
    region = shapely.transform(region, lambda xy: xy.round(9))  # Edges that are meant to coincide then do so exactly.
    is_enabled = read_enabled(state, body)
    with enabled_for_edit(state, body):
        left = _carve_region(state, body, region)
    if len(left) > 1 and not is_enabled:
        write_enabled(state, left, False)
    return left


def _carve_region(state: State, body: int, region: Any) -> IndexArray:
    """Take a Shapely geometry, which is in a body's frame, out of the body. Return the rows of what is left."""
    shapes, cells = stored_shapes(state, body), state.bodies.cells
    has_solid = not all(shape.sensor for shape in shapes)
    carvings: dict[int, Carving] = {}
    remains: dict[int, list[Shape]] = {}  # What is left of each line, and of each shape that has gone entirely.
    for part in _parts_near(state, body, region):
        if (shape := shapes[part]).sensor and has_solid:
            continue
        if not shape.area:
            remains |= _cut_line(part, shape, region)
        elif not is_tiled(shape) and not region.intersects(outline := outline_of(shape, ARC_POINTS)):
            continue
        elif not is_tiled(shape) and region.covers(outline):
            remains[part] = []
        elif carving := carve(tiling_of(shape), region):
            if carving.tiling.is_solid.any():
                carvings[part] = carving
            else:
                remains[part] = []
    if not (carvings or remains):
        return np.array([body])
    left = [(new, carvings.get(part)) for part, shape in enumerate(shapes) for new in remains.get(part, [shape])]
    if not any(not (shape.sensor and has_solid) for shape, _ in left):
        remove_body(state, body)
        return np.zeros(0, np.intp)
    hulls = [carving.hulls for carving in carvings.values()]
    check_room(state, hulls=sum(len(new.sides) for new in hulls), vertices=sum(len(new.vertices) for new in hulls))

    old_center = read_cell(cells.local_center, body)
    if remains or cells.scale[body] != 1:
        replace_shapes(state, body, tuple(shape for shape, _ in left))
    if carvings:
        _apply(state, body, {part: carving for part, (_, carving) in enumerate(left) if carving}, region)
    if cells.sprite[body]:
        write_sprites(state, body, None)  # The picture would hide the hole.
    if cells.kind[body] == DYNAMIC:
        keep_motion(state, body, old_center)
        if len(pieces := separate_islands(state, body, _outlines(stored_shapes(state, body)), _outlines(shapes))):
            return pieces
    return np.array([body])


@functools.lru_cache(maxsize=16)
def _outline_of(cutter: Shape) -> Any:
    return outline_of(cutter, CRATER_ARC_POINTS)


def _outlines(shapes: tuple[Shape, ...]) -> list[tuple[Shape, Any]]:
    """Return each shape that has mass, with its outline."""
    solid = shapes_with_mass(shapes)
    return [(shown, outline_of(shown, ARC_POINTS)) for shape in solid if shape.area for shown in shape._public]


def _parts_near(state: State, body: int, region: Any) -> list[int]:
    """Return the indices of those shapes of a body that may reach a region."""
    if len(state.bodies.objects[body].shapes) == 1:
        return [0]
    listed, column, bounds = rows.shape_rows_of(state, body), state.shapes.column, np.reshape(region.bounds, (2, 2))
    centroids, reach = column("centroid")[listed], 1.001 * (column("outer_radius")[listed] + column("radius")[listed])
    gaps = np.maximum(bounds[0] - centroids, centroids - bounds[1])
    return list(dict.fromkeys(column("part")[listed[np.maximum(gaps[:, 0], gaps[:, 1]) <= reach]].tolist()))


def _cut_line(part: int, shape: Shape, region: Any) -> dict[int, list[Shape]]:
    """Return the chains that are left of a segment or a chain, by the index of that shape. A miss gives no entry."""
    line = outline_of(shape, ARC_POINTS)
    left = shapely.difference(line, region) if region.intersects(line) else line
    if line.length - left.length < SIZE.low:
        return {}
    pieces = shapely.get_parts(shapely.line_merge(left))
    long = (piece for piece in pieces if np.ptp(shapely.get_coordinates(piece), axis=0).max() > 2 * SIZE.low)
    return {part: [Chain(shapely.get_coordinates(piece), **material_of(shape)) for piece in long]}


def _apply(state: State, body: int, carvings: dict[int, Carving], region: Any) -> None:
    """Exchange the rows that carving has replaced in some shapes of a body. The keys are the shapes' indices."""
    extras, cells, listed = state.bodies.objects[body], state.bodies.cells, rows.shape_rows_of(state, body)
    shapes = list(extras.shapes)
    runs = np.split(listed, _bounds_of(state, listed, len(shapes), list(carvings)))  # The odd runs are carved.
    gone = np.concatenate(
        [run[carving.is_replaced] for run, carving in zip(runs[1::2], carvings.values(), strict=True)]
    )
    old_center, orphans, added = read_cell(cells.local_center, body), rows.remove_rows(state, body, gone), []
    for number, (part, carving) in enumerate(carvings.items()):
        added.append(add_hull_arrays(state, body, part, shapes[part], carving.hulls))
        runs[2 * number + 1] = np.append(runs[2 * number + 1][~carving.is_replaced], added[-1])
        shapes[part] = Carved(carving.tiling, **material_of(shapes[part]))
    rows.link_rows(state, body, np.concatenate(runs))
    mass, is_dynamic = max(mass_with(state, body, shapes), MASS.low), cells.kind[body] == DYNAMIC
    mass_ratio, cells.mass[body], cells.compound[body] = mass / cells.mass[body], mass, True
    state.bodies.objects[body] = extras._replace(shapes=tuple(shapes))
    write_mass_properties(state, body)
    new = np.concatenate(added)
    if is_dynamic:
        placement_edited(state, body)
    else:
        rows.place_rows(state, new)
    if orphans:
        points, reach = _places_of(state, body, orphans, old_center if is_dynamic else Vec2(0.0, 0.0))
        heirs = np.zeros(len(points), np.intp)
        if len(new):
            heirs = new[shapely.STRtree(np.concatenate([c.polygons for c in carvings.values()])).nearest(points)]
        if is_dynamic:
            rows.scale_forces(state, orphans.contacts, mass_ratio)
        rows.hand_over(state, body, orphans, heirs, shapely.dwithin(region, points, reach))
    compact_vertices(state)


def _bounds_of(state: State, listed: IndexArray, shape_count: int, parts: list[int]) -> Any:
    """Return where the rows of each of some shapes start and end, among all the rows of a body."""
    if shape_count == 1:
        return [0, len(listed)]
    return state.shapes.column("part")[listed].searchsorted(np.add.outer(parts, (0, 1)).ravel())


def _places_of(state: State, body: int, orphans: rows.Orphans, pivot: Vec2) -> tuple[Any, Any]:
    """Return the middle of each contact as a Shapely point in a body's frame, and how far the contact reaches."""
    contacts, angle = state.last_contacts.array[orphans.contacts], -state.bodies.cells.angle[body]
    anchors = np.where(orphans.is_first[:, None], contacts["anchor_a"], contacts["anchor_b"])
    halves = contacts["span"] * (contacts["point_count"] == 2) / 2
    middles = anchors + contacts["normal"][:, ::-1] * (-1, 1) * halves[:, None]
    local = middles * math.cos(angle) + middles[:, ::-1] * (-1, 1) * math.sin(angle) + pivot
    return shapely.points(local), np.abs(halves) + 2 * SPECULATIVE_MARGIN
