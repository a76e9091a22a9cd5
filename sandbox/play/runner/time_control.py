"""Stepping, rewinding and replaying a run, and recovering from the errors that its scene raises."""

import contextlib
import functools
import logging
import math
import re
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from sandbox.physics.base import errors
from sandbox.physics.base.vec2 import Point
from sandbox.physics.views import dimensions_of
from sandbox.play.history.actions import Action, Edit, Retune
from sandbox.play.history.hints import Hint
from sandbox.play.history.kept_runs import KeptRuns
from sandbox.play.history.log import Log
from sandbox.play.history.recording import engine_version
from sandbox.play.history.rewind_hints import checking_shared_random
from sandbox.play.history.run import Run
from sandbox.play.history.timeline import UNDONE, Timeline
from sandbox.play.history.what_if import Ghost, WhatIf
from sandbox.play.loading.revisions import Revision
from sandbox.play.scene.canvas import Canvas, DrawCommand, commands_of
from sandbox.play.scene.declarations import silenced_hints_of
from sandbox.play.scene.errors import SCENE_ERRORS, SceneError, locate_error
from sandbox.play.scene.input import Input
from sandbox.play.scene.saved import saved_as_data
from sandbox.play.scene.scene import Scene, Scene3D

PROBATION_STEPS = 60
"""The number of steps for which an edited scene is on trial. If it fails within them, the previous version returns."""

log = logging.getLogger("sandbox")


class _EmptyScene(Scene):
    """An empty scene, which stands in until the user's scene has been built without an error."""

    def build(self) -> None:
        """Leave the world empty."""


class _EmptyScene3D(_EmptyScene, Scene3D):
    """The stand-in for a 3D scene, which spares compiling the 2D kernels."""


class Playback(NamedTuple):
    """The origin of the recording that a run is playing."""

    engine: str  # The version of the sandbox that made the recording.
    is_edited: bool  # Whether the scene's file has changed since the recording was made.


class _Trial(NamedTuple):
    """A live edit whose code has not yet got beyond its first step."""

    before: Revision  # The revision that comes back if the edit fails.
    on_failure: Callable[[], object]


class TimeControl:
    """The part of a `Runner` that steps, rewinds and replays the run, and catches the scene's errors.

    This class is internal. The layers above reach it through `internals.time_control_of`.
    """

    def __init__(self, budget: int, file: Path | None, on_goal_reached: Callable[[], object]) -> None:
        self._file, self._on_goal_reached = file, on_goal_reached
        self.hints: dict[str, Hint] = {}
        """The hints so far. Each key is the hint's text without its numbers and its names of bodies."""
        self._silenced: frozenset[str] = frozenset()
        self._new_hint: str | None = None  # A hint that is not yet marked on the timeline.
        self.error: SceneError | None = None
        self.load_error: SceneError | None = None
        """The error from loading the scene's file, or None if the file loaded."""
        self.is_3d = False
        """Whether the scene whose file loaded last is a 3D one."""
        self.fallback: Timeline | None = None
        """The run from before the last edit of the scene, which comes back if the edited scene soon fails."""
        self._trial: _Trial | None = None
        self.runs = KeptRuns(budget)
        self.what_if: WhatIf | None = None
        self.goal: int | None = None
        """The step that a replay is heading for, or None if no replay is under way."""
        self._next_visit: int | None = None
        """The next step that the replay must not jump over, if `revisit` started it."""
        self.playback: Playback | None = None
        self.is_deferred = False
        """If True, a replay advances only when `catch_up` is called, so that the app can spread it over frames."""
        self.keeps_history = True
        """If False, new steps are not recorded. The run can then be restarted, but neither rewound nor retuned."""
        self.on_step_reached: Callable[[], object] = lambda: None
        self.notify: Callable[[str], object] = log.warning

    @functools.cached_property
    def timeline(self) -> Timeline:
        """The current run and its past. Until a scene's run is assigned, this is the run of an empty scene."""
        return self._build(_EmptyScene3D if self.is_3d else _EmptyScene, Log({}, 0, Input()))

    @property
    def run(self) -> Run:
        return self.timeline.run

    @property
    def is_halted(self) -> bool:
        """Whether an error has stopped the scene, or no scene has been built yet."""
        return self.timeline.is_stale or isinstance(self.timeline.run.scene, _EmptyScene)

    @property
    def ghost(self) -> Ghost | None:
        """The earlier run that What if compares with this run, if there is one."""
        return self.what_if.ghost if self.what_if else None

    @property
    def is_from_other_version(self) -> bool:
        """Whether the run plays a recording that another version of the sandbox made."""
        return self.playback is not None and self.playback.engine != engine_version()

    @property
    def divergence(self) -> str | None:
        """A message that says where the replay of a recording has diverged and why, or None if it has not."""
        if (step := self.timeline.diverged_at) is None or not self.playback:
            return None
        cause = "the scene may depend on something outside it, or on the machine"
        if self.is_from_other_version:
            cause = f"it was made by version {self.playback.engine}, and this is version {engine_version()}"
        elif self.playback.is_edited:
            cause = "the scene has been edited since"
        return f"the replay parts from the recording at step {step} of {self.timeline.log.end}; {cause}"

    def step(self, given: Input) -> bool:
        """Take a new step, and restart if the scene asks to. Return False if an error has stopped the scene."""
        self.goal = None
        if self.is_halted:
            return False
        timeline, run = self.timeline, self.timeline.run
        if not run.wants_restart:  # It is already set at the end of a kept run that the scene restarted.
            self.runs.later = None
            if self._trial and run.revision is run.revisions.newest:  # The edit has already taken a step.
                self._trial = None
            if not self._attempt(timeline.step if self.keeps_history else timeline.step_and_forget, given):
                return self._end_failed_trial() and self.step(given)
            self._step_reached(is_new=True)
        if run.steps >= PROBATION_STEPS:
            self.fallback = None
        if run.wants_restart:
            error = self.error
            if self.restart(type(run.scene), run.values, timeline.log.seed, run.scene.input):
                self.error = error or self.error
            else:
                run.wants_restart = False
        return True

    def do(self, action: Action) -> None:
        """Apply an action at the present step, and add it to the log. With What if on, an edit starts a replay."""
        if not self._stop_replay():
            return
        with errors.warnings_to(self.hint):
            if self.what_if and isinstance(action, Edit):
                self.what_if.edit(self.timeline, action)
                self.replay()
            else:
                self.timeline.do(action)
                self.runs.later = None
                self._step_reached(is_new=self.run.steps == self.timeline.log.end)

    def revise(self, revision: Revision, on_failure: Callable[[], object]) -> None:
        """Put a live edit in force. A scene that an error had stopped goes on from just before the step that failed.

        If the edited code fails at once, the edit is taken back and `on_failure` is called, to try a restart instead.
        """
        revisions, was_halted = self.run.revisions, self.is_halted and self.goal is None
        self.load_error = self.error = self.fallback = None
        self._stop_replay()
        before = self._trial.before if self._trial and self.run.revision is not revisions.newest else revisions.newest
        self._trial, revisions.newest = None if was_halted else _Trial(before, on_failure), revision
        revisions.install(revision)

    def _end_failed_trial(self) -> bool:
        """If a live edit is on trial, take it back and restart with it instead. Return True if one was."""
        trial, self._trial, revisions = self._trial, None, self.run.revisions
        if trial:
            revisions.newest = trial.before
            revisions.install(trial.before)
            self._stop_replay()
            trial.on_failure()
        return trial is not None

    def retune(self, changes: dict[str, Any]) -> None:
        """Change values in the running scene. If its `tune` raises, report the error and undo the change."""
        if self._stop_replay():
            with errors.warnings_to(self.hint):
                try:
                    self.timeline.do(Retune(changes))
                    self.error, self.runs.later = self.load_error, None
                except SCENE_ERRORS as error:
                    self.timeline.is_stale = True
                    self._stop_replay()
                    self.report(error)

    def draw(self, size: Point = (1280, 720), blend: float = 1.0) -> list[DrawCommand]:
        """Call the scene's `draw` with a canvas of `size` pixels, and return what it drew.

        The scene sees its bodies interpolated by `blend`, from the previous step (0) to the latest step (1).
        """
        canvas = Canvas(size, dimensions_of(self.run.world))
        if not self._attempt(self.run.draw, canvas, blend) and self._end_failed_trial():
            return self.draw(size, blend)
        return commands_of(canvas)

    def seek(self, goal: int) -> None:
        """Start a replay towards a step, and finish the replay unless `is_deferred` is set.

        A step before the start or after the end lies in the kept run, which then becomes the present run.
        """
        timeline, goal = self.runs.locate(self.timeline, goal)
        if timeline is not self.timeline:
            self.timeline, timeline.is_stale, self.fallback = timeline, True, None
            self.what_if = self.what_if and WhatIf(timeline.mark, dimensions_of(self.run.world), self.what_if)
        self.goal, self._next_visit = goal, None
        if not self.is_deferred:
            self.catch_up()

    def stop_seeking(self) -> None:
        """Stop a seek where it is, so that the values of that step count. A replay of What if goes on."""
        if self.goal is not None and not self.what_if:
            self._stop_replay()

    def replay(self) -> None:
        """Replay to the end of a log that What if has changed."""
        self.runs.later = None
        self.seek(self.timeline.log.end)

    def revisit(self, first: int) -> None:
        """Replay every step from `first` to the present, so that `on_step_reached` is called at each of them."""
        if self.goal is None and self.timeline.is_stale:
            return  # Leaving the step that failed would clear its error.
        self.goal = self.run.steps if self.goal is None else self.goal
        self._next_visit = min(max(first, self.timeline.log.first), self.goal)
        if not self.is_deferred:
            self.catch_up()

    def catch_up(self, seconds: float = math.inf) -> None:
        """Replay towards the goal. Stop early, between two steps, once `seconds` of real time have passed."""
        if self.goal is not None:
            # The check costs as much as a small step, so it is left out when a replay is followed step by step.
            with checking_shared_random(self.hint) if self.goal != self.run.steps + 1 else contextlib.nullcontext():
                self._replay_until(time.perf_counter() + seconds)

    def _replay_until(self, deadline: float) -> None:
        while self.goal is not None:
            timeline, goal, what_if = self.timeline, self.goal, self.what_if
            if timeline.run.steps == self._next_visit and not timeline.is_stale:
                self._next_visit += 1
            stop = goal if self._next_visit is None else min(self._next_visit, goal)
            if timeline.run.steps == stop and not timeline.is_stale and not (what_if and what_if.is_behind(stop)):
                self.goal = self._next_visit = None
                break
            if timeline.is_stale:
                self.error = self.load_error
            if self._attempt(timeline.move_towards, what_if.next_stop(timeline, stop) if what_if else stop):
                self._step_reached(is_new=False)
                if timeline.run.steps == goal:
                    self._on_goal_reached()
            if time.perf_counter() > deadline:
                break

    def restart(
        self, scene: type[Scene], values: Mapping[str, Any], seed: int, held: Input, fallback: Timeline | None = None
    ) -> bool:
        """Start a new run with what the scene has saved by the present step, and return True if that worked.

        An entry of `saved` that cannot be recorded is reported and left out, so that a restart is always possible.
        """
        refused: list[TypeError] = []
        has_started = self.start(
            scene, Log(values, seed, held, saved_as_data(self.run.saved, refused.append)), fallback
        )
        if refused:
            self.report(refused[0])
        return has_started

    def start(self, scene: type[Scene], log: Log, fallback: Timeline | None = None, compared: bool = False) -> bool:
        """Build a scene, and return True if that worked. A failure is reported, and leaves the old run in place.

        If `compared` is set and What if is on, the old run becomes the ghost and the log is replayed.
        """
        try:
            self._silenced = silenced_hints_of(scene)
            self.hints = {key: hint for key, hint in self.hints.items() if hint.name not in self._silenced}
            timeline = self._build(scene, log)
        except SCENE_ERRORS as error:
            self.report(error)
            return False
        before, self.timeline, self.error, self.goal = self.timeline, timeline, self.load_error, None
        self.runs.restart(None if compared or (self.playback and before.diverged_at) else before, scene)
        self.fallback, self.playback, self._next_visit, self._trial = fallback or self.fallback, None, None, None
        self._mark_hint()
        if self.what_if and compared:
            before.checker.check_outside()
            self.what_if.keep_as_ghost(before)
            timeline.mark = before.mark
            self.replay()
        elif self.what_if:
            self.what_if = WhatIf(0, dimensions_of(self.run.world), self.what_if)
        return True

    def hint(self, text: str, name: str = "") -> None:
        """Store and log a hint, unless the scene has silenced its name.

        A hint is also dropped if it differs from an earlier hint only in its numbers or in the bodies that it names.
        """
        if name not in self._silenced and (key := re.sub(r"<[^>]*>|[\d.e+-]*\d", "", text)) not in self.hints:
            self.hints[key] = hint = Hint(text, name)
            self._new_hint = str(hint)
            log.warning("hint: %s", hint)

    def report(self, error: BaseException) -> None:
        """Store an exception from the scene in `error`, and log it unless it repeats the last error."""
        located = locate_error(error, self._file)
        if str(located) != str(self.error):
            log.error("%s", located)
        self.error = located

    def _stop_replay(self) -> bool:
        """Stop any replay where it is, and undo a step that failed half way. Return True if the scene can go on."""
        was_replaying = self.goal is not None
        if self._next_visit is None or self.goal is None:  # A revisit is not a rewind, so it must reach its goal.
            self.goal, self._next_visit = min(self.run.steps, self.timeline.log.end), None
        self.catch_up()
        if was_replaying:
            self._on_goal_reached()
        return not self.is_halted

    def _step_reached(self, is_new: bool) -> None:
        """Update the hints, What if and the listener after a step. `is_new` is False for a replayed step."""
        if self.playback and self.is_from_other_version and self.divergence:
            self.hint(self.divergence, "divergence")
        if self.what_if:
            self.what_if.follow(self.timeline, is_new)
        if self.timeline.diverged_at is not None and not self.playback:
            self.timeline.checker.explain_divergence()
        if self._new_hint:
            self._mark_hint()
        self.on_step_reached()

    def _mark_hint(self) -> None:
        """Mark the newest hint at the present step of the timeline."""
        if self._new_hint:
            self.timeline.hints[self.run.steps], self._new_hint = self._new_hint, None

    def _build(self, scene_type: type[Scene], log: Log) -> Timeline:
        with errors.warnings_to(self.hint):
            run = Run(scene_type, log.values, log.seed, log.held, log.saved)
            return Timeline(run, log, self.runs.budget, self.hint)

    def _attempt(self, action: Callable[..., object], *arguments: Any) -> bool:
        """Call a function that runs the scene's code, and return False if it raises.

        If a recent deletion may have caused the error, the deletion is undone. Otherwise the error is reported, and a
        scene that has just been edited is replaced by its previous version.
        """
        try:
            token = errors.listener.set(self.hint)  # This is `warnings_to`, without its cost in every step.
            try:
                action(*arguments)
            finally:
                errors.listener.reset(token)
        except SCENE_ERRORS as error:
            goal, self.goal, run = self.goal, None, self.run
            # Once a recording has diverged, a deletion may hit the wrong thing. Skip it, and keep the later input.
            continues = self.divergence is not None and goal is not None
            if (step := self.timeline.drop_deletion(error, keeps_input=continues)) is not None:
                self.notify(f"{UNDONE}, {(run.steps - step) * run.world.dt:.1f} s ago")
                self.seek(goal if continues and goal is not None else step)
                return False
            self.report(error)
            if self.fallback and run.steps < PROBATION_STEPS:
                self.runs.restart(None, type(self.fallback.run.scene))
                self.timeline, self.fallback = self.fallback, None
                if self.what_if:
                    self.what_if = WhatIf(self.timeline.mark, dimensions_of(self.run.world), self.what_if)
                    self.seek(self.run.steps)
            return False
        return True
