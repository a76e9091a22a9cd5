"""Converting points between the frames of a document's bodies and the world. A body of None stands for the world."""

import math
from collections.abc import Callable

from sandbox.document.schema import Body, Document, Joint, Options, Point, Shape

POINTS = ("center", "a", "b")
"""The options of a shape that are one point each."""
POINT_JOINTS = ("hinge", "weld", "slider", "wheel")
"""The types of joint whose two anchors start at one point."""


def rotated(vector: Point, angle: float) -> list[float]:
    (x, y), cos, sin = vector, math.cos(angle), math.sin(angle)
    return [x * cos - y * sin, x * sin + y * cos]


def angle_of(body: Body | None) -> float:
    return body.angle if body else 0.0


def to_world(body: Body | None, point: Point) -> list[float]:
    x, y = rotated(point, angle_of(body))
    return [x + body.position[0], y + body.position[1]] if body else [x, y]


def to_local(body: Body | None, point: Point) -> list[float]:
    return rotated((point[0] - body.position[0], point[1] - body.position[1]), -body.angle) if body else list(point)


def anchors_of(document: Document, joint: Joint) -> tuple[list[float], list[float]]:
    """Return a joint's two anchors in world coordinates."""
    return to_world(document.body(joint.a), joint.anchor_a), to_world(document.body(joint.b), joint.anchor_b)


def with_points(options: Options, change: Callable[[Point], Point]) -> Options:
    """Return a copy of a shape's options in which every point has gone through `change`."""
    changed = options | {name: change(options[name]) for name in POINTS if name in options}
    if "points" in options:
        changed["points"] = [change(point) for point in options["points"]]
    if options.get("holes"):
        changed["holes"] = [[change(point) for point in hole] for hole in options["holes"]]
    return changed


def turned_shape(shape: Shape, angle: float) -> Shape:
    """Return a shape that is rotated about the origin of its frame."""
    options = with_points(shape.options, lambda point: rotated(point, angle))
    if shape.type == "box":
        options["angle"] = options.get("angle", 0) + angle
    return Shape(shape.type, options)
