"""The rotation of 3D bodies, and the straight sweeps along which collision detection expects them to move.

A sphere has the same inertia about every axis. So its inertia is a single number, it has no gyroscopic torque, and
the solver never needs its orientation. The substeps only sum a rotation vector, which is applied once in each step.
"""

import numpy as np

from sandbox.core.base.vectors import dot, is_zero, length, manhattan_length
from sandbox.core.bodies.hashing import mix, mix_vector
from sandbox.core.dim3.quaternions import apply_rotation
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.records3d import Body3D
from sandbox.core.state.state import bodies_changed
from sandbox.core.state.tables import DYNAMIC, KINEMATIC
from sandbox.jit import clear, copy, inline, kernel, maximum, resize, vec, words


@inline
def inverse_inertia(state: State3D, index: int) -> float:
    """Return the inverse inertia of a sphere about any axis, or 0 if nothing can rotate the sphere."""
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
def integrate_spins(state: State3D) -> None:
    """Apply one substep of torque and angular damping to the angular velocity of every body."""
    rotation = state.rotation
    spins, increments, damping = words(rotation.spins), words(rotation.spin_increments), words(rotation.damping_factors)
    for index in range(len(spins)):
        spins[index] = (spins[index] + increments[index]) * damping[index]


@kernel
def integrate_rotations(state: State3D) -> None:
    """Add one substep of angular velocity to the rotation vector of every body."""
    deltas, spins, h = words(state.rotation.delta_rotations), words(state.rotation.spins), state.h
    for index in range(len(deltas)):
        deltas[index] += spins[index] * h


@inline
def anchor_length(state: State3D, shape: int) -> float:
    """Return the lever arm of friction on a shape: the radius of a dynamic sphere, or 0 for a non-dynamic solid."""
    return state.placements[shape].radius if state.broad_phase.proxies[shape].dynamic else 0.0


@inline
def spin_rate(state: State3D, body: int) -> float:
    """Return the angular speed of a kinematic body. Return 0 for a dynamic sphere, which cannot carry a body round."""
    is_kinematic = state.motion.inverse_masses[body].linear == 0.0 and state.motion.moving[body]
    return length(state.bodies[body].spin) if is_kinematic else 0.0


@inline
def load_rotation(state: State3D, index: int, inverse_mass: float) -> None:
    """Fill a body's rows in `state.rotation`. The spin there is zero if the solver cannot rotate the body."""
    body, rotation, inverse = state.bodies[index], state.rotation, inverse_inertia(state, index)
    rotation.spins[index].angular = body.spin * (1.0 if inverse else 0.0)
    rotation.spin_increments[index].angular = body.torque * (inverse * state.h)
    rotation.damping_factors[index].angular = vec(1.0, 1.0, 1.0) / (1.0 + state.h * body.angular_drag)
    clear(rotation.delta_rotations[index])


@inline
def commit_rotation(state: State3D, index: int) -> None:
    """Write a moving body's new orientation and spin. A kinematic body that rotates stays marked as modified."""
    body, angle = state.bodies[index], vec(0.0, 0.0, 0.0)
    copy(body.previous_orientation, body.orientation)
    body.torque = vec(0.0, 0.0, 0.0)
    if body.kind == DYNAMIC:
        angle, body.spin = state.rotation.delta_rotations[index].angular, state.rotation.spins[index].angular
        speed = manhattan_length(state.motion.delta_positions[index].linear) * (1.0 / state.dt)
        speed = maximum(length(body.spin) * state.shapes[body.first_shape].radius, speed)
        body.sleep_velocity = maximum(speed, body.sleep_velocity)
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


@inline
def mix_rotation(state: State3D, digest: np.uint64, body: Body3D) -> np.uint64:
    return mix(mix_vector(mix_vector(digest, body.spin), body.orientation.axis), body.orientation.w)
