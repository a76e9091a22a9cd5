"""Arguments and errors that several commands share."""

import argparse
import contextlib
from collections.abc import Iterator
from pathlib import Path

from sandbox.play.loading.catalog import find_scene
from sandbox.play.loading.loader import load_scene
from sandbox.play.scene.errors import SceneError
from sandbox.play.tuning.tuning import Tuning

FAILED, USAGE_ERROR = 1, 2
"""The exit codes for a scene that fails, and for a usage error."""


class CommandError(Exception):
    """An error that ends a command with a message and an exit code, instead of a traceback."""

    def __init__(self, message: object, exit_code: int) -> None:
        super().__init__(str(message))
        self.exit_code = exit_code


@contextlib.contextmanager
def as_command_errors() -> Iterator[None]:
    """Turn a bad argument or a failing scene into a `CommandError` with the right exit code."""
    try:
        yield
    except (TypeError, ValueError, SceneError) as error:
        raise CommandError(error, FAILED if isinstance(error, SceneError) else USAGE_ERROR) from None


def add_folders(parser: argparse.ArgumentParser, name: str) -> None:
    """Add the `--scenes` option, whose folders are stored in the attribute `name`."""
    help_text = "a folder of your own scenes, besides ./scenes; may be repeated"
    parser.add_argument("--scenes", dest=name, metavar="DIR", type=_folder, action="append", default=[], help=help_text)


def add_scene(parser: argparse.ArgumentParser) -> None:
    """Add the arguments that choose and configure a scene: SCENE, `--set` and `--seed`."""
    parser.add_argument("scene", metavar="SCENE", help="a name from `sandbox list`, or the path of a scene file")
    help_text = "set a tunable, or world.gravity, world.dt, world.substeps or world.sleep; may be repeated"
    parser.add_argument("--set", metavar="KEY=VALUE", type=_assignment, action="append", default=[], help=help_text)
    parser.add_argument("--seed", metavar="N", type=whole_number, default=0, help="for the scene's rng (default 0)")


def add_recording(parser: argparse.ArgumentParser) -> None:
    """Add the `--recording` option of a command that makes one run."""
    parser.add_argument("--recording", metavar="FILE", type=Path, help="give the run its seed, values and inputs")


def add_many_runs(parser: argparse.ArgumentParser) -> None:
    """Add the `--steps` and `--recording` options of a command that makes many runs."""
    parser.add_argument("--steps", metavar="N", type=whole_number, help="of each run (default 600, or the recording's)")
    parser.add_argument("--recording", metavar="FILE", type=Path, help="give each run its seed, values and inputs")


def chosen_scene(options: argparse.Namespace) -> Path:
    """Return the scene's file. Also check the values of `--set`, to report a mistake before anything is compiled."""
    with as_command_errors():
        file = find_scene(options.scene, options.folders)
        if options.set:
            Tuning().for_scene(load_scene(file)).with_values(dict(options.set))
    return file


def whole_number(text: str) -> int:
    """Parse an argument as a non-negative integer."""
    if not (text.isascii() and text.isdigit() and len(text) < 19):
        raise argparse.ArgumentTypeError(f"must be a whole number, zero or more; got {text!r}")
    return int(text)


def _folder(text: str) -> Path:
    folder = Path(text).expanduser()
    if not folder.is_dir():
        raise argparse.ArgumentTypeError(f"there is no folder {text!r}")
    return folder


def _assignment(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"must be KEY=VALUE, got {text!r}")
    return key.strip(), value
