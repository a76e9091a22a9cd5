"""Soft bodies. A soft body is a ring of particles just inside a shape's outline, which keeps its area and shape."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from sandbox.core.state.state import State
from sandbox.core.state.tables import SPRING
from sandbox.physics.base import checks
from sandbox.physics.base.checks import SIZE, Floats
from sandbox.physics.base.edits import wake
from sandbox.physics.base.limits import check_room
from sandbox.physics.fabrics.fabric import Recipe, Sheet, add_fabric, add_faces
from sandbox.physics.geometry.hulls import cross
from sandbox.physics.geometry.polygons import triangles_of
from sandbox.physics.geometry.shapes import Shape, check_shape
from sandbox.physics.joints.joint import create_joints

HERTZ = checks.Range(0.1, 60, positive=True)
DAMPING_RATIO = checks.Range(0, 10)
RADIUS_FRACTION = 0.45
"""The radius of a particle, as a fraction of the distance to the next particle."""
RING_FREQUENCY_RATIO = 0.25
"""The frequency of the ring's links, divided by the body's frequency and by its number of particles."""


class SoftBody(Sheet):
    """The particles of a soft body's ring, in counter-clockwise order.

    The body goes limp if a particle is removed or the ring is cut.
    """

    __slots__ = ()

    @property
    def area(self) -> float:
        """The area of the polygon through the centres of the particles, in square metres."""
        return _area(self.positions)

    @property
    def hertz(self) -> float:
        """The approximate frequency of the body's wobble, in Hz. A higher value is firmer, and a limp body has 0."""
        return float(self._state.soft_bodies.column("hertz")[self._record_rows()].sum())

    @hertz.setter
    def hertz(self, hertz: float) -> None:
        hertz = checks.number("hertz", hertz, HERTZ)
        self._set_option("hertz", hertz)
        self._write_joints(self._links(), {"stiffness": RING_FREQUENCY_RATIO * hertz * len(self)})

    @property
    def damping_ratio(self) -> float:
        """The damping of the wobble. At 0 the body wobbles for a long time, and at 1 it does not wobble."""
        return float(self._state.soft_bodies.column("damping_ratio")[self._record_rows()].sum())

    @damping_ratio.setter
    def damping_ratio(self, ratio: float) -> None:
        self._set_option("damping_ratio", checks.number("damping_ratio", ratio, DAMPING_RATIO))

    def _rescale(self, scale: float) -> None:
        super()._rescale(scale)
        self._state.soft_bodies.column("area")[self._record_rows()] *= scale**2

    def _record_rows(self) -> Any:
        """Return this body's row of `state.soft_bodies` in an array, which is empty if the body has gone limp."""
        return np.flatnonzero(self._index_by_row()[self._state.soft_bodies.column("first")] >= 0)

    def _set_option(self, name: str, value: float) -> None:
        if getattr(self, name) != value:
            self._state.soft_bodies.column(name)[self._record_rows()] = value
            wake(self._state, self._rows())


def add_soft_body(
    state: State, shape: Shape, pose: Mapping[str, Any], material: Mapping[str, Any], options: Mapping[str, Any]
) -> SoftBody:
    """Add a soft body that fills a shape. `pose` holds its position, angle and velocity."""
    position, velocity = checks.vector("position", pose["position"]), checks.vector("velocity", pose["velocity"])
    rotation = np.exp(1j * checks.number("angle", pose["angle"], checks.COORDINATE))
    hertz = checks.number("hertz", material["hertz"], HERTZ)
    ratio = checks.number("damping_ratio", material["damping_ratio"], DAMPING_RATIO)
    count = checks.integer("particles", material["particles"], 8, 2000)
    rest, radius = _ring_of(check_shape(shape), count)
    check_room(state, joints=len(rest))
    options = {"color": shape.color, **options}
    density = checks.number("density", options.pop("density", shape.density or 1.0), checks.POSITIVE)

    rotated = (rest @ (1, 1j)) * rotation
    positions = np.column_stack([rotated.real, rotated.imag]) + position
    recipe = Recipe("soft_body", shape=shape, particles=count)
    rows = add_fabric(state, recipe, positions, radius, density * shape.area, options)
    state.bodies.column("rest_position")[rows] = rest - rest.mean(axis=0)
    state.bodies.column("next_in_ring")[rows] = np.roll(rows, -1)
    state.bodies.column("area_ratio")[rows] = shape.area / (len(rows) * math.pi * radius**2)
    link = {
        "kind": SPRING,
        "in_surface": True,
        "by_frequency": True,
        "stiffness": RING_FREQUENCY_RATIO * hertz * len(rows),
        "damping": 0.3,
    }
    lengths = np.hypot(*(np.roll(rest, -1, axis=0) - rest).T)
    create_joints(state, len(rows), link | {"a": rows, "b": np.roll(rows, -1), "rest": lengths, "width": 2 * radius})
    add_faces(state, rows[triangles_of(rest)], 0)
    record = state.soft_bodies.add()
    state.soft_bodies.array[record] = (rows[0], len(rows), _area(rest), hertz, ratio, 0.0)
    body = SoftBody(state, rows)
    body[body.kind != "static"].velocities = velocity
    return body


def _area(points: Floats) -> float:
    """Return the area of a polygon, which is positive if the points run counter-clockwise."""
    relative = points - points[:1]
    return float(cross(relative, np.roll(relative, -1, axis=0)).sum() / 2)


def _ring_of(shape: Shape, count: int) -> tuple[Floats, float]:
    """Return the centres and the radius of about `count` particles that line the inside of a shape's outline.

    There is a particle at each sharp corner, and the others are spaced evenly between the corners.
    """
    import shapely  # The import is deferred because few scenes need it.

    from sandbox.physics.geometry.outlines import outline_of

    if not shape.area:
        raise ValueError(f"a soft body needs a shape with an area, got {checks.shown(shape)}")
    if (outline := outline_of(shape, 64)).interiors:
        raise ValueError("a soft body is one ring of particles, so its Polygon cannot have holes")
    radius = RADIUS_FRACTION * outline.length / (count + math.tau * RADIUS_FRACTION)
    while (
        inner := outline.buffer(-radius, join_style="mitre")
    ).geom_type != "Polygon" or inner.area < 0.4 * outline.area:
        radius = checks.number("the thinnest part of a soft body", radius * 0.8, SIZE)
    ring = shapely.orient_polygons(inner.simplify(1e-4 * radius)).exterior
    points = shapely.get_coordinates(ring)
    edges = np.diff(points, axis=0)
    along = np.concatenate([[0], np.cumsum(np.hypot(*edges.T))])
    before = np.roll(edges, 1, axis=0)
    corners = along[:-1][np.abs(np.arctan2(cross(before, edges), (before * edges).sum(axis=1))) > 0.4]
    corners = np.append(corners, corners[0] + ring.length) if len(corners) else np.array([0, ring.length])
    pieces = np.maximum(np.rint(np.diff(corners) / ring.length * count), 1).astype(int)
    offsets = np.concatenate(
        [np.linspace(*leg, endpoint=False) for leg in zip(corners, corners[1:], pieces, strict=False)]
    )
    return np.column_stack([np.interp(offsets % ring.length, along, axis) for axis in points.T]), radius
