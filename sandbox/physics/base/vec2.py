"""`Vec2`, the vector that a 2D world returns."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Point: TypeAlias = Sequence[float] | NDArray[Any]
"""A vector as users pass it: any sequence of two numbers, or of three in 3D."""
IMMUTABLE_MESSAGE = "a vector cannot be changed; assign a whole vector, as in body.position = ..."
new_vector = tuple.__new__
"""The quick way to make a vector: `new_vector(Vec2, (x, y))` takes half the time of `Vec2(x, y)`."""


def size_error(other: Any, size: int, what: str = "the other vector") -> Exception:
    """Return the error for an operand that could not be unpacked into `size` components."""
    return (ValueError if np.iterable(other) else TypeError)(f"{what} must be {size} numbers, got {other!r}")


class Vec2(NamedTuple):
    """A 2D vector (`x`, `y`): a named tuple with vector arithmetic. The other operand may be any two numbers."""

    x: float
    y: float

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(IMMUTABLE_MESSAGE)

    def __add__(self, other: Point) -> "Vec2":  # type: ignore[override]
        try:
            x, y = other
        except (TypeError, ValueError):
            raise size_error(other, 2) from None
        return new_vector(Vec2, (self.x + x, self.y + y))

    def __radd__(self, other: Point) -> "Vec2":
        return self + other

    def __sub__(self, other: Point) -> "Vec2":
        try:
            x, y = other
        except (TypeError, ValueError):
            raise size_error(other, 2) from None
        return new_vector(Vec2, (self.x - x, self.y - y))

    def __rsub__(self, other: Point) -> "Vec2":
        return -self + other

    def __mul__(self, factor: float) -> "Vec2":  # type: ignore[override]
        factor = float(factor)
        return new_vector(Vec2, (self.x * factor, self.y * factor))

    def __rmul__(self, factor: float) -> "Vec2":  # type: ignore[override]
        return self * factor

    def __truediv__(self, divisor: float) -> "Vec2":
        return new_vector(Vec2, (self.x / divisor, self.y / divisor))

    def __neg__(self) -> "Vec2":
        return new_vector(Vec2, (-self.x, -self.y))

    @property
    def length(self) -> float:
        """The length of the vector."""
        return math.hypot(self.x, self.y)

    @property
    def angle(self) -> float:
        """The direction of the vector, in radians counter-clockwise from +x."""
        return math.atan2(self.y, self.x)

    def dot(self, other: Point) -> float:
        """Return the dot product with another vector."""
        return float(self.x * other[0] + self.y * other[1])

    def cross(self, other: Point) -> float:
        """Return the 2D cross product with another vector, which is the z component of the 3D cross product."""
        return float(self.x * other[1] - self.y * other[0])

    def normalized(self) -> "Vec2":
        """Return the unit vector in the same direction. The zero vector stays zero."""
        x, y = self.x, self.y
        length = math.hypot(x, y) or 1.0
        return new_vector(Vec2, (x / length, y / length))

    def rotated(self, angle: float) -> "Vec2":
        """Return the vector rotated counter-clockwise by `angle` radians."""
        cosine, sine = math.cos(angle), math.sin(angle)
        return new_vector(Vec2, (cosine * self.x - sine * self.y, sine * self.x + cosine * self.y))
