from sandbox import BallJoint, Body3D, Capsule, Cuboid, Hinge, Plane, Scene3D, Sphere, Vec3, tunable

STAIRS, TREAD, RISE, WIDTH = 9, 0.45, 0.36, 3.0
SHIRTS = ["#e0876a", "#79b8a0", "#6f9fd8", "#a590d0", "#e6bc6d"]
SKIN, TROUSERS = "#e8c4a0", "#4d6fa8"

# The doll faces along x. Each row has a limb's name, its parent, the position of its joint, the position of its far
# end, and its radius. Last comes the half angle of a ball joint's cone, or the limits of a hinge.
LIMBS: list[tuple[str, str, Vec3, Vec3, float, float | tuple[float, float]]] = [
    ("thigh", "hips", Vec3(0, 0.9, 0.1), Vec3(0, 0.5, 0.11), 0.08, 1.1),
    ("shin", "thigh", Vec3(0, 0.5, 0.11), Vec3(0, 0.07, 0.11), 0.062, (-2.3, 0)),
    ("arm", "chest", Vec3(0, 1.42, 0.21), Vec3(0, 1.16, 0.33), 0.056, 1.5),
    ("forearm", "arm", Vec3(0, 1.16, 0.33), Vec3(0, 0.86, 0.35), 0.046, (0, 2.4)),
]


class Ragdolls3D(Scene3D):
    """Dolls tumble down a staircase and into a wall of boxes.

    Pick a doll up by a foot and throw it. Space sends another. The right mouse button turns the view.
    """

    floppiness = tunable(0.7, 0, 1)
    shove = tunable(3.5, 0, 10, unit="m/s")
    interval = tunable(1.5, 0.5, 10, unit="s")
    most_dolls = tunable(8, 1, 40)
    friction = tunable(0.25, 0, 1)

    def build(self) -> None:
        self.world.add_body(Plane(), kind="static", color="#4a5468")
        steps = [Cuboid(1.5, STAIRS * RISE, WIDTH, center=(-0.75, STAIRS * RISE / 2, 0))]
        for step in range(1, STAIRS):
            height = (STAIRS - step) * RISE
            steps.append(Cuboid(TREAD, height, WIDTH, center=((step - 0.5) * TREAD, height / 2, 0)))
        self.world.add_body(*steps, kind="static", color="#8b98b0")
        x = STAIRS * TREAD + 0.7
        places = [(x, 0.2 + 0.4 * row, 0.42 * (k + row / 2 - 2)) for row in range(4) for k in range(5 - row)]
        self.world.add_bodies(Cuboid(0.4, 0.4, 0.4), places, mass=1.5, color="#cdb590")
        self.dolls: list[list[Body3D]] = []
        self.sent = 0
        self.camera.frame((0, -0.3, -1), (x + 2.6, STAIRS * RISE + 0.7, 1))
        self.camera.look_from((0.35, 0.4, 1))

    def send_doll(self) -> None:
        self.sent += 1
        world, shirt = self.world, SHIRTS[self.sent % len(SHIRTS)]
        feet, doll = Vec3(-0.3, STAIRS * RISE + 0.05, 0.7 * (self.sent % 3 - 1)), list[Body3D]()
        while world.overlapping(Cuboid(0.26, 1.8, 0.8), feet + (0, 0.9, 0)):  # An earlier doll is still in the way.
            feet += (0, 0.5, 0)

        def part(color: str, *shapes: Capsule | Sphere) -> Body3D:
            doll.append(world.add_body(*shapes, position=feet, density=850, color=color, group=self.sent))
            return doll[-1]

        def bar(height: float, half: float, radius: float) -> Capsule:
            return Capsule((0, height, -half), (0, height, half), radius)

        parts = {"hips": part(TROUSERS, bar(0.98, 0.06, 0.12))}
        parts["chest"] = part(shirt, bar(1.17, 0.045, 0.115), bar(1.27, 0.06, 0.12), bar(1.37, 0.08, 0.125))
        eyes = [Sphere(0.02, center=(0.105, 1.68, z), color="#1b1d2e") for z in (-0.045, 0.045)]
        head = part(SKIN, Sphere(0.125, center=(0, 1.65, 0)), *eyes)
        world.add_ball_joint(parts["hips"], parts["chest"], feet + (0, 1.08, 0), cone=0.5, twist=(-0.5, 0.5))
        world.add_ball_joint(parts["chest"], head, feet + (0, 1.51, 0), cone=0.6, twist=(-1, 1))
        for side in (-1, 1):
            for name, parent, joint, end, radius, limit in LIMBS:
                start, stop = (Vec3(point.x, point.y, side * point.z) for point in (joint, end))
                parts[name] = part({"arm": shirt, "forearm": SKIN}.get(name, TROUSERS), Capsule(start, stop, radius))
                if isinstance(limit, tuple):
                    world.add_hinge(parts[parent], parts[name], feet + start, axis=(0, 0, 1), limits=limit)
                else:
                    world.add_ball_joint(parts[parent], parts[name], feet + start, cone=limit, twist=(-0.5, 0.5))
        for body in doll:
            body.velocity = Vec3(self.shove, 1, 0) + self.rng.normal(0, 0.25 * self.shove, 3)
        self.dolls.append(doll)
        self.tune()

    def tune(self) -> None:
        self.world.bodies.friction = self.friction
        for joint in self.world.joints:
            if isinstance(joint, BallJoint | Hinge):  # A maximum torque without a motor speed acts as friction.
                joint.max_torque = 300 * (1 - self.floppiness) ** 4

    def update(self) -> None:
        if not self.dolls or self.input.pressed("space") or self.every(self.interval):
            self.send_doll()
        while len(self.dolls) > self.most_dolls:
            for body in self.dolls.pop(0):
                body.remove()
