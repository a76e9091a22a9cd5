"""The 3D part of the tunnelling check: which solids are checked, and the geometry that the check needs.

`continuous.tunneling` explains the check, its walls and their frames.
"""

import math

from sandbox.core.base.tolerances import MAX_MARGIN_ROTATION
from sandbox.core.base.vectors import dot, length, manhattan_length, rotate_about
from sandbox.core.bodies.motion import DIVERGED
from sandbox.core.broad_phase.carried_bodies import is_carried
from sandbox.core.broad_phase.filters import should_collide
from sandbox.core.continuous.tunneling import anchor_of, stop_at_walls, travel_in_frame, travel_of
from sandbox.core.dim3.collision.meshes import cast_point
from sandbox.core.dim3.collision.sweeps import distance_to_point
from sandbox.core.dim3.quaternions import cross, rotate
from sandbox.core.state.collision import Proxy
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.solids import MESH
from sandbox.core.state.tables import DYNAMIC
from sandbox.jit import Vec3, inline, kernel, maximum


@inline
def centroid_of(state: State3D, shape: int) -> Vec3:
    """Return the centre of a solid in the world, at the start of the step."""
    return state.placements[shape].center


@kernel
def rotated_with(state: State3D, body: int, v: Vec3, fraction: float) -> Vec3:
    """Rotate a vector by a fraction of a body's rotation in this step."""
    if (
        state.bodies[body].kind == DYNAMIC
    ):  # A dynamic body is never a frame, so it is asked only for its whole rotation.
        return rotate(v, state.rotation.turns[body])
    return rotate_about(v, state.bodies[body].spin * (state.dt * fraction))


@inline
def distance_from(state: State3D, wall: int, offset: Vec3) -> tuple[float, Vec3]:
    """Return the signed distance from a wall to the point at `offset` from its centre, and the normal there."""
    return distance_to_point(state, state.placements[wall], offset, math.inf)


@inline
def stop_at(state: State3D, body: int, frame: int, anchor: Vec3, normal: Vec3, correction: Vec3) -> None:
    """Move a body by `correction`, and remove its velocity towards the wall at the point `anchor` of a frame."""
    velocity = state.motion.velocities[body]
    wall_velocity = state.motion.velocities[frame].linear + cross(state.bodies[frame].spin, anchor)
    state.motion.delta_positions[body].linear += correction
    state.motion.sweeps[body].check_tunneling = True
    velocity.linear += normal * maximum(dot(normal, wall_velocity - velocity.linear), 0.0)


@inline
def frame_for(state: State3D, wall: Proxy, proxy: Proxy) -> int:
    """Return the frame of a non-dynamic solid, or -1 if it moves and would drag a body away from its joints."""
    if wall.static or not state.motion.moving[wall.body]:
        return 0
    return -1 if state.joint_graph.nodes[proxy.body].is_jointed and not is_carried(state, proxy) else wall.body


@inline
def frame_of(state: State3D, wall: int, proxy: Proxy) -> int:
    """Return the frame in which a solid is a wall, or -1. Dynamic solids, particles and meshes are not walls."""
    other = state.broad_phase.proxies[wall]
    if other.dynamic or state.bodies[other.body].fabric_id or state.placements[wall].form == MESH:
        return -1
    return frame_for(state, other, proxy)


@kernel
def stop_at_mesh(state: State3D, shape: int, mesh: int) -> None:
    """Move a solid back along its path if its centre has crossed a mesh. The path bends at the body's last impact.

    For a solid that swings far round its body's centre of mass, that centre is followed instead. Moving the body back
    along the solid's own chord could push its other solids through the mesh.
    """
    proxy, wall, solid = state.broad_phase.proxies[shape], state.broad_phase.proxies[mesh], state.placements[mesh]
    sweep, time = state.linear_sweeps[proxy.body], state.motion.sweeps[proxy.body].start_time
    frame, offset = frame_for(state, wall, proxy), centroid_of(state, shape) - solid.center
    if frame < 0:
        return
    linear, clearance = state.motion.delta_positions[proxy.body].linear, proxy.inner_radius
    swing, angle = travel_of(state, shape, 1.0) - linear, length(state.rotation.delta_rotations[proxy.body].angular)
    if state.broad_phase.traits[shape].is_off_center and angle > 2.0 * MAX_MARGIN_ROTATION:
        offset, swing = state.motion.sweeps[proxy.body].center - solid.center, swing * 0.0
        clearance = state.bodies[proxy.body].max_extent
    bend = sweep.offset + sweep.velocity * time + swing * (time / state.dt)
    bend = travel_in_frame(state, shape, frame, bend, time / state.dt)
    final = travel_in_frame(state, shape, frame, linear + swing, 1.0)
    for start, end in ((bend * 0.0, bend), (bend, final)):
        travel = end - start
        fraction, separation, normal = cast_point(state.geometry, solid, offset + start, travel)
        if separation == 0.0 and should_collide(state, wall, proxy):
            stop = start + travel * maximum(fraction - clearance / length(travel), 0.0)
            anchor = rotated_with(state, frame, anchor_of(state, shape, frame) + stop, 1.0)
            correction = rotated_with(state, frame, stop - final, 1.0)
            stop_at(state, proxy.body, frame, anchor, rotated_with(state, frame, normal, 1.0), correction)
            return


@kernel
def prevent_tunneling(state: State3D) -> None:
    """Run the tunnelling check on each solid that may have crossed a wall.

    A solid is checked if it has strayed from its sweep, because it has no contacts where it went. While any wall
    moves, a solid is also checked if it was hit, is carried, or has a contact with a non-dynamic solid.

    A body that is not a ball is checked after any hit or fast turn, which its manifolds follow only to first order.
    """
    broad_phase, motion, contacts = state.broad_phase, state.motion, state.narrow_phase.contacts
    any_moving = False
    for level in range(1, len(broad_phase.levels)):  # Level 0 holds the still shapes.
        any_moving |= broad_phase.levels[level].has_non_dynamic
    for index in range(state.narrow_phase.first_awake, len(contacts) if any_moving else 0):
        motion.sweeps[contacts[index].b].check_tunneling |= not broad_phase.proxies[contacts[index].shape_a].dynamic
    has_mesh = len(state.geometry.triangles) > 0
    for index, body in enumerate(state.bodies):
        if motion.inverse_masses[index].linear == 0.0:
            continue
        sweep, shape, spin = state.linear_sweeps[index], body.first_shape, state.rotation.spins[index].angular
        if not manhattan_length(spin) < DIVERGED:  # The shared check for divergence looks only at the linear motion.
            motion.velocities[index].linear = spin
        error = length(motion.delta_positions[index].linear - sweep.offset - sweep.velocity * state.dt)
        is_marked = motion.sweeps[index].check_tunneling and (any_moving or not body.is_ball)
        is_marked |= not body.is_ball and length(state.rotation.delta_rotations[index].angular) > MAX_MARGIN_ROTATION
        while shape:
            has_strayed = (error > broad_phase.proxies[shape].inner_radius or is_marked) and error < DIVERGED
            if has_strayed:
                stop_at_walls(state, shape, any_moving, False)
                for wall in broad_phase.query_results:
                    if state.placements[wall].form == MESH:
                        stop_at_mesh(state, shape, wall)
            shape = state.shapes[shape].next
    for index in range(state.narrow_phase.first_awake, len(contacts) if has_mesh else 0):
        contact = contacts[index]
        is_on_mesh = state.placements[contact.shape_a].form == MESH
        if is_on_mesh and manhattan_length(motion.delta_positions[contact.b].linear) < DIVERGED:
            stop_at_mesh(state, contact.shape_b, contact.shape_a)
