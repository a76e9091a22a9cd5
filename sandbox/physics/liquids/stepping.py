"""What happens to the liquids round the core's step: emitters, explosions, lost drops, and the hints."""

import math

import numpy as np

from sandbox.core.dim2.liquid.smoothing import RELAXATION
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.state import State
from sandbox.core.state.tables import KINEMATIC, STATIC
from sandbox.physics.base.checks import Floats
from sandbox.physics.base.coordinates import lengths_of
from sandbox.physics.base.errors import warn
from sandbox.physics.base.limits import MAX_LIQUID_PARTICLES
from sandbox.physics.base.vec2 import Point
from sandbox.physics.explosions import explosion_falloff
from sandbox.physics.liquids import particles

MAX_BACKLOG = 0.25
"""The time for which a blocked emitter saves up its liquid, in seconds."""
CHECK_PERIOD = 0.5
"""The time between two checks for lost drops and for a squashed liquid, in seconds."""
LOST_DEPTH = 50.0
"""The distance below every static or kinematic body at which a falling drop is removed, in metres."""
MAX_MEAN_STRAIN, GOOD_STRAIN = 0.1, 0.04
"""The mean compression at which the user gets a hint, and the one that the hint's advice aims for."""


def finish_liquids(state: State2D) -> None:
    """Do what is due after a step that has succeeded."""
    time, dt = state.settings.cells.time[0], state.settings.cells.dt[0]
    for row in state.liquid_emitters.living().tolist():
        _emit(state, row, dt)
    if time % CHECK_PERIOD < dt and len(state.liquid_particles) > 1 and state.liquid_solver.is_active:
        _remove_lost_drops(state)
        _warn_if_squashed(state, float(state.liquid_particles.column("mean_strain").mean()))


def explode_liquids(state: State, point: Point, radius: float, impulse: float | None, speed: float | None) -> None:
    """Throw the particles away from a point. For an `impulse`, all the liquid within `radius` counts as one body."""
    falloff = explosion_falloff(state.liquid_particles.column("position")[1:], point, radius)
    if mass := particles.masses_of(state)[1:][falloff.any(axis=1)].sum():
        particles.add_velocities(state, falloff * (speed or 0.0 if impulse is None else impulse / mass))


def warn_if_too_deep(state: State2D, places: Floats) -> None:
    """Warn if a new body of liquid is so deep that its own weight would squash it."""
    gravity, sound = state.settings.column("gravity")[0], particles.sound_speed(state)
    if len(places):
        _warn_if_squashed(state, np.ptp(places @ gravity) / (2 * (1 - RELAXATION) * sound**2))


def _warn_if_squashed(state: State2D, strain: float) -> None:
    if strain > MAX_MEAN_STRAIN and not state.liquid_solver.warned_of_strain:
        state.liquid_solver.warned_of_strain, factor = True, math.sqrt(strain / GOOD_STRAIN)
        substeps, spacing = state.settings.cells.substeps[0], particles.spacing_of(state)
        warn(
            f"a spacing of {spacing:g} m is too fine for this step, so the liquid is squashed; "
            f"use a spacing of {spacing * factor:.2g} m, or set world.substeps to {math.ceil(substeps * factor)}",
            "fine_liquid",
        )


def _emit(state: State2D, row: int, dt: float) -> None:
    """Add the particles that an emitter owes, as far as there is room."""
    from sandbox.physics.liquids.room import places_at_nozzle

    emitter, area = state.liquid_emitters.array[row], particles.spacing_of(state) ** 2
    emitter["owed"] = min(emitter["owed"] + emitter["rate"] * dt, emitter["rate"] * max(MAX_BACKLOG, dt) + area)
    if count := int(emitter["owed"] / area) * (emitter["rate"] > 0):
        places = places_at_nozzle(state, emitter, count)[: particles.spare_rows(state)]
        particles.add_particles(state, int(emitter["liquid"]), places, emitter["velocity"])
        emitter["owed"] -= len(places) * area
        if not particles.spare_rows(state) and not state.liquid_solver.warned_of_count:
            state.liquid_solver.warned_of_count = True
            limit = f"a world holds at most {MAX_LIQUID_PARTICLES:,} particles of liquid"
            warn(f"{limit}, so the emitters have stopped; drain some, or use a larger spacing", "much_liquid")


def _remove_lost_drops(state: State2D) -> None:
    """Remove the particles that have fallen past everything, and that no field can bring back."""
    gravity, bodies = state.settings.column("gravity")[0], state.bodies.array[1:]
    fixed = bodies[np.isin(bodies["kind"], (STATIC, KINEMATIC))]
    if gravity.any() and len(fixed) and not state.force_fields.living_count():
        down = gravity / math.hypot(*gravity)
        floor = np.max(fixed["position"] @ down + lengths_of(fixed["local_center"]) + fixed["max_extent"])
        table = state.liquid_particles
        is_lost = (table.column("position") @ down > floor + LOST_DEPTH) & (table.column("velocity") @ down > 0)
        particles.remove_particles(state, is_lost)
