"""Check that a recording still plays as it did, or watch it."""

import argparse
import sys
from pathlib import Path

from sandbox.cli.common import FAILED, USAGE_ERROR, CommandError, as_command_errors
from sandbox.cli.headless import prepare_kernels, progress_bar, quiet, stop_on_error, warn_of_hints
from sandbox.cli.play import show
from sandbox.play.history.recording import read_recording
from sandbox.play.loading.catalog import find_scene, match_case, scene_files
from sandbox.play.runner.internals import play_back, time_control_of
from sandbox.play.runner.runner import Runner


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="a recording, from F5 in the app")
    parser.add_argument("--show", action="store_true", help="play it in the window")
    parser.add_argument("--scene", metavar="SCENE", help="a name or path, in place of the scene that it names")


def execute(options: argparse.Namespace) -> None:
    """Replay a recording, and fail if the run diverges from it. With `--show`, play it in the window instead."""
    with as_command_errors():
        recording, files = read_recording(options.file), scene_files(options.folders)
        # A recording's scene is looked up only in the scene folders, so a recording cannot run any other file.
        named = files.get(match_case(recording.scene, files))
        file = find_scene(options.scene, options.folders) if options.scene else named
    if file is None:
        advice = "which is not in the scene folders; say where it is with --scene FILE or --scenes DIR"
        raise CommandError(f"{options.file.name} is of the scene {recording.scene!r}, {advice}", USAGE_ERROR)
    if options.show:
        show(options.folders, file, recording=recording)
        return

    prepare_kernels(file)
    with quiet(), progress_bar("Replaying", sys.stderr.isatty()) as progress:
        time_control = time_control_of(runner := Runner(file))
        play_back(runner, recording)
        stop_on_error(runner)
        # A recording from another version is expected to diverge, so the rest of its input is played anyway.
        while runner.steps < runner.end and (runner.parted is None or time_control.is_from_other_version):
            step = runner.steps + 1
            runner.seek(step)
            after = f", after {time_control.divergence}" if time_control.divergence else ""
            stop_on_error(runner, f" (in step {step}{after})")
            progress(step / max(runner.end, 1))
    warn_of_hints(runner)
    if time_control.divergence:
        if time_control.is_from_other_version:
            print(f"{options.file.name}: played all {runner.end} steps of {file.stem}")
        raise CommandError(f"{options.file.name}: {time_control.divergence}", FAILED)
    print(f"{options.file.name}: all {runner.end} steps of {file.stem} match, hash {runner.world.state_hash()}")
