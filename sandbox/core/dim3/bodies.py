"""The rotation of 3D bodies, and the straight sweeps along which collision detection expects them to move.

`state.rotation` holds the spin and the inverse inertia of every body within a step. A ball has the same inertia about
every axis, and nothing needs its orientation, so the substeps only sum its rotation vector. `solver.rotors` follows the
orientations of the other bodies.
"""

import numpy as np

from sandbox.core.base.vectors import dot, is_zero, length, longest_side, manhattan_length
from sandbox.core.bodies.hashing import mix, mix_vector
from sandbox.core.dim3.quaternions import (
    Rotation,
    apply_rotation,
    axes_of,
    normalized,
    product,
    rotate,
    scaled,
    tensor_of,
    transform,
)
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.records3d import Body3D
from sandbox.core.state.state import bodies_changed
from sandbox.core.state.tables import DYNAMIC, KINEMATIC
from sandbox.jit import clear, copy, inline, kernel, maximum, resize, vec, words


@inline
def inverse_inertia(state: State3D, index: int) -> float:
    """Return the inverse of a body's mean moment of inertia, or 0 if nothing can rotate the body."""
    body, inverse_mass = state.bodies[index], state.motion.inverse_masses[index].linear
    return 0.0 if body.fixed_rotation or not body.unit_inertia else inverse_mass / body.unit_inertia


@inline
def update_sweep(state: State3D, body: int) -> None:
    """Set a body's linear sweep from its displacement so far and its mean velocity over the substeps."""
    motion, sweep = state.motion, state.linear_sweeps[body]
    mean_gain = motion.velocity_increments[body].linear * (0.5 * (state.substeps + 1))
    sweep.offset = motion.delta_positions[body].linear
    sweep.velocity = motion.velocities[body].linear + mean_gain


@kernel
def update_sweeps(state: State3D) -> None:
    """Set the linear sweep of every body."""
    resize(state.linear_sweeps, len(state.bodies))
    for body in range(len(state.bodies)):
        update_sweep(state, body)


@kernel
def integrate_spins(state: State3D, reapplies: bool) -> None:
    """Apply one substep of torque and angular damping to the angular velocity of every body.

    With `reapplies`, also add the change that the constraints made in the last substep, as a warm start would.
    """
    rotation, free = state.rotation, words(state.rotation.free_spins)
    spins, increments, damping = words(rotation.spins), words(rotation.spin_increments), words(rotation.damping_factors)
    for index in range(len(spins)):
        from_constraints = spins[index] - free[index]
        free[index] = (spins[index] + increments[index]) * damping[index]
        spins[index] = free[index] + from_constraints if reapplies else free[index]


@inline
def anchor_length(state: State3D, shape: int) -> float:
    """Return the lever arm of friction on a shape: the radius of a dynamic sphere, or 0 for a non-dynamic solid."""
    return state.placements[shape].radius if state.broad_phase.proxies[shape].dynamic else 0.0


@inline
def spin_rate(state: State3D, body: int) -> float:
    """Return the angular speed of a kinematic body. Return 0 for a dynamic sphere, which cannot carry a body round."""
    is_kinematic = state.motion.inverse_masses[body].linear == 0.0 and state.motion.moving[body]
    return length(state.bodies[body].spin) if is_kinematic else 0.0


@kernel
def update_inverse_inertia(state: State3D, index: int) -> None:
    """Set a body's row of `inverse_inertias` for its orientation after its row of `turns`."""
    body, turn, row = state.bodies[index], state.rotation.turns[index], state.rotation.inverse_inertias[index]
    ratios, inverse = body.inertia_ratios, inverse_inertia(state, index)
    x, y, z = axes_of(product(turn, product(body.orientation, body.principal_axes)))
    row.diagonal, row.products = tensor_of(x, y, z, vec(inverse / ratios.x, inverse / ratios.y, inverse / ratios.z))
    row.anisotropy = longest_side(ratios) / -longest_side(-ratios) - 1.0


@inline
def load_rotation(state: State3D, index: int, inverse_mass: float) -> None:
    """Fill a body's rows in `state.rotation`, and move its sweep's centre to its centre of mass."""
    body, rotation, inverse = state.bodies[index], state.rotation, inverse_inertia(state, index)
    is_kinematic, tensor = body.kind == KINEMATIC, rotation.inverse_inertias[index]
    rotation.spins[index].angular = body.spin * (1.0 if inverse or is_kinematic else 0.0)
    rotation.spin_increments[index].angular = body.torque * (inverse * state.h)
    drag = 0.0 if is_kinematic else body.angular_drag
    rotation.damping_factors[index].angular = vec(1.0, 1.0, 1.0) / (1.0 + state.h * drag)
    clear(rotation.delta_rotations[index])
    clear(tensor)
    tensor.diagonal = vec(inverse, inverse, inverse)
    rotation.turns[index].axis, rotation.turns[index].w = vec(0.0, 0.0, 0.0), 1.0
    state.motion.sweeps[index].modified |= body.was_displaced
    if body.kind == DYNAMIC and not body.is_ball:
        state.motion.sweeps[index].center += rotate(body.local_center, body.orientation)
        if inverse:
            update_inverse_inertia(state, index)
            rotation.spin_increments[index].angular = transform(tensor, body.torque * state.h)


@inline
def commit_rotation(state: State3D, index: int) -> None:
    """Write a moving body's new orientation and spin. A kinematic body that rotates stays marked as modified.

    A dynamic body's position is that of its centre of mass on entry, and is moved back to the body's origin.
    """
    body, angle = state.bodies[index], vec(0.0, 0.0, 0.0)
    copy(body.previous_orientation, body.orientation)
    body.torque, body.was_displaced = vec(0.0, 0.0, 0.0), state.motion.sweeps[index].check_tunneling
    if body.kind == DYNAMIC:
        body.spin = state.rotation.spins[index].angular
        speed = manhattan_length(state.motion.delta_positions[index].linear) * (1.0 / state.dt)
        body.sleep_velocity = maximum(maximum(length(body.spin) * body.max_extent, speed), body.sleep_velocity)
        if state.rotation.is_rotor[index]:
            turn = normalized(product(state.rotation.turns[index], body.orientation))
            body.orientation.axis, body.orientation.w = turn
        else:
            angle = state.rotation.delta_rotations[index].angular
        if not body.is_ball:
            body.position -= rotate(body.local_center, body.orientation)
    elif body.kind == KINEMATIC and not is_zero(body.spin):
        angle, body.modified = body.spin * state.dt, True
        body.spin, body.spin_arriving = body.spin * (0.0 if body.spin_arriving else 1.0), False
        bodies_changed(state)
    if dot(angle, angle) > 0.0:
        apply_rotation(body.orientation, angle)


@inline
def stop_rotation(body: Body3D) -> None:
    """Bring the rotation of a body to rest as the body falls asleep."""
    body.spin = vec(0.0, 0.0, 0.0)
    copy(body.previous_orientation, body.orientation)


@kernel
def solid_energy(state: State3D) -> float:
    """Return the kinetic and gravitational energy of all dynamic bodies, in joules."""
    total = 0.0
    for body in state.bodies:
        if body.kind == DYNAMIC:
            axes = product(body.orientation, body.principal_axes)
            own, center = rotate(body.spin, Rotation(axes.axis, -axes.w)), rotate(body.local_center, body.orientation)
            kinetic = dot(body.velocity, body.velocity) + body.unit_inertia * dot(own, scaled(own, body.inertia_ratios))
            height = -body.gravity_scale * dot(body.position + center, state.settings[0].gravity)
            total += body.mass * (0.5 * kinetic + height)
    return total


@inline
def mix_rotation(state: State3D, digest: np.uint64, body: Body3D) -> np.uint64:
    return mix(mix_vector(mix_vector(digest, body.spin), body.orientation.axis), body.orientation.w)
