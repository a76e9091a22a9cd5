"""The parts of a body that exist only in 3D: its orientation, and its rows in the table of solids."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sandbox.core.state.dim3 import SPHERE, State3D
from sandbox.core.state.state import State
from sandbox.core.state.tables import DYNAMIC
from sandbox.physics.base import checks
from sandbox.physics.base.coordinates import lengths_of
from sandbox.physics.base.edits import mark_modified
from sandbox.physics.geometry.shapes import Shape
from sandbox.physics.geometry.shapes3d import ZERO, Sphere, solid_fields

ONLY_SPHERES = 'in 3D, a dynamic body is one Sphere about its origin; give any other kind="static" or kind="kinematic"'


def check_orientations(name: str, value: Any, count: int | None) -> Any:
    """Check one quaternion, or one for each of `count` bodies, and return the result normalised."""
    given = checks.array(name, value)
    if given.shape not in ((4,), (count, 4)):
        raise ValueError(f"{name} must be a quaternion, as x, y, z and w; got {checks.shown(value)}")
    sizes = np.linalg.norm(given, axis=-1, keepdims=True)
    if not np.all(sizes > 1e-9):
        raise ValueError(f"{name} must not be all zeros; (0, 0, 0, 1) is upright")
    return given / sizes


def read_orientation(state: State, rows: Any) -> Any:
    rotations = state.bodies.column("orientation")
    return np.concatenate([rotations["axis"][rows], rotations["w"][rows, None]], axis=-1)


def write_orientation(state: State, rows: Any, value: Any) -> None:
    """Set the orientations of some bodies. The joint anchors on a non-dynamic body rotate with the body."""
    changed = np.extract((read_orientation(state, rows) != value).any(axis=-1), rows)
    mark_modified(state, changed)
    non_dynamic = changed[state.bodies.column("kind")[changed] != DYNAMIC]
    _rotate_anchors(state, non_dynamic, -1)
    for name in ("orientation", "previous_orientation"):
        state.bodies.column(name)["axis"][rows], state.bodies.column(name)["w"][rows] = value[..., :3], value[..., 3]
    _rotate_anchors(state, non_dynamic, 1)


def _rotate_anchors(state: State, bodies: Any, sign: int) -> None:
    """Rotate the joint anchors on some bodies by the bodies' orientations, or by the inverses if `sign` is -1."""
    for end in "ab" if len(bodies) else "":
        joints = np.flatnonzero(np.isin(state.joints.column(end), bodies))
        anchors = state.joints.column(f"anchor_{end}")
        rotations = read_orientation(state, state.joints.column(end)[joints])
        twice = 2 * np.cross(rotations[:, :3], anchors[joints])
        anchors[joints] += twice * rotations[:, 3:] * sign + np.cross(rotations[:, :3], twice)


def is_sphere(state: State3D, rows: Any) -> Any:
    """Return whether each body is a single sphere about its origin, as a dynamic 3D body must be."""
    shapes = state.bodies.column("first_shape")[rows]
    is_centered = ~state.solids.column("center")[shapes].any(axis=-1) & (state.shapes.column("next")[shapes] == 0)
    return is_centered & (state.solids.column("form")[shapes] == SPHERE)


def check_solids(shapes: Sequence[Shape], kinds: Any) -> None:
    """Raise unless new 3D bodies of these kinds can have these shapes."""
    is_one_sphere = len(shapes) == 1 and isinstance(shapes[0], Sphere) and shapes[0].center == ZERO
    if DYNAMIC in np.atleast_1d(kinds) and not is_one_sphere:
        raise ValueError(f"{ONLY_SPHERES}. Got {', '.join(map(repr, shapes)) or 'no shape'}")


def add_solids(state: State3D, rows: Any, shapes: Sequence[Shape], scale: Any) -> None:
    """Give new bodies their rows of the table of solids, with the inertia and the extent that follow from them."""
    scale = np.reshape(scale, (-1, 1))
    state.solids.extend(len(state.shapes) - len(state.solids))
    slots, extents = state.bodies.column("first_shape")[rows], state.bodies.column("max_extent")
    state.bodies.column("unit_inertia")[rows] = 0.4 * state.shapes.column("radius")[slots] ** 2
    for shape in shapes:
        for name, value in solid_fields(shape).items():
            if name == "orientation":
                state.solids.column(name)["axis"][slots], state.solids.column(name)["w"][slots] = value  # type: ignore[misc]
            else:
                state.solids.column(name)[slots] = value if name == "form" else scale * np.array(value)
        corner = sum(lengths_of(state.solids.column(name)[slots]) for name in ("center", "half_extents"))
        extents[rows] = np.maximum(extents[rows], corner + state.shapes.column("radius")[slots])
        slots = state.shapes.column("next")[slots]
