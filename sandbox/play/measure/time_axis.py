"""The part of a run that its plots show, in steps and in simulated time."""

from typing import NamedTuple

import numpy as np

from sandbox.physics.base.checks import Floats
from sandbox.play.history.plots import Plots
from sandbox.play.history.timeline import Timeline

MAX_STEPS = 30_000
"""The maximum number of steps on an axis that spans a given time. It bounds the cost of drawing a very short step."""


class TimeAxis(NamedTuple):
    """A range of steps, and the range of simulated times on which they are drawn, in seconds."""

    first: int
    last: int
    start: float
    end: float


def times_between(times: Plots, first: int, last: int, dt: float) -> Floats:
    """Return a rising time for each step from `first` to `last`, in seconds, from the times that a run recorded.

    A step is taken to last `dt` if its time is unknown, or if the scene set its world's clock back in that step.
    """
    recorded = times.between("time", first, last)
    durations = np.diff(recorded)
    if (durations > 0).all() and not np.isnan(recorded[0]):
        return recorded
    elapsed = np.concatenate([[0.0], np.where(durations > 0, durations, dt).cumsum()])
    offsets = (recorded - elapsed)[~np.isnan(recorded)]
    rising: Floats = elapsed + (offsets[-1] if len(offsets) else first * dt)
    return rising


def axis_between(timeline: Timeline, first: int, last: int) -> TimeAxis:
    """Return the axis that reaches from step `first` to step `last`, and is at least one step long."""
    times = times_between(timeline.times, first, max(last, first + 1), timeline.run.world.dt)
    return TimeAxis(first, last, float(times[0]), float(times[-1]))


def axis_before(timeline: Timeline, last: int, seconds: float) -> TimeAxis:
    """Return an axis of `seconds` that ends at step `last`. If the run is shorter, the axis starts with the run."""
    oldest = min(max(timeline.log.first, last - MAX_STEPS), last)
    times = times_between(timeline.times, oldest, last, timeline.run.world.dt)
    skipped = int(np.searchsorted(times, times[-1] - seconds))
    start = float(max(times[0], times[-1] - seconds))
    is_cut_short = oldest > timeline.log.first
    return TimeAxis(oldest + skipped, last, start, float(times[-1]) if is_cut_short else start + seconds)
