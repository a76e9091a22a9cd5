"""What the player is doing during one step."""

import copy
from collections.abc import Iterable
from typing import Any, NamedTuple

from sandbox.physics.base import checks
from sandbox.physics.base.errors import suggestion
from sandbox.physics.base.vec2 import Point, Vec2
from sandbox.physics.base.vec3 import Vec3

MOUSE = "mouse"
KEYS = ("left", "right", "up", "down", "w", "a", "s", "d", "space", "shift", "z", "x", "c", MOUSE)
"""All other keys are the app's, now or later."""


class Ray(NamedTuple):
    """A half line from `origin`, in metres, along the unit vector `direction`."""

    origin: Vec3
    direction: Vec3

    def at_height(self, y: float) -> Vec3 | None:
        """Where it crosses the level plane that is `y` metres up, if it does."""
        distance = (y - self.origin.y) / self.direction.y if self.direction.y else -1.0
        return self.origin + self.direction * distance if distance >= 0 else None


def _checked(ray: Any) -> Ray:
    if not isinstance(ray, tuple | list) or len(ray) != 2:
        raise TypeError(f"ray must be an origin and a direction, got {checks.shown(ray)}")
    direction = checks.vector3("the ray's direction", ray[1])
    is_unit = abs(direction.length - 1) < 1e-12  # Then it is kept to the bit, as a replay needs.
    return Ray(checks.vector3("the ray's origin", ray[0]), direction if is_unit else checks.direction("ray", direction))


class Input:
    """The keys that are down, and the cursor in metres. The `Runner` works out presses and releases.

    `"mouse"` is the left button. Unless the scene sets `uses_mouse`, it grabs whatever is within
    `reach` metres of the cursor, and `turn` turns what it holds by so many radians. A `cursor` of None
    stays where it was. `stick` is a gamepad's. In 3D the mouse is a `ray`, an origin and a direction, and
    `turn` takes what it holds further away.
    """

    __slots__ = ("_before", "_cursor", "_keys", "_ray", "_reach", "_stick", "_turn", "_uses_mouse")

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
        self._ray = None if ray is None else _checked(ray)
        self._before: frozenset[str] = frozenset()

    def __repr__(self) -> str:
        return f"Input(keys={sorted(self._keys)}, cursor={self._cursor})"

    @property
    def cursor(self) -> Vec2:
        """Where the mouse points, in metres."""
        return self._cursor or Vec2(0.0, 0.0)

    @property
    def ray(self) -> Ray | None:
        """In 3D, the line from the eye through the mouse; None until there is one."""
        return self._ray

    @property
    def stick(self) -> Vec2:
        """From -1 to 1 each way, with y up: a gamepad's stick, or else the arrows or WASD."""
        if self._stick != (0, 0):
            return self._stick
        left, right, up, down = (float(bool(self._keys & {*pair})) for pair in zip(KEYS, "adws", strict=False))
        return Vec2(right - left, up - down)

    def held(self, key: str) -> bool:
        """Whether a key is down."""
        return self._check(key) in self._keys

    def pressed(self, key: str) -> bool:
        """Whether a key went down just now. Each press is seen by exactly one step."""
        return self.held(key) and key not in self._before

    def released(self, key: str) -> bool:
        """Whether a key came up just now."""
        return not self.held(key) and key in self._before

    def _after(self, previous: "Input", uses_mouse: bool) -> "Input":
        """This input as a scene sees it, one step after another."""
        seen = copy.copy(self)
        seen._before, seen._cursor, seen._uses_mouse = previous._keys, self._cursor or previous._cursor, uses_mouse
        seen._ray = self._ray or previous._ray
        return seen

    def _check(self, key: str) -> str:
        if key not in KEYS:
            close = suggestion(key, KEYS) if len(str(key)) > 1 else ""
            raise ValueError(f"{key!r} is not a key that scenes can use{close or '; choose from ' + ', '.join(KEYS)}")
        if key == MOUSE and not self._uses_mouse:
            raise ValueError('the mouse grabs things; set uses_mouse = True on the scene to read "mouse" instead')
        return key
