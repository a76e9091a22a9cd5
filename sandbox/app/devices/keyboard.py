"""The keyboard's layout, which decides where each of the app's keys is and what it is called.

The rest of the app knows a key by its *standard key*, which is pygame's code for that key on a US keyboard. Scene keys,
digits and punctuation keep their US positions on every layout. Any other letter is on the key that types it. If the
layout lacks that letter, or has it at one of the kept positions, the letter moves to a key that is still free.
"""

import functools
import re
import string
from collections.abc import Mapping

import pygame

SCENE_LETTERS = "wasdzxc"
_US = {
    **dict(enumerate(string.ascii_lowercase + "1234567890", pygame.KSCAN_A)),
    **dict(zip((45, 46, 47, 48, 49, 51, 52, 53, 54, 55, 56), "-=[]\\;'`,./", strict=True)),
}
"""The character that a US keyboard has at each position. A position is one of SDL's scancodes."""
_BY_POSITION = SCENE_LETTERS + string.digits + ",.[]"
_CHARACTERS = [chr(code) for code in range(0x21, 0x500) if chr(code).isprintable()]
"""The characters that can name a key. They are the Latin, Greek and Cyrillic ones, which the app's font can draw."""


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


def is_letter(event: pygame.Event, letter: str) -> bool:
    """Return whether a key event is for a letter as the system's shortcuts, such as Ctrl+S, understand it.

    That is the key that types the letter, or the letter's US position on a layout that lacks the letter.
    """
    is_at_position = _US.get(getattr(event, "scancode", 0)) == letter
    return event.key == ord(letter) or (is_at_position and letter not in _layout()[0].values())


def key_name(key: int | str) -> str:
    """Return what the user's keyboard calls a standard key, which is given as a code or as a character."""
    code, (typed, placed) = ord(key) if isinstance(key, str) else key, _layout()
    for position, character in placed.items():
        if ord(character) == code:
            return character if character.isdigit() else typed.get(position, _US.get(position, character)).upper()
    return pygame.key.name(code).capitalize()


def with_key_names(text: str) -> str:
    """Return text in which each standard key in angle brackets, such as `<p>`, is replaced by its name."""
    return re.sub("<(.)>", lambda match: key_name(match[1]), text)
