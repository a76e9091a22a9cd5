"""Vector maths for kernels.

A helper that takes a `Vector[Number]` works both on one vector (`Vec`) and on eight lanes of them (`WideVec`). Most
helpers serve 2D and 3D alike.
"""

import math

from sandbox.jit import Mask, Vec, Vec3, Vector, WideVec, inline, is_3d, like, maximum, minimum, sqrt, vec, where
from sandbox.jit.values import Number

SMALL_ANGLE = 0.25
"""The angle up to which `small_rotation_of` uses a series, in radians. Its error is then about 1e-11 at most."""


@inline
def dot(a: Vector[Number], b: Vector[Number]) -> Number:
    flat = a.x * b.x + a.y * b.y
    return flat + a.z * b.z if is_3d(a) else flat


@inline
def cross(a: Vector[Number], b: Vector[Number]) -> Number:
    """Return the 2D cross product, which is the z component of the 3D one."""
    return a.x * b.y - a.y * b.x


@inline
def vector_product(a: Vector[Number], b: Vector[Number]) -> Vector[Number]:
    """Return the 3D cross product."""
    return vec(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


@inline
def perpendicular(v: Vector[Number]) -> Vector[Number]:
    """Return a 2D vector rotated a quarter turn counter-clockwise."""
    return vec(-v.y, v.x)


@inline
def length(v: Vector[Number]) -> Number:
    return sqrt(dot(v, v))


@inline
def direction(v: Vec, size: float) -> Vec:
    """Return the unit vector along `v`, given that its length is `size`. A zero vector gives +y."""
    return v * (1.0 / size) if size > 1e-12 else like(vec(0.0, 1.0), v)


@inline
def rotation_of(angle: float) -> Vec:
    """Return the 2D rotation by an angle, as the vector (cosine, sine)."""
    return vec(1.0, 0.0) if angle == 0.0 else vec(math.cos(angle), math.sin(angle))


@inline
def small_rotation_of(angle: float) -> Vec:
    """Return the 2D rotation by an angle that is usually small. A Taylor series then takes a third of the time."""
    if abs(angle) > SMALL_ANGLE:
        return rotation_of(angle)
    square = angle * angle
    cosine = 1.0 + square * (-1 / 2 + square * (1 / 24 + square * (-1 / 720 + square * (1 / 40320))))
    return vec(cosine, angle * (1.0 + square * (-1 / 6 + square * (1 / 120 + square * (-1 / 5040)))))


@inline
def rotate(v: Vector[Number], rotation: Vector[Number]) -> Vector[Number]:
    """Return a 2D vector rotated by a (cosine, sine) pair."""
    return vec(rotation.x * v.x - rotation.y * v.y, rotation.y * v.x + rotation.x * v.y)


@inline
def unrotate(v: Vec, rotation: Vec) -> Vec:
    """Return a 2D vector rotated by the inverse of a (cosine, sine) pair."""
    return vec(rotation.x * v.x + rotation.y * v.y, rotation.x * v.y - rotation.y * v.x)


@inline
def rotate_about(v: Vec3, angle: Vec3) -> Vec3:
    """Return `v` rotated by the rotation vector `angle` (the axis times the angle), using Rodrigues' formula."""
    if dot(angle, angle) == 0.0:
        return v
    size = length(angle)
    side = vector_product(angle / size, v)
    return v + side * math.sin(size) + vector_product(angle / size, side) * (1.0 - math.cos(size))


@inline
def lower_corner(a: Vector[Number], b: Vector[Number]) -> Vector[Number]:
    """Return the componentwise minimum of two vectors."""
    return like(vec(minimum(a.x, b.x), minimum(a.y, b.y), minimum(a.z, b.z)), a)


@inline
def upper_corner(a: Vector[Number], b: Vector[Number]) -> Vector[Number]:
    """Return the componentwise maximum of two vectors."""
    return like(vec(maximum(a.x, b.x), maximum(a.y, b.y), maximum(a.z, b.z)), a)


@inline
def select(mask: Mask, yes: WideVec, no: WideVec) -> WideVec:
    """Return the 2D vector `yes` in the lanes where the mask is true, and `no` in the others."""
    return vec(where(mask, yes.x, no.x), where(mask, yes.y, no.y))


@inline
def longest_side(size: Vec) -> float:
    """Return the largest component of a vector."""
    return maximum(maximum(size.x, size.y), size.z) if is_3d(size) else maximum(size.x, size.y)


@inline
def clamp(value: Number, low: Number | float, high: Number | float) -> Number:
    """Return `value` limited to a range. NaN becomes `low`."""
    return minimum(maximum(value, low), high)


@inline
def clamp_length(v: Vec, max_length: float) -> Vec:
    """Return `v`, shortened to `max_length` if it is longer."""
    size = length(v)
    return v * (max_length / size) if size > max_length else v


@inline
def solve_symmetric(xx: float, xy: float, yy: float, right: Vec) -> Vec:
    """Return the vector v that solves the 2x2 system [[xx, xy], [xy, yy]] v = right."""
    return vec(yy * right.x - xy * right.y, xx * right.y - xy * right.x) / (xx * yy - xy * xy)


@inline
def is_zero(v: Vec) -> bool:
    return v.x == 0.0 and v.y == 0.0 and v.z == 0.0


@inline
def manhattan_length(v: Vec) -> float:
    """Return the sum of the absolute components. It is never below the length, and needs no square root."""
    flat = abs(v.x) + abs(v.y)
    return flat + abs(v.z) if is_3d(v) else flat
