"""Adding bodies to the tables. Every check comes before the first write."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from sandbox.core.base.table import IndexArray
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.state import State, all_bodies_changed
from sandbox.core.state.tables import AUTOMATIC_COLOR, DYNAMIC, STATIC
from sandbox.physics.base import checks
from sandbox.physics.base.checks import COORDINATE, MASS, SIZE
from sandbox.physics.base.edits import list_edit
from sandbox.physics.base.errors import suggestion, warn
from sandbox.physics.base.limits import check_room
from sandbox.physics.bodies.layers import EVERY_LAYER, new_layers
from sandbox.physics.bodies.options import ONLY_IN_2D, OPTIONS, OPTIONS_IN, BodyOptions, Extras
from sandbox.physics.bodies.shapes.mass_properties import INERTIA_NEEDS_MASS
from sandbox.physics.bodies.shapes.shape_rows import add_shapes, copy_shapes
from sandbox.physics.bodies.shapes.solids import add_solids, check_solids
from sandbox.physics.geometry.mass import MassData, mass_data_of
from sandbox.physics.geometry.shapes import OVERRIDES, Shape, check_shape

MOTION_IN = {2: ("position", "angle", "velocity", "spin"), 3: ("position", "orientation", "velocity", "spin")}
"""The options that give a new body its pose and velocity, by the number of dimensions."""
FRICTION = 0.6
"""The default coefficient of friction."""
DENSITY_IN = {2: 1.0, 3: 1000.0}
"""The default density, in kg/m² or kg/m³, by the number of dimensions."""
STATIC_CANNOT_MOVE = 'a static body cannot have a velocity or spin; use kind="kinematic"'
PIXEL_SIZED = 20.0
"""The thickness from which a dynamic body was probably measured in pixels, in m."""


def create_body(
    state: State,
    shapes: Sequence[Shape],
    motion: tuple[Any, Any, Any, Any],
    options: Mapping[str, Any],
    also_known: Collection[str] = (),
) -> int:
    """Add one body, and return its row. The cost does not depend on the size of the world.

    `motion` holds the values of `MOTION_IN`. `also_known` lists the caller's other keywords, to suggest in place of a
    misspelt option.
    """
    inradius, (position, rotation, velocity, spin) = check_shapes(state, shapes, 1), motion
    if is_2d := state.dimensions == 2:
        position, rotation = checks.vector("position", position), checks.number("angle", rotation, COORDINATE)
        velocity, spin = checks.vector("velocity", velocity), checks.number("spin", spin, COORDINATE)
    else:
        position, rotation, velocity, spin = _check_motion(state, dict(zip(MOTION_IN[3], motion, strict=True)), None)
    clean = _check_options(state, shapes, options, None, also_known or MOTION_IN[state.dimensions])
    density, kind = clean.pop("density", DENSITY_IN[state.dimensions]), clean.pop("kind", DYNAMIC)
    mass_data = mass_data_of(shapes, density)
    if not is_2d:
        check_solids(shapes, kind)
    mass = clean.pop("mass", None) or _check_mass(mass_data.mass, mass_data.area, kind, None, state.dimensions)
    if not mass and clean.get("inertia"):
        raise ValueError(INERTIA_NEEDS_MASS)
    if kind == STATIC and (any(velocity) or (spin if is_2d else any(spin))):
        raise ValueError(STATIC_CANNOT_MOVE)
    if 2 * inradius >= PIXEL_SIZED:
        _warn_if_pixel_sized(state, 2 * inradius, kind)

    row = _add_template(state, shapes, mass_data, density)
    cells = state.bodies.cells
    cells.kind[row], cells.mass[row] = kind, mass
    if is_2d:
        (xs, ys), (previous_xs, previous_ys) = cells.position, cells.previous_position
        xs[row], ys[row] = previous_xs[row], previous_ys[row] = position
        cells.velocity[0][row], cells.velocity[1][row] = velocity
        cells.angle[row], cells.previous_angle[row], cells.spin[row] = rotation, rotation, spin
    else:
        _write_motion(state, row, position, rotation, velocity, spin)
        add_solids(state, np.array([row]), shapes, 1.0)  # type: ignore[arg-type]
    list_edit(state, row)
    for name in clean:
        OPTIONS[name].write(state, row, clean[name])
    return row


def create_bodies(
    state: State,
    shapes: Sequence[Shape],
    count: int,
    motion: Mapping[str, Any],
    options: Mapping[str, Any],
    scale: Any = 1.0,
) -> IndexArray:
    """Add `count` bodies, each with its shapes multiplied by `scale`, and return their rows.

    `motion` holds the values of `MOTION_IN`, in order. Its keys are the caller's argument names, for error messages.
    """
    dimensions, inradius = state.dimensions, check_shapes(state, shapes, count)
    position, rotation, velocity, spin = _check_motion(state, motion, count)
    clean = _check_options(state, shapes, options, count, ())
    scale = checks.numbers_for("scale", scale, count, checks.POSITIVE)
    density, kind = clean.pop("density", DENSITY_IN[dimensions]), clean.pop("kind", DYNAMIC)
    area, _, center, unit_inertia, extent = mass_data = mass_data_of(shapes, density)
    if extent:
        checks.array("size (shape x scale)", scale * 2 * extent, SIZE._replace(high=1e7))
    if dimensions == 3:
        check_solids(shapes, kind)
    mass = clean.pop("mass", None)
    if mass is None:
        mass = _check_mass(mass_data.mass * scale**dimensions, area, kind, count, dimensions)
    if clean.get("inertia") is not None and not np.all(mass):
        raise ValueError(INERTIA_NEEDS_MASS)
    # Given a list of kinds, the static bodies ignore their spin. In 3D, a spin is refused if all are static.
    has_static_spin = (kind == STATIC if dimensions == 2 else np.all(np.equal(kind, STATIC))) and np.any(spin)
    if has_static_spin or (kind == STATIC and np.any(velocity)):
        raise ValueError(STATIC_CANNOT_MOVE)
    _warn_if_pixel_sized(state, 2 * scale * inradius, kind)
    if count == 0:
        return np.zeros(0, np.intp)

    first = _add_template(state, shapes, mass_data, density)
    rows = np.append(first, state.bodies.add_many(count - 1))
    state.bodies.raw[rows] = state.bodies.raw[first]
    state.bodies.objects[rows] = state.bodies.objects[first : first + 1]
    values = {"kind": kind, "mass": mass, "scale": scale, "max_extent": extent * scale}
    values |= {"area": area * scale**2, "unit_inertia": unit_inertia * scale**2}
    values |= {"local_center": np.multiply.outer(scale, center)} if dimensions == 2 else {}
    for name, value in values.items():
        state.bodies.column(name)[rows] = value
    _write_motion(state, rows, position, rotation, velocity, spin)
    all_bodies_changed(state)
    copy_shapes(state, rows, scale)
    if isinstance(state, State3D):
        state.bodies.column("area")[rows] *= scale  # A solid's `area` is its volume.
        add_solids(state, rows, shapes, scale)
    if isinstance(kind, list):
        clean["kind"] = kind  # Writing the kinds again zeroes the velocities of the static bodies.
    for name, value in clean.items():
        OPTIONS[name].write(state, rows, value)
    return rows


def _add_template(state: State, shapes: Sequence[Shape], mass_data: MassData, density: Any) -> int:
    """Add a body with its shapes, its mass properties and the default options, and return its row."""
    bodies, (area, _, center, unit_inertia, extent) = state.bodies, mass_data
    row = bodies.add()
    cells = bodies.cells
    cells.friction[row], cells.gravity_scale[row], cells.scale[row] = FRICTION, 1.0, 1.0
    cells.mask[row], cells.color[row], cells.modified[row] = EVERY_LAYER, AUTOMATIC_COLOR, True
    cells.area[row], cells.unit_inertia[row], cells.max_extent[row] = area, unit_inertia, extent
    if center != (0, 0) and state.dimensions == 2:
        cells.local_center[0][row], cells.local_center[1][row] = center
    extras = (tuple(shapes), None, density if type(density) is float else 1.0, None, None, None)
    bodies.objects[row] = tuple.__new__(Extras, extras)
    add_shapes(state, row, shapes)
    return row


def _write_motion(state: State, rows: Any, position: Any, rotation: Any, velocity: Any, spin: Any) -> None:
    """Write the poses and velocities of new bodies through NumPy."""
    column = state.bodies.column
    column("velocity")[rows], column("spin")[rows] = velocity, spin
    for prefix in ("", "previous_"):
        column(f"{prefix}position")[rows] = position
        if state.dimensions == 2:
            column(f"{prefix}angle")[rows] = rotation
        else:
            orientations = column(f"{prefix}orientation")
            orientations["axis"][rows], orientations["w"][rows] = rotation[..., :3], rotation[..., 3]


def check_shapes(state: State, shapes: Sequence[Shape], count: int, is_new_body: bool = True) -> float:
    """Check that `count` bodies can have these shapes, and return the radius of the largest circle inside any."""
    hulls, corners, inradius = 0, 0, 0.0
    for shape in shapes:
        for hull in check_shape(shape, state.dimensions)._hulls:
            hulls, corners = hulls + 1, corners + len(hull.vertices)
            if hull.inradius > inradius:
                inradius = hull.inradius
    check_room(state, bodies=count * is_new_body, hulls=count * hulls, vertices=count * corners)
    return inradius


def _check_motion(state: State, motion: Mapping[str, Any], count: int | None) -> list[Any]:
    known, names = OPTIONS_IN[state.dimensions], MOTION_IN[state.dimensions]
    return [known[name].check(*given, count) for name, given in zip(names, motion.items(), strict=True)]


def _check_options(
    state: State, shapes: Sequence[Shape], options: Mapping[str, Any], count: int | None, also_known: Collection[str]
) -> dict[str, Any]:
    """Check the options of one body, if `count` is None, or else of `count` bodies. Return the clean values."""
    if state.dimensions == 3:
        check_option_names_3d(shapes, options)
    known, clean = BodyOptions.__annotations__, {}
    for name in options:
        if name not in known:
            raise TypeError(f'there is no body option "{name}"{suggestion(name, [*known, *also_known])}')
    if "mass" in options and "density" in options:
        raise ValueError("give a body its mass or its density, not both")
    for name in options:
        clean[name] = OPTIONS_IN[state.dimensions][name].check(name, options[name], count)
    if "layer" in clean or "collides_with" in clean:
        new_layers(state, clean.get("layer"), clean.get("collides_with"))
    return clean


def check_option_names_3d(shapes: Sequence[Shape], options: Mapping[str, Any]) -> None:
    """Raise if a body or one of its shapes is given an option that a 3D world lacks."""
    for name in (*options, *(name for shape in shapes for name in OVERRIDES if getattr(shape, name) is not None)):
        if name in ONLY_IN_2D and name in BodyOptions.__annotations__:
            raise TypeError(f'the option "{name}" is not available in 3D')
        if name not in OPTIONS_IN[3] or name in MOTION_IN[3]:
            raise TypeError(f'there is no body option "{name}"{suggestion(name, OPTIONS_IN[3])}')


def _check_mass(mass: Any, area: float, kind: Any, count: int | None, dimensions: int) -> Any:
    """Check the mass that follows from the density. A body without an area has no such mass, so cannot be dynamic."""
    if area and count is None and MASS.low <= mass <= MASS.high:
        return mass
    if area:
        return checks.numbers_for(f"mass (density x {'area' if dimensions == 2 else 'volume'})", mass, count, MASS)
    if DYNAMIC in kind if isinstance(kind, list) else kind == DYNAMIC:
        raise ValueError('a dynamic body whose shapes have no area needs mass=; for a wall, use kind="static"')
    return mass


def _warn_if_pixel_sized(state: State, thickness: Any, kind: Any) -> None:
    """Warn if a dynamic body is so thick that its size was probably given in pixels. Each world warns only once."""
    thickest = np.max(np.equal(kind, DYNAMIC) * thickness, initial=0)
    if thickest >= PIXEL_SIZED and not state.warned_of_units:
        state.warned_of_units = True
        advice = "if that is in pixels, divide your sizes and speeds by about 50, or things will seem to float"
        warn(f"a body is {thickest:g} m thick. Units are metres: {advice}", "pixel_sizes")
