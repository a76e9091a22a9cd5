from sandbox import Box, Canvas, Capsule, Chain, Circle, Polygon, Scene, Segment

SHAPES = [
    Circle(1),
    Box(2, 1.6),
    Capsule((-0.5, -0.4), (0.5, 0.4), 0.55),
    Polygon([(-1, -0.9), (1, -0.9), (1, 1), (0, 0), (-1, 0.6)]),
    Segment((-1, -0.7), (1, 0.7)),
    Chain([(-1.2, 0.7), (-0.6, -0.6), (0, -0.8), (0.6, 0.3), (1.2, 0)]),
]
COLORS = ["#e0876a", "#e6bc6d", "#79b8a0", "#6f9fd8", "#a590d0", "#d9779a"]


class Shapes(Scene):
    """One body of each 2D shape, with its name."""

    def build(self) -> None:
        for number, (shape, color) in enumerate(zip(SHAPES, COLORS, strict=True)):
            self.world.add_body(shape, position=(3 * number, 0), kind="kinematic", color=color)
        self.camera.frame((-1.6, -2.2), (16.7, 1.5))

    def draw(self, canvas: Canvas) -> None:
        for number, shape in enumerate(SHAPES):
            canvas.text(type(shape).__name__, (3 * number, -1.6))
