from sandbox import Box, Capsule, Circle, Polygon, Scene, SoftBody, Vec2, tunable

STAR = Polygon([Vec2(0, 0.55 if k % 2 else 1).rotated(0.6283 * k) for k in range(10)])
SHAPES = [
    Circle(0.75),
    Box(1.4, 1.1),
    STAR,
    Capsule((-0.6, 0), (0.6, 0), 0.45),
    Polygon([(-1, -0.5), (1, -0.5), (0, 1)]),
]
COLORS = ["#e0876a", "#79b8a0", "#e6bc6d", "#a590d0", "#6f9fd8", "#d9779a"]
MOST = 30


class Jelly(Scene):
    """Soft bodies of any shape, which squash, wobble and recover.

    Throw them at each other, or drop the anvil on one. Space adds a soft body.
    """

    firmness = tunable(4.0, 1.5, 15, unit="Hz")
    damping = tunable(0.1, 0, 1)
    friction = tunable(0.4, 0, 1.5)
    anvil_mass = tunable(8.0, 1, 40, unit="kg")

    def build(self) -> None:
        walls = [Box(0.4, 8, center=(side * 6.2, 3.6)) for side in (-1, 1)]
        ramps = (
            Capsule((-6, 5.2), (-2.6, 3.9), 0.12),
            Capsule((6, 3.6), (3.6, 3.6), 0.12),
            Circle(0.4, center=(0.4, 2.6)),
        )
        self.world.add_body(Box(12.8, 0.4, center=(0, -0.2)), *walls, *ramps, kind="static")
        anvil = Polygon([(-0.7, 0), (0.7, 0), (0.45, 0.8), (-0.45, 0.8)])
        self.anvil = self.world.add_body(anvil, position=(4.8, 3.72), color="#8b98b0")
        self.jellies: list[SoftBody] = []
        for number in range(9):
            self.add_jelly((-4.6 + 2.2 * (number % 4), 7 + 1.1 * number))
        self.camera.frame((-7, -1.2), (7, 8))

    def add_jelly(self, position: tuple[float, float]) -> None:
        number = len(self.jellies)
        jelly = self.world.add_soft_body(
            SHAPES[number % len(SHAPES)], position=position, angle=0.7 * number, color=COLORS[number % len(COLORS)]
        )
        self.jellies.append(jelly)

    def tune(self) -> None:
        self.anvil.mass = self.anvil_mass
        for jelly in self.jellies:
            jelly.hertz, jelly.damping_ratio, jelly.friction = self.firmness, self.damping, self.friction

    def update(self) -> None:
        position = (self.rng.uniform(-4.5, 2), 9)
        if (
            self.input.pressed("space")
            and len(self.jellies) < MOST
            and not self.world.overlapping(Circle(1.2), position)
        ):
            self.add_jelly(position)
            self.tune()
        if self.every(1):
            for jelly in self.jellies:
                if jelly.positions[:, 1].max(initial=-99) < -20:
                    jelly.remove()
            self.jellies = [jelly for jelly in self.jellies if jelly]
