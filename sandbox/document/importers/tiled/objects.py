"""The objects of Tiled, and the tilesets whose tiles have objects as their collision shapes."""

import math
import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely
from pytiled_parser.parsers.json.tiled_object import parse as parse_object
from pytiled_parser.parsers.json.tileset import parse as parse_tileset
from pytiled_parser.tiled_object import Ellipse, Polygon, Polyline
from pytiled_parser.tileset import Tile

from sandbox.document.importers.figures import filled
from sandbox.document.importers.model import Figure, Item, Matrix, Pair, Part, Picture, Stamp, applied, transform
from sandbox.document.importers.reading import Source, inside, keys_among, listed, number, path_in
from sandbox.document.importers.tiled.nodes import SHAPE_KEYS, TOO_OLD, Node, as_node, properties_of, values_of
from sandbox.physics.geometry.pictures import image_in

HORIZONTAL, VERTICAL, DIAGONAL = 1 << 31, 1 << 30, 1 << 29
"""The flags of a global id, each of which flips the tile."""
ID_BITS = (1 << 28) - 1
SWAP_AXES = np.array([(0, 1, 0), (1, 0, 0), (0, 0, 1)], float)
OBJECT_DEFAULTS = {"id": 0, "x": 0, "y": 0, "width": 0, "height": 0, "rotation": 0, "visible": True, "name": ""}
TILESET_DEFAULTS = {"name": "", "tilecount": 0, "columns": 0, "margin": 0, "spacing": 0}


class Template(NamedTuple):
    """An object from which others take the values that they lack. Its global id refers to a tileset of its own."""

    node: Node
    tilesets: "dict[int, Tileset]"


class Tileset:
    """The tiles of one tileset. `folder` is where its pictures are looked for."""

    def __init__(self, node: Node, folder: Path, library: "Library") -> None:
        if "tileproperties" in node or isinstance(node.get("tiles"), dict):
            raise ValueError(TOO_OLD)
        self._folder, self._library = folder, library
        self._nodes = {values_of(tile)["id"]: tile for tile in listed(node, "tiles")}
        tiles = [values_of(t) | {"animation": [*map(values_of, listed(t, "animation"))]} for t in self._nodes.values()]
        offset = {"x": 0, "y": 0} | values_of(node.get("tileoffset", {}))
        self._set = parse_tileset(TILESET_DEFAULTS | values_of(node) | {"tiles": tiles, "tileoffset": offset}, 1, "")
        self._tiles = self._set.tiles or {}
        self.classes = keys_among(*(tile.class_ for tile in self._tiles.values()))
        self._columns = self._count_columns() if self._set.image else 0

    def _count_columns(self) -> int:
        """Return the number of columns of the picture. Tiled counts them anew, as the picture may have been widened."""
        tiles, file = self._set, path_in(self._folder, str(self._set.image))
        if not (tiles.tile_width and tiles.tile_height):
            raise ValueError("its tiles have no size")
        try:
            width = image_in(file).pixels.shape[1] if file.is_file() else tiles.image_width
        except ValueError:  # The hint comes when the picture is needed.
            width = tiles.image_width
        counted = ((width or 0) - tiles.margin + tiles.spacing) // (tiles.tile_width + tiles.spacing)
        return max(counted if width else tiles.columns, 1)

    @property
    def anchor(self) -> Pair:
        """The point of a tile object that its position refers to, as fractions of its size from its top left."""
        word = "bottomleft" if self._set.alignment in (None, "unspecified") else str(self._set.alignment)
        return 0.5 + 0.5 * (("right" in word) - ("left" in word)), 0.5 + 0.5 * (("bottom" in word) - ("top" in word))

    def size_of(self, id: int) -> Pair:
        """Return the width and height of a tile's picture."""
        tiles = self._set
        if tiles.image:
            return tiles.tile_width, tiles.tile_height
        if id not in self._tiles:
            raise ValueError(f'the tileset "{tiles.name}" has no tile {id}; remove or replace that tile in Tiled')
        tile = self._tiles[id]
        if (
            not (tile.width and tile.height)
            and tile.image
            and (file := path_in(self._folder, str(tile.image))).is_file()
        ):
            return image_in(file).pixels.shape[1::-1]
        return tile.width or tiles.tile_width or 1, tile.height or tiles.tile_height or 1

    def in_cell(self, gid: int, cell: Pair) -> Part:
        """Return a tile of a tile layer. `gid` is its id in this tileset, with its flags.

        A tile that is larger than the cell stands on the cell's bottom left corner.
        """
        size = cell if self._set.tile_render_size == "grid" else self.size_of(gid & ID_BITS)
        width, height = size[::-1] if gid & DIAGONAL else size
        return self.fitted(gid, (width, height), ((width - cell[0]) / 2, (cell[1] - height) / 2), size, cell)

    def fitted(self, gid: int, box: Pair, center: Pair, size: Pair, plain_size: Pair | None = None) -> Part:
        """Return a tile that is scaled to `size`, flipped, and then fills a `box` about `center`.

        A tile with no collision shapes gets a box of `plain_size`, which defaults to that of its picture.
        """
        id, flips = gid & ID_BITS, (-1 if gid & HORIZONTAL else 1, -1 if gid & VERTICAL else 1)
        own, tile, node = np.array(self.size_of(id), float), self._tiles.get(id, Tile(id=id)), self._nodes.get(id, {})
        scale = size / own
        if self._set.fill_mode == "preserve-aspect-fit":
            box, scale = tuple(np.multiply(box, scale.min() / scale[:: -1 if gid & DIAGONAL else 1])), scale.min()
        place = transform(center + np.multiply(self._set.tile_offset or (0, 0), scale), np.multiply(box, flips))
        square = place @ SWAP_AXES if gid & DIAGONAL else place
        with inside(f'tile {id} of the tileset "{self._set.name}"'):
            figures = self._figures_of(node, square @ transform((-0.5, -0.5), 1 / own))
            is_large = not plain_size or box[0] > plain_size[0] or box[1] > plain_size[1]
            whole = Figure("box", (1, 1), place) if is_large else Figure("box", plain_size)
            part = Part(keys_among(tile.class_), properties_of(node), figures or [whole], is_solid=bool(figures))
            frames = [(frame.tile_id, max(frame.duration, 1) / 1000) for frame in tile.animation or ()] or [(id, 1.0)]
            self._library.source.count("elements", len(frames) + len(part.properties))
            if all(pictures := [self._picture_of(frame) for frame, _ in frames]):
                part.stamps.append(Stamp(tuple(filter(None, pictures)), square, tuple(time for _, time in frames)))
            return part

    def _figures_of(self, tile: Node, matrix: Matrix) -> list[Figure]:
        figures = []
        for node in listed(tile.get("objectgroup", {}), "objects"):
            item = self._library.item_of(node, self._folder, None)
            place = matrix @ transform(item.center, angle=item.angle)
            figures += [one.moved(place)._replace(properties=item.part.properties) for one in item.part.figures]
        return figures

    def _picture_of(self, id: int) -> Picture | None:
        tiles = self._set
        clear = tuple(tiles.transparent_color[:3]) if tiles.transparent_color else None
        if tiles.image:
            (row, column), width, height = divmod(id, self._columns), tiles.tile_width, tiles.tile_height
            left, top = tiles.margin + column * (width + tiles.spacing), tiles.margin + row * (height + tiles.spacing)
            return Picture(path_in(self._folder, str(tiles.image)), (left, top, width, height), clear)
        if not (tile := self._tiles.get(id)) or not tile.image:
            return None
        is_whole = not (tile.x or tile.y) and (tile.width, tile.height) == (
            tile.image_width or 0,
            tile.image_height or 0,
        )
        region: Any = None if is_whole else tuple(map(int, (tile.x, tile.y, tile.width, tile.height)))
        return Picture(path_in(self._folder, str(tile.image)), region, clear)


class Library:
    """Reads objects, with the tilesets and templates that they refer to. Each file is read once."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._tilesets: dict[str, Tileset] = {}
        self._templates: dict[str, Template] = {}

    def tilesets_in(self, nodes: list[Node], folder: Path) -> dict[int, Tileset]:
        """Return the tilesets of a map or a template, by their first global ids."""
        return {values_of(node)["firstgid"]: self._tileset(node, folder) for node in nodes}

    def _tileset(self, node: Node, folder: Path) -> Tileset:
        if "source" not in node:
            with inside(f'the tileset "{node.get("name", "")}"'):
                return Tileset(node, folder, self)
        if str(node["source"]).startswith(":/"):  # Tiled's built-in tiles for automapping rules have no file.
            return Tileset({"tilewidth": 1, "tileheight": 1}, folder, self)
        if (key := os.path.abspath(file := path_in(folder, node["source"]))) not in self._tilesets:
            with inside(f"the tileset {file.name}"):
                self._tilesets[key] = Tileset(as_node(self.source.read(file), "tileset"), file.parent, self)
        return self._tilesets[key]

    def _template(self, file: Path) -> Template:
        if (key := os.path.abspath(file)) not in self._templates:
            with inside(f"the template {file.name}"):
                node = as_node(self.source.read(file), "template")
                tilesets = self.tilesets_in([node["tileset"]] if "tileset" in node else [], file.parent)
                self._templates[key] = Template(node["object"], tilesets)
        return self._templates[key]

    def item_of(self, node: Node, folder: Path, tilesets: dict[int, Tileset] | None) -> Item:
        """Return an object. `tilesets` are those of its map, or None for a collision shape, which cannot be a tile."""
        self.source.count("objects")
        with inside(f'the object "{node["name"]}"' if node.get("name") else f"object {node.get('id', '')}".strip()):
            values, properties, outline = values_of(node), properties_of(node), node
            if "template" in node:
                template = self._template(path_in(folder, node["template"]))
                tilesets = tilesets if "gid" in values or tilesets is None else template.tilesets
                values, properties = values_of(template.node) | values, properties_of(template.node) | properties
                outline = node if any(key in node for key in SHAPE_KEYS) else template.node
            self.source.count("elements", len(properties))
            shape = next((key for key in SHAPE_KEYS if outline.get(key) not in (None, False)), None)
            if shape in ("polygon", "polyline"):
                self.source.count("points", len(listed(outline, shape)))
                values[shape] = [{axis: number(axis, point[axis]) for axis in "xy"} for point in outline[shape]]
            parsed = parse_object(OBJECT_DEFAULTS | values | {"ellipse": shape == "ellipse"}, "")
            label = f'the object "{parsed.name}"' if parsed.name else f"object {parsed.id}"
            if shape == "text":
                self.source.note_unsupported(
                    "text is not imported, and only marks a place ({}); draw it with canvas.text", label
                )
            if values.get("gid") and tilesets is not None:
                part, middle = _tile_object(parsed, tilesets, values.get("opacity", 1.0))
            else:
                part, middle = _shape_object(parsed, shape)
        part.keys = keys_among(parsed.name, *([parsed.class_] if parsed.class_ else part.keys))
        part.properties |= properties
        angle = math.radians(parsed.rotation)
        x, y = applied(transform(parsed.coordinates, angle=angle), middle).tolist()
        return Item(label, part, (x, y), angle, parsed.visible)


def tile_in(tilesets: dict[int, Tileset], gid: int) -> tuple[Tileset, int]:
    """Return the tileset of a global id, and the tile's id in that tileset, with the same flags."""
    if (first := max((first for first in tilesets if first <= gid & ID_BITS), default=None)) is None:
        raise ValueError(f"no tileset has the tile {gid & ID_BITS}")
    return tilesets[first], gid - first


def _tile_object(parsed: Any, tilesets: dict[int, Tileset], opacity: float) -> tuple[Part, Any]:
    """Return the part of a tile object, and its centre in its own frame."""
    tileset, gid = tile_in(tilesets, parsed.gid)
    own = tileset.size_of(gid & ID_BITS)
    size = (parsed.size.width or own[0], parsed.size.height or own[1])
    part = tileset.fitted(gid, size, (0, 0), size)
    part.stamps = [stamp._replace(opacity=opacity) for stamp in part.stamps]
    return part, np.subtract(0.5, tileset.anchor) * size


def _shape_object(parsed: Any, shape: str | None) -> tuple[Part, Any]:
    """Return the part of an object that is no tile, and its centre in its own frame."""
    size, middle = (abs(parsed.size.width), abs(parsed.size.height)), np.divide(parsed.size, 2)
    if isinstance(parsed, Polygon | Polyline):
        points = np.array(parsed.points, float)
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        area = filled([points - middle], "evenodd") if shape == "polygon" else shapely.Polygon()
        line = shapely.LineString(points - middle) if len(points) > 1 else area
        figures = [Figure("line", line) if area.is_empty else Figure("area", area)]
    elif shape in ("point", "text") or not any(size):
        figures = []
    elif not all(size):
        figures = [Figure("line", shapely.LineString([-middle, middle]))]
    else:
        radius = min(size) / 2 if shape == "capsule" else 0.0
        figures = [Figure("ellipse" if isinstance(parsed, Ellipse) else "box", size, radius=radius)]
    return Part(figures=figures, is_solid=bool(figures)), middle
