"""The editor's tools that draw a new body, fabric or marker.

Each tool takes a `Sketch`, and returns the things to add. It raises ValueError, with a message that tells the user how
to use the tool, if the sketch does not describe a thing.
"""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from sandbox.document.capture import describe_shape
from sandbox.document.schema import Body, Document, Fabric, Marker, Options, Shape, Thing
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.geometry.polygons import simple_outline
from sandbox.physics.geometry.shapes import Polygon
from sandbox.play.editor.edits import new_id, path_from
from sandbox.play.editor.preview import Preview

CLICKED_SIZE = 5.0
"""The width of a thing that comes from a click without a drag, as a multiple of the pick radius."""
PICTURE_SIZE = 16.0
"""The width of a body that is made from a picture, as a multiple of the pick radius."""
TERRAIN_DEPTH = 12.0
"""How far terrain reaches below its lowest point, as a multiple of the pick radius."""
MAX_CLOTH_CELLS = 30
"""The maximum number of cells along a side of a drawn cloth."""


@dataclass(frozen=True)
class Sketch:
    """What the user has drawn with a tool, and where."""

    document: Document
    preview: Preview
    points: list[Vec2]  # The two ends of a drag, the corners that were clicked, or a freehand line.
    reach: float  # The pick radius, in metres.
    options: Options  # The options of a new body, such as its kind.
    is_freehand: bool = False

    @property
    def is_click(self) -> bool:
        return max((point - self.points[0]).length for point in self.points) <= self.reach / 2

    @property
    def clicked_size(self) -> float:
        """A round size for a thing that comes from a click, in metres."""
        return float(f"{CLICKED_SIZE * self.reach:.1g}")

    def rectangle(self) -> tuple[Vec2, float, float]:
        """Return the middle, the width and the height of the rectangle whose opposite corners are the two ends."""
        start, end = self.points[0], self.points[-1]
        if self.is_click:
            return start, self.clicked_size, self.clicked_size
        width, height = (max(abs(part), float(f"{self.reach / 2:.1g}")) for part in end - start)
        return (start + end) / 2, width, height

    def line(self, tolerance: float) -> list[Vec2]:
        """Return the points without repeats. A freehand line is simplified, to within `tolerance` pick radii."""
        if self.is_freehand and len(self.points) > 2:
            import shapely  # The import is deferred because it is slow.

            simple = shapely.LineString(self.points).simplify(tolerance * self.reach)
            return [Vec2(*point) for point in simple.coords]
        return [point for point, _ in itertools.groupby(self.points)]

    def body(self, shape: Shape, position: Any, angle: float = 0.0, **options: Any) -> Body:
        id = new_id(self.document, "bodies")
        return Body(id, options=self.options | options, position=position, angle=angle, shapes=[shape])

    def fabric(self, type: str, **options: Any) -> Fabric:
        return Fabric(id=new_id(self.document, "fabrics"), type=type, options=options)


def box(sketch: Sketch) -> list[Thing]:
    middle, width, height = sketch.rectangle()
    return [sketch.body(Shape("box", {"width": width, "height": height}), middle)]


def circle(sketch: Sketch) -> list[Thing]:
    start, end = sketch.points[0], sketch.points[-1]
    radius = sketch.clicked_size / 2 if sketch.is_click else float(f"{(end - start).length:.3g}")
    return [sketch.body(Shape("circle", {"radius": radius}), start)]


def capsule(sketch: Sketch) -> list[Thing]:
    start, end = sketch.points[0], sketch.points[-1]
    x, y = (sketch.clicked_size, 0.0) if sketch.is_click else end - start
    half = math.hypot(x, y) / 2
    shape = Shape("capsule", {"a": [-half, 0], "b": [half, 0], "radius": float(f"{sketch.reach:.1g}")})
    return [sketch.body(shape, (start + end) / 2, math.atan2(y, x))]


def polygon(sketch: Sketch) -> list[Thing]:
    return [sketch.body(*_polygon_of(sketch, sketch.points))]


def terrain(sketch: Sketch) -> list[Thing]:
    """Return solid ground, whose surface is the line. A part of the line that doubles back is left out."""
    points = sketch.line(0.12)
    points = points if points[0].x <= points[-1].x else points[::-1]
    surface = [point for k, point in enumerate(points) if all(point.x > earlier.x for earlier in points[:k])]
    if len(surface) < 2:
        raise ValueError("Draw the surface of the ground from side to side")
    bottom = math.floor(min(point.y for point in surface) / sketch.clicked_size - TERRAIN_DEPTH / CLICKED_SIZE)
    corners = [*surface, *(Vec2(surface[end].x, bottom * sketch.clicked_size) for end in (-1, 0))]
    ground = replace(sketch, options={"kind": "static", "friction": 0.9}, is_freehand=False)
    return [ground.body(*_polygon_of(ground, corners))]


def rope(sketch: Sketch) -> list[Thing]:
    """Return a rope along the line. Each end is tied to the level's body there, or else pinned in place."""
    if sketch.is_click:
        raise ValueError("Drag from one point to another")
    points, ends = sketch.line(0.6), dict[str, int]()
    for end, point in (("start", points[0]), ("end", points[-1])):
        tied = [id for name, id in sketch.preview.bodies_at(point, 0.6 * sketch.reach) if name == "bodies"]
        ends |= {end: tied[0]} if tied else {}
    length = sum((b - a).length for a, b in itertools.pairwise(points))
    segments = min(max(round(length / (1.2 * sketch.reach)), 2), 500)
    return [sketch.fabric("rope", points=points, segments=segments, radius=float(f"{0.25 * sketch.reach:.1g}"), **ends)]


def cloth(sketch: Sketch) -> list[Thing]:
    middle, width, height = sketch.rectangle()
    spacing = max(1.2 * sketch.reach, max(width, height) / MAX_CLOTH_CELLS)
    grid = [max(round(side / spacing), 1) + 1 for side in (width, height)]
    top_left = middle + Vec2(-width, height) / 2
    return [sketch.fabric("cloth", top_left=top_left, size=[width, height], grid=grid, folds=True)]


def soft_body(sketch: Sketch) -> list[Thing]:
    middle, width, height = sketch.rectangle()
    material = {name: value for name, value in sketch.options.items() if name != "kind"}
    return [
        sketch.fabric("soft_body", shape={"type": "box", "width": width, "height": height}, position=middle, **material)
    ]


def marker(sketch: Sketch) -> list[Thing]:
    return [Marker(new_id(sketch.document, "markers"), "marker", sketch.points[-1])]


def picture(sketch: Sketch, file: Path, folder: Path) -> list[Thing]:
    """Return a body that is drawn as a picture, and has its outline. `folder` is that of the level."""
    width = float(f"{PICTURE_SIZE * sketch.reach:.1g}")
    outline = describe_shape(Polygon.from_image(file, width))
    body = sketch.body(
        Shape(outline.type, {name: value for name, value in outline.options.items() if value}), sketch.points[-1]
    )
    return [replace(body, sprite={"file": path_from(folder, file), "width": width})]


def _polygon_of(sketch: Sketch, points: list[Vec2]) -> tuple[Shape, Any]:
    """Return the polygon that a closed line encloses, and a position for its body near its middle."""
    outline = simple_outline(np.array(points), sketch.reach * (0.2 if sketch.is_freehand else 1e-3))
    if outline is None:
        raise ValueError("Click three corners or more, or drag all the way round an outline")
    middle = (outline.min(axis=0) + outline.max(axis=0)) / 2
    return Shape("polygon", {"points": outline - middle}), middle


TOOLS: dict[str, Callable[[Sketch], list[Thing]]] = {
    "box": box,
    "circle": circle,
    "capsule": capsule,
    "polygon": polygon,
    "terrain": terrain,
    "rope": rope,
    "cloth": cloth,
    "soft body": soft_body,
    "marker": marker,
}
