from sandbox import Box, Canvas, Circle, Scene, Vec2

YELLOW, FAINT = "#e6bc6d", "#55627d"


class Queries(Scene):
    """A ray cast, a fan of rays and a shape cast, each with what it hits."""

    def build(self) -> None:
        for x in (0, 7, 14):
            self.world.add_body(Box(1.8, 1.8), position=(x + 3.6, 0.5), angle=0.5, kind="static", color="#6f9fd8")
        self.camera.frame((-0.8, -2.8), (20.2, 2.4))

    def draw(self, canvas: Canvas) -> None:
        if hit := self.world.raycast((0, 0.6), (6, 0.6)):
            canvas.line([(0, 0.6), hit.point], color=YELLOW)
            canvas.line([hit.point, hit.point + hit.normal], color="#e0876a", width=3)
            canvas.circle(hit.point, 0.12)
            canvas.text("normal", hit.point + hit.normal - (0.3, 0.4), color="#e0876a", size=14)
        rays = self.world.raycasts((7, 0), [Vec2(5, 0).rotated(k / 14) + (7, 0) for k in range(-5, 7)])
        for point, has_hit in zip(rays.points, rays.hit, strict=True):
            canvas.line([(7, 0), point], color=YELLOW if has_hit else FAINT, width=1.5)
        if hit := self.world.shapecast(Circle(0.6), (14, -0.4), (20, -0.4)):
            end = (14 + 6 * hit.fraction, -0.4)
            canvas.circle((14, -0.4), 0.6, color=FAINT)
            canvas.line([(14, -0.4), end], color=YELLOW)
            canvas.circle(end, 0.6, color=YELLOW)
            canvas.circle(hit.point, 0.12)
        for x, name in ((2.5, "raycast"), (9.5, "raycasts"), (16.3, "shapecast")):
            canvas.text(name, (x, -2.3))
