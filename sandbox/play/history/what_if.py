"""What if, which replays the same input after a change, and keeps the earlier run for comparison."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from sandbox.physics.world import World
from sandbox.play.history.actions import Retune
from sandbox.play.history.log import Log
from sandbox.play.history.paths import Paths
from sandbox.play.history.timeline import Timeline
from sandbox.play.scene.plots import Plots
from sandbox.play.tuning.tuning import Tuning


class Ghost(NamedTuple):
    """The run from before a change, which What if draws in grey."""

    paths: Paths
    plots: Plots
    world: World | None  # The world at `step`, or None if the run was not there when it was replaced.
    step: int  # The run's last step.


class WhatIf:
    """The state of What if: the paths of the present run, and the ghost of the earlier run."""

    def __init__(self, mark: int, dimensions: int) -> None:
        self.paths = Paths(dimensions)
        self.ghost: Ghost | None = None
        self.keeps_ghost = False
        """Whether to keep the ghost. The app sets this while a slider is dragged, to compare with the run before."""
        self._paths_end = mark  # The last step that the paths cover.

    def is_behind(self, step: int) -> bool:
        """Return True if the paths do not yet reach a step."""
        return self._paths_end < step

    def next_stop(self, timeline: Timeline, goal: int) -> int:
        """Return the step that a replay should head for next.

        Beyond the end of the paths, the replay must go one step at a time, because a jump to a keyframe would leave a
        gap.
        """
        return min(goal, self._paths_end + (timeline.run.steps == self._paths_end and not timeline.is_stale))

    def follow(self, timeline: Timeline, is_new: bool) -> None:
        """Extend the paths to the run's present step. A step that `is_new` replaces the samples from there on."""
        step = timeline.run.steps
        if is_new and step <= self._paths_end:
            self.paths.cut_after(step - 1)
            self._paths_end = step
        if step in (self._paths_end, self._paths_end + 1):
            self._paths_end = step
            self.paths.sample(step, timeline.run.world)

    def keep_as_ghost(self, timeline: Timeline) -> None:
        """Make the ghost from a run that is about to be replaced, and start new paths.

        An existing ghost stays if `keeps_ghost` is set, or if the run's replay never reached its end.
        """
        if self.ghost is None or not (self.keeps_ghost or self.is_behind(timeline.log.end)):
            world = timeline.run.world.fork() if timeline.run.steps == timeline.log.end else None
            self.ghost = Ghost(self.paths, timeline.plots.copy(), world, timeline.log.end)
        self.paths, self._paths_end = Paths(self.paths.dimensions), timeline.mark


def retune_at_mark(timeline: Timeline, changes: Mapping[str, Any]) -> None:
    """Log a change of values at the mark, and remove the logged changes to those values from the mark on."""
    timeline.log.filter_values(lambda step, name, _: step < timeline.mark or name not in changes)
    timeline.log.add_action(timeline.mark, Retune(dict(changes)))
    timeline.rewrite_from(timeline.mark)


def adapt_log(log: Log, tuning: Tuning, overridden: set[str]) -> Log:
    """Return a copy of a log, without fingerprints, to replay with a new tuning or an edited scene.

    Logged changes are removed if they are invalid for the scene, or if their names are in `overridden`. A value that
    still changes during the run keeps its original starting value. All other values come from `tuning`.
    """
    log = log.copy()
    log.filter_values(lambda _, name, value: tuning.name_for(name) not in overridden and tuning.accepts(name, value))
    log.map_actions(lambda _, action: Retune(tuning.checked(action.values)) if isinstance(action, Retune) else action)
    varying, initial = log.retuned_names(), tuning.checked(log.values)
    varying_settings = varying - tuning.tunables.keys()
    log.values = {name: value for name, value in tuning.values.items() if name not in varying_settings}
    log.values |= {name: initial[name] for name in varying if initial.get(name) is not None}
    log.fingerprints, log.is_legacy = log.fingerprints[:0], False
    return log
