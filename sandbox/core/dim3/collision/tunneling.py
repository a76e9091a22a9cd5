"""The tunnelling check of `collide.guard`, compiled for three dimensions."""

from sandbox.core.base.vectors import dot, length, rotate_about
from sandbox.core.bodies import motion
from sandbox.core.broad_phase import carried_bodies as riders
from sandbox.core.broad_phase import grid
from sandbox.core.constants import DIVERGED
from sandbox.core.continuous import tunneling as guard
from sandbox.core.dim3.collision.solids import height_over
from sandbox.core.dim3.grid import query_level
from sandbox.core.dim3.quaternions import add_to, center_of, cross, linear_of
from sandbox.core.dim3.riders import spin_rate
from sandbox.core.state.collision import Proxy
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.state import State
from sandbox.jit import Twins, Vec, Vec3, inline, kernel, maximum


@inline
def centroid_of(state: State3D, shape: int) -> Vec3:
    return state.placements[shape].center


@kernel
def turned_with(state: State3D, body: int, v: Vec3, share: float) -> Vec3:
    return rotate_about(v, state.poses[body].spin * (state.dt * share))


@inline
def distance_from(state: State3D, wall: int, offset: Vec3) -> tuple[float, Vec3]:
    return height_over(state.placements[wall], offset)


@inline
def stop_at(state: State3D, body: int, frame: int, arm: Vec3, normal: Vec3, correction: Vec3) -> None:
    carried = linear_of(state.velocities[frame]) + cross(state.poses[frame].spin, arm)
    add_to(state.shifts[body], correction)
    add_to(state.velocities[body], normal * maximum(dot(normal, carried - linear_of(state.velocities[body])), 0.0))


@inline
def frame_of(state: State3D, wall: int, proxy: Proxy) -> int:
    """Return the frame in which a solid is a wall, or -1. The pins of a fabric are no walls."""
    other = state.proxies[wall]
    if other.dynamic or state.bodies[other.body].fabric_id:
        return -1
    return 0 if other.static or not state.moving[other.body] else other.body


SWAPS: dict[object, object] = {
    State: State3D,
    Vec: Vec3,
    tuple[float, float, Vec]: tuple[float, float, Vec3],
    motion.center_of: center_of,
    motion.linear_of: linear_of,
    grid.query_level: query_level,
    riders.spin_rate: spin_rate,
    guard.centroid_of: centroid_of,
    guard.turned_with: turned_with,
    guard.distance_from: distance_from,
    guard.stop_at: stop_at,
    guard.frame_of: frame_of,
}
stop_at_walls = Twins(__name__, [guard], SWAPS)(guard.stop_at_walls)


@kernel
def prevent_tunneling(state: State3D) -> None:
    """Check each sphere that has strayed from its course, where it has no contacts, or has one with a moving wall."""
    any_moving = False
    for number in range(state.still_levels, len(state.levels)):
        any_moving |= state.levels[number].has_non_dynamic
    for index in range(state.first_live, len(state.contacts) if any_moving else 0):
        contact = state.contacts[index]
        state.paths[contact.b].check_tunneling |= not state.proxies[contact.shape_a].dynamic
    for index, body in enumerate(state.bodies):
        if body.first_shape and state.inverse_masses[index].linear > 0.0:
            course, core = state.courses[index], state.proxies[body.first_shape].inner_radius
            astray = length(linear_of(state.shifts[index]) - course.offset - course.velocity * state.dt)
            if (astray > core or (any_moving and state.paths[index].check_tunneling)) and astray < DIVERGED:
                stop_at_walls(state, body.first_shape, any_moving, False)
