"""Closed rooms that are filled at random with solids, joints and fabrics. Set ROOM_SEEDS to try more of them."""

import itertools
import os

import numpy as np
import pytest

from sandbox import Cuboid, Plane, World3D
from tests.dim3.rooms import HALF, faults_of, solid, walls
from tests.setups import run

SEEDS = sorted({*range(int(os.environ.get("ROOM_SEEDS", 4))), 62, 82, 99, 102, 252})
"""The rooms of loose solids to try. In the last five, a body that spins fast runs into a thin wall."""
JOINTED_SEEDS = sorted({*range(int(os.environ.get("ROOM_SEEDS", 3))), 303})
"""The rooms with joints to try. In the last, a ragdoll is created through a cloth."""


def room(seed):
    """Return a world and its dynamic bodies, which start apart. Some are bullets, and some spin fast."""
    dice = np.random.default_rng(seed)
    world = World3D(gravity=dice.normal(0, 3, 3) + (0, -9, 0), sleep=bool(seed % 2))
    world.add_body(*walls(dice), kind="static")
    for cell in dice.permutation(list(itertools.product((-2.2, -0.75, 0.75, 2.2), repeat=3)))[: dice.integers(8, 40)]:
        is_compound, is_static = dice.random(2) < (0.25, 0.1)
        shapes = [solid(dice, dice.uniform(-0.15, 0.15, 3)) for _ in range(3)] if is_compound else [solid(dice)]
        motion = {
            "velocity": dice.normal(0, dice.choice([2, 2, 2, 40]), 3),
            "spin": dice.normal(0, dice.choice([3, 30]), 3),
        }
        options = {"friction": dice.choice([0, 0.6, 1.5]), "restitution": dice.choice([0, 0, 0.5, 0.9])}
        options |= {"kind": "static"} if is_static else motion | {"mass": dice.uniform(0.5, 20)}
        world.add_body(*shapes, position=cell, orientation=dice.normal(size=4), **options)
    return world, world.bodies[world.bodies.kind == "dynamic"]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_room_keeps_its_bodies_gains_no_energy_and_repeats(seed):
    world, bodies = room(seed)
    lowest = world.energy()
    allowed = 0.02 * (lowest + bodies.mass.sum() * world.gravity.length * 2 * HALF)
    for _ in range(30):
        energy = run(world, 5).energy()
        assert energy < lowest + allowed
        lowest = min(lowest, energy)
    assert np.abs([body.to_world(body.center_of_mass) for body in bodies]).max() < HALF
    fork = world.fork()
    assert run(world, 20).state_hash() == run(fork, 20).state_hash()


@pytest.mark.parametrize("seed", JOINTED_SEEDS)
def test_a_random_room_with_joints_holds(seed):
    assert faults_of(seed) == []


def test_threads_do_not_change_a_pile():
    hashes = set()
    for threads in (1, 2):
        world, places = World3D(), 0.5 * np.array(list(np.ndindex(12, 8, 12))) + (0, 0.3, 0)
        world.add_body(Plane(), kind="static")
        world.add_bodies(Cuboid(0.49, 0.4, 0.45), places, spins=np.sin(7 * places) * 5)
        world.threads = threads
        hashes.add(run(world, 25).state_hash())
    assert len(hashes) == 1
