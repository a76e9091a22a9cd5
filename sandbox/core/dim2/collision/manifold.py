"""Where two shapes are closest: by separating axes and edge clipping (Catto, GDC 2006 and 2007).

Everything here is relative to the centroid of the first shape, so it is exact far from the origin too.
"""

import math
from typing import NamedTuple

from sandbox.core.base.vectors import direction, dot, length, perpendicular
from sandbox.core.state.collision import Proxy
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.tables import Vertex
from sandbox.jit import Rows, Vec, inline, kernel, maximum, minimum, vec

FACE_TOLERANCE = 0.0005
"""m. A rival face must be this much better to be chosen, so that round-off cannot flip a resting contact."""


class Manifold(NamedTuple):
    point_count: int  # 0 if the shapes are out of reach; `normal` and `gap` then only bound their distance
    normal: Vec  # from the first shape to the second
    point: Vec  # the deeper point, on the surface of the first shape
    separation: float
    span: float  # to the other point, along the perpendicular of the normal
    second_separation: float


@inline
def collide_discs(center_a: Vec, radius_a: float, center_b: Vec, radius_b: float) -> Manifold:
    distance = length(center_b - center_a)
    normal = direction(center_b - center_a, distance)
    return Manifold(1, normal, center_a + normal * radius_a, distance - radius_a - radius_b, 0.0, 0.0)


@inline
def from_other_side(found: Manifold, offset: Vec) -> Manifold:
    """The same manifold as the second shape, which lies at `offset`, sees it."""
    point = found.point + found.normal * found.separation - offset
    return Manifold(found.point_count, -found.normal, point, found.separation, -found.span, found.second_separation)


@inline
def refused(found: Manifold) -> Manifold:
    return Manifold(0, found.normal, found.point, found.separation, 0.0, 0.0)


@inline
def height_along(vertices: Rows[Vertex], shape: Proxy, normal: Vec) -> float:
    """How far a shape reaches from its centroid in a direction."""
    highest = 0.0
    for index in range(shape.first_vertex, shape.first_vertex + shape.sides):
        highest = maximum(dot(normal, vertices[index].point), highest)
    return highest + shape.radius


@inline
def edge_of(vertices: Rows[Vertex], first: int, sides: int, edge: int) -> tuple[Vec, Vec]:
    return vertices[edge].point, vertices[edge + 1 if edge + 1 < first + sides else first].point


@kernel
def collide_disc(vertices: Rows[Vertex], first: int, sides: int, radius: float, center: Vec, size: float) -> Manifold:
    """Any shape against a disc of radius `size`."""
    if sides == 0:
        return collide_discs(vec(0.0, 0.0), radius, center, size)
    edge, height = first, -math.inf
    for index in range(first, first + sides):
        above = dot(vertices[index].normal, center - vertices[index].point)
        if above > height:
            edge, height = index, above
    start, end = edge_of(vertices, first, sides, edge)
    if dot(center - start, end - start) < 0.0:
        return collide_discs(start, radius, center, size)
    if dot(center - end, end - start) > 0.0:
        return collide_discs(end, radius, center, size)
    normal = vertices[edge].normal
    return Manifold(1, normal, center - normal * (height - radius), height - radius - size, 0.0, 0.0)


@inline
def box_height(vertices: Rows[Vertex], edge: int, b: Proxy, offset: Vec) -> tuple[int, float]:
    """Of an edge of a box and the one opposite, that which the box `b` is farther outside, and by how much."""
    normal = vertices[edge].normal
    along = dot(normal, offset)
    one, two = dot(normal, vertices[b.first_vertex].point), dot(normal, vertices[b.first_vertex + 1].point)
    return edge + 2 * (along < 0.0), abs(along) - dot(normal, vertices[edge].point) - maximum(abs(one), abs(two))


@inline
def best_edge(vertices: Rows[Vertex], a: Proxy, b: Proxy, offset: Vec) -> tuple[int, float]:
    """The edge of `a` that `b`'s hull is farthest outside, and by how much."""
    if a.is_box & b.is_box:  # Symmetry saves three quarters of the work.
        first = box_height(vertices, a.first_vertex, b, offset)
        second = box_height(vertices, a.first_vertex + 1, b, offset)
        return first if first[1] >= second[1] else second
    best, best_height = a.first_vertex, -math.inf
    for edge in range(a.first_vertex, a.first_vertex + a.sides):
        normal = vertices[edge].normal
        lowest = math.inf
        for index in range(b.first_vertex, b.first_vertex + b.sides):
            lowest = minimum(dot(normal, vertices[index].point), lowest)
        height = lowest + dot(normal, offset - vertices[edge].point)
        if height > best_height:
            best, best_height = edge, height
    return best, best_height


@inline
def facing_edge(vertices: Rows[Vertex], shape: Proxy, normal: Vec) -> tuple[Vec, Vec]:
    """The ends of the edge that most directly opposes a normal."""
    first = shape.first_vertex
    if shape.is_box:
        one, two = dot(normal, vertices[first].normal), dot(normal, vertices[first + 1].normal)
        return edge_of(vertices, first, 4, first + (2 * (one > 0.0) if abs(one) > abs(two) else 1 + 2 * (two > 0.0)))
    best, lowest = first, math.inf
    for edge in range(first, first + shape.sides):
        facing = dot(normal, vertices[edge].normal)
        if facing < lowest:
            best, lowest = edge, facing
    return edge_of(vertices, first, shape.sides, best)


@inline
def clip(vertices: Rows[Vertex], a: Proxy, edge: int, b: Proxy, offset: Vec) -> Manifold:
    """Cut the facing edge of `b` down to the part that lies over one edge of `a`."""
    normal = vertices[edge].normal
    tangent = perpendicular(normal)
    start, end = edge_of(vertices, a.first_vertex, a.sides, edge)
    width = dot(end - start, tangent)
    deep, shallow = facing_edge(vertices, b, normal)
    if dot(deep - shallow, normal) > 0.0:
        deep, shallow = shallow, deep
    deep, shallow = deep + offset, shallow + offset

    # In the frame of the edge: x along it, y above it.
    near = vec(dot(deep - start, tangent), dot(deep - start, normal))
    far = vec(dot(shallow - start, tangent), dot(shallow - start, normal))
    first_x, second_x = minimum(maximum(near.x, 0.0), width), minimum(maximum(far.x, 0.0), width)
    slope = (far.y - near.y) / (far.x - near.x) if abs(far.x - near.x) > 1e-9 else 0.0
    first_y, second_y = near.y + slope * (first_x - near.x), near.y + slope * (second_x - near.x)

    if first_x != near.x and near.y > -FACE_TOLERANCE:  # The hulls are apart, and perhaps closest at two corners.
        corner = start if near.x < 0.0 else end
        missed = first_x == second_x
        if missed and length(shallow - corner) < length(deep - corner):
            deep, shallow = shallow, deep
        closer = length(deep - corner) < first_y - FACE_TOLERANCE and dot(deep - corner, shallow - deep) >= 0.0
        if (missed or closer) and length(deep - corner) < FACE_TOLERANCE:  # Too close to give a direction.
            gap = dot(deep - corner, normal) - a.radius - b.radius
            return Manifold(1, normal, corner + normal * a.radius, gap, 0.0, 0.0)
        if missed or closer:
            return collide_discs(corner, a.radius, deep, b.radius)

    radii = a.radius + b.radius
    point = start + tangent * first_x + normal * a.radius
    points = 2 if abs(second_x - first_x) > 1e-6 else 1
    return Manifold(points, normal, point, first_y - radii, second_x - first_x, second_y - radii)


@kernel
def collide(state: State2D, a: Proxy, b: Proxy, offset: Vec, reach: float) -> Manifold:
    """Two shapes, the second at `offset` from the first. If only one is a circle, it must be the second."""
    vertices = state.broad_phase.rotated_vertices
    if b.sides == 0:
        return collide_disc(vertices, a.first_vertex, a.sides, a.radius, offset, b.radius)
    edge, height = best_edge(vertices, a, b, offset)
    if height - a.radius - b.radius > reach:
        return Manifold(0, vertices[edge].normal, offset, height - a.radius - b.radius, 0.0, 0.0)
    other_edge, other_height = best_edge(vertices, b, a, -offset)
    flipped = other_height > height + FACE_TOLERANCE
    if flipped:
        a, b, edge, offset = b, a, other_edge, -offset
    found = clip(vertices, a, edge, b, offset)
    return from_other_side(found, offset) if flipped else found


@kernel
def collide_any(state: State2D, a: Proxy, b: Proxy, offset: Vec, reach: float) -> Manifold:
    """Two shapes in either order."""
    if a.sides == 0 and b.sides != 0:
        return from_other_side(collide(state, b, a, -offset, reach), -offset)
    return collide(state, a, b, offset, reach)
