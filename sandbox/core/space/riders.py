"""The search for riders, compiled for three dimensions."""

from sandbox.core.collide import riders
from sandbox.core.space.state import State3D
from sandbox.core.space.vectors import last_acceleration
from sandbox.core.state import State
from sandbox.core.vectors import length
from sandbox.jit import Twins, inline


@inline
def spin_rate(state: State3D, body: int) -> float:
    """Return how fast a kinematic body rotates. A dynamic one is a sphere, whose spin carries nothing round."""
    return length(state.poses[body].spin) if state.inverse_masses[body].linear == 0.0 and state.moving[body] else 0.0


SWAPS = {State: State3D, riders.spin_rate: spin_rate, riders.last_acceleration: last_acceleration}
find_riders = Twins(__name__, [riders], SWAPS)(riders.find_riders)
