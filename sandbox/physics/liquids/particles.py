"""Reading, adding and removing rows of the table that holds the particles of all a world's liquids."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sandbox.core.base.table import IndexArray
from sandbox.core.dim2.liquid.particles import MAX_SPEED
from sandbox.core.dim2.liquid.smoothing import RELAXATION, SOUND
from sandbox.core.dim2.queries.room import find_obstacles
from sandbox.core.state.state import State
from sandbox.physics.base.checks import Floats
from sandbox.physics.base.coordinates import lengths_of
from sandbox.physics.base.edits import wake_liquids
from sandbox.physics.base.limits import MAX_LIQUID_PARTICLES
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.queries.casts import begin_query


def spacing_of(state: State) -> float:
    return float(state.settings.cells.liquid.spacing[0])


def rows_of(state: State, liquid: int) -> IndexArray:
    """Return the rows of a liquid's particles, oldest first."""
    rows = np.flatnonzero(state.liquid_particles.column("liquid") == liquid)
    return rows[state.liquid_particles.column("serial")[rows].argsort()]


def masses_of(state: State) -> Floats:
    """Return the mass of the particle in each row, in kg."""
    masses: Floats = state.liquids.column("density")[state.liquid_particles.column("liquid")] * spacing_of(state) ** 2
    return masses


def sound_speed(state: State) -> float:
    """Return the speed of sound in the liquids, in m/s. The stiffness of a liquid grows as its square."""
    return float(SOUND * spacing_of(state) * state.settings.cells.substeps[0] / state.settings.cells.dt[0])


def pressures_of(state: State) -> Floats:
    """Return the pressure of the particle in each row, averaged over the last few steps, in N/m."""
    column = state.liquid_particles.column
    pressures: Floats = column("mean_strain") * column("stiffness") * ((1 - RELAXATION) * sound_speed(state) ** 2)
    return pressures


def spare_rows(state: State) -> int:
    """Return the number of particles for which the world still has room."""
    return MAX_LIQUID_PARTICLES + 1 - len(state.liquid_particles)


def clear_of_shapes(state: State, liquid: int, places: Floats, clearance: float) -> NDArray[np.bool_]:
    """Return, for each place, whether no shape that is solid to a liquid is within `clearance` metres of it."""
    begin_query(state, {}, sensors=False)
    casts = state.all_rows["queries.casts"]
    casts.resize(len(places))
    casts.raw[:] = 0
    casts.column("end")[:] = places
    state.retry(find_obstacles, state, liquid, clearance)
    return np.asarray(casts.column("body") == 0)


def add_particles(state: State, liquid: int, positions: Floats, velocity: Any) -> None:
    if len(positions):
        settings, table = state.settings.cells.liquid, state.liquid_particles
        first = table.extend(len(positions))
        new = table.array[first:]
        new["position"], new["velocity"], new["liquid"] = positions, velocity, liquid
        new["stiffness"] = state.liquids.cells.density[liquid]
        new["serial"] = settings.serials[0] + 1 + np.arange(len(new))
        settings.serials[0] += len(new)
        wake_liquids(state)


def remove_particles(state: State, unwanted: NDArray[np.bool_]) -> None:
    """Remove the particles of the rows that a mask selects. The mask must be False for row 0."""
    if unwanted.any():
        kept = state.liquid_particles.raw[~unwanted]
        state.liquid_particles.resize(len(kept))
        state.liquid_particles.raw[:] = kept
        wake_liquids(state)


def add_velocities(state: State, changes: Floats) -> None:
    """Add to the velocity of every particle. `changes` has no entry for row 0."""
    if changes.any():
        velocities = state.liquid_particles.column("velocity")[1:]
        velocities[:] = (velocities + changes).clip(-MAX_SPEED, MAX_SPEED)
        wake_liquids(state)


def stir(state: State, point: Vec2, velocity: Vec2, radius: float) -> None:
    """Bring the particles at a point to a velocity, and those within `radius` metres of it part of the way."""
    table = state.liquid_particles.array[1:]
    shares = np.maximum(1 - lengths_of(table["position"] - point) / radius, 0)
    add_velocities(state, (np.array(velocity) - table["velocity"]) * shares[:, None])
