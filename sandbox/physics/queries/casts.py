"""Ray casts, shape casts and overlap queries in 2D.

Each query checks its arguments, writes them to `state.queries`, runs a kernel and reads the result back. The shape that
a query tests against the world is called the probe.
"""

import math
import struct
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sandbox.core.dim2.queries.casts import add_overlaps, cast_plain_ray, cast_rays, cast_shape
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.state import State
from sandbox.core.step import refresh
from sandbox.physics.base import checks
from sandbox.physics.base.checks import Floats, read_only
from sandbox.physics.base.errors import suggestion
from sandbox.physics.base.vec2 import Point, Vec2
from sandbox.physics.bodies.body import Bodies, Body, body_at, checked_row
from sandbox.physics.bodies.layers import EVERY_LAYER, layer_names
from sandbox.physics.bodies.options import OPTIONS
from sandbox.physics.bodies.result_bodies import AlignedBodies
from sandbox.physics.geometry.hulls import Hull, disc_hull
from sandbox.physics.geometry.shapes import Shape, check_shape

ORIGIN = Vec2(0.0, 0.0)
_NEW_CAST = struct.Struct("4d32xd16x")
"""The layout in which a `Cast` is written: its start and its end, zeros, its fraction, and zeros again."""
_CAST_RESULT = struct.Struct("32x5dq")
"""The layout in which a `Cast` is read: its point, its normal, its fraction and its body."""
_new = tuple.__new__  # This makes a named tuple in half the time that its class takes.


class QueryOptions(TypedDict, total=False):
    """The options that choose which shapes a query sees (Box2D's query filter)."""

    layers: Collection[str] | None
    ignore: Body | Iterable[Body] | None
    sensors: bool


class RayHit(NamedTuple):
    """The first hit of a ray cast or a shape cast. `body` is the body that was hit."""

    body: Body
    point: Vec2
    """The point of the hit, in world coordinates, in metres."""
    normal: Vec2
    """The surface normal at the hit, as a unit vector that points out of the body."""
    fraction: float
    """How far along the cast the hit is, from 0 at the start to 1 at the end."""


class RayHits(NamedTuple):
    """The results of many ray casts, as arrays with a row for each ray.

    A ray that hits nothing has its end as its point, a normal of zero and a fraction of 1.
    """

    hit: NDArray[np.bool_]
    """Whether each ray hit anything."""
    points: Floats
    """The point of each hit, in world coordinates, in metres."""
    normals: Floats
    """The surface normal at each hit, as a unit vector that points out of the body."""
    fractions: Floats
    """How far along each ray the hit is, from 0 at the start to 1 at the end."""
    bodies: Bodies
    """The body of each ray that hit, in the order of the rays. A body that is removed later keeps its place."""


def raycast(state: State2D, start: Point, end: Point, options: Mapping[str, Any]) -> RayHit | None:
    (start_x, start_y), (end_x, end_y) = checks.vector("start", start), checks.vector("end", end)
    _NEW_CAST.pack_into(state.queries.casts.buffer, 0, start_x, start_y, end_x, end_y, 1.0)
    if options or not state.retry(cast_plain_ray, state):
        begin_query(state, options, sensors=False)
        state.queries.casts.resize(1)
        state.retry(cast_rays, state)
    return _first_hit(state)


def raycasts(state: State2D, starts: ArrayLike, ends: ArrayLike, options: Mapping[str, Any]) -> RayHits:
    write_rays(state, starts, ends)
    begin_query(state, options, sensors=False)
    state.retry(cast_rays, state)
    return read_ray_hits(state)


def shapecast(
    state: State2D, shape: Shape, start: Point, end: Point, angle: float, options: Mapping[str, Any]
) -> RayHit | None:
    start = checks.vector("start", start)
    _NEW_CAST.pack_into(state.queries.casts.buffer, 0, *start, *checks.vector("end", end), 1.0)
    begin_query(state, options, sensors=False)
    state.queries.casts.resize(1)
    _run_with_each_probe(state, cast_shape, check_shape(shape)._hulls, start, angle)
    return _first_hit(state)


def at(state: State2D, point: Point, reach: float, options: Mapping[str, Any]) -> Bodies:
    """Return the bodies that contain a point or are within `reach` metres of it, oldest first."""
    hull = disc_hull(ORIGIN, checks.number("reach", reach, checks.NOT_NEGATIVE))
    return _overlaps(state, [hull], checks.vector("point", point), 0.0, options)


def overlapping(state: State2D, shape: Shape, position: Point, angle: float, options: Mapping[str, Any]) -> Bodies:
    return _overlaps(state, check_shape(shape)._hulls, checks.vector("position", position), angle, options)


def _overlaps(state: State2D, hulls: Iterable[Hull], origin: Vec2, angle: float, options: Mapping[str, Any]) -> Bodies:
    """Return the bodies that overlap any of the hulls, oldest first. The hulls are placed at `origin` and `angle`."""
    begin_query(state, options, sensors=True)
    state.queries.results.resize(0)
    _run_with_each_probe(state, add_overlaps, hulls, origin, angle)
    return found_bodies(state)


def write_rays(state: State2D | State3D, starts: ArrayLike, ends: ArrayLike) -> None:
    """Check the ends of many rays, and write them to `state.queries.casts`. Either end may be one point for all."""
    size = state.dimensions
    many = starts if checks.array("ends", ends).shape == (size,) else ends
    count = len(checks.points("starts and ends", many, size=size))
    starts = checks.vectors_for("starts", starts, count, size=size)
    ends = checks.vectors_for("ends", ends, count, size=size)
    state.queries.casts.resize(count)
    state.queries.casts.raw[:] = 0
    casts = state.queries.casts.array
    casts["start"], casts["end"], casts["point"], casts["fraction"] = starts, ends, ends, 1.0


def read_ray_hits(state: State2D | State3D) -> RayHits:
    """Return the results of all the rays in `state.queries.casts`."""
    casts = state.queries.casts.array
    hit = casts["body"] != 0
    points, normals, fractions = (read_only(casts[name]) for name in ("point", "normal", "fraction"))
    return RayHits(read_only(hit), points, normals, fractions, AlignedBodies(state, casts["body"][hit]))


def found_bodies(state: State) -> Bodies:
    """Return the bodies in `state.queries.results`, oldest first."""
    rows = state.queries.results.array.astype(np.intp)
    return Bodies(state, rows[state.bodies.generations[rows].argsort()] if len(rows) > 1 else rows)


def begin_query(state: State, options: Mapping[str, Any], sensors: bool) -> None:
    """Check a query's options, and store them in `state.queries`. `sensors` is the default for that option.

    In 2D, this also rebuilds the grid if a step or a change to many bodies has made it out of date.
    """
    query = state.queries.own_cells
    query.number[0] += 1
    query.mask[0], query.with_sensors[0] = EVERY_LAYER, sensors
    if options:
        _set_filters(state, options)
    if not state.broad_phase.own_cells.is_current[0] and state.dimensions == 2:
        refresh(state)


def _set_filters(state: State, options: Mapping[str, Any]) -> None:
    query, known = state.queries.own_cells, QueryOptions.__annotations__
    for name in options:
        if name not in known:
            raise TypeError(f'a query has no option "{name}"{suggestion(name, known)}')
    if "sensors" in options:
        query.with_sensors[0] = checks.flag("sensors", options["sensors"])
    if (layers := options.get("layers")) is not None:
        layers = OPTIONS["collides_with"].check("layers", layers, None)
        query.mask[0] = sum(1 << bit for bit, name in enumerate(layer_names(state)) if name in layers)
    if (ignore := options.get("ignore")) is not None:
        ignored = state.queries.ignored
        ignored.resize(len(state.bodies))
        if isinstance(ignore, Bodies) and ignore._state is state:
            ignored.array[ignore._rows()] = query.number[0]
            return
        is_several = not isinstance(ignore, Body | str) and isinstance(ignore, Iterable)
        for body in ignore if is_several else [ignore]:
            if not isinstance(body, Body) or body.alive:
                ignored.cells.value[checked_row(state, "ignore", body)] = query.number[0]


def _run_with_each_probe(state: State2D, run: Any, hulls: Iterable[Hull], position: Vec2, angle: float) -> None:
    """Make each hull in turn the probe, at the given position and angle, and run a kernel with it."""
    query, probe, angle = state.queries.own_cells, state.queries.probe, checks.number("angle", angle, checks.COORDINATE)
    query.probe_rotation[0][0], query.probe_rotation[1][0] = math.cos(angle), math.sin(angle)
    for hull in hulls:
        probe.resize(len(hull.vertices))
        probe.buffer[: hull.vertices.nbytes] = hull.vertices.tobytes()
        query.probe_center[0][0], query.probe_center[1][0] = position + hull.centroid.rotated(angle)
        query.probe_radius[0] = hull.radius
        state.retry(run, state)


def _first_hit(state: State2D) -> RayHit | None:
    """Return the result of the first cast, or None if it hit nothing."""
    x, y, normal_x, normal_y, fraction, body = _CAST_RESULT.unpack_from(state.queries.casts.buffer)
    if not body:
        return None
    return _new(RayHit, (body_at(state, body), _new(Vec2, (x, y)), _new(Vec2, (normal_x, normal_y)), fraction))
