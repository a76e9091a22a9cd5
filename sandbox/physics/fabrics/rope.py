"""Ropes. A rope is a chain of particles whose links pull, and normally go slack instead of pushing."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from sandbox.core.state.state import State
from sandbox.physics.base import checks
from sandbox.physics.base.checks import SIZE, Floats
from sandbox.physics.base.coordinates import lengths_of
from sandbox.physics.base.limits import MAX_BODIES, MAX_CORNERS, check_room
from sandbox.physics.bodies.body import Body, checked_row
from sandbox.physics.fabrics.fabric import Fabric, Recipe, add_bends, add_fabric, check_stiffness, link_fields
from sandbox.physics.joints.joint import create_joints
from sandbox.physics.joints.options import fields_of

LINK_LENGTH = 0.2
"""The length of a link if `segments` is not given, in metres."""
MAX_SLACK_LINKS = 500
"""The maximum number of links in a rope that can go slack.

Finding the slack links takes extra solves, so a rope with more links keeps their lengths and buckles instead.
"""
MASS_PER_METRE = 0.1
"""The default mass of a rope, in kg/m."""
SAG_SAMPLES = 64
"""The number of straight pieces that approximate each leg of a sagging rope."""


class Rope(Fabric):
    """The particles of a rope, from its start to its end."""

    __slots__ = ()

    @property
    def tension(self) -> float:
        """The largest force in any link, in newtons. `force` has the force in each link."""
        return float(self.force.max(initial=0))

    @property
    def stiffness(self) -> float | None:
        """The spring constant of the whole rope, in N/m, or None if the rope does not stretch."""
        return self._stiffness(self._links())

    @stiffness.setter
    def stiffness(self, stiffness: float | None) -> None:
        self._set_link_stiffness("stiffness", stiffness)

    @property
    def bend(self) -> float | None:
        """The bending stiffness, in N·m², or None if the rope is limp."""
        return self._stiffness(self._bends())

    @bend.setter
    def bend(self, bend: float) -> None:
        self._set_stiffness("bend", self._bends(), bend)

    def _rescale(self, scale: float) -> None:
        """Keep the bending stiffness unchanged, and let a shortened rope pass into the bodies that it is tied to."""
        for name in ("stiffness_ratio", "stiffness", "damping"):
            self._state.joints.column(name)[self._bends()] /= scale**3
        joints, rows = self._state.joints.array, self._rows()
        for pin in joints[joints["is_pin"] & np.isin(joints["b"], rows[[0, -1]])] if scale < 1 else ():
            # As the rope is wound in, the particles near a tied end crowd into the body there.
            count = 2 + int(2 * self._state.bodies.column("max_extent")[pin["a"]] * len(rows) / self.length)
            self._disable_collision(int(pin["a"]), (rows if pin["b"] == rows[0] else rows[::-1])[:count], 0.01)


def add_rope(
    state: State,
    points: Any,
    segments: int | None,
    length: float | None,
    material: Mapping[str, Any],
    ends: Mapping[str, Any],
    options: Mapping[str, Any],
) -> Rope:
    """Add a rope along a route of points. `ends` says how its start and its end are held."""
    route = checks.points("points", points, size=state.dimensions, max_count=MAX_CORNERS)
    if len(route) < 2:
        raise ValueError(f"a rope needs at least two points, got {checks.shown(route)}")
    route_length = _arc_lengths(route)[-1]
    length = checks.number("the rope's length", route_length if length is None else length, SIZE)
    if length < route_length * (1 - 1e-9):
        raise ValueError(f"length must be at least {route_length:g}, the distance along the points; got {length:g}")
    if segments is None:
        segments = min(max(math.ceil(length / LINK_LENGTH), 2), MAX_SLACK_LINKS)
    segments = checks.integer("segments", segments, 1, MAX_BODIES)
    link = checks.number("the length of a link (length / segments)", length / segments, SIZE)
    radius = checks.number("radius", material["radius"], SIZE)
    stiffness, bend = check_stiffness("stiffness", material["stiffness"]), check_stiffness("bend", material["bend"])
    fields = link_fields(link, bend is None and segments <= MAX_SLACK_LINKS, segments, stiffness)
    fields |= fields_of("break_force", material["break_force"])
    for name, end in ends.items():
        if isinstance(end, str):
            checks.choice(name, end, ("pinned", "free"))
        else:
            checked_row(state, name, end)
    pin_count = sum(isinstance(end, Body) for end in ends.values())
    check_room(state, bodies=segments + 1, joints=segments + (segments - 1 if bend else 0) + pin_count)

    curve = _sagging_curve(route, length) if length > route_length * (1 + 1e-9) else route
    along = _arc_lengths(curve)
    offsets = np.linspace(0, along[-1], segments + 1)
    positions = np.column_stack([np.interp(offsets, along, axis) for axis in curve.T])
    rows = add_fabric(state, Recipe("rope"), positions, radius, MASS_PER_METRE * length, options)
    create_joints(state, segments, fields | {"a": rows[:-1], "b": rows[1:], "width": 2 * radius})
    if bend:
        add_bends(state, rows, link, 1.0, bend, in_surface=False)
    rope = Rope(state, rows)
    for index, end in zip((0, -1), ends.values(), strict=True):
        if isinstance(end, Body):
            rope.pin(index, to=end)
        elif end == "pinned":
            rope.pin(index)
    return rope


def _arc_lengths(points: Floats) -> Floats:
    """Return the distance along a polyline from its start to each of its points."""
    return np.concatenate([[0.0], np.cumsum(lengths_of(np.diff(points, axis=0)))])


def _sagging_curve(route: Floats, length: float) -> Floats:
    """Return a polyline of the given length, made by bowing each leg of a route downwards into a parabola.

    Every leg sags by the same fraction of its length. That fraction is found by bisection.
    """
    legs = np.diff(route, axis=0)
    sideways = (
        np.array([_downward_normal(leg) for leg in legs])
        if legs.any()
        else np.tile(-np.eye(legs.shape[1])[1], (len(legs), 1))
    )
    fraction = np.linspace(0, 1, SAG_SAMPLES + 1)[None, :, None]
    straight = (route[:-1, None] + legs[:, None] * fraction).reshape(-1, route.shape[1])
    bow = (sideways[:, None] * 4 * fraction * (1 - fraction)).reshape(-1, route.shape[1])
    low, high = 0.0, length / lengths_of(sideways).sum()
    for _ in range(50):
        depth = (low + high) / 2
        low, high = (depth, high) if _arc_lengths(straight + bow * depth)[-1] < length else (low, depth)
    return straight + bow * low


def _downward_normal(leg: Floats) -> Floats:
    """Return the vector that is as long as a leg, perpendicular to it, and points down.

    For a vertical leg, the vector lies along x.
    """
    flat = np.delete(leg, 1)
    level = float(lengths_of(np.append(flat, 0)))
    heading = flat / level if level else np.eye(len(flat))[0]
    return np.insert(heading * leg[1], 1, -level)
