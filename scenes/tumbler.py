import math

import numpy as np

from sandbox import Box, Capsule, Circle, Polygon, Scene, Vec2, tunable

RADIUS = 5.0
FILLED = 18.0  # The area that the pieces fill, in m². More pieces are therefore smaller.
STAR = Polygon([Vec2(0.6 if k % 2 else 0.28, 0).rotated(k * math.pi / 4) for k in range(8)])
PIECES = {
    "boxes": (Box(0.8, 0.8), "#e0876a"),
    "balls": (Circle(0.45), "#6f9fd8"),
    "pills": (Capsule((-0.3, 0), (0.3, 0), 0.27), "#79b8a0"),
    "wedges": (Polygon([(-0.5, -0.3), (0.5, -0.3), (0, 0.6)]), "#a590d0"),
    "stars": (STAR, "#e6bc6d"),
}


class Tumbler(Scene):
    """Shapes of every kind, tumbling in a drum that a motor turns.

    Grab the drum to hold it back, or weaken its motor until it stalls. Left and Right change its speed.
    """

    pieces = tunable(400, 20, 3000)
    shapes = tunable("mixed", choices=["mixed", *PIECES])
    speed = tunable(0.6, -3, 3, unit="rad/s")
    motor = tunable(1200.0, 50, 20_000, unit="N·m")
    friction = tunable(0.4, 0, 1)
    bounciness = tunable(0.0, 0, 1)

    def build(self) -> None:
        spokes = [Vec2(1, 0).rotated(k * math.tau / 12) for k in range(12)]
        width = 2 * (RADIUS + 0.3) * math.tan(math.pi / 12)
        wall = [Box(0.3, width, center=spoke * (RADIUS + 0.15), angle=spoke.angle) for spoke in spokes]
        paddles = [Capsule(spoke * (RADIUS - 1.4), spoke * RADIUS, 0.12) for spoke in spokes[::3]]
        drum = self.world.add_body(*paddles, *wall, mass=30, color="#8b98b0")
        self.axle = self.world.add_hinge(None, drum, (0, 0))

        pitch = math.sqrt(2.2 * FILLED / self.pieces)
        grid = (np.indices((80, 80)).reshape(2, -1).T - 39.5) * pitch
        places = self.rng.permutation(grid[np.argsort(np.hypot(*grid.T))[: self.pieces]])
        chosen = list(PIECES.values()) if self.shapes == "mixed" else [PIECES[self.shapes]]
        for number, (shape, color) in enumerate(chosen):
            self.world.add_bodies(shape, places[number :: len(chosen)], scale=0.82 * pitch, color=color)
        self.camera.frame((-RADIUS - 1, -RADIUS - 1.8), (RADIUS + 1, RADIUS + 0.8))

    def tune(self) -> None:
        self.axle.max_torque = self.motor
        self.world.bodies.friction, self.world.bodies[1:].restitution = self.friction, self.bounciness

    def update(self) -> None:
        self.axle.motor_speed = self.speed + 2 * (self.input.held("left") - self.input.held("right"))
