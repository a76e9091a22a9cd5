import numpy as np

from sandbox import Box, Circle, Scene, Vec2, tunable

HEIGHT = 10.0
FOOT, PEAK = np.array([224, 135, 106]), np.array([240, 210, 130])


class Pyramid(Scene):
    """A tall stack that stands still, falls asleep, and wakes when it is hit.

    Space fires a cannonball at the cursor. Pull a block out. Press 8 to see which blocks sleep.
    """

    rows = tunable(24, 2, 100)
    shot_mass = tunable(15.0, 1, 500, unit="blocks")
    shot_speed = tunable(30.0, 5, 200, unit="m/s")
    friction = tunable(0.6, 0, 1)

    def build(self) -> None:
        self.world.add_body(Box(400, 4), position=(0, -2), kind="static")
        size = HEIGHT / self.rows
        places = np.array([(k - row / 2, self.rows - row - 0.5) for row in range(self.rows) for k in range(row + 1)])
        shades = FOOT + (PEAK - FOOT) * places[:, 1:] / self.rows + self.rng.uniform(-8, 8, (len(places), 1))
        self.blocks = self.world.add_bodies(Box(size, size), places * size, mass=1, color=shades)
        self.camera.frame((-11, -1.5), (11, HEIGHT + 1.5))

    def tune(self) -> None:
        self.blocks.friction = self.friction

    def update(self) -> None:
        if self.input.pressed("space"):
            self.fire(self.input.cursor)
        elif self.every(2.5) and self.time < 3:
            self.fire(Vec2(0, 0.78 * HEIGHT))
        if self.every(1):
            bodies = self.world.bodies
            bodies[np.abs(bodies.positions[:, 0]) > 60].remove()

    def fire(self, target: Vec2) -> None:
        muzzle = Vec2(-14, 6)
        seconds = max((target - muzzle).length, 1) / self.shot_speed
        velocity = (target - muzzle) / seconds - self.world.gravity * seconds / 2
        ball = Circle(0.4, rolling_resistance=0.1)
        self.world.add_body(ball, position=muzzle, velocity=velocity, mass=self.shot_mass, color="#d5dae4")
