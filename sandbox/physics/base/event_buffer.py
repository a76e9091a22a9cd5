"""The event buffer, which keeps events correct while bodies are added and removed.

A step leaves its events as rows that name bodies by index. Before an index can be reused, or when a user reads the
events, the rows are copied into an `EventBatch` together with the identity of each body. A batch never changes, so
snapshots can share batches.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sandbox.core.state.state import State


class EventBatch(NamedTuple):
    """Rows of events, with the identity that their bodies had when the rows were copied."""

    rows: NDArray[Any]
    generations: NDArray[np.int64]  # The generations of the bodies a and b, with shape (n, 2).
    objects: NDArray[np.object_]  # The `Extras` of a and b, and the joint if one broke, with shape (n, 3).

    def take(self, chosen: Any) -> "EventBatch":
        """Return a batch with copies of the rows at some indices."""
        return EventBatch(self.rows.take(chosen), self.generations.take(chosen, 0), self.objects.take(chosen, 0))


class EventBuffer(NamedTuple):
    """The events of the last step, and those that are queued for the next step."""

    batches: tuple[EventBatch, ...] = ()
    complete: bool = False  # Whether the last step's own rows are among the batches.
    pending: tuple[EventBatch, ...] = ()  # The events of later removals and cuts, which the next step will report.


NO_EVENTS = EventBuffer()


def buffer_of(state: State) -> EventBuffer:
    buffer: EventBuffer = state.event_buffer.objects[0] or NO_EVENTS
    return buffer


def batch_of(state: State, rows: NDArray[Any]) -> EventBatch:
    """Return a batch of these event rows, with the present identity of the bodies that they name."""
    ends = np.zeros((len(rows), 3), np.intp)
    ends[:, 0], ends[:, 1] = rows["a"], rows["b"]
    return EventBatch(rows, state.bodies.generations[ends[:, :2]], state.bodies.objects[ends])


def current_batches(state: State) -> tuple[EventBatch, ...]:
    """Return all the events of the last step. The first call after a step copies the core's rows into a batch."""
    buffer = buffer_of(state)
    if not buffer.complete:
        events, batches = state.last_events, buffer.batches
        if len(events) > 1:
            rows = np.frombuffer(events.raw[1:].copy(), events.array.dtype)  # Bytes copy faster than records.
            batches += (batch_of(state, rows),)
        state.event_buffer.objects[0] = buffer = EventBuffer(batches, True, buffer.pending)
    return buffer.batches


def replace_batches(state: State, batches: tuple[EventBatch, ...]) -> None:
    """Make these batches the current events. `advance` uses this to report the events of all its steps."""
    state.event_buffer.objects[0] = EventBuffer(batches, True, buffer_of(state).pending)


def advance_buffer(state: State, *more: EventBatch) -> None:
    """Replace the events of the previous step with the pending batches and `more`. Call this after each step."""
    if more or state.event_buffer.objects[0]:
        batches = (*buffer_of(state).pending, *more)
        state.event_buffer.objects[0] = EventBuffer(batches) if batches else None


def queue_batch(state: State, batch: EventBatch) -> None:
    """Queue events for the next step to report."""
    buffer = buffer_of(state)
    state.event_buffer.objects[0] = buffer._replace(pending=(*buffer.pending, batch))
