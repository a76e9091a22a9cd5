"""Adding bodies to the tables. Every check comes before the first write."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from sandbox.core.base.table import IndexArray
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.state import State, all_bodies_changed
from sandbox.core.state.tables import AUTOMATIC_COLOR, DYNAMIC, STATIC
from sandbox.physics.base import checks
from sandbox.physics.base.checks import MASS, SIZE
from sandbox.physics.base.edits import list_edit
from sandbox.physics.base.errors import suggestion, warn
from sandbox.physics.base.limits import check_room
from sandbox.physics.bodies.options import EVERY_LAYER, ONLY_IN_2D, OPTIONS, OPTIONS_IN, BodyOptions, Extras, new_layers
from sandbox.physics.bodies.shape_rows import add_shapes, copy_shapes
from sandbox.physics.bodies.solids import add_solids, check_solids
from sandbox.physics.geometry.mass import MassData, mass_data_of
from sandbox.physics.geometry.shapes import OVERRIDES, Shape, check_shape

MOTION_IN = {2: ("position", "angle", "velocity", "spin"), 3: ("position", "orientation", "velocity", "spin")}
"""The options that give a new body its pose and velocity, by the number of dimensions."""
FRICTION = 0.6
"""The default coefficient of friction."""
DENSITY_IN = {2: 1.0, 3: 1000.0}
"""The default density, in kg/m² or kg/m³, by the number of dimensions."""
PIXEL_SIZED = 20.0
"""The thickness from which a dynamic body was probably measured in pixels, in m."""


class _Recipe(NamedTuple):
    """The checked arguments for some new bodies. Each value is for all of them, or is an array with one for each."""

    motion: list[Any]  # The values of `MOTION_IN`.
    kind: Any
    mass: Any
    density: Any
    scale: Any
    mass_data: MassData  # The mass properties at a scale of 1.
    options: dict[str, Any]  # All the other options.


def create_body(
    state: State,
    shapes: Sequence[Shape],
    motion: Mapping[str, Any],
    options: Mapping[str, Any],
    also_known: Collection[str] = (),
) -> int:
    """Add one body, and return its row. The cost does not depend on the size of the world.

    `motion` holds the values of `MOTION_IN`, in order. Its keys are the caller's argument names, for error messages.
    `also_known` lists the caller's other keywords, to suggest in place of a misspelt option.
    """
    recipe = _check(state, shapes, None, motion, options, 1.0, also_known or MOTION_IN[state.dimensions])
    row = _add_template(state, shapes, recipe)
    cells, (position, rotation, velocity, spin) = state.bodies.cells, recipe.motion
    cells.kind[row], cells.mass[row] = recipe.kind, recipe.mass
    for axis, part in enumerate(position):
        cells.position[axis][row] = cells.previous_position[axis][row] = part
        cells.velocity[axis][row] = velocity[axis]
    if isinstance(state, State3D):
        state.bodies.column("spin")[row] = spin
        add_solids(state, np.array([row]), shapes, 1.0)
        _write_orientations(state, row, rotation)
    else:
        cells.angle[row] = cells.previous_angle[row] = rotation
        cells.spin[row] = spin
    list_edit(state, row)
    for name, value in recipe.options.items():
        OPTIONS[name].write(state, row, value)
    return row


def create_bodies(
    state: State,
    shapes: Sequence[Shape],
    count: int,
    motion: Mapping[str, Any],
    options: Mapping[str, Any],
    scale: Any = 1.0,
) -> IndexArray:
    """Add `count` bodies, each with its shapes multiplied by `scale`, and return their rows. See `create_body`."""
    recipe = _check(state, shapes, count, motion, options, scale, ())
    if count == 0:
        return np.zeros(0, np.intp)
    first = _add_template(state, shapes, recipe)
    rows = np.append(first, state.bodies.add_many(count - 1))
    state.bodies.raw[rows] = state.bodies.raw[first]
    state.bodies.objects[rows] = state.bodies.objects[first : first + 1]
    (position, rotation, velocity, spin), scale = recipe.motion, recipe.scale
    area, _, center, unit_inertia, extent = recipe.mass_data
    values = {"kind": recipe.kind, "mass": recipe.mass, "scale": scale, "max_extent": extent * scale}
    values |= {"area": area * scale**2, "unit_inertia": unit_inertia * scale**2}
    values |= {"position": position, "previous_position": position, "velocity": velocity, "spin": spin}
    if state.dimensions == 2:
        values |= {"angle": rotation, "previous_angle": rotation, "local_center": np.multiply.outer(scale, center)}
    for name, value in values.items():
        state.bodies.column(name)[rows] = value
    all_bodies_changed(state)
    copy_shapes(state, rows, scale)
    if isinstance(state, State3D):
        state.bodies.column("area")[rows] *= scale  # A solid's `area` is its volume.
        add_solids(state, rows, shapes, scale)
        _write_orientations(state, rows, rotation)
    if isinstance(recipe.kind, list):
        recipe.options["kind"] = recipe.kind  # Writing the kinds again zeroes the velocities of the static bodies.
    for name, value in recipe.options.items():
        OPTIONS[name].write(state, rows, value)
    return rows


def _add_template(state: State, shapes: Sequence[Shape], recipe: _Recipe) -> int:
    """Add a body with its shapes, its mass properties and the default options, and return its row."""
    row = state.bodies.add()
    cells, (area, _, center, unit_inertia, extent) = state.bodies.cells, recipe.mass_data
    cells.friction[row], cells.gravity_scale[row], cells.scale[row] = FRICTION, 1.0, 1.0
    cells.mask[row], cells.color[row], cells.modified[row] = EVERY_LAYER, AUTOMATIC_COLOR, True
    cells.area[row], cells.unit_inertia[row], cells.max_extent[row] = area, unit_inertia, extent
    if state.dimensions == 2:
        cells.local_center[0][row], cells.local_center[1][row] = center
    state.bodies.objects[row] = Extras(tuple(shapes), None, recipe.density if type(recipe.density) is float else 1.0)
    add_shapes(state, row, shapes)
    return row


def _write_orientations(state: State, rows: Any, rotation: Any) -> None:
    for name in ("orientation", "previous_orientation"):
        column = state.bodies.column(name)
        column["axis"][rows], column["w"][rows] = rotation[..., :3], rotation[..., 3]


def _check(
    state: State,
    shapes: Sequence[Shape],
    count: int | None,
    motion: Mapping[str, Any],
    options: Mapping[str, Any],
    scale: Any,
    also_known: Collection[str],
) -> _Recipe:
    """Check the arguments for one body, if `count` is None, or else for `count` bodies."""
    dimensions, known, copies = state.dimensions, OPTIONS_IN[state.dimensions], 1 if count is None else count
    hulls, corners, inradius = 0, 0, 0.0
    for shape in shapes:
        for hull in check_shape(shape, dimensions)._hulls:
            hulls, corners, inradius = hulls + 1, corners + len(hull.vertices), max(hull.inradius, inradius)
    check_room(state, bodies=copies, hulls=copies * hulls, vertices=copies * corners)
    names = zip(MOTION_IN[dimensions], motion, strict=True)
    values = [known[name].check(key, motion[key], count) for name, key in names]
    if dimensions == 3:
        _check_option_names_3d(shapes, options)
    clean = _check_options(options, count, also_known)
    if "layer" in clean or "collides_with" in clean:
        new_layers(state, clean.get("layer"), clean.get("collides_with"))
    scale = checks.numbers_for("scale", scale, count, checks.POSITIVE)
    density = clean.pop("density", DENSITY_IN[dimensions])
    mass_data, kind = mass_data_of(shapes, density), clean.pop("kind", DYNAMIC)
    if count is not None and mass_data.extent:
        checks.array("size (shape x scale)", scale * 2 * mass_data.extent, SIZE._replace(high=1e7))
    if dimensions == 3:
        check_solids(shapes, kind)
    mass = clean.pop("mass", None)
    if mass is None:
        mass = _check_mass(mass_data.mass * scale**dimensions, mass_data.area, kind, count, dimensions)
    if kind != DYNAMIC:
        _check_static_motion(dimensions, kind, values[2], values[3])
    if count is not None or 2 * inradius >= PIXEL_SIZED:
        _warn_if_pixel_sized(state, 2 * scale * inradius, kind)
    return _Recipe(values, kind, mass, density, scale, mass_data, clean)


def _check_static_motion(dimensions: int, kind: Any, velocity: Any, spin: Any) -> None:
    """Raise if static bodies are given a velocity or a spin. Among several kinds, the static bodies ignore it."""
    is_static = kind == STATIC
    is_spin_refused = is_static or (dimensions == 3 and isinstance(kind, list) and set(kind) <= {STATIC})
    if (is_static and np.count_nonzero(velocity)) or (is_spin_refused and np.count_nonzero(spin)):
        raise ValueError('a static body cannot have a velocity or spin; use kind="kinematic"')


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
