"""The engine's own errors and warnings. Bad arguments raise the usual `ValueError` and `TypeError`."""

import contextlib
import difflib
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar


class RemovedError(RuntimeError):
    """The error for using a body, a joint or another handle after its removal from the world."""


class SimulationError(RuntimeError):
    """The error for a step that could not be taken. The world stays as it was before the step."""


listener: ContextVar[Callable[[str, str], None] | None] = ContextVar("listener", default=None)
"""The function that receives each warning and its name while a scene runs. With None, Python shows the warnings."""


@contextlib.contextmanager
def warnings_to(listen: Callable[[str, str], None]) -> Iterator[None]:
    """Pass each warning of a `with` block to a function, together with the warning's name."""
    token = listener.set(listen)
    try:
        yield
    finally:
        listener.reset(token)


def without_warnings() -> contextlib.AbstractContextManager[None]:
    """Drop the warnings of a `with` block."""
    return warnings_to(lambda message, name: None)


def warn(message: str, name: str = "") -> None:
    """Issue a warning that points at the line of the user's own code, or pass it to the `listener` if there is one.

    `name` is the name by which a scene silences the hint. `play/scene/declarations.py` lists those names.
    """
    if listen := listener.get():
        listen(message, name)
        return
    level = 1
    while sys._getframe(level - 1).f_globals.get("__name__", "").startswith(("sandbox.", "functools")):
        level += 1
    warnings.warn(message, stacklevel=level)


SYNONYMS = {"angular_velocity": "spin", "moment": "inertia", "damping": "drag", "loads": "joints"}
SYNONYMS |= dict.fromkeys(("elasticity", "bounciness", "bounce"), "restitution")
"""This engine's name for each word that other engines or the app use, for suggestions in error messages."""


def suggestion(word: object, known: Iterable[str]) -> str:
    """Return the end of an error message about an unknown name: the closest known name, or else a list of choices."""
    names, typed = list(known), str(word).lower()
    close = difflib.get_close_matches(SYNONYMS[typed] if SYNONYMS.get(typed) in names else typed, names, n=1)
    if close:
        return f'; did you mean "{close[0]}"?'
    return f"; choose from {', '.join(names)}" if 0 < len(names) <= 24 else ""
