"""Draws the tiles of the scene "cavern" into cavern.png. Run it with Python.

The tileset cavern.tsx and the map cavern.tmx are edited in Tiled.
"""

import math
import random

import numpy as np
from draw import FOLDER, Sketch
from PIL import Image, ImageChops

SIDE, COLUMNS = 64, 8
SIZE = (SIDE, SIDE)
ROCK, PEBBLE, RIM, EDGE = "#2b2a4a", "#34335a", "#413f70", "#575590"
MOSSES = (("#25655f", 15), ("#3fa98a", 10), ("#8ae6b4", 4))
"""The colour and the depth of each coat of moss, in pixels."""
RIMS = ((RIM, 7), (EDGE, 3))
TOP, RIGHT, BOTTOM, LEFT = 1, 2, 4, 8


def stone(seed: int) -> Sketch:
    sketch, rng = Sketch(SIZE), random.Random(seed)
    sketch.box(0, 0, SIDE, SIDE, 0, ROCK)
    for x, y in ((4, 6), (34, 20), (12, 42)):
        sketch.box(x + rng.uniform(0, 8), y + rng.uniform(0, 8), rng.uniform(9, 20), rng.uniform(6, 9), 3.5, PEBBLE)
    return sketch


def rock(open_sides: int, seed: int = 0) -> Image.Image:
    """Draw a block of rock. `open_sides` has a bit for each side that meets the air."""
    sketch = stone(open_sides + seed)
    for color, depth in RIMS:
        boxes = {RIGHT: (SIDE - depth, 0, depth, SIDE), BOTTOM: (0, SIDE - depth, SIDE, depth)}
        for side, box in (boxes | {LEFT: (0, 0, depth, SIDE)}).items():
            if open_sides & side:
                sketch.box(*box, 0, color)
    for color, depth in MOSSES if open_sides & TOP else ():
        sketch.box(0, 0, SIDE, depth, 0, color)
        for k, x in enumerate(range(8, SIDE, 16) if depth > 4 else ()):
            sketch.disc(x, depth - 3 + 3 * (k % 2), 7, color)
    return sketch.finished()


def slope(is_floor: bool) -> Image.Image:
    """Draw the lower right half of a block. Tiled flips it for the other three."""
    sketch, mask = stone(7), Sketch(SIZE)
    for color, depth in MOSSES if is_floor else RIMS:
        sketch.polygon([(0, 0), (SIDE + 1.3 * depth, 0), (0, SIDE + 1.3 * depth)], color)
    mask.polygon([(0, SIDE), (SIDE, 0), (SIDE, SIDE)], "#ffffff")
    return ImageChops.multiply(sketch.finished(), mask.finished())


def under_slope(is_floor: bool) -> Image.Image:
    """Draw the block that carries on the edge of a slope, in its top left corner."""
    sketch = stone(9)
    for color, depth in MOSSES if is_floor else RIMS:
        sketch.polygon([(0, 0), (1.3 * depth, 0), (0, 1.3 * depth)], color)
    return sketch.finished()


def ledge() -> Image.Image:
    sketch = Sketch(SIZE)
    for color, depth in (("#7a5038", 16), ("#b9855a", 12), ("#d9aa78", 3)):
        sketch.box(0.5, 0, SIDE - 1, depth, 2, color)
    for x in (8, 56):
        sketch.disc(x, 7, 2, "#7a5038")
    return sketch.finished()


def crate() -> Image.Image:
    return Image.open(FOLDER / "crate.png").convert("RGBA").resize(SIZE, Image.Resampling.LANCZOS)


def boulder() -> Image.Image:
    sketch = Sketch(SIZE)
    sketch.disc(32, 32, 32, "#55548a")
    sketch.disc(32, 32, 29, "#8483b8")
    for x, y, radius in ((21, 22, 7), (44, 30, 5), (29, 46, 6), (39, 14, 3)):
        sketch.disc(x, y, radius, "#6b6aa0")
    return sketch.finished()


def gem(glint: float) -> Image.Image:
    sketch = Sketch(SIZE)
    sketch.polygon([(20, 12), (44, 12), (56, 27), (32, 56), (8, 27)], "#f2a93b")
    sketch.polygon([(20, 12), (44, 12), (56, 27), (8, 27)], "#ffd56b")
    sketch.polygon([(32, 12), (42, 27), (32, 56), (22, 27)], "#ffe9a8")
    for x, y in ((1, 0.2), (0.2, 1)) if glint else ():
        sketch.polygon([(44 - glint * x, 15), (44, 15 - glint * y), (44 + glint * x, 15), (44, 15 + glint * y)], "#fff")
    return sketch.finished()


def pod() -> Image.Image:
    sketch = Sketch(SIZE)
    sketch.box(22, 52, 20, 12, 3, "#7c86a0")
    sketch.disc(32, 31, 30, "#b4bccb")
    sketch.disc(32, 29, 28, "#e4e8f0")
    sketch.box(3, 40, 58, 7, 3, "#e0876a")
    sketch.box(13, 13, 38, 23, 11, "#191d26")
    for x in (23, 35):
        sketch.box(x, 19, 6, 11, 3, "#58b7f5")
    return sketch.finished()


def crystals() -> Image.Image:
    sketch = Sketch(SIZE)
    for x, height, lean in ((20, 30, -9), (44, 36, 9), (32, 54, 0)):
        tip, left, right = (x + lean, SIDE - height), x + 0.8 * lean - 7, x + 0.8 * lean + 7
        sketch.polygon([(x - 5, SIDE), (left, tip[1] + 10), tip, (right, tip[1] + 10), (x + 5, SIDE)], "#3f9fe0")
        sketch.polygon([(x - 5, SIDE), (left, tip[1] + 10), tip, (x, SIDE)], "#9fe4ff")
    return sketch.finished()


def mushrooms() -> Image.Image:
    sketch = Sketch(SIZE)
    for x, height, width in ((22, 24, 26), (44, 13, 17)):
        sketch.box(x - 2.5, SIDE - height, 5, height, 0, "#e8dcf0")
        sketch.box(x - width / 2, SIDE - height - 0.4 * width, width, 0.45 * width, 0.22 * width, "#f06fb0")
        for side in (-0.22, 0.15):
            sketch.disc(x + side * width, SIDE - height - 0.2 * width + side * 4, width / 14, "#ffe0f0")
    return sketch.finished()


def vines() -> Image.Image:
    sketch = Sketch(SIZE)
    for x, length in ((14, 38), (33, 58), (51, 26)):
        sketch.box(x - 1, 0, 2, length, 0, "#25655f")
        for k, y in enumerate(range(6, length + 1, 8)):
            sketch.disc(x + (3 if k % 2 else -3), y, 3.2, "#3fa98a")
    return sketch.finished()


def stalactites() -> Image.Image:
    sketch = Sketch(SIZE)
    for x, width, length in ((16, 9, 28), (50, 7, 20), (34, 11, 50)):
        sketch.polygon([(x - width, 0), (x + width, 0), (x, length)], RIM)
        sketch.polygon([(x - width, 0), (x - 1, 0), (x, length)], EDGE)
    return sketch.finished()


def grass() -> Image.Image:
    sketch = Sketch(SIZE)
    for x, height, lean in ((10, 12, -3), (15, 18, 1), (20, 10, 4), (42, 9, -3), (47, 15, 0), (52, 11, 4)):
        sketch.polygon([(x - 2.5, SIDE), (x + lean, SIDE - height), (x + 2.5, SIDE)], "#8ae6b4")
    return sketch.finished()


def lava(phase: float) -> Image.Image:
    """Draw the surface of lava, whose wave has moved on by a fraction of a tile."""
    sketch = Sketch(SIZE)
    for color, depth in (("#ffe08a", 12), ("#ffa23e", 17), ("#f2603c", 32)):
        wave = [(x, depth + 4 * math.sin(math.tau * (x / SIDE + phase + depth / 90))) for x in range(SIDE + 1)]
        sketch.polygon([*wave, (SIDE, SIDE), (0, SIDE)], color)
    return sketch.finished()


def glow() -> Image.Image:
    """Draw a soft white light, which each layer of the map tints."""
    distance = np.hypot(*(np.indices(SIZE) - (SIDE - 1) / 2)) / (SIDE / 2)
    image = Image.new("RGBA", SIZE, "#ffffff")
    image.putalpha(Image.fromarray(np.rint(255 * np.clip(1 - distance, 0, 1) ** 2).astype(np.uint8)))
    return image


def plain(is_half: bool) -> Image.Image:
    """Draw a white block or slope, which the distant layers tint."""
    sketch = Sketch(SIZE)
    sketch.polygon([(0, SIDE), *[(0, 0)] * (not is_half), (SIDE, 0), (SIDE, SIDE)], "#ffffff")
    return sketch.finished()


if __name__ == "__main__":
    tiles = [rock(open_sides) for open_sides in range(16)]
    tiles += [slope(True), slope(False), ledge(), crate(), boulder(), pod(), rock(0, 20), rock(0, 21)]
    tiles += [crystals(), mushrooms(), vines(), stalactites(), grass(), glow(), plain(False), plain(True)]
    tiles += [lava(frame / 8) for frame in range(8)] + [gem(glint) for glint in (0, 7, 14)]
    tiles += [under_slope(True), under_slope(False)]
    sheet = Image.new("RGBA", (SIDE * COLUMNS, SIDE * math.ceil(len(tiles) / COLUMNS)))
    for number, tile in enumerate(tiles):
        sheet.paste(tile, (SIDE * (number % COLUMNS), SIDE * (number // COLUMNS)))
    sheet.save(FOLDER / "cavern.png", optimize=True)
