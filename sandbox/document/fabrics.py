"""Adding the ropes, cloths and soft bodies of a document to a world."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from sandbox.document import schema
from sandbox.document.classes import Arguments
from sandbox.document.schema import DEFAULTS, Document, Key, Options
from sandbox.physics import views
from sandbox.physics.base import checks
from sandbox.physics.bodies.options import BodyOptions
from sandbox.physics.fabrics.fabric import Fabric
from sandbox.physics.world import World

REQUIRED = {"rope": ("points",), "cloth": ("top_left", "size", "grid"), "soft_body": ("shape",)}
"""The arguments that the `add_` method of each type of fabric must be given."""
OPTIONAL = {
    "rope": ("segments", "length", "radius", "start", "end", "stiffness", "bend", "break_force"),
    "cloth": ("pins", "radius", "folds", "stretch", "shear", "bend", "break_force"),
    "soft_body": ("position", "angle", "velocity", "hertz", "damping_ratio", "particles"),
}
"""The other arguments of that method, apart from the options of bodies."""
ASSIGNED = ("length", "break_force")
"""The options of a soft body that are assigned after it is made."""


def add_fabric(
    world: World, document: Document, fabric: schema.Fabric, arguments: Arguments, made: Mapping[Key, Any]
) -> dict[Key, Any]:
    """Add a fabric, and return the handles of it and of any particles that it lists. `made` has the other bodies."""
    kind = checks.choice("a fabric's type", fabric.type, REQUIRED)
    known = (*REQUIRED[kind], *OPTIONAL[kind], *BodyOptions.__annotations__)
    options = arguments.known(fabric.options, known, ("places", *ASSIGNED))
    particles = [document.things["bodies", id] for id in fabric.bodies]
    options |= _rest_shape(fabric, particles) if particles else {}
    for name in REQUIRED[kind]:
        if name not in options:
            raise ValueError(f'it needs the key "{name}"')
    for end in options.keys() & {"start", "end"}:
        options[end] = options[end] if isinstance(options[end], str) else made.get(("bodies", options[end]), "pinned")
    if kind == "soft_body":
        options["shape"] = arguments.shape(outline_of(fabric))
    added: Fabric = getattr(world, f"add_{kind}")(**options)
    try:
        for name in ASSIGNED if kind == "soft_body" else ():
            if fabric.options.get(name):
                setattr(added, name, fabric.options[name])
        if particles:
            _restore_links(world, document, fabric, added)
            _restore_particles(added, particles, arguments)
    except (TypeError, ValueError):  # Nobody has the fabric's handle yet, so nobody else could remove it.
        added.remove()
        raise
    return {("fabrics", fabric.id): added} | {("bodies", id): added[k] for k, id in enumerate(fabric.bodies)}


def outline_of(soft_body: schema.Fabric) -> schema.Shape:
    """Return the shape of a soft body, which a file holds as a plain object among the options."""
    shape = soft_body.options.get("shape")
    if isinstance(shape, dict):
        return schema.Shape(shape.get("type", ""), {name: value for name, value in shape.items() if name != "type"})
    if not isinstance(shape, schema.Shape):
        raise TypeError(f"its shape must be an object, got {checks.shown(shape)}")
    return shape


def _rest_shape(fabric: schema.Fabric, particles: list[schema.Body]) -> Options:
    """Return the arguments that make a captured fabric whole and at rest, anywhere."""
    if fabric.type == "soft_body":
        return {}
    radius = next((shape.options.get("radius") for shape in particles[0].shapes), None)
    if fabric.type == "cloth":
        return {"top_left": (0, 0), "pins": [], "radius": radius}
    route = [(0, 0), (checks.number("length", fabric.options.get("length")), 0)]
    return {"points": route, "segments": len(particles) - 1, "radius": radius, "start": "free", "end": "free"}


def _restore_links(world: World, document: Document, fabric: schema.Fabric, added: Fabric) -> None:
    """Remove the particles and links that a captured fabric had lost, and give each other link its break force."""
    places = checks.check_indices("places", fabric.options.get("places", range(len(fabric.bodies))), len(added)).ravel()
    is_whole = fabric.type == "cloth" or len(places) == len(added)
    if len(places) != len(fabric.bodies) or np.any(np.diff(places) <= 0) or not is_whole:
        raise ValueError(f"its {len(fabric.bodies)} bodies do not match the {len(added)} particles of its options")
    added[np.setdiff1d(np.arange(len(added)), places)].remove()
    rows = dict(zip(fabric.bodies, views.rows_of(added).tolist(), strict=True))
    links = (document.things["joints", id] for id in fabric.joints)
    forces = {(rows.get(link.a), rows.get(link.b)): link.options.get("break_force") for link in links}
    common = fabric.options.get("break_force")
    for ends, row in views.links_of(added).items():
        link: Any = views.joint_in_row(world, row) if forces.get(ends, math.nan) != common else None
        if ends not in forces:
            link.remove()
        elif link:
            link.break_force = forces[ends]


def _restore_particles(added: Fabric, particles: list[schema.Body], arguments: Arguments) -> None:
    """Give each particle of a captured fabric its own options and motion."""
    each, listed = added[:], [arguments.body(particle) for particle in particles]
    each.positions = [particle.position for particle in particles]
    each.velocities = [particle.velocity for particle in particles]
    for name in dict.fromkeys(name for options in listed for name in options):
        default = None if name in ("tag", "color", "sprite", "collides_with", "data") else DEFAULTS.get(name, False)
        values = [options.get(name, default) for options in listed]
        if name in ("collides_with", "data"):  # A list would be taken for one value, so each is assigned alone.
            for particle, value in zip(each, values, strict=True):
                setattr(particle, name, value)
        else:
            setattr(each, name, values[0] if values.count(values[0]) == len(values) else values)
