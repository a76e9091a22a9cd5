"""Tests of the app's menu."""

import subprocess
import sys

import pygame

from sandbox.app.devices.display import size_on
from sandbox.play.loading.catalog import BUNDLED, GROUPS
from sandbox.play.resources import ASSETS


def test_card_opens_by_mouse_and_by_keyboard(driver):
    assert driver.open().click("Cloth").app.play_screen.file.stem == "cloth"
    driver.key(pygame.K_ESCAPE).frames(2).key(pygame.K_HOME).key(pygame.K_RIGHT).key(pygame.K_RETURN).frames(2)
    assert driver.app.play_screen.file.stem == "ball_pit"


def test_groups_start_with_the_three_best_and_then_the_users_own(driver, write_scene):
    write_scene()
    assert [item.file.stem for item in driver.open().app.menu.shown[:4]] == ["rope_bridge", "ball_pit", "cloth", "drop"]
    assert sorted(BUNDLED) == sorted(file.stem for file in ASSETS.glob("thumbnails/*.png"))
    assert "Galaxy" in driver.click("Swarms").screen
    driver.key(pygame.K_RIGHT).key(pygame.K_DOWN).key(pygame.K_RETURN).frames(2)
    assert driver.app.play_screen.file.stem == GROUPS["How it works"][1]


def test_the_window_suits_the_screen():
    sizes = [size_on(screen) for screen in [(1024, 768), (1366, 768), (1920, 1080), (3840, 2160), (7680, 4320)]]
    assert sizes == [(1024, 720), (1280, 720), (1280, 720), (2560, 1440), (2560, 1440)]


def test_typing_filters(driver, write_scene):
    write_scene(name="my_zeppelin")
    driver.open().type("zepp").frames()
    assert "My Zeppelin" in driver.screen
    assert "Rope Bridge" not in driver.screen
    assert "No scene matches" in driver.type("qq").key(pygame.K_RETURN).frames(2).screen
    assert "Rope Bridge" in driver.key(pygame.K_ESCAPE).frames().screen


def test_broken_scene_shows_its_error_on_its_card_until_it_is_mended(driver, write_scene):
    write_scene(("def tune(self):", "def tune(self)"))
    assert "drop.py line 19 SyntaxError" in driver.open().type("drop").frames().screen
    write_scene()
    assert "A ball and a box." in driver.frames(40).screen


def test_long_list_scrolls_by_wheel_and_follows_the_selection(driver, write_scene):
    for number in range(20):
        write_scene(name=f"z{number:02}")
    assert "Cloth Methods" not in driver.open().screen
    assert "Cloth Methods" in driver.key(pygame.K_END).frames().screen
    assert "Rope Bridge" in driver.move((640, 400)).post(pygame.MOUSEWHEEL, y=500).frames().screen


def test_loading_ends_even_if_frames_follow_each_other_without_a_pause():
    program = "from sandbox.app.screens.main import App\napp = App()\nwhile not app.loading.done: app.frame(0.01)"
    assert subprocess.run([sys.executable, "-c", program], timeout=120).returncode == 0


def test_the_menu_comes_back_at_the_scene_that_was_left(driver, write_scene):
    assert "Drop" in driver.open(write_scene()).key(pygame.K_ESCAPE).frames(2).screen
    assert driver.key(pygame.K_RETURN).frames(2).app.play_screen.file.stem == "drop"
