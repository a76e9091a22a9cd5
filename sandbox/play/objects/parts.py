"""The parts of each type of object that hold state, and how each part is read and written back.

A part is read as a flat list of the objects that it refers to. Raw data, such as an array's numbers, is read as bytes.
"""

import array
import ast
import collections
import contextlib
import functools
import gc
import random
import sys
import types
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.base.vec3 import Vec3
from sandbox.physics.bodies.user_data import all_data, write_data
from sandbox.physics.fields import user_fields
from sandbox.physics.views import state_of
from sandbox.physics.world_base import WorldBase
from sandbox.play.loading.closures import is_closure
from sandbox.play.objects.set_layout import restore_layout, save_layout
from sandbox.play.scene.user_code import is_users_class


class Part(NamedTuple):
    """One kind of state that an object can have, such as the items of a list or the attributes of an instance."""

    read: Callable[[Any], list[Any]]
    write: Callable[[Any, list[Any]], object] | None = None
    """The function that writes back what `read` returned. It is None if the part is only searched for other objects."""
    hashes: bool = False
    """Whether writing the part hashes some objects, which must then have been restored first."""


_UNSET = object()
"""The stand-in for the value of a slot or a closure variable that has not been assigned."""


def _write_list(live: list[Any], items: list[Any]) -> None:
    list.__setitem__(live, slice(None), items)


def _write_deque(live: collections.deque[Any], items: list[Any]) -> None:
    collections.deque.clear(live)
    collections.deque.extend(live, items)


def _mapping(base: type[dict[Any, Any]]) -> Part:
    """Return the part for the keys and values of a `dict` or an `OrderedDict`. It bypasses a subclass's own methods."""

    def write(live: dict[Any, Any], items: list[Any]) -> None:
        base.clear(live)
        for key, value in zip(items, items[len(items) // 2 :], strict=False):
            base.__setitem__(live, key, value)

    return Part(lambda live: [*base.keys(live), *base.values(live)], write, hashes=True)


def _write_set(live: set[Any], items: list[Any]) -> None:
    set.clear(live)
    set.update(live, items[1:])
    restore_layout(live, items[0])


def _write_bytes(live: Any, items: list[Any]) -> None:
    live[:] = array.array(live.typecode, items[0]) if isinstance(live, array.array) else items[0]


def _read_array(live: np.ndarray[Any, Any]) -> list[Any]:
    """Return an array's shape, as text so that it is not searched, and its objects or its bytes."""
    return [repr(live.shape), *(live.flat if live.dtype.hasobject else [live.tobytes()])]


def _write_array(live: np.ndarray[Any, Any], items: list[Any]) -> None:
    if items[0] != repr(live.shape):
        live.resize(ast.literal_eval(items[0]), refcheck=False)
    if live.flags.writeable and live.nbytes:
        saved = np.fromiter(items[1:], live.dtype) if live.dtype.hasobject else np.frombuffer(items[1], live.dtype)
        live.flat[:] = saved


def _read_cell(cell: types.CellType) -> list[Any]:
    try:
        return [cell.cell_contents]
    except ValueError:
        return [_UNSET]


def _write_cell(cell: types.CellType, items: list[Any]) -> None:
    cell.cell_contents = items[0]
    if items[0] is _UNSET:
        del cell.cell_contents


def _read_function(live: types.FunctionType) -> list[Any]:
    """Return a function's state. That includes the code of a closure. Revisions set that of any other function."""
    code = live.__code__ if is_closure(live.__code__) else None
    return [live.__defaults__, live.__kwdefaults__, vars(live) or None, code, *(live.__closure__ or ())]


def _write_function(live: types.FunctionType, items: list[Any]) -> None:
    live.__defaults__ = items[0]
    if items[2] is None:
        vars(live).clear()
    if items[3] not in (None, live.__code__):
        live.__code__ = items[3]


def _write_attributes(live: Any, items: list[Any]) -> None:
    if type(live) is not items[0]:
        object.__setattr__(live, "__class__", items[0])
    _DICT.write(vars(live), items[1:])  # type: ignore[misc]


def _slot(descriptor: Any) -> Part:
    """Return the part for one of a class's `__slots__`."""

    def read(live: Any) -> list[Any]:
        try:
            return [descriptor.__get__(live)]
        except AttributeError:
            return [_UNSET]

    def write(live: Any, items: list[Any]) -> None:
        descriptor.__set__(live, items[0])
        if items[0] is _UNSET:
            descriptor.__delete__(live)

    return Part(read, write)


def _read_python_random(live: random.Random) -> list[Any]:
    with contextlib.suppress(NotImplementedError):  # A `SystemRandom` has no state.
        return [live.getstate()]
    return []


def _read_world(live: WorldBase) -> list[Any]:
    """Return the rows of the bodies that have data, that data, and the functions of the fields."""
    rows, data = all_data(state_of(live))
    return [rows.tobytes(), *data, *(function for function, _ in user_fields(state_of(live)))]


def _write_world(live: WorldBase, items: list[Any]) -> None:
    """Give the bodies their data. The world's snapshot must have been restored first."""
    rows = np.frombuffer(items[0], np.intp)
    write_data(state_of(live), rows, items[1 : 1 + len(rows)])


_DICT = _mapping(dict)
_ATTRIBUTES = Part(lambda live: [type(live), *vars(live), *vars(live).values()], _write_attributes)
_PICKLED_STATE = Part(lambda live: [live.__reduce__()[2]], lambda live, items: live.__setstate__(items[0]))
_OWNER = Part(lambda method: [method.__self__])
_REFERENTS = Part(gc.get_referents)
_PARTS: dict[type, Part] = {
    list: Part(list.copy, _write_list),
    collections.OrderedDict: _mapping(collections.OrderedDict),
    dict: _DICT,
    set: Part(lambda live: [save_layout(live), *set.__iter__(live)], _write_set, hashes=True),
    collections.deque: Part(list, _write_deque),
    bytearray: Part(lambda live: [bytes(live)], _write_bytes),
    array.array: Part(lambda live: [live.tobytes()], _write_bytes),
    np.ndarray: Part(_read_array, _write_array),
    tuple: Part(list),
    frozenset: Part(list),
    types.MappingProxyType: _REFERENTS,
    **dict.fromkeys(map(type, ({}.keys(), {}.values(), {}.items())), _REFERENTS),
    types.CellType: Part(_read_cell, _write_cell),
    types.FunctionType: Part(_read_function, _write_function),
    types.MethodType: _OWNER,
    types.BuiltinMethodType: _OWNER,
    types.MethodWrapperType: _OWNER,
    functools.partial: _PICKLED_STATE,
    random.Random: Part(_read_python_random, lambda live, items: items and live.setstate(items[0])),
    np.random.Generator: Part(lambda live: [live.bit_generator]),
    np.random.BitGenerator: _PICKLED_STATE,
    np.random.SeedSequence: _PICKLED_STATE,
    np.random.RandomState: _PICKLED_STATE,
    WorldBase: Part(_read_world, _write_world),
}
"""The part for each type that is not made of plain attributes. A subclass comes before its base."""
_CONSTANTS = (Vec2, Vec3, type, types.ModuleType, types.NoneType, types.EllipsisType, property, weakref.ProxyType)
"""The types whose objects are never saved, although they are not hashed by value."""
_SCENE_PACKAGE = "sandbox.play.scene."
"""The only package of the sandbox whose objects are saved. A world has snapshots, and a runner is never rewound."""
_PLAIN_MODULES = {"abc", "collections", "collections.abc", "types", "typing", "_random"}
"""The modules of the standard library whose classes keep their state in attributes and in the parts in `_PARTS`."""
_PICKLING_METHODS = {"__getstate__", "__setstate__", "__reduce__", "__reduce_ex__"}

COPIED = Part(lambda live: [])
"""The marker for an object whose state is hidden, so that it can be saved only as a deep copy."""


@functools.lru_cache(maxsize=1024)
def parts_of(kind: type) -> tuple[Part, ...]:
    """Return the parts that make up the state of an object of some type. An immutable value has none."""
    known = [part for base, part in _PARTS.items() if issubclass(kind, base)][:1]
    if issubclass(kind, _CONSTANTS) or kind is object:
        return ()
    module = str(kind.__module__)
    if kind in _PARTS or (module.startswith(("sandbox.", "numpy.random.")) and not module.startswith(_SCENE_PACKAGE)):
        return tuple(known)
    attributes = [_ATTRIBUTES] if kind.__dictoffset__ else []
    if opaque := [base for base in kind.__mro__ if _hides_state(base)]:
        is_value = any(vars(base).get("__hash__") for base in opaque if not is_users_class(base))
        if is_value and not hasattr(kind, "__setitem__"):  # By convention, what is hashed by its value is immutable.
            return tuple(attributes) if is_users_class(kind) else ()
        is_iterator = kind.__module__ in ("builtins", "itertools") and hasattr(kind, "__next__")
        return (COPIED, _REFERENTS) if is_iterator and kind is not types.GeneratorType else (COPIED,)
    slotted = [base for base in kind.__mro__ if "__slots__" in vars(base)]
    slots = [item for base in slotted for item in vars(base).values() if isinstance(item, types.MemberDescriptorType)]
    return (*known, *attributes, *map(_slot, slots))


def _hides_state(kind: type) -> bool:
    """Return True if a class may give its instances state that `parts_of` cannot find, or must not write to.

    That holds for a class that is written in C, for most of the standard library, and for a class that says how it is
    to be copied.
    """
    module, members = str(kind.__module__), vars(kind).keys()
    if kind is object or kind in _PARTS or (module in _PLAIN_MODULES and "__next__" not in members):
        return False
    adds_fields = kind.__basicsize__ != kind.__mro__[1].__basicsize__
    if "__deepcopy__" in members or (adds_fields and members.isdisjoint({"__slots__", "__dict__", "__weakref__"})):
        return True
    is_standard = module.partition(".")[0] in sys.stdlib_module_names
    return not is_users_class(kind) and (is_standard or not members.isdisjoint(_PICKLING_METHODS))
