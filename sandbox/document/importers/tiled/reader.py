"""Reading a map of the Tiled editor, from its XML or its JSON form."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from pytiled_parser.parsers.json.layer import parse as parse_layer

from sandbox.document.importers.model import Grid, Item, Layer, Map, Pair, Part, Picture, Stamp, transform
from sandbox.document.importers.reading import MAX_NESTING, TOO_DEEP, Source, inside, keys_among, listed, path_in
from sandbox.document.importers.tiled.nodes import (
    LAYER_TYPES,
    Node,
    as_node,
    color_of,
    properties_of,
    tiles_of,
    values_of,
)
from sandbox.document.importers.tiled.objects import Library, tile_in
from sandbox.physics.geometry.pictures import image_in

LAYER_DEFAULTS = {"name": "", "opacity": 1, "visible": True, "offsetx": 0, "offsety": 0, "width": 0, "height": 0}
OBJECT_COLOR = "#a0a0a4"
"""The colour in which Tiled outlines objects, unless their layer has another."""


def read_tiled(source: Source, root: Any) -> Map:
    """Return the map whose file holds `root`."""
    node = as_node(root, "map")
    if (orientation := node["orientation"]) != "orthogonal":
        raise ValueError(f"the map is {orientation}, and only orthogonal maps can be imported; make it as one of those")
    values, reader = values_of(node), _Reader(source, node)
    layers = list(reader.layers_in(node, Layer(), (0.0, 0.0), 0))
    low, high = (0.0, 0.0), (values["width"] * reader.cell[0], values["height"] * reader.cell[1])
    if reader.is_infinite:
        low, high = _used_region(layers, reader.cell)
    classes = keys_among(*(key for tileset in reader.tilesets.values() for key in tileset.classes))
    origin = (values.get("parallaxoriginx", 0), values.get("parallaxoriginy", 0))
    return Map(reader.cell[0], low, high, layers, classes, color_of(values.get("backgroundcolor")), origin)


def _used_region(layers: list[Layer], cell: Pair) -> tuple[Pair, Pair]:
    """Return the corners of the cells that have tiles. If none has, return those of the cells that have objects."""
    tiles = np.concatenate([np.zeros((0, 2)), *(layer.grid.cells for layer in layers if layer.grid)])
    objects = [item.center for layer in layers if layer.holds_objects for item in layer.items]
    cells = tiles if len(tiles) else np.floor(np.divide(objects or [(0, 0)], cell))
    (left, top), (right, bottom) = (cells.min(axis=0) * cell).tolist(), ((cells.max(axis=0) + 1) * cell).tolist()
    return (left, top), (right, bottom)


class _Reader:
    """Reads the layers of one map."""

    def __init__(self, source: Source, node: Node) -> None:
        values = values_of(node)
        self.cell: Pair = (values["tilewidth"], values["tileheight"])
        if not all(self.cell) or min(values["width"], values["height"]) < 0:
            raise ValueError("the map or its cells have no size")
        self.is_infinite, self._order = values.get("infinite", False), values.get("renderorder", "right-down")
        self._source, self._library, self._folder = source, Library(source), source.file.parent
        self.tilesets = self._library.tilesets_in(listed(node, "tilesets"), self._folder)
        self._parts: dict[int, Part] = {}

    def layers_in(self, group: Node, parent: Layer, offset: Pair, depth: int) -> Iterator[Layer]:
        """Yield the layers of a map or a group, from back to front. `parent` holds what they inherit."""
        if depth > MAX_NESTING:
            raise ValueError(TOO_DEEP)
        for node in listed(group, "layers"):
            self._source.count("layers")
            with inside(f'the layer "{node.get("name", "")}"'):
                if (kind := node["type"]) not in LAYER_TYPES.values():
                    raise ValueError(f"its type {kind!r} is unknown")
                layer, shift = self._common(node, parent)
                corner = (offset[0] + shift[0], offset[1] + shift[1])
                if kind == "tilelayer":
                    layer.grid = layer.tiles = self._grid(node, corner)
                elif kind == "objectgroup":
                    layer.items, layer.holds_objects = self._items(node, corner), True
                    layer.color = color_of(node.get("color")) or OBJECT_COLOR
                elif kind == "imagelayer" and node.get("image"):
                    self._add_image(layer, values_of(node), corner)
            yield layer
            if kind == "group":
                yield from self.layers_in(node, layer, corner, depth + 1)

    def _common(self, node: Node, parent: Layer) -> tuple[Layer, Pair]:
        """Return a layer without its contents, and its own offset."""
        values = LAYER_DEFAULTS | values_of(node)
        parsed = parse_layer(values | {"type": "group", "layers": []}, "")
        if values.get("mode", "normal") != "normal":
            self._source.note_unsupported(
                "blend modes are not imported ({}); use the layer's opacity or tint", f'the layer "{parsed.name}"'
            )
        tint = np.divide(parsed.tint_color or (255,) * 4, 255) * (1, 1, 1, parsed.opacity) * parent.tint
        return Layer(
            parsed.name,
            keys_among(parsed.name, parsed.class_, *parent.keys),
            parent.properties | properties_of(node),
            is_visible=parent.is_visible and parsed.visible,
            tint=tuple(tint.tolist()),
            parallax=(parent.parallax[0] * parsed.parallax_factor.x, parent.parallax[1] * parsed.parallax_factor.y),
        ), parsed.offset

    def _grid(self, node: Node, corner: Pair) -> Grid:
        cells, gids = tiles_of(node, self._source, self.is_infinite)
        if "chunks" in node or self._order != "right-down":
            across, down = (-1 if word in self._order else 1 for word in ("left", "up"))
            order = np.lexsort((across * cells[:, 0], down * cells[:, 1]))
            cells, gids = cells[order], gids[order]
        distinct = np.unique(gids)
        new = [gid for gid in distinct.tolist() if gid not in self._parts]
        self._source.count("different tiles", len(new))
        for gid in new:
            tileset, id = tile_in(self.tilesets, gid)
            self._parts[gid] = tileset.in_cell(id, self.cell)
        parts = [self._parts[gid] for gid in distinct.tolist()]
        return Grid(self.cell, corner, cells, distinct.searchsorted(gids), parts)

    def _items(self, node: Node, corner: Pair) -> list[Item]:
        nodes = listed(node, "objects")
        items = [self._library.item_of(one, self._folder, self.tilesets) for one in nodes]
        is_top_down = node.get("draworder", "topdown") == "topdown"
        for item, one in zip(items, nodes, strict=True):
            item.depth = float(one.get("y") or 0) if is_top_down else 0.0
        return [replace(item, center=(item.center[0] + corner[0], item.center[1] + corner[1])) for item in items]

    def _add_image(self, layer: Layer, values: Node, corner: Pair) -> None:
        file, clear = path_in(self._folder, values["image"]), color_of(values.get("transparentcolor"))
        try:
            height, width, _ = image_in(file).pixels.shape if file.is_file() else (1, 1, 4)
        except ValueError:  # The hint comes when the picture is needed.
            height = width = 1
        picture = Picture(file, None, tuple(bytes.fromhex(clear[1:7])) if clear else None)
        center = (corner[0] + values.get("x", 0) + width / 2, corner[1] + values.get("y", 0) + height / 2)
        layer.items = [Item(layer.name, Part(stamps=[Stamp((picture,), transform(scale=(width, height)))]), center)]
        layer.period = (width * values.get("repeatx", False), height * values.get("repeaty", False))
