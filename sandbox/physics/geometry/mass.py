"""The mass, centre of mass and inertia of a set of shapes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.geometry.shapes import Shape


class MassData(NamedTuple):
    """The mass properties of a body's shapes, at a scale of 1."""

    area: float
    mass: Any  # An array if the density is an array.
    center: Vec2
    unit_inertia: float  # The moment of inertia per unit mass, about the centre of mass.
    extent: float  # An upper bound on the distance from the centre of mass to any point of a shape with mass.


def shapes_with_mass(shapes: Sequence[Shape]) -> Sequence[Shape]:
    """Return the shapes that give a body its mass. A sensor has none, unless all the shapes are sensors."""
    return [shape for shape in shapes if not shape.sensor] or shapes


def mass_data_of(shapes: Sequence[Shape], density: Any) -> MassData:
    """Return the mass properties of a body's shapes. `density` applies to each shape that has none of its own.

    Mass is distributed by area, or by length if all the shapes are segments.
    """
    if len(shapes) == 1 and len(shapes[0]._hulls) == 1:  # This gives the same bits in an eighth of the time.
        hull = shapes[0]._hulls[0]
        mass = hull.area * (shapes[0].density or density) if hull.area else 0.0
        parts = (hull.area, mass, hull.centroid + (0.0, 0.0), hull.unit_inertia, hull.outer_radius + hull.radius)
        return tuple.__new__(MassData, parts)
    solid = shapes_with_mass(shapes)
    area = sum(shape.area for shape in solid)
    mass = sum(shape.area * (shape.density or density) for shape in solid) if area else 0.0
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


def mass_of(shapes: Sequence[Shape], density: float) -> float:
    """Return the mass of a body's shapes, without the cost of measuring every hull of a single large one."""
    return shapes[0].area * (shapes[0].density or density) if len(shapes) == 1 else remeasure(shapes, density).mass


def remeasure(shapes: Sequence[Shape], density: float) -> MassData:
    """Return what `mass_data_of` does, but for round-off. Each shape is measured only once, and remembers the result.

    That suits a body that changes a few of its many shapes at a time.
    """
    if len(shapes) < 2:
        return mass_data_of(shapes, density)
    rows = np.frombuffer(b"".join([shape.__dict__.get("_measures") or _measure(shape) for shape in shapes]))
    rows = rows.reshape(len(shapes), -1)
    is_solid = rows[:, 0] == 0
    _, own_densities, areas, lengths, xs, ys, unit_inertias, extents = (rows[is_solid] if is_solid.any() else rows).T
    area = float(areas.sum())
    weights = (areas if area else lengths) * np.where(own_densities > 0, own_densities, density)
    total = float(weights.sum())
    fractions = weights / (total or 1.0)
    center = Vec2(float((fractions * xs).sum()), float((fractions * ys).sum()))
    distances = np.hypot(xs - center.x, ys - center.y)
    unit_inertia, extent = float((fractions * (unit_inertias + distances**2)).sum()), float((distances + extents).max())
    return MassData(area, total if area else 0.0, center, unit_inertia, extent)


def _measure(shape: Shape) -> bytes:
    """Return the numbers that `remeasure` needs of one shape, and keep them in the shape."""
    area, _, center, unit_inertia, extent = mass_data_of([shape], 1.0)
    length = sum([hull.outer_radius for hull in shape._hulls])
    row = (bool(shape.sensor), shape.density or 0.0, area, length, *center, unit_inertia, extent)
    shape.__dict__["_measures"] = measures = np.array(row, float).tobytes()
    return measures
