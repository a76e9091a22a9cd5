"""The errors of our own. Bad arguments raise the usual `ValueError` and `TypeError`."""

import difflib
import sys
import warnings
from collections.abc import Callable, Iterable
from contextvars import ContextVar


class RemovedError(RuntimeError):
    """A body, joint or grab was used after it left the world."""


class SimulationError(RuntimeError):
    """A step could not be taken. The world is as it was before the step."""


listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)
"""Takes warnings instead, while a scene runs, and shows them as hints."""


def warn(message: str) -> None:
    """Warn at the line of the user's own code."""
    if listen := listener.get():
        listen(message)
        return
    level = 1
    while sys._getframe(level - 1).f_globals.get("__name__", "").startswith(("sandbox.", "functools")):
        level += 1
    warnings.warn(message, stacklevel=level)


SYNONYMS = {"angular_velocity": "spin", "moment": "inertia", "damping": "drag", "loads": "joints"}
SYNONYMS |= dict.fromkeys(("elasticity", "bounciness", "bounce"), "restitution")
"""For words that other engines, or the window, use."""


def suggestion(word: object, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the likeliest one that was meant, or else the choices."""
    names, typed = list(known), str(word).lower()
    close = difflib.get_close_matches(SYNONYMS[typed] if SYNONYMS.get(typed) in names else typed, names, n=1)
    if close:
        return f'; did you mean "{close[0]}"?'
    return f"; choose from {', '.join(names)}" if 0 < len(names) <= 24 else ""
