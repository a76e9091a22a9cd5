"""The properties of a document's things, as the editor's inspector shows and changes them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sandbox.document.frames import anchors_of
from sandbox.document.schema import (
    DEFAULTS,
    Body,
    Document,
    Drain,
    Fabric,
    Joint,
    Liquid,
    Marker,
    Shape,
    Tap,
    Thing,
    key_of,
)
from sandbox.document.transforms import Transform
from sandbox.physics.base import checks
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.kit.drives import DRIVE_KEYS
from sandbox.physics.liquids import liquid
from sandbox.play.editor.edits import with_options, with_things
from sandbox.play.editor.handles import frame_of
from sandbox.play.editor.moving import transformed
from sandbox.play.editor.outlines import local_bounds
from sandbox.play.editor.preview import Preview

DEGREES = 180 / math.pi
NO_KEY = "none"
GRAVITY = 9.81
"""The acceleration that the first strength of a motor or a thruster is worked out for, in m/s²."""

Things = list[Any]
Setter = Callable[[Preview, Things, Any], Document]


@dataclass(frozen=True)
class Property:
    """One row of the inspector. `kind` is "text", "number", "choice", "key", "switch" or "color"."""

    section: str
    label: str
    kind: str
    get: Callable[[Preview, Any], Any]
    set: Setter | None = None  # Returns the preview's document with some things changed. A read-out has none.
    unit: str = ""
    span: tuple[float, float] | None = None  # The ends of a number's slider. It is logarithmic if both are positive.
    choices: Sequence[str] = ()


def properties_of(thing: Thing) -> list[Property]:
    """Return the properties of a thing, in the order in which the inspector shows them."""
    name = Property(
        "", "Name", "text", lambda _, one: one.name or "", _each(lambda one, v: replace(one, name=v or None))
    )
    if isinstance(thing, Marker):
        return [name, *_PLACE]
    if isinstance(thing, Drain):
        return [name, *_size_properties(thing), *_PLACE]
    if isinstance(thing, Liquid | Tap):
        return [name, *_liquid_properties(thing)]
    if isinstance(thing, Body):
        return [name, *_body_properties(thing)]
    return [name, *(_joint_properties(thing) if isinstance(thing, Joint) else _fabric_properties(thing))]


def _each(change: Callable[[Any, Any], Thing]) -> Setter:
    """Return a setter that passes each thing, and the value, through a function."""
    return lambda preview, things, value: with_things(preview.document, [change(thing, value) for thing in things])


def _option(section: str, label: str, key: str, default: Any = None, factor: float = 1, **rest: Any) -> Property:
    """Return the property for an option that is stored as it is shown, or divided by `factor`."""
    default = DEFAULTS.get(key) if default is None else default
    kind = rest.pop("kind", "switch" if isinstance(default, bool) else "choice" if "choices" in rest else "number")

    def get(preview: Preview, thing: Thing) -> Any:
        own = [shape.options[key] for shape in getattr(thing, "shapes", ()) if shape.options.get(key) is not None]
        value = own[0] if own else thing.options.get(key, default)
        return value * factor if kind == "number" and value is not None else value

    def change(thing: Thing, value: Any) -> Thing:
        value = value / factor if kind == "number" and value is not None else value
        if isinstance(thing, Body) and any(key in shape.options for shape in thing.shapes):
            thing = replace(thing, shapes=[_shape_with(shape, **{key: None}) for shape in thing.shapes])
        return with_options(thing, **{key: None if value in ("", default) else value})

    return Property(section, label, kind, get, _each(change), **rest)


def _shape_with(shape: Shape, **options: Any) -> Shape:
    return Shape(shape.type, {name: value for name, value in (shape.options | options).items() if value is not None})


def _live(preview: Preview, thing: Thing) -> Any:
    return preview.handle_of(key_of(thing))


# Places and sizes


def _transforming(transform_for: Callable[[Document, Any, float], Transform]) -> Setter:
    """Return a setter that transforms each thing by itself, so that what is joined to it follows."""

    def set(preview: Preview, things: Things, value: float) -> Document:
        document, value = preview.document, checks.number("the value", value, checks.COORDINATE)
        for key in map(key_of, things):
            document = transformed(document, {key}, transform_for(document, document.things[key], value))
        return document

    return set


def _coordinate(axis: int) -> Property:
    def move(document: Document, thing: Any, value: float) -> Transform:
        return Transform([(value - thing.position[k]) * (k == axis) for k in (0, 1)])

    return Property("PLACE", "xy"[axis].upper(), "number", lambda _, one: one.position[axis], _transforming(move), "m")


def _size(label: str, axis: int, factor: float = 1) -> Property:
    def get(_: object, body: Body) -> float:
        low, high = local_bounds(body)
        return float(high[axis] - low[axis]) * factor

    def resize(document: Document, body: Body, value: float) -> Transform:
        ratio, frame = checks.number(label, value, checks.SIZE) / (get(None, body) or value), frame_of(document, [body])
        scale = [ratio if k == axis or not frame.is_stretchable else 1 for k in (0, 1)]
        return Transform(pivot=frame.pivot, scale=scale, axes=body.angle)

    return Property("SIZE", label, "number", get, _transforming(resize), "m", (0.05, 20))


def _turn(document: Document, body: Body, degrees: float) -> Transform:
    return Transform(pivot=frame_of(document, [body]).pivot, turn=degrees / DEGREES - body.angle)


_PLACE = [_coordinate(0), _coordinate(1)]
_ANGLE = Property(
    "SIZE",
    "Angle",
    "number",
    lambda _, body: math.remainder(body.angle * DEGREES, 360),
    _transforming(_turn),
    "°",
    (-180, 180),
)


def _size_properties(thing: Body | Liquid | Drain) -> list[Property]:
    types = [shape.type for shape in thing.shapes]
    rows = [_size("Radius", 0, 0.5)] if types == ["circle"] else [_size("Width", 0), _size("Height", 1)] * bool(types)
    return [*rows, _ANGLE]


# Bodies


def _with_kind(body: Body, kind: str) -> Body:
    body = replace(body, velocity=[0, 0], spin=0) if kind == "static" else body
    return with_options(body, kind=None if kind == "dynamic" else kind)


def _set_mass(preview: Preview, bodies: Things, mass: float) -> Document:
    changed = (replace(with_options(body, mass=mass, density=None), inertia=None) for body in bodies)
    return with_things(preview.document, changed)


def _set_followed(preview: Preview, bodies: Things, is_on: bool) -> Document:
    options = {name: value for name, value in preview.document.options.items() if name != "follow"}
    return replace(preview.document, options=options | ({"follow": bodies[0].id} if is_on else {}))


def _set_thruster_key(preview: Preview, bodies: Things, key: str) -> Document:
    """Bind a thruster to a key. A new thruster lifts its body twice over."""

    def thruster(body: Body) -> Any:
        return (body.options.get("thruster") or {"force": _round(2 * GRAVITY * _live(preview, body).mass)}) | {
            "key": key
        }

    return with_things(
        preview.document, [with_options(b, thruster=thruster(b) if key != NO_KEY else None) for b in bodies]
    )


def _thruster(label: str, key: str, factor: float, unit: str, span: tuple[float, float]) -> Property:
    def change(body: Body, value: float) -> Body:
        value = checks.number(label, value, checks.COORDINATE) / factor
        return with_options(body, thruster=body.options["thruster"] | {key: value})

    get = lambda _, body: body.options["thruster"].get(key, 0) * factor  # noqa: E731
    return Property("DRIVE", label, "number", get, _each(change), unit, span)


_LOOKS = [_option("", "Tag", "tag", "", kind="text"), _option("", "Colour", "color", kind="color")]
_MATERIAL = [
    _option("MATERIAL", "Friction", "friction", span=(0, 2)),
    _option("MATERIAL", "Restitution", "restitution", 0, span=(0, 1)),
]
_MASS = Property("MATERIAL", "Mass", "number", lambda p, one: _live(p, one).mass, _set_mass, "kg", (0.01, 1000))


def _body_properties(body: Body) -> list[Property]:
    kind = body.options.get("kind", "dynamic")
    get_kind, kinds = (lambda _, one: one.options.get("kind", "dynamic")), ("dynamic", "static", "kinematic")
    rows = [*_LOOKS, Property("", "Kind", "choice", get_kind, _each(_with_kind), choices=kinds), *_MATERIAL]
    rows += [_MASS] * (kind == "dynamic")
    rows += [*_size_properties(body), *_PLACE]
    if kind == "dynamic":
        get_key = lambda _, one: (one.options.get("thruster") or {}).get("key", NO_KEY)  # noqa: E731
        rows += [Property("DRIVE", "Thruster key", "key", get_key, _set_thruster_key, choices=(NO_KEY, *DRIVE_KEYS))]
    if body.options.get("thruster"):
        rows += [
            _thruster("Thrust", "force", 1, "N", (0.1, 1e5)),
            _thruster("Direction", "angle", DEGREES, "°", (-180, 180)),
        ]
    if kind != "static":
        is_followed = lambda preview, one: preview.document.options.get("follow") == one.id  # noqa: E731
        rows += [Property("DRIVE", "Camera follows", "switch", is_followed, _set_followed)]
    rows += [_option("MORE", "Sensor", "sensor", False), _option("MORE", "One way", "one_way", False)]
    rows += [_option("MORE", "Conveyor", "surface_speed", 0, unit="m/s", span=(-10, 10))]
    if kind == "dynamic":
        rows += [
            _option("MORE", "Fixed rotation", "fixed_rotation", False),
            _option("MORE", "Gravity scale", "gravity_scale", span=(-1, 3)),
            _option("MORE", "Drag", "drag", 0, unit="1/s", span=(0, 5)),
            _option("MORE", "Ground friction", "ground_friction", 0, span=(0, 1)),
            Property("MORE", "Density", "number", lambda preview, one: _live(preview, one).density, unit="kg/m²"),
        ]
    area = lambda preview, one: sum(shape.area for shape in _live(preview, one).shapes)  # noqa: E731
    return [*rows, Property("MORE", "Area", "number", area, unit="m²")]


# Joints


def _is_angular(joint: Joint) -> bool:
    return joint.type in ("hinge", "wheel")


def _set_motor(preview: Preview, joints: Things, is_on: bool) -> Document:
    """Switch motors on or off. A new motor turns clockwise, and is strong enough to move both of its bodies."""

    def change(joint: Joint) -> Joint:
        if not is_on:
            return with_options(joint, **dict.fromkeys(("motor_speed", "max_torque", "max_force", "keys", "brakes")))
        live, radius = _live(preview, joint), max(abs(local_bounds(preview.document.things["bodies", joint.b])[1]))
        weight = GRAVITY * sum(body.mass for body in (live.a, live.b) if body and body.kind == "dynamic")
        if not _is_angular(joint):
            return with_options(joint, motor_speed=2, max_force=_round(5 * weight))
        is_driving = live.a is not None and live.a.kind == "dynamic" and joint.type == "wheel"
        return with_options(
            joint,
            motor_speed=-2 * math.tau if is_driving else -math.pi,
            max_torque=_round(weight * radius * (0.4 if is_driving else 5)),
        )

    return with_things(
        preview.document, [j if (j.options.get("motor_speed") is not None) == is_on else change(j) for j in joints]
    )


def _motor_key(label: str, index: int) -> Property:
    opposites: dict[Any, str] = dict(
        zip(DRIVE_KEYS[:8], ("right", "left", "down", "up", "s", "d", "w", "a"), strict=True)
    )

    def change(joint: Joint, key: str) -> Joint:
        keys = list(joint.options.get("keys") or (None, None))
        if keys[1 - index] in (None, opposites.get(keys[index])):  # The other key is free, or was paired with this one.
            keys[1 - index] = opposites.get(key)
        keys[index] = None if key == NO_KEY else key
        return with_options(joint, keys=keys if any(keys) else None)

    get = lambda _, joint: (joint.options.get("keys") or (None, None))[index] or NO_KEY  # noqa: E731
    return Property("MOTOR", label, "key", get, _each(change), choices=(NO_KEY, *DRIVE_KEYS))


def _motor_properties(joint: Joint) -> list[Property]:
    rows = [Property("MOTOR", "Motor", "switch", lambda _, one: one.options.get("motor_speed") is not None, _set_motor)]
    if joint.options.get("motor_speed") is None:
        return rows
    if _is_angular(joint):
        rows += [_option("MOTOR", "Speed", "motor_speed", factor=DEGREES, unit="°/s", span=(-1800, 1800))]
        rows += [_option("MOTOR", "Torque", "max_torque", unit="N·m", span=(0.01, 1e5))]
    else:
        rows += [_option("MOTOR", "Speed", "motor_speed", unit="m/s", span=(-10, 10))]
        rows += [_option("MOTOR", "Force", "max_force", unit="N", span=(0.1, 1e5))]
    speed = rows[1]  # A motor that is bound to keys needs a speed, so the field cannot be left empty.
    rows[1] = replace(speed, set=lambda preview, joints, value: speed.set(preview, joints, value or 0))  # type: ignore[misc]
    rows += [_motor_key("Forward key", 0), _motor_key("Backward key", 1)]
    return rows + [_option("MOTOR", "Brakes when released", "brakes", False)] * bool(joint.options.get("keys"))


def _limit_properties(joint: Joint) -> list[Property]:
    factor, unit, span, first = (DEGREES, "°", 180, math.pi / 4) if joint.type == "hinge" else (1, "m", 10, 0.5)

    def end(label: str, index: int) -> Property:
        def change(one: Joint, value: float | None) -> Joint:
            limits = list(one.options["limits"])
            limits[index] = None if value is None else value / factor
            is_crossed = None not in limits and limits[0] > limits[1]
            return with_options(one, limits=[limits[index]] * 2 if is_crossed else limits)

        get = lambda _, one: None if (limit := one.options["limits"][index]) is None else limit * factor  # noqa: E731
        return Property("LIMITS", label, "number", get, _each(change), unit, (-span, span))

    switch = _each(
        lambda one, is_on: with_options(one, limits=one.options.get("limits") or [-first, first] if is_on else None)
    )
    rows = [Property("LIMITS", "Limits", "switch", lambda _, one: bool(one.options.get("limits")), switch)]
    return rows + ([end("Lower", 0), end("Upper", 1)] if joint.options.get("limits") else [])


def _spring_properties(joint: Joint) -> list[Property]:
    def setter(name: str) -> Setter:
        def set(preview: Preview, joints: Things, value: float) -> Document:
            changed = []
            for one in joints:
                live = _live(preview, one)
                spring = {"hertz": live.hertz, "damping_ratio": live.damping_ratio if live.hertz else 0.5, name: value}
                spring = spring if spring["hertz"] or one.type in ("spring", "wheel") else dict.fromkeys(spring)
                changed.append(with_options(one, stiffness=None, damping=None, by_frequency=None, **spring))
            return with_things(preview.document, changed)

        return set

    rows = [
        Property("SPRING", "Frequency", "number", lambda p, one: _live(p, one).hertz, setter("hertz"), "Hz", (0, 10))
    ]
    if joint.options.get("hertz") or joint.options.get("stiffness") or joint.type in ("spring", "wheel"):
        get = lambda preview, one: _live(preview, one).damping_ratio  # noqa: E731
        rows += [Property("SPRING", "Damping ratio", "number", get, setter("damping_ratio"), span=(0, 2))]
        rows += [_option("SPRING", "Rest angle", "rest", 0, DEGREES, unit="°", span=(-180, 180))] * (
            joint.type == "hinge"
        )
    return rows


def _joint_properties(joint: Joint) -> list[Property]:
    rows, type = list[Property](), joint.type
    if joint.options.get("is_pin"):
        return rows
    if type in ("hinge", "wheel", "slider"):
        rows += _motor_properties(joint) + _limit_properties(joint)
    if type in ("hinge", "wheel", "slider", "spring", "weld"):
        rows += _spring_properties(joint)
    if type == "spring":
        rest = _option("SPRING", "Rest length", "length", unit="m", span=(0, 10))
        rows += [replace(rest, get=lambda preview, one: _live(preview, one).length)]
    if type in ("gear", "pulley"):
        ratio = _each(lambda one, value: with_options(one, ratio=value, length=None, reference_angle=None))
        rows += [replace(_option("MORE", "Ratio", "ratio", 1, span=(-5, 5) if type == "gear" else (0.2, 5)), set=ratio)]
    rows += [_option("MORE", "Bodies collide", "collide", False), _BREAK_FORCE]
    distance = lambda preview, one: math.dist(*anchors_of(preview.document, one))  # noqa: E731
    return rows + [Property("MORE", "Distance", "number", distance, unit="m")] * (type in ("rod", "spring"))


# Fabrics

_BREAK_FORCE = _option("MORE", "Break force", "break_force", unit="N", span=(0.1, 1e5))


def _fabric_properties(fabric: Fabric) -> list[Property]:
    if fabric.bodies:  # The particles of a captured fabric each have their own options.
        return [replace(_MASS, set=None)]
    mass = replace(_MASS, set=_each(lambda one, value: with_options(one, mass=value, density=None)))
    rows = [*_LOOKS, *_MATERIAL, mass]
    if fabric.type == "rope":
        length = _option("ROPE", "Length", "length", unit="m", span=(0.1, 50))
        rows += [replace(length, get=lambda preview, one: _live(preview, one).length)]
        rows += [_option("ROPE", "Radius", "radius", 0.04, unit="m", span=(0.01, 0.5))]
        rows += [_option("ROPE", "Stiffness", "stiffness", unit="N/m", span=(1, 1e5))]
        for end in ("start", "end"):
            if isinstance(fabric.options.get(end, ""), str):
                rows += [_option("ROPE", end.capitalize(), end, "pinned", choices=("pinned", "free"))]
    elif fabric.type == "cloth":
        rows += [
            _option("CLOTH", "Folds", "folds", False),
            _option("CLOTH", "Stretch", "stretch", unit="N/m", span=(1, 1e4)),
        ]
    else:
        rows += [_option("SOFT BODY", "Frequency", "hertz", 6, unit="Hz", span=(1, 20))]
        rows += [_option("SOFT BODY", "Damping ratio", "damping_ratio", 0.15, span=(0, 1))]
    return [*rows, _BREAK_FORCE]


# Liquids


def _set_spacing(preview: Preview, _: Things, spacing: float) -> Document:
    """Give a spacing to all the level's liquids and taps, as a world has only one."""
    if preview.liquids.others:
        raise ValueError("The scene's code has a liquid, which sets the spacing")
    if any(one.positions for one in preview.document.liquids):
        raise ValueError("The level lists the particles of a liquid, which sets the spacing")
    spacing = checks.number("spacing", spacing, liquid.SPACING)
    return with_things(preview.document, [with_options(one, spacing=spacing) for one in preview.document.pouring])


def _jet_of(tap: Tap) -> tuple[float, float]:
    """Return the speed of a tap's jet in m/s, and its direction in degrees. With no speed, it points down."""
    velocity = Vec2(*tap.velocity)
    return velocity.length, velocity.angle * DEGREES if velocity.length else -90.0


def _jet(label: str, index: int, unit: str, span: tuple[float, float], allowed: checks.Range) -> Property:
    def change(tap: Tap, value: float) -> Tap:
        jet = list(_jet_of(tap))
        jet[index] = checks.number(label, value, allowed)
        return replace(tap, velocity=Vec2(jet[0], 0.0).rotated(jet[1] / DEGREES))

    return Property("JET", label, "number", lambda _, tap: round(_jet_of(tap)[index], 4), _each(change), unit, span)


def _liquid_properties(thing: Liquid | Tap) -> list[Property]:
    rows = list(_LOOKS)
    if isinstance(thing, Tap):
        set_rate = _each(lambda tap, rate: replace(tap, rate=rate))
        rows += [Property("JET", "Rate", "number", lambda _, tap: tap.rate, set_rate, "m²/s", (0.01, 10))]
        rows += [_jet("Speed", 0, "m/s", (0, 20), checks.NOT_NEGATIVE)]
        rows += [_jet("Direction", 1, "°", (-180, 180), checks.COORDINATE)]
    spacing = lambda preview, _: preview.liquids.spacing_for(preview.document)  # noqa: E731
    rows += [
        _option("MATERIAL", "Density", "density", liquid.DEFAULTS["density"], unit="kg/m²", span=(0.1, 10_000)),
        _option("MATERIAL", "Viscosity", "viscosity", 0, span=(0, 1)),
        _option("MATERIAL", "Cohesion", "cohesion", 0, span=(0, 1)),
        Property("ALL LIQUIDS", "Spacing", "number", spacing, _set_spacing, "m", (0.01, 1)),
        Property("ALL LIQUIDS", "Particles", "number", lambda preview, _: f"{sum(map(len, preview.world.liquids)):,}"),
    ]
    if isinstance(thing, Tap):
        return rows + _PLACE
    return rows + ([*_size_properties(thing), *_PLACE] if thing.shapes else [])


def _round(value: float) -> float:
    return float(f"{value:.2g}")
