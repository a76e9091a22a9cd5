"""Rotations in 3D, as unit quaternions."""

import math

from sandbox.core.base.vectors import dot, length, vector_product
from sandbox.core.state.records3d import Quaternion
from sandbox.jit import Vec3, inline, sqrt

cross = vector_product
"""The 3D cross product, which is a vector. The `cross` of `base.vectors` is the 2D product, which is a number."""


@inline
def rotate(v: Vec3, rotation: Quaternion) -> Vec3:
    """Return a vector rotated by a unit quaternion."""
    twice = cross(rotation.axis, v) * 2.0
    return v + twice * rotation.w + cross(rotation.axis, twice)


@inline
def apply_rotation(orientation: Quaternion, angle: Vec3) -> None:
    """Rotate an orientation in place, and normalise it. `angle` is a non-zero rotation vector in the world's axes."""
    size = length(angle)
    delta_axis, delta_w = angle * (math.sin(0.5 * size) / size), math.cos(0.5 * size)
    axis = orientation.axis * delta_w + delta_axis * orientation.w + cross(delta_axis, orientation.axis)
    w = delta_w * orientation.w - dot(delta_axis, orientation.axis)
    scale = 1.0 / sqrt(dot(axis, axis) + w * w)
    orientation.axis, orientation.w = axis * scale, w * scale
