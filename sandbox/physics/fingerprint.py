"""A 32-bit hash of a world's motion, by which a replay notices that it has diverged from the original run.

Unlike `World.state_hash`, a fingerprint is cheap enough for every step. Recordings store fingerprints, so a change to
their values needs a new version of that format.
"""

import zlib
from typing import Any

import numpy as np

from sandbox.core.bodies.hashing import hash_bodies
from sandbox.physics.swarm.stepping import swarms_of
from sandbox.physics.views import dimensions_of, state_of, table_of
from sandbox.physics.world import World

SAMPLED_BLOCKS = 2048
"""The maximum number of a swarm's blocks of points, and of the particles of liquids, that are hashed."""
PARTICLE_MOTION_BYTES = 24
"""The size of the position and the velocity with which the row of a liquid's particle starts."""


def fingerprint(world: World) -> int:
    """Return a hash of each body's row, pose and velocities, and of samples of the liquids and swarms."""
    state = state_of(world)
    checksum = zlib.crc32(hash_bodies(state).to_bytes(8, "little"))
    if len(particles := state.liquid_particles) > 1:
        motion = particles.raw[:: 1 + len(particles) // SAMPLED_BLOCKS, :PARTICLE_MOTION_BYTES]
        checksum = zlib.crc32(_sums(motion).tobytes(), checksum)
    return zlib.crc32(_swarm_sums(world), checksum) if swarms_of(state) else checksum


def legacy_fingerprint(world: World) -> int:
    """Return the hash that recordings of version 1 store. It misses 3D rotation, and two bodies that swap places."""
    names = ("position", "angle", "velocity", "spin") if dimensions_of(world) == 2 else ("position", "velocity")
    motion = np.column_stack([table_of(world, "bodies")[name] for name in names])
    return zlib.crc32(_sums(motion).tobytes() + _swarm_sums(world))


def _swarm_sums(world: World) -> bytes:
    """Return the sums of the positions and of the velocities in a sample of each swarm."""
    tables = [swarm.points for swarm in swarms_of(state_of(world))]
    sums = [_sums(points.raw[:: 1 + len(points) // SAMPLED_BLOCKS]).view(points.array.dtype) for points in tables]
    return b"".join([block[name].tobytes() for block in sums for name in ("position", "velocity")])


def _sums(rows: Any) -> Any:
    """Return the sum of each column of 64-bit words, taken as integers so that no bit is rounded away."""
    return np.einsum("ij->j", rows.view(np.uint64))
