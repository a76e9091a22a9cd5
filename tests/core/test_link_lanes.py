"""The layout of iterated links in SIMD lanes suits any graph, and where a particle is kept never changes its motion."""

import itertools

import numpy as np
import pytest

from sandbox import Box, Circle, World
from tests import setups
from tests.setups import run


def busy_cloth():
    """Return a world with an iterated cloth that is grabbed, lands on a box, and is hit by a ball that bounces."""
    world = setups.curtain(30)
    world.add_body(Box(0.4, 0.4), position=(3.3, -2.5), kind="static")
    world.add_body(Circle(0.2), position=(-0.5, -1), velocity=(6, 0), restitution=0.8, density=0.3)
    world.grab(world.bodies[615].position, world.bodies[615]).move_to((2, -2))
    world.bodies[0].kind, world.bodies[0].velocity = "kinematic", (0, 0.2)
    return run(world, 1)


def test_private_particles_move_exactly_as_shared_ones_do():
    usual, shared, counts = busy_cloth(), busy_cloth(), []
    for _ in range(40):
        shared._state.fabric.always_shared.array[:] = True
        run(usual, 1), run(shared, 1)
        counts.append(len(usual._state.fabric.shared_blocks))
    assert 0 < min(counts) < max(counts) < len(shared._state.fabric.shared_blocks)
    assert usual.state_hash() == shared.state_hash()


def test_a_cloth_fills_nearly_all_its_lanes():
    fabric = run(setups.curtain(45), 1)._state.fabric
    assert np.count_nonzero(fabric.link_slots.array >= 0) == pytest.approx(8 * len(fabric.links), rel=0.03)


def test_a_tangle_of_rods_keeps_its_momentum_and_its_lengths():
    rng, world = np.random.default_rng(0), World(gravity=(0, 0))
    balls = world.add_bodies(Circle(0.1), rng.uniform(-10, 10, (200, 2)), group=1)
    balls.velocities = rng.normal(0, 1, (200, 2))
    ends = np.array([(0, b) for b in range(1, 100)] + [rng.choice(200, 2, replace=False) for _ in range(900)])
    for a, b in ends.tolist():
        world.add_rod(balls[a], balls[b])

    def lengths():
        return np.linalg.norm(balls.positions[ends[:, 0]] - balls.positions[ends[:, 1]], axis=1)

    rest, momentum = lengths(), balls.velocities.sum(axis=0)
    fabric = run(world, 30)._state.fabric
    assert np.count_nonzero(fabric.link_slots.array >= 0) == len(ends)
    assert balls.velocities.sum(axis=0) == pytest.approx(momentum, abs=1e-3)
    assert lengths() == pytest.approx(rest, abs=1e-3)
    for first, end in itertools.pairwise([0, *fabric.color_ends.array]):
        touched = [{a // 8, b // 8, (b + 7) // 8} for a, b in fabric.link_ends.array[first:end].tolist()]
        assert sum(map(len, touched)) == len(set().union(*touched))
