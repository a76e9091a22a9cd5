"""The keyboard's layout, which decides where each of the app's keys is and what it is called.

The rest of the app knows a key by its *standard key*, which is pygame's code for that key on a US keyboard. Scene keys,
digits and punctuation keep their US positions on every layout. Any other letter is on the key that types it. If the
layout lacks that letter, or has it at one of the kept positions, the letter moves to a key that is still free.

A scene may take further keys, which always go by position. A shortcut on such a key then needs Alt.
"""

import functools
import re
import string
from collections.abc import Iterable, Mapping

import pygame

from sandbox.play.scene.input import KEYS

_US = {
    **dict(enumerate(string.ascii_lowercase + "1234567890", pygame.KSCAN_A)),
    **dict(zip((45, 46, 47, 48, 49, 51, 52, 53, 54, 55, 56), "-=[]\\;'`,./", strict=True)),
}
"""The character that a US keyboard has at each position. A position is one of SDL's scancodes."""
_BY_POSITION = "wasdzxc" + string.digits + ",.[]"
_CHARACTERS = [chr(code) for code in range(0x21, 0x500) if chr(code).isprintable()]
"""The characters that can name a key. They are the Latin, Greek and Cyrillic ones, which the app's font can draw."""
NAMED_KEYS = {
    **{getattr(pygame, f"K_{name.upper()}"): name for name in ("left", "right", "up", "down", "space", "tab")},
    **{getattr(pygame, f"K_{name.upper()}"): name for name in ("backspace", "delete", "insert", "home", "end")},
    **{pygame.K_RETURN: "enter", pygame.K_KP_ENTER: "enter", pygame.K_CAPSLOCK: "caps_lock"},
    **{pygame.K_PAGEUP: "page_up", pygame.K_PAGEDOWN: "page_down"},
    **{pygame.K_LSHIFT: "left_shift", pygame.K_RSHIFT: "right_shift"},
    **{
        getattr(pygame, f"K_KP_{name.upper()}"): f"keypad_{name}"
        for name in (*string.digits, "plus", "minus", "multiply", "divide", "period")
    },
}
"""The name in `Input` of each key that is the same on every layout."""
APP_MODIFIERS = pygame.KMOD_ALT | pygame.KMOD_CTRL | pygame.KMOD_GUI
"""The modifiers with which a key or a button is the app's, even if the scene has taken it."""
_taken: set[str] = set()


def characters_typed() -> dict[int, str]:
    """Return the character that the current layout types at each position, where SDL can tell."""
    # This wrapper turns a key code into a position, and returns the item at that position.
    positions = pygame.key.ScancodeWrapper(range(512))  # type: ignore[arg-type]
    return {position: character for character in _CHARACTERS if (position := positions[ord(character)])}


def arrange(typed: Mapping[int, str]) -> dict[int, str]:
    """Return the character of the standard key at each position, for a layout that types the given characters."""
    placed = {position: character for position, character in _US.items() if character in _BY_POSITION}
    letters = {letter: position for position, letter in _US.items() if letter.isalpha() and position not in placed}
    for wishes in ({character: position for position, character in typed.items()}, letters):
        for letter in letters:
            if letter in wishes and letter not in placed.values():
                placed.setdefault(wishes[letter], letter)
    free = sorted(_US.keys() - placed.keys(), key=lambda position: (not typed.get(position, "").isalpha(), position))
    return placed | dict(zip(free, [letter for letter in letters if letter not in placed.values()], strict=False))


@functools.cache
def _layout() -> tuple[dict[int, str], dict[int, str]]:
    """Return what each position types, and its standard key."""
    return (typed := characters_typed()), arrange(typed)


def forget_layout() -> None:
    """Have the layout read again when it is next needed. Call this when the user switches to another layout."""
    _layout.cache_clear()


def standard_key(event: pygame.Event) -> int:
    """Return the standard key of a key event. An event that has no position is taken to hold a standard key."""
    position, (typed, placed) = getattr(event, "scancode", 0), _layout()
    if position in placed:
        return ord(placed[position])
    return pygame.K_UNKNOWN if position in typed else int(event.key)


def scene_key(event: pygame.Event) -> str:
    """Return the name in `Input` of a key event's key, or "" if it has none. Characters go by their US positions."""
    position = getattr(event, "scancode", 0)
    if not position and event.key in map(ord, _US.values()):
        return chr(event.key)
    return _US.get(position) or NAMED_KEYS.get(event.key, "")


def leave_to_scene(keys: Iterable[str]) -> None:
    """Set the keys and buttons that the scene on the screen has taken from the app, by their names in `Input`."""
    _taken.clear()
    _taken.update(key for key in keys if key not in KEYS)


def taken_keys() -> frozenset[str]:
    """Return the names that `leave_to_scene` was last given, without those of the keys that every scene has."""
    return frozenset(_taken)


def is_for_scene(key: str, modifiers: int) -> bool:
    """Return whether a press goes to the scene because the scene has taken that key or button."""
    return key in _taken and not modifiers & APP_MODIFIERS


def is_letter(event: pygame.Event, letter: str) -> bool:
    """Return whether a key event is for a letter as the system's shortcuts, such as Ctrl+S, understand it.

    That is the key that types the letter, or the letter's US position on a layout that lacks the letter.
    """
    is_at_position = _US.get(getattr(event, "scancode", 0)) == letter
    return event.key == ord(letter) or (is_at_position and letter not in _layout()[0].values())


def key_name(key: int | str) -> str:
    """Return what to press in this scene for a standard key, which is given as a code or as a character."""
    code = ord(key) if isinstance(key, str) else key
    names = (_US[position] for position, character in _layout()[1].items() if ord(character) == code)
    name = next(names, None) or NAMED_KEYS[code]
    return with_modifier(name, scene_key_name(name))


def scene_key_name(name: str) -> str:
    """Return what the user's keyboard calls the key that has some name in `Input`."""
    if len(name) > 1 or name.isdigit():
        return name.replace("_", " ").capitalize()
    position = next(position for position, character in _US.items() if character == name)
    return _layout()[0].get(position, name).upper()


def with_modifier(name: str, label: str) -> str:
    """Return the label of one of the app's keys or buttons, after the modifier that it needs if the scene took it."""
    modifier = "Ctrl" if name == "tab" else "Alt"  # Alt+Tab belongs to the operating system.
    return f"{modifier}+{label}" if name in _taken else label


def with_key_names(text: str) -> str:
    """Return text in which each standard key in angle brackets, such as `<p>` or `<tab>`, has its name."""
    codes: dict[str, int | str] = {name: code for code, name in NAMED_KEYS.items()}
    return re.sub("<(.|enter|tab)>", lambda match: key_name(codes.get(match[1]) or match[1]), text)
