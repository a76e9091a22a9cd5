from sandbox import Body, Capsule, Circle, Hinge, Polygon, Scene, Vec2, tunable

STAIRS, TREAD, RISE = 14, 0.5, 0.42
SHIRTS = ["#e0876a", "#79b8a0", "#6f9fd8", "#a590d0", "#e6bc6d"]
SKIN, TROUSERS = "#e8c4a0", "#55627d"
DENSITY = 220  # This density, in kg/m², makes a doll weigh about 70 kg.

# The doll is seen from the side, and faces right. Each row has a limb's name, its parent, the position of its joint,
# the position of its far end, its radius, and the joint's limits.
LIMBS = [
    ("thigh", "hips", (0, 0.92), (0, 0.5), 0.08, (-0.5, 2.0)),
    ("shin", "thigh", (0, 0.5), (0, 0.07), 0.06, (-2.3, 0)),
    ("arm", "chest", (0, 1.42), (0, 1.12), 0.055, (-1.0, 3.0)),
    ("forearm", "arm", (0, 1.12), (0, 0.82), 0.045, (0, 2.4)),
]


class Ragdolls(Scene):
    """Dolls tumble down a staircase, as limp or as stiff as you like.

    Pick a doll up by a foot and throw it. Space sends another. Floppiness 0 is a statue, and 1 a rag.
    """

    floppiness = tunable(0.7, 0, 1)
    shove = tunable(3.0, 0, 10, unit="m/s")
    interval = tunable(1.6, 0.5, 10, unit="s")
    most_dolls = tunable(8, 1, 40)
    friction = tunable(0.25, 0, 1)

    def build(self) -> None:
        steps = [(k * TREAD, (STAIRS - k - drop) * RISE) for k in range(STAIRS) for drop in (0, 1)]
        outline = [(-30, STAIRS * RISE), *steps, (40, 0), (40, -9), (-30, -9)]
        self.world.add_body(Polygon(outline), kind="static")
        self.dolls: list[list[Body]] = []
        self.sent = 0
        self.camera.frame((-2.5, -1.2), (STAIRS * TREAD + 5.5, STAIRS * RISE + 2.4))

    def send_doll(self) -> None:
        self.sent += 1
        feet, shirt = Vec2(-0.3, STAIRS * RISE + 0.05), SHIRTS[self.sent % len(SHIRTS)]
        doll: list[Body] = []

        def part(shape: Capsule | Circle, color: str) -> Body:
            doll.append(self.world.add_body(shape, position=feet, density=DENSITY, group=self.sent, color=color))
            return doll[-1]

        parts = {"hips": part(Capsule((0, 0.95), (0, 1.1), 0.115), TROUSERS)}
        parts["chest"] = part(Capsule((0, 1.15), (0, 1.4), 0.125), shirt)
        head = part(Circle(0.13, center=(0.02, 1.68)), SKIN)
        self.world.add_hinge(parts["hips"], parts["chest"], feet + (0, 1.12), limits=(-0.8, 0.3))
        self.world.add_hinge(parts["chest"], head, feet + (0, 1.52), limits=(-0.7, 0.5))
        for _ in ("left", "right"):
            for name, parent, joint, end, radius, limits in LIMBS:
                color = {"arm": shirt, "forearm": SKIN}.get(name, TROUSERS)
                parts[name] = part(Capsule(joint, end, radius), color)
                self.world.add_hinge(parts[parent], parts[name], feet + joint, limits=limits)
        for body in doll:
            body.velocity = Vec2(self.shove, 1) + self.rng.normal(0, 0.4 * self.shove, 2)
        self.dolls.append(doll)
        self.tune()

    def tune(self) -> None:
        self.world.bodies.friction = self.friction
        for joint in self.world.joints:
            if isinstance(joint, Hinge):  # A maximum torque without a motor speed acts as friction in the joint.
                joint.max_torque = 400 * (1 - self.floppiness) ** 4

    def update(self) -> None:
        if not self.dolls or self.input.pressed("space") or self.every(self.interval):
            self.send_doll()
        while len(self.dolls) > self.most_dolls:
            for body in self.dolls.pop(0):
                body.remove()
