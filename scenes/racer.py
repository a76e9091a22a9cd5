from dataclasses import dataclass, field

import numpy as np

from sandbox import Body, Box, Canvas, Chain, Circle, Scene, Sprite, Timer, Vec2, tunable

ART = "../assets/sprites"
CARS, TREES = Sprite.sheet(f"{ART}/racers.png", 4.8, grid=(2, 1)), Sprite.sheet(f"{ART}/trees.png", 9, grid=(3, 1))
CONE, STAND = Sprite(f"{ART}/cone.png", 1.4), Sprite(f"{ART}/grandstand.png", 36)
NAMES, COLORS, PANEL = ("Red", "Blue"), ("#ff7a70", "#6dbcff"), "#141824d0"
ROAD, FENCE = 6.0, 9.0  # The distances from the middle of the road to its edge and to the fence, in m.
CORNERS = [(-22, -36), (22, -36), (70, -36), (76, 4), (62, 42), (26, 38), (20, -4), (-22, -4), (-26, 40), (-72, 36)]
LINE = np.array([*CORNERS, (-66, -36)], float)  # The middle of the road.
for _ in range(4):  # Each pass of Chaikin's algorithm cuts off every corner.
    LINE = np.stack([0.75 * LINE + 0.25 * np.roll(LINE, shift, axis=0) for shift in (1, -1)], axis=1).reshape(-1, 2)
LINE = np.roll(LINE, -8, axis=0)
AHEAD = [Vec2(*step).normalized() for step in np.roll(LINE, -1, axis=0) - np.roll(LINE, 1, axis=0)]
LEFT, LOOP = np.array([(-y, x) for x, y in AHEAD]), [*range(len(LINE)), 0]


def clamp(value: float, most: float) -> float:
    return min(max(value, -most), most)


@dataclass
class Car:
    body: Body
    is_human: bool
    progress: int = -3  # The number of points of `LINE` that the car has passed.
    lap: int = 0
    lap_start: float = 0.0
    turbo: float = 0.0  # The seconds of boost that drifting has earned.
    is_drifting: bool = False
    skids: list[list[Vec2]] = field(default_factory=list)


class Racer(Scene):
    """Race two cars that drift. A drift earns a boost.

    Red drives with WASD, and Blue with the arrows. The computer drives each car until you do.
    """

    laps = tunable(3, 1, 9)
    engine = tunable(26.0, 10, 40, unit="m/s²")
    grip = tunable(25.0, 8, 60, unit="m/s²")
    steering = tunable(2.4, 1, 4, unit="rad/s")
    computer_skill = tunable(0.8, 0.4, 1)

    def build(self) -> None:
        self.world.gravity = (0, 0)
        fences = [Chain(LINE + side * LEFT, loop=True) for side in (-FENCE, FENCE)]
        self.world.add_body(*fences, kind="static", friction=0, restitution=0.3, color="#e8ecf2")
        bends = [(k, AHEAD[k - 1].cross(AHEAD[k])) for k in range(0, len(LINE), 3)]
        cones = [LINE[k] + LEFT[k] * np.sign(bend) * (ROAD + 1.2) for k, bend in bends if abs(bend) > 0.06]
        self.world.add_bodies(Circle(0.5), cones, mass=8, ground_friction=1.5, restitution=0.4, sprite=CONE)
        self.cars = []
        for n, is_human in enumerate(self.saved.setdefault("humans", [False, False])):
            place = LINE[-2] + LEFT[-2] * (2.5 - 5 * n)
            body = self.world.add_body(Box(4.2, 2, radius=0.6), position=place, mass=900, friction=0.1, sprite=CARS[n])
            self.cars.append(Car(body, is_human))
        spots = self.rng.uniform((-110, -70), (110, 70), (260, 2))
        is_clear = np.linalg.norm(spots[:, None] - LINE, axis=2).min(axis=1) > FENCE + 4.5
        for k, spot in enumerate(spots[is_clear & (np.hypot(*(spots - (0, -50)).T) > 24)]):
            self.world.add_body(position=spot, kind="static", sprite=TREES[k % 5 % 3])
        self.world.add_body(position=(0, -50.5), kind="static", sprite=STAND)
        self.smoke = self.world.add_swarm(lifetime=0.45, radius=0.5, drag=4, color="#ffffff1c")
        self.flames = self.world.add_swarm(lifetime=0.12, radius=0.3, color="#ffb52ed0")
        self.countdown, self.winner, self.wins = self.after(1.8), 0, self.saved.setdefault("wins", [0, 0])
        self.podium: Timer | None = None
        self.camera.frame((-36, -22), (36, 22))

    def update(self) -> None:
        if self.countdown.rings or (not self.countdown.done and self.every(0.6)):
            self.sound("coin", volume=0.5, pitch=1 if self.countdown.done else 0.5)
        for n, car in enumerate(self.cars):
            player = self.input.player(n)
            stick = Vec2(player.stick.x, 1 if player.held("space") else player.stick.y)
            car.is_human = self.saved["humans"][n] = car.is_human or any(stick)
            if self.countdown.done:
                self.drive(car, stick if car.is_human and not self.podium else self.autopilot(n))
                self.count_laps(n)
        for hit in self.world.events.hits:
            self.sound("hit", volume=min(hit.impulse / 8000 + 0.1, 1), pitch=self.rng.uniform(0.8, 1.3))
        red, blue = (car.body for car in self.cars)
        self.camera.follow([red, blue], offset=(red.velocity + blue.velocity) * 0.15)
        if self.podium and self.podium.done:
            self.restart()

    def autopilot(self, n: int) -> Vec2:
        """Return the stick that steers car `n` at the road ahead. The computer eases off while it leads."""
        car, rival = self.cars[n], self.cars[1 - n]
        k = (car.progress + 8) % len(LINE)
        goal = LINE[k] + LEFT[k] * 2 * np.sin(self.time / 2 + 3 * n) - car.body.velocity * 0.22
        throttle = self.computer_skill * (1 + clamp(0.02 * (rival.progress - car.progress), 0.45))
        return Vec2(clamp(-2.5 * car.body.to_local(goal).angle, 1), min(throttle, 1))

    def drive(self, car: Car, stick: Vec2) -> None:
        """Push and turn a car. Its tyres resist a sideways slide only up to `grip`, and beyond that it drifts."""
        body, (speed, slide) = car.body, car.body.velocity.rotated(-car.body.angle)
        is_on_grass = np.linalg.norm(LINE - body.position, axis=1).min() > ROAD + 0.7
        body.drag, body.ground_friction = (1.4, 0.3) if is_on_grass else (0.7, 0.15)
        turn = -stick.x * self.steering * clamp(speed / 8 + 0.4 * stick.y, 1)
        body.spin += (turn - body.spin) * min(9 * self.world.dt, 1)
        was_drifting, car.is_drifting = car.is_drifting, abs(slide) > 5
        is_boosting = car.turbo > 0 and not car.is_drifting
        car.turbo = min(max(car.turbo + self.world.dt * (0.6 if car.is_drifting else -1), 0), 1)
        push = Vec2(self.engine * stick.y * (1 + 0.8 * is_boosting), clamp(-5 * slide, self.grip))
        body.apply_force(push.rotated(body.angle) * body.mass)
        if car.is_drifting:
            car.skids = car.skids if was_drifting else [*car.skids[-14:], [], []]
            for skid, side in zip(car.skids[-2:], (-0.85, 0.85), strict=True):
                skid[:] = [*skid[-150:], body.to_world((-1.3, side))]
                self.smoke.emit([skid[-1]], velocities=self.rng.normal(0, 3, (1, 2)))
        elif is_boosting and stick.y > 0:
            exhaust = self.rng.normal(body.velocity * 0.5, 2, (4, 2))
            self.flames.emit(self.rng.normal(body.to_world((-2.2, 0)), 0.15, (4, 2)), velocities=exhaust)
            if was_drifting and car.turbo > 0.3:
                self.sound("jump", volume=0.3, pitch=0.6)

    def count_laps(self, n: int) -> None:
        car = self.cars[n]
        while AHEAD[k := car.progress % len(LINE)].dot(car.body.position - LINE[k]) < 0:
            car.progress -= 1
        while AHEAD[k := (car.progress + 1) % len(LINE)].dot(car.body.position - LINE[k]) > 0:
            car.progress += 1
        if car.progress < 0 and car.lap == 0:
            car.lap_start = self.time
        elif car.progress >= (car.lap + 1) * len(LINE) and not self.podium:
            lap_time, car.lap_start, car.lap = self.time - car.lap_start, self.time, car.lap + 1
            self.saved["best"] = min(self.saved.get("best", (lap_time, n)), (lap_time, n))
            self.sound("win" if car.lap >= self.laps else "coin")
            if car.lap >= self.laps:
                self.winner, self.podium = n, self.after(4)
                self.wins[n] += 1

    def draw(self, canvas: Canvas) -> None:
        canvas.background("#58a55c")
        for reach, color in ((FENCE, "#7dbb66"), (ROAD, "#4b5162")):
            edges = [(LINE + side * LEFT)[LOOP] for side in (-reach, reach)]
            canvas.polygon(np.vstack([edges[0], edges[1][::-1]]), color=color, behind=True)
        for kerb in edges:
            canvas.line(kerb, radius=0.4, color="#f2efe8", behind=True)
            for k in range(0, len(LINE), 2):
                canvas.line(kerb[k : k + 2], radius=0.42, color="#e0504a", behind=True)
        for x, y in [(row % 2, row - 6) for row in range(12)]:
            canvas.polygon(LINE[0] + (x, y) + [(0, 0), (1, 0), (1, 1), (0, 1)], color="#f2efe8", behind=True)
        for skid in self.cars[0].skids + self.cars[1].skids:
            canvas.line(skid, radius=0.2, color="#10121880", behind=True)
        self.draw_hud(canvas)

    def draw_hud(self, canvas: Canvas) -> None:
        def label(text: str, x: float, y: float, size: float, color: str = "#f2efe8") -> None:
            canvas.text(text, (x, y), size=size, color=color, align="center", screen=True)

        width, height = canvas.size
        outline = (width - 68, height - 46) + LINE[LOOP] * (0.7, -0.7)
        canvas.line(outline, width=7, color=PANEL, screen=True)
        for n, (car, x) in enumerate(zip(self.cars, (94, width - 94), strict=True)):
            canvas.circle(outline[car.progress % len(LINE)], 6 - 2 * n, color=COLORS[n], screen=True)
            canvas.line([(x - 52, 42), (x + 52, 42)], width=64, color=PANEL, screen=True)
            label(f"Lap {min(car.lap + 1, self.laps)}/{self.laps}", x, 14, 22, COLORS[n])
            label(f"{NAMES[n] if car.is_human else 'Computer'} · {self.wins[n]} won", x, 41, 13)
            for length, color in ((100, "#ffffff30"), (100 * car.turbo, "#ffb52e")):
                canvas.line([(x - 50, 64), (x - 50 + length, 64)], width=5, color=color, screen=True)
        canvas.line([(width / 2 - 36, 36), (width / 2 + 36, 36)], width=52, color=PANEL, screen=True)
        timed = max(self.cars, key=lambda car: (car.is_human, car.progress))
        label(f"{(self.time - timed.lap_start) * self.countdown.done:.1f}", width / 2, 13, 22)
        best, holder = self.saved.get("best", (0, 0))
        label(f"Best {best:.2f}" if best else "No best lap", width / 2, 41, 13, COLORS[holder] if best else "#a0a6b8")
        if self.podium:
            canvas.line([(0, height / 3), (width, height / 3)], width=76, color=PANEL, screen=True)
            label(f"{NAMES[self.winner]} wins!", width / 2, height / 3 - 27, 46, COLORS[self.winner])
        elif self.time < 2.5:
            canvas.line([(width / 2 - 48, 110), (width / 2 + 48, 110)], width=54, color=PANEL, screen=True)
            for k in range(3):
                color = "#5df08a" if self.countdown.done else "#ff5148" if self.time > 0.6 * k else "#4a3038"
                canvas.circle((width / 2 + 48 * (k - 1), 110), 19, color=color, screen=True)
