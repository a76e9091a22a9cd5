"""The pressure of wind on 3D cloth."""

from sandbox.core.base.vectors import direction, dot, length
from sandbox.core.bodies.fields import region_mask, sample_field
from sandbox.core.dim3.quaternions import cross
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.tables import WIND
from sandbox.jit import LANES, Vec3, clear, inline, kernel, lane, resize, vec, where

AIR_DENSITY = 1.2
"""The density of air, in kg/m³. It sets the pressure of wind on cloth."""


@kernel
def update_cloth_normals(state: State3D) -> None:
    """Fill `state.cloth_normals`. Each triangle adds its normal, times a third of its area, to each of its corners."""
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
def apply_air_pressure(state: State3D, index: int, air_velocity: Vec3, strength: float) -> None:
    """Push a particle of cloth along its normal, with the momentum that the air loses in that direction.

    The force is integrated implicitly, so that it cannot make the particle overtake the air.
    """
    motion, area = state.motion, length(state.cloth_normals[index])
    normal = direction(state.cloth_normals[index], area)
    airflow = air_velocity - motion.velocities[index].linear
    rate = strength * AIR_DENSITY * length(airflow) * area * motion.inverse_masses[index].linear
    increment = dot(normal, airflow) * state.h * rate / (1.0 + rate * state.dt)
    motion.velocity_increments[index].linear += normal * increment


@kernel
def apply_wind_to_cloth(state: State3D) -> None:
    """Apply the pressure of each wind to all cloth. This is in addition to the drag that wind has on every body."""
    samples, settings = state.motion.field_samples, state.settings[0]
    block, has_normals = samples[0], False
    for field in state.force_fields:
        if field.kind != WIND or not field.strength or len(state.faces) == 1:
            continue
        if not has_normals:
            update_cloth_normals(state)
        has_normals = True
        for first in range(0, len(state.bodies), LANES):
            count = min(LANES, len(state.bodies) - first)
            clear(block)
            for slot in range(count):
                lane(samples, slot).position = state.bodies[first + slot].position
            acceleration, drag = sample_field(field, block.position, block.velocity, settings.gravity, settings.time)
            block.velocity = acceleration / drag  # The wind's pull and its drag balance at the velocity of the air.
            inside = region_mask(field, block.position) if field.region else where(drag > 0.0, 1.0, 1.0)
            for slot in range(count):
                apply_air_pressure(state, first + slot, lane(samples, slot).velocity, inside[slot])
