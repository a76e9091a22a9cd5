"""Giving lanes to the iterated links and their particles, so that eight links can be solved without a gather.

The particles are taken in the order of their rows, and are cut into eight equal runs, one for each lane. A cloth is
built row by row, so each lane gets a strip of it, and the same link of all eight strips joins the same two blocks:

    lane 0:    0 -  1 -  2 - ... -  9
    lane 1:   10 - 11 - 12 - ... - 19
    block:     0    1    2          9

A link from one strip to the next, such as that from 9 to 10, reads its second block shifted by a lane. Any graph can be
packed in this way. One with no regular pattern only leaves more lanes unused.
"""

import math

from sandbox.core.bodies.motion import GROUP_SIZE
from sandbox.core.fabric.particles import QUANTITIES, column_of
from sandbox.core.fabric.tethers import pack_tethers
from sandbox.core.solver.coloring import COLORS
from sandbox.core.solver.softness import stable_spring
from sandbox.core.solver.springs import spring_constants
from sandbox.core.state.joints import LINK_CANDIDATE
from sandbox.core.state.state import State
from sandbox.core.state.tables import SPRING
from sandbox.jit import LANES, clear, inline, is_3d, kernel, lane, lowest_bit, push, resize

MAX_SEARCHED_GROUPS = 32
"""The number of groups that a link tries to join. Without a limit, a body with many links would take quadratic time."""


@kernel
def count_links(state: State) -> int:
    """Set each body's entry of `particle_slots` to its number of links, or to -1 if it is no particle.

    Return the number of particles.
    """
    counts, particles = state.fabric.particle_slots, 0
    resize(counts, len(state.bodies))
    for body in range(len(counts)):
        counts[body] = -1
    for tether in state.fabric.tethers:
        counts[tether.body] = 0
    for index, method in enumerate(state.joint_graph.methods):
        if method == LINK_CANDIDATE:
            for body in (state.joints[index].a, state.joints[index].b):
                counts[body] = max(counts[body], 0) + 1
    for count in counts:
        particles += count >= 0
    return particles


@kernel
def pack_particles(state: State) -> None:
    """Give a slot to each body that has a link or a tether, and find the blocks that are shared in every step.

    Those have a body with a joint of another kind or in a soft body. In 3D a solid can touch any triangle, so all are.
    """
    fabric, slots, rank = state.fabric, state.fabric.particle_slots, 0
    blocks = (count_links(state) + LANES - 1) // LANES
    resize(fabric.particles, blocks)
    resize(fabric.shared, blocks)
    resize(fabric.always_shared, blocks)
    fabric.column_size = LANES * (blocks + 1)
    resize(fabric.values, column_of(state, QUANTITIES, 0))
    resize(fabric.particle_groups, (len(slots) + GROUP_SIZE - 1) // GROUP_SIZE)
    for index in range(len(fabric.values)):
        fabric.values[index] = 0.0
    for index, block in enumerate(fabric.particles):
        clear(block)
        fabric.always_shared[index] = is_3d(block.velocity_increment)
    for group in range(len(fabric.particle_groups)):
        fabric.particle_groups[group] = GROUP_SIZE * (group + 1) <= len(slots)
    for body, links in enumerate(slots):
        if links < 0:
            fabric.particle_groups[body // GROUP_SIZE] = False
            continue
        has_others = state.joint_graph.nodes[body].count > links or state.bodies[body].next_in_ring != 0
        fabric.always_shared[rank % blocks] |= has_others and state.motion.inverse_masses[body].linear > 0.0
        slots[body] = LANES * (rank % blocks) + rank // blocks
        lane(fabric.particles, slots[body]).bodies = body
        rank += 1


@kernel
def join_group(state: State, first: int, second: int) -> int:
    """Put the link between two slots into a group, and return eight times the group's index plus the link's lane."""
    a, b = (first, second) if first % LANES <= second % LANES else (second, first)
    groups, last_groups = state.fabric.link_groups, state.fabric.last_groups
    shift, bit = b % LANES - a % LANES, 1 << a % LANES
    index = last_groups[a // LANES]
    for _ in range(MAX_SEARCHED_GROUPS if a // LANES != b // LANES else 0):  # Links within a block may share an end.
        if index < 0:
            break
        group = groups[index]
        if group.b == b // LANES and group.shift == shift and not group.lanes & bit:
            group.lanes |= bit
            return LANES * index + a % LANES
        index = group.next
    index = push(groups)
    group = groups[index]
    group.a, group.b, group.shift, group.lanes, group.next = a // LANES, b // LANES, shift, bit, last_groups[a // LANES]
    last_groups[group.a] = index
    return LANES * index + a % LANES


@kernel
def color_groups(state: State) -> int:
    """Colour the groups greedily, and return the number of colours.

    Groups of one colour touch no block in common. A shifted group also touches the block after its second. A group with
    no free colour gets a colour to itself.
    """
    used, colors = state.fabric.colors_used, 0
    resize(used, len(state.fabric.particles) + 1)
    for block in range(len(used)):
        used[block] = 0
    for group in state.fabric.link_groups:
        last = group.b + (group.shift > 0)
        color = lowest_bit(~(used[group.a] | used[group.b] | used[last]))
        for block in (group.a, group.b, last):
            used[block] |= 1 << color if color < COLORS else 0
        group.place = color if color < COLORS else colors
        colors = max(colors, group.place + 1)
    return colors


@kernel
def sort_groups(state: State) -> None:
    """Give each group its place in the order of solving, by a counting sort of the colours.

    The last colour goes first, which gives a hanging cloth a tenth less strain at its worst.
    """
    groups, ends, colors = state.fabric.link_groups, state.fabric.color_ends, color_groups(state)
    resize(ends, 0)
    for _ in range(colors):
        push(ends)
    for group in groups:
        group.place = colors - 1 - group.place
        ends[group.place] += 1
    first = 0
    for color, count in enumerate(ends):
        ends[color], first = first, first + count
    for group in groups:
        color = group.place
        group.place = ends[color]
        ends[color] += 1


@inline
def load_link(state: State, index: int, slot: int) -> None:
    """Fill a slot from joint `index`.

    A spring that is too stiff to be iterated is treated as rigid. Any other spring gets the damping that keeps it
    stable.
    """
    fabric, joint, h = state.fabric, state.joints[index], state.h
    link, start, spring = lane(fabric.links, slot), lane(fabric.link_starts, slot), lane(fabric.link_springs, slot)
    start.length, start.impulse = joint.rest, -joint.forces.x * h
    link.effective_mass = 1.0 / (
        state.motion.inverse_masses[joint.a].linear + state.motion.inverse_masses[joint.b].linear
    )
    link.min_impulse = 0.0 if (joint.pulls_only if joint.kind == SPRING else joint.low < joint.high) else -math.inf
    if joint.kind == SPRING:
        stiffness, damping = spring_constants(state, index)
        resistance, stiffness_fraction = stable_spring(stiffness, damping + h * stiffness, link.effective_mass, h)
        if stiffness_fraction == 1.0:
            spring.bias_rate, spring.compliance = stiffness / resistance, link.effective_mass / (h * resistance)
            fabric.has_elastic_links = True


@kernel
def pack_links(state: State) -> None:
    """Lay out the particles, the links and the tethers in lanes. The layout lasts until the joint graph is rebuilt."""
    fabric, slots, groups = state.fabric, state.fabric.link_slots, state.fabric.link_groups
    pack_particles(state)
    pack_tethers(state)
    resize(groups, 0)
    resize(fabric.last_groups, len(fabric.particles))
    for block in range(len(fabric.particles)):
        fabric.last_groups[block] = -1
    resize(slots, len(state.joints) if len(fabric.particles) else 0)
    for index in range(len(slots)):
        joint, slots[index] = state.joints[index], -1
        if state.joint_graph.methods[index] == LINK_CANDIDATE:
            slots[index] = join_group(state, fabric.particle_slots[joint.a], fabric.particle_slots[joint.b])
    sort_groups(state)

    resize(fabric.links, len(groups))
    resize(fabric.link_ends, len(groups))
    resize(fabric.link_starts, len(groups))
    resize(fabric.link_springs, len(groups))
    for group in groups:
        ends = fabric.link_ends[group.place]
        ends.a, ends.b = LANES * group.a, LANES * group.b + group.shift
        clear(fabric.links[group.place])
        clear(fabric.link_starts[group.place])
        clear(fabric.link_springs[group.place])
    fabric.has_elastic_links = False
    for index, slot in enumerate(slots):
        if slot >= 0:
            slots[index] = LANES * groups[slot // LANES].place + slot % LANES
            load_link(state, index, slots[index])
