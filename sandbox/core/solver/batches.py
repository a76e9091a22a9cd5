"""Dividing a step's contacts into batches, and grouping the batches into waves that can be solved in parallel.

Contacts come in the order of the grid, so a batch of consecutive contacts covers a strip of the world. Each batch is
coloured and packed by itself, while its rows are in the CPU cache. The batches of one wave share no movable body, so
different threads can solve them at the same time.

A contact with one point is called a point here, and a contact with two points a face. They go into separate blocks.
In 3D, the contact of a ball counts as a point, and a contact with a manifold as a face.
"""

from collections.abc import Callable
from typing import Any

from sandbox.core.solver.coloring import COLORS, assign_range, make_palettes, movable
from sandbox.core.state.solver import Batch
from sandbox.core.state.state import State
from sandbox.core.state.tables import Contact
from sandbox.core.thread_pool import for_each_range, parallel_for
from sandbox.jit import LANES, copy, expect, inline, kernel, lowest_bit, prefetch, push, resize
from sandbox.jit.memory import CACHE_LINE

SCRAMBLE_ABOVE = 64
"""The number of contacts above which colours are scrambled (see `assign_range`).

Fewer contacts would leave the scrambled colours half empty, and do not need them.
"""
BATCH_SIZE = 1024
"""The number of contacts in a batch. Their rows fit one core's cache, and few of their lanes stay empty."""
CONTACTS_AHEAD = 40
"""How many rows ahead a loop over the contacts prefetches."""
LINES_OF_EIGHT = LANES * Contact.dtype.itemsize // CACHE_LINE
"""The number of cache lines that eight 2D contacts take."""


@inline
def prefetch_contacts(state: State, first: int) -> int:
    """Prefetch eight of this step's contacts, and return the index that follows them."""
    prefetch(state.narrow_phase.contacts, first, LINES_OF_EIGHT)
    return first + LANES


@inline
def for_each_batch(state: State, task: Callable[[Any, int, int], None]) -> None:
    """Run `task(state, first, end)` over all batches: one wave after another, and each wave in parallel."""
    for_each_range(state, task, state.coloring.wave_ends, 1)


@inline
def is_in_block(contact: Contact) -> bool:
    """Return True if the contact solver iterates a contact: it is on no fabric part, and its role is `IN_BLOCK`."""
    return (contact.fabric_part | contact.role) == 0  # `IN_BLOCK` is 0, so one test serves for both.


@kernel
def list_edges(state: State, first: int, end: int) -> None:
    """Make a graph edge for each iterated contact in a range of batches.

    A batch's edges take the same range of indices as its contacts, with points at the front and faces at the back.
    """
    for number in range(first, end):
        batch = state.coloring.unsorted_batches[number]
        front, back = batch.first, batch.end
        for index in range(batch.first, batch.end):
            prefetch(state.narrow_phase.contacts, index + CONTACTS_AHEAD, 2)
            contact = state.narrow_phase.contacts[index]
            points = contact.point_count << (contact.manifold > 0) if is_in_block(contact) else 0
            # An edge is always written, and is kept only by moving an index. A branch would often be mispredicted.
            edge = state.coloring.edges[back - 1 if points == 2 else front]
            edge.a, edge.b, edge.source = movable(state, contact.a), movable(state, contact.b), index
            front, back = front + (points == 1), back - (points == 2)
        batch.end_point_edge, batch.first_face_edge = front, back


@inline
def choose_wave(state: State, batch: Batch) -> int:
    """Return the first wave in which no batch has any of this batch's bodies, and reserve the bodies in that wave."""
    edges, used, taken = state.coloring.edges, state.coloring.colors_used, 0
    runs = (batch.first, batch.end_point_edge), (batch.first_face_edge, batch.end)
    for first, end in runs:
        for index in range(first, end):
            taken |= used[edges[index].a] | used[edges[index].b]
    wave = lowest_bit(~taken)
    for first, end in runs:
        for index in range(first, end if wave < COLORS else 0):
            used[edges[index].a] |= 1 << wave
            used[edges[index].b] |= 1 << wave
    used[0] = 0
    return wave


@kernel
def sort_into_waves(state: State) -> None:
    """Copy `unsorted_batches` to `batches`, sorted by wave. A batch with no free wave gets a wave to itself."""
    coloring, batches, wave_ends = state.coloring, state.coloring.batches, state.coloring.wave_ends
    last_wave = 0
    if len(coloring.unsorted_batches) > 1:
        for index in range(len(coloring.colors_used)):
            coloring.colors_used[index] = 0
        for batch in coloring.unsorted_batches:
            batch.wave = choose_wave(state, batch)
            last_wave = max(last_wave, batch.wave)
    resize(batches, 0)
    resize(wave_ends, 0)
    for wave in range(last_wave + 1):
        for batch in coloring.unsorted_batches:
            if batch.wave == wave:
                copy(batches[push(batches)], batch)
                if wave == len(wave_ends) or wave == COLORS:
                    push(wave_ends)
                wave_ends[len(wave_ends) - 1] = len(batches)


@kernel
def color_contacts(state: State, first: int, end: int, palette: int) -> int:
    """Give a lane to each contact in a range of edges, and return the number of blocks needed."""
    return assign_range(state, first, end, palette, end - first > SCRAMBLE_ABOVE, True)


@kernel
def color_batches(state: State, first: int, end: int) -> None:
    """Colour the points and the faces of a range of batches, and count the blocks that they need.

    Each batch has its own palette, which is left with the colours of its faces.
    """
    for number in range(first, end):
        batch = state.coloring.batches[number]
        batch.point_block_count = color_contacts(state, batch.first, batch.end_point_edge, number)
        batch.face_block_count = color_contacts(state, batch.first_face_edge, batch.end, number)


@inline
def expect_contacts(state: State, count: int) -> None:
    """Ask for the room that colouring and storing this many contacts will take, before the contacts are made."""
    expect(state.coloring.edges, count)
    expect(state.coloring.unsorted_batches, count // BATCH_SIZE + 1)
    expect(state.coloring.batches, count // BATCH_SIZE + 1)
    expect(state.coloring.color_slots, (COLORS + 1) * (count // BATCH_SIZE + 1))
    expect(state.events.touch_candidates, count)


@kernel
def plan_batches(state: State) -> tuple[int, int]:
    """Give each iterated contact a lane in its batch. Return the total numbers of point blocks and of face blocks."""
    list_batches(state)
    return color_all_batches(state)


@inline
def list_batches(state: State) -> None:
    """Cut the contacts into batches, list the edges of each, and sort the batches into waves."""
    strips, count = state.coloring.unsorted_batches, len(state.narrow_phase.contacts)
    resize(state.coloring.edges, count)
    resize(strips, 0)
    for first in range(state.narrow_phase.first_awake, count, BATCH_SIZE):
        strip = strips[push(strips)]
        strip.first, strip.end = first, min(first + BATCH_SIZE, count)
    make_palettes(state, len(strips))
    parallel_for(state, list_edges, 0, len(strips), 1)
    sort_into_waves(state)


@inline
def color_all_batches(state: State) -> tuple[int, int]:
    """Give each edge a lane in its batch. Return the total numbers of point blocks and of face blocks."""
    for_each_batch(state, color_batches)
    points = faces = 0
    for batch in state.coloring.batches:
        batch.first_point_block, batch.first_face_block = points, faces
        points, faces = points + batch.point_block_count, faces + batch.face_block_count
    return points, faces


@inline
def point_blocks_of(batch: Batch) -> range:
    """Return the indices of a batch's point blocks."""
    return range(batch.first_point_block, batch.first_point_block + batch.point_block_count)


@inline
def face_blocks_of(batch: Batch) -> range:
    """Return the indices of a batch's face blocks."""
    return range(batch.first_face_block, batch.first_face_block + batch.face_block_count)
