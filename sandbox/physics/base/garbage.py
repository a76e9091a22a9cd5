"""Holding back Python's garbage collector."""

import contextlib
import gc
from collections.abc import Iterator


@contextlib.contextmanager
def without_collection() -> Iterator[None]:
    """Hold back the garbage collector while many small objects are made.

    If the collector saw thousands of new objects alive, it would soon search all the program's objects, which takes as
    long as two frames.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
