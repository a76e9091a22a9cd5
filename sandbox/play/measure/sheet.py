"""A table of a run, with a row for each step: the time, the energy, the plots and the state of the bodies."""

import contextlib
import itertools
import tempfile
from collections.abc import Iterator
from typing import Any

import numpy as np

from sandbox.physics.views import bodies_in_rows, body_generations, dimensions_of, kind_mask, row_of, rows_of, table_of
from sandbox.play.history.hints import total_energy
from sandbox.play.runner.internals import time_control_of
from sandbox.play.runner.runner import Runner
from sandbox.play.tools.names import names_of, row_name

MAX_BODIES = 1000
"""The maximum number of bodies in a table, chosen so that their columns fit in a spreadsheet."""

COLUMNS = {2: ("position", "angle", "velocity", "spin"), 3: ("position", "velocity")}
"""The fields of a body that are written, by the number of dimensions."""
QUANTITIES = {2: ("x", "y", "angle", "vx", "vy", "spin"), 3: ("x", "y", "z", "vx", "vy", "vz")}
"""The headings of those fields, with one for each component of a vector."""


class Sheet(contextlib.AbstractContextManager["Sheet"]):
    """A table that collects a row for each step of a run.

    Bodies may appear at any step, so the columns are not known until the end. Until then, the states of the bodies are
    kept in a temporary file.
    """

    def __init__(self) -> None:
        self.is_complete = True
        """Whether every body has its columns. This is False once `MAX_BODIES` has been exceeded."""
        self._states = tempfile.TemporaryFile()  # noqa: SIM115
        self._quantities = QUANTITIES[2]
        self._indices: dict[int, int] = {}  # Each body's index in `_names`, by the body's generation.
        self._names: list[str] = []
        self._totals: list[tuple[float, float, dict[str, float]]] = []

    def __exit__(self, *error: object) -> None:
        self._states.close()

    def add(self, runner: Runner) -> None:
        """Add a row for the runner's present step. Static bodies are left out."""
        world, plots = runner.world, time_control_of(runner).timeline.plots
        bodies, generations = table_of(world, "bodies"), body_generations(world)
        rows, self._quantities = rows_of(world.bodies), QUANTITIES[dimensions_of(world)]
        rows = rows[~kind_mask(world, "static")[rows]]
        self._add_columns(runner, rows[~np.isin(generations[rows], list(self._indices))])
        rows = rows[np.isin(generations[rows], list(self._indices))]
        indices = [self._indices[generation] for generation in generations[rows].tolist()]
        state = np.column_stack([bodies[name][rows] for name in COLUMNS[dimensions_of(world)]])
        plotted = {name: plots.between(name, runner.steps, runner.steps).item() for name in plots.names}
        self._totals.append((runner.world.time, total_energy(runner.world), plotted))
        np.save(self._states, np.column_stack([indices, state]))

    def rows(self) -> Iterator[list[Any]]:
        """Yield the headings, and then a row for each step."""
        columns = [f"{name}.{quantity}" for name in self._names for quantity in self._quantities]
        plot_names = dict.fromkeys(name for _, _, plotted in self._totals for name in plotted)
        yield ["step", "time", "energy", *plot_names, *columns]
        self._states.seek(0)
        for step, (time, energy, plotted) in enumerate(self._totals):
            saved, cells = np.load(self._states), np.full((len(self._names), len(self._quantities)), np.nan)
            cells[saved[:, 0].astype(int)] = saved[:, 1:]
            yield [step, time, energy, *map(plotted.get, plot_names), *cells.ravel().tolist()]

    def _add_columns(self, runner: Runner, rows: Any) -> None:
        """Give columns to new bodies. Bodies with a scene attribute of their own come first, and then the oldest."""
        room = MAX_BODIES - len(self._names)
        self.is_complete &= len(rows) <= room
        if room == 0 or len(rows) == 0:
            return
        names = names_of(runner.scene)
        new = bodies_in_rows(runner.world, rows)
        for body in sorted(new, key=lambda body: not names.get(body, "").isidentifier())[:room]:
            name = names.get(body) or f"{body.tag or ''} {row_name(body)}".strip()
            numbered = (f"{name} #{number}" for number in itertools.count(2))
            self._indices[int(body_generations(runner.world)[row_of(body)])] = len(self._names)
            self._names.append(next(label for label in itertools.chain([name], numbered) if label not in self._names))
