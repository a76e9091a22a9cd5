"""Force fields: wind, drag, attractors, vortices and water.

`sample_fields` evaluates the fields at eight points at a time, for bodies and swarms alike. A field gives an
acceleration and a drag rate. The two are kept apart so that drag can be integrated implicitly, which is stable at any
rate.
"""

from sandbox.core.base.vectors import dot, length, perpendicular
from sandbox.core.state.state import State
from sandbox.core.state.tables import ATTRACTOR, BOX_REGION, DRAG, DYNAMIC, VORTEX, WATER, WIND, Field
from sandbox.jit import (
    LANES,
    Lanes,
    Vec,
    WideVec,
    clear,
    hook,
    inline,
    is_3d,
    kernel,
    lane,
    like,
    maximum,
    resize,
    sqrt,
    vec,
    where,
)

ROUNDER = 12582912.0
"""The number 1.5 * 2^23. Adding it to a float32 and subtracting it again rounds that float to a whole number."""


@hook
def float_body(state: State, index: int, water: Field) -> None:
    """Apply the buoyancy and the drag of water to a body."""


@inline
def round_about(v: WideVec) -> WideVec:
    """Rotate a vector a quarter turn counter-clockwise. In 3D, rotate its horizontal part, as seen from above."""
    return like(vec(v.z, v.x * 0.0, -v.x), v) if is_3d(v) else like(perpendicular(v), v)


@inline
def region_mask(field: Field, position: WideVec) -> Lanes:
    """Return 1 for each position that is inside a field's region, and 0 for each that is outside."""
    offset = position - like(field.region_center, position)
    if field.region != BOX_REGION:
        return where(dot(offset, offset) <= field.region_half_size.x * field.region_half_size.x, 1.0, 0.0)
    x = offset.x * field.rotation.x + offset.y * field.rotation.y
    y = offset.y * field.rotation.x - offset.x * field.rotation.y
    flat = (maximum(x, -x) <= field.region_half_size.x) & (maximum(y, -y) <= field.region_half_size.y)
    return where(flat & (maximum(offset.z, -offset.z) <= field.region_half_size.z), 1.0, 0.0)


@inline
def wave(turns: Lanes) -> Lanes:
    """Approximate the sine of an angle, given in whole turns, by two parabolas."""
    part = turns - ((turns + ROUNDER) - ROUNDER)
    return part * (0.5 - maximum(part, -part)) * 16.0


@inline
def sample_field(
    field: Field, position: WideVec, velocity: WideVec, gravity: Vec, time: float
) -> tuple[WideVec, Lanes]:
    """Return the acceleration and the drag rate (1/s) that a field gives eight points, ignoring its region."""
    none = where(position.x > 0.0, 0.0, 0.0)
    if field.kind == DRAG:
        quadratic = length(velocity) * field.parameter if field.parameter else none
        return like(vec(0.0, 0.0), position), quadratic + field.strength
    if field.kind == WIND:
        gust = none
        if field.parameter:
            gust = wave(position.x * 0.17 + position.y * 0.09 - 0.35 * time % 1.0) * 0.6
            gust = (gust + wave(position.x * 0.37 - position.y * 0.14 - 0.54 * time % 1.0) * 0.4) * field.parameter
        wind = like(field.vector, position)
        return (wind * (gust + 1.0) + round_about(wind) * (gust * 0.3)) * field.strength, none + field.strength
    if field.kind == WATER:
        under = where(position.y < field.vector.y, 1.0, 0.0)
        return like(gravity, position) * (under * -field.strength), under * field.parameter
    offset = position - like(field.vector, position)
    if field.kind == VORTEX:
        swirl = round_about(offset)
        return swirl * (
            2.0 * field.strength * field.parameter / (dot(swirl, swirl) + field.parameter * field.parameter)
        ), none
    squared = dot(offset, offset) + field.parameter * field.parameter
    spread = sqrt(squared) if field.falloff == 0 else (squared if field.falloff == 1 else squared * sqrt(squared))
    return offset * (-field.strength / spread if field.kind == ATTRACTOR else none), none


@inline
def sample_fields(
    state: State, position: WideVec, velocity: WideVec, time: float, with_water: bool
) -> tuple[WideVec, Lanes]:
    """Return the sum of the accelerations, and of the drag rates, that the built-in fields give eight points."""
    rate = where(position.x > 0.0, 0.0, 0.0)
    total = like(vec(0.0, 0.0), position)
    for field in state.force_fields:
        if field.kind and field.kind <= (WATER if with_water else VORTEX):
            acceleration, drag = sample_field(field, position, velocity, state.settings[0].gravity, time)
            if field.region:
                share = region_mask(field, position)
                acceleration, drag = acceleration * share, drag * share
            total, rate = total + acceleration, rate + drag
    return total, rate


@inline
def accelerate(state: State, index: int, acceleration: Vec, drag: float) -> None:
    """Add an acceleration and a drag rate (1/s) to a body for this step, and adjust its sweep to match."""
    h, path = state.h, state.motion.sweeps[index]
    state.motion.velocity_increments[index].linear += acceleration * h
    state.motion.damping_factors[index].linear /= 1.0 + h * drag
    path.velocity = (path.velocity + acceleration * (0.5 * (state.dt + h))) / (1.0 + 0.5 * state.dt * drag)


@kernel
def apply_fields(state: State) -> None:
    """Apply the force fields to the awake dynamic bodies.

    The fields are sampled once a step, at the position that each body will have half way through the step. Sampling
    there lets an orbit keep its energy. Water needs a body's shape, and so goes through `float_body`.
    """
    any_field = False
    for field in state.force_fields:
        any_field |= field.kind != 0
    resize(state.motion.field_samples, 1)
    block, time, count = state.motion.field_samples[0], state.settings[0].time, len(state.bodies) if any_field else 0
    for first in range(0, count, LANES):
        clear(block)
        for slot in range(min(LANES, count - first)):
            point, velocity = lane(state.motion.field_samples, slot), state.motion.velocities[first + slot].linear
            point.position = state.motion.sweeps[first + slot].center + velocity * (0.5 * (state.dt - state.h))
            point.velocity = velocity
        position = block.position
        block.velocity, drag = sample_fields(state, position, block.velocity, time, False)
        for slot in range(min(LANES, count - first)):
            if state.motion.moving[first + slot] and state.bodies[first + slot].kind == DYNAMIC:
                accelerate(state, first + slot, lane(state.motion.field_samples, slot).velocity, drag[slot])
        for field in state.force_fields:
            if field.kind == WATER:
                share = region_mask(field, position) if field.region else where(drag > 0.0, 1.0, 1.0)
                for slot in range(min(LANES, count - first)):
                    if share[slot] and state.motion.inverse_masses[first + slot].linear > 0.0:
                        float_body(state, first + slot, field)
