"""Darkening the pixels that the sun does not reach. This runs once, after all the opaque surfaces have been drawn."""

from sandbox.core.base.vectors import dot
from sandbox.core.dim3.quaternions import to_local
from sandbox.jit import (
    LANES,
    Lanes,
    WideVec3,
    any_lane,
    bits_of,
    inline,
    kernel,
    like,
    load_lanes,
    maximum,
    minimum,
    store_lanes,
    vec,
    where,
)
from sandbox.render.dim3.frame import Frame3D, to_view
from sandbox.render.dim3.shading import AMBIENT, SKYLIGHT, SUNLIGHT, SURFACE_STEP, packed, rounded, unpacked

BIAS, SLOPE_BIAS, MAX_SLOPE = 0.7, 1.7, 8.0
"""The depth by which an occluder must be nearer the sun, in texels. It grows with a surface's slope, up to a limit."""
FADE = 0.06
"""The width of the border of the shadow map in which shadows fade out, as a fraction of its side."""


@kernel
def list_lookups(frame: Frame3D, row: int) -> int:
    """Find where the sunlit pixels of a row lie in the shadow map, and return the number of lookups that they fill."""
    view, sun, centers, count = frame.camera, frame.sun, load_lanes(frame.centers, 0), 0
    wide, half = vec(centers, centers, centers), 0.5 * sun.width
    eye, step = to_view(sun, view.origin) * sun.focal, to_local(sun, view.x) * (sun.focal / view.focal)
    first = to_local(sun, view.z + view.y * ((row + 0.5 - 0.5 * view.height) / view.focal)) * sun.focal
    low, high = sun.low - vec(half + 2.0, half + 2.0), sun.high - vec(half - 2.0, half - 2.0)
    for column in range(0, view.width, LANES):
        index = row * view.width + column
        surfaces = load_lanes(frame.surfaces, index)
        facing = surfaces - rounded(surfaces * (1.0 / SURFACE_STEP)) * SURFACE_STEP
        rays = like(first, wide) + like(step, wide) * (centers + (column - 0.5 * view.width))
        points = like(eye, wide) + rays * load_lanes(view.depths, index)
        margin = (half - 3.0) - maximum(abs(points.x), abs(points.y))
        mask = (facing > 0.0) & (margin > 0.0) & (centers < view.width - column)
        mask = mask & (points.x > low.x) & (points.x < high.x) & (points.y > low.y) & (points.y < high.y)
        if any_lane(mask):
            x, y = where(mask, points.x, 0.0) + (half - 0.5), where(mask, points.y, 0.0) + (half - 0.5)
            slope = minimum(1.0 / facing - 0.6 * facing, MAX_SLOPE)  # This is a little more than the tangent.
            sunlight = facing * SUNLIGHT / (facing * SUNLIGHT + (AMBIENT + 0.5 * SKYLIGHT))
            lookup = frame.lookups[count]
            lookup.across, lookup.down = x - rounded(x), y - rounded(y)
            store_lanes(frame.lookup_depths, count * LANES, (points.z - slope * SLOPE_BIAS - BIAS) * (1.0 / sun.focal))
            lookup.sunlight = where(mask, sunlight * minimum(margin * (0.5 / (FADE * half)), 1.0), 0.0)
            store_lanes(frame.lookup_texels, count * LANES, (rounded(y) - 1.0) * sun.width + (rounded(x) - 1.0))
            frame.lookup_pixels[count] = index
            count += 1
    return count


@inline
def spline_weights(offset: Lanes) -> WideVec3:
    """Return the weights of three adjacent texels in a quadratic B-spline, at an offset from the middle one."""
    return vec((0.5 - offset) * (0.5 - offset) * 0.5, 0.75 - offset * offset, (0.5 + offset) * (0.5 + offset) * 0.5)


@inline
def shadow_in_row(bits: Lanes, weights: WideVec3) -> tuple[Lanes, Lanes]:
    """Return the sum of the weights whose bits are set among the lowest three, and the bits that are left."""
    first, second, rest = rounded(bits * 0.5 - 0.25), rounded(bits * 0.25 - 0.375), rounded(bits * 0.125 - 0.4375)
    return dot(vec(bits - first * 2.0, first - second * 2.0, second - rest * 2.0), weights), rest


@kernel
def apply_shadows(frame: Frame3D) -> None:
    """Take the sun's light from each pixel that is in shadow. Filtering nine tests softens the shadows' edges."""
    shadow_map, size, texels, occluders = frame.sun.depths, frame.sun.width, frame.lookup_texels, frame.occluders
    for row in range(frame.camera.top, frame.camera.bottom):
        count = list_lookups(frame, row)
        for number in range(count * LANES):
            texel, depth, bits = texels[number], frame.lookup_depths[number], 0
            for line in range(3):
                bits |= (bits_of(load_lanes(shadow_map, texel + line * size) < depth) & 7) << 3 * line
            occluders[number] = bits
        for number in range(count):
            found = load_lanes(occluders, number * LANES)
            if any_lane(found > 0.0):
                lookup = frame.lookups[number]
                across, index = spline_weights(lookup.across), frame.lookup_pixels[number]
                top, rest = shadow_in_row(found, across)
                middle, last = shadow_in_row(rest, across)
                shadow = dot(vec(top, middle, shadow_in_row(last, across)[0]), spline_weights(lookup.down))
                lit = unpacked(load_lanes(frame.pixels, index))
                store_lanes(frame.pixels, index, packed(lit * (1.0 - shadow * lookup.sunlight)))
