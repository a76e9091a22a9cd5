"""Handles: small values that name a row of a table and hold no state of their own."""

from collections.abc import Callable
from typing import Any, ClassVar, Generic, Self, TypeVar

from sandbox.core.base.table import Table
from sandbox.core.state.state import State
from sandbox.physics.base import checks
from sandbox.physics.base.errors import RemovedError, suggestion
from sandbox.physics.base.vec2 import Vec2, new_vector
from sandbox.physics.base.vec3 import Vec3

T = TypeVar("T")


class StrictAttributes:
    """A base class that makes assigning an unknown attribute an error, so that a typo cannot pass silently."""

    __slots__ = ()
    _setters: ClassVar[dict[str, Callable[[Any, Any], None]]]
    """The function that assigns each attribute. Calling it directly takes half the time of `object.__setattr__`."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls._setters = {}

    def __setattr__(self, name: str, value: Any) -> None:
        try:
            setter = self._setters[name]
        except KeyError:
            setter = self._setters[name] = _setter_of(type(self), name)
        setter(self, value)


def _setter_of(kind: type, name: str) -> Callable[[Any, Any], None]:
    """Return the function that assigns an attribute of a class's objects, or raise if the class has no such name."""
    if not hasattr(kind, name):
        public = [known for known in dir(kind) if not known.startswith("_")]
        raise AttributeError(f'{kind.__name__} has no attribute "{name}"{suggestion(name, public)}') from None
    attribute = next((vars(base)[name] for base in kind.__mro__ if name in vars(base)), None)
    setter = getattr(attribute, "fset", None) or getattr(attribute, "__set__", None)
    return setter or (lambda owner, value: object.__setattr__(owner, name, value))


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

    __slots__ = ("_generation", "_index", "_state", "_table")
    _table_name: ClassVar[str]
    _state: State
    _table: Table[Any]
    _index: int
    _generation: int

    def __init__(self, state: State, index: int, generation: int | None = None) -> None:
        assign, table = object.__setattr__, state.tables[self._table_name]
        assign(self, "_state", state)
        assign(self, "_table", table)
        assign(self, "_index", index)
        assign(self, "_generation", table.generation_cells[index] if generation is None else generation)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Handle):
            return NotImplemented
        return self._generation == other._generation and self._table is other._table and self._index == other._index

    def __ne__(self, other: object) -> bool:
        if not isinstance(other, Handle):
            return NotImplemented
        return self._generation != other._generation or self._table is not other._table or self._index != other._index

    def __hash__(self) -> int:
        return self._index

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._index}{'' if self.alive else ', removed'}>"

    @property
    def alive(self) -> bool:
        """Whether this object is still in the world. It is False after the object has been removed."""
        return self._table.generation_cells[self._index] == self._generation

    def _rows(self) -> int:
        """Return the index of the row, or raise `RemovedError` if the item has been removed."""
        if self._table.generation_cells[self._index] != self._generation:
            raise self._removed_error()
        return self._index

    def _removed_error(self) -> RemovedError:
        return RemovedError(f"{self!r} is no longer in the world; check .alive before using it")

    def _read(self, name: str) -> Any:
        """Return a field of the row, as a number or as a list of numbers."""
        table, row = self._table, self._index
        if table.generation_cells[row] != self._generation:
            raise self._removed_error()
        field = getattr(table.cells, name)
        return [part[row] for part in field] if type(field) is tuple else field[row]

    def _write(self, name: str, value: Any) -> None:
        write_cell(getattr(self._table.cells, name), self._rows(), value)


def read_cell(field: Any, row: int) -> Any:
    """Return one row of a field of some `Cells`, as a number, a `Vec2` or a `Vec3`."""
    if type(field) is not tuple:
        return field[row]
    if len(field) == 2:
        return new_vector(Vec2, (field[0][row], field[1][row]))
    return new_vector(Vec3, (field[0][row], field[1][row], field[2][row]))


def write_cell(field: Any, row: int, value: Any) -> None:
    """Write a number or a vector to one row of a field of some `Cells`."""
    if type(field) is tuple:
        for part, number in zip(field, value, strict=True):
            part[row] = number
    else:
        field[row] = value


class Setting(Generic[T]):
    """A descriptor for one field of a record.

    It reads the record whose `Cells` and row the handle's `_settings()` returns, and writes through its `_assign`.
    """

    def __init__(self, check: Callable[[str, Any], Any], doc: str, decode: Callable[[Any], Any] = float) -> None:
        self.check, self.decode, self.__doc__ = check, decode, doc

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, handle: Any, owner: type | None = None) -> T:
        if handle is None:
            return self  # type: ignore[return-value]
        cells, row = handle._settings()
        value: T = self.decode(read_cell(getattr(cells, self.name), row))
        return value

    def __set__(self, handle: Any, value: Any) -> None:
        handle._assign(self.name, self.check(self.name, value))


def within(allowed: checks.Range) -> Callable[[str, Any], float]:
    """Return a check that accepts a number in the given range."""
    return lambda name, value: checks.number(name, value, allowed)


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
