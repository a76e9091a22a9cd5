"""Run a scene without a window."""

import argparse
import contextlib
import json
import re
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from sandbox.cli import headless
from sandbox.cli.common import USAGE_ERROR, CommandError, add_recording, add_scene, whole_number
from sandbox.cli.headless import warn, writing
from sandbox.physics.base.errors import suggestion
from sandbox.play.files import write_csv
from sandbox.play.measure.plans import DEFAULT_STEPS
from sandbox.play.measure.sheet import MAX_BODIES, Sheet
from sandbox.play.runner.internals import advance, scene_name
from sandbox.play.runner.runner import Runner
from sandbox.render.screenshots import MAX_SIDE, MIN_SIDE

Observer = Callable[[Runner], None]
"""A function that is called with the runner before the first step, and after every step."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene(parser)
    parser.add_argument("--steps", metavar="N", type=whole_number, help="to take (default 600, or the recording's)")
    add_recording(parser)
    parser.add_argument("--png", metavar="FILE", type=Path, help="save a picture of the last step")
    parser.add_argument("--video", metavar="FILE", type=_video, help="save the run as a .gif or an .mp4")
    parser.add_argument("--size", metavar="WxH", type=_size, help="of those (default 1280x720; a GIF 800x450)")
    parser.add_argument("--gizmos", metavar="A,B", type=_gizmos, default=[], help="to draw in those, or all")
    parser.add_argument("--csv", metavar="FILE", type=Path, help="save a row for each step: plots, and every body")
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")


def execute(options: argparse.Namespace) -> None:
    """Run the scene, write the requested files, and print a summary of the run."""
    if options.gizmos and not (options.png or options.video):
        raise CommandError("--gizmos draws into a picture; add --png FILE or --video FILE", USAGE_ERROR)
    headless.check_writable(options.png, options.video, options.csv)
    if options.png or options.video:
        # This import comes before the warm-up, which then includes the renderer's kernels.
        from sandbox.render.still import OffscreenRenderer, save_png
    with headless.quiet(divert=options.json), contextlib.ExitStack() as stack:
        runner, seconds = headless.start(options), 0.0
        steps = headless.steps_to_take(options, runner, DEFAULT_STEPS)
        observers = [stack.enter_context(_csv_observer(options.csv))] if options.csv else []
        observers += [stack.enter_context(_video_observer(options))] if options.video else []
        progress = stack.enter_context(headless.progress_bar("Running", sys.stderr.isatty()))
        for step in range(steps + 1):
            if step:
                before = time.perf_counter()
                advance(runner)
                seconds += time.perf_counter() - before
                progress(step / steps)
            for observe in observers if not runner.error else ():
                observe(runner)
            headless.stop_on_error(runner, f" (in step {step})")
        if options.png:
            with writing(options.png):
                save_png(OffscreenRenderer(options.size or (1280, 720), options.gizmos).shoot(runner), options.png)
            headless.stop_on_error(runner)

    if runner.steps < steps:
        warn(f"the scene last restarted itself at step {steps - runner.steps}, and its time counts from there")
    headless.warn_of_hints(runner)
    headless.warn_of_divergence(runner)
    result = _result(runner, steps, seconds)
    line = "{scene}: {steps} steps, {time:.2f} s simulated, {step_ms:.2f} ms a step, {bodies} bodies, hash {hash}"
    print(json.dumps(result) if options.json else line.format(**result))


@contextlib.contextmanager
def _csv_observer(file: Path) -> Iterator[Observer]:
    """Yield an observer that collects a row for each step, and write the rows as CSV when the block ends."""
    with writing(file), Sheet() as sheet:
        yield sheet.add
        write_csv(file, sheet.rows())
    if not sheet.is_complete:
        warn(f"{file} has columns for {MAX_BODIES:,} bodies only: those with an attribute of their own, and the oldest")


@contextlib.contextmanager
def _video_observer(options: argparse.Namespace) -> Iterator[Observer]:
    """Yield an observer that adds each video frame as it falls due, and finish the video when the block ends."""
    from sandbox.render.still import OffscreenRenderer
    from sandbox.render.video import Video

    size = options.size or ((800, 450) if options.video.suffix.lower() == ".gif" else (1280, 720))
    renderer, video, clock = OffscreenRenderer(size, options.gizmos), Video(options.video, size), 0.0

    def add_frames(runner: Runner) -> None:
        nonlocal clock
        clock += runner.world.dt if video.seconds else 0.0
        while video.seconds <= clock + 1e-9:
            video.add(renderer.shoot(runner, min(1 - (clock - video.seconds) / runner.world.dt, 1.0)))

    with writing(options.video):
        try:
            yield add_frames
            video.finish()
        finally:
            video.abandon()


def _result(runner: Runner, steps: int, seconds: float) -> dict[str, Any]:
    """Return the summary of a run, as `--json` prints it. `seconds` is the real time that the steps took."""
    world = runner.world
    return {
        "scene": scene_name(runner),
        "steps": steps,
        "time": world.time,
        "step_ms": 1e3 * seconds / max(steps, 1),
        "bodies": len(world.bodies),
        "joints": len(world.joints),
        "contacts": len(world.contacts.points),
        "energy": world.energy(),
        "hash": world.state_hash(),
        "values": runner.values,
    }


def _video(text: str) -> Path:
    from sandbox.render.video import check_video

    try:
        check_video(Path(text))
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return Path(text)


def _size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,9})[xX](\d{1,9})", text)
    if not match or not all(MIN_SIDE <= int(side) <= MAX_SIDE for side in match.groups()):
        raise argparse.ArgumentTypeError(f"must be WIDTHxHEIGHT, each from {MIN_SIDE} to {MAX_SIDE}; got {text!r}")
    return int(match[1]), int(match[2])


def _gizmos(text: str) -> list[str]:
    from sandbox.render.gizmos import GIZMOS

    names = list(GIZMOS) if text == "all" else text.lower().replace(",", " ").split()
    for name in names:
        if name not in GIZMOS:
            raise argparse.ArgumentTypeError(f'no gizmo "{name}"{suggestion(name, GIZMOS)}')
    return names
