"""Ground detection for the character controller: what a character touches, and what it stands on."""

import math
from typing import NamedTuple

from sandbox.core.base.vectors import cross, dot, length, perpendicular, rotate, rotation_of
from sandbox.core.bodies.materials import surface_speed_of
from sandbox.core.character.box_casts import SKIN, Hit, cast_box, has_one_way_shape
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.tables import ARRIVED, DYNAMIC, KINEMATIC, STATIC, Character, Contact
from sandbox.jit import Vec, inline, kernel, maximum, push, resize, vec

TAKEOFF_SPEED = 1.0
"""The speed away from the ground above which a character has left the ground, in m/s."""
SPEED_TOLERANCE = 1e-3
"""The difference between two velocities that is put down to round-off, in m/s.

A velocity that differs by more from the solver's result has been changed from outside.
"""


class Surface(NamedTuple):
    """A point on another body that a character touches, or is about to touch."""

    body: int  # The other body, or 0 if there is no such surface.
    shape: int
    point: Vec
    normal: Vec
    velocity: Vec  # The velocity of the surface at the point.
    tangent_speed: float  # The part of that velocity that a conveyor gives, in m/s.
    separation: float  # The distance down to the surface, if the character has just lost contact with it.
    is_riser: bool  # The surface is the steep face of a step, which alone could not support the character.


@inline
def no_surface() -> Surface:
    return Surface(0, 0, vec(0.0, 0.0), up(), vec(0.0, 0.0), 0.0, 0.0, False)


@inline
def up() -> Vec:
    return vec(0.0, 1.0)


@inline
def tangent_of(normal: Vec) -> Vec:
    """Return the direction along a surface that points to the right if the surface faces up."""
    return vec(normal.y, -normal.x)


@inline
def is_walkable(character: Character, normal: Vec) -> bool:
    """Return True if a surface with this normal is no steeper than the character's `max_slope`."""
    return normal.y >= math.cos(character.max_slope) - 1e-4


@inline
def snap_distance(character: Character, distance: float) -> float:
    """Return how far down a character follows the ground in a move of `distance` metres.

    That is the height of a step, or the drop over the sharpest walkable crest if that drop is greater.
    """
    return maximum(character.step_height, 2 * abs(distance) * math.tan(character.max_slope)) + SKIN


@kernel
def external_change(state: State2D) -> Vec:
    """Return the change of velocity that assignments and impulses have made since the character was last steered."""
    character = state.steering.character
    elapsed = state.settings[0].time - character.steered_at
    return state.steering.velocity - character.given_velocity - state.bodies[character.body].acceleration * elapsed


@kernel
def list_contacts(state: State2D) -> None:
    """Fill `state.steering.contacts` with the contacts that pushed on the character during the last step."""
    index, found = state.steering.body, state.steering.contacts
    resize(found, 0)
    for row, contact in enumerate(state.last_contacts):
        if (contact.a == index or contact.b == index) and contact.impulse > 0.0:
            found[push(found)] = row


@kernel
def ground_reaction(state: State2D) -> Vec:
    """Return the change of velocity that the ground gave the character in the last step.

    Normally only walkable surfaces count. If a character on the ground touched nothing but non-dynamic bodies, every
    contact counts, because its move was already cut short at any wall.
    """
    character, impulse = state.steering.character, vec(0.0, 0.0)
    is_all_ground = character.ground != 0 and touches_only_non_dynamic(state)
    for row in state.steering.contacts:
        normal = normal_towards(character, state.last_contacts[row])
        if is_all_ground or is_walkable(character, normal):
            impulse = impulse + normal * state.last_contacts[row].impulse
    return impulse / state.bodies[character.body].mass


@kernel
def find_ground(state: State2D, run: float) -> Surface:
    """Return the surface that the character stands on. Its body is 0 if the character is in the air.

    Among several walkable contacts, choose the one that rises most in the direction of `run`, and then the flattest.
    Without a walkable contact, look for ground just below, and then for two steep faces that wedge the character.
    """
    character, velocity = state.steering.character, state.steering.velocity
    is_modified = length(external_change(state)) > SPEED_TOLERANCE
    # An obstacle that stops a climb leaves some upward speed, but that is not a launch. Nor is a push from a
    # non-dynamic body.
    rise = velocity.y - (ground_reaction(state).y if touches_only_non_dynamic(state) else 0.0)
    is_lifted = is_modified or rise >= character.expected_velocity.y + SPEED_TOLERANCE

    best, best_ascent = no_surface(), -math.inf
    for row in state.steering.contacts:
        surface = touched_surface(state, row)
        is_slow = dot(surface.normal, velocity - surface.velocity) < TAKEOFF_SPEED
        is_staying = is_slow or stays_grounded(character, velocity, surface.normal, is_lifted)
        if surface.body and is_staying and is_walkable(character, surface.normal):
            ascent = -run * round(1000.0 * surface.normal.x)  # Rounding keeps round-off from deciding.
            if ascent > best_ascent or (ascent == best_ascent and surface.normal.y > best.normal.y):
                best, best_ascent = surface, ascent
    if best.body == 0 and stays_grounded(character, velocity, character.normal, is_lifted):
        best = ground_below(state, is_modified)
    return best if best.body else wedged_ground(state)


@inline
def stays_grounded(character: Character, velocity: Vec, normal: Vec, is_lifted: bool) -> bool:
    """Return True if a character was on the ground, and has not been launched from ground with this normal."""
    is_launched = is_lifted and dot(normal, velocity - character.ground_velocity) >= TAKEOFF_SPEED
    return character.ground != 0 and not is_launched


@inline
def normal_towards(character: Character, contact: Contact) -> Vec:
    """Return the normal of one of a character's contacts, pointing from the other body to the character."""
    return contact.normal if contact.b == character.body else -contact.normal


@kernel
def touched_surface(state: State2D, row: int) -> Surface:
    """Return the surface at one of the character's last contacts, or no surface if the character drops through it."""
    character, contact = state.steering.character, state.last_contacts[row]
    other = contact.a + contact.b - character.body
    if state.bodies[character.body].drop_through_time != 0.0 and has_one_way_shape(state, other):
        return no_surface()
    point = state.steering.position + (contact.anchor_b if contact.b == character.body else contact.anchor_a)
    shape = contact.shape_a if contact.b == character.body else contact.shape_b
    return surface_of(state, shape, point, normal_towards(character, contact), contact.tangent_speed, 0.0)


@kernel
def touches_only_non_dynamic(state: State2D) -> bool:
    """Return True if every contact is with a static body, or with the kinematic body that the character rides."""
    character = state.steering.character
    for row in state.steering.contacts:
        other = state.last_contacts[row].a + state.last_contacts[row].b - character.body
        kind = state.bodies[other].kind
        if kind != STATIC and not (kind == KINEMATIC and other == character.ground):
            return False
    return True


@kernel
def wedged_ground(state: State2D) -> Surface:
    """Return level ground if the character rests between two steep faces that together keep it from falling."""
    velocity = state.steering.velocity
    for first in state.steering.contacts:
        left = touched_surface(state, first)
        for second in state.steering.contacts:
            right = touched_surface(state, second)
            is_wedge = left.normal.x > 0.0 > right.normal.x and cross(left.normal, right.normal) > 1e-3
            speed = maximum(length(velocity - left.velocity), length(velocity - right.velocity))
            if is_wedge and speed < TAKEOFF_SPEED:
                return leveled(right if right.normal.y > left.normal.y else left, False)
    return no_surface()


@kernel
def ground_below(state: State2D, is_modified: bool) -> Surface:
    """Return the ground just below a character that has lost contact with it, if any. A riser counts as level."""
    character, position = state.steering.character, state.steering.position
    depth = snap_distance(character, state.steering.velocity.x * state.settings[0].dt)
    hit = cast_box(state, position, position - vec(0.0, depth))
    if hit.body == 0:
        return no_surface()
    surface = surface_at(state, hit, maximum(depth * hit.fraction, 1e-9))
    if is_walkable(character, hit.normal):
        return surface
    return leveled(surface, True) if character.on_riser and not is_modified else no_surface()


@inline
def leveled(surface: Surface, is_riser: bool) -> Surface:
    """Return a copy of a surface whose normal points straight up."""
    body, shape, point, _, velocity, tangent_speed, separation, _ = surface
    return Surface(body, shape, point, up(), velocity, tangent_speed, separation, is_riser)


@inline
def surface_at(state: State2D, hit: Hit, separation: float) -> Surface:
    """Return the surface that a cast has hit."""
    tangent_speed = surface_speed_of(state.shapes[hit.shape], state.bodies[hit.body])
    return surface_of(state, hit.shape, hit.point, hit.normal, tangent_speed, separation)


@kernel
def surface_of(state: State2D, shape: int, point: Vec, normal: Vec, tangent_speed: float, separation: float) -> Surface:
    """Return the `Surface` at a point of a shape, with the velocity that the surface has there."""
    index = state.shapes[shape].body
    body, dt = state.bodies[index], state.settings[0].dt
    velocity, spin, pivot = body.velocity, body.spin, body.position
    if body.kind == DYNAMIC:
        pivot = pivot + rotate(body.local_center, rotation_of(body.angle))
    elif body.arriving == ARRIVED:  # `move_to` moved the body, and will probably do so again.
        velocity, spin = (pivot - body.previous_position) / dt, (body.angle - body.previous_angle) / dt
    velocity = velocity + perpendicular(point - pivot) * spin + tangent_of(normal) * tangent_speed
    return Surface(index, shape, point, normal, velocity, tangent_speed, separation, False)
