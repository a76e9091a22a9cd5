"""Times a swarm against plain NumPy, the long rope against Box2D's pit, and the cost of keeping a timeline."""

import time

import numpy as np

from sandbox import Box, Runner, Scene, Vec2, World
from tests import setups
from tests.benchmarks.speed import race
from tests.peers import Box2D

HEADER = ("Workload", "Ours, ms", "Against", "Its ms", "Ratio", "Target")
POINTS, DRAG, BOUNCE = 1_000_000, 0.3, 0.5


class PlainSwarm:
    """The swarm's physics as it is usually written in NumPy, with float64 arrays of shape (n, 2)."""

    def __init__(self, positions, velocities):
        self.positions, self.velocities = positions.copy(), velocities.copy()

    def step(self, dt=1 / 60):
        self.velocities += (np.array([0, -9.81]) - DRAG * self.velocities) * dt
        self.positions += self.velocities * dt
        below = self.positions[:, 1] < 0
        self.positions[below, 1] *= -BOUNCE
        self.velocities[below, 1] *= -BOUNCE


def swarm():
    rng, world = np.random.default_rng(0), World()
    positions, velocities = rng.uniform((-20, 0.1), (20, 30), (POINTS, 2)), rng.normal(0, 3, (POINTS, 2))
    world.add_body(Box(1000, 10), position=(0, -5), kind="static")
    world.add_swarm(positions, velocities=velocities, drag=DRAG, restitution=BOUNCE)
    ours, theirs = race([world, PlainSwarm(positions, velocities)], 18)
    return ours, "NumPy", theirs, theirs / ours, 10


def long_rope():
    rope = Runner("long_rope")
    rope.world.threads = 1
    ours, theirs = race([setups.run(engine, 120) for engine in (rope, Box2D(setups.pit(200, 50)))], 18)
    return ours, "pyb2d3's `pit_10k`", theirs, theirs / ours, 1


class Pit(Scene):
    def build(self):
        self.world = setups.pit(200, 50)
        self.world.sleep, self.world.threads = False, 1


def timeline():
    """Compare a runner's step, which also keeps the timeline, with the world's own step.

    Both figures are means over the same steps, because keyframes are rare and a median would miss them.
    """
    runner, bare = setups.run(Runner(Pit), 120), 0.0
    start = time.perf_counter()
    for _ in range(1200):
        runner.step()
        bare += sum(runner.world._state.stopwatch.seconds.values()) / 1200
    ours = (time.perf_counter() - start) / 1200
    return ours, "the world's own step", bare, bare / ours, 1 / 1.1


class Trail(Scene):
    def build(self):
        self.trail = [Vec2(0.1 * k, 1.0) for k in range(100_000)]


def keyframe():
    """Compare the slowest steps of a scene that holds a long list of vectors with one frame. They save a keyframe."""
    runner, seconds = Runner(Trail), []
    for step in range(1200):
        runner.scene.trail.append(Vec2(step, 2.0))
        start = time.perf_counter()
        runner.step()
        seconds.append(time.perf_counter() - start)
    return max(seconds), "a frame", 1 / 60, 1 / 60 / max(seconds), 1


CASES = {"swarm_1m": swarm, "long_rope": long_rope, "pit_10k_with_timeline": timeline, "keyframe_100k": keyframe}


def row_of(name, ours, peer, theirs, ratio, target):
    cells = [f"`{name}`", f"{1e3 * ours:.3g}", peer, f"{1e3 * theirs:.3g}", f"{ratio:.2f}", f"{target:.2g}"]
    return cells, ratio >= target


def measure(name):
    yield row_of(name, *CASES[name]())
