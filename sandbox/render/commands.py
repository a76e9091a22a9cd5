"""Turning the commands that a scene put on its canvas into pixels."""

import itertools
from collections.abc import Iterable

import numpy as np
import pygame

from sandbox.physics.base.checks import Floats
from sandbox.physics.world import World
from sandbox.play.scene.canvas import DrawCommand, Layer
from sandbox.render.base.text import lettering
from sandbox.render.base.theme import GIZMOS, INTERFACE
from sandbox.render.base.view import View
from sandbox.render.picture import Picture

SHADOW_ALPHA = 150
"""The alpha of the shadow that keeps text of the default colour readable on a scene's own background."""


def paint_commands(
    picture: Picture, world: World, view: View, commands: Iterable[DrawCommand], text_scale: float
) -> None:
    """Draw the commands of a world's scene, in order. A run of images, circles or segments is drawn all at once."""
    for (kind, layer), run in itertools.groupby(commands, _run_of):
        batch, unit = list(run), text_scale if layer.screen else view.scale
        if kind in ("image", "circle"):
            fields = dict(zip(DrawCommand._fields, zip(*batch, strict=True), strict=True))
            centers = _pixels_of(np.concatenate(fields["points"]), layer, view, text_scale)
            with np.errstate(over="ignore"):
                sizes = np.multiply(fields["size"], unit)
            if kind == "image":
                angles, flips, opacities = (np.array(fields[name], float) for name in ("angle", "flip", "opacity"))
                picture.images(world, fields["sprite"], centers, sizes, angles, flips, opacities)
            else:
                picture.strokes(centers, centers, sizes, [_color_of(command, picture) for command in batch])
            continue
        if kind == "segment":
            ends = _pixels_of(np.concatenate([command.points for command in batch]), layer, view, text_scale)
            radii = [_radius_of(command, unit, text_scale) for command in batch]
            picture.strokes(ends[::2], ends[1::2], radii, [_color_of(command, picture) for command in batch])
            continue
        for command in batch:
            points = _pixels_of(command.points, layer, view, text_scale)
            if kind == "line":
                picture.line(points, _radius_of(command, unit, text_scale), _color_of(command, picture))
            elif kind == "polygon":
                picture.polygon(points, _color_of(command, picture))
            elif kind == "text" and np.abs(points).max() < 1e6:
                _paint_text(picture, command, points[0], round(command.size * text_scale))


def _run_of(command: DrawCommand) -> tuple[str, Layer]:
    """Return what neighbouring commands must share to be drawn together. A line of two points is a "segment"."""
    return "segment" if command.kind == "line" and len(command.points) == 2 else command.kind, command.layer


def _radius_of(line: DrawCommand, unit: float, text_scale: float) -> float:
    """Return half of a line's thickness, in pixels. `unit` is the number of pixels in a unit of its points."""
    return line.size * text_scale / 2 if line.radius is None else line.radius * unit


def _pixels_of(points: Floats, layer: Layer, view: View, text_scale: float) -> Floats:
    """Return the places in the picture of some points on a layer."""
    with np.errstate(over="ignore"):
        if layer.screen:
            return points * text_scale
        if layer.parallax != 1:
            points = points + np.multiply(view.center, np.subtract(1, layer.parallax))
        return view.to_pixels(points)


def _color_of(command: DrawCommand, picture: Picture) -> int:
    """Return a command's own colour, or else one that shows on the picture's background."""
    return INTERFACE["background" if picture.is_light else "text"] if command.color is None else command.color


def _paint_text(picture: Picture, command: DrawCommand, pixel: Floats, size: int) -> None:
    (x, y), (width, height), lines = pixel.tolist(), picture.surface.get_size(), command.text.split("\n")
    top, color = y if command.screen else y - 0.6 * size * len(lines), _color_of(command, picture)
    passes = [(color & 0xFFFFFF, 255 - (color >> 24 & 255), 0)]
    if picture.has_background and not picture.is_light and command.color is None:
        passes.insert(0, (GIZMOS["outline"], SHADOW_ALPHA, max(size // 18, 1)))
    for ink, alpha, shift in passes:
        for number, line in enumerate(lines[: height // size + 1]):
            image = lettering(line[: 5 * width // size], size, ink)
            if alpha < 255:
                image = image.copy()
                image.fill((255, 255, 255, alpha), special_flags=pygame.BLEND_RGBA_MULT)
            picture.surface.blit(image, (x - image.width * command.align + shift, top + 1.2 * size * number + shift))
