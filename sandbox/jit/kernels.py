"""The decorators that mark compiled code, and the means by which one source serves both 2D and 3D.

A kernel that takes a generic struct, such as the core's `State`, is compiled once for each `Variant`, like a C++
template. Where the variants need different code, the kernel calls a `hook`, which each variant implements. Both kinds
of call are resolved by the class of an argument while compiling, so they cost nothing.
"""

import functools
import operator
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, NoReturn, TypeVar, cast

from sandbox.jit.memory import is_struct
from sandbox.jit.packages import options_of

F = TypeVar("F", bound=Callable[..., Any])


class Variant(NamedTuple):
    """One way to compile the generic kernels, such as for 2D or for 3D."""

    group: str
    """The load group of the variant's kernels. See `load_kernels`."""
    types: Mapping[Any, Any]
    """A map from each generic annotation to the type that replaces it. A struct among the keys is generic."""


KERNELS: dict[str, "Kernel"] = {}
"""Every kernel of the modules imported so far, by full name."""
VARIANTS: list[Variant] = []
"""The variants for which each generic kernel is compiled. They must be listed before the kernel is defined."""
IMPLEMENTERS: dict[str, set[str]] = {}
"""For each module that declares hooks, the modules that implement them. The cache key follows these like imports."""


class Inline:
    """A helper that is compiled into each kernel that calls it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        functools.update_wrapper(self, function)
        self.function = function

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)


class Kernel:
    """A function that is compiled once, for the types it is annotated with, and cached on disk."""

    def __init__(self, function: Callable[..., Any], variant: Variant | None = None) -> None:
        functools.update_wrapper(self, function)
        self.function, self.module = function, function.__module__
        self.name = f"{self.module}.{function.__name__}" + (f"_{variant.group}" if variant else "")
        self.groups = options_of(self.module).groups | ({variant.group} if variant else set())
        self.types = variant.types if variant else {}
        self.call: Callable[..., Any] = self._call_too_soon
        KERNELS[self.name] = self

    def __repr__(self) -> str:
        return self.name

    def _call_too_soon(self, *arguments: Any) -> NoReturn:
        raise RuntimeError(f"{self.name} was called before load_kernels()")

    @property
    def entry(self) -> Callable[..., Any] | None:
        """The Python function that runs the machine code, or None until that has been loaded."""
        return None if self.call == self._call_too_soon else self.call

    __call__: Any = property(operator.attrgetter("call"))  # This reaches `call` with no Python function in between.


class Overloads:
    """A generic kernel or a hook: several functions, among which the class of one argument chooses."""

    def __init__(self, function: Callable[..., Any], position: int, by_class: dict[type, Kernel | Inline]) -> None:
        functools.update_wrapper(self, function)
        self.function, self.position, self.by_class = function, position, by_class

    def __call__(self, *arguments: Any) -> Any:
        return self.by_class[type(arguments[self.position])](*arguments)

    def choose(self, kind: type) -> Kernel | Inline:
        """Return the function for an argument of this class, or raise `TypeError` if there is none."""
        if kind not in self.by_class:
            raise TypeError(f"{self.function.__module__}.{self.function.__name__} is not defined for {kind.__name__}")
        return self.by_class[kind]


def kernel(function: F) -> F:
    """Mark a function as a kernel, which both Python and other kernels can call.

    Its annotations are its only signature, so nothing is ever compiled in the middle of a simulation. One kernel calls
    another through a pointer, so each can be compiled on its own, in any order and in any process.
    """
    for position, kind in enumerate(function.__annotations__.values()):
        if is_struct(kind) and (variants := [variant for variant in VARIANTS if kind in variant.types]):
            return cast(F, Overloads(function, position, {v.types[kind]: Kernel(function, v) for v in variants}))
    return cast(F, Kernel(function))


def inline(function: F) -> F:
    """Mark a small helper, which is compiled into each caller for whatever types that caller passes."""
    return cast(F, Inline(function))


def hook(function: F) -> F:
    """Declare a function that each variant implements in its own way. The declaration's body is never run."""
    return cast(F, Overloads(function, 0, {}))


def bind_hooks(implementations: Mapping[Any, Any]) -> None:
    """Register a kernel or a helper as the implementation of each hook.

    An implementation serves the calls whose first argument has the class with which its first parameter is annotated.
    """
    for declared, implementation in implementations.items():
        function = implementation.function
        declared.by_class[next(iter(function.__annotations__.values()))] = implementation
        IMPLEMENTERS.setdefault(declared.__module__, set()).add(function.__module__)
