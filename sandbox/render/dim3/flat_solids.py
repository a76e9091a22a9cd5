"""Drawing planes and cuboids by casting a ray through each pixel. These are the only shapes that receive shadows."""

import math

from sandbox.core.base.vectors import clamp, dot
from sandbox.core.state.solids import Placement
from sandbox.jit import (
    LANES,
    Lanes,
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
from sandbox.render.base.raster import pixel_span
from sandbox.render.base.view3d import NEAR_PLANE
from sandbox.render.dim3.frame import Frame3D, project
from sandbox.render.dim3.shading import absolute, channels, lighting, paint, rounded
from sandbox.render.dim3.shadows import SHADOW_SIZE, SUN_Y, grow_shadow_bounds, shadow_texel, sun, sun_visibility

FOG_DISTANCE = 2.2
"""The depth at which a plane has half faded into the sky, as a multiple of the distance to the view's centre."""


@inline
def rays_of_row(frame: Frame3D, y: int) -> tuple[WideVec3, WideVec3]:
    """Return the rays through the first eight pixels of a row, and the change in a ray from one pixel to the next.

    Each ray is scaled to a depth of one metre.
    """
    across = load_lanes(frame.centers, 0) - 0.5 * frame.width
    middle = frame.forward + frame.down * ((y + 0.5 - 0.5 * frame.height) / frame.focal)
    wide = vec(across, across, across)
    step = like(frame.right / frame.focal, wide)
    return like(middle, wide) + step * across, step


@kernel
def draw_plane(frame: Frame3D, plane: Placement, color: int) -> None:
    """Draw a plane that fades into the sky, with grid lines a power of ten metres apart. Its back is invisible."""
    eye, normal, centers = frame.eye - plane.center, plane.y, load_lanes(frame.centers, 0)
    height, density = dot(eye, normal), frame.scale / (FOG_DISTANCE * frame.focal)
    spacing = 10.0 ** math.ceil(math.log10(25.0 / frame.scale))
    dark, bright = lighting(normal.y, 0.0, 0.0), lighting(normal.y, dot(normal, sun()), 1.0)
    wide, sharpness = vec(centers, centers, centers), frame.focal * spacing * height
    along_u, along_v = like(plane.x / spacing, wide), like(plane.z / spacing, wide)
    origin, lifted_eye = like(eye, wide), like(frame.eye + normal * 1e-3, wide)
    albedo = like(channels(color), wide)
    for y in range(frame.height if height > 0.0 else 0):
        first, step = rays_of_row(frame, y)
        sky = like(channels(frame.sky[y]), wide)
        for x in range(0, frame.width, LANES):
            rays = first + step * (1.0 * x)
            inverse_depth = dot(rays, like(normal * (-1.0 / height), wide))
            mask = (inverse_depth < 1.0 / NEAR_PLANE) & (inverse_depth > density / 5.7) & (centers < frame.width - x)
            if not any_lane(mask):
                continue
            depth, square = 1.0 / inverse_depth, inverse_depth * inverse_depth
            points, blur = origin + rays * depth, depth * depth * (1.0 / sharpness)
            u, v = dot(points, along_u), dot(points, along_v)
            line = 1.0 - minimum(absolute(u - rounded(u)), absolute(v - rounded(v))) * (square * sharpness)
            light = sun_visibility(frame, lifted_eye + rays * depth, mask) * (bright - dark) + dark
            light *= 1.0 - maximum(line, 0.0) * maximum(0.15 - blur, 0.0)
            fog, ground = 1.03 * density * density / (square + density * density), albedo * light
            paint(frame, y * frame.width + x, ground + (sky - ground) * fog, centers * 0.0 + 1.0, depth, mask)


@inline
def intersect_cuboid(box: Placement, start: WideVec3, rays: WideVec3) -> tuple[Lanes, Lanes, WideVec3]:
    """Return the ray parameters at which rays enter and leave a cuboid, and the normals where they enter.

    This is the slab test. A ray hits the cuboid if it enters before it leaves.
    """
    offset, normals = start - like(box.center, rays), rays * 0.0
    enters, leaves = normals.x - math.inf, normals.x + math.inf
    for along, half in ((box.x, box.half_extents.x), (box.y, box.half_extents.y), (box.z, box.half_extents.z)):
        axis = like(along, rays)
        rate = 1.0 / (dot(rays, axis) + 1e-12)
        middle, extent = -dot(offset, axis) * rate, absolute(rate) * half
        normals += (axis * where(rate > 0.0, -1.0, 1.0) - normals) * where(middle - extent > enters, 1.0, 0.0)
        enters, leaves = maximum(middle - extent, enters), minimum(middle + extent, leaves)
    return enters, leaves, normals


@kernel
def project_corners(frame: Frame3D, box: Placement) -> bool:
    """Project a cuboid's corners into `frame.corners`, on the screen or, in the shadow pass, on the shadow map.

    Return False if the corners are for the screen and one of them is not beyond the near plane.
    """
    resize(frame.corners, 8)
    for number, corner in enumerate(frame.corners):
        x, y, z = (number & 1) * 2 - 1, (number & 2) - 1, (number >> 2) * 2 - 1
        half = box.half_extents
        point = box.center + box.x * (half.x * x) + box.y * (half.y * y) + box.z * (half.z * z)
        screen = project(frame, point)
        if screen.z <= NEAR_PLANE and not frame.is_shadow_pass:
            return False
        corner.point = shadow_texel(frame, point) if frame.is_shadow_pass else vec(screen.x, screen.y)
    return True


@kernel
def silhouette_span(frame: Frame3D, y: float, size: int) -> tuple[int, int]:
    """Return the span of a scanline that lies between the twelve edges of the cuboid in `frame.corners`."""
    left, right = math.inf, -math.inf
    for number in range(8):
        for bit in (1, 2, 4):
            a, b = frame.corners[number & ~bit].point, frame.corners[number].point
            if (a.y <= y) != (b.y <= y):
                x = a.x + (y - a.y) * (b.x - a.x) / (b.y - a.y)
                left, right = minimum(x, left), maximum(x, right)
    return pixel_span(left, right, size)


@kernel
def cast_cuboid_shadow(frame: Frame3D, box: Placement) -> None:
    """Draw a cuboid into the shadow map."""
    project_corners(frame, box)
    for corner in frame.corners:
        grow_shadow_bounds(frame, corner.point, 0.0)
    for row in range(SHADOW_SIZE):
        left, right = silhouette_span(frame, row + 0.5, SHADOW_SIZE)
        for column in range(left, right, LANES):
            x = (load_lanes(frame.centers, 0) + column) / frame.shadow_scale + frame.shadow_corner.x
            ground = vec(x, x * 0.0, x * 0.0 + frame.shadow_corner.y + (row + 0.5) / frame.shadow_scale)
            enters, leaves, _ = intersect_cuboid(box, ground, like(-sun(), ground))
            index = row * SHADOW_SIZE + column
            mask = (enters < leaves) & (load_lanes(frame.centers, 0) < right - column)
            heights = where(mask, enters * -SUN_Y, -math.inf)
            store_lanes(frame.shadow_map, index, maximum(heights, load_lanes(frame.shadow_map, index)))


@kernel
def draw_cuboid(frame: Frame3D, box: Placement, color: int) -> None:
    """Draw a lit cuboid.

    A ray near the silhouette passes through little of the cuboid, so that length gives the coverage for anti-aliasing.
    """
    is_ahead = project_corners(frame, box)
    for y in range(frame.height):
        left, right = silhouette_span(frame, y + 0.5, frame.width) if is_ahead else (0, frame.width)
        first, step = rays_of_row(frame, y)
        for x in range(left, right, LANES):
            rays = first + step * (1.0 * x)
            enters, leaves, normals = intersect_cuboid(box, like(frame.eye, rays), rays)
            mask = (enters > NEAR_PLANE) & (enters < leaves) & (load_lanes(frame.centers, 0) < right - x)
            lifted = like(frame.eye, rays) + rays * enters + normals * (2.0 / frame.shadow_scale)
            fraction = sun_visibility(frame, lifted, mask)
            light = lighting(normals.y, dot(normals, like(sun(), rays)), fraction)
            coverage = clamp((leaves - enters) * (0.4 * frame.focal) / enters, 0.0, 1.0)
            paint(frame, y * frame.width + x, like(channels(color), rays) * light, coverage, enters, mask)
