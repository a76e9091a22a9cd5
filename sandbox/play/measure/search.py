"""The search for values that bring a miss to zero. It proposes values, and its caller makes the runs.

A descent is SciPy's bounded least squares, with slopes from forward differences. A descent finds only the nearest
minimum, so the search then samples the ranges in small batches, and descends again from the best point of each.
"""

import contextlib
import itertools
import math
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from sandbox.physics.base.checks import Floats
from sandbox.play.scene.tunables import Tunable

DIFFERENCE_STEP = 0.003
"""The change from which a slope is measured, as a fraction of the range. A smaller one would measure contact noise."""
NEIGHBORHOOD = 0.06
"""The width of the region around the best point in which further descents start, as a fraction of the range."""
DESCENT_TRIES = 8
"""The number of points that a descent tries, besides those for slopes. Another follows if it has halved the miss."""
HASTY_GAIN = 0.2
"""The fraction of the miss that each move of a hasty descent must remove."""
NEGLIGIBLE = 0.05
"""The fraction of the tolerance below which a gain does not count, so that rounding errors move no tunable."""
MAX_FAILURES = 12
"""The number of runs after which the search gives up, if none of them has given a miss."""

Point = tuple[Any, ...]
"""A value for each varied tunable."""
Requests = Generator[list[Point], None, Point]
"""A part of the search, which yields the points whose misses it needs, and returns the point at which it ends."""


class Fit(NamedTuple):
    """The result of `fit`."""

    values: dict[str, Any]
    """The best value that was found for each varied tunable."""
    reached: bool
    """Whether the miss is within the tolerance."""
    miss: float
    """The size of the miss with these values: its absolute value, or its length if it is a vector."""
    runs: int
    """The number of times that the scene was run."""
    at_limit: dict[str, str]
    """If the goal was not reached, the tunables that are at an end of their range, each with "low" or "high"."""


def span_of(tunable: Tunable) -> tuple[float, float]:
    """Return the range of a tunable's slider. A missing limit is derived from the default, and typing can exceed it."""
    if tunable.choices:
        return 0, 1
    spread = 2 * abs(tunable.default) or 10
    low = tunable.low if tunable.low is not None else (0 if tunable.default > 0 else tunable.default - spread)
    return low, tunable.high if tunable.high is not None else max(tunable.default, low) + spread


def load_optimizer() -> Callable[..., Any]:
    """Import and return SciPy's `least_squares`. The import is late, because it takes half a second."""
    from scipy.optimize import least_squares

    return least_squares  # type: ignore[no-any-return]


class _Axis:
    """The values that one tunable may take: either its `choices`, or the numbers from `low` to `high`."""

    def __init__(self, tunable: Tunable, present: Any) -> None:
        self.choices = tunable.choices or ((False, True) if isinstance(tunable.default, bool) else ())
        self.is_whole = isinstance(tunable.default, int)
        low, high = span_of(tunable)
        self.low: float = 0 if self.choices else min(low, present)
        self.high: float = 1 if self.choices else max(high, present)
        self.width = self.high - self.low
        self.count = len(self.choices) or (self.width + 1 if self.is_whole else math.inf)

    def at(self, fraction: float) -> Any:
        """Return the value at a fraction of the way along the axis, from 0 up to but not including 1."""
        if self.choices:
            return self.choices[int(fraction * self.count)]
        return self.rounded(self.low + (int(fraction * self.count) if self.is_whole else fraction * self.width), 1)

    def near(self, value: Any, fraction: float) -> Any:
        """Return the number at a fraction of the way across the neighbourhood of a value. A choice stays as it is."""
        return value if self.choices else self.rounded(value + (fraction - 0.5) * NEIGHBORHOOD * self.width, 0.1)

    def rounded(self, value: float, stride: float) -> float:
        """Return a number within the range, rounded to three digits of a move by the fraction `stride` of the range.

        The values that are found are therefore short, yet gain digits as the moves get smaller.
        """
        digits = 0 if self.is_whole else 2 - math.floor(math.log10(stride * self.width / 2))
        inside = min(max(round(float(value), digits), self.low), self.high)
        return int(inside) if self.is_whole else float(inside)

    def neighbors(self, value: float) -> list[float]:
        """Return the numbers one difference step above and below a number, if they are within the range."""
        step = max(DIFFERENCE_STEP * self.width, self.is_whole)
        others = (self.rounded(value + sign * step, 10 * DIFFERENCE_STEP) for sign in (1, -1))
        return [other for other in others if abs(other - value) > step / 2]


class _NotRunError(Exception):
    """The signal that the optimiser needs the misses at some points that have not been run."""


class _StalledError(Exception):
    """The signal that ends a hasty descent."""


class Search:
    """A search that starts from the `present` values of some tunables, and takes at most `runs` runs.

    Call `ask` for values, run each set of them, and pass each outcome to `tell`. Repeat until `ask` returns nothing.
    """

    def __init__(
        self, tunables: Mapping[str, Tunable], present: Mapping[str, Any], tolerance: float, runs: int
    ) -> None:
        self._names, self._tolerance, self.max_runs = list(tunables), tolerance, runs
        self._axes = [_Axis(tunable, present[name]) for name, tunable in tunables.items()]
        self._numbers = [k for k, axis in enumerate(self._axes) if not axis.choices]
        self._misses: dict[Point, Floats | None] = {}
        self._best: Point | None = None
        self._requests = self._explore(tuple(present[name] for name in tunables))

    @property
    def runs(self) -> int:
        """The number of runs so far."""
        return len(self._misses)

    @property
    def best(self) -> Fit | None:
        """The best result so far, or None if no run has given a miss."""
        if self._best is None:
            return None
        miss, ends = self._size(self._best), {}
        for name, axis, value in zip(self._names, self._axes, self._best, strict=True):
            if miss > self._tolerance and not axis.choices and value in (axis.low, axis.high):
                ends[name] = "low" if value == axis.low else "high"
        return Fit(dict(zip(self._names, self._best, strict=True)), miss <= self._tolerance, miss, self.runs, ends)

    def ask(self) -> list[dict[str, Any]]:
        """Return the sets of values to run next, which do not depend on each other. Return none at the end."""
        is_over = self.runs >= MAX_FAILURES if self._best is None else self._size(self._best) <= self._tolerance
        room = 0 if is_over else self.max_runs - self.runs
        points = next(self._requests, [])[:room] if room else []
        return [dict(zip(self._names, point, strict=True)) for point in points]

    def tell(self, values: Mapping[str, Any], miss: Floats | None) -> None:
        """Record the finite miss of a run, or None if the run failed."""
        if miss is not None and self._best is not None and len(miss) != (count := len(self._miss(self._best))):
            raise ValueError(f"miss must give as many numbers in every run; it gave {count}, and then {len(miss)}")
        point = tuple(values[name] for name in self._names)
        self._misses[point] = miss
        size, best = self._size(point), math.inf if self._best is None else self._size(self._best)
        if size < best - NEGLIGIBLE * self._tolerance or size <= self._tolerance < best:
            self._best = point

    def _size(self, point: Point) -> float:
        miss = self._misses[point]
        return math.inf if miss is None else math.hypot(*miss)

    def _miss(self, point: Point) -> Floats:
        """Return the miss at a point that has been run. A failed run gives NaN, from which the optimiser backs away."""
        miss = self._misses[point]
        if miss is None:
            assert self._best is not None
            return self._miss(self._best) * math.nan
        return miss

    def _require(self, points: Sequence[Point]) -> None:
        if missing := [point for point in points if point not in self._misses]:
            raise _NotRunError(*missing)

    def _explore(self, present: Point) -> Iterator[list[Point]]:
        """Descend from one start after another, until every combination of values has been run."""
        yield [present]
        if self._misses[present] is not None:
            yield from self._leave_plateau(present)
        yield from self._settle(present)
        for batch in itertools.islice(self._batches(present), 20 * self.max_runs):
            if self.runs >= math.prod(axis.count for axis in self._axes):
                return
            if points := [point for point in dict.fromkeys(batch) if point not in self._misses]:
                yield points
                yield from self._settle(min(points, key=self._size))

    def _leave_plateau(self, present: Point) -> Iterator[list[Point]]:
        """Try the ends of the ranges, if the slopes at the present values lead nowhere.

        A body that has landed gives no slope towards a higher ledge, but the strongest jump often gets it there.
        """
        enough = self._size(present) / 2
        if self._size((yield from self._descend(present, self._numbers, is_hasty=True))) < enough:
            return
        for side, k in itertools.product((1, -1), self._numbers):
            axis = self._axes[k]
            if (point := _with(present, k, axis.rounded(present[k] + 2 * side * axis.width, 1))) not in self._misses:
                yield [point]
            if self._size(point) < enough:
                yield from self._settle(point)

    def _settle(self, point: Point) -> Iterator[list[Point]]:
        """Descend from a point that has been run, and again for as long as that halves the miss."""
        floats, before = [k for k in self._numbers if not self._axes[k].is_whole], math.inf
        while self._size(point) < before / 2:
            before = self._size(point)
            point = yield from self._descend(point, self._numbers)
            if floats != self._numbers:  # The floats make up for the rounding of the whole numbers.
                point = yield from self._descend(point, floats)

    def _batches(self, present: Point) -> Iterator[list[Point]]:
        """Yield batches of further starting points: each other choice, and then samples of the ranges."""
        for k, axis in enumerate(self._axes):
            yield from ([_with(present, k, choice)] for choice in axis.choices)
        samples = _spread_evenly(len(present))
        while True:
            batch = list(itertools.islice(samples, len(present) + 1))
            yield [tuple(map(_Axis.at, self._axes, fractions)) for fractions in batch]
            if self._best:  # Collisions make the miss rough, so a better minimum often lies close by.
                yield [tuple(map(_Axis.near, self._axes, self._best, fractions)) for fractions in batch]

    def _descend(self, start: Point, free: list[int], is_hasty: bool = False) -> Requests:
        """Move the axes in `free` downhill from a point. A hasty descent ends at the first move that gains little.

        SciPy calls a function for each miss, and cannot be paused while the window draws a frame. So the descent is
        abandoned at the first point that has not been run, and repeated afterwards from the stored misses.
        """
        while free:
            try:
                return self._least_squares(start, free, is_hasty)
            except _NotRunError as missing:
                points = list(missing.args)
            yield points
        return start

    def _least_squares(self, start: Point, free: list[int], is_hasty: bool) -> Point:
        """Run the optimiser on offsets from `start`, as fractions of the ranges, and return its last point."""
        axes = {k: self._axes[k] for k in free}
        lows = np.array([(axis.low - start[k]) / axis.width for k, axis in axes.items()])
        highs, unit = lows + 1, self._size(start)
        base, base_offsets = start, np.zeros(len(free))  # The point at which the slopes were last measured.

        def point_at(offsets: Floats) -> Point:
            point, moves = base, offsets - base_offsets
            for column, (k, axis) in enumerate(axes.items()):
                if abs(moves[column]) > 1e-15:
                    end = (offsets[column] >= highs[column] - 1e-12) - int(offsets[column] <= lows[column] + 1e-12)
                    point = _with(point, k, axis.rounded(base[k] + (moves[column] + end) * axis.width, max(abs(moves))))
            return point

        def residuals(offsets: Floats) -> Floats:
            self._require([point := point_at(offsets)])
            if is_hasty and point != base and self._size(point) > (1 - HASTY_GAIN) * self._size(base):
                raise _StalledError
            return self._miss(point) / unit

        def slopes(offsets: Floats) -> Floats:
            nonlocal base, base_offsets
            base, base_offsets = point_at(offsets), offsets.copy()
            self._require([base])
            self._require([_with(base, k, axis.neighbors(base[k])[0]) for k, axis in axes.items()])
            return np.column_stack([self._slope(base, k) for k in free]) / unit

        with np.errstate(all="ignore"), contextlib.suppress(_StalledError):
            limits = {"bounds": (lows, highs), "ftol": 0.01, "xtol": 1e-6, "max_nfev": DESCENT_TRIES}
            load_optimizer()(residuals, np.zeros(len(free)), slopes, method="dogbox", x_scale=1.0, **limits)
        return base

    def _slope(self, point: Point, k: int) -> Floats:
        """Return the change of the miss along the whole of axis `k`. If a neighbour fails, the other side is used."""
        axis = self._axes[k]
        for value in axis.neighbors(point[k]):
            self._require([other := _with(point, k, value)])
            slope: Floats = (self._miss(other) - self._miss(point)) * axis.width / (value - point[k])
            if np.isfinite(slope).all():
                return slope * (math.hypot(*slope) > NEGLIGIBLE * self._tolerance)
        return np.zeros_like(self._miss(point))


def _spread_evenly(dimensions: int) -> Iterator[list[float]]:
    """Yield points that fill the unit cube evenly, in steps of the powers of a generalised golden ratio."""
    ratio = np.roots([1, *[0] * (dimensions - 1), -1, -1]).real.max()  # This solves x^(n+1) = x + 1.
    return ([(0.5 + turn / ratio ** (k + 1)) % 1 for k in range(dimensions)] for turn in itertools.count())


def _with(point: Point, k: int, value: Any) -> Point:
    return (*point[:k], value, *point[k + 1 :])
