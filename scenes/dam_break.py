import math

from sandbox import Box, Canvas, Circle, Polygon, Scene, Sprite, tunable

WIDTH, HEIGHT, GATE = 16.0, 9.0, 4.5  # The size of the tank, and the place of the gate, in metres.
DEPTH, OPENS_AT = 5.5, 0.8  # The depth of the water in metres, and the time at which the gate opens, in seconds.
CRATE = Sprite("../assets/sprites/crate.png", 0.6)


class DamBreak(Scene):
    """A wall of water meets a tower of crates.

    Drag through the water to stir it. Hold Space to pour oil at the cursor, or X for goo. Turn viscosity up for honey.
    """

    particles = tunable(8000, 1000, 30_000)
    viscosity = tunable(0.0, 0, 1)
    cohesion = tunable(0.0, 0, 1)
    crate_density = tunable(350.0, 20, 2500, unit="kg/m²")

    def build(self) -> None:
        world = self.world
        walls = [Box(0.4, HEIGHT, center=(x, HEIGHT / 2)) for x in (-0.2, WIDTH + 0.2)]
        slabs = [Box(WIDTH + 0.8, 0.4, center=(WIDTH / 2, y)) for y in (-0.2, HEIGHT + 0.2)]
        curve = [
            (WIDTH - 2.5 + 2.5 * math.sin(k * math.pi / 24), 2.5 - 2.5 * math.cos(k * math.pi / 24)) for k in range(13)
        ]
        world.add_body(*walls, *slabs, Polygon([*curve, (WIDTH, 0)]), kind="static", color="#4c566b")
        self.gate = world.add_body(Box(0.2, 6.2), position=(GATE + 0.1, 3.1), kind="kinematic", color="#8b96ad")

        tower = [(10 + 0.62 * (k - 0.5 * (3 - row)), 0.3 + 0.6 * row) for row in range(4) for k in range(4 - row)]
        self.crates = world.add_bodies(Box(0.6, 0.6), tower, sprite=CRATE)
        world.add_body(Circle(0.4), position=(10, 2.8), density=40, color="#f25f5c", restitution=0.5)
        world.add_body(Box(0.7, 0.5), position=(7, 0.25), density=4000, color="#6b7385")

        spacing = math.sqrt(GATE * DEPTH / self.particles)
        reservoir = Box(GATE, DEPTH, center=(GATE / 2, DEPTH / 2))
        self.water = world.add_liquid(reservoir, spacing=spacing, density=1000)
        oil = world.add_liquid(density=600, viscosity=0.15, color="#f2b632")
        goo = world.add_liquid(density=1500, viscosity=0.4, cohesion=1, color="#6fdc5a")
        self.taps = {"space": oil.add_emitter((0, 0), 0), "x": goo.add_emitter((0, 0), 0)}
        self.camera.frame((-0.5, -0.5), (WIDTH + 0.5, HEIGHT + 0.5))

    def tune(self) -> None:
        self.water.viscosity, self.water.cohesion = self.viscosity, self.cohesion
        self.crates.density = self.crate_density
        self.world.substeps = max(8, round(0.4 / self.water.spacing))  # Finer particles need shorter substeps.

    def update(self) -> None:
        is_rising = self.time > OPENS_AT and self.gate.position.y < HEIGHT + 3.3
        self.gate.velocity = (0, 14 * is_rising)
        x, y = self.input.cursor
        for key, tap in self.taps.items():
            tap.position = (min(max(x, 0.5), WIDTH - 0.5), min(max(y, 0.5), HEIGHT - 0.5))
            tap.rate, tap.velocity = 1.2 * self.input.held(key), (0, -3)

    def draw(self, canvas: Canvas) -> None:
        canvas.background("#101826", bottom="#22354d")
