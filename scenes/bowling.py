import math

import numpy as np

from sandbox import Canvas, Capsule, Cuboid, Cylinder, Plane, Scene3D, Sphere, Vec3, tunable

LANE, OILED, HALF, RADIUS = 18.29, 12.0, 0.527, 0.108  # These are the true sizes, in metres. The lane runs along -z.
SPOTS = np.array([(0.305 * (k - row / 2), 0, -LANE - 0.264 * row) for row in range(4) for k in range(row + 1)])
PIN = (
    Cylinder(0.031, 0.06, center=(0, 0.03, 0)),
    Capsule((0, 0.08, 0), (0, 0.14, 0), 0.058),
    Sphere(0.04, center=(0, 0.185, 0)),
    Capsule((0, 0.22, 0), (0, 0.32, 0), 0.024),
    Capsule((0, 0.325, 0), (0, 0.349, 0), 0.031),
    Cylinder(0.0255, 0.026, center=(0, 0.265, 0), color="#d8404a"),
)
GOLD, PANEL = "#e6bc6d", "#0b0d14c8"


def frames_of(rolls: list[int]) -> list[tuple[list[int], int | None]]:
    """Split a game's rolls into frames. Each has its own rolls, and the running score once its bonus is known."""
    frames: list[tuple[list[int], int | None]] = []
    first = total = 0
    while first < len(rolls) and len(frames) < 10:
        needed = 3 if rolls[first] == 10 or sum(rolls[first : first + 2]) == 10 else 2
        count = needed if len(frames) == 9 else 1 if rolls[first] == 10 else 2
        total += sum(rolls[first : first + needed])
        frames.append((rolls[first : first + count], total if first + needed <= len(rolls) else None))
        first += count
    return frames


def marks_of(rolls: list[int]) -> list[str]:
    """Return the marks of one frame's rolls: X for a strike, / for a spare and - for a miss."""
    marks, standing, is_first = [], 10, True
    for pins in rolls:
        marks.append(("X" if is_first else "/") if pins == standing else str(pins or "-"))
        standing, is_first = (standing - pins, False) if is_first and pins < 10 else (10, True)
    return marks


class Bowling(Scene3D):
    """Ten frames of bowling, with a ball that hooks as it leaves the oil.

    Left and right step sideways, up and down set the hook, and Space lets go as the aim swings.
    """

    speed = tunable(8.5, 4, 14, unit="m/s")
    ball_mass = tunable(7.0, 2, 20, unit="kg")
    sway = tunable(1.0, 0, 3, unit="°")
    dry_friction = tunable(0.2, 0.04, 0.6)
    pin_bounce = tunable(0.6, 0, 0.9)

    def build(self) -> None:
        world, end = self.world, LANE + 0.95

        def slab(x: float, top: float, near: float, far: float, width: float) -> Cuboid:
            return Cuboid(width, top + 0.3, far - near, center=(x, (top - 0.3) / 2, -(near + far) / 2))

        world.add_body(Plane(center=(0, -0.3, 0)), kind="static", color="#39405a", friction=1)
        boards = [((k - 3) * 2 * HALF / 7, 2 * HALF / 7) for k in range(7)]
        self.oil, self.dry = (
            world.add_body(*(slab(x, 0, near, far, width) for x, width in boards), kind="static", color=color)
            for near, far, color in ((-3, OILED, "#e2b47c"), (OILED, end, "#d2a068"))
        )
        gutters = [slab(way * (HALF + 0.12), -0.07, -3, end, 0.24) for way in (-1, 1)]
        world.add_body(*gutters, kind="static", color="#2c3244", friction=0.05)
        rails = [slab(way * (HALF + 0.3), 0.04, -3, LANE - 0.7, 0.12) for way in (-1, 1)]
        rails += [slab(way * (HALF + 0.3), 0.62, LANE - 0.7, end + 0.8, 0.12) for way in (-1, 1)]
        world.add_body(*rails, kind="static", color="#6f9fd8", restitution=0.4)
        world.add_body(slab(0, 0.62, end + 0.8, end + 0.9, 2 * HALF + 0.72), kind="static", color="#1b1d2e", friction=1)

        for spot in SPOTS:
            world.add_body(*PIN, position=spot, mass=1.55, friction=0.2, angular_drag=0.3, color="#f6f3ec", tag="pin")
        self.pins = world.bodies[world.bodies.tag == "pin"]
        self.ball = world.add_body(Sphere(RADIUS), position=(0, RADIUS, 0), friction=0.2, color="#7d5fd0")
        self.dolly = world.add_body(position=(0, 0.2, -0.8), kind="kinematic")
        self.rolls: list[int] = []
        self.stance, self.hook, self.message = 0.25, 0.35, ""
        self.is_rolling, self.is_practice, self.wait = False, not self.saved.get("has_played"), self.after(0)
        self.camera.frame((-0.7, -0.55, -0.1), (0.7, 0.95, 0.1))
        self.camera.look_from((0, 0.17, 1))
        self.camera.follow(self.dolly)

    def tune(self) -> None:
        # Two surfaces have the geometric mean of their friction coefficients.
        self.oil.friction, self.dry.friction = 0.03**2 / 0.2, self.dry_friction**2 / 0.2
        self.ball.mass, self.pins.restitution = self.ball_mass, self.pin_bounce

    @property
    def aim(self) -> Vec3:
        angle = 0.0 if self.is_practice else math.radians(self.sway) * math.sin(2.2 * self.time)
        return Vec3(math.sin(angle), 0, -math.cos(angle))

    @property
    def is_over(self) -> bool:
        frames = frames_of(self.rolls)
        return len(frames) == 10 and frames[-1][1] is not None

    def update(self) -> None:
        ball, stick = self.ball, self.input.stick
        for hit in self.world.events.hits:
            self.sound("hit", volume=min(hit.speed / 5, 1), pitch=1.8)
        if self.is_rolling:
            if ball.position.z > 0.5 - LANE and ball.velocity.z < -1:
                self.wait = self.after(2.2)
            elif self.wait.done:
                self.count()
        elif self.is_over:
            if self.input.pressed("space"):
                self.restart()
        else:
            self.stance = min(max(self.stance + 0.008 * stick.x, -0.42), 0.42)
            self.hook = min(max(self.hook + 0.02 * stick.y, -1), 1)
            ball.position, ball.velocity, ball.spin = (self.stance, RADIUS, 0), (0, 0, 0), (0, 0, 0)
            if self.input.pressed("space") or self.is_practice:
                ball.velocity, ball.spin = self.aim * self.speed, (-15, 0, 30 * self.hook)
                self.is_rolling, self.message, self.saved["has_played"] = True, "", True
        goal = Vec3(0, 0.2, max(ball.position.z - (2.7 if self.is_rolling else 0.8), -LANE - 0.1))
        self.dolly.velocity = (goal - self.dolly.position) * 4

    def count(self) -> None:
        """Score the pins that have fallen, sweep them away, and set up a full rack if the frame calls for one."""
        pins = self.pins[self.pins.enabled]
        x, _, z, _ = pins.orientations.T
        fallen = pins[(x * x + z * z > 0.02) | (np.abs(pins.positions[:, 1]) > 0.02)]
        fallen.enabled, self.is_rolling, is_new_rack = False, False, True
        if self.is_practice:
            self.is_practice, self.message = False, "Your turn"
        else:
            self.rolls.append(len(fallen))
            frames = frames_of(self.rolls)
            marks = marks_of(frames[-1][0])
            self.message = {"X": "Strike!", "/": "Spare!", "-": "Missed"}.get(marks[-1], f"{len(fallen)} down")
            is_new_rack = marks[-1] in "X/" or (len(marks) == 2 and len(frames) < 10)
            self.sound("win" if marks[-1] in "X/" else "coin", volume=0.6)
            if self.is_over:
                self.message = f"You scored {frames[-1][1]}. Space starts again"
        if is_new_rack:
            self.pins.enabled = True
            self.pins.positions, self.pins.orientations = SPOTS, (0, 0, 0, 1)
            self.pins.velocities = self.pins.spins = (0, 0, 0)

    def draw(self, canvas: Canvas) -> None:
        canvas.background("#121426", bottom="#2c2444")
        if not (self.is_rolling or self.is_over):
            start = Vec3(self.stance, 0, 0)
            for distance in np.arange(1.2, 10, 0.6):
                canvas.line([start + self.aim * distance, start + self.aim * (distance + 0.25)], color="#7d5fd0")
        (width, height), frames = canvas.size, frames_of(self.rolls)
        cell = min(56, (width - 24) / 10)
        for number in range(10):
            x, (rolls, total) = width / 2 + cell * (number - 5), frames[number] if number < len(frames) else ([], None)
            canvas.polygon([(x + 1, 10), (x + cell - 1, 10), (x + cell - 1, 58), (x + 1, 58)], color=PANEL, screen=True)
            canvas.text(" ".join(marks_of(rolls)) or "·", (x + cell / 2, 14), size=14, align="center", screen=True)
            if total is not None:
                canvas.text(total, (x + cell / 2, 33), size=19, color=GOLD, align="center", screen=True)
        canvas.text(self.message, (width / 2, 66), size=24, color=GOLD, align="center", screen=True)
        side = "none" if abs(self.hook) < 0.03 else f"{abs(self.hook):.0%} {'left' if self.hook > 0 else 'right'}"
        canvas.text(f"Hook: {side}", (20, height / 2), screen=True)
        for pin, (x, _, z) in zip(self.pins, SPOTS, strict=True):
            place = (width - 70 + 80 * x, height / 2 + 30 + 80 * (z + LANE))
            canvas.circle(place, 8, color="#f6f3ec" if pin.enabled else "#ffffff28", screen=True)
