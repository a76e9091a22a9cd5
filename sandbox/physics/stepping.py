"""One step of a whole world: the user's field functions, the swarms, and the bodies and liquids.

A failed step changes nothing.
"""

import time
from typing import cast

import numpy as np

from sandbox.core.continuous.effort import EffortLimitError
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.state import State, all_bodies_changed
from sandbox.core.state.tables import DYNAMIC
from sandbox.core.step import step
from sandbox.jit import TooManyRowsError
from sandbox.physics.base.coordinates import add_to, centers_of_mass, lengths_of
from sandbox.physics.base.edits import mark_modified
from sandbox.physics.base.errors import SimulationError
from sandbox.physics.bodies.body import body_at
from sandbox.physics.events import finish_step_events
from sandbox.physics.fields import user_fields, user_forces
from sandbox.physics.liquids.particles import add_velocities, masses_of
from sandbox.physics.liquids.stepping import finish_liquids
from sandbox.physics.swarm.stepping import finish_swarm, swarms_of, try_swarm


def step_world(state: State) -> None:
    """Advance a world by one step. The swarms' new state is kept only after the bodies' step has succeeded."""
    if len(state.swarms) == 1 == len(state.force_fields) == len(state.liquids):
        _step_bodies(state)
        finish_step_events(state)
        return
    start = time.perf_counter_ns()
    tried = [(swarm, try_swarm(state, swarm)) for swarm in swarms_of(state)]
    spent = time.perf_counter_ns() - start
    (_step_with_user_forces if any(user_fields(state)) else _step_bodies)(state)
    finish_step_events(state)
    start = time.perf_counter_ns()
    for swarm, has_trial in tried:
        finish_swarm(state, swarm, has_trial)
    if len(state.liquids) > 1:
        finish_liquids(cast(State2D, state))
    state.stopwatch.swarms = spent + time.perf_counter_ns() - start


def _step_with_user_forces(state: State) -> None:
    """Add the forces of the user's field functions, and step the bodies. If the step fails, undo those forces.

    As for the built-in fields, each force is evaluated where the body will be half way through the step.
    """
    bodies, settings = state.bodies, state.settings.array[0]
    rows = np.flatnonzero(bodies.column("kind") == DYNAMIC)
    velocities, lead_time = bodies.column("velocity")[rows], settings["dt"] * (1 - 1 / settings["substeps"]) / 2
    forces = user_forces(state, centers_of_mass(state, rows) + velocities * lead_time, velocities)
    before = {name: bodies.column(name).copy() for name in ("force", "torque", "modified")}
    liquid = state.liquid_particles.array[1:]
    liquid_forces = user_forces(state, liquid["position"].copy(), liquid["velocity"].astype(np.float64))
    saved = [(table, table.save()) for table in (state.liquid_particles, state.settings)] if len(liquid) else []
    add_velocities(state, liquid_forces * settings["dt"] / masses_of(state)[1:, None])
    add_to(state, "force", rows, forces)
    mark_modified(state, rows[forces.any(axis=1)])
    try:
        _step_bodies(state)
    except SimulationError:
        for name, values in before.items():
            bodies.column(name)[:] = values
        for table, contents in saved:
            table.restore(contents)
        all_bodies_changed(state)
        raise


def _step_bodies(state: State) -> None:
    """Run the core's step, and turn each way in which it can fail into a `SimulationError`."""
    try:
        non_finite_row = step(state)
    except TooManyRowsError:
        raise SimulationError(
            "too many shapes overlap, or would along their paths; spread them out, slow them down, or give them a group"
        ) from None
    except EffortLimitError:
        bodies = state.bodies
        speeds = lengths_of(bodies.column("velocity"))
        if state.dimensions == 2:
            speeds += np.abs(bodies.column("spin")) * bodies.column("max_extent")
        culprit = "Look for a huge gravity or force"
        if speeds.max() > 0:
            culprit = f"The fastest is {body_at(state, int(speeds.argmax()))!r}, at {speeds.max():.3g} m/s"
        coarsen = " give the liquid a wider spacing," * (len(state.liquid_particles) > 1)
        raise SimulationError(
            f"too many shapes cross each other's paths in one step; slow them down,{coarsen} or shorten dt. {culprit}"
        ) from None
    if non_finite_row:
        body = body_at(state, non_finite_row)
        raise SimulationError(
            f"{body!r} at ({', '.join(f'{part:g}' for part in body.position)}) would fly off to infinity in this step; "
            "look for a huge force, speed or stiffness acting on it"
        )
