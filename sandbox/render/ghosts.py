"""Showing a run beside the one that it replaced."""

import numpy as np
import pygame

from sandbox.physics.views import dimensions_of
from sandbox.play.history.what_if import Paths, WhatIf
from sandbox.render.base.theme import INTERFACE, WORLD, rgb
from sandbox.render.base.view import View
from sandbox.render.picture import Picture

FADE = 3
"""The earlier world is drawn this many times nearer to the colour of the sky."""


def paint_ghost(picture: Picture, what_if: WhatIf, step: int) -> None:
    """Before the world is drawn over it, which in 3D would hide it. It is kept for its last step only."""
    if (ghost := what_if.ghost) and ghost.world and ghost.step == step and dimensions_of(ghost.world) == 2:
        picture.world(ghost.world, 1.0, 0)
        picture.surface.fill([255 // FADE] * 3, special_flags=pygame.BLEND_RGB_MULT)
        picture.surface.fill([part - part // FADE for part in rgb(WORLD["sky"])], special_flags=pygame.BLEND_RGB_ADD)


def paint_paths(picture: Picture, view: View, what_if: WhatIf, step: int, scale: float) -> None:
    """The earlier paths whole, with a dot where each had got to; and the new ones as far as they have come."""
    if what_if.ghost:
        _, ends, steps = what_if.ghost.paths.lines()
        _paint_lines(picture, view, what_if.ghost.paths, np.inf, WORLD["ghost"], 0.7 * scale)
        dots = view.to_pixels(ends[(steps >= step) & (steps < step + what_if.ghost.paths.period)])
        picture.strokes(dots, dots, (3 if len(dots) < 30 else 2) * scale, WORLD["ghost"])
    _paint_lines(picture, view, what_if.paths, step, INTERFACE["accent"], 0.9 * scale)


def _paint_lines(picture: Picture, view: View, paths: Paths, last: float, color: int, radius: float) -> None:
    """Many are drawn finer, so as not to bury the scene."""
    starts, ends, steps = paths.lines()
    shown, is_dense = steps <= last, len(steps) > 3000
    starts, ends = view.to_pixels(starts[shown]), view.to_pixels(ends[shown])
    picture.strokes(starts, ends, radius * (0.6 if is_dense else 1), color, opacity=0.55 if is_dense else 0.9)
