"""Rays, shape casts and overlaps."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sandbox.core.dim2.queries.casts import add_overlaps, load_probe, run_casts
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.state import State
from sandbox.core.step import refresh
from sandbox.physics.base import checks
from sandbox.physics.base.checks import Floats, read_only
from sandbox.physics.base.errors import suggestion
from sandbox.physics.base.vec2 import Point, Vec2
from sandbox.physics.bodies.body import Bodies, Body, checked_row
from sandbox.physics.bodies.options import EVERY_LAYER, OPTIONS, layer_names
from sandbox.physics.bodies.result_bodies import AlignedBodies
from sandbox.physics.geometry.hulls import Hull, disc_hull
from sandbox.physics.geometry.shapes import Shape, check_shape

ORIGIN = Vec2(0.0, 0.0)


class QueryOptions(TypedDict, total=False):
    """What a query can see."""

    layers: Collection[str] | None
    ignore: Body | Iterable[Body] | None
    sensors: bool


class RayHit(NamedTuple):
    """The first `body` that a ray or a moving shape meets."""

    body: Body
    point: Vec2
    """In the world, in metres."""
    normal: Vec2
    """A unit vector, out of the body."""
    fraction: float
    """Of the way from start to end, 0 to 1."""


class RayHits(NamedTuple):
    """A row for each ray. One that hits nothing has its end as its point, no normal, and a fraction of 1."""

    hit: NDArray[np.bool_]
    """Whether each met anything."""
    points: Floats
    """In the world, in metres."""
    normals: Floats
    """Unit vectors, out of the bodies."""
    fractions: Floats
    """Of the way from start to end, 0 to 1."""
    bodies: Bodies
    """One for each ray that hit, in their order. One that is removed afterwards keeps its place."""


def raycast(state: State2D, start: Point, end: Point, options: Mapping[str, Any]) -> RayHit | None:
    _start_casts(state, 1, checks.vector("start", start), checks.vector("end", end), options)
    _run_rays(state)
    return _first_hit(state)


def raycasts(state: State2D, starts: ArrayLike, ends: ArrayLike, options: Mapping[str, Any]) -> RayHits:
    count = len(checks.points("starts and ends", ends if checks.array("ends", ends).shape != (2,) else starts))
    starts, ends = checks.vectors_for("starts", starts, count), checks.vectors_for("ends", ends, count)
    _start_casts(state, count, starts, ends, options)
    _run_rays(state)
    casts = state.queries.casts.array
    hit = casts["body"] != 0
    points, normals, fractions = (read_only(casts[name]) for name in ("point", "normal", "fraction"))
    return RayHits(read_only(hit), points, normals, fractions, AlignedBodies(state, casts["body"][hit]))


def shapecast(
    state: State2D, shape: Shape, start: Point, end: Point, angle: float, options: Mapping[str, Any]
) -> RayHit | None:
    start = checks.vector("start", start)
    _start_casts(state, 1, start, checks.vector("end", end), options)
    for _ in _load_each_probe(state, check_shape(shape)._hulls, start, angle):
        state.retry(run_casts, state, False)
    return _first_hit(state)


def at(state: State2D, point: Point, reach: float, options: Mapping[str, Any]) -> Bodies:
    hull = disc_hull(ORIGIN, checks.number("reach", reach, checks.NOT_NEGATIVE))
    return _overlaps(state, [hull], checks.vector("point", point), 0.0, options)


def overlapping(state: State2D, shape: Shape, position: Point, angle: float, options: Mapping[str, Any]) -> Bodies:
    return _overlaps(state, check_shape(shape)._hulls, checks.vector("position", position), angle, options)


def _overlaps(state: State2D, hulls: Iterable[Hull], origin: Vec2, angle: float, options: Mapping[str, Any]) -> Bodies:
    _begin_query(state, options, sensors=True)
    state.queries.results.resize(0)
    for _ in _load_each_probe(state, hulls, origin, angle):
        state.retry(add_overlaps, state)
    rows = np.unique(state.queries.results.array).astype(np.intp)
    return Bodies(state, rows[np.argsort(state.bodies.generations[rows])])


def _begin_query(state: State2D, options: Mapping[str, Any], sensors: bool) -> None:
    set_filters(state, options, sensors)
    refresh(state)


def set_filters(state: State, options: Mapping[str, Any], sensors: bool) -> None:
    known = QueryOptions.__annotations__
    for name in options.keys() - known.keys():
        raise TypeError(f'a query has no option "{name}"{suggestion(name, known)}')
    state.queries.with_sensors = checks.flag("sensors", options.get("sensors", sensors))
    layers = OPTIONS["collides_with"].check("layers", options.get("layers"), None)
    named = [] if layers is None else [1 << bit for bit, name in enumerate(layer_names(state)) if name in layers]
    state.queries.mask = EVERY_LAYER if layers is None else sum(named)
    ignore = options.get("ignore")
    state.queries.ignored.resize(0 if ignore is None else len(state.bodies))
    if ignore is not None:
        state.queries.ignored.array[:] = False
        state.queries.ignored.array[_rows_of(state, ignore)] = True


def _rows_of(state: State, bodies: Any) -> Any:
    if isinstance(bodies, Bodies) and bodies._state is state:
        return bodies._rows()
    listed = bodies if isinstance(bodies, Iterable) and not isinstance(bodies, str) else [bodies]
    return [checked_row(state, "ignore", body) for body in listed if not isinstance(body, Body) or body.alive]


def _load_each_probe(state: State2D, hulls: Iterable[Hull], position: Vec2, angle: float) -> Iterator[None]:
    """Make each hull in turn the probe."""
    cosine, sine = Vec2(1.0, 0.0).rotated(checks.number("angle", angle, checks.COORDINATE))
    for hull in hulls:
        state.queries.probe.resize(len(hull.vertices))
        if len(hull.vertices):
            rotated = hull.vertices.reshape(-1, 2) @ ((cosine, sine), (-sine, cosine))
            state.queries.probe.raw.view(np.float64)[:] = rotated.reshape(-1, 4)
        state.retry(load_probe, state, *(position + hull.centroid.rotated(angle)), hull.radius)
        yield


def _start_casts(state: State2D, count: int, starts: Any, ends: Any, options: Mapping[str, Any]) -> None:
    _begin_query(state, options, sensors=False)
    state.queries.casts.resize(count)
    state.queries.casts.raw[:] = 0
    casts = state.queries.casts.array
    casts["start"], casts["end"], casts["point"], casts["fraction"] = starts, ends, ends, 1.0


def _run_rays(state: State2D) -> None:
    state.queries.probe.resize(0)
    state.retry(load_probe, state, 0.0, 0.0, 0.0)
    state.retry(run_casts, state, True)


def _first_hit(state: State2D) -> RayHit | None:
    _, _, point, normal, fraction, body = state.queries.casts.array[0].tolist()
    return RayHit(Body(state, body), Vec2(*point.tolist()), Vec2(*normal.tolist()), fraction) if body else None
