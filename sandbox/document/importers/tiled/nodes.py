"""Preparing the parts of a Tiled file for pytiled-parser, and reading the parts that it would misread.

The library is given one layer, object or tileset at a time, in Tiled's JSON form and with checked values. It opens no
files and decodes no tile data, because it has no limits on either. It also loses capsules, and properties of a class.
"""

import base64
import binascii
import contextlib
import reprlib
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from sandbox.document.importers.model import Integers
from sandbox.document.importers.reading import Source, inflated, inside, integer, integers, listed, number, plain, text
from sandbox.document.schema import Options

Node = dict[str, Any]
"""A map, a layer, an object, a tileset or a tile, with the keys of Tiled's JSON format."""

LAYER_TYPES = {"layer": "tilelayer", "objectgroup": "objectgroup", "imagelayer": "imagelayer", "group": "group"}
SHAPE_KEYS = ("ellipse", "point", "capsule", "text", "polygon", "polyline")
MAX_GID = 2**32 - 1
TOO_OLD = "it was saved by a Tiled older than 1.2; open it in a newer Tiled, and save it again"


def _flag(name: str, value: Any) -> bool:
    if value not in (0, 1, "0", "1", "false", "true"):
        raise ValueError(f'"{name}" must be true or false, got {reprlib.repr(value)}')
    return value in (1, "1", "true")


_CHECKS: dict[str, Any] = {
    **dict.fromkeys(("x", "y", "width", "height", "rotation", "offsetx", "offsety", "parallaxx", "parallaxy"), number),
    **dict.fromkeys(("parallaxoriginx", "parallaxoriginy"), number),
    **dict.fromkeys(("id", "tileid", "firstgid", "columns", "tilecount", "duration"), integer),
    **dict.fromkeys(("margin", "spacing", "imagewidth", "imageheight"), lambda name, value: integer(name, value, 0)),
    **dict.fromkeys(("tilewidth", "tileheight"), lambda name, value: integer(name, value, 0)),
    **dict.fromkeys(("visible", "infinite", "repeatx", "repeaty"), _flag),
    **dict.fromkeys(("name", "type", "class", "image", "mode", "objectalignment", "fillmode", "tilerendersize"), text),
    **dict.fromkeys(("color", "tintcolor", "transparentcolor", "backgroundcolor", "draworder", "renderorder"), text),
    "opacity": lambda name, value: min(number(name, value, 0), 1.0),
    "gid": lambda name, value: integer(name, value, 0, MAX_GID),
}


def values_of(node: Node) -> Any:
    """Return those values of a node that are single numbers, flags or words, each checked and converted."""
    return {name: _CHECKS[name](name, value) for name, value in node.items() if name in _CHECKS and value != ""}


def as_node(root: Any, kind: str) -> Node:
    """Return the contents of an XML or a JSON file in the JSON form. `kind` is "map", "tileset" or "template"."""
    found = root.tag if isinstance(root, Element) else root.get("type", kind) if isinstance(root, dict) else None
    if found != kind:
        advice = "; give the map that uses it" if kind == "map" and found in ("tileset", "template", "world") else ""
        raise ValueError(f"it is not a Tiled {kind}{f', but a {found}' if advice else ''}{advice}")
    return _from_xml(root) if isinstance(root, Element) else root


def _from_xml(element: Element) -> Node:
    node: Node = dict(element.attrib)
    for child in element:
        if child.tag == "properties":
            node["properties"] = [_property_from_xml(one) for one in child.findall("property")]
        elif child.tag == "image":
            names = {"image": "source", "imagewidth": "width", "imageheight": "height", "transparentcolor": "trans"}
            node |= {key: child.get(name, "") for key, name in names.items()}
            node["image"] = node["image"] or "(embedded)" * len(child)
        elif child.tag == "data":
            chunks = [chunk.attrib | {"data": _data_from_xml(chunk, child)} for chunk in child.findall("chunk")]
            node |= {name: child.get(name, "") for name in ("encoding", "compression")}
            node |= {"chunks": chunks} if chunks else {"data": _data_from_xml(child, child)}
        elif child.tag in ("polygon", "polyline"):
            pairs = (pair.partition(",") for pair in child.get("points", "").split())
            node[child.tag] = [{"x": x, "y": y} for x, _, y in pairs]
        elif child.tag in SHAPE_KEYS:
            node[child.tag] = True
        elif child.tag == "animation":
            node["animation"] = [frame.attrib for frame in child]
        elif child.tag == "tileoffset" or element.tag in ("tile", "template"):
            node[child.tag] = _from_xml(child)
        elif child.tag in LAYER_TYPES:
            node.setdefault("layers", []).append(_from_xml(child) | {"type": LAYER_TYPES[child.tag]})
        elif child.tag in ("tileset", "object", "tile"):
            node.setdefault(f"{child.tag}s", []).append(_from_xml(child))
    return node


def _data_from_xml(element: Element, data: Element) -> str:
    return element.text or "" if data.get("encoding") else ",".join(tile.get("gid", "0") for tile in element)


def _property_from_xml(element: Element) -> Node:
    kind = element.get("type", "string")
    value: Any = element.get("value", element.text or "")
    if kind == "class":
        value = properties_of(_from_xml(element))
    elif kind == "list":
        value = [_property_from_xml(item) for item in element.findall("item")]
    return {"name": element.get("name", ""), "type": kind, "value": value}


def properties_of(node: Node) -> Options:
    """Return the custom properties of a node. A colour becomes "#rrggbb" or "#rrggbbaa"."""
    if isinstance(old := node.get("properties"), dict):  # This is the form before Tiled 1.2.
        return dict(plain(old))
    properties = {}
    for given in listed(node, "properties"):
        with inside(f'the property "{(name := text("name", given["name"]))}"'):
            properties[name] = _property_value(plain(given))
    return properties


def _property_value(given: Node) -> Any:
    kind, value = given.get("type"), given["value"]
    if kind in ("int", "object", "float"):
        amount = number("value", value, -1e308, 1e308)
        return amount if kind == "float" else round(amount)
    if kind == "list":
        return [_property_value(item) for item in value]
    return _flag("value", value) if kind == "bool" else color_of(value) if kind == "color" else value


def color_of(written: str | None) -> str | None:
    """Return one of Tiled's colours, which have their alpha first, in our form."""
    if not (digits := (written or "").removeprefix("#").lower()):
        return None
    if len(digits) not in (6, 8) or digits.strip("0123456789abcdef"):
        raise ValueError(f"{reprlib.repr(written)} is not a colour")
    return f"#{digits[-6:]}{digits[:-6].removeprefix('ff')}"


def tiles_of(layer: Node, source: Source, is_infinite: bool) -> tuple[Integers, Integers]:
    """Return the column and row of each cell of a tile layer that is not empty, and its global id with its flags."""
    cells, gids = [np.zeros((0, 2), np.int64)], [np.zeros(0, np.int64)]
    for (left, top, columns, rows), data in _chunks_of(layer, is_infinite):
        source.count("cells", columns * rows)
        found = _decoded(data, layer, columns * rows)
        source.count("tiles", int(np.count_nonzero(found)))
        row, column = np.divmod(used := np.flatnonzero(found & MAX_GID >> 4), max(columns, 1))
        cells.append(np.column_stack([column + left, row + top]))
        gids.append(found[used].astype(np.int64))
    return np.concatenate(cells), np.concatenate(gids)


def _chunks_of(layer: Node, is_infinite: bool) -> Iterator[tuple[list[int], Any]]:
    is_empty = is_infinite and not str(layer.get("data", "")[:99]).strip()  # Such a layer has a size, but no chunks.
    for chunk in listed(layer, "chunks") if "chunks" in layer or is_empty else [layer]:
        place = [integer(name, chunk.get(name, 0)) for name in ("x", "y")]
        yield place + [integer(name, chunk[name], 0) for name in ("width", "height")], chunk["data"]


def _decoded(data: Any, layer: Node, count: int) -> Any:
    """Return the `count` global ids in the data of a layer or a chunk."""
    if (encoding := layer.get("encoding") or "csv") == "base64":
        try:
            packed = base64.b64decode("".join(text("data", data).split()), validate=True)
        except binascii.Error:
            raise ValueError("its base64 data is damaged") from None
        packed = inflated(packed, layer["compression"], 4 * count) if layer.get("compression") else packed
        gids: Any = np.frombuffer(packed[: len(packed) // 4 * 4], "<u4")
        found = (len(packed) + 3) // 4 if len(packed) > 4 * count else len(gids)
    elif encoding == "csv":
        gids = _whole_numbers(data)
        found = len(gids)
    else:
        raise ValueError(f"the encoding {reprlib.repr(encoding)} is unknown; choose CSV or Base64")
    if found != count:
        raise ValueError(f"its size is {count:,} cells, but its data has {'more' if found > count else f'{found:,}'}")
    return gids


def _whole_numbers(data: Any) -> Any:
    if isinstance(data, str):
        with contextlib.suppress(ValueError):
            line = "".join(data.split()).removesuffix(",")
            data = np.loadtxt([line], np.int64, None, ",", ndmin=1) if line else []
    if isinstance(data, str) or (gids := integers(data, 0, MAX_GID)) is None or gids.ndim != 1:
        raise ValueError("its data must be whole numbers, from 0 up, with commas between them")
    return gids
