"""Giving a body other shapes, or the same shapes at another size."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from sandbox.core.base.table import IndexArray
from sandbox.core.base.tolerances import SPECULATIVE_MARGIN
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.state import State
from sandbox.core.state.tables import DYNAMIC
from sandbox.physics.base import checks
from sandbox.physics.base.checks import MASS
from sandbox.physics.base.coordinates import centers_of_mass, lengths_of, to_world
from sandbox.physics.base.edits import NO_ROWS, placement_edited, wake_one
from sandbox.physics.bodies.creation import check_option_names_3d, check_shapes
from sandbox.physics.bodies.enabling import enabled_for_edit, true_kinds
from sandbox.physics.bodies.reshaping import rows
from sandbox.physics.bodies.shapes.mass_properties import write_mass_properties
from sandbox.physics.bodies.shapes.shape_rows import add_shapes, compact_vertices
from sandbox.physics.bodies.shapes.solids import add_solids, check_solids
from sandbox.physics.geometry.mass import mass_of
from sandbox.physics.geometry.shapes import Box, Shape, check_shape


def stored_shapes(state: State, body: int) -> tuple[Shape, ...]:
    """Return a body's shapes at their true size. A carved shape is still one shape here."""
    shapes, scale = state.bodies.objects[body].shapes, state.bodies.cells.scale[body]
    return shapes if scale == 1 else tuple(shape._scaled(scale) for shape in shapes)


def public_shapes(state: State, body: int) -> tuple[Shape, ...]:
    return tuple(shown for shape in stored_shapes(state, body) for shown in shape._public)


def assign_shapes(state: State, body: int, given: Any) -> None:
    """Give a body one shape or several in place of its own. Equal shapes change nothing, and wake nothing."""
    is_several = isinstance(given, Iterable) and not isinstance(given, str)
    shapes = tuple(check_shape(shape, state.dimensions) for shape in (given if is_several else [given]))
    check_can_change(state, body, shapes)
    if shapes != stored_shapes(state, body):
        with enabled_for_edit(state, body):
            replace_shapes(state, body, shapes)


def resize_body(state: State, body: int, factor: float) -> None:
    """Multiply every length of a body by `factor`, about the body's origin."""
    factor = checks.number("factor", factor, checks.POSITIVE)
    shapes = tuple(shape._scaled(factor) for shape in public_shapes(state, body))
    check_can_change(state, body, shapes)
    if factor != 1:
        with enabled_for_edit(state, body):
            replace_shapes(state, body, shapes, factor)


def check_can_change(state: State, body: int, shapes: Sequence[Shape] | None) -> None:
    """Raise if a body cannot have these shapes. None stands for whatever carving leaves."""
    if state.bodies.cells.fabric_id[body]:
        raise ValueError("a particle of a rope, cloth or soft body cannot change its shape; use world.cut on those")
    if len(state.characters) > 1 and body in state.characters.column("body"):
        box = shapes[0] if shapes else None
        is_plain = isinstance(box, Box) and not (any(box.center) or box.angle or box.radius or box.sensor)
        if not (shapes and is_plain and all(shape.sensor for shape in shapes[1:])):
            raise ValueError("a character must stay one plain Box(width, height), which only sensor shapes may follow")
    if shapes is not None and state.dimensions == 3:
        check_option_names_3d(shapes, {})
        check_solids(shapes, true_kinds(state.bodies, body))


def mass_with(state: State, body: int, shapes: Sequence[Shape]) -> float:
    """Return the mass that a body would have with other shapes of the same density. Lines have no density to keep."""
    extras, cells = state.bodies.objects[body], state.bodies.cells
    old = mass_of(extras.shapes, extras.density) * cells.scale[body] ** state.dimensions
    new, mass = mass_of(shapes, extras.density), cells.mass[body]
    return float(new * (mass / old) if old and new else mass or new)


def replace_shapes(state: State, body: int, shapes: tuple[Shape, ...], factor: float = 1.0) -> None:
    """Replace a body's shapes. Those that it already has keep their rows. `factor` scales its own mass properties."""
    extras, cells, is_2d = state.bodies.objects[body], state.bodies.cells, state.dimensions == 2
    places: dict[int, list[int]] = {}
    for part, shape in enumerate(extras.shapes if is_2d and cells.scale[body] == 1 else ()):
        places.setdefault(id(shape), []).append(part)
    new_parts, fresh = np.full(len(extras.shapes), -1), []
    for part, shape in enumerate(shapes):
        if places.get(id(shape)):
            new_parts[places[id(shape)].pop(0)] = part
        else:
            fresh.append(part)
    check_shapes(state, [shapes[part] for part in fresh], 1, is_new_body=False)
    if mass := mass_with(state, body, shapes):
        checks.number("the mass with these shapes", mass, MASS)

    old = rows.shape_rows_of(state, body)
    old_parts = new_parts[state.shapes.column("part")[old]]
    kept, gone = old[old_parts >= 0], old[old_parts < 0]
    is_local = len(kept) > 0 and cells.compound[body] and cells.kind[body] != DYNAMIC
    orphans = rows.remove_rows(state, body, gone)
    add_shapes(state, body, [shapes[part] for part in fresh])
    added, parts = rows.shape_rows_of(state, body) if fresh else NO_ROWS, state.shapes.column("part")
    parts[added], parts[kept] = np.array(fresh, int)[parts[added]], old_parts[old_parts >= 0]
    listed = np.append(kept, added)
    rows.link_rows(state, body, listed[parts[listed].argsort(kind="stable")])

    mass_ratio = mass / cells.mass[body] if cells.kind[body] == DYNAMIC else 1.0
    cells.compound[body], cells.scale[body], cells.mass[body] = bool(is_local or len(listed) > 1), 1.0, mass
    center, unit_inertia = extras.center_of_mass, extras.unit_inertia
    state.bodies.objects[body] = extras._replace(
        shapes=shapes, center_of_mass=center and center * factor, unit_inertia=unit_inertia and unit_inertia * factor**2
    )
    if isinstance(state, State3D):
        add_solids(state, np.array([body]), shapes, 1.0)
    write_mass_properties(state, body)
    if is_local and not any(shapes[part].sensor or cells.sensor[body] for part in fresh):
        rows.place_rows(state, added)
        _wake_near(state, body, added)
    else:
        placement_edited(state, body)
    if orphans:
        order = gone.argsort()  # The nth new hull is the heir of the nth old one, which is exact for a new size.
        numbers = np.minimum(order[gone[order].searchsorted(orphans.shapes)], len(added) - 1)
        rows.scale_forces(state, orphans.contacts, min(mass_ratio, 1.0))  # The old forces would throw a lighter body.
        rows.hand_over(state, body, orphans, np.append(added, 0)[numbers], np.ones(len(numbers), bool))
    compact_vertices(state)


def _wake_near(state: State, body: int, shapes: IndexArray) -> None:
    """Wake the sleeping bodies that may reach into a box around some new rows of a body's shapes."""
    sleepers = np.flatnonzero(state.bodies.column("island")) if len(shapes) else NO_ROWS
    if len(sleepers):
        column, extents = state.shapes.column, state.bodies.column("max_extent")[sleepers]
        centers = to_world(state, np.full(len(shapes), body), column("centroid")[shapes])
        reach = (column("outer_radius")[shapes] + column("radius")[shapes] + 2 * SPECULATIVE_MARGIN)[:, None]
        low, high, places = (centers - reach).min(0), (centers + reach).max(0), centers_of_mass(state, sleepers)
        for sleeper in sleepers[lengths_of(places - places.clip(low, high)) <= extents].tolist():
            wake_one(state, sleeper)
