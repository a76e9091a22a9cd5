"""Contacts along the links of ropes and soft bodies, between their particles.

A particle is a disc, and takes care of flat faces. What can slip between two particles is a corner or a
round shape, so each link is tested against those. The contacts have three bodies, and are solved as presses.
"""

from sandbox.core.base.vectors import clamp, cross, dot, length, lower_corner, perpendicular, upper_corner
from sandbox.core.bodies.waking import wake
from sandbox.core.broad_phase.filters import should_collide
from sandbox.core.broad_phase.grid import level_excludes, query_level
from sandbox.core.contacts.cache import match_cached
from sandbox.core.contacts.events import record_hit
from sandbox.core.contacts.timing import bounce_threshold
from sandbox.core.dim2.collision.manifold import height_along
from sandbox.core.state.collision import Proxy
from sandbox.core.state.joints import ON_LINK
from sandbox.core.state.state import State
from sandbox.core.state.tables import DYNAMIC, ROD, Contact, Joint
from sandbox.jit import Vec, inline, kernel, maximum, minimum, push, resize, vec


@inline
def open_contact(state: State, shape: int, index: int, normal: Vec) -> Contact:
    """Its second body is one end of the link, and always the same one."""
    joint, other, contact = state.joints[index], state.proxies[shape], state.contacts[push(state.contacts)]
    contact.a, contact.b = other.body, joint.b if state.bodies[joint.b].kind == DYNAMIC else joint.a
    contact.shape_a, contact.shape_b, contact.link = shape, state.bodies[contact.b].first_shape, index
    contact.normal, contact.compound = normal, True
    contact.friction = other.friction * state.proxies[contact.shape_b].friction
    contact.tangent_speed = state.traits[shape].surface_speed
    last = match_cached(state, contact)
    contact.force, contact.friction_force, contact.second_force = last.force, last.friction_force, last.second_force
    for body in (other.body, joint.a, joint.b):
        wake(state, body)
    return contact


@inline
def side_of(state: State, joint: Joint, other: Proxy, along: Vec, offset: Vec) -> float:
    """1 if a shape is kept to the right of a link, else -1. A soft body's rim keeps all on its outside."""
    return 1.0 if state.bodies[joint.a].next_in_ring or cross(along, offset) < 0.0 else -1.0


@kernel
def touch_strand(state: State, index: int, shape: int) -> None:
    joint, other, dt = state.joints[index], state.proxies[shape], state.dt
    start, end, path = state.paths[joint.a], state.paths[joint.b], state.paths[other.body]
    along, radius = end.center - start.center, 0.5 * joint.width
    squared = dot(along, along)
    if squared < 1e-12:
        return
    offset = other.center + state.shifts[other.body].linear + path.velocity * path.start_time - start.center
    side = side_of(state, joint, other, along, offset)
    normal = perpendicular(along) * (side / length(along))
    if dot(offset, normal) > radius:  # It is behind the rim of a soft body, and belongs to the far side.
        return
    front, points = height_along(state.placed, other, normal) - other.radius, 0
    for vertex in range(other.first_vertex, other.first_vertex + max(other.sides, 1)):
        point = state.placed[vertex].point if other.sides else vec(0.0, 0.0)
        first = dot(offset + point, along) / squared
        share = clamp(first, 0.0, 1.0)
        velocity = path.velocity + perpendicular(other.centroid_offset + point) * state.velocities[other.body].angular
        velocity -= start.velocity * (1.0 - share) + end.velocity * share
        gap, closing = -dot(offset + point, normal) - radius - other.radius, dot(velocity, normal)
        reach = other.margin + state.proxies[state.bodies[joint.b].first_shape].margin
        if gap > reach + maximum(closing, 0.0) * dt or dot(point, normal) < front - radius or points == 2:
            continue
        if gap < -radius - length(along):  # The link runs through the shape, and pushing on it would never end.
            continue
        time = minimum(maximum(gap - reach, 0.0) / maximum(closing, 1e-9), dt)
        shares = first + dot(velocity, along) / squared * time, first + dot(velocity, along) / squared * dt
        if maximum(shares[0], shares[1]) <= 0.0 or minimum(shares[0], shares[1]) >= 1.0:
            continue

        contact = open_contact(state, shape, index, normal) if points == 0 else state.contacts[len(state.contacts) - 1]
        arm = other.centroid_offset + point + normal * other.radius
        if points == 0:
            contact.separation, contact.anchor_a = gap, arm
            contact.anchor_b = path.center + arm + normal * gap - state.paths[contact.b].center
            if closing > bounce_threshold(state, contact):
                hit = state.hits[push(state.hits)]
                hit.event, hit.contact = len(state.events), len(state.contacts) - 1
                record_hit(state, contact, time, 0.0, closing, 0.0)
        else:
            contact.second_separation, contact.span = gap, cross(normal, arm - contact.anchor_a)
            state.strand_presses[len(state.strand_presses) - 1].has_partner = True
        press = state.strand_presses[push(state.strand_presses)]
        press.contact, press.point, press.form, press.side = len(state.contacts) - 1, points, ON_LINK, side
        press.a, press.b, press.c, press.anchor_a = other.body, joint.a, joint.b, other.centroid_offset + point
        press.radius_a, press.radius_b = other.radius, radius
        contact.point_count = points = points + 1
    if points == 1:
        state.contacts[len(state.contacts) - 1].second_force = 0.0


@kernel
def collide_links(state: State) -> None:
    resize(state.strand_presses, 0)
    resize(state.hits, 0)
    for index in state.strands:
        joint = state.joints[index]
        if joint.kind == ROD and joint.rest < 0.5 * joint.width:  # Its particles overlap, and leave no gap.
            continue
        start, end, body = state.paths[joint.a], state.paths[joint.b], state.bodies[joint.b]
        swell = 0.5 * joint.width + maximum(length(start.velocity), length(end.velocity)) * state.dt
        low = lower_corner(start.center, end.center) - vec(swell, swell)
        high = upper_corner(start.center, end.center) + vec(swell, swell)
        resize(state.found, 0)
        for number in range(
            0 if state.moving[joint.a] or state.moving[joint.b] else state.still_levels, len(state.levels)
        ):
            if not level_excludes(state.levels[number], body.group, body.fabric_id):
                query_level(state, state.levels[number], low, high)
        for shape in state.found:
            other, is_solid = state.proxies[shape], not state.traits[shape].one_way
            for particle in (joint.a, joint.b):
                proxy = state.proxies[state.bodies[particle].first_shape]
                is_solid = is_solid and (should_collide(state, other, proxy) or not (proxy.dynamic or other.dynamic))
            if is_solid and (other.dynamic or body.kind == DYNAMIC or state.bodies[joint.a].kind == DYNAMIC):
                touch_strand(state, index, shape)
