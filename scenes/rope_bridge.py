import itertools

import numpy as np

from sandbox import Body, Box, Circle, Polygon, Scene, Vec2, tunable

POST_HEIGHT = 3.6
ROCK, GRASS, WOOD, CRATE, STONE = "#343d4e", "#4f7a68", "#b9855a", "#e6bc6d", "#8b98b0"


class RopeBridge(Scene):
    """Planks hung from ropes over a gorge, with crates and a boulder.

    Throw the boulder onto the bridge, then cut a rope with K. Space drops a crate, and 5 shows the loads.
    """

    planks = tunable(14, 6, 40)
    slack = tunable(0.0, -3, 10, unit="%")
    plank_mass = tunable(8.0, 1, 100, unit="kg")
    crate_mass = tunable(20.0, 1, 500, unit="kg")
    boulder_mass = tunable(250.0, 10, 2000, unit="kg")
    bounciness = tunable(0.1, 0, 1)
    air_drag = tunable(0.4, 0, 3, unit="/s")

    def build(self) -> None:
        half = self.planks / 2
        for side in (-1, 1):
            self.add_cliff(side, half)
        self.add_bridge(half)
        for place in [(-half - 2.6, 0.4), (-half - 1.7, 0.4), (-half - 2.15, 1.2), (-2, 2.5), (0.3, 3.5), (0.6, 5)]:
            self.add_crate(place)
        self.boulder = self.world.add_body(Circle(0.85), position=(half + 2.4, 0.85), angular_drag=0.3, color=STONE)
        self.camera.frame((-half - 4.2, -6), (half + 4.2, 6))

    def add_cliff(self, side: int, half: float) -> None:
        def mirrored(*points: tuple[float, float]) -> Polygon:
            return Polygon([(side * (half + x), y) for x, y in points])

        ledge = mirrored((0, 0), (40, 0), (40, -4), (1.6, -4), (0.2, -1.2))
        foot = mirrored((1.6, -3), (40, -3), (40, -30), (-1.5, -30), (0.4, -7))
        self.world.add_body(ledge, foot, kind="static", color=ROCK)
        # The grass, posts and ropes stand beside the walkway, so nothing collides with them.
        grass = mirrored((0, 0), (40, 0), (40, -0.2), (0.03, -0.2))
        post = Box(0.24, POST_HEIGHT + 0.2, center=(side * (half + 0.5), POST_HEIGHT / 2 + 0.1))
        self.world.add_body(grass, kind="static", color=GRASS, collides_with=())
        self.world.add_body(post, kind="static", color="#7a5a40", collides_with=())

    def add_bridge(self, half: float) -> None:
        """Add a cable from post to post, hang a rope from every second particle of it, and tie planks to the ropes."""
        across = np.linspace(-half - 0.5, half + 0.5, 50)
        route = np.column_stack([across, POST_HEIGHT - 2.6 * (1 - (across / across[0]) ** 2)])
        self.cable = self.world.add_rope(route, segments=2 * self.planks + 2, radius=0.05, mass=12, collides_with=())
        self.link_length = self.cable.length / len(self.cable.pairs)
        knots = self.cable[1::2]
        seams = [Vec2(x, -0.1 - 0.5 * (1 - (x / half) ** 2)) for x in knots.positions[:, 0]]

        planks = [self.add_plank(start, end) for start, end in itertools.pairwise(seams)]
        for (left, right), seam in zip(itertools.pairwise(planks), seams[1:], strict=False):
            self.world.add_hinge(left, right, seam)
        for knot, seam, plank in zip(knots, seams, [*planks, planks[-1]], strict=True):
            self.world.add_rope(
                [knot.position, seam], segments=3, radius=0.025, mass=1, start=knot, end=plank, collides_with=()
            )
        for end in (0, -1):  # A loose tie to each cliff keeps the deck in place, and leaves the weight to the ropes.
            cliff = (np.copysign(half, seams[end].x), -0.1)
            self.world.add_rod(None, planks[end], anchor_a=cliff, anchor_b=seams[end], limits=(0, 0.3))

    def add_plank(self, start: Vec2, end: Vec2) -> Body:
        shape, along = Box((end - start).length - 0.06, 0.16), end - start
        return self.world.add_body(shape, position=(start + end) / 2, angle=along.angle, color=WOOD, tag="plank")

    def add_crate(self, position: tuple[float, float]) -> None:
        self.world.add_body(
            Box(0.8, 0.8),
            position=position,
            mass=self.crate_mass,
            restitution=self.bounciness,
            color=CRATE,
            tag="crate",
        )

    def tune(self) -> None:
        bodies = self.world.bodies
        crates = bodies[bodies.tag == "crate"]
        crates.mass, crates.restitution = self.crate_mass, self.bounciness
        bodies[bodies.tag == "plank"].mass = self.plank_mass
        bodies.drag = np.where(bodies.fixed_rotation, 5 * self.air_drag, self.air_drag / 4)  # Ropes get the most drag.
        self.boulder.mass, self.boulder.restitution = self.boulder_mass, self.bounciness
        if links := len(self.cable.pairs):  # Some of the cable's links may have been cut.
            self.cable.length = links * self.link_length * (1 + self.slack / 100)

    def update(self) -> None:
        if self.input.pressed("space"):
            self.add_crate((self.rng.uniform(-0.4, 0.4) * self.planks, 6))
        for body in self.world.bodies[self.world.bodies.positions[:, 1] < -20] if self.every(0.5) else ():
            if body.tag == "crate" or body == self.boulder:  # What falls into the gorge comes back on a cliff.
                side = 1 if body == self.boulder else -1
                body.position, body.velocity, body.spin = (side * (self.planks / 2 + 2.4), 6), (0, 0), 0
