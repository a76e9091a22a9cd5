"""Reusing the last step's manifold for two faces that have barely moved, which saves clipping them again.

This serves the polygons that `wide_contacts` does not collide in lanes.
"""

from sandbox.core.base.tolerances import GHOST_TOLERANCE
from sandbox.core.base.vectors import cross, dot
from sandbox.core.state.collision import Pair
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.tables import IN_BLOCK, Contact
from sandbox.jit import copy, inline

REUSE_STEPS = 8
"""The number of steps after which two faces at rest are clipped again, so that errors cannot build up."""
MAX_REUSE_ANGLE = 2e-4
"""The maximum angle by which two faces at rest rotate in a step, both added together, in rad."""
MAX_REUSE_SLIP = 2e-4
"""The maximum distance that two faces at rest slip in a step, as a fraction of the length along which they touch."""


@inline
def steps_so_far(state: State2D) -> int:
    return int(state.settings[0].time / state.dt + 0.5)


@inline
def reuse_manifold(state: State2D, pair: Pair, last: Contact, steps: int) -> bool:
    """Copy a pair's contact from the last step and return True, if its two faces are at rest on each other.

    The separations are updated from the bodies' motion in the last step, as the solver updates them within a step.
    The pairs take turns at being clipped again, which spreads that work over the steps.
    """
    if last.point_count != 2 or abs(last.span) < GHOST_TOLERANCE or (steps + (pair.a >> 4)) % REUSE_STEPS == 0:
        return False
    a, b = state.last_delta_positions[last.a], state.last_delta_positions[last.b]
    slip = cross(last.normal, b.linear - a.linear)
    if not (abs(slip) < MAX_REUSE_SLIP * abs(last.span) and abs(a.angular) + abs(b.angular) < MAX_REUSE_ANGLE):
        return False
    angular_opening = cross(last.anchor_b, last.normal) * b.angular - cross(last.anchor_a, last.normal) * a.angular
    opening = dot(last.normal, b.linear - a.linear) + angular_opening
    contact, pair.contact = state.narrow_phase.contacts[pair.contact_slot], pair.contact_slot
    copy(contact, last)
    contact.separation += opening
    contact.second_separation += opening - last.span * (b.angular - a.angular)
    contact.impulse, contact.role = 0.0, IN_BLOCK
    return True
