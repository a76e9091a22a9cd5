import math

from sandbox import Box, Capsule, Circle, Scene, Vec2, Vortex, tunable

LIFETIME = 4.0
JETS = ((-3.2, -0.2, "#58b7f5"), (0.0, 0.0, "#7fe0d0"), (3.2, 0.2, "#a590f0"))  # Each jet's x, lean and colour.


class Fountain(Scene):
    """Up to a million points, under gravity that swings from side to side.

    Turn the points up to a million. Hold Space for a whirlwind at the cursor, or set off a blast with B.
    """

    points = tunable(200_000, 1000, 1_000_000)
    jet_speed = tunable(13.0, 2, 25, unit="m/s")
    spread = tunable(0.5, 0, 3, unit="m/s")
    swing = tunable(0.3, 0, 1.5, unit="rad")
    swing_period = tunable(6.0, 1, 20, unit="s")
    bounciness = tunable(0.45, 0, 1)
    air_drag = tunable(0.15, 0, 3, unit="/s")

    def build(self) -> None:
        basin = Box(22, 0.4, center=(0, -0.2)), *(Box(0.4, 1.6, center=(x, 0.4)) for x in (-11.2, 11.2))
        shelves = [Capsule((side * 4.6, 4.2), (side * 7.6, 3.4), 0.12) for side in (-1, 1)]
        stones = [Circle(0.5, center=(x, 3.2)) for x in (-1.9, 1.9)]
        self.world.add_body(*basin, *shelves, *stones, kind="static", color="#4c566b")
        self.swarms = [self.world.add_swarm(lifetime=LIFETIME, color=color) for _, _, color in JETS]
        self.jets = [
            swarm.add_emitter((x, 0.3), 0, radius=0.12) for swarm, (x, _, _) in zip(self.swarms, JETS, strict=True)
        ]
        self.whirl = self.world.add_field(Vortex((0, 0), 0, radius=1.5))
        self.phase = 0.0
        self.camera.frame((-12, -1.6), (12, 11))

    def tune(self) -> None:
        for swarm, jet, (_, lean, _) in zip(self.swarms, self.jets, JETS, strict=True):
            swarm.restitution, swarm.drag = self.bounciness, self.air_drag
            jet.rate, jet.spread = self.points / LIFETIME / len(JETS), self.spread
            jet.velocity = Vec2(0, self.jet_speed * (0.9 if lean else 1.05)).rotated(-lean / 2)

    def update(self) -> None:
        self.phase += math.tau * self.world.dt / self.swing_period
        self.world.gravity = Vec2(0, -9.81).rotated(self.swing * math.sin(self.phase))
        self.whirl.center, self.whirl.strength = self.input.cursor, 60 * self.input.held("space")
