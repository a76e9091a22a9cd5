"""Letting the liquids sleep. They all sleep together, with the islands of the bodies that they touch.

Particles never come to rest as bodies do, so a liquid counts as calm at a higher speed, which it must keep for longer.
"""

import math

import numpy as np

from sandbox.core.base.vectors import dot, length, lower_corner, upper_corner
from sandbox.core.bodies.hashing import mix, mix_vector
from sandbox.core.bodies.sleep import SLEEP_PERIOD, SLEEP_SPEED, fall_asleep, find_islands
from sandbox.core.dim2.liquid.colliders import find_shapes
from sandbox.core.dim2.liquid.smoothing import REACH, pace_of
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.tables import DYNAMIC, WIND
from sandbox.jit import inline, kernel, maximum, vec

CALM_SPEED, MAX_CALM_SPEED = 0.02, 0.1
"""The root mean square speed and the top speed of the particles of calm liquids, in m/s at a spacing of 5 cm."""
CALM_TIME = 2.0
"""The time for which the liquids must be calm before they sleep, in seconds at a spacing of 5 cm."""


@kernel
def hash_surroundings(state: State2D) -> int:
    """Return a hash of the shapes near the sleeping liquids, apart from those of awake dynamic bodies.

    It changes when a wall is moved, removed or reshaped, or when a sleeping body wakes.
    """
    settings, digest = state.settings[0].liquid, np.uint64(0)
    for index, shape in enumerate(state.shapes):
        body = state.bodies[shape.body]
        nearest = lower_corner(upper_corner(body.position, settings.low), settings.high)
        is_near = length(nearest - body.position) <= length(body.local_center) + body.max_extent
        if shape.body and is_near and (body.kind != DYNAMIC or body.island):
            digest = mix_vector(mix_vector(mix(digest, float(index)), body.position), shape.centroid)
            digest = mix(mix(mix(digest, body.angle), shape.outer_radius), 1.0 * body.modified)
    return int(np.int64(digest >> np.uint64(1)))


@kernel
def is_anything_moving_near(state: State2D) -> bool:
    """Return whether a moving shape may enter the box round the sleeping liquids."""
    find_shapes(state, state.settings[0].liquid.low, state.settings[0].liquid.high)
    is_moving = False
    for shape in state.broad_phase.query_results:
        is_moving |= state.motion.moving[state.broad_phase.proxies[shape].body]
    return is_moving


@kernel
def is_touched_by_motion(state: State2D) -> bool:
    """Return whether a moving body has a touch."""
    solver, is_moving = state.liquid_solver, False
    for collider in solver.colliders:
        is_moving |= state.motion.moving[solver.bodies[collider.b].body]
    return is_moving


@inline
def are_particles_calm(state: State2D) -> bool:
    total = top = 0.0
    for particle in state.liquid_particles:
        square = dot(particle.velocity, particle.velocity)
        total, top = total + square, maximum(square, top)
    for field in state.force_fields:  # Sleeping particles would miss the next gust.
        top = math.inf if field.kind == WIND and field.parameter > 0.0 else top
    pace = pace_of(state)
    return total < (CALM_SPEED * pace) ** 2 * (len(state.liquid_particles) - 1) and top < (MAX_CALM_SPEED * pace) ** 2


@kernel
def put_wet_islands_to_sleep(state: State2D) -> bool:
    """Put to sleep the islands that the liquids touch, and return True. If one is not calm, leave them all awake."""
    nodes, max_speed = state.sleep.nodes, MAX_CALM_SPEED * pace_of(state)
    find_islands(state, True)
    for node in nodes:
        node.supported = False  # From here on, this marks the roots of the wet islands.
    for wet in state.liquid_solver.bodies:
        if wet.is_touched and state.bodies[wet.body].kind == DYNAMIC and not state.bodies[wet.body].island:
            root = nodes[nodes[wet.body].parent]
            root.supported = True
            if not maximum(root.sleep_velocity, root.last_sleep_velocity) < max_speed:
                return False
    for index, body in enumerate(state.bodies):
        if body.kind == DYNAMIC and not body.island and nodes[nodes[index].parent].supported:
            fall_asleep(state, body, nodes[index].parent)
    return True


@kernel
def update_liquid_sleep(state: State2D) -> None:
    """Keep the wet bodies awake, until the liquids have been calm for long enough to take them to sleep too."""
    settings = state.settings[0].liquid
    for wet in state.liquid_solver.bodies:
        body = state.bodies[wet.body]
        if wet.is_touched and body.kind == DYNAMIC:
            body.sleep_velocity = maximum(body.sleep_velocity, SLEEP_SPEED)
    is_calm = state.settings[0].sleep and not settings.is_asleep and are_particles_calm(state)
    settings.rest_time, settings.is_asleep = settings.rest_time + state.dt if is_calm else 0.0, False
    if settings.rest_time < CALM_TIME * pace_of(state):
        return
    settings.rest_time -= SLEEP_PERIOD
    if put_wet_islands_to_sleep(state):
        low, high = vec(math.inf, math.inf), vec(-math.inf, -math.inf)
        for row in range(1, len(state.liquid_particles)):
            particle = state.liquid_particles[row]
            low, high = lower_corner(particle.position, low), upper_corner(particle.position, high)
            particle.velocity = vec(0.0, 0.0)
        padding = vec(REACH, REACH) * settings.spacing
        settings.is_asleep, settings.low, settings.high = True, low - padding, high + padding
        settings.surroundings = hash_surroundings(state)
