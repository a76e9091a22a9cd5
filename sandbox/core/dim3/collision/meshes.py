"""The triangles of a mesh: finding those near a path, casting a ray at them, and telling true edges from inner ones."""

import math
from typing import NamedTuple

from sandbox.core.base.vectors import direction, dot, length, longest_side, lower_corner, upper_corner
from sandbox.core.dim3.collision.convex import Closest
from sandbox.core.dim3.collision.solids import cast_sphere
from sandbox.core.dim3.quaternions import cross, scaled, to_local, to_world
from sandbox.core.state.solids import HULL, MESH, TRIANGLE, Geometry, Placement
from sandbox.jit import Vec3, inline, kernel, lowest_bit, maximum, minimum, vec

EDGE_DISTANCE = 1e-5
"""The distance from an edge within which a point of a triangle lies on that edge, in metres."""
GHOST_SINE = 1e-3
"""The sine of the angle by which a normal may lean over a neighbouring triangle, and still be the edge's own."""
CONCAVE_SINE = 0.01
"""The sine of the angle by which a neighbouring triangle must rise for an edge to count as concave."""
OPEN, COVERED, CONCAVE = range(3)
"""The results of `edge_kind`."""


class Search(NamedTuple):
    """A box that moves along a straight line, in the coordinates of a mesh's model."""

    start: Vec3
    inverse_travel: Vec3  # The reciprocal of each component of the displacement.
    extent: Vec3  # The half extents of the box.


@kernel
def search_for(mesh: Placement, start: Vec3, travel: Vec3, extent: Vec3) -> Search:
    """Return the search for a box that moves from `start`, an offset from a mesh's centre. It has the mesh's axes."""
    local = to_local(mesh, travel) / mesh.scale
    inverse = vec(1.0 / (local.x or 1e-30), 1.0 / (local.y or 1e-30), 1.0 / (local.z or 1e-30))
    return Search(to_local(mesh, start) / mesh.scale, inverse, extent / mesh.scale)


@inline
def meets(search: Search, low: Vec3, high: Vec3) -> bool:
    """Return whether the box of a search meets the box between two corners."""
    one = scaled(low - search.extent - search.start, search.inverse_travel)
    two = scaled(high + search.extent - search.start, search.inverse_travel)
    return maximum(longest_side(lower_corner(one, two)), 0.0) <= minimum(-longest_side(-upper_corner(one, two)), 1.0)


@inline
def corners_of(geometry: Geometry, mesh: Placement, index: int) -> tuple[Vec3, Vec3, Vec3]:
    """Return the corners of one of a mesh's triangles, in the coordinates of its model."""
    model, vertices = geometry.models[mesh.model], geometry.vertices
    triangle, first = geometry.triangles[model.first_triangle + index], model.first_vertex
    return vertices[first + triangle.a], vertices[first + triangle.b], vertices[first + triangle.c]


@kernel
def next_triangle(geometry: Geometry, mesh: Placement, search: Search, last: int) -> int:
    """Return the first triangle after `last` whose box a search meets, or -1. Pass -1 to start."""
    model = geometry.models[mesh.model]
    count, leaves = model.triangle_count, model.leaf_count
    node = 1 if last < 0 else leaves + last * leaves // count
    while True:
        box = geometry.nodes[model.first_node + node]
        if meets(search, box.low, box.high):
            if node < leaves:
                node *= 2
                continue
            shift = lowest_bit(leaves)
            first, end = (
                (node - leaves) * count + leaves - 1 >> shift,
                (node - leaves + 1) * count + leaves - 1 >> shift,
            )
            for index in range(max(first, last + 1), end):
                a, b, c = corners_of(geometry, mesh, index)
                if meets(search, lower_corner(lower_corner(a, b), c), upper_corner(upper_corner(a, b), c)):
                    return index
        node = node + 1 >> lowest_bit(node + 1)  # This is the next sibling of the nearest ancestor that has one.
        if node == 1:
            return -1


@kernel
def place_triangle(geometry: Geometry, mesh: Placement, index: int, triangle: Placement) -> None:
    """Fill `triangle` with one triangle of a placed mesh."""
    a, b, c = corners_of(geometry, mesh, index)
    middle, scale = (a + b + c) / 3.0, mesh.scale
    triangle.form, triangle.radius, triangle.center = TRIANGLE, 0.0, mesh.center + to_world(mesh, middle * scale)
    triangle.x, triangle.y = to_world(mesh, (a - middle) * scale), to_world(mesh, (b - middle) * scale)
    triangle.z = -triangle.x - triangle.y


@kernel
def edge_kind(geometry: Geometry, mesh: Placement, index: int, closest: Closest) -> int:
    """Return `OPEN` unless the closest point of a triangle lies on an edge, and its normal leans over the neighbour.

    Such a normal comes from an edge that the surface does not have, and would give a ghost collision. The result is
    `CONCAVE` if the neighbour rises on the side of the normal, and otherwise `COVERED`.
    """
    model, kind = geometry.models[mesh.model], OPEN
    row, (a, b, c) = geometry.triangles[model.first_triangle + index], corners_of(geometry, mesh, index)
    normal = to_local(mesh, closest.normal)
    point = (a + b + c) / 3.0 + to_local(mesh, closest.point) / mesh.scale
    up = cross(b - a, c - a)
    up *= math.copysign(1.0 / length(up), dot(up, normal))
    for start, end, far in ((a, b, row.beyond_ab), (b, c, row.beyond_bc), (c, a, row.beyond_ca)):
        along = (end - start) / length(end - start)
        if far >= 0 and length(cross(along, point - start)) * mesh.scale < EDGE_DISTANCE:
            wing = geometry.vertices[model.first_vertex + far] - start
            wing -= along * dot(along, wing)
            if dot(wing, normal) > GHOST_SINE * length(wing):
                kind = max(kind, CONCAVE if dot(wing, up) > CONCAVE_SINE * length(wing) else COVERED)
    return kind


@kernel
def cast_point(geometry: Geometry, solid: Placement, offset: Vec3, travel: Vec3) -> tuple[float, float, Vec3]:
    """Return what `cast_sphere` does for a radius of 0, but for a solid of any form. A miss may have any separation."""
    if solid.form != HULL and solid.form != MESH:
        return cast_sphere(solid, offset, travel, 0.0)
    start, way = to_local(solid, offset) / solid.scale, to_local(solid, travel) / solid.scale
    model, normal, enters, leaves, depth = geometry.models[solid.model], way, -math.inf, 1.0, -math.inf
    for index in range(model.first_face, model.first_face + model.face_count):
        face = geometry.faces[index]
        height, closing = dot(face.normal, start) - face.distance, -dot(face.normal, way)
        depth = maximum(height, depth)
        if closing > 0.0 and height / closing > enters:
            enters, normal = height / closing, face.normal
        elif closing <= 0.0:
            leaves = minimum(leaves, height / closing if closing else math.copysign(math.inf, -height))
    if solid.form == HULL:
        separation = minimum(depth * solid.scale, 0.0) if maximum(enters, 0.0) <= leaves else math.inf
        return maximum(enters, 0.0), separation, to_world(solid, normal)

    search, enters = search_for(solid, offset, travel, vec(EDGE_DISTANCE, EDGE_DISTANCE, EDGE_DISTANCE)), math.inf
    index = next_triangle(geometry, solid, search, -1)
    while index >= 0:
        a, b, c = corners_of(geometry, solid, index)
        up, side = cross(b - a, c - a), cross(a - start, way)
        inverse = 1.0 / dot(up, way)
        fraction, u, v = dot(up, a - start) * inverse, dot(c - a, side) * inverse, -dot(b - a, side) * inverse
        if 0.0 <= fraction < enters and minimum(minimum(u, v), 1.0 - u - v) > -1e-9:
            enters, normal = fraction, direction(up, length(up)) * math.copysign(1.0, -inverse)
        index = next_triangle(geometry, solid, search, index)
    return minimum(enters, 1.0), 0.0 if enters <= 1.0 else math.inf, to_world(solid, normal)
