"""The smoothing kernel, which weighs a neighbour or a wall by its distance, and the scales that follow from it.

Distances are in spacings. A neighbour's weight is Wendland's function (1 - q)⁴(1 + 4q), where q is the distance over
`REACH`. The weights are scaled so that their sum, the *crowding*, rises by 0.01 when the liquid is compressed by 1%.
"""

import math

from sandbox.core.state.dim2 import State2D
from sandbox.jit import inline, sqrt

REACH = 2.4
"""The distance within which particles are neighbours. With a reach of 2, a dam break blows up."""
PITCH = (4 / 3) ** 0.25
"""The distance between particles at rest. They then lie in a hexagonal packing, with an area of 1 for each."""
_RINGS = [math.sqrt(square) * PITCH / REACH for square in (1, 3, 4)]  # Each ring has six neighbours.
WEIGHT = 1 / sum(60 * q**2 * (1 - q) ** 3 for q in _RINGS)
"""The weight of a neighbour at no distance."""
REST = WEIGHT * sum(6 * (1 - q) ** 4 * (1 + 4 * q) for q in _RINGS)
"""The crowding of a particle at rest."""

WALL_REACH = 1.5
"""The distance within which a wall adds crowding. With a reach of 1.2, walls spit drops."""
WALL_WEIGHT = 0.33 * REST / (1 - 0.5 / WALL_REACH) ** 3
"""The weight of a wall at no distance. It falls as a cube, and half a spacing away it stands for two neighbours."""

SOUND = 1.4
"""The speed of sound, in spacings per substep. At 1.6, a hit on a wall gains energy."""
RELAXATION = 0.25
"""The fraction of a lasting strain that gives no pressure. It damps the bouncing of a deep tank."""
FADING = 1 / 24
"""The fraction by which a debt fades, and by which the mean strain follows the strain, in one substep."""
FAR = 1e15
"""The coordinate of the dummy particle and of crushed particles, in metres. Its square still fits a float32."""


@inline
def pace_of(state: State2D) -> float:
    """Return the factor by which speeds and times exceed those of a similar flow at a spacing of 5 cm.

    Flows under the same gravity are similar if their speeds grow as the square root of their size (Froude's law).
    """
    return sqrt(state.settings[0].liquid.spacing / 0.05)


@inline
def pressure_per_strain(state: State2D) -> float:
    """Return the `Flow.pressure` of a liquid of unit density at a unit of strain."""
    return SOUND * SOUND * state.settings[0].liquid.spacing / state.h
