import numpy as np

from sandbox import Box, Canvas, Circle, Scene, tunable

SHELF, DROP = 12.0, 2.3
HEIGHT = 0.9
COLORS = np.array([(224, 135, 106), (230, 188, 109), (121, 184, 160), (111, 159, 216), (165, 144, 208)])


class Dominoes(Scene):
    """Dominoes topple along three shelves, and knock a ball into a cup.

    Lift a domino out to stop the run, or change the spacing. R restarts, and 8 shows which dominoes sleep.
    """

    spacing = tunable(0.5, 0.25, 1.0, unit="m")
    thickness = tunable(0.12, 0.05, 0.2, unit="m")
    friction = tunable(0.3, 0, 1)
    bounciness = tunable(0.0, 0, 0.8)

    def build(self) -> None:
        along = np.linspace(-1, 1, round((SHELF - 1.2) / self.spacing) + 1) * (SHELF / 2 - 0.6)
        places = []
        for level, side in enumerate((1, -1, 1)):
            y = -DROP * level
            self.world.add_body(Box(SHELF, 0.2), position=(0, y - 0.1), kind="static", friction=1)
            places += [(side * x, y + HEIGHT / 2) for x in along]
            if level < 2:  # The last domino pushes the top of a lever, whose foot kicks the first domino below.
                self.add_lever(side, y)
        shares = np.linspace(0, len(COLORS) - 1, len(places))
        shades = np.column_stack([np.interp(shares, range(len(COLORS)), channel) for channel in COLORS.T])
        self.dominoes = self.world.add_bodies(Box(self.thickness, HEIGHT), places, mass=1, color=shades)

        floor = -2 * DROP - 1.5
        self.ball = self.world.add_body(Circle(0.2), position=(SHELF / 2 - 0.1, -2 * DROP + 0.2), mass=0.2)
        cup = [Box(0.12, 0.8, center=(x, 0.4)) for x in (-0.9, 0.9)] + [Box(1.92, 0.12)]
        inside = Box(1.68, 0.6, center=(0, 0.36), sensor=True)
        self.cup = self.world.add_body(*cup, inside, position=(SHELF / 2 + 0.8, floor), kind="static", color="#79b8a0")
        self.finish = 0.0
        self.camera.frame((-SHELF / 2 - 2, floor - 1), (SHELF / 2 + 2.2, HEIGHT + 0.8))

    def add_lever(self, side: int, y: float) -> None:
        middle = (side * (SHELF / 2 + 0.12), y - DROP / 2 + 0.7)
        toe = Box(0.6, 0.06, center=(-side * 0.28, -DROP / 2 + 0.03))
        lever = self.world.add_body(Box(0.06, DROP + 0.1), toe, position=middle, mass=0.2, color="#8b98b0")
        self.world.add_hinge(None, lever, middle, hertz=0.6, damping_ratio=0.5, limits=(0, 1) if side < 0 else (-1, 0))

    def tune(self) -> None:
        self.dominoes.friction, self.dominoes.restitution = self.friction, self.bounciness

    def update(self) -> None:
        if self.every(0.8) and self.time < 1:
            self.dominoes[0].apply_impulse((0.6, 0), point=self.dominoes[0].to_world((0, HEIGHT / 2)))
        if self.world.events.began.of(self.ball, self.cup) and not self.finish:
            self.finish = self.time

    def draw(self, canvas: Canvas) -> None:
        if self.finish:
            canvas.text(f"{self.finish:.1f} s", self.cup.position + (0.3, 1.3), color="#79b8a0", size=22)
