"""The 2D part of the tunnelling check: which shapes are checked, and the geometry that the check needs."""

from sandbox.core.base.vectors import cross, dot, length, perpendicular, rotate, rotation_of
from sandbox.core.bodies.motion import DIVERGED
from sandbox.core.broad_phase.carried_bodies import WALL_MASS_RATIO, is_carried
from sandbox.core.broad_phase.grid import level_excludes
from sandbox.core.continuous.tunneling import stop_at_walls
from sandbox.core.dim2.collision.manifold import collide_disc
from sandbox.core.state.collision import Proxy
from sandbox.core.state.dim2 import State2D
from sandbox.jit import Vec, inline, kernel, maximum


@inline
def centroid_of(state: State2D, shape: int) -> Vec:
    return state.broad_phase.proxies[shape].center


@inline
def turned_with(state: State2D, body: int, v: Vec, share: float) -> Vec:
    """Rotate a vector by a fraction of a body's rotation in this step."""
    return rotate(v, rotation_of(state.motion.delta_positions[body].angular * share))


@inline
def velocity_at(state: State2D, body: int, arm: Vec) -> Vec:
    return state.motion.velocities[body].linear + perpendicular(arm) * state.motion.velocities[body].angular


@inline
def distance_from(state: State2D, wall: int, offset: Vec) -> tuple[float, Vec]:
    """Return the signed distance from a wall to a point at `offset` from its centroid, and the normal there."""
    proxy = state.broad_phase.proxies[wall]
    found = collide_disc(state.broad_phase.rotated_vertices, proxy.first_vertex, proxy.sides, proxy.radius, offset, 0.0)
    return found.separation, found.normal


@inline
def stop_at(state: State2D, body: int, frame: int, arm: Vec, normal: Vec, correction: Vec) -> None:
    """Move a body by `correction`, and end its approach to the point `arm` of a frame with an inelastic impulse."""
    velocity, wall, mass = (
        state.motion.velocities[body],
        state.motion.velocities[frame],
        state.motion.inverse_masses[frame],
    )
    closing, lever = dot(normal, velocity_at(state, frame, arm) - velocity.linear), cross(arm, normal)
    impulse = maximum(closing, 0.0) / (
        state.motion.inverse_masses[body].linear + mass.linear + mass.angular * lever * lever
    )
    state.motion.delta_positions[body].linear += correction
    velocity.linear += normal * (impulse * state.motion.inverse_masses[body].linear)
    wall.linear -= normal * (impulse * mass.linear)
    wall.angular -= impulse * lever * mass.angular


@inline
def frame_of(state: State2D, wall: int, proxy: Proxy) -> int:
    """Return the frame in which a shape is a wall to `proxy`, or -1 if it is none. Filters are not applied.

    No moving shape is a wall to a jointed body, unless that is a rider. It would drag the body away from its joints.
    """
    other, masses = state.broad_phase.proxies[wall], state.motion.inverse_masses
    if not other.dynamic and (other.static or not state.motion.moving[other.body]):
        return 0
    if proxy.constrained and not is_carried(state, proxy):
        return -1
    if not other.dynamic:
        return other.body
    is_heavy = masses[proxy.body].linear > WALL_MASS_RATIO * masses[other.body].linear
    return other.body if state.broad_phase.traits[wall].compound and is_heavy else -1


@kernel
def prevent_carried_tunneling(state: State2D) -> None:
    """Check the riders between two substeps. A contact that was computed behind a wall would push the wrong way."""
    for place in range(state.broad_phase.still_bounds, len(state.broad_phase.bounds)):
        shape = state.broad_phase.bounds[place].shape
        proxy = state.broad_phase.proxies[shape]
        if (
            is_carried(state, proxy)
            and not proxy.sensor
            and length(state.motion.delta_positions[proxy.body].linear) < DIVERGED
        ):
            stop_at_walls(state, shape, True, True)


@kernel
def prevent_tunneling(state: State2D) -> None:
    """Check each shape that moved far, was struck, left its expected path, or is pressed into a wall."""
    has_walls, any_kinematic, any_container = False, False, state.narrow_phase.any_container
    for number in range(state.broad_phase.still_levels, len(state.broad_phase.levels)):
        level = state.broad_phase.levels[number]
        any_kinematic |= level.has_non_dynamic
        for place in range(level.first, level.first + level.count if level.has_non_dynamic else 0):
            has_walls |= state.broad_phase.proxies[
                state.broad_phase.entries[place].shape
            ].static  # It has just been edited.
        for still in range(state.broad_phase.still_levels):
            other = state.broad_phase.levels[still]
            has_walls |= other.has_non_dynamic and not level_excludes(other, level.group, level.fabric_id)
    for place in range(
        state.broad_phase.still_bounds,
        len(state.broad_phase.bounds) if has_walls or any_kinematic or any_container else 0,
    ):
        shape = state.broad_phase.bounds[place].shape
        proxy = state.broad_phase.proxies[shape]
        path, travel = state.motion.sweeps[proxy.body], state.motion.delta_positions[proxy.body].linear
        distance = abs(travel.x) + abs(travel.y)
        astray = travel - path.velocity * state.dt
        has_strayed = path.check_tunneling | (abs(astray.x) + abs(astray.y) > proxy.inner_radius)
        if (
            (has_strayed or distance > 0.5 * proxy.inner_radius)
            and proxy.dynamic
            and not proxy.sensor
            and distance < DIVERGED
        ):
            any_moving = has_strayed and (any_kinematic or any_container)
            if has_walls or any_moving:
                stop_at_walls(state, shape, any_moving, has_strayed and any_container)
