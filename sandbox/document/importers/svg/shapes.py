"""The geometry of an SVG file: lengths, transforms, viewports, and the outlines of shapes.

svgelements distorts an arc under a skew, so curves are sampled first, and the points are transformed afterwards.
"""

import math
import re
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np
import shapely
import svgelements
from svgelements.svgelements import SVGLexicalParser

from sandbox.document.importers.figures import MAX_CURVE_POINTS, filled, tolerance_for
from sandbox.document.importers.model import Figure, Matrix, Pair, applied, transform
from sandbox.document.importers.reading import Source, number
from sandbox.document.importers.svg.styles import Style, name_of
from sandbox.physics.base.checks import Floats

SHAPES = ("rect", "circle", "ellipse", "line", "polyline", "polygon", "path")
PIXELS_IN = {"": 1, "px": 1, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "q": 96 / 101.6, "pt": 96 / 72, "pc": 16}
PIXELS_IN |= {"em": 16, "ex": 8}
"""The number of pixels in each unit of length."""
NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
ARGUMENT_COUNTS = {"matrix": (6,), "rotate": (1, 3), **dict.fromkeys(("translate", "scale", "skew"), (1, 2))}
ARGUMENT_COUNTS |= {name + axis: (1,) for name in ("translate", "scale", "skew") for axis in "xy"}
ORIGIN_WORDS = {"left": "0", "top": "0", "center": "50%", "right": "100%", "bottom": "100%"}


def length(name: str, written: str, whole: float) -> float:
    """Return a length in pixels. `whole` is what 100% stands for."""
    units = PIXELS_IN | {"%": whole / 100}
    if not (match := re.fullmatch(rf"({NUMBER})([a-z%]*)", written.strip().lower())) or match[2] not in units:
        raise ValueError(f'"{name}" must be a length, got {written[:30]!r}')
    return number(name, float(match[1]) * units[match[2]])


def lengths(element: Element, names: str, viewport: Pair, default: str = "0") -> list[float]:
    """Return some attributes as lengths. Those of even place are across, and the others are down."""
    written = [(name, element.get(name, "auto")) for name in names.split()]
    return [length(n, default if w in ("auto", "") else w, viewport[k % 2]) for k, (n, w) in enumerate(written)]


def view_box(element: Element) -> list[float] | None:
    if not (written := element.get("viewBox", "").strip()):
        return None
    if len(box := [number("viewBox", part) for part in re.findall(NUMBER, written)]) != 4 or min(box[2:]) <= 0:
        raise ValueError(f'"viewBox" must be a corner and a size, got {written[:40]!r}')
    return box


def viewport_transform(element: Element, size: Pair) -> tuple[Matrix, Pair]:
    """Return the transform that fits an element's `viewBox` into a `size`, and the size in the new coordinates."""
    if not (box := view_box(element)):
        return transform(), size
    words = element.get("preserveAspectRatio", "").lower()
    scale = np.divide(size, box[2:])
    scale = scale if "none" in words else np.full(2, scale.max() if "slice" in words else scale.min())
    align = [0.0 if f"{axis}min" in words else 1.0 if f"{axis}max" in words else 0.5 for axis in "xy"]
    return transform((size - scale * box[2:]) * align - scale * box[:2], scale), (box[2], box[3])


def transform_of(style: Style, viewport: Pair) -> Matrix:
    """Return the matrix of an element's own transform."""
    if (written := style.get("transform", "none").lower()) == "none":
        return transform()
    *calls, rest = (call.strip(", \t\r\n").partition("(") for call in written.split(")"))
    counts = ((len(re.findall(NUMBER, inner)), ARGUMENT_COUNTS.get(name.strip(), ())) for name, _, inner in calls)
    if any(rest) or not all(count in allowed for count, allowed in counts):
        raise ValueError(f"its transform {style['transform'][:60]!r} cannot be read")
    parsed = svgelements.Matrix("".join(f"{name.strip()}({inner})" for name, _, inner in calls))
    parsed.render(ppi=96, width=viewport[0], height=viewport[1])
    a, b, c, d, e, f = (number("transform", parsed[index]) for index in range(6))
    words = [*style.get("transform-origin", "0 0").lower().split(), "center"][:2]
    words = words[::-1] if words[0] in ("top", "bottom") or words[1] in ("left", "right") else words
    origin = np.array([length("transform-origin", ORIGIN_WORDS.get(w, w), viewport[k]) for k, w in enumerate(words)])
    matrix: Matrix = np.array([(a, c, e), (b, d, f), (0, 0, 1)])
    return transform(origin) @ matrix @ transform(-origin)


class Outlines:
    """Makes the figures of shapes. `scale` is the number of metres in a pixel of the page."""

    def __init__(self, source: Source, scale: float) -> None:
        self._source, self._scale = source, scale

    def figures_of(self, element: Element, style: Style, matrix: Matrix, viewport: Pair) -> list[Figure]:
        """Return the figures of a shape, on the page. What is filled or closed is an area, and the rest are lines."""
        if (tag := name_of(element)) in ("circle", "ellipse"):
            diagonal = math.hypot(*viewport) / math.sqrt(2)
            radii = lengths(element, "r r", (diagonal, diagonal)) if tag == "circle" else _radii(element, viewport)
            place = matrix @ transform(lengths(element, "cx cy", viewport))
            return [Figure("ellipse", (2 * radii[0], 2 * radii[1]), place)] * (min(radii) > 0)
        if tag == "rect":
            x, y, width, height = lengths(element, "x y width height", viewport)
            rx, ry = np.clip(_radii(element, viewport), 0, (abs(width) / 2, abs(height) / 2)).tolist()
            squash, radius = (ry / rx, rx) if rx and ry else (1.0, 0.0)  # That makes a round corner elliptical.
            place = matrix @ transform((x + width / 2, y + height / 2), (1, squash))
            return [Figure("box", (width, height / squash), place, radius)] * (min(width, height) > 0)
        if tag == "line":
            data = "M {} {} L {} {}".format(*lengths(element, "x1 y1 x2 y2", viewport))
        else:
            data = element.get("d" if tag == "path" else "points", "").strip()
            data = f"M {data}{' z' * (tag == 'polygon')}" if data and tag != "path" else data
        paths = self._subpaths(data, matrix)
        is_area = [style["fill"].lower() != "none" or np.allclose(path[0], path[-1], 0, 1e-6) for path in paths]
        rings = [path for path, chosen in zip(paths, is_area, strict=True) if chosen]
        area = filled(rings, style.get("fill-rule", "nonzero"))
        lines = [path for path, chosen in zip(paths, is_area, strict=True) if area.is_empty or not chosen]
        return [Figure("area", area)] * (not area.is_empty) + [Figure("line", shapely.LineString(p)) for p in lines]

    def _subpaths(self, data: str, matrix: Matrix) -> list[Floats]:
        """Return the points of each subpath, on the page."""
        self._source.count("points", len(re.findall(NUMBER, data)) // 6)  # This is before any is parsed.
        path, lexer = svgelements.Path(), SVGLexicalParser()
        try:
            lexer.parse(path, re.sub(r"(?<=\d)\.(?!\d)", ".0", data))  # The library misreads a number such as "1.".
            is_whole = lexer.pos >= lexer.limit and data[:1] in "Mm"
        except (ValueError, TypeError, AttributeError, IndexError):
            is_whole = False
        if not is_whole:
            raise ValueError(f"its outline is damaged near {data[max(lexer.pos - 15, 0) : lexer.pos + 15]!r}")
        if not (segments := list(path)):
            return []
        samples = [applied(matrix, _sampled(segment, 4)) for segment in segments]
        extent = np.ptp(np.vstack(samples), axis=0).max()
        tolerance = tolerance_for(number("the size of its outline", extent), self._scale)
        subpaths: list[list[Floats]] = []
        for segment, before, points in zip(segments, [None, *segments], samples, strict=False):
            if isinstance(segment, svgelements.Move):
                subpaths.append([points])
                continue
            if isinstance(before, svgelements.Close):
                subpaths.append([subpaths[-1][-1][-1:]])
            if len(points) > 1:
                # The distance from a chord to its curve is an eighth of the second difference of the samples.
                bend = np.hypot(*np.diff(points, 2, axis=0).T).max() / 8
                count = min(math.ceil(4 * math.sqrt(1.5 * bend / tolerance)), MAX_CURVE_POINTS) or 1
                points = applied(matrix, _sampled(segment, count))[1:]
            self._source.count("points", len(points))
            subpaths[-1].append(points)
        return [np.vstack(pieces) for pieces in subpaths if len(pieces) > 1]


def _radii(element: Element, viewport: Pair) -> list[float]:
    """Return the two radii of an ellipse or a corner. One that is not given equals the other."""
    rx, ry = lengths(element, "rx ry", viewport, "-1")
    return [max(ry if rx < 0 else rx, 0), max(rx if ry < 0 else ry, 0)]


def _sampled(segment: Any, count: int) -> Any:
    """Return the ends of `count` equal steps along a curve, from its start. A straight segment gives its end alone."""
    if not isinstance(segment, svgelements.Curve) or (isinstance(segment, svgelements.Arc) and not segment.sweep):
        return np.array([(segment.end.x, segment.end.y)], float)
    points = np.array(segment.npoint(np.linspace(0, 1, count + 1)), float)
    points[0], points[-1] = (segment.start.x, segment.start.y), (segment.end.x, segment.end.y)
    return points
