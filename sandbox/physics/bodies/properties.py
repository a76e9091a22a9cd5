"""The descriptors that turn the options of bodies into properties of `Body` and of `Bodies`.

Games use the properties of one body thousands of times in a frame, so each call in Python counts there.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from sandbox.core.state.tables import DYNAMIC
from sandbox.physics.base import checks
from sandbox.physics.base.checks import COORDINATE, PLAIN
from sandbox.physics.base.edits import motion_edited, placement_edited
from sandbox.physics.base.vec2 import Vec2, new_vector
from sandbox.physics.base.vec3 import Vec3
from sandbox.physics.bodies.options import ONLY_IN_2D, OPTIONS, OPTIONS_IN, Option, option_in

T = TypeVar("T")

FAR = COORDINATE.high
"""The largest size of a component of a position or a velocity."""


class BodyProperty(property, Generic[T]):
    """The property of `Body` for the option of the same name. A `setter` replaces the general one."""

    def __init__(self, doc: str, *, setter: Any = None) -> None:
        self.__doc__, self._setter = doc, setter

    def __set_name__(self, owner: Any, name: str) -> None:
        option, doc = OPTIONS_IN[owner._dimensions][name], self.__doc__
        getter = _column_getter(name, owner._dimensions) if option.is_stored else _getter(option)
        super().__init__(getter, self._setter or _setter(name, option), doc=doc)
        self.__doc__ = doc

    if TYPE_CHECKING:

        def __get__(self, body: Any, owner: type | None = None) -> T: ...  # type: ignore[override]
        def __set__(self, body: Any, value: Any) -> None: ...


def without_2d_options(kind: type[T]) -> type[T]:
    """Make the options that only a 2D body has raise `AttributeError` on a class of 3D bodies."""

    def refusal(name: str) -> property:
        def refuse(body: Any, value: Any = None) -> None:
            body._rows()
            option_in(3, name, name)

        return property(refuse, refuse, doc=getattr(kind, name).__doc__)

    for name in ONLY_IN_2D:
        setattr(kind, name, refusal(name))
    return kind


def _getter(option: Option) -> Callable[[Any], Any]:
    read = option.read
    return lambda body: read(body._state, body._rows())


def _setter(name: str, option: Option) -> Callable[[Any, Any], None]:
    check, write = option.check, option.write
    return lambda body, value: write(body._state, body._rows(), check(name, value, None))


def _column_getter(name: str, dimensions: int) -> Callable[[Any], Any]:
    """Return a getter that reads a column of the bodies without calling any other Python function."""

    def number(body: Any) -> Any:
        table, row = body._table, body._index
        if table.generation_cells[row] != body._generation:
            raise body._removed_error()
        return getattr(table.cells, name)[row]

    def vec2(body: Any) -> Vec2:
        table, row = body._table, body._index
        if table.generation_cells[row] != body._generation:
            raise body._removed_error()
        xs, ys = getattr(table.cells, name)
        return new_vector(Vec2, (xs[row], ys[row]))

    def vec3(body: Any) -> Vec3:
        table, row = body._table, body._index
        if table.generation_cells[row] != body._generation:
            raise body._removed_error()
        xs, ys, zs = getattr(table.cells, name)
        return new_vector(Vec3, (xs[row], ys[row], zs[row]))

    if dimensions == 3:
        return vec3 if name in ("position", "velocity", "spin") else number
    return vec2 if name in ("position", "velocity") else number


def set_velocity(body: Any, velocity: Any) -> None:
    """Assign the velocity of a 2D body. For a dynamic body this takes a quarter of the time of the general setter."""
    table, row = body._table, body._index
    if table.generation_cells[row] != body._generation:
        raise body._removed_error()
    try:
        x, y = velocity
    except (TypeError, ValueError) as error:
        raise checks.unpacking_error("velocity", velocity, error) from None
    if not (type(x) in PLAIN and type(y) in PLAIN and abs(x) <= FAR and abs(y) <= FAR):
        x, y = checks.vector("velocity", (x, y))
    cells = table.cells
    if cells.kind[row] != DYNAMIC:
        OPTIONS["velocity"].write(body._state, row, new_vector(Vec2, (float(x), float(y))))
        return
    xs, ys = cells.velocity
    if xs[row] != x or ys[row] != y:
        motion_edited(body._state, row)
    xs[row], ys[row] = x, y


def set_position(body: Any, position: Any) -> None:
    """Assign the position of a 2D body, in half the time of the general setter."""
    row, cells = body._rows(), body._table.cells
    x, y = checks.vector("position", position)
    (xs, ys), (previous_xs, previous_ys) = cells.position, cells.previous_position
    differs = xs[row] != x or ys[row] != y
    xs[row] = previous_xs[row] = x
    ys[row] = previous_ys[row] = y
    if differs:
        placement_edited(body._state, row)


class OptionProperty(Generic[T]):
    """A descriptor for an option of `Bodies`. `key` names the option, if the attribute's name differs."""

    def __init__(self, doc: str, key: str = "") -> None:
        self.__doc__, self.key = doc, key

    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self.key = name, self.key or name

    def __get__(self, bodies: Any, owner: type | None = None) -> T:
        if bodies is None:
            return self  # type: ignore[return-value]
        rows = bodies._rows()
        values = option_in(bodies._state.dimensions, self.key, self.name).read(bodies._state, rows)
        return checks.read_only(bodies._scatter(self.key, values))  # type: ignore[return-value]

    def __set__(self, bodies: Any, value: Any) -> None:
        rows, option = bodies._rows(), option_in(bodies._state.dimensions, self.key, self.name)
        if len(rows) < len(bodies) and self.key != "collides_with":
            value = bodies._gather(value, self.key == "color" or option.read(bodies._state, rows).ndim > 1)
        option.write(bodies._state, rows, option.check(self.name, value, len(rows)))
