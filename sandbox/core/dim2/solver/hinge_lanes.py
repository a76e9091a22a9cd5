"""An iterative solver for plain hinges, which solves eight at a time in SIMD lanes.

A plain hinge is an unbreakable revolute joint with no limit, spring or motor. It is a soft point-to-point constraint,
as in Box2D. It is solved here only if its island is too large for the direct solve, as a large net is. A 70x70 net of
hinges takes six times as long when the general joint solver iterates them one by one.
"""

from sandbox.core.base.vectors import clamp, cross, length, perpendicular, rotate, rotation_of
from sandbox.core.bodies.motion import pivot_of
from sandbox.core.fabric.links import starting_offset
from sandbox.core.solver.coloring import add_edge, assign_slots
from sandbox.core.solver.softness import ITERATED_CYCLES, ITERATED_DAMPING, JOINT_CORRECTION_SPEED, softness
from sandbox.core.state.dim2 import HingeBlock, HingeEnd, State2D
from sandbox.core.state.joints import HINGE_LANE
from sandbox.jit import LANES, Lanes, WideVec, clear, gather, inline, kernel, lane, resize, scatter, vec, where


@kernel
def pack_hinges(state: State2D) -> None:
    """Colour the hinges, and give each a lane. The layout lasts until the joint graph is rebuilt."""
    resize(state.coloring.edges, 0)
    for index, method in enumerate(state.joint_graph.methods):
        if method == HINGE_LANE:
            add_edge(state, state.joints[index].a, state.joints[index].b, index)
    resize(state.hinge_lanes.blocks, assign_slots(state))
    for block in state.hinge_lanes.blocks:
        clear(block)
    for edge in state.coloring.edges:
        joint, slot = state.joints[edge.source], lane(state.hinge_lanes.blocks, edge.slot)
        slot.source, slot.a.body, slot.b.body, slot.last_impulse = edge.source, joint.a, joint.b, joint.forces * state.h
        slot.a.local_anchor = joint.anchor_a - pivot_of(state.bodies[joint.a])
        slot.b.local_anchor = joint.anchor_b - pivot_of(state.bodies[joint.b])


@kernel
def prepare_hinges(state: State2D) -> None:
    """Load each hinge's masses, world anchors, position error and impulse for the first substep."""
    resize(state.hinge_lanes.rotations, len(state.bodies) if len(state.hinge_lanes.blocks) else 0)
    for index, rotation in enumerate(state.hinge_lanes.rotations):
        rotation.linear = rotation_of(state.bodies[index].angle)
    for block in state.hinge_lanes.blocks:
        for end in (block.a, block.b):
            inverse = gather(state.motion.inverse_masses, end.body)
            end.inverse_mass, end.inverse_inertia, end.delta_angle = (
                inverse.linear,
                inverse.angular,
                inverse.linear * 0.0,
            )
            end.anchor = rotate(end.local_anchor, gather(state.hinge_lanes.rotations, end.body).linear)
        block.offset = starting_offset(state, block.a.body, block.b.body)
        block.impulse, block.total_impulse = block.last_impulse, block.last_impulse * 0.0
        update_error(state, block)


@inline
def update_anchor(state: State2D, end: HingeEnd) -> WideVec:
    """Rotate an anchor with its body. Return its point, relative to the centre of mass at the start of the step.

    The rotation is built from a series for the tangent of half the angle, whose error is of the fifth order.
    """
    delta = gather(state.motion.delta_positions, end.body)
    half = (delta.angular - end.delta_angle) * 0.5
    tangent = half + half * half * half * (1.0 / 3.0)
    sine = tangent * 2.0 / (tangent * tangent + 1.0)
    end.anchor, end.delta_angle = rotate(end.anchor, vec(1.0 - tangent * sine, sine)), delta.angular
    point: WideVec = delta.linear + end.anchor
    return point


@inline
def update_error(state: State2D, block: HingeBlock) -> None:
    """Update both anchors, and the position error, which is the vector from a's anchor point to b's."""
    block.error = block.offset + (update_anchor(state, block.b) - update_anchor(state, block.a))


@inline
def apply_impulse(state: State2D, end: HingeEnd, linear: WideVec, angular: Lanes, impulse: WideVec) -> None:
    """Apply an impulse at one end of eight hinges, whose bodies have the velocities `linear` and `angular`."""
    new_angular = angular + cross(end.anchor, impulse) * end.inverse_inertia
    scatter(state.motion.velocities, end.body, linear + impulse * end.inverse_mass, new_angular)


@kernel
def warm_start_hinges(state: State2D) -> None:
    for block in state.hinge_lanes.blocks:
        a, b = gather(state.motion.velocities, block.a.body), gather(state.motion.velocities, block.b.body)
        apply_impulse(state, block.a, a.linear, a.angular, -block.impulse)
        apply_impulse(state, block.b, b.linear, b.angular, block.impulse)


@inline
def stopping_impulse(a: HingeEnd, b: HingeEnd, velocity: WideVec) -> WideVec:
    """Return the impulse on b that cancels a relative velocity of the anchors, by solving a 2x2 system."""
    inverse_mass, one, two = a.inverse_mass + b.inverse_mass, a.anchor * a.inverse_inertia, b.anchor * b.inverse_inertia
    scale = 1.0 / where(inverse_mass > 0.0, inverse_mass, 1.0)  # This keeps the determinant in the range of a float32.
    xx, yy = (
        (one.y * a.anchor.y + two.y * b.anchor.y) * scale + 1.0,
        (one.x * a.anchor.x + two.x * b.anchor.x) * scale + 1.0,
    )
    xy = -(one.x * a.anchor.y + two.x * b.anchor.y) * scale
    return vec(xy * velocity.y - yy * velocity.x, xy * velocity.x - xx * velocity.y) * (scale / (xx * yy - xy * xy))


@kernel
def solve_hinges(state: State2D, biased: bool) -> None:
    """Run one pass over the hinges. The relax pass first updates their anchors, as the bodies have just moved."""
    rate, compliance = softness(ITERATED_CYCLES, ITERATED_DAMPING, state.h, biased)
    limit = JOINT_CORRECTION_SPEED
    for block in state.hinge_lanes.blocks:
        if not biased:
            update_error(state, block)
        a, b = gather(state.motion.velocities, block.a.body), gather(state.motion.velocities, block.b.body)
        velocity = (
            b.linear + perpendicular(block.b.anchor) * b.angular - a.linear - perpendicular(block.a.anchor) * a.angular
        )
        velocity += vec(clamp(block.error.x * rate, -limit, limit), clamp(block.error.y * rate, -limit, limit))
        rigid = stopping_impulse(block.a, block.b, velocity)
        change = (rigid - block.impulse * compliance) * (1.0 / (1.0 + compliance))
        block.impulse += change
        apply_impulse(state, block.a, a.linear, a.angular, -change)
        apply_impulse(state, block.b, b.linear, b.angular, change)
        if not biased:
            block.total_impulse += block.impulse


@kernel
def commit_hinges(state: State2D) -> None:
    """Store each hinge's force and load in its joint.

    The next warm start is read back from the joint, as `pack_hinges` reads it. So packing again changes no rounding.
    """
    for index in range(LANES * len(state.hinge_lanes.blocks)):
        slot = lane(state.hinge_lanes.blocks, index)
        if slot.source:
            joint = state.joints[slot.source]
            joint.forces, joint.load = slot.impulse * (1.0 / state.h), length(slot.total_impulse) / state.dt
            slot.last_impulse = joint.forces * state.h
