"""The 2D part of the tunnelling check: which shapes are checked, and the geometry that the check needs.

`core.continuous.tunneling` has the algorithm, and explains walls and frames.
"""

from sandbox.core.base.vectors import cross, dot, length, manhattan_length, perpendicular, rotate, rotation_of
from sandbox.core.bodies.motion import DIVERGED
from sandbox.core.broad_phase.carried_bodies import WALL_MASS_RATIO, is_carried
from sandbox.core.broad_phase.grid import level_excludes
from sandbox.core.continuous.tunneling import stop_at_walls
from sandbox.core.dim2.collision.manifold import collide_with_circle
from sandbox.core.state.collision import Proxy
from sandbox.core.state.dim2 import State2D
from sandbox.jit import Vec, inline, kernel, maximum


@inline
def centroid_of(state: State2D, shape: int) -> Vec:
    return state.broad_phase.proxies[shape].center


@inline
def rotated_with(state: State2D, body: int, v: Vec, fraction: float) -> Vec:
    """Rotate a vector by a fraction of a body's rotation in this step."""
    return rotate(v, rotation_of(state.motion.delta_positions[body].angular * fraction))


@inline
def distance_from(state: State2D, wall: int, offset: Vec) -> tuple[float, Vec]:
    """Return the signed distance from a wall to a point at `offset` from its centroid, and the normal there."""
    found = collide_with_circle(state, state.broad_phase.proxies[wall], offset, 0.0)
    return found.separation, found.normal


@inline
def stop_at(state: State2D, body: int, frame: int, anchor: Vec, normal: Vec, correction: Vec) -> None:
    """Move a body by `correction`, and end its approach to the point `anchor` of a frame with an inelastic impulse."""
    velocity, wall_velocity = state.motion.velocities[body], state.motion.velocities[frame]
    inverse, wall_inverse = state.motion.inverse_masses[body], state.motion.inverse_masses[frame]
    closing = dot(normal, wall_velocity.linear + perpendicular(anchor) * wall_velocity.angular - velocity.linear)
    jacobian = cross(anchor, normal)
    inverse_effective_mass = inverse.linear + wall_inverse.linear + wall_inverse.angular * jacobian * jacobian
    impulse = maximum(closing, 0.0) / inverse_effective_mass
    state.motion.delta_positions[body].linear += correction
    velocity.linear += normal * (impulse * inverse.linear)
    wall_velocity.linear -= normal * (impulse * wall_inverse.linear)
    wall_velocity.angular -= impulse * jacobian * wall_inverse.angular


@inline
def frame_of(state: State2D, wall: int, proxy: Proxy) -> int:
    """Return the frame in which the shape `wall` is a wall to `proxy`, or -1 if it is not one. Filters are not applied.

    No moving shape is a wall to a jointed body, because it would drag the body away from its joints. A carried body is
    an exception.
    """
    other, inverse_masses = state.broad_phase.proxies[wall], state.motion.inverse_masses
    if not other.dynamic and (other.static or not state.motion.moving[other.body]):
        return 0
    if proxy.constrained and not is_carried(state, proxy):
        return -1
    if not other.dynamic:
        return other.body
    is_heavy = inverse_masses[proxy.body].linear > WALL_MASS_RATIO * inverse_masses[other.body].linear
    return other.body if state.broad_phase.traits[wall].compound and is_heavy else -1


@kernel
def prevent_carried_tunneling(state: State2D) -> None:
    """Check the carried bodies between two substeps. A contact computed behind a wall would push the wrong way."""
    broad_phase, deltas = state.broad_phase, state.motion.delta_positions
    for index in range(broad_phase.still_bounds, len(broad_phase.bounds)):
        shape = broad_phase.bounds[index].shape
        proxy = broad_phase.proxies[shape]
        if is_carried(state, proxy) and not proxy.sensor and length(deltas[proxy.body].linear) < DIVERGED:
            stop_at_walls(state, shape, True, True)


@kernel
def prevent_tunneling(state: State2D) -> None:
    """Check each shape that moved far, had an impact, left its expected path, or is pressed into a wall."""
    broad_phase, any_container = state.broad_phase, state.narrow_phase.any_container
    has_walls = any_kinematic = False
    for number in range(1, len(broad_phase.levels)):
        level, still = broad_phase.levels[number], broad_phase.still.whole
        any_kinematic |= level.has_non_dynamic
        # A static shape is among the moving ones just after it has been edited.
        for index in range(level.first, level.first + level.count if level.has_non_dynamic else 0):
            has_walls |= broad_phase.proxies[broad_phase.entries[index].shape].static
        has_walls |= still.has_non_dynamic and not level_excludes(still, level.group, level.fabric_id)
    if not (has_walls or any_kinematic or any_container):
        return
    for index in range(broad_phase.still_bounds, len(broad_phase.bounds)):
        shape = broad_phase.bounds[index].shape
        proxy = broad_phase.proxies[shape]
        sweep, travel = state.motion.sweeps[proxy.body], state.motion.delta_positions[proxy.body].linear
        distance, deviation = manhattan_length(travel), manhattan_length(travel - sweep.velocity * state.dt)
        has_strayed = sweep.check_tunneling | (deviation > proxy.inner_radius)
        may_tunnel = has_strayed or distance > 0.5 * proxy.inner_radius
        if may_tunnel and proxy.dynamic and not proxy.sensor and distance < DIVERGED:
            any_moving = has_strayed and (any_kinematic or any_container)
            if has_walls or any_moving:
                stop_at_walls(state, shape, any_moving, has_strayed and any_container)
