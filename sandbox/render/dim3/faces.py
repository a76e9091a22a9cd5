"""Filling convex faces, which make up cuboids, hulls, meshes and cloth.

Each edge is a line in homogeneous coordinates, as in Olano and Greer's method. So a face that reaches behind the eye
needs no clipping. Two faces compute the same line for the edge that they share, and so leave no gap between them.
"""

import math

from sandbox.core.base.vectors import clamp, dot
from sandbox.core.dim3.quaternions import cross
from sandbox.jit import (
    LANES,
    Vec3,
    any_lane,
    bits_of,
    each_bit,
    inline,
    kernel,
    like,
    load_lanes,
    maximum,
    minimum,
    prefetch,
    store_lanes,
    vec,
    where,
)
from sandbox.render.base.view3d import NEAR_PLANE
from sandbox.render.dim3.frame import Frame3D, Projection, homogeneous, mark_drawn, rows_between
from sandbox.render.dim3.shading import packed, paint, rounded

DEPTH_TOLERANCE = 1e-5
"""The fraction by which a face must be nearer than what is there. Of two faces in one plane, the first then wins."""


@kernel
def find_edges(frame: Frame3D, view: Projection, count: int, side: float) -> tuple[int, int]:
    """Fill `frame.edges` for the first `count` corners of `frame.face`, and return the range of rows that it covers.

    The sign of `side` says which way round the corners run on the screen.
    """
    left, right, top, bottom, ahead = math.inf, -math.inf, math.inf, -math.inf, 0
    start = homogeneous(view, frame.face[count - 1].point)
    for number in range(count):
        end, edge = homogeneous(view, frame.face[number].point), frame.edges[number]
        line = cross(start, end) * math.copysign(1.0, side)
        across = line.x if abs(line.x) > 1e-9 * abs(line.y) else 1e-9 * line.y
        edge.slope, offset = -line.y / across, -line.z / across
        edge.left, edge.right = offset if across > 0.0 else -math.inf, offset if across < 0.0 else math.inf
        x, y = end.x / end.z, end.y / end.z
        left, right, top, bottom = minimum(x, left), maximum(x, right), minimum(y, top), maximum(y, bottom)
        start, ahead = end, ahead + (end.z > NEAR_PLANE)
    if ahead < count:
        return view.top, view.bottom if ahead else view.top
    mark_drawn(view, vec(left, top), vec(right, bottom))
    return rows_between(view, top, bottom if left < view.width and right > 0.0 else top)


@inline
def on_screen(view: Projection, gradient: Vec3) -> Vec3:
    """Convert a linear function of the ray (x, y, 1) to the same function of the pixel position (x, y, 1)."""
    x, y = gradient.x / view.focal, gradient.y / view.focal
    return vec(x, y, gradient.z - 0.5 * (x * view.width + y * view.height))


@kernel
def fill_face(frame: Frame3D, view: Projection, count: int, normal: Vec3, is_smooth: bool) -> None:
    """Draw the face whose corners are the first `count` of `frame.face`. They run counter-clockwise about `normal`.

    A smooth face is a triangle, whose corners' colours are interpolated. Any other has the colour of its first corner.
    """
    a, b, c = frame.face[0], frame.face[1], frame.face[2]
    distance, is_parallel = dot(normal, a.point), view.is_parallel
    side = normal.z if is_parallel else distance
    top, bottom = find_edges(frame, view, count, side)
    if top == bottom or not abs(side) > 0.0:
        return
    # The depth is linear on the screen in a parallel projection. In perspective, its inverse is.
    plane = on_screen(view, (vec(-normal.x, -normal.y, distance) if is_parallel else normal) / side)
    to_b = to_c = plane
    if is_smooth:
        volume = dot(a.point, cross(b.point, c.point))
        to_b, to_c = (
            on_screen(view, cross(c.point, a.point) / volume),
            on_screen(view, cross(a.point, b.point) / volume),
        )
    centers, depths, width = load_lanes(frame.centers, 0), view.depths, view.width
    wide = vec(centers, centers, centers)
    color, facing = like(a.color, wide), centers * 0.0 + a.facing
    colors, first_color, first_facing = packed(color), color, facing
    for first_row in range(top, bottom, LANES):
        lefts, rights = centers * 0.0, centers * 0.0 + width
        for number in range(count):
            edge = frame.edges[number]
            shift = (centers + first_row) * edge.slope
            lefts, rights = maximum(shift + edge.left, lefts), minimum(shift + edge.right, rights)
        lefts, rights = rounded(lefts), rounded(rights)
        for slot in each_bit(bits_of((lefts < rights) & (centers < bottom - first_row))):
            y, left, right = first_row + slot, int(lefts[slot]), int(rights[slot])
            start = vec(1.0 * left, y + 0.5, 1.0)
            prefetch(depths, (y + 3) * width + left, 2)
            for x in range(left, right, LANES):
                index, across = y * width + x, centers + (x - left)
                depth, before = across * plane.x + dot(plane, start), load_lanes(depths, index)
                if is_parallel:
                    store_lanes(depths, index, where(across < right - left, minimum(depth, before), before))
                    continue
                shown = (across < right - left) & (depth * before > 1.0 + DEPTH_TOLERANCE)
                if any_lane(shown):
                    depth = 1.0 / depth
                    if is_smooth:
                        u = clamp((across * to_b.x + dot(to_b, start)) * depth, 0.0, 1.0)
                        v = clamp((across * to_c.x + dot(to_c, start)) * depth, 0.0, 1.0 - u)
                        color = like(b.color - a.color, wide) * u + like(c.color - a.color, wide) * v + first_color
                        colors = packed(color)
                        facing = u * (b.facing - a.facing) + v * (c.facing - a.facing) + first_facing
                    paint(frame, index, colors, facing, depth, shown)
