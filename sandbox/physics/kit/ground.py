"""Ground detection for the character controller: what a character stands on, and what lies in its way.

Here and in `move_planning`, `row` is the character's record in `State.characters`. A riser is the steep face of a step,
and a tread is the walkable ground above or below a riser.
"""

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
"""The distance by which a character's casts reach further than it moves, in metres."""
TAKEOFF_SPEED = 1.0
"""The speed away from the ground above which a character has left the ground, in m/s."""
MAX_IGNORED = 8
"""The maximum number of bodies that one cast can look past."""
SPEED_TOLERANCE = 1e-3
"""The difference between two velocities that is put down to round-off, in m/s.

A velocity that differs by more from the solver's result has been changed from outside.
"""
UP = Vec2(0.0, 1.0)


class Surface(NamedTuple):
    """A point on another body that a character touches, or is about to touch."""

    body: Body
    point: Vec2
    normal: Vec2
    velocity: Vec2  # The velocity of the surface at the point.
    tangent_speed: float  # The part of that velocity that a conveyor gives, in m/s.
    separation: float  # The distance down to the surface, if the character has just lost contact with it.
    is_riser: bool = False  # The surface is the steep face of a step, which alone could not support the character.


class Contact(NamedTuple):
    """A surface that pushed on a character during the last step, and its normal impulse in N·s."""

    surface: Surface
    impulse: float


def tangent_of(normal: Vec2) -> Vec2:
    """Return the direction along a surface that points to the right if the surface faces up."""
    return Vec2(normal.y, -normal.x)


def is_walkable(normal: Vec2, max_slope: float) -> bool:
    """Return True if a surface with this normal is no steeper than `max_slope` radians."""
    return normal.y >= math.cos(max_slope) - 1e-4


def external_change(character: Body, row: Any) -> Vec2:
    """Return the change of velocity that assignments and impulses have made since the character was last steered."""
    elapsed = float(character._state.settings.column("time")[0] - row["steered_at"])
    given, acceleration = Vec2(*row["given_velocity"].tolist()), Vec2(*character._read("acceleration"))
    return character.velocity - given - acceleration * elapsed


def last_contacts(character: Body) -> list[Contact]:
    """Return the contacts that pushed on the character during the last step."""
    state, index, found = character._state, character._index, []
    table = state.last_contacts
    involved = (table.column("a") == index) | (table.column("b") == index)
    for contact in table.array[np.flatnonzero(involved & (table.column("impulse") > 0))]:
        sign, own = (1, "anchor_b") if contact["b"] == index else (-1, "anchor_a")
        normal, tangent_speed = Vec2(*contact["normal"].tolist()) * sign, float(contact["tangent_speed"])
        body = Body(state, int(contact["a"] + contact["b"] - index))
        point = character.position + contact[own].tolist()
        found.append(Contact(_surface(body, point, normal, tangent_speed, 0.0), float(contact["impulse"])))
    return found


def ground_reaction(character: Body, row: Any, contacts: list[Contact]) -> Vec2:
    """Return the change of velocity that the ground gave the character in the last step.

    Normally only walkable surfaces count. If a character on the ground touched nothing but non-dynamic bodies, every
    contact counts, because its move was already cut short at any wall.
    """
    is_all_ground = row["ground"] and _are_non_dynamic(contacts, row)
    ground = [contact for contact in contacts if is_all_ground or is_walkable(contact.surface.normal, row["max_slope"])]
    return sum((contact.surface.normal * contact.impulse for contact in ground), Vec2(0.0, 0.0)) / character.mass


def find_ground(character: Body, row: Any, contacts: list[Contact], run: float = 0.0) -> Surface | None:
    """Return the surface that the character stands on, or None if it is in the air.

    Among several walkable contacts, choose the one that rises most in the direction of `run`, and then the flattest.
    Without a walkable contact, look for ground just below, and then for two steep faces that wedge the character.
    """
    dropping, velocity = character._read("drop_through_time"), character.velocity
    touched = [contact.surface for contact in contacts if not (dropping and _is_one_way(contact.surface.body))]
    is_modified = external_change(character, row).length > SPEED_TOLERANCE
    # An obstacle that stops a climb leaves some upward speed, but that is not a launch. Nor is a push from a
    # non-dynamic body.
    rise = velocity.y - (ground_reaction(character, row, contacts).y if _are_non_dynamic(contacts, row) else 0.0)
    is_not_lifted = not is_modified and rise < row["expected_velocity"][1] + SPEED_TOLERANCE
    had_ground = bool(row["ground"])

    def stays_grounded(normal: Vec2) -> bool:
        return had_ground and (is_not_lifted or normal.dot(velocity - row["ground_velocity"].tolist()) < TAKEOFF_SPEED)

    def is_staying_on(surface: Surface) -> bool:
        return surface.normal.dot(velocity - surface.velocity) < TAKEOFF_SPEED or stays_grounded(surface.normal)

    if found := [each for each in touched if is_walkable(each.normal, row["max_slope"]) and is_staying_on(each)]:
        return max(found, key=lambda surface: (-run * round(surface.normal.x, 3), surface.normal.y))
    if stays_grounded(Vec2(*row["normal"].tolist())) and (below := _ground_below(character, row, is_modified)):
        return below
    return _wedged_ground(touched, velocity)


def surface_at(hit: RayHit, separation: float = 0.0) -> Surface:
    """Return the surface that a cast has hit."""
    return _surface(hit.body, hit.point, hit.normal, hit.body.surface_speed, separation)


def snap_distance(row: Any, distance: float) -> float:
    """Return how far down a character follows the ground in a move of `distance` metres.

    That is the height of a step, or the drop over the sharpest walkable crest if that drop is greater.
    """
    return float(max(row["step_height"], 2 * abs(distance) * math.tan(row["max_slope"]))) + SKIN


def cast(character: Body, start: Vec2, end: Vec2) -> RayHit | None:
    """Cast the character's box from `start` to `end`, and return the first hit that would stop it, or None.

    A one-way shape stops only the character's feet, and only from above.
    """
    state, ignored, shape = character._state, [character], character.shapes[0]
    assert isinstance(state, State2D)  # Only a 2D world has characters.
    for _ in range(MAX_IGNORED):
        hit = queries.shapecast(state, shape, start, end, character.angle, {"ignore": ignored})
        if hit is None:
            return None
        feet = start.y + (end.y - start.y) * hit.fraction - shape.height / 2  # type: ignore[attr-defined]
        is_landing = hit.normal.y > 0.5 and hit.point.y < feet + 2 * SKIN and not character._read("drop_through_time")
        if filters_allow(state, character._index, hit.body._index) and (is_landing or not _is_one_way(hit.body)):
            return hit
        ignored.append(hit.body)
    return None


def _are_non_dynamic(contacts: list[Contact], row: Any) -> bool:
    """Return True if every contact is with a static body, or with the kinematic body that the character rides."""
    bodies = (contact.surface.body for contact in contacts)
    return all(body.kind == "static" or (body.kind == "kinematic" and body._index == row["ground"]) for body in bodies)


def _wedged_ground(touched: list[Surface], velocity: Vec2) -> Surface | None:
    """Return level ground if the character rests between two steep faces that together keep it from falling."""
    resting = [surface for surface in touched if (velocity - surface.velocity).length < TAKEOFF_SPEED]
    for left, right in itertools.permutations(resting, 2):
        if left.normal.x > 0 > right.normal.x and left.normal.cross(right.normal) > 1e-3:
            return max(left, right, key=lambda surface: surface.normal.y)._replace(normal=UP)
    return None


def _ground_below(character: Body, row: Any, is_modified: bool) -> Surface | None:
    """Return the ground just below a character that has lost contact with it, or None. A riser counts as level."""
    depth = snap_distance(row, character.velocity.x * float(character._state.settings.column("dt")[0]))
    hit = cast(character, character.position, character.position - (0, depth))
    if hit is None:
        return None
    surface = surface_at(hit, max(depth * hit.fraction, 1e-9))
    if is_walkable(hit.normal, row["max_slope"]):
        return surface
    return surface._replace(normal=UP, is_riser=True) if row["on_riser"] and not is_modified else None


def _surface(body: Body, point: Vec2, normal: Vec2, tangent_speed: float, separation: float) -> Surface:
    """Return the `Surface` at a point of a body, with the velocity that the surface has there."""
    velocity, spin, pivot = body.velocity, body.spin, body.position
    if body.kind == "dynamic":
        pivot = body.to_world(body._read("local_center"))
    elif body._read("arriving") == ARRIVED:  # `move_to` moved the body, and will probably do so again.
        dt = float(body._state.settings.column("dt")[0])
        velocity = (pivot - body._read("previous_position")) / dt
        spin = (body.angle - body._read("previous_angle")) / dt
    anchor = point - pivot
    velocity = velocity + Vec2(-anchor.y, anchor.x) * spin + tangent_of(normal) * tangent_speed
    return Surface(body, point, normal, velocity, tangent_speed, separation)


def _is_one_way(body: Body) -> bool:
    return any(body.one_way if shape.one_way is None else shape.one_way for shape in body.shapes)
