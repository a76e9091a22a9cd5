"""The two decorators that mark compiled code."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

from sandbox.jit.packages import options_of

F = TypeVar("F", bound=Callable[..., Any])

KERNELS: dict[str, "Kernel"] = {}
"""Every kernel of the modules imported so far, by full name."""


class Inline:
    """A helper that is compiled into each kernel that calls it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        functools.update_wrapper(self, function)
        self.function = function

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)


class Kernel:
    """A function that is compiled once, for the types it is annotated with, and cached on disk."""

    def __init__(self, function: Callable[..., Any]) -> None:
        functools.update_wrapper(self, function)
        self.function = function
        self.module = function.__module__
        self.name = f"{function.__module__}.{function.__name__}"
        self.groups = options_of(self.module).groups
        self.entry: Callable[..., Any] | None = None
        KERNELS[self.name] = self

    def __repr__(self) -> str:
        return self.name

    def __call__(self, *arguments: Any) -> Any:
        if self.entry is None:
            raise RuntimeError(f"{self.name} was called before load_kernels()")
        return self.entry(*arguments)


def kernel(function: F) -> F:
    """Mark a function as a kernel, callable from Python and from other kernels.

    Its annotations are its only signature, so nothing can compile in mid-play. One kernel calls
    another through a pointer, so each compiles on its own, in any order and in any process.
    """
    return cast(F, Kernel(function))


def inline(function: F) -> F:
    """Mark a small helper. It takes whatever types its callers pass, and costs no call."""
    return cast(F, Inline(function))
