"""Tests of adding, removing and editing one body at a time, which update the caches instead of rebuilding them.

The expected result is always that of a new fork, which has no caches.
"""

import numpy as np
import pytest

from sandbox import Box, Capsule, Circle, World
from sandbox.core.state.collision import MAX_EDITS
from sandbox.physics.views import row_of, rows_of
from tests.setups import run

SHAPES = (Circle(0.3), Box(0.7, 0.5), Capsule((-0.4, 0), (0.4, 0), 0.15), Box(4, 0.2))


def tiled_world(tiles=150):
    """Return a world with a floor of tiles, on which some boxes have fallen asleep."""
    world = World()
    world.add_bodies(Box(0.2, 1), [(0.2 * k - 0.1 * tiles, -0.5) for k in range(tiles)], kind="static")
    world.add_bodies(Box(0.8, 0.8), [(x, 0.4 + 0.8 * y) for x in range(-12, 13, 3) for y in range(2)])
    return run(world, 60)


def edit_at_random(world, rng):
    body, place = world.bodies[int(rng.integers(len(world.bodies)))], rng.uniform((-12, 0), (12, 4))
    move = rng.integers(8)
    if move < 3:
        options = {"kind": rng.choice(["dynamic", "static", "kinematic"]), "sensor": rng.random() < 0.2}
        world.add_body(SHAPES[rng.integers(4)], position=place, group=int(rng.integers(2)), **options)
    elif move == 3:
        body.remove()
    elif move == 4:
        body.position, body.angle = place, rng.uniform(0, 3)
    elif move == 5:
        body.move_to(body.position + (0.05, 0.02))
    elif move == 6:
        body.apply_impulse((0, body.mass))
    else:
        body.sensor = not body.sensor


def answers(world, start, end):
    hits = (world.raycast(start, end), world.shapecast(Box(0.5, 0.3), start, end, angle=0.3))
    overlaps = (world.overlapping(Circle(2), end), world.at(end, reach=0.5))
    return [hit and (row_of(hit.body), *hit[1:]) for hit in hits], [rows_of(found).tolist() for found in overlaps]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", range(6))
def test_a_world_answers_and_moves_like_a_new_fork_through_any_edits(seed):
    world, rng = tiled_world(), np.random.default_rng(seed)
    for _ in range(60):
        ends = rng.uniform((-12, -1), (12, 3), (2, 2))
        for _ in range(rng.integers(4)):
            edit_at_random(world, rng)
            if rng.random() < 0.5:
                answers(world, *ends)
        fork, steps = world.fork(), int(rng.choice([0, 1, 1, 2, 3, 40]))
        if rng.random() < 0.7:
            assert answers(world, *ends) == answers(fork, *ends)
        assert run(world, steps).state_hash() == run(fork, steps).state_hash()


def test_more_edits_than_can_be_listed_all_count():
    world = tiled_world(MAX_EDITS + 50)
    for tile in world.bodies[: MAX_EDITS + 50]:
        tile.position += (0, -3)
        assert world.raycast(tile.position - (0, 2), tile.position).body == tile


@pytest.mark.parametrize("kind", ["dynamic", "static", "kinematic"])
def test_one_body_comes_moves_and_goes_without_a_rebuild_of_what_is_still(kind):
    world = tiled_world()
    grid, narrow_phase = world._state.broad_phase, world._state.narrow_phase
    before, steps = (grid.steps_since_rebuild, narrow_phase.steps_since_partition), 0
    body = world.add_body(Box(1, 1), position=(0, 30), kind=kind)
    for edit in (lambda: None, lambda: body.move_to((5, 30)), body.remove):
        world.at((0, 0))
        edit()
        assert grid.is_current
        assert list(world.at(body.position if body.alive else (5, 30))) == [body] * body.alive
        run(world, 3)
        steps += 3
    assert (grid.steps_since_rebuild, narrow_phase.steps_since_partition) == (before[0] + steps, before[1] + steps)
    assert grid.still.changes > 0 or kind == "dynamic"
