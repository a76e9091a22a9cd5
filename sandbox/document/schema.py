"""The dataclasses that describe a 2D world at one moment. They hold only plain values, in SI units.

An `id` is unique among the things of its class, and other things refer to the thing by it. A thing keeps its id in
every document that is captured from one world or its forks, whatever is added or removed around it. A shape is
identified by its body, and so is a character.

`options` holds the values that depend on a thing's type, under the names that `docs/files.md` gives them.

Exports use the names and the order of these fields as their keys, so renaming a field changes the file format.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

Options = dict[str, Any]
Point = Sequence[float]

BODY_OPTIONS = ("kind", "mass", "fixed_rotation", "drag", "angular_drag", "gravity_scale", "layer", "group", "tag")
"""The keys of `Body.options`."""
MATERIALS = ("friction", "restitution", "surface_speed", "rolling_resistance", "sensor", "one_way", "color")
"""The options that can be set on a whole body, or on one of its shapes."""
MOTION = {"position": "positions", "angle": "angles", "velocity": "velocities", "spin": "spins"}
"""The fields that give a body's motion, each with the name that it has for a sequence of bodies."""


@dataclass
class Shape:
    """A collision shape, the region of a field, or the outline of a soft body."""

    type: str
    options: Options  # The geometry. A collision shape also has its materials and its relative density.


@dataclass
class Body:
    """A rigid body, or a particle of a fabric."""

    id: int
    name: str | None
    options: Options
    position: Point
    angle: float
    velocity: Point
    spin: float
    collides_with: list[str] | None  # The layers that the body collides with, or None for all.
    sprite: Options | None
    center_of_mass: Point  # In the body's frame.
    inertia: float  # About the centre of mass.
    shapes: list[Shape]


@dataclass
class Joint:
    """A joint between two bodies, or a link of a fabric."""

    id: int
    name: str | None
    type: str
    a: int | None  # The id of a body, or None for the world.
    b: int
    anchor_a: Point  # In the frame of body `a`.
    anchor_b: Point  # In the frame of body `b`.
    options: Options


@dataclass
class Fabric:
    """A rope, a cloth or a soft body. Each piece of a cut rope is a fabric of its own."""

    id: int  # The id of the first particle.
    type: str
    options: Options
    bodies: list[int]  # The ids of the particles.
    joints: list[int]  # The ids of the links.


@dataclass
class Character:
    """The settings of the character controller that moves a body."""

    body: int
    options: Options


@dataclass
class Field:
    """A force field."""

    id: int
    type: str
    options: Options
    region: Shape | None  # Where the field acts, or None for everywhere.


@dataclass
class Swarm:
    """A particle system, with its points, emitters and springs."""

    id: int
    options: Options
    emitted_mass: float  # The mass of each point that an emitter adds.
    emitters: list[Options]
    positions: list[Point]
    velocities: list[Point]
    mass: list[float]
    pinned: list[int]  # Indices into `positions`.
    springs: Options  # The lists `pairs`, `length`, `stiffness` and `damping`, with an entry for each spring.


@dataclass
class Document:
    """A whole world, in enough detail to rebuild it. Each list has its oldest thing first."""

    scene: str  # The name of the scene that built the world.
    time: float
    values: Options  # The scene's tunables.
    world: Options  # The world's settings, such as `gravity`.
    bodies: list[Body]
    joints: list[Joint]
    fabrics: list[Fabric]
    characters: list[Character]
    fields: list[Field]
    swarms: list[Swarm]
    left_out: list[str]  # A description of each thing that a document cannot hold.
