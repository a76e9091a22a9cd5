"""Worlds that the tests and the benchmarks share, and measures of how well those worlds hold together."""

import itertools
import math

import numpy as np

from sandbox import Box, Circle, Vec2, World

G = 10.0
BALL = 0.1


def earth(**settings):
    return World(gravity=(0, -G), **settings)


def space(**settings):
    return World(gravity=(0, 0), **settings)


def run(world, steps):
    for _ in range(steps):
        world.step()
    return world


def add_floor(world, **options):
    """Add a static slab whose top is at y = 0."""
    return world.add_body(Box(400, 2), position=(0, -1), kind="static", **options)


def add_container(world, width, height, lid=False, **options):
    """Add walls a metre thick around the region 0 <= x <= width, 0 <= y <= height."""
    walls = [Box(1, height, center=(x, height / 2)) for x in (-0.5, width + 0.5)]
    slabs = [Box(width + 2, 1, center=(width / 2, y)) for y in (-0.5, height + 0.5)[: 1 + lid]]
    return world.add_body(*slabs, *walls, kind="static", **options)


def pit(columns, rows):
    """Return a world of balls in staggered rows, a little apart, about to fall into a container."""
    world = earth()
    add_container(world, 0.22 * columns + 0.2, 0.22 * rows + 5, friction=0.3)
    number = np.arange(columns * rows)
    row, column = np.divmod(number, columns)
    x = 0.15 + 0.22 * column + 0.11 * (row % 2) + 0.009 * np.sin(number**2)
    world.add_bodies(Circle(BALL), np.column_stack([x, 0.15 + 0.22 * row]), friction=0.3)
    return world


def pyramid(base):
    world = earth()
    add_floor(world)
    world.add_bodies(
        Box(1, 1), [(k - (base - row - 1) / 2, row + 0.5) for row in range(base) for k in range(base - row)]
    )
    return world


def curtain(side):
    """Return a world with a swinging square cloth of 10 g particles, 10 cm apart.

    Every eleventh particle of the top row is pinned.
    """
    world = earth()
    size = 0.1 * (side - 1)
    cloth = world.add_cloth((0, 0), (size, size), (side, side), mass=0.01 * side**2, pins=range(0, side, 11))
    cloth.velocities = np.outer(-2 * cloth.positions[:, 1] / size, (1, 0))
    return world


def chain(links, length, thickness, density=1.0):
    """Return a world with a chain of hinged boxes that lies along +x and is pinned at the origin."""
    world, previous = earth(), None
    for k in range(links):
        link = world.add_body(Box(length, thickness), position=((k + 0.5) * length, 0), density=density, group=1)
        world.add_hinge(previous, link, (k * length, 0))
        previous = link
    return world


def separate_chains(count, links):
    """Return a world of chains of hinged boxes, each pinned at one end and released level, too far apart to touch."""
    world = earth()
    for number in range(count):
        row, column = divmod(number, 20)
        x, y, previous = (links + 1) * column, (links + 1) * row, None
        for k in range(links):
            link = world.add_body(Box(0.5, 0.1), position=(x + 0.5 * (k + 0.5), y), group=1)
            world.add_hinge(previous, link, (x + 0.5 * k, y))
            previous = link
    return world


def rope_bridge():
    """Return a world of 40 hinged planks of 5 kg that sag along an arc, with a crate of 500 kg above the middle."""
    world, turn = earth(), 0.025
    radius = 0.5 / math.sin(turn / 2)  # Each chord of the arc is then a metre long.
    points = [Vec2(math.sin(turn * k), 1 - math.cos(turn * k)) * radius for k in range(-20, 21)]
    bank = previous = world.add_body(kind="static")
    for start, end in itertools.pairwise(points):
        plank = world.add_body(Box(1, 0.25), position=(start + end) / 2, angle=(end - start).angle, density=20, group=1)
        world.add_hinge(previous, plank, start)
        previous = plank
    world.add_hinge(previous, bank, points[-1])
    world.add_body(Box(2, 2), position=(0, 2.125), density=125)
    return world


def hinged_grid(side):
    """Return a world of discs a metre apart, each hinged to its neighbours, hung from the middle of the top row."""
    world = earth()
    places = [(column, -row) for row in range(side) for column in range(side)]
    kinds = ["static" if y == 0 and abs(x - side // 2) <= 3 else "dynamic" for x, y in places]
    discs = world.add_bodies(Circle(0.4), places, kind=kinds, group=1)
    for index, (x, y) in enumerate(places):
        if y:
            world.add_hinge(discs[index - side], discs[index], (x, y + 0.5))
        if x and "dynamic" in kinds[index - 1 : index + 1]:
            world.add_hinge(discs[index - 1], discs[index], (x - 0.5, y))
    return world


def tumbler(columns=50, rows=40):
    world = earth()
    sides = [Box(1, 21, center=(x, 0)) for x in (-10, 10)] + [Box(21, 1, center=(0, y)) for y in (-10, 10)]
    world.add_body(*sides, kind="kinematic", spin=math.radians(25))
    places = [
        (0.36 * (x - (columns - 1) / 2), 0.36 * (y - (rows - 1) / 2)) for y in range(rows) for x in range(columns)
    ]
    world.add_bodies(Box(0.25, 0.25), places)
    return world


def small_world():
    world = earth()
    add_container(world, 6, 10)
    for index in range(20):
        row, column = divmod(index, 5)
        position = (0.7 + 1.1 * column + 0.2 * (row % 2), 0.6 + 1.1 * row)
        world.add_body(Circle(0.4) if index % 2 else Box(0.8, 0.8), position=position)
    return world


def bouncing_swarm(count):
    """Return a world with a swarm of points that feel drag, scattered above a floor on which they bounce."""
    rng, world = np.random.default_rng(0), earth()
    add_floor(world)
    positions, velocities = rng.uniform((-20, 0.1), (20, 30), (count, 2)), rng.normal(0, 3, (count, 2))
    world.add_swarm(positions, velocities=velocities, drag=0.3, restitution=0.5)
    return world


def overlaps(positions, radius=BALL):
    """Return the depth of every overlap between equal balls, as a fraction of the radius."""
    ordered = positions[np.argsort(positions[:, 0])]
    depths = []
    for apart in range(1, len(ordered)):
        offsets = ordered[apart:] - ordered[:-apart]
        if offsets[:, 0].min() > 2 * radius:
            break
        depths.append(2 - np.hypot(*offsets.T) / radius)
    depths = np.concatenate(depths)
    return depths[depths > 0]


def strains(cloth, rest):
    a, b = cloth.positions[cloth.pairs.T]
    return np.abs(np.hypot(*(b - a).T) / rest - 1)


def speeds(bodies):
    return np.linalg.norm(bodies.velocities, axis=1)
