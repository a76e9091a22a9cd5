"""Collision filtering: which pairs of shapes may collide, and which shapes a sensor or a query detects."""

from sandbox.core.state.collision import FILTERED_OUT, SENSING, Pair, Proxy
from sandbox.core.state.state import State
from sandbox.jit import inline, kernel, push

ROUND_RANK = 1 << 30
"""A number above every shape's index. It ranks a circle or a sphere after all shapes with sides."""


@kernel
def filters_allow(state: State, a: int, b: int) -> bool:
    """Return whether the groups, fabrics, layers and joints of two bodies let them collide."""
    first, second = state.bodies[a], state.bodies[b]
    if (first.group and first.group == second.group) or (first.fabric_id and first.fabric_id == second.fabric_id):
        return False
    if not (first.mask >> second.layer) & (second.mask >> first.layer) & 1:
        return False
    if state.joint_graph.nodes[a].count > state.joint_graph.nodes[b].count:
        a, b = b, a
    node = state.joint_graph.nodes[a]
    for place in range(node.first, node.first + node.count):
        joint = state.joints[state.joint_graph.incident[place]]
        if not joint.collide and joint.a + joint.b - a == b:
            return False
    return True


@inline
def should_collide(state: State, a: Proxy, b: Proxy) -> bool:
    """Return whether two shapes may push on each other."""
    if a.body == b.body or not (a.dynamic | b.dynamic):
        return False
    return not (a.filtered | b.filtered) or (not (a.sensor | b.sensor) and filters_allow(state, a.body, b.body))


@inline
def detects(state: State, a: Proxy, b: Proxy) -> bool:
    """Return whether shape `a` is a sensor that reports shapes like `b`."""
    return a.sensor and (not b.sensor or state.bodies[a.body].detects_sensors)


@kernel
def filter_sensor_pair(state: State, index: int) -> None:
    """List a pair as `SENSING`, with the sensor that detects the other shape first, if the filters allow it.

    A static sensor does not detect static shapes.
    """
    pair = state.broad_phase.pairs[index]
    a, b = state.broad_phase.proxies[pair.a], state.broad_phase.proxies[pair.b]
    if a.body != b.body and not (a.static & b.static) and filters_allow(state, a.body, b.body):
        pair.a, pair.b = (pair.a, pair.b) if detects(state, a, b) else (pair.b, pair.a)
        pair.contact = SENSING
        state.narrow_phase.sensor_pairs[push(state.narrow_phase.sensor_pairs)] = index


@inline
def rank_of(state: State, shape: int) -> int:
    """Return the number by which the shapes of a pair are ordered: its index, plus `ROUND_RANK` if it has no sides."""
    return shape + ROUND_RANK * (state.broad_phase.proxies[shape].sides == 0)


@inline
def set_shapes(pair: Pair, rank: int, other_rank: int) -> None:
    """Give a pair the two shapes that have these ranks, in the standard order."""
    pair.a, pair.b = min(rank, other_rank) & (ROUND_RANK - 1), max(rank, other_rank) & (ROUND_RANK - 1)


@inline
def reset_pair(pair: Pair) -> None:
    """Clear the results of a new pair."""
    pair.contact, pair.rotated_at = 0, 0.0
    pair.toi_candidate = pair.hit_candidate = pair.needs_serial_pass = pair.met_sensor = pair.deep = False


@inline
def filter_pair(state: State, pair: Pair, a: Proxy, b: Proxy) -> bool:
    """Return whether a pair may have a contact, and mark the pair `FILTERED_OUT` if not.

    If one shape detects the other, `needs_serial_pass` is set, and the caller must run `filter_sensor_pair`.
    """
    solid = should_collide(state, a, b)
    pair.contact = 0 if solid else FILTERED_OUT
    pair.needs_serial_pass = detects(state, a, b) or detects(state, b, a)
    return solid


@inline
def is_ignored(state: State, body: int) -> bool:
    """Return whether the query in progress has been told to skip a body."""
    return body < len(state.queries.ignored) and state.queries.ignored[body] == state.queries.number


@inline
def query_accepts(state: State, proxy: Proxy) -> bool:
    """Return whether a shape passes the filter of the query in progress."""
    query = state.queries
    is_wanted = query.mask >> state.bodies[proxy.body].layer & 1 == 1 and (query.with_sensors or not proxy.sensor)
    return is_wanted and proxy.body != 0 and not is_ignored(state, proxy.body)  # A removed shape has no body.
