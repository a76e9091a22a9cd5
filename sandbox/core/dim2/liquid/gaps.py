"""The pressure in a narrow gap between two faces, such as a crate's bottom and the floor.

Particles are too coarse for such a gap. The last layers of them jam, and would hold a sunken crate off the floor. Once
they are gone nothing pushes up, so that even a cork would stick. Real water seeps in and out, and keeps the pressure of
its surroundings. So in each step, the lasting push of the particles in a gap is replaced by that pressure.
"""

import math

from sandbox.core.base.vectors import clamp, dot, length, perpendicular
from sandbox.core.broad_phase.filters import should_collide
from sandbox.core.dim2.collision.manifold import collide_shapes, extent_along
from sandbox.core.dim2.liquid.coupling import add_stiffness, push_body, velocity_at
from sandbox.core.dim2.liquid.particles import position_of
from sandbox.core.dim2.liquid.smoothing import REACH, RELAXATION, pace_of, pressure_per_strain
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.liquid import Collider, Touch
from sandbox.core.state.tables import DYNAMIC
from sandbox.jit import Vec, inline, kernel, lane, maximum, minimum, push, vec

NARROW, WIDE = 2.5, 4.5
"""The widths at its wider end below which a gap's pressure is replaced wholly, and at all, in spacings."""
MARGIN = 1.3
"""The factor by which that pressure is overrated, so that its noise leaves the decision to the exact buoyancy."""
NOISE = 0.5
"""The uncertainty in the height to which a body is wet, in spacings."""
FILM = 2.0
"""The depth of liquid on a body beyond which the body counts as submerged, in spacings."""
SEEP_SPEED = 3.0
"""The speed at which a gap opens or closes so fast that its impulse is gone, in m/s at a spacing of 5 cm."""
MOUTH = 4.0
"""The distance from a gap within which the particles give the pressure of its surroundings, in spacings."""


@inline
def mean_pressure_of(state: State2D, particle: int) -> float:
    """Return the `Flow.pressure` that a particle has had over the last few steps."""
    point = lane(state.liquid_solver.blocks, particle)
    strain: float = point.mean_strain * point.stiffness
    return strain * (1.0 - RELAXATION) * pressure_per_strain(state)


@inline
def mean_impulse_of(state: State2D, touch: Touch) -> Vec:
    """Return the impulse that a touch has given its collider in each substep, over the last few steps."""
    return touch.normal * (-touch.slope * mean_pressure_of(state, touch.particle) * state.liquid_solver.spacing**2)


@kernel
def measure_wet_bodies(state: State2D) -> None:
    """Add up the mean impulse of the liquid on each body, and find the heights between which it is wet."""
    solver = state.liquid_solver
    for wet in solver.bodies:
        wet.top, wet.bottom = -math.inf, math.inf
    for index in solver.pressing:
        touch = solver.touches[index]
        wet = solver.bodies[solver.colliders[touch.collider].a]
        potential = -dot(
            position_of(solver, touch.particle) - touch.normal * touch.separation, state.settings[0].gravity
        )
        wet.mean_impulse += mean_impulse_of(state, touch)
        wet.top, wet.bottom = maximum(potential, wet.top), minimum(potential, wet.bottom)


@kernel
def seeping_impulses(state: State2D, collider: Collider, middle: Vec, normal: Vec, span: float) -> Vec:
    """Return the impulses along `normal` that a collider lacks in each substep, at the two ends of a gap.

    The gap is `span` long. Its first end is the one to which `perpendicular(normal)` points.

    The pressure is limited to what balances the rest of the liquid and adds buoyancy. A splash at the mouth of a long
    gap would otherwise throw the body. Only a body that sinks onto the gap is pressed down. Any other is just kept
    from sticking, as corrections within the noise would keep a raft and its water from ever coming to rest.
    """
    solver, gravity, spacing = state.liquid_solver, state.settings[0].gravity, state.liquid_solver.spacing
    from_particles = moment = pressure = density = count = 0.0
    wet_ends = 0
    for index in range(collider.first_touch, collider.end_touch):
        touch = solver.touches[index]
        offset, particle = position_of(solver, touch.particle) - middle, lane(solver.blocks, touch.particle)
        beyond, height = abs(dot(offset, perpendicular(normal))) - 0.5 * span, dot(offset, normal)
        density += particle.density / (collider.end_touch - collider.first_touch)
        if beyond < 0.5 * spacing and dot(touch.normal, normal) < -0.5:
            impulse = dot(mean_impulse_of(state, touch), normal)
            from_particles, moment = from_particles + impulse, moment + impulse * dot(offset, perpendicular(normal))
        elif maximum(beyond, abs(height)) < MOUTH * spacing and not touch.is_covered and beyond > 0.0:
            head = particle.density * dot(offset, gravity) * state.h / spacing
            pressure += mean_pressure_of(state, touch.particle) - head
            count += 1.0
            wet_ends |= 1 if dot(offset, perpendicular(normal)) > 0.0 else 2
    wet, proxy = solver.bodies[collider.a], state.broad_phase.proxies[collider.shape]
    vertices, tangent, body = state.broad_phase.rotated_vertices, perpendicular(normal), state.bodies[wet.body]
    width = extent_along(vertices, proxy, tangent) + extent_along(vertices, proxy, -tangent)
    area = width * maximum(wet.top - wet.bottom, 0.0) / maximum(length(gravity), 1e-30)
    area = area if body.compound else minimum(area, body.area)
    wet.buoyancy = gravity * (-density * area * state.h * (1.0 if wet_ends == 3 else 0.5))
    limit = dot(wet.buoyancy - wet.mean_impulse, normal) + from_particles
    missing = maximum(minimum(MARGIN * pressure / maximum(count, 1.0) * spacing * span, limit), 0.0) - from_particles
    noise = density * width * NOISE * spacing
    if not count or dot(normal, gravity) > -0.5 * length(gravity) or body.mass < density * area + noise:
        missing, moment = maximum(missing - noise * length(gravity) * state.h, 0.0), 0.0
    wet.mean_impulse += normal * missing
    return vec(0.5 * missing - moment / span, 0.5 * missing + moment / span)


@kernel
def add_gap(state: State2D, a: Collider, b: Collider) -> None:
    """Add a row for each end of the gap between two shapes. Their impulses are zero if the gap is not narrow."""
    solver, widest = state.liquid_solver, WIDE * state.liquid_solver.spacing
    first, second = state.broad_phase.proxies[a.shape], state.broad_phase.proxies[b.shape]
    found = collide_shapes(state, first, second, b.center - a.center, widest)
    span, strength = (
        found.span,
        clamp((widest - found.second_separation) / ((WIDE - NARROW) * solver.spacing), 0.0, 1.0),
    )
    middle, impulses = a.center + found.point + perpendicular(found.normal) * (0.5 * span), vec(0.0, 0.0)
    if found.point_count == 2 and strength and abs(span) > solver.spacing and should_collide(state, first, second):
        if second.dynamic and (state.bodies[second.body].area <= state.bodies[first.body].area or not first.dynamic):
            impulses = seeping_impulses(state, b, middle, found.normal, abs(span))
        else:
            impulses = seeping_impulses(state, a, middle, -found.normal, abs(span))
            impulses = vec(impulses.y, impulses.x)
    for side, impulse in ((0.5, impulses.x), (-0.5, impulses.y)):
        gap = solver.gaps[push(solver.gaps)]
        gap.shape, gap.a, gap.b = a.shape, a.a, b.a
        gap.point, gap.impulse = (
            middle + perpendicular(found.normal) * (side * abs(span)),
            found.normal * (impulse * strength),
        )


@kernel
def submerged_density(state: State2D, collider: Collider) -> float:
    """Return the density of the liquid that covers a collider, or 0 if no more than a film lies on it."""
    solver, gravity = state.liquid_solver, state.settings[0].gravity
    pressure = density = count = 0.0
    for index in range(collider.first_touch, collider.end_touch):
        touch = solver.touches[index]
        if touch.slope and dot(touch.normal, gravity) < -0.5 * length(gravity):
            pressure, count = pressure + mean_pressure_of(state, touch.particle), count + 1.0
            density += lane(solver.blocks, touch.particle).density
    return density / count if pressure > density * length(gravity) * state.h * FILM else 0.0


@kernel
def lift_submerged(state: State2D, collider: Collider) -> None:
    """Give its whole buoyancy to a light, submerged body that lies on a wet one, if no particle can get at the gap.

    That happens in the middle of a row of crates, or in a corner.
    """
    solver, gravity = state.liquid_solver, state.settings[0].gravity
    wet = solver.bodies[collider.a]
    buoyancy = gravity * (-submerged_density(state, collider) * state.bodies[wet.body].area * state.h)
    floats = length(buoyancy) > state.bodies[wet.body].mass * length(gravity) * state.h
    for index in range(state.narrow_phase.first_awake, len(state.narrow_phase.contacts) if floats else 0):
        contact = state.narrow_phase.contacts[index]
        if contact.point_count == 2 and not contact.fabric_part and wet.body in (contact.a, contact.b):
            normal, other = contact.normal * (1.0 if contact.b == wet.body else -1.0), contact.a + contact.b - wet.body
            slot, missing = solver.body_slots[other], dot(buoyancy - wet.mean_impulse, normal)
            is_wet = 0 <= slot < len(solver.bodies) and solver.bodies[slot].body == other
            if is_wet and missing > 0.0 and dot(normal, gravity) < -0.5 * length(gravity):
                gap = solver.gaps[push(solver.gaps)]
                gap.a, gap.b, gap.point, gap.impulse = slot, collider.a, wet.center, normal * missing
                wet.mean_impulse += gap.impulse


@inline
def has_faces(state: State2D, collider: Collider) -> bool:
    return state.broad_phase.proxies[collider.shape].sides > 0 and collider.shape != 0 and collider.weight == 1.0


@kernel
def find_gaps(state: State2D) -> None:
    """List the gaps, from the particles that are near the shapes of two bodies."""
    solver, gaps, gravity = state.liquid_solver, state.liquid_solver.gaps, state.settings[0].gravity
    measure_wet_bodies(state)
    for collider in solver.colliders:
        first_gap, is_dynamic = len(gaps), state.broad_phase.proxies[collider.shape].dynamic
        for index in range(collider.first_touch, collider.end_touch if has_faces(state, collider) else 0):
            touch = solver.touches[index]
            later = touch.next if touch.separation < REACH * solver.spacing and not touch.is_covered else 0
            while later:
                rival = solver.touches[later]
                other, later = solver.colliders[rival.collider], rival.next
                is_new = rival.separation < REACH * solver.spacing and not rival.is_covered and other.a != collider.a
                is_new &= has_faces(state, other) and (is_dynamic or state.broad_phase.proxies[other.shape].dynamic)
                for known in range(first_gap, len(gaps)):
                    is_new &= gaps[known].shape != other.shape
                if is_new:
                    add_gap(state, other, collider)
    for collider in solver.colliders:
        wet = solver.bodies[collider.a]
        body = state.bodies[wet.body]
        is_held_down = dot(wet.mean_impulse, gravity) > -body.mass * state.h * dot(gravity, gravity)
        if is_held_down and body.kind == DYNAMIC and not body.compound and has_faces(state, collider):
            lift_submerged(state, collider)


@kernel
def apply_gap_pressure(state: State2D) -> None:
    """Apply the impulses of the gaps. Each fades as its bodies give way to it, because liquid seeps only so fast.

    An impulse is set once for the whole step, from pushes that may end at any moment. Without the fading, it would then
    fling a light body. The steepest slope of the fading joins each body's matrix.
    """
    solver, speed = state.liquid_solver, SEEP_SPEED * pace_of(state)
    for gap in solver.gaps:
        a, b, size = solver.bodies[gap.a], solver.bodies[gap.b], length(gap.impulse)
        if size > 0.0:
            axis = gap.impulse / size
            opening = dot(velocity_at(b, gap.point) - velocity_at(a, gap.point), axis)
            impulse = gap.impulse * (1.0 - clamp(opening / speed, 0.0, 1.0) ** 2)
            for wet, sign in ((a, -1.0), (b, 1.0)):
                lever = perpendicular(gap.point - wet.center)
                push_body(state, wet.body, impulse * sign, lever)
                add_stiffness(wet, axis, lever, 2.0 * size / speed)
