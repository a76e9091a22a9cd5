"""The outlines of a document's shapes, as lists of points in their bodies' frames."""

import math
from collections.abc import Sequence

from sandbox.document.frames import rotated
from sandbox.document.schema import Point, Shape

SOLIDS, LINES = ("circle", "box", "polygon", "capsule"), ("segment", "chain")
"""The types of shape that have an area, and those that have none."""
CIRCLE_SIDES = 32
"""The number of straight sides that stand for a whole circle."""


def convex_pieces(shape: Shape) -> list[list[Point]]:
    """Return convex polygons that make up a shape with an area. Each runs counter-clockwise."""
    options, radius = shape.options, shape.options.get("radius", 0.0)
    if shape.type == "box":
        x, y = (max(options[side] / 2 - radius, 0.0) for side in ("width", "height"))
        corners = (rotated(corner, options["angle"]) for corner in dict.fromkeys([(-x, -y), (x, -y), (x, y), (-x, y)]))
        cores = [[(dx + options["center"][0], dy + options["center"][1]) for dx, dy in corners]]
    elif shape.type == "polygon":
        cores = options["convex_pieces"]
    else:
        cores = [[options["center"]] if shape.type == "circle" else [options["a"], options["b"]]]
    return [_rounded(core, radius) for core in cores]


def line_of(shape: Shape) -> list[Point]:
    """Return the points along a segment or a chain. A loop ends with its first point."""
    points = list(shape.options["points"]) if shape.type == "chain" else [shape.options["a"], shape.options["b"]]
    return points + points[:1] if shape.options.get("loop") else points


def extent_of(shape: Shape) -> tuple[float, float]:
    """Return the width and the height of the upright box around a shape."""
    pieces = [line_of(shape)] if shape.type in LINES else convex_pieces(shape)
    xs, ys = zip(*(point for piece in pieces for point in piece), strict=True)
    return max(xs) - min(xs), max(ys) - min(ys)


def _rounded(core: Sequence[Point], radius: float) -> list[Point]:
    """Return the outline of all that lies within `radius` of a convex polygon, a line or a point."""
    if not radius:
        return list(core)
    outline: list[Point] = []
    for index, (x, y) in enumerate(core):
        (x0, y0), (x1, y1) = core[index - 1], core[(index + 1) % len(core)]
        start = math.atan2(y - y0, x - x0) - math.pi / 2
        turn = abs(math.remainder(math.atan2(y1 - y, x1 - x) - math.pi / 2 - start, math.tau)) if core[1:] else math.tau
        sides = round(turn / math.tau * CIRCLE_SIDES)
        angles = (start + turn * k / max(sides, 1) for k in range(sides + (len(core) > 1)))
        outline += [(x + radius * math.cos(angle), y + radius * math.sin(angle)) for angle in angles]
    return outline
