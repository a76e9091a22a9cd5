"""Every scene key and every shortcut can be reached on any keyboard layout, and none hides another."""

import pygame
import pytest

from sandbox.app.devices import keyboard
from sandbox.app.screens.shortcuts import KEYS

POSITIONS = [*range(4, 40), 45, 46, 47, 48, 49, 51, 52, 53, 54, 55, 56]
LAYOUTS = {  # Each text has the character at each of the positions, or a space for a dead key.
    "us": "abcdefghijklmnopqrstuvwxyz1234567890-=[]\\;'`,./",
    "russian": "фисвуапршолдьтщзйкыегмцчня1234567890-=хъ\\жэёбю.",  # noqa: RUF001
    "azerty": "qbcdefghijkl,noparstuvzxyw&é\"'(-è_çà)= $*mù²;:!",
    "qwertz": "abcdefghijklmnopqrstuvwxzy1234567890ß ü+#öä ,.-",
    "dvorak": "axje.uidchtnmbrl'poygk,qf;1234567890[]/=\\s-`wvz",
}


class Typist:
    """A user whose key events have positions, on one of the layouts."""

    def __init__(self, driver, monkeypatch, layout):
        self.driver = driver
        self.typed = {at: typed for at, typed in zip(POSITIONS, LAYOUTS[layout], strict=True) if typed != " "}
        monkeypatch.setattr(keyboard, "characters_typed", lambda: self.typed)
        driver.post(pygame.KEYMAPCHANGED).frames()

    def fields(self, position, mod=0):
        return {"key": ord(self.typed.get(position, "\0")), "scancode": position, "mod": mod}

    def tap(self, position, mod=0):
        for kind in (pygame.KEYDOWN, pygame.KEYUP):
            self.driver.post(kind, **self.fields(position, mod))
        return self.driver.frames(2)

    def position_of(self, name):
        return next(at for at, typed in self.typed.items() if typed.upper() == name)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_key_has_one_position_and_is_named_as_the_keyboard_names_it(driver, monkeypatch, write_scene, layout):
    file = write_scene()
    typist = Typist(driver.open(file), monkeypatch, layout)
    reached = [keyboard.standard_key(pygame.Event(pygame.KEYDOWN, typist.fields(at))) for at in POSITIONS]
    for key in (key for key in [*KEYS, *map(ord, "wasdzxc")] if chr(min(key, 255)) in LAYOUTS["us"]):
        assert reached.count(key) == 1
        if chr(key) in "wasdzxc,.[]1234567890":
            assert reached.index(key) == LAYOUTS["us"].index(chr(key))
        else:
            assert POSITIONS[reached.index(key)] == typist.position_of(keyboard.key_name(key))

    driver.post(pygame.KEYDOWN, **typist.fields(pygame.KSCAN_A)).frames(2)
    assert (driver.scene.input.held("a"), "Sound" in driver.screen) == (True, False)
    assert "Sound" in typist.tap(typist.position_of(keyboard.key_name("q"))).screen
    assert typist.tap(pygame.KSCAN_LEFTBRACKET).viewport.pacing.speed == 0.5
    driver.click("Lively")
    typist.tap(pygame.KSCAN_SEMICOLON if layout == "dvorak" else pygame.KSCAN_S, pygame.KMOD_LCTRL)
    assert file.with_suffix(".toml").read_text() == "lively = true\n"


def test_help_names_the_keys_of_the_layout(driver, monkeypatch, write_scene):
    Typist(driver.open(write_scene()), monkeypatch, "azerty")
    screen = driver.key(pygame.K_F1).frames().screen
    assert all(words in screen for words in ("ZQSD", "A Sound off", "M Put the mark", ";   : A step back"))


def test_sdl_tells_what_each_position_types(driver, write_scene):
    driver.open(write_scene())
    assert "".join(keyboard.characters_typed()[at] for at in POSITIONS) == LAYOUTS["us"]
