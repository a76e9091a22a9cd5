"""Replaying the same inputs with something changed, and keeping the earlier run to compare it with."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from sandbox.physics.base.checks import Floats
from sandbox.physics.views import kind_mask, table_of
from sandbox.physics.world import World
from sandbox.play.history.actions import Retune
from sandbox.play.history.log import Log
from sandbox.play.history.timeline import Timeline
from sandbox.play.scene.plots import Plots
from sandbox.play.tuning.tuning import Tuning

MAX_PATHS = 150
MAX_SAMPLES = 300


class Paths:
    """Where the heaviest bodies went. As it grows, every other sample is dropped."""

    def __init__(self, dimensions: int) -> None:
        self.dimensions = dimensions
        self._samples: dict[int, tuple[Any, Floats]] = {}
        self.period = 2
        self._lines: tuple[Floats, Floats, Any] | None = None

    def note(self, step: int, world: World) -> None:
        if step % self.period or step in self._samples:
            return
        bodies = table_of(world, "bodies")
        rows = np.flatnonzero(kind_mask(world, "dynamic") & (bodies["fabric_id"] == 0))
        if len(rows) > MAX_PATHS:  # Among equals, a scattered few, and the same ones each time.
            rank = bodies["mass"][rows] * (1 + 1e-9 * (rows * 0.618034 % 1))
            rows = rows[np.argpartition(-rank, MAX_PATHS)[:MAX_PATHS]]
        self._samples[step], self._lines = (rows, bodies["position"][rows]), None
        if len(self._samples) > MAX_SAMPLES:
            self.period *= 2
            self._samples = {step: sample for step, sample in self._samples.items() if step % self.period == 0}

    def cut_after(self, step: int) -> None:
        if any(later > step for later in self._samples):
            self._samples, self._lines = {at: sample for at, sample in self._samples.items() if at <= step}, None

    def lines(self) -> tuple[Floats, Floats, Any]:
        """The starts and ends of their pieces, and the step at which each ends."""
        if self._lines is None:
            samples = [(np.zeros(0, int), np.zeros((0, self.dimensions))), *self._samples.values()]
            steps = np.repeat([0, *self._samples], [len(rows) for rows, _ in samples])
            rows, points = (np.concatenate(column) for column in zip(*samples, strict=True))
            order = np.lexsort((steps, rows))
            steps, rows, points = steps[order], rows[order], points[order]
            joined = (np.diff(rows) == 0) & (np.diff(steps) == self.period) & np.diff(points, axis=0).any(axis=1)
            self._lines = (points[:-1][joined], points[1:][joined], steps[1:][joined])
        return self._lines


class Ghost(NamedTuple):
    """A run as it was before a change."""

    paths: Paths
    plots: Plots
    world: World | None  # at `step`, its last
    step: int


class WhatIf:
    def __init__(self, mark: int, dimensions: int) -> None:
        self.paths = Paths(dimensions)
        self.ghost: Ghost | None = None
        self.keeps_ghost = False
        """Set while a slider is dragged, so that the comparison is with the run before the drag."""
        self._traced = mark  # the paths reach this far

    def lags(self, step: int) -> bool:
        return self._traced < step

    def next_stop(self, timeline: Timeline, goal: int) -> int:
        """Beyond the end of the paths, a replay may not skip ahead to a keyframe."""
        return min(goal, self._traced + (timeline.run.steps == self._traced and not timeline.is_stale))

    def follow(self, timeline: Timeline, is_new: bool) -> None:
        """The run has come to a step. If that is new, what the paths had after it is gone."""
        step = timeline.run.steps
        if is_new and step <= self._traced:
            self.paths.cut_after(step - 1)
            self._traced = step
        if step in (self._traced, self._traced + 1):
            self._traced = step
            self.paths.note(step, timeline.run.world)

    def keep_as_ghost(self, timeline: Timeline) -> None:
        """The run is about to be replaced. It becomes the ghost, unless it never got to its end."""
        if self.ghost is None or not (self.keeps_ghost or self.lags(timeline.log.end)):
            world = timeline.run.world.fork() if timeline.run.steps == timeline.log.end else None
            self.ghost = Ghost(self.paths, timeline.plots.copy(), world, timeline.log.end)
        self.paths, self._traced = Paths(self.paths.dimensions), timeline.mark


def retune_at_mark(timeline: Timeline, changes: Mapping[str, Any]) -> None:
    """They win over every later change to the same values."""
    timeline.log.filter_values(lambda step, name, _: step < timeline.mark or name not in changes)
    timeline.log.add_action(timeline.mark, Retune(dict(changes)))
    timeline.rewrite_from(timeline.mark)


def adapt_log(log: Log, tuning: Tuning, overridden: set[str]) -> Log:
    """The same inputs for a scene that may have been edited. Values that change on the way start as they did."""
    log = log.copy()
    log.filter_values(lambda _, name, value: tuning.name_for(name) not in overridden and tuning.accepts(name, value))
    log.map_actions(lambda _, action: Retune(tuning.checked(action.values)) if isinstance(action, Retune) else action)
    varying, started = log.retuned(), tuning.checked(log.values)
    varying_settings = varying - tuning.tunables.keys()
    log.values = {name: value for name, value in tuning.values.items() if name not in varying_settings}
    log.values |= {name: started[name] for name in varying if started.get(name) is not None}
    log.fingerprints, log.is_legacy = log.fingerprints[:0], False
    return log
