"""Drawing planes, by casting a ray through each pixel."""

import math

from sandbox.core.base.vectors import dot
from sandbox.jit import LANES, any_lane, kernel, like, load_lanes, maximum, minimum, vec
from sandbox.render.base.view3d import NEAR_PLANE
from sandbox.render.dim3.frame import DrawnSolid, Frame3D
from sandbox.render.dim3.shading import channels, lighting, packed, paint, rounded, sun

FOG_DISTANCE = 2.2
"""The depth at which a plane has half faded into the sky, as a multiple of the distance to the view's centre."""


@kernel
def draw_plane(frame: Frame3D, plane: DrawnSolid) -> None:
    """Draw a plane that fades into the sky, with grid lines a power of ten metres apart. Its back is invisible."""
    view, centers = frame.camera, load_lanes(frame.centers, 0)
    eye, normal, wide = view.origin - plane.center, plane.y, vec(centers, centers, centers)
    height, density = dot(eye, normal), frame.scale / (FOG_DISTANCE * view.focal)
    spacing = 10.0 ** math.ceil(math.log10(25.0 / frame.scale))
    facing, sharpness = dot(normal, sun()), view.focal * spacing * height
    albedo = like(channels(plane.color) * lighting(normal.y, facing), wide)
    # A ray is described by the inverse of its depth, and by its rates along the plane's axes in grid cells.
    x, y, z = plane.x / spacing, plane.z / spacing, normal / -height
    origin, step = vec(dot(eye, x), dot(eye, y)), vec(dot(view.x, x), dot(view.x, y), dot(view.x, z)) / view.focal
    frame.surface = 0.0  # Like the sky, so that the horizon gets no outline.
    for row in range(view.top, view.bottom if height > 0.0 else 0):
        middle = view.z + view.y * ((row + 0.5 - 0.5 * view.height) / view.focal)
        first = vec(dot(middle, x), dot(middle, y), dot(middle, z)) - step * (0.5 * view.width)
        sky = like(channels(frame.sky[row]), wide)
        for column in range(0, view.width, LANES):
            index, rays = row * view.width + column, like(first, wide) + like(step, wide) * (centers + column)
            shown = (rays.z < 1.0 / NEAR_PLANE) & (rays.z > density / 5.7) & (centers < view.width - column)
            shown = shown & (rays.z * load_lanes(view.depths, index) > 1.0)
            if not any_lane(shown):
                continue
            depth, square = 1.0 / rays.z, rays.z * rays.z
            u, v, blur = rays.x * depth + origin.x, rays.y * depth + origin.y, depth * depth * (1.0 / sharpness)
            line = 1.0 - minimum(abs(u - rounded(u)), abs(v - rounded(v))) * (square * sharpness)
            ground = albedo * (1.0 - maximum(line, 0.0) * maximum(0.15 - blur, 0.0))
            fog = 1.03 * density * density / (square + density * density)
            paint(frame, index, packed(ground + (sky - ground) * fog), (1.0 - fog) * facing, depth, shown)
