"""Turning a player's keys into the position, the velocity and the force that a character gets for the next step.

Python puts its arguments into `state.steering`, and calls `steer`, `force_jump`, `ground_of` or `wall_of`. The first
two update the character's row of `state.characters`. They leave what its body is to get in `state.steering` too, and
the caller applies that like any other edit.
"""

import math

from sandbox.core.base.vectors import clamp, dot, length, perpendicular
from sandbox.core.bodies.materials import friction_of, restitution_of
from sandbox.core.character.box_casts import SKIN, Hit, advance, cast_box, no_hit
from sandbox.core.character.ground import (
    SPEED_TOLERANCE,
    TAKEOFF_SPEED,
    Surface,
    external_change,
    find_ground,
    ground_reaction,
    is_walkable,
    list_contacts,
    surface_at,
    tangent_of,
    up,
)
from sandbox.core.character.move_planning import no_move, plan_move
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.tables import DYNAMIC, KINEMATIC, STATIC, Character
from sandbox.jit import Vec, copy, inline, kernel, maximum, minimum, vec

MAX_GROUND_ACCELERATION = 300.0
"""The maximum acceleration that a character's feet give to the body under them, in m/s².

The force lasts for a whole step, so without a limit it would launch a pebble that slips out from under the feet.
"""
WALL_NORMAL_Y = 0.05
"""The y component of the normal below which a face is a wall. A character can press on a wall without riding up it."""
WALL_REACH = 0.02
"""The distance within which a character counts as touching a wall, in metres."""
CEILING_NORMAL_Y = -0.5
"""The y component of the normal below which a face is a ceiling, and not an overhanging wall."""
FULL_GRIP_FRICTION = 0.6
"""The friction from which the ground gives a character that `slips` its full acceleration. It is a body's default."""


@kernel
def steer(state: State2D) -> bool:
    """Steer the character for the next step, and return True if it has just jumped."""
    row, run, is_jump_held = begin_steering(state), state.steering.run, state.steering.is_jump_held
    character, dt = state.steering.character, state.settings[0].dt
    ground = find_ground(state, run)
    if ground.body:
        stand_on(state, ground)
    elif character.rising and is_launched(state):
        character.rising = False
    character.ground = ground.body
    # Each of these two timers counts down, and is negative once it has run out.
    character.coyote_left = character.coyote_time + dt / 2 if ground.body else maximum(character.coyote_left - dt, -1.0)
    is_pressed = is_jump_held and not character.jump_held
    character.buffer_left = character.jump_buffer + dt / 2 if is_pressed else maximum(character.buffer_left - dt, -1.0)
    character.jump_held = is_jump_held
    jumps = character.buffer_left > 0.0 and character.coyote_left > 0.0
    if jumps:
        take_off(state)
    if ground.body and not jumps:
        run_on(state, ground, run)
    else:
        steer_in_air(state, run, is_jump_held)
    finish_steering(state, row)
    return jumps


@kernel
def force_jump(state: State2D) -> None:
    """Make the character jump, whether or not it is on the ground."""
    row = begin_steering(state)
    take_off(state)
    finish_steering(state, row)


@kernel
def ground_of(state: State2D) -> int:
    """Return the body that the character stands on, or 0."""
    begin_steering(state)
    return find_ground(state, 0.0).body


@kernel
def wall_of(state: State2D) -> int:
    """Return the body whose steep face is nearest beside the character, or 0. Leave its side in `state.steering`."""
    begin_steering(state)
    steering, wall, nearest = state.steering, 0, math.inf
    steering.wall_side = 0
    for side in (-1, 1):
        hit = cast_box(state, steering.position, steering.position + vec(side * WALL_REACH, 0.0))
        is_steep = hit.normal.y > CEILING_NORMAL_Y and not is_walkable(steering.character, hit.normal)
        if hit.body and is_steep and hit.fraction < nearest:
            wall, nearest, steering.wall_side = hit.body, hit.fraction, side
    return wall


@kernel
def begin_steering(state: State2D) -> int:
    """Start a draft of the character whose body is `state.steering.body`, and return the character's row."""
    steering, body, row = state.steering, state.steering.body, 1
    while state.characters[row].body != body:
        row += 1
    copy(steering.character, state.characters[row])
    steering.position, steering.velocity = state.bodies[body].position, state.bodies[body].velocity
    steering.force, steering.pushed_body = vec(0.0, 0.0), 0
    list_contacts(state)
    return row


@kernel
def finish_steering(state: State2D, row: int) -> None:
    """Keep the draft of a character. Record its velocity too, so that `external_change` can detect later changes."""
    character = state.steering.character
    character.given_velocity, character.steered_at = state.steering.velocity, state.settings[0].time
    copy(state.characters[row], character)


@kernel
def take_off(state: State2D) -> None:
    """Give the character the velocity of a full jump."""
    steering, character, settings = state.steering, state.steering.character, state.settings[0]
    lift = maximum(character.ground_velocity.y, 0.0) if character.coyote_left > 0.0 else 0.0
    # The integrator loses half a substep's worth of gravity from the jump, so that speed is added in advance.
    seconds = character.time_to_apex + settings.dt / settings.substeps / 2
    steering.velocity = vec(steering.velocity.x, lift + air_gravity(character) * seconds)
    character.ground, character.coyote_left, character.buffer_left = 0, -1.0, -1.0
    character.rising = character.jump_held = True


@inline
def is_launched(state: State2D) -> bool:
    """Return True if something other than the jump has changed the character's vertical speed."""
    has_gained = state.steering.velocity.y > state.steering.character.given_velocity.y + SPEED_TOLERANCE
    return has_gained or abs(external_change(state).y) > SPEED_TOLERANCE


@kernel
def stand_on(state: State2D, ground: Surface) -> None:
    """Put the character on the ground, with the speed that it had along the line of its last move.

    Walkable ground should redirect a character, but should neither slow it at a bend nor turn its fall into a slide. So
    the ground's effect on that speed is undone. A character also keeps its speed relative to a kinematic platform when
    the platform's speed changes.
    """
    steering, character, kind = state.steering, state.steering.character, state.bodies[ground.body].kind
    velocity, along, heading = steering.velocity, tangent_of(ground.normal), tangent_of(character.normal)
    if length(external_change(state)) > SPEED_TOLERANCE:
        speed, heading = dot(velocity - character.ground_velocity, along), along
    else:
        change = dot(velocity - character.expected_velocity, heading)
        undone = change - dot(ground_reaction(state), heading)
        speed = character.speed + clamp(undone, minimum(change, 0.0), maximum(change, 0.0))
    if kind == DYNAMIC:
        speed += dot(character.ground_velocity, heading) - dot(ground.velocity, along)
    elif character.ground != ground.body or kind != KINEMATIC:
        speed += dot(character.ground_velocity - ground.velocity, heading)
    rise = dot(velocity - ground.velocity, ground.normal) if kind == DYNAMIC else 0.0
    target = ground.velocity + along * speed + ground.normal * (minimum(rise, 0.0) if ground.separation else rise)
    if length(target - velocity) > SPEED_TOLERANCE:  # Any change would keep a resting character awake.
        steering.velocity = target
    steering.position = steering.position - vec(0.0, ground.separation)
    character.ground_velocity, character.rising = ground.velocity, False


@kernel
def run_on(state: State2D, ground: Surface, run: float) -> None:
    """Drive the character along the ground, or along the line that `plan_move` finds where the ground bends."""
    steering, character, dt = state.steering, state.steering.character, state.settings[0].dt
    velocity, normal, along = steering.velocity, ground.normal, tangent_of(ground.normal)
    is_ground_dynamic = state.bodies[ground.body].kind == DYNAMIC
    speed = dot(velocity - ground.velocity, along)
    drive, travel = ground_acceleration(state, ground, speed, run), speed + ground.tangent_speed
    if is_ground_dynamic and abs(dot(velocity, along)) < abs(travel):
        travel = dot(velocity, along)  # A body that shoots away underfoot must not add its speed to the move.
    mean_speed = travel + drive * lead_time(state)
    move = plan_move(state, ground, mean_speed * dt) if abs(mean_speed) > SPEED_TOLERANCE else no_move()
    frame = velocity - along * travel  # The velocity of the frame in which the move is planned.
    acceleration, speed = along * drive, speed + drive * dt
    expected, character.on_riser = velocity + acceleration * dt, ground.is_riser
    if move.is_planned:
        steering.position, character.on_riser = move.start, move.on_riser
    if move.wall.body:
        # The character keeps only its motion straight into a wall, so that the wall feels the push. Against a steep
        # slope it keeps none, because that motion would carry it up the slope.
        inward = -move.wall.normal if move.wall.normal.y < WALL_NORMAL_Y else vec(0.0, 0.0)
        steering.velocity = frame + inward * maximum(dot(velocity - frame, inward), 0.0)
        acceleration = inward * maximum(dot(acceleration, inward), 0.0)
        normal, speed, expected = move.normal, dot(frame - ground.velocity, along), frame
        along = tangent_of(normal)
    elif move.is_planned:
        line = move.end - move.start
        steering.velocity = expected = frame + line / dt
        normal, acceleration = perpendicular(line) / math.copysign(length(line), line.x), vec(0.0, 0.0)
    character.normal, character.speed, character.expected_velocity = normal, speed, expected

    # On a riser, or on a planned line above non-dynamic ground, no contact supports the character.
    is_held_up = character.on_riser or (move.is_planned and move.wall.body == 0 and not is_ground_dynamic)
    steering.force = support(state, ground, along, is_held_up) + acceleration * state.bodies[character.body].mass


@kernel
def support(state: State2D, ground: Surface, along: Vec, is_held_up: bool) -> Vec:
    """Return the force that bears a character's whole weight if it `is_held_up`, or else stands in for friction.

    Friction acts in the direction `along`, and pushes back on dynamic ground.
    """
    steering, gravity, under = state.steering, gravity_on(state), state.bodies[ground.body]
    force = (gravity if is_held_up else along * dot(gravity, along)) * -state.bodies[steering.body].mass
    if not is_held_up and under.kind == DYNAMIC:
        fraction = minimum(under.mass * MAX_GROUND_ACCELERATION / maximum(length(force), 1e-30), 1.0)
        steering.pushed_body, steering.push, steering.push_point = ground.body, -force * fraction, ground.point
    return force


@kernel
def steer_in_air(state: State2D, run: float, is_jump_held: bool) -> None:
    """Steer the character in the air. A speed above `run_speed` is kept while the player steers that way."""
    steering, character, dt = state.steering, state.steering.character, state.settings[0].dt
    speed = steering.velocity.x - character.ground_velocity.x
    is_faster = speed * run > character.run_speed * (run * run)
    drive = 0.0 if is_faster else run_acceleration(state, speed, run, character.air_control)
    if run != 0.0 and stop_at_steep_slope(state, steering.velocity.x + drive * dt / 2):
        drive = 0.0
    character.rising = character.rising and steering.velocity.y > 0.0
    gravity = air_gravity(character) / (character.short_jump if character.rising and not is_jump_held else 1.0)
    acceleration, normal = vec(drive + gravity_on(state).x, -gravity), up()
    slope = slope_ahead(state, acceleration)
    if slope.body:
        acceleration, normal = land_on(state, slope, acceleration), slope.normal
    expected = steering.velocity + acceleration * dt
    character.normal, character.expected_velocity, character.on_riser = normal, expected, False
    character.speed = dot(expected - character.ground_velocity, tangent_of(normal))
    steering.force = (acceleration - gravity_on(state)) * state.bodies[character.body].mass


@kernel
def slope_ahead(state: State2D, acceleration: Vec) -> Hit:
    """Return the walkable slope that the character will land on in this step, unless it will bounce off."""
    character, start, dt = state.steering.character, state.steering.position, state.settings[0].dt
    velocity = state.steering.velocity + acceleration * lead_time(state)
    hit = cast_box(state, start, start + velocity * dt)
    if state.bodies[hit.body].kind != STATIC:
        velocity = velocity - state.bodies[hit.body].velocity
        hit = cast_box(state, start, start + velocity * dt)
    if hit.body == 0 or abs(hit.normal.x) < 1e-3 or not is_walkable(character, hit.normal):
        return no_hit()
    restitution = maximum(state.bodies[character.body].restitution, highest_restitution(state, hit.body))
    return hit if -dot(velocity, hit.normal) * restitution < TAKEOFF_SPEED else no_hit()


@inline
def highest_restitution(state: State2D, body: int) -> float:
    """Return the highest restitution of a body and of its shapes."""
    highest, shape = state.bodies[body].restitution, state.bodies[body].first_shape
    while shape:
        highest = maximum(restitution_of(state.shapes[shape], state.bodies[body]), highest)
        shape = state.shapes[shape].next
    return highest


@kernel
def land_on(state: State2D, slope: Hit, acceleration: Vec) -> Vec:
    """Remove the part of the fall that would slide the character down a slope, and return the new acceleration.

    The character still lands at the same place and time, and hits as hard. Its horizontal speed becomes its speed along
    the slope.
    """
    steering, surface, along = state.steering, surface_at(state, slope, 0.0), tangent_of(slope.normal)
    relative, seconds = steering.velocity - surface.velocity, state.settings[0].dt * slope.fraction
    change = along * (relative.x * (1.0 - along.x) - relative.y * along.y)
    redirected = along * acceleration.x + slope.normal * dot(acceleration, slope.normal)
    travel = (steering.velocity + acceleration * lead_time(state) - state.bodies[slope.body].velocity) * seconds
    back = -travel - (change + (redirected - acceleration) * lead_time(state)) * seconds
    steering.position = advance(state, steering.position + travel, back)
    steering.velocity, steering.character.ground_velocity = steering.velocity + change, surface.velocity
    return redirected


@kernel
def stop_at_steep_slope(state: State2D, speed: float) -> bool:
    """Keep an airborne character from riding up a slope that is too steep. Return True if one is just ahead."""
    steering, reach = state.steering, speed * state.settings[0].dt + math.copysign(SKIN, speed)
    hit = cast_box(state, steering.position, steering.position + vec(reach, 0.0))
    is_steep = hit.normal.y >= WALL_NORMAL_Y and not is_walkable(steering.character, hit.normal)
    if hit.body == 0 or not is_steep or state.bodies[hit.body].kind == DYNAMIC:
        return False
    approach = steering.velocity.x * hit.fraction / 2
    steering.velocity = vec(state.bodies[hit.body].velocity.x + approach, steering.velocity.y)
    return True


@kernel
def ground_acceleration(state: State2D, ground: Surface, speed: float, run: float) -> float:
    """Return the character's acceleration along the ground.

    If the character `slips`, low friction weakens its legs in proportion. They must then also fight the part of its
    weight that friction does not hold on a slope.
    """
    friction, gravity = friction_of(state.shapes[ground.shape], state.bodies[ground.body]), gravity_on(state)
    if not state.steering.character.slips or friction >= FULL_GRIP_FRICTION:
        return run_acceleration(state, speed, run, 1.0)
    downhill, held = dot(gravity, tangent_of(ground.normal)), friction * abs(dot(gravity, ground.normal))
    slide = downhill - clamp(downhill, -held, held)
    return slide + run_acceleration(state, speed + slide * state.settings[0].dt, run, friction / FULL_GRIP_FRICTION)


@kernel
def run_acceleration(state: State2D, speed: float, run: float, fraction: float) -> float:
    """Return the acceleration from `speed` towards the requested speed, limited to `fraction` of the maximum."""
    character, dt = state.steering.character, state.settings[0].dt
    limit = fraction * maximum(character.run_speed, 1.0) / maximum(character.time_to_speed, dt)
    change = run * character.run_speed - speed
    # A tiny force would keep a resting character awake.
    return clamp(change / dt, -limit, limit) if abs(change) > 1e-5 else 0.0


@inline
def lead_time(state: State2D) -> float:
    """Return the time for which a constant acceleration counts towards the mean velocity of a step, in seconds."""
    return state.settings[0].dt * (1.0 + 1.0 / state.settings[0].substeps) / 2


@inline
def gravity_on(state: State2D) -> Vec:
    """Return the acceleration that the world's gravity gives the character, in m/s²."""
    return state.settings[0].gravity * state.bodies[state.steering.body].gravity_scale


@inline
def air_gravity(character: Character) -> float:
    """Return the downward acceleration in the air that gives `jump_height` and `time_to_apex`, in m/s²."""
    return 2.0 * character.jump_height / (character.time_to_apex * character.time_to_apex)
