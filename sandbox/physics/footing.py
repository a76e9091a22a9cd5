"""What a character stands on, and what lies in its way."""

import math
from typing import Any, NamedTuple

import numpy as np

from sandbox.core.collide.filters import filters_allow
from sandbox.core.records import ARRIVED
from sandbox.physics import queries
from sandbox.physics.body import Body
from sandbox.physics.queries import RayHit
from sandbox.physics.vec2 import Vec2

SKIN = 0.004
"""m. A character looks this much further than it moves."""
LEAVING_SPEED = 1.0
"""m/s away from the ground. Any faster, and it has been thrown clear."""
MOST_PASSED = 8
"""Bodies that one cast can look past."""


class Footing(NamedTuple):
    body: Body
    point: Vec2
    normal: Vec2
    velocity: Vec2  # of its surface there
    gap: float  # if the character has just lost touch with it: how far below it lies; negative if just ahead and above


def is_walkable(normal: Vec2, max_slope: float) -> bool:
    return normal.y >= math.cos(max_slope) - 1e-4


def footing_of(character: Body, row: Any, run: float = 0.0) -> Footing | None:
    """Of several, the one that rises most in the direction of the run, or else the flattest."""
    if character._read("dropping"):
        found = [footing for footing in _supports(character, row) if not _is_one_way(footing.body)]
    else:
        found = _supports(character, row)

    def stays(normal: Vec2, velocity: Any) -> bool:
        return normal.dot(character.velocity - velocity) < LEAVING_SPEED

    carried = row["carried"].tolist()
    found = [one for one in found if stays(one.normal, one.velocity) or (row["ground"] and stays(one.normal, carried))]
    if found:
        return max(found, key=lambda footing: (-run * round(footing.normal.x, 3), footing.normal.y))
    if row["ground"] and stays(Vec2(*row["normal"].tolist()), carried):
        return _below(character, row)
    return None


def cast(character: Body, start: Vec2, end: Vec2) -> RayHit | None:
    """The first thing that would stop it. One-way shapes do so only from above."""
    state, passed = character._state, [character]
    for _ in range(MOST_PASSED):
        hit = queries.shapecast(state, character.shapes[0], start, end, character.angle, {"ignore": passed})
        if hit is None:
            return None
        is_landing = hit.normal.y > 0.5 and end.y < start.y and not character._read("dropping")
        is_landing &= hit.point.y < start.y - character.shapes[0].height / 2 + 2 * SKIN  # type: ignore[attr-defined]
        if filters_allow(state, character._index, hit.body._index) and (is_landing or not _is_one_way(hit.body)):
            return hit
        passed.append(hit.body)
    return None


def _supports(character: Body, row: Any) -> list[Footing]:
    """What pushed it up during the last step, and is flat enough."""
    state, index, found = character._state, character._index, []
    contacts = state.last_contacts
    involved = (contacts.column("a") == index) | (contacts.column("b") == index)
    for contact in contacts.array[np.flatnonzero(involved & (contacts.column("impulse") > 0))]:
        sign, own = (1, "arm_b") if contact["b"] == index else (-1, "arm_a")
        normal = Vec2(*contact["normal"].tolist()) * sign
        if is_walkable(normal, row["max_slope"]):
            body = Body(state, int(contact["a"] + contact["b"] - index))
            point = character.position + contact[own].tolist()
            found.append(Footing(body, point, normal, _surface_velocity(body, point, normal, contact["belt"]), 0.0))
    return found


def _below(character: Body, row: Any) -> Footing | None:
    """As far down as a step, or as the steepest slope falls in one stride."""
    stride = abs(character.velocity.x) * float(character._state.settings.column("dt")[0])
    reach = max(row["step_height"], 2 * stride * math.tan(row["max_slope"])) + SKIN
    hit = cast(character, character.position, character.position - (0, reach))
    if hit is None or not is_walkable(hit.normal, row["max_slope"]):
        return None
    velocity = _surface_velocity(hit.body, hit.point, hit.normal, hit.body.surface_speed)
    return Footing(hit.body, hit.point, hit.normal, velocity, max(reach * hit.fraction, 1e-9))


def _surface_velocity(body: Body, point: Vec2, normal: Vec2, belt: float) -> Vec2:
    velocity, spin, pivot = body.velocity, body.spin, body.position
    if body.kind == "dynamic":
        pivot = body.to_world(body._read("center"))
    elif body._read("arriving") == ARRIVED:  # It will probably be moved on in the same way.
        dt = float(body._state.settings.column("dt")[0])
        velocity = (pivot - body._read("previous_position")) / dt
        spin = (body.angle - body._read("previous_angle")) / dt
    arm = point - pivot
    return velocity + Vec2(-arm.y, arm.x) * spin + Vec2(normal.y, -normal.x) * belt


def _is_one_way(body: Body) -> bool:
    return any(body.one_way if shape.one_way is None else shape.one_way for shape in body.shapes)
