"""The centre of mass and the inertia tensor of a set of 3D shapes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from sandbox.physics.base.checks import Floats
from sandbox.physics.geometry.mass import shapes_with_mass
from sandbox.physics.geometry.rotations3d import NO_ROTATION, matrix_of, orientation_of
from sandbox.physics.geometry.shapes import Shape
from sandbox.physics.geometry.shapes3d import Sphere, data_of


class Inertia(NamedTuple):
    """How the mass of a body's shapes is distributed, at a scale of 1."""

    center: Floats
    mean: float  # The mean of the principal moments per kilogram, in m².
    ratios: Any = (1.0, 1.0, 1.0)  # The principal moments, divided by their mean.
    axes: tuple[float, ...] = NO_ROTATION  # The orientation of the principal axes.


def inertia_of(shapes: Sequence[Shape], density: float) -> Inertia:
    """Return the inertia of a body's shapes. `density` applies to each shape that has none of its own."""
    solid = [shape for shape in shapes_with_mass(shapes) if shape.area]
    if not solid:
        return Inertia(np.zeros(3), 0.0)
    if len(solid) > 1:
        return _measure(solid, density)
    if "_inertia" not in (cached := vars(solid[0])):
        cached["_inertia"] = _measure(solid, density)
    inertia: Inertia = cached["_inertia"]
    return inertia


def _measure(shapes: Sequence[Shape], density: float) -> Inertia:
    if len(shapes) == 1 and isinstance(shapes[0], Sphere):
        return Inertia(np.array(shapes[0].center), 0.4 * shapes[0].radius ** 2)
    masses = np.array([shape.area * (shape.density or density) for shape in shapes])
    fractions, solids = masses / masses.sum(), [data_of(shape) for shape in shapes]
    center, covariance = fractions @ np.array([solid.center for solid in solids]), np.zeros((3, 3))
    for fraction, solid in zip(fractions, solids, strict=True):
        matrix, offset = matrix_of(solid.orientation), solid.center - center
        covariance += fraction * (matrix @ solid.covariance @ matrix.T + np.outer(offset, offset))
    spreads, axes = covariance.diagonal(), NO_ROTATION
    if np.abs(covariance - np.diag(spreads)).max() > 1e-12 * spreads.min():
        spreads, matrix = np.linalg.eigh(covariance)
        axes = orientation_of(matrix * np.sign(np.linalg.det(matrix)))  # type: ignore[assignment]
    spreads = np.maximum(spreads, 1e-15 * spreads.max())
    moments = np.roll(spreads, 1) + np.roll(spreads, 2)
    return Inertia(center, float(moments.mean()), moments / moments.mean(), axes)
