"""Parameter sweeps, which run one scene for each combination of some values."""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sandbox.physics.base import checks
from sandbox.physics.base.checks import Floats
from sandbox.play.history.hints import total_energy
from sandbox.play.measure.plans import Client, Plan, executor_of, make_plan, play, run_all, runner_for
from sandbox.play.measure.probes import ENERGY
from sandbox.play.scene.scene import Scene
from sandbox.play.tuning.tuning import Tuning

MAX_TRIALS = 100_000


class Trial(NamedTuple):
    """The result of one run of a `sweep`."""

    values: dict[str, Any]
    """This run's value for each name that the sweep varies."""
    times: Floats
    """The simulated time at each step from step 0, in seconds."""
    plots: dict[str, Floats]
    """The scene's curves by name, with a value or NaN for each of `times`. If it plots nothing, this has its energy."""
    error: str | None
    """The message of the error that ended the run early, or None."""


def sweep(
    scene: str | Path | type[Scene],
    vary: Mapping[str, Iterable[Any]],
    *,
    steps: int | None = None,
    values: Mapping[str, Any] | None = None,
    seed: int = 0,
    recording: str | Path | None = None,
    executor: Executor | Client | None = None,
    progress: Callable[[float], object] | None = None,
) -> list[Trial]:
    """Run a scene once for each combination of some values, and return a `Trial` for each run.

    `scene` is a scene's name, path or class. `vary` maps each name to the values to try, and its last name changes
    fastest. `values` sets other tunables and world settings for every run, and `seed` seeds the scene's `rng`.

    Each run takes `steps` steps, 600 by default, and ends early if the scene calls `restart`. With a `recording` file,
    every run gets the recording's seed, values and input, and `steps` defaults to the recording's length.

    To run in parallel, pass any `concurrent.futures` executor or a Dask `Client` as `executor`. Without one, the runs
    happen one after another. `progress` is called after each run with the fraction of the runs that are done.
    """
    plan, report = make_plan(scene, steps, values, seed, recording), progress or (lambda fraction: None)
    grid = _grid(plan.tuning, vary)
    return run_all(_run_trial, plan, grid, executor_of(executor), lambda done: report(done / len(grid)))


def summary(curve: Floats) -> tuple[float, float, float, float]:
    """Return the last, minimum, maximum and mean of a curve's finite values. All are NaN if it has none."""
    known = curve[np.isfinite(curve)] if np.isfinite(curve).any() else np.array([math.nan])
    return float(known[-1]), float(known.min()), float(known.max()), float(known.mean())


def plot_names(trials: Iterable[Trial]) -> list[str]:
    """Return the names of the plots of all the trials, in the order in which they first appear."""
    return list(dict.fromkeys(name for trial in trials for name in trial.plots))


def _grid(tuning: Tuning, vary: Mapping[str, Iterable[Any]]) -> list[dict[str, Any]]:
    """Check the values in `vary`, and return every combination of them."""
    if not isinstance(vary, Mapping) or not vary:
        raise TypeError(f'vary must give names their values, such as {{"mass": [1, 2]}}; got {checks.shown(vary)}')
    axes = []
    for name, values in vary.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise TypeError(f'vary["{name}"] must be a list of values, got {checks.shown(values)}')
        axes.append([tuning.check(name, value) for value in itertools.islice(values, MAX_TRIALS + 1)])
    checks.integer("the number of runs", math.prod(map(len, axes)), 1, MAX_TRIALS)
    return [dict(zip(vary, point, strict=True)) for point in itertools.product(*axes)]


def _run_trial(plan: Plan, varied: dict[str, Any]) -> Trial:
    """Run the scene once with one combination of values, and return the result."""
    runner, energies = runner_for(plan, varied), dict[int, float]()
    for timeline in play(runner, plan.steps):
        if not timeline.plots.names:
            energies[timeline.run.steps] = total_energy(timeline.run.world)
    last = timeline.run.steps
    plots = {name: timeline.plots.between(name, 0, last) for name in timeline.plots.names}
    plots = plots or {ENERGY: np.array([energies[step] for step in range(last + 1)])}
    return Trial(varied, timeline.times.between("time", 0, last), plots, str(runner.error) if runner.error else None)
