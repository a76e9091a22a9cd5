import numpy as np

from sandbox import Box, Capsule, Circle, Polygon, Scene, tunable

WIDTH, DEPTH = 16.0, 7.0
FILLED = 50.0  # The area that the balls fill, in m². More balls are therefore smaller.
COLORS = ["#e0876a", "#e6bc6d", "#79b8a0", "#6f9fd8", "#a590d0"]
HEAVY_THINGS = [
    Box(1.3, 1.3),
    Circle(0.8),
    Capsule((-0.7, 0), (0.7, 0), 0.4),
    Polygon([(-0.9, -0.5), (0.9, -0.5), (0.55, 0.5), (-0.55, 0.5)]),
]


class BallPit(Scene):
    """Thousands of balls, a paddle to stir them, and heavy things to drop in.

    Drag a heavy thing through the pit. Space drops another, and the arrows slide the paddle.
    """

    balls = tunable(3000, 100, 20_000)
    size_spread = tunable(2.0, 1, 3)
    paddle_speed = tunable(1.2, -5, 5, unit="rad/s")
    bounciness = tunable(0.1, 0, 1)
    friction = tunable(0.15, 0, 1)
    heaviness = tunable(4.0, 0.2, 30, unit="kg/m²")

    def build(self) -> None:
        walls = [Box(0.4, DEPTH + 0.4, center=(side * (WIDTH / 2 + 0.2), DEPTH / 2 - 0.2)) for side in (-1, 1)]
        self.world.add_body(Box(WIDTH + 0.4, 0.4, center=(0, -0.2)), *walls, kind="static")
        blades = Capsule((-1.5, 0), (1.5, 0), 0.12), Capsule((0, -1.5), (0, 1.5), 0.12), Circle(0.3)
        self.paddle = self.world.add_body(*blades, position=(0, 2), kind="kinematic")

        radii = self.rng.uniform(1, self.size_spread, self.balls)
        radii *= np.sqrt(0.8 * FILLED / (np.pi * radii**2).sum())
        places = self.places_clear_of_the_paddle(pitch=2.02 * radii.max())
        stripes = ((places[:, 0] / WIDTH + 0.5) * 2 * len(COLORS)).astype(int) % len(COLORS)
        self.pit = self.world.add_bodies(Circle(1), places, scale=radii, color=[COLORS[i] for i in stripes])

        top = places[:, 1].max()
        for number, x in enumerate((-6, -3.2, 3.2, 6)):
            self.drop(number, (x, top + 2 + number))
        self.camera.frame((-WIDTH / 2 - 1, -1.3), (WIDTH / 2 + 1, DEPTH + 2))

    def places_clear_of_the_paddle(self, pitch: float) -> np.ndarray:
        """Return a position for each ball, on a hexagonal grid of spacing `pitch` that avoids the paddle."""
        columns = int(WIDTH / pitch - 0.5)
        row, column = np.divmod(np.arange(2 * self.balls), columns)
        places = np.column_stack([column + 0.5 + row % 2 / 2, 0.87 * row + 0.5]) * pitch - (WIDTH / 2, 0)
        clear = np.hypot(*(places - self.paddle.position).T) > 1.7 + pitch / 2
        return places[np.flatnonzero(clear)[: self.balls]]

    def drop(self, number: int, position: tuple[float, float]) -> None:
        shape = HEAVY_THINGS[number % len(HEAVY_THINGS)]
        self.world.add_body(shape, position=position, spin=1, density=self.heaviness, color="#d5dae4", tag="heavy")

    def tune(self) -> None:
        self.paddle.spin = self.paddle_speed
        self.pit.restitution = self.bounciness
        self.pit.friction = self.friction
        self.world.bodies[self.world.bodies.tag == "heavy"].density = self.heaviness

    def update(self) -> None:
        steering = self.input.held("right") - self.input.held("left")
        has_room = steering * self.paddle.position.x < WIDTH / 2 - 2.2
        self.paddle.velocity = (4 * steering * has_room, 0)
        if self.input.pressed("space"):
            self.drop(int(self.rng.integers(len(HEAVY_THINGS))), (self.rng.uniform(-6, 6), DEPTH + 3))
        if self.every(1):
            bodies = self.world.bodies
            bodies[bodies.positions[:, 1] < -30].remove()
