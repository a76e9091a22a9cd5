"""Compiling the same kernels a second time, with other records and helpers in place of some of theirs."""

import types
from collections.abc import Iterable, Mapping
from typing import Any, cast

from sandbox.jit.kernels import F, Inline, Kernel


class Twins:
    """Calling it on a kernel gives that kernel's twin, which belongs to the module `home`.

    `swaps` replaces annotations, and functions that are called. Any other function that is defined in one of
    `modules` is replaced by its own twin. The rest are called as they are.
    """

    def __init__(self, home: str, modules: Iterable[types.ModuleType], swaps: Mapping[Any, Any]) -> None:
        self._home, self._modules, self._swaps = home, {module.__name__ for module in modules}, dict(swaps)

    def __call__(self, compiled: F) -> F:
        original = cast(Kernel | Inline, compiled)
        if original not in self._swaps:
            source, names = original.function, {**original.function.__globals__, "__name__": self._home}
            function = types.FunctionType(source.__code__, names, source.__name__)
            function.__annotations__ = {
                name: self._swaps.get(hint, hint) for name, hint in source.__annotations__.items()
            }
            self._swaps[original] = type(original)(function)
            for name in source.__code__.co_names:
                callee = names.get(name)
                if isinstance(callee, Kernel | Inline) and (
                    callee in self._swaps or callee.function.__module__ in self._modules
                ):
                    names[name] = self(callee)
        return cast(F, self._swaps[original])
