"""What a character stands on, and what lies in its way."""

import itertools
import math
from typing import Any, NamedTuple

import numpy as np

from sandbox.core.broad_phase.filters import filters_allow
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.tables import ARRIVED
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.bodies.body import Body
from sandbox.physics.queries import casts as queries
from sandbox.physics.queries.casts import RayHit

SKIN = 0.004
"""m. A character looks this much further than it moves."""
LEAVING_SPEED = 1.0
"""m/s away from the ground. Any faster, and it has been thrown clear."""
MAX_PASSED = 8
"""Bodies that one cast can look past."""
ROUND_OFF = 1e-3
"""m/s. A velocity that differs by more from what the solver gave has been assigned from outside."""
UP = Vec2(0.0, 1.0)


class Footing(NamedTuple):
    body: Body
    point: Vec2
    normal: Vec2
    velocity: Vec2  # of its surface there
    tangent_speed: float  # m/s, the part of that velocity that a conveyor gives
    separation: float  # how far below it lies, if the character has just lost touch with it
    is_riser: bool = False  # it is the steep face of a step, which could not hold the character by itself


class Push(NamedTuple):
    """What one contact did to a character during the last step."""

    footing: Footing
    impulse: float


def tangent_of(normal: Vec2) -> Vec2:
    """Return the direction along a surface that points to the right if the surface faces up."""
    return Vec2(normal.y, -normal.x)


def is_walkable(normal: Vec2, max_slope: float) -> bool:
    return normal.y >= math.cos(max_slope) - 1e-4


def kick_of(character: Body, row: Any) -> Vec2:
    """Return the change of velocity that assignments and impulses have made since the character was last steered."""
    elapsed = float(character._state.settings.column("time")[0] - row["steered_at"])
    given, acceleration = Vec2(*row["given_velocity"].tolist()), Vec2(*character._read("acceleration"))
    return character.velocity - given - acceleration * elapsed


def pushes_on(character: Body) -> list[Push]:
    """Return a push for each contact that bore on the character during the last step."""
    state, index, found = character._state, character._index, []
    contacts = state.last_contacts
    involved = (contacts.column("a") == index) | (contacts.column("b") == index)
    for contact in contacts.array[np.flatnonzero(involved & (contacts.column("impulse") > 0))]:
        sign, own = (1, "anchor_b") if contact["b"] == index else (-1, "anchor_a")
        normal, tangent_speed = Vec2(*contact["normal"].tolist()) * sign, float(contact["tangent_speed"])
        body = Body(state, int(contact["a"] + contact["b"] - index))
        point = character.position + contact[own].tolist()
        footing = Footing(
            body, point, normal, _surface_velocity(body, point, normal, tangent_speed), tangent_speed, 0.0
        )
        found.append(Push(footing, float(contact["impulse"])))
    return found


def turning_of(character: Body, row: Any, pushes: list[Push]) -> Vec2:
    """Return the change of velocity that the ground gave the character in the last step.

    A stride has already been cut short at any wall. So if only scenery touched a running character, all of that counts.
    """
    is_all_ground = row["ground"] and _are_non_dynamic(pushes, row)
    ground = [push for push in pushes if is_all_ground or is_walkable(push.footing.normal, row["max_slope"])]
    return sum((push.footing.normal * push.impulse for push in ground), Vec2(0.0, 0.0)) / character.mass


def footing_of(character: Body, row: Any, pushes: list[Push], run: float = 0.0) -> Footing | None:
    """Return what the character stands on: of several, what rises most towards the run, or else the flattest."""
    dropping, velocity = character._read("drop_through_time"), character.velocity
    touched = [push.footing for push in pushes if not (dropping and _is_one_way(push.footing.body))]
    is_kicked = kick_of(character, row).length > ROUND_OFF
    # An obstacle that stops a climb leaves some upward speed, but has not thrown the character. Nor can scenery.
    rise = velocity.y - (turning_of(character, row, pushes).y if _are_non_dynamic(pushes, row) else 0.0)
    is_unlifted = not is_kicked and rise < row["expected_velocity"][1] + ROUND_OFF

    def stays_on_last(normal: Vec2) -> bool:
        return bool(row["ground"]) and (
            is_unlifted or normal.dot(velocity - row["ground_velocity"].tolist()) < LEAVING_SPEED
        )

    found = [
        one
        for one in touched
        if is_walkable(one.normal, row["max_slope"])
        and (one.normal.dot(velocity - one.velocity) < LEAVING_SPEED or stays_on_last(one.normal))
    ]
    if found:
        return max(found, key=lambda footing: (-run * round(footing.normal.x, 3), footing.normal.y))
    if stays_on_last(Vec2(*row["normal"].tolist())) and (below := _below(character, row, is_kicked)):
        return below
    return _wedge(touched, velocity)


def footing_at(hit: RayHit, separation: float = 0.0) -> Footing:
    """Return the footing that a cast has found."""
    tangent_speed = hit.body.surface_speed
    return Footing(
        hit.body,
        hit.point,
        hit.normal,
        _surface_velocity(hit.body, hit.point, hit.normal, tangent_speed),
        tangent_speed,
        separation,
    )


def snap_distance(row: Any, stride: float) -> float:
    """Return how far down a character follows the ground: a step, or what the steepest crest falls in one stride."""
    return float(max(row["step_height"], 2 * abs(stride) * math.tan(row["max_slope"]))) + SKIN


def cast(character: Body, start: Vec2, end: Vec2) -> RayHit | None:
    """Return the first thing that would stop the character. A one-way shape stops only its feet, from above."""
    state, passed, shape = character._state, [character], character.shapes[0]
    assert isinstance(state, State2D)  # Only a 2D world has characters.
    for _ in range(MAX_PASSED):
        hit = queries.shapecast(state, shape, start, end, character.angle, {"ignore": passed})
        if hit is None:
            return None
        feet = start.y + (end.y - start.y) * hit.fraction - shape.height / 2  # type: ignore[attr-defined]
        is_landing = hit.normal.y > 0.5 and hit.point.y < feet + 2 * SKIN and not character._read("drop_through_time")
        if filters_allow(state, character._index, hit.body._index) and (is_landing or not _is_one_way(hit.body)):
            return hit
        passed.append(hit.body)
    return None


def _are_non_dynamic(pushes: list[Push], row: Any) -> bool:
    """Return True if every push came from a static body, or from the kinematic one that the character rides."""
    bodies = (push.footing.body for push in pushes)
    return all(body.kind == "static" or (body.kind == "kinematic" and body._index == row["ground"]) for body in bodies)


def _wedge(touched: list[Footing], velocity: Vec2) -> Footing | None:
    """Return level footing if the character has come to rest between two faces that together keep it from falling."""
    still = [one for one in touched if (velocity - one.velocity).length < LEAVING_SPEED]
    for left, right in itertools.permutations(still, 2):
        if left.normal.x > 0 > right.normal.x and left.normal.cross(right.normal) > 1e-3:
            return max(left, right, key=lambda footing: footing.normal.y)._replace(normal=UP)
    return None


def _below(character: Body, row: Any, is_kicked: bool) -> Footing | None:
    """Return the ground that has fallen away under the character's last stride. The riser of a step counts as level."""
    reach = snap_distance(row, character.velocity.x * float(character._state.settings.column("dt")[0]))
    hit = cast(character, character.position, character.position - (0, reach))
    if hit is None:
        return None
    footing = footing_at(hit, max(reach * hit.fraction, 1e-9))
    if is_walkable(hit.normal, row["max_slope"]):
        return footing
    return footing._replace(normal=UP, is_riser=True) if row["on_riser"] and not is_kicked else None


def _surface_velocity(body: Body, point: Vec2, normal: Vec2, tangent_speed: float) -> Vec2:
    velocity, spin, pivot = body.velocity, body.spin, body.position
    if body.kind == "dynamic":
        pivot = body.to_world(body._read("local_center"))
    elif body._read("arriving") == ARRIVED:  # It will probably be moved on in the same way.
        dt = float(body._state.settings.column("dt")[0])
        velocity = (pivot - body._read("previous_position")) / dt
        spin = (body.angle - body._read("previous_angle")) / dt
    arm = point - pivot
    return velocity + Vec2(-arm.y, arm.x) * spin + tangent_of(normal) * tangent_speed


def _is_one_way(body: Body) -> bool:
    return any(body.one_way if shape.one_way is None else shape.one_way for shape in body.shapes)
