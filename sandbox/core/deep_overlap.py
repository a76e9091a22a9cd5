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
from sandbox.core.joints.passes import project_velocities
from sandbox.core.solver.softness import MAX_BIAS, contact_softness
from sandbox.core.state.joints import JointSystem
from sandbox.core.state.state import State
from sandbox.core.state.tables import SKIPPED, Contact
from sandbox.jit import Vec, Vec3, clear, expect, inline, kernel, like, maximum, minimum, push, resize, vec

SCATTER = (0.8191725134, 0.6710436067, 0.5497004779)
"""The steps of a low-discrepancy sequence: the inverse powers of the root of x⁴ = x + 1."""
MAX_CORRECTION_SPEED = 3.0
"""The maximum speed at which position correction moves any point of a body, in m/s."""
CORRECTION_COMPLIANCE = 0.1
"""The compliance of position correction. It lets contacts that cannot all be opened reach a compromise."""
CORRECTION_PASSES, MAX_CORRECTION_ROUNDS = 6, 4
"""The number of passes over the rows in a round, and the maximum number of rounds. Joints follow after each round."""
CORRECTION_BUDGET = 8000
"""The maximum product of rows and rounds. The first round is always taken."""
CROWDED_CONTACTS, MAX_DEEP_CONTACTS = 6, 30
"""The maximum numbers of deep contacts of a body in a crowd that the substeps, and position correction, solve."""


@inline
def is_between_shapes(contact: Contact) -> bool:
    """Return whether a contact pushes two bodies. A contact on a link pushes three, and is left to the substeps."""
    return contact.point_count > 0 and contact.fabric_part == 0


@inline
def unexplained_depth(state: State, contact: Contact) -> float:
    """Return how much deeper a contact is than its load explains, or 0 if that excess does not count as deep."""
    rate, compliance = contact_softness(state.h, True)
    inverse_mass = state.motion.inverse_masses[contact.a].linear + state.motion.inverse_masses[contact.b].linear
    bias = compliance * inverse_mass * (contact.force + contact.second_force) * state.h
    excess = depth_of(contact) - bias / rate
    deep = deep_threshold(state, state.broad_phase.proxies[contact.shape_a], state.broad_phase.proxies[contact.shape_b])
    return excess if excess > deep and bias < 0.5 * MAX_BIAS else 0.0


@kernel
def add_overlap(state: State, index: int) -> None:
    """List a deep contact and hide its excess depth, unless one of its bodies already has too many deep contacts.

    Bodies that are created on one spot all touch each other, and solving so many contacts would take seconds.
    """
    corrections, overlaps = state.deep_overlap.corrections, state.deep_overlap.overlaps
    if len(corrections) == 0:
        resize(corrections, len(state.bodies))
        for correction in corrections:
            clear(correction)
    contact, count = state.narrow_phase.contacts[index], 0
    a, b = corrections[contact.a], corrections[contact.b]
    if state.broad_phase.proxies[contact.shape_a].dynamic and state.broad_phase.proxies[contact.shape_b].dynamic:
        count = max(a.deep_contacts, b.deep_contacts)
    if count < MAX_DEEP_CONTACTS:
        a.deep_contacts, b.deep_contacts = a.deep_contacts + 1, b.deep_contacts + 1
        overlap = overlaps[push(overlaps)]
        overlap.contact, overlap.hidden_depth = index, unexplained_depth(state, contact)
        contact.separation += overlap.hidden_depth
        contact.second_separation += overlap.hidden_depth
    if count >= CROWDED_CONTACTS:
        contact.role, contact.force, contact.second_force = SKIPPED, 0.0, 0.0
        contact.friction_force *= 0.0


@kernel
def find_overlaps(state: State) -> None:
    """List the deep contacts in `state.deep_overlap.overlaps`, and hide their excess depth from the substeps.

    The contacts of carried bodies are left out, because each substep recomputes them.
    """
    pairs, proxies, contacts = state.broad_phase.pairs, state.broad_phase.proxies, state.narrow_phase.contacts
    resize(state.deep_overlap.overlaps, 0)
    resize(state.deep_overlap.corrections, 0)
    for number in range(1, len(pairs) if state.narrow_phase.any_deep else 0):
        index = pairs[number].contact
        if pairs[number].deep and is_between_shapes(contacts[index]):
            contact = contacts[index]
            carried = is_carried(state, proxies[contact.shape_a]) or is_carried(state, proxies[contact.shape_b])
            if not carried and unexplained_depth(state, contact) > 0.0:
                add_overlap(state, index)
    expect(state.deep_overlap.rows, len(state.deep_overlap.overlaps))


@inline
def scatter_of(body: int) -> Vec3:
    """Return a point of the unit cube for a body. The points of successive bodies fill the cube evenly."""
    return vec(body * SCATTER[0] % 1.0, body * SCATTER[1] % 1.0, body * SCATTER[2] % 1.0)


@kernel
def add_row(state: State, contact: Contact, excess: float) -> None:
    """Add a row that opens a contact's deepest point by up to `excess`, or at least keeps it from sinking further in.

    In 2D only jointed bodies are rotated, as rotating the others would topple a stack. Bodies that lie almost on one
    spot separate along the line between their centres. Their normals may all be equal, which would line them up.
    """
    rows, corrections, depth = state.deep_overlap.rows, state.deep_overlap.corrections, depth_of(contact)
    point = int(contact.point_count == 2 and contact.second_separation < contact.separation)
    axis, row = normal_axis(contact, point), rows[push(rows)]
    separation = relative_motion(state.motion.delta_positions, axis) - depth
    opening = minimum(excess - depth - separation, excess) * (1.0 + CORRECTION_COMPLIANCE)
    row.a, row.b, row.direction = contact.a, contact.b, axis.direction
    row.opening = opening if opening > 0.0 else minimum(-separation, 0.0)
    a, b = state.broad_phase.proxies[contact.shape_a], state.broad_phase.proxies[contact.shape_b]
    row.angular_jacobian_a = axis.angular_jacobian_a * a.constrained
    row.angular_jacobian_b = axis.angular_jacobian_b * b.constrained

    offset = state.motion.sweeps[contact.b].center - state.motion.sweeps[contact.a].center
    is_crowded = max(corrections[contact.a].deep_contacts, corrections[contact.b].deep_contacts) > CROWDED_CONTACTS
    is_same_spot = dot(offset, offset) < 1e-12
    if excess > 0.0 and a.dynamic and b.dynamic and (is_same_spot or (is_crowded and length(offset) < depth)):
        apart = like(scatter_of(contact.b) - scatter_of(contact.a), offset) if is_same_spot else offset
        row.direction, row.angular_jacobian_a, row.angular_jacobian_b = direction(apart, length(apart)), 0.0, 0.0


@kernel
def solve_rows(state: State) -> None:
    """Solve the rows by sequential impulses, which here change displacements rather than velocities."""
    for _ in range(CORRECTION_PASSES):
        for row in state.deep_overlap.rows:
            a, b = state.deep_overlap.corrections[row.a], state.deep_overlap.corrections[row.b]
            jacobian_a, jacobian_b = row.angular_jacobian_a, row.angular_jacobian_b
            opened = dot(row.direction, b.linear - a.linear) + jacobian_b * b.angular - jacobian_a * a.angular
            inverse_mass = (a.inverse_mass + b.inverse_mass) * dot(row.direction, row.direction)
            inverse_mass += a.inverse_inertia * jacobian_a**2 + b.inverse_inertia * jacobian_b**2
            compliance = CORRECTION_COMPLIANCE if row.opening > 0.0 else 0.0
            rigid_impulse = (row.opening - opened) / maximum(inverse_mass, 1e-30)
            impulse = maximum((rigid_impulse - compliance * row.impulse) / (1.0 + compliance), -row.impulse)
            row.impulse += impulse
            a.linear -= row.direction * (impulse * a.inverse_mass)
            a.angular -= jacobian_a * impulse * a.inverse_inertia
            b.linear += row.direction * (impulse * b.inverse_mass)
            b.angular += jacobian_b * impulse * b.inverse_inertia


@inline
def allowed_fraction(state: State, body: int, linear: Vec, angular: float) -> float:
    """Return the fraction of a correction that moves no point of a body faster than `MAX_CORRECTION_SPEED`."""
    max_distance = MAX_CORRECTION_SPEED * state.dt
    distance = length(vec(linear.x, linear.y)) + abs(linear.z)  # This is an upper bound on the length in 3D.
    return max_distance / maximum(distance + abs(angular) * state.bodies[body].max_extent, max_distance)


@kernel
def project_onto_joints(state: State, system: JointSystem) -> None:
    """Replace the corrections of a joint system's bodies by the nearest corrections that its joints allow.

    The corrections take the place of velocities in a direct solve, whose impulses are then discarded.
    """
    bodies, corrections, is_moved = state.joint_solver.bodies, state.deep_overlap.corrections, False
    for index in range(system.first_body, system.end_body):
        correction = corrections[bodies[index].body]
        bodies[index].velocity, bodies[index].spin = correction.linear, correction.angular
        is_moved |= correction.inverse_mass > 0.0
    if not is_moved:
        return
    project_velocities(state, system)
    for index in range(system.first_block, system.end_block):
        block = state.joint_solver.blocks[index]
        block.first.impulse -= block.unknown.x
        block.second.impulse -= block.unknown.y
    fraction = 1.0
    for index in range(system.first_body, system.end_body):
        solved = bodies[index]
        fraction = minimum(allowed_fraction(state, solved.body, solved.velocity, solved.spin), fraction)
    for index in range(system.first_body, system.end_body):
        correction = corrections[bodies[index].body]
        correction.linear, correction.angular = bodies[index].velocity * fraction, bodies[index].spin * fraction


@kernel
def list_rows(state: State) -> None:
    """List a row for each deep contact, and for each other contact of its bodies.

    The neighbours are pushed along, so that they cannot trap a crowd. Their contacts with non-dynamic bodies get rows
    too, so that they are not pushed into walls.
    """
    deep, contacts, masses = state.deep_overlap, state.narrow_phase.contacts, state.motion.inverse_masses
    corrections, place = deep.corrections, 0
    resize(deep.rows, 0)
    resize(deep.static_contacts, 0)
    for index in range(state.narrow_phase.first_awake, len(contacts)):
        contact = contacts[index]
        is_deep = place < len(deep.overlaps) and deep.overlaps[place].contact == index
        is_moved = corrections[contact.a].is_deep | corrections[contact.b].is_deep
        if is_deep or (is_moved and is_between_shapes(contact) and contact.role != SKIPPED):
            add_row(state, contact, deep.overlaps[place].hidden_depth if is_deep else 0.0)
            for body in (contact.a, contact.b):
                corrections[body].inverse_mass = masses[body].linear
                corrections[body].inverse_inertia = masses[body].angular
        elif masses[contact.a].linear * masses[contact.b].linear == 0.0 and is_between_shapes(contact):
            deep.static_contacts[push(deep.static_contacts)] = index
        place += is_deep
    for index in deep.static_contacts:
        contact = contacts[index]
        if corrections[contact.a].inverse_mass + corrections[contact.b].inverse_mass > 0.0:
            add_row(state, contact, 0.0)


@kernel
def separate_overlaps(state: State) -> None:
    """Restore the true depth of the deep contacts, and move their bodies apart."""
    corrections = state.deep_overlap.corrections
    if len(state.deep_overlap.overlaps) == 0:
        return
    for overlap in state.deep_overlap.overlaps:
        contact = state.narrow_phase.contacts[overlap.contact]
        contact.separation -= overlap.hidden_depth
        contact.second_separation -= overlap.hidden_depth
        for body in (contact.a, contact.b):
            corrections[body].is_deep = state.motion.inverse_masses[body].linear > 0.0
    list_rows(state)
    for _ in range(min(max(CORRECTION_BUDGET // len(state.deep_overlap.rows), 1), MAX_CORRECTION_ROUNDS)):
        solve_rows(state)
        for system in state.joint_solver.systems:
            project_onto_joints(state, system)
    fraction = 1.0  # With one fraction for all, a crowd expands evenly. With one each, it would form a ring.
    for body, correction in enumerate(corrections):
        if correction.inverse_mass > 0.0:
            fraction = minimum(allowed_fraction(state, body, correction.linear, correction.angular), fraction)
    for body, correction in enumerate(corrections):
        if dot(correction.linear, correction.linear) + abs(correction.angular) > 0.0:
            state.motion.delta_positions[body].linear += correction.linear * fraction
            state.motion.delta_positions[body].angular += correction.angular * fraction
            state.motion.sweeps[body].check_tunneling = True
