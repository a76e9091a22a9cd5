"""The grab: a critically damped spring, scaled by the mass it holds, with a cap on its force.

It is iterated before the contacts and stays out of the direct solve, so a wall always wins.
"""

import math

from sandbox.core.base.vectors import (
    clamp,
    clamp_length,
    cross,
    length,
    perpendicular,
    rotate,
    rotation_of,
    solve_symmetric,
)
from sandbox.core.bodies.motion import position_of
from sandbox.core.constants import (
    GRAB_ACCELERATION,
    GRAB_ACCELERATION_GAIN,
    GRAB_HAND_MASS,
    GRAB_RATE,
    GRAB_SPIN_DRAG,
    GRAB_STALL_ACCELERATION,
    GRAB_STALL_SPEED,
)
from sandbox.core.fabric.tethers import rest_distance
from sandbox.core.state.solver import MouseConstraint
from sandbox.core.state.state import State
from sandbox.core.state.tables import DYNAMIC
from sandbox.jit import Vec, inline, kernel, maximum, minimum, push, resize, sqrt

REACH_ROUNDS = 8


@kernel
def within_reach(state: State, body: int, target: Vec) -> Vec:
    """The nearest point to a target that a particle of cloth can go to without tearing away from a pin."""
    island = state.islands[state.nodes[body].island]
    for _ in range(0 if island.can_tear else REACH_ROUNDS):
        for place in range(island.first_pin, island.end_pin):
            pin = state.bodies[state.pins[place]]
            target = position_of(pin) + clamp_length(target - position_of(pin), rest_distance(state.bodies[body], pin))
    return target


@kernel
def lend_mass(state: State, index: int) -> None:
    """Give a held body the mass of a hand that suits its island, without the weight.

    An iterated constraint can only pull as hard as its body is heavy. Without this, the end of a light
    rope would trail far behind the cursor whenever something heavy hung on it.
    """
    island, inverse = state.islands[state.nodes[index].island], state.inverse_masses[index]
    share = state.bodies[index].mass / maximum(GRAB_HAND_MASS * island.mass, state.bodies[index].mass)
    if inverse.linear * state.bodies[index].mass > share * 1.001:  # Not yet lent in this step.
        inverse.linear *= share
        inverse.angular *= share
        state.boosts[index].linear *= share
        state.boosts[index].angular *= share


@inline
def max_mouse_acceleration(speed: float) -> float:
    """In m/s²."""
    gained = GRAB_ACCELERATION_GAIN * maximum(speed - GRAB_STALL_SPEED, 0.0)
    return minimum(GRAB_STALL_ACCELERATION + gained, GRAB_ACCELERATION)


@inline
def mouse_compliance(mass: float, h: float) -> float:
    return 1.0 / (h * mass * GRAB_RATE * (2.0 + h * GRAB_RATE))


@inline
def wanted_velocity(error: Vec, h: float) -> Vec:
    """Never faster than the grab can brake, or a long jump of the cursor would overshoot."""
    return clamp_length(error * (GRAB_RATE / (2.0 + h * GRAB_RATE)), sqrt(GRAB_ACCELERATION * length(error)))


@kernel
def prepare_grabs(state: State) -> None:
    resize(state.holds, 0)
    for index, grab in enumerate(state.grabs):
        body, path = state.bodies[grab.body], state.paths[grab.body]
        if body.kind != DYNAMIC:
            continue
        lend_mass(state, grab.body)
        hold = state.holds[push(state.holds)]
        island = state.nodes[grab.body].island
        hold.grab, hold.body = index, grab.body
        hold.anchor = rotate(grab.anchor - body.local_center, rotation_of(body.angle))
        hold.start = within_reach(state, grab.body, grab.previous_target) - path.center
        hold.travel = within_reach(state, grab.body, grab.target) - path.center - hold.start
        hold.mass = state.islands[island].mass if island else body.mass
        hold.impulse = grab.force * state.h
        hold.acceleration = max_mouse_acceleration(length(body.velocity)) + length(
            state.settings[0].gravity * body.gravity_scale
        )
        path.margin = 0.5 * hold.acceleration * state.dt * state.dt
        path.check_tunneling = True
        state.decays[grab.body].angular /= 1.0 + state.h * GRAB_SPIN_DRAG


@inline
def arm_now(state: State, hold: MouseConstraint) -> Vec:
    return rotate(hold.anchor, rotation_of(state.shifts[hold.body].angular))


@inline
def pull(state: State, hold: MouseConstraint, arm: Vec, impulse: Vec) -> None:
    velocity, inverse = state.velocities[hold.body], state.inverse_masses[hold.body]
    velocity.linear += impulse * inverse.linear
    velocity.angular += cross(arm, impulse) * inverse.angular


@kernel
def warm_start_grabs(state: State) -> None:
    for hold in state.holds:
        pull(state, hold, arm_now(state, hold), hold.impulse)
        state.velocities[hold.body].angular += hold.angular_impulse * state.inverse_masses[hold.body].angular


@inline
def twist_towards(state: State, hold: MouseConstraint) -> None:
    """Turn the body to the grab's angle, as hard as the grab could pull on its farthest point."""
    body, velocity, inverse = state.bodies[hold.body], state.velocities[hold.body], state.inverse_masses[hold.body]
    error = state.grabs[hold.grab].angle - body.angle - state.shifts[hold.body].angular
    most = hold.mass * hold.acceleration * body.max_extent * state.h
    twist = clamp(hold.angular_impulse + (error * GRAB_RATE / 4.0 - velocity.angular) / inverse.angular, -most, most)
    velocity.angular += (twist - hold.angular_impulse) * inverse.angular
    hold.angular_impulse = twist


@kernel
def solve_grabs(state: State, progress: float) -> None:
    """Pull towards the target, which has gone `progress` of its way for this step."""
    h = state.h
    for hold in state.holds:
        velocity, inverse, arm = state.velocities[hold.body], state.inverse_masses[hold.body], arm_now(state, hold)
        error = hold.start + hold.travel * progress - state.shifts[hold.body].linear - arm
        give, wanted = mouse_compliance(hold.mass, h), wanted_velocity(error, h)
        shortfall = wanted - velocity.linear - perpendicular(arm) * velocity.angular - hold.impulse * give
        change = solve_symmetric(
            inverse.linear + inverse.angular * arm.y * arm.y + give,
            -inverse.angular * arm.x * arm.y,
            inverse.linear + inverse.angular * arm.x * arm.x + give,
            shortfall,
        )
        impulse = clamp_length(hold.impulse + change, hold.mass * hold.acceleration * h)
        pull(state, hold, arm, impulse - hold.impulse)
        hold.impulse = impulse
        if state.grabs[hold.grab].turns and inverse.angular > 0.0:
            twist_towards(state, hold)


@kernel
def commit_grabs(state: State) -> None:
    for hold in state.holds:
        state.grabs[hold.grab].force = hold.impulse / state.h
        state.bodies[hold.body].sleep_velocity = math.inf  # What is held never sleeps.
    for grab in state.grabs:
        grab.previous_target = grab.target
