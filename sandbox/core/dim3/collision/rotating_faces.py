"""A sphere against a kinematic solid that turns within the step. Compare `solve.swivels`."""

from typing import NamedTuple

from sandbox.core.base.tolerances import MAX_SPIN_ROUNDS, SPIN_ROUNDS, SWEEP_TOLERANCE
from sandbox.core.base.vectors import dot, length, rotate_about
from sandbox.core.dim3.collision.solids import ARRIVED, height_over
from sandbox.core.dim3.quaternions import cross
from sandbox.core.state.dim3 import State3D
from sandbox.jit import Vec3, inline, kernel, lane, maximum, minimum, sqrt


class Sighting(NamedTuple):
    time: float
    separation: float
    normal: Vec3
    surface_velocity: Vec3  # m/s of the solid's surface, from its turning


@inline
def is_turning(state: State3D, shape: int) -> bool:
    spin = state.bodies[state.broad_phase.proxies[shape].body].spin
    return not state.broad_phase.proxies[shape].dynamic and dot(spin, spin) > 1e-18


@kernel
def sight(state: State3D, shape: int, ball: int, moved: Vec3, time: float) -> Sighting:
    """How the two lie at a time, by which the ball has moved so far against the solid's body."""
    body, solid, sphere = state.broad_phase.proxies[shape].body, state.placements[shape], state.placements[ball]
    spin, pivot = state.bodies[body].spin, state.bodies[body].position
    arm = sphere.center - pivot + moved
    height, up = height_over(solid, rotate_about(arm, spin * -time) - (solid.center - pivot))
    normal = rotate_about(up, spin * time)
    return Sighting(time, height - sphere.radius, normal, cross(spin, arm - normal * sphere.radius))


@kernel
def sweep_turning(
    state: State3D, shape: int, ball: int, shift: Vec3, velocity: Vec3, start: float, end: float
) -> Sighting:
    """Where a ball that has moved by `shift` + `velocity` x time first closes on the solid, or else how it ends.

    Seen from the solid, the ball's path bends by no more than its Coriolis and centrifugal accelerations allow.
    So the gap stays above a parabola, and the time at which that reaches zero is never too late.
    """
    body = state.broad_phase.proxies[shape].body
    spin, speed = length(state.bodies[body].spin), length(velocity)
    farthest = length(state.placements[ball].center - state.bodies[body].position + shift) + speed * end
    bend = spin * (2.0 * speed + spin * farthest) + 1e-9
    seen = sight(state, shape, ball, shift + velocity * start, start)
    for _ in range(int(minimum(SPIN_ROUNDS * (1.0 + spin * (end - start)), MAX_SPIN_ROUNDS))):
        parting = dot(seen.normal, velocity - seen.surface_velocity)
        if seen.time >= end or (seen.separation < ARRIVED and parting * state.dt < SWEEP_TOLERANCE):
            break
        gap = maximum(seen.separation, 0.0)
        root = sqrt(parting * parting + 2.0 * bend * gap)
        time = minimum(seen.time + ((root + parting) / bend if parting > 0.0 else 2.0 * gap / (root - parting)), end)
        seen = sight(state, shape, ball, shift + velocity * time, time)
    return seen


@kernel
def update_rotating_faces(state: State3D) -> None:
    """Aim each lane for the coming substep: at where the two will meet, or if they touch, as in its middle."""
    time, h = state.dt - state.time_left, state.h
    for number in state.contact_solver.rotating_lanes:
        slot = lane(state.contact_solver.sphere_blocks, number)
        if time < maximum(state.motion.sweeps[slot.a].start_time, state.motion.sweeps[slot.b].start_time):
            continue
        shape, ball = state.narrow_phase.contacts[slot.source].shape_a, state.narrow_phase.contacts[slot.source].shape_b
        moved = state.motion.delta_positions[slot.b].linear - state.motion.delta_positions[slot.a].linear
        velocity = state.motion.velocities[slot.b].linear - state.motion.velocities[slot.a].linear
        _, gap, normal, carry = sight(state, shape, ball, moved, time)
        if not is_turning(state, shape):  # One of the two is a rider, so their normal turns although no solid does.
            solid, sphere = state.placements[shape], state.placements[ball]
            gap, normal = height_over(solid, sphere.center - solid.center + moved)
            gap, carry = gap - sphere.radius, carry * 0.0
        elif gap > SWEEP_TOLERANCE:
            when, gap, normal, carry = sweep_turning(
                state, shape, ball, moved - velocity * time, velocity, time, time + h
            )
            gap -= dot(normal, velocity - carry) * (when - time)
        else:
            angle = state.bodies[slot.a].spin * (0.5 * h)
            normal, carry = rotate_about(normal, angle), carry + cross(angle, velocity)
        slot.normal, slot.surface_velocity = normal, carry
        slot.point.separation, slot.point.base_separation = gap, gap - dot(normal, moved - carry * time)
        slot.friction_impulse -= normal * dot(slot.friction_impulse, normal)
