import numpy as np

from sandbox import Canvas, Scene, Vec2, World, tunable

METHODS = {
    "explicit_euler": ("Explicit\nEuler", "#e0876a"),
    "semi_implicit_euler": ("Semi-implicit\nEuler", "#e6bc6d"),
    "verlet": ("Verlet", "#79b8a0"),
    "velocity_verlet": ("Velocity\nVerlet", "#6f9fd8"),
    "rk4": ("RK4", "#a590d0"),
}
PITCH, KEPT_STEPS, MUTED, FAINT = 4.0, 360, "#939db0", "#303848"
SPRING_START, ORBIT_START = Vec2(0, -1.9), Vec2(0.9, 0)


class Bench:
    """Two tests of one integrator: a weight on a spring, and a planet that orbits a sun.

    Each test is a swarm of two points, whose first point is pinned.
    """

    def __init__(self, world: World, method: str, x: float) -> None:
        self.x, (self.title, self.color) = x, METHODS[method]
        self.hook, self.sun = Vec2(x, 4.9), Vec2(x, -1.1)
        self.spring, self.orbit = (
            world.add_swarm([center, center], integrator=method, radius=0.13, softening=1e-4, color=self.color)
            for center in (self.hook, self.sun)
        )
        self.spring.add_springs([(0, 1)], stiffness=1, length=1.5)
        self.spring.pin(0)
        self.orbit.pin(0)

    def start(self, pace: float) -> None:
        """Restart the spring and the orbit, each with an angular frequency of about `pace` rad/s."""
        self.spring.mass, self.orbit.mutual_gravity = 1 / pace**2, 0.6 * pace**2
        self.spring.positions, self.spring.velocities = [self.hook, self.hook + SPRING_START], (0, 0)
        self.orbit.positions, self.orbit.velocities = [self.sun, self.sun + ORBIT_START], [(0, 0), (0, 0.7 * pace)]
        self.first = self.energies()
        self.gains, self.trail = np.zeros((1, 2)), self.orbit.positions[1:]

    def energies(self) -> np.ndarray:
        distance = Vec2(*(self.orbit.positions[1] - self.sun)).length
        return np.array([self.spring.energy(), self.orbit.energy() - self.orbit.mutual_gravity / distance])

    def measure(self) -> None:
        self.gains = np.vstack([self.gains[-KEPT_STEPS:], (self.energies() - self.first) / np.abs(self.first)])
        self.trail = np.vstack([self.trail[-KEPT_STEPS:], self.orbit.positions[1]])

    def draw(self, canvas: Canvas) -> None:
        canvas.text(self.title, (self.x, 6), color=self.color, size=14)
        canvas.line(self.trail, color=self.color, width=1)
        for gains, y in zip(self.gains.T, (1.3, -3.9), strict=True):
            left, worst = self.x - 1.6, np.abs(gains).max()
            canvas.line([(left, y), (left + 3.2, y)], color=FAINT, width=1)
            heights = 0.6 * gains / max(worst, 0.05)
            canvas.line(
                np.column_stack([left + 3.2 * np.arange(len(gains)) / KEPT_STEPS, y + heights]), color=self.color
            )
            canvas.text(
                f"off by {100 * worst:.2g}%" if worst < 0.99 else f"off by {worst:.0%}",
                (self.x, y - 0.85),
                color=MUTED,
                size=12,
            )


class Integrators(Scene):
    """The same spring and orbit under five integrators, with their energy.

    The curves show energy, which should stay flat. Raise the pace, or lower the step rate.
    """

    pace = tunable(3.0, 1, 15, unit="rad/s")

    def build(self) -> None:
        self.world.gravity = (0, 0)
        self.benches = [Bench(self.world, method, PITCH * (place - 2)) for place, method in enumerate(METHODS)]
        self.camera.frame((-10.2, -6.2), (10.2, 7))

    def tune(self) -> None:
        for bench in self.benches:
            bench.start(self.pace)

    def update(self) -> None:
        for bench in self.benches:
            bench.measure()
            # Restart a test that has gained so much energy that it would leave its column.
            if np.abs(bench.trail[-1] - bench.sun).max() > 1.9 or bench.gains[-1, 0] > 8:
                bench.start(self.pace)

    def draw(self, canvas: Canvas) -> None:
        for bench in self.benches:
            bench.draw(canvas)
