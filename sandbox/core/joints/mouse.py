"""The parts of the mouse constraint that 2D and 3D have in common: its strength, its softness and its reach.

The constraint is Box2D's mouse joint, and its public name is `Grab`. It is a stiff spring with a maximum force, which
pulls a point of a body towards the cursor.
"""

import math

from sandbox.core.base.vectors import clamp_length, length
from sandbox.core.fabric.tethers import rest_distance
from sandbox.core.state.state import State
from sandbox.jit import Vec, inline, kernel, maximum, minimum, sqrt

REACH_ITERATIONS = 8
"""The number of times that `clamp_to_reach` goes over the pins. A move towards one pin can leave another's reach."""
GRAB_RATE = 2 * math.pi * 10
"""The natural frequency of the critically damped spring between the cursor and the grabbed body, in rad/s."""
GRAB_STALL_ACCELERATION = 60.0
"""The maximum force per unit mass on a stalled body, in m/s². It is firm, but does not crush what is in the way."""
GRAB_STALL_SPEED = 0.3
"""The speed below which a body counts as stalled, in m/s. A force that followed each tremor would shake a taut rope."""
GRAB_ACCELERATION_GAIN = 60.0
"""The rise in the maximum acceleration per m/s of the body's speed, in 1/s. It lets a body follow a fast cursor."""
MAX_GRAB_ACCELERATION = 900.0
"""The maximum force per unit mass at any speed, in m/s²."""
GRAB_MASS_FRACTION = 0.25
"""The minimum mass of a grabbed body, as a fraction of the mass of its joint island."""
GRAB_ANGULAR_DAMPING = 6.0
"""The angular damping of a grabbed body, in 1/s. Without it, a body held off-centre would swing for ever."""


@kernel
def clamp_to_reach(state: State, body: int, target: Vec) -> Vec:
    """Return `target`, moved to where a particle of cloth can reach it without stretching the cloth from any pin.

    If the cloth can tear, the target is returned unchanged.
    """
    island = state.joint_graph.islands[state.joint_graph.nodes[body].island]
    for _ in range(0 if island.can_tear else REACH_ITERATIONS):
        for place in range(island.first_pin, island.end_pin):
            pin = state.bodies[state.joint_graph.pins[place]]
            target = pin.position + clamp_length(target - pin.position, rest_distance(state.bodies[body], pin))
    return target


@kernel
def raise_grabbed_mass(state: State, body: int) -> None:
    """Raise a grabbed body's mass to `GRAB_MASS_FRACTION` of its island's for this step, without raising its weight.

    An iterated constraint can only pull as hard as its body is heavy. Without the extra mass, the end of a light rope
    would trail far behind the cursor whenever something heavy hung on the rope.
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
    """Return the maximum force per unit mass on a grabbed body that moves at `speed`, in m/s²."""
    gained = GRAB_ACCELERATION_GAIN * maximum(speed - GRAB_STALL_SPEED, 0.0)
    return minimum(GRAB_STALL_ACCELERATION + gained, MAX_GRAB_ACCELERATION)


@inline
def mouse_compliance(mass: float, h: float) -> float:
    """Return the speed that the spring yields per unit of impulse in a substep of `h` seconds (Catto's gamma)."""
    return 1.0 / (h * mass * GRAB_RATE * (2.0 + h * GRAB_RATE))


@inline
def mouse_bias_velocity(error: Vec, h: float) -> Vec:
    """Return the bias velocity with which the grabbed point closes its offset `error` from the cursor.

    The speed is capped so that the constraint can brake in time. Otherwise a long jump of the cursor would overshoot.
    """
    return clamp_length(error * (GRAB_RATE / (2.0 + h * GRAB_RATE)), sqrt(MAX_GRAB_ACCELERATION * length(error)))
