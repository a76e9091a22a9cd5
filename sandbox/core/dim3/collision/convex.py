"""The separation of two convex solids, and the direction in which it is greatest.

Every convex solid is a *core*, inflated by its radius. All that is needed of a core is its *support point*: the point
that lies farthest in a direction. From those, the algorithm of Gilbert, Johnson and Keerthi (GJK) finds the closest
points of two cores, but only while they are apart.

Cores that touch or overlap are first moved apart along a guess of the normal. The normal between their closest points
is then a direction of less overlap than the guess, and repeating this ends at the normal of least overlap. A resting
contact starts from the normal of the last step, so it takes one round.
"""

import math
from typing import NamedTuple

from sandbox.core.base.vectors import clamp, direction, dot, length, lower_corner, upper_corner
from sandbox.core.dim3.collision.solids import absolute, signed_distance
from sandbox.core.dim3.quaternions import cross, to_local, to_world
from sandbox.core.state.solids import CAPSULE, CYLINDER, HULL, PLANE, SPHERE, TRIANGLE, Geometry, Placement
from sandbox.jit import Vec3, inline, kernel, maximum, sqrt, vec

MAX_ITERATIONS = 40
"""The maximum number of support points in one search. Flat faces take a few, and a cylinder up to about twenty."""
TOLERANCE = 1e-8
"""The error in a distance at which a search ends, in metres."""
WORKING_GAP = 1e-3
"""The distance to which overlapping cores are moved apart, in metres. Closer cores would give a noisy normal."""
MAX_ROUNDS = 8
"""The maximum number of times that overlapping cores are moved apart along a better normal."""


class Closest(NamedTuple):
    """The closest points of two solids a and b, or the deepest ones if they overlap."""

    separation: float
    normal: Vec3  # The unit normal, which points from a to b.
    point: Vec3  # The point on a's core, as an offset from a's centre.


@inline
def support_of(geometry: Geometry, solid: Placement, way: Vec3) -> Vec3:
    """Return the point of a core that lies farthest in a direction, as an offset from the solid's centre."""
    if solid.form == SPHERE:
        return vec(0.0, 0.0, 0.0)
    local, half = to_local(solid, way), solid.half_extents
    if solid.form == TRIANGLE:
        return solid.x if local.x >= maximum(local.y, local.z) else (solid.y if local.y >= local.z else solid.z)
    point = vec(math.copysign(half.x, local.x), math.copysign(half.y, local.y), math.copysign(half.z, local.z))
    if solid.form == CYLINDER:
        scale = half.x / maximum(sqrt(local.x * local.x + local.z * local.z), 1e-300)
        point = vec(local.x * scale, point.y, local.z * scale)
    elif solid.form == HULL:
        model, best, best_height = geometry.models[solid.model], 0, -math.inf
        for index in range(model.first_vertex, model.first_vertex + model.vertex_count):
            height = dot(geometry.vertices[index], local)
            best, best_height = index if height > best_height else best, maximum(height, best_height)
        point = geometry.vertices[best] * solid.scale
    return to_world(solid, point)


@kernel
def support(geometry: Geometry, solid: Placement, way: Vec3) -> Vec3:
    """Return what `support_of` does, for callers that are not worth a copy of it."""
    return support_of(geometry, solid, way)


@kernel
def separation_along(geometry: Geometry, a: Placement, b: Placement, normal: Vec3) -> float:
    """Return the gap between two cores along a unit normal. No normal gives more than their true separation."""
    return dot(b.center - a.center + support(geometry, b, -normal) - support(geometry, a, normal), normal)


@inline
def nearest_in_box(solid: Placement, offset: Vec3) -> Vec3:
    """Return the point of the box around a core that is nearest to a point. Both are offsets from its centre."""
    return to_world(solid, upper_corner(lower_corner(to_local(solid, offset), solid.half_extents), -solid.half_extents))


@kernel
def rough_separation(geometry: Geometry, a: Placement, b: Placement) -> tuple[float, Vec3]:
    """Return a lower bound on the separation of two finite convex solids, and its normal. This is quick.

    The normal joins two points that are found by projecting to and fro between the boxes around the cores.
    """
    offset = normal = b.center - a.center
    if min(a.form, b.form) < HULL:
        on_b = nearest_in_box(b, nearest_in_box(a, offset) - offset) + offset
        on_a = nearest_in_box(a, on_b)
        normal = nearest_in_box(b, on_a - offset) + offset - on_a
    normal = direction(normal, length(normal))
    if max(a.form, b.form) == HULL:
        return separation_along(geometry, a, b, normal) - a.radius - b.radius, normal
    widths = dot(absolute(to_local(a, normal)), a.half_extents) + dot(absolute(to_local(b, normal)), b.half_extents)
    return dot(offset, normal) - widths - a.radius - b.radius, normal


@inline
def nearest_from(newest: Vec3, p: Vec3, q: Vec3) -> tuple[Vec3, float, float]:
    """Return the point of a triangle that is nearest the origin, and the weights of `p` and `q` in it.

    The edge from `p` to `q` is not tried, because `newest` was chosen to get nearer than that edge does.
    """
    first, second = p - newest, q - newest
    normal = cross(first, second)
    u, v, area = dot(normal, cross(second, newest)), dot(normal, cross(newest, first)), dot(normal, normal)
    if u > 0.0 and v > 0.0 and u + v < area:
        inverse = 1.0 / area
        return normal * (dot(normal, newest) * inverse), u * inverse, v * inverse
    u = clamp(-dot(first, newest) / dot(first, first), 0.0, 1.0)
    v = clamp(-dot(second, newest) / dot(second, second), 0.0, 1.0)
    on_first, on_second = newest + first * u, newest + second * v
    return (on_first, u, 0.0) if dot(on_first, on_first) <= dot(on_second, on_second) else (on_second, 0.0, v)


@kernel
def find_closest(geometry: Geometry, a: Placement, b: Placement, offset: Vec3, guess: Vec3, limit: float) -> Closest:
    """Return the closest points of two cores whose centres are `offset` apart. This is GJK.

    If the cores overlap, the result is only the best normal that was tried, with the separation along it. The search
    ends early once the separation is known to exceed `limit`.
    """
    # The simplex has up to three points of b minus points of a. Each is kept together with its point of a.
    p = q = r = on_p = on_q = on_r = witness = best_normal = normal = guess
    count, distance, best = 0, math.inf, -math.inf
    for _ in range(MAX_ITERATIONS):
        on_a = support_of(geometry, a, normal)
        newest = offset + support_of(geometry, b, -normal) - on_a
        gap = dot(newest, normal)
        if gap > best:
            best, best_normal = gap, normal
        if gap > limit or distance - best <= TOLERANCE:
            break
        if count == 0:
            p, q, on_p, on_q = newest, newest, on_a, on_a
        nearest, u, v = nearest_from(newest, p, q)
        if count == 3:  # Of the three triangles that have the new point, the nearest is kept.
            one, two, three = dot(newest, cross(p, q)), dot(newest, cross(q, r)), dot(newest, cross(r, p))
            if one * two > 0.0 and one * three > 0.0 and one * dot(p, cross(q, r)) < 0.0:
                break  # The origin is inside the tetrahedron, so the cores overlap.
            first, second, on_first, on_second = p, q, on_p, on_q
            for other, on_other in ((first, on_first), (second, on_second)):
                point, s, t = nearest_from(newest, other, r)
                if dot(point, point) < dot(nearest, nearest):
                    nearest, u, v, p, q, on_p, on_q = point, s, t, other, r, on_other, on_r
        size = length(nearest)
        if not size < distance:
            break
        witness, distance = on_a + (on_p - on_a) * u + (on_q - on_a) * v, size
        if size < TOLERANCE:
            break
        normal, count = nearest / size, 1 + (u > 0.0) + (v > 0.0)
        r, on_r = q, on_q
        q, on_q = (p, on_p) if u > 0.0 else ((q, on_q) if v > 0.0 else (newest, on_a))
        p, on_p = newest, on_a
    return Closest(best, best_normal, witness)


@inline
def face_count(geometry: Geometry, solid: Placement) -> int:
    """Return the number of a solid's faces. A cylinder has those of the box around it."""
    if solid.form == HULL:
        return geometry.models[solid.model].face_count
    return 0 if solid.form <= CAPSULE else (2 if solid.form == TRIANGLE else 6)


@kernel
def face_normal(geometry: Geometry, solid: Placement, face: int) -> Vec3:
    """Return the outward unit normal of one of a solid's faces."""
    if solid.form == HULL:
        return to_world(solid, geometry.faces[geometry.models[solid.model].first_face + face].normal)
    normal = solid.y if face < 2 else (solid.x if face < 4 else solid.z)
    if solid.form == TRIANGLE:
        normal = cross(solid.y - solid.x, solid.z - solid.x)
        normal = direction(normal, length(normal))
    return -normal if face & 1 else normal


@kernel
def best_face_normal(geometry: Geometry, a: Placement, b: Placement, best: float, normal: Vec3) -> tuple[float, Vec3]:
    """Return the greatest separation along any face's normal, and that normal, unless the given ones are better."""
    for solid, sign in ((a, 1.0), (b, -1.0)):
        for face in range(face_count(geometry, solid)):
            candidate = face_normal(geometry, solid, face) * sign
            gap = separation_along(geometry, a, b, candidate)
            if gap > best:
                best, normal = gap, candidate
    return best, normal


@kernel
def separate(geometry: Geometry, a: Placement, b: Placement, guess: Vec3, trust: float, limit: float) -> Closest:
    """Return the closest points of two convex solids, of which only a may be a plane.

    `guess` is a unit normal, or zero. It is taken to be near the true one if the solids overlap by less than `trust`
    along it. If the separation exceeds `limit`, the result may be any normal along which it does.
    """
    offset, radius = b.center - a.center, a.radius + b.radius
    if b.form == SPHERE and a.form <= CYLINDER:
        distance, normal = signed_distance(a, offset)
        return Closest(distance - b.radius, normal, offset - normal * (distance + a.radius))
    if a.form == SPHERE and b.form <= CYLINDER:
        distance, normal = signed_distance(b, -offset)
        return Closest(distance - a.radius, -normal, offset * 0.0)
    if a.form == PLANE:
        lowest = offset + support(geometry, b, -a.y)
        return Closest(dot(lowest, a.y) - radius, a.y, lowest - a.y * dot(lowest, a.y))

    normal, gap, point = guess, -math.inf, offset
    if dot(guess, guess) > 0.0:
        gap = separation_along(geometry, a, b, guess)
    else:
        normal = direction(offset, length(offset))
    if not -trust < gap < WORKING_GAP:
        gap, normal, point = find_closest(geometry, a, b, offset, normal, limit + radius)
        if gap <= -trust:
            gap, normal = best_face_normal(geometry, a, b, gap, normal)
    for _ in range(MAX_ROUNDS if gap < WORKING_GAP else 0):
        shift, old_gap = normal * (WORKING_GAP - gap), gap
        distance, normal, point = find_closest(geometry, a, b, offset + shift, normal, math.inf)
        gap = distance - dot(shift, normal)
        if gap - old_gap < 1e-3 * WORKING_GAP:
            break
    return Closest(gap - radius, normal, point)
