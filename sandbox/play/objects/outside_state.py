"""Noticing changes to the globals and class attributes that a scene's code uses, which rewinding does not restore."""

import functools
import types
from collections.abc import Container, Iterator, Mapping
from typing import Any, NamedTuple, cast

from sandbox.play.objects.saved_objects import SavedObjects
from sandbox.play.scene.scene import Scene
from sandbox.play.scene.tunables import Tunable
from sandbox.play.scene.user_code import is_users_class, is_users_module, names_in

_CODE = (type, types.FunctionType, types.ModuleType)


class _Variable(NamedTuple):
    """A global or a class attribute, with its name as a hint gives it."""

    title: str
    namespace: Mapping[str, Any]
    key: str

    @property
    def value(self) -> Any:
        return self.namespace.get(self.key)


class OutsideState:
    """The values of the globals and class attributes that a scene's code uses, as they were when this was created."""

    def __init__(self, scene: Scene) -> None:
        self._saved = [
            (variable, variable.value, SavedObjects([variable.value], [scene], is_restorable=False))
            for variable in _variables_used_by(cast(Any, type(scene)))
        ]

    def take_changed(self, ignored: Container[int]) -> list[str]:
        """Return the title of each variable that has changed, only once. Objects with `ignored` ids do not count."""
        changed = [
            variable.title
            for variable, value, saved in self._saved
            if _is_reassigned(variable.value, value) or saved.has_changed(ignored)
        ]
        self._saved = [entry for entry in self._saved if entry[0].title not in changed]
        return changed


def _is_reassigned(now: object, before: object) -> bool:
    return now is not before and not (isinstance(now, int | float | str) and now == before)


@functools.lru_cache(maxsize=8)
def _variables_used_by(scene: type[Scene]) -> list[_Variable]:
    """Return the user's variables that a scene can reach, by following the names that each function mentions."""
    found, seen, pending = [], set[tuple[int, str]](), [(scene, frozenset[str]())]
    while pending:
        owner, names = pending.pop()
        if isinstance(owner, type) and (id(owner), "") in seen:
            continue
        seen.add((id(owner), ""))
        names = names_in(owner.__code__) if isinstance(owner, types.FunctionType) else names
        for holder, variable in _variables_of(owner, names):
            if (id(holder), variable.key) not in seen:
                seen.add((id(holder), variable.key))
                value = variable.value
                value = value.fget if isinstance(value, property) else value
                value = value.__func__ if isinstance(value, staticmethod | classmethod) else value
                pending.append((value if isinstance(value, _CODE) else type(value), names))  # type: ignore[arg-type]
                if isinstance(value, types.FunctionType) and is_users_module(value.__globals__):
                    title = f"a default argument or a captured variable of {value.__qualname__}"
                    found += [_Variable(title, {"": value}, "")] if value.__closure__ or value.__defaults__ else []
                elif not isinstance(value, (*_CODE, Tunable)) and not variable.key.startswith("__"):
                    found.append(variable)
                    held = SavedObjects([value], is_restorable=False).objects.values()
                    pending += [(item if isinstance(item, _CODE) else type(item), names) for item in held]  # type: ignore[misc]
    return found


def _variables_of(owner: object, names: frozenset[str]) -> Iterator[tuple[object, _Variable]]:
    """Yield the attributes of a class, or those globals of a function or a module that are among `names`.

    Each variable comes with the class or the dictionary that holds it. Nothing is yielded for a library's code.
    """
    if isinstance(owner, type):
        inherited = (key for base in owner.__mro__ if not is_users_class(base) for key in vars(base))
        private = {key for key in inherited if key.startswith("_") and not key.endswith("_")}
        for base in filter(is_users_class, owner.__mro__):
            keys = [key for key in vars(base) if key not in private]
            yield from ((base, _Variable(f"{base.__name__}.{key}", vars(base), key)) for key in keys)
        return
    namespace = owner.__globals__ if isinstance(owner, types.FunctionType) else vars(owner)
    if is_users_module(namespace):
        keys = sorted(names & namespace.keys())
        yield from ((namespace, _Variable(f"the global {key}", namespace, key)) for key in keys)
