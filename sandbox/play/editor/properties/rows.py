"""The `Property`, which is one row of the inspector, and the rows that several kinds of thing share."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sandbox.document.schema import (
    DEFAULTS,
    Body,
    Document,
    Shape,
    Thing,
    key_of,
)
from sandbox.play.editor.edits import with_options, with_things
from sandbox.play.editor.preview import Preview

DEGREES = 180 / math.pi
NO_KEY = "none"
GRAVITY = 9.81
"""The acceleration that the first strength of a motor or a thruster is worked out for, in m/s²."""

Things = list[Any]
Setter = Callable[[Preview, Things, Any], Document]


@dataclass(frozen=True)
class Property:
    """One row of the inspector. `kind` is "text", "number", "choice", "key", "switch" or "color"."""

    section: str
    label: str
    kind: str
    get: Callable[[Preview, Any], Any]
    set: Setter | None = None  # Returns the preview's document with some things changed. A read-out has none.
    unit: str = ""
    span: tuple[float, float] | None = None  # The ends of a number's slider. It is logarithmic if both are positive.
    choices: Sequence[str] = ()


def for_each(change: Callable[[Any, Any], Thing]) -> Setter:
    """Return a setter that passes each thing, and the value, through a function."""
    return lambda preview, things, value: with_things(preview.document, [change(thing, value) for thing in things])


def option(section: str, label: str, key: str, default: Any = None, factor: float = 1, **rest: Any) -> Property:
    """Return the property for an option that is stored as it is shown, or divided by `factor`."""
    default = DEFAULTS.get(key) if default is None else default
    kind = rest.pop("kind", "switch" if isinstance(default, bool) else "choice" if "choices" in rest else "number")

    def get(preview: Preview, thing: Thing) -> Any:
        own = [shape.options[key] for shape in getattr(thing, "shapes", ()) if shape.options.get(key) is not None]
        value = own[0] if own else thing.options.get(key, default)
        return value * factor if kind == "number" and value is not None else value

    def change(thing: Thing, value: Any) -> Thing:
        value = value / factor if kind == "number" and value is not None else value
        if isinstance(thing, Body) and any(key in shape.options for shape in thing.shapes):
            thing = replace(thing, shapes=[_shape_with(shape, **{key: None}) for shape in thing.shapes])
        return with_options(thing, **{key: None if value in ("", default) else value})

    return Property(section, label, kind, get, for_each(change), **rest)


def _shape_with(shape: Shape, **options: Any) -> Shape:
    return Shape(shape.type, {name: value for name, value in (shape.options | options).items() if value is not None})


def handle_of(preview: Preview, thing: Thing) -> Any:
    """Return the live body, joint or fabric that shows a thing."""
    return preview.handle_of(key_of(thing))


def two_digits(value: float) -> float:
    """Round a number to two significant digits."""
    return float(f"{value:.2g}")


LOOKS = [option("", "Tag", "tag", "", kind="text"), option("", "Colour", "color", kind="color")]
MATERIAL = [
    option("MATERIAL", "Friction", "friction", span=(0, 2)),
    option("MATERIAL", "Restitution", "restitution", 0, span=(0, 1)),
]
BREAK_FORCE = option("MORE", "Break force", "break_force", unit="N", span=(0.1, 1e5))
