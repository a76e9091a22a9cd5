"""The canvas on which a scene draws. It only collects commands, which `sandbox.render` turns into pixels."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sandbox.physics.base import checks
from sandbox.physics.base.checks import FRACTION, NOT_NEGATIVE, Color, Floats
from sandbox.physics.base.vec2 import Point
from sandbox.physics.sprites.sprite import Sprite

MAX_TEXT_LENGTH = 2000
"""The number of characters after which a text is cut off."""
ALIGNMENTS = {"left": 0.0, "center": 0.5, "right": 1.0}
TEXT_SIZE, LINE_WIDTH, PARALLAX = checks.Range(4, 200), checks.Range(0, 200), checks.Range(-1e3, 1e3)


class Layer(NamedTuple):
    """The choices that every call on the canvas shares, which say where the call draws."""

    screen: bool  # Whether the points are in pixels instead of metres.
    behind: bool  # Whether the bodies cover the drawing.
    parallax: float | Point  # The fraction of the camera's motion by which the drawing scrolls.


class DrawCommand(NamedTuple):
    """One call that a scene made on its canvas, with the arguments already checked."""

    kind: str  # One of "background", "line", "circle", "polygon", "text" and "image".
    points: Floats
    layer: Layer
    size: float = 0.0  # The line's width, the circle's radius, the text's height, or the image's width.
    color: int | None = None
    text: str = ""
    align: float = 0.0  # The fraction of the text's width that lies to the left of its position.
    sprite: Sprite | None = None
    angle: float = 0.0
    flip: bool = False
    opacity: float = 1.0
    bottom: int | None = None  # The colour at the bottom of the background.
    radius: float | None = None  # Half of a line's thickness, in the unit of its points. It replaces `size`.

    @property
    def screen(self) -> bool:
        return self.layer.screen


_PLAIN_LAYERS = {(screen, behind): Layer(screen, behind, 1.0) for screen in (False, True) for behind in (False, True)}


class Canvas:
    """The surface on which `Scene.draw` draws a background, images, shapes and text. Later calls cover earlier ones.

    Positions are world coordinates, in metres. With `screen=True`, they are pixels from the top left corner of the
    view. Anything outside the view is clipped, even at infinity.

    A call draws over the bodies, or under them with `behind=True`. `parallax` is the fraction of the camera's motion by
    which the drawing scrolls: 1 for the world, and less for what is far away. It is one number, or one for each axis.
    """

    __slots__ = ("_commands", "_dimensions", "size")

    def __init__(self, size: Point = (1280, 720), dimensions: int = 2) -> None:
        self._dimensions = dimensions
        self.size = checks.vector("size", size)
        """The width and height of the view, in the pixels that `screen=True` uses."""
        self._commands: list[DrawCommand] = []

    def background(self, color: Color, *, bottom: Color | None = None) -> None:
        """Fill the view with a colour, under everything else and in place of the dark sky and its grid.

        With `bottom`, the fill is a gradient from `color` at the top of the view to `bottom` at its foot.
        """
        top = checks.color("color", color)
        low = top if bottom is None else checks.color("bottom", bottom)
        layer = _PLAIN_LAYERS[True, True]
        self._commands.append(DrawCommand("background", np.empty((0, 2)), layer, color=top, bottom=low))

    def image(
        self,
        sprite: Sprite,
        position: Point,
        *,
        angle: float = 0.0,
        width: float | None = None,
        flip: bool = False,
        opacity: float = 1.0,
        screen: bool = False,
        behind: bool = False,
        parallax: float | Point = 1.0,
    ) -> None:
        """Draw a sprite as it would appear on a body at `position`, turned counter-clockwise by `angle` radians.

        `width` scales the sprite to another width. With `screen=True`, either width counts as pixels. `flip` mirrors
        the sprite from left to right, about `position`. `opacity` is from 0 to 1.
        """
        if not isinstance(sprite, Sprite):
            raise TypeError(f'sprite must be a Sprite, such as Sprite("hero.png", 1); got {checks.shown(sprite)}')
        width = sprite.width if width is None else checks.number("width", width, NOT_NEGATIVE)
        is_plain = type(angle) is type(opacity) is float and -1e15 <= angle <= 1e15 and 0.0 <= opacity <= 1.0
        if not (is_plain and type(flip) is bool):  # A scene may make thousands of these calls in each frame.
            angle, opacity = checks.number("angle", angle), checks.number("opacity", opacity, FRACTION)
            flip = checks.flag("flip", flip)
        layer, point = self._layer(screen, behind, parallax), self._point("position", position, screen)
        self._commands.append(DrawCommand("image", point, layer, width, None, "", 0.0, sprite, angle, flip, opacity))

    def line(
        self,
        points: ArrayLike,
        *,
        color: Color | None = None,
        width: float = 2,
        radius: float | None = None,
        screen: bool = False,
        behind: bool = False,
        parallax: float | Point = 1.0,
    ) -> None:
        """Draw a line through any number of points. `width` is in pixels.

        A `radius` replaces the width, and makes the line as thick as a circle of that radius. It is in metres, so the
        line grows with the zoom, unless `screen=True`.
        """
        width, layer = checks.number("width", width, LINE_WIDTH), self._layer(screen, behind, parallax)
        radius = None if radius is None else checks.number("radius", radius, NOT_NEGATIVE)
        command = DrawCommand("line", self._points(points, screen), layer, width, _packed(color), radius=radius)
        self._commands.append(command)

    def circle(
        self,
        center: Point,
        radius: float,
        *,
        color: Color | None = None,
        screen: bool = False,
        behind: bool = False,
        parallax: float | Point = 1.0,
    ) -> None:
        """Draw a filled circle. `radius` is in metres, or in pixels with `screen=True`."""
        is_one_number = isinstance(radius, float) or not checks.array("radius", radius, None).ndim
        if not is_one_number or radius < 0:
            raise ValueError(f"radius must be one number, not negative; got {checks.shown(radius)}")
        layer, point = self._layer(screen, behind, parallax), self._point("center", center, screen)
        self._commands.append(DrawCommand("circle", point, layer, float(radius), _packed(color)))

    def polygon(
        self,
        points: ArrayLike,
        *,
        color: Color | None = None,
        screen: bool = False,
        behind: bool = False,
        parallax: float | Point = 1.0,
    ) -> None:
        """Draw a filled polygon, which may be concave. `points` are in metres, or in pixels with `screen=True`."""
        layer = self._layer(screen, behind, parallax)
        self._commands.append(DrawCommand("polygon", self._points(points, screen), layer, 0.0, _packed(color)))

    def text(
        self,
        text: object,
        position: Point,
        *,
        color: Color | None = None,
        size: float = 16,
        align: str | None = None,
        screen: bool = False,
        behind: bool = False,
        parallax: float | Point = 1.0,
    ) -> None:
        """Draw text that is `size` pixels high.

        The text is centred on `position`. With `screen=True`, `position` is the text's top left corner instead. To
        choose the horizontal alignment yourself, set `align` to "left", "center" or "right".
        """
        size, layer = checks.number("size", size, TEXT_SIZE), self._layer(screen, behind, parallax)
        fraction = ALIGNMENTS[checks.choice("align", align or ("left" if screen else "center"), ALIGNMENTS)]
        point, shown = self._point("position", position, screen), str(text)[:MAX_TEXT_LENGTH]
        self._commands.append(DrawCommand("text", point, layer, size, _packed(color), shown, fraction))

    def _layer(self, screen: bool, behind: bool, parallax: float | Point) -> Layer:
        """Check the choices that every call shares."""
        if type(screen) is type(behind) is bool and type(parallax) is float and parallax == 1.0:
            return _PLAIN_LAYERS[screen, behind]
        if isinstance(parallax, list | tuple | np.ndarray):
            parallax = checks.vector_in(self._dimensions, "parallax", parallax, PARALLAX)
        else:
            parallax = checks.number("parallax", parallax, PARALLAX)
        if checks.flag("screen", screen) and parallax != 1:
            raise ValueError("parallax cannot be used with screen=True, because the screen does not scroll")
        return Layer(bool(screen), checks.flag("behind", behind), parallax)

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


def _packed(color: Color | None) -> int | None:
    return None if color is None else checks.color("color", color)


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
