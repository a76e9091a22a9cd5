import numpy as np

from sandbox import Attractor, Scene, Vec2, tunable

INTEGRATORS = ("verlet", "semi_implicit_euler", "velocity_verlet", "rk4", "explicit_euler")
SOFTENING = 0.25


class Galaxy(Scene):
    """Two galaxies meet, and every star pulls on every other.

    Hold Space for a black hole at the cursor. Press 9 to see the quadtree that makes this fast.
    """

    stars = tunable(12_000, 500, 100_000)
    disc_share = tunable(0.25, 0.01, 0.9)
    passing_speed = tunable(2.3, 0, 8, unit="m/s")
    pull = tunable(1.0, 0, 3)
    integrator = tunable("verlet", choices=INTEGRATORS)

    def build(self) -> None:
        self.world.gravity = (0, 0)
        large = self.disc(2 * self.stars // 3, 100, 5, Vec2(-4, 0), Vec2(0, -0.3 * self.passing_speed))
        small = self.disc(self.stars // 3, 40, 2.8, Vec2(10, 0), Vec2(0, 0.75 * self.passing_speed))
        positions, velocities, masses = (np.concatenate(parts) for parts in zip(large, small, strict=True))
        self.swarm = self.world.add_swarm(
            positions, velocities=velocities, mass=masses, softening=SOFTENING, color="#a9c4ff"
        )
        self.hole = self.world.add_field(Attractor((0, 0), 0, softening=0.5))
        self.camera.frame((-17, -11), (17, 11))

    def disc(self, count: int, mass: float, size: float, center: Vec2, drift: Vec2) -> tuple[np.ndarray, ...]:
        """Return the positions, velocities and masses of one galaxy: a heavy core, and stars on circular orbits."""
        radii = np.append(0, np.sort(size * (0.08 + 0.92 * self.rng.random(count - 1) ** 1.3)))
        masses = mass * np.append(1 - self.disc_share, np.full(count - 1, self.disc_share / (count - 1)))
        speeds = radii * np.sqrt(np.cumsum(masses) / (radii**2 + SOFTENING**2) ** 1.5)
        turns = self.rng.uniform(0, 2 * np.pi, count)
        outward = np.column_stack([np.cos(turns), np.sin(turns)])
        return outward * radii[:, None] + center, outward[:, ::-1] * (-1, 1) * speeds[:, None] + drift, masses

    def tune(self) -> None:
        self.swarm.mutual_gravity, self.swarm.integrator = self.pull, self.integrator

    def update(self) -> None:
        self.hole.center, self.hole.strength = self.input.cursor, 80 * self.input.held("space")
