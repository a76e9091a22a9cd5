"""Liquids are drawn as a smooth, translucent surface, and their gizmos show speed and pressure."""

import numpy as np
import pygame
import pytest

from sandbox import Box, Circle, Vec2
from sandbox.render.base.view import View
from sandbox.render.painter import paint_world
from sandbox.render.picture import Picture
from tests.setups import space
from tests.tanks import WATER, seconds, tank


def painted(world, center, scale, gizmos=()):
    picture = Picture()
    report = paint_world(picture, world, View((200, 200), Vec2(*center), scale), gizmos)
    return pygame.surfarray.array3d(picture.surface).astype(int), report


@pytest.mark.parametrize("scale", [20, 80])
def test_a_drop_covers_its_own_area_and_lets_the_background_through(scale):
    world = space()
    world.add_liquid(Circle(1), color="#ff0000")
    pixels = painted(world, (0, 0), scale)[0]
    assert np.sqrt((pixels[..., 0] > 120).sum() / np.pi) / scale == pytest.approx(1.04, abs=0.05)
    assert 160 < pixels[101, 102, 0] < 220
    assert pixels[101, 102, 2] > 0


@pytest.mark.parametrize(("center", "scale"), [((0.9, 0), 1e7), ((1e9, 0), 50), ((0, 0), 1e-6)])
def test_any_view_of_a_liquid_can_be_drawn(center, scale):
    world = space()
    world.add_liquid(Circle(1), color="#ff0000")
    assert (painted(world, center, scale)[0][..., 0] > 120).all() == (scale == 1e7)


def test_the_gizmos_give_the_speed_and_the_hydrostatic_pressure():
    world, water = tank(1, 1)
    notes = painted(seconds(world, 2), (0.5, 0.5), 100, ["pressure"])[1].notes
    assert float(notes["pressure"].split()[1]) * 1000 == pytest.approx(WATER * 9.81, rel=0.6)
    water.fill(Box(0.3, 0.3), position=(0.5, 2), velocity=(3, 4))
    assert painted(world, (0.5, 2), 100, ["velocities"])[1].notes["velocities"].startswith("up to 5.00 m/s")
