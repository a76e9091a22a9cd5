"""Tests of determinism, snapshots and hashes."""

import os
import subprocess
import sys

from sandbox import Box, Circle
from tests.setups import run, small_world


def busy_world():
    world = small_world()
    first, second, third = world.bodies[1:4]
    world.add_hinge(first, second, (first.position + second.position) / 2)
    world.add_spring(second, third, hertz=3)
    world.add_rope([(1, 9), (3, 8)], end=world.add_body(Circle(0.3), position=(3, 8), restitution=0.8))
    world.add_cloth((3.5, 9), (2, 2), (12, 12))
    world.grab(third.position).move_to((3, 5))
    return world


def test_another_process_reaches_the_same_hash():
    code = f"import {__name__} as t; print(t.run(t.busy_world(), 300).state_hash())"
    environment = os.environ | {"PYTHONHASHSEED": "3", "PYTHONPATH": os.pathsep.join(sys.path)}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert printed.strip() == run(busy_world(), 300).state_hash()


def test_rewinding_to_any_step_replays_the_same_future():
    world = busy_world()
    snapshots = [run(world, 20).snapshot() for _ in range(6)]
    end = run(world, 20).state_hash()
    for number, snapshot in enumerate(snapshots):
        world.restore(snapshot)
        assert run(world, 20 * (6 - number)).state_hash() == end


def test_restore_revives_removed_handles_and_kills_newer_ones():
    world = run(busy_world(), 10)
    old, snapshot, before = world.bodies[1], world.snapshot(), world.state_hash()
    old.remove()
    new = world.add_body(Box(1, 1))
    run(world, 5).restore(snapshot)
    assert (old.alive, new.alive, world.state_hash()) == (True, False, before)
    old.remove()
    assert world.add_body(Box(1, 1)) != new


def test_hash_sees_the_smallest_change():
    world, other = busy_world(), busy_world()
    assert world.state_hash() == other.state_hash()
    other.bodies[5].apply_force((1e-12, 0))
    assert world.state_hash() != other.state_hash()
