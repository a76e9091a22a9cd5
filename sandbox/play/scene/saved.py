"""The values that a scene keeps across restarts, and their form as JSON data.

Every restart passes the values through that form, so a run starts with exactly what its recording holds.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np

from sandbox.physics.base import checks
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.base.vec3 import Vec3

MAX_DEPTH = 32
"""The maximum number of collections that may lie inside each other. A list that holds itself exceeds it."""
_ALLOWED = "numbers, text, None, vectors, arrays of numbers, and lists, tuples, sets and dicts of those"
_TAGS: dict[type, str] = {tuple: "$tuple", set: "$set", frozenset: "$frozenset", Vec2: "$vec2", Vec3: "$vec3"}
"""The key under which each kind of collection that JSON lacks lists its items."""
_ARRAY_TYPES = ("bool", "float16", "float32", "float64", *(f"{u}int{n}" for u in ("", "u") for n in (8, 16, 32, 64)))


class Saved(dict[Any, Any]):
    """A dict that refuses a value that cannot be recorded, so that the error points at the line that stores it."""

    __slots__ = ()

    def __setitem__(self, key: Any, value: Any) -> None:
        _check_entry(key, value)
        super().__setitem__(key, value)

    def __ior__(self, other: Any) -> Self:  # type: ignore[misc]
        self.update(other)
        return self

    def setdefault(self, key: Any, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def update(self, /, *others: Any, **named: Any) -> None:
        for key, value in dict(*others, **named).items():
            self[key] = value


def saved_as_data(saved: Mapping[Any, Any], report: Callable[[TypeError], object]) -> dict[str, Any]:
    """Return saved values as JSON data. An entry that cannot be recorded is left out, and passed to `report`.

    Such an entry comes from a change inside a value, such as appending a body to a saved list.
    """
    kept = {}
    for key, value in saved.items():
        try:
            _check_entry(key, value)
            kept[key] = value
        except TypeError as error:
            report(error)
    return dict(_encode(kept, -1))


def saved_from_data(data: Any) -> Saved:
    """Return new copies of the values that `saved_as_data` wrote. Raise ValueError if the data is damaged."""
    try:
        values = _decode(data, -1)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"saved cannot be read: {error}") from None
    if not isinstance(values, dict):
        raise ValueError(f"saved must be a table, got {checks.shown(data)}")
    return Saved(values)


def _check_entry(key: Any, value: Any) -> None:
    try:
        _encode(key, 0)
        _encode(value, 0)
    except TypeError as error:
        raise TypeError(f"self.saved[{key!r}] cannot be recorded, as it {error}. It can hold {_ALLOWED}") from None


def _encode(value: Any, depth: int) -> Any:
    """Return a value as JSON data. What JSON lacks becomes an object with one key, which starts with `$`."""
    value = value.item() if isinstance(value, np.number | np.bool_ | np.str_) else value
    kind = type(value)
    if value is None or kind in (bool, int, str):
        return value
    if kind is float:
        return value if math.isfinite(value) else {"$float": repr(value)}
    if depth >= MAX_DEPTH:
        raise TypeError(f"holds itself, or is nested more than {MAX_DEPTH} deep")
    if kind is list:
        return [_encode(item, depth + 1) for item in value]
    if kind in _TAGS:
        items = [_encode(item, depth + 1) for item in value]
        return {_TAGS[kind]: sorted(items, key=repr) if kind in (set, frozenset) else items}
    if kind in (dict, Saved):
        if all(type(key) is str and not key.startswith("$") for key in value):
            return {key: _encode(item, depth + 1) for key, item in value.items()}
        return {"$dict": [[_encode(key, depth + 1), _encode(item, depth + 1)] for key, item in value.items()]}
    if kind is np.ndarray and value.dtype.name in _ARRAY_TYPES:
        return {"$array": [value.dtype.name, list(value.shape), _encode(value.ravel().tolist(), depth)]}
    raise TypeError(f"holds a value of the type {kind.__name__}")


def _decode(data: Any, depth: int) -> Any:
    """Return the value that `_encode` turned into JSON data."""
    if depth > 2 * MAX_DEPTH:
        raise ValueError("it is nested too deep")
    if isinstance(data, list):
        return [_decode(item, depth + 1) for item in data]
    if not isinstance(data, dict):
        return data
    if not any(key.startswith("$") for key in data):
        return {key: _decode(item, depth + 1) for key, item in data.items()}
    ((tag, contents),) = data.items()
    readers: dict[str, Callable[[Any], Any]] = {name: kind for kind, name in _TAGS.items()}
    readers |= {"$vec2": Vec2._make, "$vec3": Vec3._make}
    readers |= {"$float": float, "$dict": dict, "$array": lambda parts: _array(*parts)}
    return readers[checks.choice("a tag", tag, readers)](_decode(contents, depth))


def _array(dtype: str, shape: list[int], numbers: list[float]) -> Any:
    return np.array(numbers, checks.choice("an array's type", dtype, _ARRAY_TYPES)).reshape(shape)
