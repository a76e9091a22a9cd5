"""The conversion of input events, which arrive once a frame, into one `Input` for each physics step."""

from collections import deque
from collections.abc import Iterable
from typing import Any

import pygame

from sandbox.app.devices.gamepads import Gamepads
from sandbox.app.devices.keyboard import is_for_scene, scene_key
from sandbox.physics.base.vec2 import Vec2
from sandbox.play.scene.input import KEYS, Input
from sandbox.render.base.view import View
from sandbox.render.base.view3d import View3D

MOUSE_BUTTONS = {
    pygame.BUTTON_RIGHT: "mouse_right",
    pygame.BUTTON_MIDDLE: "mouse_middle",
    pygame.BUTTON_X1: "mouse_back",
    pygame.BUTTON_X2: "mouse_forward",
}
"""The name in `Input` of each mouse button that a scene can list in `uses_keys`."""
SHIFTS = ("left_shift", "right_shift")
MAX_QUEUED = 8
"""The number of queued changes of one key at which further presses are dropped."""


def pointer_input(view: View, cursor: Vec2, keys: Iterable[str] = (), **options: Any) -> Input:
    """Return an `Input` that points at `cursor`, which is in world coordinates. In 3D, the input holds a ray."""
    ray = view.ray_through(cursor) if isinstance(view, View3D) else None
    return Input(keys, None if ray else cursor, ray=ray, **options)


class KeyBuffer:
    """The keys of one device, whose presses are held until a step takes them.

    Each key changes at most once in a step, and later changes are queued. Thus the scene sees every tap exactly once,
    however many steps a frame has.
    """

    def __init__(self) -> None:
        self.down: set[str] = set()
        """The keys that were down in the last step."""
        self._queues: dict[str, deque[Vec2 | None]] = {}
        """The queued changes of each key. An entry toggles the key, and may hold the cursor's position at the time."""

    def is_down(self, key: str) -> bool:
        """Return whether the key will be down once all its queued changes have been applied."""
        return (key in self.down) != (len(self._queues.get(key, ())) % 2 == 1)

    def set_key(self, key: str, down: bool, point: Vec2 | None = None) -> None:
        """Queue a press or a release, unless it changes nothing. `point` is where a mouse button was pressed."""
        queue = self._queues.setdefault(key, deque())
        if down != self.is_down(key) and not (down and len(queue) >= MAX_QUEUED):
            queue.append(point)

    def hold_only(self, keys: set[str]) -> bool:
        """Queue the changes that leave exactly these keys down, and return whether there were any."""
        changed = [key for key in sorted(keys | self._queues.keys()) if self.is_down(key) != (key in keys)]
        for key in changed:
            self.set_key(key, key in keys)
        return bool(changed)

    def settle_held(self) -> None:
        """Drop the queued changes of each key that ends up down, so that the next step sees it down."""
        for key in [key for key in self._queues if self.is_down(key)]:
            self._queues[key].clear()
            self.down.add(key)

    def advance(self) -> Vec2 | None:
        """Apply the next change of each key. Return the point at which a mouse button has gone down, if one has."""
        pressed_at = None
        for key, queue in self._queues.items():
            if queue:
                point = queue.popleft()
                self.down ^= {key}
                pressed_at = point if point and key in self.down else pressed_at
        return pressed_at


class Controls:
    """The keyboard, the mouse and the gamepads, as the scene sees them."""

    def __init__(self) -> None:
        self.keys = KeyBuffer()
        """The keys of the keyboard, and the buttons of the mouse."""
        self.turn = 0.0
        """The rotation asked for with the mouse wheel since the last step, in radians."""
        self.wheel = 0.0
        """The notches of the mouse wheel that have gone to the scene since the last step."""
        self._gamepads = Gamepads()
        self._gamepad_keys: list[KeyBuffer] = []
        self._shifts: set[str] = set()
        self._cursor_history: deque[tuple[float, Vec2]] = deque(maxlen=256)
        """The recent positions of the cursor, each with its simulated time."""

    def handle(self, event: pygame.Event) -> bool:
        """Follow the keyboard and the gamepads. Return whether the event was for one of the scene's keys."""
        if event.type in (pygame.KEYDOWN, pygame.KEYUP):
            return self._handle_key(scene_key(event), event.type == pygame.KEYDOWN, getattr(event, "mod", 0))
        if not self._gamepads.handle(event):
            return False
        gamepads = self._gamepads.by_player
        self._gamepad_keys += [KeyBuffer() for _ in range(len(self._gamepad_keys), max(gamepads, default=-1) + 1)]
        held = (gamepads[n].keys if n in gamepads else set() for n in range(len(self._gamepad_keys)))
        return sum(map(KeyBuffer.hold_only, self._gamepad_keys, held)) > 0

    def release_all(self) -> None:
        """Release the keys of the keyboard and the buttons of the mouse, whose events stop with the focus."""
        self.keys.hold_only(set())
        self._shifts.clear()

    def track(self, seconds: float, cursor: Vec2) -> None:
        """Record the cursor's position, `seconds` of simulated time after the previous record."""
        self._cursor_history.append((self._cursor_history[-1][0] + seconds if self._cursor_history else 0.0, cursor))

    def next_input(self, age: float, reach: float, view: View) -> Input:
        """Return the input for a step that ends `age` simulated seconds before the present.

        The cursor's position is interpolated for that moment, so steady mouse movement stays steady at any frame rate.
        `reach` is the pick radius, in metres.
        """
        # A press counts where it was made, however far the mouse has moved since.
        cursor = self.keys.advance() or self._cursor_at(self._cursor_history[-1][0] - age)
        mouse, self.turn, self.wheel = {"turn": self.turn, "wheel": self.wheel}, 0.0, 0.0
        return pointer_input(view, cursor, self.keys.down, reach=reach, players=self._next_players(), **mouse)

    def _handle_key(self, key: str, down: bool, modifiers: int) -> bool:
        if key in SHIFTS:
            self._shifts = self._shifts | {key} if down else self._shifts - {key}
            self.keys.set_key("shift", bool(self._shifts))
        is_scenes = key in KEYS or (is_for_scene(key, modifiers) if down else self.keys.is_down(key))
        if is_scenes:
            self.keys.set_key(key, down)
        return is_scenes or key in SHIFTS

    def _next_players(self) -> list[Input]:
        """Return the input of each player's gamepad for the next step, up to the last gamepad that is in use."""
        players = []
        for n, buffer in enumerate(self._gamepad_keys):
            buffer.advance()
            gamepad = self._gamepads.by_player.get(n)
            players.append((buffer.down, gamepad.stick if gamepad else Vec2(0.0, 0.0)))
        while players and not (players[-1][0] or any(players[-1][1])):
            players.pop()
        return [Input(keys, stick=stick) for keys, stick in players]

    def _cursor_at(self, moment: float) -> Vec2:
        """Return the cursor's position at a simulated time, interpolated between the recorded positions."""
        later_time, later = self._cursor_history[-1]
        for time, cursor in reversed(self._cursor_history):
            if time <= moment:
                span = later_time - time
                return cursor + (later - cursor) * ((moment - time) / span) if span > 0 else later
            later_time, later = time, cursor
        return later
