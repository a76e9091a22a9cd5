import math

from sandbox import Box, Canvas, Capsule, Circle, Polygon, Scene, Shape, Sprite, Vec2, tunable

WHEEL, RADIUS, BUCKETS = Vec2(-2.4, 2.9), 2.0, 12
CAM, PIVOT = Vec2(1.75, 2.0), Vec2(3.6, 1.5)  # The axles of the cam and of the hammer.
OUTLET = Box(3, 5, center=(-10, 0))
WOOD, DARK_WOOD, STONE, IRON = "#c08a4e", "#7a5230", "#6f7787", "#39404f"
CLOUD = Sprite("../assets/sprites/cloud.png", 2.6)


class WaterMill(Scene):
    """A stream turns a wheel, whose cam lifts a forge hammer and lets it fall.

    Hold Space to shut the sluice, or hold the wheel with the mouse. How heavy a hammer can this stream lift?
    """

    flow = tunable(0.6, 0.05, 1.5, unit="m²/s")
    hammer_mass = tunable(250.0, 20, 3000, unit="kg")
    bearing_friction = tunable(300.0, 0, 8000, unit="N·m")
    viscosity = tunable(0.0, 0, 1)

    def build(self) -> None:
        world = self.world
        bank = [(-11, -3), (9, -3), (9, 0.6), (0.4, 0.6), (0, 0.3), (-1, 0.1), (-11, -0.5)]
        world.add_body(Polygon(bank), kind="static", color="#4a382f")
        world.add_body(Box(0.3, 3.4), position=(0.5, 2.3), kind="static", color=STONE)
        world.add_body(Polygon([(0.1, 3.9), (7.9, 3.9), (6.6, 5.4), (1.4, 5.4)]), kind="static", color="#a5463a")
        chute = Capsule((-10, 5.3), (-3.3, 5.15), 0.07), Capsule((-10, 5.3), (-10, 6.6), 0.07)
        world.add_body(*chute, kind="static", color=DARK_WOOD)

        parts: list[Shape] = [Circle(RADIUS - 0.65, color="#a8743e"), Circle(0.3, color=IRON)]
        for k in range(BUCKETS):  # Each bucket is a board that stands out from the drum, and a lip that leans back.
            turn = math.tau * k / BUCKETS
            foot, knee, lip = (
                Vec2(r, 0).rotated(turn + a) for r, a in ((RADIUS - 0.7, 0), (RADIUS - 0.25, 0.02), (RADIUS, 0.3))
            )
            parts += [Capsule(foot, knee, 0.035), Capsule(knee, lip, 0.035)]
        self.wheel = world.add_body(*parts, position=WHEEL, mass=1500, angular_drag=0.35, color=DARK_WOOD)
        self.axle = world.add_hinge(None, self.wheel, WHEEL, motor_speed=0)

        pegs = [Capsule((0, 0), Vec2(0.62, 0).rotated(math.tau * k / 3), 0.07) for k in range(3)]
        self.cam = world.add_body(Circle(0.3), *pegs, position=CAM, mass=80, friction=0, color=IRON)
        world.add_hinge(None, self.cam, CAM)
        world.add_gear(self.wheel, self.cam, 1.5)

        beam, self.head = Box(4.3, 0.2, center=(0.7, 0)), Box(0.55, 0.6, center=(2.7, -0.1), color=IRON, density=40)
        self.hammer = world.add_body(beam, self.head, position=PIVOT, friction=0, color=WOOD)
        world.add_hinge(None, self.hammer, PIVOT, limits=(-0.3, 0.8))
        self.anvil = world.add_body(Box(1, 0.5), position=PIVOT + (2.7, -0.65), kind="static", color=STONE)
        self.sparks = world.add_swarm(lifetime=0.6, radius=0.025, color="#ffb347")

        stream = Box(6.5, 0.25, center=(-6.7, 5.42), angle=-0.022)
        self.water = world.add_liquid(stream, velocity=(2, 0), density=1000, cohesion=0.15)
        self.spring = self.water.add_emitter((-9.3, 5.55), 0, velocity=(2, 0))
        self.blows = 0
        self.camera.frame((-7.2, -0.8), (8, 6.8))

    def tune(self) -> None:
        self.hammer.mass, self.axle.max_torque, self.water.viscosity = (
            self.hammer_mass,
            self.bearing_friction,
            self.viscosity,
        )

    def update(self) -> None:
        self.spring.rate = self.flow * (not self.input.held("space"))
        self.water.drain(OUTLET)
        for hit in self.world.events.hits.of(self.hammer, self.anvil):
            if hit.speed > 1:
                self.blows += 1
                self.sound("hit", volume=hit.speed / 4, pitch=1.6)
                self.sparks.emit([hit.point + (0, 0.03)] * 40, velocities=self.rng.normal((0, 2), (2.5, 1.2), (40, 2)))

    def draw(self, canvas: Canvas) -> None:
        canvas.background("#3f7fc4", bottom="#d9eef5")
        for k in range(4):
            canvas.image(
                CLOUD, ((5.3 * k + 0.1 * self.time) % 21 - 10.5, 6.4 - 0.7 * (k % 2)), opacity=0.7, behind=True
            )
        canvas.polygon([(0.6, 0.5), (7.4, 0.5), (7.4, 4), (0.6, 4)], color="#d8c7a5", behind=True)
        for top in (WHEEL, CAM, PIVOT, Vec2(-6.2, 5.2)):
            canvas.polygon(
                [top + (-0.1, 0), top + (0.1, 0), (top.x + 0.3, -0.5), (top.x - 0.3, -0.5)],
                color="#5d4535",
                behind=True,
            )
        for side in (-1, 1):  # The belt from the wheel to the cam.
            across = (CAM - WHEEL).normalized().rotated(side * math.pi / 2)
            canvas.line([WHEEL + across * 0.3, CAM + across * 0.2], color=IRON, width=3)
        for k in range(6):
            spoke = Vec2(1, 0).rotated(self.wheel.angle + math.tau * k / 6)
            canvas.line([WHEEL + spoke * 0.3, WHEEL + spoke * (RADIUS - 0.7)], color=DARK_WOOD, width=5)
        turns = -self.wheel.spin * 60 / math.tau
        canvas.text(f"{turns:z.0f} turns a minute   {self.blows} blows", (16, 12), size=20, screen=True)
