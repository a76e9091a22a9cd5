"""Putting bodies into the tables and taking them out. Every check comes before the first write."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sandbox.core.records import AUTOMATIC_COLOR, DYNAMIC, STATIC
from sandbox.core.state import State
from sandbox.core.table import IndexArray
from sandbox.physics import checks
from sandbox.physics.checks import MASS, MOST_BODIES, SIZE
from sandbox.physics.errors import suggestion
from sandbox.physics.hulls import Hull, mass_shape
from sandbox.physics.labels import keep_tags
from sandbox.physics.options import EVERY_LAYER, OPTIONS, BodyOptions, Extras, new_layers
from sandbox.physics.shapes import Shape

MOTION = ("position", "angle", "velocity", "spin")
DEFAULTS = {"friction": 0.6, "gravity_scale": 1.0, "mask": EVERY_LAYER, "color": AUTOMATIC_COLOR}
SPARE_VERTICES = 1024


def create_bodies(
    state: State,
    shapes: Sequence[Shape],
    count: int | None,
    motion: Mapping[str, Any],
    options: Mapping[str, Any],
    scale: Any = 1.0,
) -> Any:
    """Add one body (`count` is None) or many, and return the row or rows.

    `motion` holds the values of `MOTION`, in order, under the names that the caller knows them by.
    """
    for shape in shapes:
        if not isinstance(shape, Shape):
            raise TypeError(f"a shape must be a Circle, Box, Polygon, Capsule or Segment, got {checks.shown(shape)}")
    check_room(state, count or 1)
    position, angle, velocity, spin = (
        OPTIONS[name].check(*given, count) for name, given in zip(MOTION, motion.items(), strict=True)
    )
    clean = _check_options(options, count)
    new_layers(state, clean.get("layer"), clean.get("collides_with"))
    hulls = [shape._hull for shape in shapes]
    scale = checks.numbers_for("scale", scale, count, checks.POSITIVE)
    if count is not None:
        for hull in hulls:
            checks.array("size (shape x scale)", scale * 2 * (hull.reach + hull.radius), SIZE._replace(high=1e7))
    area, center, gyration = mass_shape(hulls)
    kind = clean.pop("kind", DYNAMIC)
    mass = _mass(clean, area * scale**2, kind, count)
    if kind == STATIC and (np.any(velocity) or np.any(spin)):
        raise ValueError('a static body cannot have a velocity or spin; use kind="kinematic"')

    rows = state.bodies.add() if count is None else state.bodies.add_many(count)
    bodies = state.bodies.array
    values = DEFAULTS | {"kind": kind, "mass": mass, "area": area * scale**2, "gyration": gyration * scale**2}
    values |= {"position": position, "previous_position": position, "angle": angle, "previous_angle": angle}
    values |= {"velocity": velocity, "spin": spin, "scale": scale, "center": _scaled(center, scale)}
    for name, value in values.items():
        bodies[name][rows] = value
    boxed = np.empty((), object)  # so that NumPy does not take the tuple for several values
    boxed[()] = Extras(tuple(shapes), None)
    state.bodies.objects[rows] = boxed[()] if count is None else boxed
    for hull in reversed(hulls):
        _attach(state, rows, count, hull, scale)
    if isinstance(kind, list):
        clean["kind"] = kind  # Writing it again stills the static ones.
    for name, value in clean.items():
        OPTIONS[name].write(state, rows, value)
    return rows


def check_room(state: State, count: int) -> None:
    if state.bodies.living_count() + count > MOST_BODIES:
        raise ValueError(f"a world holds at most {MOST_BODIES:,} bodies; there is no room for {count:,} more")


def remove_bodies(state: State, rows: IndexArray) -> None:
    """Remove living bodies, with their shapes, joints, cloth faces and grabs."""
    gone = np.zeros(len(state.bodies), bool)
    gone[rows] = True
    state.shapes.remove(np.flatnonzero(gone[state.shapes.column("body")]))
    remove_joints(state, np.flatnonzero(gone[state.joints.column("a")] | gone[state.joints.column("b")]))
    for table, names in ((state.faces, "abc"), (state.grabs, ["body"])):
        table.remove(np.flatnonzero(np.any([gone[table.column(name)] for name in names], axis=0)))
    keep_tags(state, np.flatnonzero(gone))
    state.bodies.remove(np.flatnonzero(gone))
    _compact_vertices(state)


def remove_joints(state: State, rows: IndexArray) -> None:
    if len(rows) == 0:
        return
    joints, families = state.joints.array[rows], state.bodies.column("family")
    torn = families[joints["a"][joints["fabric"]]]
    if len(torn):  # Tethers run straight across a cloth, and would hold the edges of a hole together.
        state.bodies.column("tethered")[np.isin(families, torn)] = False
    state.joints.remove(rows)
    state.planned = False


def _check_options(options: Mapping[str, Any], count: int | None) -> dict[str, Any]:
    known = BodyOptions.__annotations__
    for name in options:
        if name not in known:
            motion = MOTION if count is None else ()
            raise TypeError(f'there is no body option "{name}"{suggestion(name, [*known, *motion])}')
    if "mass" in options and "density" in options:
        raise ValueError("give a body its mass or its density, not both")
    return {name: OPTIONS[name].check(name, value, count) for name, value in options.items()}


def _mass(clean: dict[str, Any], area: Any, kind: Any, count: int | None) -> Any:
    if "mass" in clean:
        return clean.pop("mass")
    mass = clean.pop("density", 1.0) * area
    if np.all(area):
        return checks.numbers_for("mass (density x area)", mass, count, MASS)
    if DYNAMIC in np.atleast_1d(kind):
        raise ValueError('a dynamic body whose shapes have no area needs mass=; for a wall, use kind="static"')
    return mass


def _scaled(point: Any, scale: Any) -> Any:
    return point * scale if isinstance(scale, float) else np.multiply.outer(scale, point)


def _attach(state: State, rows: Any, count: int | None, hull: Hull, scale: Any) -> None:
    """Put one hull at the head of each body's list of shapes."""
    shapes = state.shapes.add() if count is None else state.shapes.add_many(count)
    heads, sides = state.bodies.column("first_shape"), len(hull.vertices)
    values = {"centroid": _scaled(hull.centroid, scale), "radius": hull.radius * scale, "reach": hull.reach * scale}
    values |= {"core": hull.inradius * scale / 2, "body": rows, "next": heads[rows], "sides": sides, "fresh": True}
    if sides:
        values["is_box"] = hull.is_box
        copies = 1 if count is None else count
        first = state.vertices.extend(copies * sides)
        vertices = state.vertices.raw[first:].view(np.float64).reshape(copies, sides, 4)
        vertices[:] = hull.vertices
        vertices[:, :, :2] *= np.reshape(scale, (-1, 1, 1))
        values["first_vertex"] = first if count is None else first + sides * np.arange(count)
    array = state.shapes.array
    for name, value in values.items():
        array[name][shapes] = value
    heads[rows] = shapes


def _compact_vertices(state: State) -> None:
    """Close the holes that removed shapes leave, once they outweigh what is in use."""
    sides, firsts = state.shapes.column("sides"), state.shapes.column("first_vertex")
    used = int(sides.sum())
    if len(state.vertices) > 2 * used + SPARE_VERTICES:
        starts = np.cumsum(sides) - sides
        kept = state.vertices.raw[np.repeat(firsts - starts, sides) + np.arange(used)]
        state.vertices.resize(1 + used)
        state.vertices.raw[1:] = kept
        firsts[:] = np.where(sides > 0, 1 + starts, 0)
