"""Tests of tuning backwards in the window, by dragging a point of a What if path."""

import numpy as np
import pygame
import pytest

GLIDE = '''
from sandbox import Circle, Scene, tunable


class Glide(Scene):
    """A ball that glides for as long as it is watched."""

    across = tunable(6.0, 0, 12)
    up = tunable(0.0, -12, 12)
    third = tunable(0.0, 0, 1)
    fourth = tunable(0.0, 0, 1)

    def build(self):
        self.world.gravity *= 0
        self.ball = self.world.add_body(Circle(0.1))
        self.camera.frame((-2, -3), (8, 5))

    def update(self):
        self.ball.velocity = (self.across, self.up)
'''
IN_3D = [
    ("import Circle, Scene", "import Sphere, Scene3D"),
    ("(Scene)", "(Scene3D)"),
    ("Circle(0.1)", "Sphere(0.1)"),
    ("(-2, -3), (8, 5)", "(-2, -3, -1), (8, 5, 1)"),
    ("self.up)", "self.up, 0)"),
]


@pytest.fixture
def glide(driver, write_scene):
    """Return a function that plays the scene for a second, switches on What if, and ticks some tunables."""

    def start(*ticks, replacements=()):
        file = write_scene(*replacements, name="glide", source=GLIDE)
        driver.open(file)
        while driver.runner.steps < 60:
            driver.runner.step()
        settle(driver.key(pygame.K_i).frames())
        for label in ticks:
            driver.click(label, (5, 0))
        return file

    return start


def point_at(driver, point):
    pixel = driver.viewport.view.to_pixels(np.array(point, float)) + driver.viewport.box.topleft
    return driver.move(pixel.tolist())


def drag(driver, start, end):
    point_at(driver, start).frames().button(True).frames()
    point_at(driver, end).frames().button(False).frames()


def settle(driver):
    while "Searching" in driver.frames().screen or "Getting ready" in driver.screen or driver.viewport.time.goal:
        pass
    return driver.frames()


def values(driver):
    return driver.runner.values["across"], driver.runner.values["up"]


def test_dragging_the_half_second_point_sets_the_speeds_and_undo_takes_them_back(driver, glide):
    glide("Across", "Up")
    assert "where it should be at 0.50 s" in point_at(driver, (3, 0)).frames().app.ui.tip
    drag(driver, (3, 0), (4, 2))
    assert "Reached in 4 replays" in settle(driver).screen
    assert values(driver) == pytest.approx((8, 4), abs=0.05)
    assert driver.scene.ball.position == pytest.approx((8, 4), abs=0.05)
    settle(driver.click("Undo"))
    assert (values(driver), "Reached" in driver.screen) == ((6, 0), False)


def test_a_drag_works_in_3d(driver, glide):
    glide("Across", "Up", replacements=IN_3D)
    drag(driver, (3, 0, 0), (4, 2, 0))
    assert "Reached" in settle(driver).screen
    assert values(driver) == pytest.approx((8, 4), abs=0.2)


def test_a_drag_with_nothing_ticked_asks_and_then_names_the_slider_at_its_end(driver, glide):
    glide()
    driver.key(pygame.K_TAB)
    drag(driver.frames(), (3, 0), (7.5, 0))
    assert "Which values may change?" in driver.frames().screen
    settle(driver.click("Across", (5, 0)))
    assert "Out of reach: the nearest misses by 1.5 m Across is at its highest." in driver.screen
    assert values(driver) == (12, 0)


def test_a_fourth_tick_is_refused(driver, glide):
    glide("Across", "Up", "Third", "Fourth")
    assert driver.app.play_screen.panel.ticked == ["across", "up", "third"]
    assert "At most 3" in driver.screen


@pytest.mark.parametrize("interruption", ["escape", "p", "r", "i", "edit"])
def test_an_interrupted_search_changes_no_value(driver, glide, monkeypatch, interruption):
    monkeypatch.setattr("sandbox.app.panels.path_dragger.SEARCH_SECONDS", 0)
    file = glide("Across", "Up")
    drag(driver, (3, 0), (4, 2))
    while "Searching" not in driver.frames().screen:
        pass
    if interruption == "edit":
        file.write_text(GLIDE.replace("Circle(0.1)", "Circle(0.25)"))
    else:
        driver.key(pygame.key.key_code(interruption))
    assert "Searching" not in driver.frames(8).screen
    assert (values(settle(driver)), driver.runner.error) == ((6, 0), None)


def test_keep_takes_the_best_values_so_far(driver, glide, monkeypatch):
    monkeypatch.setattr("sandbox.app.panels.path_dragger.SEARCH_SECONDS", 0.002)
    glide("Across")
    drag(driver, (3, 0), (4, 2))
    while driver.frames().app.play_screen.panel.previewed.get("across", 6) < 7:
        pass
    assert values(driver) == (6, 0)
    assert "Stopped with a miss of 2.0 m" in settle(driver.click("Keep")).screen
    assert values(driver) == pytest.approx((8, 0), abs=0.05)


@pytest.mark.parametrize("save", [lambda one: one.key(pygame.K_s, pygame.KMOD_LCTRL), lambda one: one.click("Save")])
def test_saving_during_a_search_saves_the_values_that_the_sliders_show(driver, glide, save, monkeypatch):
    monkeypatch.setattr("sandbox.app.panels.path_dragger.SEARCH_SECONDS", 0.002)
    file = glide("Across", "Up")
    drag(driver, (3, 0), (7.5, 2))  # This is out of reach, so the search goes on after it has found its best.
    while driver.frames().app.play_screen.panel.previewed.get("across") != 12:
        assert "Out of reach" not in driver.screen
    save(driver).frames()
    assert "across = 12.0" in file.with_suffix(".toml").read_text()
