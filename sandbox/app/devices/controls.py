"""From events, which come by the frame, to `Input`, which is wanted by the step."""

from collections import deque
from collections.abc import Iterable
from typing import Any

import pygame

from sandbox.physics.base.vec2 import Vec2
from sandbox.play.scene.input import MOUSE, Input
from sandbox.render.base.view import View
from sandbox.render.base.view3d import View3D

SCENE_KEYS = {
    **{getattr(pygame, f"K_{name.upper()}"): name for name in ("left", "right", "up", "down", "space")},
    **{getattr(pygame, f"K_{name}"): name for name in "wasdzxc"},
    pygame.K_LSHIFT: "shift",
    pygame.K_RSHIFT: "shift",
}
MAX_WAITING = 8


def pointing(view: View, cursor: Vec2, keys: Iterable[str] = (), **more: Any) -> Input:
    ray = view.ray_through(cursor) if isinstance(view, View3D) else None
    return Input(keys, None if ray else cursor, ray=ray, **more)


class Controls:
    """Each key changes at most once a step, and later changes wait their turn. So no tap is lost or seen twice."""

    def __init__(self) -> None:
        self.turn = 0.0
        """Radians of the wheel that no step has seen yet."""
        self.stick = Vec2(0.0, 0.0)
        self._down: set[str] = set()  # as the last step saw it
        self._waiting: dict[str, deque[Vec2 | None]] = {}  # each entry flips the key, some at a point
        self._trail: deque[tuple[float, Vec2]] = deque(maxlen=256)

    def is_down(self, key: str) -> bool:
        """Whether the key will be down once every waiting change has been seen."""
        return (key in self._down) != (len(self._waiting.get(key, ())) % 2 == 1)

    def set_key(self, key: str, down: bool, point: Vec2 | None = None) -> None:
        waiting = self._waiting.setdefault(key, deque())
        if down != self.is_down(key) and not (down and len(waiting) >= MAX_WAITING):
            waiting.append(point)

    def release_all(self) -> None:
        for key in list(self._waiting):
            self.set_key(key, False)

    def track(self, seconds: float, cursor: Vec2) -> None:
        """Note where the cursor is, this many simulated seconds after it was last noted."""
        self._trail.append((self._trail[-1][0] + seconds if self._trail else 0.0, cursor))

    def next_input(self, age: float, reach: float, view: View) -> Input:
        """The input for a step that ends `age` seconds before now.

        The cursor is taken from its trail at that moment, so a steady hand is steady at any frame rate.
        """
        cursor = self._cursor_at(self._trail[-1][0] - age)
        for key, waiting in self._waiting.items():
            if waiting:
                point = waiting.popleft()
                self._down ^= {key}
                if point and key == MOUSE and key in self._down:
                    cursor = point  # A press happens where it happened, however far the mouse has gone since.
        turn, self.turn = self.turn, 0.0
        return pointing(view, cursor, self._down, reach=reach, turn=turn, stick=self.stick)

    def _cursor_at(self, moment: float) -> Vec2:
        later_time, later = self._trail[-1]
        for time, cursor in reversed(self._trail):
            if time <= moment:
                span = later_time - time
                return cursor + (later - cursor) * ((moment - time) / span) if span > 0 else later
            later_time, later = time, cursor
        return later
