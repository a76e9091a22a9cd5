"""An iterative solver for the joints of ragdolls, which solves eight at a time in SIMD lanes.

A ragdoll lies among contacts that are iterated anyway, and its bodies have like masses. So the direct solve would gain
little, at several times the cost. `methods.is_ragdoll` says which islands come here.

The rows are those that `rows` describes, and are soft constraints. Each joint is solved as a whole: an angular row
knows how the anchors will answer it, so a limb meets its limit with its inertia about the joint. Angles are compared by
the sines of their halves, which a quaternion holds already.
"""

import math

from sandbox.core.base.vectors import clamp, dot, length, rotation_of
from sandbox.core.dim3.joints.rows import MIN_SWING_COSINE
from sandbox.core.dim3.joints.tensors import inverse_mass_at, inverted, summed
from sandbox.core.dim3.quaternions import Rotation, axes_of, cross, product, rotate, transform
from sandbox.core.solver.coloring import add_edge, assign_slots
from sandbox.core.solver.softness import ITERATED_DAMPING, JOINT_CORRECTION_SPEED, softness
from sandbox.core.solver.springs import max_motor_force_of
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.joints import HINGE_LANE
from sandbox.core.state.limbs import LimbBlock, LimbEnd, LimbRow
from sandbox.jit import (
    LANES,
    Lanes,
    WideVec3,
    clear,
    gather,
    inline,
    kernel,
    lane,
    maximum,
    minimum,
    resize,
    scatter,
    sqrt,
    vec,
    where,
)

LIMB_CYCLES = 0.4
"""The frequency of a ragdoll's joint, in cycles per substep."""
NO_LIMIT = 1e6
"""The room of a row that has no limit, in radians."""
MIN_COUPLING = 1e-5
"""The least fraction of a row's inverse mass that is left once the anchors answer. Below it, float32 has only noise."""


@kernel
def pack_limbs(state: State3D) -> None:
    """Colour the joints of ragdolls, and give each a lane. The layout lasts until the joint graph is rebuilt."""
    limbs = state.joint_solver.limbs
    resize(state.coloring.edges, 0)
    for index, method in enumerate(state.joint_graph.methods):
        if method == HINGE_LANE:
            add_edge(state, state.joints[index].a, state.joints[index].b, index)
    resize(limbs, assign_slots(state))
    for block in limbs:
        clear(block)
    for edge in state.coloring.edges:
        joint, slot = state.joints[edge.source], lane(limbs, edge.slot)
        slot.a.body, slot.b.body, slot.source, slot.middle = joint.a, joint.b, edge.source, vec(1.0, 0.0)
        if joint.high < math.inf:
            slot.middle = rotation_of(0.25 * (joint.high + joint.low))
            slot.reach = rotation_of(0.25 * (joint.high - joint.low))
        if joint.is_ball:
            slot.cone = rotation_of(0.5 * joint.cone)


@kernel
def prepare_limbs(state: State3D) -> None:
    """Load the poses at the start of the step, and the impulses of the last step."""
    motion, h = state.motion, state.h
    for index in range(LANES * len(state.joint_solver.limbs)):
        slot = lane(state.joint_solver.limbs, index)
        if slot.source:
            joint = state.joints[slot.source]
            for end, anchor, frame in (
                (slot.a, joint.anchor_a, joint.frame_a),
                (slot.b, joint.anchor_b, joint.frame_b),
            ):
                body, end.inverse_mass = state.bodies[end.body], motion.inverse_masses[end.body].linear
                end.start_lever = rotate(anchor - body.local_center, body.orientation)
                end.start_axis, end.start_w = product(body.orientation, frame)
            slot.offset = motion.sweeps[joint.b].center - motion.sweeps[joint.a].center
            slot.moment = vec(joint.forces.x, joint.second_forces.x, joint.third_forces.x) * h
            slot.impulse = vec(joint.forces.y, joint.second_forces.y, joint.third_forces.y) * h
            slot.total_impulse = slot.total_moment = vec(0.0, 0.0, 0.0)
            slot.max_friction = h * max_motor_force_of(joint)
    update_limbs(state)


@inline
def turn_end(state: State3D, end: LimbEnd) -> Rotation:
    """Update the lever and the inertia of one end of eight joints, and return the present frame of that end."""
    turn, tensor = gather(state.rotation.turns, end.body), gather(state.rotation.inverse_inertias, end.body)
    end.lever = rotate(end.start_lever, turn)
    end.inverse_inertia.diagonal, end.inverse_inertia.products = tensor.diagonal, tensor.products
    frame = product(turn, Rotation(end.start_axis, end.start_w))
    return Rotation(frame.axis, where(end.inverse_mass > 0.0, frame.w, 1.0))


@inline
def write_angles(block: LimbBlock, frame_a: Rotation, frame_b: Rotation) -> None:
    """Set the axes and the rooms of the three angular rows, and split the accumulated moment among those axes."""
    (q, w), (x, y, z) = product(Rotation(-frame_a.axis, frame_a.w), frame_b), axes_of(frame_a)
    cosine = sqrt(maximum(w * w + q.x * q.x, 1e-12))  # This and `sine` are of half the swing.
    twist = vec(w, q.x) * (1.0 / cosine)
    swing_y, swing_z = twist.x * q.y - twist.y * q.z, twist.x * q.z + twist.y * q.y
    sine = sqrt(maximum(q.y * q.y + q.z * q.z, 1e-12))

    along, beside = dot(twist, block.middle), twist.y * block.middle.x - twist.x * block.middle.y
    reach, turned = abs(along) * block.reach.y, where(along < 0.0, -beside, beside) * block.reach.x
    slack = where(block.reach.x > 0.0, 0.0, NO_LIMIT)
    block.twist.low_room, block.twist.high_room = 2.0 * (reach + turned) + slack, 2.0 * (reach - turned) + slack
    block.twist.axis = x + (y * swing_z - z * swing_y) * (1.0 / maximum(cosine, MIN_SWING_COSINE))

    is_ball = block.cone.y > 0.0
    is_near = is_ball & (sine > 0.25 * block.cone.y)
    towards = vec(where(is_near, swing_y / sine, 1.0), where(is_near, swing_z / sine, 0.0))
    block.swing.axis, block.across.axis = y * towards.x + z * towards.y, z * towards.x - y * towards.y
    cone_room = where(is_near, 2.0 * (cosine * block.cone.y - sine * block.cone.x), NO_LIMIT)
    block.swing.low_room = where(is_ball, NO_LIMIT, 2.0 * swing_y)
    block.swing.high_room = where(is_ball, cone_room, -2.0 * swing_y)
    block.across.low_room = where(is_ball, NO_LIMIT, 2.0 * swing_z)
    block.across.high_room = where(is_ball, NO_LIMIT, -2.0 * swing_z)

    block.twist.impulse = dot(block.moment, x)
    rest = block.moment - block.twist.axis * block.twist.impulse
    block.swing.impulse, block.across.impulse = dot(rest, block.swing.axis), dot(rest, block.across.axis)


@kernel
def couple_row(block: LimbBlock, row: LimbRow) -> None:
    """Work out how the anchors and the three angular rows answer a unit impulse on one of those rows."""
    a, b = block.a, block.b
    spin_a, spin_b = transform(a.inverse_inertia, row.axis), transform(b.inverse_inertia, row.axis)
    row.response = -transform(block.mass, cross(spin_a, a.lever) + cross(spin_b, b.lever))
    free = spin_a + spin_b
    spin = free + transform(a.inverse_inertia, cross(a.lever, row.response))
    spin += transform(b.inverse_inertia, cross(b.lever, row.response))
    row.coupling = vec(dot(spin, block.twist.axis), dot(spin, block.swing.axis), dot(spin, block.across.axis))
    own = maximum(dot(spin, row.axis), MIN_COUPLING * dot(free, row.axis))
    row.mass = 1.0 / where(a.inverse_mass > 0.0, own, 1.0)


@kernel
def update_limbs(state: State3D) -> None:
    """Update the rows and the effective masses for the bodies' present poses."""
    for block in state.joint_solver.limbs:
        a, b, deltas = block.a, block.b, state.motion.delta_positions
        write_angles(block, turn_end(state, a), turn_end(state, b))
        moved = gather(deltas, b.body).linear - gather(deltas, a.body).linear
        block.error = block.offset + (moved + (b.lever - a.lever))
        at_a = inverse_mass_at(a.lever, a.inverse_inertia, where(a.inverse_mass > 0.0, a.inverse_mass, 1.0))
        at_b = inverse_mass_at(b.lever, b.inverse_inertia, b.inverse_mass)
        block.mass.diagonal, block.mass.products = inverted(summed(at_a, at_b))
        for row in (block.twist, block.swing, block.across):
            couple_row(block, row)


@inline
def push_end(state: State3D, end: LimbEnd, impulse: WideVec3, moment: WideVec3) -> None:
    """Apply an impulse at the anchors of one end of eight joints, and an angular impulse."""
    velocities, spins = state.motion.velocities, state.rotation.spins
    scatter(velocities, end.body, gather(velocities, end.body).linear + impulse * end.inverse_mass, end.inverse_mass)
    gained = transform(end.inverse_inertia, cross(end.lever, impulse) + moment)
    scatter(spins, end.body, gather(spins, end.body).angular + gained, end.inverse_mass)


@kernel
def warm_start_limbs(state: State3D) -> None:
    for block in state.joint_solver.limbs:
        push_end(state, block.a, -block.impulse, -block.moment)
        push_end(state, block.b, block.impulse, block.moment)


@inline
def allowed_speed(room: Lanes, reach: Lanes | float, rate: float) -> Lanes:
    """Return the maximum speed towards a limit. Room may be used up at the rate `reach`, and is regained at `rate`."""
    return maximum(room * where(room > 0.0, reach, rate), -JOINT_CORRECTION_SPEED)


@inline
def solve_row(row: LimbRow, speed: Lanes, friction: Lanes, reach: Lanes | float, rate: float, scale: float) -> Lanes:
    """Solve one angular row for its friction and its limits, and return the change in its impulse."""
    stopping = row.impulse - speed * row.mass  # This is the whole impulse that would leave the row at rest.
    braked = clamp(stopping, -friction, friction)
    lowest = stopping - allowed_speed(row.low_room, reach, rate) * row.mass
    highest = stopping + allowed_speed(row.high_room, reach, rate) * row.mass
    change = braked + (minimum(maximum(braked, lowest), highest) - braked) * scale - row.impulse
    row.impulse += change
    return change


@kernel
def solve_limbs(state: State3D, biased: bool) -> None:
    """Run the biased pass or the relax pass over the joints of ragdolls."""
    rate, compliance = softness(LIMB_CYCLES, ITERATED_DAMPING, state.h, biased)
    velocities, spins, scale = state.motion.velocities, state.rotation.spins, 1.0 / (1.0 + compliance)
    reach = 1.0 / state.h
    for block in state.joint_solver.limbs:
        a, b, twist, swing, across = block.a, block.b, block.twist, block.swing, block.across
        spin_a, spin_b = gather(spins, a.body).angular, gather(spins, b.body).angular
        at_a = gather(velocities, a.body).linear + cross(spin_a, a.lever)
        velocity = gather(velocities, b.body).linear + cross(spin_b, b.lever) - at_a
        bias = block.error * minimum(JOINT_CORRECTION_SPEED / maximum(length(block.error), 1e-9), rate)
        impulse = (transform(block.mass, velocity + bias) + block.impulse * compliance) * -scale

        spin = spin_b - spin_a + transform(a.inverse_inertia, cross(a.lever, impulse))
        spin += transform(b.inverse_inertia, cross(b.lever, impulse))
        speeds = vec(dot(spin, twist.axis), dot(spin, swing.axis), dot(spin, across.axis))
        before = vec(twist.impulse, swing.impulse, across.impulse)
        swing_reach = where(block.cone.y > 0.0, reach, rate)  # The swing of a hinge is held from both sides.
        for _ in range(2):
            speeds += twist.coupling * solve_row(twist, speeds.x, block.max_friction, reach, rate, scale)
            speeds += swing.coupling * solve_row(swing, speeds.y, block.max_friction, swing_reach, rate, scale)
            speeds += across.coupling * solve_row(across, speeds.z, block.max_friction, swing_reach, rate, scale)
        change = vec(twist.impulse, swing.impulse, across.impulse) - before
        impulse += twist.response * change.x + swing.response * change.y + across.response * change.z
        moment = twist.axis * change.x + swing.axis * change.y + across.axis * change.z

        push_end(state, a, -impulse, -moment)
        push_end(state, b, impulse, moment)
        block.impulse += impulse
        block.moment += moment
        if not biased:
            block.total_impulse += block.impulse
            block.total_moment += block.moment


@kernel
def commit_limbs(state: State3D) -> None:
    """Write the forces to the table of joints. The torque is kept by the world's axes, in place of the angular rows."""
    for index in range(LANES * len(state.joint_solver.limbs)):
        slot = lane(state.joint_solver.limbs, index)
        if slot.source:
            joint, torque, force = state.joints[slot.source], slot.moment / state.h, slot.impulse / state.h
            joint.forces, joint.second_forces = vec(torque.x, force.x), vec(torque.y, force.y)
            joint.third_forces, joint.row_statuses = vec(torque.z, force.z), 0
            joint.load, joint.torque = length(slot.total_impulse) / state.dt, slot.total_moment / state.dt
            joint.last_angle = 0.0 if joint.is_ball else 0.5 * (joint.low + joint.high)
