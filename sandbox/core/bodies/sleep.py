"""Putting islands to sleep. An island is a set of dynamic bodies that touch, nearly touch, or are joined.

Each body records its `sleep_velocity`: the peak speed of any of its points in the current period. At the end of a
period, the islands are found by union-find. An island sleeps if it has been slow for two periods, is slowing down, and
is not in free fall.
"""

import math

from sandbox.core.base.union_find import root_of
from sandbox.core.base.vectors import is_zero
from sandbox.core.solver.springs import max_motor_force_of
from sandbox.core.state.motion import SleepNode
from sandbox.core.state.state import State, bodies_changed
from sandbox.core.state.tables import DYNAMIC, FILTER_JOINT, PULLEY, WIND, Body
from sandbox.jit import hook, inline, kernel, like, maximum, vec

SLEEP_PERIOD = 0.25
"""The time between two checks for islands that can sleep, in seconds."""
SLEEP_SPEED = 0.005
"""The speed that every point of an island must stay below for two periods before the island sleeps, in m/s."""
SLEEP_DECAY = 0.9
"""The maximum ratio of a period's peak speed to that of the period before. It keeps slow, steady motion awake."""
DEAD_SPEED = 1e-4
"""The speed below which an island need not be slowing down to sleep, as long as it is not speeding up, in m/s."""


@hook
def stop_rotation(body: Body) -> None:
    """Bring the rotation of a body to rest as it falls asleep."""


@kernel
def join(state: State, a: int, b: int, driven: bool) -> None:
    """Merge the islands of two bodies. If only one body is dynamic, mark that body as supported.

    An island never sleeps while a motor, a conveyor surface or a moving non-dynamic body drives it.
    """
    roots = state.sleep.nodes
    if state.bodies[a].kind != DYNAMIC:
        a, b = b, a
    if state.bodies[b].kind == DYNAMIC:
        first, second = root_of(roots, a), root_of(roots, b)
        roots[max(first, second)].parent = min(first, second)
    else:
        roots[a].supported = True
        driven |= state.motion.moving[b]
    if driven:
        roots[a].sleep_velocity = math.inf


@kernel
def find_islands(state: State, first_contact: int) -> None:
    """Point each body's node at the root of its island, and gather at the root what `is_calm` needs."""
    roots, gravity = state.sleep.nodes, state.settings[0].gravity
    any_field = False
    for field in state.force_fields:
        any_field |= field.kind != 0
    for index, body in enumerate(state.bodies):
        root = roots[index]
        root.parent, root.sleep_velocity, root.last_sleep_velocity = (
            index,
            body.sleep_velocity,
            body.last_sleep_velocity,
        )
        root.supported, root.falling = False, any_field or not is_zero(gravity * body.gravity_scale)
    for index in range(first_contact, len(state.last_contacts)):
        contact = state.last_contacts[index]
        if contact.point_count:
            join(state, contact.a, contact.b, contact.tangent_speed + contact.normal_surface_speed != 0.0)
    for joint in state.joints:
        if joint.kind and joint.kind != FILTER_JOINT:
            join(state, joint.a, joint.b, joint.motor_speed != 0.0 and max_motor_force_of(joint) > 0.0)
            roots[joint.b].supported |= joint.kind == PULLEY
    for index, own in enumerate(roots):
        own.parent = root_of(roots, index)
        root = roots[own.parent]
        root.sleep_velocity, root.last_sleep_velocity = (
            maximum(own.sleep_velocity, root.sleep_velocity),
            maximum(own.last_sleep_velocity, root.last_sleep_velocity),
        )
        root.supported |= own.supported
        root.falling |= own.falling


@inline
def is_calm(root: SleepNode) -> bool:
    """Return whether an island is slow, is slowing down, and is either supported or weightless."""
    dying = (
        root.sleep_velocity <= (1.01 if root.sleep_velocity < DEAD_SPEED else SLEEP_DECAY) * root.last_sleep_velocity
    )
    return dying and root.last_sleep_velocity < SLEEP_SPEED and (root.supported or not root.falling)


@kernel
def update_sleep(state: State) -> None:
    """Advance the sleep timer. At the end of each period, put the islands that have come to rest to sleep."""
    settings = state.settings[0]
    settings.sleep_timer += state.dt
    if settings.sleep_timer < SLEEP_PERIOD or not settings.sleep:
        return
    settings.sleep_timer, any_calm = 0.0, False
    for body in state.bodies:
        any_calm |= (
            body.kind == DYNAMIC
            and body.island == 0
            and maximum(body.sleep_velocity, body.last_sleep_velocity) < SLEEP_SPEED
        )
    for field in state.force_fields:  # A sleeping body would miss the next gust.
        any_calm &= not (field.kind == WIND and field.parameter > 0.0)
    if any_calm:
        find_islands(state, state.narrow_phase.first_awake)
    for index, body in enumerate(state.bodies):
        if body.kind == DYNAMIC and body.island == 0:
            body.last_sleep_velocity, body.sleep_velocity = body.sleep_velocity, 0.0
            if any_calm and is_calm(state.sleep.nodes[state.sleep.nodes[index].parent]):
                body.island = state.sleep.nodes[index].parent
                bodies_changed(state)
                body.velocity = body.acceleration = like(vec(0.0, 0.0), body.velocity)
                body.previous_position = body.position
                stop_rotation(body)
