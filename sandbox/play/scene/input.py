"""The players' input during one step: the keys, the mouse and the gamepads."""

import functools
import re
import string
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sandbox.physics.base import checks
from sandbox.physics.base.errors import suggestion
from sandbox.physics.base.vec2 import Point, Vec2
from sandbox.physics.base.vec3 import Vec3

MOUSE, WHEEL = "mouse", "wheel"
KEYS = ("left", "right", "up", "down", "w", "a", "s", "d", "space", "shift", "z", "x", "c", MOUSE)
"""The keys that every scene can read."""
FURTHER_KEYS = (
    *(key for key in string.ascii_lowercase + string.digits + "-=[]\\;'`,./" if key not in KEYS),
    *("enter", "tab", "backspace", "delete", "insert", "home", "end", "page_up", "page_down"),
    *("left_shift", "right_shift", "caps_lock"),
    *(f"keypad_{key}" for key in (*string.digits, "plus", "minus", "multiply", "divide", "period")),
    *("mouse_right", "mouse_middle", "mouse_back", "mouse_forward"),
)
"""The keys that a scene can read once it lists them in `uses_keys`."""
ALL_KEYS = (*KEYS, *FURTHER_KEYS)
HALVES = (
    {"w": "up", "a": "left", "s": "down", "d": "right", "space": "space", "left_shift": "shift"}
    | {"z": "z", "x": "x", "c": "c"},
    {"up": "up", "left": "left", "down": "down", "right": "right", "enter": "space", "right_shift": "shift"}
    | {";": "z", "'": "x", "/": "c"},
)
"""The half of the keyboard of each of the first two players: each of its keys, and the key that the player reads."""
MAX_PLAYERS = 8
_KNOWN = frozenset(ALL_KEYS)
_DIVIDED = frozenset({"shift", *HALVES[0], *HALVES[1]})
"""The keys that belong to one player. All players share the others."""
_CENTERED = Vec2(0.0, 0.0)
_OTHER_NAMES = {"return": "enter", " ": "space", "mouse_left": MOUSE, "right_mouse": "mouse_right", "scroll": WHEEL}
"""The name of each key that is often called something else, for suggestions."""


def checked_key(key: Any, also: Sequence[str] = ()) -> str:
    """Return a key's name, or raise ValueError if no scene can read that key. `also` are further names to suggest."""
    if isinstance(key, str) and key in _KNOWN:
        return key
    word, names = str(key).lower(), (*ALL_KEYS, *also)
    if key == WHEEL:
        advice = "; the wheel is a number, in input.wheel"
    elif re.fullmatch(r"esc(ape)?|f\d\d?|(left_|right_)?(ctrl|control|alt|cmd)", word):
        advice = "; Esc, Ctrl, Alt and the function keys stay the app's"
    elif (meant := _OTHER_NAMES.get(word, word)) in names:
        advice = f'; did you mean "{meant}"?'
    else:
        advice = (
            suggestion(word, names) or '; a key is a letter, a digit, a sign such as ",", or a name such as "enter"'
        )
    raise ValueError(f"{checks.shown(key)} is not a key that scenes can use{advice}")


class KeyUse:
    """What one run's scene reads of the input."""

    def __init__(self, listed: frozenset[str]) -> None:
        self.listed = listed
        """The names in the scene's `uses_keys`."""
        self.has_players = False
        """Whether the scene has called `Input.player`. The app then leaves both halves of the keyboard to it."""


class Gamepad(NamedTuple):
    """The keys that one player's gamepad holds down, and the position of its stick."""

    keys: frozenset[str]
    stick: Vec2


class Devices(NamedTuple):
    """An input as it was given, before its devices are merged."""

    keys: frozenset[str] = frozenset()  # The keys of the keyboard and the mouse.
    stick: Vec2 = _CENTERED  # A stick that was given without a player, and which counts as the first player's.
    gamepads: tuple[Gamepad, ...] = ()


_NO_DEVICES = Devices()


def _controls_of(devices: Devices, player: int) -> Gamepad:
    """Return the keys and the stick of one player, who has a gamepad, a half of the keyboard, and the shared keys."""
    down, half = devices.keys, HALVES[player] if player < len(HALVES) else {}
    if "shift" in down and "right_shift" not in down:
        down |= {"left_shift"}
    own = down & half.keys()
    keys, stick = devices.gamepads[player] if player < len(devices.gamepads) else (frozenset[str](), _CENTERED)
    keys = keys.union(down - _DIVIDED, own, (half[key] for key in own))
    return Gamepad(keys, stick if player or any(stick) else devices.stick)


def _checked_gamepads(players: Any) -> tuple[Gamepad, ...]:
    """Check the argument `players` of `Input`, and return each player's keys and stick."""
    if not isinstance(players, tuple | list) or not all(isinstance(player, Input) for player in players):
        raise TypeError(f"players must be a list with an Input for each player, got {checks.shown(players)}")
    checks.integer("the number of players", len(players), 0, MAX_PLAYERS)
    for player in players:
        if player._cursor or player._ray or player._turn or player._wheel or player._devices.gamepads:
            raise ValueError("each of players has only keys and a stick; give the rest to the Input that holds them")
    return tuple(Gamepad(player._keys, player._stick) for player in players)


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

    `wheel` is the number of notches that the mouse wheel turns in this step. `players` has an `Input` for each player,
    with that player's keys and stick. Like a gamepad, each also counts towards this input's own keys and stick.
    """

    __slots__ = (
        *("_cursor", "_devices", "_keys", "_previous_devices", "_previous_keys", "_ray", "_reach", "_stick", "_turn"),
        *("_use", "_uses_mouse", "_wheel"),
    )

    def __init__(
        self,
        keys: Iterable[str] = (),
        cursor: Point | None = None,
        *,
        reach: float = 0.0,
        turn: float = 0.0,
        stick: Point = (0, 0),
        ray: tuple[Point, Point] | None = None,
        wheel: float = 0.0,
        players: Sequence["Input"] = (),
    ) -> None:
        self._uses_mouse = True
        self._use: KeyUse | None = None  # An input that no scene has been given can be asked about any key.
        self._keys = frozenset(map(checked_key, [keys] if isinstance(keys, str) else keys))
        self._cursor = None if cursor is None else checks.vector("cursor", cursor)
        self._reach = checks.number("reach", reach, checks.NOT_NEGATIVE)
        self._turn = checks.number("turn", turn, checks.COORDINATE)
        self._stick = checks.vector("stick", stick, checks.Range(-1, 1))
        self._ray = None if ray is None else _checked_ray(ray)
        self._wheel = checks.number("wheel", wheel, checks.COORDINATE)
        self._devices = Devices(self._keys, self._stick, () if players == () else _checked_gamepads(players))
        for gamepad in self._devices.gamepads:
            self._keys |= gamepad.keys
            self._stick = gamepad.stick if gamepad.stick.length > self._stick.length else self._stick
        self._previous_keys: frozenset[str] = frozenset()
        self._previous_devices = _NO_DEVICES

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

    @property
    def wheel(self) -> float:
        """The notches that the mouse wheel has turned up in this step. List `"wheel"` in `uses_keys` to read it."""
        if self._use and WHEEL not in self._use.listed:
            raise ValueError(f"the wheel zooms the view; {self._how_to_take(WHEEL)}")
        return self._wheel

    def player(self, n: int) -> "Input":
        """Return the input of player `n`, counted from 0, who has a gamepad or a half of the keyboard.

        Every player reads the same names, such as `"left"` and `"space"`. Player 0 presses them with WASD and Space,
        and player 1 with the arrows and Enter. The players share the mouse, and the other keys of `uses_keys`.
        """
        n = checks.integer("the number of a player", n, 0, MAX_PLAYERS - 1)
        if self._use:
            self._use.has_players = True
        player = self._after(self, self._uses_mouse, self._use)
        player._keys, player._stick = _controls_of(self._devices, n)
        player._previous_devices = self._previous_devices
        player._previous_keys = _controls_of(self._previous_devices, n).keys
        return player

    def held(self, key: str) -> bool:
        """Return True while a key is down."""
        return self._check(key) in self._keys

    def pressed(self, key: str) -> bool:
        """Return True if a key has just gone down. Exactly one step sees each press."""
        return self.held(key) and key not in self._previous_keys

    def released(self, key: str) -> bool:
        """Return True if a key has just come up. Exactly one step sees each release."""
        return not self.held(key) and key in self._previous_keys

    def _after(self, previous: "Input", uses_mouse: bool, use: KeyUse | None) -> "Input":
        """Return a copy that knows the previous step's keys, and inherits any cursor or ray that this input lacks."""
        merged = object.__new__(type(self))  # This is ten times as fast as `copy.copy`, and runs in every step.
        merged._keys, merged._reach, merged._turn, merged._stick = self._keys, self._reach, self._turn, self._stick
        merged._previous_keys, merged._uses_mouse = previous._keys, uses_mouse
        merged._cursor, merged._ray = self._cursor or previous._cursor, self._ray or previous._ray
        merged._devices, merged._previous_devices = self._devices, previous._devices
        merged._wheel, merged._use = self._wheel, use
        return merged

    def _check(self, key: str) -> str:
        """Return a key's name, or raise ValueError if the scene cannot read that key."""
        if key not in KEYS:
            checked_key(key)
            if self._use and key not in self._use.listed:
                raise ValueError(f"{key!r} is not a key that this scene uses; {self._how_to_take(key)}")
        if key == MOUSE and not self._uses_mouse:
            raise ValueError('the mouse grabs things; set uses_mouse = True on the scene to read "mouse" instead')
        return key

    def _how_to_take(self, key: str) -> str:
        """Return the end of the error message for a key that the scene reads and has not listed."""
        keys = (*sorted(self._use.listed if self._use else ()), key)
        return f"to read it, write uses_keys = {keys} in the body of the class, with only names of keys in it"
