"""Find values of some tunables with which a plot ends at a value that you choose."""

import argparse
import functools
import math
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from sandbox.cli.common import (
    FAILED,
    CommandError,
    add_many_runs,
    add_scene,
    as_command_errors,
    chosen_scene,
    whole_number,
)
from sandbox.cli.headless import prepare_kernels, progress_bar, quiet, warn, writing
from sandbox.physics.base.errors import suggestion
from sandbox.play.history.hints import total_energy
from sandbox.play.history.timeline import Timeline
from sandbox.play.loading.catalog import match_case
from sandbox.play.measure.fitting import RUNS, TOLERANCE, NoMissError, fit_plan
from sandbox.play.measure.plans import Plan, make_plan
from sandbox.play.measure.probes import ENERGY
from sandbox.play.measure.sweeps import summary
from sandbox.play.tuning.tuning import TuningSource


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene(parser)
    help_text = "a tunable to find a value for; repeat it, or write A,B, for several"
    parser.add_argument("--vary", metavar="KEY", action="append", required=True, help=help_text)
    help_text = "the last value that a plot should have; may be repeated"
    parser.add_argument("--goal", metavar="PLOT=VALUE", action="append", required=True, help=help_text)
    add_many_runs(parser)
    help_text = f"the largest miss that counts as none (default {TOLERANCE})"
    parser.add_argument("--tolerance", metavar="X", type=float, default=TOLERANCE, help=help_text)
    parser.add_argument("--runs", metavar="N", type=whole_number, default=RUNS, help=f"at most (default {RUNS})")
    parser.add_argument("--save", action="store_true", help="write the values to the tuning file, if they reach it")


def execute(options: argparse.Namespace) -> None:
    """Search, and print the best values as lines of a tuning file. Fail afterwards if they miss the goal."""
    with as_command_errors(), quiet(divert=True):
        file, miss = chosen_scene(options), functools.partial(_miss, _goals(options.goal))
        names = [name.strip() for text in options.vary for name in text.split(",")]
        plan = make_plan(file, options.steps, dict(options.set), options.seed, options.recording)
        prepare_kernels(file)
        with progress_bar("Fitting", sys.stderr.isatty()) as progress:
            found = fit_plan(plan, names, miss, options.tolerance, options.runs, progress=progress)
    outcome = "reached" if found.reached else "not reached"
    print(f"# {file.stem}: {outcome} in {found.runs} run{'s' * (found.runs != 1)}, with a miss of {found.miss:.3g}")
    for name, value in found.values.items():
        print(f"{name} = {str(value).lower() if isinstance(value, bool) else repr(value)}")
    if not found.reached:
        ends = [f"{name} is at the {end} end of its range" for name, end in found.at_limit.items()]
        causes = ends or ["vary another tunable, or raise --runs or --tolerance"]
        raise CommandError(
            "; ".join(["the goal was not reached", *causes, *["nothing is saved"] * options.save]), FAILED
        )
    if options.save:
        _save(file, plan, found.values)


def _goals(given: Sequence[str]) -> dict[str, float]:
    """Parse the `--goal` arguments, and return the wanted value of each plot."""
    goals = {}
    for text in given:
        name, _, written = (part.strip() for part in text.rpartition("="))
        try:
            value = float(written)
        except ValueError:
            value = math.nan
        if not name or not math.isfinite(value):
            raise ValueError(f'--goal must be PLOT=VALUE, such as "Height, m=2.5"; got {text!r}')
        if name in goals:
            raise ValueError(f'--goal names "{name}" twice')
        goals[name] = value
    return goals


def _miss(goals: Mapping[str, float], timeline: Timeline) -> list[float]:
    """Return how far the last value of each plot is from its goal. Every scene has its energy as a plot."""
    plots, run = timeline.plots, timeline.run
    last = {ENERGY: total_energy(run.world)}
    last |= {name: summary(plots.between(name, 0, run.steps))[0] for name in plots.names}
    for name in goals:
        if match_case(name, last) not in last:
            raise NoMissError(f'the scene plots no "{name}"{suggestion(name, last)}')
    return [last[match_case(name, last)] - value for name, value in goals.items()]


def _save(file: Path, plan: Plan, values: Mapping[str, Any]) -> None:
    """Write values into a scene's tuning file, and name any other values that the file does not share with the runs."""
    source = TuningSource(file)
    with as_command_errors(), writing(source.path):
        source.save(plan.tuning.with_values(values))
    print(f"# saved in {source.path}")
    used, saved = plan.present_values, plan.tuning.values
    if others := sorted(name for name in {*used, *saved} - {*values} if used.get(name) != saved.get(name)):
        warn(f"the runs had other values than the tuning file for {', '.join(others)}; those are not saved")
