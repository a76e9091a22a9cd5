"""The properties of a body."""

from dataclasses import replace
from typing import Any

from sandbox.document.schema import (
    Body,
    Document,
)
from sandbox.physics.base import checks
from sandbox.physics.kit.drives import DRIVE_KEYS
from sandbox.play.editor.edits import with_options, with_things
from sandbox.play.editor.preview import Preview
from sandbox.play.editor.properties.places import PLACE, size_properties
from sandbox.play.editor.properties.rows import (
    DEGREES,
    GRAVITY,
    LOOKS,
    MATERIAL,
    NO_KEY,
    Property,
    Things,
    for_each,
    handle_of,
    option,
    two_digits,
)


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
        return (body.options.get("thruster") or {"force": two_digits(2 * GRAVITY * handle_of(preview, body).mass)}) | {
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
    return Property("DRIVE", label, "number", get, for_each(change), unit, span)


MASS = Property("MATERIAL", "Mass", "number", lambda p, one: handle_of(p, one).mass, _set_mass, "kg", (0.01, 1000))


def body_properties(body: Body) -> list[Property]:
    kind = body.options.get("kind", "dynamic")
    get_kind, kinds = (lambda _, one: one.options.get("kind", "dynamic")), ("dynamic", "static", "kinematic")
    rows = [*LOOKS, Property("", "Kind", "choice", get_kind, for_each(_with_kind), choices=kinds), *MATERIAL]
    rows += [MASS] * (kind == "dynamic")
    rows += [*size_properties(body), *PLACE]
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
    rows += [option("MORE", "Sensor", "sensor", False), option("MORE", "One way", "one_way", False)]
    rows += [option("MORE", "Conveyor", "surface_speed", 0, unit="m/s", span=(-10, 10))]
    if kind == "dynamic":
        rows += [
            option("MORE", "Fixed rotation", "fixed_rotation", False),
            option("MORE", "Gravity scale", "gravity_scale", span=(-1, 3)),
            option("MORE", "Drag", "drag", 0, unit="1/s", span=(0, 5)),
            option("MORE", "Ground friction", "ground_friction", 0, span=(0, 1)),
            Property("MORE", "Density", "number", lambda preview, one: handle_of(preview, one).density, unit="kg/m²"),
        ]
    area = lambda preview, one: sum(shape.area for shape in handle_of(preview, one).shapes)  # noqa: E731
    return [*rows, Property("MORE", "Area", "number", area, unit="m²")]
