"""The actions of a project's input map."""

from collections.abc import Mapping

from sandbox.document.formats.godot.syntax import Code
from sandbox.document.schema import Options

SPECIAL = 1 << 22
"""The offset of the codes of Godot's keys that type nothing."""
KEYCODES = {
    **{"tab": 2, "backspace": 4, "enter": 5, "insert": 7, "delete": 8, "home": 13, "end": 14, "left": 15, "up": 16},
    **{"right": 17, "down": 18, "page_up": 19, "page_down": 20, "shift": 21, "left_shift": 21, "right_shift": 21},
    **{"caps_lock": 25, "keypad_multiply": 129, "keypad_divide": 130, "keypad_minus": 131, "keypad_period": 132},
    **{"keypad_plus": 133, "space": ord(" ") - SPECIAL},
    **{f"keypad_{digit}": 134 + digit for digit in range(10)},
}
"""Godot's code for each key whose name is not the character that it types, less `SPECIAL`."""
MOUSE_BUTTONS = {"mouse": 1, "mouse_right": 2, "mouse_middle": 3, "mouse_back": 8, "mouse_forward": 9}
STICK = {"left": (0, -1.0), "right": (0, 1.0), "up": (1, -1.0), "down": (1, 1.0)}
"""The axis of a gamepad's stick that stands for each arrow key, and its direction."""
ANY_DEVICE = -1
CHARACTER_KEYS = {"run_left": ("left", "a"), "run_right": ("right", "d"), "jump": ("space",), "drop": ("down", "s")}
"""The keys of each action that `character.gd` reads."""


class Controls:
    """The actions that a project uses, each with its keys."""

    def __init__(self) -> None:
        self.actions: dict[str, tuple[str, ...]] = {}
        self.gamepads: dict[str, tuple[int, str]] = {}
        """For each action of one player: that player's gamepad, and the key that its control stands for."""

    def action_of(self, key: str) -> str:
        """Return the name of the action that one key triggers."""
        name = f"key_{key if key.replace('_', '').isalnum() else ord(key)}"
        self.actions[name] = (key,)
        return name

    def add_character(self) -> str:
        """Add the actions of the only character that is played, and return the prefix of their names."""
        self.actions |= CHARACTER_KEYS
        return ""

    def add_player(self, number: int, half: Mapping[str, str]) -> str:
        """Add the actions of one player's character, and return the prefix of their names.

        `half` has the player's own key for each arrow key and for Space.
        """
        prefix = f"player_{number}_"
        for action, (key, *_) in CHARACTER_KEYS.items():
            self.actions[prefix + action] = (half[key],) if half else ()
            self.gamepads[prefix + action] = number, key
        return prefix

    def settings(self) -> Options:
        """Return the section `input` of the project's settings."""
        return {name: {"deadzone": 0.2, "events": self._events_of(name)} for name in self.actions}

    def _events_of(self, action: str) -> list[Code]:
        keys = self.actions[action]
        controls = [self.gamepads[action]] if action in self.gamepads else [(ANY_DEVICE, key) for key in keys]
        return [*map(_key_event, keys), *(event for control in controls for event in _gamepad_events(*control))]


def _key_event(key: str) -> Code:
    if key in MOUSE_BUTTONS:
        return Code(f'Object(InputEventMouseButton,"device":-1,"button_index":{MOUSE_BUTTONS[key]})')
    code = KEYCODES[key] + SPECIAL if key in KEYCODES else ord(key.upper())
    return Code(f'Object(InputEventKey,"device":-1,"physical_keycode":{code})')


def _gamepad_events(device: int, key: str) -> list[Code]:
    """Return a gamepad's events that stand for a key. Only the arrow keys and Space have one."""
    if key in STICK:
        return [
            Code('Object(InputEventJoypadMotion,"device":{},"axis":{},"axis_value":{})'.format(device, *STICK[key]))
        ]
    return [Code(f'Object(InputEventJoypadButton,"device":{device},"button_index":0)')] * (key == "space")
