"""Write a scene's world as a project for Godot 4, as JSON for another engine, or as a scene file."""

import argparse
import sys
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from sandbox.cli import headless
from sandbox.cli.common import USAGE_ERROR, CommandError, add_recording, add_scene, as_command_errors, whole_number
from sandbox.cli.headless import warn, writing
from sandbox.physics.views import dimensions_of
from sandbox.play.export import document_of, export_json, export_python, with_relative_sprites, write_export
from sandbox.play.files import write_text
from sandbox.play.runner.internals import advance, scene_name
from sandbox.play.runner.runner import Runner
from sandbox.play.scene.camera import framed_region

GODOT_SUFFIXES = (".tscn", ".scn", ".escn", ".tres", ".res", ".gd", ".godot")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene(parser)
    parser.add_argument("--steps", metavar="N", type=whole_number, help="to take first (default 0, or the recording's)")
    add_recording(parser)
    parser.add_argument("--python", action="store_true", help="write a scene that builds this world, not JSON")
    parser.add_argument("-o", "--out", metavar="FILE", type=Path, help="where to write it (default: print it)")
    parser.add_argument("--godot", metavar="DIR", type=Path, help="write a project for Godot 4 into this folder")


def execute(options: argparse.Namespace) -> None:
    """Run the scene for the requested steps, and then write or print its world."""
    out = options.out
    if options.godot and (out or options.python):
        raise CommandError("--godot writes a folder of its own, so it takes neither -o nor --python", USAGE_ERROR)
    if out and out.suffix.lower() in GODOT_SUFFIXES:
        raise CommandError(f"{out} is a name for Godot, which needs a whole project; use --godot DIR", USAGE_ERROR)
    headless.check_writable(out, options.godot and options.godot / "project.godot")
    with headless.quiet(divert=True):
        runner = headless.start(options)
        for step in range(headless.steps_to_take(options, runner, 0)):
            advance(runner)
            headless.stop_on_error(runner, f" (in step {step + 1})")
    if options.recording:
        headless.warn_of_hints(runner)
        headless.warn_of_divergence(runner)
    if options.godot:
        _write_project(runner, options.godot)
        return
    name = out.stem if out else scene_name(runner)
    is_python = options.python or (out and out.suffix.lower() == ".py")
    if dimensions_of(runner.world) == 3 and not is_python:
        _write_3d(runner, out)
        return
    text_of = partial(export_python, name=name, region=framed_region(runner.scene.camera)) if is_python else export_json
    with as_command_errors():
        document = document_of(runner)
        if out:
            with writing(out):
                write_export(out, document, text_of)
        else:
            sys.stdout.write(text_of(with_relative_sprites(document)))
    if out and not is_python and out.suffix.lower() not in ("", ".json"):
        warn(f"{out} holds JSON, whatever its name says; the other formats are --python and --godot")
    _warn_of_omissions(document.left_out)


def _write_3d(runner: Runner, out: Path | None) -> None:
    from sandbox.play.hand_over.solids import export_3d  # The import is late, so that the other commands start sooner.

    with as_command_errors():
        text, left_out = export_3d(runner)
    if out:
        with writing(out):
            write_text(out, text)
    else:
        sys.stdout.write(text)
    _warn_of_omissions(left_out)


def _write_project(runner: Runner, folder: Path) -> None:
    # The imports are late, so that the other commands start sooner.
    from sandbox.play.hand_over.godot import export_godot
    from sandbox.render.base.view import region_of

    with as_command_errors(), writing(folder), headless.quiet(divert=True):
        outcome = export_godot(runner, folder, framed_region(runner.scene.camera) or region_of(runner.world))
    for path in outcome.kept:
        warn(f"kept your edited {path}")
    _warn_of_omissions(outcome.left_out)
    print(f"Wrote {folder / 'project.godot'}. Open it in Godot 4.")


def _warn_of_omissions(left_out: Iterable[str]) -> None:
    for note in left_out:
        warn(f"left out: {note}")
