"""Planning how far one step of running takes a character over uneven ground.

The solver alone would bounce a frictionless box off every bend in the ground. So the move is first traced with shape
casts, as a kinematic character controller would make it. The solver is then given the move as one straight,
unobstructed line.
"""

import math
from typing import NamedTuple

from sandbox.core.base.tolerances import SWEEP_TOLERANCE
from sandbox.core.base.vectors import dot, length
from sandbox.core.character.box_casts import SKIN, Hit, advance, cast_box, no_hit
from sandbox.core.character.ground import TAKEOFF_SPEED, Surface, is_walkable, snap_distance, tangent_of, up
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.tables import DYNAMIC
from sandbox.jit import Vec, inline, kernel, maximum, minimum, push, resize, vec

CLEARANCE = 2.5 * SWEEP_TOLERANCE
"""The height above the ground at which a move is traced, in metres, so that continuous collision misses the corners."""
FLATNESS = 0.0005
"""The deviation from a straight line below which the ground counts as flat and needs no plan, in metres."""
MAX_LINE_RATIO = 1.75
"""The maximum length of a planned line, as a multiple of the distance run.

This covers a drop from level ground on to a slope of 55 degrees. A longer line would be a burst of speed.
"""
MAX_SEGMENTS = 8
"""The maximum number of bends and steps that one move can follow."""


class Move(NamedTuple):
    """The straight line along which the solver is to move a character in one step."""

    is_planned: bool  # If False, the solver needs no help, and the other fields mean nothing.
    start: Vec  # Where the character is placed before the step.
    end: Vec  # Where the step should take the character.
    normal: Vec  # The normal of the ground at the end.
    wall: Hit  # The wall that cuts the move short. If there is one, `start` and `end` are at its foot.
    on_riser: bool


class Foothold(NamedTuple):
    """A place where a character could stand, with its clearance."""

    is_found: bool  # If False, there is no such place, and the other fields mean nothing.
    position: Vec
    normal: Vec  # The normal of the ground. On a riser, it points up.
    on_riser: bool


@inline
def no_move() -> Move:
    return Move(False, vec(0.0, 0.0), vec(0.0, 0.0), up(), no_hit(), False)


@inline
def no_foothold() -> Foothold:
    return Foothold(False, vec(0.0, 0.0), up(), False)


@kernel
def plan_move(state: State2D, ground: Surface, distance: float) -> Move:
    """Plan a run of `distance` metres along the ground. A positive distance is to the right.

    Plan nothing where the ground is flat or ends, and where the character pushes a dynamic body.
    """
    normal, wall, is_climbing = trace_path(state, ground.normal, distance)
    if state.bodies[wall.body].kind == DYNAMIC and not would_launch(state, wall, normal, distance):
        return no_move()
    corners, position = state.steering.corners, state.steering.position
    start, last = corners[0], corners[len(corners) - 1]
    landing = ground_under(state, last, distance, is_climbing, wall.body == 0 and not ground.is_riser)
    _, end, end_normal, on_riser = landing if landing.is_found else Foothold(True, last, normal, False)
    if wall.body:
        if length(end - start) < SKIN:
            return Move(True, position, position, ground.normal, wall, ground.is_riser)
        # Going uphill, the character keeps its clearance, so that it touches the wall before the ground.
        foot = end if end_normal.x * distance < 0.0 else raised(end, -CLEARANCE)
        return Move(True, foot, foot, end_normal, wall, on_riser)
    is_bent = on_riser or ground.is_riser or not is_straight(state, ground.normal, end)
    if end.x == start.x or not (is_bent or would_catch_edge(state, ground.normal, distance)):
        return no_move()

    is_free, first = free_line_start(state, start, end, end_normal, MAX_LINE_RATIO * maximum(abs(distance), SKIN))
    if is_free:
        return Move(True, first, end, end_normal, no_hit(), on_riser)
    # Going down a step, the line passes above every corner. The character snaps to the ground in the next time step.
    height = start.y
    for corner in corners:
        height = maximum(height_at(start.x, corner, normal), height)
    first = advance(state, start, vec(0.0, height - start.y))
    return Move(True, first, vec(last.x, height_at(last.x, first, normal)), normal, no_hit(), on_riser)


@kernel
def trace_path(state: State2D, normal: Vec, distance: float) -> tuple[Vec, Hit, bool]:
    """Slide along the ground, turning up each walkable slope and climbing each step, until the distance is used up.

    The path goes straight on where the ground falls away. Its corners are left in `state.steering.corners`. Return the
    normal of the ground under its last segment, any wall that ends it, and whether it ends on a riser.
    """
    corners, here, on_riser = state.steering.corners, raised(state.steering.position, CLEARANCE), False
    resize(corners, 0)
    corners[push(corners)] = here
    for _ in range(MAX_SEGMENTS):
        here, travel = corners[len(corners) - 1], tangent_of(normal) * distance
        hit = cast_box(state, here, here + travel)
        here, distance = here + travel * hit.fraction, distance * (1.0 - hit.fraction)
        if hit.body == 0:
            corners[push(corners)] = here
            break
        if is_walkable(state.steering.character, hit.normal):
            corners[push(corners)] = raised(here, CLEARANCE)
            normal, on_riser = hit.normal, False
            continue
        top = step_up(state, here, math.copysign(maximum(abs(distance), SKIN), travel.x), hit.body)
        if not top.is_found:
            # A face that leans away is further off at the height of the clearance than on the ground, so stop short.
            excess = 1.2 * maximum(CLEARANCE * hit.normal.y, 0.0) / -dot(travel, hit.normal)
            corners[push(corners)] = here - travel * minimum(excess, hit.fraction)
            return normal, hit, on_riser
        corners[push(corners)] = vec(here.x, top.position.y)
        corners[push(corners)] = top.position
        normal, on_riser, distance = top.normal, top.on_riser, distance - (top.position.x - here.x)
        if distance * travel.x <= 1e-12:
            break
    return normal, no_hit(), on_riser


@inline
def is_straight(state: State2D, normal: Vec, end: Vec) -> bool:
    """Return True if the corners of the traced path, and the point `end`, lie on one line that has this normal."""
    start = state.steering.corners[0]
    deviation = abs(dot(normal, end - start))
    for corner in state.steering.corners:
        deviation = maximum(abs(dot(normal, corner - start)), deviation)
    return deviation < FLATNESS


@inline
def would_catch_edge(state: State2D, normal: Vec, distance: float) -> bool:
    """Return True if the character's bottom corner would catch on an edge that is level with the ground.

    The far side of a gap is such an edge. It may belong to an approaching platform, so this looks two moves ahead.
    """
    start = state.steering.position - normal * FLATNESS
    hit = cast_box(state, start, start + tangent_of(normal) * (2.0 * distance))
    return hit.body != 0 and dot(hit.normal, normal) < 0.5


@inline
def would_launch(state: State2D, wall: Hit, normal: Vec, distance: float) -> bool:
    """Return True if the character runs uphill into a heavier body, which would stop all but its upward speed."""
    own, other = state.bodies[state.steering.body], state.bodies[wall.body]
    closing = dot(other.velocity - state.steering.velocity, wall.normal)
    return normal.x * distance < 0.0 and other.mass > own.mass and closing > TAKEOFF_SPEED


@kernel
def free_line_start(state: State2D, start: Vec, end: Vec, normal: Vec, max_length: float) -> tuple[bool, Vec]:
    """Look at and above `start` for a point from which a line to `end` is unobstructed and short enough.

    Return whether there is one, and the point. Over a crest or up a step, the line extends the ground at `end`. Through
    a hollow, the line is the chord. A bump on the way raises the point further.
    """
    first, lift = vec(start.x, maximum(start.y, height_at(start.x, end, normal))), CLEARANCE
    while length(end - first) < max_length:
        if cast_box(state, raised(first, -CLEARANCE / 2), raised(end, -CLEARANCE / 2)).body == 0:
            return cast_box(state, start, first).body == 0, first
        first, lift = raised(first, lift), 2.0 * lift
    return False, first


@kernel
def step_up(state: State2D, foot: Vec, ahead: float, body: int) -> Foothold:
    """Try to climb a steep face of a body, and return the place that the character reaches.

    The face is a step if there is walkable ground on top of it, within `step_height`.
    """
    character = state.steering.character
    if character.step_height == 0.0:
        return no_foothold()
    above = advance(state, foot, vec(0.0, character.step_height + SKIN))
    landing = step_down(state, above, ahead, foot.y)
    if not landing.is_found or is_walkable(character, landing.normal):
        return landing
    return Foothold(has_tread(state, body, above, ahead, foot.y), landing.position, up(), True)


@kernel
def ground_under(state: State2D, point: Vec, ahead: float, is_climbing: bool, may_graze: bool) -> Foothold:
    """Return where the character can stand under a point, within the snap distance."""
    lowest = point.y - snap_distance(state.steering.character, ahead)
    hit = cast_box(state, point, vec(point.x, lowest))
    if hit.body == 0:
        return no_foothold()
    place = vec(point.x, point.y + (lowest - point.y) * hit.fraction + CLEARANCE)
    if is_walkable(state.steering.character, hit.normal):
        return Foothold(True, place, hit.normal, False)
    is_descent = hit.normal.x * ahead > 0.0
    if is_climbing or (is_descent and has_tread(state, hit.body, point, ahead, lowest)):
        return Foothold(True, place, up(), True)
    # Because of the clearance, a move can end just above the foot of a steep face that it has not hit.
    is_grazing = may_graze and not is_descent and place.y > point.y and state.bodies[hit.body].kind != DYNAMIC
    return Foothold(is_grazing, point, up(), True)


@kernel
def has_tread(state: State2D, body: int, start: Vec, ahead: float, lowest: float) -> bool:
    """Return True if walkable ground lies just past a steep face of a body. A dynamic body is pushed, not climbed."""
    if state.bodies[body].kind == DYNAMIC:
        return False
    character = state.steering.character
    widest_riser = character.step_height / math.tan(maximum(character.max_slope, math.pi / 8))
    landing = step_down(state, start, math.copysign(widest_riser + SKIN, ahead), lowest)
    return landing.is_found and is_walkable(character, landing.normal)


@kernel
def step_down(state: State2D, start: Vec, ahead: float, lowest: float) -> Foothold:
    """Move horizontally by up to `ahead` metres, and then down to a surface of any slope above the height `lowest`."""
    above = advance(state, start, vec(ahead, 0.0))
    if abs(above.x - start.x) <= SKIN / 2:
        return no_foothold()
    hit = cast_box(state, above, vec(above.x, lowest))
    place = vec(above.x, above.y + (lowest - above.y) * hit.fraction + CLEARANCE)
    return Foothold(hit.body != 0, place, hit.normal, False)


@inline
def raised(point: Vec, height: float) -> Vec:
    return vec(point.x, point.y + height)


@inline
def height_at(x: float, point: Vec, normal: Vec) -> float:
    """Return the height at `x` of the line that passes through `point` and has this normal."""
    return point.y - (x - point.x) * normal.x / normal.y
