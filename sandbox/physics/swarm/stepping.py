"""The step of a swarm.

`try_swarm` runs before the bodies' step, and writes only to working space. `finish_swarm` runs after the bodies' step,
and commits the result. So if either the swarm or the bodies fail to step, nothing has changed.
"""

import math
from typing import Any

import numpy as np

from sandbox.core.bodies.motion import DIVERGED
from sandbox.core.state.state import State
from sandbox.core.state.swarm import SwarmState
from sandbox.core.swarm import forces
from sandbox.core.thread_pool import parallel_call
from sandbox.jit import LANES
from sandbox.physics.base.errors import SimulationError, warn
from sandbox.physics.base.limits import MAX_POINTS
from sandbox.physics.fields import user_fields, user_forces
from sandbox.physics.swarm.integrators import INTEGRATORS, Array
from sandbox.physics.swarm.points import living_span, pack, remove_expired, run_emitters, unpacked

MAX_PHASE_PER_SUBSTEP = 1.8
"""The maximum phase by which a spring's oscillation may advance in one substep, in radians.

Semi-implicit Euler and the Verlet integrators are stable up to 2, and RK4 is stable up to 2.8.
"""
SECONDS_PER_BLOCK = 1e-8
"""Roughly the time that one substep takes for eight points in free flight. It sets the number of threads."""


def swarms_of(state: State) -> list[Any]:
    """Return the `SwarmState` of each swarm in a world."""
    return list(state.swarms.objects[state.swarms.living()]) if len(state.swarms) > 1 else []


def count_points(state: State) -> int:
    """Return the number of living points in all the swarms of a world."""
    return sum(span.stop - span.start for span in map(living_span, swarms_of(state)))


def try_swarm(state: State, swarm: SwarmState) -> bool:
    """Compute a swarm's next state in `swarm.trial`, and return True. Raise `SimulationError` if a point diverges.

    Return False without computing anything if the points are independent and use the default integrator. `finish_swarm`
    then advances them with a faster kernel.
    """
    settings, (time, dt) = swarm.settings.array[0], state.settings.array[["time", "dt"]][0].tolist()
    swarm.retry(forces.list_walls, state, swarm)
    has_functions, masses = any(user_fields(state)), swarm.masses.array
    has_interactions = settings["mutual_gravity"] or len(swarm.springs) > 1
    if not (settings["integrator"] or has_interactions or has_functions or settings["pinned"]):
        return False
    warn_if_too_stiff(swarm, dt)
    for rows in (swarm.before, swarm.trial):
        rows.resize(len(swarm.points))
    trial, free, h = swarm.trial.array, (masses > 0).reshape(-1, 1, LANES), dt / int(settings["substeps"])

    def acceleration(x: Array, v: Array, later: float) -> Array:
        trial["position"], trial["velocity"] = x, v
        swarm.retry(forces.compute_accelerations, state, swarm, time + later)
        accelerations = swarm.accelerations.column("acceleration")
        if has_functions:
            applied = user_forces(state, unpacked(swarm, x), unpacked(swarm, v))
            living = living_span(swarm)
            pack(accelerations, living, unpacked(swarm, accelerations) + applied / masses[living, None])
        return np.where(free, accelerations, 0)

    integrate = list(INTEGRATORS.values())[settings["integrator"]]
    x, v = swarm.points.column("position"), np.where(free, swarm.points.column("velocity"), 0)
    with np.errstate(all="ignore"):
        for _ in range(settings["substeps"]):
            swarm.before.column("position")[:] = x
            trial["position"], trial["velocity"] = integrate(x, v, acceleration, h)
            forces.bounce_trial(swarm)
            x, v, time = trial["position"].copy(), trial["velocity"].copy(), time + h
            if not max(np.abs(x).max(), np.abs(v).max()) < DIVERGED or np.isnan(v).any():
                size = np.nan_to_num(np.abs(unpacked(swarm, v)).sum(axis=1), nan=math.inf)
                raise SimulationError(
                    f"point {size.argmax()} of a swarm of {len(size):,} would fly off to infinity in this step; "
                    "give the swarm more substeps, or softer springs and forces"
                )
    return True


def finish_swarm(state: State, swarm: SwarmState, tried: bool) -> None:
    """Commit the trial if `tried` is True, or else advance the points in place. Then expire and emit points.

    The world's time must already be that of the end of the step.
    """
    (time, dt), substeps = state.settings.array[["time", "dt"]][0].tolist(), int(swarm.settings.column("substeps")[0])
    if tried:
        swarm.points.raw[:] = swarm.trial.raw
    else:

        def advance(first: int, end: int) -> None:
            for left in range(substeps, 0, -1):
                forces.integrate_free_points(state, swarm, time - dt * left / substeps, dt / substeps, first, end)

        first, end = living_span(swarm).start // LANES, len(swarm.points)
        parallel_call(state, advance, first, end, (end - first) * substeps * SECONDS_PER_BLOCK)
    remove_expired(swarm, time)
    if len(swarm.emitters) > 1:
        run_emitters(swarm, swarms_of(state).index(swarm), time, dt, MAX_POINTS - count_points(state))


def warn_if_too_stiff(swarm: SwarmState, dt: float) -> None:
    """Warn if a swarm has too few substeps to keep its springs stable.

    By Gershgorin's theorem, the highest frequency is bounded by the total stiffness that meets at any one point.
    """
    if len(swarm.springs) == 1 or swarm.checked_dt == dt:
        return
    swarm.checked_dt, springs, masses = dt, swarm.springs.array[1:], swarm.masses.array
    inverse = np.divide(1, masses, out=np.zeros(len(masses)), where=masses > 0)
    ends = np.concatenate([springs["a"], springs["b"]])
    inverse_masses = inverse[ends] + np.tile(np.sqrt(inverse[springs["a"]] * inverse[springs["b"]]), 2)
    omega_squared = np.bincount(ends, inverse_masses * np.tile(springs["stiffness"], 2)).max()
    damping = np.bincount(ends, inverse_masses * np.tile(springs["damping"], 2)).max()
    needed = math.ceil(dt * (damping / 2 + math.sqrt(damping**2 / 4 + omega_squared)) / MAX_PHASE_PER_SUBSTEP)
    if needed > (substeps := swarm.settings.column("substeps")[0]):
        text = f"a swarm's springs are too stiff for its step: it needs substeps={needed}, and has {substeps}"
        warn(text, "stiff_springs")
