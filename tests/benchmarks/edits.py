"""Times an edit of one body with the next query or step, to show that it costs no more in a large world."""

import itertools
import time

import numpy as np

from sandbox import Box, Circle, World
from tests import setups

HEADER = ("In a world of 50,000 bodies", "Measure", "Against, µs", "Ours, µs", "Ratio", "At most")
COUNTS, REPEATS, TURNS, MAX_RATIO = (1_000, 50_000), 42, 9, 2


def level(count):
    """Return a world of static tiles, with a sleeping crate on each, and a ball that never stops."""
    world, places = World(), 2.0 * np.indices((count // 100, 50)).reshape(2, -1).T
    tiles = world.add_bodies(Box(1, 0.4), places, kind="static")
    world.add_bodies(Box(0.5, 0.5), places + (0, 0.45))
    wall = world.add_body(Box(1, 1), position=(-9, 0), kind="static")
    ball = world.add_body(Circle(0.3), position=(-20, 0), gravity_scale=0, spin=1)
    assert not any(setups.run(world, 60).bodies[len(tiles) : -1].awake)
    return world, wall, ball


def spawner(kind):
    """Return an edit that adds a body, and removes the one that it added before that."""

    def spawn(world, wall, ball, number, bodies):
        bodies.append(world.add_body(Circle(0.1), position=(-5, number % 7), kind=kind, gravity_scale=0))
        if len(bodies) > 3:
            bodies.pop(0).remove()

    return spawn


def move_wall(world, wall, ball, number, bodies):
    if number % 3 == 0:  # The wall is still in between.
        wall.position = (-9, number % 7)


def push_ball(world, wall, ball, number, bodies):
    ball.velocity = (0, number % 3 - 1)


CASES = {
    "add and remove a body": spawner("dynamic"),
    "add and remove a wall": spawner("static"),
    "move a wall": move_wall,
    "set a velocity": push_ball,
}


def ray_cast(world):
    world.raycast((-12, 0), (-3, 1))


def cost(edit, follow, parts):
    """Return the best time of an edit and what follows it, and that of what follows alone, in seconds."""
    numbers, bodies, best = itertools.count(), [], [np.inf, np.inf]
    for _, has_edit in itertools.product(range(TURNS), (False, True)):
        start = time.perf_counter()
        for number in itertools.islice(numbers, REPEATS):
            if has_edit:
                edit(*parts, number, bodies)
            follow(parts[0])
        best[has_edit] = min((time.perf_counter() - start) / REPEATS, best[has_edit])
    return best[1], best[0]


def measure(name):
    worlds = [level(count) for count in COUNTS]
    (small, _), (large, _) = (cost(CASES[name], ray_cast, parts) for parts in worlds)
    cells = [f"{1e6 * small:.3g}", f"{1e6 * large:.3g}", f"{large / small:.2f}", f"{MAX_RATIO:g}"]
    yield [name, "and cast a ray, against a world of 1,000 bodies", *cells], large < MAX_RATIO * small
    edited, plain = cost(CASES[name], World.step, worlds[1])
    cells = [f"{1e6 * plain:.3g}", f"{1e6 * edited:.3g}", f"{edited / plain:.2f}", f"{MAX_RATIO:g}"]
    yield [name, "and step, against a step with no edit", *cells], edited < MAX_RATIO * plain
