"""Tests of the broad phase against a brute-force check of every pair."""

import numpy as np
import pytest

from sandbox import Box, Circle
from sandbox.core.broad_phase.pairs import find_pairs
from sandbox.core.step import refresh
from tests.setups import space


@pytest.mark.filterwarnings("ignore:.*Units are metres")
@pytest.mark.parametrize("still_share", [0, 0.5, 0.95])
@pytest.mark.parametrize("seed", range(6))
def test_grid_finds_each_overlapping_pair_once_unless_both_are_still(seed, still_share):
    rng, world = np.random.default_rng(seed), space()
    count, origin, spread = rng.choice([3, 60, 700]), rng.choice([0, -1e4]), rng.choice([2, 30])
    for shape in (Circle(1), Box(2, 0.3)):
        world.add_bodies(
            shape,
            origin + rng.normal(0, spread, (count, 2)),
            scale=np.exp(rng.normal(-1.5, 1.3, count)),
            angles=rng.uniform(0, 7, count),
            kind="static",
        )
    world.step()
    moves = rng.random(2 * count) >= still_share
    movers = world.bodies[moves]
    movers.kind, movers.velocities, movers.spins = "dynamic", rng.normal(0, 10, (len(movers), 2)), 20
    assert_finds_the_pairs(world._state, moves)


def test_the_rows_of_a_wide_pile_share_no_cell():
    world = space()
    world.add_bodies(Circle(0.1), 0.19 * np.indices((400, 4)).reshape(2, -1).T)
    assert_finds_the_pairs(world._state, np.full(1600, True))
    keys, rows = (world._state.broad_phase.bounds.column(name).tolist() for name in ("key", "row"))
    assert len(set(keys)) == len(set(zip(keys, rows, strict=True)))


def assert_finds_the_pairs(state, moves):
    refresh(state)
    state.retry(find_pairs, state)
    grid = state.broad_phase
    bounds = np.append(grid.still.bounds.array[grid.still.kinds.array > 0], grid.bounds.array[grid.still_bounds :])
    low, high, shapes = (bounds[name] for name in ("low", "high", "shape"))
    assert sorted(shapes) == list(range(1, len(moves) + 1))
    overlap = ((low[:, None] <= high[None]) & (high[:, None] >= low[None])).all(axis=2)
    overlap &= moves[shapes - 1, None] | moves[shapes - 1]
    expected = np.sort(shapes[np.argwhere(np.triu(overlap, 1))], axis=1)
    found = np.sort(np.column_stack([state.broad_phase.pairs.column(end)[1:] for end in "ab"]), axis=1)
    assert sorted(found.tolist()) == sorted(expected.tolist())
