"""Predicting when a contact closes within the step, and whether it closes fast enough to be a hit.

A hit is an approach above the bounce threshold (Box2D's restitution threshold). Only a hit bounces or is reported.
"""

import math

from sandbox.core.base.vectors import clamp, dot, manhattan_length
from sandbox.core.contacts.axes import Axis, normal_axis, relative_motion
from sandbox.core.contacts.depth import depth_of, separation_of
from sandbox.core.state.state import State
from sandbox.core.state.tables import Contact
from sandbox.jit import inline, kernel, maximum, minimum, sqrt

BOUNCE_TIME = 0.05
"""The time, in seconds, that turns the acceleration pressing two bodies together into their bounce threshold."""
MAX_BOUNCE_THRESHOLD = 0.5
"""The maximum automatic bounce threshold, in m/s. It is about the threshold on a floor under Earth's gravity."""
MIN_BOUNCE_SPEED = 0.005
"""The automatic bounce threshold when nothing presses two bodies together, in m/s. It equals `SLEEP_SPEED`."""
SIDEWAYS_PRESSING = 0.1
"""The fraction of a force that counts as pressing whatever its direction. It spares a pile many tiny bounces."""
BUMPER_SPEED = 50.0
"""The speed beyond which a restitution above 1 speeds nothing up, in m/s. A ball between two bumpers stops there."""
FLAT_SEPARATION = 0.002
"""The separation of a face's far corner at an impact below which the face lands flat, in metres."""


@inline
def bounce_threshold_for(state: State, pressing: float) -> float:
    """Return the bounce threshold of two bodies that are pressed together with the acceleration `pressing`."""
    chosen = state.settings[0].bounce_threshold
    if chosen >= 0.0:  # A bounce that is over within a substep cannot be followed.
        return maximum(chosen, clamp(pressing * state.h, 1e-6, MAX_BOUNCE_THRESHOLD))
    return clamp(pressing * BOUNCE_TIME, MIN_BOUNCE_SPEED, MAX_BOUNCE_THRESHOLD)


@inline
def min_bounce_threshold(state: State, contact: Contact) -> float:
    """Return the bounce threshold that a contact's own load gives. `bounce_threshold` is never lower."""
    inverse_mass = state.motion.inverse_masses[contact.a].linear + state.motion.inverse_masses[contact.b].linear
    return bounce_threshold_for(state, (contact.force + contact.second_force) * inverse_mass)


@inline
def bounce_threshold(state: State, contact: Contact) -> float:
    """Return the approach speed below which a contact does not bounce, and reports no hit.

    Unless the world sets a threshold, it grows with the acceleration that presses the bodies together, so that a
    bouncing ball comes to rest. That acceleration comes from the contact's own load, or from the forces on either body
    alone, since something may be holding the other body up.
    """
    axis, increments = normal_axis(contact, 0), state.motion.velocity_increments
    a, b = increments[contact.a], increments[contact.b]
    gained = dot(axis.direction, a.linear) + axis.angular_jacobian_a * a.angular
    gained = maximum(-dot(axis.direction, b.linear) - axis.angular_jacobian_b * b.angular, gained)
    gained = maximum(SIDEWAYS_PRESSING * maximum(manhattan_length(a.linear), manhattan_length(b.linear)), gained)
    return maximum(bounce_threshold_for(state, gained / state.h), min_bounce_threshold(state, contact))


@inline
def restitution_at(state: State, contact: Contact, approach: float) -> float:
    """Return the restitution of a hit at the speed `approach`. A bumper's falls to 1 as a body nears `BUMPER_SPEED`.

    A bounce adds (e² - 1) `approach`² to the square of a body's speed. The whole speed counts, and not just the
    approach, or glancing hits would add energy for ever.
    """
    if contact.restitution <= 1.0:
        return contact.restitution
    a, b = state.motion.velocities[contact.a].linear, state.motion.velocities[contact.b].linear
    squared = maximum(approach * approach, 1e-30)
    room = BUMPER_SPEED * BUMPER_SPEED - maximum(maximum(dot(a, a), dot(b, b)), squared)
    return minimum(sqrt(1.0 + maximum(room, 0.0) / squared), contact.restitution)


@inline
def may_hit(state: State, contact: Contact) -> bool:
    """Return whether a contact may close within this step fast enough for a hit. In doubt, return True."""
    motion, first, last = state.motion, normal_axis(contact, 0), normal_axis(contact, contact.point_count - 1)
    gained = minimum(relative_motion(motion.velocity_increments, first), 0.0) * state.substeps - first.surface_speed
    closing = -minimum(relative_motion(motion.velocities, first), relative_motion(motion.velocities, last)) - gained
    if closing <= 0.9 * min_bounce_threshold(state, contact):
        return False
    # After an impact of either body, the contact's separation is out of date.
    had_impact = motion.sweeps[contact.a].start_time + motion.sweeps[contact.b].start_time > 0.0
    is_near = -depth_of(contact) < 2.0 * closing * state.dt or had_impact
    return is_near and closing > 0.9 * bounce_threshold(state, contact)


@kernel
def separation_and_speed(state: State, axis: Axis, separation: float, time: float) -> tuple[float, float]:
    """Predict a point's separation, and its rate of change, at a time within the step, if no constraint acts."""
    increment = relative_motion(state.motion.velocity_increments, axis)
    # A substep adds its increment before it moves the body, which amounts to a head start of half an increment.
    speed = relative_motion(state.motion.velocities, axis) - axis.surface_speed + 0.5 * increment
    gained = increment * time / state.h
    start = separation + relative_motion(state.motion.delta_positions, axis)
    return start + (speed + 0.5 * gained) * time, speed + gained


@kernel
def time_of_impact(state: State, contact: Contact, threshold: float) -> tuple[float, float, float]:
    """Find when a contact first closes faster than `threshold`, assuming constant acceleration.

    Return the time, the approach speed, and the distance of the impact from the contact's first point along its span.
    The time is infinite if there is no such impact in this step.
    """
    start = maximum(state.motion.sweeps[contact.a].start_time, state.motion.sweeps[contact.b].start_time)
    earliest, closing, sideways = math.inf, 0.0, 0.0
    for point in range(contact.point_count):
        axis, initial = normal_axis(contact, point), separation_of(contact, point)
        separation, speed = separation_and_speed(state, axis, initial, start)
        separation = maximum(separation, 0.0)
        squared = speed * speed - 2.0 * separation * relative_motion(state.motion.velocity_increments, axis) / state.h
        if squared > threshold * threshold and sqrt(squared) - speed > 1e-9:
            time = start + 2.0 * separation / (sqrt(squared) - speed)
            is_flat = abs(time - earliest) * sqrt(squared) < FLAT_SEPARATION
            if time < earliest:
                earliest, closing, sideways = time, sqrt(squared), contact.span * point
            if is_flat:
                sideways = 0.5 * contact.span
    return (earliest if earliest <= state.dt else math.inf), closing, sideways
