"""Reading XML, JSON and compressed data within stated limits, and saying where a file is damaged."""

import contextlib
import json
import math
import re
import reprlib
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import numpy as np

from sandbox.physics.base.encodings import encoding_of
from sandbox.physics.base.errors import warn
from sandbox.physics.geometry.pictures import SPRITE_EVENT

MAX_BYTES = 64 * 2**20
"""The maximum size of a map, together with all its tilesets, templates and levels."""
MAX_NESTING = 64
"""The maximum depth of XML elements, or of JSON lists and objects, within each other."""
LIMITS = {
    "elements": 3_000_000,  # Those of XML, and the lists and objects of JSON.
    "cells": 16_000_000,
    "tiles": 4_000_000,
    "different tiles": 100_000,
    "objects": 100_000,
    "layers": 10_000,
    "points": 1_000_000,
    "collision shapes": 500_000,
}
"""The maximum count of each thing in one map. `docs/importing.md` lists them."""
MAX_NUMBER = 1e9
TOO_DEEP = f"it is nested more than {MAX_NESTING} deep"
MAX_EXAMPLES = 3
"""The number of things that a hint names."""


class Source:
    """The files of one import. It counts what they hold against the limits, and collects the hints about them."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self._bytes, self._counts = 0, dict.fromkeys(LIMITS, 0)
        self._unsupported: dict[str, dict[str, None]] = {}
        self._missing: dict[str, dict[str, None]] = {}

    def count(self, things: str, more: int = 1) -> None:
        """Count things that are about to be made. Raise ValueError if they are too many."""
        self._counts[things] += more
        if self._counts[things] > LIMITS[things]:
            raise ValueError(f"the file has more than {LIMITS[things]:,} {things}, which is the most; split it up")

    def note_unsupported(self, message: str, example: str) -> None:
        """Note that something is not imported. Those with the same `message` are listed together, at its `{}`."""
        self._unsupported.setdefault(message, {})[example] = None

    def note_missing(self, message: str, example: str) -> None:
        """Note, in the same way, that a picture cannot be drawn."""
        self._missing.setdefault(message, {})[example] = None

    def give_hints(self) -> None:
        for message, examples in self._unsupported.items():
            warn(self._worded(message, list(examples)), "unsupported_import")
        for message, examples in self._missing.items():
            warn(self._worded(message, list(examples)), "missing_picture")

    def _worded(self, message: str, examples: list[str]) -> str:
        more = f" and {len(examples) - MAX_EXAMPLES} more" * (len(examples) > MAX_EXAMPLES)
        return f"{self.file.name}: {message.replace('{}', ', '.join(examples[:MAX_EXAMPLES]) + more)}"

    def read(self, file: Path) -> Any:
        """Return the root element of an XML file, or the value in a JSON file. Either may be compressed with gzip."""
        sys.audit(SPRITE_EVENT, file)  # A scene watches even a missing file.
        if not file.is_file():  # Reading a device or a pipe might never end.
            raise ValueError(f"there is no file {file}")
        with file.open("rb") as stream:
            contents = stream.read(min(file.stat().st_size, MAX_BYTES) + 1)
        if contents.startswith(b"\x1f\x8b"):
            contents = inflated(contents, "gzip", MAX_BYTES)
        self._bytes += len(contents)
        if self._bytes > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES >> 20} MB, which is the most for a level; split it up")
        text = _decoded(contents).lstrip()
        if not text:
            raise ValueError("it is empty")
        is_xml = text.startswith("<")
        self.count("elements", text.count("<") - text.count("</") if is_xml else text.count("{") + text.count("["))
        return _parse_xml(text) if is_xml else _parse_json(text)


def _decoded(contents: bytes) -> str:
    declared = re.match(rb"""\s*<\?xml[^>]{1,99}encoding\s*=\s*["'](?!(?i:utf))([\w.-]+)""", contents)
    encoding = declared[1].decode() if declared else encoding_of(contents)
    try:
        return contents.decode(encoding)
    except (UnicodeError, LookupError):
        raise ValueError(f"it is not {encoding.upper()} text; save it as UTF-8") from None


def _parse_xml(text: str) -> Element:
    """Parse XML. A name in a namespace becomes the namespace, a space, and the local name."""
    parser, builder, depth = expat.ParserCreate(namespace_separator=" "), TreeBuilder(), 0
    references = text.count("&")

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > MAX_NESTING:
            raise ValueError(TOO_DEEP)
        builder.start(tag, attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def declare_entity(name: str, is_parameter: bool, value: str | None, *_: Any) -> None:
        # Illustrator names its namespaces and styles by plain entities, so those are allowed.
        if is_parameter or value is None or "&" in value or "<" in value or len(value) * references > MAX_BYTES:
            raise ValueError(f'its XML entity "{name}" is not short, plain text; save it without entities')

    def declare_attribute(element: str, name: str, kind: Any, default: str | None, *_: Any) -> None:
        if default and len(default) * text.count("<") > MAX_BYTES:
            raise ValueError(f'the default of its XML attribute "{name}" is too long; save it without a DOCTYPE')

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, builder.data
    parser.EntityDeclHandler, parser.AttlistDeclHandler = declare_entity, declare_attribute
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        place = f"line {error.lineno}, column {error.offset + 1}"
        raise ValueError(f"{place} is not XML: {expat.ErrorString(error.code)}") from None
    return builder.close()


def _parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        cause = "it ends too soon" if error.pos >= len(text.rstrip()) else error.msg.removesuffix(" at").lower()
        raise ValueError(f"line {error.lineno}, column {error.colno} is not JSON: {cause}") from None
    except RecursionError:
        raise ValueError(TOO_DEEP) from None


def inflated(data: bytes, compression: str, max_bytes: int) -> bytes:
    """Decompress data, but no further than is needed to see that the result is longer than `max_bytes`."""
    stream: Any
    if compression == "zstd":
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
        stream, failure = zstd.ZstdDecompressor(), zstd.ZstdError
    elif compression in ("zlib", "gzip"):
        stream, failure = zlib.decompressobj(zlib.MAX_WBITS | 32), zlib.error  # type: ignore[assignment]
    else:
        raise ValueError(f"the compression {reprlib.repr(compression)} is unknown; choose zlib, gzip or Zstandard")
    try:
        result: bytes = stream.decompress(data, max_bytes + 1)
    except failure:
        raise ValueError(f"its {compression} data is damaged") from None
    if len(result) <= max_bytes and not stream.eof:
        raise ValueError(f"its {compression} data ends too soon")
    return result


@contextlib.contextmanager
def inside(place: str) -> Iterator[None]:
    """Turn what a damaged file makes a `with` block raise into a ValueError that names a place in the file."""
    try:
        yield
    except KeyError as error:
        raise ValueError(f"{place}: it lacks {error}") from None
    except (TypeError, AttributeError, IndexError, ArithmeticError) as error:
        raise ValueError(f"{place}: it has a value of the wrong kind ({error})") from None
    except RecursionError:
        raise ValueError(f"{place}: {TOO_DEEP}") from None
    except OSError as error:
        raise ValueError(f"{place}: it cannot be read: {error.strerror}") from None
    except ValueError as error:
        raise ValueError(f"{place}: {error}") from None


def number(name: str, value: Any, low: float = -MAX_NUMBER, high: float = MAX_NUMBER) -> float:
    """Return a number that a file gives as such, or as text."""
    try:
        result = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        result = math.nan
    if not low <= result <= high:
        raise ValueError(f'"{name}" must be a number from {low:g} to {high:g}, got {reprlib.repr(value)}')
    return result


def integer(name: str, value: Any, low: float = -MAX_NUMBER, high: float = MAX_NUMBER) -> int:
    """Return a whole number that a file gives as such, or as text."""
    if not (result := number(name, value, low, high)).is_integer():
        raise ValueError(f'"{name}" must be a whole number, got {reprlib.repr(value)}')
    return int(result)


def integers(values: Any, low: float = -MAX_NUMBER, high: float = MAX_NUMBER) -> Any:
    """Return lists of whole numbers as an array, or None if they are anything else. A script may write 1 as 1.0."""
    try:
        array = np.array(values)
    except ValueError:
        return None
    is_whole = array.dtype.kind in "if" and ((low <= array) & (array <= high)).all() and not (array % 1).any()
    return array.astype(np.int64) if is_whole else None


def text(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError(f'"{name}" must be text, got {reprlib.repr(value)}')
    return value


def listed(node: Any, name: str) -> list[Any]:
    """Return the list under a key of a JSON object, or an empty one if the key is absent."""
    if not isinstance(value := node.get(name, []), list):
        raise ValueError(f'"{name}" must be a list, got {reprlib.repr(value)}')
    return value


def plain(value: Any, depth: int = 0) -> Any:
    """Return the JSON value of a custom property, after checking that it is shallow enough to be copied."""
    if depth > MAX_NESTING:
        raise ValueError(TOO_DEEP)
    for member in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        plain(member, depth + 1)
    return value


def path_in(folder: Path, written: Any) -> Path:
    """Return the path of a file that another file refers to, which may have been written on Windows."""
    return folder / text("a file's name", written).replace("\\", "/").replace("\0", "")


def keys_among(*names: Any) -> tuple[str, ...]:
    """Return some names in order, without those that are empty or repeated."""
    return tuple(dict.fromkeys(text("a name", name) for name in names if name not in (None, "")))
