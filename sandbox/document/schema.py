"""The dataclasses that describe a 2D world at one moment. They hold only plain values, in SI units.

An `id` is unique among the things of its class, and other things refer to the thing by it. A thing keeps its id in
every document that is captured from one world or its forks, whatever is added or removed around it. A shape is
identified by its body, and so is a character.

`options` holds the values that depend on a thing's type, under the names that `docs/files.md` gives them. An option
that is left out has its default. Keys of a file that this version does not know are kept there too.

Files use the names and the order of these fields as their keys, so renaming a field changes the file format. Documents
share the things that they have in common, so replace a thing and never change it in place.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

Options = dict[str, Any]
Point = Sequence[float]

BODY_OPTIONS = ("kind", "mass", "fixed_rotation", "drag", "angular_drag", "gravity_scale", "layer", "group", "tag")
"""The options that a capture writes for every body."""
RARE_OPTIONS = {"enabled": True, "ground_friction": 0, "detects_sensors": False}
"""The options that a capture writes only for a body in which they differ from these defaults."""
EMITTER_OPTIONS = ("position", "rate", "velocity", "spread", "radius")
LIQUID_OPTIONS = ("spacing", "density", "viscosity", "cohesion", "color", "layer", "collides_with")
MATERIALS = ("friction", "restitution", "surface_speed", "rolling_resistance", "sensor", "one_way", "color")
"""The options that can be set on a whole body, or on one of its shapes."""
MOTION = {"position": "positions", "angle": "angles", "velocity": "velocities", "spin": "spins"}
"""The fields that give a body's motion, each with the name that it has for a sequence of bodies."""
DEFAULTS: Options = {
    **{name: [0, 0] for name in ("position", "velocity", "velocities", "center")},
    **{"kind": "dynamic", "friction": 0.6, "layer": "default", "enabled": True},
    **{"gravity_scale": 1, "scale": 1, "density": 1, "relative_density": 1},
}
"""The defaults of the options of bodies and shapes. Any other of their options defaults to zero, False or None."""


@dataclass
class Shape:
    """A collision shape, a part of a region, or the outline of a soft body."""

    type: str
    options: Options  # The geometry. A collision shape also has its materials and its relative density.


@dataclass
class Body:
    """A rigid body, or a particle of a fabric."""

    id: int
    name: str | None = None
    options: Options = field(default_factory=dict)
    position: Point = field(default_factory=lambda: [0, 0])
    angle: float = 0
    velocity: Point = field(default_factory=lambda: [0, 0])
    spin: float = 0
    collides_with: list[str] | None = None  # The layers that the body collides with, or None for all.
    sprite: Options | None = None
    center_of_mass: Point | None = None  # In the body's frame. None leaves it to the shapes.
    inertia: float | None = None  # About the centre of mass. None leaves it to the shapes.
    shapes: list[Shape] = field(default_factory=list)


@dataclass(kw_only=True)
class Joint:
    """A joint between two bodies, or a link of a fabric."""

    id: int
    name: str | None = None
    type: str
    a: int | None = None  # The id of a body, or None for the world.
    b: int
    anchor_a: Point = field(default_factory=lambda: [0, 0])  # In the frame of body `a`.
    anchor_b: Point = field(default_factory=lambda: [0, 0])  # In the frame of body `b`.
    options: Options = field(default_factory=dict)


@dataclass(kw_only=True)
class Fabric:
    """A rope, a cloth or a soft body. Each piece of a cut rope is a fabric of its own.

    A captured fabric lists its particles and links. One that lists none is made anew, from its options alone.
    """

    id: int  # A captured fabric has the id of its first particle.
    name: str | None = None
    type: str
    options: Options = field(default_factory=dict)
    bodies: list[int] = field(default_factory=list)  # The ids of the particles.
    joints: list[int] = field(default_factory=list)  # The ids of the links.


@dataclass
class Marker:
    """A named place, which makes no body."""

    id: int
    name: str | None = None
    position: Point = field(default_factory=lambda: [0, 0])
    options: Options = field(default_factory=dict)


@dataclass
class Character:
    """The settings of the character controller that moves a body."""

    body: int
    options: Options = field(default_factory=dict)


@dataclass
class Field:
    """A force field."""

    id: int
    type: str
    options: Options = field(default_factory=dict)
    region: Shape | None = None  # Where the field acts, or None for everywhere.


@dataclass
class Swarm:
    """A particle system, with its points, emitters and springs."""

    id: int
    options: Options = field(default_factory=dict)
    emitted_mass: float = 1  # The mass of each point that an emitter adds.
    emitters: list[Options] = field(default_factory=list)
    positions: list[Point] = field(default_factory=list)
    velocities: list[Point] = field(default_factory=list)
    mass: list[float] = field(default_factory=list)
    pinned: list[int] = field(default_factory=list)  # Indices into `positions`.
    springs: Options = field(default_factory=dict)  # The lists `pairs`, `length`, `stiffness` and `damping`.


@dataclass
class Region:
    """A part of the world that is given by shapes, which are placed as those of a body are."""

    id: int
    name: str | None = None
    options: Options = field(default_factory=dict)
    position: Point = field(default_factory=lambda: [0, 0])
    angle: float = 0
    shapes: list[Shape] = field(default_factory=list)


@dataclass
class Liquid(Region):
    """A liquid. It fills its shapes wherever there is room. A captured one has none, and lists its particles."""

    velocity: Point = field(default_factory=lambda: [0, 0])  # That of the liquid in the shapes.
    emitters: list[Options] = field(default_factory=list)  # Each has a `position`, a `rate` and a `velocity`.
    positions: list[Point] = field(default_factory=list)  # In world coordinates, as are those of the emitters.
    velocities: list[Point] = field(default_factory=list)


@dataclass
class Drain(Region):
    """A region that removes any liquid in it, in every step."""


@dataclass(kw_only=True)
class Tap:
    """An emitter that has the options of a liquid, and pours that liquid."""

    id: int
    name: str | None = None
    options: Options = field(default_factory=dict)
    position: Point = field(default_factory=lambda: [0, 0])
    velocity: Point = field(default_factory=lambda: [0, 0])
    rate: float  # In m²/s.


Thing = Body | Joint | Fabric | Marker | Liquid | Tap | Drain
"""What has a name, and can be selected in the editor."""
Key = tuple[str, int]
"""What identifies a thing in its document: the name of its list, and its id."""
LISTS: dict[type, str] = {
    **{Body: "bodies", Joint: "joints", Fabric: "fabrics", Marker: "markers"},
    **{Liquid: "liquids", Tap: "taps", Drain: "drains"},
}
"""The name of the document's list for each class of thing."""


def key_of(thing: Thing) -> Key:
    return LISTS[type(thing)], thing.id


@dataclass
class Document:
    """A whole world, in enough detail to rebuild it. Each list has its oldest thing first."""

    scene: str = ""  # The name of the scene that built the world.
    time: float = 0
    values: Options = field(default_factory=dict)  # The scene's tunables.
    world: Options = field(default_factory=dict)  # The world's settings, such as `gravity`.
    options: Options = field(default_factory=dict)  # The camera's `view` and `follow`, and the scene's `saved`.
    bodies: list[Body] = field(default_factory=list)
    joints: list[Joint] = field(default_factory=list)
    fabrics: list[Fabric] = field(default_factory=list)
    markers: list[Marker] = field(default_factory=list)
    liquids: list[Liquid] = field(default_factory=list)
    taps: list[Tap] = field(default_factory=list)
    drains: list[Drain] = field(default_factory=list)
    ignored: list[list[int]] = field(default_factory=list)  # The ids of each pair of bodies that never collide.
    characters: list[Character] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)
    swarms: list[Swarm] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # A description of each thing that a document cannot hold.

    @cached_property
    def things(self) -> dict[Key, Any]:
        """The bodies, joints, fabrics, markers, liquids, taps and drains, by their keys."""
        return {(name, thing.id): thing for name in LISTS.values() for thing in getattr(self, name)}

    @cached_property
    def owners(self) -> dict[Key, Key]:
        """The key of the fabric that each captured particle and link belongs to."""
        parts = ((name, fabric) for fabric in self.fabrics for name in ("bodies", "joints"))
        return {(name, part): key_of(fabric) for name, fabric in parts for part in getattr(fabric, name)}

    @property
    def in_building_order(self) -> list[Thing]:
        """The things that are built one by one, each after those that it refers to. Liquids come afterwards."""
        return [*self.bodies, *self.fabrics, *self.joints, *self.markers]

    @property
    def pouring(self) -> list[Liquid | Tap]:
        """The things that put liquid into the world."""
        return [*self.liquids, *self.taps]

    def body(self, id: int | None) -> Body | None:
        """Return the body that has an id. None stands for the world, and gives None."""
        return None if id is None else self.things["bodies", id]


def label_of(thing: Thing) -> str:
    """Return the words for a thing in a message, such as `body 3` or `hinge "axle"`."""
    noun = getattr(thing, "type", type(thing).__name__).lower().replace("_", " ")
    return f'{noun} "{thing.name}"' if thing.name else f"{noun} {thing.id}"
