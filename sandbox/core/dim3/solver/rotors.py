"""The free rotation of 3D bodies in the substeps, eight bodies at a time.

A *rotor* is a body whose orientation matters within the step: any rotating body but a ball that has no joint or grab.

While a body turns, its angular momentum stays fixed in the world, but its inertia turns with it. So its spin changes
without any torque, which is why a top precesses and a thrown book flips. Each substep turns the body by the spin that
Euler's equations give for the middle of the substep, and then derives the new spin from the unchanged momentum. That
keeps both the momentum and the energy.
"""

from typing import NamedTuple

from sandbox.core.base.vectors import dot, is_zero, length
from sandbox.core.dim3.bodies import inverse_inertia
from sandbox.core.dim3.quaternions import (
    Rotation,
    axes_of,
    cross,
    normalized,
    product,
    scaled,
    tensor_of,
    to_local,
    to_world,
)
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.rigid3d import RotorBlock
from sandbox.core.thread_pool import parallel_for
from sandbox.jit import (
    LANES,
    Lanes,
    WideVec3,
    any_lane,
    bits_of,
    gather,
    indices_where,
    inline,
    kernel,
    lane,
    maximum,
    minimum,
    push,
    resize,
    scatter,
    scatter_fields,
    sqrt,
    vec,
    where,
    words,
)

MIN_ANISOTROPY = 1e-6
"""The relative difference between a body's principal moments below which they count as equal."""
MAX_ENERGY_GAIN = 1e-6
"""The fraction by which round-off may raise a body's energy in a substep. A larger gain is taken back.

Only a body that turns by about a radian in each substep would gain more.
"""
ROTOR_GRAIN = 64
"""The minimum number of blocks that is worth handing to another thread."""


class WideInverseInertia(NamedTuple):
    """The fields of eight rows of `InverseInertia`."""

    diagonal: WideVec3
    anisotropy: Lanes
    products: WideVec3


@kernel
def prepare_rotors(state: State3D) -> None:
    """Mark the rotors, and pack them into blocks."""
    rotation, count, any_grab = state.rotation, 0, len(state.mouse_constraints) > 0
    resize(rotation.is_rotor, len(state.bodies))
    resize(rotation.rotors, 0)
    for index in range(len(state.bodies)):
        rotation.is_rotor[index] = False
        if not state.motion.moving[index]:
            continue
        body, inverse = state.bodies[index], inverse_inertia(state, index)
        is_held = any_grab or state.joint_graph.nodes[index].count > 0
        if (is_held or not body.is_ball) and (inverse or not is_zero(rotation.spins[index].angular)):
            if count % LANES == 0:
                block = rotation.rotors[push(rotation.rotors)]
                block.start_w += 1.0
                block.ratios = vec(block.start_w, block.start_w, block.start_w)
            slot = lane(rotation.rotors, count)
            slot.body, slot.inverse_mean, rotation.is_rotor[index] = index, inverse, True
            if rotation.inverse_inertias[index].anisotropy > MIN_ANISOTROPY:
                slot.start_axis, slot.start_w = product(body.orientation, body.principal_axes)
                slot.ratios, slot.anisotropy = body.inertia_ratios, rotation.inverse_inertias[index].anisotropy
                slot.start_time = state.motion.sweeps[index].start_time
            count += 1
    for block in rotation.rotors:
        turn = gather(rotation.turns, block.body)
        update_axes(block, Rotation(turn.axis, turn.w))


@inline
def update_axes(block: RotorBlock, turn: Rotation) -> None:
    """Set the principal axes of a block's bodies, which have turned by `turn` since the start of the step."""
    block.x, block.y, block.z = axes_of(product(turn, Rotation(block.start_axis, block.start_w)))


@kernel
def turn_rotors(state: State3D, first: int, end: int) -> None:
    """Turn the bodies of a range of blocks for one substep, and update their spins and their inverse inertias."""
    rotation, h = state.rotation, state.h
    for index in range(first, end):
        block = rotation.rotors[index]
        bodies, ratios, is_gyroscopic = block.body, block.ratios, any_lane(block.anisotropy > 0.0)
        is_free = (block.anisotropy > 0.0) & (block.start_time < state.dt - state.time_left + 0.5 * h)
        spin = middle = own = gather(rotation.spins, bodies).angular
        inverse_ratios = vec(1.0 / ratios.x, 1.0 / ratios.y, 1.0 / ratios.z)
        momentum = spin
        if is_gyroscopic:  # Two rounds of fixed-point iteration find the spin at the middle of the substep.
            own = middle = to_local(block, spin)
            half_step = where(is_free, 0.5 * h / maximum(length(spin) * h, 1.0), 0.0)
            for _ in range(2):
                middle = own + scaled(cross(scaled(middle, ratios), middle), inverse_ratios) * half_step
            momentum, middle = to_world(block, scaled(own, ratios)), to_world(block, middle)
            delta = gather(rotation.delta_rotations, bodies).angular + (middle - spin) * h
            scatter(rotation.delta_rotations, bodies, delta, half_step)

        half = middle * (0.5 * h)
        square = minimum(dot(half, half), 1e3)
        tangent = half * (1.0 + square * (1 / 3 + square * (2 / 15 + square * (17 / 315))))  # The series of tan(x) / x.
        turn = normalized(product(Rotation(tangent, where(square > 0.0, 1.0, 1.0)), gather(rotation.turns, bodies)))
        scatter_fields(rotation.turns, bodies, bits_of(~(square < 0.0)), turn)
        if is_gyroscopic:
            update_axes(block, turn)
            new = to_local(block, momentum)
            new = vec(new.x / ratios.x, new.y / ratios.y, new.z / ratios.z)  # A rounded reciprocal would be a bias.
            allowed = dot(own, scaled(own, ratios)) * (1.0 + MAX_ENERGY_GAIN)
            kept = sqrt(minimum(allowed / dot(new, scaled(new, ratios)), 1.0))
            free = indices_where(is_free, bodies)
            new = to_world(block, new * where(is_free, kept, 0.0))
            unconstrained = gather(rotation.free_spins, free).angular + (new - spin) * where(is_free, 1.0, 0.0)
            scatter(rotation.spins, free, new, kept)
            scatter(rotation.free_spins, free, unconstrained, kept)
            diagonal, products = tensor_of(block.x, block.y, block.z, inverse_ratios * block.inverse_mean)
            tensor = WideInverseInertia(diagonal, block.anisotropy, products)
            scatter_fields(rotation.inverse_inertias, free, bits_of(is_free), tensor)


@kernel
def sum_rotations(state: State3D) -> None:
    """Add one substep of angular velocity to the rotation vector of every body."""
    deltas, spins, h = words(state.rotation.delta_rotations), words(state.rotation.spins), state.h
    for index in range(len(deltas)):
        deltas[index] += spins[index] * h


@kernel
def integrate_rotations(state: State3D) -> None:
    """Rotate every body at its angular velocity for one substep."""
    sum_rotations(state)
    parallel_for(state, turn_rotors, 0, len(state.rotation.rotors), ROTOR_GRAIN)
