"""Times a step on one thread, with sleep off. The engines take turns of ten steps, so noise affects all alike."""

import time

import numpy as np

from tests import setups
from tests.peers import Box2D, Pymunk

HEADER = ("Workload", "Ours, ms", "pyb2d3, ms", "pymunk AVX2, ms", "Times pyb2d3", "Times pymunk", "Least wanted")

# Each case gives the world's builder, the first and last timed step, and the target speed-ups over pyb2d3 and pymunk.
CASES = {
    "pit_10k": (lambda: setups.pit(200, 50), 120, 300, (4, 4)),
    "pit_1k": (lambda: setups.pit(50, 20), 120, 300, (3, 0)),
    "pit_10k_falling": (lambda: setups.pit(200, 50), 0, 120, (3, 0)),
    "pit_50k": (lambda: setups.pit(500, 100), 120, 150, (3, 0)),
    "pyramid_100": (lambda: setups.pyramid(100), 120, 300, (3, 0)),
    "pyramid_20": (lambda: setups.pyramid(20), 120, 300, (2, 0)),
    "cloth": (lambda: setups.curtain(100), 120, 300, (6, 0)),
    "tumbler": (setups.tumbler, 300, 600, (2.3, 0)),
    "joint_grid": (lambda: setups.hinged_grid(70), 120, 300, (3, 0)),
    "rope_5000": (lambda: setups.chain(5000, 0.1, 0.04), 120, 300, (0.8, 0)),
    "rope_bridge": (setups.rope_bridge, 120, 300, (0.4, 0)),
    "small_world": (setups.small_world, 120, 3000, (1, 0)),
}


def engines_for(world):
    world.sleep, world.threads = False, 1
    return world, Box2D(world), Pymunk(world, avx=True)


def turn(engine):
    start = time.perf_counter()
    setups.run(engine, 10)
    return (time.perf_counter() - start) / 10


def race(engines, turns):
    """Run the engines in turns, and return each engine's median time for a step, in seconds."""
    return np.median([[turn(engine) for engine in engines] for _ in range(turns)], axis=0)


def measure(name):
    make, first, last, targets = CASES[name]
    times = race([setups.run(engine, first) for engine in engines_for(make())], (last - first) // 10)
    ratios = times[1:] / times[0]
    cells = [*(f"{1e3 * seconds:.3g}" for seconds in times), *(f"{ratio:.2f}" for ratio in ratios)]
    yield [f"`{name}`", *cells, ", ".join(f"{target:g}" for target in targets if target)], all(ratios >= targets)
