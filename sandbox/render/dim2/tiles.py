"""Placing the art of imported maps in the picture. The work depends on what is in view, and not on a map's size."""

import bisect
import itertools
import math
import weakref
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from sandbox.core.state.state import State
from sandbox.core.state.tables import AUTOMATIC_COLOR, EMPTY, STATIC
from sandbox.physics.base.checks import Floats
from sandbox.physics.geometry.pictures import Image
from sandbox.physics.kit.art import Art, ArtLayer, Look, art_of
from sandbox.render.base.frame import Frame
from sandbox.render.base.textures import Textures

FEW_TILES = 1000
"""The number of tiles up to which it is quicker to look at each than to search for those in view."""
MAX_TILES = 15_000
"""The number of a layer's tiles in view above which one small picture of the whole layer is drawn in their place."""
MAX_OVERVIEW_CELL = 16
"""The size of a tile, in pixels, above which that picture would be too coarse."""
OVERVIEW_SIDE = 1024
"""The greatest width and height of that picture, in pixels."""
MAX_REPEATS = 64
"""The maximum number of copies of a repeating layer along each axis."""
ROW = 1 << 32
"""The difference between the codes of a bucket and of the bucket above it."""


class Owners(NamedTuple):
    """The state of a map's bodies in one picture. Each mask has a last entry for the tiles that have no body."""

    is_shown: Any
    is_away: Any  # The body has moved or can move, or its tiles are not shown.
    poses: Floats  # The x, y and angle with which a body that is away is drawn.
    homes: Floats


class Tiles(NamedTuple):
    """Some tiles, in drawing order."""

    looks: list[Look]
    indices: Any  # For each tile, an index into `looks`.
    centers: Floats
    turns: Any = 0.0  # The angle by which each tile's body has turned.


def hide_bodies(frame: Frame, state: State) -> None:
    """Mark the poses of the bodies that their art stands in for."""
    for art in art_of(state):
        rows = art.rows[art.is_hidden & (state.bodies.generations[art.rows] == art.generations)]
        frame.poses.column("is_hidden")[rows] = state.bodies.column("color")[rows] == AUTOMATIC_COLOR


def place_art(frame: Frame, textures: Textures, state: State, in_front: bool) -> None:
    """Fill `frame.quads` with the layers that lie behind the bodies, or else with those in front of them."""
    frame.quads.resize(0)
    origin, time = np.array(frame.origin), float(state.settings.cells.time[0])
    half = np.array([frame.width, frame.height]) / (2 * frame.scale)
    center = (half - origin / frame.scale) * (1, -1)
    for art in art_of(state):
        layers = [layer for layer in art.layers if layer.is_in_front == in_front]
        if not (layers := [layer for layer in layers if not (layer.is_backdrop and frame.has_background)]):
            continue
        owners = _owners_of(art, state, frame.blend)
        for layer in layers:
            shift = (center - layer.parallax_origin) * np.subtract(1, layer.parallax)
            for tiles in _tiles_in_view(layer, owners, center - shift, half, frame.scale):
                _append(frame, textures, tiles, origin + shift * (frame.scale, -frame.scale), time)


def _owners_of(art: Art, state: State, blend: float) -> Owners:
    column, rows = state.bodies.column, np.minimum(art.rows, len(state.bodies) - 1)
    kinds, (x, y), homes = column("kind")[rows], column("position").T, art.homes
    is_shown = (state.bodies.generations[rows] == art.generations) & (kinds != EMPTY) & (column("sprite")[rows] == 0)
    has_moved = (x[rows] != homes[:, 0]) | (y[rows] != homes[:, 1]) | (column("angle")[rows] != homes[:, 2])
    is_away, poses = ~is_shown | has_moved | (kinds != STATIC), np.empty_like(homes)
    away = rows[is_away]
    before = np.column_stack([column("previous_position")[away], column("previous_angle")[away]])
    poses[is_away] = before + (np.column_stack([column("position")[away], column("angle")[away]]) - before) * blend
    return Owners(np.append(is_shown, True), np.append(is_away, False), poses, homes)


def _tiles_in_view(layer: ArtLayer, owners: Owners, center: Floats, half: Floats, scale: float) -> Iterator[Tiles]:
    """Yield the tiles of a layer that may show in a view, whose `half` size is in metres."""
    index = _indexes.get(layer) or _indexes.setdefault(layer, _Index(layer))
    low, high = center - half - index.reach, center + half + index.reach
    if any(layer.period):
        copies = map(_repeats, low - index.low, high - index.low, layer.period)
        centers = layer.centers[0] + np.array([*itertools.product(*copies)]).reshape(-1, 2)
        yield Tiles(layer.looks, np.zeros(len(centers), np.intp), centers)
        return
    if len(layer.indices) <= FEW_TILES:
        tiles = np.flatnonzero(owners.is_shown[layer.owners])
    elif np.diff(spans := index.spans(low, high), axis=0).sum() > MAX_TILES and index.cell * scale < MAX_OVERVIEW_CELL:
        overview = index.overview(layer, owners.is_away)
        yield Tiles([overview.look], np.zeros(1, np.intp), overview.center)
        tiles = np.sort(index.tiles_of(overview.is_left_out & owners.is_shown))
    else:
        tiles = index.order[_ranges(*spans)]
        away = index.tiles_of(owners.is_away & owners.is_shown)
        tiles = np.sort(np.append(tiles[~owners.is_away[layer.owners[tiles]]], away))
    centers, turns = layer.centers[tiles], np.zeros(len(tiles))
    if len(moved := np.flatnonzero(owners.is_away[layer.owners[tiles]])):
        poses, homes = owners.poses[layer.owners[tiles[moved]]], owners.homes[layer.owners[tiles[moved]]]
        turns[moved] = poses[:, 2] - homes[:, 2]
        arms = ((centers[moved] - homes[:, :2]) @ (1, 1j)) * np.exp(1j * turns[moved])
        centers[moved] = poses[:, :2] + np.column_stack([arms.real, arms.imag])
    if (is_near := ((centers >= low) & (centers <= high)).all(axis=1)).any():
        yield Tiles(layer.looks, layer.indices[tiles[is_near]], centers[is_near], turns[is_near])


def _repeats(low: float, high: float, period: float) -> Floats:
    """Return the multiples of a period that lie between two distances. A period of 0 gives only 0."""
    if not period:
        return np.zeros(1)
    first, last = math.ceil(low / period), math.floor(high / period)
    spare = max(last - first - MAX_REPEATS, 0) // 2
    return (first + spare + np.arange(min(last - first + 1, MAX_REPEATS + 1), dtype=float)) * period


def _append(frame: Frame, textures: Textures, tiles: Tiles, origin: Floats, time: float) -> None:
    """Add some tiles to `frame.quads`. `origin` is the pixel position of their layer's origin."""
    used, numbers = np.unique(tiles.indices, return_inverse=True)
    table = [
        (textures.row_of(_image_at(look, time)), *look.size, look.angle, look.opacity, look.smooth)
        for look in map(tiles.looks.__getitem__, used.tolist())
    ]
    texture, width, height, angle, opacity, smooth = np.array(table).reshape(-1, 6)[numbers].T
    frame.quads.resize((first := len(frame.quads)) + len(numbers))
    quads = frame.quads.array[first:]
    quads["center"] = tiles.centers * (frame.scale, -frame.scale) + origin
    quads["across"] = np.column_stack([np.cos(angle + tiles.turns), -np.sin(angle + tiles.turns)])
    quads["size"] = np.column_stack([width, height]) * frame.scale
    quads["texture"], quads["opacity"], quads["smooth"] = texture, opacity, smooth
    quads["is_tile"], quads["is_highlighted"] = True, False


def _image_at(look: Look, time: float) -> Image:
    return look.images[min(bisect.bisect(look.ends, time % look.ends[-1]), len(look.images) - 1)]


def _ranges(starts: Any, ends: Any) -> Any:
    """Return the whole numbers of many ranges, one range after another."""
    counts = ends - starts
    return np.repeat(starts - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())


class Overview(NamedTuple):
    """One small picture of a whole layer."""

    look: Look
    center: Floats
    is_left_out: Any  # For each body, whether its tiles are missing from the picture.


class _Index:
    """The tiles of a layer, sorted into square buckets, and also by their bodies."""

    def __init__(self, layer: ArtLayer) -> None:
        sizes = np.abs([look.size for look in layer.looks])
        self.reach, self.cell = float(np.hypot(*sizes.T).max()) / 2, max(float(np.median(sizes)), 1e-9)
        x, y = layer.centers.T
        self.low, self.high = np.array([x.min(), y.min()]), np.array([x.max(), y.max()])
        self._side = max(4 * self.cell, float((self.high - self.low).max()) / 2**30)
        codes = ((y - self.low[1]) / self._side).astype(np.int64) * ROW + ((x - self.low[0]) / self._side).astype(
            np.int64
        )
        self.order = codes.argsort(kind="stable")
        self._codes = codes[self.order]
        self._rows = self._codes[np.append(True, np.diff(self._codes // ROW) > 0)] // ROW
        self._by_owner = layer.owners.argsort(kind="stable")
        self._owners = layer.owners[self._by_owner]
        self._overview: Overview | None = None

    def spans(self, low: Floats, high: Floats) -> tuple[Any, Any]:
        """Return the ranges of `order` that hold the tiles whose centres may lie in a rectangle."""
        (left, bottom), (right, top) = (
            np.floor((np.array([low, high]) - self.low) / self._side).clip(-1, 2**31).astype(int)
        )
        rows = self._rows[self._rows.searchsorted(bottom) : self._rows.searchsorted(top, "right")] * ROW
        return self._codes.searchsorted(rows + max(left, 0)), self._codes.searchsorted(rows + right, "right")

    def tiles_of(self, is_chosen: Any) -> Any:
        """Return the tiles of some bodies."""
        chosen = np.flatnonzero(is_chosen).astype(self._owners.dtype)
        return self._by_owner[_ranges(self._owners.searchsorted(chosen), self._owners.searchsorted(chosen, "right"))]

    def overview(self, layer: ArtLayer, is_away: Any) -> Overview:
        """Return a picture of the layer, without the tiles of any body that is away or has been."""
        if not self._overview or (is_away & ~self._overview.is_left_out).any():
            is_left_out = is_away | self._overview.is_left_out if self._overview else is_away
            extent = self.high - self.low
            cell = self.cell * math.ceil((extent.max() / self.cell + 1) / OVERVIEW_SIDE)
            (columns, rows), kept = np.rint(extent / cell).astype(int) + 1, ~is_left_out[layer.owners]
            side = int(min(max(OVERVIEW_SIDE // max(columns, rows), 1), 4))
            x, y = np.rint((layer.centers[kept] - self.low) / cell).astype(int).clip(0, (columns - 1, rows - 1)).T
            pixels = np.zeros((rows, columns, side, side, 4), np.uint8)
            pixels[rows - 1 - y, x] = np.array([_thumbnail(look, side) for look in layer.looks])[layer.indices[kept]]
            image = Image(pixels.transpose(0, 2, 1, 3, 4).reshape(rows * side, columns * side, 4))
            look = Look((image,), (1.0,), (columns * cell, rows * cell), 0.0, 1.0, True)
            self._overview = Overview(look, self.low + np.array([[columns - 1, rows - 1]]) * cell / 2, is_left_out)
        return self._overview


def _thumbnail(look: Look, side: int) -> Any:
    import PIL.Image  # The import is late because most scenes have no pictures.

    pixels = np.array(PIL.Image.fromarray(look.images[0].pixels).resize((side, side), PIL.Image.Resampling.BOX))
    pixels[..., 3] = pixels[..., 3] * look.opacity
    return np.rot90(pixels[:, :: -1 if look.size[0] < 0 else 1], round(look.angle / (math.pi / 2)))


_indexes: weakref.WeakKeyDictionary[ArtLayer, _Index] = weakref.WeakKeyDictionary()
