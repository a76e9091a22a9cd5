"""Drawing the pictures that bodies wear."""

import math
from typing import Any

import numpy as np

from sandbox.core.base.vectors import clamp, dot, perpendicular, rotate
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.tables import STATIC
from sandbox.jit import inline, kernel, maximum, vec
from sandbox.render.base.frame import FAR, Frame, Texture
from sandbox.render.base.poses import flipped
from sandbox.render.base.raster import BLACK, WHITE, covered, is_near, mix
from sandbox.render.dim2.bodies import rotation_now

LEVELS = 8
"""Of each picture, every one half the size of the last, so that a small sprite does not glitter."""


def load_textures(frame: Frame, images: list[Any]) -> None:
    """Colours are multiplied by their alpha, so that blending two texels leaves no fringe."""
    import PIL.Image

    frame.textures.resize(LEVELS * len(images))
    frame.texels.resize(0)
    for row, image in enumerate(images):
        picture = PIL.Image.fromarray(image.pixels).convert("RGBa") if image else PIL.Image.new("RGBa", (1, 1))
        for level in range(LEVELS):
            first, texels = len(frame.texels), np.asarray(picture)[..., [2, 1, 0, 3]].ravel().view("<i4")
            frame.texels.resize(first + len(texels))
            frame.texels.array[first:] = texels
            frame.textures.array[LEVELS * row + level] = (first, *picture.size)
            halved = (max(picture.width // 2, 1), max(picture.height // 2, 1))
            picture = picture.resize(halved, PIL.Image.Resampling.BOX)


@inline
def texel(frame: Frame, texture: Texture, x: int, y: int) -> int:
    """The edge goes on for ever."""
    column, row = max(min(x, texture.width - 1), 0), max(min(y, texture.height - 1), 0)
    return frame.texels[texture.first + row * texture.width + column]


@inline
def blend(one: int, two: int, fraction: float) -> int:
    alpha = (one >> 24 & 255) * (1.0 - fraction) + (two >> 24 & 255) * fraction
    return mix(one & 0xFFFFFF, two & 0xFFFFFF, fraction) | int(alpha + 0.5) << 24


@kernel
def sample(frame: Frame, texture: Texture, u: float, v: float, smooth: bool) -> int:
    """`u` and `v` go from 0 to 1."""
    x, y = u * texture.width, v * texture.height
    if not smooth:
        return texel(frame, texture, int(x), int(y))
    left, top = math.floor(x - 0.5), math.floor(y - 0.5)
    upper = blend(texel(frame, texture, left, top), texel(frame, texture, left + 1, top), x - 0.5 - left)
    lower = blend(texel(frame, texture, left, top + 1), texel(frame, texture, left + 1, top + 1), x - 0.5 - left)
    return blend(upper, lower, y - 0.5 - top)


@kernel
def draw_sprites(frame: Frame, state: State2D, static: bool) -> None:
    """Those of the scenery, or all the rest."""
    for sprite in state.sprites:
        body = state.bodies[sprite.body]
        if sprite.body == 0 or (body.kind == STATIC) != static:
            continue
        rotation, size = rotation_now(frame, body), sprite.size * frame.scale
        center = frame.poses[sprite.body].position + flipped(rotate(sprite.center, rotation)) * frame.scale
        across, width = flipped(rotation), abs(size.x)
        if not (is_near(center) and width + size.y < FAR):
            continue
        level, narrowest = 0, maximum(0.7 * width, 2.0)
        while level < LEVELS - 1 and frame.textures[LEVELS * sprite.image + level + 1].width >= narrowest:
            level += 1
        texture, glow = frame.textures[LEVELS * sprite.image + level], 0.25 if sprite.body == frame.highlight else 0.0
        cosine, sine = abs(across.x), abs(across.y)
        reach = vec(width * cosine + size.y * sine, width * sine + size.y * cosine) * 0.5
        left, right = covered(center.x - reach.x - 1.0, center.x + reach.x + 1.0, frame.width)
        top, bottom = covered(center.y - reach.y - 1.0, center.y + reach.y + 1.0, frame.height)
        for y in range(top, bottom):
            for x in range(left, right):
                offset = vec(x + 0.5, y + 0.5) - center
                along, down = dot(offset, across), dot(offset, perpendicular(across))
                inside = clamp(0.5 - maximum(abs(along) - 0.5 * width, abs(down) - 0.5 * size.y), 0.0, 1.0)
                if inside > 0.0:
                    color = sample(frame, texture, along / size.x + 0.5, down / size.y + 0.5, sprite.smooth)
                    index, alpha = y * frame.width + x, (color >> 24 & 255) / 255.0
                    under = frame.pixels[index]
                    over = mix(under, BLACK, alpha) + (color & 0xFFFFFF)
                    frame.pixels[index] = mix(under, mix(over, WHITE, glow * alpha), inside)
