import numpy as np

from sandbox import Circle, Scene, Vec2, Wind, tunable

PEGS = [Vec2(-8, 2), Vec2(0, 4), Vec2(8, 2)]
SHAKER, ANCHOR = Vec2(-16, 4), Vec2(16, 4)
HUES = np.array([(224, 135, 106), (230, 188, 109), (121, 184, 160), (111, 159, 216), (165, 144, 208)])


class LongRope(Scene):
    """One rope of 5,000 points, over three pegs.

    Pull it anywhere, and change its length while it runs. The arrows move its left end.
    """

    points = tunable(5000, 500, 10_000)
    length = tunable(46.0, 36, 70, unit="m")
    shake = tunable(0.5, 0, 2, unit="m")
    shake_rate = tunable(0.6, 0.1, 3, unit="Hz")
    wind = tunable(0.0, -20, 20, unit="m/s")
    air_drag = tunable(0.15, 0, 3, unit="/s")
    grip = tunable(0.3, 0, 2)

    def build(self) -> None:
        self.pegs = self.world.add_bodies(Circle(0.6), PEGS, kind="static", color="#8b98b0")
        self.hand = self.world.add_body(Circle(0.25), position=SHAKER, kind="kinematic", collides_with=())
        route = [SHAKER, *(peg + (0, 1.5) for peg in PEGS), ANCHOR]
        self.rope = self.world.add_rope(route, segments=self.points - 1, length=46, radius=0.02, start=self.hand)
        along = np.linspace(0, len(HUES) - 1, self.points)
        self.rope.color = np.column_stack([np.interp(along, range(len(HUES)), channel) for channel in HUES.T])
        self.air = self.world.add_field(Wind((0, 0), gusts=0.5))
        self.center, self.phase, self.swing = SHAKER, 0.0, 0.0
        self.camera.frame((-18, -9), (18, 8))

    def tune(self) -> None:
        self.air.velocity, self.air.drag = (self.wind, 0), self.air_drag
        self.pegs.friction = self.grip

    def update(self) -> None:
        dt, keys = self.world.dt, self.input
        self.center += Vec2(keys.held("right") - keys.held("left"), keys.held("up") - keys.held("down")) * 5 * dt
        self.center = Vec2(*np.clip(self.center, SHAKER - (0, 4), SHAKER + (5, 2)))
        self.phase += 2 * np.pi * self.shake_rate * dt
        self.swing += np.clip(self.shake - self.swing, -dt, dt)
        self.hand.move_to(self.center + (0, self.swing * np.sin(self.phase)))
        if abs(wanted := self.length - self.rope.length) > 1e-6:  # Wind the rope in or out, at up to 6 m/s.
            self.rope.length += np.clip(wanted, -6 * dt, 6 * dt)
