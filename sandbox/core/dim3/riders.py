"""The search for riders, compiled for three dimensions."""

from sandbox.core.base.vectors import length
from sandbox.core.broad_phase import carried_bodies as riders
from sandbox.core.dim3.quaternions import last_acceleration
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.state import State
from sandbox.jit import Twins, inline


@inline
def spin_rate(state: State3D, body: int) -> float:
    """Return how fast a kinematic body rotates. A dynamic one is a sphere, whose spin carries nothing round."""
    return length(state.poses[body].spin) if state.inverse_masses[body].linear == 0.0 and state.moving[body] else 0.0


SWAPS = {State: State3D, riders.spin_rate: spin_rate, riders.last_acceleration: last_acceleration}
find_carried_bodies = Twins(__name__, [riders], SWAPS)(riders.find_carried_bodies)
