"""Closed rooms that are filled at random with everything that the engine has, and checks for faults in them."""

import collections
import contextlib
import itertools
import math
import tempfile
import warnings
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

from sandbox import Box, Capsule, Chain, Circle, Polygon, RemovedError, Vec2
from sandbox.core.dim2.liquid.materials import MAX_TENSION
from sandbox.core.dim2.liquid.pressure import MAX_STRAIN
from sandbox.core.dim2.liquid.smoothing import REACH, REST, SOUND, WEIGHT
from sandbox.physics.views import is_in_fabric, joints_on
from tests.importers.maps import write
from tests.setups import G, add_container, earth, space, speeds

WIDTH, HEIGHT = 9.0, 7.0
MIDDLE = (WIDTH / 2, HEIGHT / 2)
STEPS = 240
TOP_SPEED, TOP_PARTICLE_SPEED = 150.0, 300.0
"""The maximum plausible speeds of a body and of a particle, in m/s.

Nothing in a room falls faster than 15 m/s, but a heavy body can pass its energy to a light body, as a whip does.
"""


def any_shapes(rng, size):
    notched = np.multiply([(-1, -1), (1, -1), (1, 1), (0, -0.2), (-1, 1)], 0.7 * size)
    choices = [
        [Circle(size)],
        [Box(1.4 * size, 1.4 * size)],
        [Box(2 * size, 0.3 * size)],
        [Capsule((-0.6 * size, 0), (0.6 * size, 0), 0.4 * size)],
        [Polygon([Vec2(size, 0).rotated(k * math.tau / 3) for k in range(3)])],
        [Polygon(notched)],
        [Circle(0.4 * size, center=(-0.5 * size, 0)), Box(size, 0.6 * size, center=(0.4 * size, 0))],
    ]
    return choices[rng.integers(len(choices))]


JOINTS = [
    lambda w, a, b: w.add_hinge(a, b, (a.position + b.position) / 2),
    lambda w, a, b: w.add_hinge(a, b, (a.position + b.position) / 2, limits=(-0.5, 1), max_torque=0.5),
    lambda w, a, b: w.add_hinge(a, b, b.position, hertz=2, damping_ratio=0.3, collide=True),
    lambda w, a, b: w.add_weld(a, b, break_force=3000),
    lambda w, a, b: w.add_slider(a, b, (1, 1), limits=(-0.5, 0.5), max_force=1),
    lambda w, a, b: w.add_wheel(a, b, hertz=3, limits=(-0.4, 0.4)),
    lambda w, a, b: w.add_rod(a, b),
    lambda w, a, b: w.add_rod(a, b, limits=(0, (a.position - b.position).length + 0.3), collide=True),
    lambda w, a, b: w.add_spring(a, b, hertz=2),
    lambda w, a, b: w.add_gear(a, b, -2),
    lambda w, a, b: w.add_pulley(a, b, (a.position.x, HEIGHT + 2), (b.position.x, HEIGHT + 2)),
]
MUSCLES = [
    lambda w, a, b, hertz: w.add_weld(a, b, hertz=hertz, damping_ratio=0.3),
    lambda w, a, b, hertz: w.add_weld(a, b, hertz=hertz, max_spring_torque=20),
    lambda w, a, b, hertz: w.add_hinge(a, b, b.position, hertz=hertz, limits=(-1, 1), rest=0.3, max_spring_torque=2),
    lambda w, a, b, hertz: w.add_slider(a, b, (1, 0), hertz=hertz, max_force=1, max_spring_force=30),
    lambda w, a, b, hertz: w.add_spring(a, b, hertz=hertz, max_spring_force=50),
]


def tiled_walls(rng, folder):
    """Write a Tiled map of the walls. Blocks and slopes of a quarter of a metre lie on its floor."""
    cells = np.pad(np.zeros((round(4 * HEIGHT), round(4 * WIDTH)), int), 4, constant_values=1)
    cells[-5, 4:-4] = rng.choice([0, 0, 1, 2, 2 | 1 << 31], cells.shape[1] - 8)  # The top bit mirrors a tile.
    slope = {"id": 1, "x": 0, "y": 0, "polygon": [{"x": 0, "y": 10}, {"x": 10, "y": 10}, {"x": 10, "y": 0}]}
    tileset = {"firstgid": 1, "name": "set", "tilewidth": 10, "tileheight": 10}
    tileset["tiles"] = [{"id": 0}, {"id": 1, "objectgroup": {"objects": [slope]}}]
    size = {"width": cells.shape[1], "height": cells.shape[0]}
    layer = {"type": "tilelayer", "name": "walls", "data": cells.ravel().tolist(), **size}
    grid = {"type": "map", "orientation": "orthogonal", "tilewidth": 10, "tileheight": 10, **size}
    return write(folder / "room.tmj", grid | {"tilesets": [tileset], "layers": [layer]}), 0.25


def svg_walls(rng, folder):
    """Write an SVG drawing of the walls, as one path with a hole. The floor is a wave, up to 0.3 m high."""
    right, floor = 100 * WIDTH + 100, 100 * HEIGHT + 100
    wave = "".join(f"q 50 {-rng.uniform(0, 60)} 100 0" for _ in range(round(WIDTH)))
    path = f"M 0 0 H {right + 100} V {floor + 100} H 0 Z M 100 100 V {floor} {wave} V 100 Z"
    page = f'width="{right + 100}" height="{floor + 100}"'
    return write(folder / "room.svg", f'<svg {page}><path id="walls" fill-rule="evenodd" d="{path}"/></svg>'), 1


def surface_energy(world, liquid):
    """Return the energy that a liquid's cohesion can release, which is the integral of its pull on each particle."""
    if not liquid.cohesion or not len(liquid.positions):
        return 0.0
    q = np.minimum(cdist(liquid.positions, liquid.positions) / (REACH * liquid.spacing), 1)
    lacking = np.maximum(REST - WEIGHT * (((1 - q) ** 4 * (1 + 4 * q)).sum(axis=1) - 1), 0)
    pull = np.minimum(lacking, MAX_STRAIN)
    stiffness = MAX_TENSION * liquid.cohesion * 0.05 * liquid.spacing * (SOUND * world.substeps / world.dt) ** 2
    return liquid.mass * stiffness * np.mean(pull * (lacking - pull / 2))


class Room:
    """A random world. A third of the rooms are driven, by a crusher, a motor or characters; the rest are passive.

    Some rooms also have rarer options, liquids, imported walls, or shapes that change. Each of those comes from a
    generator of its own, so it changes no other choice.
    """

    def __init__(self, seed):
        self.rng = rng = np.random.default_rng(seed)
        self.world = world = (space if rng.random() < 0.1 else earth)()
        self.is_driven, self.is_crowded = seed % 3 == 2, rng.random() < 0.4
        self.heroes, self.crusher, self.hides_energy = [], None, False
        is_boxed = rng.random() < 0.7
        if seed % 10 in (1, 5, 6):
            with tempfile.TemporaryDirectory() as folder:
                file, tile = [tiled_walls, svg_walls][seed % 5](np.random.default_rng([seed, 3]), Path(folder))
                world.add_level(file, {"walls": {}}, tile=tile, origin=(-1, -1))
        elif is_boxed:
            add_container(world, WIDTH, HEIGHT, lid=True)
        else:
            world.add_body(Chain([(0, 0), (WIDTH, 0), (WIDTH, HEIGHT), (0, HEIGHT)], loop=True), kind="static")
        self.cells = [(1.5 + 2 * column, 1.3 + 2.2 * row) for column in range(4) for row in range(3)]
        rng.shuffle(self.cells)
        makers = [self.add_body, self.add_body, self.add_machine, self.add_machine, self.add_rope, self.add_rope]
        makers += [self.add_cloth, self.add_soft_body, self.add_character, self.add_pebbles, self.add_peg]
        for _ in range(rng.integers(4, 12)):
            makers[rng.integers(len(makers))](self.any_place())
        self.rare_rng, self.disabled = np.random.default_rng([seed, 1]) if seed % 2 else None, []
        if self.rare_rng:
            self.add_rare_options()
        self.shape_rng = np.random.default_rng([seed, 4]) if seed % 7 in (0, 4, 5) else None
        if self.shape_rng:
            self.ground = world.add_body(Box(WIDTH, 0.35), position=(WIDTH / 2, 0.175), kind="static")
        if self.is_driven:
            self.add_drive()
        if seed % 4 == 3 or seed % 8 == 0:
            self.add_liquids(np.random.default_rng([seed, 2]))

    def rigid_bodies(self):
        return [body for body in self.world.bodies if body.kind == "dynamic" and not is_in_fabric(body)]

    def add_rare_options(self):
        """Add ground friction, muscles, ignored pairs and slipping, and to a driven room a bumper."""
        rng, world, rigid = self.rare_rng, self.world, self.rigid_bodies()
        world.bodies.ground_friction = rng.choice([0, 0, 0.1, 0.5, 3], len(world.bodies)) * (rng.random() < 0.5)
        for a, b in itertools.pairwise(rigid):
            if rng.random() < 0.15:
                world.ignore(a, b)
            elif rng.random() < 0.3 and 0.3 < (a.position - b.position).length < 2.5:
                MUSCLES[rng.integers(len(MUSCLES))](world, a, b, rng.choice([2, 20, 200]))
        for hero in self.heroes:
            hero.slips = bool(rng.integers(2))
        if self.is_driven:
            world.add_body(Circle(0.3), position=(WIDTH, 1), kind="static", restitution=rng.choice([1.2, 3]))

    def add_liquids(self, rng):
        """Flood a corner of the room, and perhaps throw in a blob of another liquid. Both fill only what is free."""
        spacing, (width, depth) = rng.choice([0.15, 0.25]), rng.uniform((2, 0.5), (WIDTH, 2.5))
        regions = [Box(width, depth, center=(width / 2, depth / 2)), Circle(1, center=rng.uniform(2, 5, 2))]
        for region in regions[: rng.integers(1, 3)]:
            material = {name: rng.choice([0, 0, 0.3, 1]) for name in ("viscosity", "cohesion")}
            velocity, density = rng.uniform(-3, 3, 2), 10 ** rng.uniform(0, 3)
            self.world.add_liquid(region, spacing=spacing, density=density, velocity=velocity, **material)
            self.hides_energy = True

    def energy(self):
        return self.world.energy() + sum(liquid.energy() for liquid in self.world.liquids)

    def energy_allowance(self):
        """Return the energy that the room may gain, in joules.

        In a crowded room, pushing overlaps apart may lift bodies by up to 2 m. In any other room, 5 cm is allowed.
        """
        bodies, liquids = self.world.bodies, self.world.liquids
        weight = G * (bodies[bodies.kind == "dynamic"].mass.sum() + sum(liquid.mass for liquid in liquids))
        return weight * (2.0 if self.is_crowded else 0.05) + sum(surface_energy(self.world, each) for each in liquids)

    def switch(self):
        """Enable the body that was disabled last time, and disable another.

        A body that comes back may overlap others, so only a driven room gets it back. It stays away if its joints have
        been torn far apart, as closing those whips light bodies about, just as teleporting a jointed body does.
        """
        for body in self.disabled if self.is_driven else ():
            with contextlib.suppress(RemovedError):
                body.enabled = all(joint.error < 0.2 for joint in joints_on(body, 9))
        rigid = self.rigid_bodies()
        self.disabled = [rigid[self.rare_rng.integers(len(rigid))]] if rigid else []
        for body in self.disabled:
            body.enabled = False

    def reshape(self):
        """Carve the ground, and carve, break or resize a body, or give it other shapes.

        A body that grows may overlap others, so that happens only in a room that allows for overlap or is driven.
        """
        rng, may_grow = self.shape_rng, self.is_crowded or self.is_driven
        self.ground.carve(Circle(rng.uniform(0.1, 0.4)), position=(rng.uniform(0, WIDTH), 0.35))
        if not (rigid := [body for body in self.rigid_bodies() if not body.fixed_rotation]):
            return
        body, kind = rigid[rng.integers(len(rigid))], rng.integers(6 if may_grow else 4)
        if kind < 2:
            crater = [Circle(rng.uniform(0.05, 0.4)), Box(2, 0.05)][kind]
            body.carve(crater, position=body.position + rng.uniform(-0.2, 0.2, 2), angle=rng.uniform(-3, 3))
        elif kind == 2:
            body.shatter(4)
        elif kind < 5:
            body.resize(rng.uniform(0.5, 1) if kind == 3 else rng.uniform(1, 1.5))
        else:
            body.shapes = any_shapes(rng, math.sqrt(sum(shape.area for shape in body.shapes) / 2))

    def any_place(self):
        """Return a random position for a new object.

        In a crowded room, objects may be created overlapping. Otherwise each object has a cell of 2 m to itself.
        """
        return Vec2(*(self.rng.uniform((3.5, 1.3), (5.5, 3.5)) if self.is_crowded else self.cells.pop()))

    def any_mass(self):
        return 10 ** self.rng.uniform(-1, 2.5)

    def add_body(self, place, size=None):
        rng = self.rng
        return self.world.add_body(
            *any_shapes(rng, size or rng.uniform(0.1, 0.8)),
            position=place,
            angle=rng.uniform(-3, 3),
            velocity=rng.uniform(-5, 5, 2),
            spin=rng.uniform(-5, 5),
            mass=self.any_mass(),
            friction=rng.choice([0, 0.3, 0.6, 1]),
            restitution=rng.choice([0, 0, 0, 0.5, 0.9]),
            rolling_resistance=rng.choice([0, 0, 0.05]),
        )

    def add_machine(self, place):
        corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)][: self.rng.integers(2, 5)]
        parts = [self.add_body(place + corner, self.rng.uniform(0.1, 0.4)) for corner in corners]
        for a, b in zip(parts, parts[1:] + parts[: self.rng.integers(2)], strict=False):
            JOINTS[self.rng.integers(len(JOINTS))](self.world, a, b)
        if self.rng.random() < 0.2:
            self.world.add_hinge(None, parts[0], parts[0].position)

    def add_rope(self, place):
        rng, start, end = self.rng, place + (-0.8, 0.8), place + (0.5, 0.3)
        self.world.add_rope(
            [start, end],
            length=rng.uniform(1.4, 2.6),
            segments=int(rng.integers(6, 25)),
            start=["pinned", "free"][rng.integers(2)],
            end=self.add_body(end, 0.3) if rng.random() < 0.5 else ["pinned", "free"][rng.integers(2)],
            stiffness=500 if rng.random() < 0.15 else None,
            bend=0.05 if rng.random() < 0.15 else None,
        )

    def add_cloth(self, place):
        columns, rows = self.rng.integers(3, 8, 2).tolist()
        pins, folds = [[], [0], [0, columns - 1]][self.rng.integers(3)], bool(self.rng.integers(2))
        self.world.add_cloth(place + (-0.6, 0.5), (1.2, 1), (columns, rows), pins=pins, folds=folds)
        self.hides_energy = True

    def add_soft_body(self, place):
        shape = [Circle(0.6), Box(1.2, 0.8)][self.rng.integers(2)]
        self.world.add_soft_body(shape, position=place, particles=20, mass=self.rng.uniform(0.5, 5))
        self.hides_energy = True

    def add_character(self, place):
        self.heroes.append(self.world.add_character(place))

    def add_pebbles(self, place):
        spread = 0 if self.is_crowded else 0.3
        places = [place + (spread * (k % 4 - 1.5), spread * (k // 4 - 1)) for k in range(12)]
        self.world.add_bodies(Circle(0.12), places, mass=self.any_mass() / 20)

    def add_peg(self, place):
        self.world.add_body(Circle(self.rng.uniform(0.05, 0.4)), position=place, kind="static")

    def add_drive(self):
        kind = self.rng.integers(3)
        if kind == 0:
            self.crusher = self.world.add_body(Box(4, 1), position=(WIDTH / 2, HEIGHT + 0.5), kind="kinematic")
        elif kind == 1:
            paddle = self.world.add_body(Box(3.8, 0.3), position=(WIDTH / 2, 1.95), mass=self.any_mass())
            self.world.add_hinge(None, paddle, paddle.position, motor_speed=3)
        else:
            self.add_character(Vec2(0.5, 1))

    def edit(self):
        """Cut along a random line, or remove a random body. A room with rare options also disables a body."""
        if self.rare_rng:
            self.switch()
        loose = self.world.bodies[self.world.bodies.kind == "dynamic"]
        if self.rng.random() < 0.5:
            self.world.cut(*self.rng.uniform(0, (WIDTH, HEIGHT), (2, 2)))
        elif len(loose):
            loose[int(self.rng.integers(len(loose)))].remove()

    def step(self, number):
        if self.crusher:
            self.crusher.move_to((WIDTH / 2, 0.6 + (HEIGHT - 0.1) * max(abs(number - 130) - 20, 0) / 110))
        for hero in self.heroes if self.is_driven else ():
            with contextlib.suppress(RemovedError):
                hero.move(run=1 if number // 70 % 2 else -1, jump=number % 50 > 40)
        self.world.step()


def faults_of(seed):
    """Simulate one room, and return a sentence for each kind of fault that occurred in it."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The warnings only say that bodies were created overlapping.
        room = Room(seed)
    world, faults = room.world, {}
    loose = world.bodies[world.bodies.kind == "dynamic"]
    allowance, ceiling = room.energy_allowance(), room.energy()
    recent = collections.deque([ceiling], maxlen=10)  # A contact can store some energy for a few steps.
    for number in range(STEPS):
        if edit := room.edit if number % 60 == 59 else room.shape_rng and number % 15 == 7 and room.reshape:
            before = room.energy()
            edit()
            ceiling += max(room.energy() - before, 0)
            recent.append(ceiling)
            allowance = max(allowance, room.energy_allowance())
            loose = world.bodies[world.bodies.kind == "dynamic"]
        if number == 100:
            snapshot = world.snapshot()
            hashes = []
            for _ in range(2):
                for later in range(100, 105):
                    room.step(later)
                hashes.append(world.state_hash())
                world.restore(snapshot)
            if hashes[0] != hashes[1]:
                faults["restore"] = "the steps after a restore differ"
        room.step(number)
        if (too_fast := speeds(loose) > np.where(loose.fixed_rotation, TOP_PARTICLE_SPEED, TOP_SPEED)).any():
            faults.setdefault("speed", f"a body has {speeds(loose)[too_fast].max():.0f} m/s at step {number}")
        if (np.abs(loose.positions - (WIDTH / 2, HEIGHT / 2)) > (WIDTH / 2 + 0.3, HEIGHT / 2 + 0.3)).any():
            faults.setdefault("leak", f"a body is outside at step {number}")
        if any((np.abs(each.positions - MIDDLE) > MIDDLE).any() for each in world.liquids):
            faults.setdefault("spill", f"liquid is outside at step {number}")
        if not room.is_driven:
            energy = room.energy()
            if energy > ceiling + allowance:
                faults.setdefault("energy", f"{energy - ceiling:.0f} J from nowhere at step {number}")
            # `energy()` does not count the elastic energy of stretched cloth, or of a squeezed soft body or liquid.
            if not room.hides_energy:
                recent.append(energy)
                ceiling = min(max(recent), ceiling)
    return list(faults.values())
