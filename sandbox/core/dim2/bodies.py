"""The rotation of 2D bodies, which is loaded at the start of a step and written back at the end, and their energy."""

import math

import numpy as np

from sandbox.core.base.vectors import dot, is_zero, manhattan_length, rotate, rotation_of
from sandbox.core.bodies.hashing import mix
from sandbox.core.bodies.motion import pivot_of
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.tables import ARRIVING, DYNAMIC, KINEMATIC, Body
from sandbox.jit import inline, kernel, maximum, vec


@inline
def load_rotation(state: State2D, index: int, inverse_mass: float) -> None:
    """Fill the angular part of a body's rows in `state.motion`, and move its sweep's centre to its centre of mass.

    The body's motion in the last step is stored too, for `reuse_manifold`. An infinite angle marks it as unknown.
    """
    motion, body, h = state.motion, state.bodies[index], state.h
    spin, inverse_inertia, damping = body.spin if motion.moving[index] else 0.0, 0.0, 1.0
    if inverse_mass > 0.0:
        if body.unit_inertia > 0.0 and not body.fixed_rotation:
            inverse_inertia = inverse_mass / body.unit_inertia
        else:
            spin = 0.0
        if body.angular_drag > 0.0:
            damping = 1.0 / (1.0 + h * body.angular_drag)
    motion.inverse_masses[index].angular = inverse_inertia
    motion.velocities[index].angular = spin
    motion.velocity_increments[index].angular = body.torque * inverse_inertia * h
    motion.damping_factors[index].angular = damping

    sweep, last = motion.sweeps[index], state.last_delta_positions[index]
    sweep.rotation = vec(1.0, 0.0)
    if not body.is_ball:
        sweep.rotation = rotation_of(body.angle)
        sweep.center += rotate(pivot_of(body), sweep.rotation)
        is_known = is_zero(body.local_center) and not (body.modified or body.island)
        last.linear = body.position - body.previous_position
        last.angular = body.angle - body.previous_angle if is_known else math.inf


@inline
def commit_rotation(state: State2D, index: int) -> None:
    """Write a moving body's new angle and angular velocity to its table, and update its sleep velocity.

    A dynamic body's position is that of its centre of mass on entry, and is moved back to the body's origin.
    """
    body, delta = state.bodies[index], state.motion.delta_positions[index]
    body.previous_angle, body.torque = body.angle, 0.0
    if body.kind == DYNAMIC:
        body.spin = state.motion.velocities[index].angular
        body.angle += delta.angular
        if not is_zero(body.local_center):
            body.position -= rotate(body.local_center, rotation_of(body.angle))
        moved = manhattan_length(delta.linear) + abs(delta.angular) * body.max_extent
        body.sleep_velocity = maximum(moved * (1.0 / state.dt), body.sleep_velocity)
    elif body.kind == KINEMATIC:
        body.angle += body.spin * state.dt
        if body.arriving == ARRIVING:
            body.spin = 0.0


@inline
def stop_rotation(body: Body) -> None:
    """Stop the rotation of a body that is falling asleep."""
    body.spin, body.previous_angle = 0.0, body.angle


@inline
def spin_rate(state: State2D, body: int) -> float:
    """Return how fast a body rotates in either direction, in rad/s."""
    return abs(state.motion.velocities[body].angular)


@inline
def mix_rotation(state: State2D, digest: np.uint64, body: Body) -> np.uint64:
    return mix(mix(digest, body.angle), body.spin)


@kernel
def body_energy(state: State2D) -> float:
    """Return the kinetic and gravitational energy of all dynamic bodies, in joules."""
    total = 0.0
    for body in state.bodies:
        if body.kind == DYNAMIC:
            center = body.position + rotate(body.local_center, rotation_of(body.angle))
            kinetic = 0.5 * (dot(body.velocity, body.velocity) + body.unit_inertia * body.spin * body.spin)
            total += body.mass * (kinetic - body.gravity_scale * dot(center, state.settings[0].gravity))
    return total
