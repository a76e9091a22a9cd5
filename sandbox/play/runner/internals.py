"""Access to the private parts of a `Runner`, for the layers above. Nothing here is part of the public interface."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from sandbox.play.history.recording import Recording
from sandbox.play.loading.level_file import LevelFile
from sandbox.play.runner.runner import Runner
from sandbox.play.runner.time_control import TimeControl
from sandbox.play.scene.scene import Scene
from sandbox.play.tuning.tuning import Tuning


def time_control_of(runner: Runner) -> TimeControl:
    return runner._time


def scene_name(runner: Runner) -> str:
    """Return the stem of the scene's file, or the name of its class if the runner was given a class."""
    return runner._name


def tuning_of(runner: Runner) -> Tuning:
    """Return the values that the user has asked for. During a replay, the run may still have other values."""
    return runner._tuning


def tuning_path(runner: Runner) -> Path | None:
    return runner._source.path if runner._source else None


def reset_tuning(runner: Runner) -> None:
    """Go back to the values in the tuning file."""
    runner._apply(replace(runner._tuning, unsaved={}))


def restart_with(runner: Runner, seed: int, values: Mapping[str, Any]) -> None:
    """Restart a scene that has loaded, with a new seed, an empty `saved`, and some of its values changed."""
    runner._seed = seed
    runner._apply(runner._tuning.with_values(values), afresh=True)


def advance(runner: Runner) -> None:
    """Replay the next recorded step, or take a new step with no input if none is left."""
    if runner.steps < runner.end:
        runner.seek(runner.steps + 1)
    else:
        runner.step()


def play_back(runner: Runner, recording: Recording, overrides: Mapping[str, Any] | None = None) -> None:
    """Load a recording that has already been read. The values in `overrides` replace the recorded values."""
    runner._play_back(recording, overrides)


def level_of(runner: Runner) -> LevelFile:
    """Return the level of a runner that was given a scene's name or path."""
    assert runner._level is not None
    return runner._level


def apply_level(runner: Runner) -> None:
    """Restart the scene if its level has been edited. With What if on, the input is replayed over the new level."""
    runner._apply_level()


def loaded_scene(runner: Runner) -> type[Scene] | None:
    """Return the class of the last version of the scene whose file loaded, or None if none has."""
    return runner._scene_type
