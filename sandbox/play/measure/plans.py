"""The plan that all the runs of a sweep or a fit share, and how those runs are made, here or by workers."""

import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, as_completed
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

from sandbox.physics.base import checks
from sandbox.physics.world_base import warm_up
from sandbox.play.history.recording import Recording, read_recording
from sandbox.play.history.timeline import Timeline
from sandbox.play.loading.catalog import resolve_scene
from sandbox.play.loading.loader import file_of, load_scene, program_of
from sandbox.play.measure.scene_files import SceneFiles, files_of
from sandbox.play.runner.internals import advance, play_back, time_control_of
from sandbox.play.runner.replays import replace_tuning_file
from sandbox.play.runner.runner import Runner
from sandbox.play.scene.scene import Scene
from sandbox.play.tuning.tuning import Tuning, TuningSource

T = TypeVar("T")

DEFAULT_STEPS = 600


class Client(Protocol):
    """An object that provides an executor, as a Dask `Client` does."""

    def get_executor(self) -> Executor: ...


class Plan(NamedTuple):
    """Everything that a worker needs for a run, except the values that vary."""

    scene: SceneFiles | type[Scene]
    tuning: Tuning  # The scene's tunables, with the values of its tuning file as the caller read them.
    values: dict[str, Any]  # The values that the caller has set for every run.
    seed: int
    steps: int
    recording: Recording | None
    nonce: str  # Dask reuses the result of an earlier task that had equal arguments, so no two plans are equal.

    @property
    def present_values(self) -> dict[str, Any]:
        """The values with which a run starts if nothing is varied."""
        tuning = self.tuning
        if self.recording:
            tuning = Tuning(tuning.tunables, dimensions=tuning.dimensions).with_unsaved(self.recording.log.values)
        return tuning.values | self.values


def make_plan(
    scene: str | Path | type[Scene],
    steps: int | None,
    values: Mapping[str, Any] | None,
    seed: int,
    recording: str | Path | None,
) -> Plan:
    """Check the arguments that `sweep` and `fit` have in common, read the files that they name, and return a plan."""
    source = resolve_scene(scene)
    scene_type = load_scene(source) if isinstance(source, Path) else source
    tuning, program = Tuning().for_scene(scene_type), program_of(scene_type)
    if file := source if isinstance(source, Path) else file_of(source):
        tuning = tuning.with_file(TuningSource(file).read())
    recorded = None if recording is None else read_recording(Path(recording))
    steps = (recorded.log.end if recorded else DEFAULT_STEPS) if steps is None else steps
    fixed = {tuning.name_for(name): tuning.check(name, value) for name, value in (values or {}).items()}
    seed, steps = checks.integer("seed", seed, 0, 2**63 - 1), checks.integer("steps", steps, 0, 2**63 - 1)
    return Plan(files_of(program) if program else scene_type, tuning, fixed, seed, steps, recorded, uuid.uuid4().hex)


def runner_for(plan: Plan, varied: Mapping[str, Any]) -> Runner:
    """Return a runner at step 0 of one run of a plan. Every worker gets its runner here."""
    overrides = plan.values | {plan.tuning.name_for(name): value for name, value in varied.items()}
    values = plan.tuning.values | overrides
    runner = Runner(
        plan.scene.load() if isinstance(plan.scene, SceneFiles) else plan.scene, values=values, seed=plan.seed
    )
    replace_tuning_file(runner, values, plan.tuning.error)
    if plan.recording and not runner.error:
        play_back(runner, plan.recording, overrides)
    return runner


def play(runner: Runner, steps: int) -> Iterator[Timeline]:
    """Yield a runner's timeline at step 0 and after each step. Stop early if the scene fails or asks to restart."""
    timeline = time_control_of(runner).timeline
    for step in range(steps + 1):
        if step:
            advance(runner)
        yield timeline
        if runner.error or time_control_of(runner).timeline is not timeline or timeline.restart_asked:
            return


def executor_of(given: Executor | Client | None) -> Executor | None:
    """Check the argument `executor`, and return it as an executor."""
    if hasattr(given, "get_executor"):
        return given.get_executor()  # type: ignore[union-attr]
    if given is not None and not hasattr(given, "submit"):
        raise TypeError(f"executor must be a concurrent.futures executor or a Dask Client, got {checks.shown(given)}")
    return given


def run_all(
    task: Callable[[Plan, dict[str, Any]], T],
    plan: Plan,
    points: Sequence[dict[str, Any]],
    executor: Executor | None,
    on_done: Callable[[int], object],
) -> list[T]:
    """Call `task` with each set of values, and return the results in order. `on_done` gets the count after each."""
    warm_up(dimensions=plan.tuning.dimensions)  # Compile the engine once, before the workers all try to.
    if executor is None:
        results = []
        for point in points:
            results.append(task(plan, point))
            on_done(len(results))
        return results
    futures = [executor.submit(task, plan, point) for point in points]
    try:
        for done, future in enumerate(as_completed(futures), 1):
            future.result()
            on_done(done)
    finally:
        for future in futures:
            future.cancel()
    return [future.result() for future in futures]
