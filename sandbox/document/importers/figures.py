"""Turning the figures of a map into the shapes of a document."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import shapely

from sandbox.document.importers.model import Figure, Matrix, applied
from sandbox.document.schema import Shape
from sandbox.physics.base.checks import SIZE, Floats

TOLERANCE = 0.002
"""The greatest distance between a curve and the straight edges that stand for it, in metres."""
RELATIVE_TOLERANCE = 0.001
"""The greatest such distance as a fraction of the figure's size, which keeps small figures round."""
MAX_CURVE_POINTS = 1024
MAX_POLYGON_POINTS = 2000
"""The number of points above which an area is cut in two, as the time to make a polygon grows faster than they do."""
MAX_CROSSINGS = 50_000
"""The maximum number of pairs of edges that may cross in one outline. Each crossing makes another piece."""
ROUND_OFF = 1e-6
"""The relative error within which two lengths are equal. Files round their matrices to about seven digits."""


def filled(rings: Sequence[Floats], rule: str) -> Any:
    """Return the area that some closed outlines fill, by the rule "nonzero" or "evenodd". They may cross."""
    rings = [np.vstack([ring, ring[:1]]) for ring in rings if len(ring) > 2]
    if not rings:
        return shapely.Polygon()
    if len(rings) == 1 and (polygon := shapely.Polygon(rings[0])).is_valid:
        return polygon
    edges = np.concatenate([np.stack([ring[:-1], ring[1:]], axis=1) for ring in rings])
    tree = shapely.STRtree(lines := shapely.linestrings(edges))
    crossings = 0
    for first in range(0, len(lines), 64):
        if (crossings := crossings + tree.query(lines[first : first + 64], "crosses").shape[1] // 2) > MAX_CROSSINGS:
            raise ValueError(f"its outline crosses itself more than {MAX_CROSSINGS:,} times; simplify it")
    network = shapely.union_all([shapely.LineString(ring) for ring in rings])
    faces, kept = shapely.get_parts(shapely.polygonize(shapely.get_parts(network))), []
    for face, (x, y) in zip(faces, shapely.get_coordinates(shapely.point_on_surface(faces)).tolist(), strict=True):
        # The winding number counts the edges that cross a ray to the right, each with the sign of its direction.
        (x1, y1), (x2, y2) = edges[tree.query(shapely.box(x, y, math.inf, y))].transpose(1, 2, 0)
        side = (x2 - x1) * (y - y1) - (x - x1) * (y2 - y1)
        winding = np.sum((y1 <= y) & (y < y2) & (side > 0)) - np.sum((y2 <= y) & (y < y1) & (side < 0))
        kept += [face] if (winding % 2 if rule == "evenodd" else winding) else []
    return shapely.union_all(kept)


def tolerance_for(size: float, metres_per_unit: float = 1.0) -> float:
    """Return how far the edges of a figure may stray from its curves, in the unit in which its `size` is given."""
    return max(min(TOLERANCE / metres_per_unit, RELATIVE_TOLERANCE * size), 1e-12)


def outline_of(figure: Figure, matrix: Matrix, metres_per_unit: float = 1.0) -> Any:
    """Return a figure after a transform, as Shapely geometry."""
    matrix, geometry = matrix @ figure.matrix, figure.geometry
    if figure.kind in ("box", "ellipse"):
        half = np.divide(geometry, 2)
        radii = half if figure.kind == "ellipse" else np.full(2, figure.radius)
        stretch = float(np.linalg.norm(matrix[:2, :2], 2))
        tolerance = tolerance_for(2 * stretch * half.max(), metres_per_unit)
        count = min(math.ceil(math.pi / 4 * math.sqrt(stretch * radii.max() / (2 * tolerance))), MAX_CURVE_POINTS // 4)
        angles = np.linspace(0, math.pi / 2, count + 1)
        arc = half - radii + radii * np.column_stack([np.cos(angles), np.sin(angles)])
        geometry = shapely.MultiPoint(np.vstack([arc, -arc, arc * (1, -1), arc * (-1, 1)])).convex_hull
    return shapely.transform(geometry, lambda points: applied(matrix, points))


def shapes_of(figure: Figure, matrix: Matrix) -> list[Shape]:
    """Return the shapes of a figure. `matrix` takes it into the frame of a body, in metres.

    Boxes, circles and capsules stay exact unless they are distorted. What is too small for a shape is left out.
    """
    if figure.kind in ("box", "ellipse") and (exact := _exact_shape(figure, matrix @ figure.matrix)):
        return [exact]
    outline = outline_of(figure, matrix)
    if figure.kind == "line":
        lines = (shapely.get_coordinates(line) for line in shapely.get_parts(outline))
        return [_chain(points) for points in lines if len(points) and np.ptp(points, axis=0).max() > 2 * SIZE.low]
    return [_polygon(piece) for piece in _pieces_of(outline.simplify(SIZE.low / 100))]


def _exact_shape(figure: Figure, matrix: Matrix) -> Shape | None:
    (a, c, x), (b, d, y), _ = matrix.tolist()
    across, down, center = math.hypot(a, b), math.hypot(c, d), [_tidy(x), _tidy(y)]
    width, height, radius = figure.geometry[0] * across, figure.geometry[1] * down, figure.radius * across
    if abs(a * c + b * d) > ROUND_OFF * across * down or min(width, height) < 2 * SIZE.low:
        return None
    if radius and not math.isclose(across, down, rel_tol=ROUND_OFF):
        return None
    is_fully_round = figure.kind == "ellipse" or 2 * radius > min(width, height) * (1 - ROUND_OFF)
    if is_fully_round and abs(width - height) < SIZE.low + ROUND_OFF * width:
        return Shape("circle", {"radius": _tidy(width + height) / 4, "center": center})
    if figure.kind == "ellipse":
        return None
    if is_fully_round:
        half = np.divide((a, b) if width > height else (c, d), across) * abs(width - height) / 2
        return Shape("capsule", {"a": (center - half).tolist(), "b": (center + half).tolist(), "radius": _tidy(radius)})
    angle = math.atan2(b, a)
    quarters = round(angle / (math.pi / 2))
    width, height = (height, width) if quarters % 2 else (width, height)
    options = {"angle": _tidy(angle - quarters * math.pi / 2), "radius": _tidy(radius)}
    options = {name: value for name, value in options.items() if value}
    return Shape("box", {"width": _tidy(width), "height": _tidy(height), "center": center, **options})


def _tidy(value: float) -> float:
    """Round a length or an angle, so that a flipped box equals the same box unflipped."""
    return round(value, 12) + 0.0


def _has_spike(polygon: Any) -> bool:
    """Return True if an outline runs out and straight back. Round-off can leave that valid, but not as a `Polygon`."""
    for ring in shapely.get_rings(polygon):
        edges = np.diff(shapely.get_coordinates(ring), axis=0) @ (1, 1j)
        if np.abs(np.angle(edges * np.roll(edges, 1).conj())).max() > math.pi - ROUND_OFF:
            return True
    return False


def _pieces_of(area: Any, is_snapped: bool = False) -> Iterator[Any]:
    """Yield valid polygons that make up an area, each thick enough and with few enough points for a `Polygon`."""
    for piece in shapely.get_parts(shapely.make_valid(area, method="structure", keep_collapsed=False)):
        if piece.geom_type != "Polygon" or piece.area <= SIZE.low * piece.length:
            continue
        if not is_snapped and _has_spike(piece):
            yield from _pieces_of(shapely.set_precision(piece, SIZE.low / 100), is_snapped=True)
        elif len(points := shapely.get_coordinates(piece)) > MAX_POLYGON_POINTS:
            low, high = points.min(axis=0), points.max(axis=0)
            middle = np.where(np.arange(2) == np.argmax(high - low), (low + high) / 2, np.nan)
            for corners in ((*low, *np.fmin(high, middle)), (*np.fmax(low, middle), *high)):
                yield from _pieces_of(piece.intersection(shapely.box(*corners)))
        else:
            holes = [ring for ring in piece.interiors if shapely.Polygon(ring).area > SIZE.low * ring.length]
            yield shapely.Polygon(piece.exterior, holes)


def _polygon(piece: Any) -> Shape:
    points, *holes = (shapely.get_coordinates(ring)[:-1] for ring in shapely.get_rings(piece))
    low, high = points.min(axis=0), points.max(axis=0)
    if not holes and math.isclose(piece.area, np.prod(high - low), rel_tol=1e-9):  # As a box, it can be merged.
        width, height, x, y = map(_tidy, [*(high - low).tolist(), *((low + high) / 2).tolist()])
        return Shape("box", {"width": width, "height": height, "center": [x, y]})
    return Shape("polygon", {"points": points.tolist()} | ({"holes": [h.tolist() for h in holes]} if holes else {}))


def _chain(points: Floats) -> Shape:
    return Shape("chain", {"points": points.tolist()})
