"""Drawing 2D cloth, shaded as if it had folds.

Where real cloth covers less than its rest area, the remainder has gone into folds. So the more a patch is compressed,
the deeper are the folds that are painted on it.
"""

import math

from sandbox.core.base.vectors import clamp, cross
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.tables import AUTOMATIC_COLOR, EMPTY
from sandbox.jit import Vec, inline, kernel, maximum, minimum, sqrt, vec
from sandbox.render.base.frame import Frame, Pose
from sandbox.render.base.raster import WHITE, begin_coat, is_drawable, paint_pixel, pixel_span, shaded, stroke

FOLD_SPACING = 0.8
"""The length of cloth from one fold to the next, in m."""


@kernel
def shade_cloth(frame: Frame, state: State2D) -> None:
    """Replace the colour of each cloth particle in `frame.poses` with its shaded colour."""
    poses, bodies = frame.poses, state.bodies
    for face in state.faces:
        a, b, c = poses[face.a].position, poses[face.b].position, poses[face.c].position
        area = cross(c - a, b - a) / (frame.scale * frame.scale)
        origin = bodies[face.a].rest_position
        rest_area = cross(bodies[face.b].rest_position - origin, bodies[face.c].rest_position - origin)
        for index in (face.a, face.b, face.c):
            poses[index].area += area
            poses[index].rest_area += rest_area
    for index, pose in enumerate(poses):
        if pose.rest_area > 0.0 and not (pose.is_tinted or bodies[index].next_in_ring):
            body = bodies[index]
            spread = clamp(abs(pose.area) / pose.rest_area, 0.0, 1.0)
            steepness = sqrt(1.0 - spread * spread)
            x, y = body.rest_position.x, body.rest_position.y
            phase = 2.0 * math.pi / FOLD_SPACING * x + 0.9 * math.sin(1.7 * x + 0.4 * y)
            light = steepness * (0.42 * math.sin(phase) - 0.2)
            color = frame.cloth_color if body.color == AUTOMATIC_COLOR else body.color
            pose.color = shaded(color, WHITE, light) if light > 0.0 else shaded(color, 0x080410, -light)


@inline
def clip_span(left: float, right: float, weight: float, slope: float) -> tuple[float, float]:
    """Return the part of the span from `left` to `right` in which weight + slope * x is not negative."""
    if slope > 0.0:
        return maximum(-weight / slope, left), right
    if slope < 0.0:
        return left, minimum(-weight / slope, right)
    return left, right if weight >= 0.0 else -math.inf


@inline
def channel_gradient(a: Pose, b: Pose, c: Pose, shift: int) -> tuple[float, Vec]:
    """Return one colour channel at vertex `a`, plus 0.5 for rounding, and its changes from `a` to `b` and to `c`."""
    first = a.color >> shift & 255
    return first + 0.5, vec((b.color >> shift & 255) - first, (c.color >> shift & 255) - first)


@inline
def channel_at(color: tuple[float, Vec], towards_b: float, towards_c: float) -> int:
    """Interpolate a result of `channel_gradient` at the given barycentric coordinates."""
    return int(clamp(color[0] + color[1].x * towards_b + color[1].y * towards_c, 0.0, 255.0))


@kernel
def fill_triangle(frame: Frame, a: Pose, b: Pose, c: Pose) -> None:
    """Fill a triangle, interpolating the colours of its vertices (Gouraud shading).

    The edges are not anti-aliased, so that neighbouring triangles meet without a seam.
    """
    corner, ab, ac = a.position, b.position - a.position, c.position - a.position
    area = cross(ab, ac)
    if not (is_drawable(corner) and is_drawable(ab) and is_drawable(ac) and abs(area) > 1e-6):
        return
    to_b, to_c = vec(ac.y, -ac.x) / area, vec(-ab.y, ab.x) / area
    red, green, blue = channel_gradient(a, b, c, 16), channel_gradient(a, b, c, 8), channel_gradient(a, b, c, 0)
    low, high = corner.y + minimum(minimum(ab.y, ac.y), 0.0), corner.y + maximum(maximum(ab.y, ac.y), 0.0)
    top, bottom = pixel_span(low, high, frame.height)
    pixels, width, transparency = frame.pixels, frame.width, a.color & ~WHITE
    for y in range(top, bottom):
        row_b, row_c = to_b.y * (y + 0.5 - corner.y), to_c.y * (y + 0.5 - corner.y)
        left, right = clip_span(-math.inf, math.inf, row_b, to_b.x)
        left, right = clip_span(left, right, row_c, to_c.x)
        left, right = clip_span(left, right, 1.0 - row_b - row_c, -to_b.x - to_c.x)
        start, stop = pixel_span(corner.x + left - 0.01, corner.x + right + 0.01, width)
        for x in range(start, stop):
            u, v = row_b + to_b.x * (x + 0.5 - corner.x), row_c + to_c.x * (x + 0.5 - corner.x)
            color = channel_at(red, u, v) << 16 | channel_at(green, u, v) << 8 | channel_at(blue, u, v)
            if transparency:
                paint_pixel(frame, y * width + x, color | transparency, 1.0)
            else:
                pixels[y * width + x] = color


@kernel
def draw_cloth(frame: Frame, state: State2D) -> None:
    """Shade and draw the triangles of every cloth and soft body."""
    shade_cloth(frame, state)
    poses = frame.poses
    for face in state.faces:
        if face.a and state.bodies[face.a].kind != EMPTY:
            begin_coat(frame, -state.bodies[face.a].fabric_id, 0)
            corners = (poses[face.a], poses[face.b], poses[face.c], poses[face.a])
            for side in range(3 if face.border_edges else 0):
                if face.border_edges >> side & 1:  # A line under a border edge anti-aliases the outline.
                    stroke(frame, corners[side].position, corners[side + 1].position, 0.9, corners[side].color, 1.0)
            fill_triangle(frame, corners[0], corners[1], corners[2])
