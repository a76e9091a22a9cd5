import numpy as np

from sandbox import Body3D, Canvas, Cuboid, Cylinder, Plane, Scene3D, Vec3, tunable

LENGTH, WIDTH, HEIGHT = 0.75, 0.25, 0.15  # The size of a block of a garden set, in metres.
WOODS = np.array([(233, 196, 140), (206, 152, 98)])
X, Y, Z = Vec3(1, 0, 0), Vec3(0, 1, 0), Vec3(0, 0, 1)
QUARTER_TURN = (0, 0.5**0.5, 0, 0.5**0.5)


def slot(number: int) -> tuple[Vec3, Vec3]:
    """Return the centre and the long axis of a place in the tower. Places are counted from the bottom."""
    level, side = divmod(number, 3)
    along, across = (Z, X) if level % 2 else (X, Z)
    return across * (WIDTH * (side - 1)) + Y * (HEIGHT * (level + 0.5)), along


def turn_towards(axis: Vec3, goal: Vec3) -> Vec3:
    """Return a rotation that brings an axis nearer to a goal, or to its opposite if that is closer."""
    return axis.cross(goal if axis.dot(goal) > 0 else -goal)


class Jenga(Scene3D):
    """Take blocks out of the tower, and see how tall it grows before it falls.

    Drag a block out, or point at one and hold Space to slide it. The right mouse button turns the view.
    """

    levels = tunable(12, 4, 24)
    friction = tunable(0.4, 0.1, 1)
    unevenness = tunable(2.0, 0, 5, unit="mm")
    slide_speed = tunable(0.7, 0.1, 4, unit="m/s")

    def build(self) -> None:
        self.world.add_body(Plane(center=(0, -0.08, 0)), kind="static", color="#4a5468")
        self.world.add_body(Cylinder(1.5, 0.08, center=(0, -0.04, 0)), kind="static", color="#3f7a68")
        self.blocks: list[Body3D] = []
        for number in range(3 * self.levels):
            # One block of each level is a little thin, and bears no load. Those are the easy ones.
            if number % 3 == 0:
                thin = 1 if number == 6 else self.rng.choice([0, 1, 1, 2])
            (center, along), gap = slot(number), self.unevenness / 1000 * (number % 3 == thin)
            block = self.world.add_body(
                Cuboid(LENGTH, HEIGHT - gap, WIDTH - 0.008),
                position=center - Y * (gap / 2),
                orientation=QUARTER_TURN if along == Z else (0, 0, 0, 1),
                density=500,
                color=WOODS[0] + (WOODS[1] - WOODS[0]) * self.rng.random(),
                data=number,  # This is the block's place in the tower.
            )
            self.blocks.append(block)
        self.moves, self.has_fallen = 0, False
        self.flying: Body3D | None = None
        self.sliding: Body3D | None = self.blocks[7]  # The first move shows how it is done.
        self.way, self.effort = -X, 0.0
        self.camera.frame((-0.4, -0.1, -0.4), (0.4, HEIGHT * (self.levels + 3), 0.4))
        self.camera.look_from((-0.75, 0.42, 1))

    def tune(self) -> None:
        self.world.bodies.friction = self.friction

    def update(self) -> None:
        for hit in self.world.events.hits:
            self.sound("hit", volume=min(hit.speed / 4, 1), pitch=1.5)
        if self.has_fallen:
            if self.input.pressed("space"):
                self.restart()
            return
        standing = [block for block in self.blocks if block not in (self.flying, self.sliding)]
        if sum(block.position.y < slot(block.data)[0].y - 0.7 * HEIGHT for block in standing) > 2:
            self.has_fallen = True
            self.sound("lose")
            self.let_go()
        elif self.flying:
            self.fly(self.flying)
        elif clear := [block for block in self.blocks if np.hypot(*block.position[::2]) > 1.08 * LENGTH]:
            self.flying, self.sliding, clear[0].kind = clear[0], None, "kinematic"
        else:
            self.slide()

    def slide(self) -> None:
        """Slide the block under the cursor towards the eye, along its length, while Space is held."""
        if self.input.pressed("space") and (ray := self.input.ray):
            hit = self.world.raycast(ray.origin, ray.origin + ray.direction * 1000)
            self.sliding = next((block for block in self.blocks if hit and block == hit.body), None)
            if self.sliding:
                along = X.rotated(self.sliding.orientation)
                self.way, self.effort = along if along.dot(ray.direction) < 0 else -along, 0.0
        elif self.input.released("space"):
            self.sliding = None
        if (
            block := self.sliding
        ):  # The hand pulls harder while the block lags, so a block under load drags others along.
            lag = self.slide_speed - block.velocity.dot(self.way)
            self.effort = min(max(self.effort + 6 * lag, 0), 300)
            block.apply_force((self.way * (50 * lag + self.effort) - self.world.gravity) * block.mass)

    def fly(self, block: Body3D) -> None:
        """Carry a block up beside the tower, over the top, and down on to the next free place."""
        number = len(self.blocks) + self.moves
        goal, along = slot(number)
        offset = goal - block.position
        aside = Vec3(offset.x, 0, offset.z)
        if aside.length > 0.004:
            offset = Y * (offset.y + 1.5 * HEIGHT) + aside * (offset.y < -HEIGHT)
        block.velocity = offset.normalized() * min(9 * offset.length, 3.5)
        long_axis, up = X.rotated(block.orientation), Y.rotated(block.orientation)
        block.spin = (turn_towards(long_axis, along) + turn_towards(up, Y)) * (7 * (offset.y < 3 * HEIGHT))
        if (goal - block.position).length < 0.005:
            block.data, self.moves = number, self.moves + 1
            self.saved["best"] = max(self.saved.get("best", 0), self.moves)
            self.sound("coin", volume=0.5)
            self.let_go()

    def let_go(self) -> None:
        if self.flying:
            self.flying.kind = "dynamic"
        self.flying = self.sliding = None

    def draw(self, canvas: Canvas) -> None:
        canvas.text(f"{self.moves} moved", (20, 16), size=26, color="#e9c48c", screen=True)
        canvas.text(f"Best {self.saved.get('best', 0)}", (20, 50), screen=True)
        if self.has_fallen:
            middle = canvas.size[0] / 2
            canvas.text("Timber!", (middle, 70), size=46, color="#e9c48c", align="center", screen=True)
            canvas.text("Space builds it again", (middle, 128), align="center", screen=True)
