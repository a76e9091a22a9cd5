"""Rotations in 3D, as unit quaternions."""

import math

from sandbox.core.base.vectors import dot, length, vector_product
from sandbox.core.state.records3d import Quaternion
from sandbox.jit import Vec3, inline, sqrt

cross = vector_product


@inline
def rotate(v: Vec3, rotation: Quaternion) -> Vec3:
    twice = cross(rotation.axis, v) * 2.0
    return v + twice * rotation.w + cross(rotation.axis, twice)


@inline
def turn(rotation: Quaternion, angle: Vec3) -> None:
    """Turn it further, by a rotation vector in the world."""
    size = length(angle)
    axis, w = angle * (math.sin(0.5 * size) / size), math.cos(0.5 * size)
    axis, w = (
        rotation.axis * w + axis * rotation.w + cross(axis, rotation.axis),
        w * rotation.w - dot(axis, rotation.axis),
    )
    scale = 1.0 / sqrt(dot(axis, axis) + w * w)
    rotation.axis, rotation.w = axis * scale, w * scale
