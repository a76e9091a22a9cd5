"""Bodies that are created overlapping are pushed apart, and gain no velocity from the push."""

import numpy as np
import pytest

from sandbox import Box, Capsule, Circle, Sphere, World3D
from tests.setups import add_container, add_floor, earth, run, space, speeds


def nearest_distance(bodies):
    places = bodies.positions
    return (np.linalg.norm(places[:, None] - places, axis=2) + 9 * np.eye(len(places))).min()


@pytest.mark.parametrize("size", [0.1, 1, 5])
@pytest.mark.parametrize("shape", [Circle(0.5), Box(1, 1), Capsule((-0.1, 0), (0.1, 0), 0.5)])
def test_crowd_on_one_spot_spreads_in_every_direction_and_slowly(shape, size):
    world = space()
    crowd = world.add_bodies(shape, [(0, 0)] * 40, scale=size)
    assert max(speeds(run(world, 1).bodies).max() for _ in range(60 + round(100 * size))) < 3
    assert nearest_distance(crowd) > 0.97 * size
    assert 0.4 < np.divide(*crowd.positions.std(axis=0)) < 2.5


def test_spheres_on_one_spot_spread_in_every_direction_and_slowly():
    world = World3D(gravity=(0, 0, 0))
    crowd = world.add_bodies(Sphere(0.5), [(0, 0, 0)] * 60)
    assert max(speeds(run(world, 1).bodies).max() for _ in range(120)) < 3
    assert nearest_distance(crowd) > 0.97
    assert crowd.positions.std(axis=0).min() > 0.5 * crowd.positions.std(axis=0).max()


@pytest.mark.parametrize("spacing", [0.5, 0.8])
def test_squashed_column_rises_to_its_full_height_and_no_further(spacing):
    world = earth()
    add_floor(world)
    boxes = world.add_bodies(Box(1, 1), [(0, 0.5 + spacing * k) for k in range(6)])
    heights = [run(world, 1) and boxes[5].position.y for _ in range(120)]
    assert max(heights) < 5.6
    assert heights[-1] == pytest.approx(5.5, abs=0.01)


def test_car_that_is_made_in_the_ground_comes_out_whole():
    world = earth()
    add_floor(world)
    chassis = world.add_body(Box(3, 0.4), position=(0, 0.5), mass=50)
    wheels = world.add_bodies(Circle(0.5), [(-1, 0.1), (1, 0.1)], mass=10)
    hinges = [world.add_hinge(chassis, wheel, wheel.position) for wheel in wheels]
    for _ in range(90):
        run(world, 1)
        assert max(hinge.error for hinge in hinges) < 0.002
        assert chassis.position.y < 0.92
    assert chassis.position.y == pytest.approx(0.9, abs=0.005)


def test_box_that_is_too_wide_for_its_shaft_comes_to_rest():
    world = earth()
    add_container(world, 0.8, 5)
    box = world.add_body(Box(1, 1), position=(0.4, 2))
    run(world, 120)
    assert (0.3 < box.position.x < 0.5, box.awake) == (True, False)


@pytest.mark.parametrize("radius", [0.005, 0.2])
def test_crowd_on_one_spot_gives_the_substeps_only_a_few_contacts_a_body(radius):
    world = space()
    world.add_bodies(Circle(radius), [(0, 0)] * 300)
    assert 0 < np.count_nonzero(run(world, 1)._state.contact_solver.point_blocks.column("source")) <= 3 * 300
