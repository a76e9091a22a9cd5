"""Keeping the grid fit for queries while bodies are added, moved and removed one at a time between two steps.

Rebuilding the grid for each query would cost as much as the world is large. Instead, the shapes of edited bodies are
placed again, and go into one more level, which is searched as a list. Their old entries stay. Those only suggest a
candidate, which a query then tests where it really is.
"""

from sandbox.core.base.sorting import sort_from
from sandbox.core.bodies.contact_lists import list_contacts_of
from sandbox.core.bodies.waking import add_body_rows
from sandbox.core.broad_phase.bounds import place_shape
from sandbox.core.broad_phase.still_shapes import enter_still, leave_still, resize_for_shapes
from sandbox.core.state.collision import MAX_EDITS
from sandbox.core.state.state import State, all_bodies_changed, bodies_changed
from sandbox.core.state.tables import DYNAMIC, SENSOR, WAS
from sandbox.jit import clear, inline, kernel, push, resize


@kernel
def place_edited_bodies(state: State) -> None:
    """Put the shapes of the bodies that have been edited since the last query into the last level of the grid."""
    grid, edits = state.broad_phase, state.edits
    add_body_rows(state)
    resize_for_shapes(state)
    resize(edits.entries, len(state.shapes))
    if not grid.levels[len(grid.levels) - 1].is_edited:
        level = grid.levels[push(grid.levels)]
        level.first, level.is_edited, level.has_non_dynamic = len(grid.entries), True, True
    level = grid.levels[len(grid.levels) - 1]
    for number in range(edits.placed, len(edits.bodies)):
        shape = state.bodies[edits.bodies[number]].first_shape
        while shape:
            entry = edits.entries[shape]  # This may be left over from an earlier grid.
            if not (level.first <= entry < len(grid.entries) and grid.entries[entry].shape == shape):
                edits.entries[shape] = entry = push(grid.entries)
                level.count += 1
            place_shape(state, shape, grid.entries[entry])
            shape = state.shapes[shape].next
    edits.placed = len(edits.bodies)


@inline
def list_edit(state: State, body: int) -> None:
    """Note that one body has been added or edited. This never runs out of room."""
    if len(state.edits.bodies) < MAX_EDITS:
        state.edits.bodies[push(state.edits.bodies)] = body
        bodies_changed(state)
    else:
        all_bodies_changed(state)


@inline
def append_shapes(state: State, body: int) -> None:
    """Append the shapes of a body to `state.edits.listed_shapes`."""
    listed, shape = state.edits.listed_shapes, state.bodies[body].first_shape
    while shape:
        listed[push(listed)] = shape
        shape = state.shapes[shape].next


@kernel
def list_dependents(state: State) -> None:
    """List the shapes and the contacts of the bodies in `state.edits.listed_bodies`."""
    edits = state.edits
    resize(edits.listed_shapes, 0)
    resize(state.contact_lists.found, 0)
    for body in edits.listed_bodies:
        list_contacts_of(state, body)
        append_shapes(state, body)
    sort_from(edits.listed_shapes, 0)
    sort_from(state.contact_lists.found, 0)


@inline
def release_shapes(state: State) -> None:
    """Take the shapes in `state.edits.listed_shapes` out of the grid, and count their vertices as unused."""
    for shape in state.edits.listed_shapes:
        leave_still(state, shape)
        state.settings[0].unused_vertices += state.shapes[shape].sides
        if shape < len(state.broad_phase.proxies):
            state.broad_phase.proxies[shape].body = 0


@kernel
def detach_bodies(state: State) -> bool:
    """Take the bodies in `state.edits.listed_bodies` out of the contacts and the grid, and wake what they touched.

    Their shapes are left in `listed_shapes` for the caller to free, and their ended touches in `ended`. Return True
    if any of the bodies may have a joint or belong to a fabric.
    """
    edits, lists = state.edits, state.contact_lists
    list_dependents(state)
    resize(edits.ended, len(lists.found))  # Nothing runs out of room from here on, so nothing is done twice.
    resize(edits.ended, 0)
    for index in lists.found:
        contact = state.last_contacts[index]
        if contact.touching:
            event = edits.ended[push(edits.ended)]
            event.a, event.b, event.flags = contact.a, contact.b, WAS
            event.sensor = state.shapes[contact.shape_a].part + 1 if contact.role == SENSOR else 0
        for body in (contact.a, contact.b):
            if contact.point_count and state.bodies[body].kind == DYNAMIC and not state.bodies[body].modified:
                state.bodies[body].modified = True
                list_edit(state, body)
        if index < lists.first_awake:
            state.narrow_phase.steps_since_partition = 0
        clear(contact)
    release_shapes(state)
    graph = state.joint_graph
    is_joined = len(state.joints) > 1 and not graph.is_current
    for body in edits.listed_bodies:
        list_edit(state, body)
        is_joined |= state.bodies[body].fabric_id != 0 or (body < len(graph.nodes) and graph.nodes[body].count > 0)
    return is_joined


@kernel
def list_shapes(state: State, body: int) -> None:
    """Put the shapes of a body into `state.edits.listed_shapes`, in the order of the body's list."""
    resize(state.edits.listed_shapes, 0)
    append_shapes(state, body)


@kernel
def detach_shapes(state: State, body: int) -> None:
    """Take some shapes of a body, those in `state.edits.listed_shapes`, out of the grid. The caller frees them.

    Their contacts stay as they are, and are listed in `state.contact_lists.found`.
    """
    found, count = state.contact_lists.found, 0
    resize(found, 0)
    list_contacts_of(state, body)
    for shape in state.edits.listed_shapes:  # Nothing runs out of room from here on, so nothing is done twice.
        state.shapes[shape].body = 0
    for index in found:
        contact = state.last_contacts[index]
        found[count] = index
        count += state.shapes[contact.shape_a if contact.a == body else contact.shape_b].body == 0
    resize(found, count)
    sort_from(found, 0)
    release_shapes(state)


@kernel
def attach_shapes(state: State) -> None:
    """Place the new shapes in `state.edits.listed_shapes`, without making their body count as edited.

    What rests on the rest of a still body then stays asleep, and the rest of its shapes stay in the grid.
    """
    grid, still = state.broad_phase, state.broad_phase.still
    add_body_rows(state)
    resize_for_shapes(state)
    for shape in state.edits.listed_shapes:
        leave_still(state, shape)  # An earlier try, which ran out of room, may have entered it.
        place_shape(state, shape, still.bounds[shape])
        if not state.motion.moving[state.shapes[shape].body]:
            still.recent[push(still.recent)] = shape
            enter_still(state, shape)
    grid.is_current = False
