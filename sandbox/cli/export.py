"""Write a scene's world as JSON for a game engine, or as a scene file."""

import argparse
import sys
from pathlib import Path

from sandbox.cli.common import USAGE_ERROR, CommandError, add_recording, add_scene, whole_number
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
from sandbox.play.export import document_of, export_json, export_python
from sandbox.play.files import write_text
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
    try:
        document = document_of(runner)
        text = export_python(document, name, framed_region(runner.scene.camera)) if is_python else export_json(document)
    except ValueError as error:
        raise CommandError(error, USAGE_ERROR) from None
    for note in document.left_out:
        warn(f"left out: {note}")
    if out:
        with writing(out):
            write_text(out, text)
    else:
        sys.stdout.write(text)
