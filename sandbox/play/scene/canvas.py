"""A scene's own drawing, as a list of plain commands."""

from typing import NamedTuple

from numpy.typing import ArrayLike

from sandbox.physics.base import checks
from sandbox.physics.base.checks import Color, Floats
from sandbox.physics.base.vec2 import Point

LONGEST_TEXT = 2000
ALIGNMENTS = {"left": 0.0, "center": 0.5, "right": 1.0}
TEXT_SIZE = checks.Range(4, 200)


class DrawCommand(NamedTuple):
    kind: str  # "line", "circle", "polygon" or "text"
    points: Floats
    size: float  # a width, a radius or a text height
    color: int | None
    screen: bool
    text: str = ""
    align: float = 0.0  # the share of a line of text that lies left of its point


class Canvas:
    """What `Scene.draw` draws on, over the world.

    Points are in metres, or with `screen=True` in pixels from the top left. Whatever lies out of
    view, even at infinity, is clipped.
    """

    __slots__ = ("_commands", "_dimensions", "size")

    def __init__(self, size: Point = (1280, 720), dimensions: int = 2) -> None:
        self._dimensions = dimensions
        self.size = checks.vector("size", size)
        """Of the picture, in the pixels that `screen=True` uses."""
        self._commands: list[DrawCommand] = []

    def line(self, points: ArrayLike, *, color: Color | None = None, width: float = 2, screen: bool = False) -> None:
        """A line through any number of points, `width` pixels wide."""
        self._add("line", points, checks.number("width", width, checks.Range(0, 200)), color, screen)

    def circle(self, center: Point, radius: float, *, color: Color | None = None, screen: bool = False) -> None:
        """A filled disc. `radius` is in metres, or with `screen` in pixels."""
        size = checks.array("radius", radius, None)
        if size.ndim or size < 0:
            raise ValueError(f"radius must be one number, not negative; got {checks.shown(radius)}")
        self._add("circle", self._point("center", center, screen), float(size), color, screen)

    def polygon(self, points: ArrayLike, *, color: Color | None = None, screen: bool = False) -> None:
        """A filled outline, which may be concave, through points in metres, or with `screen` in pixels."""
        self._add("polygon", points, 0.0, color, screen)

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
        """Text `size` pixels high: centred on a world point, or with its top left at a screen point.

        `align` puts the point at its "left", "center" or "right" instead.
        """
        size = checks.number("size", size, TEXT_SIZE)
        fraction = ALIGNMENTS[checks.choice("align", align or ("left" if screen else "center"), ALIGNMENTS)]
        self._add("text", self._point("position", position, screen), size, color, screen)
        self._commands[-1] = self._commands[-1]._replace(text=str(text)[:LONGEST_TEXT], align=fraction)

    def _point(self, name: str, point: Point, screen: bool) -> Floats:
        given = checks.array(name, point, None)
        if given.shape != (size := 2 if screen else self._dimensions,):
            raise ValueError(f"{name} must be {'two' if size == 2 else 'three'} numbers, got {checks.shown(point)}")
        return given[None]

    def _add(self, kind: str, points: ArrayLike, size: float, color: Color | None, screen: bool) -> None:
        shade = None if color is None else checks.color("color", color)
        clean = checks.points("points", points, None, 2 if screen else self._dimensions).copy()
        self._commands.append(DrawCommand(kind, clean, size, shade, checks.flag("screen", screen)))


def commands_of(canvas: Canvas) -> list[DrawCommand]:
    """Return what has been drawn on a canvas, in order."""
    return canvas._commands
