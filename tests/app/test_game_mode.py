"""Tests of showing only the game, and of the full screen."""

import pygame

OVERLAPPING = ("(0.1 * k, 3 + k) for k in range(self.count)", "(0, -0.5)")


def test_the_game_fills_the_window_and_the_editor_comes_back_with_its_timeline(driver, write_scene):
    driver.open(write_scene(), game=True).key(pygame.K_SPACE).frames(30)
    assert (driver.viewport.box.size, driver.screen) == (pygame.display.get_surface().size, "F3 shows the panels.")
    scene, steps = driver.scene, driver.runner.steps
    assert "Replay" in driver.key(pygame.K_F3).frames(1, 0).screen
    assert (driver.scene, driver.runner.end, driver.viewport.box.left > 0) == (scene, steps, True)
    driver.key(pygame.K_COMMA).frames(2).key(pygame.K_F3).frames(2)
    assert (driver.runner.steps, driver.runner.end, "Replay" in driver.screen) == (steps - 1, steps, False)
    assert "Replay" in driver.key(pygame.K_ESCAPE).frames().screen


def test_the_editors_keys_and_marks_stay_out_of_the_game(driver, write_scene):
    driver.open(write_scene()).frames(9).key(pygame.K_1).key(pygame.K_b).key(pygame.K_F3).frames()
    viewport, scale = driver.viewport, driver.viewport.view.scale
    driver.key(pygame.K_k).key(pygame.K_i).key(pygame.K_2).point_at((0, 5)).post(pygame.MOUSEWHEEL, y=3).frames()
    assert (viewport.tools.tool, viewport.time.what_if, viewport.view.scale) == ("grab", None, scale)
    assert (viewport.gizmos, viewport.switches.report.notes) == ({"velocities"}, {})
    assert "Paused" in driver.key(pygame.K_p).frames().screen


def test_an_error_shows_in_the_game(driver, write_scene):
    driver.open(write_scene(('self.input.pressed("space")', "1 // 0")), game=True).frames(3)
    assert all(words in driver.screen for words in ("drop.py line", "ZeroDivisionError"))


def test_a_hint_waits_for_the_editor_and_shows_the_name_that_silences_it(driver, write_scene):
    assert "Hint" not in driver.open(write_scene(OVERLAPPING), game=True).frames(3).screen
    assert 'silenced_hints = ("overlap",)' in driver.key(pygame.K_F3).frames().screen
    write_scene(OVERLAPPING, ("    count =", '    silenced_hints = ("overlap",)\n    count ='))
    assert "Hint" not in driver.frames(9).screen


def test_f11_switches_to_the_full_screen_and_back_once_for_each_press(driver, write_scene):
    size = driver.open(write_scene()).app.ui.surface.size
    for _ in range(2):  # A held key repeats.
        driver.post(pygame.KEYDOWN, key=pygame.K_F11).frames()
    assert (pygame.display.is_fullscreen(), driver.app.ui.surface.size) == (True, pygame.display.get_desktop_sizes()[0])
    driver.post(pygame.KEYUP, key=pygame.K_F11).key(pygame.K_F11).frames()
    assert (pygame.display.is_fullscreen(), driver.app.ui.surface.size) == (False, size)
