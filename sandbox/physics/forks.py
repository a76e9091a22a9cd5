"""Copying a whole world, and finding the handle in the copy that matches a handle of the original."""

from typing import Any, TypeVar

from sandbox.core.state.state import State
from sandbox.core.state.swarm import SwarmState
from sandbox.physics.base import checks
from sandbox.physics.base.event_buffer import EventBatch, EventBuffer, buffer_of
from sandbox.physics.base.handles import Handle
from sandbox.physics.bodies.body import Bodies, Body
from sandbox.physics.bodies.options import Extras
from sandbox.physics.bodies.result_bodies import AlignedBodies
from sandbox.physics.bodies.user_data import copy_data
from sandbox.physics.joints.joint import Joint
from sandbox.physics.swarm.swarm import Emitter, new_swarm

Handles = TypeVar("Handles", bound=Handle | Bodies)


def fork_state(source: State, target: State) -> None:
    """Copy the tables, swarms, events and data of `source` into `target`, which is the state of a new world."""
    _copy(source, target)
    target.warned_of_units = source.warned_of_units
    for row in source.swarms.living():
        target.swarms.objects[row] = swarm = new_swarm(source)
        _copy(source.swarms.objects[row], swarm)
    if source.event_buffer.objects[0]:
        batches, complete, pending = buffer_of(source)
        buffer = EventBuffer(_copy_batches(target, batches), complete, _copy_batches(target, pending))
        target.event_buffer.objects[0] = buffer
    copy_data(target, lambda handle: matching_handle(target, handle) if handle._state is source else handle)


def matching_handle(state: State, handle: Handles) -> Handles:
    """Return the handle in `state` of the item that `handle` names in a world that is related by forks."""
    if isinstance(handle, Emitter):
        match: Any = Emitter(matching_handle(state, handle._swarm), handle._index, handle._generation)
        match._table.reserve(handle._index + 1)
    elif not isinstance(handle, Handle | Bodies):
        raise TypeError(f"a world is indexed by a body, joint or other handle of a fork, got {checks.shown(handle)}")
    elif not state.bodies.is_related(handle._state.bodies):
        raise ValueError(f"{handle!r} belongs to a world that is not related to this one by forks")
    elif isinstance(handle, Bodies):
        state.bodies.reserve(int(handle._indices.max(initial=0)) + 1)
        match = type(handle)(state, handle._indices)
        match._generations, match._version = handle._generations, -1
        if isinstance(handle, AlignedBodies):
            match._extras = handle._extras
    else:
        state.tables[handle._table_name].reserve(handle._index + 1)
        extras = [Extras((), handle.tag, data=handle.data)] if isinstance(handle, Body) else []
        match = type(handle)(state, handle._index, handle._generation, *extras)
    return match  # type: ignore[no-any-return]


def _copy(source: State | SwarmState, target: State | SwarmState) -> None:
    for name, rows in source.all_rows.items():
        target.all_rows[name].reserve(len(rows))  # This spares the fork's first step from growing each array.
    for name, table in source.tables.items():
        target.tables[name].fork_from(table)


def _copy_batches(state: State, batches: tuple[EventBatch, ...]) -> tuple[EventBatch, ...]:
    """Copy event batches for a fork. Broken joints are the only handles in a batch, so only they are replaced."""
    copies = tuple(batch._replace(objects=batch.objects.copy()) for batch in batches)
    for joints in (batch.objects[:, 2] for batch in copies):
        joints[:] = [matching_handle(state, item) if isinstance(item, Joint) else item for item in joints]
    return copies
