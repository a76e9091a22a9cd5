"""Tuning backwards, which finds the values that give an outcome by running a scene again and again."""

import pickle
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

import numpy as np

from sandbox.physics.base import checks
from sandbox.physics.base.checks import Floats
from sandbox.physics.base.errors import RemovedError, suggestion
from sandbox.play.history.timeline import Timeline
from sandbox.play.measure.plans import Client, Plan, executor_of, make_plan, play, run_all, runner_for
from sandbox.play.measure.search import Fit, Search
from sandbox.play.scene.errors import SceneError
from sandbox.play.scene.scene import Scene
from sandbox.play.scene.tunables import WORLD_SETTINGS, Tunable
from sandbox.play.tuning.tuning import Tuning

TOLERANCE, RUNS = 0.02, 100
"""The defaults of `fit` for the largest miss that counts as none, and for the maximum number of runs."""


class NoMissError(ValueError):
    """The error for a run whose outcome cannot be measured. The search goes on with other values."""


def fit(
    scene: str | Path | type[Scene],
    vary: Iterable[str],
    miss: Callable[[Any], Any],
    *,
    steps: int | None = None,
    values: Mapping[str, Any] | None = None,
    seed: int = 0,
    recording: str | Path | None = None,
    tolerance: float = TOLERANCE,
    runs: int = RUNS,
    executor: Executor | Client | None = None,
    progress: Callable[[float], object] | None = None,
) -> Fit:
    """Look for values of the tunables named in `vary` for which `miss(scene)` is zero after the last step.

    `miss` gives a number or a vector. The search starts from the present values, and stays within the tunables' ranges.
    It ends when the size of the miss is at most `tolerance`, or after `runs` runs. It returns the best values it saw.

    `scene`, `steps`, `values`, `seed`, `recording` and `executor` are as for `sweep`. `progress` is called after each
    run with the fraction of `runs` that is used, and with 1 at the end.

    The search avoids values with which the scene fails, or with which `miss` is not finite or uses a removed body. If
    that leaves no values, the first such error is raised. Any other exception from `miss` is raised at once.
    """
    if not callable(miss):
        raise TypeError(f"miss must be a function that takes the scene, got {checks.shown(miss)}")
    plan = make_plan(scene, steps, values, seed, recording)
    return fit_plan(plan, vary, lambda timeline: miss(timeline.run.scene), tolerance, runs, executor, progress)


def fit_plan(
    plan: Plan,
    vary: Iterable[str],
    miss: Callable[[Timeline], Any],
    tolerance: float,
    runs: int,
    executor: Executor | Client | None = None,
    progress: Callable[[float], object] | None = None,
) -> Fit:
    """Do the work of `fit`, with a `miss` that is given the whole timeline of a run, and so can read its plots."""
    tolerance = checks.number("tolerance", tolerance, checks.Range(0, checks.ANY.high))
    runs = checks.integer("runs", runs, 1, 100_000)
    search = Search(_tunables(plan.tuning, vary), plan.present_values, tolerance, runs)
    task, pool, report = _Measurement(miss), executor_of(executor), progress or (lambda fraction: None)
    if plan.tuning.error:
        raise plan.tuning.error
    errors = []
    while points := search.ask():
        outcomes = run_all(task, plan, points, pool, lambda done: report((search.runs + done) / runs))
        for point, outcome in zip(points, outcomes, strict=True):
            search.tell(point, None if isinstance(outcome, Exception) else outcome)
            errors += [outcome] if isinstance(outcome, Exception) else []
    if search.best is None:
        raise errors[0]
    report(1.0)
    return search.best


def _tunables(tuning: Tuning, vary: Iterable[str]) -> dict[str, Tunable]:
    """Check the names in `vary`, and return their tunables."""
    listed = [vary] if isinstance(vary, str) else list(vary) if isinstance(vary, Iterable) else []
    if isinstance(vary, Mapping) or not listed or not all(isinstance(name, str) for name in listed):
        raise TypeError(f'vary must list the names of tunables, such as ["mass"]; got {checks.shown(vary)}')
    names = [tuning.name_for(name) for name in listed]
    for name in names:
        if name in WORLD_SETTINGS:
            raise ValueError(f"{name} is a world setting; to vary it, declare a tunable and assign it in tune()")
        if name not in tuning.tunables:
            raise ValueError(f'no tunable "{name}"{suggestion(name, tuning.tunables)}')
        if names.count(name) > 1:
            raise ValueError(f'vary names "{name}" twice')
    return {name: tuning.tunables[name] for name in names}


class _Measurement:
    """The task of one run of a fit. It can be sent to another process even if `miss` is a lambda."""

    def __init__(self, miss: Callable[[Timeline], Any]) -> None:
        self._miss = miss

    def __getstate__(self) -> bytes:
        import cloudpickle  # type: ignore[import-untyped]

        return bytes(cloudpickle.dumps(self._miss))

    def __setstate__(self, state: bytes) -> None:
        self._miss = pickle.loads(state)

    def __call__(self, plan: Plan, varied: dict[str, Any]) -> Floats | SceneError | NoMissError:
        """Run the scene with some values, and return the miss, or the reason why the run has none."""
        runner = runner_for(plan, varied)
        *_, timeline = play(runner, plan.steps)
        try:
            return runner.error or _as_vector(self._miss(timeline))
        except RemovedError as error:
            return NoMissError(f"miss cannot be measured in any run: {error}")
        except NoMissError as error:
            return error


def _as_vector(miss: Any) -> Floats:
    """Check what `miss` has returned, and return it as a flat array."""
    try:
        vector = np.ravel(miss)
    except ValueError:  # The parts have different lengths.
        vector = np.zeros(0)
    if vector.dtype.kind not in "iuf" or not vector.size:
        raise TypeError(f"miss must give a number or a vector that is zero at the goal, got {checks.shown(miss)}")
    if not np.isfinite(vector).all():
        raise NoMissError(f"miss is not finite in any run; with the present values it is {checks.shown(miss)}")
    return vector.astype(float)
