from sandbox import Box, Scene, tunable


class Playground(Scene):
    """A floor and nothing else. Build something with the mouse.

    Draw shapes with the tools on the left, and join them. Pause with P to build in mid-air.
    """

    floor_friction = tunable(0.6, 0, 2)
    floor_bounciness = tunable(0.0, 0, 1)

    def build(self) -> None:
        self.floor = self.world.add_body(Box(400, 6), position=(0, -3), kind="static")
        self.camera.frame((-9, -1.5), (9, 10))

    def tune(self) -> None:
        self.floor.friction, self.floor.restitution = self.floor_friction, self.floor_bounciness
