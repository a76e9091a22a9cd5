"""What a scene wants to be looked at."""

from sandbox.physics import checks
from sandbox.physics.body import Body
from sandbox.physics.vec2 import Point, Vec2


class Camera:
    """A request to the view. The user can still pan and zoom, and F comes back to it."""

    __slots__ = ("_region", "_target")

    def __init__(self) -> None:
        self._region: tuple[Vec2, Vec2] | None = None
        self._target: Body | None = None

    def frame(self, low: Point, high: Point) -> None:
        """Show the rectangle between two corners, in metres."""
        low, high = checks.vector("low", low), checks.vector("high", high)
        if low.x >= high.x or low.y >= high.y:
            raise ValueError(f"high must be above and to the right of low, got {tuple(low)} and {tuple(high)}")
        self._region = (low, high)

    def follow(self, body: Body | None) -> None:
        """Keep a body in the middle of the view; None stops following."""
        if body is not None and not isinstance(body, Body):
            raise TypeError(f"the camera follows a Body, got {checks.shown(body)}")
        self._target = body
