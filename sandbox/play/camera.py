"""What a scene wants to be looked at."""

from sandbox.physics import checks
from sandbox.physics.body import Body
from sandbox.physics.vec2 import Point, Vec2


class Camera:
    """A request to the view. The user can still pan and zoom, and F comes back to it."""

    __slots__ = ("_bounds", "_offset", "_region", "_target")

    def __init__(self) -> None:
        self._region: tuple[Vec2, Vec2] | None = None
        self._target: Body | None = None
        self._offset = Vec2(0.0, 0.0)
        self._bounds: tuple[Vec2, Vec2] | None = None

    def frame(self, low: Point, high: Point) -> None:
        """Show the rectangle between two corners, in metres."""
        self._region = _corners(low, high)

    def follow(self, body: Body | None, *, offset: Point = (0, 0), within: tuple[Point, Point] | None = None) -> None:
        """Keep a point `offset` metres from a body in the middle, showing nothing beyond the corners `within`.

        `frame` still says how much is shown. None stops following.
        """
        if body is not None and not isinstance(body, Body):
            raise TypeError(f"the camera follows a Body, got {checks.shown(body)}")
        corners = None if within is None else checks.points("within", within)
        if corners is not None and len(corners) != 2:
            raise ValueError(f"within must be two corners, got {checks.shown(within)}")
        bounds = None if corners is None else _corners(*corners)
        self._target, self._offset, self._bounds = body, checks.vector("offset", offset), bounds


def _corners(low: Point, high: Point) -> tuple[Vec2, Vec2]:
    low, high = checks.vector("low", low), checks.vector("high", high)
    if low.x >= high.x or low.y >= high.y:
        raise ValueError(f"high must be above and to the right of low, got {tuple(low)} and {tuple(high)}")
    return low, high
