"""Vector maths for kernels. Each helper serves one `Vec` and eight-lane `WideVec` alike."""

import math

from sandbox.jit import Vec, Vec3, Vector, inline, is_3d, like, maximum, minimum, sqrt, vec
from sandbox.jit.values import Number


@inline
def dot(a: Vector[Number], b: Vector[Number]) -> Number:
    flat = a.x * b.x + a.y * b.y
    return flat + a.z * b.z if is_3d(a) else flat


@inline
def cross(a: Vector[Number], b: Vector[Number]) -> Number:
    return a.x * b.y - a.y * b.x


@inline
def vector_product(a: Vector[Number], b: Vector[Number]) -> Vector[Number]:
    return vec(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


@inline
def perpendicular(v: Vector[Number]) -> Vector[Number]:
    """A quarter turn counter-clockwise."""
    return vec(-v.y, v.x)


@inline
def length(v: Vector[Number]) -> Number:
    return sqrt(dot(v, v))


@inline
def direction(v: Vec, size: float) -> Vec:
    """The unit vector along `v`, whose length is `size`; up, if it has no length."""
    return v * (1.0 / size) if size > 1e-12 else like(vec(0.0, 1.0), v)


@inline
def rotation_of(angle: float) -> Vec:
    """An angle as (cosine, sine)."""
    return vec(1.0, 0.0) if angle == 0.0 else vec(math.cos(angle), math.sin(angle))


@inline
def rotate(v: Vector[Number], rotation: Vector[Number]) -> Vector[Number]:
    return vec(rotation.x * v.x - rotation.y * v.y, rotation.y * v.x + rotation.x * v.y)


@inline
def unrotate(v: Vec, rotation: Vec) -> Vec:
    return vec(rotation.x * v.x + rotation.y * v.y, rotation.x * v.y - rotation.y * v.x)


@inline
def rotate_about(v: Vec3, angle: Vec3) -> Vec3:
    """`v`, turned about a rotation vector, by Rodrigues' formula."""
    if dot(angle, angle) == 0.0:
        return v
    size = length(angle)
    side = vector_product(angle / size, v)
    return v + side * math.sin(size) + vector_product(angle / size, side) * (1.0 - math.cos(size))


@inline
def lower_corner(a: Vector[Number], b: Vector[Number]) -> Vector[Number]:
    return like(vec(minimum(a.x, b.x), minimum(a.y, b.y), minimum(a.z, b.z)), a)


@inline
def upper_corner(a: Vector[Number], b: Vector[Number]) -> Vector[Number]:
    return like(vec(maximum(a.x, b.x), maximum(a.y, b.y), maximum(a.z, b.z)), a)


@inline
def longest_side(size: Vec) -> float:
    return maximum(maximum(size.x, size.y), size.z) if is_3d(size) else maximum(size.x, size.y)


@inline
def clamp(value: Number, low: Number | float, high: Number | float) -> Number:
    """`value` held within a range. NaN becomes `low`."""
    return minimum(maximum(value, low), high)


@inline
def clamp_length(v: Vec, max_length: float) -> Vec:
    """`v`, shortened to `max_length` if it is longer."""
    size = length(v)
    return v * (max_length / size) if size > max_length else v


@inline
def solve_symmetric(xx: float, xy: float, yy: float, right: Vec) -> Vec:
    """The solution of [[xx, xy], [xy, yy]] v = right."""
    return vec(yy * right.x - xy * right.y, xx * right.y - xy * right.x) / (xx * yy - xy * xy)


@inline
def is_zero(v: Vec) -> bool:
    return v.x == 0.0 and v.y == 0.0 and v.z == 0.0


@inline
def manhattan_length(v: Vec) -> float:
    """Return the sum of the sizes of a vector's components. It bounds the length, and needs no square root."""
    flat = abs(v.x) + abs(v.y)
    return flat + abs(v.z) if is_3d(v) else flat
