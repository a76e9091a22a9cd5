"""The memory that the 3D drawing kernels work on, and the light."""

from sandbox.core.base.vectors import dot, lower_corner, upper_corner
from sandbox.core.bodies.fields import ROUNDER
from sandbox.core.state.dim3 import Placement
from sandbox.jit import (
    Float32,
    Int32,
    Lanes,
    Mask,
    Record,
    Rows,
    Vec,
    Vec3,
    WideVec3,
    inline,
    load_lanes,
    maximum,
    minimum,
    store_lanes,
    vec,
    where,
)
from sandbox.jit.values import Number
from sandbox.render.base.frame import Frame

SHADOW_SIZE = 400
"""Texels along each side of the square of ground that can have shadows."""
SUN_X, SUN_Y, SUN_Z = -0.36, 0.8, 0.48


class Spot(Record):
    """A body as it is drawn, between two steps."""

    position: Vec3
    seen: Vec3  # its pixel, and its depth
    color: Vec3  # of cloth there, when lit


class Frame3D(Frame):
    depths: Rows[Float32]
    ramp: Rows[Float32]  # 0.5 to 7.5: the centres of eight pixels
    scratch: Rows[Float32]
    eye: Vec3
    right: Vec3
    down: Vec3
    forward: Vec3
    focal: float
    sky_color: int

    shadows: Rows[Float32]  # the height of the highest thing on each ray of the sun
    shadow_corner: Vec
    shadow_scale: float  # texels a metre
    shaded_low: Vec  # the texels outside these two have no shadow
    shaded_high: Vec
    casting: bool  # the kernels draw into `shadows`, and not the picture

    spots: Rows[Spot]
    order: Rows[Int32]  # the shapes, farthest first
    placement: Rows[Placement]


@inline
def in_view(frame: Frame3D, direction: Vec3) -> Vec3:
    return vec(dot(direction, frame.right), dot(direction, frame.down), dot(direction, frame.forward))


@inline
def project(frame: Frame3D, point: Vec3) -> Vec3:
    """Its pixel and its depth."""
    seen = in_view(frame, point - frame.eye)
    x, y = seen.x * frame.focal / seen.z, seen.y * frame.focal / seen.z
    return vec(0.5 * frame.width + x, 0.5 * frame.height + y, seen.z)


@inline
def sun() -> Vec3:
    return vec(SUN_X, SUN_Y, SUN_Z)


@inline
def shadow_texel(frame: Frame3D, point: Vec3) -> Vec:
    ground = point - sun() * (point.y / SUN_Y)
    return (vec(ground.x, ground.z) - frame.shadow_corner) * frame.shadow_scale


@inline
def note_shadow(frame: Frame3D, texel: Vec, reach: float) -> None:
    margin, last = vec(reach + 2.0, reach + 2.0), vec(SHADOW_SIZE - 1.0, SHADOW_SIZE - 1.0)
    frame.shaded_low = upper_corner(lower_corner(texel - margin, frame.shaded_low), vec(0.0, 0.0))
    frame.shaded_high = lower_corner(upper_corner(texel + margin, frame.shaded_high), last)


@inline
def light_on(normal_up: Number, normal_sun: Number, fraction: Number | float) -> Number:
    """From the sky, and from a share of the sun."""
    return minimum(normal_up * 0.14 + maximum(normal_sun, 0.0) * fraction * 0.56 + 0.48, 1.0)


@inline
def channels(color: int) -> Vec3:
    return vec(1.0 * (color >> 16 & 255), 1.0 * (color >> 8 & 255), 1.0 * (color & 255))


@inline
def rounded(values: Lanes) -> Lanes:
    return (values + ROUNDER) - ROUNDER


@inline
def size_of(values: Lanes) -> Lanes:
    return maximum(values, -values)


@inline
def paint(frame: Frame3D, index: int, color: WideVec3, cover: Lanes, depth: Lanes, wanted: Mask) -> None:
    """Eight pixels, where they are wanted and nearer than what is there. One that is half covered takes the depth."""
    under, before = load_lanes(frame.pixels, index), load_lanes(frame.depths, index)
    shown = wanted & (depth < before)
    red = rounded(under * (1 / 65536) - (0.5 - 1 / 131072))
    green = rounded((under - red * 65536.0) * (1 / 256) - (0.5 - 1 / 512))
    old = vec(red, green, under - red * 65536.0 - green * 256.0)
    new = old + (color - old) * cover
    packed = rounded(new.x) * 65536.0 + rounded(new.y) * 256.0 + rounded(new.z)
    store_lanes(frame.pixels, index, where(shown, packed, under))
    store_lanes(frame.depths, index, where(shown & (cover > 0.5), depth, before))
