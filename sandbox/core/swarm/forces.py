"""The kernels that move a swarm's points.

Points in free flight are integrated in a single pass, by `integrate_free_points`. A swarm with springs, pins,
mutual gravity, a custom field or another integrator is integrated in Python, which calls
`compute_accelerations` and `bounce_trial`.
"""

from sandbox.core.base.vectors import direction, dot, length
from sandbox.core.bodies.fields import sample_fields
from sandbox.core.state.motion import PointBlock
from sandbox.core.state.state import State
from sandbox.core.state.swarm import SwarmState
from sandbox.core.swarm.tree import add_mutual_gravity
from sandbox.jit import Lanes, Rows, WideVec, hook, inline, kernel, lane, like, resize

SKIN = 2e-4
"""The distance that a point keeps from a wall, in metres. It exceeds float32 round-off within 1 km of the origin."""


@hook
def list_walls(state: State, swarm: SwarmState) -> None:
    """List the static shapes that a swarm's points bounce off."""


@hook
def bounce(swarm: SwarmState, blocks: Rows[PointBlock], index: int, start: WideVec) -> None:
    """Bounce a block of points off the walls that they have crossed on the way from `start` to their positions."""


@inline
def sample_forces(state: State, swarm: SwarmState, block: PointBlock, time: float) -> tuple[WideVec, Lanes]:
    """Return the acceleration and the drag rate of eight points, from gravity, the fields and the swarm's own drag."""
    settings = swarm.settings[0]
    acceleration, drag = sample_fields(state, block.position, block.velocity, time, True)
    return acceleration + like(state.settings[0].gravity * settings.gravity_scale, acceleration), drag + settings.drag


@kernel
def integrate_free_points(state: State, swarm: SwarmState, time: float, h: float, first: int, end: int) -> None:
    """Advance a range of blocks by `h` seconds, by semi-implicit Euler with implicit drag, which cannot diverge."""
    settings, has_fields = swarm.settings[0], len(state.force_fields) > 1
    increment, damping = state.settings[0].gravity * (settings.gravity_scale * h), 1.0 / (settings.drag * h + 1.0)
    for index in range(first, end):
        block = swarm.points[index]
        velocity = (block.velocity + like(increment, block.velocity)) * damping
        if has_fields:
            acceleration, drag = sample_forces(state, swarm, block, time)
            velocity = (block.velocity + acceleration * h) * (1.0 / (drag * h + 1.0))
        start = block.position
        block.position, block.velocity = start + velocity * h, velocity
        bounce(swarm, swarm.points, index, start)


@kernel
def compute_accelerations(state: State, swarm: SwarmState, time: float) -> None:
    """Fill `swarm.accelerations` with the accelerations of the points in `swarm.trial`."""
    resize(swarm.accelerations, len(swarm.trial))
    for index, block in enumerate(swarm.trial):
        acceleration, drag = sample_forces(state, swarm, block, time)
        swarm.accelerations[index].acceleration = acceleration - block.velocity * drag
    for spring in swarm.springs:
        if spring.a != spring.b:
            a, b = lane(swarm.trial, spring.a), lane(swarm.trial, spring.b)
            distance = length(b.position - a.position)
            axis = direction(b.position - a.position, distance)
            speed = dot(b.velocity - a.velocity, axis)
            force = axis * (spring.stiffness * (distance - spring.length) + spring.damping * speed)
            lane(swarm.accelerations, spring.a).acceleration += force / swarm.masses[spring.a]
            lane(swarm.accelerations, spring.b).acceleration -= force / swarm.masses[spring.b]
    if swarm.settings[0].mutual_gravity != 0.0:
        add_mutual_gravity(swarm)


@kernel
def bounce_trial(swarm: SwarmState) -> None:
    """Bounce the points off the walls that they cross on the way from `swarm.before` to `swarm.trial`."""
    for index, before in enumerate(swarm.before):
        bounce(swarm, swarm.trial, index, before.position)
