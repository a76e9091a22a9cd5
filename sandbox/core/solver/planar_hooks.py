"""Hooks that are written in their 2D form, so that the shared solver reads as plain 2D code."""

from collections.abc import Callable
from typing import Any, TypeVar

from sandbox.core.state.dim2 import State2D
from sandbox.core.state.state import State
from sandbox.jit import hook, inline

F = TypeVar("F", bound=Callable[..., Any])


def planar_hook(function: F) -> F:
    """Declare a hook whose body is its own 2D implementation. Only 3D has to bind another."""
    declared: Any = hook(function)
    first = next(iter(function.__annotations__.values()))
    declared.by_class[State2D if first is State else first] = inline(function)
    return declared  # type: ignore[no-any-return]
