"""Measures the speed and the errors of 3D bodies against Box3D and Rapier, and times 3D cloth against plain NumPy."""

import numpy as np

from sandbox import World3D
from tests import setups
from tests.benchmarks import workloads3d
from tests.benchmarks.speed import race

HEADER = ("Workload", "Measure", "Ours", "Box3D", "Rapier", "Target")
CONFIGS, SIDE = ("us", "b3", "rp"), 20

SPEEDS = {
    "pile_2000": 1.7,
    "pile_2000_falling": 1.3,
    "pyramid_1240": 1.5,
    "mixed_200": 1.2,
    "hulls_500": 1,
    "spheres_2000": 2.5,
    "ragdolls_50": 0.7,
}
"""How many times as fast as the faster peer each workload should run."""
ERRORS = {
    "tower": [("sag_mm", "sag, mm", 15), ("drift_mm", "drift, mm", 10)],
    "jenga": [("sag_mm", "sag, mm", 5), ("creep_mm", "creep in 30 s, mm", 0.3)],
    "pyramid": [("sag_mm", "sag, mm", 1.5)],
    "heavy_box": [("peak_sink_mm", "sink under 100 times its mass, mm", 5)],
    "pile": [("escaped", "bodies escaped", 0)],
    "heavy_chain": [("peak_stretch_pct", "stretch, %", 0.1)],
    "ragdolls": [
        ("peak_gap_mm", "peak gap, mm", 75),
        ("gap_mm", "last gap, mm", 5),
        ("bend_deg", "past a limit, degrees", 3),
    ],
    "bullet_wall": [("through", "bullets of 200 through a wall", 0)],
    "bullet_plank": [("through", "bullets of 200 through a loose plank", 0)],
    "bullet_plank_flagged": [("through", "the same, if the peers are told of bullets", 0)],
    "mesh_slide": [("speed_lost_pct", "speed lost, %", 0.1), ("hop_mm", "hop, mm", 1)],
    "tumble": [
        ("momentum_error_pct", "error in momentum, %", 0.1),
        ("energy_change_pct", "change in energy, %", 0.1),
        ("wrong_flips", "flips more or fewer than 12", 1),
    ],
}
"""For each test of quality: the key, the label and the largest allowed size of each error."""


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


def speed(name):
    times = workloads3d.race(name, CONFIGS)
    ratio = min(times[1:]) / times[0]
    yield (
        ["ms a step", *(f"{ms:.3g}" for ms in times), f"{ratio:.2f} times as fast; {SPEEDS[name]:g} wanted"],
        ratio >= SPEEDS[name],
    )


def errors(name):
    results = [workloads3d.TESTS[name](config) for config in CONFIGS]
    for key, label, target in ERRORS[name]:
        yield (
            [label, *(f"{round(result[key], 3):.3g}" for result in results), f"{target:g}"],
            abs(results[0][key]) <= target,
        )


def real_time(name):
    world = workloads3d.Sandbox(workloads3d.pile(5, 8)).world
    world.dt = 1 / 120
    (ours,) = race([setups.run(world, 60)], 60)
    yield ["ms a step at 120 Hz", f"{1e3 * ours:.3g}", "", "", f"{1e3 * world.dt / 8:.3g}"], ours <= world.dt / 8


def cloth(name):
    world, pins = World3D(sleep=False), [0, SIDE - 1]
    sheet = world.add_cloth((0, 0, 0), (2, 2), (SIDE, SIDE), down=(0, 0, 1), pins=pins)
    ours, theirs = race([world, PlainCloth(np.array(sheet.positions), pins)], 30)
    yield (
        ["ms a step", f"{1e3 * ours:.3g}", "", "", f"{theirs / ours:.0f} times as fast as NumPy; 10 wanted"],
        theirs >= 10 * ours,
    )


CASES = (
    dict.fromkeys(SPEEDS, speed) | {"mixed_200_at_120": real_time, "cloth_20x20": cloth} | dict.fromkeys(ERRORS, errors)
)


def measure(name):
    for cells, met in CASES[name](name):
        yield [f"`{name}`", *cells], met
