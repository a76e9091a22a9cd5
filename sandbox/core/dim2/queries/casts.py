"""Ray casts, shape casts and overlap tests, which run between steps. The grid must be current.

Each query has a shape of its own, the probe, which `state.queries` describes. A ray's probe is a point at the origin.
"""

import math

from sandbox.core.base.vectors import dot, length, manhattan_length
from sandbox.core.broad_phase.edits import place_edited_bodies
from sandbox.core.broad_phase.filters import query_accepts
from sandbox.core.broad_phase.grid import query_box, query_level
from sandbox.core.dim2.collision.bounds import swept_box
from sandbox.core.dim2.collision.ghost_collisions import remove_ghost_collision
from sandbox.core.dim2.collision.manifold import collide_shapes, collide_with_circle, edge_of, rotate_vertex
from sandbox.core.state.collision import Cast, GridLevel, Proxy
from sandbox.core.state.dim2 import State2D
from sandbox.jit import Vec, clear, inline, kernel, maximum, push, resize, sqrt, vec

ROUND_OFF = 1e-9
"""The allowance for round-off, in m or as a fraction, so that a ray cannot slip between two edges that share an end."""
CAST_ROUNDS = 48
"""The maximum number of rounds of conservative advancement in a shape cast against one shape."""
CAST_TOLERANCE = 1e-6
"""The distance at which a cast counts as touching, in m. It is also the sine below which a cast only grazes a shape."""


@kernel
def begin_query(state: State2D) -> None:
    """Put the edited bodies into the grid, and make the first spare proxy the probe."""
    if state.edits.placed < len(state.edits.bodies):
        place_edited_bodies(state)
    first, queries, vertices = len(state.vertices), state.queries, state.broad_phase.rotated_vertices
    resize(vertices, first + len(queries.probe))
    for number, vertex in enumerate(queries.probe):
        rotate_vertex(vertices[first + number], vertex, queries.probe_rotation)
    resize(state.narrow_phase.spare_proxies, 1)
    probe = state.narrow_phase.spare_proxies[0]
    clear(probe)
    probe.center, probe.radius, probe.inner_radius = queries.probe_center, queries.probe_radius, math.inf
    probe.first_vertex, probe.sides = first, len(queries.probe)


@kernel
def add_overlaps(state: State2D) -> None:
    """Add to `state.queries.results` each body that the probe overlaps or just touches, unless it is there already."""
    begin_query(state)
    probe, queries = state.narrow_phase.spare_proxies[0], state.queries
    resize(queries.listed, len(state.bodies))
    low, high = swept_box(state, probe, vec(0.0, 0.0), vec(0.0, 0.0), 0.0)
    query_box(state, low, high)
    for shape in state.broad_phase.query_results:
        proxy = state.broad_phase.proxies[shape]
        offset = probe.center - proxy.center
        is_wanted = query_accepts(state, proxy) and queries.listed[proxy.body] != queries.number
        if is_wanted and collide_shapes(state, proxy, probe, offset, 1.0).separation <= 0.0:
            queries.results[push(queries.results)] = proxy.body
            queries.listed[proxy.body] = queries.number


@inline
def keep_closest_hit(cast: Cast, shape: int, fraction: float, point: Vec, normal: Vec) -> None:
    """Store a hit in a cast, unless the cast has a closer one. The lower shape wins a tie, in any order of tests."""
    if fraction < cast.fraction or (fraction == cast.fraction and (cast.shape == 0 or shape < cast.shape)):
        cast.shape, cast.fraction, cast.point, cast.normal = shape, fraction, point, normal


@inline
def ray_cast_circle(cast: Cast, shape: int, proxy: Proxy, center: Vec, start: Vec, travel: Vec) -> None:
    """Cast a ray against a circle with a shape's radius. `center` and `start` are relative to the shape's centroid."""
    closest = dot(center - start, travel) / dot(travel, travel)
    miss = start + travel * closest - center
    half_chord_squared = proxy.radius * proxy.radius - dot(miss, miss)
    fraction = closest - sqrt(half_chord_squared / dot(travel, travel))
    if half_chord_squared >= 0.0 and fraction >= -ROUND_OFF and closest > 0.0:
        point = start + travel * fraction
        normal = (point - center) / length(point - center)
        keep_closest_hit(cast, shape, maximum(fraction, 0.0), proxy.center + point, normal)


@kernel
def ray_cast_shape(state: State2D, cast: Cast, shape: int) -> None:
    """Cast a ray against a shape: against each edge, moved out by the radius, and against the circle at each vertex."""
    proxy = state.broad_phase.proxies[shape]
    start, travel = cast.start - proxy.center, cast.end - cast.start
    if proxy.sides == 0:
        ray_cast_circle(cast, shape, proxy, vec(0.0, 0.0), start, travel)
    for edge in range(proxy.first_vertex, proxy.first_vertex + proxy.sides):
        first, second = edge_of(state.broad_phase.rotated_vertices, proxy.first_vertex, proxy.sides, edge)
        normal = state.broad_phase.rotated_vertices[edge].normal
        height, closing = dot(normal, start - first) - proxy.radius, -dot(normal, travel)
        if height >= -ROUND_OFF and closing > 0.0:
            fraction = maximum(height / closing, 0.0)
            along = dot(start + travel * fraction - first, second - first) / dot(second - first, second - first)
            if -ROUND_OFF <= along <= 1.0 + ROUND_OFF:
                keep_closest_hit(cast, shape, fraction, cast.start + travel * fraction, normal)
        if proxy.radius > 0.0:
            ray_cast_circle(cast, shape, proxy, first, start, travel)


@kernel
def cast_probe(state: State2D, cast: Cast, shape: int) -> None:
    """Cast the probe against a shape, by conservative advancement. A touch is a hit only if the two are closing."""
    proxy, probe = state.broad_phase.proxies[shape], state.narrow_phase.spare_proxies[0]
    travel, fraction = cast.end - cast.start, 0.0
    for _ in range(CAST_ROUNDS):
        found = collide_shapes(state, proxy, probe, probe.center + travel * fraction - proxy.center, math.inf)
        closing = -dot(found.normal, travel)
        if closing <= CAST_TOLERANCE * length(travel):
            return
        if found.separation < CAST_TOLERANCE:
            found = remove_ghost_collision(state, shape, probe, found, vec(0.0, 0.0), travel * fraction, False)
            if found.point_count and -dot(found.normal, travel) > CAST_TOLERANCE * length(travel):
                keep_closest_hit(cast, shape, fraction, proxy.center + found.point, found.normal)
            return
        fraction += found.separation / closing
        if fraction > cast.fraction:
            return


@inline
def contains(state: State2D, shape: int, point: Vec) -> bool:
    proxy = state.broad_phase.proxies[shape]
    return collide_with_circle(state, proxy, point - proxy.center, 0.0).separation <= ROUND_OFF


@inline
def are_one_part(state: State2D, a: int, b: int) -> bool:
    """Return True if two convex shapes belong to one shape of the user's, such as a chain or a concave polygon."""
    return state.shapes[a].body == state.shapes[b].body and state.shapes[a].part == state.shapes[b].part


@kernel
def list_enclosing(state: State2D, cast: Cast) -> None:
    """Add to `state.queries.results` a convex shape of each part that a ray starts inside. The ray ignores those parts.

    The points just ahead of the start and just behind it must both be inside. So a start on the surface does not count,
    but a start on a cut through a concave polygon does.
    """
    nudge = (cast.end - cast.start) * (CAST_TOLERANCE / length(cast.end - cast.start))
    query_box(state, cast.start, cast.start)
    for ahead in state.broad_phase.query_results:
        for behind in state.broad_phase.query_results:
            is_solid = are_one_part(state, ahead, behind) and state.shapes[ahead].inner_radius > 0.0
            if is_solid and contains(state, ahead, cast.start + nudge) and contains(state, behind, cast.start - nudge):
                state.queries.results[push(state.queries.results)] = ahead


@kernel
def cast_through_level(state: State2D, cast: Cast, level: GridLevel, is_ray: bool) -> None:
    """Cast against the shapes of one grid level. It is searched in segments a few cells long, up to the closest hit."""
    broad_phase, queries, travel = state.broad_phase, state.queries, cast.end - cast.start
    probe, origin = state.narrow_phase.spare_proxies[0], cast.start if is_ray else vec(0.0, 0.0)
    cells = manhattan_length(travel) * level.cells_per_metre
    segments = int(cells / 4.0) + 1 if level.sorted and 4.0 * cells < level.count else 1
    for segment in range(segments):
        if segment > cast.fraction * segments:
            break
        start, end = origin + travel * (segment / segments), origin + travel * ((segment + 1) / segments)
        low, high = swept_box(state, probe, start, end, 0.0)
        resize(broad_phase.query_results, 0)
        query_level(state, level, low, high)
        resize(queries.candidates, 0)  # The results are copied, because `remove_ghost_collision` overwrites them.
        for shape in broad_phase.query_results:
            queries.candidates[push(queries.candidates)] = shape
        for shape in queries.candidates:
            accepted = query_accepts(state, broad_phase.proxies[shape])
            for enclosing in queries.results:
                accepted = accepted and not are_one_part(state, shape, enclosing)
            if accepted and is_ray:
                ray_cast_shape(state, cast, shape)
            elif accepted:
                cast_probe(state, cast, shape)


@kernel
def run_casts(state: State2D, are_rays: bool) -> None:
    """Find the first hit of each cast in `state.queries.casts`, and store it in the cast."""
    broad_phase = state.broad_phase
    begin_query(state)
    for cast in state.queries.casts:
        resize(state.queries.results, 0)
        if not length(cast.end - cast.start) > 0.0:
            continue
        if are_rays:
            list_enclosing(state, cast)
        for level in broad_phase.still.levels:  # Each has cells of its own size, which level 0 does not tell.
            cast_through_level(state, cast, level, are_rays)
        for number in range(1, len(broad_phase.levels)):
            if broad_phase.levels[number].count:
                cast_through_level(state, cast, broad_phase.levels[number], are_rays)
        cast.body = state.shapes[cast.shape].body


@kernel
def cast_rays(state: State2D) -> None:
    """Run the casts as rays."""
    resize(state.queries.probe, 0)
    state.queries.probe_center, state.queries.probe_radius = vec(0.0, 0.0), 0.0
    run_casts(state, True)


@kernel
def cast_plain_ray(state: State2D) -> bool:
    """Run the first cast as a ray with no filter, or return False if the grid is out of date.

    Setting the query up here, and not from Python, takes a fifth off the time of a ray cast.
    """
    queries = state.queries
    if state.broad_phase.is_current:
        queries.number, queries.mask, queries.with_sensors = queries.number + 1, -1, False
        resize(queries.casts, 1)
        cast_rays(state)
    return state.broad_phase.is_current


@kernel
def cast_shape(state: State2D) -> None:
    """Run the casts with the probe."""
    run_casts(state, False)
