"""The live plots under the viewport."""

import functools
from typing import NamedTuple

import numpy as np
from pygame import FRect

from sandbox.app.widgets.ui import GAP, RADIUS, SMALL, Ui
from sandbox.play.measure.probes import Probes
from sandbox.play.measure.time_axis import TimeAxis
from sandbox.play.runner.internals import time_control_of
from sandbox.play.runner.runner import Runner
from sandbox.render.base.theme import CURVES, EARLIER
from sandbox.render.charts import Axes, Curve, draw_chart, figure, ticks_between

ROW, MIN_WIDTH, MAX_ROWS = 116, 180, 2
"""The height and the minimum width of a plot, in points, and the maximum number of rows of plots."""
ENLARGED_FRACTION = 0.55
"""The fraction of the height of the viewport that an enlarged plot takes."""
SPANS = {"2 s": 2.0, "10 s": 10.0, "30 s": 30.0, "2 min": 120.0}
"""The simulated times that an enlarged plot can span, in seconds, by their labels."""
TICK_SPACING, LEGEND_WIDTH, READOUT_LINE = 56, 74, 17
"""The least spacing of the ticks of time, the width of a legend, and the height of a readout's line, in points."""
SNAP_DISTANCE = 8
"""The distance beyond the end of a curve at which the mouse still reads its last value, in points."""
EARLIER_NAME = "earlier run"


class _Plot(NamedTuple):
    """A plot as it has been drawn."""

    axes: Axes
    curves: dict[str, Curve]  # By the name that the readout gives them.
    unit: str


def height_of(probes: Probes, room: FRect) -> float:
    """Return the height that the plots take. Unless one is enlarged, that is at most half the height of `room`."""
    rows = min(-(-len(probes.shown) // _column_count(room)), MAX_ROWS, room.height // (2 * ROW))
    return round(ENLARGED_FRACTION * room.height) if rows and probes.is_enlarged else ROW * rows


def draw_plots(ui: Ui, box: FRect, probes: Probes, runner: Runner) -> None:
    """Draw the enlarged plot, or else the open plots in a grid. If not all fit, draw the most recently opened."""
    rows = 1 if probes.is_enlarged else max(round(box.height / ROW), 1)
    titles = [str(probes.enlarged)] if probes.is_enlarged else probes.shown[-rows * _column_count(box) :]
    axis, height, hovered = probes.axis(), box.height / rows, None
    ui.fill(box, "line")
    for row in range(rows):
        line = titles[len(titles) * row // rows : len(titles) * (row + 1) // rows]
        for index, title in enumerate(line):
            width = (box.width + 1) / len(line)
            cell = FRect(box.x + width * index, box.y + height * row + 1, width - 1, height - 1)
            with ui.clipped(cell):
                hovered = _draw_plot(ui, cell, title, probes, axis, runner) or hovered
    if hovered:
        _draw_readout(ui, box, hovered)


def _column_count(box: FRect) -> int:
    """Return the number of plots that fit side by side in a box."""
    return max(int(box.width // MIN_WIDTH), 1)


def _curves_of(title: str, probes: Probes, axis: TimeAxis) -> dict[str, Curve]:
    """Return the curves of a plot by name. A single curve comes after that curve from the earlier run, if any."""
    first, now = axis.first, max(probes.present, axis.first)
    lines, times = probes.curves(title, first, now), probes.times(first, now)
    curve = functools.partial(Curve, has_gaps=not probes.is_from_scene(title))  # A scene may plot a value only seldom.
    if len(lines) != 1:
        colored = zip(lines.items(), CURVES, strict=False)
        return {name.partition(",")[0]: curve(times, values, color) for (name, values), color in colored}
    curves = {}
    for values in probes.curves(title, first, axis.last, earlier=True).values():
        curves[EARLIER_NAME] = curve(probes.times(first, axis.last, earlier=True), values, EARLIER)
    return curves | {"this run" if curves else "": curve(times, next(iter(lines.values())), CURVES[0], shaded=True)}


def _draw_plot(ui: Ui, box: FRect, title: str, probes: Probes, axis: TimeAxis, runner: Runner) -> _Plot | None:
    """Draw one plot with its buttons. Return the plot if the mouse is over its curves."""
    curves, is_large = _curves_of(title, probes, axis), probes.enlarged == title
    ui.fill(box, "panel")
    header, chart = FRect(box.x + GAP, box.y + 2, box.width - GAP - 2, 22), box.inflate(-2 * GAP, -32).move(0, 13)
    header.width -= _draw_buttons(ui, header, title, probes)
    if is_large and not time_control_of(runner).what_if:
        header.width -= _draw_spans(ui, header, probes)
    if single := next((curve for curve in curves.values() if curve.shaded), None):
        known = single.y[~np.isnan(single.y)]
        latest = figure(known[-1]) if len(known) else ""
        header.width -= ui.text(latest, header.midright, single.color, SMALL, bold=True, align=1) + GAP
    else:
        chart.width -= LEGEND_WIDTH
        for index, (name, curve) in enumerate(curves.items()):
            ui.text(name, (chart.right + GAP, chart.y + 4 + (16 if is_large else 12) * index), curve.color, 11)
    ui.text(title, header.midleft, "text", 13 if is_large else SMALL, bold=is_large, room=header.width)

    # The earlier run lasts longer than this one if its steps were longer.
    end = max([axis.end, *(float(curve.x[-1]) for curve in curves.values())])
    ticks = ticks_between(axis.start, end, max(int(chart.width // TICK_SPACING), 2))
    labels, size = {time: f"{text} s" for time, text in ticks.items()}, round(11 * ui.scale)
    axes = draw_chart(ui.surface, ui.pixels(chart), list(curves.values()), size, labels, (axis.start, end))
    if ui.clicked(chart):
        probes.enlarged = None if is_large else title
    unit = title.rpartition(", ")[2] if ", " in title else ""
    return _Plot(axes, curves, unit) if axes and ui.hovered(chart) else None


def _draw_buttons(ui: Ui, header: FRect, title: str, probes: Probes) -> float:
    """Draw the buttons that enlarge and close a plot at the right of its header, and return the width they take."""
    close = FRect(header.right - 22, header.y, 22, 22)
    resize, is_large = close.move(-22, 0), probes.enlarged == title
    ui.icon("close", close.center, "text" if ui.hovered(close) else "muted", 14)
    ui.icon("shrink" if is_large else "enlarge", resize.center, "text" if ui.hovered(resize) else "muted", 14)
    if ui.hovered(resize):
        ui.tip = "Shrink the plot" if is_large else "Enlarge the plot"
    if ui.clicked(resize):
        probes.enlarged = None if is_large else title
    if ui.clicked(close):
        probes.toggle(title)
    return 48


def _draw_spans(ui: Ui, header: FRect, probes: Probes) -> float:
    """Draw the choice of the time that the enlarged plot spans, and return the width that it takes."""
    for index, (label, seconds) in enumerate(SPANS.items()):
        chip = FRect(header.right - 44 * (len(SPANS) - index) - GAP, header.y + 2, 42, 18)
        is_chosen = seconds == probes.enlarged_seconds
        if is_chosen or ui.hovered(chip):
            ui.fill(chip, "hovered" if is_chosen else "raised", 9)
        ui.text(label, chip.center, "text" if is_chosen else "muted", 11, align=0.5)
        if ui.clicked(chip):
            probes.enlarged_seconds = seconds
    return 44 * len(SPANS) + 3 * GAP


def _nearest_point(curve: Curve, time: float, slack: float) -> tuple[float, float] | None:
    """Return the point of a curve that is nearest to a time, or None if the curve ends more than `slack` from it."""
    known = np.isfinite(curve.y)
    times, values = curve.x[known], curve.y[known]
    if not len(times) or not times[0] - slack <= time <= times[-1] + slack:
        return None
    nearest = np.abs(times - time).argmin()
    return float(times[nearest]), float(values[nearest])


def _draw_readout(ui: Ui, strip: FRect, plot: _Plot) -> None:
    """Mark the point of each curve that is under the mouse, and list the values on a card beside the mouse."""
    axes, scale = plot.axes, ui.scale
    time, slack = axes.x_at(ui.mouse[0] * scale), axes.x_at(SNAP_DISTANCE * scale) - axes.x_at(0)
    curves = dict(reversed(plot.curves.items())) if EARLIER_NAME in plot.curves else plot.curves
    points = {name: point for name, curve in curves.items() if (point := _nearest_point(curve, time, slack))}
    if not points:
        return
    time = next(iter(points.values()))[0]
    x, top = axes.pixel(time, 0.0)[0] / scale, axes.area.top / scale
    ui.fill(FRect(round(x * scale) / scale, top, 1 / scale, axes.area.height / scale), "muted")
    for name, point in reversed(points.items()):
        column, row = axes.pixel(*point)
        ui.disc((column / scale, row / scale), 5, "panel")
        ui.disc((column / scale, row / scale), 3, curves[name].color)

    values = {name: f"{figure(value)} {plot.unit}".rstrip() for name, (_, value) in points.items()}
    heading = f"at {time:.{2 if axes.right - axes.left > 5 else 3}f} s"
    widths = [ui.width(name, SMALL) + GAP * bool(name) + ui.width(text, SMALL, True) for name, text in values.items()]
    card = FRect(0, top, max(max(widths) + 12, ui.width(heading, 11)) + 2 * GAP, READOUT_LINE * (len(values) + 1) + GAP)
    card.x = x + 12 if x + 12 + card.width < strip.right else x - 12 - card.width
    card.bottom = min(card.bottom, strip.bottom - 4)
    ui.framed(card, "background", "hovered", RADIUS)
    y = card.y + (GAP + READOUT_LINE) / 2
    ui.text(heading, (card.x + GAP, y), "muted", 11)
    for name, text in values.items():
        y += READOUT_LINE
        ui.disc((card.x + GAP + 3, y), 3, curves[name].color)
        ui.text(name, (card.x + GAP + 12, y), "muted", SMALL)
        ui.text(text, (card.right - GAP, y), "text", SMALL, bold=True, align=1)
