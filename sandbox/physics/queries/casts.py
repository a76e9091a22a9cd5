"""Ray casts, shape casts and overlap queries in 2D.

Each query checks its arguments, writes them to `state.queries`, runs a kernel and reads the result back. The shape that
a query tests against the world is called the probe.
"""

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
    """Return the bodies that contain a point or are within `reach` metres of it, oldest first."""
    hull = disc_hull(ORIGIN, checks.number("reach", reach, checks.NOT_NEGATIVE))
    return _overlaps(state, [hull], checks.vector("point", point), 0.0, options)


def overlapping(state: State2D, shape: Shape, position: Point, angle: float, options: Mapping[str, Any]) -> Bodies:
    return _overlaps(state, check_shape(shape)._hulls, checks.vector("position", position), angle, options)


def _overlaps(state: State2D, hulls: Iterable[Hull], origin: Vec2, angle: float, options: Mapping[str, Any]) -> Bodies:
    """Return the bodies that overlap any of the hulls, oldest first. The hulls are placed at `origin` and `angle`."""
    _begin_query(state, options, sensors=True)
    state.queries.results.resize(0)
    for _ in _load_each_probe(state, hulls, origin, angle):
        state.retry(add_overlaps, state)
    rows = np.unique(state.queries.results.array).astype(np.intp)
    return Bodies(state, rows[np.argsort(state.bodies.generations[rows])])


def _begin_query(state: State2D, options: Mapping[str, Any], sensors: bool) -> None:
    """Set the query's filters, and bring the broad phase up to date."""
    set_filters(state, options, sensors)
    refresh(state)


def set_filters(state: State, options: Mapping[str, Any], sensors: bool) -> None:
    """Check a query's options, and store them in `state.queries`. `sensors` is the default for that option."""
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
    """Return the rows of the bodies in the option `ignore`, which may be one body or several."""
    if isinstance(bodies, Bodies) and bodies._state is state:
        return bodies._rows()
    listed = bodies if isinstance(bodies, Iterable) and not isinstance(bodies, str) else [bodies]
    return [checked_row(state, "ignore", body) for body in listed if not isinstance(body, Body) or body.alive]


def _load_each_probe(state: State2D, hulls: Iterable[Hull], position: Vec2, angle: float) -> Iterator[None]:
    """Load each hull in turn as the probe, at the given position and angle, and yield after each."""
    cosine, sine = Vec2(1.0, 0.0).rotated(checks.number("angle", angle, checks.COORDINATE))
    for hull in hulls:
        state.queries.probe.resize(len(hull.vertices))
        if len(hull.vertices):
            rotated = hull.vertices.reshape(-1, 2) @ ((cosine, sine), (-sine, cosine))
            state.queries.probe.raw.view(np.float64)[:] = rotated.reshape(-1, 4)
        state.retry(load_probe, state, *(position + hull.centroid.rotated(angle)), hull.radius)
        yield


def _start_casts(state: State2D, count: int, starts: Any, ends: Any, options: Mapping[str, Any]) -> None:
    """Begin a query of `count` casts, and initialise each cast as a miss."""
    _begin_query(state, options, sensors=False)
    state.queries.casts.resize(count)
    state.queries.casts.raw[:] = 0
    casts = state.queries.casts.array
    casts["start"], casts["end"], casts["point"], casts["fraction"] = starts, ends, ends, 1.0


def _run_rays(state: State2D) -> None:
    """Run the casts as rays, for which the probe is a point."""
    state.queries.probe.resize(0)
    state.retry(load_probe, state, 0.0, 0.0, 0.0)
    state.retry(run_casts, state, True)


def _first_hit(state: State2D) -> RayHit | None:
    """Return the result of the first cast, or None if it hit nothing."""
    _, _, point, normal, fraction, body = state.queries.casts.array[0].tolist()
    return RayHit(Body(state, body), Vec2(*point.tolist()), Vec2(*normal.tolist()), fraction) if body else None
