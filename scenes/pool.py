import numpy as np

from sandbox import Body, Canvas, Circle, Polygon, Scene, Sprite, Vec2, World, tunable

ART = "../assets/sprites"
RADIUS, X, Y = 0.0254, 0.915, 0.457  # The ball's radius, and half the length and width of a seven-foot table, in m.
SPOT, TEAMS, COLORS, PANEL = Vec2(-0.55, 0.0), ("Red", "Yellow"), ("#ff7a70", "#ffd75e"), "#0b0d14d8"
BALLS = Sprite.sheet(f"{ART}/pool_balls.png", 2.5 * RADIUS, grid=(4, 1))
SPRITES = dict(zip((*TEAMS, "Black", "White"), BALLS, strict=True))
TABLE, CUE = Sprite(f"{ART}/pool_table.png", 2.1), Sprite(f"{ART}/cue.png", 1.2, center=(-0.6, 0))
POCKETS = [Vec2(x * (X + 0.012), y * (Y + (0.012 if x else 0.04))) for x in (-1, 0, 1) for y in (-1, 1)]
LONG_CUSHION = np.array([(0.075, Y), (X - 0.08, Y), (X - 0.036, Y + 0.04), (0.056, Y + 0.04)])
SHORT_CUSHION = np.array([(X, 0.08 - Y), (X, Y - 0.08), (X + 0.04, Y - 0.036), (X + 0.04, 0.036 - Y)])
RACK = "R YR RBY YRYR RYYRY"  # The rows of the triangle, by the first letter of each ball's colour.


def sink(world: World) -> list[Body]:
    """Take the balls that have just fallen into a pocket off the table, and return them. Their `data` is the time."""
    fallen = [touch.b for touch in world.events.began.of("pocket") if touch.b.tag in SPRITES]
    for ball in fallen:
        ball.enabled, ball.data = False, world.time
    return fallen


class Pool(Scene):
    """Pot your seven balls, and then the black, on a table of true size.

    Point, pull back and let go, or use the arrows and Space. The key 2 lets a friend play Yellow.
    """

    uses_keys = ("mouse", "2")
    cloth_friction = tunable(0.02, 0.01, 0.1)
    bounciness = tunable(0.94, 0.5, 1)
    hardest_shot = tunable(8.0, 2, 12, unit="m/s")
    preview = tunable(0.8, 0, 3, unit="s")
    computer_skill = tunable(0.7, 0, 1)

    def build(self) -> None:
        self.world.gravity = (0, 0)
        cushions = [LONG_CUSHION * (x, y) for x in (-1, 1) for y in (-1, 1)] + [SHORT_CUSHION, -SHORT_CUSHION]
        self.world.add_body(*map(Polygon, cushions), kind="static", friction=0, color="#17805a")
        self.world.add_bodies(Circle(0.034), POCKETS, kind="static", sensor=True, color="#00000000", tag="pocket")
        names, places, tags = {name[0]: name for name in SPRITES}, [SPOT], ["White"]
        for row, letters in enumerate(RACK.split()):
            places += [Vec2(0.4 + 3**0.5 * RADIUS * row, RADIUS * (2 * k - row)) for k in range(row + 1)]
            tags += [names[letter] for letter in letters]
        self.balls = self.world.add_bodies(Circle(RADIUS), places, mass=0.14, friction=0, drag=0.45, tag=tags)
        self.balls.sprite, self.white = [SPRITES[tag] for tag in tags], self.balls[0]
        self.wins, self.humans = self.saved.setdefault("wins", [0, 0]), self.saved.setdefault("humans", [True, False])
        self.turn, self.message, self.is_over, self.is_rolling = 1, "Yellow breaks", False, False
        self.angle, self.power, self.swing, self.cursor = 0.002 * (1 + sum(self.wins) % 7), 1.0, 0.0, self.input.cursor
        self.plan, self.thinking, self.paths = (self.angle, self.power), self.after(0.8), dict[Body, list[Vec2]]()
        self.potted, self.tee, self.stroke = list[str | None](), SPOT, self.after(0)
        self.grip: Vec2 | None = None
        self.camera.frame((-1.08, -0.62), (1.08, 0.78))

    def tune(self) -> None:
        self.balls.ground_friction, self.balls.restitution = self.cloth_friction, self.bounciness
        self.previewed: tuple[float, float] | None = None

    def left(self, tag: str) -> list[Body]:
        return list(self.balls[self.balls.enabled & (self.balls.tag == tag)])

    def update(self) -> None:
        self.humans[1] ^= self.input.pressed("2")
        for hit in self.world.events.hits:
            self.sound("hit", volume=min(hit.speed / 2, 1), pitch=2.5 if hit.a.tag and hit.b.tag else 0.8)
        for ball in sink(self.world):
            self.potted.append(ball.tag)
            self.sound("lose" if ball == self.white else "coin", volume=0.6)
        if self.is_over and (self.input.pressed("space") or self.input.pressed("mouse")):
            self.restart()
        elif self.is_rolling:
            if not (self.is_over or self.balls[self.balls.enabled].velocities.any()):
                self.judge()
        elif self.aim() if self.humans[self.turn] else self.follow_plan():
            self.strike(self.white)
            self.is_rolling, self.potted, self.paths, self.previewed, self.grip = True, [], {}, None, None
            self.tee, self.stroke = self.white.position, self.after(0.4)
            self.sound("hit", volume=self.power, pitch=1.6)
        elif self.humans[self.turn] and self.previewed != (self.angle, self.power) and self.every(0.05):
            self.look_ahead()

    def strike(self, white: Body) -> None:
        white.velocity = Vec2(self.hardest_shot * self.power**2, 0).rotated(self.angle)

    def aim(self) -> bool:
        """Move the cue with the mouse or the keys, and return True if the player shoots."""
        cursor, stick = self.input.cursor, self.input.stick
        if self.grip is None and cursor != self.cursor:
            self.angle = (cursor - self.white.position).angle
        elif self.grip is not None and (pull := (cursor - self.grip).length) > 0.02:
            self.power = 2.5 * pull
        self.grip = cursor if self.input.pressed("mouse") else self.grip
        self.swing = min(1.08 * self.swing, 0.04) if stick.x else 0.001  # A tap is fine, and a held key speeds up.
        self.cursor, self.angle = cursor, self.angle - self.swing * stick.x
        self.power = min(max(self.power + 0.01 * stick.y, 0.1), 1)
        return self.input.pressed("space") or (self.grip is not None and not self.input.held("mouse"))

    def follow_plan(self) -> bool:
        """Swing the computer's cue towards its plan, and return True when it shoots."""
        self.angle += 0.2 * Vec2(1, 0).rotated(self.plan[0] - self.angle).angle
        self.power += 0.1 * (self.plan[1] - self.power)
        return self.thinking.done

    def best_shot(self) -> tuple[float, float]:
        """Return the angle and the power of the straightest short pot that nothing blocks."""
        shots = []
        for ball in self.left(TEAMS[self.turn]) or self.left("Black"):
            for pocket in POCKETS:
                run = pocket * 0.98 - ball.position
                approach = ball.position - run.normalized() * 2 * RADIUS - self.white.position
                cut, distance = run.normalized().dot(approach.normalized()), run.length + approach.length
                ways, others = ((self.white.position, approach), (ball.position, run * 0.9)), [self.white, ball]
                blocks = [self.world.shapecast(Circle(RADIUS), a, a + way, ignore=others) for a, way in ways]
                power = ((0.5 + 0.9 * distance) / max(cut, 0.3) / self.hardest_shot) ** 0.5
                shots.append((cut - 0.2 * distance - sum(map(bool, blocks)) - 2 * (cut < 0.2), approach.angle, power))
        _, angle, power = max(shots, default=(0, 0.0, 0.5))  # The user may have deleted every ball to aim at.
        return angle + self.rng.normal(0, 0.001 + 0.025 * (1 - self.computer_skill)), min(power, 1)

    def look_ahead(self) -> None:
        """Play the shot in a fork of the world, and keep the paths of the white and of the first ball that it hits."""
        future, self.previewed = self.world.fork(), (self.angle, self.power)
        self.paths, end = {self.white: [self.white.position]}, self.time + self.preview
        self.strike(future[self.white])
        while future.time < end:
            future.step()
            if hits := future.events.hits:  # A path bends only at a hit.
                for hit in hits.of("White") if len(self.paths) == 1 else ():
                    self.paths |= {ball: [ball.position] for ball in self.balls if future[ball] == hit.b}
                for ball, path in self.paths.items():
                    path += [hit.point - hit.normal * RADIUS for hit in hits.of(future[ball])]
            sink(future)
        self.paths = {ball: [*path, future[ball].position] for ball, path in self.paths.items()}

    def judge(self) -> None:
        """Apply the rules once the balls have stopped. After the break, potting your own colour earns another shot."""
        team, is_foul = TEAMS[self.turn], "White" in self.potted
        if "Black" in self.potted:
            self.turn ^= is_foul or bool(self.left(team))
            self.wins[self.turn] += 1
            self.message, self.is_over = f"{TEAMS[self.turn]} wins!", True
            self.sound("win" if self.humans[self.turn] else "lose")
            return
        if is_foul:
            spots = (SPOT + (0.06 * k, 0) for k in range(24))
            self.white.position = next(spot for spot in spots if not self.world.at(spot, reach=RADIUS))
            self.white.velocity, self.white.enabled = (0, 0), True
        self.turn ^= is_foul or team not in self.potted or self.message.endswith("breaks")
        self.message = "Foul! " * is_foul + TEAMS[self.turn] + (" again" if TEAMS[self.turn] == team else " to play")
        self.is_rolling, self.plan, self.thinking, self.power = False, self.best_shot(), self.after(1.1), 0.5
        ways = [ball.position - self.white.position for ball in self.left(TEAMS[self.turn]) or self.left("Black")]
        self.angle = min(ways, key=lambda way: way.length, default=Vec2(1, 0)).angle

    def draw(self, canvas: Canvas) -> None:
        canvas.background("#141626", bottom="#35233a")
        canvas.image(TABLE, (0, 0), behind=True)
        for ball in self.balls[~self.balls.enabled]:
            pocket, rest = min(POCKETS, key=lambda p: (p - ball.position).length), 0.001 ** (self.time - ball.data)
            canvas.image(SPRITES[str(ball.tag)], pocket + (ball.position - pocket) * rest**2, opacity=min(rest, 1))
        for ball, path in self.paths.items():
            canvas.line(path, color="#ffffff90" if ball == self.white else "#ffe9a8c0", radius=0.002, behind=True)
            canvas.image(SPRITES[str(ball.tag)], path[-1], opacity=0.35, behind=True)
        tip = self.tee if self.is_rolling else self.white.position - Vec2(0.03 + self.power / 7, 0).rotated(self.angle)
        canvas.image(CUE, tip, angle=self.angle, opacity=min(4 * self.stroke.left, 1) if self.is_rolling else 1)
        width, height = canvas.size
        for n, x in enumerate((98, width - 98)):
            for thickness, color in ((56, COLORS[n] if n == self.turn else "#34384f"), (52, "#1b1d2e")):
                canvas.line([(x - 62, 36), (x + 62, 36)], width=thickness, color=color, screen=True)
            name = f"{TEAMS[n] if self.humans[n] else 'Computer'} · {self.wins[n]} won"
            canvas.text(name, (x, 15), size=15, color=COLORS[n], align="center", screen=True)
            for k, ball in enumerate(balls := self.left(TEAMS[n]) or self.left("Black")):
                canvas.image(SPRITES[str(ball.tag)], (x + 9.5 * (2 * k + 1 - len(balls)), 46), width=20, screen=True)
        if self.is_over:
            canvas.line([(0, height / 2), (width, height / 2)], width=110, color=PANEL, screen=True)
            canvas.text("Space racks up again", (width / 2, height / 2 + 20), align="center", screen=True)
        for length, color in ((100, "#ffffff30"), (100 * self.power, COLORS[self.turn])):
            canvas.line([(width / 2 - 50, 50), (width / 2 - 50 + length, 50)], width=6, color=color, screen=True)
        y, size = (height / 2 - 42, 46) if self.is_over else (18, 16)
        canvas.text(self.message, (width / 2, y), size=size, color=COLORS[self.turn], align="center", screen=True)
