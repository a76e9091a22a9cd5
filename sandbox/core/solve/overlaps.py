"""Pushing deep overlap apart by moving the bodies, which leaves them no speed.

A soft contact undoes overlap with a speed that the relax pass takes back. In a group of bodies one pass takes back
only a part, and in a wedge the bodies keep many times that speed. So overlap that is deep, and that no load explains,
is hidden from the substeps. It is undone here afterwards, as Box2D version 2 does. Bodies that were made inside each
other have such overlap.
"""

from sandbox.core.collide.riders import is_rider
from sandbox.core.constants import (
    CROWDED_CONTACTS,
    MOST_BIAS,
    MOST_SEPARATIONS,
    PUSH_OUT_SPEED,
    SEPARATION_PASSES,
    SEPARATION_SPEED,
)
from sandbox.core.contact_rows import Axis, normal_axis, relative
from sandbox.core.motion import center_of
from sandbox.core.records import CROWDED, Contact
from sandbox.core.solve.joints.passes import project
from sandbox.core.solve.joints.records import System
from sandbox.core.solve.records import Correction
from sandbox.core.solve.softness import contact_softness
from sandbox.core.state import State
from sandbox.core.vectors import direction, dot, length
from sandbox.jit import Vec, Vec3, clear, inline, kernel, like, maximum, minimum, push, resize, vec

SCATTER = (0.8191725134, 0.6710436067, 0.5497004779)
"""The steps of a low-discrepancy sequence: the inverse powers of the root of x⁴ = x + 1."""


@inline
def depth_of(contact: Contact) -> float:
    return -(minimum(contact.gap, contact.second_gap) if contact.points == 2 else contact.gap)


@inline
def is_between_shapes(contact: Contact) -> bool:
    """Return whether a contact pushes two bodies. One on a link has three, and is left to the substeps."""
    return contact.points > 0 and contact.strand <= 0


@inline
def unexplained_depth(state: State, contact: Contact) -> float:
    """Return how much deeper a contact began the step than its load has pressed it, if that is deep; or else 0."""
    rate, give = contact_softness(state.h, True)
    mobility = state.inverse_masses[contact.a].linear + state.inverse_masses[contact.b].linear
    bias = give * mobility * (contact.force + contact.second_force) * state.h
    excess = depth_of(contact) - bias / rate
    return excess if excess * rate > PUSH_OUT_SPEED and bias < 0.5 * MOST_BIAS else 0.0


@kernel
def add_overlap(state: State, index: int) -> None:
    """List a deep contact and hide its depth, unless its bodies already have many.

    Bodies that are made on one spot all touch each other, and solving so many contacts would take seconds.
    """
    if len(state.corrections) == 0:
        resize(state.corrections, len(state.bodies))
        for correction in state.corrections:
            clear(correction)
    contact, count = state.contacts[index], 0
    a, b = state.corrections[contact.a], state.corrections[contact.b]
    if state.proxies[contact.shape_a].dynamic and state.proxies[contact.shape_b].dynamic:
        count = max(a.deep_contacts, b.deep_contacts)
    if count < MOST_SEPARATIONS:
        a.deep_contacts, b.deep_contacts = a.deep_contacts + 1, b.deep_contacts + 1
        overlap = state.overlaps[push(state.overlaps)]
        overlap.contact, overlap.hidden = index, unexplained_depth(state, contact)
        contact.gap, contact.second_gap = contact.gap + overlap.hidden, contact.second_gap + overlap.hidden
    if count >= CROWDED_CONTACTS:
        contact.strand, contact.force, contact.second_force, contact.friction_force = CROWDED, 0.0, 0.0, 0.0


@kernel
def find_overlaps(state: State) -> None:
    """List the deep contacts in `state.overlaps`. Those of riders are computed again in each substep, and are left."""
    resize(state.overlaps, 0)
    resize(state.corrections, 0)
    shallow = PUSH_OUT_SPEED / contact_softness(state.h, True).rate
    for index in range(state.first_live, len(state.contacts)):
        contact = state.contacts[index]
        if depth_of(contact) > shallow and is_between_shapes(contact):
            rides = is_rider(state, state.proxies[contact.shape_a]) or is_rider(state, state.proxies[contact.shape_b])
            if not rides and unexplained_depth(state, contact) > 0.0:
                add_overlap(state, index)


@inline
def scatter_of(body: int) -> Vec3:
    """Return a place for a body among others on the same spot, from a sequence that fills a cube evenly."""
    return vec(body * SCATTER[0] % 1.0, body * SCATTER[1] % 1.0, body * SCATTER[2] % 1.0)


@kernel
def add_separation(state: State, contact: Contact, excess: float) -> None:
    """Ask that a contact's points open by up to `excess`, and in any case do not close into overlap."""
    offset = center_of(state, contact.b) - center_of(state, contact.a)
    is_same_spot = excess > 0.0 and dot(offset, offset) < 1e-12 and state.proxies[contact.shape_a].dynamic
    for point in range(1 if is_same_spot else contact.points):
        axis, separation = normal_axis(contact, point), state.separations[push(state.separations)]
        gap = (contact.second_gap if point else contact.gap) + relative(state.shifts, axis)
        opening = minimum(excess - depth_of(contact) - gap, minimum(excess, SEPARATION_SPEED * state.dt))
        separation.opening = 2.0 * opening if opening > 0.0 else minimum(-gap, 0.0)
        separation.a, separation.b = contact.a, contact.b
        separation.direction, separation.lever_a, separation.lever_b = axis.direction, axis.lever_a, axis.lever_b
        if is_same_spot:  # With one normal for all, they would form a column.
            apart = like(scatter_of(contact.b) - scatter_of(contact.a), offset)
            apart = direction(apart, length(apart))
            separation.direction, separation.lever_a, separation.lever_b = vec(apart.x, apart.y), apart.z, apart.z


@inline
def moved_along(correction: Correction, axis: Axis, lever: float) -> float:
    return dot(axis.direction, correction.linear) + lever * correction.angular


@kernel
def solve_separations(state: State) -> None:
    for row in state.separations:
        axis = Axis(row.a, row.b, row.direction, row.lever_a, row.lever_b, 0.0)
        a, b = state.corrections[row.a], state.corrections[row.b]
        missing = row.opening - moved_along(b, axis, row.lever_b) + moved_along(a, axis, row.lever_a)
        response = (a.inverse_mass + b.inverse_mass) * dot(row.direction, row.direction)
        response += a.inverse_inertia * row.lever_a**2 + b.inverse_inertia * row.lever_b**2
        impulse = missing / maximum(response, 1e-30)
        if row.opening > 0.0:  # It yields by half, so that rows that cannot all be met agree on a middle.
            impulse = 0.5 * (impulse - row.impulse)
        impulse = maximum(impulse, -row.impulse)
        row.impulse += impulse
        a.linear -= row.direction * (impulse * a.inverse_mass)
        a.angular -= row.lever_a * impulse * a.inverse_inertia
        b.linear += row.direction * (impulse * b.inverse_mass)
        b.angular += row.lever_b * impulse * b.inverse_inertia


@inline
def allowed_share(state: State, body: int, linear: Vec, angular: float) -> float:
    """Return the share of a move that keeps every point of a body within what it may be moved in one step."""
    most = 2.0 * SEPARATION_SPEED * state.dt
    return most / maximum(length(linear) + abs(angular) * state.bodies[body].extent, most)


@kernel
def follow_joints(state: State, system: System) -> None:
    """Replace the moves of a system's bodies by the nearest ones that its joints allow.

    The moves take the place of velocities in a direct solve, whose impulses are then forgotten.
    """
    members, corrections, is_moved = state.members, state.corrections, False
    for index in range(system.first_member, system.end_member):
        member = members[index]
        member.velocity, member.spin = corrections[member.body].linear, corrections[member.body].angular
        is_moved |= corrections[member.body].inverse_mass > 0.0
    if not is_moved:
        return
    project(state, system)
    for index in range(system.first_block, system.end_block):
        block = state.blocks[index]
        block.first.impulse -= block.unknown.x
        block.second.impulse -= block.unknown.y
    share = 1.0
    for index in range(system.first_member, system.end_member):
        share = minimum(allowed_share(state, members[index].body, members[index].velocity, members[index].spin), share)
    for index in range(system.first_member, system.end_member):
        correction = corrections[members[index].body]
        correction.linear, correction.angular = members[index].velocity * share, members[index].spin * share


@kernel
def separate_overlaps(state: State) -> None:
    """Move the bodies of deep contacts apart, without pushing them into their other neighbours."""
    corrections, place = state.corrections, 0
    if len(state.overlaps) == 0:
        return
    for overlap in state.overlaps:
        contact = state.contacts[overlap.contact]
        contact.gap, contact.second_gap = contact.gap - overlap.hidden, contact.second_gap - overlap.hidden
        for body in (contact.a, contact.b):
            corrections[body].inverse_mass = state.inverse_masses[body].linear
            corrections[body].inverse_inertia = state.inverse_masses[body].angular
    resize(state.separations, 0)
    for index in range(state.first_live, len(state.contacts)):
        contact, is_deep = state.contacts[index], place < len(state.overlaps) and state.overlaps[place].contact == index
        is_moved = corrections[contact.a].inverse_mass + corrections[contact.b].inverse_mass > 0.0
        if is_deep or (is_moved and is_between_shapes(contact) and contact.strand != CROWDED):
            add_separation(state, contact, state.overlaps[place].hidden if is_deep else 0.0)
        place += is_deep
    for _ in range(SEPARATION_PASSES):
        solve_separations(state)
        for system in state.systems:
            follow_joints(state, system)
    for body, correction in enumerate(corrections):
        if dot(correction.linear, correction.linear) + abs(correction.angular) > 0.0:
            share = allowed_share(state, body, correction.linear, correction.angular)
            state.shifts[body].linear += correction.linear * share
            state.shifts[body].angular += correction.angular * share
            state.paths[body].guarded = True
