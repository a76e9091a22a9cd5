"""Line charts, for the plots under a scene and for the picture of a sweep."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pygame

from sandbox.physics.base.checks import Floats
from sandbox.render.base.text import lettering, width_of
from sandbox.render.base.theme import INTERFACE, rgb

MAX_VALUE = 1e300
SHADE = 0.1
"""The opacity of the tint under a shaded curve."""
Ticks = dict[float, str]
"""The label of each tick on an axis, by the tick's value."""


class Curve(NamedTuple):
    """One series of points in a line chart."""

    x: Floats
    y: Floats  # A NaN is a missing value.
    color: int
    dotted: bool = False  # Each point is marked with a dot.
    shaded: bool = False  # The area between the line and zero is tinted.
    has_gaps: bool = False  # The line breaks at a missing value. Otherwise it joins the values on either side.


class Axes(NamedTuple):
    """The rectangle in which a chart's curves are drawn, in pixels, and the values at its four edges."""

    area: pygame.Rect
    left: float
    right: float
    low: float
    high: float

    def pixel(self, x: Any, y: Any) -> tuple[Any, Any]:
        """Return the pixel at which a point is drawn. The coordinates may be numbers or arrays."""
        across, up = (x - self.left) / (self.right - self.left), (y - self.low) / (self.high - self.low)
        return self.area.left + across * (self.area.width - 1), self.area.bottom - 1 - up * (self.area.height - 1)

    def x_at(self, column: float) -> float:
        """Return the value of x that is drawn in a column of pixels."""
        return self.left + (self.right - self.left) * (column - self.area.left) / (self.area.width - 1)


def figure(value: float | None) -> str:
    """Format a number with up to about four significant figures. A value as small as round-off is shown as 0."""
    if value is None or value != value:
        return "none"
    if 1e3 <= abs(value) < 1e7:
        return f"{value:,.0f}"
    if abs(value) >= 1e-3:
        return f"{value:.4g}" if abs(value) >= 0.1 else f"{round(value, 4):g}"
    return f"{value:.2g}" if abs(value) >= 1e-9 else "0"


def draw_chart(
    surface: pygame.Surface,
    box: pygame.Rect,
    curves: Sequence[Curve],
    size: int,
    x_ticks: Ticks,
    x_range: tuple[float, float] | None = None,
) -> Axes | None:
    """Draw curves in `box`, with labels `size` pixels high. Return the axes, or None if the box is too small.

    The x axis covers `x_range`, or else all the curves.
    """
    xs, ys = (np.concatenate([[], *(curve[axis] for curve in curves)]) for axis in (0, 1))
    (left, right), (low, high) = x_range or _axis_range(xs, 0.0), _axis_range(ys, 0.08)
    height = box.height - 3 * size // 2 * bool(x_ticks)
    levels = ticks_between(low, high, max(height // (4 * size), 3))
    gutter = max([2 * size, *(width_of(text, size) for text in levels.values())]) + size // 2
    area = pygame.Rect(box.x + gutter, box.y, box.width - gutter, height)
    if min(area.size) < 4 or not right > left:
        return None
    axes = Axes(area, left, right, low, high)
    lines = [(points, curve) for curve in curves for points in _lines_of(axes, curve)]

    for points, curve in lines:
        if curve.shaded and len(points) > 1:
            _shade(surface, points, min(max(axes.pixel(left, 0.0)[1], area.top), area.bottom - 1), curve.color)
    for level, text in levels.items():
        y, label = round(axes.pixel(left, level)[1]), lettering(text, size, INTERFACE["muted"])
        surface.fill(rgb(INTERFACE["line"]), (area.left, y, area.width, 1))
        surface.blit(label, label.get_rect(midright=(area.left - size // 2, y)))
    for place, text in x_ticks.items():
        x, label = round(axes.pixel(place, low)[0]), lettering(text, size, INTERFACE["muted"])
        surface.fill(rgb(INTERFACE["line"]), (x, area.top, 1, area.height))
        surface.blit(label, label.get_rect(midtop=(x, area.bottom + size // 3)).clamp(box))
    for points, curve in lines:
        _draw_curve(surface, points, curve, size)
    return axes


def ticks_between(low: float, high: float, max_count: int) -> Ticks:
    """Return about `max_count` or fewer round numbers from `low` to `high`, each with its label."""
    if not high > low:
        return {low: figure(low)}
    power = 10.0 ** math.floor(math.log10((high - low) / max_count))
    spacing = next(power * factor for factor in (1, 2, 5, 10) if (high - low) / (power * factor) <= max_count + 0.5)
    ticks = [count * spacing for count in range(math.ceil(low / spacing), math.floor(high / spacing) + 1)]
    return {tick: f"{tick:,.10g}" if abs(tick) < 1e7 else f"{tick:.4g}" for tick in ticks}


def _axis_range(values: Floats, margin: float) -> tuple[float, float]:
    """Return the range of the finite values, padded by the fraction `margin`.

    The range is never so narrow that round-off would fill the chart.
    """
    known = values[np.isfinite(values)].clip(-MAX_VALUE, MAX_VALUE)
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 1.0)
    padding = max(margin * (high - low), (1e-3 * max(abs(low), abs(high), 1.0) - (high - low)) / 2, 0.0)
    return low - padding, high + padding


def _lines_of(axes: Axes, curve: Curve) -> list[Floats]:
    """Return the pixels of each unbroken line of a curve."""
    known = np.flatnonzero(np.isfinite(curve.y))
    points = np.column_stack(axes.pixel(curve.x[known], curve.y[known].clip(-MAX_VALUE, MAX_VALUE)))
    lines = np.split(points, np.flatnonzero(np.diff(known) > 1) + 1) if curve.has_gaps else [points]
    return [_decimate(line) for line in lines]


def _shade(surface: pygame.Surface, points: Floats, zero: float, color: int) -> None:
    """Tint the area between a line and the row of pixels `zero`. The chart is taken to lie on a panel."""
    tint = pygame.Color(rgb(INTERFACE["panel"])).lerp(rgb(color), SHADE)
    pygame.draw.polygon(surface, tint, [(points[0, 0], zero), *points.tolist(), (points[-1, 0], zero)])


def _draw_curve(surface: pygame.Surface, points: Floats, curve: Curve, size: int) -> None:
    """Draw a line through pixel positions."""
    for shift in np.arange(max(size // 10, 1) + 0.5, step=0.75) if len(points) > 1 else ():
        pygame.draw.aalines(surface, rgb(curve.color), False, (points + (0, shift / 2)).tolist())
    for point in points.tolist() if curve.dotted or len(points) == 1 else ():
        pygame.draw.aacircle(surface, rgb(curve.color), point, size / 4)


def _decimate(points: Floats) -> Floats:
    """Reduce a dense curve to its highest and lowest points in each column of pixels."""
    starts = np.flatnonzero(np.diff(np.floor(points[:, 0]), prepend=np.nan) != 0)
    if len(points) <= 2 * len(starts):
        return points
    extremes = np.column_stack([ufunc.reduceat(points[:, 1], starts) for ufunc in (np.minimum, np.maximum)])
    rising = points[starts, 1] > points[np.append(starts[1:], len(points)) - 1, 1]
    extremes[rising] = extremes[rising, ::-1]
    return np.column_stack([np.repeat(points[starts, 0], 2), extremes.ravel()])
