"""An anti-aliased scanline rasteriser for discs, polygons and lines.

Interiors are filled span by span. Only the pixels near an edge compute their coverage, from their distance to the edge.
A shape can have a rim, which is a border of another colour just inside its outline.

The top byte of a colour is its transparency. Whatever is drawn in one coat counts as one shape, so that the links of a
rope or the pieces of a polygon are no darker where they overlap.

Every loop is first clipped to the frame, by comparisons that NaN fails, so no input can stall the rasteriser.
"""

import math

from sandbox.core.base.vectors import clamp, direction, dot, length, perpendicular
from sandbox.jit import Vec, each_bit, inline, kernel, maximum, minimum, sqrt, vec
from sandbox.render.base.frame import MAX_PIXEL, Frame

BLACK, WHITE = 0x000000, 0xFFFFFF
OVERLAP = 0.01
"""The distance by which the pieces of a polygon overlap, so that round-off leaves no pixel between them, in pixels."""
WORD = 32
"""The number of pixels that one row of `Frame.crossings` has bits for."""
WIDE_STROKE = 4.0
"""The radius above which the interior of a stroke is faster to fill span by span, in pixels."""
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
def shaded(color: int, towards: int, fraction: float) -> int:
    """Return what `mix` does, but with the transparency of `color`."""
    return mix(color, towards, fraction) | color & ~WHITE


@inline
def opacity_of(color: int) -> float:
    return (255 - (color >> 24 & 255)) / 255.0


@inline
def begin_coat(frame: Frame, owner: int, color: int) -> None:
    """Choose the coat to paint in. Within one drawing, the same `owner` and `color` continue the same coat."""
    frame.coat = (frame.drawing & 0xFFFFF) << 34 | (owner * 0x9E3779B1 ^ color) & 0x3FFFFFFFF


@inline
def added_opacity(frame: Frame, index: int, opacity: float) -> float:
    """Return the opacity with which to blend a pixel, to bring the current coat up to `opacity` there."""
    last, wanted = frame.coats[index], int(opacity * 255.0 + 0.5)
    present = last & 255 if last >> 8 == frame.coat else 0
    if wanted <= present:
        return 0.0
    frame.coats[index] = frame.coat << 8 | wanted
    return (wanted - present) / (255 - present) if present else opacity


@inline
def paint_pixel(frame: Frame, index: int, color: int, coverage: float) -> None:
    """Blend a colour, which may be translucent, into the fraction `coverage` of a pixel."""
    opacity = added_opacity(frame, index, coverage * opacity_of(color)) if color >> 24 else coverage
    frame.pixels[index] = mix(frame.pixels[index], color, opacity)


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
    paint_pixel(frame, index, shaded(fill, rim, rim_fraction), opacity)


@kernel
def coat_span(frame: Frame, start: int, stop: int, color: int) -> None:
    """Paint a range of pixel indices in a translucent colour."""
    for index in range(start, stop):
        paint_pixel(frame, index, color, 1.0 - frame.transparency)


@inline
def fill_span(frame: Frame, start: int, stop: int, color: int) -> None:
    """Fill a range of pixel indices with one colour, at the frame's current transparency."""
    pixels, transparency = frame.pixels, frame.transparency
    if color >> 24:
        coat_span(frame, start, stop, color)
    elif transparency:
        for index in range(start, stop):
            pixels[index] = mix(color, pixels[index], transparency)
    else:
        for index in range(start, stop):
            pixels[index] = color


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
        limit = corner.offset + (OVERLAP if corner.is_inner else margin) - corner.normal.y * y
        if corner.normal.x > 1e-9:
            right = minimum(limit / corner.normal.x, right)
        elif corner.normal.x < -1e-9:
            left = maximum(limit / corner.normal.x, left)
        elif limit < 0.0:
            right = -math.inf
    return pixel_span(left, right, frame.width)


@kernel
def distance_to_edges(frame: Frame, point: Vec) -> float:
    """Return the distance from a point to the nearest edge of the polygon `frame.corners`."""
    nearest, start = math.inf, frame.corners[len(frame.corners) - 1].point
    for corner in frame.corners:
        edge, offset = corner.point - start, point - start
        offset -= edge * clamp(dot(offset, edge) / maximum(dot(edge, edge), 1e-30), 0.0, 1.0)
        nearest, start = minimum(dot(offset, offset), nearest), corner.point
    return sqrt(nearest)


@kernel
def fill_convex(frame: Frame, fill: int, rim: int, rim_width: float) -> None:
    """Draw the convex polygon in `frame.corners`, inflated by `frame.rounding`, with a rim.

    The caller sets the points and normals.
    """
    rounding, growth = frame.rounding, frame.rounding + frame.dilation
    left, right, top, bottom = math.inf, -math.inf, math.inf, -math.inf
    for corner in frame.corners:
        if not is_drawable(corner.point):
            return
        corner.offset = dot(corner.normal, corner.point) + frame.dilation
        left, right = minimum(corner.point.x - 0.5, left), maximum(corner.point.x + 0.5, right)
        top, bottom = minimum(corner.point.y - 0.5, top), maximum(corner.point.y + 0.5, bottom)
    left, right = left - growth, right + growth
    first_row, end_row = pixel_span(top - growth, bottom + growth, frame.height)
    for y in range(first_row, end_row):
        row = y * frame.width
        outer_start, outer_stop = convex_span(frame, y + 0.5, rounding + 0.5, left, right)
        start, stop = convex_span(frame, y + 0.5, minimum(rounding - rim_width - 0.5, 0.0), left, right)
        if start == stop:
            start = stop = outer_stop
        fill_span(frame, row + start, row + stop, fill)
        for first, end in ((outer_start, start), (stop, outer_stop)):
            for x in range(first, end):
                distance = -math.inf
                for corner in frame.corners:
                    if not corner.is_inner:
                        distance = maximum(dot(corner.normal, vec(x + 0.5, y + 0.5)) - corner.offset, distance)
                if rounding > 0.0 and distance > 0.0:
                    distance = distance_to_edges(frame, vec(x + 0.5, y + 0.5)) - frame.dilation
                paint_edge(frame, row + x, distance - rounding, fill, rim, rim_width)


@kernel
def fill_piece(frame: Frame, color: int) -> None:
    """Fill the convex polygon in `frame.corners` without anti-aliasing, so that it meets others without a seam."""
    spans, low, high = frame.spans, math.inf, -math.inf
    for corner in frame.corners:
        if not is_drawable(corner.point):
            return
        low, high = minimum(corner.point.y, low), maximum(corner.point.y, high)
    top, bottom = pixel_span(low - OVERLAP, high + OVERLAP, frame.height)
    for y in range(top, bottom):
        spans[y] = vec(math.inf, -math.inf)
    start = frame.corners[len(frame.corners) - 1].point
    for corner in frame.corners:
        edge, low, high = corner.point - start, minimum(start.y, corner.point.y), maximum(start.y, corner.point.y)
        slope = edge.x / edge.y if abs(edge.y) > 1e-9 else 0.0
        first_row, end_row = pixel_span(low - OVERLAP, high + OVERLAP, frame.height)
        for y in range(first_row, end_row):
            x = start.x + (clamp(y + 0.5, low, high) - start.y) * slope
            spans[y] = vec(minimum(x, spans[y].x), maximum(x, spans[y].y))
        start = corner.point
    for y in range(top, bottom):
        left, right = pixel_span(spans[y].x - OVERLAP, spans[y].y + OVERLAP, frame.width)
        fill_span(frame, y * frame.width + left, y * frame.width + right, color)


@inline
def distance_to_segment(offset: Vec, along: Vec, size: float) -> float:
    """Return the distance to a segment of length `size` and direction `along`, from a point `offset` from its start."""
    return length(offset - along * clamp(dot(offset, along), 0.0, size))


@inline
def capsule_span(start: Vec, end: Vec, side: Vec, radius: float, y: float) -> tuple[float, float]:
    """Return the ends of the part of a scanline that is within `radius` of a segment, whose unit normal is `side`."""
    left, right = math.inf, -math.inf
    for center in (start, end):
        square = radius * radius - (y - center.y) * (y - center.y)
        if square > 0.0:
            left, right = minimum(center.x - sqrt(square), left), maximum(center.x + sqrt(square), right)
    for shift in (side * radius, side * -radius):
        a, b = start + shift, end + shift
        if (a.y <= y) != (b.y <= y):
            x = a.x + (y - a.y) * (b.x - a.x) / (b.y - a.y)
            left, right = minimum(x, left), maximum(x, right)
    return left, right


@kernel
def wide_stroke(frame: Frame, start: Vec, end: Vec, radius: float, color: int) -> None:
    """Draw a line segment with round caps, and compute the coverage only of the pixels near its edge."""
    size, outer = length(end - start), radius + 0.5
    along, transparency, frame.transparency = direction(end - start, size), frame.transparency, 0.0
    top, bottom = pixel_span(minimum(start.y, end.y) - outer, maximum(start.y, end.y) + outer, frame.height)
    for y in range(top, bottom):
        low, high = capsule_span(start, end, perpendicular(along), outer, y + 0.5)
        left, right = pixel_span(low, high, frame.width)
        low, high = capsule_span(start, end, perpendicular(along), radius - 0.5, y + 0.5)
        first, stop = pixel_span(low, high, frame.width) if low < high else (right, right)
        fill_span(frame, y * frame.width + first, y * frame.width + stop, color)
        for edge_start, edge_stop in ((left, first), (stop, right)):
            for x in range(edge_start, edge_stop):
                distance = distance_to_segment(vec(x + 0.5, y + 0.5) - start, along, size)
                paint_pixel(frame, y * frame.width + x, color, clamp(outer - distance, 0.0, 1.0))
    frame.transparency = transparency


@kernel
def stroke(frame: Frame, start: Vec, end: Vec, radius: float, color: int, opacity: float) -> None:
    """Draw a line segment with round caps. A line thinner than a pixel is drawn one pixel wide, but fainter."""
    if not (is_drawable(start) and is_drawable(end) and radius < MAX_PIXEL):
        return
    opacity, radius = opacity * minimum(2.0 * radius, 1.0), maximum(radius, 0.5)
    size = length(end - start)
    along, outer = direction(end - start, size), radius + 0.5
    left, right = minimum(start.x, end.x) - outer, maximum(start.x, end.x) + outer
    if radius > WIDE_STROKE and opacity == 1.0 and right > 0.0 and left < frame.width:
        wide_stroke(frame, start, end, radius, color)
        return
    slope, spread = (along.x / along.y, outer / abs(along.y)) if abs(along.y) > 1e-6 else (0.0, math.inf)
    top, bottom = pixel_span(minimum(start.y, end.y) - outer, maximum(start.y, end.y) + outer, frame.height)
    for y in range(top, bottom if right > 0.0 and left < frame.width else top):
        middle = start.x + (y + 0.5 - start.y) * slope
        first, stop = pixel_span(maximum(middle - spread, left), minimum(middle + spread, right), frame.width)
        for x in range(first, stop):
            distance = distance_to_segment(vec(x + 0.5, y + 0.5) - start, along, size)
            paint_pixel(frame, y * frame.width + x, color, opacity * clamp(outer - distance, 0.0, 1.0))


@kernel
def draw_strokes(frame: Frame, is_one_coat: bool) -> None:
    """Draw every line in `frame.strokes`, in one coat for all or in one for each."""
    frame.transparency = 0.0
    for number, line in enumerate(frame.strokes):
        begin_coat(frame, 0 if is_one_coat else number, line.color)
        stroke(frame, line.start, line.end, line.radius, line.color, line.opacity)


@kernel
def fill_polygon(frame: Frame, color: int) -> None:
    """Fill the polygon whose edges are `frame.strokes` by the even-odd rule, then stroke the edges to smooth them."""
    crossings, stride, top, bottom = frame.crossings, frame.width // WORD + 1, frame.height, 0
    for edge in frame.strokes:
        if not is_drawable(edge.start):
            return
    for edge in frame.strokes:
        a, b = edge.start, edge.end
        first_row, end_row = pixel_span(minimum(a.y, b.y), maximum(a.y, b.y), frame.height)
        top, bottom = min(first_row, top), max(end_row, bottom)
        for y in range(first_row, end_row):
            x = int(clamp(a.x + (y + 0.5 - a.y) * (b.x - a.x) / (b.y - a.y) + 0.5, 0.0, frame.width))
            crossings[y * stride + x // WORD] ^= 1 << x % WORD
    frame.transparency = 0.0
    begin_coat(frame, 0, color)
    for y in range(top, bottom):
        start, is_inside = 0, False
        for word in range(stride):
            for bit in each_bit(crossings[y * stride + word]):
                place = y * frame.width + WORD * word + bit
                if is_inside:
                    fill_span(frame, start, place, color)
                start, is_inside = place, not is_inside
            crossings[y * stride + word] = 0
    draw_strokes(frame, True)


@inline
def point_opacity(color: int, count: int) -> float:
    """Return the strength of each of `count` points. Many points are faint, so that their sum shows their density."""
    return opacity_of(color) * clamp(sqrt(MAX_BRIGHT_POINTS / max(count, 1)), 0.06, 1.0)


@inline
def point_color(color: int, count: int) -> int:
    """Return the colour that each of `count` points adds to a dark sky."""
    return mix(BLACK, color, point_opacity(color, count))


@inline
def add_color(under: int, red: int, green: int, blue: int) -> int:
    """Add red, green and blue to a colour, saturating each channel at 255. This is additive blending."""
    red, green, blue = (under >> 16 & 255) + red, (under >> 8 & 255) + green, (under & 255) + blue
    return min(red, 255) << 16 | min(green, 255) << 8 | min(blue, 255)
