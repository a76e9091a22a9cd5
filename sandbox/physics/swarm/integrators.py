"""Five ways to take positions x and velocities v on by h seconds, under the acceleration a(x, v, seconds later)."""

from collections.abc import Callable
from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Acceleration: TypeAlias = Callable[[Array, Array, float], Array]


def explicit_euler(x: Array, v: Array, a: Acceleration, h: float) -> tuple[Array, Array]:
    """First order. It moves by the old velocity, and so gains energy on every swing."""
    return x + v * h, v + a(x, v, 0) * h


def semi_implicit_euler(x: Array, v: Array, a: Acceleration, h: float) -> tuple[Array, Array]:
    """First order. It moves by the new velocity, which keeps energy within bounds."""
    v = v + a(x, v, 0) * h
    return x + v * h, v


def verlet(x: Array, v: Array, a: Acceleration, h: float) -> tuple[Array, Array]:
    """Second order, for one look at the forces: half a move, a kick, and half a move."""
    x = x + v * (h / 2)
    v = v + a(x, v, h / 2) * h
    return x + v * (h / 2), v


def velocity_verlet(x: Array, v: Array, a: Acceleration, h: float) -> tuple[Array, Array]:
    """Second order: half a kick, a move, and half a kick."""
    half_kick = a(x, v, 0) * (h / 2)
    x = x + (v + half_kick) * h
    return x, v + half_kick + a(x, v + 2 * half_kick, h) * (h / 2)


def rk4(x: Array, v: Array, a: Acceleration, h: float) -> tuple[Array, Array]:
    """Fourth order, for four looks. It slowly loses energy."""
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
