"""Asking, between steps, what lies along a ray or under a shape. The grid must be up to date."""

import math

from sandbox.core.base.vectors import dot, length
from sandbox.core.broad_phase.filters import query_accepts
from sandbox.core.broad_phase.grid import query_level
from sandbox.core.dim2.collision.bounds import swept_box
from sandbox.core.dim2.collision.ghost_collisions import remove_ghost_collision
from sandbox.core.dim2.collision.manifold import collide_any, collide_disc, edge_of
from sandbox.core.state.collision import Cast, Proxy
from sandbox.core.state.dim2 import State2D
from sandbox.jit import Vec, clear, copy, inline, kernel, maximum, push, resize, sqrt, vec

TOLERANCE = 1e-9
CAST_ROUNDS = 48
NUDGE = 1e-6
"""m along a ray, either way from its start, at which it is asked whether that is inside a shape."""


@kernel
def search_all(state: State2D, low: Vec, high: Vec) -> None:
    resize(state.broad_phase.query_results, 0)
    for level in state.broad_phase.levels:
        query_level(state, level, low, high)


@kernel
def load_probe(state: State2D, x: float, y: float, radius: float) -> None:
    """Make the first spare proxy a shape with its centroid at a point, and the vertices of `state.queries.probe`."""
    first = len(state.vertices)
    resize(state.broad_phase.rotated_vertices, first + len(state.queries.probe))
    for number, vertex in enumerate(state.queries.probe):
        copy(state.broad_phase.rotated_vertices[first + number], vertex)
    resize(state.narrow_phase.spare_proxies, 1)
    probe = state.narrow_phase.spare_proxies[0]
    clear(probe)
    probe.inner_radius = math.inf
    probe.center, probe.radius, probe.first_vertex, probe.sides = vec(x, y), radius, first, len(state.queries.probe)


@kernel
def add_overlaps(state: State2D) -> None:
    """Add to `state.queries.results` the body of each shape that the probe overlaps or just touches."""
    probe = state.narrow_phase.spare_proxies[0]
    low, high = swept_box(state, probe, vec(0.0, 0.0), vec(0.0, 0.0), 0.0)
    search_all(state, low, high)
    for shape in state.broad_phase.query_results:
        proxy = state.broad_phase.proxies[shape]
        if (
            query_accepts(state, proxy)
            and collide_any(state, proxy, probe, probe.center - proxy.center, 1.0).separation <= 0.0
        ):
            state.queries.results[push(state.queries.results)] = proxy.body


@inline
def record(cast: Cast, proxy: Proxy, fraction: float, point: Vec, normal: Vec) -> None:
    if fraction < cast.fraction or (fraction == cast.fraction and cast.body == 0):
        cast.body, cast.fraction, cast.point, cast.normal = proxy.body, fraction, point, normal


@inline
def enter_disc(cast: Cast, proxy: Proxy, center: Vec, start: Vec, travel: Vec) -> None:
    middle = dot(center - start, travel) / dot(travel, travel)
    miss = start + travel * middle - center
    spare = proxy.radius * proxy.radius - dot(miss, miss)
    fraction = middle - sqrt(spare / dot(travel, travel))
    if spare >= 0.0 and fraction >= -TOLERANCE and middle > 0.0:
        point = start + travel * fraction
        record(cast, proxy, maximum(fraction, 0.0), proxy.center + point, (point - center) / length(point - center))


@kernel
def enter_shape(state: State2D, cast: Cast, proxy: Proxy) -> None:
    """A ray enters a shape through an edge, moved out by the radius, or through the disc about a vertex."""
    start, travel = cast.start - proxy.center, cast.end - cast.start
    if proxy.sides == 0:
        enter_disc(cast, proxy, vec(0.0, 0.0), start, travel)
    for edge in range(proxy.first_vertex, proxy.first_vertex + proxy.sides):
        one, two = edge_of(state.broad_phase.rotated_vertices, proxy.first_vertex, proxy.sides, edge)
        normal = state.broad_phase.rotated_vertices[edge].normal
        height, closing = dot(normal, start - one) - proxy.radius, -dot(normal, travel)
        if height >= -TOLERANCE and closing > 0.0:
            fraction = maximum(height / closing, 0.0)
            along = dot(start + travel * fraction - one, two - one) / dot(two - one, two - one)
            if -TOLERANCE <= along <= 1.0 + TOLERANCE:
                record(cast, proxy, fraction, cast.start + travel * fraction, normal)
        if proxy.radius > 0.0:
            enter_disc(cast, proxy, one, start, travel)


@kernel
def meet_shape(state: State2D, cast: Cast, shape: int) -> None:
    """Advance the probe until it touches a shape while closing on it."""
    proxy, probe, travel, fraction = (
        state.broad_phase.proxies[shape],
        state.narrow_phase.spare_proxies[0],
        cast.end - cast.start,
        0.0,
    )
    for _ in range(CAST_ROUNDS):
        found = collide_any(state, proxy, probe, probe.center + travel * fraction - proxy.center, math.inf)
        closing = -dot(found.normal, travel)
        if closing <= NUDGE * length(travel):
            return
        if found.separation < NUDGE:
            found = remove_ghost_collision(state, shape, probe, found, vec(0.0, 0.0), travel * fraction, False)
            if found.point_count and -dot(found.normal, travel) > NUDGE * length(travel):
                record(cast, proxy, fraction, proxy.center + found.point, found.normal)
            return
        fraction += found.separation / closing
        if fraction > cast.fraction:
            return


@inline
def holds(state: State2D, shape: int, point: Vec) -> bool:
    proxy = state.broad_phase.proxies[shape]
    return (
        collide_disc(
            state.broad_phase.rotated_vertices, proxy.first_vertex, proxy.sides, proxy.radius, point - proxy.center, 0.0
        ).separation
        <= TOLERANCE
    )


@inline
def are_one_part(state: State2D, a: int, b: int) -> bool:
    return state.shapes[a].body == state.shapes[b].body and state.shapes[a].part == state.shapes[b].part


@kernel
def list_enclosing(state: State2D, cast: Cast) -> None:
    """Put in `state.queries.results` a piece of each shape that a ray starts inside."""
    nudge = (cast.end - cast.start) * (NUDGE / length(cast.end - cast.start))
    search_all(state, cast.start, cast.start)
    for ahead in state.broad_phase.query_results:
        for behind in state.broad_phase.query_results:
            has_inside = are_one_part(state, ahead, behind) and state.shapes[ahead].inner_radius > 0.0
            if has_inside and holds(state, ahead, cast.start + nudge) and holds(state, behind, cast.start - nudge):
                state.queries.results[push(state.queries.results)] = ahead


@kernel
def run_cast(state: State2D, cast: Cast, is_ray: bool) -> None:
    """Search each level in legs of a few cells, and stop at the leg in which something is hit."""
    travel = cast.end - cast.start
    resize(state.queries.results, 0)
    if not length(travel) > 0.0:
        return
    if is_ray:
        list_enclosing(state, cast)
    probe = state.narrow_phase.spare_proxies[0]
    origin = cast.start if is_ray else vec(0.0, 0.0)
    for level in state.broad_phase.levels:
        cells = (abs(travel.x) + abs(travel.y)) * level.cells_per_metre
        legs = int(cells / 4.0) + 1 if level.sorted and 4.0 * cells < level.count else 1
        for leg in range(legs):
            if leg > cast.fraction * legs:
                break
            low, high = swept_box(
                state, probe, origin + travel * (leg / legs), origin + travel * ((leg + 1) / legs), 0.0
            )
            resize(state.broad_phase.query_results, 0)
            query_level(state, level, low, high)
            resize(state.queries.candidates, 0)  # Seams need `state.broad_phase.query_results` for their own search.
            for shape in state.broad_phase.query_results:
                state.queries.candidates[push(state.queries.candidates)] = shape
            for shape in state.queries.candidates:
                seen = query_accepts(state, state.broad_phase.proxies[shape])
                for enclosing in state.queries.results:
                    seen = seen and not are_one_part(state, shape, enclosing)
                if seen and is_ray:
                    enter_shape(state, cast, state.broad_phase.proxies[shape])
                elif seen:
                    meet_shape(state, cast, shape)


@kernel
def run_casts(state: State2D, are_rays: bool) -> None:
    """Shorten each of `state.queries.casts` to its first hit. For rays the probe is a point at the origin."""
    for cast in state.queries.casts:
        run_cast(state, cast, are_rays)
