"""Writing a body's shapes into the tables of shapes and vertices."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sandbox.core.base.table import IndexArray
from sandbox.core.state import tables as records
from sandbox.core.state.state import State
from sandbox.physics.geometry.shapes import Shape

OVERRIDE_BITS = {
    "friction": records.OWN_FRICTION,
    "restitution": records.OWN_RESTITUTION,
    "surface_speed": records.OWN_SURFACE_SPEED,
    "rolling_resistance": records.OWN_ROLLING_RESISTANCE,
    "sensor": records.OWN_SENSOR,
    "one_way": records.OWN_ONE_WAY,
}
"""The bit of `Shape.overrides` for each option in which a shape can override its body."""
SPARE_VERTICES = 1024
"""The number of unused vertices that is always tolerated, so that a small table is not compacted again and again."""


def add_shapes(state: State, bodies: IndexArray, shapes: Sequence[Shape], scale: Any) -> None:
    """Give each body a copy of the shapes. `scale` is one factor for all the bodies, or one for each."""
    hulls = [(part, shape, hull) for part, shape in enumerate(shapes) for hull in shape._hulls]
    if not hulls:
        return
    factor, copies = np.reshape(scale, (-1, 1)), np.arange(len(bodies))[:, None]
    corners = np.concatenate([hull.vertices for _, _, hull in hulls])
    first = state.vertices.extend(len(bodies) * len(corners))
    vertices = state.vertices.raw[first:].view(np.float64).reshape(len(bodies), len(corners), 4)
    vertices[:] = corners
    vertices[:, :, :2] *= factor[:, :, None]

    slots = state.shapes.add_many(len(bodies) * len(hulls)).reshape(len(bodies), len(hulls))
    template = np.zeros((len(hulls), records.Shape.dtype.itemsize), np.uint8)  # Bytes keep the padding zero.
    for row, (part, shape, hull) in zip(template.view(records.Shape.dtype)[:, 0], hulls, strict=True):
        row["centroid"], row["radius"] = hull.centroid, hull.radius
        row["outer_radius"], row["inner_radius"] = hull.outer_radius, hull.inradius / 2
        row["sides"], row["is_box"] = len(hull.vertices), hull.is_box
        row["inner_edges"], row["part"] = hull.inner_edges, part
        row["color"] = records.AUTOMATIC_COLOR if shape.color is None else int(str(shape.color)[1:], 16)
        for name, bit in OVERRIDE_BITS.items():
            if (value := getattr(shape, name)) is not None:
                row[name], row["overrides"] = value, row["overrides"] | bit
    raw = np.tile(template, (len(bodies), 1, 1))
    rows = raw.view(records.Shape.dtype)[:, :, 0]
    rows["centroid"] *= factor[:, :, None]
    for name in ("radius", "outer_radius", "inner_radius"):
        rows[name] *= factor
    starts = first + copies * len(corners) + rows["sides"].cumsum(axis=1) - rows["sides"]
    rows["body"] = bodies[:, None]
    rows["first_vertex"] = starts * (rows["sides"] > 0)
    rows["next"][:, :-1] = slots[:, 1:]
    state.shapes.raw[slots] = raw
    state.bodies.column("first_shape")[bodies] = slots[:, 0]
    state.bodies.column("is_ball")[bodies] = len(hulls) == 1 and len(corners) == 0 and hulls[0][2].centroid == (0, 0)
    state.bodies.column("compound")[bodies] = len(hulls) > 1


def compact_vertices(state: State) -> None:
    """Close the holes that removed shapes leave in the table of vertices, once they exceed the vertices in use."""
    sides, firsts = state.shapes.column("sides"), state.shapes.column("first_vertex")
    used = int(sides.sum())
    if len(state.vertices) > 2 * used + SPARE_VERTICES:
        starts = np.cumsum(sides) - sides
        kept = state.vertices.raw[np.repeat(firsts - starts, sides) + np.arange(used)]
        state.vertices.resize(1 + used)
        state.vertices.raw[1:] = kept
        firsts[:] = np.where(sides > 0, 1 + starts, 0)
