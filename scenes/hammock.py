import numpy as np

from sandbox import Box, Capsule, Circle, Scene, tunable

COLUMNS, WIDTH, HEIGHT = 41, 6.0, 3.2
THINGS = [Box(0.8, 0.8), Circle(0.4), Capsule((-0.4, 0), (0.4, 0), 0.25)]


class Hammock(Scene):
    """A strip of cloth that weighs 2 kg, and holds hundreds of kilograms.

    Space drops something heavy. Press 5 to see the load in each thread, then lower the thread strength.
    """

    load = tunable(40.0, 1, 500, unit="kg")
    slack = tunable(12.0, 1, 40, unit="%")
    thread_strength = tunable(50_000.0, 200, 200_000, unit="N")
    air_drag = tunable(0.4, 0, 3, unit="/s")

    def build(self) -> None:
        self.world.add_body(Box(60, 4), position=(0, -2), kind="static")
        gap = WIDTH / (1 + self.slack / 100)
        for side in (-1, 1):
            post = Capsule((0.5 * side, 0), (0, HEIGHT), 0.12)
            self.world.add_body(post, position=(side * gap / 2, 0), kind="static", color="#7a5a40", collides_with=())

        self.cloth = self.world.add_cloth((-WIDTH / 2, HEIGHT), (WIDTH, 0.45), (COLUMNS, 4), mass=2, shear=30)
        x, y = self.cloth.positions.T  # The cloth starts flat. Move it on to an arc of the same length.
        turn = np.sqrt(24 * (1 - gap / WIDTH))
        radius, angle = WIDTH / turn, x / WIDTH * turn
        arc = np.column_stack([np.sin(angle), np.cos(turn / 2) - np.cos(angle)]) * radius
        self.cloth.positions = arc + np.outer(y, (0, 1))
        self.cloth.pin([0, COLUMNS - 1], position=[(-gap / 2, HEIGHT), (gap / 2, HEIGHT)])
        stripes = np.arange(len(self.cloth)) % COLUMNS // 3 % 2
        self.cloth.color = np.where(stripes[:, None], (121, 184, 160), (228, 232, 240))

        for number, x in enumerate((-1.2, 0.9, -0.1)):
            self.drop(number, (x, HEIGHT + 1 + 2 * number))
        self.camera.frame((-5, -0.8), (5, 5.6))

    def drop(self, number: int, position: tuple[float, float]) -> None:
        shape = THINGS[number % len(THINGS)]
        self.world.add_body(shape, position=position, mass=self.load, angular_drag=0.5, tag="load")

    def tune(self) -> None:
        self.world.bodies[self.world.bodies.tag == "load"].mass = self.load
        self.cloth.break_force, self.cloth.drag = self.thread_strength, self.air_drag

    def update(self) -> None:
        if self.input.pressed("space"):
            self.drop(int(self.rng.integers(len(THINGS))), (self.rng.uniform(-1.5, 1.5), 6.5))
        if self.every(1):
            self.world.bodies[np.abs(self.world.bodies.positions[:, 0]) > 25].remove()
