"""Putting islands to sleep. An island is a set of dynamic bodies that touch, nearly touch, or are joined.

Each body records its `sleep_velocity`: the peak speed of any of its points in the current period. At the end of a
period, the islands are found by union-find. An island sleeps if it has been slow for two periods, is slowing down, and
is not in free fall.
"""

import math

from sandbox.core.base.union_find import find_root
from sandbox.core.base.vectors import is_zero
from sandbox.core.bodies.fields import has_fields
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
NEGLIGIBLE_SPEED = 1e-4
"""The speed below which an island need not be slowing down to sleep, as long as it is not speeding up, in m/s."""


@hook
def stop_rotation(body: Body) -> None:
    """Bring the rotation of a body to rest as it falls asleep."""


@kernel
def merge_islands(state: State, a: int, b: int, driven: bool) -> None:
    """Merge the islands of two bodies. If only one body is dynamic, mark that body as supported.

    An island never sleeps while a motor, a conveyor surface or a moving non-dynamic body drives it.
    """
    nodes = state.sleep.nodes
    if state.bodies[a].kind != DYNAMIC:
        a, b = b, a
    if state.bodies[b].kind == DYNAMIC:
        first, second = find_root(nodes, a), find_root(nodes, b)
        nodes[max(first, second)].parent = min(first, second)
    else:
        nodes[a].supported = True
        driven |= state.motion.moving[b]
    if driven:
        nodes[a].sleep_velocity = math.inf


@kernel
def find_islands(state: State, in_step: bool) -> None:
    """Point each body's node at the root of its island, and gather at the root what `can_sleep` needs.

    In a step, only the islands that are awake are found, from the step's own contacts.
    """
    contacts = state.narrow_phase.contacts if in_step else state.last_contacts
    nodes, gravity, any_field = state.sleep.nodes, state.settings[0].gravity, has_fields(state)
    for index, body in enumerate(state.bodies):
        node = nodes[index]
        node.parent, node.supported = index, body.ground_friction > 0.0
        node.sleep_velocity, node.last_sleep_velocity = body.sleep_velocity, body.last_sleep_velocity
        node.falling = any_field or not is_zero(gravity * body.gravity_scale)
    for index in range(state.narrow_phase.first_awake if in_step else 1, len(contacts)):
        contact = contacts[index]
        if contact.point_count:
            merge_islands(state, contact.a, contact.b, contact.tangent_speed + contact.normal_surface_speed != 0.0)
    for joint in state.joints:
        if joint.kind and joint.kind != FILTER_JOINT:
            merge_islands(state, joint.a, joint.b, joint.motor_speed != 0.0 and max_motor_force_of(joint) > 0.0)
            nodes[joint.b].supported |= joint.kind == PULLEY
    for index, node in enumerate(nodes):
        node.parent = find_root(nodes, index)
        root = nodes[node.parent]
        root.sleep_velocity = maximum(node.sleep_velocity, root.sleep_velocity)
        root.last_sleep_velocity = maximum(node.last_sleep_velocity, root.last_sleep_velocity)
        root.supported |= node.supported
        root.falling |= node.falling


@inline
def can_sleep(root: SleepNode) -> bool:
    """Return whether an island is slow, is slowing down, and is either supported or weightless."""
    max_ratio = 1.01 if root.sleep_velocity < NEGLIGIBLE_SPEED else SLEEP_DECAY
    is_slowing = root.sleep_velocity <= max_ratio * root.last_sleep_velocity
    return is_slowing and root.last_sleep_velocity < SLEEP_SPEED and (root.supported or not root.falling)


@inline
def fall_asleep(state: State, body: Body, island: int) -> None:
    """Stop a body, and make it part of a sleeping island."""
    body.island = island
    bodies_changed(state)
    body.velocity = body.acceleration = like(vec(0.0, 0.0), body.velocity)
    body.previous_position = body.position
    stop_rotation(body)


@kernel
def update_sleep(state: State) -> None:
    """Advance the sleep timer. At the end of each period, put the islands that have come to rest to sleep."""
    settings, nodes = state.settings[0], state.sleep.nodes
    settings.sleep_timer += state.dt
    if settings.sleep_timer < SLEEP_PERIOD or not settings.sleep:
        return
    settings.sleep_timer, any_slow = 0.0, False
    for body in state.bodies:
        if body.kind == DYNAMIC and body.island == 0:
            any_slow |= maximum(body.sleep_velocity, body.last_sleep_velocity) < SLEEP_SPEED
    for field in state.force_fields:  # A sleeping body would miss the next gust.
        any_slow &= not (field.kind == WIND and field.parameter > 0.0)
    if any_slow:
        find_islands(state, True)
    for index, body in enumerate(state.bodies):
        if body.kind == DYNAMIC and body.island == 0:
            body.last_sleep_velocity, body.sleep_velocity = body.sleep_velocity, 0.0
            if any_slow and can_sleep(nodes[nodes[index].parent]):
                fall_asleep(state, body, nodes[index].parent)
