"""Liquids: weakly compressible particles, which push on bodies and are pushed by them in every substep.

The method is smoothed particle hydrodynamics (Monaghan, 2005), with small substeps in place of iterations (Macklin and
others, "Small Steps in Physics Simulation", 2019). Each substep measures how crowded each particle is, turns that into
a pressure, and pushes the particles apart. Start with `stages`, which has the order of the passes.

Liquids of different densities count neighbours and not their masses (Solenthaler and Pajarola, 2008), so the boundary
between them is sharp. Walls are the shapes themselves, and need no particles.
"""

from sandbox.jit import configure

configure(__name__, "liquid")
