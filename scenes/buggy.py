import itertools
import math
from typing import Any

import numpy as np

from sandbox import Canvas, Capsule, Cuboid, Cylinder, Hull, Mesh, Plane, Scene3D, Sphere, Vec3, tunable

ISLAND, CELLS, COURSE, GATES = 64.0, 56, 34.0, 8  # The radii of the island and of the course are in metres.
WHEEL, X, Y = 0.45, Vec3(1, 0, 0), Vec3(0, 1, 0)
AXLE = (0.5**0.5, 0, 0, 0.5**0.5)  # This orientation lays a cylinder along z.
GOLD, WHITE = "#ffc83d", "#e4e8f0"
NOSE = [
    (x, y, z * half)
    for x, top, half in ((-1.3, 0.25, 0.55), (0.4, 0.28, 0.6), (1.55, 0, 0.4))
    for y in (-0.15, top)
    for z in (-1, 1)
]
CAGE = [(-1.15, 0.25), (-0.75, 0.95), (0, 0.95), (0.45, 0.25)]


class Buggy(Scene3D):
    """Race a buggy round an island of hills, through each golden gate in turn.

    The arrows drive and steer, and Space sets the buggy back on its wheels. It drives itself until you do.
    """

    torque = tunable(500.0, 100, 1500, unit="N·m")
    top_speed = tunable(16.0, 5, 30, unit="m/s")
    suspension = tunable(1.8, 1, 5, unit="Hz")
    grip = tunable(1.2, 0.2, 2.5)
    hilliness = tunable(1.0, 0, 2)

    def height(self, x: Any, z: Any) -> Any:
        """Return the height of the ground, which sinks into the sea at the island's edge."""
        hills = (
            1.5 * np.sin(x / 7) * np.cos(z / 9) + 0.5 * np.sin(x / 3.3 + z / 4.1) + 5 * np.exp(-(x * x + z * z) / 250)
        )
        return 3.5 + self.hilliness * hills - 9 * (np.hypot(x, z) / ISLAND) ** 6

    def on_ground(self, radius: Any, angle: Any) -> Any:
        x, z = radius * np.sin(angle), radius * np.cos(angle)
        return np.stack([x, self.height(x, z), z], axis=-1)

    def build(self) -> None:
        self.build_island()
        world, start = self.world, Vec3(*self.on_ground(COURSE, 0.0)) + Y * 1.3
        bars = [
            Capsule((*a, z), (*b, z), 0.04, color=WHITE) for z in (-0.45, 0.45) for a, b in itertools.pairwise(CAGE)
        ]
        bars += [Capsule((*corner, -0.45), (*corner, 0.45), 0.04, color=WHITE) for corner in CAGE[1:3]]
        driver = Sphere(0.21, center=(-0.35, 0.55, 0), color=GOLD)
        self.car = world.add_body(
            Hull(NOSE), *bars, driver, position=start, mass=400, center_of_mass=(0, -0.35, 0), color="#e8553e", group=1
        )
        self.mounts = [Vec3(x, -0.3, z) for x in (1.1, -1) for z in (-0.9, 0.9)]
        tyre = Cylinder(WHEEL, 0.36, orientation=AXLE), Cylinder(0.22, 0.4, orientation=AXLE, color=WHITE)
        self.wheels = [
            world.add_body(*tyre, position=start + at, mass=25, color="#343a48", group=1) for at in self.mounts
        ]
        self.axles = [world.add_wheel(self.car, wheel, damping_ratio=0.7, limits=(-0.3, 0.25)) for wheel in self.wheels]
        self.passed, self.lap_start, self.steer, self.is_driven, self.heading = 0, 0.0, 0.0, False, X
        self.gates[0].color = GOLD
        self.camera.frame((-0.1, -3.8, -0.1), (0.1, 3.8, 0.1))
        self.camera.follow(self.car, offset=(0, 1.3, 0))
        self.camera.look_from((-1, 0.22, 0))

    def build_island(self) -> None:
        world, rng = self.world, self.rng
        x, z = np.meshgrid(*[np.linspace(-ISLAND, ISLAND, CELLS + 1)] * 2)
        first = ((CELLS + 1) * np.arange(CELLS)[:, None] + np.arange(CELLS)).reshape(-1, 1)
        triangles = np.vstack([first + np.array(corners) for corners in ((0, CELLS + 1, 1), (1, CELLS + 1, CELLS + 2))])
        ground = Mesh(np.stack([x, np.maximum(self.height(x, z), -1), z], axis=-1).reshape(-1, 3), triangles)
        self.ground = world.add_body(ground, kind="static", color="#8fbf6a")
        world.add_body(Plane(), kind="static", color="#3d8fd6")

        radii = rng.choice([-1, 1], 50) * rng.uniform(8, 18, 50) + COURSE
        places, sizes = self.on_ground(radii, rng.uniform(0, math.tau, 50)), rng.uniform(0.7, 1.4, 50)
        cone = Hull(
            [(0, 5, 0), *((1.4 * math.cos(k * math.tau / 7), 1.2, 1.4 * math.sin(k * math.tau / 7)) for k in range(7))]
        )
        world.add_bodies(cone, places, scale=sizes, kind="static", color="#3f8a62")
        world.add_bodies(Cylinder(0.22, 2.6), places, scale=sizes, kind="static", color="#8a6242")
        places = self.on_ground(COURSE + rng.normal(0, 7, 300), rng.uniform(0, math.tau, 300))
        flowers = rng.choice(["#f6f3ec", "#ffe08a", "#5f9c55", "#5f9c55"], 300).tolist()
        world.add_bodies(Sphere(0.11), places, kind="static", fixed_rotation=True, collides_with=(), color=flowers)

        self.gates = []
        for angle in (np.arange(GATES) + 0.6) * math.tau / GATES:
            posts = [Capsule((0, -2, z), (0, 6.8, z), 0.16) for z in (-4.5, 4.5)]
            turn, place = (0, math.sin(angle / 2), 0, math.cos(angle / 2)), self.on_ground(COURSE, angle)
            banner = Cuboid(0.1, 0.6, 9, center=(0, 6.5, 0))
            self.gates.append(
                world.add_body(*posts, banner, position=place, orientation=turn, kind="static", color=WHITE)
            )
        for angle in (0.95, 3.3):
            crates = self.on_ground(COURSE + np.array([-1.1, 0, 1.1, -0.55, 0.55]), angle)
            crates[:, 1] = crates[:, 1].max() + np.array([0.5, 0.5, 0.5, 1.42, 1.42])
            world.add_bodies(Cuboid(0.9, 0.9, 0.9), crates, mass=6, color="#d9a566")

    def tune(self) -> None:
        self.ground.friction = self.grip
        for wheel, axle in zip(self.wheels, self.axles, strict=True):
            wheel.friction, axle.hertz = self.grip, self.suspension

    def update(self) -> None:
        car, gate, (turn, throttle) = self.car, self.gates[self.passed % GATES], self.input.stick
        forward, self.is_driven = X.rotated(car.orientation), self.is_driven or bool(turn or throttle)
        if not self.is_driven:
            way = car.to_local(gate.position)
            turn, throttle = min(max(3 * math.atan2(way.z, way.x), -1), 1), 0.7
        # The wheels turn less at speed, or the buggy would roll over.
        self.steer += 0.15 * (-turn * 0.6 / (1 + (car.velocity.length / 9) ** 2) - self.steer)
        for axle, mount in zip(self.axles, self.mounts, strict=True):
            axle.steer = self.steer if mount.x > 0 else 0.0
            axle.motor_speed = -throttle * self.top_speed / WHEEL * (1 if throttle > 0 else 0.5)
            axle.max_torque = self.torque / 2 * (1 if throttle else 0.15)
        is_stuck = Y.rotated(car.orientation).y < 0.2 and car.velocity.length < 0.5
        if self.input.pressed("space") or is_stuck or self.height(car.position.x, car.position.z) < -0.5:
            self.recover()
        if (gate.position - car.position).length < 4.5:
            self.pass_gate()
        self.heading = (self.heading + Vec3(forward.x, 0, forward.z) * 0.05).normalized()
        self.camera.look_from(Y * 0.22 - self.heading)

    def pass_gate(self) -> None:
        self.gates[self.passed % GATES].color = WHITE
        self.passed += 1
        self.gates[self.passed % GATES].color = GOLD
        self.sound("coin" if self.passed % GATES else "win", volume=0.6)
        if self.passed % GATES == 0:
            self.saved["best"] = min(self.saved.get("best", math.inf), self.time - self.lap_start)
            self.lap_start = self.time

    def recover(self) -> None:
        """Drop the buggy on to the nearest part of the course, facing the right way."""
        angle = math.atan2(self.car.position.x, self.car.position.z)
        place, turn = Vec3(*self.on_ground(COURSE, angle)) + Y * 1.8, (0, math.sin(angle / 2), 0, math.cos(angle / 2))
        for body, offset in zip([self.car, *self.wheels], [Y * 0, *self.mounts], strict=True):
            body.position, body.orientation = place + offset.rotated(turn), turn
            body.velocity = body.spin = Y * 0

    def draw(self, canvas: Canvas) -> None:
        canvas.background("#7fb8ec", bottom="#f4f0dc")
        best = f"\nBest {self.saved['best']:.1f} s" if "best" in self.saved else ""
        lines = f"Gate {self.passed % GATES + 1} of {GATES}\nLap {self.time - self.lap_start:.1f} s{best}"
        canvas.polygon([(10, 10), (140, 10), (140, 122), (10, 122)], color="#0b0d14a0", screen=True)
        canvas.text(f"{3.6 * self.car.velocity.length:.0f} km/h", (22, 18), size=26, color=GOLD, screen=True)
        for row, line in enumerate(lines.splitlines()):
            canvas.text(line, (22, 54 + 20 * row), size=15, color=WHITE, screen=True)
