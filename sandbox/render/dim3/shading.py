"""Lighting, and writing lit pixels eight at a time."""

from sandbox.core.bodies.fields import ROUNDER
from sandbox.jit import (
    Lanes,
    Mask,
    Vec3,
    WideVec3,
    bits_of,
    each_bit,
    inline,
    kernel,
    load_lanes,
    maximum,
    minimum,
    store_lanes,
    vec,
    where,
)
from sandbox.jit.values import Number
from sandbox.render.base.raster import WHITE, begin_coat, paint_pixel
from sandbox.render.dim3.frame import GHOSTS, OPAQUE, SHADOWS, Frame3D

SUN = SUN_X, SUN_Y, SUN_Z = -0.36, 0.8, 0.48
"""The unit vector that points towards the sun."""
AMBIENT, SKYLIGHT, SUNLIGHT = 0.48, 0.11, 0.48
"""The brightness that every surface gets, and what it gains by facing the sky and by facing the sun."""
MAX_SHADOW_TRANSPARENCY = 127
"""The transparency, from 0 to 255, above which a solid casts no shadow."""
GHOST_TRANSPARENCY = 160
"""The transparency of a ghost, from 0 to 255."""
SURFACE_STEP = 4.0
"""The difference between the numbers of two surfaces. It leaves room to add a cosine to each."""


@inline
def sun() -> Vec3:
    """Return the unit vector that points towards the sun."""
    return vec(SUN_X, SUN_Y, SUN_Z)


@inline
def lighting(normal_up: Number, facing: Number) -> Number:
    """Return a surface's brightness, up to 1, given the components of its normal upwards and towards the sun.

    The side that is turned from the sun darkens a little further, so that its faces can be told apart.
    """
    return minimum(normal_up * SKYLIGHT + maximum(facing * SUNLIGHT, facing * 0.08) + AMBIENT, 1.0)


@inline
def channels(color: int) -> Vec3:
    """Split a colour into a vector of red, green and blue, each from 0 to 255."""
    return vec(1.0 * (color >> 16 & 255), 1.0 * (color >> 8 & 255), 1.0 * (color & 255))


@inline
def rounded(values: Number) -> Number:
    """Round each lane to the nearest integer, by adding and subtracting a number that leaves no fraction bits."""
    return (values + ROUNDER) - ROUNDER


@inline
def packed(color: WideVec3) -> Lanes:
    """Join red, green and blue into colours of the form 0xRRGGBB, which a float32 holds exactly."""
    return rounded(color.x) * 65536.0 + rounded(color.y) * 256.0 + rounded(color.z)


@inline
def unpacked(colors: Lanes) -> WideVec3:
    """Split colours of the form 0xRRGGBB into red, green and blue."""
    red = rounded(colors * (1 / 65536))
    red -= where(red * 65536.0 > colors, 1.0, 0.0)
    rest = colors - red * 65536.0
    green = rounded(rest * (1 / 256) - (0.5 - 1 / 512))
    return vec(red, green, rest - green * 256.0)


@inline
def begin_surface(frame: Frame3D, owner: int, color: int) -> bool:
    """Prepare to draw in a colour, and return whether it belongs in the current layer.

    All that one `owner` draws is one surface, with no outlines inside it, and one coat if it is translucent.
    """
    transparency = GHOST_TRANSPARENCY if frame.layer == GHOSTS else color >> 24 & 255
    frame.alpha, frame.surface = transparency << 24, SURFACE_STEP * (1 + (owner * 0x9E3779B1 >> 16 & 4095))
    begin_coat(frame, 0 if frame.layer == GHOSTS else owner, 0)
    if frame.layer == SHADOWS:
        return transparency <= MAX_SHADOW_TRANSPARENCY
    return (transparency == 0) == (frame.layer == OPAQUE)


@kernel
def blend_lanes(frame: Frame3D, index: int, bits: int) -> None:
    """Blend `frame.colors` into those of the eight pixels from `index` that have a bit."""
    for slot in each_bit(bits):
        paint_pixel(frame, index + slot, frame.colors[slot] & WHITE | frame.alpha, 1.0)


@inline
def paint(frame: Frame3D, index: int, colors: Lanes, facing: Lanes, depths: Lanes, shown: Mask) -> None:
    """Write those of the eight pixels from `index` that are `shown`. A translucent colour leaves no depth."""
    if frame.alpha:
        store_lanes(frame.colors, 0, colors)
        blend_lanes(frame, index, bits_of(shown))
    else:
        store_lanes(frame.pixels, index, where(shown, colors, load_lanes(frame.pixels, index)))
        store_lanes(frame.surfaces, index, where(shown, facing + frame.surface, load_lanes(frame.surfaces, index)))
        store_lanes(frame.camera.depths, index, where(shown, depths, load_lanes(frame.camera.depths, index)))
