"""An iterative solver for plain hinges, which solves eight at a time in SIMD lanes.

A plain hinge is an unbreakable revolute joint with no limit, spring or motor. It is a soft point-to-point constraint,
as in Box2D. It is solved here only if its island is too large for the direct solve, as a large net is. A 70x70 net of
hinges takes six times as long when the general joint solver iterates them one by one.
"""

from sandbox.core.base.vectors import clamp, cross, length, perpendicular, rotate, rotation_of
from sandbox.core.bodies.motion import pivot_of
from sandbox.core.fabric.links import CHUNK_SIZE, JOINT_GRAIN, PREFETCH_DISTANCE
from sandbox.core.fabric.particles import starting_offset
from sandbox.core.solver.coloring import add_edge, assign_slots, find_color_ends
from sandbox.core.solver.softness import ITERATED_CYCLES, ITERATED_DAMPING, JOINT_CORRECTION_SPEED, Softness, softness
from sandbox.core.state.dim2 import HingeBlock, HingeEnd, HingeRows, State2D
from sandbox.core.state.joints import HINGE_LANE
from sandbox.core.thread_pool import for_each_range, parallel_for
from sandbox.jit import (
    Lanes,
    WideVec,
    clear,
    gather,
    inline,
    kernel,
    lane,
    prefetch,
    resize,
    scatter,
    vec,
    where,
)

HINGE_GRAIN = 64
"""The minimum number of blocks of hinges that is worth handing to another thread."""
ROTATION_GRAIN = 512
"""The minimum number of bodies whose rotations are worth handing to another thread to work out."""


@kernel
def pack_hinges(state: State2D) -> None:
    """Colour the hinges, and give each a lane. The layout lasts until the joint graph is rebuilt."""
    resize(state.coloring.edges, 0)
    for index, method in enumerate(state.joint_graph.methods):
        if method == HINGE_LANE:
            add_edge(state, state.joints[index].a, state.joints[index].b, index)
    lanes, slots, count = state.hinge_lanes, state.hinge_lanes.slots, assign_slots(state)
    resize(lanes.blocks, count)
    resize(lanes.rows, count)
    resize(lanes.progress, count)
    resize(lanes.starts, count)
    for index in range(count):
        clear(lanes.blocks[index])
        clear(lanes.starts[index])
    resize(slots, len(state.joints) if count else 0)
    for index in range(len(slots)):
        slots[index] = -1
    for edge in state.coloring.edges:
        joint, slot, start = state.joints[edge.source], lane(lanes.blocks, edge.slot), lane(lanes.starts, edge.slot)
        slots[edge.source] = edge.slot
        slot.a.body, slot.b.body, start.impulse = joint.a, joint.b, joint.forces * state.h
        start.local_anchor_a = joint.anchor_a - pivot_of(state.bodies[joint.a])
        start.local_anchor_b = joint.anchor_b - pivot_of(state.bodies[joint.b])
    ends, colors = lanes.color_ends, 0
    resize(ends, count)
    find_color_ends(state, 0, 0, count, ends)
    for index in range(count):  # Keep one entry for each colour, and not one for each block.
        ends[colors] = ends[index]
        colors += ends[index] == index + 1
    resize(ends, colors)


@kernel
def load_rotations(state: State2D, first: int, end: int) -> None:
    """Work out the cosine and sine of the angle of each jointed body in a range."""
    for index in range(first, end):
        if state.joint_graph.nodes[index].count or index == 0:
            prefetch(state.bodies, index + PREFETCH_DISTANCE, 1)
            state.hinge_lanes.rotations[index].linear = rotation_of(state.bodies[index].angle)


@kernel
def load_hinges(state: State2D, first: int, end: int) -> None:
    """Load the masses, world anchors, position errors and impulses of a range of blocks, for the first substep."""
    lanes = state.hinge_lanes
    for index in range(first, end):
        block, start, progress = lanes.blocks[index], lanes.starts[index], lanes.progress[index]
        for side, local_anchor in ((block.a, start.local_anchor_a), (block.b, start.local_anchor_b)):
            inverse = gather(state.motion.inverse_masses, side.body)
            side.inverse_mass, side.inverse_inertia = inverse.linear, inverse.angular
            side.anchor = rotate(local_anchor, gather(lanes.rotations, side.body).linear)
        clear(progress)
        progress.offset, block.impulse = starting_offset(state, block.a.body, block.b.body), start.impulse
        update_error(state, index)
        update_mass(block, lanes.rows[index])


@kernel
def prepare_hinges(state: State2D) -> None:
    """Load the hinges for the first substep."""
    if len(state.hinge_lanes.blocks):
        resize(state.hinge_lanes.rotations, len(state.bodies))
        parallel_for(state, load_rotations, 0, len(state.bodies), ROTATION_GRAIN)
        for_each_range(state, load_hinges, state.hinge_lanes.color_ends, HINGE_GRAIN)


@inline
def turned(anchor: WideVec, angle: Lanes) -> WideVec:
    """Rotate anchors by small angles. The series for the tangent of half the angle has an error of the fifth order."""
    half = angle * 0.5
    tangent = half + half * half * half * (1.0 / 3.0)
    sine = tangent * 2.0 / (tangent * tangent + 1.0)
    return rotate(anchor, vec(1.0 - tangent * sine, sine))


@inline
def update_error(state: State2D, index: int) -> None:
    """Rotate the anchors of a block with their bodies, and update the vector from a's anchor point to b's."""
    block, progress = state.hinge_lanes.blocks[index], state.hinge_lanes.progress[index]
    a, b = gather(state.motion.delta_positions, block.a.body), gather(state.motion.delta_positions, block.b.body)
    block.a.anchor, progress.delta_angle_a = turned(block.a.anchor, a.angular - progress.delta_angle_a), a.angular
    block.b.anchor, progress.delta_angle_b = turned(block.b.anchor, b.angular - progress.delta_angle_b), b.angular
    state.hinge_lanes.rows[index].error = progress.offset + ((b.linear + block.b.anchor) - (a.linear + block.a.anchor))


@inline
def apply_impulse(state: State2D, end: HingeEnd, linear: WideVec, angular: Lanes, impulse: WideVec) -> None:
    """Apply an impulse at one end of eight hinges, whose bodies have the velocities `linear` and `angular`."""
    new_angular = angular + cross(end.anchor, impulse) * end.inverse_inertia
    scatter(state.motion.velocities, end.body, linear + impulse * end.inverse_mass, new_angular)


@kernel
def warm_start_hinge_blocks(state: State2D, first: int, end: int) -> None:
    for index in range(first, end):
        block = state.hinge_lanes.blocks[index]
        a, b = gather(state.motion.velocities, block.a.body), gather(state.motion.velocities, block.b.body)
        apply_impulse(state, block.a, a.linear, a.angular, -block.impulse)
        apply_impulse(state, block.b, b.linear, b.angular, block.impulse)


@kernel
def warm_start_hinges(state: State2D) -> None:
    for_each_range(state, warm_start_hinge_blocks, state.hinge_lanes.color_ends, HINGE_GRAIN)


@inline
def update_mass(block: HingeBlock, rows: HingeRows) -> None:
    """Update the effective mass of eight hinges for their present anchors, by inverting a 2x2 matrix."""
    a, b = block.a, block.b
    inverse_mass, one, two = a.inverse_mass + b.inverse_mass, a.anchor * a.inverse_inertia, b.anchor * b.inverse_inertia
    scale = 1.0 / where(inverse_mass > 0.0, inverse_mass, 1.0)  # This keeps the determinant in the range of a float32.
    xx = (one.y * a.anchor.y + two.y * b.anchor.y) * scale + 1.0
    yy = (one.x * a.anchor.x + two.x * b.anchor.x) * scale + 1.0
    xy = (one.x * a.anchor.y + two.x * b.anchor.y) * scale
    factor = scale / (xx * yy - xy * xy)
    rows.mass_diagonal, rows.mass_coupling = vec(yy, xx) * factor, xy * factor


@inline
def stopping_impulse(rows: HingeRows, velocity: WideVec) -> WideVec:
    """Return the impulse on b that cancels a relative velocity of the anchors."""
    diagonal, coupling = rows.mass_diagonal, rows.mass_coupling
    return -vec(diagonal.x * velocity.x + coupling * velocity.y, coupling * velocity.x + diagonal.y * velocity.y)


@inline
def solve_block(state: State2D, block: HingeBlock, rows: HingeRows, soft: Softness | None) -> None:
    """Solve eight hinges as soft constraints. If `soft` is None, they are rigid and ignore their errors."""
    a, b = gather(state.motion.velocities, block.a.body), gather(state.motion.velocities, block.b.body)
    at_a = a.linear + perpendicular(block.a.anchor) * a.angular
    velocity = b.linear + perpendicular(block.b.anchor) * b.angular - at_a
    if soft is None:
        change = stopping_impulse(rows, velocity)
    else:
        bias, limit = rows.error * soft.bias_rate, JOINT_CORRECTION_SPEED
        rigid = stopping_impulse(rows, velocity + vec(clamp(bias.x, -limit, limit), clamp(bias.y, -limit, limit)))
        change = (rigid - block.impulse * soft.compliance) * (1.0 / (1.0 + soft.compliance))
    block.impulse += change
    apply_impulse(state, block.a, a.linear, a.angular, -change)
    apply_impulse(state, block.b, b.linear, b.angular, change)


@kernel
def solve_biased_hinges(state: State2D, first: int, end: int) -> None:
    """Run the biased pass over a range of blocks."""
    soft = softness(ITERATED_CYCLES, ITERATED_DAMPING, state.h, True)
    for index in range(first, end):
        solve_block(state, state.hinge_lanes.blocks[index], state.hinge_lanes.rows[index], soft)


@kernel
def relax_hinges(state: State2D, first: int, end: int) -> None:
    """Update a range of blocks, whose bodies have just moved, and run the relax pass over them."""
    blocks, rows = state.hinge_lanes.blocks, state.hinge_lanes.rows
    for chunk in range(first, end, CHUNK_SIZE):
        indices = range(chunk, min(chunk + CHUNK_SIZE, end))
        for index in indices:
            update_error(state, index)
        for index in indices:
            update_mass(blocks[index], rows[index])
        for index in indices:
            solve_block(state, blocks[index], rows[index], None)
            state.hinge_lanes.progress[index].total_impulse += blocks[index].impulse


@kernel
def solve_hinges(state: State2D, biased: bool) -> None:
    """Run the biased pass or the relax pass over all hinges."""
    if biased:
        for_each_range(state, solve_biased_hinges, state.hinge_lanes.color_ends, HINGE_GRAIN)
    else:
        for_each_range(state, relax_hinges, state.hinge_lanes.color_ends, HINGE_GRAIN)


@kernel
def commit_hinge_forces(state: State2D, first: int, end: int) -> None:
    """Write the force and the load of each hinge among a range of joints."""
    lanes, inverse_h, inverse_dt = state.hinge_lanes, 1.0 / state.h, 1.0 / state.dt
    for index in range(first, end):
        prefetch(state.joints, index + PREFETCH_DISTANCE, 1)
        joint, slot = state.joints[index], lanes.slots[index]
        if slot >= 0:
            joint.forces = lane(lanes.blocks, slot).impulse * inverse_h
            joint.load = length(lane(lanes.progress, slot).total_impulse) * inverse_dt


@kernel
def commit_hinges(state: State2D) -> None:
    """Keep the impulses for the next step's warm start, and write the forces to the table of joints."""
    for index, block in enumerate(state.hinge_lanes.blocks):
        state.hinge_lanes.starts[index].impulse = block.impulse
    parallel_for(state, commit_hinge_forces, 0, len(state.hinge_lanes.slots), JOINT_GRAIN)
