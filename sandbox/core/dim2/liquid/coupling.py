"""The impulses between particles and bodies.

A body that is lighter than the liquid round it would be thrown about by explicit impulses. So each touch also says how
its impulse would change if the body gave way. Those rates add up to a 3x3 matrix K for each body, and the body's change
of velocity dv in the substep is found from (M + K) dv = M dv₀. Here dv₀ has gravity and the warm start in it, so a body
at rest feels its true buoyancy. What the body does not take is given back to the particles, which keeps momentum.
"""

from sandbox.core.base.vectors import dot, perpendicular, solve_symmetric
from sandbox.core.dim2.liquid.particles import position_of
from sandbox.core.dim2.liquid.pressure import compression_of
from sandbox.core.dim2.liquid.smoothing import SOUND, WALL_REACH, pressure_per_strain
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.liquid import LiquidSolver, Touch, WetBody
from sandbox.jit import Vec, inline, kernel, lane, maximum, minimum, vec

CONTACT_GAP = 0.2
"""The distance that a speculative contact keeps between a particle and a collider, in spacings."""
WALL_VISCOSITY = 0.6
"""The drag of a wall on a particle that touches it, as a fraction of the particle's own viscosity."""
SPECK_DAMPING, SPECK_VISCOSITY = 0.5, 0.02
"""The drag between a particle and a body of no mass, along the normal and all round. Such a body would rattle."""


@inline
def ends_of(solver: LiquidSolver, touch: Touch, end: int) -> tuple[WetBody, float]:
    """Return the first or the second body of a touch, and its share of the touch. A shape has only a first."""
    collider = solver.colliders[touch.collider]
    return solver.bodies[collider.b if end else collider.a], touch.fraction if end else 1.0 - touch.fraction


@inline
def end_count(touch: Touch) -> int:
    return 1 + (touch.fraction > 0.0)


@inline
def lever_of(solver: LiquidSolver, touch: Touch, wet: WetBody) -> Vec:
    """Return the velocity that a unit of a body's spin gives the place of a touch's particle."""
    return perpendicular(position_of(solver, touch.particle) - wet.center)


@inline
def normal_speed_of(state: State2D, touch: Touch, wet: WetBody) -> float:
    """Return the present speed of a body towards the particle of a touch."""
    velocity = state.motion.velocities[wet.body]
    spin = velocity.angular + wet.spin_drift
    return dot(velocity.linear + wet.drift + lever_of(state.liquid_solver, touch, wet) * spin, touch.normal)


@inline
def resistance(touch: Touch, change: Vec) -> Vec:
    """Return the impulse that a touch gives its particle for a change in the collider's velocity."""
    return touch.normal * (touch.stiffness * dot(touch.normal, change)) + change * touch.drag


@inline
def push_body(state: State2D, body: int, impulse: Vec, lever: Vec) -> None:
    velocity, inverse = state.motion.velocities[body], state.motion.inverse_masses[body]
    velocity.linear += impulse * inverse.linear
    velocity.angular += dot(lever, impulse) * inverse.angular


@kernel
def note_velocities(state: State2D) -> None:
    """Note each body's velocity as a substep begins, and clear its matrix."""
    time = state.dt - state.time_left
    for wet in state.liquid_solver.bodies:
        velocity, impact_time = state.motion.velocities[wet.body], state.motion.sweeps[wet.body].start_time
        rate = minimum((impact_time - time) / state.h, 1.0) / impact_time if time < impact_time else 0.0
        wet.velocity, wet.spin = velocity.linear, velocity.angular
        wet.drift, wet.spin_drift = wet.offset * rate, wet.angle_offset * rate
        wet.stiffness_x = wet.stiffness_y = wet.stiffness_mixed = vec(0.0, 0.0)
        wet.stiffness_angular = 0.0


@inline
def drag_impulse(state: State2D, touch: Touch, mass: float) -> Vec:
    """Set the drag of a touch, and return the impulse that it gives the particle if the collider keeps its velocity."""
    solver, inverse_mass, surface = state.liquid_solver, 0.0, vec(0.0, 0.0)
    for end in range(end_count(touch)):
        wet, share = ends_of(solver, touch, end)
        inverse_mass += state.motion.inverse_masses[wet.body].linear * share
        surface += (wet.velocity + wet.drift + lever_of(solver, touch, wet) * (wet.spin + wet.spin_drift)) * share
    surface -= (
        perpendicular(touch.normal) * state.broad_phase.traits[solver.colliders[touch.collider].shape].surface_speed
    )
    lightness = mass * inverse_mass / (1.0 + mass * inverse_mass)
    viscosity = solver.materials[touch.particle].viscosity if solver.is_sticky else 0.0
    near = minimum(1.0 - touch.gap / (WALL_REACH * solver.spacing), 1.0)
    touch.drag = mass * near * maximum(WALL_VISCOSITY * viscosity, SPECK_VISCOSITY * lightness * lightness)
    sliding: Vec = surface - lane(solver.blocks, touch.particle).velocity
    damping = mass * near * SPECK_DAMPING * lightness * lightness
    touch.stiffness += damping
    return sliding * touch.drag + touch.normal * (dot(sliding, touch.normal) * damping)


@kernel
def apply_wall_pressure(state: State2D) -> None:
    """Give the particles and the bodies the impulses of pressure and drag, and add up each body's matrix."""
    solver, area = state.liquid_solver, state.liquid_solver.spacing**2
    for index in solver.pressing:
        touch = solver.touches[index]
        particle = lane(solver.blocks, touch.particle)
        pressure = compression_of(particle) * pressure_per_strain(state)
        impulse, touch.drag = touch.normal * (touch.slope * pressure * area), 0.0
        touch.stiffness = (SOUND * touch.slope) ** 2 * particle.stiffness * area if pressure > 0.0 else 0.0
        if solver.is_sticky or solver.moves_bodies:
            impulse += drag_impulse(state, touch, particle.density * area)
        particle.velocity += impulse / (particle.density * area)
        for end in range(end_count(touch)):
            wet, share = ends_of(solver, touch, end)
            wet.is_touched = True
            if state.motion.inverse_masses[wet.body].linear > 0.0:
                lever = lever_of(solver, touch, wet)
                push_body(state, wet.body, impulse * -share, lever)
                wet.stiffness_x += resistance(touch, vec(share, 0.0))
                wet.stiffness_y += resistance(touch, vec(0.0, share))
                wet.stiffness_mixed += resistance(touch, lever * share)
                wet.stiffness_angular += dot(lever, resistance(touch, lever * share))


@kernel
def give_way(state: State2D) -> None:
    """Solve each body's change of velocity, and give the particles what the bodies have not taken."""
    solver = state.liquid_solver
    for wet in solver.bodies:
        velocity, inverse = state.motion.velocities[wet.body], state.motion.inverse_masses[wet.body]
        wet.change, wet.spin_change = vec(0.0, 0.0), 0.0
        if wet.is_touched and inverse.linear > 0.0:
            x, y, mixed = wet.stiffness_x * inverse.linear, wet.stiffness_y * inverse.linear, wet.stiffness_mixed
            unturned = solve_symmetric(1.0 + x.x, x.y, 1.0 + y.y, velocity.linear - wet.velocity)
            per_spin = solve_symmetric(1.0 + x.x, x.y, 1.0 + y.y, mixed * inverse.linear)
            inertia = 1.0 + inverse.angular * maximum(wet.stiffness_angular - dot(mixed, per_spin), 0.0)
            wet.spin_change = (velocity.angular - wet.spin - inverse.angular * dot(mixed, unturned)) / inertia
            wet.change = unturned - per_spin * wet.spin_change
            velocity.linear, velocity.angular = wet.velocity + wet.change, wet.spin + wet.spin_change
    for index in solver.pressing:
        touch, change = solver.touches[index], vec(0.0, 0.0)
        for end in range(end_count(touch)):
            wet, share = ends_of(solver, touch, end)
            change += (wet.change + lever_of(solver, touch, wet) * wet.spin_change) * share
        particle = lane(solver.blocks, touch.particle)
        particle.velocity += resistance(touch, change) / (particle.density * solver.spacing**2)


@kernel
def stop_particle(state: State2D, touch: Touch, allowed_speed: float) -> None:
    """Apply the impulse that keeps a particle from closing on a collider faster than `allowed_speed`."""
    solver, particle = state.liquid_solver, lane(state.liquid_solver.blocks, touch.particle)
    closing, inverse_mass = -dot(particle.velocity, touch.normal), 1.0 / (particle.density * solver.spacing**2)
    inverse_effective_mass = inverse_mass
    for end in range(end_count(touch)):
        wet, share = ends_of(solver, touch, end)
        inverse, arm = state.motion.inverse_masses[wet.body], dot(lever_of(solver, touch, wet), touch.normal)
        closing += normal_speed_of(state, touch, wet) * share
        inverse_effective_mass += (inverse.linear + inverse.angular * arm * arm) * share * share
    if closing > allowed_speed:
        impulse = touch.normal * ((closing - allowed_speed) / inverse_effective_mass)
        particle.velocity += impulse * inverse_mass
        for end in range(end_count(touch)):
            wet, share = ends_of(solver, touch, end)
            wet.is_touched = True
            push_body(state, wet.body, impulse * -share, lever_of(solver, touch, wet))


@kernel
def solve_contacts(state: State2D) -> None:
    """Stop each particle that pressure has not kept from reaching a collider in this substep."""
    solver = state.liquid_solver
    for collider in solver.colliders:
        is_still = solver.bodies[collider.a].allowance + solver.bodies[collider.b].allowance == 0.0
        min_gap, rate = CONTACT_GAP * solver.spacing * collider.weight, 1.0 / state.h
        for index in range(collider.first_touch, collider.end_touch):
            touch = solver.touches[index]
            allowed_speed = maximum(touch.gap - min_gap, 0.0) * rate
            is_clear = is_still and -dot(lane(solver.blocks, touch.particle).velocity, touch.normal) <= allowed_speed
            if not (is_clear or touch.is_covered):
                stop_particle(state, touch, allowed_speed)


@kernel
def predict_wall_crowding(state: State2D) -> None:
    """Take from each debt the crowding that walls will give after the move, if they move as the liquid has let them.

    The next substep adds the crowding that they really give. So what has appeared for free becomes debt. That happens
    when a joint whips a light rope through a heavy liquid, when a body is teleported, or when a seam opens.
    """
    solver = state.liquid_solver
    for particle in solver.touched:
        lane(solver.blocks, particle).debt -= lane(solver.blocks, particle).wall_crowding
    for index in solver.pressing:
        touch = solver.touches[index]
        particle = lane(solver.blocks, touch.particle)
        closing = -dot(particle.velocity, touch.normal)
        for end in range(end_count(touch)):
            wet, share = ends_of(solver, touch, end)
            closing += normal_speed_of(state, touch, wet) * share
        particle.debt -= touch.slope * closing * state.h / solver.spacing
