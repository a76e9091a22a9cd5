"""An anti-aliased scanline rasteriser for discs, polygons and lines.

Interiors are filled span by span. Only the pixels near an edge compute their coverage, from their distance to the edge.
A shape can have a rim, which is a border of another colour just inside its outline.

Every loop is first clipped to the frame, by comparisons that NaN fails, so no input can stall the rasteriser.
"""

import math

from sandbox.core.base.vectors import clamp, direction, dot, length
from sandbox.jit import Vec, inline, kernel, maximum, minimum, push, resize, sqrt, vec
from sandbox.render.base.frame import MAX_PIXEL, Frame

BLACK, WHITE = 0x000000, 0xFFFFFF
MAX_BRIGHT_POINTS = 6000.0
"""The maximum number of points that a swarm can have and still be drawn at full brightness."""


@inline
def mix(under: int, over: int, fraction: float) -> int:
    """Return the colour that lies `fraction` of the way from `under` to `over`.

    The red and blue bits are far enough apart to share one multiplication.
    """
    weight = int(fraction * 256.0)
    red_blue = (under & 0xFF00FF) * (256 - weight) + (over & 0xFF00FF) * weight
    green = (under & 0xFF00) * (256 - weight) + (over & 0xFF00) * weight
    return (red_blue & 0xFF00FF00 | green & 0xFF0000) >> 8


@inline
def pixel_span(low: float, high: float, size: int) -> tuple[int, int]:
    """Return the half-open range of pixels whose centres lie between two coordinates, clipped to 0 and `size`."""
    first = int(clamp(low + 0.5, 0.0, size))
    return first, max(first, int(clamp(high + 0.5, 0.0, size)))


@inline
def is_drawable(point: Vec) -> bool:
    """Return True if a point is within `MAX_PIXEL` of the origin, and so is neither infinite nor NaN."""
    return abs(point.x) + abs(point.y) < MAX_PIXEL


@inline
def paint_edge(frame: Frame, index: int, distance: float, fill: int, rim: int, rim_width: float) -> None:
    """Blend in one pixel near an outline. `distance` is the signed distance of its centre, positive outside."""
    rim_fraction = clamp(distance + rim_width + 0.5, 0.0, 1.0)
    opacity = clamp(0.5 - distance, 0.0, 1.0) * (1.0 - frame.transparency * (1.0 - rim_fraction))
    frame.pixels[index] = mix(frame.pixels[index], mix(fill, rim, rim_fraction), opacity)


@inline
def fill_span(frame: Frame, start: int, stop: int, color: int) -> None:
    """Fill a range of pixel indices with one colour, at the frame's current transparency."""
    pixels, transparency = frame.pixels, frame.transparency
    for index in range(start, stop):
        pixels[index] = mix(color, pixels[index], transparency) if transparency else color


@kernel
def fill_disc(frame: Frame, center: Vec, radius: float, fill: int, rim: int, rim_width: float) -> None:
    """Draw a disc in the colour `fill`, with a rim in the colour `rim`."""
    if not (is_drawable(center) and radius < MAX_PIXEL):
        return
    outer, inner, width = radius + 0.5, maximum(radius - rim_width - 0.5, 0.0), frame.width
    top, bottom = pixel_span(center.y - outer, center.y + outer, frame.height)
    for y in range(top, bottom):
        dy = y + 0.5 - center.y
        outer_half = sqrt(maximum(outer * outer - dy * dy, 0.0))
        inner_half = sqrt(maximum(inner * inner - dy * dy, 0.0))
        left, right = pixel_span(center.x - outer_half, center.x + outer_half, width)
        start, stop = pixel_span(center.x - inner_half, center.x + inner_half, width)
        fill_span(frame, y * width + start, y * width + stop, fill)
        for first, end in ((left, start), (stop, right)):
            for x in range(first, end):
                paint_edge(frame, y * width + x, length(vec(x + 0.5 - center.x, dy)) - radius, fill, rim, rim_width)


@inline
def convex_span(frame: Frame, y: float, margin: float, left: float, right: float) -> tuple[int, int]:
    """Return the span of a scanline that is inside the polygon `frame.corners`, grown by `margin` pixels."""
    for corner in frame.corners:
        limit = corner.offset + (0.01 if corner.is_inner else margin) - corner.normal.y * y
        if corner.normal.x > 1e-9:
            right = minimum(limit / corner.normal.x, right)
        elif corner.normal.x < -1e-9:
            left = maximum(limit / corner.normal.x, left)
        elif limit < 0.0:
            right = -math.inf
    return pixel_span(left, right, frame.width)


@kernel
def fill_convex(frame: Frame, fill: int, rim: int, rim_width: float) -> None:
    """Draw the convex polygon in `frame.corners`, with a rim. The caller sets the points and normals."""
    left, right, top, bottom = math.inf, -math.inf, math.inf, -math.inf
    for corner in frame.corners:
        if not is_drawable(corner.point):
            return
        corner.offset = dot(corner.normal, corner.point) + frame.dilation
        left, right = minimum(corner.point.x - 0.5, left), maximum(corner.point.x + 0.5, right)
        top, bottom = minimum(corner.point.y - 0.5, top), maximum(corner.point.y + 0.5, bottom)
    left, right = left - frame.dilation, right + frame.dilation
    first_row, end_row = pixel_span(top - frame.dilation, bottom + frame.dilation, frame.height)
    for y in range(first_row, end_row):
        row = y * frame.width
        outer_start, outer_stop = convex_span(frame, y + 0.5, 0.5, left, right)
        start, stop = convex_span(frame, y + 0.5, -rim_width - 0.5, left, right)
        if start == stop:
            start = stop = outer_stop
        fill_span(frame, row + start, row + stop, fill)
        for first, end in ((outer_start, start), (stop, outer_stop)):
            for x in range(first, end):
                distance = -math.inf
                for corner in frame.corners:
                    if not corner.is_inner:
                        distance = maximum(dot(corner.normal, vec(x + 0.5, y + 0.5)) - corner.offset, distance)
                paint_edge(frame, row + x, distance, fill, rim, rim_width)


@kernel
def stroke(frame: Frame, start: Vec, end: Vec, radius: float, color: int, opacity: float) -> None:
    """Draw a line segment with round caps. A line thinner than a pixel is drawn one pixel wide, but fainter."""
    if not (is_drawable(start) and is_drawable(end) and radius < MAX_PIXEL):
        return
    opacity, radius = opacity * minimum(2.0 * radius, 1.0), maximum(radius, 0.5)
    size = length(end - start)
    along, outer, pixels = direction(end - start, size), radius + 0.5, frame.pixels
    left, right = minimum(start.x, end.x) - outer, maximum(start.x, end.x) + outer
    slope, spread = (along.x / along.y, outer / abs(along.y)) if abs(along.y) > 1e-6 else (0.0, math.inf)
    top, bottom = pixel_span(minimum(start.y, end.y) - outer, maximum(start.y, end.y) + outer, frame.height)
    for y in range(top, bottom if right > 0.0 and left < frame.width else top):
        middle = start.x + (y + 0.5 - start.y) * slope
        first, stop = pixel_span(maximum(middle - spread, left), minimum(middle + spread, right), frame.width)
        for x in range(first, stop):
            offset = vec(x + 0.5, y + 0.5) - start
            distance = length(offset - along * clamp(dot(offset, along), 0.0, size))
            index = y * frame.width + x
            pixels[index] = mix(pixels[index], color, opacity * clamp(outer - distance, 0.0, 1.0))


@kernel
def draw_strokes(frame: Frame) -> None:
    """Draw every line in `frame.strokes`."""
    for line in frame.strokes:
        stroke(frame, line.start, line.end, line.radius, line.color, line.opacity)


@kernel
def fill_polygon(frame: Frame, color: int) -> None:
    """Fill the polygon whose edges are `frame.strokes` by the even-odd rule, then stroke the edges to smooth them."""
    top, bottom = math.inf, -math.inf
    for edge in frame.strokes:
        if not is_drawable(edge.start):
            return
        top, bottom = minimum(edge.start.y, top), maximum(edge.start.y, bottom)
    crossings = frame.crossings
    first_row, end_row = pixel_span(top, bottom, frame.height)
    for y in range(first_row, end_row):
        resize(crossings, 0)
        for edge in frame.strokes:
            a, b = edge.start, edge.end
            if (a.y <= y + 0.5) != (b.y <= y + 0.5):
                x, place = a.x + (y + 0.5 - a.y) * (b.x - a.x) / (b.y - a.y), push(crossings)
                while place > 0 and crossings[place - 1] > x:
                    crossings[place] = crossings[place - 1]
                    place -= 1
                crossings[place] = x
        for place in range(0, len(crossings) - 1, 2):
            start, stop = pixel_span(crossings[place], crossings[place + 1], frame.width)
            fill_span(frame, y * frame.width + start, y * frame.width + stop, color)
    draw_strokes(frame)


@inline
def point_color(color: int, count: int) -> int:
    """Return the colour of each of `count` points. Many points are dimmed, so that their sum shows their density."""
    return mix(BLACK, color, clamp(sqrt(MAX_BRIGHT_POINTS / max(count, 1)), 0.06, 1.0))


@inline
def add_color(under: int, red: int, green: int, blue: int) -> int:
    """Add red, green and blue to a colour, saturating each channel at 255. This is additive blending."""
    red, green, blue = (under >> 16 & 255) + red, (under >> 8 & 255) + green, (under & 255) + blue
    return min(red, 255) << 16 | min(green, 255) << 8 | min(blue, 255)
