"""The types that kernels compute with, declared for readers and for mypy.

They exist only in compiled code, and `backend.arithmetic` gives each operation its machine instructions.

Scalar code always computes in 64 bits, as `float` and `int`. `Float32`, `Int32`, `Vec32` and the like say only how a
field is stored: the value is widened when read, and narrowed when written. SIMD code computes in `Lanes`, which are
eight float32 values. The vector types are:

- `Vec` and `Vec3`: two and three float64 values.
- `Vec32` and `ShortVec3`: two and three float32 values.
- `WideVec` and `WideVec3`: two and three `Lanes`.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, Generic, NoReturn, TypeAlias, TypeVar

import numpy as np

LANES = 8
"""The number of SIMD lanes, and so of constraints solved at once. They fill one AVX2 register, or two on NEON."""


class Mask:
    """Eight booleans, from comparing `Lanes`."""

    if TYPE_CHECKING:

        def __and__(self, other: Mask) -> Mask: ...
        def __or__(self, other: Mask) -> Mask: ...
        def __invert__(self) -> Mask: ...


class Indices:
    """Eight row numbers, for `gather` and `scatter`."""

    if TYPE_CHECKING:

        def __getitem__(self, lane: int) -> int: ...
        def __gt__(self, other: int) -> Mask: ...


class Lanes:
    """Eight float32 values. Arithmetic acts on all of them, and a plain number stands for eight of itself."""

    if TYPE_CHECKING:

        def __getitem__(self, lane: int) -> float: ...
        def __add__(self, other: Lanes | float) -> Lanes: ...
        def __radd__(self, other: float) -> Lanes: ...
        def __sub__(self, other: Lanes | float) -> Lanes: ...
        def __rsub__(self, other: float) -> Lanes: ...
        def __mul__(self, other: Lanes | float) -> Lanes: ...
        def __rmul__(self, other: float) -> Lanes: ...
        def __truediv__(self, other: Lanes | float) -> Lanes: ...
        def __rtruediv__(self, other: float) -> Lanes: ...
        def __neg__(self) -> Lanes: ...
        def __abs__(self) -> Lanes: ...
        def __lt__(self, other: Lanes | float) -> Mask: ...
        def __le__(self, other: Lanes | float) -> Mask: ...
        def __gt__(self, other: Lanes | float) -> Mask: ...
        def __ge__(self, other: Lanes | float) -> Mask: ...


Number = TypeVar("Number", float, Lanes)


class Vector(Generic[Number]):
    """A vector of two or three floats (`Vec`, `Vec3`), or of as many `Lanes` (`WideVec`). In 2D, z reads as zero."""

    x: Number
    y: Number
    z: Number

    if TYPE_CHECKING:

        def __add__(self, other: Vector[Number]) -> Vector[Number]: ...
        def __sub__(self, other: Vector[Number]) -> Vector[Number]: ...
        def __mul__(self, factor: Number | float) -> Vector[Number]: ...
        def __truediv__(self, divisor: Number | float) -> Vector[Number]: ...
        def __neg__(self) -> Vector[Number]: ...
        def __abs__(self) -> Number: ...


Vec: TypeAlias = Vector[float]
WideVec: TypeAlias = Vector[Lanes]
Float32: TypeAlias = Annotated[float, np.dtype(np.float32)]
Int8: TypeAlias = Annotated[int, np.dtype(np.int8)]
Int32: TypeAlias = Annotated[int, np.dtype(np.int32)]
Vec32: TypeAlias = Annotated[Vec, np.dtype((np.float32, 2))]
Vec3: TypeAlias = Annotated[Vec, np.dtype((np.float64, 3))]
ShortVec3: TypeAlias = Annotated[Vec, np.dtype((np.float32, 3))]
WideVec3: TypeAlias = Annotated[WideVec, np.dtype((np.float32, (3, LANES)))]
Zero: TypeAlias = Annotated[float, np.dtype("V0")]
"""A field that takes no memory, always reads as 0, and ignores what is written to it.

A record uses it for a quantity that it does not have, so that code which is shared with other records still compiles.
"""


def compiled_only() -> NoReturn:
    """Raise `TypeError`. This is the Python body of each function that only the backend implements."""
    raise TypeError("this function can only be called from a kernel")


def vec(x: Number, y: Number, z: Number | None = None) -> Vector[Number]:
    """Return a 2D or 3D vector with these components."""
    compiled_only()


def like(vector: Vector[Any], model: Vector[Number]) -> Vector[Number]:
    """Convert a vector to the type of `model`, so that one kernel can serve 2D and 3D.

    The z component is dropped, or added as zero. If `model` has lanes, a plain vector is repeated across them.
    """
    compiled_only()


def is_3d(vector: Vector[Any]) -> bool:
    """Return whether a vector has three components. This is known while compiling, so a branch on it is free."""
    compiled_only()


def sqrt(value: Number) -> Number:
    """Return the square root of a number, or of each lane."""
    compiled_only()


def minimum(a: Number, b: Number | float) -> Number:
    """Return the smaller value, without a branch. If either is NaN, return `b`."""
    compiled_only()


def maximum(a: Number, b: Number | float) -> Number:
    """Return the larger value, without a branch. If either is NaN, return `b`."""
    compiled_only()


def where(mask: Mask, yes: Lanes | float, no: Lanes | float) -> Lanes:
    """Return `yes` in the lanes where the mask is true, and `no` in the others."""
    compiled_only()


def any_lane(mask: Mask) -> bool:
    """Return whether a mask is true in any lane."""
    compiled_only()


def bits_of(mask: Mask) -> int:
    """Return a mask as an integer, in which bit n is set if lane n is true."""
    compiled_only()


def each_bit(bits: int) -> Iterator[int]:
    """Loop over the positions of the set bits, from the lowest."""
    compiled_only()


def indices_where(mask: Mask, indices: Indices) -> Indices:
    """Return some row numbers in the lanes where the mask is true, and 0 in the others."""
    compiled_only()


def lowest_bit(bits: int) -> int:
    """Return the position of the lowest set bit, or 64 if there is none."""
    compiled_only()
