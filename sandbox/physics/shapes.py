"""Shapes: immutable outlines in a body's own frame, in metres."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from typing import Any, Self

import numpy as np

from sandbox.physics import checks
from sandbox.physics.checks import SIZE, Floats
from sandbox.physics.hulls import Hull, box_hull, capsule_hull, disc_hull, polygon_hull
from sandbox.physics.vec2 import Point, Vec2


@dataclass(frozen=True)
class Shape:
    """What `Circle`, `Box`, `Polygon`, `Capsule` and `Segment` have in common."""

    _hull: Hull = field(init=False, repr=False, compare=False)

    @property
    def area(self) -> float:
        """In square metres."""
        return self._hull.area

    def _scaled(self, scale: float) -> Self:
        lengths = [item.name for item in fields(self) if item.init and item.name != "angle"]
        return replace(self, **{name: (np.array(getattr(self, name)) * scale).tolist() for name in lengths})

    def _settle(self, hull: Hull, **clean: Any) -> None:
        self.__dict__.update(clean, _hull=hull)

    def _ends(self, a: Point, b: Point) -> tuple[Vec2, Vec2]:
        name = type(self).__name__
        a, b = checks.vector(f"{name} a", a), checks.vector(f"{name} b", b)
        checks.number(f"{name} length, from {tuple(a)} to {tuple(b)},", (b - a).length, SIZE)
        return a, b


@dataclass(frozen=True)
class Circle(Shape):
    """A disc."""

    radius: float
    _: KW_ONLY
    center: Point = (0.0, 0.0)

    def __post_init__(self) -> None:
        radius, center = checks.number("Circle radius", self.radius, SIZE), checks.vector("Circle center", self.center)
        self._settle(disc_hull(center, radius), radius=radius, center=center)


@dataclass(frozen=True)
class Box(Shape):
    """A rectangle of this full width and height, turned by `angle` radians about its centre."""

    width: float
    height: float
    _: KW_ONLY
    center: Point = (0.0, 0.0)
    angle: float = 0.0

    def __post_init__(self) -> None:
        width, height = checks.number("Box width", self.width, SIZE), checks.number("Box height", self.height, SIZE)
        center, angle = checks.vector("Box center", self.center), checks.number("Box angle", self.angle)
        self._settle(box_hull(width, height, center, angle), width=width, height=height, center=center, angle=angle)


@dataclass(frozen=True)
class Polygon(Shape):
    """A convex polygon through any number of points, in either winding."""

    points: Sequence[Point] | Floats

    def __post_init__(self) -> None:
        points = checks.points("Polygon points", self.points)
        self._settle(polygon_hull(points), points=tuple(Vec2(*point) for point in points.tolist()))


@dataclass(frozen=True)
class Capsule(Shape):
    """Everything within `radius` of the line from `a` to `b`."""

    a: Point
    b: Point
    radius: float

    def __post_init__(self) -> None:
        (a, b), radius = self._ends(self.a, self.b), checks.number("Capsule radius", self.radius, SIZE)
        self._settle(capsule_hull(a, b, radius), a=a, b=b, radius=radius)


@dataclass(frozen=True)
class Segment(Shape):
    """A line with no thickness, solid from both sides. It has no area, so a dynamic body of them needs `mass`."""

    a: Point
    b: Point

    def __post_init__(self) -> None:
        a, b = self._ends(self.a, self.b)
        self._settle(capsule_hull(a, b, 0.0), a=a, b=b)
