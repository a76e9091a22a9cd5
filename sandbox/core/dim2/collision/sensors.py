"""Sensors, which report the shapes that overlap them and push on nothing.

A sensor is tested along the path that a body really took, so a fast body cannot skip it. That path has one straight
segment up to each impact, which is tested during the time-of-impact pass. The last segment is tested after the solve.
"""

import math

from sandbox.core.base.tolerances import SWEEP_TOLERANCE
from sandbox.core.contacts.cache import match_cached
from sandbox.core.contacts.events import record_touch, touch_distance
from sandbox.core.dim2.collision.manifold import collide_shapes
from sandbox.core.dim2.collision.sweeps import (
    LinearSweep,
    expected_sweep,
    reserve_spare_proxies,
    rotate_shapes,
    start_time_of,
    sweep_between,
)
from sandbox.core.state.collision import Pair
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.tables import SENSOR
from sandbox.jit import inline, kernel, maximum, push, resize, vec


@kernel
def meets_sensor(state: State2D, pair: Pair, sweep_a: LinearSweep, sweep_b: LinearSweep, end: float) -> bool:
    """Return True if the shapes of a sensor pair touch at any time between their last impact and `end`."""
    found = sweep_between(state, pair, sweep_a, sweep_b, start_time_of(state, pair), end).manifold
    return found.point_count > 0 and found.separation < SWEEP_TOLERANCE


@kernel
def sense_until(state: State2D, pair: Pair, time: float) -> None:
    """Set `pair.met_sensor` if a sensor pair touches before `time`, at which one of its bodies has an impact."""
    a, b = state.broad_phase.proxies[pair.a], state.broad_phase.proxies[pair.b]
    sweep_a, sweep_b = expected_sweep(state, a.body), expected_sweep(state, b.body)
    pair.met_sensor = pair.met_sensor or meets_sensor(state, pair, sweep_a, sweep_b, time)


@inline
def final_sweep(state: State2D, body: int) -> LinearSweep:
    """Return the straight motion from a body's last impact, or from its start, to where the solver has taken it."""
    start_time = state.motion.sweeps[body].start_time
    impact, end = state.impact_positions[body], state.motion.delta_positions[body]
    start, angle = (impact.linear, impact.angular) if start_time > 0.0 else (vec(0.0, 0.0), 0.0)
    duration = maximum(state.dt - start_time, 1e-3 * state.dt)
    velocity, spin = (end.linear - start) / duration, (end.angular - angle) / duration
    return LinearSweep(end.linear - velocity * state.dt, velocity, end.angular - spin * state.dt, spin)


@kernel
def final_separation(state: State2D, pair: Pair) -> float:
    """Return the separation of a pair's shapes at the end of the step."""
    a, b = state.broad_phase.proxies[pair.a], state.broad_phase.proxies[pair.b]
    delta_a, delta_b = state.motion.delta_positions[a.body], state.motion.delta_positions[b.body]
    angle_a = delta_a.angular if state.broad_phase.traits[pair.a].max_extent else 0.0
    angle_b = delta_b.angular if state.broad_phase.traits[pair.b].max_extent else 0.0
    reserve_spare_proxies(state, a, b)
    new_a, new_b = rotate_shapes(state, a, b, angle_a, angle_b)
    offset = new_b.center - new_a.center + delta_b.linear - delta_a.linear
    return collide_shapes(state, new_a, new_b, offset, math.inf).separation


@kernel
def update_sensors(state: State2D) -> None:
    """Record the touch events of the sensors. A shape that ends the step in a sensor keeps a contact with no points."""
    contacts, proxies = state.narrow_phase.contacts, state.broad_phase.proxies
    for index in state.narrow_phase.sensor_pairs:
        pair, contact = state.broad_phase.pairs[index], contacts[push(contacts)]
        contact.shape_a, contact.shape_b, contact.role = pair.a, pair.b, SENSOR
        contact.a, contact.b = proxies[pair.a].body, proxies[pair.b].body
        was_touching = match_cached(state, contact).touching
        contact.touching = is_touching = final_separation(state, pair) < touch_distance(was_touching)
        met = was_touching or is_touching or pair.met_sensor
        if met or meets_sensor(state, pair, final_sweep(state, contact.a), final_sweep(state, contact.b), state.dt):
            record_touch(state, contact, was_touching, True, is_touching)
        if not is_touching:
            resize(contacts, len(contacts) - 1)
