"""Updating the contacts on a face that keeps rotating, such as the wall of a drum, a bat or a paddle.

Any other contact keeps its normal for the whole step. Here, a fixed normal would let a body go straight on while the
face rotates into its way, by more in each step than a soft contact pushes out. So the plane of the face is rotated
between the substeps, for as long as the other body is over the face. The body that has the face is called the wall.

A carried body (see `core.broad_phase.carried_bodies`) rotates too, and may pass from one face to the next. So the whole
manifold of each of its contacts is computed again between the substeps.
"""

from typing import Any

from sandbox.core.base.tolerances import SPECULATIVE_MARGIN, SWEEP_TOLERANCE
from sandbox.core.base.vectors import cross, dot, length, perpendicular, rotate, rotation_of, unrotate
from sandbox.core.broad_phase.carried_bodies import WALL_MASS_RATIO, is_carried
from sandbox.core.contacts.axes import Axis, apply_impulse, normal_axis, relative_motion
from sandbox.core.dim2.collision.manifold import edge_of
from sandbox.core.dim2.collision.sweeps import angle_at, collide_at, expected_sweep, relative_velocity, start_time_of
from sandbox.core.dim2.collision.tunneling import prevent_carried_tunneling
from sandbox.core.dim2.solver.contact_blocks import update_block_masses, update_face_masses
from sandbox.core.solver.batches import is_in_block
from sandbox.core.state.collision import Pair, Proxy
from sandbox.core.state.dim2 import RotatingFaceContact, State2D
from sandbox.core.state.tables import Contact
from sandbox.jit import LANES, Vec, inline, kernel, lane, maximum, minimum, push, resize, vec

MIN_FACE_COSINE = 0.9999
"""The cosine between a contact's normal and a face's normal, above which the contact lies on that face."""
MIN_WARM_START_COSINE = 0.95
"""The cosine of a normal's rotation in one substep, above which a carried body's contact keeps its impulses.

At the default substep, this allows 150 rad/s.
"""


@inline
def manifold_angle(state: State2D, pair: Pair, body: int) -> float:
    """Return the angle by which the narrow phase rotated a body to make the pair's manifold."""
    return angle_at(expected_sweep(state, body), pair.rotated_at) if pair.rotated_at > 0.0 else 0.0


@kernel
def face_extent(state: State2D, shape: Proxy, normal: Vec) -> Vec:
    """Return where the face with this normal begins and ends, along its tangent from the centre of mass.

    Return zeros if the shape has no such face.
    """
    for edge in range(shape.first_vertex, shape.first_vertex + shape.sides):
        if dot(state.broad_phase.rotated_vertices[edge].normal, normal) > MIN_FACE_COSINE:
            start, end = edge_of(state.broad_phase.rotated_vertices, shape.first_vertex, shape.sides, edge)
            return vec(cross(normal, shape.centroid_offset + start), cross(normal, shape.centroid_offset + end))
    return vec(0.0, 0.0)


@inline
def rotates_too_far(state: State2D, wall: Proxy, other: Proxy, anchor: Vec) -> bool:
    """Return True if a wall rotates so far in this step that a fixed normal would give a noticeably wrong separation.

    A free wall counts only if it is much heavier than the other body, which would otherwise stop its rotation.
    """
    masses = state.motion.inverse_masses
    if not (wall.constrained or masses[other.body].linear > WALL_MASS_RATIO * masses[wall.body].linear):
        return False
    angle = abs(state.motion.velocities[wall.body].angular) * state.dt
    travel = length(relative_velocity(state, wall, other)) * state.dt
    return angle * (travel + 0.5 * angle * length(anchor)) > SWEEP_TOLERANCE


@inline
def has_carried_body(state: State2D, contact: Contact) -> bool:
    proxies = state.broad_phase.proxies
    return is_carried(state, proxies[contact.shape_a]) or is_carried(state, proxies[contact.shape_b])


@kernel
def load_manifold(state: State2D, rotating: RotatingFaceContact, angle_a: float, angle_b: float) -> bool:
    """Fill a rotating-face contact from its manifold, which was made with the bodies rotated by these angles.

    Of two faces that lie flat on each other, the longer one is the wall's. Without a face, the heavier body is the
    wall. Return True if the wall has a face, and rotates too far for a fixed normal.
    """
    contact, sweeps = state.narrow_phase.contacts[rotating.contact], state.motion.sweeps
    a, b = state.broad_phase.proxies[contact.shape_a], state.broad_phase.proxies[contact.shape_b]
    rotation_a, rotation_b = rotation_of(angle_a), rotation_of(angle_b)
    face_a = face_extent(state, a, unrotate(contact.normal, rotation_a))
    face_b = face_extent(state, b, unrotate(-contact.normal, rotation_b))
    longer, masses = (face_a.y - face_a.x) - (face_b.y - face_b.x), state.motion.inverse_masses
    on_a = longer > 0.0 or (longer == 0.0 and masses[a.body].linear <= masses[b.body].linear)
    wall, other, face = (a, b, face_a) if on_a else (b, a, face_b)
    wall_anchor, other_anchor = (contact.anchor_a, contact.anchor_b) if on_a else (contact.anchor_b, contact.anchor_a)
    wall_rotation, other_rotation = (rotation_a, rotation_b) if on_a else (rotation_b, rotation_a)

    rotating.wall, rotating.other = wall.body, other.body
    rotating.side, rotating.face_extent = 1.0 if on_a else -1.0, face
    up = contact.normal * rotating.side
    rotating.normal, rotating.plane_offset = unrotate(up, wall_rotation), dot(up, wall_anchor)
    rotating.offset, rotating.radius = sweeps[other.body].center - sweeps[wall.body].center, other.radius
    rise = contact.second_separation - contact.separation - contact.span * (angle_b - angle_a)
    corner = other_anchor + up * other.radius
    rotating.first_corner = unrotate(corner, other_rotation)
    rotating.second_corner = unrotate(corner + perpendicular(contact.normal) * contact.span + up * rise, other_rotation)
    return face.y > face.x and rotates_too_far(state, wall, other, wall_anchor)


@inline
def transfer_impulses(state: State2D, rotating: RotatingFaceContact, kept: float, is_swapped: bool) -> None:
    """Keep the fraction `kept` of a lane's impulses for its new manifold, and add the rest to the step's total.

    An impulse that was warm started along a different line would add energy.
    """
    if rotating.slot >= 0:
        block = lane(state.contact_solver.point_blocks, rotating.slot)
        block.total_impulse += block.first.impulse * (1.0 - kept)
        block.first.impulse, block.friction_impulse = block.first.impulse * kept, block.friction_impulse * kept
        state.contact_solver.central[rotating.slot // LANES] = False
    else:
        face = lane(state.contact_solver.face_blocks, ~rotating.slot)
        face.shared.total_impulse += (face.shared.first.impulse + face.second.impulse) * (1.0 - kept)
        one, two = face.shared.first.impulse * kept, face.second.impulse * kept
        face.shared.first.impulse, face.second.impulse = (two, one) if is_swapped else (one, two)
        face.shared.friction_impulse *= kept


@kernel
def recompute_manifold(state: State2D, rotating: RotatingFaceContact) -> None:
    """Collide the shapes of a carried body's contact again, in their current poses."""
    contact, deltas = state.narrow_phase.contacts[rotating.contact], state.motion.delta_positions
    a, b = state.broad_phase.proxies[contact.shape_a], state.broad_phase.proxies[contact.shape_b]
    delta_a, delta_b = deltas[a.body], deltas[b.body]
    travel = delta_b.linear - delta_a.linear
    manifold = collide_at(state, a, b, travel, delta_a.angular, delta_b.angular)
    anchor_a = a.centroid_offset + manifold.point
    anchor_b = b.centroid_offset + manifold.point + manifold.normal * manifold.separation
    anchor_b = anchor_b - (b.center - a.center + travel)

    # The impulses are kept only if the new manifold has nearly the same normal and points as the old one.
    is_swapped = manifold.span * contact.span < 0.0
    tolerance = 0.5 * maximum(minimum(a.inner_radius, b.inner_radius), SPECULATIVE_MARGIN)
    is_same = dot(manifold.normal, contact.normal) > MIN_WARM_START_COSINE and manifold.separation < tolerance
    for proxy, new, old in ((a, anchor_a, contact.anchor_a), (b, anchor_b, contact.anchor_b)):
        slide = cross(new, manifold.normal) - (manifold.span if is_swapped else 0.0) - cross(old, contact.normal)
        is_same &= abs(slide) < tolerance or not proxy.dynamic
    transfer_impulses(state, rotating, 1.0 if is_same else 0.0, is_swapped)

    # A contact's separations are those of the start of the step, so the motion since then is subtracted.
    contact.normal, contact.span = manifold.normal, manifold.span
    contact.anchor_a, contact.anchor_b = anchor_a, anchor_b
    contact.separation = manifold.separation - relative_motion(deltas, normal_axis(contact, 0))
    contact.second_separation = manifold.second_separation - relative_motion(deltas, normal_axis(contact, 1))
    load_manifold(state, rotating, delta_a.angular, delta_b.angular)


@kernel
def find_lanes(state: State2D) -> None:
    """Give each rotating-face contact the lane into which its contact was packed."""
    lanes = state.rotating_faces.lanes
    resize(lanes, len(state.narrow_phase.contacts))
    for slot in range(LANES * len(state.contact_solver.point_blocks)):
        lanes[lane(state.contact_solver.point_blocks, slot).source] = slot
    for slot in range(LANES * len(state.contact_solver.face_blocks)):
        lanes[lane(state.contact_solver.face_blocks, slot).shared.source] = ~slot
    for rotating in state.rotating_faces.contacts:
        rotating.slot = lanes[rotating.contact]


@kernel
def prepare_rotating_faces(state: State2D) -> None:
    """List the iterated contacts that are on a rotating face or a carried body, and set them for the first substep."""
    listed, proxies = state.rotating_faces.contacts, state.broad_phase.proxies
    resize(listed, 0)
    state.rotating_faces.any_carried = False
    for index in state.narrow_phase.hit_candidates:
        pair = state.broad_phase.pairs[index]
        a, b, contact = proxies[pair.a], proxies[pair.b], state.narrow_phase.contacts[pair.contact]
        if contact.point_count == 0 or not is_in_block(contact):
            continue
        carried, on_a = has_carried_body(state, contact), a.sides > 0 and rotates_too_far(state, a, b, contact.anchor_a)
        if carried or on_a or (b.sides and rotates_too_far(state, b, a, contact.anchor_b)):
            rotating = listed[push(listed)]
            rotating.contact = pair.contact
            state.rotating_faces.any_carried |= carried
            rotating.start_time = maximum(start_time_of(state, pair), 0.0 if carried else pair.rotated_at)
            angle_a, angle_b = manifold_angle(state, pair, a.body), manifold_angle(state, pair, b.body)
            if not (carried or load_manifold(state, rotating, angle_a, angle_b)):
                resize(listed, len(listed) - 1)
    if len(listed):
        find_lanes(state)
        update_rotating_faces(state, 0.0)


@kernel
def predict_point(state: State2D, rotating: RotatingFaceContact, corner: Vec, ahead: float) -> tuple[Vec, Vec, Vec]:
    """Return the face's normal, and a corner's anchors on the wall and on the other body, `ahead` seconds from now."""
    deltas, velocities = state.motion.delta_positions, state.motion.velocities
    wall, other = rotating.wall, rotating.other
    up = rotate(rotating.normal, rotation_of(deltas[wall].angular + velocities[wall].angular * ahead))
    center = rotate(corner, rotation_of(deltas[other].angular + velocities[other].angular * ahead))
    travel = deltas[other].linear - deltas[wall].linear + (velocities[other].linear - velocities[wall].linear) * ahead
    return up, rotating.offset + travel + center - up * rotating.radius, center - up * rotating.radius


@inline
def update_point(state: State2D, rotating: RotatingFaceContact, block: Any, point: Any, is_first: bool) -> None:
    """Give a point of one lane its current separation, and the Jacobians of the middle of the coming substep.

    With the normal of the middle, the body's straight move is a chord of the face's arc, and so ends on the face.
    """
    corner = rotating.first_corner if is_first else rotating.second_corner
    up, on_wall, _ = predict_point(state, rotating, corner, 0.0)
    point.separation = dot(up, on_wall) - rotating.plane_offset
    ahead = 0.0 if state.bodies[rotating.wall].is_ball else 0.5 * state.h
    up, on_wall, on_other = predict_point(state, rotating, corner, ahead)
    normal = up * rotating.side
    anchor_a, anchor_b = (on_wall, on_other) if rotating.side > 0.0 else (on_other, on_wall)
    point.angular_jacobian_a, point.angular_jacobian_b = cross(anchor_a, normal), cross(anchor_b, normal)
    a, b = state.motion.delta_positions[block.a], state.motion.delta_positions[block.b]
    linear = dot(normal, b.linear - a.linear)
    moved = linear + b.angular * point.angular_jacobian_b - a.angular * point.angular_jacobian_a
    point.base_separation = point.separation - moved
    if is_first:
        block.normal = normal
        block.friction_jacobian_a, block.friction_jacobian_b = dot(anchor_a, normal), dot(anchor_b, normal)


@inline
def add_to_free_velocities(state: State2D, block: Any, point: Any, sign: float, with_friction: bool) -> None:
    """Add the impulse of a point of one lane to `state.motion.free_velocities`, or subtract it.

    `integrate_and_reapply_impulses` repeats all that a velocity has gained over its free velocity. So adding an impulse
    before its normal rotates, and subtracting it afterwards, makes that warm start follow the new normal. A drum of
    2,000 boxes then needs no other warm start, and steps 3% faster.
    """
    free, masses = state.motion.free_velocities, state.motion.inverse_masses
    normal = Axis(block.a, block.b, block.normal, point.angular_jacobian_a, point.angular_jacobian_b, 0.0)
    apply_impulse(free, masses, normal, sign * point.impulse)
    if with_friction:
        tangent = perpendicular(block.normal)
        sliding = Axis(block.a, block.b, tangent, block.friction_jacobian_a, block.friction_jacobian_b, 0.0)
        apply_impulse(free, masses, sliding, sign * block.friction_impulse)


@inline
def is_over_face(state: State2D, rotating: RotatingFaceContact, corner: Vec) -> bool:
    """Return True if a corner of the other body lies between the two ends of the wall's face."""
    up, on_wall, _ = predict_point(state, rotating, corner, 0.0)
    return rotating.face_extent.x - SWEEP_TOLERANCE <= cross(up, on_wall) <= rotating.face_extent.y + SWEEP_TOLERANCE


@kernel
def update_rotating_faces(state: State2D, time: float) -> None:
    """Update the lane of each rotating-face contact for the poses of its bodies, `time` seconds into the step."""
    solver = state.contact_solver
    if state.rotating_faces.any_carried and time > 0.0:
        prevent_carried_tunneling(state)
    for rotating in state.rotating_faces.contacts:
        if time < rotating.start_time:
            continue
        carried = has_carried_body(state, state.narrow_phase.contacts[rotating.contact])
        if carried:
            recompute_manifold(state, rotating)
        is_over = carried or is_over_face(state, rotating, rotating.first_corner)
        if rotating.slot >= 0 and is_over:
            block = lane(solver.point_blocks, rotating.slot)
            add_to_free_velocities(state, block, block.first, 1.0, True)
            update_point(state, rotating, block, block.first, True)
            add_to_free_velocities(state, block, block.first, -1.0, True)
            update_block_masses(state, solver.point_blocks[rotating.slot // LANES])
        elif rotating.slot < 0 and (is_over or is_over_face(state, rotating, rotating.second_corner)):
            face = lane(solver.face_blocks, ~rotating.slot)
            add_to_free_velocities(state, face.shared, face.shared.first, 1.0, True)
            add_to_free_velocities(state, face.shared, face.second, 1.0, False)
            update_point(state, rotating, face.shared, face.shared.first, True)
            update_point(state, rotating, face.shared, face.second, False)
            add_to_free_velocities(state, face.shared, face.shared.first, -1.0, True)
            add_to_free_velocities(state, face.shared, face.second, -1.0, False)
            update_face_masses(state, solver.face_blocks[~rotating.slot // LANES])
