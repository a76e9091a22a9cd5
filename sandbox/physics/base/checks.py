"""Checks on arguments. Each returns a clean value, or raises an error that names the argument and its value.

Some checks take a `count` of bodies. With None, they accept only one value. With a number, they accept one value for
all the bodies, or one value for each.
"""

import numbers
import re
import reprlib
from collections.abc import Callable, Collection, Sized
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sandbox.core.base.table import IndexArray
from sandbox.core.state.tables import AUTOMATIC_COLOR
from sandbox.physics.base.errors import suggestion
from sandbox.physics.base.limits import MAX_BODIES, MAX_NUMBERS
from sandbox.physics.base.vec2 import Vec2, new_vector
from sandbox.physics.base.vec3 import Vec3

Floats: TypeAlias = NDArray[np.float64]
Color: TypeAlias = str | Collection[float]
"""A colour, as "#rrggbb" or as red, green and blue from 0 to 255. An alpha may follow in either form."""
CLEAR = -1 << 24
"""Wholly transparent black. It stands in for wholly transparent white, whose bits are those of `AUTOMATIC_COLOR`."""


class Range(NamedTuple):
    """The accepted range of a number, including both ends."""

    low: float
    high: float
    positive: bool = False  # Whether the error for zero and below says "must be positive", and does not quote `low`.
    advice: str = ""  # Text that is added to the "must be positive" error.


ANY = Range(-1e15, 1e15)
COORDINATE = Range(-1e9, 1e9)
NOT_NEGATIVE = Range(0.0, 1e15)
POSITIVE = Range(1e-15, 1e15, positive=True)
RATE = Range(0, 1e6)
FRACTION = Range(0.0, 1.0)
CHANNEL = Range(0, 255)
RESTITUTION = Range(0.0, 10.0)
SIZE = Range(1e-4, 1e6, positive=True)
MASS = Range(1e-12, 1e12, positive=True, advice='; to hold a body still, use kind="static", or pin() for a particle')


PLAIN = frozenset({float, int})
"""The usual types of a number. A value of exactly such a type needs only a test of its range.

The few calls that a game makes most often do that test themselves, because calling a check would double their time.
They leave every other value to the check, so they accept and refuse just what it does.
"""


def shown(value: object) -> str:
    """Return the `repr` of a value, shortened to fit in an error message."""
    if isinstance(value, np.ndarray):
        value = value[(slice(reprlib.aRepr.maxlist + 1),) * value.ndim]
    return reprlib.repr(value.tolist() if isinstance(value, np.ndarray | np.generic) else value)


def _is_real(value: object) -> bool:
    return isinstance(value, float) or (isinstance(value, numbers.Real) and not isinstance(value, bool))


def number(name: str, value: Any, allowed: Range = ANY) -> float:
    if type(value) not in PLAIN and not _is_real(value):
        raise TypeError(f"{name} must be a number, got {shown(value)}")
    if allowed.low <= value <= allowed.high:
        return float(value)
    if value != value or value in (np.inf, -np.inf):
        raise ValueError(f"{name} must be finite, got {shown(value)}")
    if allowed.positive and value <= 0:
        raise ValueError(f"{name} must be positive, got {shown(value)}{allowed.advice}")
    bound = f"at least {allowed.low:g}" if value < allowed.low else f"at most {allowed.high:g}"
    raise ValueError(f"{name} must be {bound}, got {shown(value)}")


def integer(name: str, value: Any, low: int, high: int) -> int:
    if type(value) is not int and (isinstance(value, bool) or not isinstance(value, numbers.Integral)):
        raise TypeError(f"{name} must be a whole number, got {shown(value)}")
    if not low <= int(value) <= high:
        raise ValueError(f"{name} must be from {low:,} to {high:,}, got {shown(value)}")
    return int(value)


def flag(name: str, value: Any) -> bool:
    if type(value) is not bool and not isinstance(value, np.bool_):
        raise TypeError(f"{name} must be True or False, got {shown(value)}")
    return bool(value)


def text(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a string, got {shown(value)}")
    return str(value)


def choice(name: str, value: Any, choices: Collection[str]) -> str:
    if text(name, value) not in choices:
        raise ValueError(f"{name} cannot be {shown(value)}{suggestion(value, choices)}")
    return str(value)


def unpacking_error(name: str, value: Any, error: Exception, size: str = "two") -> Exception:
    """Return the error for a value that raised `error` when it was unpacked as a vector."""
    kind = ValueError if isinstance(error, ValueError) else TypeError
    return kind(f"{name} must be {size} numbers, got {shown(value)}")


def vector(name: str, value: Any, allowed: Range = COORDINATE) -> Vec2:
    try:
        x, y = value
    except (TypeError, ValueError) as error:
        raise unpacking_error(name, value, error) from None
    low, high = allowed.low, allowed.high
    if type(x) in PLAIN and type(y) in PLAIN and low <= x <= high and low <= y <= high:
        return new_vector(Vec2, (float(x), float(y)))
    return Vec2(number(f"{name} x", x, allowed), number(f"{name} y", y, allowed))


def vector3(name: str, value: Any, allowed: Range = COORDINATE) -> Vec3:
    try:
        x, y, z = value
    except (TypeError, ValueError) as error:
        raise unpacking_error(name, value, error, "three") from None
    low, high = allowed.low, allowed.high
    is_plain = type(x) in PLAIN and type(y) in PLAIN and type(z) in PLAIN
    if is_plain and low <= x <= high and low <= y <= high and low <= z <= high:
        return new_vector(Vec3, (float(x), float(y), float(z)))
    return Vec3(number(f"{name} x", x, allowed), number(f"{name} y", y, allowed), number(f"{name} z", z, allowed))


def vector_in(size: int, name: str, value: Any, allowed: Range = COORDINATE) -> Any:
    """Check a vector of `size` numbers, and return it as a `Vec2` or a `Vec3`."""
    return (vector if size == 2 else vector3)(name, value, allowed)


def any_vector(name: str, value: Any) -> Any:
    """Check a vector of two or three numbers, for an object that does not yet belong to a world."""
    return vector_in(3 if isinstance(value, Sized) and len(value) == 3 else 2, name, value)


def direction(name: str, value: Any) -> Vec3:
    """Check a non-zero 3D vector, and return it normalised."""
    if not any(given := vector3(name, value)):
        raise ValueError(f"{name} must be a direction, got (0, 0, 0)")
    return given.normalized()


def _size_of(value: Any) -> int:
    """Estimate how many numbers a nested sequence holds, from its first item at each level.

    This lets a huge range or broadcast array be refused before any memory is allocated for it.
    """
    size = 1
    for _ in range(3):
        if not isinstance(value, list | tuple | range) or not value:
            break
        size, value = size * len(value), value[0]
    return size * (value.size if isinstance(value, np.ndarray) else 1)


def array(name: str, value: Any, allowed: Range | None = ANY) -> Floats:
    """Check an array of numbers of any shape, and return it as float64."""
    if (size := _size_of(value)) > MAX_NUMBERS:
        raise ValueError(f"{name} can hold at most {MAX_NUMBERS:,} numbers, got {size:,}")
    try:
        given = np.asarray(value)
    except ValueError:
        raise ValueError(f"{name} has rows of different lengths: {shown(value)}") from None
    if given.dtype.kind not in "iuf":
        raise TypeError(f"{name} must be numbers, got {shown(value)}")
    if allowed and given.size and not allowed.low <= given.min() <= given.max() <= allowed.high:
        place = tuple(np.argwhere(~((given >= allowed.low) & (given <= allowed.high)))[0].tolist())
        number(f"{name}{list(place) or ''}", given[place].item(), allowed)
    return given.astype(np.float64, copy=False)


def points(
    name: str, value: Any, allowed: Range | None = COORDINATE, size: int = 2, max_count: int = MAX_BODIES
) -> Floats:
    """Check a list of up to `max_count` points, and return it as an (n, size) array."""
    has_rows = isinstance(value, list | tuple | range) or (isinstance(value, np.ndarray) and value.ndim > 0)
    if has_rows and len(value) > max_count:
        raise ValueError(f"{name} can have at most {max_count:,} rows, got {len(value):,}")
    given = array(name, value, allowed)
    if given.shape != (0,) and (given.ndim != 2 or given.shape[1] != size):
        raise ValueError(f"{name} must have shape (n, {size}), got shape {given.shape}")
    return given.reshape(-1, size)


def numbers_for(name: str, value: Any, count: int | None, allowed: Range = ANY) -> float | Floats:
    """Check one number, or one number for each of `count` bodies."""
    if count is None or isinstance(value, numbers.Real):
        return number(name, value, allowed)
    return _shaped(name, array(name, value, allowed), (), count)


def vectors_for(name: str, value: Any, count: int | None, allowed: Range = COORDINATE, size: int = 2) -> Any:
    """Check one vector, or one vector for each of `count` bodies."""
    if count is None:
        return vector_in(size, name, value, allowed)
    given = array(name, value, allowed)
    return given.reshape(0, size) if count == given.size == 0 else _shaped(name, given, (size,), count)


def each(name: str, value: Any, count: int | None, check: Callable[[str, Any], Any]) -> Any:
    """Apply a check of a single value, such as a string or a flag, to one value or to one value for each body."""
    if count is None or isinstance(value, str) or not isinstance(value, list | tuple | range | np.ndarray):
        return check(name, value)
    if len(value) != count:
        raise ValueError(f"{name} must be one value, or one for each of the {count} bodies; got {len(value)}")
    return [check(f"{name}[{index}]", item) for index, item in enumerate(value)]


def color(name: str, value: Any) -> int:
    """Check a colour, and return it as 0xTTRRGGBB in a signed 32-bit number.

    TT is the transparency, which is 255 minus the alpha. So an opaque colour is plain 0xRRGGBB.
    """
    if isinstance(value, str) and re.fullmatch("#([0-9a-fA-F]{2}){3,4}", value):
        parts = bytes.fromhex(value[1:])
    elif isinstance(value, list | tuple | np.ndarray) and len(value) in (3, 4):
        parts = bytes(round(number(name, part, CHANNEL)) for part in value)
    else:
        forms = '"#rrggbb", "#rrggbbaa", or three or four numbers from 0 to 255'
        raise ValueError(f"{name} must be {forms}, got {shown(value)}")
    packed = int.from_bytes(parts[:3])
    if len(parts) == 4:
        packed = int.from_bytes(bytes([255 - parts[3]]) + parts[:3], signed=True)
    return CLEAR if packed == AUTOMATIC_COLOR else packed


def colors(name: str, value: NDArray[Any]) -> NDArray[np.int32]:
    """Check an array with three or four numbers in each row, and return what `color` gives for each row."""
    parts = np.rint(array(name, value, CHANNEL)).astype(np.int32)
    packed = parts[:, 0] << 16 | parts[:, 1] << 8 | parts[:, 2]
    if parts.shape[1] == 4:
        packed |= (255 - parts[:, 3]) << 24
    return np.where(packed == AUTOMATIC_COLOR, CLEAR, packed)


def color_text(packed: int) -> str:
    """Return a result of `color` as "#rrggbb", or as "#rrggbbaa" if the colour is not opaque."""
    transparency = packed >> 24 & 255
    return f"#{packed & 0xFFFFFF:06x}{255 - transparency:02x}" if transparency else f"#{packed:06x}"


def read_only(values: Any) -> NDArray[Any]:
    """Return a read-only copy of an array, so that assigning into the copy raises instead of having no effect."""
    result = np.array(values)
    result.flags.writeable = False
    return result


def _shaped(name: str, given: Floats, item: tuple[int, ...], count: int) -> Floats:
    """Return an array if it has the shape of one item or of `count` items, and otherwise raise."""
    if given.shape not in (item, (count, *item)):
        one = "one vector" if item else "one number"
        raise ValueError(f"{name} must be {one} or have shape {(count, *item)}, got shape {given.shape}")
    return given


def check_indices(name: str, value: Any, count: int) -> IndexArray:
    """Check indices into `count` particles. As usual in Python, negative indices count from the end."""
    given = array(name, value)
    wrong = given[(given != np.round(given)) | (given < -count) | (given >= count)]
    if len(wrong):
        raise ValueError(f"{name} must be whole numbers below {count}, the number of particles; got {wrong[0]:g}")
    return given.astype(np.intp)
