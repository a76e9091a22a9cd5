"""The impulses between particles and bodies.

A body that is lighter than the liquid round it would be thrown about by explicit impulses. So each touch also says how
its impulse would change if the body gave way. Those rates add up to a 3x3 matrix K for each body, and the body's change
of velocity dv in the substep is found from (M + K) dv = M dv₀. Here dv₀ has gravity and the warm start in it, so a body
at rest feels its true buoyancy. What the body does not take is given back to the particles, which keeps momentum.

K acts like added mass. A light body that a contact or a joint has set moving would then plough through the liquid with
energy that it never had. So `merge_velocities` first lets the body collide inelastically with that mass.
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
SPECK_STIFFNESS, SPECK_VISCOSITY = 0.5, 0.02
"""The stiffness and the drag of a touch on a body of no mass, as fractions of the particle's mass. It would rattle."""


@inline
def ends_of(solver: LiquidSolver, touch: Touch, end: int) -> tuple[WetBody, float]:
    """Return the first or the second body of a touch, and its weight in the touch. A shape has only a first."""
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


@inline
def velocity_at(wet: WetBody, point: Vec) -> Vec:
    """Return the velocity that a point of a body had as the substep began."""
    return wet.velocity + wet.drift + perpendicular(point - wet.center) * (wet.spin + wet.spin_drift)


@inline
def add_stiffness(wet: WetBody, axis: Vec, lever: Vec, stiffness: float) -> None:
    """Add to a body's matrix the impulse along an axis that resists each m/s that one of its points gains, in kg."""
    wet.is_touched = True
    wet.stiffness_x += axis * (stiffness * axis.x)
    wet.stiffness_y += axis * (stiffness * axis.y)
    wet.stiffness_mixed += axis * (stiffness * dot(axis, lever))
    wet.stiffness_angular += stiffness * dot(axis, lever) ** 2


@kernel
def note_velocities(state: State2D) -> None:
    """Note each body's velocity as a substep begins, and clear its matrix."""
    time = state.dt - state.time_left
    for wet in state.liquid_solver.bodies:
        velocity, impact_time = state.motion.velocities[wet.body], state.motion.sweeps[wet.body].start_time
        rate = minimum((impact_time - time) / state.h, 1.0) / impact_time if time < impact_time else 0.0
        wet.velocity, wet.spin = velocity.linear, velocity.angular
        wet.drift, wet.spin_drift = wet.offset * rate, wet.angle_offset * rate
        wet.stiffness_x = wet.stiffness_y = wet.stiffness_mixed = wet.change = vec(0.0, 0.0)
        wet.stiffness_angular = wet.spin_change = 0.0


@inline
def drag_fraction(solver: LiquidSolver, particle: int) -> float:
    """Return the factor on the drag of each of a particle's touches. More than two at full drag would overshoot."""
    count, index = 0, solver.identities[particle].first_touch
    while index:
        count, index = count + (solver.touches[index].slope > 0.0), solver.touches[index].next
    return 2.0 / max(count, 2)


@inline
def sliding_velocity(solver: LiquidSolver, touch: Touch) -> Vec:
    """Return the velocity that a touch's collider had as the substep began, relative to the particle."""
    sliding: Vec = -lane(solver.blocks, touch.particle).velocity
    for end in range(end_count(touch)):
        wet, weight = ends_of(solver, touch, end)
        sliding += velocity_at(wet, position_of(solver, touch.particle)) * weight
    return sliding


@inline
def lightness_of(state: State2D, touch: Touch, mass: float) -> float:
    """Return a particle's mass over the sum of its own and its collider's: 0 at a wall, and near 1 at a speck."""
    inverse_mass = 0.0
    for end in range(end_count(touch)):
        wet, weight = ends_of(state.liquid_solver, touch, end)
        inverse_mass += state.motion.inverse_masses[wet.body].linear * weight
    return mass * inverse_mass / (1.0 + mass * inverse_mass)


@inline
def drag_impulse(state: State2D, touch: Touch, mass: float) -> Vec:
    """Set the drag of a touch, and return the impulse that it gives the particle if the collider keeps its velocity."""
    solver, lightness = state.liquid_solver, lightness_of(state, touch, mass)
    surface_speed = state.broad_phase.traits[solver.colliders[touch.collider].shape].surface_speed
    viscosity = solver.materials[touch.particle].viscosity if solver.is_sticky else 0.0
    near = minimum(1.0 - touch.separation / (WALL_REACH * solver.spacing), 1.0) * drag_fraction(solver, touch.particle)
    touch.drag = mass * near * maximum(WALL_VISCOSITY * viscosity, SPECK_VISCOSITY * lightness * lightness)
    touch.stiffness += mass * near * SPECK_STIFFNESS * lightness * lightness
    return (sliding_velocity(solver, touch) - perpendicular(touch.normal) * surface_speed) * touch.drag


@inline
def exchange_impulse(state: State2D, touch: Touch, impulse: Vec) -> None:
    """Give an impulse to the particle of a touch, and its opposite to the bodies."""
    solver, particle = state.liquid_solver, lane(state.liquid_solver.blocks, touch.particle)
    particle.velocity += impulse / (particle.density * solver.spacing**2)
    for end in range(end_count(touch)):
        wet, weight = ends_of(solver, touch, end)
        wet.is_touched = True
        if state.motion.inverse_masses[wet.body].linear > 0.0:
            push_body(state, wet.body, impulse * -weight, lever_of(solver, touch, wet))


@inline
def add_to_matrices(state: State2D, touch: Touch, mass: float) -> None:
    """Add a touch to the matrix of each of its bodies.

    Also add to the body's `change` what the touch would do to it in stopping it. That counts only as far as the body is
    lighter than the particle, as it would make a crate cling to the particles that are jammed under it.
    """
    solver = state.liquid_solver
    for end in range(end_count(touch)):
        wet, weight = ends_of(solver, touch, end)
        inverse = state.motion.inverse_masses[wet.body]
        if inverse.linear > 0.0:
            lever = lever_of(solver, touch, wet)
            wet.stiffness_x += resistance(touch, vec(weight, 0.0))
            wet.stiffness_y += resistance(touch, vec(0.0, weight))
            wet.stiffness_mixed += resistance(touch, lever * weight)
            wet.stiffness_angular += dot(lever, resistance(touch, lever * weight))
            stopping = resistance(touch, sliding_velocity(solver, touch)) * (-weight * lightness_of(state, touch, mass))
            wet.change += stopping * inverse.linear
            wet.spin_change += dot(lever, stopping) * inverse.angular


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
            add_to_matrices(state, touch, particle.density * area)
        exchange_impulse(state, touch, impulse)


@kernel
def solve_change(state: State2D, wet: WetBody, linear: Vec, angular: float) -> None:
    """Set a body's `change` to what is left of a change of velocity when the body's matrix resists it."""
    inverse = state.motion.inverse_masses[wet.body]
    x, y, mixed = wet.stiffness_x * inverse.linear, wet.stiffness_y * inverse.linear, wet.stiffness_mixed
    unturned = solve_symmetric(1.0 + x.x, x.y, 1.0 + y.y, linear)
    per_spin = solve_symmetric(1.0 + x.x, x.y, 1.0 + y.y, mixed * inverse.linear)
    inertia = 1.0 + inverse.angular * maximum(wet.stiffness_angular - dot(mixed, per_spin), 0.0)
    wet.spin_change = (angular - inverse.angular * dot(mixed, unturned)) / inertia
    wet.change = unturned - per_spin * wet.spin_change


@inline
def change_at(solver: LiquidSolver, touch: Touch) -> Vec:
    """Return the `change` in the velocity of a touch's collider, at the particle."""
    change = vec(0.0, 0.0)
    for end in range(end_count(touch)):
        wet, weight = ends_of(solver, touch, end)
        change += (wet.change + lever_of(solver, touch, wet) * wet.spin_change) * weight
    return change


@kernel
def merge_velocities(state: State2D) -> None:
    """Make the stiffness of the touches resist only changes from the velocity that a body shares with its added mass.

    `solve_body_velocities` adds the resistance to the whole change. So the resistance to reaching that velocity is
    taken off here.
    """
    solver = state.liquid_solver
    for wet in solver.bodies:
        if wet.is_touched and state.motion.inverse_masses[wet.body].linear > 0.0:
            solve_change(state, wet, wet.change, wet.spin_change)
    for index in solver.pressing:
        touch = solver.touches[index]
        exchange_impulse(state, touch, touch.normal * (-touch.stiffness * dot(change_at(solver, touch), touch.normal)))


@kernel
def solve_body_velocities(state: State2D) -> None:
    """Solve each body's change of velocity, and give the particles what the bodies have not taken."""
    solver = state.liquid_solver
    for wet in solver.bodies:
        if wet.is_touched and state.motion.inverse_masses[wet.body].linear > 0.0:
            velocity = state.motion.velocities[wet.body]
            solve_change(state, wet, velocity.linear - wet.velocity, velocity.angular - wet.spin)
            velocity.linear, velocity.angular = wet.velocity + wet.change, wet.spin + wet.spin_change
    for index in solver.pressing:
        touch = solver.touches[index]
        particle = lane(solver.blocks, touch.particle)
        particle.velocity += resistance(touch, change_at(solver, touch)) / (particle.density * solver.spacing**2)


@kernel
def stop_particle(state: State2D, touch: Touch, allowed_speed: float) -> None:
    """Apply the impulse that keeps a particle from closing on a collider faster than `allowed_speed`."""
    solver, particle = state.liquid_solver, lane(state.liquid_solver.blocks, touch.particle)
    closing, inverse_mass = -dot(particle.velocity, touch.normal), 1.0 / (particle.density * solver.spacing**2)
    inverse_effective_mass = inverse_mass
    for end in range(end_count(touch)):
        wet, weight = ends_of(solver, touch, end)
        inverse, arm = state.motion.inverse_masses[wet.body], dot(lever_of(solver, touch, wet), touch.normal)
        closing += normal_speed_of(state, touch, wet) * weight
        inverse_effective_mass += (inverse.linear + inverse.angular * arm * arm) * weight * weight
    if closing > allowed_speed:
        exchange_impulse(state, touch, touch.normal * ((closing - allowed_speed) / inverse_effective_mass))


@kernel
def solve_particle_contacts(state: State2D) -> None:
    """Stop each particle that pressure has not kept from reaching a collider in this substep."""
    solver = state.liquid_solver
    for collider in solver.colliders:
        is_still = solver.bodies[collider.a].allowance + solver.bodies[collider.b].allowance == 0.0
        min_gap, rate = CONTACT_GAP * solver.spacing * collider.weight, 1.0 / state.h
        for index in range(collider.first_touch, collider.end_touch):
            touch = solver.touches[index]
            allowed_speed = maximum(touch.separation - min_gap, 0.0) * rate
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
            wet, weight = ends_of(solver, touch, end)
            closing += normal_speed_of(state, touch, wet) * weight
        particle.debt -= touch.slope * closing * state.h / solver.spacing
