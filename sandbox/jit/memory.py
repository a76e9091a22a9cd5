"""The memory that Python and kernels share: records, growable rows of records, and structs of rows.

Python sees NumPy arrays, or `Cells` for one row at a time. A kernel sees bare pointers with named fields, so passing a
whole world costs one argument and no reference counting.

A kernel cannot allocate. When it runs out of rows it raises `OutOfRoomError`, and `Struct.retry` grows them and runs it
again. The functions from `resize` on exist only in kernels, and `backend.rows` and `backend.wide` implement them.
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
"""The size of a cache line, in bytes."""
SMALL_ROWS = 16_384
"""The number of rows up to which `Rows.grow` reserves four times what a kernel asked for."""
MAX_GROWTH_BYTES = 2**24
"""The limit on the extra memory that `Rows.grow` asks for when the same rows run out repeatedly."""
DATA, COUNT, CAPACITY, WANTED = range(4)
"""The words of the header through which kernels see a `Rows`.

They hold the address of the data, the number of rows in use, the number allocated, and the number that a kernel asked
for when it ran out of room.
"""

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
    """The error that a kernel raises when it needs more rows than are allocated. See `Struct.retry`."""


class TooManyRowsError(Exception):
    """The error that is raised when more rows are needed than `Rows.max_count` allows."""


def is_rows(annotation: Any) -> bool:
    """Return whether an annotation is `Rows[...]` or a subclass of it."""
    origin = get_origin(annotation)
    return isinstance(origin, type) and issubclass(origin, Rows)


def storage_of(annotation: Any) -> np.dtype[Any]:
    """Return the NumPy dtype in which a field with this annotation is stored."""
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
    """A memory layout like a C struct, declared by annotating fields. In a kernel, a record refers to its row."""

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


class Cells:
    """The fields of some records as typed memoryviews, through which Python reads and writes one number at a time.

    `cells.mass[row]` is a plain Python number, and costs a tenth of what it does through NumPy. A vector field is a
    tuple with a view for each component, as in `xs, ys = cells.position`. A nested record is another `Cells`. Rows of
    plain numbers have one field, `value`.
    """

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


class _LazyCells(Cells):
    """`Cells` that make their views on first use, because most rows are only ever used by kernels."""

    def __init__(self, records: NDArray[Any]) -> None:
        self._records = records

    def __getattr__(self, name: str) -> Any:
        records = vars(self).pop("_records")
        fields = {field: records[field] for field in records.dtype.names or ()} or {"value": records}
        vars(self).update({sys.intern(field): _views_of(values) for field, values in fields.items()})
        self.__class__ = Cells  # type: ignore[assignment]  # A class with `__getattr__` is slower on every access.
        return getattr(self, name)


def _views_of(values: NDArray[Any]) -> Any:
    """Return what `Cells` holds for one field."""
    if values.dtype.names:
        return _LazyCells(values)
    if values.ndim > 1:
        return tuple(_views_of(values[:, part]) for part in range(values.shape[1]))
    return values.data


class Rows(Generic[T]):
    """A growable array. Kernels index it and loop over it. Python uses `array` and `column`, or `cells` for one row."""

    cells: Cells
    """The fields of all the allocated rows. It is replaced when the rows grow or swap, so do not keep it."""
    buffer: memoryview
    """The bytes of all the allocated rows, `row_size` for each. It too is replaced when the rows grow or swap."""
    _array: NDArray[Any]

    def __init__(self, element: Any) -> None:
        self._dtype = storage_of(element)
        self.row_size = self._dtype.itemsize
        """The size of one row, in bytes."""
        header = (ctypes.c_int64 * 4)()
        self._header = memoryview(header).cast("B").cast("q")
        self.address = ctypes.addressof(header)
        self.max_count = sys.maxsize
        """The maximum number of rows. It must be a multiple of `LANES`."""
        self._bytes: NDArray[np.uint8] = np.zeros((0, self._dtype.itemsize), np.uint8)
        self.reserve(64)

    def __len__(self) -> int:
        return self._header[COUNT]

    if TYPE_CHECKING:

        def __getitem__(self, index: int) -> T: ...
        def __setitem__(self, index: int, value: T) -> None: ...
        def __iter__(self) -> Iterator[T]: ...

    @property
    def array(self) -> NDArray[Any]:
        """A NumPy view of the rows in use. It goes stale when the rows grow."""
        return self._array[: self._header[COUNT]]

    @property
    def raw(self) -> NDArray[np.uint8]:
        """A view of the rows in use as a 2D array of bytes. It goes stale when the rows grow."""
        return self._bytes[: self._header[COUNT]]

    def column(self, name: str) -> NDArray[Any]:
        """Return a view of one field of the rows in use. It goes stale when the rows grow."""
        return self._array[name][: self._header[COUNT]]

    def resize(self, count: int) -> None:
        """Set the number of rows in use. Rows that come into use are not cleared."""
        if count > self._header[CAPACITY]:
            self.reserve(count)
        self._header[COUNT] = count

    def reserve(self, count: int) -> None:
        """Make room for `count` rows. If that takes new memory, allocate half as many again to spare."""
        if count <= len(self._bytes):
            return
        if count > self.max_count:
            raise TooManyRowsError
        capacity = min((count + count // 2 + LANES) // LANES * LANES, self.max_count)
        size = capacity * self._dtype.itemsize
        block = np.zeros(size + 2 * CACHE_LINE, np.uint8)  # One line is for alignment, one for `load_lanes`.
        start = -block.ctypes.data % CACHE_LINE
        grown = block[start : start + size].reshape(capacity, -1)
        grown[: len(self._bytes)] = self._bytes
        self._adopt(grown)
        self._header[DATA], self._header[CAPACITY] = grown.ctypes.data, capacity

    def grow(self, is_repeated: bool) -> bool:
        """Make the room that a kernel asked for, and return whether a kernel did ask.

        Each growth costs a retry. So rows grow fast while they are small, and faster if `is_repeated` says that the
        last growth was not enough.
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
        """Exchange contents with other rows of the same record, without copying."""
        mine, theirs = self._header, other._header
        mine[DATA], theirs[DATA] = theirs[DATA], mine[DATA]
        mine[COUNT], theirs[COUNT] = theirs[COUNT], mine[COUNT]
        mine[CAPACITY], theirs[CAPACITY] = theirs[CAPACITY], mine[CAPACITY]
        self._bytes, other._bytes = other._bytes, self._bytes
        self._array, other._array = other._array, self._array
        self.cells, other.cells = other.cells, self.cells
        self.buffer, other.buffer = other.buffer, self.buffer
        if mine[CAPACITY] != theirs[CAPACITY]:
            self._capacity_changed(mine[CAPACITY])
            other._capacity_changed(theirs[CAPACITY])

    def _adopt(self, memory: NDArray[np.uint8]) -> None:
        """Start using new memory, which has a row of bytes for each record."""
        self._bytes, self.buffer = memory, memory.data.cast("B")
        self._array = np.frombuffer(self.buffer, self._dtype)
        self.cells = _LazyCells(self._array)
        self._capacity_changed(len(memory))

    def _capacity_changed(self, capacity: int) -> None:
        """React to a new number of allocated rows. A subclass may override this."""


class Struct(Record):
    """One record that owns its memory. Its fields may be numbers, vectors, `Rows` and other structs.

    A nested struct lies inside its parent, so a kernel pays nothing to reach it.
    """

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for name, hint in cls.fields.items():
            if not (is_rows(hint) or is_struct(hint)):
                setattr(cls, name, _struct_field(name, storage_of(hint)))

    def __init__(self, memory: NDArray[Any] | None = None) -> None:
        self._memory = np.zeros(1, self.dtype) if memory is None else memory
        self.own_cells: Cells = _LazyCells(self._memory)
        """The struct's own fields, as row 0. Using them saves the call that reading or writing an attribute makes."""
        self._as_parameter_ = ctypes.byref(ctypes.c_char.from_address(self._memory.ctypes.data))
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
        """Update the `max_count` of the rows before `retry` grows them. A subclass may override this."""


def is_struct(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, Struct)


def _struct_field(name: str, stored: np.dtype[Any]) -> property:
    """Return the property through which Python reads and writes a plain field of a struct."""

    def read_number(struct: Struct) -> Any:
        return getattr(struct.own_cells, name)[0]

    def write_number(struct: Struct, value: Any) -> None:
        getattr(struct.own_cells, name)[0] = value

    def read(struct: Struct) -> Any:
        return struct._memory[name][0].tolist()

    def write(struct: Struct, value: Any) -> None:
        struct._memory[name] = value

    return property(read, write) if stored.kind == "V" else property(read_number, write_number)


def resize(rows: Rows[T], count: int) -> None:
    """Set the number of rows in use, or raise `OutOfRoomError`. Rows that come into use are not cleared."""
    compiled_only()


def expect(rows: Rows[T], count: int) -> None:
    """Ask for room for `count` rows without raising, so that they grow along with the next rows that run out.

    Each `OutOfRoomError` starts a step again, which is slow once the step has made many contacts.
    """
    compiled_only()


def push(rows: Rows[T]) -> int:
    """Add one zeroed row and return its index, or raise `OutOfRoomError`."""
    compiled_only()


def clear(record: Record) -> None:
    """Set every field of a record to zero."""
    compiled_only()


def copy(target: T, source: T) -> None:
    """Overwrite one record with another."""
    compiled_only()


def prefetch(rows: Rows[Any], index: int, lines: int) -> None:
    """Start loading some cache lines, beginning at a row, for use a little later. The row need not exist."""
    compiled_only()


def gather(rows: Rows[Any], indices: Indices | int) -> Any:
    """Load eight records at once. A field of the result reads as `Lanes`, `WideVec`, `Indices` or `Mask`.

    A plain number in place of `indices` stands for the eight rows from that one on.
    """
    compiled_only()


def scatter(rows: Rows[Any], indices: Indices, vector: WideVec, number: Lanes) -> None:
    """Overwrite eight 16-byte records, each with (x, y, number, 0). A 3D vector writes its z in place of `number`."""
    compiled_only()


def scatter_fields(rows: Rows[Any], indices: Indices | int, bits: int, fields: tuple[Any, ...]) -> None:
    """Write a named tuple of lanes to the fields of those names in eight records, or zeros where a lane has no bit.

    The fields must be of 32 bits, and must follow each other in the record.
    """
    compiled_only()


def list_bits(rows: Rows[int], index: int, bits: int, first: int) -> int:
    """Write `first + n` for each set bit n of a byte, from row `index` on, and return the index at which they end.

    This needs no branch, because it always overwrites eight rows.
    """
    compiled_only()


def load_lanes(rows: Rows[Any], index: int) -> Lanes:
    """Load eight consecutive 32-bit numbers, from any index. Rows are padded, so this may read past their end."""
    compiled_only()


def store_lanes(rows: Rows[Any], index: int, values: Lanes) -> None:
    """Store eight consecutive 32-bit numbers, from any index. Integers are exact up to 24 bits."""
    compiled_only()


def lane(blocks: Rows[Any], slot: int) -> Any:
    """Return one lane of a block, whose fields then read and write as scalars. `slot` counts lanes across blocks."""
    compiled_only()


def words(rows: Rows[Any]) -> Rows[Lanes]:
    """View rows of float32 fields as one run of `Lanes`, for arithmetic that treats every field alike.

    A kernel that uses this view must not also access those fields by name, because the compiler assumes that the two
    views do not alias.
    """
    compiled_only()
