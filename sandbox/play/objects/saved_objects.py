"""`SavedObjects`, the state of every Python object that can be reached from some roots."""

import copy
import inspect
import pickle
import sys
import types
from collections.abc import Container, Iterable
from itertools import chain, islice
from typing import Any

from sandbox.physics.bodies import user_data
from sandbox.physics.world_base import WorldBase
from sandbox.play.objects.parts import COPIED, Part, parts_of
from sandbox.play.scene.scene import Scene

BYTES_PER_REFERENCE = 100
"""An estimate of the memory that one saved reference keeps in use, in bytes. It is about the size of a `Vec2`."""
_METHODS = (types.MethodType, types.BuiltinMethodType, types.MethodWrapperType)


class SavedObjects:
    """The state of a graph of objects at one moment, which `restore` writes back into the same objects.

    No object is replaced, so constants, dictionary keys and the variables of closures keep their identity. Immutable
    values are only referred to. The search is breadth first, so a graph may be of any depth.

    There is one exception. An object of a library's class may have hidden state, as an iterator has. Such an object is
    saved as a deep copy, and `restore` puts a new copy wherever the object was referred to.
    """

    def __init__(
        self,
        roots: Iterable[object],
        ignored: Iterable[object] = (),
        is_restorable: bool = True,
        ignored_types: tuple[type, ...] = (),
    ) -> None:
        """Save all that `roots` lead to, except through what is ignored. Copy nothing unless `is_restorable`."""
        self._ignored_types = ignored_types
        self.objects: dict[int, Any] = {id(item): item for item in ignored}
        """Every object that has been found and is not a plain value, by its `id`."""
        self.worlds: list[Any] = []
        """The worlds that were found. Their own state is not saved here."""
        self.failures: list[tuple[object, Exception]] = []
        """Each object that can be neither restored nor copied, with the error from copying it."""
        self.size = 0
        """An estimate of the memory that the saved state keeps in use, in bytes."""
        self._saved: list[tuple[Part, list[Any], list[list[Any]]]] = []  # A part, some objects, and their contents.
        self._hidden: list[object] = []
        found = list(roots)
        while found:
            found = self._save_level(found)
        self._saved.sort(key=lambda entry: entry[0].hashes)
        self._copies = self._copy_hidden() if is_restorable else {}
        self._digests = [] if is_restorable else list(map(_digest_of, self._hidden))

    def restore(self) -> None:
        """Put every object back into the state in which it was saved."""
        self._write(None)
        if self._copies:
            self._write(self._with_holders(copy.deepcopy(self._copies, self._memo())))

    def has_changed(self, ignored: Container[int] = ()) -> bool:
        """Return True if an object differs from its saved state. The objects whose ids are `ignored` do not count."""
        hidden = zip(self._hidden, self._digests, strict=False)
        return any(id(live) not in ignored and _digest_of(live) != digest for live, digest in hidden) or any(
            id(live) not in ignored and not _is_same(part.read(live), contents)
            for part, group, saved in self._saved
            for live, contents in zip(group, saved, strict=True)
        )

    def _save_level(self, found: list[Any]) -> list[Any]:
        """Save the objects that are new among `found`, and return all that they refer to.

        The objects are handled a type at a time, so that a long list of plain values needs no Python loop.
        """
        kinds, further = set(map(type, found)), list[Any]()
        self.size += BYTES_PER_REFERENCE * len(found)
        if bytes in kinds:
            self.size += sum(len(item) for item in found if type(item) is bytes)
        groups: dict[type, list[Any]] = {
            kind: [] for kind in kinds if parts_of(kind) and not issubclass(kind, self._ignored_types)
        }
        for item in found if groups else ():
            if type(item) in groups and (key := id(item)) not in self.objects:
                self.objects[key] = item
                groups[type(item)].append(item)
        for kind, group in groups.items():
            if issubclass(kind, WorldBase):
                self.worlds += group
            for part in parts_of(kind):
                saved = list(map(part.read, group))
                further += chain.from_iterable(saved)
                if part.write:
                    self._saved.append((part, group, saved))
                elif part is COPIED:
                    self._hidden += group
        return further

    def _memo(self) -> dict[int, Any]:
        """Return a memo with which `deepcopy` copies the objects with hidden state, and shares all the others."""
        hidden = set(map(id, self._hidden))
        return {key: item for key, item in self.objects.items() if key not in hidden and type(item) is not tuple}

    def _copy_hidden(self) -> dict[int, Any]:
        """Return a copy of each object that has hidden state, by the original's `id`."""
        copies, memo = {}, self._memo() if self._hidden else {}
        shared = len(memo)
        for item in self._hidden:
            known = len(memo)
            try:
                if (duplicate := copy.deepcopy(item, memo)) is not item:
                    copies[id(item)] = duplicate
            except Exception as error:
                self.failures.append((item, error))
                while len(memo) > known:  # Forget the copies that were left half made.
                    memo.popitem()
        self.size += sum(map(_size_of, islice(memo.values(), shared, None)))
        return copies

    def _write(self, replacements: dict[int, Any] | None) -> None:
        """Write the saved contents back, or with `replacements` only the contents that refer to a replaced object."""
        for part, group, saved in self._saved:
            assert part.write
            for live, contents in zip(group, saved, strict=True):
                if replacements is None:
                    part.write(live, contents)
                elif not replacements.keys().isdisjoint(map(id, contents)):
                    part.write(live, [replacements.get(id(item), item) for item in contents])

    def _with_holders(self, replacements: dict[int, Any]) -> dict[int, Any]:
        """Add a replacement for each tuple and bound method that refers to a replaced object, and return them all."""
        holders: dict[int, list[Any]] = {}
        for item in self.objects.values():
            for held in item if isinstance(item, tuple) else [item.__self__] if isinstance(item, _METHODS) else ():
                holders.setdefault(id(held), []).append(item)
        pending = list(replacements)
        while pending:
            for item in holders.get(pending.pop(), ()):
                if isinstance(item, tuple):
                    replacements[id(item)] = tuple.__new__(type(item), [replacements.get(id(x), x) for x in item])
                else:
                    replacements[id(item)] = getattr(replacements[id(item.__self__)], item.__name__)
                pending.append(id(item))
        return replacements


# A snapshot covers the data of its bodies, but not a scene or a world that the data refers to.
user_data.savers.append(lambda values: SavedObjects([values], ignored_types=(Scene, WorldBase)))


def _digest_of(item: Any) -> object:
    """Return a value that changes with an object's hidden state, as far as that can be seen."""
    if inspect.isgenerator(item):
        return item.gi_frame and (item.gi_frame.f_lasti, repr(item.gi_frame.f_locals))
    try:
        return hash(pickle.dumps(item))
    except Exception:
        return None


def _size_of(item: Any) -> int:
    """Return the memory that one object takes, in bytes. A pygame surface keeps its pixels elsewhere."""
    return sys.getsizeof(item) + (item.get_buffer().length if hasattr(type(item), "get_buffer") else 0)


def _is_same(now: list[Any], before: list[Any]) -> bool:
    """Return True if two readings of a part hold the same objects, or equal values."""
    return len(now) == len(before) and all(
        a is b or (type(a) is type(b) and _is_same_value(a, b)) for a, b in zip(now, before, strict=True)
    )


def _is_same_value(a: Any, b: Any) -> bool:
    """Return True if two objects of one type are equal values. Some parts make new containers at each reading."""
    if isinstance(a, dict):
        return _is_same([*a, *a.values()], [*b, *b.values()])
    if isinstance(a, tuple):
        return _is_same([*a], [*b])
    if hasattr(a, "tobytes"):
        return bool(a.tobytes() == b.tobytes())
    kind: Any = type(a)
    return not parts_of(kind) and bool(a == b)
