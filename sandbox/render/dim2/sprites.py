"""Drawing sprites, which are images attached to bodies."""

import math
from typing import Any

import numpy as np

from sandbox.core.base.vectors import clamp, dot, perpendicular, rotate
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.tables import STATIC
from sandbox.jit import inline, kernel, maximum, vec
from sandbox.render.base.frame import MAX_PIXEL, Frame, Texture
from sandbox.render.base.poses import flip_y
from sandbox.render.base.raster import BLACK, WHITE, is_drawable, mix, pixel_span
from sandbox.render.dim2.bodies import drawn_rotation

MIP_LEVELS = 8
"""The number of mip levels of each image. Each is half the size of the last, so that small sprites do not shimmer."""


def load_textures(frame: Frame, images: list[Any]) -> None:
    """Replace the frame's textures with the mip levels of `images`.

    The colours are premultiplied by alpha, so that interpolating between texels leaves no fringe.
    """
    import PIL.Image

    frame.textures.resize(MIP_LEVELS * len(images))
    frame.texels.resize(0)
    for row, image in enumerate(images):
        picture = PIL.Image.fromarray(image.pixels).convert("RGBa") if image else PIL.Image.new("RGBa", (1, 1))
        for level in range(MIP_LEVELS):
            first, texels = len(frame.texels), np.asarray(picture)[..., [2, 1, 0, 3]].ravel().view("<i4")
            frame.texels.resize(first + len(texels))
            frame.texels.array[first:] = texels
            frame.textures.array[MIP_LEVELS * row + level] = (first, *picture.size)
            halved = (max(picture.width // 2, 1), max(picture.height // 2, 1))
            picture = picture.resize(halved, PIL.Image.Resampling.BOX)


@inline
def texel(frame: Frame, texture: Texture, x: int, y: int) -> int:
    """Return one texel. Coordinates outside the texture are clamped to its edge."""
    column, row = max(min(x, texture.width - 1), 0), max(min(y, texture.height - 1), 0)
    return frame.texels[texture.first + row * texture.width + column]


@inline
def blend(first: int, second: int, fraction: float) -> int:
    """Interpolate between two texels, including their alpha."""
    alpha = (first >> 24 & 255) * (1.0 - fraction) + (second >> 24 & 255) * fraction
    return mix(first & 0xFFFFFF, second & 0xFFFFFF, fraction) | int(alpha + 0.5) << 24


@kernel
def sample(frame: Frame, texture: Texture, u: float, v: float, smooth: bool) -> int:
    """Sample a texture at `u` and `v`, from 0 to 1. The filter is bilinear if `smooth`, and otherwise nearest."""
    x, y = u * texture.width, v * texture.height
    if not smooth:
        return texel(frame, texture, int(x), int(y))
    left, top = math.floor(x - 0.5), math.floor(y - 0.5)
    upper = blend(texel(frame, texture, left, top), texel(frame, texture, left + 1, top), x - 0.5 - left)
    lower = blend(texel(frame, texture, left, top + 1), texel(frame, texture, left + 1, top + 1), x - 0.5 - left)
    return blend(upper, lower, y - 0.5 - top)


@kernel
def draw_sprites(frame: Frame, state: State2D, static: bool) -> None:
    """Draw the sprites of static bodies if `static` is True, and otherwise the sprites of all other bodies."""
    for sprite in state.sprites:
        body = state.bodies[sprite.body]
        if sprite.body == 0 or body.disabled_kind or (body.kind == STATIC) != static:
            continue
        rotation, size = drawn_rotation(frame, body), sprite.size * frame.scale
        center = frame.poses[sprite.body].position + flip_y(rotate(sprite.center, rotation)) * frame.scale
        across, width = flip_y(rotation), abs(size.x)
        if not (is_drawable(center) and width + size.y < MAX_PIXEL):
            continue
        level, min_width = 0, maximum(0.7 * width, 2.0)
        while level < MIP_LEVELS - 1 and frame.textures[MIP_LEVELS * sprite.image + level + 1].width >= min_width:
            level += 1
        texture = frame.textures[MIP_LEVELS * sprite.image + level]
        highlight = 0.25 if sprite.body == frame.highlight else 0.0
        cosine, sine = abs(across.x), abs(across.y)
        extent = vec(width * cosine + size.y * sine, width * sine + size.y * cosine) * 0.5
        left, right = pixel_span(center.x - extent.x - 1.0, center.x + extent.x + 1.0, frame.width)
        top, bottom = pixel_span(center.y - extent.y - 1.0, center.y + extent.y + 1.0, frame.height)
        for y in range(top, bottom):
            for x in range(left, right):
                offset = vec(x + 0.5, y + 0.5) - center
                along, down = dot(offset, across), dot(offset, perpendicular(across))
                coverage = clamp(0.5 - maximum(abs(along) - 0.5 * width, abs(down) - 0.5 * size.y), 0.0, 1.0)
                if coverage > 0.0:
                    color = sample(frame, texture, along / size.x + 0.5, down / size.y + 0.5, sprite.smooth)
                    index, alpha = y * frame.width + x, (color >> 24 & 255) / 255.0
                    under = frame.pixels[index]
                    over = mix(under, BLACK, alpha) + (color & 0xFFFFFF)
                    frame.pixels[index] = mix(under, mix(over, WHITE, highlight * alpha), coverage)
