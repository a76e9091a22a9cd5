"""Sprites, the pictures that are drawn on the canvas or in place of a body's shapes, and their animations."""

import bisect
import functools
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from sandbox.core.state.state import State
from sandbox.physics.base import checks
from sandbox.physics.base.checks import SIZE
from sandbox.physics.base.handles import write_cell
from sandbox.physics.base.vec2 import Point
from sandbox.physics.geometry.pictures import MAX_PIXELS, SPRITE_EVENT, Image, find_file, image_in
from sandbox.physics.sprites.aseprite import MAX_FRAMES, MAX_SIDE, Sides, read_sheet

ROUND_OFF = 1e-9
"""The time by which a frame begins early, in seconds. A sum of steps may fall just short of the frame's start."""


class FrameOptions(TypedDict, total=False):
    """The arguments of `Sprite` that apply to every frame of a sheet."""

    height: float | None
    center: Point
    flip: bool
    smooth: bool


@functools.lru_cache(maxsize=MAX_FRAMES)
def _part_of(image: Image, region: Sides | None, padding: Sides | None) -> Image:
    """Return a region of a picture, with transparent pixels added around it."""
    rows, columns, _ = image.pixels.shape
    (x, y, width, height), (left, top, right, bottom) = region or (0, 0, columns, rows), padding or (0, 0, 0, 0)
    if not (x < x + width <= columns and y < y + height <= rows):
        raise ValueError(f"Sprite region {region} must be a part of the picture, which is {columns} by {rows} pixels")
    checks.integer("the number of a sprite's pixels", (left + width + right) * (top + height + bottom), 1, MAX_PIXELS)
    pixels = image.pixels[y : y + height, x : x + width]
    return Image(np.pad(pixels, ((top, bottom), (left, right), (0, 0))) if padding else pixels)


def _whole_numbers(name: str, value: Any, parts: str, low: int, high: int) -> Any:
    """Check a sequence that has a whole number for each of the words in `parts`, and return it as a tuple."""
    words = parts.split(", ")
    if not isinstance(value, list | tuple | np.ndarray) or len(value) != len(words):
        raise ValueError(f"{name} must be ({parts}), got {checks.shown(value)}")
    return tuple(checks.integer(f"{name} {word}", part, low, high) for word, part in zip(words, value, strict=True))


@dataclass(frozen=True)
class Sprite:
    """A picture from a `file`, which is drawn on the canvas or in place of a body's shapes.

    `width` and `height` are in metres. By default, the height follows from the picture's proportions. `center` is in
    the body's frame. `flip` mirrors the picture from left to right. Turning `smooth` off keeps the pixels sharp.

    `region` picks a part of the file, as (left, top, width, height) in pixels. `padding` adds transparent pixels around
    that part, as (left, top, right, bottom).
    """

    file: str | Path
    width: float
    height: float | None = None
    _: KW_ONLY
    center: Point = (0.0, 0.0)
    flip: bool = False
    smooth: bool = True
    region: Sides | None = None
    padding: Sides | None = None
    _image: Image = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        file = find_file("a sprite's file", self.file, SPRITE_EVENT)
        image = image_in(file)
        for name, parts in (("region", "left, top, width, height"), ("padding", "left, top, right, bottom")):
            if vars(self)[name] is not None:
                self.__dict__[name] = _whole_numbers(f"Sprite {name}", vars(self)[name], parts, 0, MAX_SIDE)
        if self.region or self.padding:
            image = _part_of(image, self.region, self.padding)
        width, (rows, columns, _) = checks.number("Sprite width", self.width, SIZE), image.pixels.shape
        height = checks.number("Sprite height", width * rows / columns if self.height is None else self.height, SIZE)
        self.__dict__.update(file=file, width=width, height=height, _image=image)
        self.__dict__.update({name: checks.flag(f"Sprite {name}", vars(self)[name]) for name in ("flip", "smooth")})
        self.__dict__.update(center=checks.vector("Sprite center", self.center))

    @staticmethod
    def sheet(
        file: str | Path, width: float, *, grid: tuple[int, int], **options: Unpack[FrameOptions]
    ) -> tuple["Sprite", ...]:
        """Cut a picture into a `grid` of (columns, rows) frames, and return them row by row from the top left.

        Each frame is `width` metres wide. The `options` are `height`, `center`, `flip` and `smooth`.
        """
        file = find_file("a sprite's file", file, SPRITE_EVENT)
        columns, rows = _whole_numbers("grid", grid, "columns, rows", 1, MAX_FRAMES)
        checks.integer("the number of frames", columns * rows, 1, MAX_FRAMES)
        tall, wide, _ = image_in(file).pixels.shape
        if wide % columns or tall % rows:
            raise ValueError(f"{file} is {wide} by {tall} pixels, which is not {columns} by {rows} equal frames")
        size = (wide // columns, tall // rows)
        corners = ((x, y) for y in range(0, tall, size[1]) for x in range(0, wide, size[0]))
        return tuple(Sprite(file, width, region=(*corner, *size), **options) for corner in corners)

    @staticmethod
    def animations(file: str | Path, width: float, **options: Unpack[FrameOptions]) -> dict[str, "Animation"]:
        """Read the JSON file of an Aseprite sheet, and return an animation for each tag, and "all" for every frame.

        Each frame is `width` metres wide. The `options` are `height`, `center`, `flip` and `smooth`.
        """
        file = find_file("an animation's file", file, SPRITE_EVENT)
        try:
            sheet = read_sheet(file)
            size = image_in(find_file("its picture", sheet.image, SPRITE_EVENT)).pixels.shape[1::-1]
            if sheet.size not in (None, size):
                raise ValueError(f"it is for a picture of {sheet.size} pixels, but {sheet.image.name} has {size}")
            parts = {(region, padding) for region, padding, _ in sheet.frames}
            area = sum((left + w + right) * (top + h + bottom) for (_, _, w, h), (left, top, right, bottom) in parts)
            checks.integer("the number of pixels in its frames", area, 1, 4 * MAX_PIXELS)
            frames = [
                Sprite(sheet.image, width, region=region, padding=padding if any(padding) else None, **options)
                for region, padding, _ in sheet.frames
            ]
        except (OSError, ValueError, TypeError) as error:
            raise ValueError(f"cannot use {file} as an Aseprite sheet: {error}") from None
        seconds = np.array([frame.seconds for frame in sheet.frames])
        return {tag: Animation([frames[k] for k in order], seconds[order]) for tag, order in sheet.tags.items()}


@dataclass(frozen=True, init=False)
class Animation:
    """Sprites that are shown one after another.

    `seconds` is the time for which a frame shows. Give one number for all the frames, or one for each.
    """

    frames: tuple[Sprite, ...]
    """The sprites, in the order in which they play."""
    _ends: tuple[float, ...] = field(repr=False)  # The time at which each frame ends, in seconds.

    def __init__(self, frames: Sequence[Sprite], seconds: ArrayLike) -> None:
        if not (isinstance(frames, Sequence) and frames and all(isinstance(frame, Sprite) for frame in frames)):
            raise TypeError(f"frames must be a list of one or more sprites, got {checks.shown(frames)}")
        each = np.broadcast_to(checks.numbers_for("seconds", seconds, len(frames), checks.POSITIVE), len(frames))
        self.__dict__.update(frames=tuple(frames), _ends=tuple(each.cumsum().tolist()))

    @property
    def duration(self) -> float:
        """The time that the frames take to play once, in seconds."""
        return self._ends[-1]

    def at(self, time: float, *, loop: bool = True) -> Sprite:
        """Return the frame that shows `time` seconds after the start. With `loop=False`, the last frame stays."""
        time = checks.number("time", time) + ROUND_OFF
        time = time % self.duration if checks.flag("loop", loop) else time
        return self.frames[min(bisect.bisect(self._ends, time), len(self.frames) - 1)]


def image_of(sprite: Sprite) -> Image:
    """Return the pixels that a sprite shows."""
    return sprite._image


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
    images: dict[int, int] = {}
    for body, sprite in zip(listed, sprites if isinstance(sprites, list) else [sprites] * len(listed), strict=True):
        row = state.bodies.cells.sprite[body]
        if sprite is None:
            if row:
                table.remove_one(row)
            state.bodies.cells.sprite[body] = 0
            continue
        if row and table.objects[row] is sprite:  # An animation assigns the same frame for many steps.
            continue
        images = images or {id(image): row for row, image in enumerate(state.images.objects[: len(state.images)])}
        if id(sprite._image) not in images:
            images[id(sprite._image)] = image = state.images.add()
            state.images.objects[image] = sprite._image
        state.bodies.cells.sprite[body] = row = row or table.add()
        cells = table.cells
        cells.body[row], cells.image[row], cells.smooth[row] = body, images[id(sprite._image)], sprite.smooth
        write_cell(cells.size, row, (-sprite.width if sprite.flip else sprite.width, sprite.height))
        write_cell(cells.center, row, sprite.center)
        table.objects[row] = sprite
