"""The camera, through which a scene chooses what the view shows."""

from sandbox.physics.base import checks
from sandbox.physics.base.vec2 import Point, Vec2
from sandbox.physics.base.vec3 import Vec3
from sandbox.physics.bodies.body import Body

Corners = tuple[Point, Point]


class Camera:
    """A scene's choice of what the view shows, available as `Scene.camera`.

    By default, the view is fitted to the bodies that can move. The user can still pan and zoom, and the F key returns
    to the scene's view.
    """

    __slots__ = ("_bounds", "_dimensions", "_direction", "_offset", "_region", "_target")

    def __init__(self, dimensions: int = 2) -> None:
        self._dimensions, self._direction = dimensions, Vec3(0.55, 0.5, 1.0).normalized()
        self._region: tuple[Vec2, Vec2] | None = None
        self._target: Body | None = None
        self._offset: Vec2 | None = None
        self._bounds: tuple[Vec2, Vec2] | None = None

    def frame(self, low: Point, high: Point) -> None:
        """Show the rectangle from the lower left corner `low` to the upper right corner `high`, in metres.

        In 3D, the two corners are those of a box.
        """
        self._region = _corners(low, high, self._dimensions)

    def look_from(self, direction: Point) -> None:
        """Set the direction from the centre of a 3D view to the eye. This has no effect in 2D."""
        self._direction = checks.direction("direction", direction)

    def follow(self, body: Body | None, *, offset: Point | None = None, within: Corners | None = None) -> None:
        """Keep the view centred on a body, or on a point `offset` metres from the body.

        `within` is a pair of corners, and the view stays inside them. The size of the view still comes from `frame`.
        Pass None as the body to stop following.
        """
        if body is not None and not isinstance(body, Body):
            raise TypeError(f"the camera follows a Body, got {checks.shown(body)}")
        corners = None if within is None else checks.points("within", within)
        if corners is not None and len(corners) != 2:
            raise ValueError(f"within must be two corners, got {checks.shown(within)}")
        bounds = None if corners is None else _corners(corners[0], corners[1], self._dimensions)
        self._offset = None if offset is None else checks.vector_in(self._dimensions, "offset", offset)
        self._target, self._bounds = body, bounds


def framed_region(camera: Camera) -> tuple[Vec2, Vec2] | None:
    """Return the corners that the scene gave to `Camera.frame`, or None if it never called that method."""
    return camera._region


def eye_direction(camera: Camera) -> Vec3:
    """Return the unit vector from the centre of a 3D view to the eye."""
    return camera._direction


def follow_settings(camera: Camera) -> tuple[Body | None, Vec2 | None, tuple[Vec2, Vec2] | None]:
    """Return the body, the offset and the bounds that the scene gave to `Camera.follow`."""
    return camera._target, camera._offset, camera._bounds


def _corners(low: Point, high: Point, dimensions: int) -> tuple[Vec2, Vec2]:
    """Return two corners as vectors. Raise ValueError unless `high` exceeds `low` on every axis."""
    start, end = checks.vector_in(dimensions, "low", low), checks.vector_in(dimensions, "high", high)
    if min(end - start) <= 0:
        raise ValueError(f"high must be above and to the right of low, got {tuple(start)} and {tuple(end)}")
    return start, end
