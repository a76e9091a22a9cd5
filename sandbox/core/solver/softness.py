"""Soft constraints, which remove their error as a damped spring would (Catto, "Soft Constraints", GDC 2011).

Frequencies are given in cycles per substep, so more substeps make a constraint stiffer, and it stays stable.
"""

import math
from typing import NamedTuple

from sandbox.core.base.vectors import clamp
from sandbox.core.state.solver import ContactPoints
from sandbox.jit import Lanes, inline, maximum, minimum, where

OUT_OF_REACH = 1e9
"""An allowed closing speed so large that it switches a contact point off, in m/s."""
CONTACT_CYCLES = 100 / 480
"""The frequency of a contact, in cycles per substep. It is 100 Hz at the default settings. At 0.25, stacks ring."""
CONTACT_DAMPING = 20.0
"""The damping ratio of a contact. It is high, so that overlapping bodies ease apart and never spring apart."""
MAX_BIAS = 3.0
"""The maximum bias velocity of a soft contact, in m/s. It also limits the force of a contact that is being crushed."""
JOINT_CORRECTION = 0.5
"""The fraction of its error that a directly solved joint or a tether removes in one substep."""
JOINT_CORRECTION_SPEED = 20.0
"""The maximum speed at which a joint's error is corrected, in m/s. A far-off body is pulled back, and not flung."""
ITERATED_CYCLES = 0.25
"""The frequency of an iterated joint, in cycles per substep."""
ITERATED_DAMPING = 2.0
"""The damping ratio of an iterated joint."""


class Softness(NamedTuple):
    """The coefficients of a soft constraint."""

    bias_rate: float  # The bias velocity per unit of error, in 1/s.
    compliance: float  # The fraction by which the inverse effective mass is raised. A rigid constraint has 0.


@inline
def softness(cycles: float, damping_ratio: float, h: float, biased: bool) -> Softness:
    """Return the coefficients that make a constraint a damped spring with `cycles` oscillations in `h` seconds.

    The spring is integrated implicitly, so it is stable at any stiffness. Without `biased`, the constraint is rigid and
    ignores its error. The relax pass uses that to take back the speed that correcting the error has added.
    """
    if not biased:
        return Softness(0.0, 0.0)
    angle = 2.0 * math.pi * cycles
    resistance = 2.0 * damping_ratio + angle
    return Softness(angle / (h * resistance), 1.0 / (angle * resistance))


@inline
def contact_softness(h: float, biased: bool) -> Softness:
    return softness(CONTACT_CYCLES, CONTACT_DAMPING, h, biased)


@inline
def stable_spring(stiffness: float, resistance: float, mass: float, h: float) -> tuple[float, float]:
    """Limit an iterated spring, which would be unstable if it were stiffer or less damped than an iterated joint.

    `resistance` is the damping plus `h` times the stiffness, in N·s/m. Return the resistance to use, and the fraction
    of the stiffness to keep. The damping is adjusted first, and the stiffness only if that is not enough.
    """
    rate, compliance = softness(ITERATED_CYCLES, ITERATED_DAMPING, h, True)
    min_resistance, max_resistance = maximum(stiffness / rate, 1e-12), mass / (compliance * h)
    return clamp(resistance, min_resistance, max_resistance), minimum(max_resistance / min_resistance, 1.0)


@inline
def allowed_closing_speed(
    points: ContactPoints, separation: Lanes, rate: float, inverse_h: float, biased: bool
) -> Lanes:
    """Return the speed at which contact points may close. It is negative where an overlap must be pushed apart.

    A point that is still apart may use up its separation in one substep, which makes it a speculative contact. The
    relax pass skips such a point if it has no impulse yet, so as not to brake it early.
    """
    speculative = separation * inverse_h
    if biased:
        return where(separation > 0.0, speculative, maximum(separation * rate, -MAX_BIAS))
    return where(separation > 0.0, speculative + where(points.impulse > 0.0, 0.0, OUT_OF_REACH), 0.0)
