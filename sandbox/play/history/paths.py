"""The paths that bodies take during a run, which What if draws."""

from typing import Any, NamedTuple

import numpy as np

from sandbox.physics.base.checks import Floats
from sandbox.physics.views import kind_mask, table_of
from sandbox.physics.world import World

MAX_PATHS = 150
MAX_SAMPLES = 300


class Segments(NamedTuple):
    """The straight pieces of some paths, as parallel arrays."""

    starts: Floats
    ends: Floats
    steps: Any  # The step at which the body is at the end of each piece.
    rows: Any  # The row of each piece's body.


class Paths:
    """The sampled paths of the heaviest dynamic rigid bodies. The sampling rate halves as the paths grow long."""

    def __init__(self, dimensions: int) -> None:
        self.dimensions = dimensions
        self._samples: dict[int, tuple[Any, Floats]] = {}
        self.period = 2
        """The number of steps between two samples."""
        self._lines: Segments | None = None

    def sample(self, step: int, world: World) -> None:
        """Sample the positions of the bodies, if a sample is due at this step."""
        if step % self.period or step in self._samples:
            return
        bodies = table_of(world, "bodies")
        rows = np.flatnonzero(kind_mask(world, "dynamic") & (bodies["fabric_id"] == 0))
        if len(rows) > MAX_PATHS:  # Break ties by the golden ratio, which picks a scattered but repeatable set.
            rank = bodies["mass"][rows] * (1 + 1e-9 * (rows * 0.618034 % 1))
            rows = rows[np.argpartition(-rank, MAX_PATHS)[:MAX_PATHS]]
        self._samples[step], self._lines = (rows, bodies["position"][rows]), None
        if len(self._samples) > MAX_SAMPLES:
            self.period *= 2
            self._samples = {step: sample for step, sample in self._samples.items() if step % self.period == 0}

    def cut_after(self, step: int) -> None:
        if any(later > step for later in self._samples):
            self._samples, self._lines = {at: sample for at, sample in self._samples.items() if at <= step}, None

    def lines(self) -> Segments:
        """Return the paths as line segments."""
        if self._lines is None:
            samples = [(np.zeros(0, int), np.zeros((0, self.dimensions))), *self._samples.values()]
            steps = np.repeat([0, *self._samples], [len(rows) for rows, _ in samples])
            rows, points = (np.concatenate(column) for column in zip(*samples, strict=True))
            order = np.lexsort((steps, rows))
            steps, rows, points = steps[order], rows[order], points[order]
            joined = (np.diff(rows) == 0) & (np.diff(steps) == self.period) & np.diff(points, axis=0).any(axis=1)
            self._lines = Segments(points[:-1][joined], points[1:][joined], steps[1:][joined], rows[1:][joined])
        return self._lines
