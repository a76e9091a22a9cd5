"""The mass, centre of mass and inertia of a set of shapes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.geometry.shapes import Shape


class MassData(NamedTuple):
    """How a body's mass is spread, at a scale of 1."""

    area: float
    mass: Any  # an array, if the density is
    center: Vec2
    unit_inertia: float
    extent: float  # from the centre to the farthest point


def mass_data_of(shapes: Sequence[Shape], density: Any) -> MassData:
    """Mass is spread by area; over nothing but segments, by length. A sensor beside solid shapes has none."""
    solid = [shape for shape in shapes if not shape.sensor] or shapes
    area = sum(shape.area for shape in solid)
    mass = sum(shape.area * (shape.density or density) for shape in solid) if area else 0.0
    body_density = density if isinstance(density, float) else 1.0  # Many bodies have only one shape each.
    weighted = [
        ((hull.area if area else hull.outer_radius) * (shape.density or body_density), hull)
        for shape in solid
        for hull in shape._hulls
    ]
    total = sum(weight for weight, _ in weighted) or 1.0
    center = sum((hull.centroid * (weight / total) for weight, hull in weighted), Vec2(0.0, 0.0))
    unit_inertia = sum(
        weight / total * (hull.unit_inertia + (hull.centroid - center).length ** 2) for weight, hull in weighted
    )
    extents = ((hull.centroid - center).length + hull.outer_radius + hull.radius for _, hull in weighted)
    return MassData(area, mass, center, unit_inertia, max(extents, default=0.0))
