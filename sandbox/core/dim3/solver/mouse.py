"""The grab of `solve.grabs`, on the centre of a sphere."""

import math

from sandbox.core.base.vectors import clamp_length, length
from sandbox.core.joints.mouse import (
    GRAB_SPIN_DRAG,
    lend_mass,
    max_mouse_acceleration,
    mouse_compliance,
    wanted_velocity,
    within_reach,
)
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.tables import DYNAMIC
from sandbox.jit import kernel, push, resize


@kernel
def prepare_grabs(state: State3D) -> None:
    resize(state.mouse_constraints, 0)
    for index, grab in enumerate(state.grabs):
        body, center = state.bodies[grab.body], state.bodies[grab.body].position
        if body.kind != DYNAMIC:
            continue
        lend_mass(state, grab.body)
        hand, island = (
            state.mouse_constraints[push(state.mouse_constraints)],
            state.joint_graph.nodes[grab.body].island,
        )
        hand.grab, hand.body, hand.impulse = index, grab.body, grab.force * state.h
        hand.start = within_reach(state, grab.body, grab.previous_target - grab.anchor) - center
        hand.travel = within_reach(state, grab.body, grab.target - grab.anchor) - center - hand.start
        hand.mass = state.joint_graph.islands[island].mass if island else body.mass
        weight = length(state.settings[0].gravity * body.gravity_scale)
        hand.acceleration = max_mouse_acceleration(length(state.motion.velocities[grab.body].linear)) + weight
        state.motion.sweeps[grab.body].margin = 0.5 * hand.acceleration * state.dt * state.dt
        state.rotation.damping_factors[grab.body].angular = state.rotation.damping_factors[grab.body].angular / (
            1.0 + state.h * GRAB_SPIN_DRAG
        )


@kernel
def solve_grabs(state: State3D, progress: float) -> None:
    """It is not started warm, as for a point one pass is exact."""
    h = state.h
    for hand in state.mouse_constraints:
        velocity, inverse = state.motion.velocities[hand.body], state.motion.inverse_masses[hand.body].linear
        error = hand.start + hand.travel * progress - state.motion.delta_positions[hand.body].linear
        impulse = (wanted_velocity(error, h) - velocity.linear) / (inverse + mouse_compliance(hand.mass, h))
        hand.impulse = clamp_length(impulse, hand.mass * hand.acceleration * h)
        velocity.linear += hand.impulse * inverse


@kernel
def commit_grabs(state: State3D) -> None:
    for hand in state.mouse_constraints:
        state.grabs[hand.grab].force = hand.impulse / state.h
        state.bodies[hand.body].sleep_velocity = math.inf
    for grab in state.grabs:
        grab.previous_target = grab.target
