"""Reading a level file or an export into a `Document`.

This module checks the file's structure: the types of the values that things refer to each other by, and that those
things exist. The values of options are checked when the document is built.
"""

import dataclasses
import json
import math
import reprlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sandbox.document import schema
from sandbox.document.formats.export_json import FORMAT, LEVEL_VERSION, defaults_of
from sandbox.document.schema import DEFAULTS, MATERIALS, Document, Options, label_of

MAX_BYTES = 64 * 2**20
"""The maximum size of a level file. That holds an export of about 90,000 bodies."""
MAX_NESTING = 32
"""The maximum depth of lists and objects within each other."""
OPTIONAL_IN_SHAPES = ("center", "angle", "loop", "holes", "radius", "color", "relative_density")
TOO_DEEP = f"its lists and objects are nested more than {MAX_NESTING} deep"


def read_bytes(file: Path) -> bytes:
    """Return the contents of a level file, but no more than is needed to see that the file is too large."""
    with file.open("rb") as stream:
        return stream.read(MAX_BYTES + 1)


def parse_level(contents: bytes) -> Document:
    """Return the document in a file's contents. Raise ValueError, with the place and the cause, if it is damaged."""
    if len(contents) > MAX_BYTES:
        raise ValueError(f"it is larger than {MAX_BYTES >> 20} MB, which is the most for a level")
    try:
        data = json.loads(contents, parse_float=_finite, parse_constant=_finite)
    except json.JSONDecodeError as error:
        cause = "it ends too soon" if error.pos >= len(error.doc.rstrip()) else error.msg.removesuffix(" at").lower()
        raise ValueError(f"line {error.lineno}, column {error.colno} is not JSON: {cause}") from None
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text; save it as that") from None
    if not isinstance(data, dict) or data.pop("format", None) != FORMAT:
        raise ValueError(f'it is not a level or an export, as its "format" is not "{FORMAT}"')
    if type(version := data.pop("version", None)) is not int or not 1 <= version <= LEVEL_VERSION:
        advice = "upgrade the sandbox" if type(version) is int and version > 0 else f"it should be {LEVEL_VERSION}"
        raise ValueError(f'its "version" is {reprlib.repr(version)}; {advice}')
    data.pop("engine", None)
    _check_nesting(data)
    document: Document = _read(Document, data, "")
    _check_references(document)
    return dataclasses.replace(document, bodies=[*map(without_defaults, document.bodies)]) if version == 1 else document


def without_defaults(body: schema.Body) -> schema.Body:
    """Return a captured body as a level file holds it, without the values that follow from others.

    The materials that all its shapes share move to the body.
    """
    first = body.shapes[0].options if body.shapes else {}
    shared = {key: first[key] for key in MATERIALS if key in first}
    shared = {key: value for key, value in shared.items() if all(s.options.get(key) == value for s in body.shapes)}

    def trimmed(options: Options, known: Any) -> Options:
        return {k: v for k, v in options.items() if k not in known or v not in (None, [], DEFAULTS.get(k, 0))}

    shapes = []
    for shape in body.shapes:
        own = {key: value for key, value in shape.options.items() if key not in (*shared, "convex_pieces")}
        shapes.append(schema.Shape(shape.type, trimmed(own, OPTIONAL_IN_SHAPES)))
    options = trimmed(shared | body.options, (*schema.BODY_OPTIONS, *MATERIALS))
    derived: Any = {name: None for name in ("center_of_mass", "inertia") if not options.pop(f"own_{name}", False)}
    sprite = body.sprite and {key: value for key, value in body.sprite.items() if value is not None}
    return dataclasses.replace(body, options=options, sprite=sprite, shapes=shapes, **derived)


def _check_nesting(data: Options) -> None:
    containers: list[Any] = [data]
    for _ in range(MAX_NESTING):
        members = (item.values() if type(item) is dict else item for item in containers)
        containers = [member for listed in members for member in listed if type(member) in (list, dict)]
    if containers:
        raise ValueError(TOO_DEEP)


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"it holds the number {text[:30]}, and numbers must be finite")
    return number


# Each reader takes a JSON value and its place, such as "bodies[3].position", and returns the checked value.

Reader = Callable[[Any, str], Any]


def _checked(wanted: str, is_valid: Callable[[Any], bool]) -> Reader:
    def read(value: Any, place: str) -> Any:
        if not is_valid(value):
            raise ValueError(f"{place} must be {wanted}, got {reprlib.repr(value)}")
        return value

    return read


def _is_number(value: Any) -> bool:
    return type(value) is float or (type(value) is int and abs(value) < 2**63)


_text = _checked("text", lambda value: type(value) is str)
_table = _checked("an object", lambda value: type(value) is dict)
_number = _checked("a number", _is_number)
_id = _checked("a whole number", lambda value: type(value) is int and 0 <= value < 2**63)
_point = _checked("two numbers", lambda value: type(value) is list and len(value) == 2 and all(map(_is_number, value)))
_pair = _checked("two ids", lambda value: type(value) is list and [type(part) for part in value] == [int, int])
_list = _checked("a list", lambda value: type(value) is list)


def _optional(read: Reader) -> Reader:
    return lambda value, place: None if value is None else read(value, place)


def _each(read: Reader) -> Reader:
    return lambda value, place: [read(item, f"{place}[{index}]") for index, item in enumerate(_list(value, place))]


def _things(kind: type) -> Reader:
    """Return the reader of a list of things. A thing that has no id, as in an export, gets its index."""

    def read(value: Any, place: str) -> list[Any]:
        items = _each(_table)(value, place)
        numbered = ({"id": k, **item} if "id" in defaults_of(kind) else item for k, item in enumerate(items))
        return [_read(kind, item, f"{place}[{index}].") for index, item in enumerate(numbered)]

    return read


def _shape(value: Any, place: str) -> schema.Shape:
    shape: schema.Shape = _read(schema.Shape, _table(value, place), f"{place}.")
    return shape


def _emitter(value: Any, place: str) -> Options:
    """Read an emitter of a liquid."""
    emitter: Options = {"velocity": [0, 0]} | _table(value, place)
    for name, read in (("position", _point), ("rate", _number), ("velocity", _point)):
        read(emitter.get(name), f"{place}.{name}")
    return emitter


_REGION = {"id": _id, "name": _optional(_text), "position": _point, "angle": _number, "shapes": _each(_shape)}
_READERS: dict[type, dict[str, Reader]] = {
    schema.Shape: {"type": _text},
    schema.Body: {
        **{"id": _id, "name": _optional(_text), "position": _point, "angle": _number, "velocity": _point},
        **{"spin": _number, "collides_with": _optional(_each(_text)), "sprite": _optional(_table)},
        **{"center_of_mass": _optional(_point), "inertia": _optional(_number), "shapes": _each(_shape)},
    },
    schema.Joint: {
        **{"id": _id, "name": _optional(_text), "type": _text, "a": _optional(_id), "b": _id},
        **{"anchor_a": _point, "anchor_b": _point},
    },
    schema.Fabric: {"id": _id, "name": _optional(_text), "type": _text, "bodies": _each(_id), "joints": _each(_id)},
    schema.Marker: {"id": _id, "name": _optional(_text), "position": _point},
    schema.Liquid: {
        **_REGION,
        **{"velocity": _point, "emitters": _each(_emitter), "positions": _each(_point), "velocities": _each(_point)},
    },
    schema.Tap: {"id": _id, "name": _optional(_text), "position": _point, "velocity": _point, "rate": _number},
    schema.Drain: _REGION,
    schema.Character: {"body": _id},
    schema.Field: {"id": _id, "type": _text, "region": _optional(_shape)},
    schema.Swarm: {
        **{"id": _id, "emitted_mass": _number, "emitters": _each(_table), "positions": _list, "velocities": _list},
        **{"mass": _list, "pinned": _list, "springs": _table},
    },
    Document: {
        **{"scene": _text, "time": _number, "values": _table, "world": _table, "left_out": _each(_text)},
        **{"bodies": _things(schema.Body), "joints": _things(schema.Joint), "fabrics": _things(schema.Fabric)},
        **{"markers": _things(schema.Marker), "characters": _things(schema.Character), "ignored": _each(_pair)},
        **{"liquids": _things(schema.Liquid), "taps": _things(schema.Tap), "drains": _things(schema.Drain)},
        **{"fields": _things(schema.Field), "swarms": _things(schema.Swarm)},
    },
}
"""The reader of each field of each class. All the other keys of an object go into its `options`."""


def _read(kind: type, data: Options, prefix: str) -> Any:
    """Return an instance of one of the schema's classes. `prefix` is the start of the places of its keys."""
    readers = _READERS[kind]
    for name in readers.keys() - data.keys():
        if defaults_of(kind)[name] is dataclasses.MISSING:
            raise ValueError(f'{prefix[:-1]} needs the key "{name}"')
    fields = {name: readers[name](value, prefix + name) for name, value in data.items() if name in readers}
    return kind(**fields, options={name: value for name, value in data.items() if name not in readers})


def _check_references(document: Document) -> None:
    """Raise ValueError if two things have one id, or if a thing refers to one that does not exist."""
    things = document.things
    for name in schema.LISTS.values():
        for thing in getattr(document, name):
            if things[name, thing.id] is not thing:
                raise ValueError(f"two {name} have the id {thing.id}")

    def require(owner: str, name: str, *ids: Any) -> None:
        for id in ids:
            if id is not None and (type(id) is not int or (name, id) not in things):
                raise ValueError(f"{owner} refers to the id {reprlib.repr(id)}, which none of the {name} has")

    for joint in document.joints:
        require(label_of(joint), "bodies", joint.a, joint.b)
    for fabric in document.fabrics:
        ends = (fabric.options.get(end) for end in ("start", "end"))
        require(label_of(fabric), "bodies", *fabric.bodies, *(end for end in ends if not isinstance(end, str)))
        require(label_of(fabric), "joints", *fabric.joints)
    if len(document.owners) < sum(len(fabric.bodies) + len(fabric.joints) for fabric in document.fabrics):
        raise ValueError("the fabrics list a particle or a link twice")
    require("a character", "bodies", *(character.body for character in document.characters))
    require('"ignored"', "bodies", *(id for pair in document.ignored for id in pair))
    require('"follow"', "bodies", document.options.get("follow"))
    if (view := document.options.get("view")) is not None:
        corners = _each(_point)(view, "view")
        if len(corners) != 2 or corners[0][0] >= corners[1][0] or corners[0][1] >= corners[1][1]:
            raise ValueError(f"view must be a lower left and an upper right corner, got {reprlib.repr(view)}")
