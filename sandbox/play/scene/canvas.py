"""The canvas on which a scene draws. It only collects commands, which `sandbox.render` turns into pixels."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sandbox.physics.base import checks
from sandbox.physics.base.checks import Color, Floats
from sandbox.physics.base.vec2 import Point

MAX_TEXT_LENGTH = 2000
"""The number of characters after which a text is cut off."""
ALIGNMENTS = {"left": 0.0, "center": 0.5, "right": 1.0}
TEXT_SIZE, LINE_WIDTH = checks.Range(4, 200), checks.Range(0, 200)


class DrawCommand(NamedTuple):
    """One call that a scene made on its canvas, with the arguments already checked."""

    kind: str  # One of "line", "circle", "polygon" and "text".
    points: Floats
    size: float  # The line's width, the circle's radius or the text's height.
    color: int | None
    screen: bool  # Whether the points are in pixels instead of metres.
    text: str = ""
    align: float = 0.0  # The fraction of the text's width that lies to the left of its position.


class Canvas:
    """The surface on which `Scene.draw` draws text and shapes, on top of the world.

    Positions are world coordinates, in metres. With `screen=True`, they are pixels from the top left corner of the
    view. Anything outside the view is clipped, even at infinity.
    """

    __slots__ = ("_commands", "_dimensions", "size")

    def __init__(self, size: Point = (1280, 720), dimensions: int = 2) -> None:
        self._dimensions = dimensions
        self.size = checks.vector("size", size)
        """The width and height of the view, in the pixels that `screen=True` uses."""
        self._commands: list[DrawCommand] = []

    def line(self, points: ArrayLike, *, color: Color | None = None, width: float = 2, screen: bool = False) -> None:
        """Draw a line through any number of points. `width` is in pixels."""
        width = checks.number("width", width, LINE_WIDTH)
        self._add("line", self._points(points, screen), width, color, screen)

    def circle(self, center: Point, radius: float, *, color: Color | None = None, screen: bool = False) -> None:
        """Draw a filled circle. `radius` is in metres, or in pixels with `screen=True`."""
        is_one_number = isinstance(radius, float) or not checks.array("radius", radius, None).ndim
        if not is_one_number or radius < 0:
            raise ValueError(f"radius must be one number, not negative; got {checks.shown(radius)}")
        self._add("circle", self._point("center", center, screen), float(radius), color, screen)

    def polygon(self, points: ArrayLike, *, color: Color | None = None, screen: bool = False) -> None:
        """Draw a filled polygon, which may be concave. `points` are in metres, or in pixels with `screen=True`."""
        self._add("polygon", self._points(points, screen), 0.0, color, screen)

    def text(
        self,
        text: object,
        position: Point,
        *,
        color: Color | None = None,
        size: float = 16,
        align: str | None = None,
        screen: bool = False,
    ) -> None:
        """Draw text that is `size` pixels high.

        The text is centred on `position`. With `screen=True`, `position` is the text's top left corner instead. To
        choose the horizontal alignment yourself, set `align` to "left", "center" or "right".
        """
        size = checks.number("size", size, TEXT_SIZE)
        fraction = ALIGNMENTS[checks.choice("align", align or ("left" if screen else "center"), ALIGNMENTS)]
        point = self._point("position", position, screen)
        self._add("text", point, size, color, screen, str(text)[:MAX_TEXT_LENGTH], fraction)

    def _point(self, name: str, point: Point, screen: bool) -> Floats:
        """Check one point, and return it as a new array with one row."""
        size = 2 if screen else self._dimensions
        if _is_plain_point(point, size):
            return np.array(point, np.float64, ndmin=2)
        given = checks.array(name, point, None)
        if given.shape != (size,):
            raise ValueError(f"{name} must be {'two' if size == 2 else 'three'} numbers, got {checks.shown(point)}")
        return given[None].copy()

    def _points(self, points: ArrayLike, screen: bool) -> Floats:
        """Check a list of points, and return it as a new array."""
        return checks.points("points", points, None, 2 if screen else self._dimensions).copy()

    def _add(
        self,
        kind: str,
        points: Floats,
        size: float,
        color: Color | None,
        screen: bool,
        text: str = "",
        align: float = 0.0,
    ) -> None:
        packed = None if color is None else checks.color("color", color)
        self._commands.append(DrawCommand(kind, points, size, packed, checks.flag("screen", screen), text, align))


def _is_plain_point(point: object, size: int) -> bool:
    """Return True if a point is a tuple of `size` floats or modest ints. Such a point needs no further check."""
    if not isinstance(point, tuple) or len(point) != size:
        return False
    for part in point:  # noqa: SIM110 (A generator would take twice as long.)
        if not isinstance(part, float) and not (type(part) is int and abs(part) < 2**63):
            return False
    return True


def commands_of(canvas: Canvas) -> list[DrawCommand]:
    """Return what has been drawn on a canvas, in order."""
    return canvas._commands
