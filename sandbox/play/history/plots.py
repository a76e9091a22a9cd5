"""Storing the values that a scene plots, by step."""

import array
import copy
import math
from collections.abc import Mapping

import numpy as np

from sandbox.physics.base.checks import Floats

MAX_CURVES = 256
_MISSING = array.array("d", [math.nan])


class Plots:
    """Named curves with one value for each step. A step at which nothing was plotted holds NaN."""

    def __init__(self) -> None:
        self.first = 0
        """The oldest step that is still stored."""
        self._series: dict[str, array.array[float]] = {}

    @property
    def names(self) -> list[str]:
        return list(self._series)

    @property
    def size(self) -> int:
        """The memory that the values use, in bytes."""
        return sum(8 * len(series) for series in self._series.values())

    def put(self, step: int, values: Mapping[str, float | None]) -> None:
        """Store a value in each named curve at one step. None is stored as NaN."""
        for name, value in values.items():
            self.put_one(step, name, math.nan if value is None else value)

    def put_one(self, step: int, name: str, value: float) -> None:
        """Store a value in one curve at one step."""
        series, place = self._series.get(name), step - self.first
        if series is None:
            if len(self._series) == MAX_CURVES:
                advice = f"is a changing number part of the name {name!r}?"
                raise ValueError(f"there can be at most {MAX_CURVES} plots; {advice}")
            series = self._series[name] = array.array("d")
        if place == len(series):
            series.append(value)
        else:
            series += _MISSING * (place + 1 - len(series))
            series[place] = value

    def between(self, name: str, first: int, last: int) -> Floats:
        """Return a curve's values from step `first` to step `last`, both included."""
        values, start = np.full(last + 1 - first, math.nan), max(first, self.first)
        known = self._series.get(name, _MISSING[:0])[start - self.first : max(last + 1 - self.first, 0)]
        values[start - first : start - first + len(known)] = known
        return values

    def cut_after(self, step: int) -> None:
        """Discard the values of all steps after `step`."""
        for series in self._series.values():
            del series[step + 1 - self.first :]

    def drop_before(self, step: int) -> None:
        """Discard the values of all steps before `step`."""
        for series in self._series.values():
            del series[: step - self.first]
        self.first = step

    def copy(self) -> "Plots":
        return copy.deepcopy(self)
