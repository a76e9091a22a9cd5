"""Planning how far one step of running takes a character over uneven ground.

The solver alone would bounce a frictionless box off every bend in the ground. So the move is first traced with shape
casts, as a kinematic character controller would make it. The solver is then given the move as one straight,
unobstructed line.
"""

import math
from typing import Any, NamedTuple

from sandbox.core.base.tolerances import SWEEP_TOLERANCE
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.bodies.body import Body
from sandbox.physics.kit.ground import SKIN, TAKEOFF_SPEED, UP, Surface, cast, is_walkable, snap_distance, tangent_of
from sandbox.physics.queries.casts import RayHit

CLEARANCE = Vec2(0.0, 2.5 * SWEEP_TOLERANCE)
"""The offset above the ground at which a move is traced, so that continuous collision does not hit the corners."""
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

    start: Vec2  # Where the character is placed before the step.
    end: Vec2  # Where the step should take the character.
    normal: Vec2  # The normal of the ground at the end.
    wall: RayHit | None  # The wall that cuts the move short. If there is one, `start` and `end` are at its foot.
    on_riser: bool


class Trace(NamedTuple):
    """A path that follows the ground where the ground rises, and goes straight on where the ground falls away."""

    corners: list[Vec2]
    normal: Vec2  # The normal of the ground under the last segment.
    wall: RayHit | None
    on_riser: bool


def plan_move(character: Body, row: Any, ground: Surface, distance: float) -> Move | None:
    """Plan a run of `distance` metres along the ground. A positive distance is to the right.

    Return None if the solver needs no help: where the ground is flat or ends, and where the character pushes a dynamic
    body.
    """
    corners, normal, wall, on_riser = _trace(character, row, ground.normal, distance)
    if wall and wall.body.kind == "dynamic" and not _would_launch(character, wall, normal, distance):
        return None
    start, last = corners[0], corners[-1]
    landing = _ground_under(character, row, last, distance, on_riser, may_graze=not (wall or ground.is_riser))
    end, end_normal, on_riser = landing or (last, normal, False)
    if wall:
        if (end - start).length < SKIN:
            return Move(character.position, character.position, ground.normal, wall, ground.is_riser)
        # Going uphill, the character keeps its clearance, so that it touches the wall before the ground.
        foot = end if end_normal.x * distance < 0 else end - CLEARANCE
        return Move(foot, foot, end_normal, wall, on_riser)
    if end.x == start.x:
        return None
    is_straight = all(abs(ground.normal.dot(point - start)) < FLATNESS for point in (*corners, end))
    if is_straight and not (on_riser or ground.is_riser or _would_catch_edge(character, ground.normal, distance)):
        return None

    if first := _free_line_start(character, start, end, end_normal, MAX_LINE_RATIO * max(abs(distance), SKIN)):
        return Move(first, end, end_normal, None, on_riser)
    # Going down a step, the line passes above every corner. The character snaps to the ground in the next time step.
    first = Vec2(start.x, max(_height_at(start.x, corner, normal) for corner in corners))
    first = advance(character, start, first - start)
    return Move(first, Vec2(last.x, _height_at(last.x, first, normal)), normal, None, on_riser)


def _trace(character: Body, row: Any, normal: Vec2, distance: float) -> Trace:
    """Slide along the ground, turning up each walkable slope and climbing each step, until the distance is used up."""
    corners, on_riser = [character.position + CLEARANCE], False
    for _ in range(MAX_SEGMENTS):
        here, travel = corners[-1], tangent_of(normal) * distance
        hit = cast(character, here, here + travel)
        if hit is None:
            corners.append(here + travel)
            break
        here, distance = here + travel * hit.fraction, distance * (1 - hit.fraction)
        if is_walkable(hit.normal, row["max_slope"]):
            corners.append(here + CLEARANCE)
            normal, on_riser = hit.normal, False
        elif step := _step_up(character, row, here, math.copysign(max(abs(distance), SKIN), travel.x), hit):
            top, tread = step
            corners += [Vec2(here.x, top.y), top]
            normal, on_riser, distance = tread or UP, tread is None, distance - (top.x - here.x)
            if distance * travel.x <= 1e-12:
                break
        else:
            # A face that leans away is further off at the height of the clearance than on the ground, so stop short.
            excess = 1.2 * max(CLEARANCE.dot(hit.normal), 0.0) / -travel.dot(hit.normal)
            return Trace([*corners, here - travel * min(excess, hit.fraction)], normal, hit, on_riser)
    return Trace(corners, normal, None, on_riser)


def _would_catch_edge(character: Body, normal: Vec2, distance: float) -> bool:
    """Return True if the character's bottom corner would catch on an edge that is level with the ground.

    The far side of a gap is such an edge. It may belong to an approaching platform, so this looks two moves ahead.
    """
    start = character.position - normal * FLATNESS
    hit = cast(character, start, start + tangent_of(normal) * (2 * distance))
    return hit is not None and hit.normal.dot(normal) < 0.5


def _would_launch(character: Body, wall: RayHit, normal: Vec2, distance: float) -> bool:
    """Return True if the character runs uphill into a heavier body, which would stop all but its upward speed."""
    closing = (wall.body.velocity - character.velocity).dot(wall.normal)
    return normal.x * distance < 0 and wall.body.mass > character.mass and closing > TAKEOFF_SPEED


def _free_line_start(character: Body, start: Vec2, end: Vec2, normal: Vec2, max_length: float) -> Vec2 | None:
    """Return a point at or above `start` from which a line to `end` is unobstructed and short enough, or None.

    Over a crest or up a step, the line extends the ground at `end`. Through a hollow, the line is the chord. A bump on
    the way raises the point further.
    """
    first, lift = Vec2(start.x, max(start.y, _height_at(start.x, end, normal))), CLEARANCE
    while (end - first).length < max_length:
        if not cast(character, first - CLEARANCE / 2, end - CLEARANCE / 2):
            return None if cast(character, start, first) else first
        first, lift = first + lift, lift * 2
    return None


def _step_up(character: Body, row: Any, foot: Vec2, ahead: float, face: RayHit) -> tuple[Vec2, Vec2 | None] | None:
    """Try to climb a steep face, and return the position reached and the ground's normal there.

    The face is a step if there is walkable ground on top of it, within `step_height`. If it is not, return None. The
    normal is None while the character is still on the riser.
    """
    if not row["step_height"]:
        return None
    raised = advance(character, foot, Vec2(0.0, row["step_height"] + SKIN))
    landing = _step_down(character, raised, ahead, foot.y)
    if landing is None:
        return None
    if is_walkable(landing[1], row["max_slope"]):
        return landing
    return (landing[0], None) if _has_tread(character, row, face.body, raised, ahead, foot.y) else None


def _ground_under(
    character: Body, row: Any, point: Vec2, ahead: float, is_climbing: bool, may_graze: bool
) -> tuple[Vec2, Vec2, bool] | None:
    """Return where the character can stand under a point, the normal there, and whether that place is on a riser.

    Return None if there is no such place within the snap distance.
    """
    lowest = point.y - snap_distance(row, ahead)
    hit = cast(character, point, Vec2(point.x, lowest))
    if hit is None:
        return None
    place = Vec2(point.x, point.y + (lowest - point.y) * hit.fraction) + CLEARANCE
    if is_walkable(hit.normal, row["max_slope"]):
        return place, hit.normal, False
    is_descent = hit.normal.x * ahead > 0
    if is_climbing or (is_descent and _has_tread(character, row, hit.body, point, ahead, lowest)):
        return place, UP, True
    # Because of the clearance, a move can end just above the foot of a steep face that it has not hit.
    is_grazing = may_graze and not is_descent and place.y > point.y and hit.body.kind != "dynamic"
    return (point, UP, True) if is_grazing else None


def _has_tread(character: Body, row: Any, body: Body, start: Vec2, ahead: float, lowest: float) -> bool:
    """Return True if walkable ground lies just past a steep face of `body`. A dynamic body is pushed, not climbed."""
    if body.kind == "dynamic":
        return False
    widest_riser = row["step_height"] / math.tan(max(row["max_slope"], math.pi / 8))
    landing = _step_down(character, start, math.copysign(widest_riser + SKIN, ahead), lowest)
    return landing is not None and is_walkable(landing[1], row["max_slope"])


def _step_down(character: Body, start: Vec2, ahead: float, lowest: float) -> tuple[Vec2, Vec2] | None:
    """Move horizontally by up to `ahead` metres, and then down to the ground.

    Return the position and the ground's normal, or None if the way is blocked or there is no ground above `lowest`.
    """
    above = advance(character, start, Vec2(ahead, 0.0))
    hit = cast(character, above, Vec2(above.x, lowest)) if abs(above.x - start.x) > SKIN / 2 else None
    return (Vec2(above.x, above.y + (lowest - above.y) * hit.fraction) + CLEARANCE, hit.normal) if hit else None


def advance(character: Body, start: Vec2, travel: Vec2) -> Vec2:
    """Return the position that the character reaches by moving `travel` from `start`, stopping at the first hit."""
    hit = cast(character, start, start + travel)
    return start + travel * (hit.fraction if hit else 1.0)


def _height_at(x: float, point: Vec2, normal: Vec2) -> float:
    """Return the height at `x` of the line that passes through `point` and has this normal."""
    return point.y - (x - point.x) * normal.x / normal.y
