"""Write a scene's world as JSON for a game engine, or as a scene file."""

import argparse
import sys
from functools import partial
from pathlib import Path

from sandbox.cli.common import add_recording, add_scene, as_command_errors, whole_number
from sandbox.cli.headless import (
    check_writable,
    quiet,
    start,
    steps_to_take,
    stop_on_error,
    warn,
    warn_of_hints,
    writing,
)
from sandbox.play.export import document_of, export_json, export_python, with_relative_sprites, write_export
from sandbox.play.runner.internals import advance, scene_name
from sandbox.play.scene.camera import framed_region


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene(parser)
    parser.add_argument("--steps", metavar="N", type=whole_number, help="to take first (default 0, or the recording's)")
    add_recording(parser)
    parser.add_argument("--python", action="store_true", help="write a scene that builds this world, not JSON")
    parser.add_argument("-o", "--out", metavar="FILE", type=Path, help="where to write it (default: print it)")


def execute(options: argparse.Namespace) -> None:
    """Run the scene for the requested steps, and then write or print its world."""
    out = options.out
    check_writable(out)
    with quiet(divert=True):
        runner = start(options)
        for step in range(steps_to_take(options, runner, 0)):
            advance(runner)
            stop_on_error(runner, f" (in step {step + 1})")
    if options.recording:
        warn_of_hints(runner)
    name = out.stem if out else scene_name(runner)
    is_python = options.python or (out and out.suffix.lower() == ".py")
    text_of = partial(export_python, name=name, region=framed_region(runner.scene.camera)) if is_python else export_json
    with as_command_errors():
        document = document_of(runner)
        if out:
            with writing(out):
                write_export(out, document, text_of)
        else:
            sys.stdout.write(text_of(with_relative_sprites(document)))
    for note in document.left_out:
        warn(f"left out: {note}")
