"""Letting a kinematic body or a machine run over a jointed body that cannot get out of its way.

Nothing stops a kinematic body, or a motor without a maximum force. If it pushes a body that joints or a wall hold back,
something has to give. The impulses would otherwise grow without end, and fling the body out as soon as it found a way.
So the contact gives: it is switched off until its shapes have come apart again.
"""

from sandbox.core.contacts.cache import find_cached
from sandbox.core.contacts.depth import deep_threshold
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.records3d import Contact3D
from sandbox.core.state.tables import DYNAMIC, KINEMATIC, SKIPPED
from sandbox.jit import inline, kernel, vec

MAX_ACCELERATION = 3000.0
"""The force above which a contact is crushing, in N for each kg of the joint islands of its two bodies."""
CRUSHED_DEPTH_FRACTION = 0.25
"""The depth from which a contact may be crushing, as a fraction of the depth at which an overlap counts as deep."""


@inline
def can_crush(state: State3D, contact: Contact3D) -> bool:
    """Return True if a contact is between a jointed body and a body that is kinematic, or is a jointed solid."""
    nodes, a, b = state.joint_graph.nodes, state.bodies[contact.a], state.bodies[contact.b]
    is_machine = a.kind == DYNAMIC and nodes[contact.a].is_jointed and a.fabric_id + b.fabric_id == 0
    return nodes[contact.b].is_jointed and (a.kind == KINEMATIC or is_machine)


@inline
def is_crushing(state: State3D, contact: Contact3D, impulse: float) -> bool:
    """Return True if a contact can crush, and an impulse is too large for it to give in one step."""
    islands, nodes = state.joint_graph.islands, state.joint_graph.nodes
    mass = islands[nodes[contact.a].island].mass + islands[nodes[contact.b].island].mass
    return can_crush(state, contact) and impulse > MAX_ACCELERATION * mass * state.dt


@kernel
def release_crushed_bodies(state: State3D) -> None:
    """Switch off each contact that was crushing or switched off in the last step, and that still overlaps."""
    contacts, proxies = state.narrow_phase.contacts, state.broad_phase.proxies
    for index in range(state.narrow_phase.first_awake, len(contacts) if len(state.joint_graph.islands) > 1 else 0):
        contact = contacts[index]
        if contact.separation < 0.0 and not contact.fabric_part and can_crush(state, contact):
            last = state.last_contacts[find_cached(state, contact.shape_a, contact.shape_b, False, 0)]
            depth = CRUSHED_DEPTH_FRACTION * deep_threshold(state, proxies[contact.shape_a], proxies[contact.shape_b])
            was_released = last.role == SKIPPED and last.point_count == 0
            if was_released or (-contact.separation > depth and is_crushing(state, contact, last.impulse)):
                contact.role, contact.point_count = SKIPPED, 0
                contact.force, contact.friction_force = 0.0, vec(0.0, 0.0, 0.0)
