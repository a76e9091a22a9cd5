"""Ray casts, shape casts and overlap queries in 3D. They work as those of `casts` do."""

import struct
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sandbox.core.dim3.queries import add_overlaps, run_casts
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.solids import SPHERE
from sandbox.core.step import refresh
from sandbox.physics.base import checks
from sandbox.physics.base.vec2 import Point
from sandbox.physics.base.vec3 import Vec3
from sandbox.physics.bodies.body import Bodies, body_at
from sandbox.physics.bodies.shapes.models import probe_model
from sandbox.physics.geometry.rotations3d import check_orientations, matrix_of
from sandbox.physics.geometry.shapes import Shape, check_shape
from sandbox.physics.geometry.shapes3d import ZERO, data_of
from sandbox.physics.queries.casts import RayHit, RayHits, begin_query, found_bodies, read_ray_hits, write_rays

_NEW_CAST = struct.Struct("6d48xd16x")
"""The layout in which a `Cast3D` is written: its start and its end, zeros, its fraction, and zeros again."""
_CAST_RESULT = struct.Struct("48x7dq")
"""The layout in which a `Cast3D` is read: its point, its normal, its fraction and its body."""


def raycast(
    state: State3D, start: Point, end: Point, options: Mapping[str, Any], radius: float = 0, only_dynamic: bool = False
) -> RayHit | None:
    """Return the first hit of a ray, or None. With a `radius`, cast a sphere instead of a ray."""
    _begin_cast(state, start, end, options, only_dynamic)
    _set_sphere(state, radius, ZERO)
    state.retry(run_casts, state)
    return _first_hit(state)


def raycasts(state: State3D, starts: ArrayLike, ends: ArrayLike, options: Mapping[str, Any]) -> RayHits:
    write_rays(state, starts, ends)
    _begin(state, options, sensors=False)
    _set_sphere(state, 0.0, ZERO)
    state.retry(run_casts, state)
    return read_ray_hits(state)


def shapecast(
    state: State3D, shape: Shape, start: Point, end: Point, orientation: Point, options: Mapping[str, Any]
) -> RayHit | None:
    _begin_cast(state, start, end, options, False)
    _run_with_probe(state, run_casts, shape, ZERO, orientation)
    return _first_hit(state)


def at(state: State3D, point: Point, reach: float, options: Mapping[str, Any]) -> Bodies:
    """Return the bodies that contain a point or are within `reach` metres of it, oldest first."""
    point, reach = checks.vector3("point", point), checks.number("reach", reach, checks.NOT_NEGATIVE)
    _begin(state, options, sensors=True)
    _set_sphere(state, reach, point)
    state.retry(add_overlaps, state)
    return _distinct_bodies(state)


def overlapping(
    state: State3D, shape: Shape, position: Point, orientation: Point, options: Mapping[str, Any]
) -> Bodies:
    position = checks.vector3("position", position)
    _begin(state, options, sensors=True)
    _run_with_probe(state, add_overlaps, shape, position, orientation)
    return _distinct_bodies(state)


def _begin(state: State3D, options: Mapping[str, Any], sensors: bool, only_dynamic: bool = False) -> None:
    begin_query(state, options, sensors)
    state.queries.own_cells.only_dynamic[0] = only_dynamic
    state.queries.results.resize(0)
    if not state.broad_phase.own_cells.is_current[0]:
        refresh(state)


def _begin_cast(state: State3D, start: Point, end: Point, options: Mapping[str, Any], only_dynamic: bool) -> None:
    start, end = checks.vector3("start", start), checks.vector3("end", end)
    _begin(state, options, False, only_dynamic)
    state.queries.casts.resize(1)
    _NEW_CAST.pack_into(state.queries.casts.buffer, 0, *start, *end, 1.0)


def _set_sphere(state: State3D, radius: float, offset: Sequence[float]) -> None:
    """Make the probe a sphere, or a point."""
    cells = state.queries.own_cells
    cells.probe.form[0], cells.probe.radius[0] = SPHERE, radius
    cells.probe_offset[0][0], cells.probe_offset[1][0], cells.probe_offset[2][0] = offset


def _run_with_probe(state: State3D, run: Any, shape: Shape, position: Vec3, orientation: Point) -> None:
    """Make a convex shape the probe, with its body's origin at `position`, and run a kernel with it."""
    if not check_shape(shape, 3).area:
        raise TypeError(f"the shape of a query must be convex and finite, so not a Mesh or a Plane; got {shape!r}")
    solid, matrix = data_of(shape), matrix_of(check_orientations("orientation", orientation, None).tolist())
    _set_sphere(state, shape._hulls[0].radius, (matrix @ solid.center + position).tolist())
    probe = state.queries.own_cells.probe
    probe.form[0], probe.model[0], probe.scale[0] = solid.form, 0, solid.scale
    axes = (matrix @ matrix_of(solid.orientation)).T.tolist()
    for views, vector in zip((probe.x, probe.y, probe.z, probe.half_extents), (*axes, solid.half_extents), strict=True):
        views[0][0], views[1][0], views[2][0] = vector
    with probe_model(state, solid.model):
        state.retry(run, state)


def _distinct_bodies(state: State3D) -> Bodies:
    results = state.queries.results
    if len(results) > 1:
        rows = np.unique(results.array)
        results.resize(len(rows))
        results.array[:] = rows
    return found_bodies(state)


def _first_hit(state: State3D) -> RayHit | None:
    """Return the result of the first cast, or None if it hit nothing."""
    *numbers, fraction, body = _CAST_RESULT.unpack_from(state.queries.casts.buffer)
    point: Any = Vec3(*numbers[:3])
    normal: Any = Vec3(*numbers[3:])
    return RayHit(body_at(state, body), point, normal, fraction) if body else None
