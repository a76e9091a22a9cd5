"""Packing contacts into blocks of eight, and unpacking the result.

Lanes that are left over hold contact 0, between body 0 and itself, which does nothing.
"""

from typing import Any

from sandbox.core.constants import SCRAMBLE_ABOVE
from sandbox.core.solve.colouring import add_edge, assign_slots
from sandbox.core.solve.contacts import along_normal, gather_motions
from sandbox.core.solve.records import ContactBlock, ContactPoints, FaceBlock
from sandbox.core.state import State
from sandbox.core.vectors import cross, dot
from sandbox.jit import LANES, Lanes, clear, gather, inline, kernel, lane, push, resize, where


@inline
def response(block: ContactBlock, lever_a: Lanes, lever_b: Lanes) -> Lanes:
    """The speed that a unit impulse causes, given the products of the levers it acts and is measured at."""
    linear = block.inverse_mass_a + block.inverse_mass_b
    return where(linear > 0.0, linear + block.inverse_inertia_a * lever_a + block.inverse_inertia_b * lever_b, 1.0)


@inline
def weigh_points(block: ContactBlock, points: ContactPoints) -> None:
    points.response = response(block, points.lever_a * points.lever_a, points.lever_b * points.lever_b)


@kernel
def weigh_block(state: State, block: ContactBlock) -> None:
    """Work out all that depends on the bodies' masses."""
    a, b = gather(state.inverse_masses, block.a), gather(state.inverse_masses, block.b)
    block.inverse_mass_a, block.inverse_inertia_a = a.linear, a.angular
    block.inverse_mass_b, block.inverse_inertia_b = b.linear, b.angular
    weigh_points(block, block.first)
    lever_a, lever_b = block.friction_lever_a, block.friction_lever_b
    block.friction_mass = 1.0 / response(block, lever_a * lever_a, lever_b * lever_b)


@kernel
def weigh_face(state: State, face: FaceBlock) -> None:
    block, first, second = face.shared, face.shared.first, face.second
    weigh_block(state, block)
    weigh_points(block, second)
    face.coupling = response(block, first.lever_a * second.lever_a, first.lever_b * second.lever_b)


@inline
def start_gap(state: State, block: ContactBlock, points: ContactPoints, gap: Lanes) -> None:
    points.first_gap = points.gap = gap
    if state.any_struck:
        points.gap += along_normal(block, points, gather_motions(state.shifts, block))


@inline
def load_block(state: State, block: ContactBlock, contact: Any, h: float) -> None:
    block.a, block.b = contact.a, contact.b
    block.normal = contact.normal
    block.first.lever_a = cross(contact.arm_a, contact.normal)
    block.first.lever_b = cross(contact.arm_b, contact.normal)
    start_gap(state, block, block.first, contact.gap)
    block.first.impulse = contact.force * h
    block.friction = contact.friction
    block.friction_lever_a = dot(contact.arm_a, contact.normal)
    block.friction_lever_b = dot(contact.arm_b, contact.normal)
    block.friction_impulse = contact.friction_force * h
    block.belt = contact.belt
    block.total = contact.impulse


@kernel
def colour_points(state: State) -> int:
    """Colour the contacts of one point, and set aside those of two."""
    resize(state.edges, len(state.contacts))  # At once, to spare many small growths.
    resize(state.edges, 0)
    resize(state.found, 0)
    for index in range(state.first_live, len(state.contacts)):
        contact = state.contacts[index]
        if contact.strand:
            continue
        if contact.points == 1:
            add_edge(state, contact.a, contact.b, index)
        elif contact.points:
            state.found[push(state.found)] = index
    return assign_slots(state, len(state.edges) > SCRAMBLE_ABOVE)


@kernel
def colour_faces(state: State) -> int:
    resize(state.edges, 0)
    for index in state.found:
        add_edge(state, state.contacts[index].a, state.contacts[index].b, index)
    return assign_slots(state, len(state.edges) > SCRAMBLE_ABOVE)


@inline
def holds_member(state: State, block: ContactBlock) -> bool:
    """Whether a block touches a body whose inertia the joint solver may change."""
    found = False
    for slot in range(LANES):
        found |= (state.nodes[block.a[slot]].member | state.nodes[block.b[slot]].member) != 0
    return found


@kernel
def prepare_contacts(state: State) -> None:
    h, any_members = state.h, len(state.members) > 1
    resize(state.jointed_blocks, 0)

    resize(state.point_blocks, colour_points(state))
    for slot in range(LANES * len(state.point_blocks)):
        lane(state.point_blocks, slot).source = 0
    for edge in state.edges:
        lane(state.point_blocks, edge.slot).source = edge.source
    for index, block in enumerate(state.point_blocks):
        load_block(state, block, gather(state.contacts, block.source), h)
        weigh_block(state, block)
        if any_members and holds_member(state, block):
            state.jointed_blocks[push(state.jointed_blocks)] = index

    resize(state.face_blocks, colour_faces(state))
    for slot in range(LANES * len(state.face_blocks)):
        lane(state.face_blocks, slot).shared.source = 0
    for edge in state.edges:
        lane(state.face_blocks, edge.slot).shared.source = edge.source
    for index, face in enumerate(state.face_blocks):
        contact = gather(state.contacts, face.shared.source)
        load_block(state, face.shared, contact, h)
        face.second.lever_a = face.shared.first.lever_a - contact.span
        face.second.lever_b = face.shared.first.lever_b - contact.span
        start_gap(state, face.shared, face.second, contact.second_gap)
        face.second.impulse = contact.second_force * h
        weigh_face(state, face)
        if any_members and holds_member(state, face.shared):
            state.jointed_blocks[push(state.jointed_blocks)] = ~index


@kernel
def reweigh_jointed_contacts(state: State) -> None:
    """Follow the inertia that tension adds; contacts and joints must agree on it, or torques do not balance."""
    for index in state.jointed_blocks:
        if index >= 0:
            weigh_block(state, state.point_blocks[index])
        else:
            weigh_face(state, state.face_blocks[~index])


@inline
def store_lane(state: State, block: ContactBlock, slot: int, second_impulse: float, rate: float, count: int) -> int:
    contact = state.contacts[block.source[slot]]
    contact.force = block.first.impulse[slot] * rate
    contact.second_force = second_impulse * rate
    contact.friction_force = block.friction_impulse[slot] * rate
    contact.impulse = block.total[slot]
    # Written for every lane and kept by counting it, as a branch would be a coin toss.
    state.doubtful[count] = block.source[slot]
    is_steady = contact.touching & (contact.force + contact.second_force > 0.0) & (not contact.compound)
    return count + ((block.source[slot] != 0) & (not is_steady))


@kernel
def store_contacts(state: State) -> None:
    """Unpack the impulses, and list in `state.doubtful` the contacts whose touch may be news."""
    rate, count = 1.0 / state.h, 0
    resize(state.doubtful, len(state.contacts))
    for block in state.point_blocks:
        for slot in range(LANES):
            count = store_lane(state, block, slot, 0.0, rate, count)
    for face in state.face_blocks:
        for slot in range(LANES):
            count = store_lane(state, face.shared, slot, face.second.impulse[slot], rate, count)
    resize(state.doubtful, count)
    clear(state.contacts[0])
