"""`AlignedBodies`, for bodies that are one column of a result and must stay in line with the result's other arrays."""

import numbers
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sandbox.core.base.table import IndexArray
from sandbox.core.state.state import State
from sandbox.physics.bodies.body import Bodies, Body, body_at

FILL_VALUES = {"f": np.nan, "O": None}
"""The value of a removed body in an array, by the kind of the array's dtype. In any other kind it is 0 or False."""


class AlignedBodies(Bodies):
    """A `Bodies` in which a removed body keeps its place, as a handle that is not `alive`.

    In the arrays, a removed body has NaN, None, 0 or False, but keeps its tag and data. Writes and forces skip it.
    """

    __slots__ = ("_extras",)

    def __init__(self, state: State, indices: IndexArray) -> None:
        super().__init__(state, indices)
        self._extras = state.bodies.objects[indices]

    def __len__(self) -> int:
        return len(self._indices)

    def __getitem__(self, index: Any) -> Any:
        # A plain index avoids building an array, which would make a loop over the indices quadratic.
        is_plain = type(index) is int and -len(self) <= index < len(self)
        places = index if is_plain else self._pick(np.arange(len(self)), index)
        if not isinstance(places, np.ndarray):
            return self._body(places)
        part = AlignedBodies(self._state, self._indices[places])
        part._generations, part._extras, part._version = self._generations[places], self._extras[places], -1
        return part

    def __iter__(self) -> Iterator[Body]:
        return map(self._body, range(len(self)))

    def _body(self, place: int) -> Body:
        return body_at(self._state, int(self._indices[place]), int(self._generations[place]), self._extras[place])

    def _scatter(self, option: str, values: NDArray[Any]) -> NDArray[Any]:
        if len(values) == len(self):
            return values
        whole = np.full((len(self), *values.shape[1:]), FILL_VALUES.get(values.dtype.kind, 0), values.dtype)
        if option in ("tag", "data"):
            whole[:] = np.fromiter((getattr(extras, option) for extras in self._extras), object, len(self))
        whole[self._original_indices()] = values
        return whole

    def _gather(self, given: Any, is_vector: bool) -> Any:
        is_sequence = isinstance(given, list | tuple | range) or (isinstance(given, np.ndarray) and given.ndim > 0)
        if len(self._rows()) == len(self) or not is_sequence or len(given) != len(self):
            return given
        if is_vector and isinstance(given[0], numbers.Real):
            return given
        places = self._original_indices()
        return given[places] if isinstance(given, np.ndarray) else [given[place] for place in places.tolist()]
