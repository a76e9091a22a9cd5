import math

from sandbox import Box, Canvas, Circle, Scene, Vec2, Water, tunable

SPAN = 6.0
FRONT, BACK, WHEEL = Vec2(0.5, 4.9), Vec2(5.2, 7.6), 0.35  # The centres of the two pulleys, and their radius.
ROCK, WALL, WOOD, IRON = "#343d4e", "#232a38", "#b9855a", "#8b98b0"


class Drawbridge(Scene):
    """Pull the rope, and the bridge swings up.

    Drag the weight down or lift it, or use Down and Up. Space rolls a barrel. Cut the rope with K.
    """

    bridge_mass = tunable(100.0, 20, 1000, unit="kg")
    counterweight = tunable(55.0, 5, 500, unit="kg")
    pull = tunable(1100.0, 0, 5000, unit="N")
    hinge_friction = tunable(150.0, 0, 2000, unit="N·m")
    rope_strength = tunable(60_000.0, 1000, 200_000, unit="N")

    def build(self) -> None:
        world = self.world
        banks = Box(30, 4, center=(-SPAN - 15.1, -2)), Box(30, 4, center=(15.2, -2)), Box(70, 9, center=(0, -7.3))
        world.add_body(*banks, kind="static", color=ROCK)
        world.add_field(Water(-0.9, density=60), region=Box(SPAN + 0.3, 2.2, center=(0.05 - SPAN / 2, -1.7)))
        self.add_tower(0.2, 1.8, 5.6)
        self.add_tower(2, 2.2, 4)
        self.add_tower(4.2, 3, 8.4)

        self.bridge = world.add_body(Box(SPAN, 0.24), position=(-SPAN / 2, -0.12), color=WOOD)
        self.hinge = world.add_hinge(None, self.bridge, (0, -0.12), limits=(-1.45, 0))
        self.weight = world.add_body(Box(0.7, 0.9), position=BACK + (WHEEL + 0.05, -1.4), drag=0.8, color="#e6bc6d")
        for center in (FRONT, BACK):
            world.add_hinge(None, world.add_body(Circle(WHEEL), position=center, mass=4, color=IRON), center)
        over_front = [FRONT + Vec2(WHEEL + 0.05, 0).rotated(turn) for turn in (2.4, 2.2, 2.09)]
        over_back = [BACK + Vec2(WHEEL + 0.05, 0).rotated(2.09 * (1 - k / 8)) for k in range(9)]
        route = [(-4, 0), *over_front, *over_back, self.weight.position + (0, 0.45)]
        self.rope = world.add_rope(route, radius=0.05, mass=4, drag=1, start=self.bridge, end=self.weight)
        self.rope.collides_with = {"default"}  # Barrels are on another layer, so they roll past the rope.
        self.roll_barrel()
        self.camera.frame((-10.5, -3.6), (8.5, 9.4))

    def add_tower(self, left: float, width: float, height: float) -> None:
        """Add a tower as decoration. Nothing collides with it."""
        teeth = [
            Box(0.36, 0.4, center=(0.18 + k * (width - 0.36) / round(width), height + 0.2))
            for k in range(round(width) + 1)
        ]
        wall = Box(width, height, center=(width / 2, height / 2))
        self.world.add_body(wall, *teeth, position=(left, 0), kind="static", color=WALL, collides_with=())

    def roll_barrel(self) -> None:
        barrel = Circle(0.45, rolling_resistance=0.01)
        self.world.add_body(
            barrel, position=(-10, 0.45), velocity=(5, 0), spin=-11, mass=18, layer="barrel", color="#e0876a"
        )

    def tune(self) -> None:
        self.bridge.mass, self.weight.mass = self.bridge_mass, self.counterweight
        self.hinge.max_torque = self.hinge_friction
        self.rope.break_force = self.rope_strength

    def update(self) -> None:
        is_shown_how = 1.5 < self.time < 3
        self.weight.apply_force((0, self.pull * (self.input.held("up") - (self.input.held("down") or is_shown_how))))
        if self.input.pressed("space"):
            self.roll_barrel()
        if self.every(1):
            barrels = self.world.bodies[self.world.bodies.layer == "barrel"]
            barrels[abs(barrels.positions[:, 0]) > 25].remove()
        self.plot("Bridge angle, °", -math.degrees(self.hinge.angle))
        self.plot("Rope tension, N", self.rope.tension)

    def draw(self, canvas: Canvas) -> None:
        canvas.text("pull", self.weight.position + (1.05, 0), color="#e6bc6d", size=14)
