"""Putting 3D bodies into the tables: as 2D ones are, and then their solids."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sandbox.core.state.dim3 import State3D
from sandbox.core.state.tables import DYNAMIC, STATIC
from sandbox.physics.base import checks
from sandbox.physics.base.checks import MASS, POSITIVE
from sandbox.physics.base.coordinates import lengths_of
from sandbox.physics.base.errors import suggestion
from sandbox.physics.bodies.creation import MOTION_IN, create_bodies, put_bodies
from sandbox.physics.bodies.options import BodyOptions
from sandbox.physics.bodies.solids import ONLY_SPHERES, SPATIAL_OPTIONS
from sandbox.physics.geometry.shapes import OVERRIDES, Shape, check_shape
from sandbox.physics.geometry.shapes3d import NOWHERE, Sphere, form_of

DENSITY = 1000.0


@create_bodies.register
def create_solids(
    state: State3D,
    shapes: Sequence[Shape],
    count: int | None,
    motion: Mapping[str, Any],
    options: Mapping[str, Any],
    scale: Any = 1.0,
) -> Any:
    given = (SPATIAL_OPTIONS[name].check(*pair, count) for name, pair in zip(MOTION_IN[3], motion.items(), strict=True))
    _, orientation, _, spin = map(np.asarray, given)
    _check(shapes, count, options, np.any(spin))
    own = dict(options)
    scale = checks.numbers_for("scale", scale, count, POSITIVE)
    if "mass" not in own or "density" in own:
        density = SPATIAL_OPTIONS["density"].check("density", own.get("density", DENSITY), count)
        mass = sum(shape.area * (shape.density or density) for shape in shapes) * scale**3
        if "mass" not in own:
            own.pop("density", None)
            own |= {"mass": checks.numbers_for("mass (density x volume)", mass, count, MASS)} if np.any(mass) else {}

    rows = put_bodies(state, shapes, count, motion, own, scale)
    bodies = state.bodies.array
    bodies["area"][rows] *= scale
    _add_solids(state, np.atleast_1d(rows), shapes, np.reshape(scale, (-1, 1)))
    SPATIAL_OPTIONS["orientation"].write(state, rows, orientation)
    return rows


def _check(shapes: Sequence[Shape], count: int | None, options: Mapping[str, Any], is_spinning: Any) -> None:
    for shape in shapes:
        check_shape(shape, 3)
    own = [name for shape in shapes for name in OVERRIDES if getattr(shape, name) is not None]
    for name in (*options, *own):
        if name in BodyOptions.__annotations__ and name not in SPATIAL_OPTIONS:
            raise TypeError(f'the option "{name}" is not available in 3D')
        if name not in SPATIAL_OPTIONS or name in MOTION_IN[3]:
            raise TypeError(f'there is no body option "{name}"{suggestion(name, SPATIAL_OPTIONS)}')
    kinds = SPATIAL_OPTIONS["kind"].check("kind", options.get("kind", "dynamic"), count)
    is_sphere = len(shapes) == 1 and isinstance(shapes[0], Sphere) and shapes[0].center == NOWHERE
    if DYNAMIC in np.atleast_1d(kinds) and not is_sphere:
        raise ValueError(f"{ONLY_SPHERES}. Got {', '.join(map(repr, shapes)) or 'no shape'}")
    if is_spinning and np.all(np.equal(kinds, STATIC)):
        raise ValueError('a static body cannot have a velocity or spin; use kind="kinematic"')


def _add_solids(state: State3D, rows: Any, shapes: Sequence[Shape], scale: Any) -> None:
    state.solids.extend(len(state.shapes) - len(state.solids))
    slots, extents = state.bodies.column("first_shape")[rows], state.bodies.column("max_extent")
    state.bodies.column("unit_inertia")[rows] = 0.4 * state.shapes.column("radius")[slots] ** 2
    for shape in shapes:
        for name, value in form_of(shape).items():
            if name == "orientation":
                state.solids.column(name)["axis"][slots], state.solids.column(name)["w"][slots] = value  # type: ignore[misc]
            else:
                state.solids.column(name)[slots] = value if name == "form" else scale * np.array(value)
        corner = sum(lengths_of(state.solids.column(name)[slots]) for name in ("center", "half"))
        extents[rows] = np.maximum(extents[rows], corner + state.shapes.column("radius")[slots])
        slots = state.shapes.column("next")[slots]
