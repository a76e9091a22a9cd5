"""Which bodies move in this step. The rest are still, and cost next to nothing.

A body moves if it is awake, has a velocity, or has just been edited. Waking is only marked here, and takes
effect in the tables when the step is committed.
"""

from sandbox.core.bodies.motion import is_zero
from sandbox.core.state.state import State
from sandbox.core.state.tables import DYNAMIC, EMPTY, FILTER_JOINT, Body
from sandbox.jit import inline, kernel, resize


@kernel
def begin_attempt(state: State) -> None:
    """Forget what an earlier step, or a try at this one, woke and broke."""
    state.surveyed, state.effort = False, 0
    if state.any_roused:
        state.any_roused = state.sorted = False
        resize(state.roused, 0)
    if len(state.snaps):
        state.planned = state.grouped = False
        resize(state.snaps, 0)


@kernel
def wake(state: State, body: int) -> None:
    """Wake a body's island, if it sleeps."""
    island = state.bodies[body].island
    if island and not state.moving[body]:
        state.rousing |= not state.roused[island]
        state.roused[island] = state.any_roused = True


@inline
def moves(state: State, body: Body) -> bool:
    if body.kind == DYNAMIC:
        return body.island == 0 or state.roused[body.island]
    return body.modified or body.kind == EMPTY or body.spin != 0.0 or not is_zero(body.velocity)


@kernel
def rouse_neighbours(state: State) -> None:
    """Wake what lies on, or hangs from, something that moves."""
    moving = state.moving
    for contact in state.last_contacts:
        if contact.point_count and moving[contact.a] != moving[contact.b]:
            wake(state, contact.b if moving[contact.a] else contact.a)
    for joint in state.joints:
        if joint.kind != FILTER_JOINT and moving[joint.a] != moving[joint.b]:
            wake(state, joint.b if moving[joint.a] else joint.a)


@kernel
def find_moving_bodies(state: State) -> None:
    """Fill `state.moving`, and clear `state.grouped` if that changed it."""
    if state.sorted and state.grouped and not state.rousing:
        return
    count = len(state.bodies)
    for rows, value in ((state.moving, True), (state.roused, False)):
        known = len(rows)
        resize(rows, count)
        for index in range(known, count):
            rows[index] = value
    resize(state.roots, count)

    moving = state.moving
    while True:
        state.rousing = any_asleep = False
        for index, body in enumerate(state.bodies):
            if body.island:
                any_asleep = True
                if body.modified and not state.roused[body.island]:
                    state.roused[body.island] = state.any_roused = state.rousing = True
            if moves(state, body) != moving[index]:
                moving[index], state.grouped = not moving[index], False
                if body.kind == DYNAMIC and index < len(state.nodes) and state.nodes[index].count:
                    state.planned = False
        if any_asleep and not state.grouped:
            rouse_neighbours(state)
        if not state.rousing:
            state.sorted = True
            return
