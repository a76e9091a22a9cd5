from sandbox import Box, Canvas, Capsule, Circle, Scene, Vec2, tunable

LENGTH, RADIUS = 2.4, 0.3
FLASH = 0.15  # How long the spark of a hit is drawn, in seconds.


class NewtonsCradle(Scene):
    """One ball swings in, and its momentum passes along the row.

    Pull back one ball, or several, and let go. Make the first ball heavier, or lower the bounciness.
    """

    balls = tunable(5, 2, 12)
    lifted = tunable(1, 0, 6)
    bounciness = tunable(1.0, 0, 1)
    first_mass = tunable(1.0, 0.1, 10, unit="kg")
    air_drag = tunable(0.0, 0, 1, unit="/s")

    def build(self) -> None:
        half, foot = self.balls * RADIUS + 0.5, -LENGTH - 0.8
        frame = [Capsule((-half, 0), (half, 0), 0.06), *(Capsule((x, 0), (x, foot), 0.06) for x in (-half, half))]
        base = Box(2 * half + 0.8, 0.25, center=(0, foot), color="#7a5a40")
        self.world.add_body(*frame, base, kind="static", color="#4a556b", collides_with=())

        hooks = [Vec2((2 * k + 1 - self.balls) * RADIUS, 0) for k in range(self.balls)]
        places = [hook + Vec2(0, -LENGTH).rotated(-0.8 * (k < self.lifted)) for k, hook in enumerate(hooks)]
        self.row = self.world.add_bodies(
            Circle(RADIUS), places, mass=1, friction=0, fixed_rotation=True, color="#c3cad8"
        )
        self.row[0].color = "#e6bc6d"
        for hook, ball in zip(hooks, self.row, strict=True):
            self.world.add_rod(None, ball, anchor_a=hook)
        self.sparks: list[tuple[float, Vec2, float]] = []
        self.camera.frame((-half - 2, foot - 0.8), (half + 2, 0.6))

    def tune(self) -> None:
        self.row.restitution, self.row.drag = self.bounciness, self.air_drag
        self.row[0].mass = self.first_mass

    def update(self) -> None:
        self.sparks = [spark for spark in self.sparks if self.time - spark[0] < FLASH]
        self.sparks += [(self.time, hit.point, hit.speed) for hit in self.world.events.hits]

    def draw(self, canvas: Canvas) -> None:
        for time, point, speed in self.sparks:
            age = (self.time - time) / FLASH
            for side in (Vec2(0, -1), Vec2(0, 1)):
                reach = side * min(0.1 * speed, 0.4)
                canvas.line([point + side * 0.2 + reach * min(age, 1), point + side * 0.2 + reach], color="#ffffff")
