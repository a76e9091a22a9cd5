"""Charts and trails that the user switches on while a scene runs. They sample each step, and never affect the run.

The steps from before a chart was switched on are sampled by replaying them.
"""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sandbox.physics.base.checks import Floats
from sandbox.physics.bodies.body import Body
from sandbox.physics.views import belongs_to, dimensions_of, stage_times
from sandbox.play.files import write_csv
from sandbox.play.history.hints import total_energy
from sandbox.play.history.plots import Plots
from sandbox.play.history.what_if import Ghost
from sandbox.play.measure.time_axis import TimeAxis, axis_before, axis_between, times_between
from sandbox.play.runner.internals import time_control_of
from sandbox.play.runner.runner import Runner
from sandbox.play.tools.names import Thing, find, name_of, row_name
from sandbox.play.tools.readings import Reading, place_of

ENERGY, TIMES = "Energy, J", "Time per phase, ms"
TRAIL_STEPS = 600
"""The number of past steps that a trail covers."""
CHART_SECONDS = 10.0
"""The simulated time that a chart spans unless it is enlarged, in seconds."""
FILL_STEPS = 300
"""The steps of the past are sampled in blocks of this many, so that stepping backwards seldom needs another replay."""
_SAMPLED = ""
"""The name of the curve that is 1 at each step that a probe has sampled. A value of NaN cannot show that."""


class Probe(NamedTuple):
    """The source of one chart or trail."""

    read: Callable[[], Mapping[str, float | None]]  # Returns the present value of each curve, by name.
    subject: "Subject | None" = None  # The body or joint that is read, if any.


class Subject:
    """A reference to a body or joint that survives rewinds and restarts.

    A replay makes a body again with a new handle. An exact replay puts it in the same row, so it is found by that. In
    any other run it is found by its name.
    """

    def __init__(self, runner: Runner, thing: Thing) -> None:
        self.name, self._runner = name_of(runner.scene, thing), runner
        self.created = 0
        """The step at which a replay has created the body or joint. Before then, its row may have held another."""
        self._picked = self._thing = thing
        self._replayed: tuple[int, Thing | None]
        """The last step that was looked at, and what the row held at that step."""
        self._note_seen()

    @property
    def thing(self) -> Thing | None:
        """The body or joint, or None while it is not in the world."""
        runner = self._runner
        is_same_world, is_past = self._world is runner.world, runner.steps <= self._step
        if is_same_world and is_past and self._fingerprint == self._fingerprint_at(self._step):
            return self._find_in_replay()
        found = next((one for one in (self._thing, self._picked) if belongs_to(one, runner.world) and one.alive), None)
        if found is None and (is_past or not is_same_world):
            found, self.created = find(runner.scene, self.name), 0
        if found is None or isinstance(found, Body) != isinstance(self._thing, Body):
            return None
        self._thing = found
        self._note_seen()
        return found

    def probe(self, title: str, reading: Reading) -> Probe:
        """Return a probe that takes one reading of this body or joint, as a curve called `title`."""
        return Probe(lambda: {title: reading.read(thing) if (thing := self.thing) else None}, self)

    def _find_in_replay(self) -> Thing | None:
        """Return the body or joint at a step that leads up to the one at which it was last seen, or None."""
        step, found = self._runner.steps, find(self._runner.scene, row_name(self._thing))
        if found and step == self._replayed[0] + 1 and found != self._replayed[1]:
            self.created = max(self.created, step)
        self._replayed = (step, found)
        if found is None or step < self.created:
            return None
        self._thing = found
        return found

    def _note_seen(self) -> None:
        """Record the present moment as the latest at which the body or joint was in the world."""
        self._world, self._step = self._runner.world, self._runner.steps
        self._fingerprint = self._fingerprint_at(self._step)
        self._replayed = (self._step, self._thing)

    def _fingerprint_at(self, step: int) -> list[int]:
        """Return a list of the fingerprint that the log has for a step. It is empty if the step has been discarded."""
        log = time_control_of(self._runner).timeline.log
        return list(log.fingerprints[step - log.first : step - log.first + 1])


class _Samples:
    """The values that one probe has read in the present run, and in the earlier run of What if."""

    def __init__(self, probe: Probe) -> None:
        self.probe, self.plots, self.earlier = probe, Plots(), Plots()

    def take(self, step: int) -> None:
        self.plots.put(step, {**self.probe.read(), _SAMPLED: 1.0})

    def missing(self, first: int, last: int) -> list[int]:
        """Return a list of the first step from `first` to `last` that has not been sampled. It is empty if all have."""
        gaps = np.flatnonzero(np.isnan(self.plots.between(_SAMPLED, first, max(last, first - 1))))
        return [first + int(gap) for gap in gaps[:1]]

    def curves(self, first: int, last: int, earlier: bool = False) -> dict[str, Floats]:
        """Return the values of each curve from step `first` to step `last`."""
        plots = self.earlier if earlier else self.plots
        curves = {name: plots.between(name, first, last) for name in self.plots.names if name != _SAMPLED}
        if self.probe.subject and not earlier:
            for values in curves.values():
                values[: max(self.probe.subject.created - first, 0)] = np.nan
        return curves


class Probes:
    """The charts and trails of one runner. The scene's own plots count as charts, but the timeline stores them."""

    def __init__(self, runner: Runner) -> None:
        self._runner, self._time = runner, time_control_of(runner)
        self.enlarged: str | None = None
        """The title of the chart that is drawn large in place of all the others, if any."""
        self.enlarged_seconds = CHART_SECONDS
        """The simulated time that the enlarged chart spans, in seconds."""
        self._charts: dict[str, _Samples] = {}
        self._trails: dict[str, _Samples] = {}
        self._timeline, self._earlier_times = self._time.timeline, Plots()
        self._ghost: Ghost | None = None
        self._fill_goal: int | None = None
        """The step to which the replay that `fill` started returns."""
        self._scene_choices: dict[str, bool] = {}
        self._world_probes = {
            ENERGY: Probe(lambda: {ENERGY: total_energy(runner.world)}),
            TIMES: Probe(lambda: {f"{name}, ms": 1e3 * time for name, time in stage_times(runner.world).items()}),
        }

    @property
    def offered(self) -> list[str]:
        """The titles of the charts that need no selected body or joint."""
        return list(dict.fromkeys([*self._time.timeline.plots.names, *self._world_probes]))

    @property
    def shown(self) -> list[str]:
        """The titles of the charts that are switched on. The scene's first three plots are on by default."""
        own = self._time.timeline.plots.names
        chosen = [name for place, name in enumerate(own) if self._scene_choices.get(name, place < 3)]
        return [*chosen, *(title for title in self._charts if title not in own)]

    @property
    def is_enlarged(self) -> bool:
        """Whether one of the charts that are switched on is enlarged."""
        return self.enlarged in self.shown

    @property
    def is_filling(self) -> bool:
        """Whether a replay that `fill` started is under way."""
        return self._fill_goal is not None and self._fill_goal == self._time.goal

    @property
    def present(self) -> int:
        """The step up to which the charts are drawn. A replay that fills them does not move it."""
        return self._fill_goal if self._fill_goal and self.is_filling else self._runner.steps

    def is_from_scene(self, title: str) -> bool:
        """Return whether a chart shows values that the scene itself plots."""
        return title in self._time.timeline.plots.names

    def toggle(self, title: str, probe: Probe | None = None) -> None:
        """Switch a chart on or off, and end any enlargement. A chart that is not in `offered` needs a `probe`."""
        self.enlarged = None
        if self.is_from_scene(title):
            self._scene_choices[title] = title not in self.shown
        elif not self._charts.pop(title, None):
            self._charts[title] = _Samples(probe or self._world_probes[title])
            self._sample_present()

    def has_trail(self, subject: Subject) -> bool:
        return subject.name in self._trails

    def toggle_trail(self, subject: Subject) -> None:
        def read() -> dict[str, float | None]:
            place = place_of(thing) if (thing := subject.thing) else ()
            return dict.fromkeys("xyz") | dict(zip("xyz", place, strict=False))

        if not self._trails.pop(subject.name, None):
            self._trails[subject.name] = _Samples(Probe(read, subject))
            self._sample_present()

    def sample(self) -> None:
        """Record the values of every chart and trail. Call this whenever the run reaches a step."""
        step, is_filling = self._runner.steps, self.is_filling
        was_sampled = is_filling and not any(samples.missing(step, step) for samples in self._all_samples())
        self._sample_present()
        if was_sampled and self.is_filling and step < self.present:  # Jump over the steps that need no sampling.
            gap = self._first_gap(step + 1)
            self._time.revisit(self.present if gap is None else max(gap - 1, step + 1))

    def fill(self) -> None:
        """Start a replay of the steps that the charts or trails show and have not sampled. Call this in each frame.

        The replay ends at the present step. A run that would not replay exactly is left alone.
        """
        time = self._time
        if time.goal is not None:
            return
        self._fill_goal = None
        if not self._all_samples() or time.is_halted:
            return
        self._follow_run()
        # A restart reports no step 0, and that step alone is not worth a replay.
        if self._first_gap(time.timeline.log.first + 1, block=1) is not None and time.timeline.replays_exactly():
            self._sample_present()
            if (gap := self._first_gap(time.timeline.log.first + 1)) is not None:
                self._fill_goal = self._runner.steps
                time.revisit(gap - 1)

    def axis(self) -> TimeAxis:
        """Return the range that the charts show. With What if on, it reaches from the mark to the end of the run."""
        timeline, now = self._time.timeline, self.present
        if self._time.what_if:
            return axis_between(timeline, min(timeline.mark, now), max(self._runner.end, now))
        return axis_before(timeline, now, self.enlarged_seconds if self.is_enlarged else CHART_SECONDS)

    def times(self, first: int, last: int, earlier: bool = False) -> Floats:
        """Return the simulated time of each step from `first` to `last`. With `earlier`, return the ghost's."""
        times = self._earlier_times if earlier else self._time.timeline.times
        return times_between(times, first, last, self._runner.world.dt)

    def curves(self, title: str, first: int, last: int, earlier: bool = False) -> dict[str, Floats]:
        """Return a chart's curves from step `first` to step `last`. With `earlier`, return the ghost's, if any."""
        self._follow_run()
        ghost = self._time.ghost
        if earlier and not ghost:
            return {}
        if self.is_from_scene(title):
            plots = ghost.plots if earlier and ghost else self._time.timeline.plots
            return {title: plots.between(title, first, last)}
        return self._charts[title].curves(first, last, earlier) if title in self._charts else {}

    def trails(self) -> list[Floats]:
        """Return an array of recent positions for each trail."""
        last, axes = self._runner.steps, "xyz"[: dimensions_of(self._runner.world)]
        places = [samples.curves(max(last - TRAIL_STEPS, 0), last) for samples in self._trails.values()]
        return [np.column_stack([curves[axis] for axis in axes]) for curves in places]

    def write_csv(self, file: Path) -> None:
        """Write a CSV file with a row for each step. It has all the scene's plots, and the other charts that are on."""
        timeline, last = self._time.timeline, self.present
        first, columns = timeline.log.first, dict[str, Floats]()
        for title in [*timeline.plots.names, *self._charts]:
            columns |= self.curves(title, first, last)
        times = timeline.times.between("time", first, last)
        rows = zip(range(first, last + 1), *(values.tolist() for values in (times, *columns.values())), strict=True)
        write_csv(file, [("step", "time", *columns), *rows])

    def _all_samples(self) -> list[_Samples]:
        return [*self._charts.values(), *self._trails.values()]

    def _sample_present(self) -> None:
        self._follow_run()
        for samples in self._all_samples():
            samples.take(self._runner.steps)

    def _follow_run(self) -> None:
        """Keep the samples as the earlier run's if What if has a new ghost, and clear them if the run is a new one."""
        if self._time.ghost is not self._ghost:
            self._ghost, self._earlier_times, self._fill_goal = self._time.ghost, self._timeline.times.copy(), None
            for samples in self._all_samples():
                samples.earlier = samples.plots.copy()
        if self._time.timeline is not self._timeline:
            self._timeline, self._fill_goal = self._time.timeline, None
            for samples in self._all_samples():
                samples.plots = Plots()
                samples.take(self._runner.steps)

    def _first_gap(self, oldest: int, block: int = FILL_STEPS) -> int | None:
        """Return the first step from `oldest` on that a chart or trail shows and has not sampled, or None.

        What each shows is taken to start at a multiple of `block` steps.
        """
        now, gaps = self.present, list[int]()
        for group, first in ((self._charts, self.axis().first), (self._trails, now - TRAIL_STEPS)):
            for samples in group.values():
                gaps += samples.missing(max(first - first % block, oldest), now)
        return min(gaps, default=None)
