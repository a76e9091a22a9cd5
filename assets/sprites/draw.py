"""Draws the hero's sheet and the scenery of the bundled games into this folder. Run it with Python."""

import json
import math
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

FOLDER = Path(__file__).parent
SCALE = 4
"""The factor by which everything is drawn larger and then reduced, which smooths the edges."""
FRAME = (96, 128)
"""The size of one frame of the hero, in pixels."""
WHITE, SUIT, SLEEVE, LEG, SCARF, PACK, VISOR, EYE = (
    "#e4e8f0", "#6f9fd8", "#5582bd", "#3f6199", "#e0876a", "#b3664a", "#191d26", "#58b7f5",
)  # fmt: skip
FAR_WHITE, FAR_LEG = "#b4bccb", "#324d7c"
Point = tuple[float, float]


class Sketch:
    """A transparent picture with a few smooth shapes to draw on it. Coordinates are in pixels, with y down."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._image = Image.new("RGBA", (size[0] * SCALE, size[1] * SCALE))
        self._draw = ImageDraw.Draw(self._image)

    def box(self, left: float, top: float, width: float, height: float, radius: float, color: str) -> None:
        corners = [round(SCALE * side) for side in (left, top, left + width, top + height)]
        self._draw.rounded_rectangle(corners, radius * SCALE, color)

    def disc(self, x: float, y: float, radius: float, color: str) -> None:
        self._draw.ellipse([SCALE * side for side in (x - radius, y - radius, x + radius, y + radius)], color)

    def polygon(self, points: list[Point], color: str) -> None:
        self._draw.polygon([(SCALE * x, SCALE * y) for x, y in points], color)

    def limb(self, start: Point, angle: float, length: float, radius: float, color: str) -> Point:
        """Draw a capsule that is swung forwards from hanging down by `angle` radians, and return its other end."""
        end = (start[0] + length * math.sin(angle), start[1] + length * math.cos(angle))
        self._draw.line([(SCALE * x, SCALE * y) for x, y in (start, end)], color, round(2 * radius * SCALE))
        for x, y in (start, end):
            self.disc(x, y, radius, color)
        return end

    def finished(self) -> Image.Image:
        return self._image.convert("RGBa").reduce(SCALE).convert("RGBA")


def hero(legs: tuple[Point, Point], arm: float, dip: float = 0.0, lean: float = 0.0, eye: float = 10.0) -> Image.Image:
    """Draw one pose. The far and near legs each have an angle at the hip and a bend at the knee, in radians."""
    sketch, x, y = Sketch(FRAME), 48 + lean, 2 + dip
    hand = sketch.limb((x + 3, y + 63), -arm if abs(arm) < 2 else arm, 20, 5, FAR_LEG)
    sketch.disc(*hand, 5.5, FAR_WHITE)
    for (swing, bend), hip, cloth, boot in zip(legs, (55, 42), (FAR_LEG, LEG), (FAR_WHITE, WHITE), strict=True):
        ankle = sketch.limb(sketch.limb((hip, y + 95), swing, 13, 6.5, cloth), swing - bend, 12, 6, cloth)
        sketch.limb((ankle[0] - 2, ankle[1] + 1), math.pi / 2 + 0.6 * (swing - bend), 8, 5, boot)
    sketch.box(x - 29, y + 56, 14, 34, 4, PACK)
    sketch.box(x - 21 - lean / 2, y + 51, 44, 48, 11, SUIT)
    sketch.box(x - 25 + lean / 2, y + 2, 54, 50, 19, WHITE)
    sketch.box(x - 8 + lean / 2, y + 14, 37, 25, 12, VISOR)
    for left in (7, 18):
        sketch.box(x + left + lean / 2, y + 27 - eye / 2, 6, eye, min(eye, 6) / 2, EYE)
    sketch.box(x - 21, y + 47, 45, 9, 4, SCARF)
    hand = sketch.limb((x - 3, y + 64), arm, 19, 5.5, SLEEVE)
    sketch.disc(*hand, 6, WHITE)
    return sketch.finished()


def stride(phase: float) -> Image.Image:
    """Draw the walk at a `phase` in radians. A knee bends while its leg swings forwards."""
    far, near = ((0.85 * math.sin(own), 1.3 * max(math.cos(own + 0.5), 0)) for own in (phase + math.pi, phase))
    return hero((far, near), -0.95 * math.sin(phase), dip=5 * math.sin(phase) ** 2, lean=3)


def save_hero() -> None:
    """Write the hero's frames side by side, and describe them as Aseprite would."""
    straight = ((0.0, 0.0), (0.0, 0.0))
    tags = {
        "idle": [(hero(straight, 0.05), 2400), (hero(straight, 0.05, eye=2), 120)],
        "walk": [(stride(math.tau * number / 8), 55) for number in range(8)],
        "jump": [(hero(((1.1, 1.5), (-0.35, 0.5)), -0.9, lean=2), 100)],
        "fall": [(hero(((0.5, 0.4), (-0.3, 0.7)), -1.7), 100)],
        "hang": [(hero(((0.3, 0.7), (0.0, 0.7)), 2.1), 100)],
    }
    poses = [pose for poses in tags.values() for pose in poses]
    (width, height), frames, ranges, first = FRAME, [], [], 0
    sheet = Image.new("RGBA", (width * len(poses), height))
    for number, (image, milliseconds) in enumerate(poses):
        sheet.paste(image, (width * number, 0))
        frames.append({"frame": {"x": width * number, "y": 0, "w": width, "h": height}, "duration": milliseconds})
    for name, own in tags.items():
        ranges.append({"name": name, "from": first, "to": first + len(own) - 1})
        first += len(own)
    sheet.save(FOLDER / "hero_sheet.png", optimize=True)
    text = json.dumps({"frames": frames, "meta": {"image": "hero_sheet.png", "frameTags": ranges}})
    (FOLDER / "hero_sheet.json").write_text(text.replace(' {"frame"', '\n {"frame"') + "\n", encoding="utf-8")


def cloud() -> Image.Image:
    sketch = Sketch((256, 96))
    for color, lift in (("#dfe6f5", 0), ("#ffffff", 7)):
        sketch.box(8, 62 - lift, 240 - lift, 30, 15, color)
        for x, y, radius in ((62, 62, 28), (112, 50, 40), (162, 58, 31), (200, 68, 22)):
            sketch.disc(x, y - lift, radius, color)
    return sketch.finished()


def sun() -> Image.Image:
    """Draw a disc in a wide glow."""
    distance = np.hypot(*(np.indices((256, 256)) - 127.5)) / 128
    alpha = np.maximum(np.clip((0.3 - distance) * 128, 0, 1), 0.75 * np.clip(1 - distance, 0, 1) ** 2)
    image = Image.new("RGBA", (256, 256), "#fff0c8")
    image.putalpha(Image.fromarray(np.rint(255 * alpha).astype(np.uint8)))
    return image


def grass() -> Image.Image:
    """Draw turf that repeats sideways. The surface of the ground runs through the middle of the picture."""
    sketch = Sketch((64, 64))
    for color, depth in (("#2f6b58", 14), ("#5fb483", 8)):
        sketch.box(0, 32, 64, depth, 0, color)
        for x in range(8, 64, 16):
            sketch.disc(x, 32 + depth, 8, color)
    sketch.box(0, 32, 64, 4, 0, "#8fd6a0")
    for x, height in ((9, 7), (14, 4), (37, 5), (51, 8), (55, 5)):
        sketch.polygon([(x - 2.5, 33), (x + 1, 32 - height), (x + 2.5, 33)], "#8fd6a0")
    return sketch.finished()


if __name__ == "__main__":
    save_hero()
    for drawing in (cloud, sun, grass):
        drawing().save(FOLDER / f"{drawing.__name__}.png", optimize=True)
