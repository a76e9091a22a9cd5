"""Tests of the contacts that are made in lanes, against those that the serial pass makes one at a time."""

import numpy as np
import pytest

from sandbox import Box, Circle
from tests.setups import space

PAIRS = 500
"""The number of separate pairs of bodies in a world."""
ROUND, SQUARE = [Circle(0.4), Circle(0.3, center=(0.1, 0))], [Box(0.8, 0.6), Box(0.3, 1.2)]


def contacts_of_random_pairs(shapes, origin, **options):
    """Return the contacts of pairs that are close, in random poses and at random speeds, ordered by their shapes."""
    rng, world = np.random.default_rng(0), space()
    places = origin + 5.0 * np.indices((PAIRS // 20, 20)).reshape(2, -1).T
    directions = rng.uniform(0, 7, PAIRS)
    offsets = rng.uniform(0.55, 1.0, (PAIRS, 1)) * np.column_stack([np.cos(directions), np.sin(directions)])
    for positions in (places, places + offsets):
        kinds = rng.integers(len(shapes), size=PAIRS)
        for kind, shape in enumerate(shapes):
            chosen = positions[kinds == kind]
            bodies = world.add_bodies(shape, chosen, angles=rng.uniform(0, 7, len(chosen)), **options)
            bodies.velocities = rng.uniform(-1.5, 1.5, chosen.shape) * rng.integers(2, size=(len(chosen), 1))
    world.step()
    contacts = world._state.last_contacts.array
    return np.sort(contacts[contacts["shape_a"] > 0], order=["shape_a", "shape_b"])


@pytest.mark.parametrize("origin", [0, 20_000])
@pytest.mark.parametrize("options", [{}, {"layer": "crates", "restitution": 0.3}])
@pytest.mark.parametrize("shapes", [ROUND, SQUARE, ROUND + SQUARE])
def test_lanes_make_the_same_contacts_as_the_serial_pass(shapes, options, origin):
    found = contacts_of_random_pairs(shapes, origin, **options)
    expected = contacts_of_random_pairs(
        shapes, origin, rolling_resistance=1e-9, **options
    )  # This takes the serial pass.
    assert len(expected) > PAIRS // 5
    for name in ("shape_a", "shape_b", "a", "b", "point_count", "compound", "touching"):
        assert found[name].tolist() == expected[name].tolist(), name
    for name in (
        "normal",
        "anchor_a",
        "anchor_b",
        "span",
        "separation",
        "second_separation",
        "friction",
        "restitution",
    ):
        assert found[name] == pytest.approx(expected[name], abs=1e-4), name


def test_shapes_of_one_group_leave_no_contact():
    assert len(contacts_of_random_pairs(ROUND + SQUARE, 0, group=1)) == 0


def test_shapes_on_layers_that_do_not_meet_leave_no_contact():
    assert len(contacts_of_random_pairs(ROUND + SQUARE, 0, layer="crates", collides_with={"walls"})) == 0
