"""Explosions, which change velocities once. Liquids and swarms apply the same falloff to their own points."""

import numpy as np

from sandbox.core.state import tables as records
from sandbox.core.state.state import State
from sandbox.physics.base import checks
from sandbox.physics.base.checks import COORDINATE, SIZE, Floats
from sandbox.physics.base.coordinates import add_to, centers_of_mass, lengths_of
from sandbox.physics.base.edits import wake
from sandbox.physics.base.vec2 import Point


def explode_bodies(state: State, point: Point, radius: float, impulse: float | None, speed: float | None) -> None:
    """Change the velocities of the dynamic bodies for an explosion, after checking its arguments."""
    point, radius = checks.vector_in(state.dimensions, "point", point), checks.number("radius", radius, SIZE)
    if (impulse is None) == (speed is None):
        raise TypeError("give an explosion its impulse or its speed, and not both")
    rows = np.flatnonzero(state.bodies.column("kind") == records.DYNAMIC)
    if speed is None:
        strength = checks.number("impulse", impulse) / state.bodies.column("mass")[rows, None]
    else:
        strength = checks.number("speed", speed, COORDINATE)
    falloff = explosion_falloff(centers_of_mass(state, rows), point, radius)
    change = checks.array("the speed from this explosion", falloff * strength, COORDINATE)
    add_to(state, "velocity", rows, change)
    wake(state, rows[change.any(axis=1)])


def explosion_falloff(positions: Floats, point: Point, radius: float) -> Floats:
    """Return an outward vector for each position, whose length falls from 1 at `point` to 0 at `radius`.

    At the point itself, the vector points up.
    """
    offsets = positions - point + 1e-12 * np.eye(len(point))[1]
    distances = lengths_of(offsets)[:, None]
    vectors: Floats = offsets / np.maximum(distances, 1e-30) * np.maximum(1 - distances / radius, 0)
    return vectors
