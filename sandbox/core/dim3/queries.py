"""Ray casts and point queries in 3D. They run between steps, and test every solid."""

import math

from sandbox.core.dim3.collision.solids import ARRIVED, approach, height_over, place_solid
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.tables import DYNAMIC
from sandbox.jit import kernel, minimum, resize, vec


@kernel
def cast_ray(state: State3D, radius: float, only_dynamic: bool) -> int:
    """The first body that a ball meets between `ray_start` and `ray_end`, or 0. It passes one that it starts in."""
    resize(state.placements, len(state.shapes))
    found, travel, placement = 0, state.queries.ray_end - state.queries.ray_start, state.placements[0]
    state.queries.ray_fraction = 1.0
    for index, shape in enumerate(state.shapes):
        body = state.bodies[shape.body]
        if shape.body == 0 or (only_dynamic and body.kind != DYNAMIC) or not state.queries.mask >> body.layer & 1:
            continue
        if len(state.queries.ignored) and state.queries.ignored[shape.body]:
            continue
        place_solid(state, index, placement)
        share, gap, normal = approach(placement, state.queries.ray_start - placement.center, travel, radius)
        if gap < ARRIVED and 0.0 < share <= state.queries.ray_fraction:
            found, state.queries.ray_fraction, state.queries.ray_normal = shape.body, share, normal
    return found


@kernel
def gap_to_body(state: State3D, body: int, x: float, y: float, z: float) -> float:
    resize(state.placements, len(state.shapes))
    least, shape, placement = math.inf, state.bodies[body].first_shape, state.placements[0]
    while shape:
        place_solid(state, shape, placement)
        least = minimum(height_over(placement, vec(x, y, z) - placement.center)[0], least)
        shape = state.shapes[shape].next
    return least
