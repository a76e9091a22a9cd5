"""The options of a body in 3D: those of 2D that mean the same, and the rest anew."""

from functools import partial
from typing import Any

import numpy as np

from sandbox.core.state.dim3 import SPHERE, State3D
from sandbox.core.state.tables import DYNAMIC
from sandbox.physics.base import checks
from sandbox.physics.base.coordinates import joined
from sandbox.physics.base.edits import mark_modified
from sandbox.physics.bodies.options import OPTIONS, OPTIONS_IN, Option, stored_option, velocity_option

ONLY_SPHERES = 'in 3D, a dynamic body is one Sphere about its origin; give any other kind="static" or kind="kinematic"'
SHARED = (
    "mass",
    "density",
    "friction",
    "restitution",
    "gravity_scale",
    "drag",
    "angular_drag",
    "fixed_rotation",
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


def _read_orientation(state: Any, rows: Any) -> Any:
    turns = state.bodies.column("orientation")
    return joined(turns["axis"][rows], turns["w"][rows])


def _write_orientation(state: Any, rows: Any, value: Any) -> None:
    changed = np.extract((_read_orientation(state, rows) != value).any(axis=-1), rows)
    mark_modified(state, changed)
    scenery = changed[state.bodies.column("kind")[changed] != DYNAMIC]
    _turn_anchors(state, scenery, -1)
    for name in ("orientation", "previous_orientation"):
        state.bodies.column(name)["axis"][rows], state.bodies.column(name)["w"][rows] = value[..., :3], value[..., 3]
    _turn_anchors(state, scenery, 1)


def _turn_anchors(state: Any, bodies: Any, way: int) -> None:
    """Turn the anchors on some bodies by their orientations, or with -1 back by them."""
    for end in "ab" if len(bodies) else "":
        joints, anchors = (
            np.flatnonzero(np.isin(state.joints.column(end), bodies)),
            state.joints.column(f"anchor_{end}"),
        )
        turns = _read_orientation(state, state.joints.column(end)[joints])
        twice = 2 * np.cross(turns[:, :3], anchors[joints])
        anchors[joints] += twice * turns[:, 3:] * way + np.cross(turns[:, :3], twice)


def is_sphere(state: State3D, rows: Any) -> Any:
    shapes = state.bodies.column("first_shape")[rows]
    is_centred = ~state.solids.column("center")[shapes].any(axis=-1) & (state.shapes.column("next")[shapes] == 0)
    return is_centred & (state.solids.column("form")[shapes] == SPHERE)


def _write_kind(state: Any, rows: Any, kinds: Any) -> None:
    if np.any(np.equal(kinds, DYNAMIC) & ~is_sphere(state, rows)):
        raise ValueError(ONLY_SPHERES)
    OPTIONS["kind"].write(state, rows, kinds)


OPTIONS_IN[3] = SPATIAL_OPTIONS = {name: OPTIONS[name] for name in SHARED} | {
    "position": stored_option("position", "previous_position", check=check_vectors),
    "velocity": velocity_option("velocity", check_vectors),
    "orientation": Option(check_orientations, _read_orientation, _write_orientation),
    "spin": velocity_option("spin", check_vectors, "spin_arriving"),
    "kind": Option(OPTIONS["kind"].check, OPTIONS["kind"].read, _write_kind),
}
