"""Adding bodies to the tables. Every check comes before the first write."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from sandbox.core.state.dim3 import State3D
from sandbox.core.state.state import State, bodies_changed
from sandbox.core.state.tables import AUTOMATIC_COLOR, DYNAMIC, STATIC
from sandbox.physics.base import checks
from sandbox.physics.base.checks import MASS, SIZE
from sandbox.physics.base.errors import suggestion, warn
from sandbox.physics.base.limits import check_room
from sandbox.physics.bodies.options import EVERY_LAYER, ONLY_IN_2D, OPTIONS, OPTIONS_IN, BodyOptions, Extras, new_layers
from sandbox.physics.bodies.shape_rows import add_shapes
from sandbox.physics.bodies.solids import add_solids, check_solids, write_orientation
from sandbox.physics.geometry.mass import mass_data_of
from sandbox.physics.geometry.shapes import OVERRIDES, Shape, check_shape

MOTION_IN = {2: ("position", "angle", "velocity", "spin"), 3: ("position", "orientation", "velocity", "spin")}
"""The options that give a new body its pose and velocity, by the number of dimensions."""
DEFAULTS = {"friction": 0.6, "gravity_scale": 1.0, "mask": EVERY_LAYER, "color": AUTOMATIC_COLOR, "modified": True}
"""The columns of a new body's row that do not default to zero."""
DENSITY_IN = {2: 1.0, 3: 1000.0}
"""The default density, in kg/m² or kg/m³, by the number of dimensions."""
PIXEL_SIZED = 20.0
"""The thickness from which a dynamic body was probably measured in pixels, in m."""


def create_bodies(
    state: State,
    shapes: Sequence[Shape],
    count: int | None,
    motion: Mapping[str, Any],
    options: Mapping[str, Any],
    scale: Any = 1.0,
    also_known: Collection[str] = (),
) -> Any:
    """Add one body (if `count` is None) or `count` bodies, and return the row or rows.

    `motion` holds the values of `MOTION_IN`, in order. Its keys are the caller's argument names, for error messages.
    `also_known` lists the caller's other keywords, to suggest in place of a misspelt option.
    """
    dimensions = state.dimensions
    hulls = [hull for shape in shapes for hull in check_shape(shape, dimensions)._hulls]
    copies, corners = 1 if count is None else count, sum(len(hull.vertices) for hull in hulls)
    check_room(state, bodies=copies, hulls=copies * len(hulls), vertices=copies * corners)
    position, rotation, velocity, spin = (
        OPTIONS_IN[dimensions][name].check(*given, count)
        for name, given in zip(MOTION_IN[dimensions], motion.items(), strict=True)
    )
    if dimensions == 3:
        _check_option_names_3d(shapes, options)
    clean = _check_options(options, count, also_known or (MOTION_IN[dimensions] if count is None else ()))
    new_layers(state, clean.get("layer"), clean.get("collides_with"))
    scale = checks.numbers_for("scale", scale, count, checks.POSITIVE)
    density = clean.pop("density", DENSITY_IN[dimensions])
    area, mass, center, unit_inertia, extent = mass_data_of(shapes, density)
    if count is not None and extent:
        checks.array("size (shape x scale)", scale * 2 * extent, SIZE._replace(high=1e7))
    kind = clean.pop("kind", DYNAMIC)
    if dimensions == 3:
        check_solids(shapes, kind)
    mass = (
        clean.pop("mass") if "mass" in clean else _check_mass(mass * scale**dimensions, area, kind, count, dimensions)
    )
    # Given a list of kinds, the static bodies ignore their spin. In 3D, a spin is refused if all are static.
    has_static_spin = (kind == STATIC if dimensions == 2 else np.all(np.equal(kind, STATIC))) and np.any(spin)
    if has_static_spin or (kind == STATIC and np.any(velocity)):
        raise ValueError('a static body cannot have a velocity or spin; use kind="kinematic"')
    _warn_if_pixel_sized(state, 2 * scale * max((hull.inradius for hull in hulls), default=0.0), kind)

    rows = state.bodies.add() if count is None else state.bodies.add_many(count)
    bodies = state.bodies.array
    values = DEFAULTS | {"kind": kind, "mass": mass, "area": area * scale**2, "unit_inertia": unit_inertia * scale**2}
    values |= {"position": position, "previous_position": position, "velocity": velocity, "spin": spin, "scale": scale}
    if dimensions == 2:
        values |= {"angle": rotation, "previous_angle": rotation, "local_center": _scaled(center, scale)}
    for name, value in (values | {"max_extent": extent * scale}).items():
        bodies[name][rows] = value
    bodies_changed(state)
    boxed = np.empty((), object)  # The box keeps NumPy from taking the tuple for several values.
    boxed[()] = Extras(tuple(shapes), None, density if isinstance(density, float) else 1.0)
    state.bodies.objects[rows] = boxed[()] if count is None else boxed
    add_shapes(state, np.atleast_1d(rows), shapes, scale)
    if isinstance(state, State3D):
        bodies["area"][rows] *= scale  # A solid's `area` is its volume.
        add_solids(state, np.atleast_1d(rows), shapes, scale)
        write_orientation(state, rows, rotation)
    if isinstance(kind, list):
        clean["kind"] = kind  # Writing the kinds again zeroes the velocities of the static bodies.
    for name, value in clean.items():
        OPTIONS[name].write(state, rows, value)
    return rows


def _check_options(options: Mapping[str, Any], count: int | None, also_known: Collection[str]) -> dict[str, Any]:
    known = BodyOptions.__annotations__
    for name in options:
        if name not in known:
            raise TypeError(f'there is no body option "{name}"{suggestion(name, [*known, *also_known])}')
    if "mass" in options and "density" in options:
        raise ValueError("give a body its mass or its density, not both")
    return {name: OPTIONS[name].check(name, value, count) for name, value in options.items()}


def _check_option_names_3d(shapes: Sequence[Shape], options: Mapping[str, Any]) -> None:
    """Raise if a body or one of its shapes is given an option that a 3D world lacks."""
    for name in (*options, *(name for shape in shapes for name in OVERRIDES if getattr(shape, name) is not None)):
        if name in ONLY_IN_2D and name in BodyOptions.__annotations__:
            raise TypeError(f'the option "{name}" is not available in 3D')
        if name not in OPTIONS_IN[3] or name in MOTION_IN[3]:
            raise TypeError(f'there is no body option "{name}"{suggestion(name, OPTIONS_IN[3])}')


def _check_mass(mass: Any, area: float, kind: Any, count: int | None, dimensions: int) -> Any:
    """Check the mass that follows from the density. A body without an area has no such mass, so cannot be dynamic."""
    if area:
        return checks.numbers_for(f"mass (density x {'area' if dimensions == 2 else 'volume'})", mass, count, MASS)
    if DYNAMIC in np.atleast_1d(kind):
        raise ValueError('a dynamic body whose shapes have no area needs mass=; for a wall, use kind="static"')
    return mass


def _warn_if_pixel_sized(state: State, thickness: Any, kind: Any) -> None:
    """Warn if a dynamic body is so thick that its size was probably given in pixels. Each world warns only once."""
    thickest = np.max(np.equal(kind, DYNAMIC) * thickness, initial=0)
    if thickest >= PIXEL_SIZED and not state.warned_of_units:
        state.warned_of_units = True
        advice = "if that is in pixels, divide your sizes and speeds by about 50, or things will seem to float"
        warn(f"a body is {thickest:g} m thick. Units are metres: {advice}")


def _scaled(point: Any, scale: Any) -> Any:
    return point * scale if isinstance(scale, float) else np.multiply.outer(scale, point)
