import numpy as np

from sandbox import Capsule, Cuboid, Grab, Plane, Scene3D, Sphere, Vec3, Wind, tunable

HEIGHT, SIZE = 0.8, (2.1, 1.7)


class Tablecloth(Scene3D):
    """A sheet settles over a table and a ball.

    Drag the sheet off, or hold Space to pull a corner. The right mouse button turns the view.
    """

    resolution = tunable(42, 12, 70)
    friction = tunable(0.6, 0, 1.5)
    shear = tunable(8.0, 0.5, 100, unit="N/m")
    stiffness = tunable(0.05, 0.005, 1, unit="mN·m")
    ball_mass = tunable(0.5, 0.1, 3, unit="kg")
    self_collide = tunable(True)

    def build(self) -> None:
        world = self.world
        world.add_body(Plane(), kind="static", color="#4a5468")
        legs = [Capsule((x, 0, z), (x, HEIGHT - 0.06, z), 0.035) for x in (-0.55, 0.55) for z in (-0.35, 0.35)]
        world.add_body(Cuboid(1.3, 0.06, 0.9, center=(0, HEIGHT - 0.03, 0)), *legs, kind="static", color="#b9855a")
        self.ball = world.add_body(Sphere(0.16), position=(0.15, HEIGHT + 0.16, 0), angular_drag=1, color="#e6bc6d")

        columns, rows = self.resolution, round(self.resolution * SIZE[1] / SIZE[0])
        corner, grid = (-SIZE[0] / 2, 1.6, -SIZE[1] / 2), (columns, rows)
        self.cloth = world.add_cloth(
            corner,
            SIZE,
            grid,
            down=(0, 0, 1),
            pins=[],
            mass=1,
            drag=0.5,
            shear=1,
            bend=1e-6,
            self_collide=self.self_collide,
        )
        row, column = np.divmod(np.arange(columns * rows), columns)
        stripes = (row // 3 % 2 + column // 3 % 2)[:, None] / 2
        self.cloth.color = (1 - stripes) * (240, 236, 228) + stripes * (201, 72, 84)
        world.add_field(Wind((0, 0, 0), drag=0.01))  # Still air makes the cloth float down.
        self.hand: Grab | None = None
        self.camera.frame((-0.85, 0, -0.6), (0.85, 1.2, 0.6))

    def tune(self) -> None:
        self.cloth.friction, self.cloth.shear, self.cloth.bend = self.friction, self.shear, self.stiffness / 1000
        self.ball.mass = self.ball_mass

    def update(self) -> None:
        corner = self.cloth[-1]
        if self.input.pressed("space"):
            self.hand = self.world.grab(corner.position, corner)
        if self.hand and self.hand.alive:
            self.hand.move_to(corner.position + (Vec3(2.8, 0.6, 1.2) - corner.position).normalized() * 0.04)
            if not self.input.held("space"):
                self.hand.release()
