"""A quick hash of the poses and velocities of all bodies, from which a replay's fingerprint is made."""

from typing import Any

import numpy as np

from sandbox.core.state.state import State
from sandbox.core.state.tables import Body
from sandbox.jit import Vec, hook, inline, kernel

MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
"""The odd constant of Fibonacci hashing: 2⁶⁴ divided by the golden ratio."""


@kernel
def hash_bodies(state: State) -> int:
    """Return the sum of a hash of each body. Each hash starts from the body's row, so the order of bodies counts."""
    total = np.uint64(0)
    for row, body in enumerate(state.bodies):
        digest = mix_vector(mix_vector(np.uint64(row), body.position), body.velocity)
        total += mix_rotation(state, digest, body) * MULTIPLIER
    return int(np.int64(total >> np.uint64(1)))


@hook
def mix_rotation(state: State, digest: np.uint64, body: Body) -> Any:
    """Mix a body's rotation and angular velocity into a hash."""


@inline
def mix_vector(digest: np.uint64, vector: Vec) -> np.uint64:
    return mix(mix(mix(digest, vector.z), vector.y), vector.x)


@inline
def mix(digest: np.uint64, number: float) -> np.uint64:
    """Mix every bit of a number into a hash. The product spreads bits upwards, and the shift spreads them down."""
    product: np.uint64 = (digest ^ np.float64(number).view(np.uint64)) * MULTIPLIER
    return product ^ product >> np.uint64(32)
