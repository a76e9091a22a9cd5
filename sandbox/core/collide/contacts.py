"""The narrow phase: a contact for each pair that touches, or will along its path this step."""

from sandbox.core.collide.manifold import Manifold, collide, collide_discs
from sandbox.core.collide.records import NEVER, Pair, Proxy
from sandbox.core.constants import BOUNCE_SPEED, SWEEP_ROUNDS, SWEEP_TOLERANCE
from sandbox.core.records import Contact
from sandbox.core.state import State
from sandbox.core.vectors import dot, length
from sandbox.jit import Vec, clear, inline, kernel, maximum, minimum, push, resize, vec


@kernel
def filters_allow(state: State, a: int, b: int) -> bool:
    """Whether groups, layers and joints let two bodies collide."""
    first, second = state.bodies[a], state.bodies[b]
    if (first.group and first.group == second.group) or (first.family and first.family == second.family):
        return False
    if not (first.mask >> second.layer) & (second.mask >> first.layer) & 1:
        return False
    if state.nodes[a].count > state.nodes[b].count:
        a, b = b, a
    node = state.nodes[a]
    for place in range(node.first, node.first + node.count):
        joint = state.joints[state.incident[place]]
        if not joint.collide and joint.a + joint.b - a == b:
            return False
    return True


@inline
def admit(state: State, pair: Pair) -> bool:
    """Put a new pair in its standard order, and say whether its shapes may collide at all."""
    first, second = min(pair.a, pair.b), max(pair.a, pair.b)
    a, b = state.proxies[first], state.proxies[second]
    pair.a, pair.b = (second, first) if a.sides == 0 and b.sides != 0 else (first, second)
    pair.suspect = False
    allowed = a.body != b.body and (a.dynamic | b.dynamic)
    if allowed and (a.filtered | b.filtered):
        allowed = filters_allow(state, a.body, b.body)
    pair.contact = 0 if allowed else NEVER
    return allowed


@kernel
def sweep(state: State, a: Proxy, b: Proxy) -> tuple[Manifold, Vec]:
    """The manifold where two shapes' paths meet, and how far `b` has by then moved against `a`.

    Each round advances to where the current separating plane would be crossed, which can never be past
    the meeting. Merely widening the margin would make fast bodies hit corners that they clear.
    """
    path_a, path_b = state.paths[a.body], state.paths[b.body]
    velocity = path_b.velocity - path_a.velocity
    shift = state.shifts[b.body].linear - state.shifts[a.body].linear
    margin, speed = a.margin + b.margin, length(velocity)
    start = time = maximum(path_a.since, path_b.since)
    rounds = 0
    while True:
        travel, left = shift + velocity * time, state.dt - time
        found = collide(state, a, b, b.center - a.center + travel, margin + speed * left)
        closing = -dot(found.normal, velocity)
        rounds += 1
        if found.gap < SWEEP_TOLERANCE or rounds == SWEEP_ROUNDS:
            return found, travel
        if found.gap >= closing * left:  # It never crosses this plane.
            comes_near = minimum(found.gap, found.gap - closing * left) < margin and (time == start or closing > 0.0)
            return (found if comes_near else Manifold(0, found.normal, found.point, found.gap, 0.0, 0.0)), travel
        time += found.gap / closing


@inline
def memory_slot(state: State, a: int, b: int) -> int:
    return (7 * a + b) & (len(state.memory_heads) - 1)


@kernel
def index_last_contacts(state: State) -> None:
    size = 64
    while size < 2 * len(state.last_contacts):
        size *= 2
    resize(state.memory_heads, size)
    resize(state.memory_chain, len(state.last_contacts))
    heads = state.memory_heads
    for slot in range(size):
        heads[slot] = 0
    for index in range(1, len(state.last_contacts)):
        slot = memory_slot(state, state.last_contacts[index].shape_a, state.last_contacts[index].shape_b)
        state.memory_chain[index] = heads[slot]
        heads[slot] = index


@inline
def recall_forces(state: State, contact: Contact) -> None:
    """Start from the forces that the same two shapes had last step. Points are matched by their side."""
    index = state.memory_heads[memory_slot(state, contact.shape_a, contact.shape_b)]
    last = state.last_contacts[index]
    while index and (last.shape_a != contact.shape_a or last.shape_b != contact.shape_b):
        index = state.memory_chain[index]
        last = state.last_contacts[index]
    contact.friction_force = last.friction_force
    if contact.points == 1:
        contact.force = last.force + last.second_force
    elif contact.span * last.span < 0.0:
        contact.force, contact.second_force = last.second_force, last.force
    else:
        contact.force, contact.second_force = last.force, last.second_force


@inline
def write_contact(state: State, pair: Pair, found: Manifold, travel: Vec) -> Contact:
    """Record a manifold found after `travel`, with its gaps counted back to the start of the step."""
    a, b = state.proxies[pair.a], state.proxies[pair.b]
    if pair.contact == 0:
        pair.contact = push(state.contacts)
    contact = state.contacts[pair.contact]
    contact.shape_a, contact.shape_b = pair.a, pair.b
    contact.a, contact.b = a.body, b.body
    contact.normal = found.normal
    contact.friction = a.friction * b.friction
    contact.restitution = maximum(a.restitution, b.restitution)
    contact.span = found.span
    contact.arm_a = a.arm + found.point
    contact.arm_b = b.arm + found.point + found.normal * found.gap - (b.center - a.center + travel)
    contact.gap = found.gap - dot(found.normal, travel)
    contact.second_gap = found.second_gap - dot(found.normal, travel)
    contact.points = found.points
    return contact


@inline
def impact_speed(state: State, a: Proxy, b: Proxy) -> float:
    """The speed above which two shapes are left to the impact pass: they bounce, or would sink in deep."""
    if a.restitution > 0.0 or b.restitution > 0.0:
        return BOUNCE_SPEED
    core = minimum(a.core, b.core) if a.dynamic and b.dynamic else (a.core if a.dynamic else b.core)
    return maximum(core / state.dt, BOUNCE_SPEED)


@inline
def list_suspect(state: State, index: int) -> None:
    if not state.pairs[index].suspect:
        state.pairs[index].suspect = True
        state.impacts[push(state.impacts)].pair = index


@kernel
def update_contacts(state: State) -> None:
    """Make this step's contacts from its pairs, and list those that may be impacts."""
    index_last_contacts(state)
    resize(state.impacts, 0)
    resize(state.contacts, len(state.pairs))  # At once, to spare many small growths.
    resize(state.contacts, 1)
    clear(state.contacts[0])
    dt = state.dt
    for index in range(1, len(state.pairs)):
        pair = state.pairs[index]
        if not admit(state, pair):
            continue
        a, b = state.proxies[pair.a], state.proxies[pair.b]
        margin, offset, travel = a.margin + b.margin, b.center - a.center, vec(0.0, 0.0)
        speed = length(state.paths[b.body].velocity - state.paths[a.body].velocity)
        if speed * dt > 0.5 * margin:
            found, travel = sweep(state, a, b)
            if found.points == 0:
                continue
        else:
            if a.sides == 0:
                found = collide_discs(travel, a.radius, offset, b.radius)
            else:
                found = collide(state, a, b, offset, margin)
            if found.gap > margin:
                continue

        contact = write_contact(state, pair, found, travel)
        if not (a.fresh | b.fresh):
            recall_forces(state, contact)
        if a.static | b.static:
            moving = b if a.static else a
            state.paths[moving.body].guarded |= found.gap < -0.25 * moving.core
        # Spin and this step's acceleration can add to `speed`, so the test errs on the safe side.
        turning = a.sides | b.sides
        if (2.0 * speed + (margin / dt if turning else 0.0)) > impact_speed(state, a, b):
            list_suspect(state, index)
