"""Tests of the keys, buttons and gamepads that the app leaves to a scene."""

import pygame
import pytest

from sandbox.app.devices import keyboard
from sandbox.app.devices.controls import MOUSE_BUTTONS
from sandbox.play.scene.input import ALL_KEYS, KEYS
from tests.app.test_keyboard import Typist

ALT = pygame.KMOD_LALT
PLAYERS = ("self.presses += ", "self.input.player(1); self.presses += ")


def taking(*keys):
    return "    count =", f"    uses_keys = {keys}\n    count ="


def down(given):
    return {key for key in KEYS[:-1] if given.held(key)}


def hold(driver, *keys, kind=pygame.KEYDOWN):
    for key in keys:
        driver.post(kind, key=key, mod=0)
    return driver.frames(2)


def test_every_key_that_a_scene_can_list_reaches_it_and_not_the_app(driver, write_scene):
    driver.open(write_scene(taking(*ALL_KEYS))).point_at((0, 5))
    hold(driver, *(ord(key) for key in ALL_KEYS if len(key) == 1), *keyboard.NAMED_KEYS)
    for button in (pygame.BUTTON_LEFT, *MOUSE_BUTTONS):
        driver.button(True, button)
    given = driver.frames(2).scene.input
    assert [key for key in ALL_KEYS if not given.held(key)] == []
    viewport = driver.viewport
    assert (viewport.pacing.paused, viewport.tools.tool, viewport.gizmos) == (False, "grab", set())
    driver.post(pygame.WINDOWFOCUSLOST).frames(2)
    assert not any(map(driver.scene.input.held, ALL_KEYS))


def test_a_modifier_gives_a_taken_key_to_the_app_and_the_app_says_so(driver, write_scene):
    counting = ('pressed("space")', 'pressed("p") + self.input.pressed("r")')
    driver.open(write_scene(taking("p", "r", "tab", "1", "mouse_right"), counting))
    driver.key(pygame.K_p).frames(3).key(pygame.K_p, pygame.KMOD_LCTRL).frames(3)
    assert (driver.scene.presses, driver.viewport.pacing.paused) == (1, False)
    driver.key(pygame.K_p, ALT).key(pygame.K_1, ALT).key(pygame.K_TAB, pygame.KMOD_LCTRL).frames(3)
    assert (driver.scene.presses, driver.viewport.gizmos, "Tune" in driver.screen) == (1, {"velocities"}, False)
    assert "Paused. Alt+P plays" in driver.screen
    screen = driver.key(pygame.K_F1).frames().screen
    for words in ("Alt+R Restart", "Ctrl+Tab Side", "Alt+Right drag Pan", " Wheel Zoom", " M Put", "Tab Mouse right"):
        assert words in screen


def test_the_next_scene_has_the_apps_keys_again(driver, write_scene):
    driver.open(write_scene(taking("p"))).frames().key(pygame.K_ESCAPE).frames()
    driver.app._chosen = write_scene(name="plain")
    assert "Paused. P plays" in driver.frames(2).key(pygame.K_p).frames().screen


def test_a_taken_key_goes_by_position(driver, write_scene, monkeypatch):
    typist = Typist(driver.open(write_scene(taking("q", ";"), ('"space"', '"q"'))), monkeypatch, "azerty")
    assert (typist.tap(pygame.KSCAN_Q).scene.presses, "Sound" in driver.screen) == (1, False)
    assert (keyboard.key_name("q"), keyboard.key_name("m")) == ("Alt+A", "Alt+M")
    assert "Sound" in typist.tap(pygame.KSCAN_Q, ALT).screen


def test_a_taken_wheel_and_button_leave_the_view_alone_until_the_scene_is_paused(driver, write_scene):
    driver.open(write_scene(taking("wheel", "mouse_right"), ('pressed("space")', "wheel"))).frames(2)

    def scroll_and_drag():
        driver.point_at((0, 5)).post(pygame.MOUSEWHEEL, y=2).post(pygame.MOUSEWHEEL, y=1)
        driver.button(True, pygame.BUTTON_RIGHT).point_at((3, 5)).button(False, pygame.BUTTON_RIGHT).frames(4)
        return driver.viewport.view.scale, driver.viewport.view.center

    scale, center = driver.viewport.view.scale, driver.viewport.view.center
    assert (scroll_and_drag(), driver.scene.presses) == ((scale, center), 3)
    driver.key(pygame.K_p).frames()
    zoomed, moved = scroll_and_drag()
    assert (zoomed > scale, moved != center, driver.key(pygame.K_p).frames(3).scene.presses) == (True, True, 3)


def test_two_players_share_the_keyboard_also_after_a_restart(driver, write_scene):
    driver.open(write_scene(PLAYERS)).frames(3).key(pygame.K_r).frames(1, 0)
    hold(driver, pygame.K_a, pygame.K_LSHIFT, pygame.K_UP, pygame.K_RETURN, pygame.K_RSHIFT, pygame.K_SLASH)
    first, second = map(driver.scene.input.player, (0, 1))
    assert (down(first), down(second)) == ({"a", "left", "shift"}, {"up", "space", "shift", "c"})
    given = hold(driver, pygame.K_LSHIFT, kind=pygame.KEYUP).scene.input
    assert [one.held("shift") for one in (given, given.player(0), given.player(1))] == [True, False, True]
    assert "Alt+Enter Watch" in driver.key(pygame.K_F1).frames().screen


@pytest.fixture
def pads(driver, write_scene):
    """Return a driver whose first gamepad holds A and is tilted right, and whose second holds B."""
    driver.open(write_scene())
    driver.post(pygame.CONTROLLERBUTTONDOWN, instance_id=5, button=pygame.CONTROLLER_BUTTON_A)
    driver.post(pygame.CONTROLLERAXISMOTION, instance_id=5, axis=pygame.CONTROLLER_AXIS_LEFTX, value=32767)
    return driver.post(pygame.CONTROLLERBUTTONDOWN, instance_id=9, button=pygame.CONTROLLER_BUTTON_B).frames(2)


def test_another_gamepad_does_not_disturb_a_held_one(pads):
    pads.post(pygame.CONTROLLERAXISMOTION, instance_id=9, axis=pygame.CONTROLLER_AXIS_LEFTX, value=900)
    pads.post(pygame.CONTROLLERBUTTONUP, instance_id=9, button=pygame.CONTROLLER_BUTTON_A)
    given = pads.post(pygame.CONTROLLERDEVICEADDED, device_index=2).frames(3).scene.input
    assert (down(given), given.stick, pads.scene.presses) == ({"space", "right", "x"}, (1, 0), 1)
    assert [(down(given.player(n)), given.player(n).stick.x) for n in (0, 1)] == [({"space", "right"}, 1), ({"x"}, 0)]


def test_a_gamepad_keeps_its_player_and_a_new_one_takes_the_free_place(pads):
    given = pads.post(pygame.CONTROLLERDEVICEREMOVED, instance_id=5).frames(2).scene.input
    assert (down(given.player(0)), down(given.player(1)), given.stick) == (set(), {"x"}, (0, 0))
    pads.post(pygame.CONTROLLERBUTTONDOWN, instance_id=11, button=pygame.CONTROLLER_BUTTON_Y).frames(2)
    assert down(pads.scene.input.player(0)) == {"c"}


def test_ctrl_r_forgets_what_r_keeps(driver, write_scene):
    counting = ("self.masses, self.presses = [], 0", "self.masses, self.presses = [], self.saved.setdefault('n', 0)")
    driver.open(write_scene(counting)).frames(2).scene.saved["n"] = 7
    assert driver.key(pygame.K_r).frames(2).scene.presses == 7
    assert driver.key(pygame.K_r, pygame.KMOD_LCTRL).frames(2).scene.presses == 0


def test_alt_gives_a_taken_wheel_to_the_view(driver, write_scene, monkeypatch):
    scale = driver.open(write_scene(taking("wheel"), ('pressed("space")', "wheel"))).frames(2).viewport.view.scale
    monkeypatch.setattr(pygame.key, "get_mods", lambda: ALT)
    driver.point_at((0, 5)).post(pygame.MOUSEWHEEL, y=2).frames(3)
    assert (driver.viewport.view.scale > scale, driver.scene.presses) == (True, 0)
