"""Soft constraints (Catto, "Soft Constraints", GDC 2011)."""

import math
from typing import NamedTuple

from sandbox.core.constants import CONTACT_CYCLES, CONTACT_DAMPING, ITERATED_CYCLES, ITERATED_DAMPING, MAX_BIAS
from sandbox.core.state.solver import ContactPoints
from sandbox.jit import Lanes, inline, maximum, minimum, where

OUT_OF_REACH = 1e9
"""m/s. As an allowed closing speed, it switches a point off."""


class Softness(NamedTuple):
    bias_rate: float  # 1/s: the speed asked for per unit of error
    compliance: float  # the share of its response that the constraint yields; 0 is rigid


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


@inline
def contact_softness(h: float, biased: bool) -> Softness:
    return softness(CONTACT_CYCLES, CONTACT_DAMPING, h, biased)


@inline
def stable_spring(stiffness: float, resistance: float, mass: float, h: float) -> tuple[float, float]:
    """An iterated spring that is firmer, or less damped, than an iterated joint would shake itself apart.

    Returns the resistance (N·s/m) to use, and the share of its stiffness that it can keep. Damping yields first.
    """
    rate, give = softness(ITERATED_CYCLES, ITERATED_DAMPING, h, True)
    least, most = maximum(stiffness / rate, 1e-12), mass / (give * h)
    return minimum(maximum(resistance, least), most), minimum(most / least, 1.0)


@inline
def allowed_closing(points: ContactPoints, gap: Lanes, rate: float, inverse_h: float, idle: float) -> Lanes:
    """How fast a point may close: enough to use up a gap in one substep, or negative, to undo an overlap."""
    ahead = gap * inverse_h + where(points.impulse > 0.0, 0.0, idle)
    return where(gap > 0.0, ahead, maximum(gap * rate, -MAX_BIAS))
