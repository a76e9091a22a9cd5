"""Closed 3D rooms that are filled at random with everything that the engine has, and checks for faults in them."""

import collections
import contextlib
import itertools
import warnings

import numpy as np

from sandbox import Capsule, Cuboid, Cylinder, Hull, Mesh, Plane, RemovedError, Sphere, Spring, Vec3, World3D
from sandbox.physics.views import is_in_fabric, joints_on
from tests.rooms import TOP_PARTICLE_SPEED, TOP_SPEED
from tests.setups import G

STEPS = 240
MAX_GAP, MAX_LASTING_GAP = 0.15, 0.02
"""The most that a joint may open at all, and for ten steps in a row, in metres."""
HALF = 3.0
"""Half the width of a room, in metres."""
CORNERS = np.array(list(itertools.product((-HALF, HALF), repeat=3)))
SIDES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def walls(dice):
    """Return the shapes of a room: planes, thin or thick cuboids, hulls, or one mesh."""
    normals, thickness = np.vstack([np.eye(3), -np.eye(3)]), dice.choice([0.02, 1.0])
    sizes = [np.where(normal, thickness, 2 * (HALF + thickness)) for normal in normals]
    boxes = list(zip(sizes, normals * (HALF + thickness / 2), strict=True))
    return [
        lambda: [Plane(-normal, center=normal * HALF) for normal in normals],
        lambda: [Cuboid(*size, center=center) for size, center in boxes],
        lambda: [Hull(CORNERS / HALF * size / 2 + center) for size, center in boxes],
        lambda: [Mesh(CORNERS, [row for a, b, c, d in SIDES for row in ((a, b, c), (a, c, d))])],
    ][dice.integers(4)]()


def solid(dice, center=(0, 0, 0)):
    """Return a convex solid, from a thin stick or plate to a block, that lies within half a metre of `center`."""
    x, y, z = np.exp(dice.uniform(np.log(0.03), np.log(0.5), 3))
    pose = {"center": center, "orientation": dice.normal(size=4)}
    return [
        lambda: Sphere(x / 2, center=center),
        lambda: Cuboid(x, y, z, **pose),
        lambda: Cylinder(x / 2, y, **pose),
        lambda: Capsule(np.subtract(center, (0, y / 2, 0)), np.add(center, (0, y / 2, 0)), x / 3),
        lambda: Hull(dice.uniform(-0.5, 0.5, (12, 3)) * (x, y, z) + center),
    ][dice.integers(5)]()


def any_direction(dice):
    return Vec3(*dice.normal(size=3)).normalized()


def any_anchor(dice, a, b):
    """Return the point midway between two bodies, or the position of either, or a point beside them."""
    middle = (a.position + b.position) / 2
    return [middle, middle, a.position, b.position, middle + any_direction(dice) * 0.3][dice.integers(5)]


def any_joint(world, dice, a, b, is_driven):
    """Join two bodies by any kind of joint, with any of its options. `a` may be None, for the world."""

    def maybe(chance, **options):
        return options if dice.random() < chance else {}

    anchor, axis = any_anchor(dice, a or b, b), any_direction(dice)
    ends = {"anchor_a": (a.position if a else b.position + axis * 0.6), "anchor_b": b.position}
    ends = {name: point + any_direction(dice) * dice.choice([0, 0.1]) for name, point in ends.items()}
    length, limit = (ends["anchor_a"] - ends["anchor_b"]).length, 10 ** dice.uniform(-0.5, 2.5)
    tuning = {"hertz": dice.choice([2, 2, 20, 200]), "damping_ratio": dice.choice([0, 0.3, 1])}
    muscle = maybe(0.3, muscle=10 ** dice.uniform(0, 2.5)).get("muscle")
    turning, sliding = maybe(0.3, **tuning, max_spring_torque=muscle), maybe(0.3, **tuning, max_spring_force=muscle)
    motor = maybe(0.4 * is_driven, motor_speed=dice.uniform(-5, 5))
    torque, force = (maybe(1 if motor else 0.3, **{name: limit}) | motor for name in ("max_torque", "max_force"))
    travel = {"limits": (-dice.uniform(0, 0.5), dice.uniform(0, 0.5))}
    angles = (-dice.uniform(0, 1.5), dice.uniform(0, 1.5))
    ball = maybe(0.5, cone=dice.uniform(0.1, 2)) | maybe(0.4, twist=angles) | maybe(0.3, max_torque=limit / 10)
    common = maybe(0.2, collide=True) | maybe(0.15, break_force=10 ** dice.uniform(2, 4))
    return [
        lambda: world.add_ball_joint(a, b, anchor, **common),
        lambda: world.add_ball_joint(a, b, anchor, **ball, **turning, **common),
        lambda: world.add_hinge(a, b, anchor, axis=axis, **maybe(0.5, limits=angles), **torque, **turning, **common),
        lambda: world.add_weld(a, b, anchor, **turning, **common),
        lambda: world.add_slider(a, b, axis, anchor, **travel, **force, **sliding, **common),
        lambda: world.add_wheel(a, b, axis, spin_axis=any_direction(dice), **travel, **torque, **sliding, **common),
        lambda: world.add_rod(a, b, **ends, **maybe(0.5, limits=(0.1, length + 0.3), **force), **common),
        lambda: world.add_spring(a, b, **ends, **tuning, max_spring_force=muscle, **common),
    ][dice.integers(8)]()


class Room:
    """A random world. A third of the rooms are driven, by motors and by a crusher, a paddle or a bumper."""

    def __init__(self, seed):
        self.dice = dice = np.random.default_rng([seed, 1])
        gravity = (dice.normal(0, 1, 3) + (0, -G, 0)) * (dice.random() > 0.1)
        self.world = world = World3D(gravity=gravity, sleep=bool(seed % 2))
        self.is_driven, self.is_crowded = seed % 3 == 2, dice.random() < 0.3
        self.crusher, self.disabled, self.hides_energy = None, None, False
        world.add_body(*walls(dice), kind="static")
        self.cells = dice.permutation(list(itertools.product((-2, 0, 2), (-2, 0, 2), (-1, 1)))).tolist()
        makers = [self.add_body, self.add_body, self.add_machine, self.add_machine, self.add_machine, self.add_chain]
        makers += [self.add_ragdoll, self.add_rope, self.add_cloth, self.add_pebbles, self.add_peg]
        for _ in range(dice.integers(3, 10)):
            makers[dice.integers(len(makers))](self.any_place())
        for a, b in itertools.pairwise(self.rigid_bodies()):
            if dice.random() < 0.05:
                world.ignore(a, b)
        if self.is_driven:
            self.add_drive()

    def loose_bodies(self):
        return self.world.bodies[(self.world.bodies.kind == "dynamic") & self.world.bodies.enabled]

    def rigid_bodies(self):
        return [body for body in self.loose_bodies() if not is_in_fabric(body)]

    def any_place(self):
        """Return the middle of a free cell of 2 m. In a crowded room, return a place where things may overlap."""
        return Vec3(*(self.dice.uniform(-0.7, 0.7, 3) - (0, 1.3, 0) if self.is_crowded else self.cells.pop()))

    def any_mass(self):
        return 10 ** self.dice.uniform(-1, 2.5)

    def any_material(self):
        choices = {"friction": [0, 0.3, 0.6, 1], "restitution": [0, 0, 0, 0.5, 0.9], "rolling_resistance": [0, 0, 0.05]}
        return {name: self.dice.choice(values) for name, values in choices.items()}

    def add_body(self, place, may_be_compound=True):
        dice = self.dice
        is_compound = may_be_compound and dice.random() < 0.3
        shapes = [solid(dice, dice.uniform(-0.15, 0.15, 3)) for _ in range(3)] if is_compound else [solid(dice)]
        motion = {"orientation": dice.normal(size=4), "velocity": dice.uniform(-5, 5, 3), "spin": dice.normal(0, 3, 3)}
        return self.world.add_body(*shapes, position=place, mass=self.any_mass(), **motion, **self.any_material())

    def add_machine(self, place):
        """Add up to five solids that are joined in a row or a loop, and perhaps to the world."""
        dice, corners = self.dice, self.dice.permutation(CORNERS * (0.45 / HALF))
        parts = [self.add_body(place + tuple(corner), False) for corner in corners[: dice.integers(2, 6)]]
        pairs = list(zip(parts, parts[1:] + parts[: dice.integers(2)], strict=False))
        for a, b in pairs + [(None, parts[0])] * (dice.random() < 0.3):
            any_joint(self.world, dice, a, b, self.is_driven)

    def add_chain(self, place):
        """Add a chain of like links, with a load of any mass on its end."""
        dice, count, way = self.dice, self.dice.integers(3, 12), any_direction(self.dice)
        step, mass, material = way * (1.2 / count), 10 ** dice.uniform(-1, 0.5), self.any_material()
        points = [place - way * 0.8 + step * k for k in range(count + 1)]
        link = Capsule(step * -0.3, step * 0.3, 0.03)
        bodies = [self.world.add_body(link, position=point + step / 2, mass=mass, **material) for point in points[:-1]]
        bodies.append(self.world.add_body(Sphere(0.2), position=place + way * 0.6, mass=self.any_mass()))
        limits = [{}, {}, {"cone": 0.6}, {"cone": 1, "twist": (-0.3, 0.3)}][dice.integers(4)]
        for a, b, point in list(zip([None, *bodies], bodies, points, strict=False))[dice.integers(2) :]:
            self.world.add_ball_joint(a, b, point, **limits)

    def add_ragdoll(self, place):
        """Add a trunk with four limbs of two bones each, whose joints are iterated in lanes."""
        dice, world, mass = self.dice, self.world, 10 ** self.dice.uniform(-1, 1)
        options = {"velocity": dice.uniform(-5, 5, 3), **self.any_material()}
        trunk = world.add_body(Cuboid(0.3, 0.4, 0.2), position=place, mass=mass * dice.uniform(1, 30), **options)
        friction = [None, 0.1 * mass][dice.integers(2)]
        for x, y in itertools.product((-1, 1), repeat=2):
            root, step = place + (0.15 * x, 0.2 * y, 0), Vec3(0.2 * x, 0.25 * y, 0)
            bone = Capsule(step * -0.3, step * 0.3, 0.05)
            upper, lower = (world.add_body(bone, position=root + step * k, mass=mass, **options) for k in (0.5, 1.5))
            world.add_ball_joint(
                trunk, upper, root, cone=dice.uniform(0.3, 1.5), twist=(-0.5, 0.5), max_torque=friction
            )
            world.add_hinge(upper, lower, root + step, limits=(0, 2.2), max_torque=friction)

    def add_rope(self, place):
        dice, start, end = self.dice, place + (-0.8, 0.5, -0.3), place + (0.4, 0.3, 0.3)
        self.world.add_rope(
            [start, end],
            length=dice.uniform(1.4, 2.4),
            segments=int(dice.integers(6, 25)),
            start=["pinned", "free"][dice.integers(2)],
            end=self.add_body(end, False) if dice.random() < 0.5 else ["pinned", "free"][dice.integers(2)],
            stiffness=500 if dice.random() < 0.15 else None,
            bend=0.05 if dice.random() < 0.15 else None,
        )

    def add_cloth(self, place):
        """Add a level cloth, and perhaps a solid above it."""
        dice, (columns, rows) = self.dice, self.dice.integers(4, 9, 2).tolist()
        pins = [0, columns - 1, columns * (rows - 1), columns * rows - 1][: dice.choice([0, 1, 2, 4, 4])]
        options = {"down": (0, 0, 1), "pins": pins, "self_collide": bool(dice.random() < 0.3)}
        self.world.add_cloth(place + (-0.6, -0.3, -0.6), (1.2, 1.2), (columns, rows), **options)
        if dice.random() < 0.6:
            self.add_body(place + (0, 0.45, 0), False).velocity = (0, 0, 0)
        self.hides_energy = True

    def add_pebbles(self, place):
        places = (np.array(list(np.ndindex(2, 3, 2))) - (0.5, 1, 0.5)) * (0 if self.is_crowded else 0.3) + tuple(place)
        self.world.add_bodies(Sphere(0.12), places, mass=self.any_mass() / 20)

    def add_peg(self, place):
        self.world.add_body(solid(self.dice), position=place, kind="static")

    def add_drive(self):
        dice, world, kind = self.dice, self.world, self.dice.integers(3)
        if kind == 0:
            self.crusher = world.add_body(Cuboid(4, 1, 4), position=(0, HALF + 0.5, 0), kind="kinematic")
        elif kind == 1:
            paddle = world.add_body(Cuboid(4, 0.6, 0.2), position=(0, 0.35 - HALF, 0), mass=self.any_mass())
            world.add_hinge(None, paddle, paddle.position, axis=(0, 1, 0), motor_speed=3)
        else:
            world.add_body(Sphere(1), position=(0, -HALF - 0.5, 0), kind="static", restitution=dice.choice([1.2, 3]))

    def edit(self):
        """Disable, remove, resize or reshape a random body, or remove a joint. Enable the body disabled last time.

        A body that comes back or grows may overlap others, so only a driven or a crowded room lets it.
        """
        dice, may_overlap, rigid = self.dice, self.is_driven or self.is_crowded, self.rigid_bodies()
        with contextlib.suppress(RemovedError):
            if self.disabled and self.is_driven:  # As in 2D, it stays away if its joints have been torn far apart.
                self.disabled.enabled = all(joint.error < 0.1 for joint in joints_on(self.disabled, 9))
        loose, joints, kind = self.loose_bodies(), self.world.joints, dice.integers(5)
        body = rigid[dice.integers(len(rigid))] if rigid else None
        if kind == 0 and len(loose):
            loose[int(dice.integers(len(loose)))].remove()
        elif kind == 1 and joints:
            joints[dice.integers(len(joints))].remove()
        elif kind == 2 and body:
            body.enabled, self.disabled = False, body
        elif kind == 3 and body and may_overlap:
            body.shapes = solid(dice)
        elif body:
            body.resize(dice.uniform(0.5, 1.5 if may_overlap else 1))

    def step(self, number, world):
        """Take a step of the room's world, or of a fork of it."""
        if self.crusher:
            world[self.crusher].move_to((0, 0.6 - HALF + (2 * HALF - 0.1) * max(abs(number - 130) - 20, 0) / 110, 0))
        world.step()


def rigid_joints(world):
    """Return the enabled joints that must stay closed. The links of fabrics are not among them."""
    joints = [joint for joint in world.joints if not isinstance(joint, Spring)]
    ends = [[body for body in (joint.a, joint.b) if body] for joint in joints]
    return [
        joint
        for joint, bodies in zip(joints, ends, strict=True)
        if all(body.enabled for body in bodies) and not all(map(is_in_fabric, bodies))
    ]


def repeats(room, first):
    """Return True if five steps give the same bits in the world, after a restore, and in a fork."""
    world, snapshot, hashes = room.world, room.world.snapshot(), set()
    fork = world.fork()
    for each in (world, fork, world):
        for number in range(first, first + 5):
            room.step(number, each)
        hashes.add(each.state_hash())
        world.restore(snapshot)
    return len(hashes) == 1


def faults_of(seed):
    """Simulate one room, and return a sentence for each kind of fault that occurred in it."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The warnings only say that bodies were created overlapping.
        room = Room(seed)
    world, faults, loose = room.world, {}, room.loose_bodies()
    # In a crowded room, pushing overlaps apart may lift bodies by up to 2 m. In any other room, 5 cm is allowed.
    mass, lift = loose.mass.sum(), 2.0 if room.is_crowded else 0.05
    ceiling, joints, open_steps = world.energy(), rigid_joints(world), 0
    recent = collections.deque([ceiling], maxlen=10)  # A contact can store some energy for a few steps.
    for number in range(STEPS):
        if number % 40 == 39:
            before = world.energy()
            room.edit()
            change = world.energy() - before
            ceiling, recent = ceiling + change, collections.deque([energy + change for energy in recent], maxlen=10)
            loose, joints = room.loose_bodies(), rigid_joints(world)
            mass = max(loose.mass.sum(), mass)  # A new shape keeps the density, and so may weigh far more.
        if number == 100 and not repeats(room, number):
            faults["repeat"] = "the steps differ after a restore or in a fork"
        room.step(number, world)
        speeds = np.linalg.norm(loose.velocities, axis=1)
        if (too_fast := speeds > np.where(loose.fixed_rotation, TOP_PARTICLE_SPEED, TOP_SPEED)).any():
            faults.setdefault("speed", f"a body has {speeds[too_fast].max():.0f} m/s at step {number}")
        if (np.abs(loose.positions) > HALF + 0.3).any():
            faults.setdefault("leak", f"a body is outside at step {number}")
        gap = max([joint.error for joint in joints if joint.alive], default=0)
        open_steps = open_steps + 1 if gap > MAX_LASTING_GAP else 0
        if gap > MAX_GAP or open_steps >= 10:
            faults.setdefault("gap", f"a joint is open by {gap:.3f} m at step {number}")
        if not room.is_driven:
            energy = world.energy()
            if energy > ceiling + mass * G * lift:
                faults.setdefault("energy", f"{energy - ceiling:.0f} J from nowhere at step {number}")
            if not room.hides_energy:  # `energy()` does not count the elastic energy of stretched cloth.
                recent.append(energy)
                ceiling = min(max(recent), ceiling)
    return list(faults.values())
