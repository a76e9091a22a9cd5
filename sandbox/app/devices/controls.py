"""The conversion of input events, which arrive once a frame, into one `Input` for each physics step."""

from collections import deque
from collections.abc import Iterable
from typing import Any

import pygame

from sandbox.app.devices.keyboard import SCENE_LETTERS
from sandbox.physics.base.vec2 import Vec2
from sandbox.play.scene.input import MOUSE, Input
from sandbox.render.base.view import View
from sandbox.render.base.view3d import View3D

SCENE_KEYS = {
    **{getattr(pygame, f"K_{name.upper()}"): name for name in ("left", "right", "up", "down", "space")},
    **{getattr(pygame, f"K_{name}"): name for name in SCENE_LETTERS},
    pygame.K_LSHIFT: "shift",
    pygame.K_RSHIFT: "shift",
}
"""The standard keys that go to the scene instead of the app, with the name that each has in `Input`."""
MAX_QUEUED = 8
"""The number of queued changes of one key at which further presses are dropped."""


def pointer_input(view: View, cursor: Vec2, keys: Iterable[str] = (), **options: Any) -> Input:
    """Return an `Input` that points at `cursor`, which is in world coordinates. In 3D, the input holds a ray."""
    ray = view.ray_through(cursor) if isinstance(view, View3D) else None
    return Input(keys, None if ray else cursor, ray=ray, **options)


class Controls:
    """A buffer that holds key presses and cursor movement until a step takes them.

    Each key changes at most once in a step, and later changes are queued. Thus the scene sees every tap exactly once,
    however many steps a frame has.
    """

    def __init__(self) -> None:
        self.turn = 0.0
        """The rotation asked for with the mouse wheel since the last step, in radians."""
        self.stick = Vec2(0.0, 0.0)
        self._down: set[str] = set()
        """The keys that were down in the last step."""
        self._queues: dict[str, deque[Vec2 | None]] = {}
        """The queued changes of each key. An entry toggles the key, and may hold the cursor's position at the time."""
        self._cursor_history: deque[tuple[float, Vec2]] = deque(maxlen=256)
        """The recent positions of the cursor, each with its simulated time."""

    def is_down(self, key: str) -> bool:
        """Return whether the key will be down once all its queued changes have been applied."""
        return (key in self._down) != (len(self._queues.get(key, ())) % 2 == 1)

    def set_key(self, key: str, down: bool, point: Vec2 | None = None) -> None:
        """Queue a press or a release, unless it changes nothing. `point` is where a mouse button was pressed."""
        queue = self._queues.setdefault(key, deque())
        if down != self.is_down(key) and not (down and len(queue) >= MAX_QUEUED):
            queue.append(point)

    def release_all(self) -> None:
        for key in list(self._queues):
            self.set_key(key, False)

    def track(self, seconds: float, cursor: Vec2) -> None:
        """Record the cursor's position, `seconds` of simulated time after the previous record."""
        self._cursor_history.append((self._cursor_history[-1][0] + seconds if self._cursor_history else 0.0, cursor))

    def next_input(self, age: float, reach: float, view: View) -> Input:
        """Return the input for a step that ends `age` simulated seconds before the present.

        The cursor's position is interpolated for that moment, so steady mouse movement stays steady at any frame rate.
        `reach` is the pick radius, in metres.
        """
        cursor = self._cursor_at(self._cursor_history[-1][0] - age)
        for key, queue in self._queues.items():
            if queue:
                point = queue.popleft()
                self._down ^= {key}
                if point and key == MOUSE and key in self._down:
                    cursor = point  # A press counts where it was made, however far the mouse has moved since.
        turn, self.turn = self.turn, 0.0
        return pointer_input(view, cursor, self._down, reach=reach, turn=turn, stick=self.stick)

    def _cursor_at(self, moment: float) -> Vec2:
        """Return the cursor's position at a simulated time, interpolated between the recorded positions."""
        later_time, later = self._cursor_history[-1]
        for time, cursor in reversed(self._cursor_history):
            if time <= moment:
                span = later_time - time
                return cursor + (later - cursor) * ((moment - time) / span) if span > 0 else later
            later_time, later = time, cursor
        return later
