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


class Vertex3D(Record):
    """A body as it is drawn, between two steps."""

    position: Vec3
    screen: Vec3  # its pixel, and its depth
    color: Vec3  # of cloth there, when lit


class Frame3D(Frame):
    depths: Rows[Float32]
    centers: Rows[Float32]  # 0.5 to 7.5: the centres of eight pixels
    scratch: Rows[Float32]
    eye: Vec3
    right: Vec3
    down: Vec3
    forward: Vec3
    focal: float
    sky_color: int

    shadow_map: Rows[Float32]  # the height of the highest thing on each ray of the sun
    shadow_corner: Vec
    shadow_scale: float  # texels a metre
    shadow_low: Vec  # the texels outside these two have no shadow
    shadow_high: Vec
    is_shadow_pass: bool  # the kernels draw into `shadows`, and not the picture

    vertices: Rows[Vertex3D]
    order: Rows[Int32]  # the shapes, farthest first
    placement: Rows[Placement]


@inline
def to_view(frame: Frame3D, direction: Vec3) -> Vec3:
    return vec(dot(direction, frame.right), dot(direction, frame.down), dot(direction, frame.forward))


@inline
def project(frame: Frame3D, point: Vec3) -> Vec3:
    """Its pixel and its depth."""
    local = to_view(frame, point - frame.eye)
    x, y = local.x * frame.focal / local.z, local.y * frame.focal / local.z
    return vec(0.5 * frame.width + x, 0.5 * frame.height + y, local.z)


@inline
def sun() -> Vec3:
    return vec(SUN_X, SUN_Y, SUN_Z)


@inline
def shadow_texel(frame: Frame3D, point: Vec3) -> Vec:
    ground = point - sun() * (point.y / SUN_Y)
    return (vec(ground.x, ground.z) - frame.shadow_corner) * frame.shadow_scale


@inline
def grow_shadow_bounds(frame: Frame3D, texel: Vec, extent: float) -> None:
    margin, last = vec(extent + 2.0, extent + 2.0), vec(SHADOW_SIZE - 1.0, SHADOW_SIZE - 1.0)
    frame.shadow_low = upper_corner(lower_corner(texel - margin, frame.shadow_low), vec(0.0, 0.0))
    frame.shadow_high = lower_corner(upper_corner(texel + margin, frame.shadow_high), last)


@inline
def lighting(normal_up: Number, normal_sun: Number, fraction: Number | float) -> Number:
    """From the sky, and from a share of the sun."""
    return minimum(normal_up * 0.14 + maximum(normal_sun, 0.0) * fraction * 0.56 + 0.48, 1.0)


@inline
def channels(color: int) -> Vec3:
    return vec(1.0 * (color >> 16 & 255), 1.0 * (color >> 8 & 255), 1.0 * (color & 255))


@inline
def rounded(values: Lanes) -> Lanes:
    return (values + ROUNDER) - ROUNDER


@inline
def absolute(values: Lanes) -> Lanes:
    return maximum(values, -values)


@inline
def paint(frame: Frame3D, index: int, color: WideVec3, coverage: Lanes, depth: Lanes, mask: Mask) -> None:
    """Eight pixels, where they are wanted and nearer than what is there. One that is half covered takes the depth."""
    under, before = load_lanes(frame.pixels, index), load_lanes(frame.depths, index)
    shown = mask & (depth < before)
    red = rounded(under * (1 / 65536) - (0.5 - 1 / 131072))
    green = rounded((under - red * 65536.0) * (1 / 256) - (0.5 - 1 / 512))
    old = vec(red, green, under - red * 65536.0 - green * 256.0)
    new = old + (color - old) * coverage
    packed = rounded(new.x) * 65536.0 + rounded(new.y) * 256.0 + rounded(new.z)
    store_lanes(frame.pixels, index, where(shown, packed, under))
    store_lanes(frame.depths, index, where(shown & (coverage > 0.5), depth, before))
