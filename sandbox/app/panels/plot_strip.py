"""The live plots under the viewport."""

import numpy as np
from pygame import FRect

from sandbox.app.widgets.ui import GAP, SMALL, Ui
from sandbox.play.measure.probes import Probes
from sandbox.play.runner.internals import time_control_of
from sandbox.play.runner.runner import Runner
from sandbox.render.base.theme import CURVES, EARLIER
from sandbox.render.charts import Curve, draw_chart, figure

ROW, MIN_WIDTH, MAX_ROWS = 104, 180, 2
"""The height and the minimum width of a plot, in points, and the maximum number of rows of plots."""
SECONDS = 10.0
"""The simulated time that a plot spans, in seconds. With What if on, a plot starts at the mark instead."""


def height_of(probes: Probes, room: FRect) -> float:
    """Return the height that the plots take, which is at most half the height of `room`."""
    rows = -(-len(probes.shown) // _column_count(room))
    return ROW * min(rows, MAX_ROWS, room.height // (2 * ROW))


def draw_plots(ui: Ui, box: FRect, probes: Probes, runner: Runner) -> None:
    """Draw the open plots in a grid. If they do not all fit, draw the most recently opened."""
    rows = round(box.height / ROW)
    titles = probes.shown[-rows * _column_count(box) :]
    ui.fill(box, "line")
    for row in range(rows):
        line = titles[len(titles) * row // rows : len(titles) * (row + 1) // rows]
        for index, title in enumerate(line):
            width = (box.width + 1) / len(line)
            cell = FRect(box.x + width * index, box.y + ROW * row + 1, width - 1, ROW - 1)
            _draw_plot(ui, cell, title, probes, runner)


def _column_count(box: FRect) -> int:
    """Return the number of plots that fit side by side in a box."""
    return max(int(box.width // MIN_WIDTH), 1)


def _draw_plot(ui: Ui, box: FRect, title: str, probes: Probes, runner: Runner) -> None:
    """Draw one plot, with its close button. A plot of a single curve also shows that curve from the earlier run."""
    now, span = runner.steps, min(round(SECONDS / runner.world.dt), 10_000)
    first, last = max(now - span, 0), max(now, span)
    if (time_control := time_control_of(runner)).what_if:
        first, last = min(time_control.timeline.mark, now), max(runner.end, now, 1)
    lines = probes.curves(title, first, now)
    earlier = probes.curves(title, first, last, earlier=True) if len(lines) == 1 else {}
    steps = np.arange(first, last + 1.0)
    curves = [Curve(steps, values, EARLIER) for values in earlier.values() or [steps * np.nan]]
    curves += [Curve(steps[: len(ys)], ys, color) for ys, color in zip(lines.values(), CURVES, strict=False)]

    ui.fill(box, "panel")
    close = FRect(box.right - 24, box.y + 2, 22, 22)
    ui.icon("close", close.center, "text" if ui.hovered(close) else "muted", 14)
    chart, right = FRect(box.x + GAP, box.y + 28, box.width - 2 * GAP, box.height - 35), close.x - 2
    if len(lines) == 1:
        known = curves[-1].y[~np.isnan(curves[-1].y)]
        latest = figure(known[-1]) if len(known) else ""
        right -= ui.text(latest, (right, close.centery), CURVES[0], SMALL, bold=True, align=1) + GAP
    else:
        chart.width -= 74
        for index, (name, color) in enumerate(zip(lines, CURVES, strict=False)):
            ui.text(name.partition(",")[0], (chart.right + 6, chart.y + 4 + 12 * index), color, 11)
    ui.text(title, (chart.x, close.centery), "text", SMALL, room=right - chart.x)
    with ui.clipped(box):
        draw_chart(ui.surface, ui.pixels(chart), curves, round(11 * ui.scale))
    if ui.clicked(close):
        probes.toggle(title)
