"""Reading and writing vectors, in as many dimensions as a world has."""

from typing import Any

import numpy as np

from sandbox.core.state.state import State
from sandbox.physics.base.checks import Floats
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.base.vec3 import Vec3

THIRD = {"position": "angle", "previous_position": "previous_angle", "velocity": "spin", "force": "torque"}
"""The column that has the z of each, in 3D."""


def vector_of(parts: Any) -> Any:
    """A `Vec2` or a `Vec3`."""
    return (Vec2 if len(parts) == 2 else Vec3)(*(parts.tolist() if isinstance(parts, np.ndarray) else parts))


def joined(flat: Any, z: Any) -> Floats:
    return np.concatenate([flat, np.asarray(z)[..., None]], axis=-1, dtype=np.float64)


def vectors_of(state: State, name: str, rows: Any) -> Floats:
    """One of the columns of `THIRD`, or "acceleration", for some bodies."""
    flat: Floats = state.bodies.column(name)[rows]
    if state.dimensions == 2:
        return flat
    z = state.tables["poses"].column("acceleration_z") if name == "acceleration" else state.bodies.column(THIRD[name])
    return joined(flat, z[rows])


def add_to(state: State, name: str, rows: Any, vectors: Any) -> None:
    """A row may be named more than once."""
    columns = [*state.bodies.column(name).T, state.bodies.column(THIRD[name])]
    for column, parts in zip(columns, np.asarray(vectors).T, strict=False):
        np.add.at(column, rows, parts)


def lengths_of(vectors: Any) -> Floats:
    lengths: Floats = np.hypot.reduce(vectors, axis=-1)
    return lengths


def at_rest(state: Any, velocities: Any) -> Any:
    """A velocity that was not given is zero."""
    return (0.0,) * state.dimensions if velocities is None else velocities
