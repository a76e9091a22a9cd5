"""Tests of the grab that takes a patch of cloth."""

import numpy as np
import pytest

from sandbox import Circle, World, World3D
from sandbox.physics.kit.patch_grab import patch_radius, with_patch
from sandbox.physics.views import count_of

COLUMNS, ROWS = 41, 31
MIDDLE = 20 * COLUMNS + 20


def curtain(dimensions=2, **options):
    world = World() if dimensions == 2 else World3D()
    options = {"pins": range(COLUMNS), "break_force": 20, "folds": True} | options
    cloth = world.add_cloth((0, 3, 0)[:dimensions], (4, 3), (COLUMNS, ROWS), **options)
    return world, cloth


def take(world, particle):
    return with_patch(world.grab(particle.position, particle), patch_radius(particle))


def pull(world, grab, travel, steps):
    start = np.array(grab.body.position)
    for fraction in np.linspace(0, 1, steps):
        grab.move_to(start + fraction * np.array(travel[: len(start)]))
        world.step()


def piece_with(cloth, index):
    """Return the indices of the particles that are still linked to one particle, by way of any others."""
    piece, pairs = np.array([index]), cloth.pairs
    while len(grown := np.union1d(piece, pairs[np.isin(pairs, piece).any(axis=1)])) > len(piece):
        piece = grown
    return piece


@pytest.mark.parametrize("dimensions", [2, 3])
def test_cloth_follows_a_gentle_pull_and_does_not_tear(dimensions):
    world, cloth = curtain(dimensions)
    links, start = len(cloth.pairs), cloth.positions[MIDDLE].copy()
    pull(world, take(world, cloth[MIDDLE]), (0.6, 0.5, 0.4), 60)
    assert cloth.positions[MIDDLE] - start == pytest.approx((0.6, 0.5, 0.4)[:dimensions], abs=0.03)
    assert len(cloth.pairs) == links


@pytest.mark.parametrize("dimensions", [2, 3])
def test_a_hard_pull_rips_the_cloth_and_pops_no_particle_out(dimensions):
    world, cloth = curtain(dimensions)
    links = len(cloth.pairs)
    pull(world, take(world, cloth[MIDDLE]), (0, -1.5, 0), 40)
    assert links - len(cloth.pairs) > 15
    assert len(piece_with(cloth, MIDDLE)) >= 41  # That many particles are within four links of one.


def test_a_patch_crosses_no_cut():
    world, cloth = curtain(gravity_scale=0)
    world.cut((2.05, -1), (2.05, 4))
    right = cloth[np.arange(len(cloth)) % COLUMNS > 20]
    before = right.positions.copy()
    pull(world, take(world, cloth[MIDDLE]), (-0.5, 0.3), 20)
    assert right.positions == pytest.approx(before, abs=1e-4)


@pytest.mark.parametrize("removed", [[], [MIDDLE], [MIDDLE + 2]])
def test_releasing_a_patch_leaves_no_grab_behind_and_spares_other_grabs(removed):
    world, cloth = curtain()
    grab = take(world, cloth[MIDDLE])
    assert count_of(world, "grabs") == 25
    for particle in [cloth[index] for index in removed]:
        particle.remove()
    other = world.grab((9, 9), world.add_body(Circle(1), position=(9, 9)))
    grab.release()
    grab.release()
    assert (count_of(world, "grabs"), other.alive) == (1, True)


def test_only_cloth_that_can_tear_is_taken_by_a_patch():
    world, cloth = curtain(break_force=None)
    rope, jelly = world.add_rope([(5, 0), (9, 0)]), world.add_soft_body(Circle(1), position=(9, 9))
    rope.break_force = jelly.break_force = 10
    ball = world.add_body(Circle(1), position=(-9, 9))
    assert [patch_radius(body) for body in (cloth[MIDDLE], rope[5], jelly[0], ball)] == [0, 0, 0, 0]
