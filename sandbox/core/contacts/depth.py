"""How deep a contact overlaps, and when that is too deep for the substeps to undo."""

import math

from sandbox.core.base.vectors import clamp
from sandbox.core.solver.softness import CONTACT_CYCLES, CONTACT_DAMPING
from sandbox.core.state.collision import Proxy
from sandbox.core.state.state import State
from sandbox.core.state.tables import Contact
from sandbox.jit import inline, minimum

SUBSTEPS_TO_PART = CONTACT_DAMPING / (math.pi * CONTACT_CYCLES) + 1.0
"""A soft contact asks for the speed that would undo its overlap in this many substeps."""
DEEP_SPEED = 0.4
"""m/s. Overlap is deep once a soft contact would push out faster than this, which is 26 mm at the defaults."""
LEAST_DEEP = 0.004
"""m. Overlap also counts as deep once it passes a small shape's core, but never below this."""


@inline
def depth_of(contact: Contact) -> float:
    return -minimum(contact.separation, contact.second_separation + 1e30 * (contact.point_count != 2))


@inline
def max_deep_threshold(state: State) -> float:
    """Return the depth at which a soft contact reaches `DEEP_SPEED`."""
    return DEEP_SPEED * SUBSTEPS_TO_PART * state.h


@inline
def deep_threshold(state: State, a: Proxy, b: Proxy) -> float:
    """Return the depth from which an overlap of two shapes is deep. A small dynamic shape lowers it to its core."""
    core = minimum(a.inner_radius if a.dynamic else math.inf, b.inner_radius if b.dynamic else math.inf)
    return clamp(core, LEAST_DEEP, max_deep_threshold(state))
