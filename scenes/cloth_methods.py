import math

import numpy as np

from sandbox import Canvas, Scene, Wind, tunable

SIDE, SIZE, MASS, DRAG = 13, 3.0, 1.0, 1.5
REST = SIZE / (SIDE - 1)
GRID = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)
PINS = GRID[0, :: SIDE // 2]
BATCHES = [  # No two links of a batch share a point, so each batch can be corrected at once.
    (lines[first:-1:2].ravel(), lines[first + 1 :: 2].ravel()) for lines in (GRID, GRID.T) for first in (0, 1)
]
PAIRS = np.vstack([np.column_stack(batch) for batch in BATCHES])
CALM, STRAINED = np.array([111, 159, 216]), np.array([255, 90, 60])


def flat(x: float) -> np.ndarray:
    return np.column_stack([GRID.ravel() % SIDE, -(GRID.ravel() // SIDE)]) * REST + (x - SIZE / 2, 0)


class ClothMethods(Scene):
    """One cloth simulated in three ways, with its stretch shown in red.

    Raise the load, and try to stop the first two cloths from stretching. Left and Right add wind.
    """

    load = tunable(1.0, 0.01, 10, unit="kg")
    spring_stiffness = tunable(150.0, 20, 3000, unit="N/m")
    iterations = tunable(8, 1, 100)
    wind = tunable(1.5, -8, 8, unit="m/s")

    def build(self) -> None:
        self.air = self.world.add_field(Wind((0, 0), drag=DRAG))
        self.springs = self.world.add_swarm(flat(-4.6), color="#6f9fd8")
        self.springs.substeps = 64  # This is plenty. `update` computes the number that the springs need.
        self.springs.mass = MASS / GRID.size
        self.springs.add_springs(PAIRS, self.spring_stiffness)
        self.springs.pin(PINS)
        self.points, self.velocities = flat(0), np.zeros((GRID.size, 2))
        self.cloth = self.world.add_cloth(flat(4.6)[0], (SIZE, SIZE), (SIDE, SIDE), pins=PINS, color="#27344a")
        self.camera.frame((-7.2, -5.4), (7.2, 2.2))

    def tune(self) -> None:
        self.masses = np.full(GRID.size, MASS / GRID.size)
        self.masses[GRID[-1]] += self.load / SIDE
        self.springs.mass = self.masses
        self.cloth[:].mass = self.masses

    def update(self) -> None:
        blow = self.input.held("right") - self.input.held("left")
        self.air.velocity = (self.wind * math.sin(1.3 * self.time) + 6 * blow, 0)
        fastest = math.sqrt(8 * self.spring_stiffness / self.masses.min())  # The mesh's highest frequency, in rad/s.
        self.springs.substeps = math.ceil(fastest * self.world.dt / 1.8)
        self.project(self.world.dt)

    def project(self, dt: float) -> None:
        """Step the middle cloth by position-based dynamics.

        The points first move freely. Each link is then corrected to its rest length, in several iterations.
        The new velocities follow from how far the points moved.
        """
        weights = 1 / self.masses
        weights[PINS] = 0
        self.velocities += (DRAG * np.subtract(self.air.velocity, self.velocities) + self.world.gravity) * dt
        points = self.points + self.velocities * dt * (weights > 0)[:, None]
        for a, b in BATCHES * self.iterations:
            offsets = points[b] - points[a]
            excess = offsets * ((1 - REST / np.hypot(*offsets.T)) / (weights[a] + weights[b]))[:, None]
            points[a] += excess * weights[a, None]
            points[b] -= excess * weights[b, None]
        self.points, self.velocities = points, (points - self.points) / dt

    def draw(self, canvas: Canvas) -> None:
        for x, points, title, cost in (
            (-4.6, self.springs.positions, "Hooke springs", f"{self.springs.substeps} substeps"),
            (0, self.points, "Position projection", f"{self.iterations} iterations"),
            (4.6, self.cloth.positions, "This engine", f"{self.world.substeps} substeps"),
        ):
            threads = points[np.vstack([GRID, GRID.T])]
            stretches = np.linalg.norm(np.diff(threads, axis=1), axis=2).max(axis=1) / REST - 1
            for thread, stretch in zip(threads, stretches, strict=True):
                canvas.line(thread, color=CALM + (STRAINED - CALM) * np.clip(stretch / 0.2, 0, 1), width=1.5)
            canvas.text(title, (x, 1.7))
            canvas.text(f"{cost}\nworst stretch {stretches.max():.1%}", (x, 0.8), color="#939db0", size=13)
