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
def apply_buoyancy(state: State, index: int, water: Field) -> None:
    """Apply the buoyancy and the drag of water to a body."""


@inline
def has_fields(state: State) -> bool:
    """Return True if the world has a force field. An unused row of the table does not count."""
    any_field = False
    for field in state.force_fields:
        any_field |= field.kind != 0
    return any_field


@inline
def quarter_turn(v: WideVec) -> WideVec:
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
    inside_xy = (maximum(x, -x) <= field.region_half_size.x) & (maximum(y, -y) <= field.region_half_size.y)
    return where(inside_xy & (maximum(offset.z, -offset.z) <= field.region_half_size.z), 1.0, 0.0)


@inline
def approximate_sine(turns: Lanes) -> Lanes:
    """Approximate the sine of an angle, given in whole turns, by two parabolas."""
    phase = turns - ((turns + ROUNDER) - ROUNDER)
    return phase * (0.5 - maximum(phase, -phase)) * 16.0


@inline
def sample_field(
    field: Field, position: WideVec, velocity: WideVec, gravity: Vec, time: float
) -> tuple[WideVec, Lanes]:
    """Return the acceleration and the drag rate (1/s) that a field gives eight points, ignoring its region."""
    zero = where(position.x > 0.0, 0.0, 0.0)
    if field.kind == DRAG:
        quadratic = length(velocity) * field.parameter if field.parameter else zero
        return like(vec(0.0, 0.0), position), quadratic + field.strength
    if field.kind == WIND:
        gust = zero
        if field.parameter:
            gust = approximate_sine(position.x * 0.17 + position.y * 0.09 - 0.35 * time % 1.0) * 0.6
            ripple = approximate_sine(position.x * 0.37 - position.y * 0.14 - 0.54 * time % 1.0) * 0.4
            gust = (gust + ripple) * field.parameter
        wind = like(field.vector, position)
        return (wind * (gust + 1.0) + quarter_turn(wind) * (gust * 0.3)) * field.strength, zero + field.strength
    if field.kind == WATER:
        submerged = where(position.y < field.vector.y, 1.0, 0.0)
        return like(gravity, position) * (submerged * -field.strength), submerged * field.parameter
    offset = position - like(field.vector, position)
    if field.kind == VORTEX:
        swirl = quarter_turn(offset)
        scale = 2.0 * field.strength * field.parameter / (dot(swirl, swirl) + field.parameter * field.parameter)
        return swirl * scale, zero
    squared = dot(offset, offset) + field.parameter * field.parameter
    divisor = sqrt(squared) if field.falloff == 0 else (squared if field.falloff == 1 else squared * sqrt(squared))
    return offset * (-field.strength / divisor if field.kind == ATTRACTOR else zero), zero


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
                inside = region_mask(field, position)
                acceleration, drag = acceleration * inside, drag * inside
            total, rate = total + acceleration, rate + drag
    return total, rate


@inline
def accelerate(state: State, index: int, acceleration: Vec, drag: float) -> None:
    """Add an acceleration and a drag rate (1/s) to a body for this step, and adjust its sweep to match."""
    h, sweep = state.h, state.motion.sweeps[index]
    state.motion.velocity_increments[index].linear += acceleration * h
    state.motion.damping_factors[index].linear /= 1.0 + h * drag
    sweep.velocity = (sweep.velocity + acceleration * (0.5 * (state.dt + h))) / (1.0 + 0.5 * state.dt * drag)


@kernel
def apply_fields(state: State) -> None:
    """Apply the force fields to the awake dynamic bodies.

    The fields are sampled once a step, at the position that each body will have half way through the step. Sampling
    there lets an orbit keep its energy. Water needs a body's shape, and so goes through `apply_buoyancy`.
    """
    motion, samples = state.motion, state.motion.field_samples
    resize(samples, 1)
    block, time = samples[0], state.settings[0].time
    for first in range(0, len(state.bodies) if has_fields(state) else 0, LANES):
        count = min(LANES, len(state.bodies) - first)
        clear(block)
        for slot in range(count):
            point, velocity = lane(samples, slot), motion.velocities[first + slot].linear
            point.position = motion.sweeps[first + slot].center + velocity * (0.5 * (state.dt - state.h))
            point.velocity = velocity
        position = block.position
        # The accelerations are stored in the block's velocities, from where each lane can be read.
        block.velocity, drag = sample_fields(state, position, block.velocity, time, False)
        for slot in range(count):
            if motion.moving[first + slot] and state.bodies[first + slot].kind == DYNAMIC:
                accelerate(state, first + slot, lane(samples, slot).velocity, drag[slot])
        for field in state.force_fields:
            if field.kind == WATER:
                inside = region_mask(field, position) if field.region else where(drag > 0.0, 1.0, 1.0)
                for slot in range(count):
                    if inside[slot] and motion.inverse_masses[first + slot].linear > 0.0:
                        apply_buoyancy(state, first + slot, field)
