import math

import numpy as np

from sandbox import Cuboid, Plane, Scene3D, Sphere, Vec3, tunable

HALF, WALL = 2.6, 0.9  # Half the width of the pit, and the height of its walls, in metres.
PALETTE = np.array([(224, 135, 106), (230, 188, 109), (121, 184, 160), (111, 159, 216), (165, 144, 208)])


class SpherePit(Scene3D):
    """Two thousand spheres, stirred by a hand.

    The hand follows the mouse, and reddens as it is struck. Space throws the spheres up.
    """

    count = tunable(2000, 50, 8000)
    hand_size = tunable(0.55, 0.2, 1, unit="m")
    hand_speed = tunable(5.0, 1, 15, unit="m/s")
    friction = tunable(0.3, 0, 1.5)
    bounciness = tunable(0.2, 0, 0.9)

    def build(self) -> None:
        world, side = self.world, 2 * HALF + 0.3
        world.add_body(Plane(), kind="static", color="#4a5468")
        walls = [Cuboid(0.15, WALL, side, center=(way * (HALF + 0.075), 0, 0)) for way in (-1, 1)]
        walls += [Cuboid(side, WALL, 0.15, center=(0, 0, way * (HALF + 0.075))) for way in (-1, 1)]
        world.add_body(*walls, position=(0, WALL / 2, 0), kind="static", color="#6b7790")

        radius = min(0.1 * (2000 / self.count) ** (1 / 3), 0.25)
        across = int(HALF / (1.05 * radius))
        cells = np.column_stack(np.unravel_index(np.arange(self.count), (self.count, across, across)))[:, [1, 0, 2]]
        places = (cells + self.rng.uniform(0.48, 0.52, cells.shape)) * (2 * HALF / across) - (HALF, -0.3, HALF)
        colors = PALETTE[cells[:, 0] * len(PALETTE) // across]
        self.spheres = world.add_bodies(Sphere(radius), places, density=100, angular_drag=0.5, color=colors)
        self.gap = 2.2 * radius  # The hand stays this far from the floor and walls, so that it crushes no sphere.
        self.hand = world.add_body(Sphere(self.hand_size), position=(1.5, 4, 0), kind="kinematic")
        self.struck, self.aim, self.still = 0.0, self.input.ray, 0.0
        self.camera.frame((-HALF, 0.3, -HALF), (HALF, WALL, HALF))
        self.camera.look_from((0.25, 0.9, 1))

    def tune(self) -> None:
        self.spheres.friction, self.spheres.restitution = self.friction, self.bounciness

    def update(self) -> None:
        self.move_hand()
        if self.input.pressed("space"):
            self.world.explode((0, -1, 0), 4, speed=10)
        if self.every(0.5):  # Spheres that have left the pit are dropped back in.
            lost = self.spheres[np.abs(self.spheres.positions[:, ::2]).max(axis=1) > HALF + 0.5]
            lost.positions, lost.velocities = self.rng.uniform((-2, 3, -2), (2, 5, 2), (len(lost), 3)), (0, 0, 0)
        contacts = self.world.contacts
        force = contacts.impulses[contacts.a.kind == "kinematic"].sum() / self.world.dt
        self.struck += 0.15 * (force - self.struck)
        self.hand.color = (240, *[236 / (1 + self.struck / 600)] * 2)
        self.plot("Force on the hand, N", self.struck)

    def move_hand(self) -> None:
        """Move the hand towards the cursor. If the cursor is far from the pit or idle, move the hand in a circle."""
        height, reach, ray = self.hand_size + self.gap, HALF - self.hand_size - self.gap, self.input.ray
        self.still, self.aim = self.still + self.world.dt if ray == self.aim else 0.0, ray
        goal = ray.at_height(height) if ray and self.still < 5 else None
        if goal is None or max(abs(goal.x), abs(goal.z)) > 2 * HALF:
            goal = Vec3(1.5 * math.cos(1.2 * self.time), height, 1.5 * math.sin(1.2 * self.time))
        way = Vec3(min(max(goal.x, -reach), reach), height, min(max(goal.z, -reach), reach)) - self.hand.position
        self.hand.move_to(self.hand.position + way.normalized() * min(way.length, self.hand_speed * self.world.dt))
