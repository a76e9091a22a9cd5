"""`Table`, the container of everything that lasts from step to step. It also implements snapshots and hashing."""

import hashlib
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from sandbox.jit import Rows

T = TypeVar("T")
IndexArray = NDArray[np.intp]


class SavedTable(NamedTuple):
    """A table's contents at one moment. The objects are shared with the table, not copied."""

    raw: NDArray[np.uint8]
    generations: NDArray[np.int64]
    objects: NDArray[np.object_]
    free: tuple[int, ...]

    @property
    def size(self) -> int:
        """The approximate memory that the copy takes, in bytes."""
        return self.raw.nbytes + self.generations.nbytes + self.objects.nbytes + 8 * len(self.free) + 600


class Table(Rows[T]):
    """Rows that can be added and removed, and whose indices never change.

    Row 0 is never handed out, so index 0 means "none" and serves as padding. A free row is all zeros.

    Each row in use has a generation, which is a serial number. A handle remembers that number, and so can tell when its
    row has been freed and reused. No number is issued twice: `restore` brings back old generations, but never reissues
    those that it drops.
    """

    def __init__(self, element: Any) -> None:
        self.generations: NDArray[np.int64] = np.zeros(0, np.int64)
        self.generation_cells = self.generations.data
        """The generations as a memoryview, for one row at a time. It is replaced when the table grows."""
        self.objects: NDArray[np.object_] = np.empty(0, object)
        """One Python object for each row, for what a kernel cannot hold."""
        self.holders: dict[int, Any] = {}
        """An object that all the handles of a row share, by generation. It is no part of a snapshot or a fork."""
        self.version = 0
        """A counter that rises whenever rows are removed or restored."""
        self._free: list[int] = []
        self._issued = [0]  # The last generation. Forks share this list, so a handle means the same in all of them.
        super().__init__(element)
        self._zero_row = bytes(self.row_size)
        self.resize(1)

    def add(self) -> int:
        """Allocate one zeroed row, and return its index."""
        index = self._free.pop() if self._free else self.extend(1)
        self.generation_cells[index] = self._issued[0] = self._issued[0] + 1
        return index

    def add_many(self, count: int) -> IndexArray:
        """Allocate `count` zeroed rows, and return their indices."""
        reused = [self._free.pop() for _ in range(min(count, len(self._free)))]
        first = self.extend(count - len(reused))
        indices = np.concatenate([np.array(reused, np.intp), np.arange(first, len(self))])
        self.generations[indices] = self._issued[0] + 1 + np.arange(count)
        self._issued[0] += count
        return indices

    def extend(self, count: int) -> int:
        """Append a run of zeroed rows that have no generations, and return the index of the first."""
        first = len(self)
        self.resize(first + count)
        self._bytes[first : first + count].fill(0)
        return first

    def remove(self, indices: IndexArray) -> None:
        """Free some rows. Each must be in use, and be listed only once."""
        self.raw[indices] = 0
        self.generations[indices] = 0
        self.objects[indices] = None
        self._free += indices[::-1].tolist()
        self.version += 1

    def remove_one(self, index: int) -> None:
        """Free one row, which must be in use. This does what `remove` does, in a tenth of the time."""
        start = index * self.row_size
        self.buffer[start : start + self.row_size] = self._zero_row
        self.generation_cells[index] = 0
        self.objects[index] = None
        self._free.append(index)
        self.version += 1

    def living(self) -> IndexArray:
        """Return the indices of the rows in use, oldest first."""
        indices = self.generations[: len(self)].nonzero()[0]
        return indices[self.generations[indices].argsort(kind="stable")]

    def living_count(self) -> int:
        return len(self) - 1 - len(self._free)

    def save(self) -> SavedTable:
        count = len(self)
        raw, generations, objects = self._bytes[:count], self.generations[:count], self.objects[:count]
        return SavedTable(raw.copy(), generations.copy(), objects.copy(), (*self._free,))

    def restore(self, saved: SavedTable) -> None:
        count = len(saved.raw)
        self.resize(count)
        self.raw[:] = saved.raw
        self.generations[:count], self.generations[count:] = saved.generations, 0
        self.objects[:count], self.objects[count:] = saved.objects, None
        self._free = list(saved.free)
        self.version += 1

    def fork_from(self, other: "Table[T]") -> None:
        """Become a copy of another table, and share its counter of generations."""
        self.restore(other.save())
        self._issued = other._issued

    def is_related(self, other: "Table[T]") -> bool:
        """Return whether two tables are the same, or are forks of a common original."""
        return self._issued is other._issued

    @property
    def newest(self) -> int:
        """The last generation that was issued."""
        return self._issued[0]

    def digest(self) -> bytes:
        """Return a hash of all that affects later steps: the rows and the free list, but no generation or object."""
        digest = hashlib.sha256(self.raw.data)
        digest.update(np.array(self._free, np.int64).tobytes())
        return digest.digest()

    def _capacity_changed(self, capacity: int) -> None:
        extra = capacity - len(self.generations)
        if extra > 0:
            self.generations = np.concatenate([self.generations, np.zeros(extra, np.int64)])
            self.generation_cells = self.generations.data
            self.objects = np.concatenate([self.objects, np.empty(extra, object)])
