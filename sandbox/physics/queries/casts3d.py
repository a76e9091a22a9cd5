"""Ray casts and point queries in 3D. They test every solid, because they are used only about once a frame."""

from collections.abc import Mapping
from typing import Any

from sandbox.core.dim3.queries import cast_ray, list_bodies_near
from sandbox.core.state.dim3 import State3D
from sandbox.physics.base import checks
from sandbox.physics.base.vec2 import Point
from sandbox.physics.base.vec3 import Vec3
from sandbox.physics.bodies.body import Bodies, body_at
from sandbox.physics.queries.casts import RayHit, begin_query, found_bodies


def raycast(
    state: State3D, start: Point, end: Point, options: Mapping[str, Any], radius: float = 0, only_dynamic: bool = False
) -> RayHit | None:
    """Return the first hit of a ray, or None. With a `radius`, cast a sphere instead of a ray."""
    start, end = checks.vector3("start", start), checks.vector3("end", end)
    begin_query(state, options, sensors=False)
    queries: Any = state.queries  # In Python, the struct's vectors are read and written as tuples.
    queries.ray_start, queries.ray_end = start, end
    if not (row := state.retry(cast_ray, state, float(radius), only_dynamic)):
        return None
    normal: Any = Vec3(*queries.ray_normal)
    point = -normal * radius + start + (end - start) * queries.ray_fraction
    return RayHit(body_at(state, row), point, normal, queries.ray_fraction)


def at(state: State3D, point: Point, reach: float) -> Bodies:
    """Return the bodies that contain a point or are within `reach` metres of it."""
    point, reach = checks.vector3("point", point), checks.number("reach", reach, checks.NOT_NEGATIVE)
    state.retry(list_bodies_near, state, *point, reach)
    return found_bodies(state)
