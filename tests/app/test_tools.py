"""Tests of the toolbar, driven by real events."""

import pygame
import pytest

from sandbox.app.viewport.tool_controller import TOOLS
from sandbox.app.widgets.tooltip import DELAY
from sandbox.play.loading.catalog import find_scene


def stroke(driver, key, *points):
    driver.key(key).point_at(points[0]).button(True)
    for point in points[1:]:
        driver.point_at(point).frames()
    return driver.button(False).frames()


def test_a_pendulum_is_drawn_hung_cut_and_deleted(driver):
    world = driver.open(find_scene("playground")).key(pygame.K_p).frames().runner.world
    stroke(driver, pygame.K_o, (0, 4), (0.5, 4))
    ball = world.bodies[-1]
    assert (ball.position, ball.shapes[0].radius) == (pytest.approx((0, 4), abs=0.03), pytest.approx(0.5, abs=0.03))
    stroke(driver, pygame.K_l, (0, 8), (0, 6), (0, 4)).key(pygame.K_p).frames(40)
    assert ball.position.y > 3.9
    stroke(driver, pygame.K_k, (-1, 6), (1, 6)).frames(70)
    assert ball.position.y < 0.6
    stroke(driver, pygame.K_DELETE, ball.position - (0, 0.3))
    assert not ball.alive


def test_a_deletion_that_the_scene_cannot_stand_is_undone_with_a_message(driver, write_scene):
    driver.open(write_scene())
    stroke(driver, pygame.K_DELETE, driver.scene.box.position)
    assert (driver.scene.box.alive, driver.runner.error, "put back" in driver.screen) == (True, None, True)


def test_each_button_chooses_its_tool_and_says_what_it_does(driver, write_scene):
    driver.open(write_scene())
    chosen = {}
    for y in range(60, 450, 17):
        driver.move((22, y)).button(True).button(False).frames(2).frames(1, DELAY)
        tool = driver.viewport.tools.tool
        chosen[tool] = chosen.get(tool) or TOOLS[tool].advice in driver.screen
    assert chosen == dict.fromkeys(TOOLS, True)


def test_the_wheel_turns_a_held_body_and_not_the_view(driver, write_scene):
    box, scale = driver.open(write_scene()).scene.box, driver.viewport.view.scale
    driver.point_at(box.position).button(True).frames(2).point_at((-4, 3)).frames(30)
    before = box.angle
    driver.post(pygame.MOUSEWHEEL, y=6).frames(40)
    assert (box.angle - before, driver.viewport.view.scale) == (pytest.approx(1.571, abs=0.1), scale)
