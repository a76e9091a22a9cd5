"""The parts of a body that exist only in 3D: its orientation, and its rows in the table of solids."""

import math
from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from sandbox.core.state.dim3 import SPHERE, State3D
from sandbox.core.state.state import State
from sandbox.core.state.tables import DYNAMIC
from sandbox.physics.base import checks
from sandbox.physics.base.checks import PLAIN
from sandbox.physics.base.coordinates import lengths_of
from sandbox.physics.base.edits import mark_modified, placement_edited
from sandbox.physics.geometry.shapes import Shape
from sandbox.physics.geometry.shapes3d import ZERO, Sphere, solid_fields

ONLY_SPHERES = 'in 3D, a dynamic body is one Sphere about its origin; give any other kind="static" or kind="kinematic"'

_sorted_ends: WeakKeyDictionary[State, tuple[tuple[int, int], dict[str, Any]]] = WeakKeyDictionary()


def check_orientations(name: str, value: Any, count: int | None) -> Any:
    """Check one quaternion, or one for each of `count` bodies, and return the result normalised."""
    if type(value) is tuple and len(value) == 4 and all(type(part) in PLAIN and abs(part) <= 1 for part in value):
        x, y, z, w = value  # The usual case takes a fifth of the time in plain numbers.
        if (size := math.sqrt(x * x + y * y + z * z + w * w)) > 1e-9:
            return np.array((x / size, y / size, z / size, w / size))
    given = checks.array(name, value)
    if given.shape not in ((4,), (count, 4)):
        raise ValueError(f"{name} must be a quaternion, as x, y, z and w; got {checks.shown(value)}")
    sizes = np.linalg.norm(given, axis=-1, keepdims=True)
    if not np.all(sizes > 1e-9):
        raise ValueError(f"{name} must not be all zeros; (0, 0, 0, 1) is upright")
    return given / sizes


def read_orientation(state: State, rows: Any) -> Any:
    if type(rows) is int:
        orientation = state.bodies.cells.orientation
        xs, ys, zs = orientation.axis
        return xs[rows], ys[rows], zs[rows], orientation.w[rows]
    rotations = state.bodies.column("orientation")
    return np.concatenate([rotations["axis"][rows], rotations["w"][rows, None]], axis=-1)


def write_orientation(state: State, rows: Any, value: Any) -> None:
    """Set the orientations of some bodies. The joint anchors on a non-dynamic body rotate with the body."""
    if type(rows) is int:
        _write_one_orientation(state, rows, tuple(value.tolist()))
        return
    changed = np.extract((read_orientation(state, rows) != value).any(axis=-1), rows)
    mark_modified(state, changed)
    non_dynamic = changed[state.bodies.column("kind")[changed] != DYNAMIC]
    joints = _joints_on(state, non_dynamic) if len(non_dynamic) else {}
    _rotate_anchors(state, joints, -1)
    for name in ("orientation", "previous_orientation"):
        state.bodies.column(name)["axis"][rows], state.bodies.column(name)["w"][rows] = value[..., :3], value[..., 3]
    _rotate_anchors(state, joints, 1)


def _write_one_orientation(state: State, row: int, value: tuple[float, ...]) -> None:
    cells, differs = state.bodies.cells, read_orientation(state, row) != value
    joints = _joints_on(state, row) if differs and cells.kind[row] != DYNAMIC else {}
    _rotate_anchors(state, joints, -1)
    for orientation in cells.orientation, cells.previous_orientation:
        xs, ys, zs = orientation.axis
        xs[row], ys[row], zs[row], orientation.w[row] = value
    _rotate_anchors(state, joints, 1)
    if differs:
        placement_edited(state, row)


def _joints_on(state: State, rows: Any) -> dict[str, Any]:
    """Return the joints whose end "a", and those whose end "b", is on one of some bodies. An unused end is left out.

    The ends are sorted once for each set of joints, so that turning one body does not search them all.
    """
    table = state.joints
    if not table.living_count():
        return {}
    stamp, ends = _sorted_ends.get(state, (None, {}))
    if stamp != (table.version, table.newest):
        orders = {end: np.argsort(table.column(end)) for end in "ab"}
        ends = {end: (table.column(end)[order].astype(np.intp), order) for end, order in orders.items()}
        _sorted_ends[state] = (table.version, table.newest), ends
    found = {
        end: order[bodies.searchsorted(rows) : bodies.searchsorted(rows + 1)]
        if type(rows) is int
        else order[np.isin(bodies, rows)]
        for end, (bodies, order) in ends.items()
    }
    return {end: joints for end, joints in found.items() if len(joints)}


def _rotate_anchors(state: State, joints_by_end: dict[str, Any], sign: int) -> None:
    """Rotate some joints' anchors by their bodies' orientations, or by the inverses if `sign` is -1."""
    for end, joints in joints_by_end.items():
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
