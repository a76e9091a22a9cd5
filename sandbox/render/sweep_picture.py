"""The picture of a parameter sweep.

Each plot gets a row of two charts: its curves over time, and its last value against the first varied parameter.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pygame

from sandbox.play.measure.sweeps import Trial, plot_names, summary
from sandbox.render.base.text import lettering, width_of, wrap
from sandbox.render.base.theme import CURVES, INTERFACE, RAMP, along_ramp, rgb
from sandbox.render.charts import Curve, draw_chart, figure, ticks_between

WIDTH, ROW, HEAD, MARGIN, TEXT = 1400, 380, 64, 20, 13
MAX_ROWS, MAX_CURVES = 12, 100


def draw_sweep(title: str, trials: Sequence[Trial]) -> pygame.Surface:
    """Return a new surface with the charts of a sweep's trials."""
    names, (first, *others) = plot_names(trials)[:MAX_ROWS], trials[0].values
    surface = pygame.Surface((WIDTH, HEAD + ROW * len(names)), depth=32)
    surface.fill(rgb(INTERFACE["background"]))
    heading = f"{title}: {len(trials):,} runs over {', '.join(trials[0].values)}"
    surface.blit(lettering(heading, 22, INTERFACE["text"], True), (MARGIN, MARGIN))

    axis = list(dict.fromkeys(trial.values[first] for trial in trials))
    is_numeric = all(type(value) in (int, float) for value in axis)
    places = {value: float(value if is_numeric else place) for place, value in enumerate(axis)}
    ticks = {place: _text(value) for value, place in places.items()}
    ticks = ticks_between(min(axis), max(axis), 8) if is_numeric and len(axis) > 8 else ticks
    shades = {value: int(along_ramp(RAMP, place / max(len(axis) - 1, 1))) for place, value in enumerate(axis)}
    legend = {_text(value): shades[value] for value in _subsample(axis, 7)}
    series: dict[str, list[Trial]] = {}
    for trial in trials:
        series.setdefault(", ".join(_text(trial.values[name]) for name in others), []).append(trial)
    colors = dict(zip(_subsample(list(series), len(CURVES)), CURVES, strict=False))
    duration = ticks_between(0, max(float(np.nanmax(trial.times)) for trial in trials), 8)

    for row, name in enumerate(names):
        left = pygame.Rect(MARGIN, HEAD + ROW * row, (WIDTH - 3 * MARGIN) // 2, ROW - MARGIN)
        shown = [trial for trial in _subsample(trials, MAX_CURVES) if name in trial.plots]
        curves = [Curve(trial.times, trial.plots[name], shades[trial.values[first]]) for trial in shown]
        draw_chart(surface, _draw_card(surface, left, name, "time, s", first, legend), curves, TEXT, duration)
        curves = []
        for label, color in colors.items():
            ends = [summary(trial.plots.get(name, np.zeros(0)))[0] for trial in series[label]]
            x = np.array([places[trial.values[first]] for trial in series[label]])
            curves.append(Curve(np.sort(x), np.array(ends)[np.argsort(x)], color, dotted=len(x) <= 50))
        right = left.move(left.width + MARGIN, 0)
        area = _draw_card(surface, right, f"{name}: its last value", first, ", ".join(others), colors if others else {})
        draw_chart(surface, area, curves, TEXT, ticks)
    return surface


def _draw_card(
    surface: pygame.Surface, box: pygame.Rect, title: str, x_label: str, legend_title: str, legend: dict[str, int]
) -> pygame.Rect:
    """Draw the panel, title, legend and x label around a chart. Return the rectangle that is left for the chart."""
    pygame.draw.rect(surface, rgb(INTERFACE["panel"]), box, border_radius=8)
    x, y = box.x + 16, box.y + 40
    surface.blit(lettering("".join(wrap(title, 16, box.width - 32, 1, True)), 16, INTERFACE["text"], True), (x, y - 26))
    for text, color in {legend_title: None, **legend}.items() if legend else ():
        if x + width_of(text, TEXT) + 32 > box.right:
            break
        if color is not None:
            x = surface.fill(rgb(color), (x, y + 6, 14, 4)).right + 5
        x = surface.blit(lettering(text, TEXT, INTERFACE["muted"]), (x, y)).right + 14
    caption = lettering(x_label, TEXT, INTERFACE["muted"])
    surface.blit(caption, caption.get_rect(midbottom=(box.centerx, box.bottom - 8)))
    return pygame.Rect(box.x + 12, box.y + 68, box.width - 36, box.height - 96)


def _subsample(items: Sequence[Any], max_count: int) -> list[Any]:
    """Return at most `max_count` of the items, evenly spaced."""
    return [items[round(place)] for place in np.linspace(0, len(items) - 1, min(max_count, len(items)))]


def _text(value: Any) -> str:
    """Format a parameter's value for a label."""
    if isinstance(value, tuple):
        return f"({', '.join(map(figure, value))})"
    return figure(value) if isinstance(value, float) else str(value)
