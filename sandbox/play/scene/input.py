"""The player's input during one step: the keys, the mouse and the gamepad."""

import functools
from collections.abc import Iterable
from typing import Any, NamedTuple

from sandbox.physics.base import checks
from sandbox.physics.base.errors import suggestion
from sandbox.physics.base.vec2 import Point, Vec2
from sandbox.physics.base.vec3 import Vec3

MOUSE = "mouse"
KEYS = ("left", "right", "up", "down", "w", "a", "s", "d", "space", "shift", "z", "x", "c", MOUSE)
"""The keys that a scene can read. All other keys are reserved for the app."""


class Ray(NamedTuple):
    """A half-line that starts at `origin`, in metres, and runs along the unit vector `direction`."""

    origin: Vec3
    direction: Vec3

    def at_height(self, y: float) -> Vec3 | None:
        """Return the point where the ray crosses the horizontal plane at height `y`, or None if it never does."""
        distance = (y - self.origin.y) / self.direction.y if self.direction.y else -1.0
        return self.origin + self.direction * distance if distance >= 0 else None


def _checked_ray(ray: Any) -> Ray:
    """Check an origin and a direction, and return them as a `Ray` with a unit direction."""
    if not isinstance(ray, tuple | list) or len(ray) != 2:
        raise TypeError(f"ray must be an origin and a direction, got {checks.shown(ray)}")
    direction = checks.vector3("the ray's direction", ray[1])
    is_unit = abs(direction.length - 1) < 1e-12  # Normalising again could change bits, and break a replay.
    return Ray(checks.vector3("the ray's origin", ray[0]), direction if is_unit else checks.direction("ray", direction))


@functools.cache
def _stick_for(keys: frozenset[str]) -> Vec2:
    """Return the position of the stick that the arrow keys and WASD stand for."""
    left, right, up, down = (float(bool(keys & {*pair})) for pair in zip(KEYS, "adws", strict=False))
    return Vec2(right - left, up - down)


class Input:
    """The state of the keys and the mouse during one step. A scene reads it as `self.input`.

    To drive a scene from Python, pass an `Input` to `Runner.step`. `keys` are the keys that are down, and the runner
    works out the presses and releases. `cursor` is the mouse's position in metres, or None to leave the mouse where it
    was. `stick` is the position of a gamepad's stick.

    The key `"mouse"` is the left button. Unless the scene sets `uses_mouse`, the button grabs a body within `reach`
    metres of the cursor (the pick radius), and `turn` rotates the held body by that many radians.

    In 3D, give the mouse as `ray`, which is an origin and a direction. There, a positive `turn` moves the held body
    away from the eye.
    """

    __slots__ = ("_cursor", "_keys", "_previous_keys", "_ray", "_reach", "_stick", "_turn", "_uses_mouse")

    def __init__(
        self,
        keys: Iterable[str] = (),
        cursor: Point | None = None,
        *,
        reach: float = 0.0,
        turn: float = 0.0,
        stick: Point = (0, 0),
        ray: tuple[Point, Point] | None = None,
    ) -> None:
        self._uses_mouse = True
        self._keys = frozenset(map(self._check, [keys] if isinstance(keys, str) else keys))
        self._cursor = None if cursor is None else checks.vector("cursor", cursor)
        self._reach = checks.number("reach", reach, checks.NOT_NEGATIVE)
        self._turn = checks.number("turn", turn, checks.COORDINATE)
        self._stick = checks.vector("stick", stick, checks.Range(-1, 1))
        self._ray = None if ray is None else _checked_ray(ray)
        self._previous_keys: frozenset[str] = frozenset()

    def __repr__(self) -> str:
        return f"Input(keys={sorted(self._keys)}, cursor={self._cursor})"

    @property
    def cursor(self) -> Vec2:
        """The mouse's position in the world, in metres."""
        return self._cursor or Vec2(0.0, 0.0)

    @property
    def ray(self) -> Ray | None:
        """The ray from the eye through the mouse in a 3D scene, or None if no ray has been given yet."""
        return self._ray

    @property
    def stick(self) -> Vec2:
        """A vector whose x and y run from -1 to 1, with y up. It follows a gamepad, or else the arrow keys or WASD."""
        return self._stick if any(self._stick) else _stick_for(self._keys)

    def held(self, key: str) -> bool:
        """Return True while a key is down."""
        return self._check(key) in self._keys

    def pressed(self, key: str) -> bool:
        """Return True if a key has just gone down. Exactly one step sees each press."""
        return self.held(key) and key not in self._previous_keys

    def released(self, key: str) -> bool:
        """Return True if a key has just come up. Exactly one step sees each release."""
        return not self.held(key) and key in self._previous_keys

    def _after(self, previous: "Input", uses_mouse: bool) -> "Input":
        """Return a copy that knows the previous step's keys, and inherits any cursor or ray that this input lacks."""
        merged = object.__new__(type(self))  # This is ten times as fast as `copy.copy`, and runs in every step.
        merged._keys, merged._reach, merged._turn, merged._stick = self._keys, self._reach, self._turn, self._stick
        merged._previous_keys, merged._uses_mouse = previous._keys, uses_mouse
        merged._cursor, merged._ray = self._cursor or previous._cursor, self._ray or previous._ray
        return merged

    def _check(self, key: str) -> str:
        """Return a key's name, or raise ValueError if the scene cannot read that key."""
        if key not in KEYS:
            advice = suggestion(key, KEYS) if len(str(key)) > 1 else ""
            raise ValueError(f"{key!r} is not a key that scenes can use{advice or '; choose from ' + ', '.join(KEYS)}")
        if key == MOUSE and not self._uses_mouse:
            raise ValueError('the mouse grabs things; set uses_mouse = True on the scene to read "mouse" instead')
        return key
