import itertools
import math

from sandbox import Body, Box, Canvas, Capsule, Circle, Polygon, Scene, Shape, Vec2, tunable

WIDTH, HEIGHT = 6.0, 5.6
STEEL, BRASS, RED, GREEN, BLUE = "#8b98b0", "#e6bc6d", "#e0876a", "#79b8a0", "#6f9fd8"
LABELS = {
    "gears": "Gears and a motor",
    "piston": "Slider and rod",
    "pulley": "Pulley, 2 to 1",
    "car": "Car on a conveyor",
    "hammer": "Spring and limits",
    "beam": "Welds that break",
}


class Machines(Scene):
    """Every kind of joint at work.

    Grab anything. Jam the gears, load the pulley, or pull on the beam until it snaps. Press 5 to see the loads.
    """

    speed = tunable(2.0, -6, 6, unit="rad/s")
    torque = tunable(300.0, 5, 3000, unit="N·m")
    counterweight = tunable(4.0, 0.5, 20, unit="kg")
    suspension = tunable(2.0, 0.8, 8, unit="Hz")
    spring = tunable(120.0, 10, 1000, unit="N/m")
    weld_strength = tunable(250.0, 20, 5000, unit="N")

    def build(self) -> None:
        self.bays = {name: Vec2(WIDTH * (k % 3 - 1), -HEIGHT * (k // 3)) for k, name in enumerate(LABELS)}
        for name, origin in self.bays.items():
            self.origin = origin
            self.add(Box(WIDTH - 0.6, 0.16), 0, -0.08, kind="static")
            getattr(self, f"add_{name}")()
        self.camera.frame((-1.5 * WIDTH, -HEIGHT - 1.9), (1.5 * WIDTH, HEIGHT - 0.3))

    def add(
        self, shape: Shape, x: float, y: float, color: str | None = None, mass: float = 2, kind: str = "dynamic"
    ) -> Body:
        return self.world.add_body(shape, position=self.origin + (x, y), color=color, mass=mass, kind=kind)

    def add_gears(self) -> None:
        wheels, x = [], -2.5
        for teeth, color, phase in ((14, BRASS, 0), (8, STEEL, 0.5), (12, RED, 0)):
            radius, profile = 0.073 * teeth, ((-0.3, -0.07), (-0.13, 0.07), (0.13, 0.07), (0.3, -0.07))
            turns = [
                (math.tau * (k + phase + part) / teeth, radius + rise) for k in range(teeth) for part, rise in profile
            ]
            wheels.append(self.add(Polygon([Vec2(r, 0).rotated(turn) for turn, r in turns]), x + radius, 2, color))
            x += 2 * radius
        self.drive, _, _ = (self.world.add_hinge(None, wheel, wheel.position) for wheel in wheels)
        self.world.add_gear(wheels[0], wheels[1], -14 / 8)
        self.world.add_gear(wheels[1], wheels[2], -8 / 12)

    def add_piston(self) -> None:
        crank, piston = self.add(Circle(0.8), -1.6, 2, BRASS), self.add(Box(0.8, 0.7), 1.8, 2, BLUE)
        self.crank = self.world.add_hinge(None, crank, crank.position)
        self.world.add_slider(None, piston, (1, 0), limits=(-1.9, 0.7))
        self.world.add_rod(crank, piston, anchor_a=crank.position + (0.42, 0))

    def add_pulley(self) -> None:
        self.weight, load = self.add(Box(0.6, 0.6), -1.2, 2, BRASS), self.add(Box(1, 1), 1.2, 1.7, GREEN, mass=8)
        tops = [body.position + (0, body.shapes[0].area ** 0.5 / 2) for body in (self.weight, load)]
        left, right = (self.origin + (x, 4.2) for x in (-1.2, 1.2))
        self.world.add_pulley(self.weight, load, left, right, ratio=2, anchor_a=tops[0], anchor_b=tops[1])
        self.weight.drag = load.drag = 0.5

    def add_car(self) -> None:
        self.belt = self.add(Capsule((-2.3, 0), (2.3, 0), 0.22), 0, 0.32, STEEL, kind="static")
        outline = [(-1.3, 0), (1.3, 0), (1.3, 0.35), (0.6, 0.45), (0.25, 0.9), (-0.8, 0.9), (-1.3, 0.4)]
        self.car = self.add(Polygon(outline), 0, 1.7, RED, mass=20)
        self.wheels = [self.world.add_wheel(self.car, self.add(Circle(0.36), x, 1.35, "#55627d")) for x in (-0.8, 0.8)]

    def add_hammer(self) -> None:
        self.hammer = self.add(Box(3, 0.2, center=(1.5, 0)), -1.8, 1.6, BLUE)
        self.world.add_hinge(None, self.hammer, self.hammer.position, limits=(-0.45, 0.45))
        hook = self.hammer.position + (1.6, 2.6)
        self.coil = self.world.add_spring(None, self.hammer, anchor_a=hook, anchor_b=hook - (0, 2.6), stiffness=1)

    def add_beam(self) -> None:
        wall = self.add(Box(0.4, 3), -2.4, 1.5, kind="static")
        beam = [wall, *(self.add(Box(0.8, 0.35), -1.8 + 0.8 * k, 2.2, GREEN, mass=1) for k in range(5))]
        self.welds = [self.world.add_weld(a, b, b.position - (0.4, 0)) for a, b in itertools.pairwise(beam)]
        self.add(Circle(0.4), 1.2, 2.78, STEEL, mass=5)

    def tune(self) -> None:
        for motor in (self.drive, self.crank):
            motor.motor_speed, motor.max_torque = self.speed, self.torque
        self.weight.mass, self.belt.surface_speed = self.counterweight, -self.speed / 2
        self.coil.stiffness = self.spring
        for wheel in self.wheels:
            wheel.hertz, wheel.damping_ratio, wheel.max_torque = self.suspension, 0.15, self.torque / 10
        for weld in self.welds:
            if weld.alive:
                weld.break_force = self.weld_strength

    def update(self) -> None:
        astray = self.car.position.x - self.bays["car"].x - 0.6 * math.sin(1.3 * self.time)
        for wheel in self.wheels:  # The wheels cancel the belt's speed, and drive the car back and forth.
            wheel.motor_speed = (self.belt.surface_speed + 3 * max(-1, min(astray, 1))) / 0.36
        self.hammer.apply_torque(25 * math.sin(6 * self.time))
        self.weight.apply_force((0, 10 * math.cos(1.5 * self.time)))

    def draw(self, canvas: Canvas) -> None:
        for name, label in LABELS.items():
            canvas.text(label, self.bays[name] + (0, -0.55), color="#aab4c6", size=14)
        if self.welds[0].alive:
            canvas.text(f"{self.welds[0].force:.0f} N", self.bays["beam"] + (-1.6, 2.8), size=13)
