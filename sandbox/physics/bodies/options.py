"""The options of a body. Each is declared once, and serves as a keyword and as a property, for one body or many.

In this module, `rows` is one index or an array of indices. A value is one value, or an array with one for each row.
One index is an `int`, for which the functions use plain numbers, because NumPy would take ten times as long.
"""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from sandbox.core.state.state import State
from sandbox.core.state.tables import AUTOMATIC_COLOR, STATIC
from sandbox.physics.base import checks
from sandbox.physics.base.checks import COORDINATE, MASS, NOT_NEGATIVE, POSITIVE, Color
from sandbox.physics.base.edits import assign, invalidate_joint_islands
from sandbox.physics.base.handles import read_cell, write_cell
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.bodies import user_data
from sandbox.physics.bodies.enabling import read_enabled, true_kinds, write_enabled
from sandbox.physics.bodies.kinds import (
    KIND_NAMES,
    KINDS,
    write_kind,
)
from sandbox.physics.bodies.layers import (
    layer_bits,
    layer_names,
    layers_in,
    mask_of,
)
from sandbox.physics.bodies.removed_tags import update_tag
from sandbox.physics.bodies.shapes import mass_properties, solids
from sandbox.physics.geometry.rotations3d import check_orientations
from sandbox.physics.sprites.sprite import Sprite, check_sprite, read_sprites, write_sprites


class BodyOptions(TypedDict, total=False):
    """The keywords that every way of adding bodies takes. `docs/physics.md` describes them."""

    kind: str | Sequence[str]
    mass: ArrayLike
    density: ArrayLike
    center_of_mass: ArrayLike | None
    inertia: ArrayLike | None
    friction: ArrayLike
    restitution: ArrayLike
    surface_speed: ArrayLike
    rolling_resistance: ArrayLike
    sensor: bool | Sequence[bool]
    detects_sensors: bool | Sequence[bool]
    one_way: bool | Sequence[bool]
    drag: ArrayLike
    angular_drag: ArrayLike
    ground_friction: ArrayLike
    gravity_scale: ArrayLike
    fixed_rotation: bool | Sequence[bool]
    layer: str | Sequence[str]
    collides_with: Collection[str] | None
    group: int | Sequence[int]
    color: Color | Sequence[Color] | None
    sprite: Sprite | Sequence[Sprite | None] | None
    tag: str | Sequence[str] | None
    data: Any
    enabled: bool | Sequence[bool]


class Extras(NamedTuple):
    """The Python objects that belong to a body, which are kept in `state.bodies.objects`."""

    shapes: tuple[Any, ...]
    tag: str | None
    density: float = 1.0  # The body's density at its creation, which applies to shapes without their own.
    data: Any = None
    center_of_mass: Vec2 | None = None  # The centre that the user has given, in place of that of the shapes.
    unit_inertia: float | None = None  # The inertia that the user has given, per kilogram.


@dataclass(frozen=True)
class Option:
    """The three functions that implement one option of a body."""

    check: Callable[[str, Any, int | None], Any]
    """The function that checks and cleans a value, without touching the world."""
    read: Callable[[State, Any], Any]
    write: Callable[[State, Any, Any], None]
    """The function that stores a clean value. It may refuse the value, but only before it has changed anything."""
    is_stored: bool = False
    """Whether `read` only returns the column that has the option's name."""


def option_in(dimensions: int, key: str, attribute: str) -> Option:
    """Return an option, or raise `AttributeError` about `attribute` if a world of so many dimensions lacks it."""
    try:
        return OPTIONS_IN[dimensions][key]
    except KeyError:
        raise AttributeError(f'"{attribute}" is not available in {dimensions}D') from None


def _read_column(state: State, rows: Any, name: str) -> Any:
    return read_cell(getattr(state.bodies.cells, name), rows) if type(rows) is int else state.bodies.column(name)[rows]


def _write_column(state: State, rows: Any, name: str, value: Any) -> None:
    """Write a column without noting an edit, as suits a column on which nothing in the core's caches depends."""
    if type(rows) is int:
        write_cell(getattr(state.bodies.cells, name), rows, value)
    else:
        state.bodies.column(name)[rows] = value


def stored_option(name: str, *copies: str, check: Any, affects_joints: bool = False) -> Option:
    """Return an option that is stored directly in a column of the bodies. The columns `copies` get the same value."""

    def write(state: State, rows: Any, value: Any) -> None:
        changed = assign(state, rows, name, value)
        for copy in copies:
            _write_column(state, rows, copy, value)
        if affects_joints and (type(changed) is int or len(changed)):
            invalidate_joint_islands(state, changed)

    return Option(check, lambda state, rows: _read_column(state, rows, name), write, is_stored=True)


def _per_row(function: Callable[[Any], Any], values: Any) -> Any:
    """Apply a function to one value, or to each value of an array."""
    if not isinstance(values, np.ndarray):
        return function(values)
    if values.dtype != object:  # Most values repeat, so call the function once for each distinct value.
        distinct, inverse = np.unique(values, return_inverse=True)
        return _per_row(function, distinct.astype(object))[inverse]
    return np.fromiter(map(function, values.tolist()), object, len(values))


def velocity_option(name: str, check: Any, arriving: str = "arriving") -> Option:
    """Return an option for a linear or angular velocity, which a static body cannot have.

    Assigning it skips the static bodies among many, and cancels a `move_to` by clearing the column `arriving`.
    """

    def write(state: State, rows: Any, value: Any) -> None:
        static = true_kinds(state.bodies, rows) == STATIC
        if static if type(rows) is int else static.any():
            if np.all(static) and np.any(value):
                raise ValueError(f'a static body cannot have a {name}, got {checks.shown(value)}; use kind="kinematic"')
            is_vector = state.bodies.column(name).ndim > 1
            value = np.where(np.expand_dims(static, -1) if is_vector else static, 0.0, value)
        assign(state, rows, name, value)
        _write_column(state, rows, arriving, 0)

    return Option(check, stored_option(name, check=check).read, write, is_stored=True)


def _read_kind(state: State, rows: Any) -> Any:
    if type(rows) is int:
        return KIND_NAMES[state.bodies.cells.disabled_kind[rows] or state.bodies.cells.kind[rows]]
    return _per_row(KIND_NAMES.__getitem__, true_kinds(state.bodies, rows))


def _read_density(state: State, rows: Any) -> Any:
    mass, area = _read_column(state, rows, "mass"), _read_column(state, rows, "area")
    return mass / (area or math.inf) if type(rows) is int else mass / np.where(area > 0, area, np.inf)


def _write_density(state: State, rows: Any, density: Any) -> None:
    area, is_one = _read_column(state, rows, "area"), type(rows) is int
    if not (area if is_one else area.all()):
        raise ValueError("density means nothing for a body whose shapes have no area; set its mass")
    check = checks.number if is_one else checks.array
    OPTIONS["mass"].write(state, rows, check("mass (density x area)", density * area, MASS))


def _write_ground_friction(state: State, rows: Any, friction: Any) -> None:
    changed = assign(state, rows, "ground_friction", friction)
    if type(changed) is int or len(changed):
        state.settings.cells.uses_ground_friction[0] = True


def _write_layer(state: State, rows: Any, names: Any) -> None:
    bits = layer_bits(state, names)
    assign(state, rows, "layer", bits[names] if isinstance(names, str) else [bits[name] for name in names])


def _check_layer_set(name: str, value: Any, count: int | None) -> list[str] | None:
    if value is not None and (isinstance(value, str) or not isinstance(value, Collection)):
        raise TypeError(f'{name} must be a set of layers, such as {{"ground"}}, got {checks.shown(value)}')
    return None if value is None else sorted({checks.text(f"each layer of {name}", layer) for layer in value})


def _read_mask(state: State, rows: Any) -> Any:
    return _per_row(lambda mask: layers_in(state, mask), _read_column(state, rows, "mask"))


def _write_mask(state: State, rows: Any, names: list[str] | None) -> None:
    assign(state, rows, "mask", mask_of(state, names))


def _check_colors(name: str, value: Any, count: int | None) -> Any:
    def check_one(name: str, value: Any) -> int:
        return AUTOMATIC_COLOR if value is None else checks.color(name, value)

    if isinstance(value, np.ndarray) and value.shape in ((count, 3), (count, 4)):
        return checks.colors(name, value)
    is_sequence = isinstance(value, list | tuple | np.ndarray)
    is_one = is_sequence and len(value) and isinstance(value[0], int | float | np.number)
    return checks.each(name, value, None if is_one else count, check_one)


def _write_color(state: State, rows: Any, colors: Any) -> None:
    _write_column(state, rows, "color", colors)


def _write_tag(state: State, rows: Any, tags: Any) -> None:
    objects, listed = state.bodies.objects, [rows] if type(rows) is int else rows.tolist()
    for row, tag in zip(listed, tags if isinstance(tags, list) else [tags] * len(listed), strict=True):
        objects[row] = objects[row]._replace(tag=tag)
        update_tag(state, row)


def _numbers(allowed: checks.Range) -> Any:
    return lambda name, value, count: (
        checks.number(name, value, allowed) if count is None else checks.numbers_for(name, value, count, allowed)
    )


def _vectors(size: int) -> Any:
    check_one = checks.vector if size == 2 else checks.vector3
    return lambda name, value, count: (
        check_one(name, value) if count is None else checks.vectors_for(name, value, count, size=size)
    )


def _each(check: Callable[[str, Any], Any]) -> Any:
    return lambda name, value, count: check(name, value) if count is None else checks.each(name, value, count, check)


def _or_none(check: Any) -> Any:
    return lambda name, value, count: None if value is None else check(name, value, count)


def _check_data(name: str, value: Any, count: int | None) -> Any:
    """Accept any value for one body. For many, a list, a tuple, a range or an array has one value for each."""
    if count is None:
        return value
    values = checks.each(name, value, count, lambda name, item: item)
    return values if isinstance(values, list) else [values] * count


def _decoded(name: str, decode: Callable[[State, Any], Any]) -> Callable[[State, Any], Any]:
    """Return an option's `read` function, which passes each value of a column through `decode`."""
    return lambda state, rows: _per_row(partial(decode, state), _read_column(state, rows, name))


OPTIONS: dict[str, Option] = {
    "position": stored_option("position", "previous_position", check=_vectors(2)),
    "angle": stored_option("angle", "previous_angle", check=_numbers(COORDINATE)),
    "velocity": velocity_option("velocity", _vectors(2)),
    "spin": velocity_option("spin", _numbers(COORDINATE)),
    "kind": Option(
        _each(lambda name, value: KINDS[checks.choice(name, value, KINDS)]),
        _read_kind,
        write_kind,
    ),
    "mass": stored_option("mass", check=_numbers(MASS), affects_joints=True),
    "density": Option(_numbers(POSITIVE._replace(advice=MASS.advice)), _read_density, _write_density),
    "center_of_mass": Option(
        _or_none(_vectors(2)),
        lambda state, rows: _read_column(state, rows, "local_center"),
        mass_properties.write_center_of_mass,
    ),
    "inertia": Option(_or_none(_numbers(POSITIVE)), mass_properties.read_inertia, mass_properties.write_inertia),
    "friction": stored_option("friction", check=_numbers(NOT_NEGATIVE)),
    "restitution": stored_option("restitution", check=_numbers(checks.RESTITUTION)),
    "surface_speed": stored_option("surface_speed", check=_numbers(COORDINATE)),
    "rolling_resistance": stored_option("rolling_resistance", check=_numbers(NOT_NEGATIVE)),
    "sensor": stored_option("sensor", check=_each(checks.flag)),
    "detects_sensors": stored_option("detects_sensors", check=_each(checks.flag)),
    "one_way": stored_option("one_way", check=_each(checks.flag)),
    "drag": stored_option("drag", check=_numbers(NOT_NEGATIVE)),
    "angular_drag": stored_option("angular_drag", check=_numbers(NOT_NEGATIVE)),
    "ground_friction": Option(
        _numbers(NOT_NEGATIVE), partial(_read_column, name="ground_friction"), _write_ground_friction, is_stored=True
    ),
    "enabled": Option(_each(checks.flag), read_enabled, write_enabled),
    "gravity_scale": stored_option("gravity_scale", check=_numbers(COORDINATE)),
    "fixed_rotation": stored_option("fixed_rotation", check=_each(checks.flag), affects_joints=True),
    "layer": Option(_each(checks.text), _decoded("layer", lambda state, bit: layer_names(state)[bit]), _write_layer),
    "collides_with": Option(_check_layer_set, _read_mask, _write_mask),
    "group": stored_option("group", check=_each(partial(checks.integer, low=-(2**31), high=2**31 - 1))),
    "color": Option(
        _check_colors,
        _decoded("color", lambda state, color: None if color == AUTOMATIC_COLOR else checks.color_text(color)),
        _write_color,
    ),
    "sprite": Option(_each(check_sprite), read_sprites, write_sprites),
    "tag": Option(
        _each(lambda name, value: None if value is None else checks.text(name, value)),
        lambda state, rows: _per_row(lambda extras: extras.tag, state.bodies.objects[rows]),
        _write_tag,
    ),
    "data": Option(_check_data, user_data.read_data, user_data.write_data),
}
"""The options of a 2D body."""

ONLY_IN_2D: tuple[str, ...] = ("angle", "one_way", "sprite", "ground_friction")
OPTIONS_3D = {name: option for name, option in OPTIONS.items() if name not in ONLY_IN_2D} | {
    "position": stored_option("position", "previous_position", check=_vectors(3)),
    "velocity": velocity_option("velocity", _vectors(3)),
    "spin": velocity_option("spin", _vectors(3), "spin_arriving"),
    "center_of_mass": replace(OPTIONS["center_of_mass"], check=_or_none(_vectors(3))),
    "orientation": Option(check_orientations, solids.read_orientation, solids.write_orientation),
}
OPTIONS_IN = {2: OPTIONS, 3: OPTIONS_3D}
"""The options of a body, by the number of dimensions of its world."""
