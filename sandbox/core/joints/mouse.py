"""What the mouse constraint has in common in 2D and 3D: its strength, its softness and its reach."""

import math

from sandbox.core.base.vectors import clamp_length, length
from sandbox.core.fabric.tethers import rest_distance
from sandbox.core.state.state import State
from sandbox.jit import Vec, inline, kernel, maximum, minimum, sqrt

REACH_ITERATIONS = 8
"""The number of times that `within_reach` goes over the pins. A move towards one pin can leave another's reach."""
GRAB_RATE = 2 * math.pi * 10
"""rad/s. The natural frequency of the critically damped spring between the cursor and what it holds."""
GRAB_STALL_ACCELERATION = 60.0
"""m/s^2. The grab's strength while its body stands still: firm, but not enough to crush what is in the way."""
GRAB_STALL_SPEED = 0.3
"""m/s. Slower than this counts as still. Strength that followed every tremor would keep a taut rope humming."""
GRAB_ACCELERATION_GAIN = 60.0
"""1/s. Strength gained per m/s of the held body's speed, so that it keeps up with a quick hand."""
MAX_GRAB_ACCELERATION = 900.0
"""The maximum force per unit mass at any speed, in m/s²."""
GRAB_MASS_FRACTION = 0.25
"""The minimum mass of a grabbed body, as a fraction of the mass of its joint island."""
GRAB_SPIN_DRAG = 6.0
"""1/s. A body held off-centre settles instead of swinging for ever."""


@kernel
def within_reach(state: State, body: int, target: Vec) -> Vec:
    """The nearest point to a target that a particle of cloth can go to without tearing away from a pin."""
    island = state.joint_graph.islands[state.joint_graph.nodes[body].island]
    for _ in range(0 if island.can_tear else REACH_ITERATIONS):
        for place in range(island.first_pin, island.end_pin):
            pin = state.bodies[state.joint_graph.pins[place]]
            target = pin.position + clamp_length(target - pin.position, rest_distance(state.bodies[body], pin))
    return target


@kernel
def lend_mass(state: State, body: int) -> None:
    """Give a held body the mass of a hand that suits its island, without the weight.

    An iterated constraint can only pull as hard as its body is heavy. Without this, the end of a light
    rope would trail far behind the cursor whenever something heavy hung on it.
    """
    island = state.joint_graph.islands[state.joint_graph.nodes[body].island]
    mass, inverse = state.bodies[body].mass, state.motion.inverse_masses[body]
    scale = mass / maximum(GRAB_MASS_FRACTION * island.mass, mass)
    if inverse.linear * mass > scale * 1.001:  # The mass has not been raised yet in this step.
        inverse.linear *= scale
        inverse.angular *= scale
        state.motion.velocity_increments[body].linear *= scale
        state.motion.velocity_increments[body].angular *= scale


@inline
def max_mouse_acceleration(speed: float) -> float:
    """In m/s²."""
    gained = GRAB_ACCELERATION_GAIN * maximum(speed - GRAB_STALL_SPEED, 0.0)
    return minimum(GRAB_STALL_ACCELERATION + gained, MAX_GRAB_ACCELERATION)


@inline
def mouse_compliance(mass: float, h: float) -> float:
    return 1.0 / (h * mass * GRAB_RATE * (2.0 + h * GRAB_RATE))


@inline
def wanted_velocity(error: Vec, h: float) -> Vec:
    """Never faster than the grab can brake, or a long jump of the cursor would overshoot."""
    return clamp_length(error * (GRAB_RATE / (2.0 + h * GRAB_RATE)), sqrt(MAX_GRAB_ACCELERATION * length(error)))
