"""Closest points between a solid and a fabric part, which is a triangle of cloth or a link of rope.

A link is treated as a triangle whose last two corners are the same. The corners `a`, `b` and `c` are offsets from the
centre of the solid. A point of the part is given by its barycentric weights.
"""

import math

from sandbox.core.base.vectors import clamp, dot, length
from sandbox.core.dim3.collision.solids import is_cuboid, signed_distance
from sandbox.core.dim3.collision.sweeps import STAND_IN, closest_to
from sandbox.core.dim3.quaternions import cross
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.solids import CUBOID, MESH, SPHERE, TRIANGLE, Placement
from sandbox.jit import Vec3, inline, kernel, maximum, minimum, vec

BISECTIONS = 12
"""The number of halvings in a search for a closest point. They find it to 1/4,000 of the length of a link."""
OUT_OF_SIGHT = 1e6
"""The distance that is reported for a part that is near no triangle of a mesh, in metres."""


@inline
def blend(weights: Vec3, a: Vec3, b: Vec3, c: Vec3) -> Vec3:
    """Interpolate between the values at the three corners of a triangle, by barycentric weights."""
    return a * weights.x + b * weights.y + c * weights.z


@inline
def nearest_on_edge(start: Vec3, end: Vec3) -> tuple[float, float]:
    """Return the fraction along an edge at which it is nearest the origin, and the squared distance there."""
    edge = end - start
    fraction = clamp(-dot(start, edge) / maximum(dot(edge, edge), 1e-30), 0.0, 1.0)
    point = start + edge * fraction
    return fraction, dot(point, point)


@kernel
def nearest_to_origin(a: Vec3, b: Vec3, c: Vec3) -> Vec3:
    """Return the weights of the point of a triangle that is nearest the origin."""
    normal = cross(b - a, c - a)
    areas = vec(dot(normal, cross(b, c)), dot(normal, cross(c, a)), dot(normal, cross(a, b)))
    if minimum(minimum(areas.x, areas.y), areas.z) > 0.0:
        return areas / (areas.x + areas.y + areas.z)
    (ab, to_ab), (bc, to_bc), (ca, to_ca) = nearest_on_edge(a, b), nearest_on_edge(b, c), nearest_on_edge(c, a)
    if to_ab <= minimum(to_bc, to_ca):
        return vec(1.0 - ab, ab, 0.0)
    return vec(0.0, 1.0 - bc, bc) if to_bc <= to_ca else vec(ca, 0.0, 1.0 - ca)


@kernel
def nearest_to_capsule(solid: Placement, a: Vec3, b: Vec3, c: Vec3) -> Vec3:
    """Return the weights of the point of a triangle that is nearest a capsule.

    The distance to the triangle is a convex function along the capsule's axis, so bisection finds its minimum.
    """
    axis, half = solid.y, solid.half_extents.y
    low = clamp(minimum(minimum(dot(a, axis), dot(b, axis)), dot(c, axis)), -half, half)
    high = clamp(maximum(maximum(dot(a, axis), dot(b, axis)), dot(c, axis)), -half, half)
    weights = vec(1.0, 0.0, 0.0)
    for _ in range(BISECTIONS if high > low else 1):
        middle = 0.5 * (low + high)
        weights = nearest_to_origin(a - axis * middle, b - axis * middle, c - axis * middle)
        low, high = (middle, high) if dot(blend(weights, a, b, c), axis) > middle else (low, middle)
    return weights


@kernel
def nearest_to_cuboid(solid: Placement, a: Vec3, b: Vec3) -> Vec3:
    """Return the weights of the point of a link that is nearest a cuboid.

    The distance to the cuboid is a convex function along the link, so bisection finds its minimum.
    """
    low, high = 0.0, 1.0
    for _ in range(BISECTIONS):
        middle = 0.5 * (low + high)
        normal = signed_distance(solid, a + (b - a) * middle)[1]
        low, high = (middle, high) if dot(normal, b - a) < 0.0 else (low, middle)
    return vec(1.0 - low, low, 0.0)


@kernel
def closest_to_any(state: State3D, solid: Placement, a: Vec3, b: Vec3, c: Vec3) -> tuple[Vec3, float, Vec3]:
    """Return what `closest_point` does, for a cylinder, a hull or a mesh. A distant mesh is not seen."""
    part, middle = state.manifold_collision.spare[STAND_IN], (a + b + c) / 3.0
    part.form, part.radius, part.center = TRIANGLE, 0.0, solid.center + middle
    part.x, part.y, part.z = a - middle, b - middle, c - middle
    distance, normal, point = closest_to(state, solid, part, length(b - a) if solid.form == MESH else math.inf)
    if distance == math.inf:
        return vec(1.0, 0.0, 0.0), OUT_OF_SIGHT, vec(0.0, 1.0, 0.0)
    point += normal * distance
    return nearest_to_origin(a - point, b - point, c - point), distance, normal


@kernel
def closest_point(state: State3D, solid: Placement, a: Vec3, b: Vec3, c: Vec3) -> tuple[Vec3, float, Vec3]:
    """Return the weights of the point of a part that is nearest a solid, its distance, and the solid's normal there."""
    if solid.form > CUBOID:
        return closest_to_any(state, solid, a, b, c)
    if solid.form == SPHERE:
        weights = nearest_to_origin(a, b, c)
    else:
        weights = nearest_to_cuboid(solid, a, b) if is_cuboid(solid) else nearest_to_capsule(solid, a, b, c)
    distance, normal = signed_distance(solid, blend(weights, a, b, c))
    return weights, distance, normal
