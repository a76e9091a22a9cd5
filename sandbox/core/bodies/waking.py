"""Waking islands, and finding the bodies that move in this step. The other bodies are still, and cost almost nothing.

A dynamic body moves if it is awake. A static or kinematic body moves if it has a velocity or has just been edited.
Waking is only marked here, in `state.sleep`, and takes effect in the tables when the step is committed.
"""

from sandbox.core.base.vectors import is_zero
from sandbox.core.state.state import State, bodies_changed, joints_changed, shapes_changed
from sandbox.core.state.tables import DYNAMIC, EMPTY, FILTER_JOINT, Body
from sandbox.jit import inline, kernel, resize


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
def find_moving_bodies(state: State) -> None:
    """Fill `state.motion.moving`, waking islands until no moving body touches or is joined to a sleeping body.

    If a body has started or stopped moving, the still shapes are marked for rebuilding.
    """
    sleep, moving, joint_nodes = state.sleep, state.motion.moving, state.joint_graph.nodes
    if state.motion.moving_is_current and state.broad_phase.still_is_current and not sleep.newly_woken:
        return
    count = len(state.bodies)
    for rows, default in ((moving, True), (sleep.woken, False)):
        old_count = len(rows)
        resize(rows, count)
        for index in range(old_count, count):
            rows[index] = default
    resize(sleep.nodes, count)

    while True:
        sleep.newly_woken = any_asleep = False
        for index, body in enumerate(state.bodies):
            if body.island:
                any_asleep = True
                if body.modified and not sleep.woken[body.island]:
                    sleep.woken[body.island] = sleep.any_woken = sleep.newly_woken = True
            if is_moving(state, body) != moving[index]:
                moving[index] = not moving[index]
                shapes_changed(state)
                if body.kind == DYNAMIC and index < len(joint_nodes) and joint_nodes[index].count:
                    joints_changed(state)
        if any_asleep and not state.broad_phase.still_is_current:
            wake_neighbors(state)
        if not sleep.newly_woken:
            state.motion.moving_is_current = True
            return
