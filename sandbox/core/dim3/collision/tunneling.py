"""The 3D part of the tunnelling check: which spheres are checked, and the geometry that the check needs.

`continuous.tunneling` explains the check, its walls and their frames.
"""

from sandbox.core.base.vectors import dot, length, rotate_about
from sandbox.core.bodies.motion import DIVERGED
from sandbox.core.continuous.tunneling import stop_at_walls
from sandbox.core.dim3.collision.solids import signed_distance
from sandbox.core.dim3.quaternions import cross
from sandbox.core.state.collision import Proxy
from sandbox.core.state.dim3 import State3D
from sandbox.jit import Vec3, inline, kernel, maximum


@inline
def centroid_of(state: State3D, shape: int) -> Vec3:
    """Return the centre of a solid in the world, at the start of the step."""
    return state.placements[shape].center


@kernel
def rotated_with(state: State3D, body: int, v: Vec3, fraction: float) -> Vec3:
    """Rotate a vector by a fraction of a body's rotation in this step."""
    return rotate_about(v, state.bodies[body].spin * (state.dt * fraction))


@inline
def distance_from(state: State3D, wall: int, offset: Vec3) -> tuple[float, Vec3]:
    """Return the signed distance from a wall to the point at `offset` from its centre, and the normal there."""
    return signed_distance(state.placements[wall], offset)


@inline
def stop_at(state: State3D, body: int, frame: int, anchor: Vec3, normal: Vec3, correction: Vec3) -> None:
    """Move a sphere by `correction`, and remove its velocity towards the wall at the point `anchor` of a frame."""
    velocity = state.motion.velocities[body]
    wall_velocity = state.motion.velocities[frame].linear + cross(state.bodies[frame].spin, anchor)
    state.motion.delta_positions[body].linear += correction
    velocity.linear += normal * maximum(dot(normal, wall_velocity - velocity.linear), 0.0)


@inline
def frame_of(state: State3D, wall: int, proxy: Proxy) -> int:
    """Return the frame in which a solid is a wall, or -1. Dynamic spheres and pinned particles are not walls."""
    other = state.broad_phase.proxies[wall]
    if other.dynamic or state.bodies[other.body].fabric_id:
        return -1
    return 0 if other.static or not state.motion.moving[other.body] else other.body


@kernel
def prevent_tunneling(state: State3D) -> None:
    """Run the tunnelling check on each sphere that may have crossed a wall.

    A sphere is checked if it has strayed from its sweep, because it has no contacts where it went. While any wall
    moves, a sphere is also checked if it was hit, is carried, or has a contact with a non-dynamic solid.
    """
    broad_phase, motion, contacts = state.broad_phase, state.motion, state.narrow_phase.contacts
    any_moving = False
    for level in range(1, len(broad_phase.levels)):  # Level 0 holds the still shapes.
        any_moving |= broad_phase.levels[level].has_non_dynamic
    for index in range(state.narrow_phase.first_awake, len(contacts) if any_moving else 0):
        motion.sweeps[contacts[index].b].check_tunneling |= not broad_phase.proxies[contacts[index].shape_a].dynamic
    for index, body in enumerate(state.bodies):
        if body.first_shape and motion.inverse_masses[index].linear > 0.0:
            sweep, inner_radius = state.linear_sweeps[index], broad_phase.proxies[body.first_shape].inner_radius
            error = length(motion.delta_positions[index].linear - sweep.offset - sweep.velocity * state.dt)
            if (error > inner_radius or (any_moving and motion.sweeps[index].check_tunneling)) and error < DIVERGED:
                stop_at_walls(state, body.first_shape, any_moving, False)
