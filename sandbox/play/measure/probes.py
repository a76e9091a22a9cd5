"""Charts and trails that the user switches on while a scene runs. They sample each step, and never affect the run."""

from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from sandbox.physics.base.checks import Floats
from sandbox.physics.bodies.body import Body
from sandbox.physics.views import belongs_to, dimensions_of, stage_times
from sandbox.play.history.hints import total_energy
from sandbox.play.history.what_if import Ghost
from sandbox.play.runner.internals import time_control_of
from sandbox.play.runner.runner import Runner
from sandbox.play.scene.plots import Plots, write_csv
from sandbox.play.tools.names import Thing, find, name_of
from sandbox.play.tools.readings import Reading, place_of

Probe = Callable[[], Mapping[str, float | None]]
"""A function that returns the present value of each curve of one chart, by name."""

ENERGY, TIMES = "Energy, J", "Time per phase, ms"
TRAIL_STEPS = 600
"""The number of past steps that a trail covers."""


class Subject:
    """A reference to a body or joint that survives rewinds and restarts, by looking it up again by name."""

    def __init__(self, runner: Runner, thing: Thing) -> None:
        self.name, self._thing, self._runner = name_of(runner.scene, thing), thing, runner
        self._last_seen = (runner.world, runner.steps)

    @property
    def thing(self) -> Thing | None:
        """The body or joint, or None while it is not in the world."""
        runner, (world, step) = self._runner, self._last_seen
        if not self._is_present() and (world is not runner.world or runner.steps <= step):
            found = find(runner.scene, self.name)
            self._thing = found if found and isinstance(found, Body) == isinstance(self._thing, Body) else self._thing
        if not self._is_present():
            return None
        self._last_seen = (runner.world, runner.steps)
        return self._thing

    def probe(self, title: str, reading: Reading) -> Probe:
        """Return a probe that takes one reading of this body or joint, as a curve called `title`."""
        return lambda: {title: reading.read(thing) if (thing := self.thing) else None}

    def _is_present(self) -> bool:
        return belongs_to(self._thing, self._runner.world) and self._thing.alive


class Probes:
    """The charts and trails of one runner. The scene's own plots count as charts, but the timeline stores them."""

    def __init__(self, runner: Runner) -> None:
        self._runner, self._time = runner, time_control_of(runner)
        self._charts: dict[str, Probe] = {}
        self._trails: dict[str, Subject] = {}
        self._curves: dict[str, list[str]] = {}
        self._plots, self._earlier = Plots(), Plots()
        self._timeline = self._time.timeline
        self._ghost: Ghost | None = None
        self._scene_choices: dict[str, bool] = {}
        self._world_probes: dict[str, Probe] = {
            ENERGY: lambda: {ENERGY: total_energy(runner.world)},
            TIMES: lambda: {f"{name}, ms": 1e3 * seconds for name, seconds in stage_times(runner.world).items()},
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

    def toggle(self, title: str, probe: Probe | None = None) -> None:
        """Switch a chart on or off. A chart that is not in `offered` needs a `probe`."""
        if title in self._time.timeline.plots.names:
            self._scene_choices[title] = title not in self.shown
        elif self._charts.pop(title, None):
            self._plots.drop(self._curves.pop(title))
        else:
            self._charts[title] = probe or self._world_probes[title]
            self.sample()

    def has_trail(self, subject: Subject) -> bool:
        return subject.name in self._trails

    def toggle_trail(self, subject: Subject) -> None:
        if self._trails.pop(subject.name, None):
            self._plots.drop(_trail_curves(subject.name))
        else:
            self._trails[subject.name] = subject
            self.sample()

    def sample(self) -> None:
        """Record the values of every chart and trail. Call this whenever the run reaches a step."""
        if self._time.ghost is not self._ghost:
            self._ghost, self._earlier = self._time.ghost, self._plots.copy()
        if self._time.timeline is not self._timeline:
            self._timeline, self._plots = self._time.timeline, Plots()
        for title, probe in self._charts.items():
            values = probe()
            self._curves[title] = list(values)
            self._plots.put(self._runner.steps, values)
        for name, subject in self._trails.items():
            place = place_of(thing) if (thing := subject.thing) else (None, None, None)
            self._plots.put(self._runner.steps, dict(zip(_trail_curves(name), place, strict=False)))

    def curves(self, title: str, first: int, last: int, earlier: bool = False) -> dict[str, Floats]:
        """Return a chart's curves from step `first` to step `last`. With `earlier`, return the ghost's, if any."""
        ghost = self._time.ghost
        if earlier and not ghost:
            return {}
        if title in self._time.timeline.plots.names:
            plots = ghost.plots if earlier and ghost else self._time.timeline.plots
            return {title: plots.between(title, first, last)}
        plots = self._earlier if earlier else self._plots
        return {name: plots.between(name, first, last) for name in self._curves.get(title, ())}

    def trails(self) -> list[Floats]:
        """Return an array of recent positions for each trail."""
        last = self._runner.steps
        first = max(last - TRAIL_STEPS, 0)
        curves = [_trail_curves(name)[: dimensions_of(self._runner.world)] for name in self._trails]
        return [np.column_stack([self._plots.between(axis, first, last) for axis in axes]) for axes in curves]

    def write_csv(self, file: Path) -> None:
        """Write a CSV file with a row for each step. It has all the scene's plots, and the other charts that are on."""
        timeline, last = self._time.timeline, self._runner.steps
        first, columns = timeline.log.first, dict[str, Floats]()
        for title in [*timeline.plots.names, *self._charts]:
            columns |= self.curves(title, first, last)
        times = timeline.times.between("time", first, last)
        rows = zip(range(first, last + 1), *(values.tolist() for values in (times, *columns.values())), strict=True)
        write_csv(file, [("step", "time", *columns), *rows])


def _trail_curves(name: str) -> list[str]:
    """Return the names of the curves that store a trail's x, y and z."""
    return [f"{name} trail {axis}" for axis in "xyz"]
