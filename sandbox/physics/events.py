"""The events of the last step, as users read them. A Python object is made only for an event that is read."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from sandbox.core.base.table import IndexArray
from sandbox.core.state.state import State
from sandbox.core.state.tables import BROKE, DURING, HIT, NOW, WAS, Event
from sandbox.physics.base import checks
from sandbox.physics.base.coordinates import vector_of
from sandbox.physics.base.event_buffer import EventBatch, advance_buffer, batch_of
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.bodies.body import Bodies, Body, body_at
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


class _Kind(NamedTuple):
    """What sets one kind of event apart."""

    make: Callable[..., Any]  # It takes the two bodies, the event's objects, and the values of `columns`.
    columns: tuple[str, ...]
    can_skip: bool  # Whether the lists that `of` returns skip the events of removed and disabled bodies.


class EventList(Sequence[T]):
    """A sequence of events, which you can filter by body or by tag with `of`."""

    def __init__(self, state: State, batch: EventBatch, kind: _Kind, skips_removed: bool = False) -> None:
        self._state, self._batch, self._kind, self._skips_removed = state, batch, kind, skips_removed

    def of(self, who: Body | Bodies | str, other: Body | Bodies | str | None = None) -> "EventList[T]":
        """Return the events between `who` and `other`, or all the events of `who` if `other` is None.

        Each argument is a `Body`, a `Bodies` or a tag. In every event of the result, `a` is the body that matches
        `who`.

        On `began` and `hits`, the result skips any event with a body that has been removed or disabled, even during
        your loop.
        """
        self._check("who", who)
        if other is not None:
            self._check("other", other)
        if self._batch is EMPTY_BATCH:
            return self
        matches = self._matches(who)
        if other is not None:
            matches &= self._matches(other)[:, ::-1]
        forward = matches[:, 0]
        chosen = (forward | matches[:, 1]).nonzero()[0]
        if not len(chosen):
            return EventList(self._state, EMPTY_BATCH, self._kind)
        rows, generations, objects = batch = self._batch.take(chosen)
        if len(swap := (~forward[chosen]).nonzero()[0]):
            a, b = rows["a"], rows["b"]
            a[swap], b[swap] = b[swap], a[swap]
            rows["normal"][swap] *= -1
            rows["sensor"][swap] *= -1
            generations[swap], objects[swap, :2] = generations[swap, ::-1], objects[swap, 1::-1]
        return EventList(self._state, batch, self._kind, self._kind.can_skip)

    def __len__(self) -> int:
        return len(self._indices())

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: Any) -> Any:
        indices = self._indices()[index]
        events = list(self._events(self._batch.take(indices if isinstance(index, slice) else [indices])))
        return events if isinstance(index, slice) else events[0]

    def __iter__(self) -> Iterator[T]:
        return iter(()) if self._batch is EMPTY_BATCH else self._events(self._batch)

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, Sequence) else NotImplemented

    def __repr__(self) -> str:
        return repr(list(self))

    def __deepcopy__(self, memo: object) -> "EventList[T]":
        return self

    def _indices(self) -> Sequence[int]:
        """Return the rows of the batch that the list shows."""
        rows, generations, _ = self._batch
        if not self._skips_removed:
            return range(len(rows))
        table, a, b = self._state.bodies, rows["a"], rows["b"]
        shown = ((table.generations[a] == generations[:, 0]) & (table.generations[b] == generations[:, 1])).nonzero()[0]
        disabled = table.column("disabled_kind")
        indices: list[int] = shown[disabled[a[shown]] | disabled[b[shown]] == 0].tolist()
        return indices

    def _events(self, batch: EventBatch) -> Iterator[T]:
        """Yield the events of a batch, except those that the list skips at the moment when their turn comes."""
        state, table, make = self._state, self._state.bodies, self._kind.make
        columns = [batch.rows[name].tolist() for name in ("a", "b", *self._kind.columns)]
        for (generation_a, generation_b), objects, a, b, *values in zip(
            batch.generations.tolist(), batch.objects.tolist(), *columns, strict=True
        ):
            current, disabled = table.generation_cells, table.cells.disabled_kind
            are_alive = current[a] == generation_a and current[b] == generation_b
            if not self._skips_removed or (are_alive and not (disabled[a] or disabled[b])):
                body_a = body_at(state, a, generation_a, objects[0]) if objects[0] else None
                body_b = body_at(state, b, generation_b, objects[1]) if objects[1] else None
                yield make(body_a, body_b, objects, *values)

    def _check(self, name: str, who: object) -> None:
        if isinstance(who, str):
            return
        if not isinstance(who, (Body, Bodies)):
            raise TypeError(f"{name} must be a Body, Bodies or a tag, got {checks.shown(who)}")
        if who._state is not self._state:
            raise ValueError(f"{name} belongs to another world: {who!r}")

    def _matches(self, who: Body | Bodies | str) -> NDArray[np.bool_]:
        """Return an (n, 2) array that says whether the bodies `a` and `b` of each event match `who`."""
        if isinstance(who, str):
            ends = self._batch.objects[:, :2].ravel().tolist()
            return np.array([extras is not None and extras.tag == who for extras in ends], bool).reshape(-1, 2)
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
        return EventList(self._state, _merged_touches(self._batches, WAS | DURING, DURING), BEGAN)

    @functools.cached_property
    def ended(self) -> EventList[Touch]:
        """The pairs of bodies that stopped touching, and the bodies that left a sensor.

        Removing or disabling a body also ends its touches, which the next step reports.
        """
        return EventList(self._state, _merged_touches(self._batches, NOW, 0), ENDED)

    @functools.cached_property
    def hits(self) -> EventList[Hit]:
        """The collisions that were faster than the world's `bounce_threshold`.

        Two bodies get at most one hit in a step. It describes their fastest collision, but has the total impulse.
        """
        return EventList(self._state, _concatenate([_merged_hits(batch) for batch in self._batches]), HITS)

    @functools.cached_property
    def broken(self) -> EventList[Break]:
        """The joints and links that broke or were cut."""
        batches = [batch.take((batch.rows["flags"] == BROKE).nonzero()[0]) for batch in self._batches]
        return EventList(self._state, _concatenate(batches), BROKEN)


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


def _merged_touches(batches: tuple[EventBatch, ...], flags: int, wanted: int) -> EventBatch:
    """Return a row for each pair whose touches in a step, taken together, have just the `wanted` ones of `flags`."""
    parts = []
    for batch in batches:
        chosen, combined = _merge_pairs(batch.rows, WAS | DURING | NOW, "flags", np.bitwise_or)
        parts.append(batch.take(chosen[combined & flags == wanted]))
    return _concatenate(parts)


def _merged_hits(batch: EventBatch) -> EventBatch:
    chosen, impulses = _merge_pairs(batch.rows, HIT, "impulse", np.add)
    merged = batch.take(chosen)
    merged.rows["impulse"] = impulses
    return merged


def _merge_pairs(rows: NDArray[Any], flags: int, column: str, combine: np.ufunc) -> tuple[IndexArray, NDArray[Any]]:
    """Merge the rows that have any of `flags` into one for each pair of bodies and sensor.

    Return the index of each pair's fastest row, and the `column` combined over all the pair's rows.
    """
    chosen = (rows["flags"] & flags).nonzero()[0]
    if len(chosen) < 2:
        return chosen, rows[column][chosen]
    a, b, sensor = rows["a"][chosen], rows["b"][chosen], rows["sensor"][chosen]
    swapped = (a > b) & (sensor == 0)  # The order of the bodies matters only if one is a sensor.
    keys = np.array([sensor, np.where(swapped, a, b), np.where(swapped, b, a)])
    order = np.lexsort((-rows["speed"][chosen], *keys))
    keys, chosen, is_first = keys.take(order, 1), chosen[order], np.empty(len(order), bool)
    is_first[0], is_first[1:] = True, np.logical_or.reduce(keys[:, 1:] != keys[:, :-1])
    firsts = is_first.nonzero()[0]
    return chosen[firsts], combine.reduceat(rows[column][chosen], firsts)


def _concatenate(batches: list[EventBatch]) -> EventBatch:
    """Join batches into one. If they hold no event, the result is `EMPTY_BATCH` itself, which is cheap to test for."""
    batches = [batch for batch in batches if len(batch.rows)]
    if len(batches) < 2:
        return batches[0] if batches else EMPTY_BATCH
    return EventBatch(*map(np.concatenate, zip(*batches, strict=True)))


def _make_touch(a: Body, b: Body, objects: Any, sensor: int) -> Touch:
    return Touch(a, b, objects[sensor < 0].shapes[abs(sensor) - 1] if sensor else None)


def _make_hit(a: Body, b: Body, objects: Any, point: Any, normal: Any, speed: float, impulse: float) -> Hit:
    return Hit(a, b, vector_of(point), vector_of(normal), speed, impulse)


def _make_break(a: Body, b: Body, objects: Any, force: float) -> Break:
    return Break(a, b, objects[2], force)


BEGAN = _Kind(_make_touch, ("sensor",), can_skip=True)
ENDED = _Kind(_make_touch, ("sensor",), can_skip=False)
HITS = _Kind(_make_hit, ("point", "normal", "speed", "impulse"), can_skip=True)
BROKEN = _Kind(_make_break, ("impulse",), can_skip=False)
