"""Planes and cuboids, by casting a ray through each pixel. They take shadows."""

import math

from sandbox.core.base.vectors import clamp, dot
from sandbox.core.state.dim3 import Placement
from sandbox.jit import (
    LANES,
    Lanes,
    Mask,
    WideVec3,
    any_lane,
    inline,
    kernel,
    like,
    load_lanes,
    maximum,
    minimum,
    resize,
    store_lanes,
    vec,
    where,
)
from sandbox.render.base.raster import covered
from sandbox.render.base.view3d import NEAREST
from sandbox.render.dim3.frame import (
    SHADOW_SIZE,
    SUN_Y,
    Frame3D,
    channels,
    light_on,
    note_shadow,
    paint,
    project,
    rounded,
    shadow_texel,
    size_of,
    sun,
)

HAZE = 2.2
"""A plane is half lost in the sky at this many times the distance of the centre of the view."""


@inline
def rays_of_row(frame: Frame3D, y: int) -> tuple[WideVec3, WideVec3]:
    """Rays through its first eight pixels, each a metre deep, and what each pixel to the right adds to them."""
    across = load_lanes(frame.ramp, 0) - 0.5 * frame.width
    middle = frame.forward + frame.down * ((y + 0.5 - 0.5 * frame.height) / frame.focal)
    wide = vec(across, across, across)
    pace = like(frame.right / frame.focal, wide)
    return like(middle, wide) + pace * across, pace


@inline
def in_sun(frame: Frame3D, x: float, y: float, height: float) -> float:
    """From 0 in shadow to 1, blended between four texels."""
    column, row, shadows = int(x), int(y), frame.shadows
    index, right = row * SHADOW_SIZE + column, x - column
    upper = (shadows[index] < height) * (1.0 - right) + (shadows[index + 1] < height) * right
    index += SHADOW_SIZE
    lower = (shadows[index] < height) * (1.0 - right) + (shadows[index + 1] < height) * right
    return upper + (lower - upper) * (y - row)


@inline
def sunshine(frame: Frame3D, points: WideVec3, wanted: Mask) -> Lanes:
    ground, corner = points - like(sun(), points) * (points.y * (1.0 / SUN_Y)), frame.shadow_corner
    low, high = frame.shaded_low, frame.shaded_high
    x, y = (ground.x - corner.x) * frame.shadow_scale - 0.5, (ground.z - corner.y) * frame.shadow_scale - 0.5
    fractions = where(wanted & (x >= low.x) & (x < high.x) & (y >= low.y) & (y < high.y), 0.0, 1.0)
    if not any_lane(fractions < 1.0):
        return fractions
    for slot in range(LANES):
        frame.scratch[slot] = 1.0 if fractions[slot] else in_sun(frame, x[slot], y[slot], points.y[slot])
    return load_lanes(frame.scratch, 0)


@kernel
def draw_plane(frame: Frame3D, plane: Placement, color: int) -> None:
    """It has lines at a power of ten metres, fades into the sky, and is not seen from behind."""
    eye, normal, ramp = frame.eye - plane.center, plane.y, load_lanes(frame.ramp, 0)
    height, haze = dot(eye, normal), frame.scale / (HAZE * frame.focal)
    pitch = 10.0 ** math.ceil(math.log10(25.0 / frame.scale))
    dark, bright = light_on(normal.y, 0.0, 0.0), light_on(normal.y, dot(normal, sun()), 1.0)
    wide, sharpness = vec(ramp, ramp, ramp), frame.focal * pitch * height
    along_u, along_v = like(plane.x / pitch, wide), like(plane.z / pitch, wide)
    origin, lifted_eye = like(eye, wide), like(frame.eye + normal * 1e-3, wide)
    own, sky = like(channels(color), wide), like(channels(frame.sky_color), wide)
    for y in range(frame.height if height > 0.0 else 0):
        first, pace = rays_of_row(frame, y)
        for x in range(0, frame.width, LANES):
            rays = first + pace * (1.0 * x)
            nearness = dot(rays, like(normal * (-1.0 / height), wide))  # one over the depth
            wanted = (nearness < 1.0 / NEAREST) & (nearness > haze / 5.7) & (ramp < frame.width - x)
            if not any_lane(wanted):
                continue
            depth, square = 1.0 / nearness, nearness * nearness
            points, blur = origin + rays * depth, depth * depth * (1.0 / sharpness)
            u, v = dot(points, along_u), dot(points, along_v)
            line = 1.0 - minimum(size_of(u - rounded(u)), size_of(v - rounded(v))) * (square * sharpness)
            light = sunshine(frame, lifted_eye + rays * depth, wanted) * (bright - dark) + dark
            light *= 1.0 - maximum(line, 0.0) * maximum(0.15 - blur, 0.0)
            fog, ground = 1.03 * haze * haze / (square + haze * haze), own * light
            paint(frame, y * frame.width + x, ground + (sky - ground) * fog, ramp * 0.0 + 1.0, depth, wanted)


@inline
def pierce(box: Placement, start: WideVec3, rays: WideVec3) -> tuple[Lanes, Lanes, WideVec3]:
    """Where rays enter a cuboid and leave it, and the normals where they enter."""
    offset, normals = start - like(box.center, rays), rays * 0.0
    enters, leaves = normals.x - math.inf, normals.x + math.inf
    for along, half in ((box.x, box.half_extents.x), (box.y, box.half_extents.y), (box.z, box.half_extents.z)):
        axis = like(along, rays)
        rate = 1.0 / (dot(rays, axis) + 1e-12)
        middle, reach = -dot(offset, axis) * rate, size_of(rate) * half
        normals += (axis * where(rate > 0.0, -1.0, 1.0) - normals) * where(middle - reach > enters, 1.0, 0.0)
        enters, leaves = maximum(middle - reach, enters), minimum(middle + reach, leaves)
    return enters, leaves, normals


@kernel
def place_corners(frame: Frame3D, box: Placement) -> bool:
    """In the picture, or among the shadows. Returns False if one is behind the eye."""
    resize(frame.corners, 8)
    for number, corner in enumerate(frame.corners):
        x, y, z = (number & 1) * 2 - 1, (number & 2) - 1, (number >> 2) * 2 - 1
        half = box.half_extents
        point = box.center + box.x * (half.x * x) + box.y * (half.y * y) + box.z * (half.z * z)
        seen = project(frame, point)
        if seen.z <= NEAREST and not frame.casting:
            return False
        corner.point = shadow_texel(frame, point) if frame.casting else vec(seen.x, seen.y)
    return True


@kernel
def row_across(frame: Frame3D, y: float, size: int) -> tuple[int, int]:
    """The part of a row that lies between the twelve edges of those corners."""
    left, right = math.inf, -math.inf
    for number in range(8):
        for bit in (1, 2, 4):
            a, b = frame.corners[number & ~bit].point, frame.corners[number].point
            if (a.y <= y) != (b.y <= y):
                x = a.x + (y - a.y) * (b.x - a.x) / (b.y - a.y)
                left, right = minimum(x, left), maximum(x, right)
    return covered(left, right, size)


@kernel
def shade_cuboid(frame: Frame3D, box: Placement) -> None:
    place_corners(frame, box)
    for corner in frame.corners:
        note_shadow(frame, corner.point, 0.0)
    for row in range(SHADOW_SIZE):
        left, right = row_across(frame, row + 0.5, SHADOW_SIZE)
        for column in range(left, right, LANES):
            x = (load_lanes(frame.ramp, 0) + column) / frame.shadow_scale + frame.shadow_corner.x
            ground = vec(x, x * 0.0, x * 0.0 + frame.shadow_corner.y + (row + 0.5) / frame.shadow_scale)
            enters, leaves, _ = pierce(box, ground, like(-sun(), ground))
            index, wanted = row * SHADOW_SIZE + column, (enters < leaves) & (load_lanes(frame.ramp, 0) < right - column)
            heights = where(wanted, enters * -SUN_Y, -math.inf)
            store_lanes(frame.shadows, index, maximum(heights, load_lanes(frame.shadows, index)))


@kernel
def draw_cuboid(frame: Frame3D, box: Placement, color: int) -> None:
    """Near its outline a ray passes through little of it, which serves to smooth the edge."""
    is_ahead = place_corners(frame, box)
    for y in range(frame.height):
        left, right = row_across(frame, y + 0.5, frame.width) if is_ahead else (0, frame.width)
        first, pace = rays_of_row(frame, y)
        for x in range(left, right, LANES):
            rays = first + pace * (1.0 * x)
            enters, leaves, normals = pierce(box, like(frame.eye, rays), rays)
            wanted = (enters > NEAREST) & (enters < leaves) & (load_lanes(frame.ramp, 0) < right - x)
            lifted = like(frame.eye, rays) + rays * enters + normals * (2.0 / frame.shadow_scale)
            fraction = sunshine(frame, lifted, wanted)
            light = light_on(normals.y, dot(normals, like(sun(), rays)), fraction)
            cover = clamp((leaves - enters) * (0.4 * frame.focal) / enters, 0.0, 1.0)
            paint(frame, y * frame.width + x, like(channels(color), rays) * light, cover, enters, wanted)
