from sandbox import Attractor, Box, Canvas, Scene, Vortex, Water, Wind


class Fields(Scene):
    """Three fields each bend a stream of swarm points, and a fourth floats a box."""

    def build(self) -> None:
        for number, field in enumerate([Wind((3, 0), gusts=0.5), Attractor((6, 0.2), 9), Vortex((12, 0), 30)]):
            self.world.add_field(field, region=Box(6, 8, center=(6 * number, 0)))
        for start, velocity, lifetime, drag in (
            ((-2, -1.8), (0, 4), 2, 0),
            ((4, -1.8), (0.3, 2), 2.1, 0),
            ((12.2, 0), (0, 0), 3, 12),
        ):
            swarm = self.world.add_swarm(gravity_scale=0, lifetime=lifetime, drag=drag, substeps=4, color="#e6bc6d")
            swarm.add_emitter(start, rate=1500, velocity=velocity, spread=0.04, radius=0.04)
        self.world.add_field(Water(0), region=Box(4.5, 2, center=(18, -1)))
        self.world.add_body(Box(2, 1), position=(18, 0), color="#e0876a")
        self.camera.frame((-3, -3.2), (21, 2.6))

    def draw(self, canvas: Canvas) -> None:
        canvas.circle((6, 0.2), 0.1)
        for number, name in enumerate(["Wind", "Attractor", "Vortex", "Water"]):
            canvas.text(name, (6 * number, -2.7))
