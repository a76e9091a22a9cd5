"""Contact manifolds: the normal, and the one or two points, at which two convex shapes are closest.

Every shape is a convex hull plus a radius. A circle's hull is a point, and a capsule's is a segment. Two hulls collide
by the separating axis test and edge clipping (Catto, GDC 2006 and 2007). The edge with the maximum separation becomes
the reference edge. The other hull's edge that faces it, the incident edge, is then clipped to its width.

All positions are relative to the centroid of the first shape, so they stay accurate far from the origin.
"""

import math
from typing import NamedTuple

from sandbox.core.base.vectors import direction, dot, length, perpendicular, rotate
from sandbox.core.state.collision import Proxy
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.tables import Vertex
from sandbox.jit import Rows, Vec, inline, kernel, maximum, minimum, vec

FACE_TOLERANCE = 0.0005
"""The distance by which another feature must be better to be chosen, in m, so round-off cannot flip a manifold."""


class Manifold(NamedTuple):
    """The points at which two shapes touch, or come closest."""

    point_count: int  # 0 if there is no contact. `separation` is then only a lower bound on the distance.
    normal: Vec  # The unit vector from the first shape to the second.
    point: Vec  # The deeper point, on the surface of the first shape.
    separation: float  # The distance between the surfaces at `point`, in m. It is negative if they overlap.
    span: float  # The signed distance from `point` to the second point, along the perpendicular of the normal.
    second_separation: float


@inline
def collide_circles(center_a: Vec, radius_a: float, center_b: Vec, radius_b: float) -> Manifold:
    distance = length(center_b - center_a)
    normal = direction(center_b - center_a, distance)
    return Manifold(1, normal, center_a + normal * radius_a, distance - radius_a - radius_b, 0.0, 0.0)


@inline
def flip_manifold(found: Manifold, offset: Vec) -> Manifold:
    """Return a manifold with its two shapes swapped. The second shape lies at `offset` from the first."""
    point = found.point + found.normal * found.separation - offset
    return Manifold(found.point_count, -found.normal, point, found.separation, -found.span, found.second_separation)


@inline
def without_points(found: Manifold) -> Manifold:
    """Return a copy of a manifold that makes no contact."""
    return Manifold(0, found.normal, found.point, found.separation, 0.0, 0.0)


@inline
def rotate_vertex(target: Vertex, source: Vertex, rotation: Vec) -> None:
    """Make `target` a copy of a vertex and its edge's normal, rotated by a (cosine, sine) pair."""
    target.point, target.normal = rotate(source.point, rotation), rotate(source.normal, rotation)


@inline
def extent_along(vertices: Rows[Vertex], shape: Proxy, normal: Vec) -> float:
    """Return how far a shape reaches from its centroid in the direction of a unit vector."""
    extent = 0.0
    for index in range(shape.first_vertex, shape.first_vertex + shape.sides):
        extent = maximum(dot(normal, vertices[index].point), extent)
    return extent + shape.radius


@inline
def edge_of(vertices: Rows[Vertex], first: int, sides: int, edge: int) -> tuple[Vec, Vec]:
    """Return the two ends of an edge of the hull that starts at vertex `first`. An edge has its first end's index."""
    return vertices[edge].point, vertices[edge + 1 if edge + 1 < first + sides else first].point


@kernel
def collide_hull_and_circle(
    vertices: Rows[Vertex], first: int, sides: int, hull_radius: float, center: Vec, radius: float
) -> Manifold:
    """Collide a rounded hull with a circle, whose `center` is in the frame of the vertices."""
    if sides == 0:
        return collide_circles(vec(0.0, 0.0), hull_radius, center, radius)
    edge, max_height = first, -math.inf
    for index in range(first, first + sides):
        height = dot(vertices[index].normal, center - vertices[index].point)
        if height > max_height:
            edge, max_height = index, height
    start, end = edge_of(vertices, first, sides, edge)
    if dot(center - start, end - start) < 0.0:
        return collide_circles(start, hull_radius, center, radius)
    if dot(center - end, end - start) > 0.0:
        return collide_circles(end, hull_radius, center, radius)
    normal, distance = vertices[edge].normal, max_height - hull_radius
    return Manifold(1, normal, center - normal * distance, distance - radius, 0.0, 0.0)


@inline
def collide_with_circle(state: State2D, shape: Proxy, offset: Vec, radius: float) -> Manifold:
    """Collide a shape with a circle that lies at `offset` from its centroid. A radius of 0 tests a point."""
    vertices = state.broad_phase.rotated_vertices
    return collide_hull_and_circle(vertices, shape.first_vertex, shape.sides, shape.radius, offset, radius)


@inline
def box_separation(vertices: Rows[Vertex], edge: int, b: Proxy, offset: Vec) -> tuple[int, float]:
    """Return which of two opposite edges of a box faces the box `b`, and the separation of `b` from that edge."""
    normal = vertices[edge].normal
    along = dot(normal, offset)
    one, two = dot(normal, vertices[b.first_vertex].point), dot(normal, vertices[b.first_vertex + 1].point)
    return edge + 2 * (along < 0.0), abs(along) - dot(normal, vertices[edge].point) - maximum(abs(one), abs(two))


@inline
def find_max_separation(vertices: Rows[Vertex], a: Proxy, b: Proxy, offset: Vec) -> tuple[int, float]:
    """Return the edge of `a` from which the hull of `b` has the maximum separation, and that separation."""
    if a.is_box & b.is_box:  # Symmetry saves three quarters of the work.
        first = box_separation(vertices, a.first_vertex, b, offset)
        second = box_separation(vertices, a.first_vertex + 1, b, offset)
        return first if first[1] >= second[1] else second
    best_edge, max_separation = a.first_vertex, -math.inf
    for edge in range(a.first_vertex, a.first_vertex + a.sides):
        normal = vertices[edge].normal
        lowest = math.inf
        for index in range(b.first_vertex, b.first_vertex + b.sides):
            lowest = minimum(dot(normal, vertices[index].point), lowest)
        separation = lowest + dot(normal, offset - vertices[edge].point)
        if separation > max_separation:
            best_edge, max_separation = edge, separation
    return best_edge, max_separation


@inline
def find_incident_edge(vertices: Rows[Vertex], shape: Proxy, normal: Vec) -> tuple[Vec, Vec]:
    """Return the ends of the edge of a shape whose own normal is most nearly opposite to `normal`."""
    first = shape.first_vertex
    if shape.is_box:
        one, two = dot(normal, vertices[first].normal), dot(normal, vertices[first + 1].normal)
        return edge_of(vertices, first, 4, first + (2 * (one > 0.0) if abs(one) > abs(two) else 1 + 2 * (two > 0.0)))
    best_edge, min_cosine = first, math.inf
    for edge in range(first, first + shape.sides):
        cosine = dot(normal, vertices[edge].normal)
        if cosine < min_cosine:
            best_edge, min_cosine = edge, cosine
    return edge_of(vertices, first, shape.sides, best_edge)


@inline
def clip_incident_edge(vertices: Rows[Vertex], a: Proxy, edge: int, b: Proxy, offset: Vec) -> Manifold:
    """Make a manifold from the part of the incident edge of `b` that lies over the reference `edge` of `a`."""
    normal = vertices[edge].normal
    tangent = perpendicular(normal)
    start, end = edge_of(vertices, a.first_vertex, a.sides, edge)
    width = dot(end - start, tangent)
    deep, shallow = find_incident_edge(vertices, b, normal)
    if dot(deep - shallow, normal) > 0.0:
        deep, shallow = shallow, deep
    deep, shallow = deep + offset, shallow + offset

    # In the frame of the reference edge, x runs along the edge and y is the height above it.
    near = vec(dot(deep - start, tangent), dot(deep - start, normal))
    far = vec(dot(shallow - start, tangent), dot(shallow - start, normal))
    first_x, second_x = minimum(maximum(near.x, 0.0), width), minimum(maximum(far.x, 0.0), width)
    slope = (far.y - near.y) / (far.x - near.x) if abs(far.x - near.x) > 1e-9 else 0.0
    first_y, second_y = near.y + slope * (first_x - near.x), near.y + slope * (second_x - near.x)

    if first_x != near.x and near.y > -FACE_TOLERANCE:  # The hulls are apart, and may be closest at two corners.
        corner = start if near.x < 0.0 else end
        missed = first_x == second_x  # No part of the incident edge lies over the reference edge.
        if missed and length(shallow - corner) < length(deep - corner):
            deep, shallow = shallow, deep
        closer = length(deep - corner) < first_y - FACE_TOLERANCE and dot(deep - corner, shallow - deep) >= 0.0
        if (missed or closer) and length(deep - corner) < FACE_TOLERANCE:  # The corners are too close to give a normal.
            separation = dot(deep - corner, normal) - a.radius - b.radius
            return Manifold(1, normal, corner + normal * a.radius, separation, 0.0, 0.0)
        if missed or closer:
            return collide_circles(corner, a.radius, deep, b.radius)

    radii = a.radius + b.radius
    point = start + tangent * first_x + normal * a.radius
    point_count = 2 if abs(second_x - first_x) > 1e-6 else 1
    return Manifold(point_count, normal, point, first_y - radii, second_x - first_x, second_y - radii)


@kernel
def collide_ordered(state: State2D, a: Proxy, b: Proxy, offset: Vec, margin: float) -> Manifold:
    """Collide two shapes, with `b` at `offset` from `a`. If only one of them is a circle, it must be `b`.

    Two hulls get no points if an edge of `a` shows that the shapes are more than `margin` apart.
    """
    if b.sides == 0:
        return collide_with_circle(state, a, offset, b.radius)
    vertices = state.broad_phase.rotated_vertices
    edge, separation = find_max_separation(vertices, a, b, offset)
    if separation - a.radius - b.radius > margin:
        return Manifold(0, vertices[edge].normal, offset, separation - a.radius - b.radius, 0.0, 0.0)
    edge_b, separation_b = find_max_separation(vertices, b, a, -offset)
    flipped = separation_b > separation + FACE_TOLERANCE
    if flipped:
        a, b, edge, offset = b, a, edge_b, -offset
    found = clip_incident_edge(vertices, a, edge, b, offset)
    return flip_manifold(found, offset) if flipped else found


@kernel
def collide_shapes(state: State2D, a: Proxy, b: Proxy, offset: Vec, margin: float) -> Manifold:
    """Collide two shapes as `collide_ordered` does, but accept them in either order."""
    if a.sides == 0 and b.sides != 0:
        return flip_manifold(collide_ordered(state, b, a, -offset, margin), -offset)
    return collide_ordered(state, a, b, offset, margin)
