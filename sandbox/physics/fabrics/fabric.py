"""What ropes, cloth and soft bodies have in common.

The particles of one fabric have the same `fabric_id`, which by default keeps them from colliding with each other.
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from sandbox.core.base.table import IndexArray
from sandbox.core.solver.softness import ITERATED_CYCLES
from sandbox.core.state.joints import DIRECT, IDLE
from sandbox.core.state.state import State, joints_changed
from sandbox.core.state.tables import BEND, ROD, SPRING
from sandbox.core.step import refresh
from sandbox.physics.base import checks
from sandbox.physics.base.checks import MASS, POSITIVE, Floats
from sandbox.physics.base.edits import wake
from sandbox.physics.base.errors import warn
from sandbox.physics.bodies.enabling import FABRIC_STAYS_ENABLED
from sandbox.physics.bodies.options import OPTIONS
from sandbox.physics.fabrics.particles import Particles, add_particles
from sandbox.physics.geometry.shapes import Shape
from sandbox.physics.joints.joint import create_joints
from sandbox.physics.joints.options import Fields, fields_of

DAMPING_TIME = 0.004
"""The ratio of damping to stiffness in a fabric's springs, in seconds. It damps ripples, but hardly slow swings."""
SUBSTEP_TOLERANCE = 1.25
"""A warning is given if a fabric's springs need more than this many times the world's substeps."""


class Recipe(NamedTuple):
    """How a fabric was made. Options that can change later, such as stiffness, are kept in its joints instead.

    Each row of `State.fabrics` holds a `fabric_id`, and has the recipe of that fabric as its object. A recipe is
    immutable, because snapshots and forks share it.
    """

    type: str  # "rope", "cloth" or "soft_body".
    folds: bool = False  # Whether the links of a cloth go slack.
    shape: Shape | None = None  # The outline of a soft body.
    particles: int = 0  # The number of particles that was asked of a soft body. It may have a few more or fewer.


class Fabric(Particles):
    """The particles of a rope, a cloth or a soft body, with the properties of the whole."""

    __slots__ = ()

    @property  # type: ignore[override]
    def mass(self) -> float:
        """The mass of the whole fabric, in kg. Assigning it gives each particle an equal part."""
        return float(self._state.bodies.column("mass")[self._rows()].sum())

    @mass.setter
    def mass(self, mass: float) -> None:
        OPTIONS["mass"].write(self._state, self._rows(), _mass_each(mass, len(self)))

    @property
    def break_force(self) -> float | None:
        """The force above which a link snaps and gives a `broken` event, in newtons, or None for no limit."""
        weakest = self._state.joints.column("break_force")[self._links()].min(initial=math.inf)
        return None if math.isinf(weakest) else float(weakest)

    @break_force.setter
    def break_force(self, force: float | None) -> None:
        self._write_joints(np.concatenate([self._links(), self._shear_links()]), fields_of("break_force", force))

    def _rescale(self, scale: float) -> None:
        super()._rescale(scale)
        self._state.joints.column("rest")[self._shear_links()] *= scale

    def _shear_links(self) -> IndexArray:
        """Return the rows of the diagonal springs that keep a cloth from skewing."""
        return self._joints_within(self._state.joints.column("is_shear_link"))

    def _bends(self) -> IndexArray:
        """Return the rows of the bend joints, each of which keeps three neighbouring particles in line."""
        return self._joints_within(self._state.joints.column("kind") == BEND)

    def _stiffness(self, rows: IndexArray) -> float | None:
        """Return the stiffness of the whole fabric that some joints provide, or None if they are rigid or absent."""
        joints = self._state.joints.array[rows[:1]]
        return (
            float(joints["stiffness"][0] / joints["stiffness_ratio"][0])
            if len(rows) and joints["kind"][0] != ROD
            else None
        )

    def _set_link_stiffness(self, name: str, stiffness: float | None) -> None:
        """Make the links springs, or rods if `stiffness` is None. `name` is the option's name, for messages."""
        joints, links = self._state.joints, self._links()
        rest, pulls_only, ratio = (joints.column(column)[links] for column in ("rest", "pulls_only", "stiffness_ratio"))
        if self._write_joints(links, link_fields(rest, pulls_only, ratio, check_stiffness(name, stiffness))):
            self._warn_if_too_stiff(name, links)

    def _set_stiffness(self, name: str, rows: IndexArray, stiffness: float) -> None:
        """Set the stiffness of the whole fabric that the shear links or bend joints in `rows` provide."""
        if len(rows) == 0:
            raise ValueError(f"{name} can be changed only if it was given when this was made")
        ratio = self._state.joints.column("stiffness_ratio")[rows]
        if self._write_joints(rows, elastic_fields(ratio, checks.number(name, stiffness, POSITIVE))):
            self._warn_if_too_stiff(name, rows)

    def _warn_if_too_stiff(self, name: str, rows: IndexArray) -> None:
        """Warn if the springs in `rows` will act softer than was asked.

        The iterative solver limits a spring's frequency to `ITERATED_CYCLES` per substep. The direct solver has no such
        limit.
        """
        state, joints = self._state, self._state.joints.array[rows]
        settings, mass = state.settings.array[0], state.bodies.column("mass")[joints["a"]]
        phase_per_step = settings["dt"] * np.sqrt(joints["stiffness"] / mass * np.where(joints["kind"] == BEND, 1.5, 2))
        needed = math.ceil(phase_per_step.max(initial=0) / (math.tau * ITERATED_CYCLES))
        if needed > SUBSTEP_TOLERANCE * settings["substeps"]:
            refresh(state)
            if not np.isin(state.joint_graph.methods.array[rows], (DIRECT, IDLE)).all():
                text = f"{name} is too stiff for so fine a mesh, and acts softer: the world needs substeps={needed}"
                warn(text, "stiff_springs")

    def _write_joints(self, rows: IndexArray, fields: Fields) -> bool:
        """Write fields of some joints, and wake the fabric if any value changed. Return whether any did."""
        joints = self._state.joints.array
        if differs := any(np.any(joints[name][rows] != value) for name, value in fields.items()):
            for name, value in fields.items():
                joints[name][rows] = value
            wake(self._state, self._rows())
            joints_changed(self._state)
        return differs


def check_stiffness(name: str, stiffness: Any) -> float | None:
    return None if stiffness is None else checks.number(name, stiffness, POSITIVE)


def elastic_fields(ratio: Any, stiffness: float) -> Fields:
    """Return the fields of a damped spring that is one part of a fabric with the given stiffness.

    `ratio` is the stiffness of one joint divided by that of the whole. It makes the fabric act alike at any resolution.
    """
    return {"stiffness_ratio": ratio, "stiffness": ratio * stiffness, "damping": ratio * stiffness * DAMPING_TIME}


def link_fields(length: Any, pulls_only: Any, ratio: Any, stiffness: float | None) -> Fields:
    """Return the joint fields of a link, which is a rod if `stiffness` is None and otherwise a spring."""
    fields = {"rest": length, "pulls_only": pulls_only, **elastic_fields(ratio, stiffness or 0.0)}
    if stiffness is None:
        return fields | {"kind": ROD, "high": length, "low": np.where(pulls_only, -math.inf, length)}
    return fields | {"kind": SPRING, "high": math.inf, "low": -math.inf}


def add_fabric(
    state: State, recipe: Recipe, positions: Floats, radius: float, mass: float, options: Mapping[str, Any]
) -> IndexArray:
    """Add the particles of a new fabric, record its recipe, and return the rows of the particles.

    `mass` is the mass of the whole fabric. It applies only if `options` gives neither a mass nor a density.
    """
    if not np.all(options.get("enabled", True)):
        raise ValueError(FABRIC_STAYS_ENABLED)
    if "mass" in options or "density" not in options:
        options = {**options, "mass": _mass_each(options.get("mass", mass), len(positions))}
    rows = add_particles(state, positions, None, radius, options)
    state.settings.column("fabric_count")[0] += 1
    table, fabric_ids = state.fabrics, state.bodies.column("fabric_id")
    # Drop the recipes of fabrics that have no particles left. That reads every body, so it is done only when the
    # number of recipes reaches a power of two.
    if table.living_count().bit_count() == 1:
        table.remove(np.flatnonzero((table.array != 0) & ~np.isin(table.array, fabric_ids)))
    row = table.add()
    table.objects[row] = recipe
    table.array[row] = fabric_ids[rows] = state.settings.column("fabric_count")[0]
    return rows


def add_bends(state: State, lines: IndexArray, spacing: float, width: float, bend: float, in_surface: bool) -> None:
    """Add bend joints that make each column of `lines`, an array of particle rows, act as a beam.

    A particle at a distance d from the midpoint of its neighbours gives a curvature of 2d / L², where L is `spacing`.
    So each joint has the stiffness 4 · `bend` · `width` / L³.
    """
    ends = {"a": lines[1:-1].ravel(), "b": lines[:-2].ravel(), "c": lines[2:].ravel()}
    fields = {
        "kind": BEND,
        "in_surface": in_surface,
        "collide": True,
        **ends,
        **elastic_fields(4 * width / spacing**3, bend),
    }
    create_joints(state, len(ends["a"]), fields)


def add_faces(state: State, corners: IndexArray, border_edges: Any) -> None:
    """Add triangles of surface. `border_edges` has a bit for each side of a triangle that is on a cloth's border."""
    faces = state.faces.add_many(len(corners))
    for name, values in zip(("a", "b", "c", "border_edges"), (*corners.T, border_edges), strict=True):
        state.faces.column(name)[faces] = values


class Sheet(Fabric):
    """A fabric that has a surface: a cloth or a soft body."""

    __slots__ = ()

    @property
    def triangles(self) -> IndexArray:
        """The triangles of the surface, as counter-clockwise indices into this sequence, of shape (triangles, 3)."""
        faces = self._state.faces
        corners = self._index_by_row()[np.stack([faces.column(name)[faces.living()] for name in "abc"], axis=1)]
        return checks.read_only(corners[(corners >= 0).all(axis=1)])


def _mass_each(total: Any, count: int) -> float:
    return checks.number("the mass of each particle", checks.number("mass", total, MASS) / max(count, 1), MASS)
