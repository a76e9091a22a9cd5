"""The grab of `solve.grabs`, on the centre of a sphere."""

import math

from sandbox.core.base.vectors import clamp_length, length
from sandbox.core.constants import GRAB_SPIN_DRAG
from sandbox.core.dim2.solver.mouse import lend_mass, max_mouse_acceleration, mouse_compliance, wanted_velocity
from sandbox.core.dim3.quaternions import add_to, center_of, gravity_of, linear_of, put
from sandbox.core.dim3.shared import within_reach
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.tables import DYNAMIC
from sandbox.jit import kernel, push, resize


@kernel
def prepare_grabs(state: State3D) -> None:
    resize(state.hands, 0)
    for index, grab in enumerate(state.grabs):
        body, center = state.bodies[grab.body], center_of(state, grab.body)
        if body.kind != DYNAMIC:
            continue
        lend_mass(state, grab.body)
        hand, island = state.hands[push(state.hands)], state.nodes[grab.body].island
        hand.grab, hand.body, hand.impulse = index, grab.body, grab.force * state.h
        hand.start = within_reach(state, grab.body, grab.previous_target - grab.anchor) - center
        hand.travel = within_reach(state, grab.body, grab.target - grab.anchor) - center - hand.start
        hand.mass = state.islands[island].mass if island else body.mass
        weight = length(gravity_of(state) * body.gravity_scale)
        hand.acceleration = max_mouse_acceleration(length(linear_of(state.velocities[grab.body]))) + weight
        state.paths[grab.body].margin = 0.5 * hand.acceleration * state.dt * state.dt
        put(state.spin_decays[grab.body], linear_of(state.spin_decays[grab.body]) / (1.0 + state.h * GRAB_SPIN_DRAG))


@kernel
def solve_grabs(state: State3D, progress: float) -> None:
    """It is not started warm, as for a point one pass is exact."""
    h = state.h
    for hand in state.hands:
        velocity, inverse = state.velocities[hand.body], state.inverse_masses[hand.body].linear
        error = hand.start + hand.travel * progress - linear_of(state.shifts[hand.body])
        impulse = (wanted_velocity(error, h) - linear_of(velocity)) / (inverse + mouse_compliance(hand.mass, h))
        hand.impulse = clamp_length(impulse, hand.mass * hand.acceleration * h)
        add_to(velocity, hand.impulse * inverse)


@kernel
def commit_grabs(state: State3D) -> None:
    for hand in state.hands:
        state.grabs[hand.grab].force = hand.impulse / state.h
        state.bodies[hand.body].sleep_velocity = math.inf
    for grab in state.grabs:
        grab.previous_target = grab.target
