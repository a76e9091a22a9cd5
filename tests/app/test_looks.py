"""In the smallest window that is supported, no text overlaps another or is cut short."""

import itertools

import numpy as np
import pygame
import pytest

from sandbox.app.widgets.ui import Ui
from sandbox.play.loading.catalog import BUNDLED, find_scene
from sandbox.play.runner.internals import time_control_of
from sandbox.render.base.text import width_of
from tests.scenes.test_bundled import LIGHT


def box_of(mark, view):
    lines = mark.text.split("\n")
    box = pygame.FRect(0, 0, max(width_of(line, round(mark.size)) for line in lines), 1.2 * mark.size * len(lines))
    x, y = mark.points[0] if mark.screen else view.to_pixels(mark.points)[0] - (0, box.height / 2)
    return box.move(x - mark.align * box.width, y)


@pytest.mark.parametrize("name", [None, *BUNDLED])
def test_all_text_fits(driver, monkeypatch, name):
    lines, wrap = [], Ui.wrap
    monkeypatch.setattr(Ui, "wrap", lambda *given, **more: lines.extend(found := wrap(*given, **more)) or found)
    monkeypatch.setattr("sandbox.app.devices.display.SIZE", (800, 600))
    driver.open(name and find_scene(name), **LIGHT.get(name, {})).frames(3)
    for _ in range(0 if name else len(BUNDLED)):
        driver.key(pygame.K_RIGHT).frames()
    assert lines
    assert [line for line in lines if line.endswith("…")] == []
    if name:
        view = driver.viewport.view
        boxes = [box_of(mark, view) for mark in time_control_of(driver.runner).draw(view.size) if mark.kind == "text"]
        assert all(pygame.FRect((0, 0), view.size).contains(box) for box in boxes)
        assert not any(a.colliderect(b) for a, b in itertools.combinations(boxes, 2))


@pytest.mark.parametrize(("name", "has_tools"), [("playground", True), ("flag", False)])
def test_help_lists_only_the_tools_that_work(driver, name, has_tools):
    screen = driver.open(find_scene(name)).key(pygame.K_F1).frames().screen
    assert ("G Grab" in screen, "K Cut" in screen) == (True, has_tools)


@pytest.mark.parametrize("size", [(800, 500), (640, 400), (1280, 720), (1920, 1080)])
def test_a_border_is_equally_wide_on_every_side(size):
    ui = Ui()
    for place in np.arange(10, 16, 0.5).tolist():
        ui.begin(surface := pygame.Surface(size), [])
        ui.framed(box := pygame.FRect(place, place, 40, 40), 0x00FF00, 0xFF0000, 4)
        (x, y), reds = ui.pixels(box).center, pygame.surfarray.array_red(surface.subsurface((0, 0, 100, 100))) > 0
        assert reds[:x, y].sum() == reds[x:, y].sum() == reds[x, :y].sum() == reds[x, y:].sum() > 0
