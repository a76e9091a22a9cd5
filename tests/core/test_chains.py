"""Tests that the solver of chains finds the chains, and moves them as the general direct solve does."""

import itertools

import numpy as np
import pytest

from sandbox import Box, Circle, World
from tests.setups import add_floor, run

LINKS = 12


def hanging_chain(kinds, load, is_hit=False):
    """Return a world with a level chain whose joints are added in a random order, and each from a random end."""
    rng, world = np.random.default_rng(0), World(sleep=False)
    bodies = [world.add_body(kind="kinematic", position=(0, 1), velocity=(0.2, 0), spin=1)]
    for index in range(1, LINKS + 1):
        shape, mass = Box(0.3, 0.1, center=(0.02, 0.01)), load if index == LINKS else 1
        bodies.append(world.add_body(shape, position=(0.5 * index, 1), mass=mass, group=1))
    for index in rng.permutation(LINKS):
        ends = [(bodies[index], (0.5 * index + 0.1, 1.02)), (bodies[index + 1], (0.5 * index + 0.4, 1))]
        (a, point_a), (b, point_b) = ends if rng.random() < 0.5 else ends[::-1]
        if kinds[index % len(kinds)] == "hinge":
            world.add_hinge(a, b, point_a)
        else:
            world.add_rod(a, b, anchor_a=point_a, anchor_b=point_b)
    if is_hit:
        world.add_body(Circle(0.2), position=(3, 1.4), velocity=(0, -3), mass=1)
    return run(world, 1)


def systems_of(world):
    return world._state.joint_solver.systems.array[1:]


@pytest.mark.parametrize(("load", "is_hit"), [(1, False), (1000, False), (1, True)])
@pytest.mark.parametrize("kinds", [["hinge"], ["rod"], ["hinge", "rod", "rod"]])
def test_a_chain_has_the_motion_and_the_forces_of_the_general_solve(kinds, load, is_hit):
    chain, general = hanging_chain(kinds, load, is_hit), hanging_chain(kinds, load, is_hit)
    systems_of(general)["is_chain"] = systems_of(general)["uses_links"] = False
    for world in (chain, general):
        run(world, 30)
    assert systems_of(chain)["uses_links"].all()
    assert not systems_of(general)["uses_links"].any()
    assert chain.bodies.positions == pytest.approx(general.bodies.positions, abs=1e-4)
    assert chain.bodies.angles == pytest.approx(general.bodies.angles, abs=1e-3)
    for name in ("forces", "load", "tension"):
        expected = general._state.joints.column(name)
        assert chain._state.joints.column(name) == pytest.approx(expected, abs=1e-2 * abs(expected).max())


@pytest.mark.parametrize(
    ("rods", "is_chain"),
    [
        ([(0, 1)], True),
        ([(2, 1), (2, 3), (0, 1), (3, 0)], True),
        ([(1, 2), (2, 3), (3, 1)], False),
        ([(1, 2), (1, 3), (1, 0)], False),
        ([(1, 2), (2, 1)], False),
    ],
)
def test_only_joints_that_lie_one_after_another_form_a_chain(rods, is_chain):
    world = World()
    places = zip(itertools.product((0, 1), repeat=2), ["static"] + 3 * ["dynamic"], strict=True)
    bodies = [world.add_body(Circle(0.1), position=position, kind=kind) for position, kind in places]
    for a, b in rods:
        world.add_rod(bodies[a], bodies[b])
    assert systems_of(run(world, 1))["is_chain"].tolist() == [is_chain]


def test_separate_jointed_islands_move_the_same_on_two_threads():
    worlds = [World(sleep=False), World(sleep=False)]
    for threads, world in enumerate(worlds, 1):
        world.threads = threads
        add_floor(world)
        for island in range(120):
            last = world.add_body(kind="static", position=(island % 12 * 4 - 24, 1 + island // 12))
            for index in range(12):
                center = last.position + (0.25, 0)
                body = world.add_body(Box(0.25, 0.05), position=center, mass=100 if index == 11 else 1, group=1)
                world.add_hinge(last, body, center - (0.125, 0), limits=(-1, 1) if island % 2 else None)
                last = body
        run(world, 40)
    assert worlds[0].state_hash() == worlds[1].state_hash()
