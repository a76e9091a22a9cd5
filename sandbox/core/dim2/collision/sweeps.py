"""Finding where two moving shapes first meet within a step, by conservative advancement (Mirtich, 1996).

Each round collides the shapes, which gives a plane between them. It then advances to the earliest time at which that
plane could be crossed, which is never later than the time of impact. The rounds end when the shapes touch, or when the
step does. A wider speculative margin would be simpler, but would make fast bodies hit corners that they really clear.
"""

import math
from typing import NamedTuple

from sandbox.core.base.tolerances import (
    MAX_MARGIN_ROTATION,
    MAX_SPIN_ROUNDS,
    SPIN_ROUNDS,
    SWEEP_ROUNDS,
    SWEEP_TOLERANCE,
)
from sandbox.core.base.vectors import cross, dot, length, perpendicular, rotate, rotation_of
from sandbox.core.broad_phase.carried_bodies import is_carried
from sandbox.core.continuous.effort import spend_effort
from sandbox.core.dim2.collision.manifold import Manifold, collide_shapes, extent_along, rotate_vertex, without_points
from sandbox.core.state.collision import Pair, Proxy
from sandbox.core.state.dim2 import State2D
from sandbox.jit import Vec, copy, inline, kernel, maximum, minimum, resize, sqrt, vec

MIN_CARRIED_TIME = 1e-9
"""The earliest time at which a carried body's manifold is computed, in s.

A time above zero marks the manifold as rotated. That exempts it from ghost collision removal, which would drop the
contact with the next plank of a drum.
"""
UNUSED_POINT_SEPARATION = 1.0
"""The extra separation of a manifold's second point while only the first is real, in m. It keeps the point inactive."""


class LinearSweep(NamedTuple):
    """A body's motion at constant velocity. By time t of the step, the body has moved by `offset + velocity * t`."""

    offset: Vec
    velocity: Vec
    angle: float  # By time t, the body has rotated by `angle + spin * t`.
    spin: float


class SweepResult(NamedTuple):
    """The manifold of two shapes where they meet, and how their bodies have moved by then."""

    manifold: Manifold
    travel: Vec  # The displacement of b relative to a, since the start of the step.
    angle_a: float  # The angle by which a was rotated to compute the manifold, or 0.
    angle_b: float
    rotated_at: float  # The time for which the shapes were rotated, or 0.


@inline
def expected_sweep(state: State2D, body: int) -> LinearSweep:
    """Return the motion that a body is expected to have in the rest of the step, after its impacts so far."""
    motion, delta = state.motion, state.motion.delta_positions[body]
    return LinearSweep(delta.linear, motion.sweeps[body].velocity, delta.angular, motion.velocities[body].angular)


@inline
def start_time_of(state: State2D, pair: Pair) -> float:
    """Return the time from which the sweeps of both bodies of a pair are valid: that of their last impact, or 0."""
    sweeps, proxies = state.motion.sweeps, state.broad_phase.proxies
    return maximum(sweeps[proxies[pair.a].body].start_time, sweeps[proxies[pair.b].body].start_time)


@inline
def relative_velocity(state: State2D, a: Proxy, b: Proxy) -> Vec:
    """Return the mean linear velocity in this step of the body of `b`, relative to the body of `a`."""
    return state.motion.sweeps[b.body].velocity - state.motion.sweeps[a.body].velocity


@inline
def relative_travel(sweep_a: LinearSweep, sweep_b: LinearSweep, time: float) -> Vec:
    """Return how far the second body has moved relative to the first, between the start of the step and `time`."""
    return sweep_b.offset - sweep_a.offset + (sweep_b.velocity - sweep_a.velocity) * time


@inline
def angle_at(sweep: LinearSweep, time: float) -> float:
    return sweep.angle + sweep.spin * time


@inline
def sweep_straight(
    state: State2D, a: Proxy, b: Proxy, offset: Vec, velocity: Vec, start: float, end: float
) -> SweepResult:
    """Sweep two shapes without rotating them. By time t, `b` has moved by `offset + velocity * t` relative to `a`.

    Shapes that never touch still get a speculative contact if they come within their margins.
    """
    margin, speed = a.margin + b.margin, length(velocity)
    time, rounds = start, 0
    while True:
        travel, remaining = offset + velocity * time, end - time
        found = collide_shapes(state, a, b, b.center - a.center + travel, margin + speed * remaining)
        closing = -dot(found.normal, velocity)
        rounds += 1
        if found.separation < SWEEP_TOLERANCE or rounds == SWEEP_ROUNDS:
            return SweepResult(found, travel, 0.0, 0.0, 0.0)
        if found.separation >= closing * remaining:  # The plane between the shapes is never crossed.
            min_separation = minimum(found.separation, found.separation - closing * remaining)
            comes_near = min_separation < margin and (time == start or closing > 0.0)
            return SweepResult(found if comes_near else without_points(found), travel, 0.0, 0.0, 0.0)
        time += found.separation / closing


@kernel
def rotate_shape(state: State2D, spare: Proxy, proxy: Proxy, first_vertex: int, angle: float) -> None:
    """Make `spare` a copy of a shape, rotated about its body's centre of mass, with vertices from `first_vertex` on."""
    rotation, vertices = rotation_of(angle), state.broad_phase.rotated_vertices
    copy(spare, proxy)
    spare.centroid_offset, spare.first_vertex = rotate(proxy.centroid_offset, rotation), first_vertex
    spare.center = proxy.center + (spare.centroid_offset - proxy.centroid_offset)
    for number in range(proxy.sides):
        rotate_vertex(vertices[first_vertex + number], vertices[proxy.first_vertex + number], rotation)


@inline
def reserve_spare_proxies(state: State2D, a: Proxy, b: Proxy) -> None:
    """Make room for the copies that `rotate_shapes` makes of two shapes."""
    resize(state.broad_phase.rotated_vertices, len(state.vertices) + a.sides + b.sides)
    resize(state.narrow_phase.spare_proxies, 2)


@inline
def rotate_shapes(state: State2D, a: Proxy, b: Proxy, angle_a: float, angle_b: float) -> tuple[Proxy, Proxy]:
    """Write rotated copies of two shapes to `state.narrow_phase.spare_proxies`, and return the copies."""
    spares = state.narrow_phase.spare_proxies
    rotate_shape(state, spares[0], a, len(state.vertices), angle_a)
    rotate_shape(state, spares[1], b, len(state.vertices) + a.sides, angle_b)
    return spares[0], spares[1]


@kernel
def safe_advance(
    state: State2D, a: Proxy, b: Proxy, offset: Vec, normal: Vec, velocity: Vec, spins: Vec, remaining: float
) -> float:
    """Return a time for which every vertex of `b` is sure to stay outside a plane that touches `a` and rotates with it.

    A vertex's height above the plane and its rate of change are known, and its acceleration has a bound. So the height
    stays above a parabola, whose root is the safe time. `spins` holds the angular velocities of `a` and `b`.
    """
    vertices = state.broad_phase.rotated_vertices
    centers, speed = offset + a.centroid_offset - b.centroid_offset, length(velocity)
    plane_level = extent_along(vertices, a, normal) + b.radius - dot(normal, offset)
    center_rate = dot(normal, velocity) + spins.x * dot(perpendicular(normal), centers)
    center_acceleration = spins.x * spins.x * (length(centers) + speed * remaining) + 2.0 * abs(spins.x) * speed
    spin, time = spins.y - spins.x, math.inf
    for index in range(b.first_vertex, b.first_vertex + max(b.sides, 1)):
        point = vertices[index].point if b.sides else vec(0.0, 0.0)
        height = maximum(dot(normal, point) - plane_level, 0.0) + 0.5 * SWEEP_TOLERANCE
        rate = center_rate + spin * cross(b.centroid_offset + point, normal)
        acceleration = center_acceleration + spin * spin * length(b.centroid_offset + point)
        time = minimum(2.0 * height / maximum(sqrt(rate * rate + 2.0 * acceleration * height) - rate, 0.0), time)
    return time


@inline
def parting_speed(a: Proxy, found: Manifold, centers: Vec, velocity: Vec, spins: Vec, sideways: float) -> float:
    """Return how fast two shapes move apart at a point that lies `sideways` of their manifold's first point."""
    jacobian_a = cross(a.centroid_offset + found.point, found.normal) - sideways
    jacobian_b = jacobian_a - cross(centers, found.normal)
    return dot(found.normal, velocity) + spins.y * jacobian_b - spins.x * jacobian_a


@kernel
def sweep_rotating(
    state: State2D, a: Proxy, b: Proxy, sweep_a: LinearSweep, sweep_b: LinearSweep, start: float, end: float
) -> SweepResult:
    """Sweep two shapes from time `start` to time `end`, rotating them in each round.

    The sweep continues past shapes that touch but are moving apart: after one end of a plank bounces, the other end
    may swing in. If no later meeting is found, the result is the contact with which they started, if they had one.
    """
    reserve_spare_proxies(state, a, b)
    velocity, spins = sweep_b.velocity - sweep_a.velocity, vec(sweep_a.spin, sweep_b.spin)
    half_turns = (abs(sweep_a.spin) + abs(sweep_b.spin)) * (end - start) / math.pi
    time, fallback = start, SweepResult(Manifold(0, velocity, velocity, math.inf, 0.0, 0.0), velocity, 0.0, 0.0, 0.0)
    for _ in range(int(minimum(SPIN_ROUNDS * (1.0 + half_turns), MAX_SPIN_ROUNDS))):
        spend_effort(state)
        travel = relative_travel(sweep_a, sweep_b, time)
        angle_a, angle_b = angle_at(sweep_a, time), angle_at(sweep_b, time)
        new_a, new_b = rotate_shapes(state, a, b, angle_a, angle_b)
        offset = new_b.center - new_a.center + travel
        found = collide_shapes(state, new_a, new_b, offset, math.inf)
        normal, separation = found.normal, found.separation
        centers, point = offset + new_a.centroid_offset - new_b.centroid_offset, found.point + (new_a.center - a.center)
        parting = parting_speed(new_a, found, centers, velocity, spins, 0.0)
        if time == start and separation < a.margin + b.margin and parting >= 0.0:
            fallback = SweepResult(Manifold(1, normal, point, separation, 0.0, 0.0), travel, angle_a, angle_b, time)
        if found.point_count == 2 and found.second_separation < SWEEP_TOLERANCE:
            parting = minimum(parting_speed(new_a, found, centers, velocity, spins, found.span), parting)
        counts = a.sensor or parting * state.dt < SWEEP_TOLERANCE or separation < -2.0 * SWEEP_TOLERANCE
        if separation < SWEEP_TOLERANCE and counts:
            found = Manifold(found.point_count, normal, point, separation, found.span, found.second_separation)
            return SweepResult(found, travel, angle_a, angle_b, time)
        time += maximum(  # Either shape's plane keeps the two apart, so the longer time is safe.
            safe_advance(state, new_a, new_b, offset, normal, velocity, spins, end - time),
            safe_advance(state, new_b, new_a, -offset, -normal, -velocity, vec(spins.y, spins.x), end - time),
        )
        if not time <= end:
            break
    return fallback


@inline
def shape_sweep(state: State2D, shape: int, sweep: LinearSweep, start: float, end: float) -> tuple[LinearSweep, bool]:
    """Return a body's sweep as it applies to one shape, and whether the shape rotates by more than its margin covers.

    The rotation is left out for a circle about the centre of mass, whose outline it does not move.
    """
    max_extent = state.broad_phase.traits[shape].max_extent
    if max_extent == 0.0:
        return LinearSweep(sweep.offset, sweep.velocity, 0.0, 0.0), False
    angle = maximum(abs(angle_at(sweep, start)), abs(angle_at(sweep, end)))
    return sweep, angle > MAX_MARGIN_ROTATION or angle * max_extent > state.broad_phase.proxies[shape].margin


@inline
def sweep_between(
    state: State2D, pair: Pair, sweep_a: LinearSweep, sweep_b: LinearSweep, start: float, end: float
) -> SweepResult:
    """Find where a pair meets between two times. The shapes are rotated only if a straight sweep will not do."""
    a, b = state.broad_phase.proxies[pair.a], state.broad_phase.proxies[pair.b]
    sweep_a, a_rotates = shape_sweep(state, pair.a, sweep_a, start, end)
    sweep_b, b_rotates = shape_sweep(state, pair.b, sweep_b, start, end)
    if a_rotates or b_rotates:
        return sweep_rotating(state, a, b, sweep_a, sweep_b, start, end)
    return sweep_straight(state, a, b, sweep_b.offset - sweep_a.offset, sweep_b.velocity - sweep_a.velocity, start, end)


@kernel
def collide_at(state: State2D, a: Proxy, b: Proxy, travel: Vec, angle_a: float, angle_b: float) -> Manifold:
    """Collide two shapes after `b` has moved by `travel` relative to `a`, and both bodies have rotated.

    The rotated shapes stay in `state.narrow_phase.spare_proxies`. Two polygons always get two points, because they may
    come to lie flat within the step.
    """
    reserve_spare_proxies(state, a, b)
    new_a, new_b = rotate_shapes(state, a, b, angle_a, angle_b)
    found = collide_shapes(state, new_a, new_b, new_b.center - new_a.center + travel, math.inf)
    point = found.point + (new_a.center - a.center)
    second = found.separation + UNUSED_POINT_SEPARATION if found.point_count == 1 else found.second_separation
    return Manifold(2 if a.sides and b.sides else 1, found.normal, point, found.separation, found.span, second)


@inline
def slip_speed(state: State2D, wall: Proxy, carried: Proxy) -> float:
    """Return the speed of a carried shape relative to a fast rotating wall. Return 0 if `wall` is no such wall."""
    if not wall.fast_rotating or is_carried(state, wall):
        return 0.0
    sweep, spin = state.motion.sweeps[wall.body], state.motion.velocities[wall.body].angular
    wall_velocity = sweep.velocity + perpendicular(carried.center - sweep.center) * spin
    return length(state.motion.sweeps[carried.body].velocity - wall_velocity)


@kernel
def sweep_pair(state: State2D, pair: Pair) -> SweepResult:
    """Find where a pair is expected to meet in the rest of the step.

    A carried body does not follow a straight line, so it meets every shape that is within its reach.
    """
    a, b = state.broad_phase.proxies[pair.a], state.broad_phase.proxies[pair.b]
    sweep_a, sweep_b, start = expected_sweep(state, a.body), expected_sweep(state, b.body), start_time_of(state, pair)
    if is_carried(state, a) or is_carried(state, b):
        time = maximum(start, MIN_CARRIED_TIME)
        travel = relative_travel(sweep_a, sweep_b, time)
        angle_a, angle_b = angle_at(sweep_a, time), angle_at(sweep_b, time)
        found = collide_at(state, a, b, travel, angle_a, angle_b)
        if found.separation < a.margin + b.margin + (slip_speed(state, a, b) + slip_speed(state, b, a)) * state.dt:
            return SweepResult(found, travel, angle_a, angle_b, time)
    return sweep_between(state, pair, sweep_a, sweep_b, start, state.dt)
