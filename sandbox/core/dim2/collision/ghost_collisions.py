"""Removing ghost collisions, which would snag a body where two shapes of one smooth surface join.

A box that slides over tiles seems about to hit the side of the next tile, although the tile under the box hides that
side. Here the shape that is hit is called the wall. A small circle, the probe, is placed on the contact point, just
outside the wall. If the probe overlaps a neighbour of the wall, the point is hidden. The contact is then made again
without the part of the wall that lies below the neighbour's surface.

Neighbours are found in the grid, so no ghost vertices are needed. Chains, decomposed polygons and separate tiles are
all treated alike.
"""

import math
from typing import NamedTuple

from sandbox.core.base.sorting import sort_from
from sandbox.core.base.tolerances import GHOST_PROBE_FRACTION, GHOST_TOLERANCE
from sandbox.core.base.vectors import clamp, cross, dot, length, lower_corner, perpendicular, upper_corner
from sandbox.core.broad_phase.filters import query_accepts, should_collide
from sandbox.core.broad_phase.grid import level_excludes, query_level
from sandbox.core.dim2.collision.manifold import (
    Manifold,
    collide_shapes,
    collide_with_circle,
    edge_of,
    extent_along,
    without_points,
)
from sandbox.core.dim2.collision.one_way import ONE_WAY_DEPTH, lets_through
from sandbox.core.state.collision import Proxy
from sandbox.core.state.dim2 import State2D
from sandbox.jit import Vec, inline, kernel, maximum, resize, vec

LEVEL_TOLERANCE = 1e-5
"""The distance by which a face may drop below its neighbour's surface and still count as level with it, in m."""
PARALLEL_COSINE = 0.999
"""The cosine of the angle between two normals above which they count as parallel."""
SIMILAR_COSINE = 0.7
"""The cosine of the angle between two normals above which they face roughly the same way. That is about 45 degrees."""


class Plane(NamedTuple):
    """A plane that touches a neighbour of the wall."""

    normal: Vec
    offset: float  # The distance of the plane from the wall's centroid, along the normal.


@inline
def support_plane(state: State2D, neighbor: Proxy, wall: Proxy, normal: Vec) -> Plane:
    """Return the plane with a given normal that touches a neighbour from outside."""
    extent = extent_along(state.broad_phase.rotated_vertices, neighbor, normal)
    return Plane(normal, dot(neighbor.center - wall.center, normal) + extent)


@inline
def height_above(state: State2D, wall: Proxy, edge: int, plane: Plane) -> float:
    """Return how far the higher end of one face of the wall lies above a plane."""
    start, end = edge_of(state.broad_phase.rotated_vertices, wall.first_vertex, wall.sides, edge)
    rounding = dot(state.broad_phase.rotated_vertices[edge].normal, plane.normal) * wall.radius
    return maximum(dot(start, plane.normal), dot(end, plane.normal)) + rounding - plane.offset


@inline
def is_on_buried_face(state: State2D, shape: int, found: Manifold, tolerance: float) -> bool:
    """Return True if a manifold has the normal of a buried edge. That does not apply deep inside the polygon."""
    wall, buried, is_found = state.broad_phase.proxies[shape], state.shapes[shape].inner_edges, False
    for side in range(wall.sides if buried and found.separation > -tolerance else 0):
        face = state.broad_phase.rotated_vertices[wall.first_vertex + side].normal
        is_found |= buried >> side & 1 == 1 and dot(face, found.normal) > 1.0 - 1e-12
    return is_found


@inline
def is_remote(state: State2D, wall: Proxy, edge: int, found: Manifold, tolerance: float) -> bool:
    """Return True if a contact lies below the plane of one face of the wall, but further off the end of that face.

    The depth below that plane is then no overlap. That does not apply deep inside the wall, which needs some way out.
    """
    start, end = edge_of(state.broad_phase.rotated_vertices, wall.first_vertex, wall.sides, edge)
    face, point = state.broad_phase.rotated_vertices[edge].normal, found.point - found.normal * wall.radius
    depth, beyond = dot(face, start - point), maximum(cross(face, start - point), cross(face, point - end))
    return found.separation > -tolerance and beyond > depth > tolerance


@kernel
def collide_exposed_faces(
    state: State2D, shape: int, other: Proxy, found: Manifold, barrier: Plane, surface: Plane, tolerance: float
) -> Manifold:
    """Return the manifold of another shape with the faces of the wall that a neighbour leaves exposed.

    `barrier` is the plane at which the neighbour keeps the other shape off. `surface` is the neighbour's surface at the
    hidden point. A face is exposed if it sticks out of the barrier, as a stair does. It is also exposed if it continues
    the surface, either level or curving up as in a bowl.
    """
    wall, buried = state.broad_phase.proxies[shape], state.shapes[shape].inner_edges
    vertices, exposed_offset = state.broad_phase.rotated_vertices, barrier.offset + tolerance
    second = found.point + perpendicular(found.normal) * found.span
    is_flat = found.point_count == 2 and found.second_separation < found.separation + tolerance
    is_buried = is_on_buried_face(state, shape, found, tolerance)
    if is_flat and not is_buried and dot(second, barrier.normal) > exposed_offset:
        return found
    nearest = found.point + found.normal * (found.separation + other.radius)  # This point is on the other shape's hull.
    normal, separation = found.normal, -math.inf
    for edge in range(wall.first_vertex, wall.first_vertex + wall.sides):
        face = vertices[edge].normal
        start, end = edge_of(vertices, wall.first_vertex, wall.sides, edge)
        lowest = height_above(state, wall, edge, surface) - abs(dot(end - start, surface.normal))
        continues = dot(face, surface.normal) > SIMILAR_COSINE and lowest > -LEVEL_TOLERANCE
        continues = continues and dot(surface.normal, barrier.normal) > 0.0
        is_exposed = continues or height_above(state, wall, edge, barrier) > tolerance
        height = dot(face, nearest + found.normal * tolerance - vertices[edge].point)
        is_exposed = is_exposed and not (buried and buried >> (edge - wall.first_vertex) & 1)
        is_exposed = is_exposed and not is_remote(state, wall, edge, found, tolerance)
        if is_exposed and height > separation and dot(face, found.normal) > 0.0:
            normal, separation = face, height
    if separation == -math.inf:
        sticks_out = not is_buried and extent_along(vertices, wall, barrier.normal) > exposed_offset
        return found if sticks_out else without_points(found)
    if not is_buried and dot(normal, found.normal) > (PARALLEL_COSINE if found.point_count == 2 else 1.0 - 1e-12):
        return found
    separation -= dot(normal, found.normal) * tolerance + other.radius + wall.radius
    return Manifold(1, normal, nearest - normal * (separation + other.radius), separation, 0.0, 0.0)


@inline
def is_solid_to(state: State2D, neighbor: Proxy, other: Proxy) -> bool:
    """Return True if the filters let a neighbour stop another shape. A shape with no body is that of a shape cast."""
    return should_collide(state, neighbor, other) if other.body else query_accepts(state, neighbor)


@kernel
def remove_ghost_collision(
    state: State2D, shape: int, other: Proxy, found: Manifold, start: Vec, travel: Vec, include_dynamic: bool
) -> Manifold:
    """Correct or reject a manifold whose first shape, the wall `shape`, has a neighbour that hides the contact point.

    A neighbour is a shape of the wall's own body or of a non-dynamic body. With `include_dynamic`, a polygon of any
    other body counts too, but can only reject the manifold. `start` is how far the other shape had moved relative to
    the wall when its sweep began, and `travel` is how far it had moved when the two met.
    """
    wall, body = state.broad_phase.proxies[shape], state.bodies[other.body]
    tolerance = clamp(0.5 * other.inner_radius, 0.1 * GHOST_TOLERANCE, GHOST_TOLERANCE)  # This is the probes' radius.
    buried, is_buried = state.shapes[shape].inner_edges, is_on_buried_face(state, shape, found, tolerance)
    first = wall.center + found.point + found.normal * tolerance
    second = first + perpendicular(found.normal) * found.span
    padding = vec(tolerance, tolerance)
    low, high = lower_corner(first, second) - padding, upper_corner(first, second) + padding
    nearer_first = length(other.center + start - second) - length(other.center + start - first)
    is_flat = found.second_separation < found.separation + tolerance
    resize(state.broad_phase.query_results, 0)
    for level in state.broad_phase.levels:
        if (wall.dynamic or level.has_non_dynamic) and not level_excludes(level, body.group, body.fabric_id):
            query_level(state, level, low, high)
    if other.body == 0:  # Between steps, the order of the grid depends on when it was built.
        sort_from(state.broad_phase.query_results, 0)

    best, is_corrected = found, False
    for index in state.broad_phase.query_results:
        neighbor = state.broad_phase.proxies[index]
        is_fixed = neighbor.body == wall.body or not neighbor.dynamic
        is_neighbor = index != shape and (is_fixed or (include_dynamic and neighbor.sides > 0))
        if not (is_neighbor and is_solid_to(state, neighbor, other)):
            continue
        probe = second_probe = collide_with_circle(state, neighbor, first - neighbor.center, tolerance)
        if found.point_count == 2:
            second_probe = collide_with_circle(state, neighbor, second - neighbor.center, tolerance)
        hides_first = probe.separation < -GHOST_PROBE_FRACTION * tolerance
        hides_second = second_probe.separation < -GHOST_PROBE_FRACTION * tolerance
        if not (hides_first or hides_second):
            continue
        if hides_first != hides_second and is_flat and nearer_first * (1 if hides_second else -1) > tolerance:
            continue  # The face is exposed on the side that the other shape comes from.
        facing = collide_shapes(state, neighbor, other, other.center - neighbor.center + start, math.inf)
        if dot(facing.normal, found.normal) > SIMILAR_COSINE and facing.separation > tolerance:
            # At the start the neighbour lay ahead too, so it is collided again where the other shape meets the wall.
            facing = collide_shapes(state, neighbor, other, other.center - neighbor.center + travel, math.inf)
        is_one_way = state.broad_phase.traits[index].one_way and other.body != 0
        if is_one_way and lets_through(state, neighbor, other, facing, facing.separation > -ONE_WAY_DEPTH):
            continue
        barrier = support_plane(state, neighbor, wall, facing.normal)
        is_parallel = found.point_count == 2 and dot(barrier.normal, found.normal) > PARALLEL_COSINE
        if is_parallel and not is_buried and dot(found.point, barrier.normal) > barrier.offset - tolerance:
            continue  # The other shape lies flat on both the wall and the neighbour.
        surface = support_plane(state, neighbor, wall, probe.normal if hides_first else second_probe.normal)
        corrected = collide_exposed_faces(state, shape, other, found, barrier, surface, tolerance)
        if corrected.point_count == 0 or (is_fixed and not buried):
            return corrected
        # Many thin pieces of a polygon may fan out from one corner of its surface. A neighbour that is buried itself
        # hides only a part of the wall, so the other neighbours may still reject the contact.
        if is_fixed and not is_corrected:
            best, is_corrected = corrected, True
    return best
