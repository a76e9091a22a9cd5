"""When, within the step, a contact closes."""

import math

from sandbox.core.constants import FLAT_GAP
from sandbox.core.contact_rows import Axis, normal_axis, relative
from sandbox.core.records import Contact
from sandbox.core.state import State
from sandbox.jit import kernel, maximum, sqrt


@kernel
def gap_and_speed(state: State, axis: Axis, gap: float, time: float) -> tuple[float, float]:
    """A point's gap, and its rate of change, at a time within the step, if nothing intervenes."""
    boost = relative(state.boosts, axis)
    speed = relative(state.velocities, axis) - axis.drift + 0.5 * boost  # The substeps boost first and move after.
    gained = boost * time / state.h
    return gap + relative(state.shifts, axis) + (speed + 0.5 * gained) * time, speed + gained


@kernel
def first_closing(state: State, contact: Contact, threshold: float) -> tuple[float, float, float]:
    """When a contact first closes faster than `threshold`, or infinity; how fast; and how far along its span."""
    start = maximum(state.paths[contact.a].since, state.paths[contact.b].since)
    earliest, closing, sideways = math.inf, 0.0, 0.0
    for point in range(contact.points):
        axis = normal_axis(contact, point)
        gap, speed = gap_and_speed(state, axis, contact.second_gap if point else contact.gap, start)
        gap = maximum(gap, 0.0)
        squared = speed * speed - 2.0 * gap * relative(state.boosts, axis) / state.h
        if squared > threshold * threshold and sqrt(squared) - speed > 1e-9:
            time = start + 2.0 * gap / (sqrt(squared) - speed)
            is_flat = abs(time - earliest) * sqrt(squared) < FLAT_GAP
            if time < earliest:
                earliest, closing, sideways = time, sqrt(squared), contact.span * point
            if is_flat:
                sideways = 0.5 * contact.span
    return (earliest if earliest <= state.dt else math.inf), closing, sideways
