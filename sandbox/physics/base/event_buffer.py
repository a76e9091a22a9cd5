"""Keeping events true while bodies come and go.

A step leaves its events as rows that name bodies by index. Before anything can reuse an index, or once
someone asks, they are copied onto a page, together with who those bodies were. Pages never change, so
snapshots share them.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sandbox.core.state.state import State
from sandbox.core.state.tables import SENSOR, WAS


class Page(NamedTuple):
    rows: NDArray[Any]
    generations: NDArray[np.int64]  # of a and b; shape (n, 2)
    objects: NDArray[np.object_]  # the `Extras` of a and b, and the joint if one broke; shape (n, 3)

    def take(self, chosen: Any) -> "Page":
        return Page(self.rows[chosen], self.generations[chosen], self.objects[chosen])


class Journal(NamedTuple):
    pages: tuple[Page, ...] = ()
    complete: bool = False  # the last step's own rows are among the pages
    due: tuple[Page, ...] = ()  # what removals and cuts have done since, to be told in the next step


def journal_of(state: State) -> Journal:
    journal: Journal = state.event_buffer.objects[0] or Journal()
    return journal


def page_of(state: State, rows: NDArray[Any]) -> Page:
    ends = np.stack([rows["a"], rows["b"], np.zeros(len(rows), np.int32)], axis=1)
    return Page(rows, state.bodies.generations[ends[:, :2]], state.bodies.objects[ends])


def current_pages(state: State) -> tuple[Page, ...]:
    """All the events of the last step."""
    journal = journal_of(state)
    if not journal.complete:
        own = (page_of(state, state.last_events.array[1:].copy()),) if len(state.last_events) > 1 else ()
        state.event_buffer.objects[0] = journal = Journal((*journal.pages, *own), True, journal.due)
    return journal.pages


def replace_pages(state: State, pages: tuple[Page, ...]) -> None:
    state.event_buffer.objects[0] = Journal(pages, True, journal_of(state).due)


def turn_page(state: State, *more: Page) -> None:
    """A step has been taken."""
    if more or state.event_buffer.objects[0]:
        pages = (*journal_of(state).due, *more)
        state.event_buffer.objects[0] = Journal(pages) if pages else None


def note_partings(state: State, contacts: NDArray[Any]) -> None:
    """Bodies are about to be removed, and these contacts with them."""
    current_pages(state)
    touching = contacts[contacts["touching"]]
    if len(touching):
        rows = np.zeros(len(touching), state.last_events.array.dtype)
        rows["a"], rows["b"], rows["flags"] = touching["a"], touching["b"], WAS
        rows["sensor"] = (state.shapes.column("part")[touching["shape_a"]] + 1) * (touching["role"] == SENSOR)
        add_due(state, page_of(state, rows))


def add_due(state: State, page: Page) -> None:
    journal = journal_of(state)
    state.event_buffer.objects[0] = journal._replace(due=(*journal.due, page))
