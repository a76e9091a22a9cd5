"""Drawing an image at any size and angle.

A texel is one 64-bit number with 16 bits for each channel, so that one multiplication weighs all four. From the top,
the channels are alpha, green, red and blue. The colours are premultiplied by alpha, which leaves no fringe.
"""

import math
from typing import NamedTuple

from sandbox.core.base.vectors import clamp
from sandbox.jit import Vec, configure, inline, kernel, maximum, minimum, vec
from sandbox.render.base.frame import MAX_PIXEL, Frame, Quad, Texture
from sandbox.render.base.raster import is_drawable, pixel_span

configure(__name__, vectorize_loops=False)  # The rows of a sprite are too short to gain, and would need gathers.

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
MAX_SHARPNESS = 2**20
TIE_BREAK = 1e-6
"""The shift that gives a pixel on the edge between two tiles to just one of them, in pixels."""
OPAQUE = 255 << 48
"""The least value of an opaque texel."""


class Sampler(NamedTuple):
    """How to read one texture. Its whole coordinates are the centres of texels, counting those of the border."""

    first: int
    stride: int
    low: int  # The least coordinate that may be read. It keeps out the border, unless that makes the soft edge.
    high_u: int
    high_v: int
    sharp_u: int  # The rate at which a weight changes across the edge of a texel, where 256 is bilinear.
    sharp_v: int
    is_bilinear: bool
    is_nearest: bool


@inline
def weigh(first: int, second: int, weight: int) -> int:
    """Return the texel that lies `weight` parts in `FULL` of the way from `first` to `second`."""
    return first + ((second - first) * weight >> WEIGHT_BITS) & CHANNELS


@inline
def sharpened(coordinate: int, sharpness: int) -> int:
    """Return the weight of the second of two texels. It changes `sharpness` / 256 times as fast as bilinear would."""
    offset = ((coordinate & ONE - 1) - ONE // 2) * sharpness >> 8 + FRACTION_BITS - WEIGHT_BITS
    return max(min(offset + FULL // 2, FULL), 0)


@inline
def can_read(sampler: Sampler, u: int, v: int) -> bool:
    return sampler.low <= u <= sampler.high_u and sampler.low <= v <= sampler.high_v


@inline
def sample(frame: Frame, sampler: Sampler, u: int, v: int) -> int:
    """Return the filtered texel at coordinates for which `can_read` is true."""
    texels, stride = frame.texels, sampler.stride
    if sampler.is_nearest:
        return texels[sampler.first + (v + ONE // 2 >> FRACTION_BITS) * stride + (u + ONE // 2 >> FRACTION_BITS)]
    if sampler.is_bilinear:
        right, down = u >> FRACTION_BITS - WEIGHT_BITS & FULL - 1, v >> FRACTION_BITS - WEIGHT_BITS & FULL - 1
    else:
        right, down = sharpened(u, sampler.sharp_u), sharpened(v, sampler.sharp_v)
    corner = sampler.first + (v >> FRACTION_BITS) * stride + (u >> FRACTION_BITS)
    upper = weigh(texels[corner], texels[corner + 1], right)
    return weigh(upper, weigh(texels[corner + stride], texels[corner + stride + 1], right), down)


@inline
def lay_texel(frame: Frame, index: int, texel: int) -> None:
    """Blend a texel over a pixel."""
    if texel < OPAQUE:
        under, alpha = frame.pixels[index], texel >> 48
        spread = under & 0xFF00FF | (under & 0xFF00) << 24
        texel += spread * (256 - alpha - (alpha >> 7)) >> 8 & CHANNELS
    frame.pixels[index] = (texel | texel >> 24) & 0xFFFFFF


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


@inline
def sampler_for(texture: Texture, texel_size: Vec, smooth: bool, is_snapped: bool, has_soft_edge: bool) -> Sampler:
    """Return the way to read a texture whose texels are `texel_size` pixels large.

    Pixel art blends two texels only in the one pixel that their common edge crosses, and not at all if it is snapped.
    """
    low, inset = (0, 1) if has_soft_edge else (ONE, ONE)
    high_u, high_v = (texture.width + 1) * ONE - inset, (texture.height + 1) * ONE - inset
    sharp_u = int(256 * clamp(texel_size.x, 1.0, MAX_SHARPNESS))
    sharp_v = int(256 * clamp(texel_size.y, 1.0, MAX_SHARPNESS))
    is_nearest = is_snapped and not smooth
    return Sampler(texture.first, texture.width + 2, low, high_u, high_v, sharp_u, sharp_v, smooth, is_nearest)


@kernel
def draw_quad(frame: Frame, quad: Quad, first_row: int, end_row: int) -> None:
    """Draw the part of an image that lies in a range of rows."""
    center, across, size = quad.center, quad.across, vec(abs(quad.size.x), quad.size.y)
    if not (is_drawable(center) and size.x + size.y < MAX_PIXEL and minimum(size.x, size.y) > 1e-3):
        return
    cosine, sine = abs(across.x), abs(across.y)
    extent = vec(size.x * cosine + size.y * sine, size.x * sine + size.y * cosine) * 0.5 + vec(1.0, 1.0)
    top, bottom = pixel_span(center.y - extent.y, center.y + extent.y, end_row)
    if bottom <= first_row or not -extent.x < center.x < frame.width + extent.x:
        return
    texture = mip_level(frame, quad.texture, size)
    texel_size, is_tiny = vec(size.x / texture.width, size.y / texture.height), minimum(size.x, size.y) < 3.0
    is_snapped = cosine * sine < 1e-9 and not is_tiny and (quad.is_tile or not quad.smooth)
    has_soft_edge = quad.smooth and not (is_snapped or is_tiny) and maximum(texel_size.x, texel_size.y) < MAX_SOFT_EDGE
    sampler = sampler_for(texture, texel_size, quad.smooth, is_snapped, has_soft_edge)

    half = (size + (texel_size if has_soft_edge else vec(1.0, 1.0)) * (0.0 if is_snapped else 1.0)) * 0.5
    rate = vec(math.copysign(ONE / texel_size.x, quad.size.x), ONE / texel_size.y)
    middle = vec(texture.width + 1.0, texture.height + 1.0) * (0.5 * ONE)
    step_u, step_v, opacity = int(across.x * rate.x), int(-across.y * rate.y), int(quad.opacity * FULL + 0.5)
    inverse = vec(1.0 / (across.x if cosine > 1e-12 else 1e-12), 1.0 / (-across.y if sine > 1e-12 else 1e-12))
    for y in range(max(top, first_row), bottom):
        below = y + 0.5 - center.y - TIE_BREAK
        left, right = slab(-math.inf, math.inf, below * across.y, inverse.x, half.x)
        left, right = slab(left, right, below * across.x, inverse.y, half.y)
        start, stop = pixel_span(center.x + left + TIE_BREAK, center.x + right + TIE_BREAK, frame.width)
        beside, row, count = start + 0.5 - center.x, y * frame.width + start, stop - start
        along, down = beside * across.x + below * across.y, below * across.x - beside * across.y
        u, v = int(clamp(middle.x + along * rate.x, -1e18, 1e18)), int(clamp(middle.y + down * rate.y, -1e18, 1e18))

        # The interior of the row needs no clamping and no anti-aliasing.
        first, end = count if is_tiny or quad.is_highlighted else 0, count
        while first < end and not can_read(sampler, u + first * step_u, v + first * step_v):
            first += 1
        while first < end and not can_read(sampler, u + (end - 1) * step_u, v + (end - 1) * step_v):
            end -= 1
        for x in range(first, end if sampler.is_bilinear and opacity == FULL else first):
            lay_texel(frame, row + x, sample(frame, sampler, u + x * step_u, v + x * step_v))
        for x in range(first, first if sampler.is_bilinear and opacity == FULL else end):
            lay_texel(frame, row + x, weigh(0, sample(frame, sampler, u + x * step_u, v + x * step_v), opacity))
        for number in range(first + count - end):
            x = number if number < first else number + end - first
            clamped_u = max(min(u + x * step_u, sampler.high_u), sampler.low)
            texel = sample(frame, sampler, clamped_u, max(min(v + x * step_v, sampler.high_v), sampler.low))
            if quad.is_highlighted:
                texel = weigh(texel, (texel >> 48) * 0x0001000100010001, FULL // 4)
            inside = minimum(half.x - abs(along + x * across.x), half.y - abs(down - x * across.y))
            coverage = 1.0 if has_soft_edge or is_snapped else clamp(inside, 0.0, 1.0)
            lay_texel(frame, row + x, weigh(0, texel, int(coverage * opacity + 0.5)))


@kernel
def draw_quads(frame: Frame, first_row: int, end_row: int) -> None:
    """Draw the parts of the images in `frame.quads` that lie in a range of rows. Threads can share the rows."""
    for quad in frame.quads:
        draw_quad(frame, quad, first_row, end_row)


@kernel
def quad_area(frame: Frame) -> float:
    """Estimate the number of pixels that the images in `frame.quads` cover in all."""
    area = 0.0
    for quad in frame.quads:
        width, height = minimum(abs(quad.size.x), frame.width), minimum(quad.size.y, frame.height)
        reach, offset = abs(quad.size.x) + quad.size.y, quad.center - vec(frame.width, frame.height) * 0.5
        if 2.0 * abs(offset.x) < frame.width + reach and 2.0 * abs(offset.y) < frame.height + reach:
            area += width * height
    return area
