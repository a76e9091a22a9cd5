"""Following two shapes along their paths to where they meet, by conservative advancement (Mirtich, 1996).

Each round advances to where a plane between them could first be crossed, which is never past the meeting.
Merely widening the margin would make fast bodies hit corners that they clear.
"""

import math
from typing import NamedTuple

from sandbox.core.base.tolerances import MAX_MARGIN_TURN, MAX_SPIN_ROUNDS, SPIN_ROUNDS, SWEEP_ROUNDS, SWEEP_TOLERANCE
from sandbox.core.base.vectors import cross, dot, length, perpendicular, rotate, rotation_of
from sandbox.core.broad_phase.carried_bodies import is_carried
from sandbox.core.continuous.effort import spend_effort
from sandbox.core.dim2.collision.manifold import Manifold, collide_any, height_along, refused
from sandbox.core.state.collision import Pair, Proxy
from sandbox.core.state.dim2 import State2D
from sandbox.jit import Vec, copy, inline, kernel, maximum, minimum, resize, sqrt, vec

INSTANT = 1e-9
"""s. A rider's manifold is taken this late, to count as turned. The seam test would drop the next plank of a drum."""
OUT_OF_TOUCH = 1.0
"""m. This is added to the gap of a manifold's second point while it has only one."""


class LinearSweep(NamedTuple):
    """At time t, a body has moved by shift + velocity t since the start of the step, and turned likewise."""

    offset: Vec
    velocity: Vec
    angle: float
    spin: float


class SweepResult(NamedTuple):
    manifold: Manifold
    travel: Vec  # of b against a, by then
    angle_a: float  # of each, if the manifold is for turned shapes
    angle_b: float
    rotated_at: float  # the time, likewise


@inline
def expected_sweep(state: State2D, body: int) -> LinearSweep:
    shift = state.motion.delta_positions[body]
    return LinearSweep(
        shift.linear, state.motion.sweeps[body].velocity, shift.angular, state.motion.velocities[body].angular
    )


@inline
def sweep_straight(
    state: State2D, a: Proxy, b: Proxy, shift: Vec, velocity: Vec, start: float, end: float
) -> SweepResult:
    margin, speed, time, rounds = a.margin + b.margin, length(velocity), start, 0
    while True:
        travel, left = shift + velocity * time, end - time
        found = collide_any(state, a, b, b.center - a.center + travel, margin + speed * left)
        closing = -dot(found.normal, velocity)
        rounds += 1
        if found.separation < SWEEP_TOLERANCE or rounds == SWEEP_ROUNDS:
            return SweepResult(found, travel, 0.0, 0.0, 0.0)
        if found.separation >= closing * left:  # It never crosses this plane.
            comes_near = minimum(found.separation, found.separation - closing * left) < margin and (
                time == start or closing > 0.0
            )
            return SweepResult(found if comes_near else refused(found), travel, 0.0, 0.0, 0.0)
        time += found.separation / closing


@kernel
def turn_shape(state: State2D, spare: Proxy, proxy: Proxy, first_vertex: int, angle: float) -> None:
    """Make `spare` a copy of a shape, turned about its body's centre of mass."""
    rotation, placed = rotation_of(angle), state.broad_phase.rotated_vertices
    copy(spare, proxy)
    spare.centroid_offset, spare.first_vertex = rotate(proxy.centroid_offset, rotation), first_vertex
    spare.center = proxy.center + (spare.centroid_offset - proxy.centroid_offset)
    for number in range(proxy.sides):
        source, target = placed[proxy.first_vertex + number], placed[first_vertex + number]
        target.point, target.normal = rotate(source.point, rotation), rotate(source.normal, rotation)


@kernel
def clear_time(
    state: State2D, a: Proxy, b: Proxy, offset: Vec, normal: Vec, velocity: Vec, spins: Vec, left: float
) -> float:
    """How long every vertex of `b` surely stays outside a plane that touches `a` and turns with it.

    Each vertex's height over the plane is known with its rate, and its acceleration has a bound.
    """
    centers, speed = offset + a.centroid_offset - b.centroid_offset, length(velocity)
    floor = height_along(state.broad_phase.rotated_vertices, a, normal) + b.radius - dot(normal, offset)
    rate = dot(normal, velocity) + spins.x * dot(perpendicular(normal), centers)
    swerve = spins.x * spins.x * (length(centers) + speed * left) + 2.0 * abs(spins.x) * speed
    spin, soonest = spins.y - spins.x, math.inf
    for index in range(b.first_vertex, b.first_vertex + max(b.sides, 1)):
        point = state.broad_phase.rotated_vertices[index].point if b.sides else vec(0.0, 0.0)
        height = maximum(dot(normal, point) - floor, 0.0) + 0.5 * SWEEP_TOLERANCE
        rising = rate + spin * cross(b.centroid_offset + point, normal)
        falling = swerve + spin * spin * length(b.centroid_offset + point)
        soonest = minimum(2.0 * height / maximum(sqrt(rising * rising + 2.0 * falling * height) - rising, 0.0), soonest)
    return soonest


@inline
def parting_speed(a: Proxy, found: Manifold, centers: Vec, velocity: Vec, spins: Vec, sideways: float) -> float:
    lever_a = cross(a.centroid_offset + found.point, found.normal) - sideways
    lever_b = lever_a - cross(centers, found.normal)
    return dot(found.normal, velocity) + spins.y * lever_b - spins.x * lever_a


@kernel
def sweep_turning(
    state: State2D, a: Proxy, b: Proxy, one: LinearSweep, two: LinearSweep, start: float, end: float
) -> SweepResult:
    """Shapes that touch but are parting are followed on: one end of a plank bounces, and the other swings in."""
    first = len(state.vertices)
    resize(state.broad_phase.rotated_vertices, first + a.sides + b.sides)
    resize(state.narrow_phase.spare_proxies, 2)
    new_a, new_b = state.narrow_phase.spare_proxies[0], state.narrow_phase.spare_proxies[1]
    velocity, spins = two.velocity - one.velocity, vec(one.spin, two.spin)
    half_turns = (abs(one.spin) + abs(two.spin)) * (end - start) / math.pi
    time, fallback = start, SweepResult(Manifold(0, velocity, velocity, math.inf, 0.0, 0.0), velocity, 0.0, 0.0, 0.0)
    for _ in range(int(minimum(SPIN_ROUNDS * (1.0 + half_turns), MAX_SPIN_ROUNDS))):
        spend_effort(state)
        travel = two.offset - one.offset + velocity * time
        turn_a = one.angle + one.spin * time
        turn_b = two.angle + two.spin * time
        turn_shape(state, new_a, a, first, turn_a)
        turn_shape(state, new_b, b, first + a.sides, turn_b)
        offset = new_b.center - new_a.center + travel
        found = collide_any(state, new_a, new_b, offset, math.inf)
        centers, point = offset + new_a.centroid_offset - new_b.centroid_offset, found.point + (new_a.center - a.center)
        parting = parting_speed(new_a, found, centers, velocity, spins, 0.0)
        if time == start and found.separation < a.margin + b.margin and parting >= 0.0:
            fallback = SweepResult(
                Manifold(1, found.normal, point, found.separation, 0.0, 0.0), travel, turn_a, turn_b, time
            )
        if found.point_count == 2 and found.second_separation < SWEEP_TOLERANCE:
            parting = minimum(parting_speed(new_a, found, centers, velocity, spins, found.span), parting)
        stays = a.sensor or parting * state.dt < SWEEP_TOLERANCE or found.separation < -2.0 * SWEEP_TOLERANCE
        if found.separation < SWEEP_TOLERANCE and stays:
            found = Manifold(
                found.point_count, found.normal, point, found.separation, found.span, found.second_separation
            )
            return SweepResult(found, travel, turn_a, turn_b, time)
        time += maximum(
            clear_time(state, new_a, new_b, offset, found.normal, velocity, spins, end - time),
            clear_time(state, new_b, new_a, -offset, -found.normal, -velocity, vec(spins.y, spins.x), end - time),
        )
        if not time <= end:
            break
    return fallback


@inline
def turning_course(
    state: State2D, shape: int, course: LinearSweep, start: float, end: float
) -> tuple[LinearSweep, bool]:
    """A course without the spin that does not move a ball's outline; and whether the margin fails to cover the rest."""
    swing = state.broad_phase.traits[shape].max_extent
    if swing == 0.0:
        return LinearSweep(course.offset, course.velocity, 0.0, 0.0), False
    turn = maximum(abs(course.angle + course.spin * start), abs(course.angle + course.spin * end))
    return course, turn > MAX_MARGIN_TURN or turn * swing > state.broad_phase.proxies[shape].margin


@inline
def sweep_courses(
    state: State2D, pair: Pair, one: LinearSweep, two: LinearSweep, start: float, end: float
) -> SweepResult:
    a, b = state.broad_phase.proxies[pair.a], state.broad_phase.proxies[pair.b]
    one, a_turns = turning_course(state, pair.a, one, start, end)
    two, b_turns = turning_course(state, pair.b, two, start, end)
    if a_turns or b_turns:
        return sweep_turning(state, a, b, one, two, start, end)
    return sweep_straight(state, a, b, two.offset - one.offset, two.velocity - one.velocity, start, end)


@inline
def start_time_of(state: State2D, pair: Pair) -> float:
    """The time from which both bodies' courses hold."""
    return maximum(
        state.motion.sweeps[state.broad_phase.proxies[pair.a].body].start_time,
        state.motion.sweeps[state.broad_phase.proxies[pair.b].body].start_time,
    )


@kernel
def meet_at(state: State2D, a: Proxy, b: Proxy, travel: Vec, turn_a: float, turn_b: float) -> Manifold:
    """Collide two shapes after their bodies have moved and turned. The turned shapes stay in
    `state.narrow_phase.spare_proxies`.

    Two polygons always get two points, as they may come to lie flat within the step.
    """
    first = len(state.vertices)
    resize(state.broad_phase.rotated_vertices, first + a.sides + b.sides)
    resize(state.narrow_phase.spare_proxies, 2)
    new_a, new_b = state.narrow_phase.spare_proxies[0], state.narrow_phase.spare_proxies[1]
    turn_shape(state, new_a, a, first, turn_a)
    turn_shape(state, new_b, b, first + a.sides, turn_b)
    found = collide_any(state, new_a, new_b, new_b.center - new_a.center + travel, math.inf)
    point, second_gap = found.point + (new_a.center - a.center), found.second_separation
    if found.point_count == 1:
        second_gap = found.separation + OUT_OF_TOUCH
    return Manifold(2 if a.sides and b.sides else 1, found.normal, point, found.separation, found.span, second_gap)


@inline
def slip_on(state: State2D, wall: Proxy, rider: Proxy) -> float:
    """Return the speed of a rider against a wall that turns fast, and 0 against anything else."""
    if not wall.fast_rotating or is_carried(state, wall):
        return 0.0
    path = state.motion.sweeps[wall.body]
    carried = path.velocity + perpendicular(rider.center - path.center) * state.motion.velocities[wall.body].angular
    return length(state.motion.sweeps[rider.body].velocity - carried)


@kernel
def sweep(state: State2D, pair: Pair) -> SweepResult:
    """Find where a pair is expected to meet, in what is left of the step. A rider meets all that is within reach."""
    a, b, since = state.broad_phase.proxies[pair.a], state.broad_phase.proxies[pair.b], start_time_of(state, pair)
    one, two = expected_sweep(state, a.body), expected_sweep(state, b.body)
    if is_carried(state, a) or is_carried(state, b):
        time = maximum(since, INSTANT)
        travel = two.offset - one.offset + (two.velocity - one.velocity) * time
        turn_a, turn_b = one.angle + one.spin * time, two.angle + two.spin * time
        found = meet_at(state, a, b, travel, turn_a, turn_b)
        if found.separation < a.margin + b.margin + (slip_on(state, a, b) + slip_on(state, b, a)) * state.dt:
            return SweepResult(found, travel, turn_a, turn_b, time)
    return sweep_courses(state, pair, one, two, since, state.dt)
