"""`Vec3`, the vector that a 3D world returns."""

import math
from typing import NamedTuple

from sandbox.physics.base.vec2 import IMMUTABLE_MESSAGE, Point, parts_of


class Vec3(NamedTuple):
    """A 3D vector (`x`, `y`, `z`): a named tuple with vector arithmetic. The other operand may be any three numbers."""

    x: float
    y: float
    z: float

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(IMMUTABLE_MESSAGE)

    def __add__(self, other: Point) -> "Vec3":  # type: ignore[override]
        x, y, z = parts_of(other, 3)
        return Vec3(self.x + x, self.y + y, self.z + z)

    def __radd__(self, other: Point) -> "Vec3":
        return self + other

    def __sub__(self, other: Point) -> "Vec3":
        return self + -Vec3(*parts_of(other, 3))

    def __rsub__(self, other: Point) -> "Vec3":
        return -self + other

    def __mul__(self, factor: float) -> "Vec3":  # type: ignore[override]
        return Vec3(*(part * float(factor) for part in self))

    def __rmul__(self, factor: float) -> "Vec3":  # type: ignore[override]
        return self * factor

    def __truediv__(self, divisor: float) -> "Vec3":
        return Vec3(*(part / divisor for part in self))

    def __neg__(self) -> "Vec3":
        return self * -1

    @property
    def length(self) -> float:
        """The length of the vector."""
        return math.hypot(*self)

    def dot(self, other: Point) -> float:
        """Return the dot product with another vector."""
        return float(sum(one * two for one, two in zip(self, parts_of(other, 3), strict=True)))

    def cross(self, other: Point) -> "Vec3":
        """Return the cross product with another vector."""
        x, y, z = parts_of(other, 3)
        return Vec3(self.y * z - self.z * y, self.z * x - self.x * z, self.x * y - self.y * x)

    def normalized(self) -> "Vec3":
        """Return the unit vector in the same direction. The zero vector stays zero."""
        return self / (self.length or 1.0)

    def rotated(self, orientation: Point) -> "Vec3":
        """Return the vector rotated by a unit quaternion (x, y, z, w)."""
        x, y, z, w = parts_of(orientation, 4, "a quaternion")
        axis = Vec3(x, y, z)
        twice = axis.cross(self) * 2
        return self + twice * float(w) + axis.cross(twice)
