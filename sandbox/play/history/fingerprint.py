"""A 32-bit hash of a world's motion, by which a replay notices that it has diverged from the original run.

Unlike `World.state_hash`, a fingerprint is cheap enough for every step. Recordings store fingerprints, so a change to
their values needs a new version of that format.
"""

import zlib
from typing import Any

import numpy as np

from sandbox.jit import VARIANTS, Vec, bind_hooks, hook, inline, kernel
from sandbox.physics.swarm.stepping import swarms_of
from sandbox.physics.views import State, dimensions_of, state_of, table_of
from sandbox.physics.world import World

SAMPLED_BLOCKS = 2048
"""The maximum number of a swarm's blocks of points that are hashed."""
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
"""The odd constant of Fibonacci hashing: 2⁶⁴ divided by the golden ratio."""
State2D: Any = VARIANTS[0].types[State]
State3D: Any = VARIANTS[1].types[State]


def fingerprint(world: World) -> int:
    """Return a hash of each body's row, pose and velocities, and of a sample of each swarm's points."""
    return zlib.crc32(hash_bodies(state_of(world)).to_bytes(8, "little") + _swarm_sums(world))


def legacy_fingerprint(world: World) -> int:
    """Return the hash that recordings of version 1 store. It misses 3D rotation, and two bodies that swap places."""
    names = ("position", "angle", "velocity", "spin") if dimensions_of(world) == 2 else ("position", "velocity")
    motion = np.column_stack([table_of(world, "bodies")[name] for name in names])
    return zlib.crc32(_sums(motion).tobytes() + _swarm_sums(world))


@kernel
def hash_bodies(state: State) -> int:
    """Return the sum of a hash of each body. Each hash starts from the body's row, so the order of bodies counts."""
    total = np.uint64(0)
    for row, body in enumerate(state.bodies):
        digest = mix_vector(mix_vector(np.uint64(row), body.position), body.velocity)
        total += mix_rotation(state, digest, body) * MULTIPLIER
    return int(np.int64(total >> np.uint64(1)))


@hook
def mix_rotation(state: State, digest: np.uint64, body: Any) -> Any:
    """Mix a body's rotation and angular velocity into a hash."""


@inline
def mix_rotation_2d(state: State2D, digest: np.uint64, body: Any) -> np.uint64:
    return mix(mix(digest, body.angle), body.spin)


@inline
def mix_rotation_3d(state: State3D, digest: np.uint64, body: Any) -> np.uint64:
    return mix(mix_vector(mix_vector(digest, body.spin), body.orientation.axis), body.orientation.w)


bind_hooks({mix_rotation: mix_rotation_2d})
bind_hooks({mix_rotation: mix_rotation_3d})


@inline
def mix_vector(digest: np.uint64, vector: Vec) -> np.uint64:
    return mix(mix(mix(digest, vector.z), vector.y), vector.x)


@inline
def mix(digest: np.uint64, number: float) -> np.uint64:
    """Mix every bit of a number into a hash. The product spreads bits upwards, and the shift spreads them down."""
    product: np.uint64 = (digest ^ np.float64(number).view(np.uint64)) * MULTIPLIER
    return product ^ product >> np.uint64(32)


def _swarm_sums(world: World) -> bytes:
    """Return the sums of the positions and of the velocities in a sample of each swarm."""
    tables = [swarm.points for swarm in swarms_of(state_of(world))]
    sums = [_sums(points.raw[:: 1 + len(points) // SAMPLED_BLOCKS]).view(points.array.dtype) for points in tables]
    return b"".join([block[name].tobytes() for block in sums for name in ("position", "velocity")])


def _sums(rows: Any) -> Any:
    """Return the sum of each column of 64-bit words, taken as integers so that no bit is rounded away."""
    return np.einsum("ij->j", rows.view(np.uint64))
