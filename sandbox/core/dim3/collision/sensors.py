"""Sensors in 3D, which report the solids that overlap them and push on nothing.

As in `dim2.collision.sensors`, a sensor is tested along the path that a body really took, which bends at each impact.
"""

from sandbox.core.base.tolerances import SWEEP_TOLERANCE
from sandbox.core.contacts.cache import match_cached
from sandbox.core.contacts.events import TOUCH_RELEASE, record_touch, touch_distance
from sandbox.core.continuous.impacts import next_pair
from sandbox.core.dim3.collision.sweeps import Path, Span, first_touch, is_convex, path_of
from sandbox.core.dim3.quaternions import product, rotation_by
from sandbox.core.state.collision import SENSING, Pair
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.tables import SENSOR
from sandbox.jit import inline, kernel, maximum, push, resize


@kernel
def final_path(state: State3D, shape: int) -> Path:
    """Return the straight path from a shape's last impact, or from its start, to where the solver has taken it."""
    path, body = path_of(state, shape), state.broad_phase.proxies[shape].body
    start_time, end = state.motion.sweeps[body].start_time, state.motion.delta_positions[body].linear
    velocity = (end - path.offset - path.velocity * start_time) / maximum(state.dt - start_time, 1e-3 * state.dt)
    axis, w = product(rotation_by(path.spin * -state.dt), path)
    return Path(path.pivot, end - velocity * state.dt, velocity, path.spin, axis, w, path.reach)


@kernel
def least_separation(state: State3D, pair: Pair, start: float, end: float, is_solved: bool) -> float:
    """Return the separation of a sensor pair at its first touch between two times, or one above `SWEEP_TOLERANCE`."""
    a, b = (pair.a, pair.b) if is_convex(state.placements[pair.b]) else (pair.b, pair.a)
    if not is_convex(state.placements[b]):
        return TOUCH_RELEASE
    paths = (final_path(state, a), final_path(state, b)) if is_solved else (path_of(state, a), path_of(state, b))
    span = Span(start, end, TOUCH_RELEASE, 0.0, 0.0, SWEEP_TOLERANCE)
    return first_touch(state, state.placements[a], state.placements[b], paths, span).closest.separation


@inline
def start_time_of(state: State3D, pair: Pair) -> float:
    """Return the time of the last impact of either body of a pair, or 0."""
    proxies, sweeps = state.broad_phase.proxies, state.motion.sweeps
    return maximum(sweeps[proxies[pair.a].body].start_time, sweeps[proxies[pair.b].body].start_time)


@kernel
def sense_until(state: State3D, body: int, time: float) -> None:
    """Set `met_sensor` for each sensor pair of a body that touches before `time`, at which the body has an impact."""
    is_hit = len(state.narrow_phase.sensor_pairs) > 0 and state.motion.inverse_masses[body].linear > 0.0
    index = state.motion.sweeps[body].first_pair if is_hit else 0
    while index:
        pair = state.broad_phase.pairs[index]
        if pair.contact == SENSING and not pair.met_sensor:
            pair.met_sensor = least_separation(state, pair, start_time_of(state, pair), time, False) < SWEEP_TOLERANCE
        index = next_pair(state, index, body)


@kernel
def update_sensors(state: State3D) -> None:
    """Record the touch events of the sensors. A solid that ends the step in a sensor keeps a contact with no points."""
    contacts, proxies, dt = state.narrow_phase.contacts, state.broad_phase.proxies, state.dt
    for index in state.narrow_phase.sensor_pairs:
        pair, contact = state.broad_phase.pairs[index], contacts[push(contacts)]
        contact.shape_a, contact.shape_b, contact.role = pair.a, pair.b, SENSOR
        contact.a, contact.b = proxies[pair.a].body, proxies[pair.b].body
        was_touching = match_cached(state, contact).touching
        contact.touching = is_touching = least_separation(state, pair, dt, dt, True) < touch_distance(was_touching)
        met = was_touching or is_touching or pair.met_sensor
        if met or least_separation(state, pair, start_time_of(state, pair), dt, True) < SWEEP_TOLERANCE:
            record_touch(state, contact, was_touching, True, is_touching)
        if not is_touching:
            resize(contacts, len(contacts) - 1)
