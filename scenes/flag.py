import numpy as np

from sandbox import Capsule, Plane, Scene3D, Sphere, Vec3, Wind, tunable

TOP, SIZE = 3.2, (2.7, 1.8)


class Flag(Scene3D):
    """A flag, hung by two corners in the wind.

    Left and Right turn the wind. Grab the flag by its edge. The right mouse button turns the view.
    """

    grid = tunable(20, 6, 100)
    wind = tunable(7.0, 0, 25, unit="m/s")
    gusts = tunable(0.5, 0, 1)
    weight = tunable(0.25, 0.05, 2, unit="kg/m²")
    shear = tunable(10.0, 0.5, 40, unit="N/m")

    def build(self) -> None:
        world, count = self.world, self.grid
        world.add_body(Plane(), kind="static", color="#4a5468")
        pole = Capsule((0, 0, 0), (0, TOP + 0.1, 0), 0.04), Sphere(0.09, center=(0, TOP + 0.17, 0), color="#e6bc6d")
        world.add_body(*pole, position=(-0.06, 0, 0), kind="static", color="#c3cad8", collides_with=())
        self.flag = world.add_cloth(
            (0, TOP, 0), SIZE, (count, count), pins=[0, count * (count - 1)], shear=1, bend=1e-7
        )
        bands = np.array([(224, 135, 106), (240, 236, 228), (121, 184, 160), (240, 236, 228), (111, 159, 216)])
        self.flag.color = bands[np.arange(count * count) // count * len(bands) // count]
        self.air, self.heading = world.add_field(Wind((0, 0, 0), drag=1.5)), 0.25
        self.camera.frame((-1, 0, -0.5), (3, TOP + 0.3, 0.5))
        self.camera.look_from((0.3, 0.2, 1))

    def tune(self) -> None:
        self.flag.mass, self.flag.shear = self.weight * SIZE[0] * SIZE[1], self.shear * self.weight / 0.25
        self.air.gusts = self.gusts

    def update(self) -> None:
        self.heading += 1.5 * self.input.stick.x * self.world.dt
        self.air.velocity = Vec3(np.cos(self.heading), 0, -np.sin(self.heading)) * self.wind
