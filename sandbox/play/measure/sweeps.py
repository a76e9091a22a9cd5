"""Running one scene many times, over a grid of values."""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor, as_completed
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sandbox.physics.base import checks
from sandbox.physics.base.checks import Floats
from sandbox.physics.world_base import warm_up
from sandbox.play.history.hints import total_energy
from sandbox.play.history.recording import Recording, read_recording
from sandbox.play.measure.probes import ENERGY
from sandbox.play.runner.internals import play_back, time_control_of
from sandbox.play.runner.runner import Runner
from sandbox.play.scene.catalog import find_scene
from sandbox.play.scene.loader import load_scene
from sandbox.play.scene.scene import Scene, scene_dimensions
from sandbox.play.tuning.tuning import Tuning

DEFAULT_STEPS = 600
MAX_TRIALS = 100_000


class Trial(NamedTuple):
    """One run of a sweep."""

    values: dict[str, Any]
    """Those that were varied."""
    times: Floats
    """In seconds, for each step from 0."""
    plots: dict[str, Floats]
    """A value for each of those times, NaN where there is none. For a scene that plots nothing, its energy."""
    error: str | None
    """What stopped the scene early, if anything did."""


class _Plan(NamedTuple):
    scene: Path | type[Scene]
    values: dict[str, Any]
    seed: int
    steps: int
    recording: Recording | None


def sweep(
    scene: str | Path | type[Scene],
    vary: Mapping[str, Iterable[Any]],
    *,
    steps: int | None = None,
    values: Mapping[str, Any] | None = None,
    seed: int = 0,
    recording: str | Path | None = None,
    executor: Executor | None = None,
    progress: Callable[[float], object] | None = None,
) -> list[Trial]:
    """Run a scene for every combination of the values in `vary`, whose last name changes fastest.

    Each run takes `steps`, by default 600, unless the scene asks to restart sooner. With a `recording` it has that
    one's seed, values and inputs, and by default its length. The runs go to `executor`, or else take turns here.
    `progress` gets the share that is done.
    """
    if not isinstance(scene, str | Path) and not (isinstance(scene, type) and issubclass(scene, Scene)):
        raise TypeError(f"scene must be a name, a path or a Scene class, got {checks.shown(scene)}")
    source = find_scene(scene) if isinstance(scene, str | Path) else scene
    kind = load_scene(source) if isinstance(source, Path) else source
    tuning = Tuning().for_scene(kind)
    grid = _grid(tuning, vary)
    recorded = None if recording is None else read_recording(Path(recording))
    steps = (recorded.log.end if recorded else DEFAULT_STEPS) if steps is None else steps
    fixed = {name: tuning.check(name, value) for name, value in (values or {}).items()}
    seed, steps = checks.integer("seed", seed, 0, 2**63 - 1), checks.integer("steps", steps, 0, 2**63 - 1)
    plan, report = _Plan(source, fixed, seed, steps, recorded), progress or (lambda fraction: None)

    warm_up(dimensions=scene_dimensions(kind))  # Here, so that the workers do not all compile it at once.
    if executor is None:
        trials = []
        for point in grid:
            trials.append(_try(plan, point))
            report(len(trials) / len(grid))
        return trials
    futures = [executor.submit(_try, plan, point) for point in grid]
    try:
        for done, future in enumerate(as_completed(futures), 1):
            future.result()
            report(done / len(grid))
    finally:
        for future in futures:
            future.cancel()
    return [future.result() for future in futures]


def summary(curve: Floats) -> tuple[float, float, float, float]:
    """Its last, least, greatest and mean value."""
    known = curve[np.isfinite(curve)] if np.isfinite(curve).any() else np.array([math.nan])
    return float(known[-1]), float(known.min()), float(known.max()), float(known.mean())


def plot_names(trials: Iterable[Trial]) -> list[str]:
    """Those of all the trials, in the order in which they first appear."""
    return list(dict.fromkeys(name for trial in trials for name in trial.plots))


def _grid(tuning: Tuning, vary: Mapping[str, Iterable[Any]]) -> list[dict[str, Any]]:
    if not isinstance(vary, Mapping) or not vary:
        raise TypeError(f'vary must give names their values, such as {{"mass": [1, 2]}}; got {checks.shown(vary)}')
    axes = []
    for name, values in vary.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise TypeError(f'vary["{name}"] must be a list of values, got {checks.shown(values)}')
        axes.append([tuning.check(name, value) for value in itertools.islice(values, MAX_TRIALS + 1)])
    checks.integer("the number of runs", math.prod(map(len, axes)), 1, MAX_TRIALS)
    return [dict(zip(vary, point, strict=True)) for point in itertools.product(*axes)]


def _try(plan: _Plan, varied: dict[str, Any]) -> Trial:
    runner, energies = Runner(plan.scene, values=plan.values | varied, seed=plan.seed), dict[int, float]()
    if plan.recording and not runner.error:
        play_back(runner, plan.recording, plan.values | varied)
    timeline = time_control_of(runner).timeline
    for step in range(plan.steps + 1):
        if step and runner.steps < runner.end:
            runner.seek(runner.steps + 1)
        elif step:
            runner.step()
        if not timeline.plots.names:
            energies[timeline.run.steps] = total_energy(timeline.run.world)
        if runner.error or time_control_of(runner).timeline is not timeline or timeline.restart_asked:
            break
    last = timeline.run.steps
    plots = {name: timeline.plots.between(name, 0, last) for name in timeline.plots.names}
    plots = plots or {ENERGY: np.array([energies[step] for step in range(last + 1)])}
    return Trial(varied, timeline.times.between("time", 0, last), plots, str(runner.error) if runner.error else None)
