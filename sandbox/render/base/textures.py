"""Loading the pictures of sprites into a frame, in the form that `images` draws."""

import weakref

import numpy as np

from sandbox.physics.geometry.pictures import Image
from sandbox.render.base.frame import Frame
from sandbox.render.base.images import MIP_LEVELS

SHIFTS = (16, 32, 0, 48)
"""The lowest bits of red, green, blue and alpha in a texel."""


class Textures:
    """The images that are loaded into a frame. Each is loaded once, when it is first drawn."""

    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        self._rows: weakref.WeakKeyDictionary[Image, int] = weakref.WeakKeyDictionary()
        self._world_images: list[Image | None] = []

    def tidy(self) -> None:
        """Start again once most of the loaded images have ceased to exist. Call this only between two pictures."""
        if 2 * MIP_LEVELS * len(self._rows) < len(self._frame.textures):
            self._rows.clear()
            self._world_images = []
            self._frame.textures.resize(0)
            self._frame.texels.resize(0)

    def row_of(self, image: Image) -> int:
        """Return the row of `frame.textures` at which the mip levels of an image start."""
        if (row := self._rows.get(image)) is None:
            row = self._rows[image] = self._load(image)
        return row

    def use(self, images: list[Image | None]) -> None:
        """Fill `frame.image_textures` for a world whose table of images holds `images`."""
        if images != self._world_images:
            self._frame.image_textures.resize(len(images))
            self._frame.image_textures.array[:] = [self.row_of(image) if image else 0 for image in images]
            self._world_images = images

    def _load(self, image: Image) -> int:
        import PIL.Image  # The import is late because most scenes have no sprites.

        textures, texels = self._frame.textures, self._frame.texels
        row, picture = len(textures), PIL.Image.fromarray(image.pixels).convert("RGBa")
        textures.resize(row + MIP_LEVELS)
        for level in range(row, row + MIP_LEVELS):
            first, (width, height), channels = len(texels), picture.size, np.asarray(picture)
            texels.resize(first + (width + 2) * (height + 2))
            texels.array[first:] = 0
            inside = texels.array[first:].reshape(height + 2, width + 2)[1:-1, 1:-1]
            for channel, shift in enumerate(SHIFTS):
                inside |= channels[..., channel].astype(np.int64) << shift
            textures.array[level] = (first, width, height)
            picture = picture.resize((max(width // 2, 1), max(height // 2, 1)), PIL.Image.Resampling.BOX)
        return row
