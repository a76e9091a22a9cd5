"""Sprites, the pictures that are drawn in place of a body's shapes."""

import functools
import sys
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sandbox.core.state.state import State
from sandbox.physics.base import checks
from sandbox.physics.base.checks import SIZE
from sandbox.physics.base.handles import write_cell
from sandbox.physics.base.vec2 import Point

MAX_PIXELS = 4096 * 4096
SPRITE_EVENT = "sandbox.sprite"
"""The audit event that names a sprite's file. It stands in for the "open" event when the picture is cached."""


def find_file(name: str, file: Any, event: str | None = None) -> Path:
    """Return the full path of a file. Look in the folder of the user's calling code, and then in the working folder.

    If an audit `event` is given, raise that event for each path that is tried.
    """
    if not isinstance(file, str | Path):
        raise TypeError(f"{name} must be the path of a file, got {checks.shown(file)}")
    frame: Any = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(("sandbox.", "dataclasses")):
        frame = frame.f_back
    folders = dict.fromkeys([Path(frame.f_globals.get("__file__", "")).parent.resolve(), Path.cwd()])
    for folder in folders:
        if event:
            sys.audit(event, folder / file)
        if (folder / file).is_file():
            return (folder / file).resolve()
    raise ValueError(f'{name} "{file}" is not in {" or ".join(map(str, folders))}')


@dataclass(frozen=True, eq=False)
class Image:
    """The pixels of a picture. They never change, so sprites and copies of a world share them."""

    pixels: NDArray[np.uint8]  # The rows from the top down, with red, green, blue and alpha for each pixel.

    def __deepcopy__(self, memo: object) -> "Image":
        return self


@functools.lru_cache(maxsize=256)
def _load(file: Path, version: tuple[int, int]) -> Image:
    """Read a picture. `version` is only part of the cache's key, so that an edited file is read again."""
    import PIL.Image  # The import is late because most programs have no sprites.

    try:
        with PIL.Image.open(file) as image:
            checks.integer("the number of its pixels", image.width * image.height, 1, MAX_PIXELS)
            return Image(np.asarray(image.convert("RGBA")))
    except (OSError, ValueError, SyntaxError, PIL.Image.DecompressionBombError) as error:
        raise ValueError(f"cannot use {file} as a sprite: {error}") from None


@dataclass(frozen=True)
class Sprite:
    """A picture from a `file`, which is drawn in place of a body's shapes, and moves and rotates with the body.

    `width` and `height` are in metres. By default, the height follows from the picture's proportions. `center` is in
    the body's frame. `flip` mirrors the picture from left to right. Turning `smooth` off keeps the pixels sharp.
    """

    file: str | Path
    width: float
    height: float | None = None
    _: KW_ONLY
    center: Point = (0.0, 0.0)
    flip: bool = False
    smooth: bool = True
    _image: Image = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        file = find_file("a sprite's file", self.file, SPRITE_EVENT)
        image = _load(file, (file.stat().st_mtime_ns, file.stat().st_size))
        width, (rows, columns, _) = checks.number("Sprite width", self.width, SIZE), image.pixels.shape
        height = checks.number("Sprite height", width * rows / columns if self.height is None else self.height, SIZE)
        self.__dict__.update(file=file, width=width, height=height, _image=image)
        self.__dict__.update({name: checks.flag(f"Sprite {name}", vars(self)[name]) for name in ("flip", "smooth")})
        self.__dict__.update(center=checks.vector("Sprite center", self.center))


def check_sprite(name: str, value: Any) -> Sprite | None:
    if value is not None and not isinstance(value, Sprite):
        raise TypeError(f'{name} must be a Sprite, such as Sprite("hero.png", 1), or None; got {checks.shown(value)}')
    return value


def read_sprites(state: State, rows: Any) -> Any:
    sprites = state.bodies.cells.sprite if type(rows) is int else state.bodies.column("sprite")
    return state.sprites.objects[sprites[rows]]


def write_sprites(state: State, rows: Any, sprites: Any) -> None:
    """Set the sprites of some bodies.

    Each body with a sprite has a row of `state.sprites`. Each picture in use has one row of `state.images`.
    """
    table, listed = state.sprites, [rows] if type(rows) is int else rows.tolist()
    images = {id(image): row for row, image in enumerate(state.images.objects[: len(state.images)])}
    for body, sprite in zip(listed, sprites if isinstance(sprites, list) else [sprites] * len(listed), strict=True):
        row = state.bodies.cells.sprite[body]
        if sprite is None:
            if row:
                table.remove_one(row)
            state.bodies.cells.sprite[body] = 0
            continue
        if id(sprite._image) not in images:
            images[id(sprite._image)] = image = state.images.add()
            state.images.objects[image] = sprite._image
        state.bodies.cells.sprite[body] = row = row or table.add()
        cells = table.cells
        cells.body[row], cells.image[row], cells.smooth[row] = body, images[id(sprite._image)], sprite.smooth
        write_cell(cells.size, row, (-sprite.width if sprite.flip else sprite.width, sprite.height))
        write_cell(cells.center, row, sprite.center)
        table.objects[row] = sprite
