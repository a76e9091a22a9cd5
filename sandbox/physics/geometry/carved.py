"""`Carved`, the form in which a body keeps a shape that has been carved. Import this module only where it is used.

Users never see it. Joining its pieces into polygons takes as long as the shape is large, so that waits until someone
reads the body's shapes.
"""

import functools
from dataclasses import dataclass
from typing import Any

import shapely

from sandbox.physics.geometry.outlines import material_of, outline_of
from sandbox.physics.geometry.pieces import rings_of
from sandbox.physics.geometry.polygons import ARC_POINTS
from sandbox.physics.geometry.shapes import Polygon, Shape, as_vectors
from sandbox.physics.geometry.tilings import Tiling, convex_tiling

GRID = 1e-6
"""The multiple to which the corners of the polygons are rounded, in m. That removes the spikes of round-off."""


@dataclass(frozen=True, repr=False, eq=False)
class Carved(Shape):
    """What is left of a shape, which may be several islands. Its one hull only gives the mass properties."""

    _tiling: Tiling

    def __post_init__(self) -> None:
        self._initialize(self._tiling.summary())

    def __repr__(self) -> str:
        return f"<carved shape of {self.area:g} m²>"

    @functools.cached_property
    def _public(self) -> tuple[Shape, ...]:
        """A polygon for each island, from left to right."""
        islands = shapely.get_parts(shapely.set_precision(self._tiling.outline(), GRID))
        islands = sorted((island for island in islands if island.area), key=lambda island: island.bounds)
        return tuple(_lazy_polygon(island, material_of(self)) for island in islands)


def is_tiled(shape: Shape) -> bool:
    """Return True if a shape has a tiling already. Any other shape with an area is convex."""
    return vars(shape).get("_tiling") is not None


def tiling_of(shape: Shape) -> Tiling:
    """Return the tiling of a shape that has an area. Its solid pieces match the shape's rows in a world, in order."""
    return vars(shape).get("_tiling") or convex_tiling(outline_of(shape, ARC_POINTS).convex_hull)


def _lazy_polygon(island: Any, material: dict[str, Any]) -> Polygon:
    """Return a valid Shapely polygon as a `Polygon` that is split into hulls only if those are ever needed."""
    points, *holes = map(as_vectors, rings_of(island.simplify(0)))
    polygon = object.__new__(Polygon)
    vars(polygon).update(material, points=points, holes=tuple(holes), radius=0.0)
    return polygon
