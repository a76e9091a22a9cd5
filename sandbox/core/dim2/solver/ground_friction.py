"""Ground friction: the Coulomb friction between a body and the floor of a world that is seen from above.

It is a constraint, like Box2D's friction joint, and not a force. So it brings a body to an exact stop, and holds it
there against any smaller force, whether that comes from the user, a contact or a joint.

Sliding and spinning are braked separately. The torque is that of the whole force, acting at the radius of gyration.
"""

from sandbox.core.base.vectors import clamp, length
from sandbox.core.bodies.motion import bodies_in
from sandbox.core.state.dim2 import State2D
from sandbox.jit import kernel, push, resize, sqrt

GROUND_GRAVITY = 9.81
"""The acceleration that presses a body on the floor, in m/s². The world's own gravity acts along the floor."""


@kernel
def prepare_ground_friction(state: State2D) -> None:
    """Make a constraint for each awake dynamic body that has ground friction, with the forces of the last step."""
    motion, h = state.motion, state.h
    resize(motion.ground_contacts, 0)
    if not state.settings[0].uses_ground_friction:
        return
    for group in motion.moving_groups:
        for index in bodies_in(state, group):
            body = state.bodies[index]
            if motion.inverse_masses[index].linear > 0.0 and body.ground_friction > 0.0:
                contact = motion.ground_contacts[push(motion.ground_contacts)]
                contact.body, contact.max_impulse = index, body.ground_friction * GROUND_GRAVITY * body.mass * h
                contact.impulse = body.ground_force * h
                if motion.inverse_masses[index].angular > 0.0:
                    contact.max_angular_impulse = contact.max_impulse * sqrt(body.unit_inertia)
                    contact.angular_impulse = body.ground_torque * h


@kernel
def warm_start_ground_friction(state: State2D) -> None:
    for contact in state.motion.ground_contacts:
        velocity, inverse = state.motion.velocities[contact.body], state.motion.inverse_masses[contact.body]
        velocity.linear += contact.impulse * inverse.linear
        velocity.angular += contact.angular_impulse * inverse.angular


@kernel
def solve_ground_friction(state: State2D) -> None:
    """Stop each body, or slow it by as much as its friction can. A body that stops gets a velocity of exactly zero."""
    for contact in state.motion.ground_contacts:
        velocity, inverse = state.motion.velocities[contact.body], state.motion.inverse_masses[contact.body]
        stopping = contact.impulse - velocity.linear / inverse.linear
        needed = length(stopping)
        contact.impulse = stopping * (contact.max_impulse / needed) if needed > contact.max_impulse else stopping
        velocity.linear = (contact.impulse - stopping) * inverse.linear
        if inverse.angular > 0.0:
            stopping_spin = contact.angular_impulse - velocity.angular / inverse.angular
            contact.angular_impulse = clamp(stopping_spin, -contact.max_angular_impulse, contact.max_angular_impulse)
            velocity.angular = (contact.angular_impulse - stopping_spin) * inverse.angular


@kernel
def commit_ground_friction(state: State2D) -> None:
    """Store each body's friction as a force and a torque, from which the next step warm starts."""
    for contact in state.motion.ground_contacts:
        body = state.bodies[contact.body]
        body.ground_force, body.ground_torque = contact.impulse / state.h, contact.angular_impulse / state.h
