"""The methods of `World` that query it. Each takes `layers` to look at, bodies to `ignore`, and `sensors`."""

from typing import Unpack

from numpy.typing import ArrayLike

from sandbox.physics.base.vec2 import Point
from sandbox.physics.bodies.bodies import Bodies
from sandbox.physics.geometry.shapes import Shape
from sandbox.physics.queries import casts as queries
from sandbox.physics.queries.casts import QueryOptions, RayHit, RayHits
from sandbox.physics.world.part import Part


class Asking(Part):
    __slots__ = ()

    def raycast(self, start: Point, end: Point, **options: Unpack[QueryOptions]) -> RayHit | None:
        """The first shape between two points, in metres. It passes sensors, and any shape that it starts inside."""
        return queries.raycast(self._state, start, end, options)

    def raycasts(self, starts: ArrayLike, ends: ArrayLike, **options: Unpack[QueryOptions]) -> RayHits:
        """Many rays at once, as arrays. Either the starts or the ends, in metres, may be one point for all."""
        return queries.raycasts(self._state, starts, ends, options)

    def shapecast(
        self, shape: Shape, start: Point, end: Point, *, angle: float = 0.0, **options: Unpack[QueryOptions]
    ) -> RayHit | None:
        """The first thing that a shape runs into, as its origin moves from one point to another. It passes sensors.

        The points are in metres, and `angle` is in radians.
        """
        return queries.shapecast(self._state, shape, start, end, angle, options)

    def at(self, point: Point, *, reach: float = 0.0, **options: Unpack[QueryOptions]) -> Bodies:
        """The bodies that hold a point, or come within `reach` metres of it, oldest first."""
        return queries.at(self._state, point, reach, options)

    def overlapping(
        self, shape: Shape, position: Point = (0, 0), *, angle: float = 0.0, **options: Unpack[QueryOptions]
    ) -> Bodies:
        """The bodies that a shape would overlap at `position` in metres, turned by `angle` radians; oldest first."""
        return queries.overlapping(self._state, shape, position, angle, options)
