"""Reading one level of a project of the LDtk editor."""

import itertools
import re
from collections import Counter
from typing import Any

import numpy as np

from sandbox.document.importers.model import (
    Figure,
    Grid,
    Item,
    Layer,
    Map,
    Pair,
    Part,
    Picture,
    Place,
    Stamp,
    transform,
)
from sandbox.document.importers.reading import (
    Source,
    inside,
    integer,
    integers,
    keys_among,
    listed,
    number,
    path_in,
    plain,
    text,
)

Node = dict[str, Any]
Box = tuple[float, float, float, float]
"""A rectangle, as its left, top, width and height."""

MAX_REPEATS = 4096
"""The maximum number of copies of its tile that an entity shows. One that needs more has its tile stretched."""


def read_ldtk(source: Source, project: Any, name: str | None) -> Map:
    """Return the level that has a name, or else the first. Any name may start with that of its world and a slash."""
    if not isinstance(project, dict) or "defs" not in project:
        is_level = isinstance(project, dict) and "layerInstances" in project
        raise ValueError(
            "it is one level; give its .ldtk project, and name=" if is_level else "it is not an LDtk project"
        )
    version = text("jsonVersion", project["jsonVersion"])
    if [int(part) for part in re.findall(r"\d{1,9}", version)[:2]] < [1, 0]:
        raise ValueError(f"it was saved by LDtk {version}; open it in LDtk 1.0 or newer, and save it again")
    level = _chosen_level(project, name)
    with inside(f'the level "{level["identifier"]}"'):
        if level["layerInstances"] is None:
            file = path_in(source.file.parent, level["externalRelPath"])
            with inside(file.name):
                if (level := source.read(file))["layerInstances"] is None:
                    raise ValueError("it has no layers")
        return _Reader(source, project).map_of(level)


def _chosen_level(project: Node, name: str | None) -> Node:
    levels = [("", level) for level in listed(project, "levels")]
    levels += [(world["identifier"], level) for world in listed(project, "worlds") for level in listed(world, "levels")]
    if not levels:
        raise ValueError("it has no levels")
    names = [text("identifier", level["identifier"]) for _, level in levels]
    full_names = [f"{world}/{own}" for (world, _), own in zip(levels, names, strict=True)]
    found = [index for index, both in enumerate(zip(names, full_names, strict=True)) if name in both]
    if name is not None and len(found) != 1:
        choices = ", ".join(full_names[index] for index in found) or ", ".join(names)
        raise ValueError(f'it has {len(found) or "no"} levels named "{name}"; choose from {choices}')
    level: Node = levels[found[0] if found else 0][1]
    return level


class _Reader:
    """Reads the levels of one project."""

    def __init__(self, source: Source, project: Node) -> None:
        self._source, self._project = source, project
        self._layers, self._entities, self._tilesets = (
            {node["uid"]: node for node in listed(project["defs"], name)} for name in ("layers", "entities", "tilesets")
        )
        self._sources = {node.get("autoSourceLayerDefUid") for node in self._layers.values()}

    def map_of(self, level: Node) -> Map:
        nodes, layers = listed(level, "layerInstances")[::-1], self._background(level)
        for node in nodes:
            self._source.count("layers")
            with inside(f'the layer "{node["__identifier"]}"'):
                layers.append(self._layer(node))
        sizes = Counter(number("__gridSize", node["__gridSize"]) for node in nodes)
        unit = number("defaultGridSize", self._project["defaultGridSize"], 1)
        unit = unit if unit in sizes or not sizes else sizes.most_common(1)[0][0]
        size = (number("pxWid", level["pxWid"], 0), number("pxHei", level["pxHei"], 0))
        keys = [key for node in self._layers.values() for own in _value_keys(node).values() for key in own]
        keys += [key for node in self._entities.values() for key in (node["identifier"], *listed(node, "tags"))]
        return Map(unit, (0, 0), size, layers, keys_among(*keys), _color(level.get("__bgColor")))

    def _background(self, level: Node) -> list[Layer]:
        """Return a layer that shows the level's background picture, if it has one."""
        if not (level.get("bgRelPath") and (place := level.get("__bgPos"))):
            return []
        left, top, width, height = (number("cropRect", side, 0) for side in place["cropRect"])
        picture = Picture(path_in(self._source.file.parent, level["bgRelPath"]), _whole((left, top, width, height)))
        size = np.multiply(_pair("scale", place["scale"]), (width, height))
        x, y = (size / 2 + _pair("topLeftPx", place["topLeftPx"])).tolist()
        stamps = [Stamp((picture,), transform(scale=size))]
        if level.get("bgPos") == "Repeat" and size.min() > 0:
            whole = (number("pxWid", level["pxWid"]), number("pxHei", level["pxHei"]))
            stamps, (x, y) = _repeated(picture, (0, 0, *whole)), (0, 0)
        return [Layer(items=[Item("the background", Part(stamps=stamps), (x, y))])]

    def _layer(self, node: Node) -> Layer:
        name, size = text("__identifier", node["__identifier"]), integer("__gridSize", node["__gridSize"], 1)
        corner = _pair("the offset", [node["__pxTotalOffsetX"], node["__pxTotalOffsetY"]])
        definition, opacity = self._layers[node["layerDefUid"]], number("__opacity", node["__opacity"], 0, 1)
        layer = Layer(name, keys_among(name), is_visible=bool(node.get("visible", True)), tint=(1, 1, 1, opacity))
        if definition.get("parallaxFactorX") or definition.get("parallaxFactorY"):
            self._source.note_unsupported(
                "LDtk's parallax is not imported ({}); draw such art with canvas.image", f'the layer "{name}"'
            )
        if (kind := node["__type"]) == "Entities":
            self._source.count("objects", len(entities := listed(node, "entityInstances")))
            layer.items, layer.holds_objects = [self._item(entity, size, corner) for entity in entities], True
        elif kind in ("IntGrid", "Tiles", "AutoLayer"):
            layer.grid = layer.tiles = self._tiles(node, size, corner)
            if kind == "IntGrid":
                layer.is_collision_only = bool(layer.tiles.parts) or node["layerDefUid"] in self._sources
                layer.grid = self._values(node, definition, size, corner)
        else:
            raise ValueError(f"its type {kind!r} is unknown")
        return layer

    def _values(self, node: Node, definition: Node, size: int, corner: Pair) -> Grid:
        """Return the cells of an IntGrid layer."""
        columns, rows = (integer(name, node[name], 0) for name in ("__cWid", "__cHei"))
        self._source.count("cells", columns * rows)
        values = _integers("intGridCsv", node["intGridCsv"], (columns * rows,))
        self._source.count("tiles", len(used := np.flatnonzero(values)))
        distinct, indices = np.unique(values[used], return_inverse=True)
        self._source.count("different tiles", len(distinct))
        keys, square = _value_keys(definition), [Figure("box", (size, size))]
        colors = {one["value"]: _color(one["color"]) for one in listed(definition, "intGridValues")}
        parts = [
            Part(keys.get(value, (f"{node['__identifier']}:{value}",)), figures=square, color=colors.get(value))
            for value in distinct.tolist()
        ]
        return Grid((size, size), corner, np.column_stack(np.divmod(used, max(columns, 1))[::-1]), indices, parts)

    def _tiles(self, node: Node, size: int, corner: Pair) -> Grid:
        """Return the tiles of a layer, whether they were placed by hand or by rules."""
        self._source.count("tiles", len(tiles := listed(node, "gridTiles") + listed(node, "autoLayerTiles")))
        places = _integers("px", [tile["px"] for tile in tiles], (len(tiles), 2))
        numbers: dict[tuple[Any, ...], int] = {}
        indices = [numbers.setdefault((*tile["src"], tile["f"], tile.get("a", 1)), len(numbers)) for tile in tiles]
        self._source.count("different tiles", len(numbers))
        parts = [self._tile(node, size, *look) for look in numbers]
        cells = (places + size // 2) // size
        return Grid((size, size), corner, cells, np.array(indices, np.int64), parts, places - cells * float(size))

    def _tile(self, node: Node, size: int, left: Any, top: Any, flips: Any, alpha: Any) -> Part:
        part, tileset = Part(figures=[Figure("box", (size, size))]), self._tilesets[node["__tilesetDefUid"]]
        side, flips = integer("tileGridSize", tileset["tileGridSize"], 1), integer("f", flips, 0, 3)
        if picture := self._picture(tileset, (left, top, side, side)):
            shift = (side - size) / 2  # The place of a tile is its top left corner.
            matrix = transform((shift, shift), (-side if flips & 1 else side, -side if flips & 2 else side))
            part.stamps.append(Stamp((picture,), matrix, opacity=number("a", alpha, 0, 1)))
        else:
            message = "LDtk's built-in icons are not in the project, so they are not drawn ({}); use your own tileset"
            self._source.note_missing(message, f'the layer "{node["__identifier"]}"')
        return part

    def _picture(self, tileset: Node, region: Any) -> Picture | None:
        if not tileset.get("relPath"):
            return None
        return Picture(path_in(self._source.file.parent, tileset["relPath"]), _whole(region))

    def _item(self, node: Node, cell: int, corner: Pair) -> Item:
        name, definition = text("__identifier", node["__identifier"]), self._entities[node["defUid"]]
        with inside(label := f'the entity "{name}"'):
            size = (number("width", node["width"], 0), number("height", node["height"], 0))
            pivot = _pair("__pivot", node["__pivot"])
            x, y = (np.add(_pair("px", node["px"]), corner) + np.subtract(0.5, pivot) * size).tolist()
            fields = listed(node, "fieldInstances")
            part = Part(
                keys_among(name, *listed(node, "__tags")),
                {text("a field", one["__identifier"]): _field(plain(one["__value"]), cell, corner) for one in fields},
                [Figure("ellipse" if definition.get("renderMode") == "Ellipse" else "box", size)] * all(size),
                color=_color(node.get("__smartColor") or definition.get("color")),
            )
            if (tile := node.get("__tile")) and all(size):
                picture = self._picture(self._tilesets[tile["tilesetUid"]], [tile[key] for key in "xywh"])
                part.stamps = _entity_stamps(picture, definition, size, pivot) if picture else []
                self._source.count("tiles", len(part.stamps))
            return Item(label, part, (x, y))


def _value_keys(layer: Node) -> dict[int, tuple[str, ...]]:
    """Return the keys of each value of an IntGrid layer: its number, its name, and the name of its group."""
    groups = {group["uid"]: group.get("identifier") for group in listed(layer, "intGridValuesGroups")}
    keys = {}
    for one in sorted(listed(layer, "intGridValues"), key=lambda one: integer("value", one["value"])):
        words = (one["value"], one.get("identifier"), groups.get(one.get("groupUid")))
        keys[one["value"]] = keys_among(*(f"{layer['identifier']}:{word}" for word in words if word))
    return keys


def _field(value: Any, cell: int, corner: Pair) -> Any:
    """Return the value of an entity's field. A point, which LDtk gives as a cell, becomes that cell's centre."""
    if isinstance(value, list):
        return [_field(item, cell, corner) for item in value]
    if isinstance(value, dict) and value.keys() == {"cx", "cy"}:
        return Place(*((np.add(_pair("a point", [value["cx"], value["cy"]]), 0.5)) * cell + corner).tolist())
    return value


def _entity_stamps(picture: Picture, definition: Node, size: Pair, pivot: Pair) -> list[Stamp]:
    """Return the stamps that show an entity's tile, fitted to the entity as LDtk does it."""
    assert picture.region
    (left, top, *own), mode, (width, height) = picture.region, definition.get("tileRenderMode"), size
    if mode == "Repeat":
        return _repeated(picture, (-width / 2, -height / 2, width, height))
    if mode == "NineSlice" and len(borders := listed(definition, "nineSliceBorders")) == 4:
        up, right, down, inset = (integer("nineSliceBorders", border, 0) for border in borders)
        columns = _slices(left, own[0], inset, right, width)
        return [
            stamp
            for (x, w, at_x, wide), (y, h, at_y, tall) in itertools.product(
                columns, _slices(top, own[1], up, down, height)
            )
            for stamp in _repeated(picture._replace(region=(x, y, w, h)), (at_x, at_y, wide, tall))
        ]
    ratios = np.divide(size, own)
    scale = {"Stretch": ratios, "FitInside": ratios.min(), "Cover": ratios.max()}.get(str(mode), 1.0)
    shown = np.array(own) if mode == "FullSizeUncropped" else np.minimum(own, np.divide(size, scale))
    crop = (np.add((left, top), (own - shown) * pivot), np.maximum(shown, 1))
    matrix = transform(np.subtract(pivot, 0.5) * (size - shown * scale), shown * scale)
    return [Stamp((picture._replace(region=_whole(np.concatenate(crop))),), matrix)]


def _slices(start: int, length: int, first: int, last: int, size: float) -> list[tuple[int, int, float, float]]:
    """Return the three slices of a tile along one axis: the start and length in the tile, and those in the entity."""
    middle = (start + first, length - first - last, first - size / 2, size - first - last)
    slices = [(start, first, -size / 2, first), middle, (start + length - last, last, size / 2 - last, last)]
    return [one for one in slices if one[1] > 0 and one[3] > 0]


def _repeated(picture: Picture, box: Box) -> list[Stamp]:
    """Return the stamps that fill a rectangle with copies of a picture, from its top left corner."""
    assert picture.region
    (left, top, across, down), (x, y, width, height) = picture.region, box
    if (width / across + 1) * (height / down + 1) > MAX_REPEATS:
        return [Stamp((picture,), transform((x + width / 2, y + height / 2), (width, height)))]
    stamps = []
    for u, v in itertools.product(range(0, int(width), across), range(0, int(height), down)):
        w, h = min(across, int(width) - u), min(down, int(height) - v)
        stamps.append(
            Stamp((picture._replace(region=(left, top, w, h)),), transform((x + u + w / 2, y + v + h / 2), (w, h)))
        )
    return stamps


def _whole(region: Any) -> tuple[int, int, int, int]:
    left, top, width, height = (round(number("a tile's rectangle", side, 0)) for side in region)
    return left, top, max(width, 1), max(height, 1)


def _pair(name: str, value: Any) -> Pair:
    if not isinstance(value, list) or len(value) != 2:
        raise ValueError(f'"{name}" must be two numbers')
    return number(name, value[0]), number(name, value[1])


def _integers(name: str, values: Any, shape: tuple[int, ...]) -> Any:
    array = integers(values) if values else np.zeros((0, *shape[1:]), np.int64)
    if array is None or array.shape != shape:
        raise ValueError(f'"{name}" must be {shape[-1]:,} whole numbers')
    return array


def _color(value: Any) -> str | None:
    if value is not None and not re.fullmatch("#[0-9a-fA-F]{6}", text("a colour", value)):
        raise ValueError(f"{value[:30]!r} is not a colour")
    return value and value.lower()  # type: ignore[no-any-return]
