"""Putting bodies into the tables and taking them out. Every check comes before the first write."""

from collections.abc import Collection, Mapping, Sequence
from functools import singledispatch
from typing import Any

import numpy as np

from sandbox.core.state.state import State, bodies_changed
from sandbox.core.state.tables import AUTOMATIC_COLOR, DYNAMIC, STATIC
from sandbox.physics.base import checks
from sandbox.physics.base.checks import MASS, SIZE
from sandbox.physics.base.errors import suggestion, warn
from sandbox.physics.base.limits import check_room
from sandbox.physics.bodies.options import EVERY_LAYER, OPTIONS, OPTIONS_IN, BodyOptions, Extras, new_layers
from sandbox.physics.bodies.shape_rows import attach
from sandbox.physics.geometry.mass import bulk_of
from sandbox.physics.geometry.shapes import Shape, check_shape

MOTION_IN = {2: ("position", "angle", "velocity", "spin"), 3: ("position", "orientation", "velocity", "spin")}
DEFAULTS = {"friction": 0.6, "gravity_scale": 1.0, "mask": EVERY_LAYER, "color": AUTOMATIC_COLOR, "modified": True}
PIXEL_SIZED = 20.0
"""m. A dynamic body this thick was probably measured in pixels."""


def put_bodies(
    state: State,
    shapes: Sequence[Shape],
    count: int | None,
    motion: Mapping[str, Any],
    options: Mapping[str, Any],
    scale: Any = 1.0,
    also_known: Collection[str] = (),
) -> Any:
    """Add one body (`count` is None) or many, and return the row or rows.

    `motion` holds the values of `MOTION_IN`, in order, under the names that the caller knows them by.
    """
    hulls = [hull for shape in shapes for hull in check_shape(shape, state.dimensions)._hulls]
    copies, corners = 1 if count is None else count, sum(len(hull.vertices) for hull in hulls)
    check_room(state, bodies=copies, hulls=copies * len(hulls), vertices=copies * corners)
    position, angle, velocity, spin = (
        OPTIONS_IN[state.dimensions][name].check(*given, count)
        for name, given in zip(MOTION_IN[state.dimensions], motion.items(), strict=True)
    )
    clean = _check_options(options, count, also_known or (MOTION_IN[state.dimensions] if count is None else ()))
    new_layers(state, clean.get("layer"), clean.get("collides_with"))
    scale = checks.numbers_for("scale", scale, count, checks.POSITIVE)
    density = clean.pop("density", 1.0)
    area, mass, center, gyration, extent = bulk_of(shapes, density)
    if count is not None and extent:
        checks.array("size (shape x scale)", scale * 2 * extent, SIZE._replace(high=1e7))
    kind = clean.pop("kind", DYNAMIC)
    mass = clean.pop("mass") if "mass" in clean else _check_mass(mass * scale**2, area, kind, count)
    if kind == STATIC and (np.any(velocity) or np.any(spin)):
        raise ValueError('a static body cannot have a velocity or spin; use kind="kinematic"')
    _question_units(state, 2 * scale * max((hull.inradius for hull in hulls), default=0.0), kind)

    rows = state.bodies.add() if count is None else state.bodies.add_many(count)
    bodies = state.bodies.array
    values = DEFAULTS | {"kind": kind, "mass": mass, "area": area * scale**2, "unit_inertia": gyration * scale**2}
    values |= {"position": position, "previous_position": position, "velocity": velocity, "spin": spin, "scale": scale}
    if state.dimensions == 2:
        values |= {"angle": angle, "previous_angle": angle, "local_center": _scaled(center, scale)}
    for name, value in (values | {"max_extent": extent * scale}).items():
        bodies[name][rows] = value
    bodies_changed(state)
    boxed = np.empty((), object)  # so that NumPy does not take the tuple for several values
    boxed[()] = Extras(tuple(shapes), None, density if isinstance(density, float) else 1.0)
    state.bodies.objects[rows] = boxed[()] if count is None else boxed
    attach(state, np.atleast_1d(rows), shapes, scale)
    if isinstance(kind, list):
        clean["kind"] = kind  # Writing it again stills the static ones.
    for name, value in clean.items():
        OPTIONS[name].write(state, rows, value)
    return rows


create_bodies = singledispatch(put_bodies)
"""`space.lifecycle` registers the way for 3D, which builds on `put_bodies`."""


def _check_options(options: Mapping[str, Any], count: int | None, also_known: Collection[str]) -> dict[str, Any]:
    known = BodyOptions.__annotations__
    for name in options:
        if name not in known:
            raise TypeError(f'there is no body option "{name}"{suggestion(name, [*known, *also_known])}')
    if "mass" in options and "density" in options:
        raise ValueError("give a body its mass or its density, not both")
    return {name: OPTIONS[name].check(name, value, count) for name, value in options.items()}


def _check_mass(mass: Any, area: float, kind: Any, count: int | None) -> Any:
    if area:
        return checks.numbers_for("mass (density x area)", mass, count, MASS)
    if DYNAMIC in np.atleast_1d(kind):
        raise ValueError('a dynamic body whose shapes have no area needs mass=; for a wall, use kind="static"')
    return mass


def _question_units(state: State, thickness: Any, kind: Any) -> None:
    """Once a world."""
    thickest = np.max(np.equal(kind, DYNAMIC) * thickness, initial=0)
    if thickest >= PIXEL_SIZED and not state.warned_of_units:
        state.warned_of_units = True
        advice = "if that is in pixels, divide your sizes and speeds by about 50, or things will seem to float"
        warn(f"a body is {thickest:g} m thick. Units are metres: {advice}")


def _scaled(point: Any, scale: Any) -> Any:
    return point * scale if isinstance(scale, float) else np.multiply.outer(scale, point)
