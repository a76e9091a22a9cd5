"""Soft constraints (Catto, "Soft Constraints", GDC 2011)."""

import math
from typing import NamedTuple

from sandbox.core.state.solver import ContactPoints
from sandbox.jit import Lanes, inline, maximum, minimum, where

OUT_OF_REACH = 1e9
"""m/s. As an allowed closing speed, it switches a point off."""
CONTACT_CYCLES = 100 / 480
"""Contact frequency times the substep: 100 Hz at the defaults. At 0.25 stacks ring."""
CONTACT_DAMPING = 20.0
"""Damping ratio. Heavy, so that overlap oozes out and never springs out."""
MAX_BIAS = 3.0
"""m/s. The most that a soft contact asks for, its load included. That limits the force with which it is crushed."""
JOINT_CORRECTION = 0.5
"""The share of its error that a directly solved joint or a tether removes in one substep."""
JOINT_CORRECTION_SPEED = 20.0
"""m/s. The cap on that, so that a body moved far from its joint is pulled back and not flung."""
ITERATED_CYCLES = 0.25
"""Frequency times the substep for joints that are iterated."""
ITERATED_DAMPING = 2.0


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
