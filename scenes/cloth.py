from itertools import compress

import numpy as np

from sandbox import Box, Capsule, Circle, Scene, tunable

WIDTH, HEIGHT = 8.0, 4.8
HEM_STRENGTH = 5  # The hem at the top is this many times as strong as the rest, so that it stays on its pins.


class Curtain(Scene):
    """A curtain on pins, moving in a breeze.

    Pull the curtain until it tears, or cut it with K. The arrows open it, Space adds wind, and X frees a pin.
    """

    columns = tunable(61, 11, 141)
    pins = tunable(11, 2, 21)
    gather = tunable(22.0, 0, 80, unit="%")
    wind = tunable(1.2, -8, 8, unit="m/s")
    gustiness = tunable(0.9, 0, 3)
    air_drag = tunable(1.2, 0.1, 6, unit="/s")
    strength = tunable(60.0, 5, 2000, unit="N")

    def build(self) -> None:
        rail = Capsule((-WIDTH / 2 - 0.3, 0), (WIDTH / 2 + 0.3, 0), 0.04)
        knobs = [Circle(0.1, center=end) for end in (rail.a, rail.b)]
        self.world.add_body(rail, *knobs, position=(0, HEIGHT + 0.03), kind="static", color="#8b98b0", collides_with=())

        rows = round(self.columns * HEIGHT / WIDTH)
        self.hooks = np.unique(np.linspace(0, self.columns - 1, self.pins).round().astype(int))
        self.cloth = self.world.add_cloth(
            (-WIDTH / 2, HEIGHT), (WIDTH, HEIGHT), (self.columns, rows), pins=self.hooks, folds=True
        )
        in_hem = self.cloth.pairs.min(axis=1) < 2 * self.columns
        self.hem = list(compress(self.world.joints, in_hem))
        self.flat = self.cloth.positions
        self.world.add_body(Box(60, 2), position=(0, -1.6), kind="static")
        border = np.abs(self.flat[:, 1] - 0.5) < 0.16
        self.cloth.color = np.where(border[:, None], (230, 188, 109), (196, 78, 92))
        self.drawn = 0.0  # The fraction by which the arrow keys have opened the curtain, in addition to `gather`.
        self.shrink = 0.0
        self.camera.frame((-WIDTH / 2 - 1, -1), (WIDTH / 2 + 1, HEIGHT + 0.7))

    def tune(self) -> None:
        self.cloth.drag, self.cloth.break_force = self.air_drag, self.strength
        for link in self.hem:
            if link.alive:
                link.break_force = HEM_STRENGTH * self.strength

    def update(self) -> None:
        self.slide_hooks()
        if self.input.pressed("x") and len(self.hooks):
            self.cloth.unpin(self.hooks[-1])
            self.hooks = self.hooks[:-1]

        # Drag alone would slow the cloth to a stop. With this force added, it pulls the cloth to the air's velocity.
        x, y = self.cloth.positions.T
        waves = np.sin(1.1 * x + 0.6 * y - 2.2 * self.time) + 0.6 * np.sin(2.3 * x - 0.9 * y - 3.4 * self.time)
        speed = (self.wind + 7 * self.input.held("space")) * (1 + self.gustiness * waves)
        air = np.column_stack([speed, 0.25 * np.abs(speed) * waves])
        self.cloth.apply_force(air * self.air_drag * self.cloth.mass / len(self.cloth))

    def slide_hooks(self) -> None:
        pull = self.input.held("left") - self.input.held("right")
        wanted = np.clip(self.gather / 100 + self.drawn + 0.4 * pull * self.world.dt, 0, 0.85)
        self.drawn = wanted - self.gather / 100
        self.shrink += np.clip(wanted - self.shrink, -0.4 * self.world.dt, 0.4 * self.world.dt)
        along = self.flat[self.hooks, 0] + WIDTH / 2
        self.cloth.pin(self.hooks, position=self.flat[self.hooks] - np.outer(along * self.shrink, (1, 0)))
