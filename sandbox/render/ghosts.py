"""Drawing a what-if comparison, which shows the current run over a ghost of the earlier run that it replaced."""

from collections.abc import Sequence

import numpy as np

from sandbox.physics.views import dimensions_of
from sandbox.physics.world import World
from sandbox.play.history.paths import Paths, Segments
from sandbox.play.history.what_if import WhatIf
from sandbox.render.base.theme import GIZMOS, INTERFACE, WORLD
from sandbox.render.base.view import View
from sandbox.render.picture import Picture

FADE = 2 / 3
"""The fraction of the way by which the ghost fades towards what is behind it."""


def paint_ghost(picture: Picture, what_if: WhatIf, step: int) -> None:
    """Draw the earlier run's world in 2D, faded. Call this before drawing the current world."""
    if world := _ghost_world(what_if, step, 2):
        with picture.faded(FADE):
            picture.world(world, 1.0, 0)


def paint_ghost_3d(picture: Picture, what_if: WhatIf, step: int) -> None:
    """Draw the earlier run's world in 3D, as glass. Call this after drawing the current world, which may hide it."""
    if world := _ghost_world(what_if, step, 3):
        picture.ghost(world)


def _ghost_world(what_if: WhatIf, step: int, dimensions: int) -> World | None:
    """Return the earlier run's world if it has so many dimensions. The ghost keeps its world for one step only."""
    world = what_if.ghost.world if what_if.ghost and what_if.ghost.step == step else None
    return world if world and dimensions_of(world) == dimensions else None


def paint_paths(
    picture: Picture, view: View, what_if: WhatIf, step: int, scale: float, rows: Sequence[int] | None = None
) -> None:
    """Draw the earlier run's whole paths, with a dot on each at `step`, and the current run's paths up to `step`.

    If `rows` is given, only the paths of those bodies are drawn.
    """
    if what_if.ghost:
        _, ends, steps, _ = lines = _lines_of(what_if.ghost.paths, rows)
        _paint_lines(picture, view, lines, np.inf, WORLD["ghost"], 0.7 * scale)
        dots = view.to_pixels(ends[(steps >= step) & (steps < step + what_if.ghost.paths.period)])
        draw_dots = picture.outlined if picture.has_background else picture.strokes
        draw_dots(dots, dots, (3 if len(dots) < 30 else 2) * scale, WORLD["ghost"])
    _paint_lines(picture, view, _lines_of(what_if.paths, rows), step, INTERFACE["accent"], 0.9 * scale)


def _lines_of(paths: Paths, rows: Sequence[int] | None) -> Segments:
    """Return the segments of the paths of some bodies, or of all bodies if `rows` is None."""
    lines = paths.lines()
    if rows is None:
        return lines
    wanted = np.isin(lines.rows, rows)
    return Segments(*(column[wanted] for column in lines))


def _paint_lines(picture: Picture, view: View, lines: Segments, last: float, color: int, radius: float) -> None:
    """Draw paths up to the step `last`. Many segments are drawn thinner and fainter, so as not to hide the scene."""
    starts, ends, steps, _ = lines
    shown, is_dense = steps <= last, len(steps) > 3000
    starts, ends = view.to_pixels(starts[shown]), view.to_pixels(ends[shown])
    if picture.has_background and not is_dense:  # A dark edge makes the paths show on a background of any colour.
        picture.strokes(starts, ends, radius + picture.zoom, GIZMOS["outline"], opacity=0.45)
    picture.strokes(starts, ends, radius * (0.6 if is_dense else 1), color, opacity=0.55 if is_dense else 0.9)
