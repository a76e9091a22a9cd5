"""Run a scene over a grid of values, and write a table and a picture of what it plots."""

import argparse
import logging
import multiprocessing
import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from sandbox.cli.common import (
    FAILED,
    CommandError,
    add_many_runs,
    add_scene,
    as_command_errors,
    chosen_scene,
    whole_number,
)
from sandbox.cli.headless import check_writable, prepare_kernels, progress_bar, warn, writing
from sandbox.jit import usable_cores
from sandbox.physics.base import checks
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.base.vec3 import Vec3
from sandbox.play.files import write_csv
from sandbox.play.loading.catalog import title_of
from sandbox.play.loading.loader import load_scene
from sandbox.play.measure.sweeps import MAX_TRIALS, Trial, plot_names, summary, sweep
from sandbox.play.runner.time_control import log
from sandbox.play.tuning.tuning import Tuning

VECTOR_SETTING = "world.gravity"
"""The one setting whose values are vectors. They contain commas, so semicolons separate them in a list."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene(parser)
    help_text = "evenly spaced values, or KEY=A,B,C for a list; repeat it for a grid"
    parser.add_argument("--vary", metavar="KEY=LOW:HIGH:COUNT", action="append", required=True, help=help_text)
    add_many_runs(parser)
    parser.add_argument("--csv", metavar="FILE", type=Path, help="a row for each run (default SCENE-sweep.csv)")
    parser.add_argument("--png", metavar="FILE", type=Path, help="the picture (default: beside the table)")
    parser.add_argument("--jobs", metavar="N", type=whole_number, default=0, help="processes (default: one a core)")


def execute(options: argparse.Namespace) -> None:
    """Run the sweep, and write its table and picture. Fail afterwards if any run failed."""
    file = chosen_scene(options)
    table = options.csv or Path(f"{file.stem}-sweep.csv")
    picture = options.png or table.with_name(f"{table.stem}.png")
    check_writable(table, picture)
    try:
        with as_command_errors():
            trials = _run(file, _axes(options.vary, Tuning().for_scene(load_scene(file))), options)
    except BrokenExecutor:
        raise CommandError("a process died while it ran the scene; it may have run out of memory", FAILED) from None

    from sandbox.render.still import save_png  # The imports are late, so that the other commands do not load pygame.
    from sandbox.render.sweep_picture import draw_sweep

    with writing(table):
        write_csv(table, _rows(trials))
    with writing(picture):
        save_png(draw_sweep(title_of(file.stem), trials), picture)
    print(f"{file.stem}: {len(trials)} runs, written to {table} and {picture}")
    if failed := [trial for trial in trials if trial.error]:
        warn(f"{len(failed)} of them failed; the first, with {failed[0].values}:")
        raise CommandError(failed[0].error, FAILED)


def _run(file: Path, vary: dict[str, list[Any]], options: argparse.Namespace) -> list[Trial]:
    """Run a trial for each combination of values, in a pool of processes. Windows allows at most 61 workers."""
    prepare_kernels(file)
    jobs, context = min(options.jobs or usable_cores(), 61), multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(jobs, context, _prepare_worker) as pool, progress_bar("Sweeping") as progress:
        _start_workers(pool, jobs)
        given = {"steps": options.steps, "values": dict(options.set), "seed": options.seed}
        return sweep(file, vary, **given, recording=options.recording, executor=pool, progress=progress)


def _start_workers(pool: ProcessPoolExecutor, count: int) -> None:
    """Start a pool's workers with Ctrl+C ignored. They inherit that, and so print no traceback from their imports."""
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        for _ in range(count):
            pool.submit(int)
    finally:
        signal.signal(signal.SIGINT, handler)


def _prepare_worker() -> None:
    """Make a worker process exit on Ctrl+C without a traceback. Silence its log, as errors go into the table."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    log.addHandler(logging.NullHandler())


def _axes(given: Sequence[str], tuning: Tuning) -> dict[str, list[Any]]:
    """Parse the `--vary` arguments, and return the values to try for each name."""
    axes: dict[str, list[Any]] = {}
    for text in given:
        name, equals, values = (part.strip() for part in text.partition("="))
        if not equals or values.count(":") not in (0, 2):
            raise ValueError(f"--vary must be KEY=LOW:HIGH:COUNT or KEY=A,B,C; got {text!r}")
        if (name := tuning.name_for(name)) in axes:
            raise ValueError(f'--vary names "{name}" twice')
        separator = ";" if name == VECTOR_SETTING else ","
        axes[name] = _evenly_spaced(tuning, name, *values.split(":")) if ":" in values else values.split(separator)
    return axes


def _evenly_spaced(tuning: Tuning, name: str, low: str, high: str, count: str) -> list[Any]:
    """Return `count` evenly spaced values from `low` to `high`. Round them for an integer, and drop duplicates."""
    start, end = tuning.check(name, low), tuning.check(name, high)
    if type(start) not in (int, float, Vec2, Vec3):
        raise ValueError(f"{name} is not a number, so list its values: {name}=A,B")
    number = checks.integer(f"the count for {name}", int(count) if count.strip().isdecimal() else count, 1, MAX_TRIALS)
    values = np.linspace(start, end, number).tolist()
    inner = [round(x) if isinstance(start, int) else tuning.check(name, np.round(x, 12).tolist()) for x in values[1:-1]]
    return list(dict.fromkeys([start, *inner, end][:number]))


def _rows(trials: Sequence[Trial]) -> Iterator[list[Any]]:
    """Yield the table's header, and then a row for each trial."""
    names = plot_names(trials)
    columns = [f"{name}{which}" for name in names for which in ("", " (min)", " (max)", " (mean)")]
    yield [*trials[0].values, *columns, "steps", "error"]
    for trial in trials:
        figures = [figure for name in names for figure in summary(trial.plots.get(name, np.zeros(0)))]
        values = [_format_value(value) for value in trial.values.values()]
        yield [*values, *figures, len(trial.times) - 1, trial.error]


def _format_value(value: Any) -> Any:
    """Return a value as a table cell. A vector becomes text such as "(0, -9.8)"."""
    return f"({', '.join(f'{part:g}' for part in value)})" if isinstance(value, tuple) else value
