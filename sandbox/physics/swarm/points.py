"""The storage of a swarm's points: conversion between blocks and plain arrays, emission and expiry.

Points are stored eight to a block, oldest first. They expire in that order, so the living points are always one range.
"""

from typing import Any

import numpy as np

from sandbox.core.state.swarm import SwarmState
from sandbox.jit import LANES
from sandbox.physics.base.checks import Floats
from sandbox.physics.base.coordinates import lengths_of


def living_span(swarm: SwarmState) -> slice:
    """Return the range of indices of a swarm's living points."""
    settings = swarm.settings.array[0]
    return slice(int(settings["first"]), int(settings["end"]))


def unpacked(swarm: SwarmState, blocks: Any) -> Floats:
    """Convert blocks of shape (dimensions, 8) to an array of shape (n, dimensions) for the n living points."""
    points: Floats = blocks.transpose(0, 2, 1).reshape(-1, swarm.dimensions)[living_span(swarm)].astype(np.float64)
    return points


def pack(blocks: Any, span: slice, values: Any) -> None:
    """Write one vector for each point of `span` into blocks of shape (dimensions, 8)."""
    indices = np.arange(span.start, span.stop)
    blocks[indices // LANES, :, indices % LANES] = values


def add_points(swarm: SwarmState, positions: Floats, velocities: Any, masses: Any, time: float) -> None:
    """Append points to a swarm, as one group that is born at `time`."""
    living, count = living_span(swarm), len(positions)
    new = slice(living.stop, living.stop + count)
    swarm.points.extend(max(-(-new.stop // LANES) - len(swarm.points), 0))
    swarm.masses.extend(LANES * len(swarm.points) - len(swarm.masses))
    pack(swarm.points.column("position"), new, positions)
    pack(swarm.points.column("velocity"), new, velocities)
    swarm.masses.array[new] = masses
    swarm.settings.column("end")[0] += count
    swarm.settings.column("born")[0] += count
    group = swarm.birth_groups.extend(1)
    swarm.birth_groups.array[group] = (time, count)


def run_emitters(swarm: SwarmState, seed: int, time: float, dt: float, room: int) -> None:
    """Add the points that a swarm's emitters produce in one step, up to a maximum of `room` points.

    Each point starts as if it were born at a random time within the step, so that a stream shows no bands.
    """
    for row in swarm.emitters.living():
        emitter, settings = swarm.emitters.array[row], swarm.settings.array[0]
        due, emitter["remainder"] = divmod(emitter["remainder"] + emitter["rate"] * dt + 1e-9, 1)
        if count := min(int(due), room):
            size, room = swarm.dimensions, room - count
            rng = np.random.default_rng([seed, settings["born"]])
            velocities = emitter["velocity"] + emitter["spread"] * rng.standard_normal((count, size))
            offsets = rng.standard_normal((count, size)) if emitter["radius"] else np.ones((1, size))
            distances = emitter["radius"] * rng.random(len(offsets)) ** (1 / size)
            offsets = offsets * (distances / lengths_of(offsets))[:, None]
            positions = emitter["position"] + offsets + velocities * dt * rng.random((count, 1))
            add_points(swarm, positions, velocities, settings["mass"], time)


def remove_expired(swarm: SwarmState, time: float) -> None:
    """Remove the points whose lifetime is over. Their blocks are reclaimed once they exceed a quarter of all blocks."""
    settings, groups = swarm.settings.array[0], swarm.birth_groups.array[1:]
    expired = int(np.searchsorted(groups["time"], time - settings["lifetime"] + 1e-9, side="right"))
    if expired == 0:
        return
    settings["first"] += groups["count"][:expired].sum()
    groups[:-expired] = groups[expired:]
    swarm.birth_groups.resize(len(swarm.birth_groups) - expired)
    spare = min(int(settings["first"]) // LANES, len(swarm.points) - 1)
    if 4 * spare > len(swarm.points):
        for table, rows in ((swarm.points, spare), (swarm.masses, spare * LANES)):
            table.raw[:-rows] = table.raw[rows:]
            table.resize(len(table) - rows)
        settings["first"], settings["end"] = settings["first"] - spare * LANES, settings["end"] - spare * LANES
