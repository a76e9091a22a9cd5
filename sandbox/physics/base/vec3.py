"""`Vec3`, the vector that a 3D world returns."""

import math
from typing import NamedTuple

from sandbox.physics.base.vec2 import IMMUTABLE_MESSAGE, Point, new_vector, size_error


class Vec3(NamedTuple):
    """A 3D vector (`x`, `y`, `z`): a named tuple with vector arithmetic. The other operand may be any three numbers."""

    x: float
    y: float
    z: float

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(IMMUTABLE_MESSAGE)

    def __add__(self, other: Point) -> "Vec3":  # type: ignore[override]
        try:
            x, y, z = other
        except (TypeError, ValueError):
            raise size_error(other, 3) from None
        return new_vector(Vec3, (self.x + x, self.y + y, self.z + z))

    def __radd__(self, other: Point) -> "Vec3":
        return self + other

    def __sub__(self, other: Point) -> "Vec3":
        try:
            x, y, z = other
        except (TypeError, ValueError):
            raise size_error(other, 3) from None
        return new_vector(Vec3, (self.x + x * -1.0, self.y + y * -1.0, self.z + z * -1.0))

    def __rsub__(self, other: Point) -> "Vec3":
        return -self + other

    def __mul__(self, factor: float) -> "Vec3":  # type: ignore[override]
        factor = float(factor)
        return new_vector(Vec3, (self.x * factor, self.y * factor, self.z * factor))

    def __rmul__(self, factor: float) -> "Vec3":  # type: ignore[override]
        return self * factor

    def __truediv__(self, divisor: float) -> "Vec3":
        return new_vector(Vec3, (self.x / divisor, self.y / divisor, self.z / divisor))

    def __neg__(self) -> "Vec3":
        return self * -1

    @property
    def length(self) -> float:
        """The length of the vector."""
        return math.hypot(*self)

    def dot(self, other: Point) -> float:
        """Return the dot product with another vector."""
        try:
            x, y, z = other
        except (TypeError, ValueError):
            raise size_error(other, 3) from None
        return float(0 + self.x * x + self.y * y + self.z * z)  # Starting from 0 never gives a negative zero.

    def cross(self, other: Point) -> "Vec3":
        """Return the cross product with another vector."""
        try:
            x, y, z = other
        except (TypeError, ValueError):
            raise size_error(other, 3) from None
        return new_vector(Vec3, (self.y * z - self.z * y, self.z * x - self.x * z, self.x * y - self.y * x))

    def normalized(self) -> "Vec3":
        """Return the unit vector in the same direction. The zero vector stays zero."""
        return self / (self.length or 1.0)

    def rotated(self, orientation: Point) -> "Vec3":
        """Return the vector rotated by a unit quaternion (x, y, z, w)."""
        try:
            x, y, z, w = orientation
        except (TypeError, ValueError):
            raise size_error(orientation, 4, "a quaternion") from None
        # With q = (x, y, z) and t = 2 q x v, the result is v + w t + q x t.
        vx, vy, vz, w = self.x, self.y, self.z, float(w)
        tx, ty, tz = (y * vz - z * vy) * 2.0, (z * vx - x * vz) * 2.0, (x * vy - y * vx) * 2.0
        return new_vector(
            Vec3, (vx + tx * w + (y * tz - z * ty), vy + ty * w + (z * tx - x * tz), vz + tz * w + (x * ty - y * tx))
        )
