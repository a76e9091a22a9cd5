"""The nodes that draw the art of an imported map. The pictures of each layer are packed into one file."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from sandbox.document.formats.godot.looks import LINEAR, NEAREST
from sandbox.document.formats.godot.syntax import PIXELS, Node, SceneFile, made, vector, vectors
from sandbox.document.schema import Options, Point

ATLAS_WIDTH = 2048
"""The width at which a row of pictures ends, in pixels."""


class TileLook(NamedTuple):
    """How a tile is drawn."""

    pixels: NDArray[np.uint8]  # The rows from the top down, with red, green, blue and alpha for each pixel.
    size: tuple[float, float]  # In metres. A negative width mirrors the picture.
    angle: float
    opacity: float


@dataclass
class TileLayer:
    """Tiles that are drawn one after another."""

    looks: list[TileLook]
    tiles: dict[int | None, tuple[list[Point], list[int], float]]
    """For the id of a body, or None for the world: its tiles' centres in its frame, their looks, and an added angle."""
    is_smooth: bool
    is_in_front: bool
    parallax: Point
    parallax_origin: Point


def add_tiles(scene: SceneFile, layers: Sequence[TileLayer], nodes: Mapping[Any, Node]) -> dict[str, bytes]:
    """Add layers from back to front, and return their pictures by their paths. `nodes` has the bodies by their keys."""
    files = {}
    for number, layer in enumerate(layers):
        path = f"sprites/tiles.{number + 1}.png"  # No sprite's own name has a second point.
        files[path], regions = _atlas([look.pixels for look in layer.looks])
        scene.script("sprite.gd")
        common: Options = {
            "z_index": number + 1 if layer.is_in_front else number - len(layers),
            "texture_filter": LINEAR if layer.is_smooth else NEAREST,
            "script": scene.script("tiles.gd"),
            "file": f"res://{path}",
        }
        for owner, (centers, indices, angle) in layer.tiles.items():
            used = {index: place for place, index in enumerate(dict.fromkeys(indices))}
            looks = [_look(layer.looks[index], regions[index], angle) for index in used]
            own = {
                "looks": looks,
                "centers": vectors(centers),
                "indices": made("PackedInt32Array", *map(used.get, indices)),
            }
            if owner is None and tuple(layer.parallax) != (1, 1):
                own |= {"parallax": made("Vector2", *layer.parallax), "parallax_origin": vector(layer.parallax_origin)}
            (scene.root if owner is None else nodes["bodies", owner]).add("Tiles", "Node2D", common | own)
    return files


def _look(look: TileLook, region: tuple[int, ...], angle: float) -> Options:
    size = made("Vector2", *(side * PIXELS for side in look.size))
    return {"region": made("Rect2", *region), "size": size, "angle": -(look.angle + angle), "opacity": look.opacity}


def _atlas(pictures: list[NDArray[np.uint8]]) -> tuple[bytes, list[tuple[int, ...]]]:
    """Pack pictures in rows, and return the PNG file and their regions. Their edges are repeated, so none bleeds."""
    regions: dict[int, tuple[int, ...]] = {}
    distinct = {id(pixels): pixels for pixels in pictures}
    x = y = right = bottom = 0
    for key, pixels in sorted(distinct.items(), key=lambda item: -len(item[1])):
        height, width, _ = pixels.shape
        x, y = (0, bottom) if x and x + width > ATLAS_WIDTH else (x, y)
        regions[key], x = (x + 1, y + 1, width, height), x + width + 2
        right, bottom = max(right, x), max(bottom, y + height + 2)
    atlas = np.zeros((bottom, right, 4), np.uint8)
    for key, (x, y, width, height) in regions.items():
        atlas[y - 1 : y + height + 1, x - 1 : x + width + 1] = np.pad(distinct[key], ((1, 1), (1, 1), (0, 0)), "edge")
    PIL.Image.fromarray(atlas).save(file := io.BytesIO(), "PNG")
    return file.getvalue(), [regions[id(pixels)] for pixels in pictures]
