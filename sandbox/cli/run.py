"""Run a scene without a window."""

import argparse
import contextlib
import json
import logging
import re
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sandbox.cli.common import FAILED, WRONG_CALL, CommandError, add_scene, chosen_scene, whole_number
from sandbox.physics.errors import suggestion
from sandbox.physics.world import warm_up
from sandbox.play.runner import Runner
from sandbox.play.transport import log

LARGEST_PICTURE = 8192


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene(parser)
    parser.add_argument("--steps", metavar="N", type=whole_number, default=600, help="steps to take (default 600)")
    parser.add_argument("--png", metavar="FILE", type=Path, help="save a picture of the last step")
    parser.add_argument(
        "--size", metavar="WxH", type=_size, default=(1280, 720), help="of the picture (default 1280x720)"
    )
    parser.add_argument("--gizmos", metavar="A,B", type=_gizmos, default=[], help="to draw in the picture, or all")
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")


def execute(options: argparse.Namespace) -> None:
    if options.gizmos and not options.png:
        raise CommandError("--gizmos draws into a picture; add --png FILE", WRONG_CALL)
    if options.png:
        from sandbox.render.still import save_still  # Before warming up, so that its kernels are included.
    with _quiet(options.json):
        file = chosen_scene(options)
        warm_up(_show_progress if sys.stderr.isatty() else None)
        runner = Runner(file, values=dict(options.set), seed=options.seed)
        _stop_on_error(runner)
        start = time.perf_counter()
        for step in range(options.steps):
            runner.step()
            _stop_on_error(runner, f" (in step {step + 1})")
        seconds = time.perf_counter() - start
        if options.png:
            try:
                save_still(runner, options.png, options.size, options.gizmos)
            except OSError as error:
                raise CommandError(f"cannot write {options.png}: {error.strerror}", WRONG_CALL) from None
            _stop_on_error(runner)

    result = _result(file.stem, runner, options.steps, seconds)
    line = "{scene}: {steps} steps, {time:.2f} s simulated, {step_ms:.2f} ms a step, {bodies} bodies, hash {hash}"
    print(json.dumps(result) if options.json else line.format(**result))


def _result(name: str, runner: Runner, steps: int, seconds: float) -> dict[str, Any]:
    world = runner.world
    return {
        "scene": name,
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


@contextlib.contextmanager
def _quiet(divert: bool) -> Iterator[None]:
    """The command reports errors itself; and with `divert`, a scene's own prints stay out of the result."""
    silencer = logging.NullHandler()
    log.addHandler(silencer)
    try:
        with contextlib.redirect_stdout(sys.stderr if divert else sys.stdout):
            yield
    finally:
        log.removeHandler(silencer)


def _stop_on_error(runner: Runner, when: str = "") -> None:
    if runner.error:
        raise CommandError(f"{runner.error}{when}", FAILED)


def _show_progress(share: float) -> None:
    line = f"Getting the physics ready [{'#' * int(30 * share):30}] {share:4.0%}"
    print(line if share < 1 else " " * len(line), end="\r", file=sys.stderr, flush=True)


def _size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,9})[xX](\d{1,9})", text)
    if not match or not all(16 <= int(side) <= LARGEST_PICTURE for side in match.groups()):
        raise argparse.ArgumentTypeError(f"must be WIDTHxHEIGHT, each from 16 to {LARGEST_PICTURE}; got {text!r}")
    return int(match[1]), int(match[2])


def _gizmos(text: str) -> list[str]:
    from sandbox.render.gizmos import GIZMOS

    names = list(GIZMOS) if text == "all" else text.lower().replace(",", " ").split()
    for name in names:
        if name not in GIZMOS:
            raise argparse.ArgumentTypeError(f'no gizmo "{name}"{suggestion(name, GIZMOS)}')
    return names
