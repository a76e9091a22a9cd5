"""The events of the last step, as users read them. A Python object is made only for an event that is read."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from sandbox.core.state.state import State
from sandbox.core.state.tables import BROKE, DURING, HIT, NOW, WAS, Event
from sandbox.physics.base import checks
from sandbox.physics.base.coordinates import vector_of
from sandbox.physics.base.event_buffer import EventBatch, advance_buffer, batch_of
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.bodies.body import Bodies, Body
from sandbox.physics.bodies.removal import remove_joints
from sandbox.physics.geometry.shapes import Shape
from sandbox.physics.joints.joint import Joint
from sandbox.physics.joints.lookup import joint_at

T = TypeVar("T")

EMPTY_BATCH = EventBatch(np.zeros(0, Event.dtype), np.zeros((0, 2), np.int64), np.empty((0, 3), object))


class Touch(NamedTuple):
    """An event in which the bodies `a` and `b` started or stopped touching (Box2D's begin-touch and end-touch)."""

    a: Body
    b: Body
    sensor: Shape | None
    """The sensor shape that one of the bodies entered or left, or None for a solid contact."""


class Hit(NamedTuple):
    """An event in which the bodies `a` and `b` collided faster than the world's `bounce_threshold`."""

    a: Body
    b: Body
    point: Vec2
    """The contact point in world coordinates, in metres."""
    normal: Vec2
    """The contact normal: a unit vector that points from `a` to `b`."""
    speed: float
    """The speed at which the bodies approached each other along the normal, in m/s."""
    impulse: float
    """The impulse along the normal, in N·s."""


class Break(NamedTuple):
    """An event in which a `joint` exceeded its `break_force` or was cut, and so was removed.

    `a` and `b` are the bodies that the joint connected. An end that was attached to the world is None.
    """

    a: Body | None
    b: Body | None
    joint: Joint
    force: float
    """The force that the joint carried, in newtons. For a gear, it is a torque in N·m."""


class EventList(Sequence[T]):
    """A sequence of events, which you can filter by body or by tag with `of`."""

    def __init__(
        self, state: State, batch: EventBatch, make_event: Callable[..., T], can_skip: bool, skips_removed: bool = False
    ) -> None:
        self._state, self._batch, self._make_event = state, batch, make_event
        # If `can_skip` is True, the lists that `of` returns skip the events of removed bodies.
        self._can_skip, self._skips_removed = can_skip, skips_removed

    def of(self, who: Body | Bodies | str, other: Body | Bodies | str | None = None) -> "EventList[T]":
        """Return the events between `who` and `other`, or all the events of `who` if `other` is None.

        Each argument is a `Body`, a `Bodies` or a tag. In every event of the result, `a` is the body that matches
        `who`.

        On `began` and `hits`, the result skips any event with a body that has been removed, even during your loop.
        """
        first, second = self._matches("who", who), self._matches("other", other) if other is not None else None
        forward, backward = first.T if second is None else (first & second[:, ::-1]).T
        chosen = np.flatnonzero(forward | backward)
        rows, generations, objects = batch = self._batch.take(chosen)
        swap = ~forward[chosen]
        rows["a"][swap], rows["b"][swap] = rows["b"][swap], rows["a"][swap]
        rows["normal"][swap] *= -1
        rows["sensor"][swap] *= -1
        generations[swap], objects[swap, :2] = generations[swap, ::-1], objects[swap, 1::-1]
        return EventList(self._state, batch, self._make_event, self._can_skip, self._can_skip)

    def __len__(self) -> int:
        return len(self._indices())

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: Any) -> Any:
        indices = self._indices().tolist()[index]
        return [self._event(row) for row in indices] if isinstance(index, slice) else self._event(indices)

    def __iter__(self) -> Iterator[T]:
        for row in range(len(self._batch.rows)):
            if not self._skips_removed or self._are_alive(row):
                yield self._event(row)

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, Sequence) else NotImplemented

    def __repr__(self) -> str:
        return repr(list(self))

    def __deepcopy__(self, memo: object) -> "EventList[T]":
        return self

    def _are_alive(self, indices: Any) -> Any:
        """Return whether both bodies of each of these events are still in the world."""
        rows, generations = self._batch.rows[indices], self._batch.generations[indices]
        current = self._state.bodies.generations
        return (current[rows["a"]] == generations[..., 0]) & (current[rows["b"]] == generations[..., 1])

    def _indices(self) -> NDArray[np.intp]:
        """Return the rows of the batch that the list shows."""
        indices = np.arange(len(self._batch.rows))
        return indices[self._are_alive(indices)] if self._skips_removed else indices

    def _event(self, index: int) -> T:
        row, generations, objects = (column[index] for column in self._batch)
        a, b = (
            Body(self._state, int(row[end]), generation, extras) if extras else None
            for end, generation, extras in zip("ab", generations.tolist(), objects, strict=False)
        )
        return self._make_event(a, b, row, objects)

    def _matches(self, name: str, who: object) -> NDArray[np.bool_]:
        """Return an (n, 2) array that says whether the bodies `a` and `b` of each event match `who`."""
        if isinstance(who, str):
            tagged = [extras is not None and extras.tag == who for extras in self._batch.objects[:, :2].ravel()]
            return np.array(tagged, bool).reshape(-1, 2)
        if not isinstance(who, Body | Bodies):
            raise TypeError(f"{name} must be a Body, Bodies or a tag, got {checks.shown(who)}")
        if who._state is not self._state:
            raise ValueError(f"{name} belongs to another world: {who!r}")
        if isinstance(who, Body):
            return np.equal(self._batch.generations, who._generation)
        return np.isin(self._batch.generations, who._generations)


class Events:
    """The events of the last `step`, or of all the steps of the last `advance`."""

    def __init__(self, state: State, batches: tuple[EventBatch, ...]) -> None:
        self._state, self._batches = state, batches

    def __repr__(self) -> str:
        counts = (f"{len(getattr(self, name))} {name}" for name in ("began", "ended", "hits", "broken"))
        return f"<Events: {', '.join(counts)}>"

    def __deepcopy__(self, memo: object) -> "Events":
        return self

    @functools.cached_property
    def began(self) -> EventList[Touch]:
        """The pairs of bodies that started to touch, and the bodies that entered a sensor.

        A touch that is shorter than a step is also in `ended`, so read `began` first.
        """
        batches = [batch.take((batch.rows["flags"] & (WAS | DURING)) == DURING) for batch in self._touches]
        return EventList(self._state, _concatenate(batches), _make_touch, can_skip=True)

    @functools.cached_property
    def ended(self) -> EventList[Touch]:
        """The pairs of bodies that stopped touching, and the bodies that left a sensor.

        Removing a body also ends its touches, which the next step reports.
        """
        batches = [batch.take((batch.rows["flags"] & NOW) == 0) for batch in self._touches]
        return EventList(self._state, _concatenate(batches), _make_touch, can_skip=False)

    @functools.cached_property
    def hits(self) -> EventList[Hit]:
        """The collisions that were faster than the world's `bounce_threshold`.

        Two bodies get at most one hit in a step. It describes their fastest collision, but has the total impulse.
        """
        batches = [_merge_pairs(batch, HIT, "impulse", np.add) for batch in self._batches]
        return EventList(self._state, _concatenate(batches), _make_hit, can_skip=True)

    @functools.cached_property
    def broken(self) -> EventList[Break]:
        """The joints and links that broke or were cut."""
        batches = [batch.take(batch.rows["flags"] == BROKE) for batch in self._batches]
        return EventList(self._state, _concatenate(batches), _make_break, can_skip=False)

    @functools.cached_property
    def _touches(self) -> list[EventBatch]:
        return [_merge_pairs(batch, WAS | DURING | NOW, "flags", np.bitwise_or) for batch in self._batches]


def finish_step_events(state: State) -> None:
    """Make the events of the step just taken the current ones, and remove the joints that the step broke."""
    if len(state.joint_graph.broken) == 0:
        advance_buffer(state)
        return
    joints = state.joint_graph.broken.column("joint").copy()
    advance_buffer(state, break_events(state, joints, state.joint_graph.broken.column("force")))
    remove_joints(state, joints)


def break_events(state: State, joints: NDArray[np.intp], forces: NDArray[Any]) -> EventBatch:
    """Return a batch with a `broken` event for each of these joints. Call this before the joints are removed."""
    rows = np.zeros(len(joints), state.last_events.array.dtype)
    rows["a"], rows["b"] = state.joints.column("a")[joints], state.joints.column("b")[joints]
    rows["flags"], rows["impulse"] = BROKE, forces
    batch = batch_of(state, rows)
    batch.objects[:, 2] = [joint_at(state, joint) for joint in joints.tolist()]
    return batch


def _merge_pairs(batch: EventBatch, flags: int, column: str, combine: np.ufunc) -> EventBatch:
    """Merge the rows that have any of `flags` into one row for each pair of bodies and sensor.

    The fastest row is kept, but its `column` is combined over all the rows that it replaces.
    """
    batch = batch.take((batch.rows["flags"] & flags) != 0)
    rows = batch.rows
    if len(rows) < 2:
        return batch
    swapped = (rows["sensor"] == 0) & (rows["a"] > rows["b"])
    keys = np.array([rows["sensor"], np.where(swapped, rows["a"], rows["b"]), np.where(swapped, rows["b"], rows["a"])])
    order = np.lexsort((-rows["speed"], *keys))
    firsts = np.flatnonzero(np.diff(keys[:, order], prepend=-1).any(axis=0))
    merged = batch.take(order[firsts])
    merged.rows[column] = combine.reduceat(rows[column][order], firsts)
    return merged


def _concatenate(batches: list[EventBatch]) -> EventBatch:
    if len(batches) < 2:
        return batches[0] if batches else EMPTY_BATCH
    return EventBatch(*map(np.concatenate, zip(*batches, strict=True)))


def _make_touch(a: Body, b: Body, row: Any, objects: Any) -> Touch:
    sensor = int(row["sensor"])
    return Touch(a, b, objects[int(sensor < 0)].shapes[abs(sensor) - 1] if sensor else None)


def _make_hit(a: Body, b: Body, row: Any, objects: Any) -> Hit:
    return Hit(a, b, vector_of(row["point"]), vector_of(row["normal"]), float(row["speed"]), float(row["impulse"]))


def _make_break(a: Body, b: Body, row: Any, objects: Any) -> Break:
    return Break(a, b, objects[2], float(row["impulse"]))
