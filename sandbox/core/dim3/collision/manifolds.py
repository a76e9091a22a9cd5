"""The narrow phase for solids that are not balls. Each contact gets a manifold of up to four points.

As for a ball, the points are found where the solids first meet along their paths, and their separations are
extrapolated back to the start of the step. A manifold whose solids have barely moved against each other is recycled,
with the separations that the last step's solver left in it. That idea is Erin Catto's, from Box3D.
"""

import math

from sandbox.core.base.tolerances import SPECULATIVE_MARGIN, SWEEP_TOLERANCE
from sandbox.core.base.vectors import dot, length, manhattan_length
from sandbox.core.bodies.waking import wake
from sandbox.core.contacts.cache import find_cached
from sandbox.core.contacts.depth import MIN_DEEP_THRESHOLD
from sandbox.core.dim3.collision.convex import rough_separation
from sandbox.core.dim3.collision.faces import any_tangent
from sandbox.core.dim3.collision.patches import choose_points, find_convex_patch, find_mesh_patches, speed_at
from sandbox.core.dim3.collision.sweeps import Path, Span, is_convex, path_of
from sandbox.core.dim3.quaternions import cross, rotate
from sandbox.core.state.collision import Pair, Proxy
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.records3d import Contact3D
from sandbox.core.state.rigid3d import MAX_POINTS, Manifold, ManifoldPoint, Patch
from sandbox.core.state.solids import CAPSULE, CYLINDER, MESH
from sandbox.core.state.tables import IN_BLOCK, SENSOR
from sandbox.jit import Vec3, copy, expect, inline, kernel, maximum, minimum, push, resize, vec

UNUSED_SEPARATION = 1e9
"""The separation of an unused point of a manifold, in metres. It is too large for the point ever to push."""
MAX_DRIFT, MAX_DRIFT_FRACTION = 0.005, 0.1
"""The motion up to which a manifold is recycled, in metres, and as a fraction of the smaller solid's inner radius."""
FRICTION_FADE = 0.002
"""The height above the deepest point over which a point stops counting towards a patch's centre, in metres."""
WARM_COSINE = 0.9
"""The cosine of the angle by which a normal may turn in one step, and still keep its forces."""


@inline
def add_manifold(state: State3D) -> int:
    """Add a manifold and its points, none of them cleared, and return the manifold's row."""
    collision, index = state.manifold_collision, len(state.manifold_collision.manifolds)
    resize(collision.manifolds, index + 1)
    resize(collision.points, MAX_POINTS * (index + 1))
    return index


@kernel
def copy_manifold(state: State3D, contact: Contact3D) -> None:
    """Give a copy of one of the last step's contacts a copy of its manifold."""
    collision, old, contact.manifold = state.manifold_collision, contact.manifold, add_manifold(state)
    copy(collision.manifolds[contact.manifold], state.last_manifolds[old])
    for point in range(MAX_POINTS):
        copy(collision.points[MAX_POINTS * contact.manifold + point], state.last_points[MAX_POINTS * old + point])


@kernel
def start_manifolds(state: State3D) -> None:
    """Start this step's manifolds with a blank one, and with those between still bodies. See `contacts.cache`."""
    collision, narrow_phase = state.manifold_collision, state.narrow_phase
    if narrow_phase.steps_since_partition < 2:
        resize(collision.manifolds, 0)
        copy_manifold(state, narrow_phase.contacts[0])
        for index in range(1, narrow_phase.first_awake):
            if narrow_phase.contacts[index].manifold:
                copy_manifold(state, narrow_phase.contacts[index])
        collision.first_awake = len(collision.manifolds)
    count = collision.first_awake + (len(state.broad_phase.pairs) // 2 if len(collision.manifolds) > 1 else 0)
    expect(collision.manifolds, count)
    expect(collision.points, MAX_POINTS * count)
    resize(collision.manifolds, collision.first_awake)
    resize(collision.points, MAX_POINTS * collision.first_awake)


@inline
def smaller_size(a: Proxy, b: Proxy) -> float:
    """Return the inner radius of the smaller dynamic solid of a pair."""
    return minimum(a.inner_radius if a.dynamic else math.inf, b.inner_radius)


@inline
def lever_of(point: ManifoldPoint) -> Vec3:
    """Return the vector whose dot product with a result of `tilting` is the motion of a point along the normal."""
    return vec(1.0, point.lever_x, point.lever_y)


@inline
def offset_of(contact: Contact3D, manifold: Manifold, point: ManifoldPoint) -> Vec3:
    """Return the offset of a point from the centre of its patch."""
    return cross(contact.normal, manifold.tangent) * point.lever_x - manifold.tangent * point.lever_y


@inline
def tilting(contact: Contact3D, manifold: Manifold, a: Vec3, b: Vec3) -> Vec3:
    """Return how two spins or rotations open a patch at its centre, and how they tilt it about its two axes."""
    opening = dot(contact.normal, cross(b, manifold.anchor_b) - cross(a, manifold.anchor_a))
    return vec(opening, dot(b - a, manifold.tangent), dot(b - a, cross(contact.normal, manifold.tangent)))


@kernel
def choose_leading_point(state: State3D, contact: Contact3D, start: float) -> float:
    """Let a contact stand for the point of its manifold that will close first, or else for the deepest.

    The shared code knows nothing of rotation, so that goes into the contact's separation and its surface speed. Return
    a rank, which is lower for a contact that is more urgent.
    """
    collision, rotation, sweeps = state.manifold_collision, state.rotation, state.linear_sweeps
    manifold, a, b, best = collision.manifolds[contact.manifold], contact.a, contact.b, math.inf
    turned = tilting(contact, manifold, rotation.delta_rotations[a].angular, rotation.delta_rotations[b].angular)
    turning = tilting(contact, manifold, rotation.spins[a].angular, rotation.spins[b].angular)
    offset = dot(contact.normal, sweeps[b].offset - sweeps[a].offset)
    speed = dot(contact.normal, sweeps[b].velocity - sweeps[a].velocity)
    for index in range(MAX_POINTS * contact.manifold, MAX_POINTS * contact.manifold + contact.manifold_points):
        point = collision.points[index]
        closing, separation = -speed - dot(turning, lever_of(point)), point.separation + dot(turned, lever_of(point))
        gap = separation + offset - closing * start
        rank = gap if gap < -MIN_DEEP_THRESHOLD and start == 0.0 else state.dt + 1.0 + abs(gap + MIN_DEEP_THRESHOLD)
        if closing * state.dt > maximum(gap, 0.0) + SWEEP_TOLERANCE:
            rank = minimum((maximum(gap, 0.0) + SWEEP_TOLERANCE) / closing, rank)
        if rank < best:
            best, contact.normal_surface_speed = rank, closing + speed
            contact.separation = manifold.leading_separation = separation
            manifold.leading_anchor = manifold.anchor_b + offset_of(contact, manifold, point)
    return best


@inline
def recycle(state: State3D, pair: Pair, cached: int) -> bool:
    """Give a new pair its contact of the last step again and return True, if its solids have barely moved."""
    last, motion, spins = state.last_contacts[cached], state.motion, state.rotation.spins
    a, b, manifold = last.a, last.b, state.last_manifolds[last.manifold]
    if last.point_count == 0 or last.role != IN_BLOCK or motion.sweeps[a].modified or motion.sweeps[b].modified:
        return False
    speed = manhattan_length(motion.velocities[b].linear - motion.velocities[a].linear)
    speed += (manhattan_length(spins[a].angular) + manhattan_length(spins[b].angular)) * manifold.reach
    size = smaller_size(state.broad_phase.proxies[pair.a], state.broad_phase.proxies[pair.b])
    if not manifold.drift + speed * state.dt < minimum(MAX_DRIFT, MAX_DRIFT_FRACTION * size):
        return False
    pair.contact = push(state.narrow_phase.contacts)
    contact = state.narrow_phase.contacts[pair.contact]
    copy(contact, last)
    copy_manifold(state, contact)
    contact.impulse, contact.separation, state.contact_cache.unmatched[cached] = 0.0, manifold.leading_separation, False
    if contact.force == 0.0:
        choose_leading_point(state, contact, 0.0)
    return True


@kernel
def write_manifold(state: State3D, contact: Contact3D, paths: tuple[Path, Path], patch: Patch, first: int) -> None:
    """Fill a contact's manifold from the chosen candidates of a patch, which start at the row `first`."""
    collision, normal, count = state.manifold_collision, patch.normal, contact.manifold_points
    manifold, candidates, deepest = collision.manifolds[contact.manifold], collision.candidates, math.inf
    for index in range(first, first + count):
        deepest = minimum(candidates[index].separation, deepest)
    center, total = vec(0.0, 0.0, 0.0), 0.0
    for index in range(first, first + count):
        weight = maximum(1.0 - (candidates[index].separation - deepest) / FRICTION_FADE, 0.0)
        center, total = center + candidates[index].point * weight, total + weight
    center, tangent, turns = center / total, any_tangent(normal), state.rotation.delta_rotations
    contact.normal, manifold.tangent, manifold.anchor_b = normal, tangent, center
    manifold.anchor_a = center + patch.between - normal * deepest
    turned = tilting(contact, manifold, turns[contact.a].angular, turns[contact.b].angular)
    offset = dot(normal, paths[1].offset - paths[0].offset)
    for index in range(MAX_POINTS):
        point = collision.points[MAX_POINTS * contact.manifold + index]
        point.lever_x, point.lever_y, point.separation, point.share = 0.0, 0.0, UNUSED_SEPARATION, 0.0
        if index < count:
            candidate = candidates[first + index]
            lever = cross(candidate.point - center, normal)
            point.lever_x, point.lever_y = dot(lever, tangent), dot(lever, cross(normal, tangent))
            moved = (
                offset
                + dot(turned, lever_of(point))
                + speed_at(paths, normal, candidate.point, patch.between) * patch.time
            )
            point.separation = candidate.separation - moved


@kernel
def inherit_forces(state: State3D, contact: Contact3D, last: Contact3D) -> None:
    """Warm start a contact from one of the last step. Each old point leaves its force to the nearest new one."""
    points, first = state.manifold_collision.points, MAX_POINTS * contact.manifold
    manifold, old = state.manifold_collision.manifolds[contact.manifold], state.last_manifolds[last.manifold]
    contact.force, contact.friction_force = last.force, last.friction_force
    manifold.twist_torque, manifold.rolling_torque = old.twist_torque, old.rolling_torque
    for source in range(MAX_POINTS * last.manifold, MAX_POINTS * last.manifold + last.manifold_points):
        lever = cross(
            old.anchor_b - manifold.anchor_b + offset_of(last, old, state.last_points[source]), contact.normal
        )
        x, y = dot(lever, manifold.tangent), dot(lever, cross(contact.normal, manifold.tangent))
        best, best_distance = first, math.inf
        for index in range(first, first + contact.manifold_points):
            distance = (points[index].lever_x - x) ** 2 + (points[index].lever_y - y) ** 2
            best, best_distance = index if distance < best_distance else best, minimum(distance, best_distance)
        points[best].share += state.last_points[source].share


@kernel
def find_heir(state: State3D, cached: int, patch: int) -> tuple[int, bool]:
    """Return the last contact of a pair that is most like a patch, and whether the patch should have its forces.

    `cached` is the first of the pair's last contacts in the cache. No two patches get the forces of one contact.
    """
    patches, best, best_cosine, first = state.manifold_collision.patches, cached, -2.0, state.last_contacts[cached]
    while cached:
        last = state.last_contacts[cached]
        if (
            last.shape_a == first.shape_a
            and last.shape_b == first.shape_b
            and last.role != SENSOR
            and not last.fabric_part
        ):
            cosine = dot(last.normal, patches[patch].normal)
            best, best_cosine = cached if cosine > best_cosine else best, maximum(cosine, best_cosine)
        cached = state.contact_cache.chain[cached] if first.sibling else 0
    is_warm = best_cosine > WARM_COSINE
    for other in patches:
        is_warm &= dot(other.normal, state.last_contacts[best].normal) <= best_cosine
    return best, is_warm


@kernel
def apply_surfaces(state: State3D, pair: Pair, contact: Contact3D) -> None:
    """Give a contact its shapes, its materials, and the speed of any conveyor."""
    proxies, traits, manifold = (
        state.broad_phase.proxies,
        state.broad_phase.traits,
        state.manifold_collision.manifolds[contact.manifold],
    )
    a, b = proxies[pair.a], proxies[pair.b]
    contact.shape_a, contact.shape_b, contact.a, contact.b, contact.point_count = pair.a, pair.b, a.body, b.body, 1
    contact.friction, contact.restitution = a.sqrt_friction * b.sqrt_friction, maximum(a.restitution, b.restitution)
    contact.force, contact.friction_force = 0.0, vec(0.0, 0.0, 0.0)
    manifold.twist_torque, manifold.rolling_torque = 0.0, vec(0.0, 0.0, 0.0)
    is_mesh = state.placements[pair.a].form == MESH
    is_on_fabric = a.filtered | b.filtered and (state.bodies[a.body].fabric_id | state.bodies[b.body].fabric_id) != 0
    contact.compound = traits[pair.a].compound or traits[pair.b].compound or is_mesh or is_on_fabric
    manifold.drift, reach, radius, belt = math.inf if is_mesh else 0.0, 0.0, math.inf, vec(0.0, 0.0, 0.0)
    for shape in (pair.a, pair.b):
        proxy, solid = proxies[shape], state.placements[shape]
        if proxy.dynamic:
            reach = maximum(traits[shape].max_extent + solid.radius, reach)
            if solid.form <= CAPSULE or (solid.form == CYLINDER and abs(dot(solid.y, contact.normal)) < 0.99):
                radius = minimum(solid.radius + solid.half_extents.x, radius)
            proxy.constrained |= is_on_fabric and contact.separation < SPECULATIVE_MARGIN
        if traits[shape].surface_speed:  # The belt runs clockwise about the body's own z axis.
            axle = rotate(vec(0.0, 0.0, 1.0), state.bodies[proxy.body].orientation)
            belt += cross(contact.normal, axle) * traits[shape].surface_speed
    resistance = maximum(traits[pair.a].rolling_resistance, traits[pair.b].rolling_resistance)
    manifold.reach, manifold.rolling_resistance = reach, resistance * radius if radius < math.inf else 0.0
    contact.surface_velocity, contact.tangent_speed = belt, length(belt)


@inline
def margin_of(state: State3D, proxy: Proxy) -> float:
    """Return a solid's margin, without what a kinematic one has for its rotation, which its path accounts for."""
    return proxy.margin if proxy.dynamic else SPECULATIVE_MARGIN


@inline
def are_apart(state: State3D, pair: Pair) -> bool:
    """Return True if a quick test shows that a pair, which has had no impact, stays beyond its margin in this step."""
    a, b, solid = state.broad_phase.proxies[pair.a], state.broad_phase.proxies[pair.b], state.placements[pair.a]
    if not is_convex(solid):
        return False
    separation, normal = rough_separation(state.geometry, solid, state.placements[pair.b])
    closing = dot(normal, state.linear_sweeps[a.body].velocity - state.linear_sweeps[b.body].velocity)
    closing += length(state.rotation.spins[a.body].angular) * state.broad_phase.traits[pair.a].max_extent
    closing += length(state.rotation.spins[b.body].angular) * state.broad_phase.traits[pair.b].max_extent
    return separation - maximum(closing, 0.0) * state.dt > margin_of(state, a) + margin_of(state, b)


@kernel
def make_manifolds(state: State3D, pair: Pair) -> bool:
    """Make or update the contacts of a pair. Return False if it has none. `pair.contact` is the most urgent."""
    collision, contacts, sweeps = state.manifold_collision, state.narrow_phase.contacts, state.motion.sweeps
    a, b = state.broad_phase.proxies[pair.a], state.broad_phase.proxies[pair.b]
    start, cached = (
        maximum(sweeps[a.body].start_time, sweeps[b.body].start_time),
        find_cached(state, pair.a, pair.b, False, 0),
    )
    last, first_old = state.last_contacts[cached], pair.contact
    is_recycled = last.manifold > 0 and first_old == 0 and start == 0.0 and recycle(state, pair, cached)
    if cached == 0 and first_old == 0 and start == 0.0 and are_apart(state, pair):
        return False
    resize(collision.patches, 0)
    if not is_recycled:
        paths, size = (path_of(state, pair.a), path_of(state, pair.b)), smaller_size(a, b)
        margin = margin_of(state, a) + margin_of(state, b)
        span = Span(start, state.dt, margin, 0.25 * size, 0.5 * margin, minimum(SWEEP_TOLERANCE, 0.25 * size))
        resize(collision.candidates, 0)
        if state.placements[pair.a].form == MESH:
            find_mesh_patches(state, state.placements[pair.a], state.placements[pair.b], paths, span)
        else:
            guess = contacts[first_old].normal if first_old else last.normal
            find_convex_patch(state, (pair.a, pair.b), paths, span, guess, last.force > 0.0)
        if first_old or len(collision.patches):
            fill_contacts(state, pair, paths, cached, start)
    has_contact = is_recycled or len(collision.patches) > 0
    if has_contact and (a.needs_traits or b.needs_traits):
        wake(state, a.body)
        wake(state, b.body)
    return has_contact


@kernel
def fill_contacts(state: State3D, pair: Pair, paths: tuple[Path, Path], cached: int, start: float) -> None:
    """Make a contact of each patch. Those that the pair had before an impact are used again, or else switched off."""
    collision, contacts = state.manifold_collision, state.narrow_phase.contacts
    tiny = 0.02 * smaller_size(state.broad_phase.proxies[pair.a], state.broad_phase.proxies[pair.b])
    head = spare = pair.contact
    first, best_rank = 0, math.inf
    for number, patch in enumerate(collision.patches):
        index, is_new = spare, spare == 0
        if is_new:
            index = push(contacts)
            contacts[index].manifold = add_manifold(state)
            if head:
                contacts[index].sibling, contacts[head].sibling = contacts[head].sibling or head, index
            head = head or index
        else:
            spare = 0 if contacts[index].sibling == head else contacts[index].sibling
        contact = contacts[index]
        contact.a, contact.b = state.broad_phase.proxies[pair.a].body, state.broad_phase.proxies[pair.b].body
        contact.manifold_points, count = choose_points(collision.candidates, first, number, patch.normal, tiny)
        write_manifold(state, contact, paths, patch, first)
        first, rank = first + count, choose_leading_point(state, contact, start)
        apply_surfaces(state, pair, contact)
        if cached:
            heir, is_warm = find_heir(state, cached, number)
            if is_new:
                state.contact_cache.unmatched[heir], contact.touching = False, state.last_contacts[heir].touching
            if is_warm and (start == 0.0 or not is_new):
                inherit_forces(state, contact, state.last_contacts[heir])
        if rank < best_rank or number == 0:
            pair.contact, best_rank = index, rank
    while spare:
        contacts[spare].point_count, contacts[spare].force = 0, 0.0
        spare = 0 if contacts[spare].sibling == head else contacts[spare].sibling
