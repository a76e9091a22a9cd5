import math

import numpy as np

from sandbox import Box, Canvas, Circle, Polygon, Scene, Sprite, Vec2, tunable

LENGTH, DEPTH = 44.0, 1.9  # The size of the sea, in metres.
SWELL_SPEED = 3.5  # The speed of the waves, in m/s.
HARBOUR = 36.0  # The place beyond which the cargo counts as delivered.
HULL = [(-1.9, 0.75), (-1.75, 0), (1.2, 0), (2.2, 0.95), (2.05, 0.95), (1.15, 0.12), (-1.66, 0.12), (-1.78, 0.75)]
HOLD, PROPELLER = Box(3, 0.55, center=(-0.2, 0.4)), Vec2(-1.7, -0.1)
ART = "../assets/sprites"
CRATE, FLAG = Sprite(f"{ART}/crate.png", 0.55), Sprite(f"{ART}/flag.png", 1.2)
SUN, CLOUD = Sprite(f"{ART}/sun.png", 4), Sprite(f"{ART}/cloud.png", 3)


class Boat(Scene):
    """Bring the crates through the surf to the flag.

    Right and Left work the engine, Up and Down lean the boat, and Space works the pump. Ease off before a big wave.
    """

    wave_height = tunable(0.7, 0, 1, unit="m")
    wave_period = tunable(2.6, 1.8, 5, unit="s")
    engine = tunable(1500.0, 500, 6000, unit="N")
    crate_mass = tunable(70.0, 10, 400, unit="kg")
    spacing = tunable(0.11, 0.08, 0.25, unit="m")

    def build(self) -> None:
        world = self.world
        bed = [(-14, -3), (LENGTH + 8, -3), (LENGTH + 8, 0), (14, 0), (9, 0.3), (4, 0), (-1, 0), (-8, 2.6), (-14, 3.6)]
        world.add_body(Polygon(bed), kind="static", color="#d9bf86")
        self.cliff = world.add_body(Box(6, 8, center=(3, 3.5)), position=(LENGTH, 0), kind="kinematic", color="#6f7787")

        cabin = Box(0.7, 0.75, center=(-1.35, 1.12), color="#f4f1e8", density=0.3)
        funnel = Box(0.2, 0.35, center=(-1.45, 1.67), color="#2c3140", density=0.3)
        self.boat = world.add_body(Polygon(HULL), cabin, funnel, position=(2.5, DEPTH - 0.2), mass=520, color="#c8402f")
        self.boat.center_of_mass, self.boat.friction = (-0.1, 0.15), 1
        stack = [(0.58 * (k - 1 + row / 2), 0.4 + 0.55 * row) for row in range(3) for k in range(3 - row)]
        self.crates = world.add_bodies(Box(0.55, 0.55), np.add(stack, self.boat.position), friction=0.5, sprite=CRATE)
        self.buoy = world.add_body(Circle(0.35), position=(HARBOUR, DEPTH), density=150, color="#f2b632", layer="buoy")
        self.buoy.collides_with, self.buoy.center_of_mass, self.buoy.angular_drag = {"sea"}, (0, -0.3), 2
        world.add_rod(None, self.buoy, anchor_a=(HARBOUR, 0), limits=(0, DEPTH + 0.9))

        # The sea starts with waves that are already on their way. Under a crest, the water moves with the wave.
        x, wavelength = np.arange(-8, LENGTH + 0.1, 0.5), SWELL_SPEED * self.wave_period
        swell = 0.6 * self.wave_height * np.sin(math.tau * (x - LENGTH) / wavelength) * np.interp(x, (5, 12), (0, 1))
        sea = Polygon([(LENGTH, 0), (-8, 0), *np.column_stack([x, DEPTH + swell])])
        self.sea = world.add_liquid(sea, spacing=self.spacing, density=1000, color="#1673b8", layer="sea")
        self.sea.velocities = np.interp(self.sea.positions[:, :1], x, swell) * (-SWELL_SPEED / DEPTH, 0)
        self.sea.drain(Polygon(HULL[:4]), position=self.boat.position)
        self.phase, self.bilge, self.verdict = 0.0, 0.0, ""
        self.camera.frame((-6, -0.8), (10, 7))
        self.camera.follow(self.boat, offset=(2.5, 1.2), within=((-10, -0.8), (LENGTH + 2, 12)))

    def tune(self) -> None:
        self.crates.mass = self.crate_mass

    def update(self) -> None:
        boat, stick = self.boat, self.input.stick
        self.phase += math.tau * self.world.dt / self.wave_period
        self.cliff.move_to((LENGTH + 0.9 * self.wave_height * (1 - math.cos(self.phase)), 0))  # This makes the waves.

        propeller = boat.to_world(PROPELLER)
        if stick.x and self.sea.area_in(Circle(0.4), position=propeller) > 0.08:  # A propeller in the air does nothing.
            boat.apply_force(Vec2(self.engine * stick.x, 0).rotated(boat.angle), point=propeller)
        boat.apply_torque(2500 * stick.y)
        hold = Box(HOLD.width, HOLD.height, angle=boat.angle)
        self.bilge = self.sea.area_in(hold, position=boat.to_world(HOLD.center))
        if self.input.held("space") and self.bilge:
            self.sea.drain(Circle(0.12), position=boat.to_world((1.4 * math.sin(5 * self.time) - 0.25, 0.2)))

        if self.verdict and self.input.pressed("space"):
            self.restart()
        elif not self.verdict:
            self.judge()

    def aboard(self) -> int:
        """Return the number of crates that are still in the boat."""
        return sum(abs(x) < 2 and 0 < y < 2.2 for x, y in map(self.boat.to_local, self.crates.positions))

    def judge(self) -> None:
        if math.cos(self.boat.angle) < 0:
            self.verdict = "Capsized"
        elif self.bilge > 0.6 and self.boat.position.y < DEPTH - 1.3:
            self.verdict = "Sunk"
        elif self.boat.position.x > HARBOUR:
            self.verdict = f"{self.aboard()} of 6 crates delivered in {self.time:.1f} s"
        if self.verdict:
            self.sound("win" if "delivered" in self.verdict else "lose")

    def draw(self, canvas: Canvas) -> None:
        canvas.background("#2f74c0", bottom="#fbe9cf")
        canvas.image(SUN, (4.5, 2.6), behind=True, parallax=0)
        for k in range(6):
            place = ((5 * k - 0.3 * self.time) % 30 - 12, 2.6 + 0.8 * math.sin(2.4 * k))
            canvas.image(CLOUD, place, opacity=0.7, behind=True, parallax=0.15)
        canvas.polygon([self.boat.to_world(corner) for corner in HULL[:4]], color="#7d2a20", behind=True)
        canvas.circle(self.boat.to_world((-1.25, 1.22)), 0.13, color="#2f74c0")
        canvas.image(FLAG, self.buoy.to_world((0.5, 1.4)), angle=self.buoy.angle)
        distance = max(HARBOUR - self.boat.position.x, 0)
        status = f"{distance:.0f} m to go   {self.aboard()} crates   {self.bilge:.2f} m² of water aboard"
        canvas.text(status, (16, 12), size=20, screen=True)
        if self.verdict:
            canvas.text(self.verdict, (canvas.size.x / 2, 80), size=36, align="center", screen=True)
            canvas.text("Space plays again", (canvas.size.x / 2, 130), align="center", screen=True)
