"""The keyboard shortcuts of the play screen. Keys are named by their standard keys, as `keyboard` explains."""

import pygame

from sandbox.app.devices.keyboard import NAMED_KEYS, is_for_scene, is_letter, scene_key, standard_key
from sandbox.app.viewport.gizmo_switches import GIZMO_KEYS
from sandbox.app.viewport.tool_controller import TOOLS

KEYS = {
    pygame.K_p: "pause",
    pygame.K_PERIOD: "step",
    pygame.K_COMMA: "back",
    pygame.K_RETURN: "watch",
    pygame.K_KP_ENTER: "watch",
    pygame.K_m: "mark",
    pygame.K_i: "what if",
    pygame.K_LEFTBRACKET: "slower",
    pygame.K_RIGHTBRACKET: "faster",
    pygame.K_r: "restart",
    pygame.K_f: "frame",
    pygame.K_TAB: "panel",
    pygame.K_e: "editor",
    pygame.K_q: "quiet",
    pygame.K_v: "clip",
    pygame.K_t: "selection only",
    pygame.K_F1: "help",
    pygame.K_F2: "edit",
    pygame.K_F3: "game",
    pygame.K_F5: "recording",
    pygame.K_F12: "screenshot",
    pygame.K_ESCAPE: "menu",
    pygame.K_BACKSPACE: "tool delete",  # A Mac's keyboard labels this key "Delete".
    **{tool.key: f"tool {name}" for name, tool in TOOLS.items()},
    **{ord(digit): f"gizmo {name}" for name, digit in GIZMO_KEYS.items()},
}
"""The name of the action that each shortcut key triggers."""
LETTERS_WITH_CTRL = {"s": "save", "r": "forget"}
"""The name of the action that each letter triggers with Ctrl, or with Cmd on a Mac."""
IN_GAME = ("game", "edit", "menu", "help", "pause", "restart", "forget", "quiet", "recording", "clip", "screenshot")
"""The actions whose keys work while only the game is shown."""
REPEATING = (pygame.K_PERIOD, pygame.K_COMMA)
"""The keys whose action repeats while they are held down."""


class Shortcuts:
    """The translation of key events into the names of actions."""

    def __init__(self) -> None:
        self._keys_down = {NAMED_KEYS.get(key, key) for key in KEYS if pygame.key.get_pressed()[key]}
        """The keys being held, whose repeats are ignored. Enter may still be held from choosing the scene."""

    def release_all(self) -> None:
        self._keys_down.clear()

    def action_for(self, event: pygame.Event) -> str | None:
        """Return the action that an event asks for, "" for a repeat to ignore, or None if it is no shortcut."""
        if event.type not in (pygame.KEYDOWN, pygame.KEYUP):
            return None
        key, name, modifiers = standard_key(event), scene_key(event), getattr(event, "mod", 0)
        if event.type == pygame.KEYUP:
            self._keys_down -= {name, event.key}
            return None
        is_scenes = is_for_scene(name, modifiers)
        if (name or event.key) in self._keys_down and (is_scenes or key not in REPEATING):
            return ""
        self._keys_down.add(name or event.key)
        if is_scenes:
            return None
        # Cmd+Q, Cmd+H and Cmd+M belong to the operating system, so they must not trigger Q, H and M.
        if modifiers & pygame.KMOD_GUI or (modifiers & pygame.KMOD_CTRL and key != pygame.K_TAB):
            return next((action for letter, action in LETTERS_WITH_CTRL.items() if is_letter(event, letter)), None)
        return KEYS.get(key)
