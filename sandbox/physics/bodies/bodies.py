"""Many bodies at once, read and written as arrays."""

from collections.abc import Iterator, Sequence
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sandbox.core.base.table import IndexArray
from sandbox.core.state.state import State
from sandbox.core.state.tables import DYNAMIC
from sandbox.physics.base import checks
from sandbox.physics.base.checks import ANY, Floats
from sandbox.physics.base.coordinates import add_to
from sandbox.physics.base.edits import mark_modified, wake
from sandbox.physics.base.handles import Uncopied
from sandbox.physics.bodies.body import Body
from sandbox.physics.bodies.options import OptionProperty
from sandbox.physics.bodies.removal import remove_bodies


class Bodies(Uncopied, Sequence[Body]):
    """A sequence of living bodies; one that is removed drops out. Index it by number, slice, mask or list.

    Each property reads as a read-only array, and can be assigned one value for all or one for each.
    """

    __slots__ = ("_generations", "_indices", "_living", "_state", "_version")

    positions = OptionProperty[Floats]("position", "Of their origins, in metres; shape (n, 2), or in 3D (n, 3).")
    angles = OptionProperty[Floats]("angle", "In radians, counter-clockwise.")
    orientations = OptionProperty[Floats]("orientation", "In 3D, in place of angles: unit quaternions; shape (n, 4).")
    velocities = OptionProperty[Floats]("velocity", "In m/s; shape (n, 2), or in 3D (n, 3).")
    spins = OptionProperty[Floats]("spin", "In rad/s, counter-clockwise; in 3D of shape (n, 3).")
    kind = OptionProperty[NDArray[Any]]("kind", '"dynamic", "static" or "kinematic".')
    mass = OptionProperty[Floats]("mass", "Of each body, in kg.")
    density = OptionProperty[Floats]("density", "In kg/m², or in 3D kg/m³.")
    friction = OptionProperty[Floats]("friction", "Coefficients. A pair uses the geometric mean of its two.")
    restitution = OptionProperty[Floats]("restitution", "Bounciness, 0 to 1. A pair uses the larger.")
    surface_speed = OptionProperty[Floats]("surface_speed", "Of conveyors, in m/s, clockwise.")
    rolling_resistance = OptionProperty[Floats]("rolling_resistance", "The share of its load that brakes each.")
    sensor = OptionProperty[NDArray[Any]]("sensor", "Whether each only reports what enters it.")
    one_way = OptionProperty[NDArray[Any]]("one_way", "Whether each is solid only from its own +y side.")
    drag = OptionProperty[Floats]("drag", "The rate at which each loses speed, in 1/s.")
    angular_drag = OptionProperty[Floats]("angular_drag", "The rate at which each loses spin, in 1/s.")
    gravity_scale = OptionProperty[Floats]("gravity_scale", "How much of the world's gravity each feels.")
    fixed_rotation = OptionProperty[NDArray[Any]]("fixed_rotation", "Whether each is kept from turning.")
    layer = OptionProperty[NDArray[Any]]("layer", "The names of their collision layers.")
    collides_with = OptionProperty[NDArray[Any]]("collides_with", "The layers that each meets. Assign one set for all.")
    group = OptionProperty[NDArray[Any]]("group", "Bodies that share a non-zero group do not collide.")
    color = OptionProperty[NDArray[Any]]("color", 'As "#rrggbb"; None lets the theme choose.')
    sprite = OptionProperty[NDArray[Any]]("sprite", "Pictures that are drawn in place of their shapes.")
    tag = OptionProperty[NDArray[Any]]("tag", "Labels of your own.")

    def __init__(self, state: State, indices: IndexArray) -> None:
        self._state = state
        self._indices = self._living = indices
        self._generations = state.bodies.generations[indices]
        self._version = state.bodies.version

    def __len__(self) -> int:
        return len(self._rows())

    @overload
    def __getitem__(self, index: int) -> Body: ...
    @overload
    def __getitem__(self, index: slice | Sequence[int] | NDArray[Any]) -> "Bodies": ...
    def __getitem__(self, index: Any) -> "Body | Bodies":
        rows = self._select(index)
        return Bodies(self._state, rows) if isinstance(rows, np.ndarray) else Body(self._state, int(rows))

    def __iter__(self) -> Iterator[Body]:
        """Bodies that are removed during the loop are passed over."""
        rows = self._rows()
        generations = self._state.bodies.generations
        for row, generation in zip(rows.tolist(), generations[rows].tolist(), strict=True):
            if self._state.bodies.generations[row] == generation:
                yield Body(self._state, row, generation)

    def __contains__(self, body: object) -> bool:
        return isinstance(body, Body) and body._state is self._state and body.alive and body._index in self._rows()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Bodies):
            return NotImplemented
        return self._state is other._state and np.array_equal(self._rows(), other._rows())

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self)}>"

    @property
    def awake(self) -> NDArray[np.bool_]:
        """Whether each is dynamic and not asleep."""
        kind, island, disturbed = (self._state.bodies.column(n)[self._rows()] for n in ("kind", "island", "modified"))
        return checks.read_only(self._scatter("awake", (kind == DYNAMIC) & (disturbed | (island == 0))))

    def apply_force(self, force: ArrayLike) -> None:
        """Push each centre of mass throughout the next step: one force in newtons for all, or one for each."""
        rows, force = self._rows(), self._gather(force, is_vector=True)
        size = self._state.dimensions
        pushes = np.broadcast_to(checks.vectors_for("force", force, len(rows), ANY, size), (len(rows), size))
        felt = (self._state.bodies.column("kind")[rows] == DYNAMIC) & np.logical_or.reduce(list(pushes.T != 0))
        add_to(self._state, "force", rows, pushes * felt[:, None])
        mark_modified(self._state, rows[felt])

    def apply_impulse(self, impulse: ArrayLike) -> None:
        """Strike each centre of mass now: one impulse in N·s for all, or one for each."""
        rows, impulse = self._rows(), self._gather(impulse, is_vector=True)
        bodies = self._state.bodies.array
        masses = np.where(bodies["kind"][rows] == DYNAMIC, bodies["mass"][rows], np.inf)
        change = np.divide(
            checks.vectors_for("impulse", impulse, len(rows), ANY, self._state.dimensions), masses[:, None]
        )
        add_to(self._state, "velocity", rows, checks.array("velocity after this impulse", change, checks.COORDINATE))
        wake(self._state, rows[change.any(axis=1)])

    def remove(self) -> None:
        """Take them all out of the world, with their joints."""
        if len(self._rows()):
            remove_bodies(self._state, self._rows())

    def _rows(self) -> IndexArray:
        table = self._state.bodies
        if self._version != table.version:
            self._living = self._indices[table.generations[self._indices] == self._generations]
            self._version = table.version
        return self._living

    def _scatter(self, option: str, values: NDArray[Any]) -> NDArray[Any]:
        """Turn a value for each living body into one for each member. The two differ only in `AlignedBodies`."""
        return values

    def _gather(self, given: Any, is_vector: bool) -> Any:
        """Turn a value for each member into one for each living body. One value for all passes through."""
        return given

    def _original_places(self) -> IndexArray:
        """Of the living, among all that it ever held."""
        return np.flatnonzero(self._state.bodies.generations[self._indices] == self._generations)

    def _select(self, index: Any) -> Any:
        return self._pick(self._rows(), index)

    @staticmethod
    def _pick(rows: IndexArray, index: Any) -> Any:
        try:
            chosen = rows[list(index) if isinstance(index, tuple | range) else index]
        except IndexError as error:
            raise IndexError(f"index {checks.shown(index)} does not fit these {len(rows)} bodies ({error})") from None
        if chosen.ndim > 1:
            raise IndexError(f"bodies take a number, a slice, a mask or a list as index, got {checks.shown(index)}")
        return chosen
