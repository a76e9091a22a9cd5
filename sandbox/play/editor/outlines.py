"""The outlines and corners of a document's things, which the editor draws, picks and snaps to."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from sandbox.document import schema
from sandbox.document.frames import anchors_of
from sandbox.document.schema import Point
from sandbox.physics.base.checks import Floats

Lines = list[Floats]
"""Some polylines, each an array of points. A closed one ends where it starts, and a dot has the same point twice."""

JET_SECONDS = 0.25
"""The arrow of a tap is as long as the way that its jet travels in this time, in seconds."""

_HALF_TURN = np.linspace(-math.pi / 2, math.pi / 2, 17)
_HALF_CIRCLE = np.column_stack([np.cos(_HALF_TURN), np.sin(_HALF_TURN)])
_SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


def placed(points: Floats | Sequence[Point], position: Point, angle: float) -> Floats:
    """Return points that are given in a frame at `position` and `angle`, in the frame around it."""
    cos, sin = math.cos(angle), math.sin(angle)
    moved: Floats = np.asarray(points, float) @ ((cos, sin), (-sin, cos)) + position
    return moved


def corners_of(shape: schema.Shape) -> Floats:
    """Return a shape's corners in its body's frame. Those of a capsule are its ends, and a circle has its centre."""
    options = shape.options
    if shape.type == "box":
        size = options["width"], options["height"]
        return placed(_SQUARE * size, options.get("center", (0, 0)), options.get("angle", 0))
    if shape.type == "circle":
        return np.array([options.get("center", (0, 0))], float)
    return np.array(options["points"] if "points" in options else [options["a"], options["b"]], float)


def shape_outline(shape: schema.Shape) -> Lines:
    corners = corners_of(shape)
    if shape.type in ("circle", "capsule"):
        (x, y), cap = corners[-1] - corners[0], _HALF_CIRCLE * shape.options["radius"]
        angle, cap = math.atan2(y, x), cap if x or y else cap[:-1]  # A circle's two halves share their ends.
        corners = np.vstack([placed(cap, corners[-1], angle), placed(-cap, corners[0], angle)])
    elif shape.type in ("chain", "segment") and not shape.options.get("loop"):
        return [corners]
    return [np.vstack([ring, ring[:1]]) for ring in (corners, *(shape.options.get("holes") or ()))]


def local_bounds(body: schema.Body | schema.Region) -> tuple[Floats, Floats]:
    """Return the lower left and upper right corners of the shapes of a body or a region, in its own frame."""
    return bounds_of([line for shape in body.shapes for line in shape_outline(shape)] or [np.zeros((1, 2))])


def bounds_of(lines: Iterable[Floats]) -> tuple[Floats, Floats]:
    points = np.vstack(list(lines))
    return points.min(axis=0), points.max(axis=0)


def outline_of(document: schema.Document, thing: schema.Thing) -> Lines:
    """Return the outline of a thing, in world coordinates."""
    options = thing.options
    if isinstance(thing, schema.Tap):
        return [np.array([thing.position, np.multiply(thing.velocity, JET_SECONDS) + thing.position], float)]
    if isinstance(thing, schema.Liquid) and not thing.shapes:
        places = thing.positions or [emitter["position"] for emitter in thing.emitters] or [thing.position]
        return [rectangle(*bounds_of([np.array(places, float)]))]
    if isinstance(thing, schema.Body | schema.Region):
        lines = [line for shape in thing.shapes for line in shape_outline(shape)] or [np.zeros((2, 2))]
        return [placed(line, thing.position, thing.angle) for line in lines]
    if isinstance(thing, schema.Marker):
        return [np.array([thing.position] * 2, float)]
    if isinstance(thing, schema.Joint):
        start, end = anchors_of(document, thing)
        return [np.array([start, *(options[name] for name in ("over_a", "over_b") if name in options), end], float)]
    if thing.bodies:
        points = np.array([document.things["bodies", id].position for id in thing.bodies], float)
        return [rectangle(*bounds_of([points])) if thing.type == "cloth" else points]
    if thing.type == "rope":
        return [np.array(options["points"], float)]
    if thing.type == "cloth":
        (left, top), (width, height) = options["top_left"], options["size"]
        return [rectangle((left, top - height), (left + width, top))]
    lines = shape_outline(schema.Shape(options["shape"]["type"], options["shape"]))
    return [placed(line, options.get("position", (0, 0)), options.get("angle", 0)) for line in lines]


def segments_of(lines: Lines) -> Floats:
    """Return the straight pieces of some polylines, as an array of shape (pieces, 2, 2)."""
    if not lines:
        return np.zeros((0, 2, 2))
    return np.stack([np.vstack([line[:-1] for line in lines]), np.vstack([line[1:] for line in lines])], axis=1)


def distances_to(segments: Floats, point: Point) -> Floats:
    """Return the distance from a point to each segment."""
    starts, along = segments[:, 0] - point, segments[:, 1] - segments[:, 0]
    fraction = (-(starts * along).sum(axis=1) / np.maximum((along**2).sum(axis=1), 1e-18)).clip(0, 1)
    distances: Floats = np.hypot(*(starts + along * fraction[:, None]).T)
    return distances


def encloses(segments: Floats, point: Point) -> bool:
    """Return True if a point is inside a closed outline, which a ray from it then crosses an odd number of times."""
    (x0, y0), (x1, y1) = (segments - point).transpose(1, 2, 0)
    crosses = (y0 > 0) != (y1 > 0)
    return bool(np.count_nonzero(crosses & ((x0 * y1 - x1 * y0 > 0) == (y1 > y0))) % 2)


def rectangle(low: Floats | Point, high: Floats | Point) -> Floats:
    return np.array([low, (high[0], low[1]), high, (low[0], high[1]), low], float)
