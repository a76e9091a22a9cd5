"""The field in which a key is chosen, by pressing the key or by clicking it in a list."""

from collections.abc import Callable, Hashable

import pygame
from pygame import FRect

from sandbox.app.devices.keyboard import APP_MODIFIERS, scene_key, scene_key_name
from sandbox.app.widgets.column import Column
from sandbox.app.widgets.ui import Ui
from sandbox.physics.kit.drives import DRIVE_KEYS
from sandbox.play.editor.properties import NO_KEY

LISTED = (DRIVE_KEYS[:4], (*DRIVE_KEYS[4:8], *DRIVE_KEYS[10:]), (*DRIVE_KEYS[8:10], NO_KEY))
"""The keys in each row of the list."""
ALIASES = {"left_shift": "shift", "right_shift": "shift", "delete": NO_KEY, "backspace": NO_KEY}


class KeyPicker:
    """The state of all the fields for keys, of which at most one is open."""

    def __init__(self, notify: Callable[[str], None]) -> None:
        self._notify = notify
        self._open: Hashable | None = None
        """The name of the field that waits for a key."""
        self._pressed: str | None = None
        self._is_drawn = False

    def begin_frame(self) -> None:
        """Close the open field if it was not drawn in the last frame."""
        self._open, self._pressed, self._is_drawn = self._open if self._is_drawn else None, None, False

    def takes(self, event: pygame.Event) -> bool:
        """Give the press of a key to the open field, and return True. Return False if the press is not for a field."""
        name = scene_key(event)
        if self._open is None or getattr(event, "mod", 0) & APP_MODIFIERS:
            return False
        if not name:  # Esc only closes the field. A function key also does its usual work.
            self._open = None
            return bool(event.key == pygame.K_ESCAPE)
        if (key := ALIASES.get(name, name)) in (*DRIVE_KEYS, NO_KEY):
            self._pressed = key
        else:
            self._notify(f"{scene_key_name(name)} is one of the app's keys. Choose a key from the list.")
        return True

    def draw(self, ui: Ui, column: Column, name: Hashable, box: FRect, key: str | None) -> str | None:
        """Draw a field in `box`, with the list below it while it is open. Return the key once one has been chosen.

        `key` is the present key, or None if the selected things differ in it.
        """
        is_open, chosen = self._open == name, None
        if ui.button(box, "Press a key" if is_open else scene_key_name(key) if key else "mixed", lit=is_open):
            self._open, self._is_drawn = None if is_open else name, True
        if not is_open:
            return None
        for keys in LISTED:
            line = column.take(28)
            pitch = (line.width + 4) / len(keys)
            for number, one in enumerate(keys):
                cap = FRect(line.x + number * pitch, line.y + 2, pitch - 4, 24)
                chosen = one if ui.button(cap, scene_key_name(one), lit=one == key) else chosen
        column.take(6)
        chosen, self._is_drawn = chosen or self._pressed, True
        self._open = None if chosen else self._open
        return chosen
