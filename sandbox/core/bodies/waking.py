"""Waking islands, and finding the bodies that move in this step. The other bodies are still, and cost almost nothing.

A dynamic body moves if it is awake. A static or kinematic body moves if it has a velocity or has just been edited.
Waking is only marked here, in `state.sleep`, and takes effect in the tables when the step is committed.
"""

from sandbox.core.base.vectors import is_zero
from sandbox.core.bodies.contact_lists import list_contacts_of
from sandbox.core.state.state import State, bodies_changed, joints_changed, shapes_changed
from sandbox.core.state.tables import DYNAMIC, EMPTY, FILTER_JOINT, Body
from sandbox.jit import clear, inline, kernel, push, resize


@kernel
def reset_step(state: State) -> None:
    """Clear the woken islands and broken joints that the last step, or an earlier try at this step, has marked."""
    state.broad_phase.is_current, state.continuous.effort = False, 0
    if state.sleep.any_woken:
        state.sleep.any_woken = False
        bodies_changed(state)
        resize(state.sleep.woken, 0)
    if len(state.joint_graph.broken):
        joints_changed(state)
        shapes_changed(state)
        resize(state.joint_graph.broken, 0)


@kernel
def wake(state: State, body: int) -> None:
    """Mark a body's island as woken, if the body is asleep."""
    island = state.bodies[body].island
    if island and not state.motion.moving[body]:
        state.sleep.newly_woken |= not state.sleep.woken[island]
        state.sleep.woken[island] = state.sleep.any_woken = True


@inline
def is_moving(state: State, body: Body) -> bool:
    """Return whether a body moves in this step. An unused row of the table counts as moving."""
    if body.kind == DYNAMIC:
        return body.island == 0 or state.sleep.woken[body.island]
    return body.modified or body.kind == EMPTY or abs(body.spin) != 0.0 or not is_zero(body.velocity)


@kernel
def wake_neighbors(state: State) -> None:
    """Wake each sleeping body that has a contact or a joint with a moving body."""
    moving = state.motion.moving
    for contact in state.last_contacts:
        if contact.point_count and moving[contact.a] != moving[contact.b]:
            wake(state, contact.b if moving[contact.a] else contact.a)
    for joint in state.joints:
        if joint.kind != FILTER_JOINT and moving[joint.a] != moving[joint.b]:
            wake(state, joint.b if moving[joint.a] else joint.a)


@kernel
def add_body_rows(state: State) -> None:
    """Give each new body its rows in the working space that is kept between steps. A new body is moving."""
    count, nodes = len(state.bodies), state.joint_graph.nodes
    for rows, default in ((state.motion.moving, True), (state.sleep.woken, False)):
        old_count = len(rows)
        resize(rows, count)
        for index in range(old_count, count):
            rows[index] = default
    old_count = len(nodes)
    resize(nodes, count)
    for index in range(old_count, count):
        clear(nodes[index])
    resize(state.sleep.nodes, count)


@kernel
def toggle_moving(state: State, index: int) -> None:
    """Record that a body has started or stopped moving, and note what that makes out of date."""
    moving, lists = state.motion.moving, state.contact_lists
    has_joints = state.joint_graph.nodes[index].count > 0
    changes_partition = has_joints or (len(state.joints) > 1 and not state.joint_graph.is_current)
    if state.narrow_phase.steps_since_partition and not changes_partition:
        resize(lists.found, 0)
        list_contacts_of(state, index)
        for number in lists.found:
            changes_partition |= not moving[state.last_contacts[number].a + state.last_contacts[number].b - index]
    state.motion.toggled[push(state.motion.toggled)] = index
    moving[index] = not moving[index]
    if changes_partition:
        state.narrow_phase.steps_since_partition = 0
    if has_joints and state.bodies[index].kind == DYNAMIC:
        joints_changed(state)


@inline
def check_body(state: State, index: int) -> None:
    """Wake a body's island if the body has been edited, and record whether the body moves."""
    body, sleep = state.bodies[index], state.sleep
    if body.island and body.modified and not sleep.woken[body.island]:
        sleep.woken[body.island] = sleep.any_woken = sleep.newly_woken = True
    if is_moving(state, body) != state.motion.moving[index]:
        toggle_moving(state, index)


@kernel
def find_moving_bodies(state: State) -> None:
    """Fill `state.motion.moving`, waking islands until no moving body touches or is joined to a sleeping body.

    The still bodies are not looked at, unless they have been edited or an island has woken.
    """
    sleep, motion = state.sleep, state.motion
    motion.any_unlisted_edit |= sleep.newly_woken or not state.broad_phase.still_is_current
    if motion.moving_is_current and not motion.any_unlisted_edit:
        return
    add_body_rows(state)
    while True:
        sleep.newly_woken, checks_all = False, motion.any_unlisted_edit
        for index in range(len(state.bodies)):
            if checks_all or motion.moving[index]:
                check_body(state, index)
        for index in range(0 if checks_all else len(state.edits.bodies)):
            check_body(state, state.edits.bodies[index])
        if state.narrow_phase.steps_since_partition == 0:
            wake_neighbors(state)
        motion.any_unlisted_edit = sleep.newly_woken
        if not sleep.newly_woken:
            break
    resize(state.edits.bodies, 0)
    motion.moving_is_current, state.edits.placed = True, 0
