"""The mass, centre of mass and inertia of a set of shapes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.geometry.shapes import Shape


class MassData(NamedTuple):
    """The mass properties of a body's shapes, at a scale of 1."""

    area: float
    mass: Any  # An array if the density is an array.
    center: Vec2
    unit_inertia: float  # The moment of inertia per unit mass, about the centre of mass.
    extent: float  # An upper bound on the distance from the centre of mass to any point of a shape with mass.


def mass_of(shapes: Sequence[Shape], density: Any) -> Any:
    """Return the mass of a body's shapes. `density` applies to each shape that has none of its own."""
    solid = [shape for shape in shapes if not shape.sensor] or shapes
    return sum([shape.area * (shape.density or density) for shape in solid])


def mass_data_of(shapes: Sequence[Shape], density: Any) -> MassData:
    """Return the mass properties of a body's shapes. `density` applies to each shape that has none of its own.

    Mass is distributed by area, or by length if all the shapes are segments. A sensor has no mass, unless all the
    shapes are sensors.
    """
    if len(shapes) == 1 and len(shapes[0]._hulls) == 1:  # This gives the same bits in an eighth of the time.
        hull = shapes[0]._hulls[0]
        mass = hull.area * (shapes[0].density or density) if hull.area else 0.0
        parts = (hull.area, mass, hull.centroid + (0.0, 0.0), hull.unit_inertia, hull.outer_radius + hull.radius)
        return tuple.__new__(MassData, parts)
    solid = [shape for shape in shapes if not shape.sensor] or shapes
    area = sum(shape.area for shape in solid)
    mass = mass_of(shapes, density) if area else 0.0
    # An array of densities is for bodies of one shape each, whose mass distribution does not depend on the density.
    body_density = density if isinstance(density, float) else 1.0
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
