"""Orientations in Python, as unit quaternions (x, y, z, w)."""

import math
from typing import Any

import numpy as np

from sandbox.physics.base import checks
from sandbox.physics.base.checks import PLAIN, Floats
from sandbox.physics.base.vec3 import Vec3

NO_ROTATION = (0.0, 0.0, 0.0, 1.0)


def check_orientations(name: str, value: Any, count: int | None) -> Any:
    """Check one quaternion, or one for each of `count` bodies, and return the result normalised."""
    if type(value) is tuple and len(value) == 4 and all(type(part) in PLAIN and abs(part) <= 1 for part in value):
        x, y, z, w = value  # The usual case takes a fifth of the time in plain numbers.
        if (size := math.sqrt(x * x + y * y + z * z + w * w)) > 1e-9:
            return np.array((x / size, y / size, z / size, w / size))
    given = checks.array(name, value)
    if given.shape not in ((4,), (count, 4)):
        raise ValueError(f"{name} must be a quaternion, as x, y, z and w; got {checks.shown(value)}")
    sizes = np.linalg.norm(given, axis=-1, keepdims=True)
    if not np.all(sizes > 1e-9):
        raise ValueError(f"{name} must not be all zeros; (0, 0, 0, 1) is upright")
    return given / sizes


def rotation_from_y_to(direction: Vec3) -> tuple[float, float, float, float]:
    """Return the quaternion of the shortest rotation from the y axis to a unit vector."""
    x, z, w = direction.z, -direction.x, 1 + direction.y
    norm = math.hypot(x, z, w)
    return (x / norm, 0.0, z / norm, w / norm) if norm > 1e-9 else (1.0, 0.0, 0.0, 0.0)


def matrix_of(orientation: Any) -> Floats:
    """Return the matrix of a quaternion. Its columns are the rotated x, y and z axes."""
    return np.array([Vec3(*axis).rotated(orientation) for axis in ((1.0, 0, 0), (0, 1.0, 0), (0, 0, 1.0))]).T


def orientation_of(matrix: Floats) -> tuple[float, ...]:
    """Return the quaternion of a rotation matrix."""
    skew, trace = (matrix - matrix.T)[(2, 0, 1), (1, 2, 0)], np.trace(matrix)
    # Each row is a multiple of the quaternion. The longest has the least round-off.
    rows = np.block([[matrix + matrix.T + np.eye(3) * (1 - trace), skew[:, None]], [skew, 1 + trace]])
    best = rows[rows.diagonal().argmax()]
    return tuple((best / np.linalg.norm(best)).tolist())
