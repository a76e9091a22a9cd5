"""The options of a body in 3D: those of 2D that mean the same, and the rest anew."""

from functools import partial
from typing import Any

import numpy as np

from sandbox.core.state.dim3 import SPHERE, State3D
from sandbox.core.state.tables import DYNAMIC, STATIC
from sandbox.physics.base import checks
from sandbox.physics.base.checks import NOT_NEGATIVE
from sandbox.physics.base.coordinates import THIRD, joined, vectors_of
from sandbox.physics.base.edits import assign, mark_modified
from sandbox.physics.bodies.options import OPTIONS, OPTIONS_IN, Option

ONLY_SPHERES = 'in 3D, a dynamic body is one Sphere about its origin; give any other kind="static" or kind="kinematic"'
SHARED = (
    "mass",
    "density",
    "friction",
    "restitution",
    "gravity_scale",
    "layer",
    "collides_with",
    "group",
    "color",
    "tag",
)
check_vectors = partial(checks.vectors_for, size=3)


def check_orientations(name: str, value: Any, count: int | None) -> Any:
    given = checks.array(name, value)
    if given.shape not in ((4,), (count, 4)):
        raise ValueError(f"{name} must be a quaternion, as x, y, z and w; got {checks.shown(value)}")
    sizes = np.linalg.norm(given, axis=-1, keepdims=True)
    if not np.all(sizes > 1e-9):
        raise ValueError(f"{name} must not be all zeros; (0, 0, 0, 1) is upright")
    return given / sizes


def _still(state: Any, rows: Any, name: str, value: Any) -> Any:
    """Among many bodies, the static ones are passed over."""
    static = state.bodies.column("kind")[rows] == STATIC
    if static.all() and np.any(value) and static.size:
        raise ValueError(f'a static body cannot have a {name}, got {checks.shown(value)}; use kind="kinematic"')
    return np.where(static[..., None], 0.0, value)


def _write_position(state: Any, rows: Any, value: Any) -> None:
    for name in ("position", "previous_position"):
        assign(state, rows, name, np.asarray(value)[..., :2])
        assign(state, rows, THIRD[name], np.asarray(value)[..., 2])


def _write_velocity(state: Any, rows: Any, value: Any) -> None:
    value = _still(state, rows, "velocity", value)
    OPTIONS["velocity"].write(state, rows, value[..., :2])
    OPTIONS["spin"].write(state, rows, value[..., 2])


def _write_pose(name: str, state: Any, rows: Any, value: Any) -> None:
    column = state.poses.column(name)
    differs = (column[rows] != value).reshape(np.size(rows), -1).any(axis=1) if np.size(rows) else []
    column[rows] = value
    mark_modified(state, np.atleast_1d(rows)[differs])


def _write_spin(state: Any, rows: Any, value: Any) -> None:
    _write_pose("spin", state, rows, _still(state, rows, "spin", value))
    state.poses.column("arriving")[rows] = False


def _read_orientation(state: Any, rows: Any) -> Any:
    turns = state.poses.column("orientation")
    return joined(turns["axis"][rows], turns["w"][rows])


def _write_orientation(state: Any, rows: Any, value: Any) -> None:
    changed = np.extract((_read_orientation(state, rows) != value).any(axis=-1), rows)
    mark_modified(state, changed)
    scenery = changed[state.bodies.column("kind")[changed] != DYNAMIC]
    _turn_anchors(state, scenery, -1)
    for name in ("orientation", "previous"):
        state.poses.column(name)["axis"][rows], state.poses.column(name)["w"][rows] = value[..., :3], value[..., 3]
    _turn_anchors(state, scenery, 1)


def _turn_anchors(state: Any, bodies: Any, way: int) -> None:
    """Turn the anchors on some bodies by their orientations, or with -1 back by them."""
    for side, end in enumerate("ab" if len(bodies) else ""):
        joints = np.flatnonzero(np.isin(state.joints.column(end), bodies))
        flat, z = state.joints.column(f"anchor_{end}"), state.joints.column("guide_a")[:, side]
        arms, turns = joined(flat[joints], z[joints]), _read_orientation(state, state.joints.column(end)[joints])
        twice = 2 * np.cross(turns[:, :3], arms)
        arms += twice * turns[:, 3:] * way + np.cross(turns[:, :3], twice)
        flat[joints], z[joints] = arms[:, :2], arms[:, 2]


def _write_drag(state: Any, rows: Any, value: Any) -> None:
    for name in ("drag", "angular_drag"):  # The second is the drag along z.
        assign(state, rows, name, value)


def is_sphere(state: State3D, rows: Any) -> Any:
    shapes = state.bodies.column("first_shape")[rows]
    is_centred = ~state.solids.column("center")[shapes].any(axis=-1) & (state.shapes.column("next")[shapes] == 0)
    return is_centred & (state.solids.column("form")[shapes] == SPHERE)


def _write_kind(state: Any, rows: Any, kinds: Any) -> None:
    if np.any(np.equal(kinds, DYNAMIC) & ~is_sphere(state, rows)):
        raise ValueError(ONLY_SPHERES)
    OPTIONS["kind"].write(state, rows, kinds)
    state.poses.column("spin")[np.extract(state.bodies.column("kind")[rows] == STATIC, rows)] = 0


def _of_pose(name: str, check: Any, write: Any = None) -> Option:
    return Option(
        check, lambda state, rows: state.tables["poses"].column(name)[rows], write or partial(_write_pose, name)
    )


OPTIONS_IN[3] = SPATIAL_OPTIONS = {name: OPTIONS[name] for name in SHARED} | {
    "position": Option(check_vectors, lambda state, rows: vectors_of(state, "position", rows), _write_position),
    "velocity": Option(check_vectors, lambda state, rows: vectors_of(state, "velocity", rows), _write_velocity),
    "orientation": Option(check_orientations, _read_orientation, _write_orientation),
    "spin": _of_pose("spin", check_vectors, _write_spin),
    "kind": Option(OPTIONS["kind"].check, OPTIONS["kind"].read, _write_kind),
    "drag": Option(OPTIONS["drag"].check, OPTIONS["drag"].read, _write_drag),
    "angular_drag": _of_pose("angular_drag", partial(checks.numbers_for, allowed=NOT_NEGATIVE)),
    "fixed_rotation": _of_pose("fixed_rotation", OPTIONS["fixed_rotation"].check),
}
