"""Contacts along the links of ropes and soft bodies, between their particles.

A particle is a circle, and its own contacts deal with flat faces. Only a corner or a round shape can slip between two
particles, so each link is tested against the vertices of nearby shapes. Such a contact involves three bodies: the shape
and both ends of the link. It is therefore solved as a direct contact, together with the joints.
"""

from sandbox.core.base.vectors import clamp, cross, dot, length, lower_corner, perpendicular, upper_corner
from sandbox.core.bodies.waking import wake
from sandbox.core.broad_phase.filters import should_collide
from sandbox.core.broad_phase.grid import level_excludes, query_level
from sandbox.core.contacts.cache import match_cached
from sandbox.core.contacts.timing import bounce_threshold
from sandbox.core.dim2.collision.impacts import record_hit
from sandbox.core.dim2.collision.manifold import extent_along
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.joints import ON_LINK
from sandbox.core.state.tables import DYNAMIC, ROD, Contact
from sandbox.jit import Vec, inline, kernel, maximum, minimum, push, resize, vec


@inline
def add_link_contact(state: State2D, shape: int, link: int, normal: Vec) -> Contact:
    """Append and return a warm-started contact between a shape and a link, with no points yet, and wake its bodies.

    The contact's second body is always the same end of the link, so that the contact cache can match it.
    """
    joint, other = state.joints[link], state.broad_phase.proxies[shape]
    contact = state.narrow_phase.contacts[push(state.narrow_phase.contacts)]
    contact.a, contact.b = other.body, joint.b if state.bodies[joint.b].kind == DYNAMIC else joint.a
    contact.shape_a, contact.shape_b, contact.fabric_part = shape, state.bodies[contact.b].first_shape, link
    contact.normal, contact.compound = normal, True
    contact.friction = other.sqrt_friction * state.broad_phase.proxies[contact.shape_b].sqrt_friction
    contact.tangent_speed = state.broad_phase.traits[shape].surface_speed
    last = match_cached(state, contact)
    contact.force, contact.friction_force, contact.second_force = last.force, last.friction_force, last.second_force
    for body in (other.body, joint.a, joint.b):
        wake(state, body)
    return contact


@kernel
def collide_link(state: State2D, link: int, shape: int) -> None:
    """Make a contact between a link and up to two of the vertices of a shape that are nearest to the link."""
    motion, vertices, dt = state.motion, state.broad_phase.rotated_vertices, state.dt
    contacts, on_links = state.narrow_phase.contacts, state.direct_contacts.on_links
    joint, other = state.joints[link], state.broad_phase.proxies[shape]
    start, end, sweep = motion.sweeps[joint.a], motion.sweeps[joint.b], motion.sweeps[other.body]
    along, radius = end.center - start.center, 0.5 * joint.width
    squared = dot(along, along)
    if squared < 1e-12:
        return
    offset = other.center + motion.delta_positions[other.body].linear + sweep.velocity * sweep.start_time - start.center
    # The side is 1 if the shape is kept to the right of the link. A soft body always keeps it there, on its outside.
    side = 1.0 if state.bodies[joint.a].next_in_ring or cross(along, offset) < 0.0 else -1.0
    normal = perpendicular(along) * (side / length(along))
    if dot(offset, normal) > radius:  # The shape is behind this link of a soft body, so the far side deals with it.
        return
    front, points = extent_along(vertices, other, normal) - other.radius, 0
    for vertex in range(other.first_vertex, other.first_vertex + max(other.sides, 1)):
        point = vertices[vertex].point if other.sides else vec(0.0, 0.0)
        fraction = dot(offset + point, along) / squared
        weight = clamp(fraction, 0.0, 1.0)
        velocity = sweep.velocity + perpendicular(other.centroid_offset + point) * motion.velocities[other.body].angular
        velocity -= start.velocity * (1.0 - weight) + end.velocity * weight
        separation, closing = -dot(offset + point, normal) - radius - other.radius, dot(velocity, normal)
        margin = other.margin + state.broad_phase.proxies[state.bodies[joint.b].first_shape].margin
        if separation > margin + maximum(closing, 0.0) * dt or dot(point, normal) < front - radius or points == 2:
            continue
        if separation < -radius - length(along):  # The link runs through the shape, and pushing would never free it.
            continue
        time = minimum(maximum(separation - margin, 0.0) / maximum(closing, 1e-9), dt)
        rate = dot(velocity, along) / squared
        first, last = fraction + rate * time, fraction + rate * dt
        if maximum(first, last) <= 0.0 or minimum(first, last) >= 1.0:  # The vertex passes beyond an end of the link.
            continue

        contact = add_link_contact(state, shape, link, normal) if points == 0 else contacts[len(contacts) - 1]
        anchor = other.centroid_offset + point + normal * other.radius
        if points == 0:
            contact.separation, contact.anchor_a = separation, anchor
            contact.anchor_b = sweep.center + anchor + normal * separation - motion.sweeps[contact.b].center
            if closing > bounce_threshold(state, contact):
                hit = state.events.pending_hits[push(state.events.pending_hits)]
                hit.event, hit.contact = len(state.events.current), len(contacts) - 1
                record_hit(state, contact, time, 0.0, closing, 0.0)
        else:
            contact.second_separation, contact.span = separation, cross(normal, anchor - contact.anchor_a)
            on_links[len(on_links) - 1].has_second_point = True
        direct = on_links[push(on_links)]
        direct.contact, direct.point_index, direct.form, direct.side = len(contacts) - 1, points, ON_LINK, side
        direct.a, direct.b, direct.c, direct.anchor_a = other.body, joint.a, joint.b, other.centroid_offset + point
        direct.radius_a, direct.radius_b = other.radius, radius
        contact.point_count = points = points + 1
    if points == 1:
        contacts[len(contacts) - 1].second_force = 0.0


@kernel
def collide_links(state: State2D) -> None:
    """Search the grid around each link collider, and collide the link with the solid shapes that are found."""
    broad_phase, motion = state.broad_phase, state.motion
    resize(state.direct_contacts.on_links, 0)
    resize(state.events.pending_hits, 0)
    for link in state.joint_graph.link_colliders:
        joint = state.joints[link]
        if joint.kind == ROD and joint.rest < 0.5 * joint.width:  # The link's particles overlap, and leave no opening.
            continue
        start, end, body = motion.sweeps[joint.a], motion.sweeps[joint.b], state.bodies[joint.b]
        padding = 0.5 * joint.width + maximum(length(start.velocity), length(end.velocity)) * state.dt
        low = lower_corner(start.center, end.center) - vec(padding, padding)
        high = upper_corner(start.center, end.center) + vec(padding, padding)
        resize(broad_phase.query_results, 0)
        first_level = 0 if motion.moving[joint.a] or motion.moving[joint.b] else 1
        for number in range(first_level, len(broad_phase.levels)):  # A still link needs only the moving shapes.
            if not level_excludes(broad_phase.levels[number], body.group, body.fabric_id):
                query_level(state, broad_phase.levels[number], low, high)
        for shape in broad_phase.query_results:
            other, is_solid = broad_phase.proxies[shape], not broad_phase.traits[shape].one_way
            for particle in (joint.a, joint.b):
                proxy = broad_phase.proxies[state.bodies[particle].first_shape]
                is_solid = is_solid and (should_collide(state, other, proxy) or not (proxy.dynamic or other.dynamic))
            if is_solid and (other.dynamic or body.kind == DYNAMIC or state.bodies[joint.a].kind == DYNAMIC):
                collide_link(state, link, shape)
