"""The camera, through which a scene chooses what the view shows."""

from collections.abc import Sequence

from sandbox.physics.base import checks
from sandbox.physics.base.vec2 import Point, Vec2
from sandbox.physics.base.vec3 import Vec3
from sandbox.physics.bodies.body import Bodies, Body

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
        self._target: Body | Sequence[Body] | None = None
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

    def follow(
        self, body: Body | Sequence[Body] | None, *, offset: Point | None = None, within: Corners | None = None
    ) -> None:
        """Keep the view centred on a body, or on a point `offset` metres from the body.

        `within` is a pair of corners, and the view stays inside them. The size of the view still comes from `frame`.
        Pass None as the body to stop following.

        Pass a list of bodies, or a `Bodies`, to keep them all in view. The view then zooms out as far as that takes,
        and never closer than `frame`. A body that is removed drops out.
        """
        target = body if body is None or isinstance(body, Body) else _group(body)
        corners = None if within is None else checks.points("within", within)
        if corners is not None and len(corners) != 2:
            raise ValueError(f"within must be two corners, got {checks.shown(within)}")
        bounds = None if corners is None else _corners(corners[0], corners[1], self._dimensions)
        self._offset = None if offset is None else checks.vector_in(self._dimensions, "offset", offset)
        self._target, self._bounds = target, bounds


def framed_region(camera: Camera) -> tuple[Vec2, Vec2] | None:
    """Return the corners that the scene gave to `Camera.frame`, or None if it never called that method."""
    return camera._region


def eye_direction(camera: Camera) -> Vec3:
    """Return the unit vector from the centre of a 3D view to the eye."""
    return camera._direction


def follow_settings(camera: Camera) -> tuple[Body | Sequence[Body] | None, Vec2 | None, tuple[Vec2, Vec2] | None]:
    """Return the body or bodies, the offset and the bounds that the scene gave to `Camera.follow`."""
    return camera._target, camera._offset, camera._bounds


def _group(bodies: Sequence[Body]) -> Sequence[Body]:
    """Check a sequence of bodies, and return it in a form that later changes to a list do not reach."""
    if isinstance(bodies, Bodies):
        return bodies
    if not (isinstance(bodies, list | tuple) and all(isinstance(body, Body) for body in bodies)):
        raise TypeError(f"the camera follows a Body or a list of bodies, got {checks.shown(bodies)}")
    return tuple(bodies)


def _corners(low: Point, high: Point, dimensions: int) -> tuple[Vec2, Vec2]:
    """Return two corners as vectors. Raise ValueError unless `high` exceeds `low` on every axis."""
    start, end = checks.vector_in(dimensions, "low", low), checks.vector_in(dimensions, "high", high)
    if min(end - start) <= 0:
        raise ValueError(f"high must be above and to the right of low, got {tuple(start)} and {tuple(end)}")
    return start, end
