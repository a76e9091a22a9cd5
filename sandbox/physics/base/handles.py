"""Handles: small values that name a row of a table and hold no state of their own."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, Generic, Self, TypeVar

from sandbox.core.base.table import Table
from sandbox.core.state.state import State
from sandbox.physics.base import checks
from sandbox.physics.base.errors import RemovedError, suggestion

T = TypeVar("T")


class StrictAttributes:
    """A base class that makes assigning an unknown attribute an error, so that a typo cannot pass silently."""

    __slots__ = ()

    def __setattr__(self, name: str, value: Any) -> None:
        kind = type(self)
        if not hasattr(kind, name):
            public = [known for known in dir(kind) if not known.startswith("_")]
            raise AttributeError(f'{kind.__name__} has no attribute "{name}"{suggestion(name, public)}')
        object.__setattr__(self, name, value)


class CopiedByReference(StrictAttributes):
    """A base class whose copy is the object itself, so that copying a handle does not copy its world."""

    __slots__ = ()

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self


class Handle(CopiedByReference):
    """A reference to a row of a table. Its generation shows whether the row still holds the same item.

    Handles compare by value. They hash by index alone, so that a set of them has the same order in every process.
    """

    __slots__ = ("_generation", "_index", "_state")
    _table_name: ClassVar[str]
    _state: State
    _index: int
    _generation: int

    def __init__(self, state: State, index: int, generation: int | None = None) -> None:
        assign = object.__setattr__
        assign(self, "_state", state)
        assign(self, "_index", index)
        assign(self, "_generation", int(self._table.generations[index]) if generation is None else generation)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Handle):
            return NotImplemented
        return self._table is other._table and (self._index, self._generation) == (other._index, other._generation)

    def __hash__(self) -> int:
        return self._index

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._index}{'' if self.alive else ', removed'}>"

    @property
    def alive(self) -> bool:
        """Whether this object is still in the world. It is False after the object has been removed."""
        return bool(self._table.generations[self._index] == self._generation)

    @property
    def _table(self) -> Table[Any]:
        return self._state.tables[self._table_name]

    def _rows(self) -> int:
        """Return the index of the row, or raise `RemovedError` if the item has been removed."""
        if not self.alive:
            raise RemovedError(f"{self!r} is no longer in the world; check .alive before using it")
        return self._index

    def _read(self, name: str) -> Any:
        return self._table.column(name)[self._rows()].tolist()

    def _write(self, name: str, value: Any) -> None:
        self._table.column(name)[self._rows()] = value


class Setting(Generic[T]):
    """A descriptor for one field of a record. It reads the handle's `_row()`, and writes through its `_assign`."""

    def __init__(self, check: Callable[[str, Any], Any], doc: str, decode: Callable[[Any], Any] = float) -> None:
        self.check, self.decode, self.__doc__ = check, decode, doc

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, handle: Any, owner: type | None = None) -> T:
        value: T = self if handle is None else self.decode(handle._row()[self.name].tolist())  # type: ignore[assignment]
        return value

    def __set__(self, handle: Any, value: Any) -> None:
        handle._assign(self.name, self.check(self.name, value))


def within(allowed: checks.Range) -> Callable[[str, Any], float]:
    """Return a check that accepts a number in the given range."""
    return partial(checks.number, allowed=allowed)


def only_in_2d(*names: str) -> Callable[[type[T]], type[T]]:
    """Return a decorator that gives a 3D class methods of these names, which raise `TypeError`."""

    def refusal(name: str) -> Callable[..., None]:
        def refuse(*arguments: Any, **options: Any) -> None:
            """Not available in 3D: it raises `TypeError`."""
            raise TypeError(f"{name} is not available in 3D")

        refuse.__name__ = name
        return refuse

    def decorate(kind: type[T]) -> type[T]:
        for name in names:
            setattr(kind, name, refusal(name))
        return kind

    return decorate
