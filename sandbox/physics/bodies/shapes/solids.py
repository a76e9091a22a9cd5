"""The parts of a body that exist only in 3D: its orientation, its inertia tensor, and its rows of solids."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sandbox.core.state.dim3 import State3D
from sandbox.core.state.solids import MESH, PLANE, SPHERE
from sandbox.core.state.state import State
from sandbox.core.state.tables import DYNAMIC
from sandbox.physics.base.checks import Floats
from sandbox.physics.base.coordinates import lengths_of
from sandbox.physics.base.edits import mark_modified, placement_edited
from sandbox.physics.base.handles import read_cell
from sandbox.physics.base.vec3 import Vec3
from sandbox.physics.bodies.shapes.models import drop_unused_models, model_row
from sandbox.physics.geometry.mass3d import inertia_of
from sandbox.physics.geometry.rotations3d import matrix_of
from sandbox.physics.geometry.shapes import Shape
from sandbox.physics.geometry.shapes3d import data_of

NO_VOLUME = (
    'a Mesh or a Plane has no volume, so its body cannot be dynamic; use kind="static" or kind="kinematic", '
    "or build a dynamic body of Hull(mesh.vertices) or of several convex shapes"
)


def read_orientation(state: State, rows: Any) -> Any:
    if type(rows) is int:
        orientation = state.bodies.cells.orientation
        xs, ys, zs = orientation.axis
        return xs[rows], ys[rows], zs[rows], orientation.w[rows]
    rotations = state.bodies.column("orientation")
    return np.concatenate([rotations["axis"][rows], rotations["w"][rows, None]], axis=-1)


def write_orientation(state: State, rows: Any, value: Any) -> None:
    """Set the orientations of some bodies."""
    if type(rows) is int:
        _write_one_orientation(state, rows, tuple(value.tolist()))
        return
    changed = np.extract((read_orientation(state, rows) != value).any(axis=-1), rows)
    mark_modified(state, changed)
    for name in ("orientation", "previous_orientation"):
        state.bodies.column(name)["axis"][rows], state.bodies.column(name)["w"][rows] = value[..., :3], value[..., 3]


def _write_one_orientation(state: State, row: int, value: tuple[float, ...]) -> None:
    cells, differs = state.bodies.cells, read_orientation(state, row) != value
    for orientation in cells.orientation, cells.previous_orientation:
        xs, ys, zs = orientation.axis
        xs[row], ys[row], zs[row], orientation.w[row] = value
    if differs:
        placement_edited(state, row)


def can_be_dynamic(state: State3D, rows: Any) -> Any:
    """Return whether each body is free of planes and meshes."""
    shapes, forms = state.bodies.column("first_shape")[rows], state.solids.column("form")
    result = np.ones(np.shape(shapes), bool)
    while np.any(shapes):
        result &= (forms[shapes] != PLANE) & (forms[shapes] != MESH)
        shapes = state.shapes.column("next")[shapes]
    return result


def check_solids(shapes: Sequence[Shape], kinds: Any) -> None:
    """Raise unless new 3D bodies of these kinds can have these shapes."""
    if not all(shape.area for shape in shapes) and DYNAMIC in np.atleast_1d(kinds):
        raise ValueError(NO_VOLUME)


def add_solids(state: State3D, rows: Any, shapes: Sequence[Shape], scale: Any) -> None:
    """Give new bodies their rows of the table of solids, and the mass properties that follow from them."""
    scale, column = np.broadcast_to(scale, len(rows)), state.solids.column
    state.solids.extend(len(state.shapes) - len(state.solids))
    slots, has_model = state.bodies.column("first_shape")[rows], False
    for solid in map(data_of, shapes):
        column("center")[slots] = np.multiply.outer(scale, solid.center)
        column("half_extents")[slots] = np.multiply.outer(scale, solid.half_extents)
        orientations = column("orientation")
        orientations["axis"][slots], orientations["w"][slots] = solid.orientation[:3], solid.orientation[3]
        column("form")[slots], column("scale")[slots] = solid.form, scale * solid.scale
        column("model")[slots] = model_row(state, solid.model) if solid.model else 0
        state.shapes.column("outer_radius")[slots] = scale * solid.outer_radius
        slots, has_model = state.shapes.column("next")[slots], has_model or solid.model is not None
    if has_model:
        drop_unused_models(state)
    write_inertia_tensors(state, rows, shapes)


def write_inertia_tensors(state: State, rows: Any, shapes: Sequence[Shape]) -> None:
    """Write the centre of mass, the inertia and the extent of some bodies that differ only in their scales."""
    column, extras = state.bodies.column, state.bodies.objects[rows[0]]
    scale, inertia, solids = column("scale")[rows], inertia_of(shapes, extras.density), list(map(data_of, shapes))
    center = np.multiply.outer(scale, inertia.center) if extras.center_of_mass is None else extras.center_of_mass
    is_sphere = len(solids) == 1 and solids[0].form == SPHERE
    radii = state.shapes.column("radius")[column("first_shape")[rows]]
    own_inertia = 0.4 * radii**2 if is_sphere else inertia.mean * scale**2
    column("local_center")[rows], column("unit_inertia")[rows] = center, extras.unit_inertia or own_inertia
    column("inertia_ratios")[rows], axes = inertia.ratios, column("principal_axes")
    axes["axis"][rows], axes["w"][rows] = inertia.axes[:3], inertia.axes[3]
    column("is_ball")[rows] = is_sphere and not (any(solids[0].center) or np.any(center))
    extent = np.zeros(len(rows)) if solids else np.sqrt(column("unit_inertia")[rows])
    for shape, solid in zip(shapes, solids, strict=True):
        distance = lengths_of(np.multiply.outer(scale, solid.center) - center)
        extent = np.maximum(extent, distance + scale * (solid.outer_radius + shape._hulls[0].radius))
    column("max_extent")[rows] = extent


def read_inertia_tensor(state: State, row: int) -> Floats:
    """Return a body's inertia tensor about its centre of mass, in its own axes."""
    cells = state.bodies.cells
    matrix = matrix_of((*read_cell(cells.principal_axes.axis, row), cells.principal_axes.w[row]))
    tensor: Floats = matrix * read_cell(cells.inertia_ratios, row) @ matrix.T * cells.unit_inertia[row]
    return tensor * float(cells.mass[row])


def spin_from(state: State, row: int, moment: Vec3) -> Vec3:
    """Return the angular velocity that an angular impulse gives a body that can rotate."""
    cells, (x, y, z, w) = state.bodies.cells, read_orientation(state, row)
    if not cells.is_ball[row]:
        axis, scalar = read_cell(cells.principal_axes.axis, row), cells.principal_axes.w[row]
        own = moment.rotated((x, y, z, -w)).rotated((*axis, -scalar))
        own = Vec3(*(part / ratio for part, ratio in zip(own, read_cell(cells.inertia_ratios, row), strict=True)))
        moment = own.rotated((*axis, scalar)).rotated((x, y, z, w))
    return moment / float(cells.unit_inertia[row] * cells.mass[row])
