"""Contacts on a face that keeps turning: the wall of a drum, a bat, a paddle.

Any other contact keeps its normal for the whole step. Here that would let a body go straight on while the face
curves into its way, by more in each step than a soft contact pushes out. So the plane of the face is turned
between the substeps, for as long as the other body is over it. A rider (`collide.riders`) turns too, and may pass from
one face to the next, so each of its contacts is computed again between the substeps.
"""

from typing import Any

from sandbox.core.base.tolerances import SPECULATIVE_MARGIN, SWEEP_TOLERANCE
from sandbox.core.base.vectors import cross, dot, length, perpendicular, rotate, rotation_of, unrotate
from sandbox.core.broad_phase.carried_bodies import WALL_MASS_RATIO, is_carried
from sandbox.core.contacts.axes import normal_axis, relative_motion
from sandbox.core.dim2.collision.manifold import edge_of
from sandbox.core.dim2.collision.sweeps import expected_sweep, meet_at, start_time_of
from sandbox.core.dim2.collision.tunneling import prevent_carried_tunneling
from sandbox.core.dim2.solver.contact_blocks import update_block_masses, update_face_masses
from sandbox.core.state.collision import Pair, Proxy
from sandbox.core.state.dim2 import RotatingFaceContact, State2D
from sandbox.core.state.tables import Contact
from sandbox.jit import LANES, Vec, inline, kernel, lane, maximum, minimum, push, resize, vec

ALIGNED = 0.9999
"""The cosine between a contact's normal and the face that gave it."""
SAME_NORMAL = 0.95
"""A rider's contact keeps its impulse if the cosine of its normal's turn in a substep is above this: to 150 rad/s."""


@inline
def turn_at_meeting(state: State2D, pair: Pair, body: int) -> float:
    course = expected_sweep(state, body)
    return course.angle + course.spin * pair.rotated_at if pair.rotated_at > 0.0 else 0.0


@kernel
def face_along(state: State2D, shape: Proxy, up: Vec) -> Vec:
    """Where the face with this normal begins and ends, across it from the centre of mass; zeros if there is none."""
    for edge in range(shape.first_vertex, shape.first_vertex + shape.sides):
        if dot(state.broad_phase.rotated_vertices[edge].normal, up) > ALIGNED:
            start, end = edge_of(state.broad_phase.rotated_vertices, shape.first_vertex, shape.sides, edge)
            return vec(cross(up, shape.centroid_offset + start), cross(up, shape.centroid_offset + end))
    return vec(0.0, 0.0)


@inline
def curves_away(state: State2D, wall: Proxy, other: Proxy, arm: Vec) -> bool:
    """Whether a fixed normal would be noticeably wrong by the end of the step, and the other body not stop the turn."""
    masses = state.motion.inverse_masses
    if not (wall.constrained or masses[other.body].linear > WALL_MASS_RATIO * masses[wall.body].linear):
        return False
    turn = abs(state.motion.velocities[wall.body].angular) * state.dt
    travel = length(state.motion.sweeps[other.body].velocity - state.motion.sweeps[wall.body].velocity) * state.dt
    return turn * (travel + 0.5 * turn * length(arm)) > SWEEP_TOLERANCE


@inline
def has_rider(state: State2D, contact: Contact) -> bool:
    return is_carried(state, state.broad_phase.proxies[contact.shape_a]) or is_carried(
        state, state.broad_phase.proxies[contact.shape_b]
    )


@kernel
def describe(state: State2D, swivel: RotatingFaceContact, turn_a: float, turn_b: float) -> bool:
    """Fill a swivel from its contact, which was made for bodies turned so far. Return True if it needs aiming.

    Of two faces that lie flat on each other, the longer one is the wall. Without a face, the heavier body is.
    """
    contact = state.narrow_phase.contacts[swivel.contact]
    a, b = state.broad_phase.proxies[contact.shape_a], state.broad_phase.proxies[contact.shape_b]
    rotation_a, rotation_b = rotation_of(turn_a), rotation_of(turn_b)
    face_a = face_along(state, a, unrotate(contact.normal, rotation_a))
    face_b = face_along(state, b, unrotate(-contact.normal, rotation_b))
    longer, masses = (face_a.y - face_a.x) - (face_b.y - face_b.x), state.motion.inverse_masses
    on_a = longer > 0.0 or (longer == 0.0 and masses[a.body].linear <= masses[b.body].linear)
    wall, other, face = (a, b, face_a) if on_a else (b, a, face_b)
    arm, tip = (contact.anchor_a, contact.anchor_b) if on_a else (contact.anchor_b, contact.anchor_a)
    swivel.wall, swivel.other, swivel.side, swivel.face = wall.body, other.body, 1.0 if on_a else -1.0, face
    up, rotation = contact.normal * swivel.side, rotation_b if on_a else rotation_a
    swivel.up, swivel.level = unrotate(up, rotation_a if on_a else rotation_b), dot(up, arm)
    swivel.offset, swivel.radius = (
        state.motion.sweeps[other.body].center - state.motion.sweeps[wall.body].center,
        other.radius,
    )
    rise = contact.second_separation - contact.separation - contact.span * (turn_b - turn_a)
    core = tip + up * other.radius
    swivel.first = unrotate(core, rotation)
    swivel.second = unrotate(core + perpendicular(contact.normal) * contact.span + up * rise, rotation)
    return face.y > face.x and curves_away(state, wall, other, arm)


@inline
def pass_on_impulses(state: State2D, swivel: RotatingFaceContact, kept: float, is_swapped: bool) -> None:
    """Scale a lane's impulses for its new manifold. Applied along another line, they would add energy."""
    if swivel.slot >= 0:
        block = lane(state.contact_solver.point_blocks, swivel.slot)
        block.total_impulse += block.first.impulse * (1.0 - kept)
        block.first.impulse, block.friction_impulse = block.first.impulse * kept, block.friction_impulse * kept
        state.contact_solver.central[swivel.slot // LANES] = False
    else:
        face = lane(state.contact_solver.face_blocks, ~swivel.slot)
        face.shared.total_impulse += (face.shared.first.impulse + face.second.impulse) * (1.0 - kept)
        one, two = face.shared.first.impulse * kept, face.second.impulse * kept
        face.shared.first.impulse, face.second.impulse = (two, one) if is_swapped else (one, two)
        face.shared.friction_impulse *= kept


@kernel
def collide_anew(state: State2D, swivel: RotatingFaceContact) -> None:
    """Compute a rider's contact for where its bodies are now, with the gaps counted back to the start of the step."""
    contact = state.narrow_phase.contacts[swivel.contact]
    a, b = state.broad_phase.proxies[contact.shape_a], state.broad_phase.proxies[contact.shape_b]
    shift_a, shift_b = state.motion.delta_positions[a.body], state.motion.delta_positions[b.body]
    travel = shift_b.linear - shift_a.linear
    found = meet_at(state, a, b, travel, shift_a.angular, shift_b.angular)
    arm_a = a.centroid_offset + found.point
    arm_b = b.centroid_offset + found.point + found.normal * found.separation - (b.center - a.center + travel)
    is_swapped, reach = (
        found.span * contact.span < 0.0,
        0.5 * maximum(minimum(a.inner_radius, b.inner_radius), SPECULATIVE_MARGIN),
    )
    is_same = dot(found.normal, contact.normal) > SAME_NORMAL and found.separation < reach
    for proxy, arm, before in ((a, arm_a, contact.anchor_a), (b, arm_b, contact.anchor_b)):
        slid = cross(arm, found.normal) - (found.span if is_swapped else 0.0) - cross(before, contact.normal)
        is_same &= abs(slid) < reach or not proxy.dynamic
    pass_on_impulses(state, swivel, 1.0 if is_same else 0.0, is_swapped)
    contact.normal, contact.span, contact.anchor_a, contact.anchor_b = found.normal, found.span, arm_a, arm_b
    contact.separation = found.separation - relative_motion(state.motion.delta_positions, normal_axis(contact, 0))
    contact.second_separation = found.second_separation - relative_motion(
        state.motion.delta_positions, normal_axis(contact, 1)
    )
    describe(state, swivel, shift_a.angular, shift_b.angular)


@kernel
def find_lanes(state: State2D) -> None:
    lanes = state.rotating_faces.lanes
    resize(lanes, len(state.narrow_phase.contacts))
    for slot in range(LANES * len(state.contact_solver.point_blocks)):
        lanes[lane(state.contact_solver.point_blocks, slot).source] = slot
    for slot in range(LANES * len(state.contact_solver.face_blocks)):
        lanes[lane(state.contact_solver.face_blocks, slot).shared.source] = ~slot
    for swivel in state.rotating_faces.contacts:
        swivel.slot = lanes[swivel.contact]


@kernel
def prepare_rotating_faces(state: State2D) -> None:
    resize(state.rotating_faces.contacts, 0)
    for index in state.narrow_phase.hit_candidates:
        pair = state.broad_phase.pairs[index]
        a, b, contact = (
            state.broad_phase.proxies[pair.a],
            state.broad_phase.proxies[pair.b],
            state.narrow_phase.contacts[pair.contact],
        )
        if contact.point_count == 0 or contact.fabric_part | contact.role:
            continue
        rides, on_a = has_rider(state, contact), a.sides > 0 and curves_away(state, a, b, contact.anchor_a)
        if rides or on_a or (b.sides and curves_away(state, b, a, contact.anchor_b)):
            swivel = state.rotating_faces.contacts[push(state.rotating_faces.contacts)]
            swivel.contact = pair.contact
            swivel.since = maximum(start_time_of(state, pair), 0.0 if rides else pair.rotated_at)
            turn_a, turn_b = turn_at_meeting(state, pair, a.body), turn_at_meeting(state, pair, b.body)
            if not (rides or describe(state, swivel, turn_a, turn_b)):
                resize(state.rotating_faces.contacts, len(state.rotating_faces.contacts) - 1)
    if len(state.rotating_faces.contacts):
        find_lanes(state)
        update_rotating_faces(state, 0.0)


@kernel
def sight(state: State2D, swivel: RotatingFaceContact, core: Vec, ahead: float) -> tuple[Vec, Vec, Vec]:
    """The normal of the face, and a point of the other body from each centre of mass, so many seconds from now."""
    shifts, velocities, wall, other = state.motion.delta_positions, state.motion.velocities, swivel.wall, swivel.other
    up = rotate(swivel.up, rotation_of(shifts[wall].angular + velocities[wall].angular * ahead))
    arm = rotate(core, rotation_of(shifts[other].angular + velocities[other].angular * ahead))
    moved = shifts[other].linear - shifts[wall].linear + (velocities[other].linear - velocities[wall].linear) * ahead
    return up, swivel.offset + moved + arm - up * swivel.radius, arm - up * swivel.radius


@inline
def aim(state: State2D, swivel: RotatingFaceContact, block: Any, points: Any, core: Vec, is_first: bool) -> None:
    """Give a lane the gap of now, and the normal of the middle of the coming substep: a chord stays on its arc."""
    up, place, _ = sight(state, swivel, core, 0.0)
    points.separation = dot(up, place) - swivel.level
    up, place, arm = sight(state, swivel, core, 0.0 if state.bodies[swivel.wall].is_ball else 0.5 * state.h)
    normal, (arm_a, arm_b) = up * swivel.side, (place, arm) if swivel.side > 0.0 else (arm, place)
    points.angular_jacobian_a, points.angular_jacobian_b = cross(arm_a, normal), cross(arm_b, normal)
    a, b = state.motion.delta_positions[block.a], state.motion.delta_positions[block.b]
    moved = (
        dot(normal, b.linear - a.linear) + b.angular * points.angular_jacobian_b - a.angular * points.angular_jacobian_a
    )
    points.base_separation = points.separation - moved
    if is_first:
        block.normal, block.friction_jacobian_a, block.friction_jacobian_b = (
            normal,
            dot(arm_a, normal),
            dot(arm_b, normal),
        )


@inline
def is_over_face(state: State2D, swivel: RotatingFaceContact, core: Vec) -> bool:
    up, place, _ = sight(state, swivel, core, 0.0)
    return swivel.face.x - SWEEP_TOLERANCE <= cross(up, place) <= swivel.face.y + SWEEP_TOLERANCE


@kernel
def update_rotating_faces(state: State2D, time: float) -> None:
    any_rider = False
    for swivel in state.rotating_faces.contacts:
        any_rider |= has_rider(state, state.narrow_phase.contacts[swivel.contact])
    if any_rider and time > 0.0:
        prevent_carried_tunneling(state)
    for swivel in state.rotating_faces.contacts:
        if time < swivel.since:
            continue
        rides = has_rider(state, state.narrow_phase.contacts[swivel.contact])
        if rides:
            collide_anew(state, swivel)
        is_over = rides or is_over_face(state, swivel, swivel.first)
        if swivel.slot >= 0 and is_over:
            block = lane(state.contact_solver.point_blocks, swivel.slot)
            aim(state, swivel, block, block.first, swivel.first, True)
            update_block_masses(state, state.contact_solver.point_blocks[swivel.slot // LANES])
        elif swivel.slot < 0 and (is_over or is_over_face(state, swivel, swivel.second)):
            face = lane(state.contact_solver.face_blocks, ~swivel.slot)
            aim(state, swivel, face.shared, face.shared.first, swivel.first, True)
            aim(state, swivel, face.shared, face.second, swivel.second, False)
            update_face_masses(state, state.contact_solver.face_blocks[~swivel.slot // LANES])
