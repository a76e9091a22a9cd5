"""Drawing an image at any size and angle.

A texel is one 64-bit number with 16 bits for each channel, so that one multiplication weighs all four. From the top,
the channels are alpha, green, red and blue. The colours are premultiplied by alpha, which leaves no fringe.
"""

import math

from sandbox.core.base.vectors import clamp
from sandbox.jit import Vec, inline, kernel, maximum, minimum, vec
from sandbox.render.base.frame import MAX_PIXEL, Frame, Quad, Texture
from sandbox.render.base.raster import is_drawable, pixel_span

MIP_LEVELS = 8
"""The number of mip levels of each image. Each is half the size of the last, so that small sprites do not shimmer."""
MIN_TEXELS_PER_PIXEL = 0.8
"""The coarsest that a mip level may be. A lower number blurs more, and a higher one shimmers more."""
MAX_SOFT_EDGE = 1.6
"""The widest that a texel may be, in pixels, for the texture's clear border to serve as the anti-aliased edge."""
CHANNELS = 0x00FF00FF00FF00FF
FRACTION_BITS = 24
"""The number of bits below the point in a texture coordinate."""
ONE = 1 << FRACTION_BITS
WEIGHT_BITS = 7
"""The number of bits in the weight of a texel. With 8, the weighted alpha would reach the sign bit."""
FULL = 1 << WEIGHT_BITS
MAX_SHARPNESS = 2**24
"""The sharpness at which two texels are never blended."""


@inline
def weigh(first: int, second: int, weight: int) -> int:
    """Return the texel that lies `weight` parts in `FULL` of the way from `first` to `second`."""
    return (first << WEIGHT_BITS) + (second - first) * weight >> WEIGHT_BITS & CHANNELS


@inline
def sample(frame: Frame, corner: int, stride: int, right: int, down: int) -> int:
    """Interpolate between the four texels whose top left one is `corner`, by the weights `right` and `down`."""
    texels = frame.texels
    upper = weigh(texels[corner], texels[corner + 1], right)
    return weigh(upper, weigh(texels[corner + stride], texels[corner + stride + 1], right), down)


@inline
def over(under: int, texel: int) -> int:
    """Return the pixel that results from laying a texel over the pixel `under`."""
    alpha = texel >> 48
    spread = under & 0xFF00FF | (under & 0xFF00) << 24
    blended = texel + (spread * (256 - alpha - (alpha >> 7)) >> 8 & CHANNELS)
    return (blended | blended >> 24) & 0xFFFFFF


@inline
def sharpened(coordinate: int, sharpness: int) -> int:
    """Return the weight of the second of two texels. It changes `sharpness` / 256 times as fast as bilinear would."""
    offset = ((coordinate & ONE - 1 | 1) - ONE // 2) * sharpness >> 8 + FRACTION_BITS - WEIGHT_BITS
    return max(min(offset + FULL // 2, FULL), 0)


@inline
def slab(left: float, right: float, offset: float, inverse_slope: float, half: float) -> tuple[float, float]:
    """Return the part of a span in which offset + x / inverse_slope is within `half` of zero."""
    middle, reach = -offset * inverse_slope, half * abs(inverse_slope)
    return maximum(middle - reach, left), minimum(middle + reach, right)


@inline
def mip_level(frame: Frame, first: int, size: Vec) -> Texture:
    """Return the smallest texture of an image that is fine enough for `size` pixels."""
    level, needed = first, size * MIN_TEXELS_PER_PIXEL
    while level < first + MIP_LEVELS - 1:
        smaller = frame.textures[level + 1]
        if smaller.width < maximum(needed.x, 1.0) or smaller.height < maximum(needed.y, 1.0):
            break
        level += 1
    return frame.textures[level]


@kernel
def draw_quad(frame: Frame, quad: Quad) -> None:
    """Draw an image with bilinear filtering.

    Pixel art blends two texels only in the one pixel that their common edge crosses, and not at all while upright.
    """
    center, across, size = quad.center, quad.across, vec(abs(quad.size.x), quad.size.y)
    if not (is_drawable(center) and size.x + size.y < MAX_PIXEL and minimum(size.x, size.y) > 1e-3):
        return
    cosine, sine = abs(across.x), abs(across.y)
    extent = vec(size.x * cosine + size.y * sine, size.x * sine + size.y * cosine) * 0.5 + vec(1.0, 1.0)
    top, bottom = pixel_span(center.y - extent.y, center.y + extent.y, frame.height)
    if top == bottom or not -extent.x < center.x < frame.width + extent.x:
        return
    texture = mip_level(frame, quad.texture, size)
    texel_size = vec(size.x / texture.width, size.y / texture.height)
    is_upright, is_tiny = cosine * sine < 1e-9, minimum(size.x, size.y) < 3.0
    is_snapped = is_upright and not is_tiny and (quad.is_tile or not quad.smooth)
    has_soft_edge = quad.smooth and not (is_snapped or is_tiny) and maximum(texel_size.x, texel_size.y) < MAX_SOFT_EDGE
    is_plain = (has_soft_edge or (quad.smooth and is_snapped)) and quad.opacity == 1.0 and not quad.is_highlighted

    # The border is one clear texel wide, and whole coordinates are the centres of texels.
    inset = 0 if has_soft_edge else ONE
    last_u, last_v = (texture.width + 1) * ONE - max(inset, 1), (texture.height + 1) * ONE - max(inset, 1)
    half = (size + (texel_size if has_soft_edge else vec(1.0, 1.0)) * (0.0 if is_snapped else 1.0)) * 0.5
    rate = vec(math.copysign(ONE / texel_size.x, quad.size.x), ONE / texel_size.y)
    middle = vec(texture.width + 1.0, texture.height + 1.0) * (0.5 * ONE)
    step_u, step_v = int(across.x * rate.x), int(-across.y * rate.y)
    sharpness = vec(1.0, 1.0) if quad.smooth else vec(math.inf, math.inf) if is_snapped else texel_size
    sharp_u, sharp_v = (
        int(256 * clamp(sharpness.x, 1.0, MAX_SHARPNESS)),
        int(256 * clamp(sharpness.y, 1.0, MAX_SHARPNESS)),
    )
    inverse = vec(1.0 / (across.x if cosine > 1e-12 else 1e-12), 1.0 / (-across.y if sine > 1e-12 else 1e-12))
    pixels, first, stride, opacity = frame.pixels, texture.first, texture.width + 2, quad.opacity * FULL
    for y in range(top, bottom):
        below = y + 0.5 - center.y - 1e-6  # A row that two tiles share exactly goes to one of them.
        left, right = slab(-math.inf, math.inf, below * across.y, inverse.x, half.x)
        left, right = slab(left, right, below * across.x, inverse.y, half.y)
        start, stop = pixel_span(center.x + left + 1e-6, center.x + right + 1e-6, frame.width)
        beside, row = start + 0.5 - center.x, y * frame.width
        along, down = beside * across.x + below * across.y, below * across.x - beside * across.y
        next_u = int(clamp(middle.x + along * rate.x, -1e18, 1e18))
        next_v = int(clamp(middle.y + down * rate.y, -1e18, 1e18))
        for index in range(row + start, row + stop if is_plain else 0):
            u, v = max(min(next_u, last_u), inset), max(min(next_v, last_v), inset)
            corner, shift = first + (v >> FRACTION_BITS) * stride + (u >> FRACTION_BITS), FRACTION_BITS - WEIGHT_BITS
            texel = sample(frame, corner, stride, u >> shift & FULL - 1, v >> shift & FULL - 1)
            pixels[index] = over(pixels[index], texel)
            next_u, next_v = next_u + step_u, next_v + step_v
        for index in range(row + start, 0 if is_plain else row + stop):
            u, v = max(min(next_u, last_u), inset), max(min(next_v, last_v), inset)
            corner = first + (v >> FRACTION_BITS) * stride + (u >> FRACTION_BITS)
            texel = sample(frame, corner, stride, sharpened(u, sharp_u), sharpened(v, sharp_v))
            if quad.is_highlighted:
                texel = weigh(texel, (texel >> 48) * 0x0001000100010001, FULL // 4)
            inside = 1.0 if has_soft_edge or is_snapped else minimum(half.x - abs(along), half.y - abs(down))
            pixels[index] = over(pixels[index], weigh(0, texel, int(clamp(inside, 0.0, 1.0) * opacity + 0.5)))
            next_u, next_v, along, down = next_u + step_u, next_v + step_v, along + across.x, down - across.y


@kernel
def draw_quads(frame: Frame) -> None:
    """Draw every image in `frame.quads`, in order."""
    for quad in frame.quads:
        draw_quad(frame, quad)
