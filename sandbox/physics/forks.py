"""Copying a whole world, and finding a handle's twin in the copy."""

from typing import Any, TypeVar

from sandbox.core.state.state import State
from sandbox.core.state.swarm import SwarmState
from sandbox.physics.base import checks
from sandbox.physics.base.event_buffer import Journal, Page, journal_of
from sandbox.physics.base.handles import Handle
from sandbox.physics.bodies.body import Bodies, Body
from sandbox.physics.bodies.options import Extras
from sandbox.physics.bodies.result_bodies import AlignedBodies
from sandbox.physics.joints.joint import Joint
from sandbox.physics.swarm.swarm import Emitter, new_swarm

Handles = TypeVar("Handles", bound=Handle | Bodies)


def fork_state(source: State, target: State) -> None:
    _copy(source, target)
    target.warned_of_units = source.warned_of_units
    for row in source.swarms.living():
        target.swarms.objects[row] = swarm = new_swarm(source)
        _copy(source.swarms.objects[row], swarm)
    if source.event_buffer.objects[0]:
        pages, complete, due = journal_of(source)
        target.event_buffer.objects[0] = Journal(_rehome(target, pages), complete, _rehome(target, due))


def twin_of(state: State, handle: Handles) -> Handles:
    if isinstance(handle, Emitter):
        swarm = twin_of(state, handle._swarm)
        twin: Any = Emitter(swarm._data, handle._index, handle._generation)  # type: ignore[arg-type]
        twin._swarm = swarm
        twin._table.reserve(handle._index + 1)
    elif not isinstance(handle, Handle | Bodies):
        raise TypeError(f"a world is indexed by a body, joint or other handle of a fork, got {checks.shown(handle)}")
    elif not state.bodies.is_related(handle._state.bodies):
        raise ValueError(f"{handle!r} belongs to a world that is not related to this one by forks")
    elif isinstance(handle, Bodies):
        state.bodies.reserve(int(handle._indices.max(initial=0)) + 1)
        twin = type(handle)(state, handle._indices)
        twin._generations, twin._version = handle._generations, -1
        if isinstance(handle, AlignedBodies):
            twin._extras = handle._extras
    else:
        state.tables[handle._table_name].reserve(handle._index + 1)
        extras = [Extras((), handle.tag)] if isinstance(handle, Body) else []
        twin = type(handle)(state, handle._index, handle._generation, *extras)
    return twin  # type: ignore[no-any-return]


def _copy(source: State | SwarmState, target: State | SwarmState) -> None:
    for name, rows in source.all_rows.items():
        target.all_rows[name].reserve(len(rows))  # So that its first step does not have to grow them one by one.
    for name, table in source.tables.items():
        target.tables[name].fork_from(table)


def _rehome(state: State, pages: tuple[Page, ...]) -> tuple[Page, ...]:
    """The joints that broke are the only handles on a page."""
    copies = tuple(page._replace(objects=page.objects.copy()) for page in pages)
    for page in copies:
        page.objects[:, 2] = [twin_of(state, item) if isinstance(item, Joint) else item for item in page.objects[:, 2]]
    return copies
