"""Sensors. They are tested after the solve, along the paths that were really taken, one leg for each impact."""

import math

from sandbox.core.base.tolerances import SWEEP_TOLERANCE
from sandbox.core.contacts.cache import match_cached
from sandbox.core.contacts.events import record_touch, touch_distance
from sandbox.core.dim2.collision.manifold import collide_any
from sandbox.core.dim2.collision.sweeps import LinearSweep, expected_sweep, start_time_of, sweep_courses, turn_shape
from sandbox.core.state.collision import Pair
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.tables import SENSOR
from sandbox.jit import inline, kernel, maximum, push, resize, vec


@kernel
def meets(state: State2D, pair: Pair, one: LinearSweep, two: LinearSweep, end: float) -> bool:
    found = sweep_courses(state, pair, one, two, start_time_of(state, pair), end).manifold
    return found.point_count > 0 and found.separation < SWEEP_TOLERANCE


@kernel
def sense_until(state: State2D, pair: Pair, time: float) -> None:
    one, two = (
        expected_sweep(state, state.broad_phase.proxies[pair.a].body),
        expected_sweep(state, state.broad_phase.proxies[pair.b].body),
    )
    pair.met_sensor = pair.met_sensor or meets(state, pair, one, two, time)


@inline
def last_leg(state: State2D, body: int) -> LinearSweep:
    """The straight way from a body's last impact, or from its start, to where the step has taken it."""
    since, kink, end = (
        state.motion.sweeps[body].start_time,
        state.impact_positions[body],
        state.motion.delta_positions[body],
    )
    start, turn = (kink.linear, kink.angular) if since > 0.0 else (vec(0.0, 0.0), 0.0)
    left = maximum(state.dt - since, 1e-3 * state.dt)
    velocity, spin = (end.linear - start) / left, (end.angular - turn) / left
    return LinearSweep(end.linear - velocity * state.dt, velocity, end.angular - spin * state.dt, spin)


@kernel
def final_gap(state: State2D, pair: Pair) -> float:
    a, b, first = state.broad_phase.proxies[pair.a], state.broad_phase.proxies[pair.b], len(state.vertices)
    resize(state.broad_phase.rotated_vertices, first + a.sides + b.sides)
    resize(state.narrow_phase.spare_proxies, 2)
    new_a, new_b, one, two = (
        state.narrow_phase.spare_proxies[0],
        state.narrow_phase.spare_proxies[1],
        state.motion.delta_positions[a.body],
        state.motion.delta_positions[b.body],
    )
    turn_shape(state, new_a, a, first, one.angular if state.broad_phase.traits[pair.a].max_extent else 0.0)
    turn_shape(state, new_b, b, first + a.sides, two.angular if state.broad_phase.traits[pair.b].max_extent else 0.0)
    return collide_any(state, new_a, new_b, new_b.center - new_a.center + two.linear - one.linear, math.inf).separation


@kernel
def update_sensors(state: State2D) -> None:
    """Add a contact that does not push for each shape that ends the step in a sensor."""
    for index in state.narrow_phase.sensor_pairs:
        pair, contact = state.broad_phase.pairs[index], state.narrow_phase.contacts[push(state.narrow_phase.contacts)]
        contact.shape_a, contact.shape_b, contact.role = pair.a, pair.b, SENSOR
        contact.a, contact.b = state.broad_phase.proxies[pair.a].body, state.broad_phase.proxies[pair.b].body
        was = match_cached(state, contact).touching
        contact.touching = now = final_gap(state, pair) < touch_distance(was)
        during = was or now or pair.met_sensor
        if during or meets(state, pair, last_leg(state, contact.a), last_leg(state, contact.b), state.dt):
            record_touch(state, contact, was, True, now)
        if not now:
            resize(state.narrow_phase.contacts, len(state.narrow_phase.contacts) - 1)
