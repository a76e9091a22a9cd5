"""The actions of a project's input map."""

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
CHARACTER_KEYS = {"run_left": ("left", "a"), "run_right": ("right", "d"), "jump": ("space",), "drop": ("down", "s")}
"""The keys of each action that `character.gd` reads."""


class Controls:
    """The actions that a project uses, each with its keys."""

    def __init__(self) -> None:
        self.actions: dict[str, tuple[str, ...]] = {}

    def action_of(self, key: str) -> str:
        """Return the name of the action that one key triggers."""
        name = f"key_{key if key.replace('_', '').isalnum() else ord(key)}"
        self.actions[name] = (key,)
        return name

    def add_character(self) -> None:
        self.actions |= CHARACTER_KEYS

    def settings(self) -> Options:
        """Return the section `input` of the project's settings."""
        events = {name: [event for key in keys for event in _events_of(key)] for name, keys in self.actions.items()}
        return {name: {"deadzone": 0.2, "events": listed} for name, listed in events.items()}


def _events_of(key: str) -> list[Code]:
    """Return the events that stand for a key. The arrow keys and Space also have a gamepad's stick and button."""
    if key in MOUSE_BUTTONS:
        return [Code(f'Object(InputEventMouseButton,"device":-1,"button_index":{MOUSE_BUTTONS[key]})')]
    code = KEYCODES[key] + SPECIAL if key in KEYCODES else ord(key.upper())
    events = [f'Object(InputEventKey,"device":-1,"physical_keycode":{code})']
    if key in STICK:
        events.append('Object(InputEventJoypadMotion,"device":-1,"axis":{},"axis_value":{})'.format(*STICK[key]))
    if key == "space":
        events.append('Object(InputEventJoypadButton,"device":-1,"button_index":0)')
    return [Code(event) for event in events]
