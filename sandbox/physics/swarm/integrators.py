"""The five integrators of a swarm.

Each advances positions `x` and velocities `v` by `h` seconds, and returns the new positions and velocities. The
function `a(x, v, t)` gives the accelerations at `t` seconds into the substep.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Acceleration: TypeAlias = Callable[[Array, Array, float], Array]


def explicit_euler(x: Array, v: Array, a: Acceleration, h: float) -> tuple[Array, Array]:
    """Take a first-order step that moves by the old velocity. An oscillation gains energy in every cycle."""
    return x + v * h, v + a(x, v, 0) * h


def semi_implicit_euler(x: Array, v: Array, a: Acceleration, h: float) -> tuple[Array, Array]:
    """Take a first-order step that moves by the new velocity, which keeps the energy bounded."""
    v = v + a(x, v, 0) * h
    return x + v * h, v


def verlet(x: Array, v: Array, a: Acceleration, h: float) -> tuple[Array, Array]:
    """Take a second-order step with one force evaluation: move halfway, update the velocity, and move the rest."""
    x = x + v * (h / 2)
    v = v + a(x, v, h / 2) * h
    return x + v * (h / 2), v


def velocity_verlet(x: Array, v: Array, a: Acceleration, h: float) -> tuple[Array, Array]:
    """Take a second-order step: update the velocity by half, move, and update the velocity by the other half."""
    half_kick = a(x, v, 0) * (h / 2)
    x = x + (v + half_kick) * h
    return x, v + half_kick + a(x, v + 2 * half_kick, h) * (h / 2)


def rk4(x: Array, v: Array, a: Acceleration, h: float) -> tuple[Array, Array]:
    """Take a fourth-order Runge-Kutta step, with four force evaluations. An oscillation slowly loses energy."""
    a1 = a(x, v, 0)
    v2 = v + a1 * (h / 2)
    a2 = a(x + v * (h / 2), v2, h / 2)
    v3 = v + a2 * (h / 2)
    a3 = a(x + v2 * (h / 2), v3, h / 2)
    v4 = v + a3 * h
    a4 = a(x + v3 * h, v4, h)
    return x + (v + 2 * (v2 + v3) + v4) * (h / 6), v + (a1 + 2 * (a2 + a3) + a4) * (h / 6)


INTEGRATORS = {
    "semi_implicit_euler": semi_implicit_euler,
    "explicit_euler": explicit_euler,
    "verlet": verlet,
    "velocity_verlet": velocity_verlet,
    "rk4": rk4,
}
"""The integrators by public name. A swarm stores an index into this table, so the order must stay."""
