"""Resolving deep overlap by correcting positions, which gives the bodies no velocity.

A soft contact removes overlap with a bias velocity that the relax pass takes back. In a group of bodies, one pass takes
back only a part, and in a wedge the bodies keep many times that velocity. Bodies that were created inside each other
would fly apart.

So `find_overlaps` hides from the substeps any overlap that is deep and that no load explains. After the substeps,
`separate_overlaps` removes that overlap by moving the bodies, as the position solver of Box2D version 2 does.
"""

from sandbox.core.base.vectors import direction, dot, length
from sandbox.core.broad_phase.carried_bodies import is_carried
from sandbox.core.contacts.axes import normal_axis, relative_motion
from sandbox.core.contacts.depth import deep_threshold, depth_of
from sandbox.core.joints.passes import project
from sandbox.core.solver.softness import MAX_BIAS, contact_softness
from sandbox.core.state.joints import JointSystem
from sandbox.core.state.state import State
from sandbox.core.state.tables import SKIPPED, Contact
from sandbox.jit import Vec, Vec3, clear, inline, kernel, like, maximum, minimum, push, resize, vec

SCATTER = (0.8191725134, 0.6710436067, 0.5497004779)
"""The steps of a low-discrepancy sequence: the inverse powers of the root of x⁴ = x + 1."""
SEPARATION_SPEED = 3.0
"""The maximum speed at which position correction moves any point of a body, in m/s."""
SEPARATION_COMPLIANCE = 0.1
"""The compliance of position correction. It lets contacts that cannot all be opened reach a compromise."""
SEPARATION_PASSES, SEPARATION_ROUNDS = 6, 4
"""The number of passes over the rows in a round, and the maximum number of rounds. Joints follow after each round."""
SEPARATION_BUDGET = 8000
"""The maximum product of rows and rounds. The first round is always taken."""
CROWDED_CONTACTS, MAX_SEPARATIONS = 6, 30
"""The maximum numbers of deep contacts of a body in a crowd that the substeps, and position correction, solve."""


@inline
def is_between_shapes(contact: Contact) -> bool:
    """Return whether a contact pushes two bodies. A contact on a link pushes three, and is left to the substeps."""
    return contact.point_count > 0 and contact.fabric_part == 0


@inline
def unexplained_depth(state: State, contact: Contact) -> float:
    """Return how much deeper a contact is than its load explains, or 0 if that excess does not count as deep."""
    rate, give = contact_softness(state.h, True)
    mobility = state.motion.inverse_masses[contact.a].linear + state.motion.inverse_masses[contact.b].linear
    bias = give * mobility * (contact.force + contact.second_force) * state.h
    excess = depth_of(contact) - bias / rate
    deep = deep_threshold(state, state.broad_phase.proxies[contact.shape_a], state.broad_phase.proxies[contact.shape_b])
    return excess if excess > deep and bias < 0.5 * MAX_BIAS else 0.0


@kernel
def add_overlap(state: State, index: int) -> None:
    """List a deep contact and hide its excess depth, unless one of its bodies already has too many deep contacts.

    Bodies that are created on one spot all touch each other, and solving so many contacts would take seconds.
    """
    if len(state.deep_overlap.corrections) == 0:
        resize(state.deep_overlap.corrections, len(state.bodies))
        for correction in state.deep_overlap.corrections:
            clear(correction)
    contact, count = state.narrow_phase.contacts[index], 0
    a, b = state.deep_overlap.corrections[contact.a], state.deep_overlap.corrections[contact.b]
    if state.broad_phase.proxies[contact.shape_a].dynamic and state.broad_phase.proxies[contact.shape_b].dynamic:
        count = max(a.deep_contacts, b.deep_contacts)
    if count < MAX_SEPARATIONS:
        a.deep_contacts, b.deep_contacts = a.deep_contacts + 1, b.deep_contacts + 1
        overlap = state.deep_overlap.overlaps[push(state.deep_overlap.overlaps)]
        overlap.contact, overlap.hidden = index, unexplained_depth(state, contact)
        contact.separation, contact.second_separation = (
            contact.separation + overlap.hidden,
            contact.second_separation + overlap.hidden,
        )
    if count >= CROWDED_CONTACTS:
        contact.role, contact.force, contact.second_force = SKIPPED, 0.0, 0.0
        contact.friction_force *= 0.0


@kernel
def find_overlaps(state: State) -> None:
    """List the deep contacts in `state.deep_overlap.overlaps`, and hide their excess depth from the substeps.

    The contacts of carried bodies are left out, because each substep recomputes them.
    """
    resize(state.deep_overlap.overlaps, 0)
    resize(state.deep_overlap.corrections, 0)
    for number in range(1, len(state.broad_phase.pairs) if state.narrow_phase.any_deep else 0):
        index = state.broad_phase.pairs[number].contact
        if state.broad_phase.pairs[number].deep and is_between_shapes(state.narrow_phase.contacts[index]):
            contact = state.narrow_phase.contacts[index]
            rides = is_carried(state, state.broad_phase.proxies[contact.shape_a]) or is_carried(
                state, state.broad_phase.proxies[contact.shape_b]
            )
            if not rides and unexplained_depth(state, contact) > 0.0:
                add_overlap(state, index)


@inline
def scatter_of(body: int) -> Vec3:
    """Return a point of the unit cube for a body. The points of successive bodies fill the cube evenly."""
    return vec(body * SCATTER[0] % 1.0, body * SCATTER[1] % 1.0, body * SCATTER[2] % 1.0)


@kernel
def add_separation(state: State, contact: Contact, excess: float) -> None:
    """Add a row that opens a contact's deepest point by up to `excess`, or at least keeps it from sinking further in.

    In 2D only jointed bodies are rotated, as rotating the others would topple a stack. Bodies that lie almost on one
    spot separate along the line between their centres. Their normals may all be equal, which would line them up.
    """
    point = int(contact.point_count == 2 and contact.second_separation < contact.separation)
    axis, row = normal_axis(contact, point), state.deep_overlap.rows[push(state.deep_overlap.rows)]
    gap = relative_motion(state.motion.delta_positions, axis) - depth_of(contact)
    opening = minimum(excess - depth_of(contact) - gap, excess) * (1.0 + SEPARATION_COMPLIANCE)
    row.a, row.b, row.opening = contact.a, contact.b, opening if opening > 0.0 else minimum(-gap, 0.0)
    a, b = state.broad_phase.proxies[contact.shape_a], state.broad_phase.proxies[contact.shape_b]
    offset = state.motion.sweeps[contact.b].center - state.motion.sweeps[contact.a].center
    row.direction = axis.direction
    row.angular_jacobian_a, row.angular_jacobian_b = (
        axis.angular_jacobian_a * a.constrained,
        axis.angular_jacobian_b * b.constrained,
    )
    is_crowded = (
        max(
            state.deep_overlap.corrections[contact.a].deep_contacts,
            state.deep_overlap.corrections[contact.b].deep_contacts,
        )
        > CROWDED_CONTACTS
    )
    is_same_spot = dot(offset, offset) < 1e-12
    if (
        excess > 0.0
        and a.dynamic
        and b.dynamic
        and (is_same_spot or (is_crowded and length(offset) < depth_of(contact)))
    ):
        apart = like(scatter_of(contact.b) - scatter_of(contact.a), offset) if is_same_spot else offset
        apart = direction(apart, length(apart))
        row.direction, row.angular_jacobian_a, row.angular_jacobian_b = apart, 0.0, 0.0


@kernel
def solve_separations(state: State) -> None:
    """Solve the rows by sequential impulses, which here change displacements rather than velocities."""
    for _ in range(SEPARATION_PASSES):
        for row in state.deep_overlap.rows:
            a, b = state.deep_overlap.corrections[row.a], state.deep_overlap.corrections[row.b]
            opened = (
                dot(row.direction, b.linear - a.linear)
                + row.angular_jacobian_b * b.angular
                - row.angular_jacobian_a * a.angular
            )
            response = (a.inverse_mass + b.inverse_mass) * dot(row.direction, row.direction)
            response += a.inverse_inertia * row.angular_jacobian_a**2 + b.inverse_inertia * row.angular_jacobian_b**2
            give = SEPARATION_COMPLIANCE if row.opening > 0.0 else 0.0
            impulse = ((row.opening - opened) / maximum(response, 1e-30) - give * row.impulse) / (1.0 + give)
            impulse = maximum(impulse, -row.impulse)
            row.impulse += impulse
            a.linear -= row.direction * (impulse * a.inverse_mass)
            a.angular -= row.angular_jacobian_a * impulse * a.inverse_inertia
            b.linear += row.direction * (impulse * b.inverse_mass)
            b.angular += row.angular_jacobian_b * impulse * b.inverse_inertia


@inline
def allowed_share(state: State, body: int, linear: Vec, angular: float) -> float:
    """Return the fraction of a correction that moves no point of a body faster than `SEPARATION_SPEED`."""
    most = SEPARATION_SPEED * state.dt
    return most / maximum(
        length(vec(linear.x, linear.y)) + abs(linear.z) + abs(angular) * state.bodies[body].max_extent, most
    )


@kernel
def follow_joints(state: State, system: JointSystem) -> None:
    """Replace the corrections of a joint system's bodies by the nearest corrections that its joints allow.

    The corrections take the place of velocities in a direct solve, whose impulses are then discarded.
    """
    members, corrections, is_moved = state.joint_solver.bodies, state.deep_overlap.corrections, False
    for index in range(system.first_body, system.end_body):
        member = members[index]
        member.velocity, member.spin = corrections[member.body].linear, corrections[member.body].angular
        is_moved |= corrections[member.body].inverse_mass > 0.0
    if not is_moved:
        return
    project(state, system)
    for index in range(system.first_block, system.end_block):
        block = state.joint_solver.blocks[index]
        block.first.impulse -= block.unknown.x
        block.second.impulse -= block.unknown.y
    share = 1.0
    for index in range(system.first_body, system.end_body):
        share = minimum(allowed_share(state, members[index].body, members[index].velocity, members[index].spin), share)
    for index in range(system.first_body, system.end_body):
        correction = corrections[members[index].body]
        correction.linear, correction.angular = members[index].velocity * share, members[index].spin * share


@kernel
def list_separations(state: State) -> None:
    """List a row for each deep contact, and for each other contact of its bodies.

    The neighbours are pushed along, so that they cannot trap a crowd. Their contacts with non-dynamic bodies get rows
    too, so that they are not pushed into walls.
    """
    corrections, masses, place = state.deep_overlap.corrections, state.motion.inverse_masses, 0
    resize(state.deep_overlap.rows, 0)
    resize(state.deep_overlap.static_contacts, 0)
    for index in range(state.narrow_phase.first_awake, len(state.narrow_phase.contacts)):
        contact, is_deep = (
            state.narrow_phase.contacts[index],
            place < len(state.deep_overlap.overlaps) and state.deep_overlap.overlaps[place].contact == index,
        )
        is_moved = corrections[contact.a].is_deep | corrections[contact.b].is_deep
        if is_deep or (is_moved and is_between_shapes(contact) and contact.role != SKIPPED):
            add_separation(state, contact, state.deep_overlap.overlaps[place].hidden if is_deep else 0.0)
            for body in (contact.a, contact.b):
                corrections[body].inverse_mass = masses[body].linear
                corrections[body].inverse_inertia = masses[body].angular
        elif masses[contact.a].linear * masses[contact.b].linear == 0.0 and is_between_shapes(contact):
            state.deep_overlap.static_contacts[push(state.deep_overlap.static_contacts)] = index
        place += is_deep
    for index in state.deep_overlap.static_contacts:
        contact = state.narrow_phase.contacts[index]
        if corrections[contact.a].inverse_mass + corrections[contact.b].inverse_mass > 0.0:
            add_separation(state, contact, 0.0)


@kernel
def separate_overlaps(state: State) -> None:
    """Restore the true depth of the deep contacts, and move their bodies apart."""
    corrections = state.deep_overlap.corrections
    if len(state.deep_overlap.overlaps) == 0:
        return
    for overlap in state.deep_overlap.overlaps:
        contact = state.narrow_phase.contacts[overlap.contact]
        contact.separation, contact.second_separation = (
            contact.separation - overlap.hidden,
            contact.second_separation - overlap.hidden,
        )
        for body in (contact.a, contact.b):
            corrections[body].is_deep = state.motion.inverse_masses[body].linear > 0.0
    list_separations(state)
    for _ in range(min(max(SEPARATION_BUDGET // len(state.deep_overlap.rows), 1), SEPARATION_ROUNDS)):
        solve_separations(state)
        for system in state.joint_solver.systems:
            follow_joints(state, system)
    share = 1.0  # With one fraction for all, a crowd expands evenly. With one each, it would form a ring.
    for body, correction in enumerate(corrections):
        if correction.inverse_mass > 0.0:
            share = minimum(allowed_share(state, body, correction.linear, correction.angular), share)
    for body, correction in enumerate(corrections):
        if dot(correction.linear, correction.linear) + abs(correction.angular) > 0.0:
            state.motion.delta_positions[body].linear += correction.linear * share
            state.motion.delta_positions[body].angular += correction.angular * share
            state.motion.sweeps[body].check_tunneling = True
