"""Moving a run through time: stepping it, winding it back and replaying it, whatever its scene may raise."""

import contextlib
import logging
import math
import re
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from sandbox.physics.base import checks, errors
from sandbox.physics.base.checks import Floats
from sandbox.physics.base.vec2 import Point
from sandbox.physics.views import dimensions_of
from sandbox.physics.world import World
from sandbox.play.history.actions import Action, Stroke
from sandbox.play.history.log import Log
from sandbox.play.history.run import Run
from sandbox.play.history.timeline import UNDONE, Timeline
from sandbox.play.history.what_if import WhatIf
from sandbox.play.scene.canvas import Canvas
from sandbox.play.scene.errors import SCENE_FAULTS, SceneError, blame
from sandbox.play.scene.input import Input
from sandbox.play.scene.scene import Scene

PROBATION_STEPS = 60
"""If an edited scene fails within this many steps, the version before it comes back."""
UNREPEATABLE = (
    "the replay has gone another way than the run did. A scene can be rewound exactly if it keeps its state on self, "
    "takes its random numbers from self.rng, and its time from self.time"
)

log = logging.getLogger("sandbox")


class _Blank(Scene):
    def build(self) -> None:
        """Nothing: it stands in for a scene that has not yet been built without an error."""


class TimeControl:
    """The half of `Runner` that deals with time. The other half deals with files and values."""

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._file: Path | None = None
        self._hints: dict[str, str] = {}
        self._fault: SceneError | None = None
        self._broken: SceneError | None = None  # why the file, as it is now, does not load
        self._timeline = self._build(_Blank, Log({}, 0, Input()))
        self._fallback: Timeline | None = None
        self._what_if: WhatIf | None = None
        self._goal: int | None = None  # where a replay is heading
        self._is_playback = False

        # For the app.
        self._defers = False  # it calls `_catch_up` itself, a little in each frame
        self._on_arrival: Callable[[], object] = lambda: None
        self._notify: Callable[[str], object] = log.warning

    @property
    def scene(self) -> Scene:
        """The running scene. A restart makes a new one."""
        return self._run.scene

    @property
    def world(self) -> World:
        """The running scene's world."""
        return self._run.world

    @property
    def steps(self) -> int:
        """The step that the run is at, counted from its last start."""
        return self._run.steps

    @property
    def end(self) -> int:
        """The last step that `seek` can go to. It is ahead of `steps` after going back."""
        return self._timeline.log.end

    @property
    def parted(self) -> int | None:
        """The first step at which a replay has differed from the run or recording that it repeats, if any."""
        return self._timeline.parted

    @property
    def plots(self) -> dict[str, Floats]:
        """What the scene has plotted, by name: a value for each step up to this one, NaN where there is none."""
        plots = self._timeline.plots
        return {name: checks.read_only(plots.between(name, 0, self.steps)) for name in plots.names}

    @property
    def hints(self) -> tuple[str, ...]:
        """Likely mistakes that have been noticed, in plain words, once each. They are also logged."""
        return tuple(self._hints.values())

    def step(self, input: Input | None = None) -> bool:
        """Update the scene and step its world, dropping any later steps. Returns False if an error has stopped it."""
        if input is not None and not isinstance(input, Input):
            raise TypeError(f'input must be an Input, such as Input(keys=["space"]); got {checks.shown(input)}')
        self._goal = None
        if self._halted or not self._attempt(self._timeline.step, input or Input()):
            return False
        self._arrived(is_new=True)
        if self.steps >= PROBATION_STEPS:
            self._fallback = None
        if self.scene._wants_restart:
            fault, self.scene._wants_restart = self._fault, False
            if self._start(type(self.scene), Log(self._run.values, self._timeline.log.seed, self.scene.input)):
                self._fault = fault
        return True

    def seek(self, step: int) -> None:
        """Go back, or forward as far as `end`: the world, the scene's attributes and its values are as they were."""
        self._travel(checks.integer("step", step, self._timeline.log.first, self.end))

    def what_if(self, mark: int | None = 0) -> None:
        """From now on, a change replays the same inputs from step `mark` to `end`. None switches that off.

        A value that restarts the scene, and an edit to its code, replay from step 0.
        """
        if mark is None:
            self._what_if = None
            return
        self._timeline.mark = checks.integer("mark", mark, self._timeline.log.first, self.end)
        self._what_if = WhatIf(mark, dimensions_of(self.world))
        self._travel(self.end)

    def use(self, tool: str, *points: Point, reach: float = 0.1) -> None:
        """Draw a mouse tool through some points. Raises `ValueError` if it finds nothing to do, or is undone."""
        self._do(Stroke(tool, points, reach))  # type: ignore[arg-type]

    @property
    def _run(self) -> Run:
        return self._timeline.run

    @property
    def _halted(self) -> bool:
        return self._timeline.spoilt or type(self.scene) is _Blank

    def _do(self, action: Action) -> None:
        if self._settle():
            with self._listening():
                self._timeline.do(action)
            self._arrived(is_new=self.steps == self.end)

    def _draw(self, size: Point = (1280, 720)) -> Canvas:
        canvas = Canvas(size, dimensions_of(self.world))
        self._attempt(self.scene.draw, canvas)
        return canvas

    def _travel(self, goal: int) -> None:
        self._goal = goal
        if not self._defers:
            self._catch_up(math.inf)

    def _settle(self) -> bool:
        """Stop any replay where it is, and undo a step that failed half way. Returns whether the scene can go on."""
        self._goal = min(self.steps, self.end)
        self._catch_up(math.inf)
        return not self._halted

    def _catch_up(self, seconds: float) -> None:
        """Replay towards the goal, for about this long at the most."""
        deadline = time.perf_counter() + seconds
        while self._goal is not None:
            timeline, goal = self._timeline, self._goal
            if timeline.run.steps == goal and not timeline.spoilt and not (self._what_if and self._what_if.lags(goal)):
                self._goal = None
                break
            if timeline.spoilt and self._fault is not self._broken:
                self._fault = self._broken
            if self._attempt(timeline.move_towards, self._what_if.next_stop(timeline, goal) if self._what_if else goal):
                self._arrived(is_new=False)
                if timeline.run.steps == goal:
                    self._show_values()
            if time.perf_counter() > deadline:
                break

    def _arrived(self, is_new: bool) -> None:
        if self._what_if:
            self._what_if.follow(self._timeline, is_new)
        if self.parted is not None and not self._is_playback:
            self._hint(UNREPEATABLE)
        self._on_arrival()

    def _show_values(self) -> None:
        """The run has come to a moment that may have had other values."""

    def _build(self, kind: type[Scene], log: Log) -> Timeline:
        with self._listening():
            return Timeline(Run(kind, log.values, log.seed, log.held), log, self._budget, self._hint)

    def _start(self, kind: type[Scene], log: Log, fallback: Timeline | None = None, compared: bool = False) -> bool:
        """Build a scene. If it is `compared` with the run before it, replay the log. A failure changes nothing."""
        try:
            timeline = self._build(kind, log)
        except SCENE_FAULTS as error:
            self._report(error)
            return False
        before, self._timeline, self._fault, self._goal = self._timeline, timeline, self._broken, None
        self._fallback, self._is_playback = fallback or self._fallback, False
        if self._what_if and compared:
            self._what_if.retire(before)
            timeline.mark = before.mark
            self._travel(log.end)
        elif self._what_if:
            self._what_if = WhatIf(0, dimensions_of(self.world))
        return True

    def _attempt(self, action: Callable[..., object], *arguments: Any) -> bool:
        """Call something that runs the scene's code. If that fails, undo what may have caused it, or else stop."""
        try:
            with self._listening():
                action(*arguments)
        except SCENE_FAULTS as error:
            goal, self._goal, dt = self._goal, None, self.world.dt
            # In a recording that has gone another way, a deletion may have hit something else. The rest still plays.
            goes_on = self._is_playback and self.parted is not None and goal is not None
            if (step := self._timeline.drop_deletion(error, keeps_input=goes_on)) is not None:
                self._notify(f"{UNDONE}, {(self.steps - step) * dt:.1f} s ago")
                self._travel(goal if goes_on and goal is not None else step)
                return False
            self._report(error)
            if self._fallback and self.steps < PROBATION_STEPS:
                self._timeline, self._fallback = self._fallback, None
            return False
        return True

    @contextlib.contextmanager
    def _listening(self) -> Iterator[None]:
        token = errors.listener.set(self._hint)
        try:
            yield
        finally:
            errors.listener.reset(token)

    def _hint(self, text: str) -> None:
        """One that differs from an earlier one only in its figures, or in the bodies it names, is not new."""
        if (key := re.sub(r"<[^>]*>|[\d.e+-]*\d", "", text)) not in self._hints:
            self._hints[key] = text
            log.warning("hint: %s", text)

    def _report(self, error: BaseException) -> None:
        fault = blame(error, self._file)
        if str(fault) != str(self._fault):
            log.error("%s", fault)
        self._fault = fault
