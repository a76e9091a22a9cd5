"""Packing the contacts into blocks of eight before the substeps, and storing their impulses afterwards.

`core.solver.batches` gives each contact a lane, so that no two lanes of a block share a dynamic body. A spare lane
holds contact 0, which is between body 0 and itself, and has no effect.

A contact keeps forces, and a block keeps impulses. So a warm start stays right if the length of a substep changes.
"""

from typing import Any, NamedTuple

from sandbox.core.base.tolerances import SWEEP_TOLERANCE
from sandbox.core.base.vectors import cross, dot
from sandbox.core.contacts.events import TOUCH_RELEASE
from sandbox.core.dim2.solver.contacts import BLOCKS_AHEAD, FACE_LINES, POINT_LINES, along_normal, gather_motions
from sandbox.core.solver.batches import (
    BATCH_SIZE,
    face_blocks_of,
    for_each_batch,
    plan_batches,
    point_blocks_of,
    prefetch_contacts,
)
from sandbox.core.solver.coloring import find_color_ends
from sandbox.core.state.dim2 import ContactBlock, FaceBlock, Sources, State2D
from sandbox.core.state.solver import Batch, ContactPoints
from sandbox.jit import (
    LANES,
    Lanes,
    Rows,
    any_lane,
    bits_of,
    clear,
    each_bit,
    expect,
    gather,
    inline,
    kernel,
    lane,
    minimum,
    prefetch,
    push,
    resize,
    scatter_fields,
    where,
)


class Forces(NamedTuple):
    """The fields of eight contacts that hold the result of the substeps. See `Contact`."""

    force: Lanes
    second_force: Lanes
    friction_force: Lanes
    impulse: Lanes


@inline
def inverse_effective_mass(block: ContactBlock, product_a: Lanes, product_b: Lanes) -> Lanes:
    """Return the speed along one axis that a unit impulse along a parallel axis causes, or 1 in a spare lane.

    `product_a` and `product_b` are each body's angular Jacobians for the two axes, multiplied together.
    """
    linear = block.inverse_mass_a + block.inverse_mass_b
    return where(linear > 0.0, linear + block.inverse_inertia_a * product_a + block.inverse_inertia_b * product_b, 1.0)


@inline
def coupling_between(block: ContactBlock, one: ContactPoints, two: ContactPoints) -> Lanes:
    """Return the normal speed at one point that a unit normal impulse at another, or at the same point, causes."""
    product_a = one.angular_jacobian_a * two.angular_jacobian_a
    return inverse_effective_mass(block, product_a, one.angular_jacobian_b * two.angular_jacobian_b)


@kernel
def update_block_masses(state: State2D, block: ContactBlock) -> None:
    """Load the inverse masses of a block's bodies, and compute the effective masses of its first point and friction."""
    a, b = gather(state.motion.inverse_masses, block.a), gather(state.motion.inverse_masses, block.b)
    block.inverse_mass_a, block.inverse_inertia_a = a.linear, a.angular
    block.inverse_mass_b, block.inverse_inertia_b = b.linear, b.angular
    block.first.inverse_effective_mass = coupling_between(block, block.first, block.first)
    jacobian_a, jacobian_b = block.friction_jacobian_a, block.friction_jacobian_b
    block.friction_mass = 1.0 / inverse_effective_mass(block, jacobian_a * jacobian_a, jacobian_b * jacobian_b)


@kernel
def update_face_masses(state: State2D, face: FaceBlock) -> None:
    """Compute the effective masses of a face block, and the coupling between its two points."""
    update_block_masses(state, face.shared)
    face.second.inverse_effective_mass = coupling_between(face.shared, face.second, face.second)
    face.coupling = coupling_between(face.shared, face.shared.first, face.second)


@inline
def load_separation(state: State2D, block: ContactBlock, points: ContactPoints, separation: Lanes) -> None:
    """Set the separation for the first substep. The time-of-impact pass may already have displaced the bodies."""
    points.base_separation = points.separation = separation
    if state.continuous.any_impact:
        points.separation += along_normal(block, points, gather_motions(state.motion.delta_positions, block), False)


@inline
def load_block(state: State2D, block: ContactBlock, contact: Any, h: float) -> None:
    """Fill a block's first point and friction from `contact`, which is eight contacts gathered into lanes."""
    block.a, block.b = contact.a, contact.b
    block.normal = contact.normal
    block.first.angular_jacobian_a = cross(contact.anchor_a, contact.normal)
    block.first.angular_jacobian_b = cross(contact.anchor_b, contact.normal)
    load_separation(state, block, block.first, contact.separation)
    block.first.impulse = contact.force * h
    block.friction = contact.friction
    block.friction_jacobian_a = dot(contact.anchor_a, contact.normal)
    block.friction_jacobian_b = dot(contact.anchor_b, contact.normal)
    block.friction_impulse = contact.friction_force * h
    block.tangent_speed = contact.tangent_speed
    block.total_impulse = contact.impulse


@inline
def touches_jointed_body(state: State2D, block: ContactBlock) -> bool:
    """Return True if a block touches a body whose inertia the joint solver may change."""
    nodes, found = state.joint_graph.nodes, False
    for slot in range(LANES):
        found |= (nodes[block.a[slot]].solver_body | nodes[block.b[slot]].solver_body) != 0
    return found


@inline
def is_central(block: ContactBlock) -> bool:
    """Return True if every normal of a block passes through both centres of mass, to within round-off."""
    a, b = block.first.angular_jacobian_a, block.first.angular_jacobian_b
    distance = block.friction_jacobian_a - block.friction_jacobian_b
    return not any_lane(a * a + b * b > distance * distance * 1e-13)


@inline
def fill_sources(state: State2D, sources: Rows[Sources], blocks: range, first_edge: int, end_edge: int) -> None:
    """Put the contacts of a range of edges into the lanes that colouring has given them."""
    edges, start = state.coloring.edges, LANES * blocks.start
    for index in blocks:
        clear(sources[index])
    for index in range(first_edge, end_edge):
        lane(sources, start + edges[index].slot).contacts = edges[index].source


@inline
def prefetch_batch(state: State2D, number: int, first: int) -> int:
    """Prefetch the contacts of a batch if it is the first of a range. Return the first contact of the next batch.

    Memory order is far quicker than a cache miss in each lane. Later batches are fetched a few rows at a time, by
    `prefetch_contacts`, while the batch before them is worked on.
    """
    batches = state.coloring.batches
    for index in range(batches[number].first, batches[number].end if number == first else 0, LANES):
        prefetch_contacts(state, index)
    return batches[min(number + 1, len(batches) - 1)].first


@inline
def pack_points(state: State2D, batch: Batch, ahead: int) -> int:
    """Fill the point blocks of a batch. Prefetch contacts from the index `ahead` on, and return the next such index."""
    blocks, sources = state.contact_solver.point_blocks, state.contact_solver.point_sources
    fill_sources(state, sources, point_blocks_of(batch), batch.first, batch.end_point_edge)
    for index in point_blocks_of(batch):
        prefetch(blocks, index + BLOCKS_AHEAD, POINT_LINES)
        ahead, blocks[index].source = prefetch_contacts(state, ahead), sources[index].contacts
        load_block(state, blocks[index], gather(state.narrow_phase.contacts, blocks[index].source), state.h)
        update_block_masses(state, blocks[index])
        state.contact_solver.central[index] = is_central(blocks[index])
    return ahead


@inline
def pack_faces(state: State2D, batch: Batch, ahead: int) -> None:
    """Fill the face blocks of a batch, and prefetch contacts from the index `ahead` on."""
    blocks, sources = state.contact_solver.face_blocks, state.contact_solver.face_sources
    fill_sources(state, sources, face_blocks_of(batch), batch.first_face_edge, batch.end)
    for index in face_blocks_of(batch):
        prefetch(blocks, index + BLOCKS_AHEAD, FACE_LINES)
        face = blocks[index]
        ahead, face.shared.source = prefetch_contacts(state, ahead), sources[index].contacts
        contact = gather(state.narrow_phase.contacts, face.shared.source)
        load_block(state, face.shared, contact, state.h)
        face.second.angular_jacobian_a = face.shared.first.angular_jacobian_a - contact.span
        face.second.angular_jacobian_b = face.shared.first.angular_jacobian_b - contact.span
        load_separation(state, face.shared, face.second, contact.second_separation)
        face.second.impulse = contact.second_force * state.h
        update_face_masses(state, face)


@kernel
def pack_batches(state: State2D, first: int, end: int) -> None:
    for number in range(first, end):
        batch = state.coloring.batches[number]
        ahead = pack_points(state, batch, prefetch_batch(state, number, first))
        pack_faces(state, batch, ahead)
        faces = face_blocks_of(batch)
        find_color_ends(state, number, faces.start, faces.stop, state.contact_solver.face_color_ends)


@kernel
def prepare_contacts(state: State2D) -> None:
    """Colour the iterated contacts, pack them into blocks, and list the blocks that touch a jointed body."""
    solver = state.contact_solver
    points, faces = plan_batches(state)
    expect(solver.central, points)
    expect(solver.point_sources, points)
    expect(solver.face_sources, faces)
    expect(solver.face_color_ends, faces)
    resize(solver.point_blocks, points)
    resize(solver.central, points)
    resize(solver.point_sources, points)
    resize(solver.face_sources, faces)
    resize(solver.face_blocks, faces)
    resize(solver.face_color_ends, faces)
    for_each_batch(state, pack_batches)
    resize(solver.jointed_blocks, 0)
    if len(state.joint_solver.bodies) > 1:
        for index, block in enumerate(solver.point_blocks):
            if touches_jointed_body(state, block):
                solver.jointed_blocks[push(solver.jointed_blocks)] = index
        for index, face in enumerate(solver.face_blocks):
            if touches_jointed_body(state, face.shared):
                solver.jointed_blocks[push(solver.jointed_blocks)] = ~index
    state.joint_solver.meets_contacts = len(solver.jointed_blocks) + len(state.direct_contacts.points) > 0


@kernel
def update_jointed_contact_masses(state: State2D) -> None:
    """Update the blocks that touch a jointed body for the inertia that joint tension adds to that body.

    Contacts and joints must use the same inertia, or their torques do not balance.
    """
    for index in state.contact_solver.jointed_blocks:
        if index >= 0:
            update_block_masses(state, state.contact_solver.point_blocks[index])
        else:
            update_face_masses(state, state.contact_solver.face_blocks[~index])


@inline
def store_block(state: State2D, block: ContactBlock, second_impulse: Lanes, separation: Lanes, count: int) -> int:
    """Store a block's impulses in its contacts, and list the contacts that may have begun or ended touching.

    The list is written to `state.events.touch_candidates` from index `count`. Return the index at which it ends.
    """
    contacts, inverse_h, used = state.narrow_phase.contacts, 1.0 / state.h, bits_of(block.source > 0)
    force, second_force = block.first.impulse * inverse_h, second_impulse * inverse_h
    contact = gather(contacts, block.source)
    stays = (force + second_force > 0.0) | (separation < 0.9 * TOUCH_RELEASE)
    stays_apart = (block.total_impulse <= 0.0) & (separation > 1.1 * SWEEP_TOLERANCE)
    may_change = contact.compound | (contact.touching & ~stays) | (~contact.touching & ~stays_apart)
    forces = Forces(force, second_force, block.friction_impulse * inverse_h, block.total_impulse)
    scatter_fields(contacts, block.source, used, forces)
    for slot in each_bit(used & bits_of(may_change)):
        state.events.touch_candidates[count] = block.source[slot]
        count += 1
    return count


@kernel
def store_batches(state: State2D, first: int, end: int) -> None:
    """Store the impulses of some batches. Each lists its touch candidates from the index of its first contact."""
    points, faces = state.contact_solver.point_blocks, state.contact_solver.face_blocks
    for number in range(first, end):
        batch = state.coloring.batches[number]
        count, ahead = batch.first, prefetch_batch(state, number, first)
        for index in point_blocks_of(batch):
            prefetch(points, index + BLOCKS_AHEAD, POINT_LINES)
            block, ahead = points[index], prefetch_contacts(state, ahead)
            count = store_block(state, block, block.total_impulse * 0.0, block.first.separation, count)
        for index in face_blocks_of(batch):
            prefetch(faces, index + BLOCKS_AHEAD, FACE_LINES)
            ahead = prefetch_contacts(state, ahead)
            block, second = faces[index].shared, faces[index].second
            count = store_block(state, block, second.impulse, minimum(block.first.separation, second.separation), count)
        batch.touch_candidate_count = count - batch.first


@kernel
def store_contacts(state: State2D) -> None:
    """Store the impulses in the contacts, and list the contacts that may have begun or ended touching."""
    candidates, strips = state.events.touch_candidates, state.coloring.unsorted_batches
    resize(candidates, len(state.narrow_phase.contacts))
    for_each_batch(state, store_batches)

    # Join the lists of the batches into one list, in the order of the strips.
    for batch in state.coloring.batches:
        number = (batch.first - state.narrow_phase.first_awake) // BATCH_SIZE
        strips[number].touch_candidate_count = batch.touch_candidate_count
    count = 0
    for strip in strips:
        for index in range(strip.first, strip.first + strip.touch_candidate_count):
            candidates[count] = candidates[index]
            count += 1
    resize(candidates, count)
