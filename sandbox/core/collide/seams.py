"""Keeping bodies from snagging where two shapes of one surface meet.

A box that slides over tiles is about to hit the side of the next one, which the tile under it hides.
So where a neighbour covers a contact's point, all that lies below the neighbour's surface is left out.
The neighbour is found in the grid, which serves chains, split polygons and separate tiles alike.
"""

import math

from sandbox.core.collide.filters import are_solid
from sandbox.core.collide.grid import excludes, search_level
from sandbox.core.collide.manifold import Manifold, collide_any, collide_disc, edge_of, height_along, refused
from sandbox.core.collide.one_way import lets_through
from sandbox.core.collide.records import Proxy
from sandbox.core.constants import SEAM_STEP
from sandbox.core.state import State
from sandbox.core.vectors import clamp, dot, lower_corner, perpendicular, upper_corner
from sandbox.jit import Vec, inline, kernel, maximum, resize, vec

PARALLEL = 0.999


@inline
def hides(state: State, cover: Proxy, probe: Vec, step: float) -> bool:
    """Whether a shape reaches into the small disc that rests on a contact's point, outside the wall."""
    found = collide_disc(state.placed, cover.first_vertex, cover.sides, cover.radius, probe - cover.center, step)
    return found.gap < -1e-6 * step


@kernel
def above_cover(state: State, wall: Proxy, other: Proxy, found: Manifold, up: Vec, level: float) -> Manifold:
    """The contact with what there is of a wall above a plane: `up` from its centroid by `level`."""
    if height_along(state.placed, wall, up) <= level:
        return refused(found)
    second = found.point + perpendicular(found.normal) * found.span
    if found.points == 2 and found.second_gap < found.gap + SEAM_STEP and dot(second, up) > level:
        return found

    # The wall rises, as a ramp does. Take the face of it that the other shape is farthest outside.
    nearest = found.point + found.normal * (found.gap + other.radius)
    normal, gap = found.normal, -math.inf
    for edge in range(wall.first_vertex, wall.first_vertex + wall.sides):
        start, end = edge_of(state.placed, wall.first_vertex, wall.sides, edge)
        face = state.placed[edge].normal
        rises = maximum(dot(start, up), dot(end, up)) + dot(face, up) * wall.radius > level
        above = dot(face, nearest + found.normal * SEAM_STEP - start)
        if rises and above > gap and dot(face, found.normal) > 0.0:
            normal, gap = face, above
    if dot(normal, found.normal) > PARALLEL:
        return found
    gap -= dot(normal, found.normal) * SEAM_STEP + other.radius + wall.radius
    return Manifold(1, normal, nearest - normal * (gap + other.radius), gap, 0.0, 0.0)


@kernel
def smooth_seam(state: State, shape: int, other: Proxy, found: Manifold, start: Vec, loose: bool) -> Manifold:
    """Correct a manifold, as a wall sees it, for the wall's neighbours: scenery, or with `loose` any shape.

    `start` is how far the other shape had moved against the wall when its sweep began.
    """
    wall, body = state.proxies[shape], state.bodies[other.body]
    step = clamp(0.5 * other.core, 0.1 * SEAM_STEP, SEAM_STEP)
    first = wall.center + found.point + found.normal * step
    second = first + perpendicular(found.normal) * found.span
    low, high = lower_corner(first, second) - vec(step, step), upper_corner(first, second) + vec(step, step)
    resize(state.found, 0)
    for level in state.levels:
        if (loose or level.has_scenery) and not excludes(level, body.group, body.family):
            search_level(state, level, low, high)

    for index in state.found:
        cover = state.proxies[index]
        is_one_surface = cover.body == wall.body or not cover.dynamic or (loose and cover.sides > 0)
        if index == shape or not is_one_surface or not are_solid(state, cover, other):
            continue
        if not (hides(state, cover, first, step) or (found.points == 2 and hides(state, cover, second, step))):
            continue
        shield = collide_any(state, cover, other, other.center - cover.center + start, math.inf)
        is_open = state.traits[index].one_way and lets_through(state, cover, other, shield, False)
        if not is_open and dot(shield.normal, found.normal) < PARALLEL + 0.001 * (found.points == 1):
            plane = dot(cover.center - wall.center, shield.normal) + height_along(state.placed, cover, shield.normal)
            return above_cover(state, wall, other, found, shield.normal, plane + step)
    return found
