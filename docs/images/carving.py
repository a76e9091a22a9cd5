import math

from sandbox import Box, Capsule, Circle, Polygon, Scene


class Carving(Scene):
    """Hills and a crate, from which some regions have been carved."""

    def build(self) -> None:
        hills = [(x / 10, math.sin(x / 35) + 0.4 * math.sin(x / 13)) for x in range(-160, 161)]
        ground = self.world.add_body(Polygon([(16, -6), (-16, -6), *hills]), kind="static", color="#79b8a0")
        for x, y, radius in (-11, 0, 1.6), (-9.5, -1, 1.2), (-3, -3.5, 1), (11, 0, 2):
            ground.carve(Circle(radius), position=(x, y))
        ground.carve(Capsule((0, 0), (5, -3.5), 0.5), position=(-0.5, 0))
        ground.carve(Box(4, 1.6, radius=0.5), position=(6, -3.5))
        crate = self.world.add_body(Box(2, 2, radius=0.2), position=(5.5, 2.2), color="#e6bc6d")
        crate.carve(Circle(0.9), position=(6.5, 3))
        self.camera.frame((-15, -5.5), (15, 3.6))
