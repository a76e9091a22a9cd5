"""Tanks of water, and what is measured in them. The tests and the benchmark share these."""

import numpy as np

from sandbox import Box, Chain, Polygon, Segment, World
from tests.setups import run

WATER = 1000
"""The density of the water here, in kg/m²."""


def tank(width, depth, *, height=None, origin=(0, 0), substeps=8, sleep=False, **options):
    """Return a world with a tank whose floor starts at `origin`, and the liquid that fills it to `depth`."""
    world, height = World(substeps=substeps, sleep=sleep), height or 2 * depth + 1
    walls = [Box(width + 4, 2, center=(width / 2, y)) for y in (-1, height + 1)]
    walls += [Box(2, height + 4, center=(x, height / 2)) for x in (-1, width + 1)]
    world.add_body(*walls, position=origin, kind="static")
    region = Box(width, depth, center=(width / 2, depth / 2)) if depth else None
    return world, world.add_liquid(region, position=origin, **{"density": WATER} | options)


def dam_break(scale=1.0):
    """Return a block of 10,000 particles at one end of a closed tank. `scale` multiplies its width and their number."""
    world, water = tank(12.5 * scale, 0, height=8)
    water.fill(Box(5 * scale, 5), position=(2.5 * scale, 2.5))
    return world, water


def seconds(world, time):
    return run(world, round(time / world.dt))


def rms_speed(liquid):
    return float(np.sqrt((liquid.velocities**2).sum(axis=1).mean()))


def compression(liquid, width):
    """Return the fraction by which the liquid in a tank is shallower than its mass says it should be."""
    return 1 - 2 * liquid.positions[:, 1].mean() / (len(liquid) * liquid.spacing**2 / width)


def level(liquid, left, right):
    """Return the height of the surface between two places, as twice the mean height of the particles there."""
    x, y = liquid.positions.T
    return 2 * y[(x > left) & (x < right)].mean()


def draught(world, water, body, half_height, start=15, end=20):
    """Return the mean depth of a floating body's bottom over a time, below the open water to either side of it."""
    seconds(world, start)
    depths = []
    for _ in range(10 * (end - start)):
        seconds(world, 0.1)
        x, y = water.positions.T
        depths.append(2 * y[abs(x - body.position.x) > 1.7].mean() - body.position.y + half_height)
    return float(np.mean(depths))


def add_hull(world, position, mass, width=2, height=0.6, thickness=0.02):
    """Add an open boat whose origin is the middle of its bottom."""
    outer, inner = width / 2, width / 2 - thickness
    right = [(outer, 0), (outer, height), (inner, height), (inner, thickness)]
    return world.add_body(Polygon([*right, *((-x, y) for x, y in right[::-1])]), position=position, mass=mass)


def add_cup(world, **options):
    """Add a closed cup, 1 m square, whose walls have no thickness."""
    return world.add_body(Chain([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)], loop=True), **options)


def add_partition(world, x, height, **options):
    return world.add_body(Segment((0, -0.5), (0, height)), position=(x, 0), **{"kind": "static"} | options)


def add_paddle_wheel(world, position, inertia):
    wheel = world.add_body(*(Box(2, 0.06, angle=k * np.pi / 4) for k in range(4)), position=position, mass=3 * inertia)
    return wheel, world.add_hinge(None, wheel, position)
