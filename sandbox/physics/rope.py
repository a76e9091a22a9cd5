"""Ropes: a row of particles whose links pull but never push."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from sandbox.core.collide.nearest import distance_to_body
from sandbox.core.records import EXEMPTION
from sandbox.core.state import State
from sandbox.physics import checks
from sandbox.physics.body import Body, row_of
from sandbox.physics.checks import MOST_BODIES, SIZE, Floats
from sandbox.physics.joints.base import create_joints
from sandbox.physics.joints.links import rod_fields
from sandbox.physics.joints.pins import add_hinge
from sandbox.physics.particles import Fabric, add_fabric

LINK_LENGTH = 0.2
"""m, unless `segments` is given."""
MASS_PER_METRE = 0.1
SAMPLES = 64
"""Points along each sagging leg."""


class Rope(Fabric):
    """The particles of a rope, from its start to its end."""

    __slots__ = ()


def add_rope(
    state: State,
    points: Any,
    segments: int | None,
    length: float | None,
    radius: float,
    ends: Mapping[str, Any],
    options: Mapping[str, Any],
) -> Rope:
    route = checks.points("points", points)
    if len(route) < 2:
        raise ValueError(f"a rope needs at least two points, got {checks.shown(route)}")
    taut = _distances(route)[-1]
    length = checks.number("the rope's length", taut if length is None else length, SIZE)
    if length < taut * (1 - 1e-9):
        raise ValueError(f"length must be at least {taut:g}, the distance along the points; got {length:g}")
    if segments is None:
        segments = min(max(math.ceil(length / LINK_LENGTH), 2), 500)
    segments = checks.integer("segments", segments, 1, MOST_BODIES)
    link = checks.number("the length of a link (length / segments)", length / segments, SIZE)
    radius = checks.number("radius", radius, SIZE)
    for name, end in ends.items():
        _ = checks.choice(name, end, ("pinned", "free")) if isinstance(end, str) else row_of(state, name, end)

    curve = _sagging(route, length) if length > taut * (1 + 1e-9) else route
    along = _distances(curve)
    stations = np.linspace(0, along[-1], segments + 1)
    positions = np.column_stack([np.interp(stations, along, axis) for axis in curve.T])
    rows = add_fabric(state, positions, radius, MASS_PER_METRE * length, options)
    create_joints(state, segments, rod_fields(link, slack=True) | {"a": rows[:-1], "b": rows[1:], "width": 2 * radius})
    rope = Rope(state, rows)
    for index, end in zip((0, -1), ends.values(), strict=True):
        if isinstance(end, Body):
            _tie(state, rope, index, end, radius)
        elif end == "pinned":
            rope.pin(index)
    return rope


def _distances(points: Floats) -> Floats:
    return np.concatenate([[0.0], np.cumsum(np.hypot(*np.diff(points, axis=0).T))])


def _sagging(route: Floats, length: float) -> Floats:
    """The route with each leg bowed downwards into a parabola, all by the share that gives this length."""
    legs = np.diff(route, axis=0)
    sideways = legs[:, ::-1] * (1, -1) * np.where(legs[:, :1] < 0, -1, 1)
    if not sideways.any():
        sideways = np.tile((0.0, -1.0), (len(legs), 1))
    share = np.linspace(0, 1, SAMPLES + 1)[None, :, None]
    straight = (route[:-1, None] + legs[:, None] * share).reshape(-1, 2)
    bow = (sideways[:, None] * 4 * share * (1 - share)).reshape(-1, 2)
    low, high = 0.0, length / np.hypot(*sideways.T).sum()
    for _ in range(50):
        depth = (low + high) / 2
        low, high = (depth, high) if _distances(straight + bow * depth)[-1] < length else (low, depth)
    return straight + bow * low


def _tie(state: State, rope: Rope, index: int, body: Body, radius: float) -> None:
    """Hinge an end to a body. Particles that start inside that body never collide with it."""
    add_hinge(state, body, rope[index], rope[index].position, {})
    distances = [distance_to_body(state, body._index, x, y, radius) for x, y in rope.positions.tolist()]
    inside = rope._rows()[np.less(distances, radius)]
    create_joints(state, len(inside), {"kind": EXEMPTION, "a": body._index, "b": inside})
