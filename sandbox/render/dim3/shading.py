"""Lighting, and writing shaded pixels eight at a time through the depth test."""

from sandbox.core.bodies.fields import ROUNDER
from sandbox.jit import (
    LANES,
    Lanes,
    Mask,
    Vec3,
    WideVec3,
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
from sandbox.render.base.raster import added_opacity, begin_coat, opacity_of
from sandbox.render.dim3.frame import Frame3D


@inline
def lighting(normal_up: Number, normal_sun: Number, fraction: Number | float) -> Number:
    """Return a surface's brightness, up to 1, from ambient light, the sky and the visible `fraction` of the sun.

    `normal_up` and `normal_sun` are the components of the surface normal upwards and towards the sun.
    """
    return minimum(normal_up * 0.14 + maximum(normal_sun, 0.0) * fraction * 0.56 + 0.48, 1.0)


@inline
def channels(color: int) -> Vec3:
    """Split a colour into a vector of red, green and blue, each from 0 to 255."""
    return vec(1.0 * (color >> 16 & 255), 1.0 * (color >> 8 & 255), 1.0 * (color & 255))


@inline
def rounded(values: Lanes) -> Lanes:
    """Round each lane to the nearest integer, by adding and subtracting a number that leaves no fraction bits."""
    return (values + ROUNDER) - ROUNDER


@inline
def absolute(values: Lanes) -> Lanes:
    return maximum(values, -values)


@inline
def use_color(frame: Frame3D, owner: int, color: int) -> None:
    """Prepare to draw with the opacity of a colour. All that one `owner` draws is one coat."""
    frame.opacity = opacity_of(color)
    begin_coat(frame, owner, 0)


@kernel
def coat_lanes(frame: Frame3D, index: int) -> None:
    """Turn the coverages of eight pixels, in `frame.scratch`, into the opacities that the current coat adds to them."""
    for slot in range(LANES):
        if frame.scratch[slot] > 0.0:
            frame.scratch[slot] = added_opacity(frame, index + slot, frame.scratch[slot] * frame.opacity)


@inline
def paint(frame: Frame3D, index: int, color: WideVec3, coverage: Lanes, depth: Lanes, mask: Mask) -> None:
    """Blend `color` by `coverage` into the eight pixels from `index`, where `mask` and the depth test allow.

    Only a pixel that is more than half covered by an opaque colour writes its depth.
    """
    under, before = load_lanes(frame.pixels, index), load_lanes(frame.depths, index)
    shown = mask & (depth < before)
    is_solid = shown & (coverage > (0.5 if frame.opacity == 1.0 else 2.0))
    if frame.opacity < 1.0:
        store_lanes(frame.scratch, 0, where(shown, coverage, 0.0))
        coat_lanes(frame, index)
        coverage = load_lanes(frame.scratch, 0)
    red = rounded(under * (1 / 65536) - (0.5 - 1 / 131072))
    green = rounded((under - red * 65536.0) * (1 / 256) - (0.5 - 1 / 512))
    old = vec(red, green, under - red * 65536.0 - green * 256.0)
    new = old + (color - old) * coverage
    packed = rounded(new.x) * 65536.0 + rounded(new.y) * 256.0 + rounded(new.z)
    store_lanes(frame.pixels, index, where(shown, packed, under))
    store_lanes(frame.depths, index, where(is_solid, depth, before))
