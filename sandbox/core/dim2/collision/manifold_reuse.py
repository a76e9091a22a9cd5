"""Carrying over the contact of two faces that have barely moved, instead of clipping them again."""

from sandbox.core.base.tolerances import GHOST_TOLERANCE
from sandbox.core.base.vectors import cross, dot
from sandbox.core.state.collision import Pair
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.tables import IN_BLOCK, Contact
from sandbox.jit import copy, inline

REUSE_STEPS = 8
"""Two faces at rest are clipped again after this many steps."""
REUSE_TURN, REUSE_SLIP = 2e-4, 2e-4
"""They are at rest if in a step they turn by fewer radians, and slip by less of the length that they share."""


@inline
def steps_so_far(state: State2D) -> int:
    return int(state.settings[0].time / state.dt + 0.5)


@inline
def reuse_manifold(state: State2D, pair: Pair, last: Contact, steps: int) -> bool:
    """Its gaps follow the last step's shifts, as they do within a step. The pairs take turns to be measured afresh."""
    if last.point_count != 2 or abs(last.span) < GHOST_TOLERANCE or (steps + (pair.a >> 4)) % REUSE_STEPS == 0:
        return False
    a, b = state.last_delta_positions[last.a], state.last_delta_positions[last.b]
    slip = cross(last.normal, b.linear - a.linear)
    if not (abs(slip) < REUSE_SLIP * abs(last.span) and abs(a.angular) + abs(b.angular) < REUSE_TURN):
        return False
    turning = cross(last.anchor_b, last.normal) * b.angular - cross(last.anchor_a, last.normal) * a.angular
    opening = dot(last.normal, b.linear - a.linear) + turning
    contact, pair.contact = state.narrow_phase.contacts[pair.contact_slot], pair.contact_slot
    copy(contact, last)
    contact.separation += opening
    contact.second_separation += opening - last.span * (b.angular - a.angular)
    contact.impulse, contact.role = 0.0, IN_BLOCK
    return True
