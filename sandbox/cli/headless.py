"""Helpers for the commands that run a scene without a window."""

import argparse
import contextlib
import logging
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from sandbox.cli.common import FAILED, USAGE_ERROR, CommandError, as_command_errors, chosen_scene
from sandbox.physics.world_base import warm_up
from sandbox.play.history.recording import read_recording
from sandbox.play.loading.catalog import dimensions_in
from sandbox.play.runner.internals import play_back, time_control_of
from sandbox.play.runner.runner import Runner
from sandbox.play.runner.time_control import log


@contextlib.contextmanager
def progress_bar(title: str, shown: bool = True) -> Iterator[Callable[[float], object]]:
    """Show a progress bar, and yield a function that takes the fraction done. The bar appears after half a second."""
    if not shown:
        yield lambda fraction: None
        return
    from tqdm import tqdm  # The import is late, because most runs show no progress bar.

    layout = "{desc} {percentage:3.0f}%|{bar:30}| {elapsed}, {remaining} to go"
    with tqdm(total=1.0, desc=title, bar_format=layout, leave=False, delay=0.5) as bar:
        yield lambda fraction: bar.update(min(fraction, 1.0) - bar.n)


def prepare_kernels(scene: Path) -> None:
    """Compile or load the kernels that a scene needs, with a progress bar if stderr is a terminal."""
    with progress_bar("Getting the physics ready", sys.stderr.isatty()) as progress:
        warm_up(progress, dimensions=dimensions_in(scene))


@contextlib.contextmanager
def quiet(divert: bool = False) -> Iterator[None]:
    """Keep the runner's log off stderr, because the command reports errors itself.

    With `divert`, also send what the scene prints to stderr, so that stdout holds only the command's result.
    """
    silencer = logging.NullHandler()
    log.addHandler(silencer)
    try:
        with contextlib.redirect_stdout(sys.stderr if divert else sys.stdout):
            yield
    finally:
        log.removeHandler(silencer)


def start(options: argparse.Namespace) -> Runner:
    """Return a runner for the scene that the options name. Raise `CommandError` if the scene fails to build.

    With `--recording`, the runner is at the recording's first step, and `--set` replaces recorded values.
    """
    file = chosen_scene(options)
    with as_command_errors():
        recording = options.recording and read_recording(options.recording)
    prepare_kernels(file)
    runner = Runner(file, values=dict(options.set), seed=options.seed)
    if recording:
        if recording.scene.lower() != file.stem.lower():
            warn(f"{options.recording.name} is a recording of {recording.scene!r}, and is played on {file.stem!r}")
        play_back(runner, recording, dict(options.set))
    stop_on_error(runner)
    return runner


def steps_to_take(options: argparse.Namespace, runner: Runner, default: int) -> int:
    """Return the number of steps from `--steps`, or else the length of the recording, or else a default."""
    return int(options.steps) if options.steps is not None else runner.end if options.recording else default


def warn_of_hints(runner: Runner) -> None:
    """Print each hint with its name, except for the hint that a replay has diverged."""
    control = time_control_of(runner)
    for hint in control.hints.values():
        if hint.text != control.divergence:
            warn(f"hint: {hint}")


def warn_of_divergence(runner: Runner) -> None:
    """Say so if the run has parted from its recording."""
    if divergence := time_control_of(runner).divergence:
        warn(divergence)


def stop_on_error(runner: Runner, when: str = "") -> None:
    """Raise `CommandError` if the scene has failed. `when` is appended to the message."""
    if runner.error:
        raise CommandError(f"{runner.error}{when}", FAILED)


def warn(note: str) -> None:
    """Print a note for the user on stderr."""
    print(f"sandbox: {note}", file=sys.stderr)


@contextlib.contextmanager
def writing(file: Path) -> Iterator[None]:
    """Turn an `OSError` in the `with` block into a `CommandError` that names the file being written."""
    try:
        yield
    except OSError as error:
        raise CommandError(f"cannot write {file}: {error.strerror}", USAGE_ERROR) from None


def check_writable(*files: Path | None) -> None:
    """Raise `CommandError` if an output path is unusable, so that the user finds out before a long run."""
    given = [file for file in files if file]
    for file in given:
        if file.suffix.lower() in (".py", ".toml") and file.exists():
            raise CommandError(f"{file} exists already, and is never overwritten; choose another name", USAGE_ERROR)
        if [other.resolve() for other in given].count(file.resolve()) > 1:
            raise CommandError(f"{file} is named for two outputs; give each its own", USAGE_ERROR)
        folder = next(parent for parent in file.resolve().parents if parent.exists())
        if file.is_dir() or not folder.is_dir():
            cause = "it is a folder" if file.is_dir() else f"{folder} is not a folder"
            raise CommandError(f"cannot write {file}: {cause}", USAGE_ERROR)
