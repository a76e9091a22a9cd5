"""The tunnelling check, which keeps a shape's inner circle (a sphere in 3D) from crossing a wall within a step.

Sweeps follow the path that a body was expected to take. This check follows the path that the body really took, and
moves the body back if it crossed a wall. The inner circle lies about the centroid, and has the shape's `inner_radius`.

A wall is a shape of a static or kinematic body, or of a container that is much heavier than the checked shape. A moving
wall is checked in its own frame of reference, where it stands still. A frame is identified by the index of its body,
and frame 0 holds all the walls that do not move.
"""

import math

from sandbox.core.base.tolerances import MAX_MARGIN_ROTATION, SWEEP_ROUNDS, SWEEP_TOLERANCE
from sandbox.core.base.vectors import dot, length, lower_corner, upper_corner
from sandbox.core.broad_phase.carried_bodies import spin_rate
from sandbox.core.broad_phase.filters import should_collide
from sandbox.core.broad_phase.grid import level_excludes, query_level
from sandbox.core.state.collision import Proxy
from sandbox.core.state.state import State
from sandbox.jit import Vec, hook, inline, kernel, like, maximum, minimum, resize, vec

MAX_WALLS = 3
"""The maximum number of walls that a shape meets in one frame. It stops at the last, and slides along the others."""
MAX_SEGMENTS = 64
"""The maximum number of straight segments that approximate a path through a rotating frame."""


@hook
def centroid_of(state: State, shape: int) -> Vec:
    """Return the centroid of a shape in the world, at the start of the step."""
    raise NotImplementedError


@hook
def rotated_with(state: State, body: int, v: Vec, fraction: float) -> Vec:
    """Rotate a vector by a fraction of a body's rotation in this step."""
    raise NotImplementedError


@hook
def distance_from(state: State, wall: int, offset: Vec) -> tuple[float, Vec]:
    """Return the signed distance from a wall to a point at `offset` from its centroid, and the normal there."""
    raise NotImplementedError


@hook
def stop_at(state: State, body: int, frame: int, anchor: Vec, normal: Vec, correction: Vec) -> None:
    """Move a body by `correction`, and stop its approach to a frame by an inelastic impulse at the frame's `anchor`."""


@hook
def frame_of(state: State, wall: int, proxy: Proxy) -> int:
    """Return the frame in which the shape `wall` is a wall to `proxy`, or -1 if it is not. Filters are not applied."""
    raise NotImplementedError


@inline
def elapsed(state: State) -> float:
    """Return the time that the substeps have covered so far. Fractions of the step in this module are of that time."""
    return state.dt - state.time_left


@inline
def anchor_of(state: State, shape: int, body: int) -> Vec:
    """Return the vector from a body's centre of mass to a shape's centroid, at the start of the step."""
    return centroid_of(state, shape) - state.motion.sweeps[body].center


@inline
def cast_radius(proxy: Proxy) -> float:
    """Return the radius of a shape's inner circle. A very thin shape gets a small minimum radius."""
    return maximum(proxy.inner_radius, minimum(SWEEP_TOLERANCE, proxy.margin))


@kernel
def first_wall(state: State, shape: int, frame: int, start: Vec, end: Vec) -> tuple[float, float, Vec]:
    """Cast a shape's inner circle against the walls of one frame in `query_results`, by conservative advancement.

    `start` and `end` are offsets from the shape's position at the start of the step. Return the fraction of the way at
    which the circle first meets a wall (1 if it meets none), how deep it would go in, and the wall's normal.
    """
    proxy, travel = state.broad_phase.proxies[shape], end - start
    first, radius = (1.0, 0.0, travel), cast_radius(proxy)
    for wall in state.broad_phase.query_results:
        if frame_of(state, wall, proxy) != frame or state.broad_phase.traits[wall].one_way:
            continue
        offset = centroid_of(state, shape) - centroid_of(state, wall) + start
        fraction, depth, normal = 0.0, 0.0, travel
        for _ in range(SWEEP_ROUNDS):
            distance, normal = distance_from(state, wall, offset + travel * fraction)
            separation, closing = maximum(distance - radius, 0.0), -dot(normal, travel)
            depth = closing * (1.0 - fraction) - separation
            if depth <= 1e-6 or separation < SWEEP_TOLERANCE:
                break
            fraction += separation / closing
        if depth > 1e-6 and fraction < first[0] and should_collide(state, state.broad_phase.proxies[wall], proxy):
            first = fraction, depth, normal
    return first


@kernel
def travel_in_frame(state: State, shape: int, frame: int, travel: Vec, fraction: float) -> Vec:
    """Convert a shape's displacement in the world, after a fraction of the step, to its displacement in a frame."""
    if frame == 0:
        return travel
    anchor, delta = anchor_of(state, shape, frame), state.motion.delta_positions[frame]
    return rotated_with(state, frame, anchor + travel - delta.linear * fraction, -fraction) - anchor


@kernel
def is_clear(state: State, shape: int, frame: int, start: Vec, end: Vec, first: float, last: float) -> bool:
    """Return whether a straight path in the world, between two fractions of the step, misses a frame's walls."""
    angle = spin_rate(state, frame) * elapsed(state) * (last - first)
    segments = 1 + int(minimum(angle / MAX_MARGIN_ROTATION, MAX_SEGMENTS))
    before = travel_in_frame(state, shape, frame, start, first)
    for segment in range(1, segments + 1):
        fraction = segment / segments
        travel = start + (end - start) * fraction
        after = travel_in_frame(state, shape, frame, travel, first + (last - first) * fraction)
        if first_wall(state, shape, frame, before, after)[0] < 1.0:
            return False
        before = after
    return True


@kernel
def went_around(state: State, shape: int, frame: int, travel: Vec) -> bool:
    """Return whether a shape may have gone round a wall that the straight line to its end position crosses.

    The paths that are tried ride along with the frame or fly straight, and then leave at the body's final velocity, as
    a ball leaves the tip of a bat. No such path leads out of a closed container.
    """
    body, origin = state.broad_phase.proxies[shape].body, travel * 0.0
    start_fraction = state.motion.sweeps[body].start_time / elapsed(state)
    flight = state.motion.velocities[body].linear * elapsed(state)
    if start_fraction == 0.0 and spin_rate(state, frame) * elapsed(state) <= MAX_MARGIN_ROTATION:
        return False
    place, time = travel, 1.0
    for substep in range(1, state.substeps + 1):
        earlier = 1.0 - (1.0 - start_fraction) * substep / state.substeps
        before = travel - flight * (1.0 - earlier)
        if not is_clear(state, shape, frame, before, place, earlier, time):
            break
        place, time = before, earlier
        if first_wall(state, shape, frame, origin, travel_in_frame(state, shape, frame, place, time))[0] == 1.0:
            return True
    return time < 1.0 and is_clear(state, shape, frame, origin, place, 0.0, time)


@kernel
def find_walls(state: State, shape: int, travel: Vec, any_container: bool) -> None:
    """Fill `query_results` with the shapes near a shape's path. The path bends at the body's last impact."""
    proxy = state.broad_phase.proxies[shape]
    body, center = state.bodies[proxy.body], centroid_of(state, shape)
    start_time = state.motion.sweeps[proxy.body].start_time
    bend = travel - state.motion.velocities[proxy.body].linear * (elapsed(state) - start_time if start_time else 0.0)
    padding = like(vec(1.0, 1.0, 1.0), travel) * cast_radius(proxy)
    low = center + lower_corner(lower_corner(travel, bend), travel * 0.0) - padding
    high = center + upper_corner(upper_corner(travel, bend), travel * 0.0) + padding
    resize(state.broad_phase.query_results, 0)
    for level in state.broad_phase.levels:
        if (level.has_non_dynamic or any_container) and not level_excludes(level, body.group, body.fabric_id):
            query_level(state, level, low, high)


@kernel
def next_frame(state: State, shape: int, last_speed: float, last: int) -> tuple[float, int]:
    """Return the speed and the index of the next moving frame in `query_results`, or frame 0 if none is left.

    Frames are visited from the fastest to the slowest, and ties are broken by index. `last` is the previous frame.
    """
    best_speed, best = -1.0, 0
    for wall in state.broad_phase.query_results:
        frame = frame_of(state, wall, state.broad_phase.proxies[shape])
        if frame > 0 and frame != best and frame != last:
            anchor = anchor_of(state, shape, frame)
            speed = length(
                state.motion.delta_positions[frame].linear + rotated_with(state, frame, anchor, 1.0) - anchor
            )
            is_later = speed < last_speed or (speed == last_speed and frame < last)
            if is_later and (speed > best_speed or (speed == best_speed and frame > best)):
                best_speed, best = speed, frame
    return best_speed, best


@kernel
def travel_of(state: State, shape: int, fraction: float) -> Vec:
    """Return how far a shape's centroid has moved after a fraction of the step, if its body moved evenly."""
    body = state.broad_phase.proxies[shape].body
    anchor, linear = anchor_of(state, shape, body), state.motion.delta_positions[body].linear * fraction
    is_off_center = state.broad_phase.traits[shape].is_off_center
    return linear + (rotated_with(state, body, anchor, fraction) - anchor if is_off_center else anchor * 0.0)


@kernel
def swung_around(state: State, shape: int) -> bool:
    """Return whether a shape's body has spun it along an arc that clears the still walls, as a ring clears its axle."""
    angle = abs(state.motion.delta_positions[state.broad_phase.proxies[shape].body].angular)
    if angle < 2.0 * MAX_MARGIN_ROTATION or not state.broad_phase.traits[shape].is_off_center:
        return False
    segments = 1 + int(minimum(angle / MAX_MARGIN_ROTATION, MAX_SEGMENTS))
    for segment in range(segments):
        start, end = travel_of(state, shape, segment / segments), travel_of(state, shape, (segment + 1) / segments)
        if first_wall(state, shape, 0, start, end)[0] < 1.0:
            return False
    return True


@kernel
def stop_at_walls(state: State, shape: int, any_moving: bool, any_container: bool) -> None:
    """Slide a shape along the first wall of each frame that its inner circle would cross, or stop it in a corner.

    The slowest frame goes last and so prevails: a crusher runs over a body, and does not push it through a wall.
    """
    body, speed, frame = state.broad_phase.proxies[shape].body, math.inf, -1
    find_walls(state, shape, travel_of(state, shape, 1.0), any_container)
    while frame and len(state.broad_phase.query_results):
        speed, frame = next_frame(state, shape, speed, frame) if any_moving else (0.0, 0)
        for attempt in range(MAX_WALLS):
            travel = travel_of(state, shape, 1.0)
            local_travel = travel_in_frame(state, shape, frame, travel, 1.0)
            fraction, depth, normal = first_wall(state, shape, frame, local_travel * 0.0, local_travel)
            if fraction == 1.0 or (attempt == 0 and went_around(state, shape, frame, travel)):
                break
            if frame == 0 and swung_around(state, shape):
                break
            local_correction = normal * depth if attempt < MAX_WALLS - 1 else local_travel * (fraction - 1.0)
            anchor = rotated_with(state, frame, anchor_of(state, shape, frame) + local_travel * fraction, 1.0)
            correction = rotated_with(state, frame, local_correction, 1.0)
            stop_at(state, body, frame, anchor, rotated_with(state, frame, normal, 1.0), correction)
            find_walls(state, shape, travel + correction, any_container)
