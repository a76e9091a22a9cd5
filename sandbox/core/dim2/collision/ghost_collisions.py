"""Keeping bodies from snagging where two shapes of one surface meet.

A box that slides over tiles is about to hit the side of the next one, which the tile under it hides.
So where a neighbour covers a contact's point, all that lies below the neighbour's surface is left out.
The neighbour is found in the grid, which serves chains, split polygons and separate tiles alike.
"""

import math
from typing import NamedTuple

from sandbox.core.base.tolerances import GHOST_TOLERANCE, HIDDEN
from sandbox.core.base.vectors import clamp, dot, length, lower_corner, perpendicular, upper_corner
from sandbox.core.broad_phase.filters import query_accepts, should_collide
from sandbox.core.broad_phase.grid import level_excludes, query_level
from sandbox.core.dim2.collision.manifold import Manifold, collide_any, collide_disc, edge_of, height_along, refused
from sandbox.core.dim2.collision.one_way import LEDGE_DEPTH, lets_through
from sandbox.core.state.collision import Proxy
from sandbox.core.state.dim2 import State2D
from sandbox.jit import Vec, inline, kernel, maximum, resize, vec

LEVEL = 1e-5
"""m. A face that drops less than this below its neighbour is level with it."""
PARALLEL = 0.999
GENTLE = 0.7
"""Cosines between two normals."""


class Plane(NamedTuple):
    up: Vec
    level: float  # from the wall's centroid


@inline
def probe_of(state: State2D, cover: Proxy, center: Vec, step: float) -> Manifold:
    """A shape against the small disc that rests on a contact's point, outside the wall."""
    return collide_disc(
        state.broad_phase.rotated_vertices, cover.first_vertex, cover.sides, cover.radius, center - cover.center, step
    )


@inline
def plane_of(state: State2D, cover: Proxy, wall: Proxy, up: Vec) -> Plane:
    return Plane(up, dot(cover.center - wall.center, up) + height_along(state.broad_phase.rotated_vertices, cover, up))


@inline
def height_over(state: State2D, wall: Proxy, edge: int, plane: Plane) -> float:
    start, end = edge_of(state.broad_phase.rotated_vertices, wall.first_vertex, wall.sides, edge)
    swell = dot(state.broad_phase.rotated_vertices[edge].normal, plane.up) * wall.radius
    return maximum(dot(start, plane.up), dot(end, plane.up)) + swell - plane.level


@kernel
def uncovered(
    state: State2D, wall: Proxy, other: Proxy, found: Manifold, shield: Plane, surface: Plane, step: float
) -> Manifold:
    """The contact with what is left of a wall.

    A face counts if it stands out of the `shield`, the plane by which the cover keeps the other shape off, as a
    step does; or if it carries on the cover's own `surface`, level or curving up as in a bowl.
    """
    second = found.point + perpendicular(found.normal) * found.span
    if (
        found.point_count == 2
        and found.second_separation < found.separation + step
        and dot(second, shield.up) > shield.level + step
    ):
        return found
    nearest = found.point + found.normal * (found.separation + other.radius)
    normal, gap = found.normal, -math.inf
    for edge in range(wall.first_vertex, wall.first_vertex + wall.sides):
        face = state.broad_phase.rotated_vertices[edge].normal
        start, end = edge_of(state.broad_phase.rotated_vertices, wall.first_vertex, wall.sides, edge)
        lowest = height_over(state, wall, edge, surface) - abs(dot(end - start, surface.up))
        continues = dot(face, surface.up) > GENTLE and lowest > -LEVEL and dot(surface.up, shield.up) > 0.0
        above = dot(face, nearest + found.normal * step - state.broad_phase.rotated_vertices[edge].point)
        if (
            (continues or height_over(state, wall, edge, shield) > step)
            and above > gap
            and dot(face, found.normal) > 0.0
        ):
            normal, gap = face, above
    if gap == -math.inf:
        return (
            found
            if height_along(state.broad_phase.rotated_vertices, wall, shield.up) > shield.level + step
            else refused(found)
        )
    if dot(normal, found.normal) > (PARALLEL if found.point_count == 2 else 1.0 - 1e-12):
        return found
    gap -= dot(normal, found.normal) * step + other.radius + wall.radius
    return Manifold(1, normal, nearest - normal * (gap + other.radius), gap, 0.0, 0.0)


@inline
def stops(state: State2D, cover: Proxy, other: Proxy) -> bool:
    """The shape of a query has no body."""
    return should_collide(state, cover, other) if other.body else query_accepts(state, cover)


@kernel
def remove_ghost_collision(
    state: State2D, shape: int, other: Proxy, found: Manifold, start: Vec, travel: Vec, loose: bool
) -> Manifold:
    """Correct a manifold, as a wall sees it, for the wall's neighbours: its body, scenery, or with `loose` any.

    `start` is how far the other shape had moved against the wall when its sweep began, and `travel` by the meeting.
    """
    wall, body = state.broad_phase.proxies[shape], state.bodies[other.body]
    step = clamp(0.5 * other.inner_radius, 0.1 * GHOST_TOLERANCE, GHOST_TOLERANCE)
    first = wall.center + found.point + found.normal * step
    second = first + perpendicular(found.normal) * found.span
    low, high = lower_corner(first, second) - vec(step, step), upper_corner(first, second) + vec(step, step)
    lead = length(other.center + start - second) - length(other.center + start - first)
    resize(state.broad_phase.query_results, 0)
    for level in state.broad_phase.levels:
        if (wall.dynamic or level.has_non_dynamic) and not level_excludes(level, body.group, body.fabric_id):
            query_level(state, level, low, high)

    for index in state.broad_phase.query_results:
        cover = state.broad_phase.proxies[index]
        is_fixed_to_wall = cover.body == wall.body or not cover.dynamic
        if index == shape or not (is_fixed_to_wall or (loose and cover.sides > 0)) or not stops(state, cover, other):
            continue
        probe = probe_of(state, cover, first, step)
        other_probe = probe_of(state, cover, second, step) if found.point_count == 2 else probe
        hides_first, hides_second = probe.separation < -HIDDEN * step, other_probe.separation < -HIDDEN * step
        if not (hides_first or hides_second):
            continue
        if (
            hides_first != hides_second
            and found.second_separation < found.separation + step
            and lead * (1 if hides_second else -1) > step
        ):
            continue  # The face is open on the side that the other shape comes from.
        probe = probe if hides_first else other_probe
        facing = collide_any(state, cover, other, other.center - cover.center + start, math.inf)
        if (
            dot(facing.normal, found.normal) > GENTLE and facing.separation > step
        ):  # The cover lay ahead too: look again later.
            facing = collide_any(state, cover, other, other.center - cover.center + travel, math.inf)
        is_ledge = state.broad_phase.traits[index].one_way and other.body != 0
        if is_ledge and lets_through(state, cover, other, facing, facing.separation > -LEDGE_DEPTH):
            continue
        shield = plane_of(state, cover, wall, facing.normal)
        is_level = dot(shield.up, found.normal) > PARALLEL and dot(found.point, shield.up) > shield.level - step
        if found.point_count == 2 and is_level:
            continue  # It lies flat on both.
        smoothed = uncovered(state, wall, other, found, shield, plane_of(state, cover, wall, probe.normal), step)
        if is_fixed_to_wall or smoothed.point_count == 0:
            return smoothed
    return found
