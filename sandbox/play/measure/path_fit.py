"""Tuning backwards in What if: the search for values that put a body at a place at one step of the user's run.

The search takes its steps a few at a time, on runners of its own, so the window stays live and the run is untouched.
"""

import itertools
import logging
import math
import time
from collections.abc import Generator, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from sandbox.physics.base.checks import Floats
from sandbox.physics.bodies.body import Body
from sandbox.physics.views import body_in_row
from sandbox.play.history.what_if import adapt_log, retune_at_mark
from sandbox.play.measure.search import Search
from sandbox.play.runner.internals import time_control_of, tuning_of
from sandbox.play.runner.replays import replay_of
from sandbox.play.runner.runner import Runner
from sandbox.play.tools.names import find, name_of

RUNS_PER_TUNABLE = 15
"""The maximum number of replays for each varied tunable."""


class Goal(NamedTuple):
    """The place where a body should be at one step."""

    row: int  # The body's row at that step, with the present values.
    step: int
    place: Floats
    axes: Floats  # Unit vectors, one to a row, for the directions in which a miss counts.
    tolerance: float  # The largest miss that counts as none, in metres.

    def miss_of(self, path: Floats) -> Floats:
        """Return how far a path's end is from the goal along each of the axes, in metres."""
        return np.asarray(self.axes @ (path[-1] - self.place))


class PathFit:
    """One search on a run that has What if on. It is valid for as long as the run `is_unchanged`.

    Call `advance` in every frame. Before `aim`, that replays the run up to the mark, which every trial needs.
    """

    def __init__(self, runner: Runner) -> None:
        self._runner, timeline = runner, time_control_of(runner).timeline
        self._log, self._mark, self._tuning = timeline.log.copy(), timeline.mark, tuning_of(runner)
        self._scene_type, self._run, self._key = type(runner.scene), timeline.run, self._key_of_run()
        self._live: Runner | None = None  # The runner for values that apply at the mark.
        self._rebuilt: Runner | None = None  # The runner for values that restart the scene.
        self._body = ""
        self._work: Iterator[None] = self._prepare()
        self.search: Search | None = None
        self.names: Sequence[str] = ()
        """The names of the tunables that the search varies."""
        self.is_done = False
        self.failure = ""
        """The reason why no search is possible, if there is one."""
        self._goal: Goal | None = None
        self._paths: dict[tuple[Any, ...], Floats | None] = {}  # The outcome of each trial so far, by its values.

    @property
    def paths(self) -> list[Floats]:
        """The body's path in each trial so far, as its position at each step from the mark to the goal."""
        return [path for path in self._paths.values() if path is not None]

    @property
    def best_path(self) -> Floats | None:
        """The path that ends nearest to the goal, or None if there is no path yet."""
        if (goal := self._goal) is None:
            return None
        return min(self.paths, key=lambda path: math.hypot(*goal.miss_of(path)), default=None)

    @property
    def is_unchanged(self) -> bool:
        """Whether the user's run still has the scene, the values, the input and the mark that the search copied."""
        return self._key == self._key_of_run()

    def aim(self, names: Sequence[str], goal: Goal) -> None:
        """Search for values of the named tunables that reach a goal.

        The goal's place may change from one call to the next, as it does during a drag, but nothing else may. The
        search then begins again, and spares the trials that it has made, such as those for the first slopes.
        """
        if self._goal is None:
            self.names, self._work = names, self._search()
        if goal is not self._goal:
            self._goal, self.is_done = goal, False

    def advance(self, seconds: float) -> None:
        """Work for about `seconds` of real time, and for at least one step."""
        deadline, logger = time.perf_counter() + seconds, logging.getLogger("sandbox")
        was_disabled, logger.disabled = logger.disabled, True  # The errors and hints of a trial are not the user's.
        try:
            for _ in self._work:
                if self.is_done or time.perf_counter() >= deadline:
                    break
        finally:
            logger.disabled = was_disabled

    def _key_of_run(self) -> tuple[object, ...]:
        control = time_control_of(self._runner)
        timeline, paths = control.timeline, control.what_if and control.what_if.paths
        logged = (timeline.log.end, timeline.log.size, dict(timeline.log.actions))
        return timeline, type(self._runner.scene), paths, timeline.mark, logged, tuning_of(self._runner).values

    def _prepare(self) -> Iterator[None]:
        """Bring the runner for live values to the mark, and check that it has the same past as the user's run."""
        if self._log.first:
            self.failure = "This run is too long to replay from its start. Restart, and play that part again."
            return
        live = self._live = self._live or replay_of(self._scene_type, self._log.copy(), self._mark)
        while live.steps < self._mark and not live.error:
            yield
            live.seek(live.steps + 1)
        if live.error or live.parted is not None:
            self.failure = "This run does not replay exactly, so its values cannot be searched."

    def _search(self) -> Iterator[None]:
        """Search for each goal in turn, and wait in between."""
        yield from self._prepare()
        while goal := self._goal:
            tunables, runs = (
                {name: self._tuning.tunables[name] for name in self.names},
                RUNS_PER_TUNABLE * len(self.names),
            )
            self.search = search = Search(tunables, self._tuning.values, goal.tolerance, runs)
            for values in itertools.chain.from_iterable(iter(search.ask, [])):
                if self.failure or goal is not self._goal or (search.best and search.best.reached):
                    break
                if (key := tuple(values.values())) not in self._paths:
                    self._paths[key] = yield from self._trial(values, goal)
                search.tell(values, None if (path := self._paths[key]) is None else goal.miss_of(path))
                if search.best is None:
                    self.failure = "A replay does not find that body at that moment. Try another point."
            while goal is self._goal:
                self.is_done = True
                yield

    def _trial(self, values: dict[str, Any], goal: Goal) -> Generator[None, None, Floats | None]:
        """Replay with some values, and return the body's path. Return None if the scene fails or lacks the body."""
        yield  # A trial may begin with a slow `build`.
        runner = yield from self._runner_for(values)
        path = []
        while not runner.error and runner.end == self._log.end:
            if runner.steps >= self._mark:
                body = find(runner.scene, self._body) if self._body else body_in_row(runner.world, goal.row)
                path.append(body.position if isinstance(body, Body) else [np.nan] * len(goal.place))
                if runner.steps == goal.step and body:
                    self._body = self._body or name_of(runner.scene, body)  # Other values may give it another row.
                    return np.array(path)
            if runner.steps >= goal.step:
                break
            yield
            runner.seek(runner.steps + 1)
        return None

    def _runner_for(self, values: dict[str, Any]) -> Generator[None, None, Runner]:
        """Return a runner whose log is changed as `Runner.set` would change the user's, at the mark or before it."""
        changes = {name: values[name] for name in sorted(values) if values[name] != self._tuning.values[name]}
        if any(map(self._run.restarts_on, changes)):
            log = adapt_log(self._log, self._tuning.with_values(changes), set(changes))
            self._rebuilt = replay_of(self._scene_type, log, self._mark, self._rebuilt)
            return self._rebuilt
        if self._live and self._live.end != self._log.end:  # A failed trial has undone a deletion, and cut the log.
            self._live = None
            yield from self._prepare()
        assert self._live is not None
        if changes:
            timeline = time_control_of(self._live).timeline
            timeline.log.actions = dict(self._log.actions)
            retune_at_mark(timeline, changes)
            self._live.seek(self._mark)
        return self._live
