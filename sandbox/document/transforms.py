"""Moving, turning, scaling and mirroring the things of a document. Each function returns a new thing."""

import math
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from sandbox.document import schema
from sandbox.document.frames import rotated, with_points
from sandbox.document.schema import Body, Document, Drain, Fabric, Joint, Liquid, Options, Point, Shape, Tap

R = TypeVar("R", Liquid, Drain)


@dataclass(frozen=True)
class Transform:
    """A change of place: a scaling about `pivot`, then a rotation by `turn` radians about it, then a `shift`.

    The two factors of `scale` act along axes that are rotated by `axes` radians. A negative x factor mirrors.
    """

    shift: Point = (0.0, 0.0)
    pivot: Point = (0.0, 0.0)
    turn: float = 0.0
    scale: Point = (1.0, 1.0)
    axes: float = 0.0

    @property
    def is_rigid(self) -> bool:
        return tuple(self.scale) == (1, 1)

    @property
    def mirrors(self) -> bool:
        return self.scale[0] < 0

    @property
    def size(self) -> float:
        """The mean factor by which lengths grow."""
        return math.sqrt(abs(self.scale[0] * self.scale[1]))

    def vector(self, vector: Point) -> list[float]:
        x, y = rotated(vector, -self.axes)
        return rotated((x * self.scale[0], y * self.scale[1]), self.axes + self.turn)

    def velocity(self, velocity: Point) -> list[float]:
        """Return a velocity that is mirrored and turned, and that keeps its speed."""
        x, y = rotated(velocity, -self.axes)
        return rotated((-x if self.mirrors else x, y), self.axes + self.turn)

    def point(self, point: Point) -> list[float]:
        x, y = self.vector((point[0] - self.pivot[0], point[1] - self.pivot[1]))
        return [x + self.pivot[0] + self.shift[0], y + self.pivot[1] + self.shift[1]]

    def angle(self, angle: float) -> float:
        """Return what becomes of a body's angle. A mirrored body keeps its own y axis, and its shapes are mirrored."""
        return (2 * self.axes - angle if self.mirrors else angle) + self.turn


def shifted(document: Document, shift: Point) -> Document:
    """Return a document in which everything has been moved by a vector."""
    move = Transform(shift)
    try:
        return replace(
            document,
            bodies=[placed_body(body, move) for body in document.bodies],
            joints=[placed_in_world(joint, move) for joint in document.joints],
            fabrics=[placed_fabric(fabric, move) for fabric in document.fabrics],
            markers=[replace(marker, position=move.point(marker.position)) for marker in document.markers],
            liquids=[placed_liquid(liquid, move) for liquid in document.liquids],
            taps=[placed_tap(tap, move) for tap in document.taps],
            drains=[placed_region(drain, move) for drain in document.drains],
            fields=[_shifted_field(field, move) for field in document.fields],
            swarms=[_shifted_swarm(swarm, move) for swarm in document.swarms],
        )
    except (TypeError, ValueError, LookupError):
        return document  # A place is not two numbers. Building the document will name it.


def placed_body(body: Body, transform: Transform) -> Body:
    """Return a body under a transform. Its shapes are scaled along its own axes, and its density stays."""
    moved = replace(body, position=transform.point(body.position), angle=transform.angle(body.angle))
    if transform.turn or transform.mirrors:
        moved.velocity = [part / transform.size for part in transform.vector(body.velocity)]
    if transform.is_rigid:
        return moved
    (across, up), sign, options = transform.scale, -1 if transform.mirrors else 1, dict(body.options)
    moved.spin, moved.options = sign * body.spin, options
    moved.shapes = [scaled_shape(shape, transform.scale) for shape in body.shapes]
    if "mass" in options:
        options["mass"] *= abs(across * up)
    if options.get("surface_speed"):
        options["surface_speed"] *= sign
    if thruster := options.get("thruster"):
        options["thruster"] = thruster | {"angle": sign * thruster.get("angle", 0)}
    if body.center_of_mass is not None:
        moved.center_of_mass = _stretched(body.center_of_mass, transform.scale)
    moved.inertia = body.inertia * across**4 if body.inertia and abs(across) == up else None
    moved.sprite = body.sprite and _scaled_sprite(body.sprite, transform.scale)
    return moved


def scaled_shape(shape: Shape, scale: Point) -> Shape:
    """Return a shape that is scaled about its body's origin. A radius grows by the smaller of the two factors."""
    (across, up), options = scale, with_points(shape.options, lambda point: _stretched(point, scale))
    for name, factor in (("width", abs(across)), ("height", up), ("radius", min(abs(across), up))):
        if name in options:
            options[name] *= factor
    for name in ("angle", "surface_speed"):
        if options.get(name) and across < 0:
            options[name] = -options[name]
    return Shape(shape.type, options)


def placed_in_world(joint: Joint, transform: Transform) -> Joint:
    """Return a joint whose parts that are fixed in the world, and not to a body, have been transformed."""
    options = joint.options
    options = options | {name: transform.point(options[name]) for name in ("over_a", "over_b") if name in options}
    if joint.a is not None:
        return replace(joint, options=options)
    if "axis" in options:
        options["axis"] = [part / transform.size for part in transform.vector(options["axis"])]
    return replace(joint, anchor_a=transform.point(joint.anchor_a), options=options)


def placed_fabric(fabric: Fabric, transform: Transform) -> Fabric:
    """Return a fabric under a transform. The particles of a captured fabric are bodies, which move by themselves."""
    options, size = dict(fabric.options), transform.size
    if options.get("length"):
        options["length"] *= size
    if fabric.bodies:
        return replace(
            fabric, options=options | ({"size": _stretched(options["size"], (size, size))} if "size" in options else {})
        )
    if fabric.type == "rope":
        options["points"] = [transform.point(point) for point in options["points"]]
    elif fabric.type == "cloth":  # A cloth always starts upright, so only its middle turns.
        (left, top), (width, height) = options["top_left"], options["size"]
        x, y = transform.point((left + width / 2, top - height / 2))
        options["size"] = width, height = abs(width * transform.scale[0]), height * transform.scale[1]
        options["top_left"] = x - width / 2, y + height / 2
    else:
        options["position"] = transform.point(options.get("position", (0, 0)))
        options["angle"] = transform.angle(options.get("angle", 0))
        outline = scaled_shape(Shape("", options["shape"]), transform.scale)
        options["shape"] = options["shape"] if transform.is_rigid else outline.options
    return replace(fabric, options=options)


def placed_region(region: R, transform: Transform) -> R:
    """Return a region under a transform. Its shapes are scaled along its own axes."""
    shapes = region.shapes if transform.is_rigid else [scaled_shape(shape, transform.scale) for shape in region.shapes]
    return replace(
        region, position=transform.point(region.position), angle=transform.angle(region.angle), shapes=shapes
    )


def placed_liquid(liquid: Liquid, transform: Transform) -> Liquid:
    """Return a liquid under a transform. Captured particles follow their middle, and stay as far apart as they are."""
    if liquid.shapes:
        liquid = replace(placed_region(liquid, transform), velocity=transform.velocity(liquid.velocity))
    emitters = [
        one | {"position": transform.point(one["position"]), "velocity": transform.velocity(one["velocity"])}
        for one in liquid.emitters
    ]
    if not liquid.positions:
        return replace(liquid, emitters=emitters)
    points, axes = np.array(liquid.positions, float), np.array([transform.velocity(unit) for unit in ((1, 0), (0, 1))])
    positions = (points - points.mean(axis=0)) @ axes + transform.point(points.mean(axis=0).tolist())
    velocities = np.array(liquid.velocities, float).reshape(-1, 2) @ axes
    return replace(liquid, emitters=emitters, positions=positions.tolist(), velocities=velocities.tolist())


def placed_tap(tap: Tap, transform: Transform) -> Tap:
    return replace(tap, position=transform.point(tap.position), velocity=transform.velocity(tap.velocity))


def _stretched(point: Point, scale: Point) -> list[float]:
    return [point[0] * scale[0], point[1] * scale[1]]


def _scaled_sprite(sprite: Options, scale: Point) -> Options:
    scaled = sprite | {"width": sprite["width"] * abs(scale[0])}
    scaled |= {"height": sprite["height"] * scale[1]} if sprite.get("height") else {}
    scaled |= {"center": _stretched(sprite["center"], scale)} if "center" in sprite else {}
    return scaled | ({"flip": not sprite.get("flip")} if scale[0] < 0 else {})


def _shifted_field(field: schema.Field, move: Transform) -> schema.Field:
    options: dict[str, Any] = dict(field.options)
    if "center" in options:
        options["center"] = move.point(options["center"])
    if field.type == "water":
        options["level"] = options.get("level", 0) + move.shift[1]
    region = field.region
    if region:
        region = Shape(region.type, region.options | {"center": move.point(region.options.get("center", (0, 0)))})
    return replace(field, options=options, region=region)


def _shifted_swarm(swarm: schema.Swarm, move: Transform) -> schema.Swarm:
    emitters = [emitter | {"position": move.point(emitter["position"])} for emitter in swarm.emitters]
    return replace(swarm, positions=[move.point(point) for point in swarm.positions], emitters=emitters)
