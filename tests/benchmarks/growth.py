"""Measures how cost grows from 10,000 balls to 100,000 in pits of equal depth, and how fast bodies are created."""

import time

import numpy as np
import pyb2d3 as b2d

from sandbox import Circle, World
from tests import setups
from tests.benchmarks.speed import race

HEADER = ("Measure", "Ours", "Against", "Ratio", "Target")
CASES = ("step", "building")


def megabytes(world):
    """Return the memory that a world has reserved, in MB."""
    return sum(rows._bytes.nbytes for rows in world._state.all_rows.values()) / 1e6


def step():
    worlds = [setups.pit(columns, 50) for columns in (2000, 200)]
    for world in worlds:
        world.sleep, world.threads = False, 1
    times = 1e3 * race([setups.run(world, 120) for world in worlds], 9)
    for label, (large, small), most in (("step, ms", times, 13), ("memory, MB", map(megabytes, worlds), 10)):
        cells = [f"100,000 balls: {label}", f"{large:.3g}", f"10,000: {small:.3g}", f"{large / small:.1f}"]
        yield [*cells, f"at most {most}"], large / small <= most


def build_ours(places):
    world, start = World(), time.perf_counter()
    world.add_bodies(Circle(0.1), places)
    return time.perf_counter() - start


def build_theirs(places):
    world, circle, material = b2d.World(), b2d.circle(radius=0.1), b2d.shape_def(density=1)
    places, start = places.tolist(), time.perf_counter()
    for place in places:
        world.create_dynamic_body(position=tuple(place)).create_shape(material, circle)
    return time.perf_counter() - start


def building():
    places = 0.22 * np.indices((200, 50)).reshape(2, -1).T
    ours, theirs = 1e3 * np.median([(build_ours(places), build_theirs(places)) for _ in range(9)], axis=0)
    cells = ["Making 10,000 balls, ms", f"{ours:.3g}", f"pyb2d3: {theirs:.3g}", f"{theirs / ours:.1f}", "at least 10"]
    yield cells, theirs / ours >= 10


def measure(name):
    return step() if name == "step" else building()
