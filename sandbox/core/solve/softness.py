"""Soft constraints (Catto, "Soft Constraints", GDC 2011)."""

import math
from typing import NamedTuple

from sandbox.jit import inline


class Softness(NamedTuple):
    rate: float  # 1/s: the speed asked for per unit of error
    give: float  # the share of its response that the constraint yields; 0 is rigid


@inline
def softness(cycles: float, damping_ratio: float, h: float, biased: bool) -> Softness:
    """Coefficients that make a constraint a damped spring, of `cycles` oscillations in a substep of `h` seconds.

    The spring is integrated implicitly, so it is stable at any stiffness. Without `biased` the
    constraint is rigid and ignores its error: that is the relax pass, which takes back the speed
    that correcting the error added.
    """
    if not biased:
        return Softness(0.0, 0.0)
    turn = 2.0 * math.pi * cycles
    resistance = 2.0 * damping_ratio + turn
    return Softness(turn / (h * resistance), 1.0 / (turn * resistance))
