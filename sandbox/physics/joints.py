"""Joints: their handles, and the functions that add them."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from sandbox.core.records import DYNAMIC, HINGE, ROD, SPRING
from sandbox.core.state import State
from sandbox.physics import checks
from sandbox.physics.body import Body, row_of
from sandbox.physics.checks import NOT_NEGATIVE, SIZE
from sandbox.physics.handles import Handle
from sandbox.physics.lifecycle import remove_joints
from sandbox.physics.vec2 import Point, Vec2

ROD_LENGTH = SIZE._replace(advice="; to hold two points together, use add_hinge")
SPRING_LENGTH = checks.Range(0.0, SIZE.high)
DEFAULT_HERTZ = 2.0
DEFAULT_DAMPING_RATIO = 0.5


class Joint(Handle):
    """What hinges, rods and springs have in common."""

    __slots__ = ()
    _table_name = "joints"

    @property
    def a(self) -> Body | None:
        """The first body, or None for the world."""
        return Body(self._state, self._read("a")) if self._read("a") else None

    @property
    def b(self) -> Body:
        """The second body."""
        return Body(self._state, self._read("b"))

    @property
    def anchor_a(self) -> Vec2:
        """Where it holds the first body now, in the world."""
        a = self.a
        return a.to_world(self._read("anchor_a")) if a else Vec2(*self._read("anchor_a"))

    @property
    def anchor_b(self) -> Vec2:
        """Where it holds the second body now, in the world."""
        return self.b.to_world(self._read("anchor_b"))

    @property
    def force(self) -> float:
        """The size of the force that it carried at the end of the last step, in newtons."""
        return math.hypot(*self._read("forces"))

    @property
    def error(self) -> float:
        """How far it is from where it should be, in metres; for a spring, from its rest length."""
        distance = (self.anchor_b - self.anchor_a).length
        return float(max(distance - self._read("length"), self._read("shortest") - distance, 0.0))

    @property
    def collide(self) -> bool:
        """Whether its two bodies collide with each other."""
        return bool(self._read("collide"))

    @collide.setter
    def collide(self, collide: bool) -> None:
        self._write("collide", checks.flag("collide", collide))

    def remove(self) -> None:
        """Take it out of the world. Removing it again does nothing."""
        if self.alive:
            remove_joints(self._state, np.array([self._index]))

    def _change(self, **values: Any) -> None:
        for name, value in values.items():
            if self._read(name) != value:
                self._write(name, value)
                self._state.planned = False


class Hinge(Joint):
    """A pin that two bodies turn about."""

    __slots__ = ()

    @property
    def angle(self) -> float:
        """How far b has turned against a since the hinge was made, in radians."""
        a = self.a
        return float(self.b.angle - (a.angle if a else 0.0) - self._read("rest_angle"))


class Rod(Joint):
    """Keeps two anchors at one distance, or within a range of distances."""

    __slots__ = ()

    @property
    def length(self) -> float:
        """In metres. With `limits`, it is the longer one."""
        return float(self._read("length"))

    @length.setter
    def length(self, length: float) -> None:
        length, limits = checks.number("length", length, ROD_LENGTH), self.limits
        self.limits = (min(limits[0], length) if limits else length, length)

    @property
    def limits(self) -> tuple[float, float] | None:
        """The shortest and longest it may be, in metres; None if it is rigid."""
        shortest = self._read("shortest")
        return None if shortest == self.length else (shortest, self.length)

    @limits.setter
    def limits(self, limits: Point | None) -> None:
        shortest, longest = (self.length, self.length) if limits is None else _check_limits(limits)
        self._change(shortest=shortest, length=longest, slack=False)


class Spring(Joint):
    """Pulls and pushes two anchors towards a rest length.

    Whichever of `stiffness` and `hertz` was set last is the one that holds when a mass changes.
    """

    __slots__ = ()

    @property
    def length(self) -> float:
        """At rest, in metres."""
        return float(self._read("length"))

    @length.setter
    def length(self, length: float) -> None:
        length = checks.number("length", length, SPRING_LENGTH)
        self._write("length", length)
        self._write("shortest", length)

    @property
    def stiffness(self) -> float:
        """In N/m."""
        return self._constants(by_frequency=False)[0]

    @stiffness.setter
    def stiffness(self, stiffness: float) -> None:
        self._change(**spring_fields(stiffness, self.damping, None, None))

    @property
    def damping(self) -> float:
        """In N·s/m."""
        return self._constants(by_frequency=False)[1]

    @damping.setter
    def damping(self, damping: float) -> None:
        self._change(**spring_fields(self.stiffness, damping, None, None))

    @property
    def hertz(self) -> float:
        """The frequency at which its two bodies, alone and undamped, would bounce."""
        return self._constants(by_frequency=True)[0]

    @hertz.setter
    def hertz(self, hertz: float) -> None:
        self._change(**spring_fields(None, None, hertz, self.damping_ratio))

    @property
    def damping_ratio(self) -> float:
        """0 bounces for ever, and 1 just fails to overshoot."""
        return self._constants(by_frequency=True)[1]

    @damping_ratio.setter
    def damping_ratio(self, damping_ratio: float) -> None:
        self._change(**spring_fields(None, None, self.hertz, damping_ratio))

    def _constants(self, by_frequency: bool) -> tuple[float, float]:
        first, second = self._read("stiffness"), self._read("damping")
        if by_frequency == self._read("by_frequency"):
            return first, second
        inverse_mass = float(inverse_masses(self._state, np.array([self._read("a"), self._read("b")])).sum())
        if by_frequency:
            rate = math.sqrt(first * inverse_mass)
            return rate / math.tau, second * inverse_mass / (2 * rate) if rate else 0.0
        rate, mass = math.tau * first, 1 / inverse_mass if inverse_mass else 0.0
        return mass * rate**2, 2 * mass * second * rate


HANDLES: dict[int, type[Joint]] = {HINGE: Hinge, ROD: Rod, SPRING: Spring}


def all_joints(state: State) -> tuple[Joint, ...]:
    rows = state.joints.living()
    kinds = state.joints.column("kind")[rows]
    return tuple(HANDLES[k](state, row) for row, k in zip(rows.tolist(), kinds.tolist(), strict=True) if k in HANDLES)


def inverse_masses(state: State, rows: Any) -> Any:
    bodies = state.bodies
    return 1 / np.where(bodies.column("kind")[rows] == DYNAMIC, bodies.column("mass")[rows], np.inf)


def create_joints(state: State, count: int | None, values: Mapping[str, Any]) -> Any:
    """Add one joint (`count` is None) or many from checked fields, and return the row or rows."""
    rows = state.joints.add() if count is None else state.joints.add_many(count)
    joints = state.joints.array
    for name, value in values.items():
        joints[name][rows] = value
    state.planned = False
    return rows


def add_hinge(state: State, a: Body | None, b: Body, anchor: Point, collide: bool) -> Hinge:
    anchor = checks.vector("anchor", anchor)
    fields, _ = _ends(state, a, b, anchor, anchor, collide)
    fields |= {"kind": HINGE, "rest_angle": b.angle - (a.angle if a else 0.0)}
    return Hinge(state, create_joints(state, None, fields))


def add_rod(state: State, ends: tuple[Any, ...], length: float | None, limits: Point | None) -> Rod:
    fields, distance = _ends(state, *ends)
    if limits is None:
        shortest = longest = checks.number("length", distance if length is None else length, ROD_LENGTH)
    elif length is None:
        shortest, longest = _check_limits(limits)
    else:
        raise ValueError("give a rod its length or its limits, not both")
    return Rod(state, create_joints(state, None, fields | {"kind": ROD, "length": longest, "shortest": shortest}))


def add_spring(state: State, ends: tuple[Any, ...], length: float | None, strength: Mapping[str, Any]) -> Spring:
    fields, distance = _ends(state, *ends)
    length = checks.number("length", distance if length is None else length, SPRING_LENGTH)
    fields |= {"kind": SPRING, "length": length, "shortest": length, **strength}
    return Spring(state, create_joints(state, None, fields))


def spring_fields(stiffness: Any, damping: Any, hertz: Any, ratio: Any, count: int | None = None) -> dict[str, Any]:
    """A spring's strength, from either way of giving it."""
    by_frequency = stiffness is None and damping is None
    if not by_frequency and (hertz is not None or ratio is not None):
        raise ValueError("give a spring stiffness and damping, or hertz and damping_ratio, not a mix of the two")
    if by_frequency:
        given = {"hertz": DEFAULT_HERTZ if hertz is None else hertz}
        given["damping_ratio"] = DEFAULT_DAMPING_RATIO if ratio is None else ratio
    else:
        given = {"stiffness": 0.0 if stiffness is None else stiffness, "damping": 0.0 if damping is None else damping}
    first, second = (checks.numbers_for(name, value, count, NOT_NEGATIVE) for name, value in given.items())
    return {"stiffness": first, "damping": second, "by_frequency": by_frequency}


def _check_limits(limits: Point) -> Vec2:
    clean = checks.vector("limits", limits, SPRING_LENGTH)
    if clean.x > clean.y:
        raise ValueError(f"limits must be (shortest, longest), got {checks.shown(limits)}")
    checks.number("the longer of limits", clean.y, ROD_LENGTH)
    return clean


def _ends(
    state: State, a: Body | None, b: Body, anchor_a: Point | None, anchor_b: Point | None, collide: bool
) -> tuple[dict[str, Any], float]:
    """The fields that every joint has, and the distance between its anchors."""
    fields: dict[str, Any] = {"a": 0 if a is None else row_of(state, "a", a), "b": row_of(state, "b", b)}
    if a == b:
        raise ValueError(f"a joint needs two different bodies, got {b!r} twice")
    if anchor_a is None:
        if a is None:
            raise ValueError("a joint to the world (a=None) needs anchor_a, the point that it hangs from")
        anchor_a = a.position
    start = checks.vector("anchor_a", anchor_a)
    end = checks.vector("anchor_b", b.position if anchor_b is None else anchor_b)
    fields |= {"anchor_a": a.to_local(start) if a else start, "anchor_b": b.to_local(end)}
    return fields | {"collide": checks.flag("collide", collide)}, (end - start).length
