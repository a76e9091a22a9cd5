"""Rotations in 3D, as unit quaternions, and the symmetric tensors that rotate with a body.

A helper accepts any record or named tuple with the fields that it reads, and most work on lanes as well.
"""

import math
from typing import Any, NamedTuple

from sandbox.core.base.vectors import dot, length, vector_product
from sandbox.core.state.records3d import Quaternion
from sandbox.jit import Vec3, Vector, inline, sqrt, vec
from sandbox.jit.values import Number

cross = vector_product
"""The 3D cross product, which is a vector. The `cross` of `base.vectors` is the 2D product, which is a number."""


class Rotation(NamedTuple):
    """A quaternion that is a value, and not a row. Its parts are either plain numbers or lanes."""

    axis: Any  # The vector part: the axis of rotation, times the sine of half the angle.
    w: Any


@inline
def rotate(v: Vector[Number], rotation: Any) -> Vector[Number]:
    """Return a vector rotated by a unit quaternion."""
    twice = cross(rotation.axis, v) * 2.0
    result: Vector[Number] = v + twice * rotation.w + cross(rotation.axis, twice)
    return result


@inline
def product(second: Any, first: Any) -> Rotation:
    """Return the quaternion that rotates by `first`, and then by `second`."""
    axis = first.axis * second.w + second.axis * first.w + cross(second.axis, first.axis)
    return Rotation(axis, second.w * first.w - dot(second.axis, first.axis))


@inline
def normalized(rotation: Rotation) -> Rotation:
    """Return a quaternion scaled to unit length."""
    scale = 1.0 / sqrt(dot(rotation.axis, rotation.axis) + rotation.w * rotation.w)
    return Rotation(rotation.axis * scale, rotation.w * scale)


@inline
def rotation_by(angle: Vec3) -> Rotation:
    """Return the quaternion of a rotation vector, which is the axis times the angle."""
    size = length(angle)
    return Rotation(angle * (math.sin(0.5 * size) / size if size else 0.0), math.cos(0.5 * size))


@inline
def apply_rotation(orientation: Quaternion, angle: Vec3) -> None:
    """Rotate an orientation in place, and normalise it. `angle` is a rotation vector in the world's axes."""
    orientation.axis, orientation.w = normalized(product(rotation_by(angle), orientation))


@inline
def axes_of(rotation: Any) -> tuple[Any, Any, Any]:
    """Return the x, y and z axes rotated by a quaternion. They are the columns of its matrix.

    The length of the quaternion is divided out. In float32 its error has a bias, which would make a spin grow.
    """
    q = rotation.axis
    twice = q * (2.0 / (dot(q, q) + rotation.w * rotation.w))
    xx, yy, zz, side = q.x * twice.x, q.y * twice.y, q.z * twice.z, twice * rotation.w
    yz, zx, xy = q.y * twice.z, q.z * twice.x, q.x * twice.y
    x, y = vec(1.0 - yy - zz, xy + side.z, zx - side.y), vec(xy - side.z, 1.0 - zz - xx, yz + side.x)
    return x, y, vec(zx + side.y, yz - side.x, 1.0 - xx - yy)


@inline
def scaled(a: Vector[Number], b: Vector[Number]) -> Vector[Number]:
    """Return the componentwise product of two vectors."""
    return vec(a.x * b.x, a.y * b.y, a.z * b.z)


@inline
def to_local(frame: Any, v: Vector[Number]) -> Vector[Number]:
    """Return the components of a vector along the axes `x`, `y` and `z` of a frame."""
    return vec(dot(frame.x, v), dot(frame.y, v), dot(frame.z, v))


@inline
def to_world(frame: Any, v: Vector[Number]) -> Vector[Number]:
    """Return the vector that has these components along the axes `x`, `y` and `z` of a frame."""
    result: Vector[Number] = frame.x * v.x + frame.y * v.y + frame.z * v.z
    return result


@inline
def tensor_of(
    x: Vector[Number], y: Vector[Number], z: Vector[Number], values: Vector[Number]
) -> tuple[Vector[Number], Vector[Number]]:
    """Return the diagonal, and the entries yz, zx and xy, of the tensor that has these principal axes and values."""
    first, second, third = vec(x.x, y.x, z.x), vec(x.y, y.y, z.y), vec(x.z, y.z, z.z)
    one, two, three = scaled(first, values), scaled(second, values), scaled(third, values)
    diagonal = vec(dot(one, first), dot(two, second), dot(three, third))
    return diagonal, vec(dot(two, third), dot(three, first), dot(one, second))


@inline
def transform(tensor: Any, v: Vector[Number]) -> Vector[Number]:
    """Return a vector multiplied by a symmetric tensor, which has the fields `diagonal` and `products`."""
    d, p = tensor.diagonal, tensor.products
    return vec(d.x * v.x + p.z * v.y + p.y * v.z, p.z * v.x + d.y * v.y + p.x * v.z, p.y * v.x + p.x * v.y + d.z * v.z)
