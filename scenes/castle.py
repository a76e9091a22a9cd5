import numpy as np

from sandbox import Body, Box, Canvas, Capsule, Circle, Scene, Sprite, Timer, Vec2, World, tunable

SLING, REACH, SHOTS = Vec2(-13.0, 3.2), 3.0, 4
ART = "../assets/sprites"
KING = Sprite(f"{ART}/king.png", 0.9, center=(0, 0.11))
SUN, CLOUD, GRASS = Sprite(f"{ART}/sun.png", 13), Sprite(f"{ART}/cloud.png", 7), Sprite(f"{ART}/grass.png", 1.25)
X = np.arange(-80, 80, 0.4)
RIDGES = {  # The outline of each ridge of hills, by its colour.
    "#8a4a6e": 3.6 * abs(np.sin(X / 6.1 + 0.5)) - 1.8 * abs(np.sin(X / 2.6)) + 3.2,
    "#5f3862": np.sin(X / 4.3) + 0.6 * np.sin(X / 1.9) + 2.4,
    "#3d2a50": 0.4 * np.sin(X / 3) + np.arange(len(X)) % 2 * (0.9 + 0.3 * np.sin(5 * X)) + 0.7,
}
MATERIALS = {  # Each material's colour, its density in kg/m², and the total impulse in N·s that breaks it.
    "glass": ((150, 205, 230), 6, 14),
    "wood": ((194, 144, 95), 10, 55),
    "stone": ((139, 152, 176), 24, 200),
}
CASTLES = [  # Each tower has an x position, the materials of its floors from the ground up, and its king's floor.
    [(5, "wood glass", 1), (10, "wood wood glass", 2)],
    [(4, "glass wood", 1), (9, "stone wood wood glass", 3), (14, "stone stone", 0)],
    [(1, "stone stone wood", 2), (6, "wood glass glass", 1), (13, "stone stone wood wood glass", 4)],
]


class Castle(Scene):
    """Topple the kings of three castles with a slingshot.

    Pull back with the mouse and let go, or aim with the arrows and press Space. R starts again.
    """

    uses_mouse = True
    power = tunable(23.0, 12, 40, unit="m/s")
    stone_mass = tunable(12.0, 2, 100, unit="kg")
    toughness = tunable(1.0, 0.2, 5)
    preview = tunable(0.7, 0, 2.5, unit="s")

    def build(self) -> None:
        fork = [Capsule((0, -1.2), (side, 0), 0.1) for side in (-0.45, 0.45)]
        post = Capsule((0, -SLING.y), (0, -1.2), 0.13)
        self.world.add_body(post, *fork, position=SLING, kind="static", color="#c2905f", collides_with=())
        self.world.add_body(
            Box(400, 30, color="#241c33"), position=(0, -15), kind="static", friction=1, rolling_resistance=0.25
        )
        self.pull, self.path = Vec2(-2.0, -1.0), list[Vec2]()
        self.score, self.pending, self.verdict = 0, 0, ""
        self.besiege(0)
        self.flight: Timer | None = None
        self.camera.frame((-17, -2), (17, 14))

    def besiege(self, castle: int) -> None:
        """Clear the field, build one of `CASTLES`, and refill the player's shots."""
        self.world.bodies[self.world.bodies.kind == "dynamic"].remove()
        self.castle, self.shots, self.damage = castle, SHOTS, dict[Body, float]()
        for x, floors, king_floor in CASTLES[castle]:
            self.add_tower(x, floors.split(), king_floor)

    def add_tower(self, x: float, floors: list[str], king_floor: int) -> None:
        for floor, material in enumerate(floors):
            color, density, _ = MATERIALS[material]
            for shape, place in ((Box(0.4, 2), (-1, 1)), (Box(0.4, 2), (1, 1)), (Box(3, 0.4), (0, 2.2))):
                position = Vec2(x, 2.4 * floor) + place
                self.damage[
                    self.world.add_body(shape, position=position, density=density, color=color, tag=material)
                ] = 0
        height = 2.4 * king_floor + 0.45
        self.world.add_body(Circle(0.45), position=(x, height), mass=4, color="#79b8a0", sprite=KING, tag="king")

    def tune(self) -> None:
        self.is_stale = True  # The preview of the shot has to be computed again.

    def launch(self, world: World) -> Body:
        velocity = self.pull * (-self.power / REACH)
        return world.add_body(Circle(0.35), position=SLING, velocity=velocity, mass=self.stone_mass, color="#e0876a")

    def update(self) -> None:
        self.take_blows()
        if self.verdict:
            if self.input.pressed("space") or self.input.pressed("mouse"):
                self.restart()
        elif self.flight is None:
            self.aim()
        elif self.flight.done or not self.world.bodies.awake.any():
            self.settle()

    def aim(self) -> None:
        pull = self.input.cursor - SLING if self.input.held("mouse") else self.pull - self.input.stick * 0.03
        if (pull - self.pull).length > 1e-6:
            self.pull, self.is_stale = pull * (REACH / max(pull.length, REACH)), True
        if self.input.pressed("space") or (self.input.released("mouse") and self.pull.length > 0.5):
            self.launch(self.world)
            self.shots, self.flight, self.path = self.shots - 1, self.after(6), []
            self.sound("shoot")
        elif self.is_stale and self.every(0.03):  # Preview the shot by playing it in a copy of the world.
            future = self.world.fork()
            stone, self.path, self.is_stale = self.launch(future), [], False
            while future.time < self.time + self.preview and not future.events.hits.of(stone):
                future.step()
                self.path.append(stone.position)

    def take_blows(self) -> None:
        """Damage the blocks and kings that were hit in the last step, and shatter any that break."""
        for hit in self.world.events.hits:
            for body in (hit.a, hit.b):
                if body.alive and body.tag == "king" and hit.impulse > 14 * self.toughness:
                    self.smash(body, hit.point, 1000)
                elif body.alive and body in self.damage and hit.speed > 2:
                    color, _, strength = MATERIALS[str(body.tag)]
                    self.damage[body] += hit.impulse / (strength * self.toughness)
                    body.color = [part * (1 - 0.5 * min(self.damage[body], 1)) for part in color]
                    self.sound("hit", volume=hit.impulse / 80, pitch=self.rng.uniform(0.8, 1.3))
                    if self.damage[body] >= 1:
                        self.smash(body, hit.point, 50)

    def smash(self, body: Body, point: Vec2, worth: int) -> None:
        self.damage.pop(body, None)
        body.shatter(6, point=point).tag = "rubble"
        self.pending += worth
        self.sound("break", pitch=self.rng.uniform(0.8, 1.3))

    def settle(self) -> None:
        """Score the finished shot, clear away the rubble, and check whether the castle has fallen."""
        self.score, self.pending, self.flight, self.is_stale = self.score + self.pending, 0, None, True
        bodies = self.world.bodies
        bodies[(bodies.tag == "rubble") | (abs(bodies.positions[:, 0]) > 40)].remove()
        if "king" not in bodies.tag:
            self.score += 2000 * self.shots
            self.sound("win")
            if self.castle + 1 < len(CASTLES):
                self.besiege(self.castle + 1)
            else:
                self.verdict = "Every castle has fallen"
        elif self.shots == 0:
            self.verdict = "Out of stones"
            self.sound("lose")

    def draw(self, canvas: Canvas) -> None:
        canvas.background("#1f1b4d", bottom="#ff8f5c")
        canvas.image(SUN, (-3.2, 2.7), behind=True)
        for k in range(8):
            place = ((11 * k + 0.2 * self.time) % 88 - 47, 11 + 2 * np.sin(2.4 * k))
            canvas.image(CLOUD, place, width=5 + k % 3, opacity=0.14, behind=True)
        for color, heights in RIDGES.items():
            canvas.polygon(np.vstack([(X[0], 0), np.column_stack([X, heights]), (X[-1], 0)]), color=color, behind=True)
        for k in range(-32, 33):
            canvas.image(GRASS, (GRASS.width * k, 0))
        is_loaded = self.flight is None and not self.verdict
        pouch = SLING + (self.pull if is_loaded else (0, -0.3))
        canvas.line([SLING - (0.45, 0), pouch, SLING + (0.45, 0)], color="#cdb590", width=3)
        if is_loaded:
            canvas.circle(pouch, 0.35, color="#e0876a")
        for point in self.path[2::3]:
            canvas.circle(point, 0.12, color="#241c3390")
            canvas.circle(point, 0.07)
        for spare in range(self.shots):
            canvas.circle((26 + 24 * spare, 56), 9, color="#e0876a", screen=True)
        canvas.text(f"{self.score:,}" + f"  + {self.pending:,}" * bool(self.pending), (16, 12), size=24, screen=True)
        canvas.text(f"Castle {self.castle + 1} of {len(CASTLES)}", (canvas.size.x - 16, 12), align="right", screen=True)
        if self.verdict:
            canvas.text(self.verdict, (canvas.size.x / 2, 50), size=36, align="center", screen=True)
            canvas.text("Space plays again", (canvas.size.x / 2, 100), align="center", screen=True)
