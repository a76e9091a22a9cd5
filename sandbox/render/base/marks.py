"""Kernels that make marks stand out over a picture: dimming the picture, outlined arrows, and thinning a crowd."""

from sandbox.core.base.vectors import clamp, direction, length, perpendicular
from sandbox.jit import Int8, Int32, Record, Rows, Struct, Vec, inline, kernel, maximum, minimum, resize, sqrt, vec
from sandbox.render.base.frame import Frame
from sandbox.render.base.raster import fill_convex, mix, pixel_span, stroke

HEAD_WIDTH = 0.45
"""Half the width of an arrowhead, as a fraction of its length."""
CELL = 3.0
"""The side of a cell of `Crowd.covered`, in pixels."""
PATCH = 56.0
"""The side of a patch of the picture in which marks are counted, in points."""
FEW, MANY = 3.0, 14.0
"""The numbers of marks in a patch at which their discs begin to grow, and stop growing."""


class Mark(Record):
    """A candidate for drawing, which keeps weaker candidates out of a disc around it."""

    center: Vec
    radius: float
    growth: float  # The factor by which the radius grows in a crowded patch.
    is_kept: bool


class Crowd(Struct):
    """Marks that compete for room in a picture, strongest first."""

    marks: Rows[Mark]
    covered: Rows[Int8]  # A coarse grid over the picture, which has 1 wherever a kept mark's disc lies.
    counts: Rows[Int32]  # The number of marks in each patch.


@inline
def is_inside(frame: Frame, point: Vec) -> bool:
    return 0.0 <= point.x < frame.width and 0.0 <= point.y < frame.height


@inline
def patch_of(frame: Frame, point: Vec) -> int:
    """Return the index of the patch that holds a point of the picture."""
    side = PATCH * frame.zoom
    return int(point.y / side) * (int(frame.width / side) + 1) + int(point.x / side)


@kernel
def count_marks(crowd: Crowd, frame: Frame) -> None:
    """Count the marks in each patch of the picture."""
    resize(crowd.counts, patch_of(frame, vec(frame.width, frame.height)) + 1)
    for index in range(len(crowd.counts)):
        crowd.counts[index] = 0
    for mark in crowd.marks:
        if is_inside(frame, mark.center):
            crowd.counts[patch_of(frame, mark.center)] += 1


@kernel
def thin_crowd(crowd: Crowd, frame: Frame) -> None:
    """Keep each mark that is inside the picture, and outside the discs of the stronger marks that were kept.

    In a crowded patch the discs are larger, which leaves room to see the bodies.
    """
    count_marks(crowd, frame)
    columns, rows = int(frame.width / CELL) + 1, int(frame.height / CELL) + 1
    resize(crowd.covered, columns * rows)
    covered = crowd.covered
    for index in range(columns * rows):
        covered[index] = 0
    for mark in crowd.marks:
        mark.is_kept = False
        if not is_inside(frame, mark.center):
            continue
        x, y = mark.center.x / CELL, mark.center.y / CELL
        if covered[int(y) * columns + int(x)]:
            continue
        mark.is_kept = True
        crowding = clamp((crowd.counts[patch_of(frame, mark.center)] - FEW) / (MANY - FEW), 0.0, 1.0)
        radius = mark.radius * (1.0 + (mark.growth - 1.0) * sqrt(crowding)) / CELL
        top, bottom = pixel_span(y - radius, y + radius, rows)
        for row in range(top, bottom):
            half = sqrt(maximum(radius * radius - (row + 0.5 - y) * (row + 0.5 - y), 0.0))
            left, right = pixel_span(x - half, x + half, columns)
            for column in range(left, right):
                covered[row * columns + column] = 1


@kernel
def fade(frame: Frame, color: int, fraction: float) -> None:
    """Move every pixel `fraction` of the way towards a colour."""
    pixels = frame.pixels
    for index in range(len(pixels)):
        pixels[index] = mix(pixels[index], color, fraction)


@kernel
def fade_to_backdrop(frame: Frame, fraction: float) -> None:
    """Move every pixel `fraction` of the way back to what `frame.backdrop` holds."""
    pixels, backdrop = frame.pixels, frame.backdrop
    for index in range(len(pixels)):
        pixels[index] = mix(pixels[index], backdrop[index], fraction)


@inline
def draw_head(frame: Frame, tip: Vec, back: Vec, color: int) -> None:
    """Fill the triangle of an arrowhead. `back` runs from the tip to the middle of the base."""
    corners = frame.corners
    resize(corners, 3)
    corners[0].point = tip
    corners[1].point = tip + back + perpendicular(back) * HEAD_WIDTH
    corners[2].point = tip + back - perpendicular(back) * HEAD_WIDTH
    for number in range(3):
        edge = corners[(number + 1) % 3].point - corners[number].point
        corners[number].normal = perpendicular(direction(edge, length(edge)))
        corners[number].is_inner = False
    fill_convex(frame, color, color, 0.0)


@kernel
def draw_outlined(frame: Frame, outline: int, outline_width: float) -> None:
    """Draw every line in `frame.strokes`, with its arrowhead if it has one, over an outline.

    All the outlines are drawn first, so that lines which meet look like one.
    """
    frame.transparency = frame.rounding = 0.0
    for layer in range(2):
        frame.dilation = 0.0 if layer else outline_width
        for line in frame.strokes:
            color, size, end = line.color if layer else outline, length(line.end - line.start), line.end
            if line.head > 0.0 and size > 1.0:
                back = (line.start - line.end) * (minimum(line.head, size) / size)
                draw_head(frame, line.end, back, color)
                end = line.end + back
            stroke(frame, line.start, end, line.radius + frame.dilation, color, 1.0)
