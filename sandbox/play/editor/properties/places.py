"""The properties that move, turn and resize a thing."""

import math
from collections.abc import Callable
from typing import Any

from sandbox.document.schema import (
    Body,
    Document,
    Drain,
    Liquid,
    key_of,
)
from sandbox.document.transforms import Transform
from sandbox.physics.base import checks
from sandbox.play.editor.handles import frame_of
from sandbox.play.editor.moving import transformed
from sandbox.play.editor.outlines import local_bounds
from sandbox.play.editor.preview import Preview
from sandbox.play.editor.properties.rows import (
    DEGREES,
    Property,
    Setter,
    Things,
)


def _transforming(transform_for: Callable[[Document, Any, float], Transform]) -> Setter:
    """Return a setter that transforms each thing by itself, so that what is joined to it follows."""

    def set(preview: Preview, things: Things, value: float) -> Document:
        document, value = preview.document, checks.number("the value", value, checks.COORDINATE)
        for key in map(key_of, things):
            document = transformed(document, {key}, transform_for(document, document.things[key], value))
        return document

    return set


def _coordinate(axis: int) -> Property:
    def move(document: Document, thing: Any, value: float) -> Transform:
        return Transform([(value - thing.position[k]) * (k == axis) for k in (0, 1)])

    return Property("PLACE", "xy"[axis].upper(), "number", lambda _, one: one.position[axis], _transforming(move), "m")


def _size(label: str, axis: int, factor: float = 1) -> Property:
    def get(_: object, body: Body) -> float:
        low, high = local_bounds(body)
        return float(high[axis] - low[axis]) * factor

    def resize(document: Document, body: Body, value: float) -> Transform:
        ratio, frame = checks.number(label, value, checks.SIZE) / (get(None, body) or value), frame_of(document, [body])
        scale = [ratio if k == axis or not frame.is_stretchable else 1 for k in (0, 1)]
        return Transform(pivot=frame.pivot, scale=scale, axes=body.angle)

    return Property("SIZE", label, "number", get, _transforming(resize), "m", (0.05, 20))


def _turn(document: Document, body: Body, degrees: float) -> Transform:
    return Transform(pivot=frame_of(document, [body]).pivot, turn=degrees / DEGREES - body.angle)


PLACE = [_coordinate(0), _coordinate(1)]
_ANGLE = Property(
    "SIZE",
    "Angle",
    "number",
    lambda _, body: math.remainder(body.angle * DEGREES, 360),
    _transforming(_turn),
    "°",
    (-180, 180),
)


def size_properties(thing: Body | Liquid | Drain) -> list[Property]:
    types = [shape.type for shape in thing.shapes]
    rows = [_size("Radius", 0, 0.5)] if types == ["circle"] else [_size("Width", 0), _size("Height", 1)] * bool(types)
    return [*rows, _ANGLE]
