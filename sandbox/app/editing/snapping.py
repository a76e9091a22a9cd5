"""Snapping a point to the grid, or to a centre or a corner, and an angle to a whole number of steps."""

import math
from collections.abc import Collection

import numpy as np

from sandbox.document.schema import Key
from sandbox.physics.base.vec2 import Vec2
from sandbox.play.editor.preview import Preview
from sandbox.render.base.view import View

MIN_GRID_PIXELS = 11
SNAP_PIXELS = 8
"""The distance within which a centre or a corner attracts a point, in pixels."""
ANGLE_STEP = math.radians(15)


def grid_step(view: View) -> float:
    """Return the spacing of the grid at a view's scale, in metres. It is a round number."""
    wanted = MIN_GRID_PIXELS / view.scale
    decade = 10.0 ** math.floor(math.log10(wanted))
    return next(factor * decade for factor in (1, 2.5 if decade < 1 else 2, 5, 10) if factor * decade >= wanted)


class Snapping:
    """Whether snapping is on, and what the last point has snapped to."""

    def __init__(self) -> None:
        self.is_on = True
        self.is_inverted = False
        """Whether Ctrl is held, which switches snapping off if it is on, and on if it is off."""
        self.target: Vec2 | None = None
        """The centre or corner that the last point snapped to, which is marked on the screen."""

    @property
    def is_active(self) -> bool:
        return self.is_on != self.is_inverted

    def point(self, point: Vec2, view: View, preview: Preview, ignored: Collection[Key] = ()) -> Vec2:
        """Return a point that has snapped. Without snapping, it is only rounded to about a pixel."""
        self.target = None
        if not self.is_active:
            return rounded(point, view)
        reach, step = SNAP_PIXELS / view.scale, grid_step(view)
        candidates = preview.snap_points(point, reach, ignored)
        distances = np.hypot(*(candidates - point).T)
        if distances.min(initial=math.inf) <= reach:
            self.target = Vec2(*candidates[distances.argmin()].tolist())
        return self.target or Vec2(round(point.x / step) * step, round(point.y / step) * step)

    def angle(self, angle: float) -> float:
        step = ANGLE_STEP if self.is_active else math.radians(0.1)
        return round(angle / step) * step


def rounded(point: Vec2, view: View) -> Vec2:
    """Return a point with no more decimals than a mouse can aim at."""
    digits = math.ceil(math.log10(view.scale))
    return Vec2(round(point.x, digits), round(point.y, digits))
