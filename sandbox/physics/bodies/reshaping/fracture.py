"""Breaking a body into pieces, which together have the body's mass, momentum and angular momentum."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
import shapely.ops
from shapely.affinity import translate

from sandbox.core.base.table import IndexArray
from sandbox.core.state.state import State, joints_changed
from sandbox.core.state.tables import BEND, DYNAMIC, KINEMATIC
from sandbox.physics.base import checks
from sandbox.physics.base.checks import MASS, SIZE, Floats
from sandbox.physics.base.coordinates import centers_of_mass
from sandbox.physics.base.limits import check_room
from sandbox.physics.base.vec2 import Point, Vec2
from sandbox.physics.bodies.creation import create_body
from sandbox.physics.bodies.options import OPTIONS, BodyOptions
from sandbox.physics.bodies.removal import remove_body
from sandbox.physics.bodies.shapes.mass_properties import keep_motion
from sandbox.physics.geometry.mass import mass_data_of
from sandbox.physics.geometry.outlines import material_of, outline_of
from sandbox.physics.geometry.pieces import rings_of
from sandbox.physics.geometry.polygons import ARC_POINTS
from sandbox.physics.geometry.shapes import Polygon, Shape

MAX_PIECES = 1000
SAMPLES_PER_PIECE = 24
"""The number of random points for each piece, from which `shatter_body` computes the centres of the cells."""
NOT_INHERITED = ("mass", "density", "center_of_mass", "inertia", "sprite")
INHERITED = [name for name in BodyOptions.__annotations__ if name not in NOT_INHERITED]
"""The options that a piece copies from the broken body."""

Fields = dict[str, Any]
"""A copy of a body's row, as plain Python values."""
Parts = list[tuple[Shape, Any]]
"""The shapes of a body that have an area, each with its outline."""


def slice_body(state: State, row: int, shapes: Sequence[Shape], ends: Sequence[Vec2]) -> IndexArray:
    """Cut a body along the line between two points of its own frame, and return the rows of the pieces."""
    line, parts = shapely.LineString(ends), [(shape, outline_of(shape, ARC_POINTS)) for shape in shapes]
    whole = shapely.union_all([outline for _, outline in parts])
    regions = list(shapely.ops.split(whole, line).geoms) if line.length else []
    return _replace_with_pieces(state, row, parts, regions if len(regions) > len(shapely.get_parts(whole)) else [])


def shatter_body(state: State, row: int, shapes: Sequence[Shape], count: int, focus: Vec2 | None) -> IndexArray:
    """Break a body into the cells of a Voronoi diagram, and return the rows of the pieces.

    The cells are smaller near `focus`, a point in the body's frame. The random seed is the body's row and the time, so
    repeating a run gives the same pieces.
    """
    parts = [(shape, outline_of(shape, ARC_POINTS)) for shape in shapes]
    whole = shapely.union_all([outline for _, outline in parts])
    time_bits = state.settings.column("time")[:1].view(np.uint64).item()
    rng = np.random.default_rng([row, time_bits])
    samples = _sample_points(whole, SAMPLES_PER_PIECE * count, rng)
    weights = np.ones(len(samples))
    if focus is not None:
        distances = np.hypot(*(samples - focus).T)
        weights /= (distances - distances.min() + 0.15 * np.sqrt(whole.area)) ** 2
    sites = samples[rng.choice(len(samples), count, replace=False, p=weights / weights.sum())]
    for _ in range(2):  # Lloyd's algorithm evens out the cells, so that none is a splinter.
        nearest = shapely.STRtree(shapely.points(sites)).nearest(shapely.points(samples))
        totals = np.column_stack([np.bincount(nearest, weights * axis, count) for axis in samples.T])
        cell_weights = np.bincount(nearest, weights, count)[:, None]
        sites = np.divide(totals, cell_weights, out=sites, where=cell_weights > 0)
    cells = shapely.get_parts(shapely.voronoi_polygons(shapely.MultiPoint(sites), extend_to=whole))
    return _replace_with_pieces(state, row, parts, shapely.get_parts(shapely.intersection(cells, whole)))


def separate_islands(state: State, row: int, parts: Parts, parts_before: Parts) -> IndexArray:
    """Replace a body with a piece for each island, if what was one island has been parted. Return the pieces' rows."""
    islands = shapely.get_parts(shapely.union_all([outline for _, outline in parts]))
    if len(islands) > 1:
        before = shapely.get_parts(shapely.union_all([outline for _, outline in parts_before]))
        if len(set(shapely.STRtree(before).nearest(shapely.point_on_surface(islands)).tolist())) < len(islands):
            return _replace_with_pieces(state, row, parts, islands)
    return np.zeros(0, np.intp)


def _sample_points(area: Any, count: int, rng: np.random.Generator) -> Floats:
    """Return random points that are spread uniformly over a Shapely geometry."""
    triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(area))
    corners, sizes = shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3], shapely.area(triangles)
    chosen = corners[rng.choice(len(corners), count, p=sizes / sizes.sum())]
    points: Floats = np.einsum("ij,ijk->ik", rng.dirichlet((1, 1, 1), count), chosen)
    return points


def _polygons_in(region: Any, parts: Parts, origin: Vec2) -> list[Shape]:
    """Return the parts of a body that lie in a region, as polygons relative to `origin`.

    A sliver that is too thin to be a shape is left out. Its mass goes to the other pieces.
    """
    polygons: list[Shape] = []
    for shape, outline in parts:
        for cut in shapely.get_parts(outline.intersection(region)):
            try:
                points, *holes = (ring - origin for ring in _rings_of(cut))
                polygons.append(Polygon(points, holes, **material_of(shape)))
            except ValueError:
                continue
    return polygons


def _rings_of(cut: Any) -> list[Floats]:
    """Return the outline and the holes of a part of a piece, without what round-off has added. A line has neither."""
    if not cut.area:
        return []
    holes = [hole for hole in rings_of(cut.simplify(1e-7))[1:] if shapely.Polygon(hole).area > SIZE.low**2]
    return [shapely.get_coordinates(cut.exterior.simplify(1e-7))[:-1], *holes]


def _replace_with_pieces(state: State, row: int, parts: Parts, regions: Sequence[Any]) -> IndexArray:
    """Replace a body with a piece for each region, and return their rows. With fewer than two pieces, do nothing."""
    origins = [(region, Vec2(*region.centroid.coords[0])) for region in regions if region.area]
    pieces = [(shapes, origin) for region, origin in origins if (shapes := _polygons_in(region, parts, origin))]
    if len(pieces) < 2:
        return np.zeros(0, np.intp)
    parent, density = _fields_of(state, row), state.bodies.objects[row].density
    masses = np.array([mass_data_of(shapes, density).mass for shapes, _ in pieces])
    masses = checks.array("the mass of a piece", masses * parent["mass"] / masses.sum(), MASS)
    hulls = [hull for shapes, _ in pieces for shape in shapes for hull in shape._hulls]
    check_room(state, bodies=len(pieces), hulls=len(hulls), vertices=sum(len(hull.vertices) for hull in hulls))

    if state.bodies.objects[row].center_of_mass or state.bodies.objects[row].unit_inertia:
        parent = _without_own_mass_properties(state, row)
    options = {name: OPTIONS[name].read(state, row) for name in INHERITED} | {"density": density}
    rows = np.zeros(len(pieces), np.intp)
    for index, (shapes, origin) in enumerate(pieces):
        motion = (_to_world(parent, origin), parent["angle"], (0, 0), 0.0)
        rows[index] = create_body(state, shapes, motion, options)
    state.bodies.column("mass")[rows] = masses
    state.bodies.column("color_source")[rows] = parent["color_source"] or row
    _inherit_motion(state, parent, rows)
    _transfer_joints(state, row, rows, pieces)
    remove_body(state, row)
    return rows


def _without_own_mass_properties(state: State, row: int) -> Fields:
    """Let a body's centre of mass and inertia follow its shapes, as those of its pieces will, and return its fields."""
    center = OPTIONS["center_of_mass"].read(state, row)
    for name in ("center_of_mass", "inertia"):
        OPTIONS[name].write(state, row, None)
    if state.bodies.cells.kind[row] == DYNAMIC:
        keep_motion(state, row, center)
    return _fields_of(state, row)


def _inherit_motion(state: State, parent: Fields, rows: IndexArray) -> None:
    """Give the pieces the velocities of the broken body, so that they move as one.

    Turning a round shape into a polygon changes the inertia, so the spin is scaled to keep the angular momentum.
    """
    bodies, mass, spin = state.bodies, parent["mass"], parent["spin"]
    masses, centers = bodies.column("mass")[rows], centers_of_mass(state, rows)
    pivot = parent["position"] if parent["kind"] == KINEMATIC else masses @ centers / mass
    if parent["kind"] == DYNAMIC:
        offset = _to_world(parent, parent["local_center"]) - pivot
        for name in ("position", "previous_position"):
            bodies.column(name)[rows] += offset
        inertia = masses @ (bodies.column("unit_inertia")[rows] + ((centers - pivot) ** 2).sum(axis=1))
        spin *= parent["unit_inertia"] * mass / inertia
        bodies.column("force")[rows] = np.outer(masses / mass, parent["force"])
    bodies.column("velocity")[rows] = (centers - pivot)[:, ::-1] * (-spin, spin) + parent["velocity"]
    bodies.column("spin")[rows] = spin


def _transfer_joints(state: State, parent: int, rows: IndexArray, pieces: list[tuple[list[Shape], Vec2]]) -> None:
    """Move each joint of the broken body to the piece that is nearest the joint's anchor."""
    joints = state.joints.array
    outlines = [
        shapely.GeometryCollection([translate(outline_of(shape, ARC_POINTS), *origin) for shape in shapes])
        for shapes, origin in pieces
    ]
    for end in "ab":
        for joint in np.flatnonzero((joints[end] == parent) & (joints["kind"] != BEND)).tolist():
            nearest = int(shapely.distance(outlines, shapely.Point(joints[f"anchor_{end}"][joint])).argmin())
            joints[end][joint] = rows[nearest]
            joints[f"anchor_{end}"][joint] -= pieces[nearest][1]
            joints_changed(state)


def _fields_of(state: State, row: int) -> Fields:
    return {name: state.bodies.column(name)[row].tolist() for name in state.bodies.array.dtype.names or ()}


def _to_world(body: Fields, point: Point) -> Vec2:
    return Vec2(*body["position"]) + Vec2(*point).rotated(body["angle"])
