"""The points at which two convex solids touch, found by clipping the face of one against the face of the other.

A solid's *face* is the flat part of its surface that looks most nearly along the contact's normal. For a capsule, or
the side of a cylinder, it is a line. For a sphere it is one point.
"""

import math

from sandbox.core.base.vectors import direction, dot, length
from sandbox.core.dim3.collision.convex import Closest, face_normal
from sandbox.core.dim3.quaternions import cross, to_local, to_world
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.solids import CAPSULE, CUBOID, CYLINDER, HULL, PLANE, SPHERE, Placement
from sandbox.jit import Rows, Vec3, inline, kernel, maximum, push, resize, sqrt, vec

FLAT_COSINE = 0.9999
"""The cosine of the angle within which a contact takes the normal of a face, which is steadier than its own."""
MIN_FACE_COSINE = 0.1
"""The cosine of the angle beyond which a face is seen so nearly edge on that nothing is clipped against it."""
PARALLEL_SINE = 0.05
"""The sine of the angle within which two lines are parallel, and so touch at two points."""
MIN_RIM_TILT = 1e-3
"""The tilt of a cylinder's cap, in radians, above which a corner of its octagon is put at the rim's lowest point."""
MISSED_DEPTH = 1e-4
"""The distance by which the closest point must be deeper than all the clipped points to be added to them, in metres."""


@inline
def append(points: Rows[Vec3], point: Vec3) -> None:
    points[push(points)] = point


@kernel
def write_face(state: State3D, solid: Placement, way: Vec3, touch: Vec3, center: Vec3) -> Vec3:
    """Append the corners of the face that looks along `way` to `polygons`, with the solid's centre at `center`.

    Return the face's normal, or zero if it is a line or a point. `touch` is a point of the face, from the centre.
    """
    geometry, points, normal = state.geometry, state.manifold_collision.polygons, vec(0.0, 0.0, 0.0)
    local, half, form = to_local(solid, way), solid.half_extents, solid.form
    x, y, z = solid.x * half.x, solid.y * half.y, solid.z * half.z
    if form == SPHERE:
        append(points, center + way * solid.radius)
    elif form == PLANE:
        return solid.y
    elif form == CUBOID:
        normal = solid.y * math.copysign(1.0, local.y)
        if abs(local.x) > maximum(abs(local.y), abs(local.z)):
            normal, x, y, z = solid.x * math.copysign(1.0, local.x), z, x, y
        elif abs(local.z) > abs(local.y):
            normal, x, y, z = solid.z * math.copysign(1.0, local.z), y, z, x
        sign = math.copysign(1.0, dot(y, normal))
        for u, v in ((1.0, 1.0), (1.0, -1.0), (-1.0, -1.0), (-1.0, 1.0)):
            append(points, center + (y + x * u) * sign + z * v)
    elif form <= CYLINDER:  # This is a capsule or a cylinder.
        tilt = sqrt(local.x * local.x + local.z * local.z)
        rim = (x * local.x + z * local.z) / tilt if tilt > MIN_RIM_TILT else x
        if form == CAPSULE or tilt > abs(local.y):
            append(points, center + rim + way * solid.radius + y)
            append(points, center + rim + way * solid.radius - y)
        else:
            normal = solid.y * math.copysign(1.0, local.y)
            for _ in range(8):
                append(points, center + normal * half.y + rim)
                rim = (rim + cross(normal, rim)) * sqrt(0.5)
    elif (
        form == HULL
    ):  # Of the faces whose planes pass through `touch`, this takes the one that looks most along `way`.
        model, own = geometry.models[solid.model], to_local(solid, touch) / solid.scale
        best, best_score = model.first_face, -math.inf
        for index in range(model.first_face, model.first_face + model.face_count):
            face = geometry.faces[index]
            score = dot(face.normal, local) - 100.0 * (1.0 - dot(face.normal, own) / face.distance)
            if score > best_score:
                best, best_score = index, score
        first, normal = model.first_corner + geometry.faces[best].first, to_world(solid, geometry.faces[best].normal)
        for index in range(first, first + geometry.faces[best].count):
            vertex = geometry.vertices[model.first_vertex + geometry.corners[index]]
            append(points, center + to_world(solid, vertex * solid.scale))
    else:
        normal, y, z = face_normal(geometry, solid, 0), solid.y, solid.z
        if dot(normal, way) < 0.0:
            normal, y, z = -normal, z, y
        for corner in (solid.x, y, z):
            append(points, center + corner)
    return normal


@inline
def clip_polygon(points: Rows[Vec3], first: int, end: int, inward: Vec3, limit: float) -> None:
    """Append the part of the polygon between two rows for which the distance along `inward` is at least `limit`."""
    before = points[end - 1]
    depth_before = dot(before, inward) - limit
    for index in range(first, end):
        point = points[index]
        depth = dot(point, inward) - limit
        if (depth >= 0.0) != (depth_before >= 0.0) and (end - first > 2 or index > first):
            append(points, before + (point - before) * (depth_before / (depth_before - depth)))
        if depth >= 0.0:
            append(points, point)
        before, depth_before = point, depth


@kernel
def add_candidates(
    state: State3D, a: Placement, b: Placement, closest: Closest, low: float, high: float, slack: float
) -> Vec3:
    """Append the points at which two solids touch to `candidates`, and return their normal.

    Only points with a separation from `low` to `high` are kept. They may lie `slack` beyond the edges of a face. The
    closest point itself is added if clipping misses it, unless `low` is finite.
    """
    points, candidates = state.manifold_collision.polygons, state.manifold_collision.candidates
    separation, normal, on_a = closest
    touch = a.center - b.center + on_a + normal * (separation + a.radius)
    deepest, is_exact = math.inf, low == -math.inf
    if not (is_exact and min(a.form, b.form) == SPHERE):
        resize(points, 0)
        face_a = write_face(state, a, normal, on_a, a.center - b.center)
        middle = len(points)
        face_b = write_face(state, b, -normal, touch, vec(0.0, 0.0, 0.0))
        # The *reference* face has its corners in the rows from `start` to `stop`. The other is clipped against it.
        face, sign, start, stop, first, end = face_a, 1.0, 0, middle, middle, len(points)
        if is_exact and -dot(face_b, normal) > dot(face_a, normal) + 1e-5:
            face, sign, start, stop, first, end = face_b, -1.0, middle, end, 0, middle
        origin, cosine = points[start] if stop > start else touch - normal * separation, sign * dot(face, normal)
        if cosine > FLAT_COSINE:
            normal, cosine = face * sign, 1.0
        elif stop - start == 2 == end - first:
            line, other = points[1] - points[0], points[3] - points[2]
            if length(cross(line, other)) < PARALLEL_SINE * length(line) * length(other):
                face = normal - line * (dot(line, normal) / dot(line, line))
                cosine = dot(face, normal)
        end = end if cosine > MIN_FACE_COSINE else first
        corner = points[stop - 1] if stop > start else origin
        for index in range(start, stop):
            if first == end:
                break
            edge = points[index] - corner
            inward = edge if stop - start == 2 else cross(normal * sign, edge)
            limit = dot(inward, corner) - (slack * length(inward) if slack else 0.0)
            corner, count = points[index], len(points)
            clip_polygon(points, first, end, inward, limit)
            first, end = count, len(points)
        for index in range(first, end):
            gap = dot(points[index] - origin, face) / cosine
            if low <= gap <= high:
                candidate = candidates[push(candidates)]
                candidate.point, candidate.separation = points[index] + normal * (gap if sign < 0.0 else 0.0), gap
                deepest = min(deepest, gap)
    if is_exact and deepest > separation + MISSED_DEPTH:
        candidate = candidates[push(candidates)]
        candidate.point, candidate.separation = touch, separation
    return normal


@inline
def any_tangent(normal: Vec3) -> Vec3:
    """Return a unit vector at right angles to a unit normal."""
    tangent = vec(normal.y, -normal.x, 0.0) if abs(normal.z) < 0.8 else vec(0.0, normal.z, -normal.y)
    return direction(tangent, length(tangent))
