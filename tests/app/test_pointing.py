"""Tooltips, the wheel, clicks that inspect, and the gizmos of what is pointed at."""

import numpy as np
import pygame
import pytest

from sandbox.app.devices import display
from sandbox.render.base.theme import INTERFACE, rgb


def test_tooltip_appears_at_the_cursor_after_a_delay_and_stays_in_the_window(driver, write_scene):
    driver.open(write_scene())
    assert "Help (F1)" not in driver.move(driver.place_of("?")).frames(3).screen
    left, y = driver.frames(3, 0.15).place_of("Help (F1)")
    assert 1150 < left < 1280 - driver.app.ui.width("Help (F1)", 13)
    assert 0 < y - driver.mouse[1] < 50
    assert "Help (F1)" not in driver.post(pygame.WINDOWLEAVE).frames().screen


def test_a_fraction_of_a_notch_scrolls(driver, write_scene):
    assert driver.open(write_scene()).post(pygame.MOUSEWHEEL, y=0, precise_y=0.25).frames().app.ui.wheel == 0.25


@pytest.mark.parametrize(("rate", "expected"), [(240, 240), (50, 50), (0, 60)])
def test_frame_rate_is_that_of_the_screen(monkeypatch, rate, expected):
    monkeypatch.setattr(pygame.display, "get_current_refresh_rate", lambda: rate)
    assert display.frame_seconds() == 1 / expected


SHOOTER = """
from sandbox import Box, Scene

class Shooter(Scene):
    uses_mouse = True

    def build(self):
        self.shots, self.target = 0, self.world.add_body(Box(2, 2), gravity_scale=0, mass=4)
        self.camera.frame((-5, -5), (5, 5))

    def update(self):
        self.shots += self.input.pressed("mouse")
"""


def test_a_running_scene_that_uses_the_mouse_gets_every_left_click(driver, write_scene):
    def click(point, button=pygame.BUTTON_LEFT):
        driver.point_at(point).button(True, button).button(False, button).frames(4)
        subject = driver.app.play_screen.inspector.subject
        return driver.scene.shots, subject and subject.name

    driver.open(write_scene(source=SHOOTER)).frames(2)
    assert click((0, 0)) == (1, None)
    assert click((0, 0), pygame.BUTTON_RIGHT) == (1, "target")
    assert click((0, 0)) == (2, "target")
    assert click((4, 4), pygame.BUTTON_RIGHT) == (2, None)
    driver.key(pygame.K_p)
    assert click((0, 0)) == (2, "target")
    assert driver.key(pygame.K_p).frames(2).scene.shots == 2


@pytest.mark.parametrize("is_released_in_pause", [False, True])
def test_play_goes_on_after_a_rewind_with_the_button_that_is_held(driver, write_scene, is_released_in_pause):
    driver.open(write_scene(source=SHOOTER)).frames(2).point_at((0, 0)).button(True).frames(10)
    (driver.key(pygame.K_p).button(False) if is_released_in_pause else driver.button(False).frames(3)).frames()
    driver.app.play_screen.timeline.go_to(7)
    driver.frames(3).button(True).frames().key(pygame.K_p).frames(5)
    assert (driver.scene.input.held("mouse"), driver.scene.shots) == (True, 1)
    driver.button(False).frames(2)
    assert (driver.scene.input.held("mouse"), driver.app.play_screen.inspector.subject) == (False, None)


def test_the_tooltip_of_the_timeline_opens_upwards(driver, write_scene):
    driver.open(write_scene()).move(driver.place_of("Replay") + (300, 0)).frames(4, 0.15)
    assert driver.place_of("Drag to rewind").y < driver.mouse[1]


def test_hovering_a_gizmo_gives_numbers_and_only_meaningful_gizmos_have_switches(driver, write_scene):
    driver.open(write_scene(source=SHOOTER)).frames(2)
    assert [title in driver.screen for title in ("Mass", "Tree", "Joints")] == [True, False, False]
    assert "target has 4 kg" in driver.key(pygame.K_0).frames().point_at((0, 0)).frames(4, 0.15).screen
    assert "target has" not in driver.post(pygame.WINDOWLEAVE).frames().screen
    assert "Tree" in driver.key(pygame.K_9).frames().screen


def test_the_selection_switch_limits_the_paths_of_what_if(driver, write_scene):
    def path_pixels():
        pixels = pygame.surfarray.array3d(driver.frames(2).viewport.picture.opaque()).astype(int)
        is_path = abs(pixels - rgb(INTERFACE["accent"])).max(axis=2) < 60
        return [half.any() for half in np.array_split(is_path, 2)]

    pair = "self.world.add_bodies(Box(1, 1), [(-3, 4), (3, 4)], color='#ff0000')[0]"
    driver.open(write_scene(source=SHOOTER.replace("self.world.add_body(Box(2, 2), gravity_scale=0, mass=4)", pair)))
    driver.frames(50).key(pygame.K_i).frames(5)
    driver.point_at(driver.scene.target.position).button(True).button(False)
    assert path_pixels() == [True, True]
    driver.key(pygame.K_t)
    assert path_pixels() == [True, False]
    driver.click("Selection only", (20, 0))
    assert path_pixels() == [True, True]
