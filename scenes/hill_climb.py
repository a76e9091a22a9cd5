import numpy as np

from sandbox import Box, Canvas, Circle, Polygon, Scene, Sprite, tunable

LENGTH, TANK = 400, 16.0  # The metres to the finish, and the seconds that a tank lasts at full throttle.
ART = "../assets/sprites"
CAR, WHEEL = Sprite(f"{ART}/car.png", 3, center=(0, 0.48)), Sprite(f"{ART}/wheel.png", 1)
PICK_UPS = {"coin": Sprite(f"{ART}/coin.png", 0.7), "fuel": Sprite(f"{ART}/fuel.png", 0.9)}
SUN, CLOUD = Sprite(f"{ART}/sun.png", 8), Sprite(f"{ART}/cloud.png", 5)
X = np.arange(-60, 260, 0.4)
RIDGES = {  # The outline of each ridge of hills, by its colour and its parallax.
    ("#567cbd", 0.08): 3.2 * abs(np.sin(X / 4.7 + 1)) - 1.7 * abs(np.sin(X / 2.1)),
    ("#74aeb8", 0.2): np.sin(X / 3.7) + 0.5 * np.sin(X / 1.6) - 0.8,
    ("#4f9590", 0.4): 0.8 * np.sin(X / 4.3) + np.arange(len(X)) % 2 * (0.9 + 0.3 * np.sin(5 * X)) - 2.4,
}


class HillClimb(Scene):
    """Tow a crate over the hills before the fuel runs out.

    Right drives and Left reverses; in the air they tip the car. Keep the driver's head off the ground.
    """

    torque = tunable(900.0, 200, 3000, unit="N·m")
    top_speed = tunable(15.0, 5, 35, unit="m/s")
    suspension = tunable(1.8, 1, 5, unit="Hz")
    damping = tunable(0.6, 0.05, 1.5)
    grip = tunable(1.5, 0.2, 4)
    crate_mass = tunable(50.0, 5, 400, unit="kg")
    hilliness = tunable(1.0, 0, 2)

    def build(self) -> None:
        world = self.world
        x = np.arange(-30.0, LENGTH + 60)
        waves = [size * np.sin(x / reach + self.rng.uniform(0, 7)) for size, reach in ((5, 23), (2, 8.3), (0.45, 3.1))]
        y = self.hilliness * np.sum(waves, axis=0) * np.interp(x, (6, 50, LENGTH - 40, LENGTH), (0, 0.6, 1.1, 0))
        y += 0.06 * (np.maximum(-14 - x, 0) ** 2 + np.maximum(x - LENGTH - 30, 0) ** 2)  # The two ends curl up.
        self.surface = np.column_stack([x, y])
        strips = [
            Polygon([(a[0], -60), (b[0], -60), b, a]) for a, b in zip(self.surface, self.surface[1:], strict=False)
        ]
        self.ground = world.add_body(*strips, kind="static", friction=1, color="#4a382f")
        for tag, places in (("coin", x[50 : 30 + LENGTH : 11]), ("fuel", x[125 : 30 + LENGTH : 99])):
            spots = np.column_stack([places, np.interp(places, x, y) + 1.4])
            world.add_bodies(Circle(0.7), spots, kind="static", sensor=True, sprite=PICK_UPS[tag], tag=tag)
        world.add_body(position=(LENGTH, 2), kind="static", sprite=Sprite(f"{ART}/flag.png", 2, center=(0.9, 0)))

        self.head = Circle(0.3, center=(-0.25, 0.85), sensor=True)
        self.car = world.add_body(
            Box(2.9, 0.5), self.head, position=(0, 1.05), mass=300, angular_drag=0.6, sprite=CAR, group=1
        )
        self.wheels = world.add_bodies(Circle(0.5), [(-1.05, 0.5), (1.05, 0.5)], mass=25, sprite=WHEEL, group=1)
        self.axles = [world.add_wheel(self.car, wheel, limits=(-0.15, 0.4)) for wheel in self.wheels]
        self.crate = world.add_body(Box(1, 1), position=(-4.5, 0.5), friction=0.1, sprite=Sprite(f"{ART}/crate.png", 1))
        world.add_rope(
            [(-1.45, 0.95), (-4, 0.5)], start=self.car, end=self.crate, mass=2, collides_with=(), color="#4a382f"
        )

        self.fuel, self.coins, self.verdict = TANK, 0, ""
        self.camera.frame((-12, -4), (14, 10))
        self.camera.follow(self.car, offset=(5, 1.5))

    def tune(self) -> None:
        self.wheels.friction, self.crate.mass = self.grip**2, self.crate_mass
        for axle in self.axles:
            axle.hertz, axle.damping_ratio = self.suspension, self.damping

    def update(self) -> None:
        throttle = self.input.stick.x if self.fuel > 0 and not self.verdict else 0.0
        self.fuel -= abs(throttle) * self.world.dt
        for axle in self.axles:  # With no throttle the motor is a light brake.
            axle.motor_speed = -np.sign(throttle) * self.top_speed / 0.5
            axle.max_torque = self.torque * (abs(throttle) or (1 if self.verdict else 0.03)) / 2
        self.car.apply_torque(500 * throttle)
        for tag in PICK_UPS:
            for touch in self.world.events.began.of(tag, self.car):
                touch.a.remove()
                self.fuel, self.coins = (TANK, self.coins) if tag == "fuel" else (self.fuel, self.coins + 1)
                self.sound("coin", pitch=0.6 if tag == "fuel" else 1)
        for hit in self.world.events.hits.of(self.wheels):
            self.sound("hit", volume=(hit.speed - 0.5) / 10, pitch=0.7)
        if not self.verdict:
            self.judge()
        elif self.input.pressed("space"):
            self.restart()

    def judge(self) -> None:
        """End the game if the crate has arrived, the driver's head has hit the ground, or the fuel has run out."""
        if self.crate.alive and self.crate.position.x > LENGTH:
            self.verdict = f"Delivered in {self.time:.1f} s"
        elif any(touch.sensor == self.head for touch in self.world.events.began.of(self.car, self.ground)):
            self.verdict = "Ouch"
        elif self.fuel <= 0 and self.car.velocity.x < 0.2:
            self.verdict = "Out of fuel"
        if self.verdict:
            self.sound("win" if self.verdict.startswith("Delivered") else "lose")

    def draw(self, canvas: Canvas) -> None:
        canvas.background("#2566bd", bottom="#d5f0fa")
        canvas.image(SUN, (8, 5), behind=True, parallax=0)
        for k in range(12):
            place = ((8 * k - 0.2 * self.time) % 96 - 24, 4.4 + 1.3 * np.sin(2.4 * k))
            canvas.image(CLOUD, place, width=3 + k % 3, opacity=0.55, behind=True, parallax=0.1)
        for (color, parallax), heights in RIDGES.items():
            outline = np.vstack([(X[0], -60), np.column_stack([X, heights]), (X[-1], -60)])
            canvas.polygon(outline, color=color, behind=True, parallax=parallax)
        for depth, color in ((1.7, "#5d4535"), (0.55, "#3f8a4c"), (0.25, "#7ccb62")):  # Soil, roots and grass.
            canvas.polygon(np.vstack([self.surface + (0, 0.03), self.surface[::-1] - (0, depth)]), color=color)
        canvas.text(
            f"{max(self.car.position.x, 0):.0f} of {LENGTH} m   {self.coins} coins", (16, 12), size=20, screen=True
        )
        for share, color in ((1, "#12151c90"), (max(self.fuel, 0) / TANK, "#ff8a6b")):
            canvas.line([(21, 52), (21 + 180 * share, 52)], color=color, width=10, screen=True)
        if self.verdict:
            canvas.text(self.verdict, (canvas.size.x / 2, 80), size=36, align="center", screen=True)
            canvas.text("Space plays again", (canvas.size.x / 2, 130), align="center", screen=True)
