"""Exchanging some of a body's rows of shapes for others, while the rest of the world stays as it is.

The contacts of a row that goes are handed to a row that comes, its *heir*. So their forces still warm start the next
step, a touch that goes on makes no events, and a body that sleeps far from the change need not wake.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sandbox.core.base.table import IndexArray
from sandbox.core.bodies.contact_lists import list_contacts_of
from sandbox.core.broad_phase import edits
from sandbox.core.state.state import State
from sandbox.core.state.tables import DYNAMIC, OWN_SENSOR, SENSOR, WAS
from sandbox.physics.base.edits import placement_edited, wake_one
from sandbox.physics.base.event_buffer import EventBatch, batch_of, current_batches, queue_batch

FORCES_IN = {2: ("force", "second_force", "friction_force", "rolling_torque"), 3: ("force", "friction_force")}
"""The columns of a contact that warm start the next step, by the number of dimensions."""


class Orphans(NamedTuple):
    """The contacts whose shapes have just been removed from a body."""

    contacts: IndexArray  # Their rows of `state.last_contacts`.
    is_first: NDArray[np.bool_]  # Whether the body is `a` in each contact.
    shapes: IndexArray  # The row that the removed shape had.
    was_sensor: NDArray[np.bool_]  # Whether that shape was a sensor.
    endings: EventBatch  # The event to report for each contact that finds no heir.


def shape_rows_of(state: State, body: int) -> IndexArray:
    """Return the rows of a body's shapes, in the order of its shapes and of their hulls."""
    state.retry(edits.list_shapes, state, body)
    return state.edits.listed_shapes.array.astype(np.intp)


def remove_rows(state: State, body: int, rows: IndexArray) -> Orphans | None:
    """Free some rows of a body's shapes, and return their contacts, if any. Call `link_rows` before anything else."""
    current_batches(state)  # The last step's events must keep the shapes that they name.
    _list_for_kernel(state, rows)
    state.retry(edits.detach_shapes, state, body)
    orphans, column = None, state.last_contacts.column
    if len(state.contact_lists.found):
        found = state.contact_lists.found.array.astype(np.intp)
        is_first, firsts = column("a")[found] == body, column("shape_a")[found]
        shapes = np.where(is_first, firsts, column("shape_b")[found]).astype(np.intp)
        events = np.zeros(len(found), state.last_events.array.dtype)
        events["a"], events["b"], events["flags"] = column("a")[found], column("b")[found], WAS
        events["sensor"] = (state.shapes.column("part")[firsts] + 1) * (column("role")[found] == SENSOR)
        orphans = Orphans(found, is_first, shapes, _are_sensors(state, body, shapes), batch_of(state, events))
    state.shapes.remove(rows)
    return orphans


def link_rows(state: State, body: int, rows: IndexArray) -> None:
    """Make these rows the whole list of a body's shapes."""
    following = state.shapes.column("next")
    following[rows[:-1]], following[rows[-1:]] = rows[1:], 0
    state.bodies.cells.first_shape[body] = int(rows[0]) if len(rows) else 0


def place_rows(state: State, rows: IndexArray) -> None:
    """Put new rows of shapes into the grid, for a body that is not marked as edited."""
    _list_for_kernel(state, rows)
    state.retry(edits.attach_shapes, state)


def hand_over(state: State, body: int, orphans: Orphans, heirs: IndexArray, is_disturbed: NDArray[np.bool_]) -> None:
    """Give each orphan its heir, and wake the other body of those that are disturbed.

    A solid shape that has no fit heir leaves its contacts to any solid shape. Failing that, the contacts end.
    """
    contacts, is_first, column = orphans.contacts, orphans.is_first, state.last_contacts.column
    is_lost = (heirs == 0) | (_are_sensors(state, body, heirs) != orphans.was_sensor)
    if is_lost.any():
        rows = shape_rows_of(state, body)
        solid = np.append(rows[~_are_sensors(state, body, rows)], 0)[0]
        heirs = np.where(is_lost, solid * ~orphans.was_sensor, heirs)
        scale_forces(state, contacts[is_lost], 0.0)
    others, is_sensing = column("a")[contacts] + column("b")[contacts] - body, column("role")[contacts] == SENSOR
    for other in np.unique(others[is_disturbed | is_lost | is_sensing]).tolist():
        wake_one(state, other)
    for other in np.unique(others[is_sensing]).tolist():
        if state.bodies.cells.kind[other] != DYNAMIC:
            placement_edited(state, other)
    column("shape_a")[contacts[is_first]], column("shape_b")[contacts[~is_first]] = heirs[is_first], heirs[~is_first]
    if len(ended := np.flatnonzero((heirs == 0) & column("touching")[contacts])):
        queue_batch(state, orphans.endings.take(ended))
    state.last_contacts.raw[contacts[heirs == 0]] = 0
    if not state.bodies.cells.compound[body]:
        _merge_duplicate_contacts(state, body)
    if contacts[0] < state.contact_lists.first_awake:
        state.narrow_phase.steps_since_partition = 0


def scale_forces(state: State, contacts: IndexArray, factor: float) -> None:
    """Scale the forces with which some contacts start the next step."""
    for name in FORCES_IN[state.dimensions]:
        state.last_contacts.column(name)[contacts] *= factor


def _merge_duplicate_contacts(state: State, body: int) -> None:
    """Leave one contact for each pair of shapes. A body of one shape would report a spare one's end as an event."""
    state.contact_lists.found.resize(0)
    state.retry(list_contacts_of, state, body)
    cells, firsts = state.last_contacts.cells, dict[tuple[int, ...], int]()
    for contact in sorted(state.contact_lists.found.array.tolist()):
        key = (
            *sorted((cells.shape_a[contact], cells.shape_b[contact])),
            cells.role[contact] == SENSOR,
            cells.fabric_part[contact],
        )
        if (first := firsts.setdefault(key, contact)) != contact:
            cells.touching[first] |= cells.touching[contact]
            state.last_contacts.raw[contact], state.narrow_phase.steps_since_partition = 0, 0


def _are_sensors(state: State, body: int, rows: IndexArray) -> NDArray[np.bool_]:
    has_own = state.shapes.column("overrides")[rows] & OWN_SENSOR
    return np.where(has_own, state.shapes.column("sensor")[rows], state.bodies.cells.sensor[body])


def _list_for_kernel(state: State, rows: IndexArray) -> None:
    state.edits.listed_shapes.resize(len(rows))
    state.edits.listed_shapes.array[:] = rows
