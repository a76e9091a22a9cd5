"""Runners that try out values for a sweep or a fit, apart from the user's own run."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sandbox.play.history.log import Log
from sandbox.play.runner.runner import Runner
from sandbox.play.scene.errors import SceneError
from sandbox.play.scene.scene import Scene


def replace_tuning_file(runner: Runner, values: Mapping[str, Any], error: SceneError | None) -> None:
    """Give a new runner the values and the error of a tuning file that was read elsewhere, in place of its own."""
    tuning = replace(runner._tuning, saved=dict(values), unsaved={}, error=error)
    if runner._scene_type and tuning.values != runner._tuning.values:
        runner._apply(tuning, afresh=True)
    runner._tuning = tuning


def replay_of(scene_type: type[Scene], log: Log, mark: int, reused: Runner | None = None) -> Runner:
    """Return a runner at step 0 of a log, which it may change. It goes back to the step `mark` quickly.

    Passing a runner of the same class as `reused` spares one `build`. If `build` fails, the runner's `error` is set.
    """
    runner = reused or Runner(scene_type)
    runner._tuning = replace(runner._tuning, error=None)
    if runner._time.start(scene_type, log):
        runner._time.timeline.mark = mark
    return runner
