"""A heavy body that lands on light bodies stops there. Restitution is zero, so nothing may spring back."""

import numpy as np
import pytest

from sandbox import Box, Circle
from tests.setups import add_floor, earth, run, speeds


def rebound(world, body, rest):
    """Return how far a body rises above its resting height after it first comes down to that height."""
    heights = np.array([run(world, 1) and body.position.y - rest for _ in range(110)])
    assert abs(heights[-1]) < 0.03
    return heights[np.argmax(heights < 0.01) :].max()


@pytest.mark.parametrize("ratio", [2, 4, 14, 29, 100, 10_000])
@pytest.mark.parametrize("crates", [1, 3])
@pytest.mark.parametrize("drop", [0.3, 5])
def test_heavy_box_lands_on_light_crates_and_stays_down(ratio, crates, drop):
    world = earth()
    add_floor(world)
    world.add_bodies(Box(0.8, 0.8), [(0, 0.4 + 0.8 * k) for k in range(crates)], mass=1)
    heavy = world.add_body(Box(0.7, 0.6), position=(0, 0.8 * crates + 0.3 + drop), mass=ratio)
    assert rebound(world, heavy, 0.8 * crates + 0.3) < 0.03


@pytest.mark.parametrize("ratio", [5, 50])
def test_heavy_box_falls_with_the_light_one_under_it_and_stays_down(ratio):
    world = earth()
    add_floor(world)
    _, heavy = world.add_bodies(Box(1, 1), [(0, 3.5), (0, 4.5)], mass=[1, ratio])
    assert rebound(world, heavy, 1.5) < 0.03


@pytest.mark.parametrize("mass", [10, 40, 3000])
@pytest.mark.parametrize("resistance", [0, 0.05])
def test_cart_lands_on_light_wheels_and_stays_down(mass, resistance):
    world = earth()
    add_floor(world)
    cart = world.add_body(Box(3, 0.3), position=(0, 1.7), mass=mass)
    for x in (-1, 1):
        wheel = world.add_body(Circle(0.3), position=(x, 1.3), mass=2, rolling_resistance=resistance)
        world.add_hinge(cart, wheel, wheel.position)
    assert rebound(world, cart, 0.7) < 0.03


def test_rolling_resistance_brakes_a_heavy_cart_by_its_share_of_the_weight():
    world = earth()
    add_floor(world)
    cart = world.add_body(Box(3, 0.3), position=(0, 0.7), mass=1000, velocity=(2, 0))
    for x in (-1, 1):
        wheel = world.add_body(Circle(0.3), position=(x, 0.3), velocity=(2, 0), spin=-2 / 0.3, rolling_resistance=0.1)
        world.add_hinge(cart, wheel, wheel.position)
    run(world, 60)
    assert cart.velocity.x == pytest.approx(1, abs=0.02)
    run(world, 120)
    assert cart.velocity.x == pytest.approx(0, abs=1e-3)


def test_crates_stay_put_when_a_huge_load_is_taken_off_them():
    world = earth()
    add_floor(world)
    crates = world.add_bodies(Box(1, 1), [(0, 0.5), (0, 1.5)], mass=1)
    load = world.add_body(Box(1, 1), position=(0, 2.5), mass=5000)
    world.sleep = False
    run(world, 30)
    assert load.position.y == pytest.approx(2.5, abs=0.002)
    load.remove()
    assert max(speeds(run(world, 1) and crates).max() for _ in range(20)) < 0.3
