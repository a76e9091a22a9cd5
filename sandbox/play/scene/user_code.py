"""Telling the user's own code from that of the sandbox and of libraries."""

import sys
import sysconfig
import types
from collections.abc import Mapping
from typing import Any

PROGRAM_KEY = "__program__"
"""The name of the global that holds the `Program`, in a scene's module and in each helper module that it imports."""
_LIBRARY_FOLDERS = tuple({sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")})
_IS_HEAP_TYPE = 1 << 9
"""The bit of `type.__flags__` that every class made by a `class` statement has."""


def is_scene_code(frame: types.FrameType) -> bool:
    """Return True if a stack frame is running code from a scene's file, or from a helper module beside it."""
    return PROGRAM_KEY in frame.f_globals


def is_library_file(file: str) -> bool:
    """Return True if a file belongs to Python's standard library or to an installed package."""
    return file.startswith(_LIBRARY_FOLDERS)


def is_users_module(namespace: Mapping[str, Any]) -> bool:
    """Return True if a module's globals belong to the user's own code."""
    package, file = str(namespace.get("__name__")).partition(".")[0], str(namespace.get("__file__"))
    is_library = package == "sandbox" or package in sys.stdlib_module_names or is_library_file(file)
    return PROGRAM_KEY in namespace or not is_library


def is_users_class(kind: type) -> bool:
    """Return True if a class is defined in the user's own code."""
    if kind.__module__ == "builtins":  # This is also the module of a class that `exec` made without a module.
        return bool(kind.__flags__ & _IS_HEAP_TYPE)
    module = sys.modules.get(kind.__module__)
    return is_users_module({"__name__": kind.__module__} if module is None else vars(module))


def names_in(code: types.CodeType) -> frozenset[str]:
    """Return the globals and attributes that a function mentions, also in the functions that are nested in it."""
    nested = (names_in(constant) for constant in code.co_consts if isinstance(constant, types.CodeType))
    return frozenset(code.co_names).union(*nested)
