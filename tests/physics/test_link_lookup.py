"""Tests that a sequence of particles finds its links again after every change that could alter them."""

import pytest

from sandbox import World


def test_the_length_follows_links_that_are_added_removed_and_restored():
    world = World()
    beads = world.add_links(world.add_particles([(0, 0), (1, 0), (3, 0), (7, 0)]), [(0, 1), (1, 2)])
    before, lengths = world.snapshot(), [beads.length]
    for change in (
        lambda: world.add_links(beads, [(2, 3)]),
        lambda: world.joints[0].remove(),
        lambda: beads[3].remove(),
        lambda: world.restore(before),
    ):
        change()
        lengths.append(beads.length)
    assert lengths == pytest.approx([3, 7, 6, 2, 3])
