"""Contacts along the links of ropes and soft bodies, between their particles.

A particle is a disc, and takes care of flat faces. What can slip between two particles is a corner or a
round shape, so each link is tested against those. The contacts have three bodies, and are solved as presses.
"""

from sandbox.core.base.vectors import clamp, cross, dot, length, lower_corner, perpendicular, upper_corner
from sandbox.core.bodies.waking import wake
from sandbox.core.broad_phase.filters import should_collide
from sandbox.core.broad_phase.grid import level_excludes, query_level
from sandbox.core.contacts.cache import match_cached
from sandbox.core.contacts.timing import bounce_threshold
from sandbox.core.dim2.collision.impacts import record_hit
from sandbox.core.dim2.collision.manifold import height_along
from sandbox.core.state.collision import Proxy
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.joints import ON_LINK
from sandbox.core.state.tables import DYNAMIC, ROD, Contact, Joint
from sandbox.jit import Vec, inline, kernel, maximum, minimum, push, resize, vec


@inline
def open_contact(state: State2D, shape: int, index: int, normal: Vec) -> Contact:
    """Its second body is one end of the link, and always the same one."""
    joint, other, contact = (
        state.joints[index],
        state.broad_phase.proxies[shape],
        state.narrow_phase.contacts[push(state.narrow_phase.contacts)],
    )
    contact.a, contact.b = other.body, joint.b if state.bodies[joint.b].kind == DYNAMIC else joint.a
    contact.shape_a, contact.shape_b, contact.fabric_part = shape, state.bodies[contact.b].first_shape, index
    contact.normal, contact.compound = normal, True
    contact.friction = other.friction * state.broad_phase.proxies[contact.shape_b].friction
    contact.tangent_speed = state.broad_phase.traits[shape].surface_speed
    last = match_cached(state, contact)
    contact.force, contact.friction_force, contact.second_force = last.force, last.friction_force, last.second_force
    for body in (other.body, joint.a, joint.b):
        wake(state, body)
    return contact


@inline
def side_of(state: State2D, joint: Joint, other: Proxy, along: Vec, offset: Vec) -> float:
    """1 if a shape is kept to the right of a link, else -1. A soft body's rim keeps all on its outside."""
    return 1.0 if state.bodies[joint.a].next_in_ring or cross(along, offset) < 0.0 else -1.0


@kernel
def touch_strand(state: State2D, index: int, shape: int) -> None:
    joint, other, dt = state.joints[index], state.broad_phase.proxies[shape], state.dt
    start, end, path = state.motion.sweeps[joint.a], state.motion.sweeps[joint.b], state.motion.sweeps[other.body]
    along, radius = end.center - start.center, 0.5 * joint.width
    squared = dot(along, along)
    if squared < 1e-12:
        return
    offset = (
        other.center + state.motion.delta_positions[other.body].linear + path.velocity * path.start_time - start.center
    )
    side = side_of(state, joint, other, along, offset)
    normal = perpendicular(along) * (side / length(along))
    if dot(offset, normal) > radius:  # It is behind the rim of a soft body, and belongs to the far side.
        return
    front, points = height_along(state.broad_phase.rotated_vertices, other, normal) - other.radius, 0
    for vertex in range(other.first_vertex, other.first_vertex + max(other.sides, 1)):
        point = state.broad_phase.rotated_vertices[vertex].point if other.sides else vec(0.0, 0.0)
        first = dot(offset + point, along) / squared
        share = clamp(first, 0.0, 1.0)
        velocity = (
            path.velocity + perpendicular(other.centroid_offset + point) * state.motion.velocities[other.body].angular
        )
        velocity -= start.velocity * (1.0 - share) + end.velocity * share
        gap, closing = -dot(offset + point, normal) - radius - other.radius, dot(velocity, normal)
        reach = other.margin + state.broad_phase.proxies[state.bodies[joint.b].first_shape].margin
        if gap > reach + maximum(closing, 0.0) * dt or dot(point, normal) < front - radius or points == 2:
            continue
        if gap < -radius - length(along):  # The link runs through the shape, and pushing on it would never end.
            continue
        time = minimum(maximum(gap - reach, 0.0) / maximum(closing, 1e-9), dt)
        shares = first + dot(velocity, along) / squared * time, first + dot(velocity, along) / squared * dt
        if maximum(shares[0], shares[1]) <= 0.0 or minimum(shares[0], shares[1]) >= 1.0:
            continue

        contact = (
            open_contact(state, shape, index, normal)
            if points == 0
            else state.narrow_phase.contacts[len(state.narrow_phase.contacts) - 1]
        )
        arm = other.centroid_offset + point + normal * other.radius
        if points == 0:
            contact.separation, contact.anchor_a = gap, arm
            contact.anchor_b = path.center + arm + normal * gap - state.motion.sweeps[contact.b].center
            if closing > bounce_threshold(state, contact):
                hit = state.events.pending_hits[push(state.events.pending_hits)]
                hit.event, hit.contact = len(state.events.current), len(state.narrow_phase.contacts) - 1
                record_hit(state, contact, time, 0.0, closing, 0.0)
        else:
            contact.second_separation, contact.span = gap, cross(normal, arm - contact.anchor_a)
            state.direct_contacts.on_links[len(state.direct_contacts.on_links) - 1].has_partner = True
        press = state.direct_contacts.on_links[push(state.direct_contacts.on_links)]
        press.contact, press.point, press.form, press.side = len(state.narrow_phase.contacts) - 1, points, ON_LINK, side
        press.a, press.b, press.c, press.anchor_a = other.body, joint.a, joint.b, other.centroid_offset + point
        press.radius_a, press.radius_b = other.radius, radius
        contact.point_count = points = points + 1
    if points == 1:
        state.narrow_phase.contacts[len(state.narrow_phase.contacts) - 1].second_force = 0.0


@kernel
def collide_links(state: State2D) -> None:
    resize(state.direct_contacts.on_links, 0)
    resize(state.events.pending_hits, 0)
    for index in state.joint_graph.link_colliders:
        joint = state.joints[index]
        if joint.kind == ROD and joint.rest < 0.5 * joint.width:  # Its particles overlap, and leave no gap.
            continue
        start, end, body = state.motion.sweeps[joint.a], state.motion.sweeps[joint.b], state.bodies[joint.b]
        swell = 0.5 * joint.width + maximum(length(start.velocity), length(end.velocity)) * state.dt
        low = lower_corner(start.center, end.center) - vec(swell, swell)
        high = upper_corner(start.center, end.center) + vec(swell, swell)
        resize(state.broad_phase.query_results, 0)
        for number in range(
            0 if state.motion.moving[joint.a] or state.motion.moving[joint.b] else state.broad_phase.still_levels,
            len(state.broad_phase.levels),
        ):
            if not level_excludes(state.broad_phase.levels[number], body.group, body.fabric_id):
                query_level(state, state.broad_phase.levels[number], low, high)
        for shape in state.broad_phase.query_results:
            other, is_solid = state.broad_phase.proxies[shape], not state.broad_phase.traits[shape].one_way
            for particle in (joint.a, joint.b):
                proxy = state.broad_phase.proxies[state.bodies[particle].first_shape]
                is_solid = is_solid and (should_collide(state, other, proxy) or not (proxy.dynamic or other.dynamic))
            if is_solid and (other.dynamic or body.kind == DYNAMIC or state.bodies[joint.a].kind == DYNAMIC):
                touch_strand(state, index, shape)
