"""What a file from another tool holds, whatever its format. Lengths are in the file's own pixels, with y down."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sandbox.document.schema import Options
from sandbox.physics.base.checks import Floats

Pair = tuple[float, float]
Integers = NDArray[np.int64]
Matrix = NDArray[np.float64]
"""An affine transform, as a 3 by 3 array that multiplies a column (x, y, 1)."""


def transform(shift: Any = (0, 0), scale: Any = (1, 1), angle: float = 0.0) -> Matrix:
    """Return the matrix that scales, then rotates by `angle` radians from +x towards +y, and then shifts."""
    cosine, sine, (x, y) = math.cos(angle), math.sin(angle), scale
    return np.array([(cosine * x, -sine * y, shift[0]), (sine * x, cosine * y, shift[1]), (0, 0, 1)], float)


def applied(matrix: Matrix, points: Any) -> Floats:
    """Return one point, or an array of points, after a transform."""
    moved: Floats = np.asarray(points, float) @ matrix[:2, :2].T + matrix[:2, 2]
    return moved


class Place(NamedTuple):
    """A point among the custom properties. It reaches the game in world coordinates."""

    x: float
    y: float


class Figure(NamedTuple):
    """A collision shape. A box or an ellipse is centred on the origin, until `matrix` places it."""

    kind: str  # "box", "ellipse", "area" or "line".
    geometry: Any  # The width and height of a box or an ellipse, or the Shapely geometry of an area or a line.
    matrix: Matrix = transform()
    radius: float = 0.0  # The radius of a box's corners.
    properties: Options | None = None

    def moved(self, matrix: Matrix) -> "Figure":
        return self._replace(matrix=matrix @ self.matrix)


class Picture(NamedTuple):
    """A picture's file, or a part of one."""

    file: Path
    region: tuple[int, int, int, int] | None = None  # The left, top, width and height.
    clear_color: tuple[int, ...] | None = None  # The red, green and blue that stand for transparency.


class Stamp(NamedTuple):
    """A picture in its place. `matrix` maps the unit square about the origin to that place, with no skew."""

    frames: tuple[Picture, ...]  # More than one make an animation.
    matrix: Matrix
    seconds: tuple[float, ...] = (1.0,)  # The time for which each frame shows.
    opacity: float = 1.0


@dataclass
class Part:
    """What a cell or an object is. Its figures and stamps are placed about the centre of that cell or object."""

    keys: tuple[str, ...] = ()  # The most specific comes first.
    properties: Options = field(default_factory=dict)
    figures: list[Figure] = field(default_factory=list)
    stamps: list[Stamp] = field(default_factory=list)
    is_solid: bool = False  # It makes a body even with no legend.
    color: str | None = None


@dataclass
class Item:
    """An object of Tiled, an entity of LDtk, or a shape of an SVG file."""

    label: str  # The words for it in a message.
    part: Part
    center: Pair
    angle: float = 0.0  # In radians, clockwise.
    is_visible: bool = True
    depth: float = 0.0  # Within a layer, an item with a greater depth is drawn later.


@dataclass
class Grid:
    """The cells of a layer that are not empty, in drawing order. Tiles may be stacked in one cell."""

    size: Pair  # The width and height of one cell.
    corner: Pair  # The top left corner of the cell (0, 0).
    cells: Integers  # The column and the row of each.
    indices: Integers  # For each, an index into `parts`.
    parts: list[Part]
    shifts: Floats | None = None  # How far each lies from the centre of its cell, if any does.

    @property
    def centers(self) -> Floats:
        centers: Floats = (self.cells + 0.5) * self.size + self.corner
        return centers if self.shifts is None else centers + self.shifts


@dataclass
class Layer:
    """One layer, with all that it inherits from the groups around it."""

    name: str = ""
    keys: tuple[str, ...] = ()  # The most specific comes first.
    properties: Options = field(default_factory=dict)
    grid: Grid | None = None  # The cells that a legend can make solid.
    tiles: Grid | None = None  # The cells that are drawn. They are of the same size and place as those of `grid`.
    items: list[Item] = field(default_factory=list)
    holds_objects: bool = False  # It is a layer for objects or entities, even if it has none.
    is_visible: bool = True
    is_collision_only: bool = False  # Other tiles show the cells of `grid`.
    color: str | None = None  # The colour in which the other tool outlines its objects.
    tint: tuple[float, ...] = (1.0, 1.0, 1.0, 1.0)  # The factors of red, green, blue and alpha.
    parallax: Pair = (1.0, 1.0)
    period: Pair = (0.0, 0.0)  # The distance after which it repeats along each axis, or 0.


@dataclass
class Map:
    """A whole map, level or page."""

    unit: float  # The number of pixels that `tile` metres stand for.
    low: Pair  # The top left corner.
    high: Pair  # The bottom right corner.
    layers: list[Layer]  # The one at the back comes first.
    other_keys: tuple[str, ...] = ()  # The keys that the file defines, whether or not anything has them.
    background: str | None = None
    parallax_origin: Pair = (0.0, 0.0)
    paints_figures: bool = False  # A figure that makes no body is art, in its part's colour.
