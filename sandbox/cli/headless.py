"""What the commands share that run a scene without a window."""

import argparse
import contextlib
import logging
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from sandbox.cli.common import FAILED, WRONG_CALL, CommandError, chosen_scene
from sandbox.physics.world_base import warm_up
from sandbox.play.runner.runner import Runner
from sandbox.play.runner.time_control import log
from sandbox.play.scene.catalog import dimensions_in


@contextlib.contextmanager
def progress_bar(title: str, shown: bool = True) -> Iterator[Callable[[float], object]]:
    """Yields a function that takes the share that is done. A job of under half a second shows nothing."""
    if not shown:
        yield lambda fraction: None
        return
    from tqdm import tqdm  # Only now, as most runs show none.

    layout = "{desc} {percentage:3.0f}%|{bar:30}| {elapsed}, {remaining} to go"
    with tqdm(total=1.0, desc=title, bar_format=layout, leave=False, delay=0.5) as bar:
        yield lambda fraction: bar.update(min(fraction, 1.0) - bar.n)


def get_ready(scene: Path) -> None:
    with progress_bar("Getting the physics ready", sys.stderr.isatty()) as progress:
        warm_up(progress, dimensions=dimensions_in(scene))


@contextlib.contextmanager
def quiet(divert: bool = False) -> Iterator[None]:
    """The command reports errors itself; and with `divert`, a scene's own prints stay out of the result."""
    silencer = logging.NullHandler()
    log.addHandler(silencer)
    try:
        with contextlib.redirect_stdout(sys.stderr if divert else sys.stdout):
            yield
    finally:
        log.removeHandler(silencer)


def start(options: argparse.Namespace) -> Runner:
    file = chosen_scene(options)
    get_ready(file)
    runner = Runner(file, values=dict(options.set), seed=options.seed)
    stop_on_error(runner)
    return runner


def stop_on_error(runner: Runner, when: str = "") -> None:
    if runner.error:
        raise CommandError(f"{runner.error}{when}", FAILED)


def tell(note: str) -> None:
    print(f"sandbox: {note}", file=sys.stderr)


@contextlib.contextmanager
def writing(file: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CommandError(f"cannot write {file}: {error.strerror}", WRONG_CALL) from None


def check_writable(*files: Path | None) -> None:
    """Before a long run, and not after it."""
    given = [file for file in files if file]
    for file in given:
        if file.suffix.lower() in (".py", ".toml") and file.exists():
            raise CommandError(f"{file} exists already, and is never overwritten; choose another name", WRONG_CALL)
        if [other.resolve() for other in given].count(file.resolve()) > 1:
            raise CommandError(f"{file} is named for two outputs; give each its own", WRONG_CALL)
        folder = next(parent for parent in file.resolve().parents if parent.exists())
        if file.is_dir() or not folder.is_dir():
            cause = "it is a folder" if file.is_dir() else f"{folder} is not a folder"
            raise CommandError(f"cannot write {file}: {cause}", WRONG_CALL)
