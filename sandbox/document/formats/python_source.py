"""Writing values and calls as readable Python source."""

import json
import math
import textwrap
from typing import Any

WIDTH = 108
"""The maximum length of a line, before the line is indented into a method."""


class Code(str):
    """A string that is already Python source, so `literal` does not quote it."""


def literal(value: Any) -> str:
    """Return the source of a value. A float is rounded to nine digits, and a pair of numbers becomes a tuple."""
    if isinstance(value, Code):
        return value
    if isinstance(value, str):
        return json.dumps(value) if value.isascii() else ascii(value)
    if isinstance(value, float):
        return f'float("{value}")' if math.isinf(value) else f"{value if abs(value) >= 1e-12 else 0:.9g}"
    if not isinstance(value, list | tuple):
        return repr(value)
    items = [literal(item) for item in value]
    if len(value) == 2 and not any(type(item) in (list, tuple, str) for item in value):
        return f"({items[0]}, {items[1]})"
    return _bracketed("[", items, "]")


def exact(value: Any) -> Any:
    """Return a value in a form that `literal` writes with every digit of its floats."""
    if isinstance(value, list):
        return [exact(item) for item in value]
    return Code(repr(value)) if isinstance(value, float) and float(literal(value)) != value else value


def call(function: str, /, *arguments: Any, **keywords: Any) -> Code:
    """Return the source of a call."""
    items = [*map(literal, arguments), *(f"{name}={literal(value)}" for name, value in keywords.items())]
    return Code(_bracketed(f"{function}(", items, ")"))


def assignment(target: str, value: Any) -> str:
    return f"{target} = {literal(value)}"


def _bracketed(opening: str, items: list[str], closing: str) -> str:
    """Return items between brackets: on one line if they fit, or else indented, with as many to a line as fit."""
    if len(line := f"{opening}{', '.join(items)}{closing}") <= WIDTH - 20 * (opening == "[") and "\n" not in line:
        return line
    lines = [""]
    for item in items:
        if "\n" in item + lines[-1] or len(lines[-1]) + len(item) > WIDTH - 10:
            lines.append("")
        lines[-1] += f"{item}, "
    inside = "\n".join(line.rstrip() for line in lines if line)
    return f"{opening}\n{textwrap.indent(inside, '    ')}\n{closing}"
