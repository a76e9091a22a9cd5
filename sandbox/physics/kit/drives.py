"""What a level file does in each step, with no code: it works the motors and thrusters of keys, and its drains."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from sandbox.core.state.state import State
from sandbox.physics.base import checks
from sandbox.physics.base.checks import COORDINATE
from sandbox.physics.base.vec2 import Point, Vec2
from sandbox.physics.bodies.body import Body
from sandbox.physics.geometry.shapes import Shape
from sandbox.physics.joints.joint import WithAngularMotor, WithMotor
from sandbox.physics.liquids.particles import remove_particles

DRIVE_KEYS = ("left", "right", "up", "down", "w", "a", "s", "d", "space", "shift", "z", "x", "c")
"""The keys that can be bound, which are those that every scene can read."""

IsHeld = Callable[[str], bool]


class MotorDrive:
    """A joint's motor, which runs at its own speed while the first of two `keys` is held, and backwards for the second.

    Either key may be None. With neither held, the motor holds still if it `brakes`, and otherwise lets the joint coast.
    """

    def __init__(self, joint: Any, keys: Any, brakes: Any) -> None:
        if not isinstance(joint, WithMotor) or joint.motor_speed is None:
            raise ValueError('its "keys" need a motor to drive; give it a "motor_speed"')
        if not isinstance(keys, list) or len(keys) != 2:
            raise TypeError(f"keys must be a forward key and a backward key, got {checks.shown(keys)}")
        self._keys = [None if key is None else checks.choice("each of keys", key, DRIVE_KEYS) for key in keys]
        self._joint, self._speed, self._brakes = joint, joint.motor_speed, checks.flag("brakes", brakes)
        self._maximum_name = "max_torque" if isinstance(joint, WithAngularMotor) else "max_force"
        self._maximum = getattr(joint, self._maximum_name)
        self.apply(lambda key: False)

    def apply(self, is_held: IsHeld) -> None:
        if self._joint.alive:
            forward, backward = (key is not None and is_held(key) for key in self._keys)
            self._joint.motor_speed = self._speed * (forward - backward)
            setattr(self._joint, self._maximum_name, self._maximum if forward or backward or self._brakes else 0.0)


class Thruster:
    """A force at a body's centre of mass, which acts while a key is held.

    `options` has the `key`, the `force` in newtons, and its `angle` from the body's own y axis, in radians.
    """

    def __init__(self, body: Body, options: Any) -> None:
        if not isinstance(options, dict):
            raise TypeError(f"thruster must be an object, got {checks.shown(options)}")
        self._body, self._key = body, checks.choice("the thruster's key", options.get("key"), DRIVE_KEYS)
        force = checks.number("the thruster's force", options.get("force"), COORDINATE)
        self._force = Vec2(0.0, force).rotated(checks.number("the thruster's angle", options.get("angle", 0)))

    def apply(self, is_held: IsHeld) -> None:
        if self._body.alive and is_held(self._key):
            self._body.apply_force(self._force.rotated(self._body.angle))


class Drain:
    """A region that removes the particles of every liquid. It is made of `shapes` at `position`, in metres."""

    def __init__(self, state: State, shapes: Sequence[Shape], position: Point) -> None:
        if not shapes or not all(shape.area for shape in shapes):
            raise ValueError("a drain needs a shape that has an area")
        self._state, self._shapes, self._position = state, shapes, checks.vector("position", position)

    def apply(self, is_held: IsHeld) -> None:
        for shape in self._shapes if len(self._state.liquid_particles) > 1 else ():
            from sandbox.physics.liquids.room import is_inside  # The import is deferred because it is slow.

            points = self._state.liquid_particles.column("position")[1:]
            remove_particles(self._state, np.append(False, is_inside(shape, self._position, points)))


Drive = MotorDrive | Thruster | Drain
