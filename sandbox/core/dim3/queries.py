"""Ray casts, shape casts, and overlap and distance queries in 3D. They run between steps.

Each query has a convex solid of its own, the probe, which `state.queries` holds. A ray's probe is a point.
"""

import math

from sandbox.core.base.vectors import clamp, dot, length, lower_corner, upper_corner
from sandbox.core.broad_phase.edits import place_edited_bodies
from sandbox.core.broad_phase.filters import query_accepts
from sandbox.core.broad_phase.grid import query_level
from sandbox.core.dim3.collision.meshes import COVERED, cast_point, edge_kind, next_triangle, place_triangle
from sandbox.core.dim3.collision.solids import CAST_TOLERANCE, bounding_box, place_solid
from sandbox.core.dim3.collision.sweeps import (
    ONE_TRIANGLE,
    SWEPT_A,
    Span,
    closest_to,
    distance_to_point,
    search_along,
    straight_path,
    sweep_convex,
)
from sandbox.core.state.dim3 import Cast3D, State3D
from sandbox.core.state.solids import MESH, PLANE, SPHERE
from sandbox.jit import Vec3, kernel, maximum, minimum, push, resize, vec


@kernel
def find_shapes(state: State3D, travel: Vec3) -> None:
    """Fill `query_results` with the shapes that pass the query's filter, near the probe as it moves by `travel`."""
    grid, (low, high), count = state.broad_phase, bounding_box(state.queries.probe), 0
    if state.edits.placed < len(state.edits.bodies):
        place_edited_bodies(state)
    resize(grid.query_results, 0)
    for level in grid.levels:
        query_level(state, level, low + lower_corner(travel, travel * 0.0), high + upper_corner(travel, travel * 0.0))
    inverse, probe_radius = 1.0 / maximum(dot(travel, travel), 1e-300), 0.5 * length(high - low) + CAST_TOLERANCE
    for shape in grid.query_results:
        solid = state.placements[shape]
        offset = solid.center - state.queries.probe.center
        offset -= travel * clamp(dot(offset, travel) * inverse, 0.0, 1.0)
        is_near = solid.form == PLANE or length(offset) <= length(solid.half_extents) + solid.radius + probe_radius
        proxy, grid.query_results[count] = grid.proxies[shape], shape
        count += is_near and query_accepts(state, proxy) and (proxy.dynamic or not state.queries.only_dynamic)
    resize(grid.query_results, count)


@kernel
def cast_probe(state: State3D, cast: Cast3D, shape: int) -> None:
    """Sweep the probe against one solid, and note a hit that is nearer than the cast's. Moving away is no hit."""
    geometry, solid, probe, spare = (
        state.geometry,
        state.placements[shape],
        state.queries.probe,
        state.manifold_collision.spare,
    )
    zero, is_mesh, index = vec(0.0, 0.0, 0.0), solid.form == MESH, 0
    paths, span = (
        (straight_path(zero), straight_path(cast.end - cast.start)),
        Span(0.0, 1.0, 0.0, 0.0, 0.0, CAST_TOLERANCE),
    )
    search = search_along(state, solid, probe, paths, span)
    while True:
        if is_mesh:
            index = next_triangle(geometry, solid, search, index - 1) + 1
            if index == 0:
                return
            place_triangle(geometry, solid, index - 1, spare[ONE_TRIANGLE])
        time, closest, approach = sweep_convex(
            state, spare[ONE_TRIANGLE] if is_mesh else solid, probe, paths, span, zero
        )
        is_hit = closest.separation < CAST_TOLERANCE and approach > (CAST_TOLERANCE if time == 0.0 else 0.0)
        is_ghost = is_mesh and edge_kind(geometry, solid, index - 1, closest) == COVERED
        if is_hit and time <= cast.fraction and not is_ghost:
            cast.fraction, cast.normal, cast.shape = time, closest.normal, shape
            cast.point = spare[SWEPT_A].center + closest.point + closest.normal * spare[SWEPT_A].radius
        if not is_mesh:
            return


@kernel
def run_casts(state: State3D) -> None:
    """Improve on the hit of each cast in `state.queries`. The probe's centre is given as an offset from their starts.

    A ray ignores a solid that it starts in.
    """
    probe, offset = state.queries.probe, state.queries.probe_offset
    for cast in state.queries.casts:
        travel, probe.center = cast.end - cast.start, cast.start + offset
        find_shapes(state, travel)
        for shape in state.broad_phase.query_results:
            if probe.form != SPHERE or probe.radius > 0.0:
                cast_probe(state, cast, shape)
                continue
            solid = state.placements[shape]
            fraction, separation, normal = cast_point(state.geometry, solid, cast.start - solid.center, travel)
            if separation < CAST_TOLERANCE and 0.0 < fraction <= cast.fraction:
                cast.fraction, cast.normal, cast.shape, cast.point = (
                    fraction,
                    normal,
                    shape,
                    cast.start + travel * fraction,
                )
        cast.body = state.shapes[cast.shape].body


@kernel
def add_overlaps(state: State3D) -> None:
    """Append the body of each solid that overlaps the probe to `state.queries.results`. A body may be listed twice."""
    results, probe = state.queries.results, state.queries.probe
    probe.center = state.queries.probe_offset
    find_shapes(state, vec(0.0, 0.0, 0.0))
    for shape in state.broad_phase.query_results:
        if closest_to(state, state.placements[shape], probe, CAST_TOLERANCE).separation <= 1e-9:
            results[push(results)] = state.shapes[shape].body


@kernel
def gap_to_body(state: State3D, body: int, x: float, y: float, z: float) -> float:
    """Return the distance from a point to the nearest solid of a body. The distance is negative inside a solid."""
    distance, shape, solid = math.inf, state.bodies[body].first_shape, state.queries.probe
    while shape:
        place_solid(state, shape, solid)
        offset = vec(x, y, z) - solid.center
        margin = minimum(maximum(distance, 0.0), length(offset) + length(solid.half_extents))
        distance, shape = (
            minimum(distance_to_point(state, solid, offset, margin)[0], distance),
            state.shapes[shape].next,
        )
    return distance
