"""Breaking a body into pieces, which between them have its mass, its momentum and its angular momentum."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
import shapely.ops

from sandbox.core.base.table import IndexArray
from sandbox.core.state.state import State, joints_changed
from sandbox.core.state.tables import BEND
from sandbox.physics.base import checks
from sandbox.physics.base.checks import MASS, Floats
from sandbox.physics.base.coordinates import centers_of_mass
from sandbox.physics.base.limits import check_room
from sandbox.physics.base.vec2 import Point, Vec2
from sandbox.physics.bodies.bodies import Bodies
from sandbox.physics.bodies.body import Body
from sandbox.physics.bodies.creation import create_bodies
from sandbox.physics.bodies.options import BodyOptions
from sandbox.physics.geometry.mass import bulk_of
from sandbox.physics.geometry.outlines import outline_of
from sandbox.physics.geometry.shapes import OVERRIDES, Polygon, Shape

ARC_POINTS = 6
MAX_PIECES = 1000
SAMPLES_A_PIECE = 24
INHERITED = [name for name in BodyOptions.__annotations__ if name not in ("mass", "density", "sprite")]

Parts = list[tuple[Shape, Any]]
"""Each shape that has an area, with its outline."""


def slice_body(body: Body, a: Point, b: Point) -> Bodies:
    blade = shapely.LineString([body.to_local(checks.vector(name, end)) for name, end in (("a", a), ("b", b))])
    parts = _parts_of(body)
    whole = shapely.union_all([outline for _, outline in parts])
    regions = list(shapely.ops.split(whole, blade).geoms) if blade.length else []
    return _replace(body, parts, regions if len(regions) > len(shapely.get_parts(whole)) else [])


def shatter_body(body: Body, pieces: int, point: Point | None) -> Bodies:
    """Into the cells of a Voronoi diagram. The same body at the same moment always breaks the same way."""
    count, parts = checks.integer("pieces", pieces, 2, MAX_PIECES), _parts_of(body)
    whole = shapely.union_all([outline for _, outline in parts])
    moment = body._state.settings.column("time")[:1].view(np.uint64).item()
    rng = np.random.default_rng([body._index, moment])
    samples = _scatter(whole, SAMPLES_A_PIECE * count, rng)
    weights = np.ones(len(samples))
    if point is not None:
        distances = np.hypot(*(samples - body.to_local(point)).T)
        weights /= (distances - distances.min() + 0.15 * np.sqrt(whole.area)) ** 2
    sites = samples[rng.choice(len(samples), count, replace=False, p=weights / weights.sum())]
    for _ in range(2):  # Lloyd's rounds, which leave no splinters.
        nearest = shapely.STRtree(shapely.points(sites)).nearest(shapely.points(samples))
        totals = np.column_stack([np.bincount(nearest, weights * axis, count) for axis in samples.T])
        shares = np.bincount(nearest, weights, count)[:, None]
        sites = np.divide(totals, shares, out=sites, where=shares > 0)
    cells = shapely.get_parts(shapely.voronoi_polygons(shapely.MultiPoint(sites), extend_to=whole))
    return _replace(body, parts, shapely.get_parts(shapely.intersection(cells, whole)))


def _parts_of(body: Body) -> Parts:
    if body._read("fabric_id"):
        raise ValueError(f"{body!r} is part of a rope, cloth or soft body; use world.cut on those")
    solid = [shape for shape in body.shapes if not shape.sensor] or body.shapes
    if not (parts := [(shape, outline_of(shape, ARC_POINTS)) for shape in solid if shape.area]):
        raise ValueError(f"{body!r} has no shape with an area to break")
    return parts


def _scatter(area: Any, count: int, rng: np.random.Generator) -> Floats:
    triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(area))
    corners, sizes = shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3], shapely.area(triangles)
    chosen = corners[rng.choice(len(corners), count, p=sizes / sizes.sum())]
    points: Floats = np.einsum("ij,ijk->ik", rng.dirichlet((1, 1, 1), count), chosen)
    return points


def _polygons_in(region: Any, parts: Parts, origin: Vec2) -> list[Shape]:
    """A sliver that is too thin to be a shape is left out. Its mass goes to the others."""
    polygons: list[Shape] = []
    for shape, outline in parts:
        material = {name: getattr(shape, name) for name in OVERRIDES}
        for cut in shapely.get_parts(outline.intersection(region)):
            try:
                points = shapely.get_coordinates(cut.exterior.simplify(1e-7))[:-1] if cut.area else np.zeros((0, 2))
                polygons.append(Polygon(points - origin, **material))
            except ValueError:
                continue
    return polygons


def _replace(body: Body, parts: Parts, regions: Sequence[Any]) -> Bodies:
    """If there are fewer than two pieces, nothing is changed."""
    state, density = body._state, body._table.objects[body._index].density
    origins = [(region, Vec2(*region.centroid.coords[0])) for region in regions if region.area]
    pieces = [(shapes, origin) for region, origin in origins if (shapes := _polygons_in(region, parts, origin))]
    if len(pieces) < 2:
        return Bodies(state, np.zeros(0, np.intp))
    masses = np.array([bulk_of(shapes, density).mass for shapes, _ in pieces])
    masses = checks.array("the mass of a piece", masses * body.mass / masses.sum(), MASS)
    hulls = [hull for shapes, _ in pieces for shape in shapes for hull in shape._hulls]
    check_room(state, bodies=len(pieces), hulls=len(hulls), vertices=sum(len(hull.vertices) for hull in hulls))

    options = {name: getattr(body, name) for name in INHERITED} | {"density": density}
    rows = []
    for shapes, origin in pieces:
        motion = {"position": body.to_world(origin), "angle": body.angle, "velocity": (0, 0), "spin": 0.0}
        rows.append(create_bodies(state, shapes, None, motion, options))
    state.bodies.column("mass")[rows], state.bodies.column("color_source")[rows] = (
        masses,
        body._read("color_source") or body._index,
    )
    _share_motion(body, np.array(rows))
    _pass_on_joints(state, body._index, rows, pieces)
    body.remove()
    return Bodies(state, np.array(rows))


def _share_motion(body: Body, rows: IndexArray) -> None:
    """They move as one. A round shape has become a polygon, so its spin is adjusted to keep its momentum."""
    bodies = body._state.bodies
    masses, centers, spin = bodies.column("mass")[rows], centers_of_mass(body._state, rows), body.spin
    middle = body.position if body.kind == "kinematic" else masses @ centers / body.mass
    if body.kind == "dynamic":
        shift = body.to_world(body._read("local_center")) - middle
        for name in ("position", "previous_position"):
            bodies.column(name)[rows] += shift
        spin *= body.inertia / (masses @ (bodies.column("unit_inertia")[rows] + ((centers - middle) ** 2).sum(axis=1)))
        bodies.column("force")[rows] = np.outer(masses / body.mass, body._read("force"))
    bodies.column("velocity")[rows] = (centers - middle)[:, ::-1] * (-spin, spin) + body.velocity
    bodies.column("spin")[rows] = spin


def _pass_on_joints(state: State, parent: int, rows: list[int], pieces: list[tuple[list[Shape], Vec2]]) -> None:
    """Each goes to the piece that is nearest its anchor."""
    joints = state.joints.array
    outlines = [
        shapely.GeometryCollection([shapely.Polygon(np.add(shape.points, origin)) for shape in shapes])  # type: ignore[attr-defined]
        for shapes, origin in pieces
    ]
    for end in "ab":
        for joint in np.flatnonzero((joints[end] == parent) & (joints["kind"] != BEND)).tolist():
            nearest = int(shapely.distance(outlines, shapely.Point(joints[f"anchor_{end}"][joint])).argmin())
            joints[end][joint] = rows[nearest]
            joints[f"anchor_{end}"][joint] -= pieces[nearest][1]
            joints_changed(state)
