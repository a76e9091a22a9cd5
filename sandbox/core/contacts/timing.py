"""When, within the step, a contact closes, and whether that is a hit."""

import math

from sandbox.core.base.vectors import clamp, dot, manhattan_length
from sandbox.core.contacts.axes import Axis, normal_axis, relative_motion
from sandbox.core.contacts.depth import depth_of
from sandbox.core.state.state import State
from sandbox.core.state.tables import Contact
from sandbox.jit import inline, kernel, maximum, minimum, sqrt

BOUNCE_TIME = 0.05
"""s. A hit is too slow to bounce if what presses its bodies together would give that speed in this time."""
BOUNCE_SPEED = 0.5
"""m/s. The highest that this threshold gets, which is about its value on a floor on Earth."""
LEAST_BOUNCE_SPEED = 0.005
"""m/s. The lowest that it gets, where nothing presses. An island can sleep at this speed."""
SIDEWAYS_PRESSING = 0.1
"""A force that acts along a contact counts as pressing with this share of it. That spares a pile many tiny bounces."""
FLAT_GAP = 0.002
"""m. A face whose far corner is this close at an impact lands flat."""


@inline
def bounce_threshold_for(state: State, pressing: float) -> float:
    """Return the bounce threshold of a pair that is pressed together with some acceleration."""
    chosen = state.settings[0].bounce_threshold
    if chosen >= 0.0:  # A bounce that is over within a substep cannot be followed.
        return maximum(chosen, clamp(pressing * state.h, 1e-6, BOUNCE_SPEED))
    return clamp(pressing * BOUNCE_TIME, LEAST_BOUNCE_SPEED, BOUNCE_SPEED)


@inline
def min_bounce_threshold(state: State, contact: Contact) -> float:
    """Return the bounce threshold that a contact's own load gives. `bounce_threshold` is never lower."""
    mobility = state.motion.inverse_masses[contact.a].linear + state.motion.inverse_masses[contact.b].linear
    return bounce_threshold_for(state, (contact.force + contact.second_force) * mobility)


@inline
def bounce_threshold(state: State, contact: Contact) -> float:
    """Return the speed below which a hit on a contact does not bounce, and is not reported.

    Unless the world sets one, it follows what presses the pair together, so that a bouncing ball comes to rest.
    That is the contact's own load, or the forces on either body, as something may be holding the other up.
    """
    axis, a, b = (
        normal_axis(contact, 0),
        state.motion.velocity_increments[contact.a],
        state.motion.velocity_increments[contact.b],
    )
    gained = dot(axis.direction, a.linear) + axis.angular_jacobian_a * a.angular
    gained = maximum(-dot(axis.direction, b.linear) - axis.angular_jacobian_b * b.angular, gained)
    gained = maximum(SIDEWAYS_PRESSING * maximum(manhattan_length(a.linear), manhattan_length(b.linear)), gained)
    return maximum(bounce_threshold_for(state, gained / state.h), min_bounce_threshold(state, contact))


@inline
def may_hit(state: State, contact: Contact) -> bool:
    """Return whether a contact may close within this step, and fast enough for a hit. This errs on the safe side."""
    first, last = normal_axis(contact, 0), normal_axis(contact, contact.point_count - 1)
    gained = (
        minimum(relative_motion(state.motion.velocity_increments, first), 0.0) * state.substeps - first.surface_speed
    )
    closing = (
        -minimum(relative_motion(state.motion.velocities, first), relative_motion(state.motion.velocities, last))
        - gained
    )
    if closing <= 0.9 * min_bounce_threshold(state, contact):
        return False
    is_struck = (
        state.motion.sweeps[contact.a].start_time + state.motion.sweeps[contact.b].start_time > 0.0
    )  # Its gap is then out of date.
    is_near = -depth_of(contact) < 2.0 * closing * state.dt or is_struck
    return is_near and closing > 0.9 * bounce_threshold(state, contact)


@kernel
def separation_and_speed(state: State, axis: Axis, gap: float, time: float) -> tuple[float, float]:
    """A point's gap, and its rate of change, at a time within the step, if nothing intervenes."""
    boost = relative_motion(state.motion.velocity_increments, axis)
    speed = (
        relative_motion(state.motion.velocities, axis) - axis.surface_speed + 0.5 * boost
    )  # The substeps boost first and move after.
    gained = boost * time / state.h
    return gap + relative_motion(state.motion.delta_positions, axis) + (speed + 0.5 * gained) * time, speed + gained


@kernel
def first_closing(state: State, contact: Contact, threshold: float) -> tuple[float, float, float]:
    """When a contact first closes faster than `threshold`, or infinity; how fast; and how far along its span."""
    start = maximum(state.motion.sweeps[contact.a].start_time, state.motion.sweeps[contact.b].start_time)
    earliest, closing, sideways = math.inf, 0.0, 0.0
    for point in range(contact.point_count):
        axis = normal_axis(contact, point)
        gap, speed = separation_and_speed(
            state, axis, contact.second_separation if point else contact.separation, start
        )
        gap = maximum(gap, 0.0)
        squared = speed * speed - 2.0 * gap * relative_motion(state.motion.velocity_increments, axis) / state.h
        if squared > threshold * threshold and sqrt(squared) - speed > 1e-9:
            time = start + 2.0 * gap / (sqrt(squared) - speed)
            is_flat = abs(time - earliest) * sqrt(squared) < FLAT_GAP
            if time < earliest:
                earliest, closing, sideways = time, sqrt(squared), contact.span * point
            if is_flat:
                sideways = 0.5 * contact.span
    return (earliest if earliest <= state.dt else math.inf), closing, sideways
