import numpy as np

from sandbox import Body, Box, Canvas, Circle, Polygon, Scene, Sprite, Timer, Vec2, Wind, tunable

ART = "../assets/sprites"
TANKS, HULL = Sprite.sheet(f"{ART}/tanks.png", 3.3, grid=(2, 1), center=(0, 0.4)), Box(3.1, 1.4, radius=0.6)
SUN, CLOUD = Sprite(f"{ART}/sun.png", 17), Sprite(f"{ART}/cloud.png", 12)
NAMES, COLORS, PANEL = ("Red", "Blue"), ("#ff7a70", "#6dbcff"), "#141824d0"
STRATA = {"#7fcf6a": 0.6, "#b9814f": 2.5, "#9c6742": 5.5, "#7d5139": 30}  # The depth of each layer's foot, in m.
FIREBALL = {1.3: (255, 110, 40), 1.0: (255, 200, 70), 0.6: (255, 255, 230)}  # The colour of each size of flame.
X, FAR = np.linspace(-34, 34, 137), np.arange(-90, 90.0)
RIDGES = {"#9cc0dc": 15 - 9 * abs(np.sin(FAR / 11)) + np.sin(FAR / 1.7), "#78a6c4": 6 + 3 * np.sin(FAR / 5 + 1)}
AIR_DRAG, TOP_SPEED = 0.15, 36.0  # The rate at which the air slows a shell, in 1/s, and its top speed, in m/s.


def below(heights: np.ndarray) -> np.ndarray:
    """Return the polygon that fills the view below a curve, which has a height for each x of `FAR`."""
    return np.vstack([(FAR[0], -60), np.column_stack([FAR, heights]), (FAR[-1], -60)])


class Artillery(Scene):
    """Two tanks take turns to shell each other, and blow the island to bits.

    Arrows drive and aim. Hold Space for power, and let go to fire. The key 2 lets a friend play Blue.
    """

    uses_keys = ("2",)
    blast_radius = tunable(3.0, 1, 6, unit="m")
    damage = tunable(60.0, 10, 100)
    strongest_wind = tunable(10.0, 0, 25, unit="m/s")
    preview = tunable(0.9, 0, 1.5, unit="s")
    computer_skill = tunable(0.4, 0, 1)

    def build(self) -> None:
        self.wins, self.humans = self.saved.setdefault("wins", [0, 0]), self.saved.setdefault("humans", [False, False])
        self.rng = self.rng.spawn(self.saved.setdefault("round", 1))[-1]  # Each round has its own island and winds.
        phases = self.rng.uniform(0, 7, 3)
        top = 6 + 7 * np.exp(-((X / 8) ** 2)) + np.sin(X[:, None] / (6, 3.1, 1.4) + phases) @ (1.8, 0.9, 0.2)
        edges = [np.column_stack([X, top - 12 * (X / 34) ** 16 - depth]) for depth in (0, *STRATA.values())]
        layers = [Polygon([*edges[k], *edges[k + 1][::-1]], color=color) for k, color in enumerate(STRATA)]
        self.land = self.world.add_body(*layers, kind="static", friction=3)
        places = [(x, np.interp(x, X, top) + 1.5) for x in (-23, 23)]
        self.tanks = self.world.add_bodies(HULL, places, mass=900, center_of_mass=(0, -0.6), sprite=TANKS)
        self.wind = self.world.add_field(Wind((0, 0), drag=AIR_DRAG))
        self.dirt = self.world.add_swarm(lifetime=1.6, radius=0.17, color="#8a5a3a", restitution=0.3, friction=0.6)
        self.sparks = self.world.add_swarm(lifetime=0.45, radius=0.16, color="#ffd257", drag=3)
        self.health, self.angles, self.last_powers = [100.0, 100.0], [1.0, np.pi - 1], [0.6, 0.6]
        self.shots, self.verdict = 0, ""
        self.trails, self.blast, self.blast_time, self.drift = [list[Vec2](), list[Vec2]()], Vec2(0, 0), -9.0, 0.0
        self.shell: Body | None = None
        self.pause: Timer | None = None
        self.begin_turn(1 - self.saved["round"] % 2)
        self.camera.frame((-35, -3), (35, 36))

    def begin_turn(self, turn: int) -> None:
        self.turn, self.power, self.fuel, self.pause, self.thinking = turn, 0.0, 2.0, None, self.after(0.7)
        self.gust, self.error, self.losses = self.rng.uniform(-1, 1), self.rng.uniform(-30, 30), [0.0, 0.0]

    def muzzle(self, n: int, length: float = 2.1) -> Vec2:
        return self.tanks[n].to_world((0, 0.8)) + Vec2(length, 0).rotated(self.angles[n])

    def update(self) -> None:
        self.wind.velocity = (self.gust * self.strongest_wind, 0)
        self.drift, self.tanks.surface_speed = self.drift + self.wind.velocity.x * self.world.dt, 0
        self.humans[1] ^= self.input.pressed("2")
        if not self.humans[0] and (any(self.input.stick) or self.input.held("space")):
            self.humans[0], self.power = True, 0.0 if self.turn == 0 else self.power
        for n, tank in enumerate(self.tanks):
            if np.cos(tank.angle) < 0.4:  # A tank that has tipped over rights itself.
                tank.spin = -3 * np.sign(np.sin(tank.angle))
            if tank.position.y < -1.5 and tank.enabled:
                self.health[n], tank.enabled, self.pause = 0, False, self.pause or self.after(1)
        if self.shell and (self.world.events.began.of(self.shell) or self.shell.position.y < -0.5):
            self.explode(self.shell)
        elif self.shell:
            self.trails[self.turn].append(self.shell.position)
        elif self.pause is None:
            self.operate(*(self.input.stick, self.input.held("space")) if self.humans[self.turn] else self.autopilot())
        elif self.pause.done and self.verdict:
            self.saved["round"] += 1
            self.restart()
        elif self.pause.done and min(self.health) > 0:
            self.begin_turn(1 - self.turn)
        elif self.pause.done:
            self.turn, self.pause = int(self.health[1] > 0), self.after(3.5)
            self.verdict = f"{NAMES[self.turn]} wins!" if any(self.health) else "A draw"
            self.wins[self.turn] += any(self.health)
            self.sound("win")

    def autopilot(self) -> tuple[Vec2, bool]:
        """Return the computer's stick and trigger. It solves for a flight of 3.6 s through the wind, and then errs."""
        error = self.error * (1 - self.computer_skill) / (1 + self.shots / 4)
        way = self.tanks[1 - self.turn].position + (error, 0) - self.muzzle(self.turn)
        terminal = self.wind.velocity + self.world.gravity / AIR_DRAG
        launch = terminal + (way - terminal * 3.6) * (AIR_DRAG / (1 - np.exp(-AIR_DRAG * 3.6)))
        lift = np.clip(20 * (launch.angle - self.angles[self.turn]), -1, 1) * (1 - 2 * self.turn)
        return Vec2(0, lift), self.thinking.done and self.power < min(launch.length / TOP_SPEED, 1)

    def operate(self, stick: Vec2, is_charging: bool) -> None:
        """Drive and aim the tank whose turn it is. It fires when the trigger is let go, or at full power."""
        n, dt = self.turn, self.world.dt
        self.angles[n] = float(np.clip(self.angles[n] + stick.y * (1 - 2 * n) * 0.8 * dt, 0, np.pi))
        if stick.x and self.fuel > 0:
            self.tanks[n].surface_speed, self.fuel = 3 * stick.x, self.fuel - dt
        if is_charging and self.power < 1:
            self.power = min(self.power + dt / 1.6, 1)
        elif self.power > 0:
            velocity = Vec2(TOP_SPEED * self.power, 0).rotated(self.angles[n])
            self.shell = self.world.add_body(Circle(0.3), position=self.muzzle(n), velocity=velocity, color="#20222c")
            self.sparks.emit([self.muzzle(n)] * 20, velocities=self.rng.normal(velocity * 0.3, 3, (20, 2)))
            self.tanks[n].apply_impulse(velocity * -60)
            self.trails[n], self.last_powers[n], self.shots = [], self.power, self.shots + 1
            self.sound("shoot")

    def explode(self, shell: Body) -> None:
        point = self.blast = shell.position
        shell.remove()
        self.land.carve(Circle(self.blast_radius), position=point)
        self.world.explode(point, 2 * self.blast_radius, speed=8)
        self.dirt.emit(self.rng.normal(point, 0.5, (90, 2)), velocities=self.rng.normal((0, 9), 5, (90, 2)))
        self.sparks.emit([point] * 70, velocities=self.rng.normal(0, 5 * self.blast_radius, (70, 2)))
        self.blast_time, self.shell, self.pause = self.time, None, self.after(1.3)
        self.sound("break", pitch=0.5)
        for n, tank in enumerate(self.tanks):
            nearness = np.clip(1 - ((tank.position - point).length - 1.5) / (1.5 * self.blast_radius), 0, 1)
            self.losses[n] = min(round(self.damage * nearness), self.health[n])
            self.health[n], tank.enabled = self.health[n] - self.losses[n], self.health[n] > self.losses[n]

    def draw(self, canvas: Canvas) -> None:
        canvas.background("#2f74d0", bottom="#e6f8ff")
        canvas.image(SUN, (-17, 23), behind=True)
        for color, heights in RIDGES.items():
            canvas.polygon(below(heights), color=color, behind=True)
        for k in range(7):
            place = ((19 * k + 0.3 * self.drift) % 133 - 66, 25 + 5 * np.sin(2.4 * k))
            canvas.image(CLOUD, place, width=9 + 2 * (k % 3), opacity=0.6, behind=True)
        wind, age = self.wind.velocity, max(self.time - self.blast_time, 0) / 0.45
        for k in range(24):  # Streaks show the wind.
            streak = Vec2((37.7 * k + self.drift * (1 + k % 3 / 3)) % 100 - 50, 9 + k + np.sin(self.time + k) / 2)
            canvas.line([streak, streak - wind * 0.2], color="#ffffff70", radius=0.05, behind=True)
        for n, tank in enumerate(self.tanks):
            for point in self.trails[n][::5]:
                canvas.circle(point, 0.15, color=("#e0403a", "#174aa8")[n], behind=True)
            if tank.enabled:
                canvas.line([self.muzzle(n, 0), self.muzzle(n)], radius=0.2, color="#2b2f40", behind=True)
            if loss := self.losses[n]:
                canvas.text(f"-{loss:.0f}", tank.position + (0, 4 + min(2 * age, 3)), size=28, color="#c81e1e")
        launch = Vec2(TOP_SPEED * (self.power or self.last_powers[self.turn]), 0).rotated(self.angles[self.turn])
        pull, muzzle = self.world.gravity + (wind - launch) * AIR_DRAG, self.muzzle(self.turn)
        for t in np.arange(0, 0 if self.shell or self.pause else self.preview, 0.08):
            canvas.circle(muzzle + launch * t + pull * (t**2 / 2), 0.22, color="#ffd257" if self.power else "#ffffff")
        for size, rgb in FIREBALL.items() if age < 1 else ():
            canvas.circle(self.blast, size * self.blast_radius * age**0.3, color=(*rgb, 255 * (1 - age**2)))
        for k, color in enumerate(("#3f9bd8a0", "#1f62a8e0")):
            canvas.polygon(below(0.22 * np.sin(0.9 * FAR + (2 - 3.5 * k) * self.time) - 0.8 * k), color=color)
        self.draw_hud(canvas)

    def draw_hud(self, canvas: Canvas) -> None:
        def label(text: str, x: float, y: float, size: float, color: str = "#f2efe8") -> None:
            canvas.text(text, (x, y), size=size, color=color, align="center", screen=True)

        def bar(x: float, y: float, length: float, width: float, color: str) -> None:
            canvas.line([(x, y), (x + length, y)], width=width, color=color, screen=True)

        (width, height), middle, wind = canvas.size, canvas.size.x / 2, self.wind.velocity.x
        for n, x in enumerate((38, width - 154)):
            bar(x, 38, 116, 56, PANEL)
            label(f"{NAMES[n] if self.humans[n] else 'Computer'} · {self.wins[n]} won", x + 58, 15, 15, COLORS[n])
            bar(x, 42, 116, 10, "#ffffff30")
            bar(x, 42, 1.16 * self.health[n], 10 * (self.health[n] > 0), COLORS[n])
            bar(x, 55, 116 * self.power * (n == self.turn), 4, "#ffb52e")
            canvas.circle((x + 116 * self.last_powers[n], 55), 3, color="#f2efe8", screen=True)
        bar(middle - 36, 38, 72, 56, PANEL)
        label(f"Wind {abs(wind):.0f} m/s", middle, 17, 15)
        tip, back = middle + 1.6 * wind + 6 * np.sign(wind), -7 * np.sign(wind)
        canvas.line([(2 * middle - tip, 48), (tip, 48)], width=3, color="#ffd75e", screen=True)
        canvas.polygon([(tip - back, 48), (tip + back / 2, 41), (tip + back / 2, 55)], color="#ffd75e", screen=True)
        if self.verdict:
            bar(0, height / 3, width, 76, PANEL)
            label(self.verdict, middle, height / 3 - 27, 46, COLORS[self.turn])
