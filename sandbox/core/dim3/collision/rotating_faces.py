"""Contacts between a sphere and a kinematic solid that rotates within the step.

An ordinary contact keeps one normal for the whole step, which is wrong for a paddle or the wall of a drum. So these
contacts are swept in the frame of the solid, and measured again in each substep. The 2D counterpart is
`dim2.solver.rotating_faces`.
"""

from typing import NamedTuple

from sandbox.core.base.tolerances import MAX_SPIN_ROUNDS, SPIN_ROUNDS, SWEEP_TOLERANCE
from sandbox.core.base.vectors import dot, length, rotate_about
from sandbox.core.dim3.collision.solids import CAST_TOLERANCE, signed_distance
from sandbox.core.dim3.quaternions import cross
from sandbox.core.state.dim3 import State3D
from sandbox.jit import Vec3, inline, kernel, lane, maximum, minimum, sqrt


class ContactSample(NamedTuple):
    """The contact between a sphere and a rotating solid at one time within the step."""

    time: float
    separation: float
    normal: Vec3
    surface_velocity: Vec3  # The velocity that rotation gives the solid's surface, in m/s.


@inline
def is_rotating(state: State3D, shape: int) -> bool:
    """Return True if a shape belongs to a non-dynamic body that rotates."""
    proxy = state.broad_phase.proxies[shape]
    spin = state.bodies[proxy.body].spin
    return not proxy.dynamic and dot(spin, spin) > 1e-18


@kernel
def sample_contact(state: State3D, shape: int, ball: int, delta: Vec3, time: float) -> ContactSample:
    """Measure a sphere against a rotating solid at `time`, when the sphere has moved by `delta` relative to its pivot.

    The solid stays where the step began, and the sphere is rotated backwards about the pivot instead.
    """
    body, solid, sphere = state.broad_phase.proxies[shape].body, state.placements[shape], state.placements[ball]
    spin, pivot = state.bodies[body].spin, state.bodies[body].position
    anchor = sphere.center - pivot + delta
    distance, start_normal = signed_distance(solid, rotate_about(anchor, spin * -time) - (solid.center - pivot))
    normal = rotate_about(start_normal, spin * time)
    return ContactSample(time, distance - sphere.radius, normal, cross(spin, anchor - normal * sphere.radius))


@kernel
def sweep_rotating(
    state: State3D, shape: int, ball: int, offset: Vec3, velocity: Vec3, start: float, end: float
) -> ContactSample:
    """Return the contact when a sphere first hits a rotating solid after `start`, or at `end` if there is no hit.

    At time t, the sphere has moved by `offset + velocity * t` relative to the solid's pivot.

    This is conservative advancement. Seen from the solid, the sphere's path bends by no more than its Coriolis and
    centrifugal accelerations allow. So the separation stays above a parabola, and it is safe to advance to the time
    at which the parabola reaches zero.
    """
    body = state.bodies[state.broad_phase.proxies[shape].body]
    spin, speed = length(body.spin), length(velocity)
    max_radius = length(state.placements[ball].center - body.position + offset) + speed * end
    acceleration = spin * (2.0 * speed + spin * max_radius) + 1e-9
    sample = sample_contact(state, shape, ball, offset + velocity * start, start)
    for _ in range(int(minimum(SPIN_ROUNDS * (1.0 + spin * (end - start)), MAX_SPIN_ROUNDS))):
        normal_speed = dot(sample.normal, velocity - sample.surface_velocity)
        if sample.time >= end or (sample.separation < CAST_TOLERANCE and normal_speed * state.dt < SWEEP_TOLERANCE):
            break
        separation = maximum(sample.separation, 0.0)
        root = sqrt(normal_speed * normal_speed + 2.0 * acceleration * separation)
        # These are two forms of one root of the parabola. Each is used where it avoids cancellation.
        wait = (root + normal_speed) / acceleration if normal_speed > 0.0 else 2.0 * separation / (root - normal_speed)
        time = minimum(sample.time + wait, end)
        sample = sample_contact(state, shape, ball, offset + velocity * time, time)
    return sample


@kernel
def update_rotating_faces(state: State3D) -> None:
    """Update the normal and the separation of each rotating-face contact for the coming substep.

    If the shapes are apart, the normal is taken where they will meet. If they touch, it is taken at mid-substep.
    """
    motion, time, h = state.motion, state.dt - state.time_left, state.h
    for index in state.contact_solver.rotating_lanes:
        slot = lane(state.contact_solver.sphere_blocks, index)
        if time < maximum(motion.sweeps[slot.a].start_time, motion.sweeps[slot.b].start_time):
            continue
        shape, ball = state.narrow_phase.contacts[slot.source].shape_a, state.narrow_phase.contacts[slot.source].shape_b
        delta = motion.delta_positions[slot.b].linear - motion.delta_positions[slot.a].linear
        velocity = motion.velocities[slot.b].linear - motion.velocities[slot.a].linear
        _, separation, normal, surface_velocity = sample_contact(state, shape, ball, delta, time)
        if not is_rotating(state, shape):  # One of the two bodies is carried, so the normal rotates all the same.
            solid, sphere = state.placements[shape], state.placements[ball]
            distance, normal = signed_distance(solid, sphere.center - solid.center + delta)
            separation, surface_velocity = distance - sphere.radius, surface_velocity * 0.0
        elif separation > SWEEP_TOLERANCE:
            sample = sweep_rotating(state, shape, ball, delta - velocity * time, velocity, time, time + h)
            normal, surface_velocity = sample.normal, sample.surface_velocity
            separation = sample.separation - dot(normal, velocity - surface_velocity) * (sample.time - time)
        else:
            angle = state.bodies[slot.a].spin * (0.5 * h)
            normal, surface_velocity = rotate_about(normal, angle), surface_velocity + cross(angle, velocity)
        slot.normal, slot.surface_velocity, slot.point.separation = normal, surface_velocity, separation
        slot.point.base_separation = separation - dot(normal, delta - surface_velocity * time)
        slot.friction_impulse -= normal * dot(slot.friction_impulse, normal)
