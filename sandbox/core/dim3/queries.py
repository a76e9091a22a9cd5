"""Ray casts, sphere casts and distance queries in 3D. They run between steps, and do not use the grid."""

import math

from sandbox.core.broad_phase.filters import is_ignored
from sandbox.core.dim3.collision.solids import CAST_TOLERANCE, cast_sphere, place_solid, signed_distance
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.tables import DYNAMIC, EMPTY
from sandbox.jit import kernel, minimum, push, resize, vec


@kernel
def cast_ray(state: State3D, radius: float, only_dynamic: bool) -> int:
    """Return the first body that a sphere hits along the ray in `state.queries`, or 0. A plain ray has radius 0.

    The fraction and the normal of the hit are left in `state.queries`. A solid that the sphere starts in is ignored.
    """
    resize(state.placements, len(state.shapes))
    query, placement = state.queries, state.placements[0]
    hit_body, travel = 0, query.ray_end - query.ray_start
    query.ray_fraction = 1.0
    for index, shape in enumerate(state.shapes):
        body = state.bodies[shape.body]
        if shape.body == 0 or (only_dynamic and body.kind != DYNAMIC) or not query.mask >> body.layer & 1:
            continue
        if is_ignored(state, shape.body):
            continue
        place_solid(state, index, placement)
        fraction, separation, normal = cast_sphere(placement, query.ray_start - placement.center, travel, radius)
        if separation < CAST_TOLERANCE and 0.0 < fraction <= query.ray_fraction:
            hit_body, query.ray_fraction, query.ray_normal = shape.body, fraction, normal
    return hit_body


@kernel
def gap_to_body(state: State3D, body: int, x: float, y: float, z: float) -> float:
    """Return the distance from a point to the nearest solid of a body. The distance is negative inside a solid."""
    resize(state.placements, len(state.shapes))
    distance, shape, placement = math.inf, state.bodies[body].first_shape, state.placements[0]
    while shape:
        place_solid(state, shape, placement)
        distance = minimum(signed_distance(placement, vec(x, y, z) - placement.center)[0], distance)
        shape = state.shapes[shape].next
    return distance


@kernel
def list_bodies_near(state: State3D, x: float, y: float, z: float, reach: float) -> None:
    """Fill `state.queries.results` with the bodies that are within `reach` of a point."""
    results = state.queries.results
    resize(results, 0)
    for body in range(1, len(state.bodies)):
        if state.bodies[body].kind != EMPTY and gap_to_body(state, body, x, y, z) <= reach:
            results[push(results)] = body
