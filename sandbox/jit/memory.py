"""Memory that Python and kernels share: records, growable rows of them, and structs of rows.

Python sees NumPy arrays. A kernel sees bare pointers with named fields, so passing a whole world
costs one argument and no reference counting.
"""

import ctypes
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, TypeVar, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from sandbox.jit.values import LANES, Indices, Lanes, Vec, WideVec, Zero, compiled_only

T = TypeVar("T")

CACHE_LINE = 64
SMALL_ROWS = 16_384
MAX_GROWTH_BYTES = 2**24
DATA, COUNT, CAPACITY, WANTED = range(4)
"""The words of the header through which kernels find a `Rows`."""

_STORAGE: dict[Any, np.dtype[Any]] = {
    bool: np.dtype(np.bool_),
    int: np.dtype(np.int64),
    float: np.dtype(np.float64),
    Vec: np.dtype((np.float64, 2)),
    Lanes: np.dtype((np.float32, LANES)),
    Indices: np.dtype((np.int32, LANES)),
    WideVec: np.dtype((np.float32, (2, LANES))),
}


class OutOfRoomError(Exception):
    """A kernel needed more rows than there are. Kernels cannot allocate: see `Struct.retry`."""


class TooManyRowsError(Exception):
    """More rows were needed than `Rows.max_count` allows."""


def is_rows(annotation: Any) -> bool:
    """Whether an annotation is `Rows[...]` or a subclass of it."""
    origin = get_origin(annotation)
    return isinstance(origin, type) and issubclass(origin, Rows)


def storage_of(annotation: Any) -> np.dtype[Any]:
    """How a field with this annotation is laid out."""
    if get_origin(annotation) is Annotated:
        stored: np.dtype[Any] = get_args(annotation)[1]
        return stored
    if is_rows(annotation):
        return np.dtype(np.uintp)
    if annotation in _STORAGE:
        return _STORAGE[annotation]
    record: type[Record] = annotation
    return record.dtype


class Record:
    """A layout, declared by annotating fields. In a kernel, a record is a reference to its row."""

    fields: ClassVar[dict[str, Any]]
    dtype: ClassVar[np.dtype[Any]]
    offsets: ClassVar[dict[str, int]]

    def __init_subclass__(cls) -> None:
        hints = get_type_hints(cls, include_extras=True)
        cls.fields = {name: hint for name, hint in hints.items() if get_origin(hint) is not ClassVar}
        cls.dtype = np.dtype(
            [(name, storage_of(hint)) for name, hint in cls.fields.items() if hint != Zero], align=True
        )
        cls.offsets = {name: place[1] for name, place in (cls.dtype.fields or {}).items()}


class Rows(Generic[T]):
    """A growable array. Kernels index it and loop over it; Python reads it by `array` and `column`."""

    def __init__(self, element: Any) -> None:
        self._dtype = storage_of(element)
        self._header = (ctypes.c_int64 * 4)()
        self.address = ctypes.addressof(self._header)
        self.max_count = sys.maxsize
        """It never grows past this, which must be a multiple of `LANES`."""
        self._bytes: NDArray[np.uint8] = np.zeros((0, self._dtype.itemsize), np.uint8)
        self.reserve(64)

    def __len__(self) -> int:
        count: int = self._header[COUNT]
        return count

    if TYPE_CHECKING:

        def __getitem__(self, index: int) -> T: ...
        def __setitem__(self, index: int, value: T) -> None: ...
        def __iter__(self) -> Iterator[T]: ...

    @property
    def array(self) -> NDArray[Any]:
        """A view of the rows in use. Stale once the rows grow."""
        return self._array[: len(self)]

    @property
    def raw(self) -> NDArray[np.uint8]:
        """The same view as bytes, a row a line."""
        return self._bytes[: len(self)]

    def column(self, name: str) -> NDArray[Any]:
        """A view of one field of the rows in use. Stale once the rows grow."""
        return self._array[name][: len(self)]

    def resize(self, count: int) -> None:
        """Set the number of rows in use. Rows that come into use hold whatever was there."""
        self.reserve(count)
        self._header[COUNT] = count

    def reserve(self, count: int) -> None:
        """Make room for `count` rows, with half as many again to spare."""
        if count <= len(self._bytes):
            return
        if count > self.max_count:
            raise TooManyRowsError
        capacity = min((count + count // 2 + LANES) // LANES * LANES, self.max_count)
        size = capacity * self._dtype.itemsize
        block = np.zeros(size + 2 * CACHE_LINE, np.uint8)  # One to align it, and one for `load_lanes`.
        start = -block.ctypes.data % CACHE_LINE
        grown = block[start : start + size].reshape(capacity, -1)
        grown[: len(self._bytes)] = self._bytes
        self._adopt(grown, np.frombuffer(grown.data, self._dtype))
        self._header[DATA], self._header[CAPACITY] = grown.ctypes.data, capacity

    def grow(self, is_repeated: bool) -> bool:
        """Make the room that a kernel asked for, and return whether one did.

        Each growth costs a retry, so rows grow fast while they are small, or if the last growth was not enough.
        """
        wanted, self._header[WANTED] = self._header[WANTED], 0
        ample = (
            min(16 * wanted, wanted + MAX_GROWTH_BYTES // self._dtype.itemsize)
            if is_repeated
            else min(4 * wanted, SMALL_ROWS)
        )
        self.reserve(max(wanted, min(ample, self.max_count)))
        return wanted > 0

    def swap(self, other: "Rows[T]") -> None:
        """Exchange contents with rows of the same kind, without copying."""
        mine: Any = self._header
        theirs: Any = other._header
        mine[:WANTED], theirs[:WANTED] = theirs[:WANTED], mine[:WANTED]
        memory, array = self._bytes, self._array
        self._adopt(other._bytes, other._array)
        other._adopt(memory, array)

    def _adopt(self, memory: NDArray[np.uint8], array: NDArray[Any]) -> None:
        self._bytes, self._array = memory, array


class Struct(Record):
    """One record that owns its memory. Its fields may be numbers, vectors, `Rows` and other structs.

    A nested struct lies inside its parent, so a kernel pays nothing to reach it.
    """

    c_type: ClassVar[Any] = type("Struct", (ctypes.Structure,), {})
    """An opaque C type for each class, by which ctypes refuses to pass a struct to a kernel that takes another."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.c_type = type(cls.__name__, (cls.c_type,), {})
        for name, hint in cls.fields.items():
            if not (is_rows(hint) or is_struct(hint)):
                setattr(cls, name, _struct_field(name))

    def __init__(self, memory: NDArray[Any] | None = None) -> None:
        self._memory = np.zeros(1, self.dtype) if memory is None else memory
        self._as_parameter_ = ctypes.cast(self._memory.ctypes.data, ctypes.POINTER(self.c_type))
        self.all_rows: dict[str, Rows[Any]] = {}
        for name, hint in self.fields.items():
            if is_rows(hint):
                rows = self.all_rows[name] = get_origin(hint)(*get_args(hint))
                setattr(self, name, rows)
                self._memory[name] = rows.address
            elif is_struct(hint):
                setattr(self, name, part := hint(self._memory[name]))
                self.all_rows |= {f"{name}.{inner}": rows for inner, rows in part.all_rows.items()}

    def retry(self, action: Any, *arguments: Any) -> Any:
        """Call `action(*arguments)`, growing rows and starting it again for as long as it runs out of room."""
        grown: tuple[str, ...] = ()
        while True:
            try:
                return action(*arguments)
            except OutOfRoomError:
                self.set_limits()
                grown += tuple(name for name, rows in self.all_rows.items() if rows.grow(name in grown))

    def set_limits(self) -> None:
        """Called before rows grow, to bring their `max_count` up to date."""


def is_struct(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, Struct)


def _struct_field(name: str) -> property:
    def read(struct: Struct) -> Any:
        return struct._memory[name][0].tolist()

    def write(struct: Struct, value: Any) -> None:
        struct._memory[name] = value

    return property(read, write)


def resize(rows: Rows[T], count: int) -> None:
    """Set the number of rows in use, or raise `OutOfRoomError`. New rows hold whatever was there."""
    compiled_only()


def push(rows: Rows[T]) -> int:
    """Add one zeroed row and return its index, or raise `OutOfRoomError`."""
    compiled_only()


def clear(record: Record) -> None:
    """Zero every field."""
    compiled_only()


def copy(target: T, source: T) -> None:
    """Overwrite one record with another."""
    compiled_only()


def prefetch(rows: Rows[Any], index: int, lines: int) -> None:
    """Start fetching so many cache lines from a row on, for use a little later. The row need not exist."""
    compiled_only()


def gather(rows: Rows[Any], indices: Indices) -> Any:
    """Eight records at once: each 32-bit field reads as `Lanes`, `WideVec` or `Indices`."""
    compiled_only()


def scatter(rows: Rows[Any], indices: Indices, vector: WideVec, number: Lanes) -> None:
    """Overwrite eight 16-byte records, each with a vector, a number and zero. A z takes the number's place."""
    compiled_only()


def load_lanes(rows: Rows[Any], index: int) -> Lanes:
    """Eight 32-bit numbers, from any index on. Rows always have room for those past their end."""
    compiled_only()


def store_lanes(rows: Rows[Any], index: int, values: Lanes) -> None:
    """The other way. Whole numbers are exact up to 24 bits."""
    compiled_only()


def lane(blocks: Rows[Any], slot: int) -> Any:
    """One lane of a wide record, counting lanes across all blocks. Its fields read and write as scalars."""
    compiled_only()


def words(rows: Rows[Any]) -> Rows[Lanes]:
    """Rows of float32 fields seen as one run of `Lanes`, for arithmetic that treats every field alike.

    A kernel that uses this must not also touch those fields by name: the compiler takes the two views to be apart.
    """
    compiled_only()
