from sandbox import Box, Canvas, Scene


class Pieces(Scene):
    """One box is sliced and another is shattered. The pieces are moved apart so that the cuts show."""

    def build(self) -> None:
        left, right = (self.world.add_body(Box(5, 3), position=(x, 0), color="#79b8a0") for x in (-4, 4))
        for pieces in (left.slice((-5.5, -2), (-3, 2)), right.shatter(24, point=(2.5, 0.5))):
            pieces.positions = pieces.positions + 0.15 * (pieces.positions - pieces.positions.mean(axis=0))
        self.camera.frame((-7.5, -2.8), (7.5, 2))

    def draw(self, canvas: Canvas) -> None:
        canvas.text("slice", (-4, -2.3))
        canvas.text("shatter", (4, -2.3))
