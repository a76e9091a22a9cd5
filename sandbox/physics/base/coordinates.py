"""Helpers for vectors and world coordinates, most of which serve both 2D and 3D."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sandbox.core.dim2.queries.picking import distance_to_body
from sandbox.core.dim3.queries import gap_to_body
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.state import State
from sandbox.physics.base.checks import Floats
from sandbox.physics.base.vec2 import Vec2, new_vector
from sandbox.physics.base.vec3 import Vec3


def vector_of(parts: Any) -> Any:
    """Return two numbers as a `Vec2`, or three as a `Vec3`."""
    return new_vector(Vec2 if len(parts) == 2 else Vec3, parts.tolist() if isinstance(parts, np.ndarray) else parts)


def add_to(state: State, name: str, rows: Any, vectors: Any) -> None:
    """Add vectors to some rows of a column of the bodies. A row may be listed more than once."""
    for column, parts in zip(state.bodies.column(name).T, np.asarray(vectors).T, strict=True):
        np.add.at(column, rows, parts)


def lengths_of(vectors: Any) -> Floats:
    lengths: Floats = np.hypot.reduce(vectors, axis=-1)
    return lengths


def velocities_or_zero(state: State, velocities: Any) -> Any:
    """Return `velocities`, or the zero vector if it is None."""
    return (0.0,) * state.dimensions if velocities is None else velocities


def rotated_3d(vectors: Any, quaternions: Any) -> Floats:
    """Return 3D vectors rotated by some `Quaternion` records."""
    twice = 2 * np.cross(quaternions["axis"], vectors)
    rotated: Floats = vectors + twice * quaternions["w"][..., None] + np.cross(quaternions["axis"], twice)
    return rotated


def to_world(state: State, rows: Any, local: Floats) -> Floats:
    """Convert points from the frames of some bodies to world coordinates."""
    if state.dimensions == 3:
        rotated = rotated_3d(local, state.bodies.column("orientation")[rows])
    else:
        angle = state.bodies.column("angle")[rows, None]
        rotated = local * np.cos(angle) + local[:, ::-1] * (-1, 1) * np.sin(angle)
    points: Floats = state.bodies.column("position")[rows] + rotated
    return points


def centers_of_mass(state: State, rows: Any) -> Any:
    """Return the centres of mass of some bodies in world coordinates."""
    return to_world(state, rows, state.bodies.column("local_center")[rows])


def anchors_of(state: State, joints: Any, end: str) -> Any:
    """Return the anchors of some joints in world coordinates. `end` is "a" or "b"."""
    return to_world(state, state.joints.column(end)[joints], state.joints.column(f"anchor_{end}")[joints])


def distance_to(state: State, body: int, point: Sequence[float], reach: float) -> float:
    """Return the distance from a point to a body's surface, negative inside. Beyond `reach` it may be overstated."""
    if isinstance(state, State2D):
        return distance_to_body(state, body, point[0], point[1], reach)
    return float(state.retry(gap_to_body, state, body, *point))
