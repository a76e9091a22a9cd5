"""Measures overlap, sag and stretch in the large workloads, with each engine at its defaults."""

import numpy as np

from tests import setups
from tests.benchmarks import speed

HEADER = ("Workload", "Measure", "Ours", "pyb2d3", "pymunk", "Target")


def pit(start, end):
    overlaps = 100 * setups.overlaps(end[1:])
    yield "worst overlap, % of the radius", overlaps.max(), 10
    yield "mean overlap, %", overlaps.mean(), 1.5
    yield "balls escaped", (end[1:, 1] < 0).sum(), 0


def pyramid(start, end):
    yield "sag of the top, mm", 1e3 * (start - end)[-1, 1], 100


def cloth(start, end):
    mesh = end.reshape(100, 100, 2)
    strains = 100 * np.abs([np.linalg.norm(np.diff(mesh, axis=axis), axis=2).ravel() / 0.1 - 1 for axis in (0, 1)])
    yield "worst strain, %", strains.max(), 10
    yield "mean strain, %", strains.mean(), 0.5


def rope(start, end):
    """Yield the widest gap in the chain. With no gap, two hinged links have their centres at most one length apart."""
    yield "widest gap, mm", 1e3 * max(np.linalg.norm(np.diff(end, axis=0), axis=1).max() - 0.1, 0), 1


CASES = {"pit_10k": (600, pit), "pyramid_100": (600, pyramid), "cloth": (300, cloth), "rope_5000": (300, rope)}


def measure(name):
    steps, report = CASES[name]
    world, *peers = speed.engines_for(speed.CASES[name][0]())
    start = world.bodies.positions
    ends = [setups.run(world, steps).bodies.positions, *(setups.run(peer, steps).positions() for peer in peers)]
    for rows in zip(*(report(start, end) for end in ends), strict=True):
        label, ours, target = rows[0]
        figures = [f"{value:.2f}" if 0 < value < 10 else f"{value:,.0f}" for _, value, _ in rows]
        yield [f"`{name}`", label, *figures, f"{target:g}"], ours <= target
