"""Turning a map into a `Document`, its art, and the places and bodies of each of its keys."""

import contextlib
import functools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sandbox.document import schema
from sandbox.document.frames import with_points
from sandbox.document.importers import merging
from sandbox.document.importers.figures import outline_of, shapes_of
from sandbox.document.importers.legend import Rules
from sandbox.document.importers.looks import Looks, painted_look, plain_look
from sandbox.document.importers.model import Grid, Integers, Item, Layer, Map, Part, applied, transform
from sandbox.document.importers.reading import Source, inside, keys_among
from sandbox.document.schema import Document, Options
from sandbox.physics.base.checks import Floats
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.kit.art import ArtLayer, Look

OUTLINE_ALPHA = "50"
"""The alpha of a static shape that has no picture, in a map that has art. The art under it then still shows."""


@dataclass
class Copy(schema.Shape):
    """A shape that is another one, moved. Building it from that one spares checking and measuring it again."""

    original: schema.Shape
    offset: tuple[float, float]


@dataclass
class Tiles:
    """The art of one layer, while it is collected."""

    looks: list[Look] = field(default_factory=list)
    columns: list[tuple[Any, Any, Any]] = field(default_factory=list)  # Some centres, indices of looks, and owners.

    def add(self, look: Look, center: Any, owner: int = -1) -> None:
        self.columns.append(([center], [len(self.looks)], [owner]))
        self.looks.append(look)

    def finished(self, **options: Any) -> ArtLayer:
        centers, indices, owners = (np.concatenate(column) for column in zip(*self.columns, strict=True))
        return ArtLayer(self.looks, centers, indices.astype(np.int32), owners.astype(np.int32), **options)


def keys_in(map: Map) -> tuple[str, ...]:
    """Return all the keys of a map, each layer's before those of what is in it."""
    keys: list[str] = []
    for layer in map.layers:
        parts = [*(layer.grid.parts if layer.grid else ()), *(item.part for item in layer.items)]
        keys += [*layer.keys[::-1], *(key for part in parts for key in part.keys[::-1])]
    return keys_among(*keys, *map.other_keys)


class Conversion:
    """A map in metres. A body's id is its index in the document."""

    def __init__(self, source: Source, map: Map, legend: Any, tile: float, origin: Vec2) -> None:
        self._source, self._map, self._looks, scale = source, map, Looks(source), tile / map.unit
        self._to_metres = transform(scale=(scale, -scale))
        self._to_world = transform(origin) @ self._to_metres @ transform((-map.low[0], -map.high[1]))
        self.low, self.high = origin, Vec2(*applied(self._to_world, (map.high[0], map.low[1])).tolist())
        keys = keys_in(map)
        self._rules = Rules(legend, dict.fromkeys(keys), source, self._to_world)
        self.document = Document()
        self.points: dict[str, list[Any]] = {key: [] for key in keys}
        """The centres of the cells and objects of each key, as arrays that have a row for each."""
        self.members: dict[str, list[int]] = {key: [] for key in keys}
        """The ids of the bodies of each key."""
        self.art: list[ArtLayer] = []
        self.hidden: list[int] = []
        """The ids of the bodies whose shapes are not drawn."""
        self._plain: list[tuple[schema.Body, Layer, Part, bool]] = []  # The bodies with no picture, and if they show.
        self._bodiless: set[str] = set()  # The keys that asked for a body of something that has no size.
        self._convert()

    def _convert(self) -> None:
        layers = self._map.layers
        last_objects = max(
            (k for k, one in enumerate(layers) if one.holds_objects and one.is_visible), default=len(layers)
        )
        for index, layer in enumerate(layers):
            tiles, first = Tiles(), len(self.document.bodies)
            with inside(f'the layer "{layer.name}"') if layer.name else contextlib.nullcontext():
                self._add_grid(layer, tiles)
                self._add_items(layer, tiles)
            if tiles.columns:
                is_in_front = index > last_objects and any(not one.is_in_front for one in self.art)
                is_in_front = bool(layer.properties.get("in_front", is_in_front))
                self.art.append(tiles.finished(is_in_front=is_in_front, **self._scrolling(layer, first)))
        self._color_plain_bodies()
        if self.art and self._map.background:
            (tiles := Tiles()).add(plain_look(self._map.background, self.high - self.low), (self.low + self.high) / 2)
            self.art.insert(0, tiles.finished(is_backdrop=True))
        for key, entry in (self._rules.entries or {}).items():
            if entry is not None and self.points[key] and not self.members[key] and key in self._bodiless:
                self._source.note_unsupported(
                    'a point makes no body ({}); give it a "shape" in the legend, or else None', f'"{key}"'
                )

    def _scrolling(self, layer: Layer, first_body: int) -> Options:
        """Return the options of a layer's art that make it move with the view."""
        period = tuple(abs(applied(self._to_metres, layer.period)).tolist())
        if layer.parallax != (1, 1) and len(self.document.bodies) > first_body:
            self._source.note_unsupported(
                "a layer that has bodies loses its parallax ({}); put the art in its own", f'the layer "{layer.name}"'
            )
            return {"period": period}
        origin = tuple(applied(self._to_world, self._map.parallax_origin).tolist())
        return {"period": period, "parallax": layer.parallax, "parallax_origin": origin}

    def _color_plain_bodies(self) -> None:
        """Hide the bodies that only serve for collision, if the art is all there. Give the others their colours."""
        has_art = self._looks.is_complete or (self._map.paints_figures and bool(self.art))
        for body, layer, part, is_shown in self._plain:
            is_wall = body.options["kind"] == "static" and not body.options.get("sensor")
            if has_art and not is_shown:
                self.hidden.append(body.id)
            elif color := part.color or (has_art and is_wall and layer.color and layer.color[:7] + OUTLINE_ALPHA):
                body.options.setdefault("color", color)

    def _shapes(self, part: Part, options: Options) -> list[schema.Shape]:
        """Return the shapes of a part's body, about the part's centre."""
        if "shape" in options:
            return [options["shape"]]
        return [
            schema.Shape(shape.type, shape.options | self._rules.shape_options(figure.properties))
            for figure in part.figures
            for shape in shapes_of(figure, self._to_metres)
        ]

    def _add_body(self, name: str | None, options: Options, position: Any, angle: float = 0.0) -> schema.Body:
        options = {option: value for option, value in options.items() if option != "shape"}
        self.document.bodies.append(body := schema.Body(len(self.document.bodies), name, options, position, angle))
        return body

    # Objects

    def _add_items(self, layer: Layer, tiles: Tiles) -> None:
        drawn: list[tuple[Item, int]] = []
        painted: list[tuple[Any, str]] = []
        for item in layer.items:
            with inside(item.label):
                key, options = self._rules.options_of(layer, item.part)
                body = self._add_item(layer, item, key, options)
                if not (layer.is_visible and item.is_visible) or (key in item.part.keys and options is None):
                    continue  # The game puts something of its own in the place of an object that is a marker.
                if item.part.stamps and not (body and body.sprite):
                    drawn.append((item, body.id if body else -1))
                elif self._map.paints_figures and not body and item.part.color:
                    place = self._to_world @ transform(item.center)
                    painted += [(outline_of(figure, place), item.part.color) for figure in item.part.figures]
        for item, owner in sorted(drawn, key=lambda pair: pair[0].depth):
            place = self._to_world @ transform(item.center, angle=item.angle)
            for found in filter(None, (self._looks.of(stamp, place, layer.tint) for stamp in item.part.stamps)):
                tiles.add(*found, owner)
        if painted := [(area, color) for area, color in painted if area.area > 0]:
            tiles.add(*painted_look(*zip(*painted, strict=True)))

    def _add_item(self, layer: Layer, item: Item, key: str | None, options: Options | None) -> schema.Body | None:
        part, center = item.part, applied(self._to_world, item.center)
        keys = keys_among(*part.keys, *layer.keys)
        for one in keys:
            self.points[one].append(center[None])
        if options is None:
            return None
        if not (shapes := self._shapes(part, options)):
            if part.figures:
                self._source.note_unsupported(
                    "what is thinner than 0.2 mm makes no body ({}); enlarge it, or raise tile", item.label
                )
            elif key:
                self._bodiless.add(key)
            return None
        self._source.count("collision shapes", len(shapes))
        body = self._add_body(next(iter(keys), item.label), options, center.tolist(), -item.angle + 0.0)
        body.shapes = shapes
        for one in keys:
            self.members[one].append(body.id)
        is_shown = layer.is_visible and item.is_visible
        if is_shown and part.stamps and all(self._looks.of(one, self._to_metres, layer.tint) for one in part.stamps):
            if options["kind"] != "static" and "sprite" not in options and len(part.stamps) == 1:
                body.sprite = self._looks.sprite_of(part.stamps[0], self._to_metres, layer.tint)
            self.hidden += [] if body.sprite else [body.id]
        else:
            self._plain.append((body, layer, part, is_shown))
        return body

    # Cells

    def _add_grid(self, layer: Layer, tiles: Tiles) -> None:
        if not (grid := layer.grid) or not layer.tiles:
            return
        verdicts = [self._rules.options_of(layer, part) for part in grid.parts]
        centers, codes = applied(self._to_world, grid.centers), merging.codes_of(grid.cells)
        self._add_points(layer, grid, centers)
        first, is_solid = len(self.document.bodies), np.array([options is not None for _, options in verdicts], bool)
        solid = np.flatnonzero(is_solid[grid.indices])
        codes, firsts = np.unique(codes[solid], return_index=True)
        cells, indices = grid.cells[solid[firsts]], grid.indices[solid[firsts]]
        groups = self._add_cell_bodies(layer, grid, verdicts, cells, indices) if len(cells) else codes

        shown, looks = layer.tiles, []
        for part in shown.parts if layer.is_visible else ():
            looks.append(self._looks.of(part.stamps[0], self._to_metres, layer.tint) if part.stamps else None)
        is_drawn = np.array([look is not None for look in looks] or [False] * len(shown.parts), bool)
        has_picture = is_drawn[indices] if shown is grid else np.zeros(len(indices), bool)
        is_plain = np.bincount(groups, ~has_picture) > 0
        for body, cell in zip(self.document.bodies[first:], np.unique(groups, return_index=True)[1], strict=True):
            if is_plain[body.id - first]:
                is_shown = layer.is_visible and not layer.is_collision_only
                self._plain.append((body, layer, grid.parts[indices[cell]], is_shown))
            else:
                self.hidden.append(body.id)
        if len(drawn := np.flatnonzero(is_drawn[shown.indices])):
            found = [look for look, chosen in zip(looks, is_drawn, strict=True) if look and chosen]
            numbers = (np.cumsum(is_drawn) - 1)[shown.indices[drawn]]
            centers = centers if shown is grid else applied(self._to_world, shown.centers)
            owners = np.append(groups + first, -1)[merging.find(codes, merging.codes_of(shown.cells[drawn]))]
            tiles.columns.append((centers[drawn] + np.array([shift for _, shift in found])[numbers], numbers, owners))
            tiles.looks += [look for look, _ in found]

    def _add_points(self, layer: Layer, grid: Grid, centers: Floats) -> None:
        order: Any = slice(None)
        if grid.shifts is not None or (np.diff(merging.codes_of(grid.cells)) <= 0).any():
            order = np.unique(centers[:, 0] * 1j - centers[:, 1], return_index=True)[1]  # That is the reading order.
        centers, indices = centers[order], grid.indices[order]
        for key, has_key in _masks_of_keys(layer, grid):
            if len(found := centers if has_key.all() else centers[has_key[indices]]):
                self.points[key].append(found)

    def _add_cell_bodies(
        self, layer: Layer, grid: Grid, verdicts: list[Any], cells: Integers, indices: Integers
    ) -> Integers:
        """Add a body for each connected group of cells with the same key and options. Return each cell's group."""
        numbers: dict[str, int] = {}
        kinds = np.array([numbers.setdefault(repr(verdict), len(numbers)) for verdict in verdicts])
        groups = merging.connected_groups(merging.codes_of(cells), kinds[indices])
        firsts, first_id = np.unique(groups, return_index=True)[1], len(self.document.bodies)
        self._source.count("collision shapes", len(firsts))
        low, high = cells[firsts], cells[firsts]
        for axis in range(2):
            np.minimum.at(low[:, axis], groups, cells[:, axis])
            np.maximum.at(high[:, axis], groups, cells[:, axis])
        middles, step = (low + high) / 2, applied(self._to_metres, grid.size)
        positions = applied(self._to_world, (middles + 0.5) * grid.size + grid.corner).tolist()
        chosen = zip(indices[firsts].tolist(), positions, strict=True)
        bodies = [self._add_body(verdicts[k][0] or layer.name, verdicts[k][1], position) for k, position in chosen]
        for key, has_key in _masks_of_keys(layer, grid):
            self.members[key] += (first_id + np.flatnonzero(np.bincount(groups, has_key[indices]))).tolist()

        users: dict[str, tuple[schema.Shape, list[int]]] = {}  # Each different shape, with the parts that have it.
        for index, (part, (_, options)) in enumerate(zip(grid.parts, verdicts, strict=True)):
            for shape in self._shapes(part, options) if options is not None else ():
                users.setdefault(repr(shape), (shape, []))[1].append(index)
        order = np.argsort(indices, kind="stable")
        members = np.split(order, indices[order].searchsorted(np.arange(1, len(grid.parts))))
        for shape, parts in users.values():
            if len(used := np.sort(np.concatenate([members[part] for part in dict.fromkeys(parts)]))):
                boxes = merging.rectangles(cells[used], groups[used], *_spans_cell(shape, step))
                self._source.count("collision shapes", len(boxes))
                offsets = (boxes[:, 1:3] + (boxes[:, 3:] - 1) / 2 - middles[boxes[:, 0]]) * step
                for group, copy in zip(boxes[:, 0].tolist(), _copies(shape, boxes[:, 3:], offsets), strict=True):
                    bodies[group].shapes.append(copy)
        return groups


def _masks_of_keys(layer: Layer, grid: Grid) -> Iterator[tuple[str, Any]]:
    """Yield each key that cells of a grid have, with a mask of the parts that have it."""
    users: dict[str, Any] = {}
    for index, part in enumerate(grid.parts):
        for key in part.keys:
            users.setdefault(key, []).append(index)
    for key, indices in (users | dict.fromkeys(layer.keys, slice(None))).items():
        mask = np.zeros(len(grid.parts), bool)
        mask[indices] = True
        yield key, mask


def _spans_cell(shape: schema.Shape, step: Floats) -> tuple[bool, bool]:
    """Return whether a shape is a box as wide as a cell, and whether it is a box as high. Such boxes can be merged."""
    if shape.type != "box" or shape.options.get("angle") or shape.options.get("radius"):
        return False, False
    return abs(shape.options["width"] - step[0]) < 1e-9, abs(shape.options["height"] + step[1]) < 1e-9


def _copies(shape: schema.Shape, counts: Integers, offsets: Floats) -> list[Copy]:
    """Return a cell's shape at each offset. A box is also stretched over a count of columns and rows."""

    @functools.cache
    def stretched(columns: int, rows: int) -> schema.Shape:
        if columns == rows == 1:
            return shape
        size = {"width": shape.options["width"] * columns, "height": shape.options["height"] * rows}
        return schema.Shape(shape.type, shape.options | size)

    @functools.cache  # Small bodies have most of their shapes in common.
    def moved(columns: int, rows: int, x: float, y: float) -> Copy:
        original = stretched(columns, rows)
        options = with_points(original.options, lambda point: [point[0] + x, point[1] + y])
        return Copy(shape.type, options, original, (x, y))

    return list(map(moved, *counts.T.tolist(), *offsets.T.tolist()))
