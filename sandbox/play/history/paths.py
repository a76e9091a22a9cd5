"""The paths that bodies take during a run, which What if draws."""

from typing import Any, NamedTuple

import numpy as np

from sandbox.physics.base.checks import Floats
from sandbox.physics.base.coordinates import lengths_of
from sandbox.physics.views import body_generations, kind_mask, table_of
from sandbox.physics.world import World

MAX_PATHS = 150
MAX_SAMPLES = 300


class Segments(NamedTuple):
    """The straight pieces of some paths, as parallel arrays."""

    starts: Floats
    ends: Floats
    steps: Any  # The step at which the body is at the end of each piece.
    rows: Any  # The row of each piece's body.


class Sample(NamedTuple):
    """The positions of some bodies at one step, as parallel arrays."""

    rows: Any  # The rows are in ascending order.
    generations: Any
    points: Floats


class Paths:
    """The sampled paths of the heaviest dynamic rigid bodies. The sampling rate halves as the paths grow long.

    A path has a gap wherever its body did not travel by itself: where the body was teleported, or where another body
    took its row.
    """

    def __init__(self, dimensions: int) -> None:
        self.dimensions = dimensions
        self._samples: dict[int, Sample] = {}
        self._jumps: dict[int, Any] = {}
        """The rows of the bodies that jumped, for each step at which any did."""
        self._latest: tuple[int, Sample] | None = None
        """The last step that was seen, and where the bodies of the last sample were at that step."""
        self.period = 2
        """The number of steps between two samples."""
        self._lines: Segments | None = None

    def sample(self, step: int, world: World) -> None:
        """Note any jumps, and sample the positions of the bodies if a sample is due. Call this at every step."""
        bodies = table_of(world, "bodies")
        if self._latest and self._latest[0] < step:
            self._note_jumps(step, bodies, body_generations(world), self._latest[1])
        if step % self.period or step in self._samples:
            return
        (rows,) = (kind_mask(world, "dynamic") & (bodies["fabric_id"] == 0)).nonzero()
        if len(rows) > MAX_PATHS:  # Break ties by the golden ratio, which picks a scattered but repeatable set.
            rank = bodies["mass"][rows] * (1 + 1e-9 * (rows * 0.618034 % 1))
            rows = np.sort(rows[np.argpartition(-rank, MAX_PATHS)[:MAX_PATHS]])
        self._samples[step], self._lines = Sample(rows, body_generations(world)[rows], bodies["position"][rows]), None
        self._latest = step, self._samples[step]
        if len(self._samples) > MAX_SAMPLES:
            self.period *= 2
            self._samples = {step: sample for step, sample in self._samples.items() if step % self.period == 0}

    def cut_after(self, step: int) -> None:
        if self._latest and self._latest[0] > step:
            self._samples, self._lines = {at: sample for at, sample in self._samples.items() if at <= step}, None
            self._jumps = {at: rows for at, rows in self._jumps.items() if at <= step}
            self._latest = next(reversed(self._samples.items()), None)

    def lines(self) -> Segments:
        """Return the paths as line segments."""
        if self._lines is None:
            samples = [
                Sample(np.zeros(0, int), np.zeros(0, int), np.zeros((0, self.dimensions))),
                *self._samples.values(),
            ]
            steps = np.repeat([0, *self._samples], [len(sample.rows) for sample in samples])
            rows, _, points = (np.concatenate(column) for column in zip(*samples, strict=True))
            order = np.lexsort((steps, rows))
            steps, rows, points = steps[order], rows[order], points[order]
            joined = (np.diff(rows) == 0) & (np.diff(steps) == self.period) & np.diff(points, axis=0).any(axis=1)
            if self._jumps:  # A jump cuts the segment that ends at the next sample. One number holds a step and a row.
                cuts = [(at + -at % self.period) << 32 | jumped for at, jumped in self._jumps.items()]
                joined &= ~np.isin(steps[1:] << 32 | rows[1:], np.concatenate(cuts))
            self._lines = Segments(points[:-1][joined], points[1:][joined], steps[1:][joined], rows[1:][joined])
        return self._lines

    def _note_jumps(self, step: int, bodies: Any, all_generations: Any, before: Sample) -> None:
        """Record the bodies that are new to their rows, or that began this step clear of where they were last seen."""
        rows = before.rows
        if len(rows) and rows[-1] >= len(bodies):  # The scene has restored a snapshot, or replaced its world.
            rows = np.where(rows < len(bodies), rows, 0)
        generations, starts = all_generations[rows], bodies["previous_position"][rows]
        # Nearly always no bit has changed, and comparing bytes is much quicker than measuring distances.
        if starts.tobytes() != before.points.tobytes() or generations.tobytes() != before.generations.tobytes():
            is_far = lengths_of(starts - before.points) > bodies["max_extent"][rows] + 1e-6
            if (has_jumped := is_far | (generations != before.generations)).any():
                self._jumps[step] = before.rows[has_jumped]
        self._latest = step, Sample(before.rows, generations, bodies["position"][rows])
