"""What `core.motion` leaves to do in 3D: gravity along z, the turning of bodies, and the air and water."""

import math

from sandbox.core.base.vectors import clamp, direction, dot, length
from sandbox.core.constants import AIR_DENSITY
from sandbox.core.dim3.quaternions import add_to, center_of, cross, gravity_of, linear_of, position_of, put, turn
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.tables import DYNAMIC, KINEMATIC, Field
from sandbox.jit import Vec3, clear, copy, inline, kernel, maximum, resize, vec, words


@inline
def inverse_inertia(state: State3D, body: int) -> float:
    pose = state.poses[body]
    return (
        0.0 if pose.fixed_rotation or not pose.unit_inertia else state.inverse_masses[body].linear / pose.unit_inertia
    )


@kernel
def start_poses(state: State3D) -> None:
    count, h = len(state.bodies), state.h
    for rows in (state.spins, state.turns, state.spin_boosts, state.spin_decays):
        resize(rows, count)
    resize(state.places, count)
    for index, body in enumerate(state.bodies):
        pose, place, agility = state.poses[index], state.places[index], inverse_inertia(state, index)
        place.coarse = position_of(body)
        place.fine = position_of(body) - place.coarse
        if state.inverse_masses[index].linear > 0.0:
            state.boosts[index].angular += gravity_of(state).z * body.gravity_scale * h
        put(state.spins[index], pose.spin * (1.0 if agility else 0.0))
        put(state.spin_boosts[index], pose.torque * (agility * h))
        put(state.spin_decays[index], vec(1.0, 1.0, 1.0) / (1.0 + h * pose.angular_drag))
        clear(state.turns[index])


@inline
def update_sweep(state: State3D, body: int) -> None:
    course = state.courses[body]
    course.offset = linear_of(state.shifts[body])
    course.velocity = linear_of(state.velocities[body]) + linear_of(state.boosts[body]) * (0.5 * (state.substeps + 1))


@kernel
def update_sweeps(state: State3D) -> None:
    resize(state.courses, len(state.bodies))
    for body in range(len(state.bodies)):
        update_sweep(state, body)


@kernel
def integrate_spins(state: State3D) -> None:
    spins, boosts, decays = words(state.spins), words(state.spin_boosts), words(state.spin_decays)
    for index in range(len(spins)):
        spins[index] = (spins[index] + boosts[index]) * decays[index]


@kernel
def integrate_turns(state: State3D) -> None:
    turns, spins, h = words(state.turns), words(state.spins), state.h
    for index in range(len(turns)):
        turns[index] += spins[index] * h


@kernel
def commit_poses(state: State3D) -> None:
    """Before `commit_bodies`, while the bodies still have their old velocities."""
    for index, body in enumerate(state.bodies):
        pose, angle = state.poses[index], vec(0.0, 0.0, 0.0)
        copy(pose.previous, pose.orientation)
        if body.kind == KINEMATIC:
            angle = pose.spin * state.dt
        elif body.kind == DYNAMIC:
            angle, pose.spin = linear_of(state.turns[index]), linear_of(state.spins[index])
            pose.torque, pose.acceleration_z = vec(0.0, 0.0, 0.0), 0.0
            if state.moving[index]:
                pose.acceleration_z = (state.velocities[index].angular - body.spin) / state.dt
                body.sleep_velocity = maximum(
                    length(pose.spin) * state.shapes[body.first_shape].radius, body.sleep_velocity
                )
        if dot(angle, angle) > 0.0:
            turn(pose.orientation, angle)


@kernel
def keep_turning(state: State3D) -> None:
    """After it. A kinematic body that only turns has to count as moving."""
    for index, body in enumerate(state.bodies):
        pose = state.poses[index]
        if body.kind == KINEMATIC and dot(pose.spin, pose.spin) > 0.0:
            body.modified, state.sorted = True, False
            pose.spin, pose.arriving = pose.spin * (0.0 if pose.arriving else 1.0), False


@inline
def accelerate(state: State3D, index: int, acceleration: Vec3, drag: float) -> None:
    add_to(state.boosts[index], acceleration * state.h)
    put(state.decays[index], linear_of(state.decays[index]) / (1.0 + state.h * drag))


@kernel
def float_body(state: State3D, index: int, water: Field) -> None:
    """By the cap of the sphere that is under."""
    body = state.bodies[index]
    radius = state.shapes[body.first_shape].radius
    depth = clamp(water.vector.y - body.position.y + radius, 0.0, 2.0 * radius)
    share = water.strength * math.pi * depth * depth * (radius - depth / 3.0) / body.mass
    accelerate(state, index, gravity_of(state) * -share, water.parameter * share)


@kernel
def find_normals(state: State3D) -> None:
    normals = state.normals
    resize(normals, len(state.bodies))
    for index in range(len(normals)):
        normals[index] = vec(0.0, 0.0, 0.0)
    for face in state.faces:
        corner = center_of(state, face.a)
        third = cross(center_of(state, face.b) - corner, center_of(state, face.c) - corner) * (1.0 / 6.0)
        for body in (face.a, face.b, face.c):
            normals[body] += third


@inline
def press_on_cloth(state: State3D, index: int, air: Vec3, share: float) -> None:
    """Air that meets a sheet loses its speed along the normal. That is taken implicitly, so it cannot overshoot."""
    area, onrush = length(state.normals[index]), air - linear_of(state.velocities[index])
    normal, rate = direction(state.normals[index], area), share * AIR_DENSITY * length(onrush) * area
    rate *= state.inverse_masses[index].linear
    add_to(state.boosts[index], normal * (dot(normal, onrush) * state.h * rate / (1.0 + rate * state.dt)))
