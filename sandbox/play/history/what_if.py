"""What if, which replays the same input after a change, and keeps the earlier run for comparison."""

import contextlib
import copy
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from sandbox.physics.views import belongs_to, row_of
from sandbox.physics.world import World
from sandbox.play.history.actions import Action, Edit, Retune, Revise
from sandbox.play.history.log import Log
from sandbox.play.history.paths import Paths
from sandbox.play.history.plots import Plots
from sandbox.play.history.timeline import Timeline
from sandbox.play.tools.names import Thing, find, name_of
from sandbox.play.tuning.tuning import Tuning

MOTION_OPTIONS = ("position", "angle", "velocity", "spin")
"""The options that describe one moment of a body's motion, and not the body itself."""


class Ghost(NamedTuple):
    """The run from before a change, which What if draws in grey."""

    paths: Paths
    plots: Plots
    world: World | None  # The world at `step`, or None if the run was not there when it was replaced.
    step: int  # The run's last step.
    values: Mapping[str, Any]  # The run's last values of the tunables.


class WhatIf:
    """The state of What if: the paths of the present run, and the ghost of the earlier run."""

    def __init__(self, mark: int, dimensions: int, before: "WhatIf | None" = None) -> None:
        """Begin the paths at the step `mark`. A ghost that is pinned in `before` carries over."""
        self.paths = Paths(dimensions)
        self.is_pinned: bool = bool(before and before.is_pinned and before.paths.dimensions == dimensions)
        """Whether the user has made the ghost the baseline, with which all later runs are compared."""
        self.ghost: Ghost | None = before.ghost if before and self.is_pinned else None
        self.keeps_ghost = False
        """Whether to keep the ghost. The app sets this while a slider is dragged, to compare with the run before."""
        self._paths_end = mark  # The last step that the paths cover.
        self._waiting: list[tuple[Edit, Thing]] = []  # The edits that are still to be made, with their targets.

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
        if self._waiting and step >= timeline.mark:
            self._make_edits(timeline)
        if is_new and step <= self._paths_end:
            self.paths.cut_after(step - 1)
            self._paths_end = step
        if step in (self._paths_end, self._paths_end + 1):
            self._paths_end = step
            self.paths.sample(step, timeline.run.world)

    def keep_as_ghost(self, timeline: Timeline) -> None:
        """Make the ghost from a run that is about to be replaced, and start new paths.

        An existing ghost stays if it is pinned, if `keeps_ghost` is set, or if the run's replay never reached its end.
        """
        if self.ghost is None or not (self.is_pinned or self.keeps_ghost or self.is_behind(timeline.log.end)):
            self.ghost = _ghost_of(timeline, self.paths)
        self.paths, self._paths_end = Paths(self.paths.dimensions), timeline.mark

    def pin(self, timeline: Timeline) -> None:
        """Make the present run the ghost, and keep that ghost until `is_pinned` is cleared."""
        self.ghost, self.is_pinned = _ghost_of(timeline, copy.deepcopy(self.paths)), True

    def edit(self, timeline: Timeline, edit: Edit) -> None:
        """Put an edit from the inspector into the log, and keep the later input. Raise if the edit is not possible.

        An edit of the motion belongs to the present step. Any other edit is made at the mark, or as soon after the mark
        as its target exists. It replaces the later edits of the same option.
        """
        with timeline.trial():
            edit.apply(timeline.run)
        thing, is_motion = find(timeline.run.scene, edit.target), edit.option in MOTION_OPTIONS
        timeline.mark = min(timeline.mark, timeline.run.steps)
        self.keep_as_ghost(timeline)
        if is_motion:
            timeline.log.add_action(timeline.run.steps, edit)
        else:

            def is_replaced(step: int, action: Action) -> bool:
                return step >= timeline.mark and isinstance(action, Edit) and replace(action, value=edit.value) == edit

            timeline.log.map_actions(lambda step, action: None if is_replaced(step, action) else action)
            self._waiting += [(edit, thing)] if thing else []
        _rewrite_from_mark(timeline)

    def _make_edits(self, timeline: Timeline) -> None:
        """Apply and log each waiting edit whose target exists at the present step."""
        waiting, self._waiting = self._waiting, []
        for edit, thing in waiting:
            # A replay makes a body again with a new handle, but gives it the same name and the same row.
            named = find(timeline.run.scene, edit.target)
            is_here = thing.alive and belongs_to(thing, timeline.run.world)
            if is_here or (named and row_of(named) == row_of(thing)):
                edit = replace(edit, target=name_of(timeline.run.scene, thing)) if is_here else edit
                timeline.log.add_action(timeline.run.steps, edit)
                with contextlib.suppress(TypeError, ValueError):  # The target may be of another kind at this step.
                    edit.apply(timeline.run)
            elif timeline.run.steps < timeline.log.end:
                self._waiting.append((edit, thing))


def _ghost_of(timeline: Timeline, paths: Paths) -> Ghost:
    world = timeline.run.world.fork() if timeline.run.steps == timeline.log.end else None
    return Ghost(paths, timeline.plots.copy(), world, timeline.log.end, timeline.run.values)


def retune_at_mark(timeline: Timeline, changes: Mapping[str, Any]) -> None:
    """Log a change of values at the mark, and remove the logged changes to those values from the mark on."""
    timeline.log.filter_values(lambda step, name, _: step < timeline.mark or name not in changes)
    timeline.log.add_action(timeline.mark, Retune(dict(changes)))
    _rewrite_from_mark(timeline)


def _rewrite_from_mark(timeline: Timeline) -> None:
    """Discard the results after the mark, and let the newest code take the steps from there on."""
    log, mark, newest = timeline.log, timeline.mark, timeline.run.revisions.newest
    if log.revision is not newest or any(isinstance(action, Revise) for at in log.actions.values() for action in at):
        log.map_actions(lambda step, action: None if step >= mark and isinstance(action, Revise) else action)
        log.actions[mark] = (Revise(newest), *log.actions.get(mark, ()))
    timeline.rewrite_from(mark)


def adapt_log(log: Log, tuning: Tuning, overridden: set[str]) -> Log:
    """Return a copy of a log, without fingerprints, to replay with a new tuning and the newest code.

    Logged changes are removed if they are invalid for the scene, or if their names are in `overridden`. A value that
    still changes during the run keeps its original starting value. All other values come from `tuning`.
    """
    log = log.copy()
    log.revision = None
    log.map_actions(lambda _, action: None if isinstance(action, Revise) else action)
    log.filter_values(lambda _, name, value: tuning.name_for(name) not in overridden and tuning.accepts(name, value))
    log.map_actions(lambda _, action: Retune(tuning.checked(action.values)) if isinstance(action, Retune) else action)
    varying, initial = log.retuned_names(), tuning.checked(log.values)
    varying_settings = varying - tuning.tunables.keys()
    log.values = {name: value for name, value in tuning.values.items() if name not in varying_settings}
    log.values |= {name: initial[name] for name in varying if initial.get(name) is not None}
    log.fingerprints, log.is_legacy = log.fingerprints[:0], False
    return log
