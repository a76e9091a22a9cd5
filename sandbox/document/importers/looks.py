"""Loading the pictures of a map, as the looks of its art."""

import itertools
import math
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
import PIL.ImageDraw
import shapely

from sandbox.document.importers.model import Matrix, Picture, Stamp
from sandbox.document.importers.reading import Source
from sandbox.document.schema import Options
from sandbox.physics.base.checks import SIZE
from sandbox.physics.geometry.pictures import MAX_PIXELS, SPRITE_EVENT, Image, image_in
from sandbox.physics.kit.art import Look

WHITE = (1.0, 1.0, 1.0)
MAX_ALL_PIXELS = 8 * MAX_PIXELS
"""The maximum number of pixels in all the pictures of a map, and also in all the tiles that are cut from them."""
PIXEL_ART_COLORS, PIXEL_ART_ALPHAS = 256, 8
"""The most colours, and levels of transparency, in a picture that counts as pixel art and is therefore kept sharp."""
MAX_PAINTED_SIDE, MAX_PAINTED_PIXELS = 2048, 2e7
"""The longer side of the picture in which figures are painted, and the most pixels that they may cover in all."""


class Looks:
    """Loads each picture of a map once."""

    def __init__(self, source: Source) -> None:
        self._source, self._pixels = source, [0, 0]
        self._files: dict[Path, tuple[Image, bool] | None] = {}
        self._images: dict[tuple[Picture, tuple[float, ...]], Image | None] = {}
        self._flat: set[Image] = set()

    @property
    def is_complete(self) -> bool:
        """Whether there are pictures, and all that were asked for could be loaded."""
        return bool(self._images) and all(self._images.values())

    def of(self, stamp: Stamp, matrix: Matrix, tint: tuple[float, ...]) -> tuple[Look, list[float]] | None:
        """Return a stamp's look, and its centre after a transform to metres. Return None if its picture is missing."""
        images: Any = tuple(self._image(picture, tint[:3]) for picture in stamp.frames)
        if not (all(images) and (loaded := self._files[stamp.frames[0].file])):
            return None
        (a, c, x), (b, d, y), _ = (matrix @ stamp.matrix).tolist()
        side = math.copysign(1, b * c - a * d)  # The rows of a picture run down, so an unmirrored one flips y.
        size, angle = (side * math.hypot(a, b), math.hypot(c, d)), math.atan2(side * b, side * a)
        ends = tuple(itertools.accumulate(stamp.seconds))
        smooth = loaded[1] and not self._flat.issuperset(images)  # Smoothing takes time, and one colour needs none.
        return Look(images, ends, size, angle, stamp.opacity * tint[3], smooth), [x, y]

    def sprite_of(self, stamp: Stamp, matrix: Matrix, tint: tuple[float, ...]) -> Options | None:
        """Return the options of a sprite that shows a stamp in the frame of a body, or None if no sprite can."""
        if not (found := self.of(stamp, matrix, tint)) or len(stamp.frames) > 1 or stamp.frames[0].clear_color:
            return None
        (look, center), picture = found, stamp.frames[0]
        if abs(look.angle) > 1e-9 or look.opacity < 1 or tint[:3] != WHITE or min(map(abs, look.size)) < SIZE.low:
            return None
        size = {"width": abs(look.size[0]), "height": look.size[1], "flip": look.size[0] < 0, "center": center}
        return {"file": str(picture.file.absolute()), "region": picture.region, "smooth": look.smooth, **size}

    def _image(self, picture: Picture, tint: tuple[float, ...]) -> Image | None:
        if (picture, tint) not in self._images:
            self._images[picture, tint] = self._cut(picture, tint)
        return self._images[picture, tint]

    def _cut(self, picture: Picture, tint: tuple[float, ...]) -> Image | None:
        if picture.file not in self._files:
            self._files[picture.file] = self._load(picture.file)
        if not (loaded := self._files[picture.file]):
            return None
        rows, columns, _ = (pixels := loaded[0].pixels).shape
        left, top, width, height = picture.region or (0, 0, columns, rows)
        if not (0 <= left < columns and 0 <= top < rows and width > 0 and height > 0):
            message = "some tiles lie outside the picture {}, so they are not drawn; remove them from the map"
            self._source.note_missing(message, picture.file.name)
            return None
        pixels = pixels[top : top + height, left : left + width]
        self._count(1, pixels)
        if picture.clear_color:
            pixels = pixels * (pixels[..., :3] != picture.clear_color).any(axis=2, keepdims=True)
        image = Image(pixels if tint == WHITE else np.rint(pixels * np.array([*tint, 1], np.float32)).astype(np.uint8))
        self._flat |= {image} if (pixels == pixels[0, 0]).all() else set()
        return image

    def _load(self, file: Path) -> tuple[Image, bool] | None:
        """Return a file's picture, and whether it should be drawn smooth."""
        sys.audit(SPRITE_EVENT, file)
        try:
            if not file.is_file():
                raise FileNotFoundError
            image = image_in(file)
        except OSError:
            self._source.note_missing("a picture is missing ({}), so shapes are drawn instead", str(file))
            return None
        except ValueError as error:
            self._source.note_missing("{}; export it as a PNG of at most 4096 by 4096 pixels", str(error))
            return None
        self._count(0, image.pixels)
        colors: Any = PIL.Image.fromarray(image.pixels).getcolors(PIXEL_ART_COLORS)
        return image, colors is None or len({color[3] for _, color in colors}) > PIXEL_ART_ALPHAS

    def _count(self, total: int, pixels: Any) -> None:
        self._pixels[total] += pixels.size // 4
        if self._pixels[total] > MAX_ALL_PIXELS:
            raise ValueError(f"its pictures have more than {MAX_ALL_PIXELS:,} pixels in all, which is the most")


def plain_look(color: str, size: Sequence[float]) -> Look:
    """Return the look of a rectangle of one colour."""
    pixel = np.frombuffer(bytes.fromhex(color[1:].ljust(8, "f")), np.uint8)
    pixels = np.tile(pixel, (64, 64, 1))  # The outer half texel of a picture is slow to draw, so it should be thin.
    return Look((Image(pixels),), (1.0,), (size[0], size[1]), 0.0, 1.0, False)


def painted_look(areas: Sequence[Any], colors: Sequence[str]) -> tuple[Look, list[float]]:
    """Paint some Shapely areas, which are in metres, into one picture. Return its look and its centre."""
    boxes = shapely.bounds(areas)
    low, high = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
    covered = np.prod(boxes[:, 2:] - boxes[:, :2], axis=1).sum()
    scale = min(MAX_PAINTED_SIDE / (high - low).max(), math.sqrt(MAX_PAINTED_PIXELS / covered))
    size = np.ceil((high - low) * scale).astype(int) + 1
    canvas = PIL.Image.new("RGBA", tuple(size.tolist()))
    for area, color in zip(areas, colors, strict=True):
        area = shapely.transform(area, lambda points: (points - (low[0], high[1])) * (scale, -scale))
        left, top, right, bottom = (max(int(side), 0) for side in area.bounds)
        mask = PIL.Image.new("L", (2 * (right - left + 1), 2 * (bottom - top + 1)))  # Halving it smooths the edges.
        for polygon in sorted(shapely.get_parts(area), key=lambda one: -one.envelope.area):
            for index, ring in enumerate(shapely.get_rings(polygon)):
                points = 2 * (shapely.get_coordinates(ring) - (left, top))
                PIL.ImageDraw.Draw(mask).polygon(points.ravel().tolist(), 0 if index else int(color[7:] or "ff", 16))
        patch = PIL.Image.new("RGBA", (right - left + 1, bottom - top + 1), color[:7])
        patch.putalpha(mask.reduce(2))
        canvas.alpha_composite(patch, (left, top))
    width, height = (size / scale).tolist()
    look = Look((Image(np.asarray(canvas)),), (1.0,), (width, height), 0.0, 1.0, True)
    return look, [low[0] + width / 2, high[1] - height / 2]
