"""The depth of a contact's overlap, and the threshold above which `deep_overlap` takes over from the substeps."""

import math

from sandbox.core.base.vectors import clamp
from sandbox.core.solver.softness import CONTACT_CYCLES, CONTACT_DAMPING
from sandbox.core.state.collision import Proxy
from sandbox.core.state.state import State
from sandbox.core.state.tables import Contact
from sandbox.jit import inline, minimum

SUBSTEPS_TO_SEPARATE = CONTACT_DAMPING / (math.pi * CONTACT_CYCLES) + 1.0
"""The number of substeps in which a soft contact's bias velocity would remove its overlap."""
DEEP_SPEED = 0.4
"""The bias velocity above which an overlap is deep, in m/s. At the default settings, that is a depth of 26 mm."""
MIN_DEEP_THRESHOLD = 0.004
"""The minimum depth of a deep overlap, however small the shapes are, in metres."""


@inline
def separation_of(contact: Contact, point: int) -> float:
    """Return the separation of a contact's point 0 or 1 at the start of the step."""
    return contact.second_separation if point else contact.separation


@inline
def depth_of(contact: Contact) -> float:
    """Return the overlap at a contact's deepest point. It is negative if the shapes are apart."""
    return -minimum(contact.separation, contact.second_separation + 1e30 * (contact.point_count != 2))


@inline
def max_deep_threshold(state: State) -> float:
    """Return the depth at which a soft contact's bias velocity reaches `DEEP_SPEED`."""
    return DEEP_SPEED * SUBSTEPS_TO_SEPARATE * state.h


@inline
def deep_threshold(state: State, a: Proxy, b: Proxy) -> float:
    """Return the depth above which an overlap is deep. A small dynamic shape lowers it to its inner radius."""
    inner_radius = minimum(a.inner_radius if a.dynamic else math.inf, b.inner_radius if b.dynamic else math.inf)
    return clamp(inner_radius, MIN_DEEP_THRESHOLD, max_deep_threshold(state))
