"""Times 3D spheres against PyBullet and against real time, and 3D cloth against plain NumPy."""

import numpy as np

from sandbox import Cuboid, Sphere, World3D
from tests import setups
from tests.benchmarks.scale import HEADER, row_of
from tests.benchmarks.speed import race

__all__ = ["CASES", "HEADER", "measure"]

RADIUS, SIDE = 0.1, 20


def pit(count, across):
    """Return the sizes and positions of five walls, and the positions of a loose column of spheres, `across` wide."""
    half = across * RADIUS * 1.1
    walls = [((4 * half, 1, 4 * half), (0, -0.5, 0))]
    walls += [((1, 20, 4 * half), (way * (half + 0.5), 10, 0)) for way in (-1, 1)]
    walls += [((4 * half, 20, 1), (0, 10, way * (half + 0.5))) for way in (-1, 1)]
    cells = np.column_stack(np.unravel_index(np.arange(count), (count, across, across)))[:, [1, 0, 2]]
    return walls, (cells + np.random.default_rng(0).uniform(0.47, 0.53, cells.shape)) * 2.2 * RADIUS - (half, 0, half)


def our_pit(walls, places, dt):
    world = World3D(dt=dt, sleep=False)
    for size, place in walls:
        world.add_body(Cuboid(*size), position=place, kind="static", friction=0.36)
    world.add_bodies(Sphere(RADIUS), places, mass=1, friction=0.36)
    world.threads = 1
    return world


class Bullet:
    """The pit in PyBullet, at its defaults except for the time step.

    The spheres are plain rigid bodies, not the slower multi-bodies. PyBullet multiplies the frictions of two bodies.
    """

    def __init__(self, walls, places, dt):
        import pybullet as p

        p.connect(p.DIRECT)
        p.setGravity(0, -9.81, 0)
        p.setTimeStep(dt)
        ball = p.createCollisionShape(p.GEOM_SPHERE, radius=RADIUS)
        parts = [(0, p.createCollisionShape(p.GEOM_BOX, halfExtents=np.divide(size, 2)), at) for size, at in walls]
        for mass, shape, place in parts + [(1, ball, place) for place in places.tolist()]:
            p.changeDynamics(
                p.createMultiBody(mass, shape, -1, place, useMaximalCoordinates=True), -1, lateralFriction=0.6
            )
        self.step = p.stepSimulation


class PlainCloth:
    """A position-based cloth in NumPy: 4 substeps of 5 iterations, over four batches of links that share no point."""

    def __init__(self, points, pins):
        grid = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)
        self.batches = [(lines[k:-1:2].ravel(), lines[k + 1 :: 2].ravel()) for lines in (grid, grid.T) for k in (0, 1)]
        self.points, self.velocities, self.weights = points.copy(), np.zeros_like(points), np.ones((len(points), 1))
        self.weights[pins], self.rest = 0, np.linalg.norm(points[1] - points[0])

    def step(self, h=1 / 240):
        for _ in range(4):
            points = self.points + (self.velocities + np.array([0, -9.81 * h, 0])) * h * self.weights
            for a, b in self.batches * 5:
                offsets, first, second = points[b] - points[a], self.weights[a], self.weights[b]
                excess = offsets * (1 - self.rest / np.linalg.norm(offsets, axis=1, keepdims=True)) / (first + second)
                points[a] += excess * first
                points[b] -= excess * second
            self.points, self.velocities = points, (points - self.points) / h


def spheres():
    layout = (*pit(2000, 16), 1 / 60)
    ours, theirs = race([setups.run(engine, 120) for engine in (our_pit(*layout), Bullet(*layout))], 18)
    return ours, "PyBullet", theirs, theirs / ours, 3


def few_spheres():
    (ours,) = race([setups.run(our_pit(*pit(200, 6), 1 / 120), 240)], 100)
    return ours, "real time at 120 Hz", 1 / 120, 1 / 120 / ours, 10


def cloth():
    world, pins = World3D(sleep=False), [0, SIDE - 1]
    sheet = world.add_cloth((0, 0, 0), (2, 2), (SIDE, SIDE), down=(0, 0, 1), pins=pins)
    ours, theirs = race([world, PlainCloth(np.array(sheet.positions), pins)], 30)
    return ours, "NumPy", theirs, theirs / ours, 10


CASES = {"spheres_2000": spheres, "spheres_200": few_spheres, "cloth_20x20": cloth}


def measure(name):
    yield row_of(name, *CASES[name]())
