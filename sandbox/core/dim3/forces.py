"""The forces that depend on 3D shapes: buoyancy on spheres, and the pressure of wind on cloth."""

import math

from sandbox.core.base.vectors import clamp, direction, dot, length
from sandbox.core.bodies.fields import accelerate, region_mask, sample_field
from sandbox.core.dim3.quaternions import cross
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.tables import WIND, Field
from sandbox.jit import LANES, Vec3, clear, inline, kernel, lane, resize, vec, where

AIR_DENSITY = 1.2
"""kg/m³, for the pressure of wind on cloth in 3D."""


@kernel
def float_body(state: State3D, index: int, water: Field) -> None:
    """By the cap of the sphere that is under."""
    body = state.bodies[index]
    radius = state.shapes[body.first_shape].radius
    depth = clamp(water.vector.y - body.position.y + radius, 0.0, 2.0 * radius)
    share = water.strength * math.pi * depth * depth * (radius - depth / 3.0) / body.mass
    accelerate(state, index, state.settings[0].gravity * -share, water.parameter * share)


@kernel
def find_normals(state: State3D) -> None:
    normals = state.cloth_normals
    resize(normals, len(state.bodies))
    for index in range(len(normals)):
        normals[index] = vec(0.0, 0.0, 0.0)
    for face in state.faces:
        corner = state.bodies[face.a].position
        third = cross(state.bodies[face.b].position - corner, state.bodies[face.c].position - corner) * (1.0 / 6.0)
        for body in (face.a, face.b, face.c):
            normals[body] += third


@inline
def press_on_cloth(state: State3D, index: int, air: Vec3, share: float) -> None:
    """Air that meets a sheet loses its speed along the normal. That is taken implicitly, so it cannot overshoot."""
    area, onrush = length(state.cloth_normals[index]), air - state.motion.velocities[index].linear
    normal, rate = direction(state.cloth_normals[index], area), share * AIR_DENSITY * length(onrush) * area
    rate *= state.motion.inverse_masses[index].linear
    state.motion.velocity_increments[index].linear += normal * (
        dot(normal, onrush) * state.h * rate / (1.0 + rate * state.dt)
    )


@kernel
def blow_on_cloth(state: State3D) -> None:
    """Beyond the drag that it has on every particle, wind presses along a cloth's normal."""
    block, has_normals = state.motion.field_samples[0], False
    for field in state.force_fields:
        if field.kind != WIND or not field.strength or len(state.faces) == 1:
            continue
        if not has_normals:
            find_normals(state)
        has_normals = True
        for first in range(0, len(state.bodies), LANES):
            count = min(LANES, len(state.bodies) - first)
            clear(block)
            for slot in range(count):
                lane(state.motion.field_samples, slot).position = state.bodies[first + slot].position
            pull, rate = sample_field(
                field, block.position, block.velocity, state.settings[0].gravity, state.settings[0].time
            )
            block.velocity = pull / rate
            shares = region_mask(field, block.position) if field.region else where(rate > 0.0, 1.0, 1.0)
            for slot in range(count):
                press_on_cloth(state, first + slot, lane(state.motion.field_samples, slot).velocity, shares[slot])
