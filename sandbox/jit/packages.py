"""How a package declares when its kernels are loaded and how they are optimised.

A declaration covers the package or module that makes it, and all modules inside.
"""

from typing import NamedTuple


class Options(NamedTuple):
    """The settings for the kernels of one module."""

    groups: frozenset[str] = frozenset()
    """The load groups. The kernels are compiled and loaded only once all of these are asked for."""
    vectorize_loops: bool = True
    """Whether LLVM may vectorise the kernels' loops."""


_declared: dict[str, Options] = {}


def configure(package: str, *groups: str, vectorize_loops: bool = True) -> None:
    """Put the kernels of a package into load groups, or keep LLVM from vectorising their loops."""
    _declared[package] = Options(frozenset(groups), vectorize_loops)


def options_of(module: str) -> Options:
    """Return the combined declarations of a module and of the packages that contain it."""
    found = [options for package, options in _declared.items() if f"{module}.".startswith(f"{package}.")]
    groups = frozenset(group for options in found for group in options.groups)
    return Options(groups, all(options.vectorize_loops for options in found))
