"""Adaptive substepping, which takes more substeps while a fabric bears a heavy load, or a jointed body spins fast.

The stiffness of an iterated link or contact is proportional to a particle's mass over the square of the substep. So a
heavy or fast body would overstretch a cloth, and sink into a rope. Shorter substeps stiffen both, and change no mass.
A joint follows a straight line in each substep, so it opens if an anchor swings far round in one.

The number of substeps is doubled at once as often as is needed, and is later halved one doubling at a time.
"""

from sandbox.core.base.vectors import clamp, dot, is_zero, length
from sandbox.core.contacts.events import TOUCH_RELEASE
from sandbox.core.dim3.collision.fabric_pairs import has_fabric, is_faceted
from sandbox.core.dim3.quaternions import cross, rotate
from sandbox.core.solver.softness import ITERATED_CYCLES, ITERATED_DAMPING, Softness, softness
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.fabric import Springs
from sandbox.core.state.joints import IDLE, IN_LANE, LINK_CANDIDATE
from sandbox.core.state.records3d import LinkBlock3D
from sandbox.core.state.tables import SLIDER, WHEEL
from sandbox.jit import Lanes, Vec3, inline, kernel, maximum, sqrt, where

MAX_SUBSTEPS = 256
"""The number of substeps beyond which a step is never refined."""
MAX_WORK = 500_000
"""The limit on the number of moving shapes and contacts, times the substeps. It keeps a large world interactive."""
ROPE_SUBSTEP_FACTOR = 3.0
"""The substeps that a rope needs, relative to a cloth. One link bears a load that many triangles would share."""
MAX_ANCHOR_DRIFT = 0.01
"""The most that the spin of its bodies may hold a joint open, in metres."""
MIN_LEVER_FRACTION = 0.25
"""The fraction of a lever that counts even if the body spins about that very lever, as the body may start to wobble."""
COARSENING_DELAY = 0.5
"""The time for which fewer substeps must have been enough before their number is halved, in s.

The delay is needed because the force of a load peaks after its speed has gone.
"""
RECOVERY_RATE = 0.05
"""The strain rate at which a link in a refined step loses the stretch that its load does not explain, in 1/s."""


@inline
def clamp_stretch(links: LinkBlock3D, rest_length: Lanes, springs: Springs, soft: Softness) -> None:
    """Clamp the stretch of eight rigid links to what their load explains, plus a little. Elastic links keep theirs."""
    yield_speed = soft.compliance * maximum(links.impulse, -links.impulse) / (links.effective_mass + 1e-30)
    max_stretch = (yield_speed + RECOVERY_RATE * rest_length) / soft.bias_rate
    clamped = clamp(links.stretch, where(links.min_impulse < 0.0, -max_stretch, links.stretch), max_stretch)
    links.stretch = where(springs.compliance > 0.0, links.stretch, clamped)


@kernel
def clamp_link_stretches(state: State3D) -> None:
    """Hide from the biased pass the stretch that rigid links gained in longer substeps, or they would snap back."""
    soft = softness(ITERATED_CYCLES, ITERATED_DAMPING, state.h, True)
    for index in range(len(state.fabric.links) if state.substep_doublings else 0):
        rest_length = state.fabric.link_starts[index].length
        clamp_stretch(state.fabric.links[index], rest_length, state.fabric.link_springs[index], soft)


@kernel
def max_double_energy(state: State3D, island: int) -> float:
    """Return twice the greatest kinetic energy of any body in an island of joints."""
    result = 0.0
    for index, node in enumerate(state.joint_graph.nodes):
        if node.island == island:
            result = maximum(state.bodies[index].mass * length(state.linear_sweeps[index].velocity) ** 2, result)
    return result


@inline
def load_of(state: State3D, body: int, normal: Vec3, closing: float) -> tuple[float, float]:
    """Return twice the energy with which a body meets a fabric in the direction `normal`, and its weight on it.

    A jointed body brings the mass of the heaviest body of its island.
    """
    load, speed = state.bodies[body], dot(normal, state.linear_sweeps[body].velocity)
    mass = maximum(state.joint_graph.islands[state.joint_graph.nodes[body].island].max_mass, load.mass)
    weight = mass * maximum(dot(normal, state.settings[0].gravity - load.acceleration), 0.0)
    return mass * clamp(speed, 0.0, closing) ** 2, weight


@inline
def substeps_to_stop(
    state: State3D, double_energy: float, weight: float, inverse_mass: float, closing: float, thickness: float
) -> float:
    """Return the number of substeps with which a particle of some inverse mass stops a load within `thickness`."""
    return state.dt * sqrt((double_energy + 2.0 * weight * thickness) * inverse_mass + closing**2) / thickness


@kernel
def substeps_for_particles(state: State3D) -> float:
    """Return the substeps that are needed by the dynamic solids with flat faces, which rest on particles alone."""
    needed, proxies, sweeps = 0.0, state.broad_phase.proxies, state.linear_sweeps
    for index in range(state.narrow_phase.first_awake, len(state.narrow_phase.contacts)):
        contact = state.narrow_phase.contacts[index]
        if contact.manifold and contact.compound and contact.point_count and proxies[contact.shape_a].dynamic:
            is_first = state.bodies[contact.a].fabric_id == 0
            solid, particle = (contact.shape_a, contact.shape_b) if is_first else (contact.shape_b, contact.shape_a)
            closing = dot(contact.normal, sweeps[contact.a].velocity - sweeps[contact.b].velocity)
            closing, body = maximum(closing + contact.normal_surface_speed, 0.0), proxies[particle].body
            is_touching = contact.separation < closing * state.dt + TOUCH_RELEASE
            if is_touching and state.bodies[body].fabric_id and is_faceted(state.placements[solid]):
                energy, weight = load_of(
                    state, proxies[solid].body, contact.normal * (1.0 if is_first else -1.0), closing
                )
                thickness = proxies[particle].radius + proxies[solid].inner_radius
                inverse_mass = state.motion.inverse_masses[body].linear
                needed = maximum(substeps_to_stop(state, energy, weight, inverse_mass, closing, thickness), needed)
    return needed


@inline
def swing_of(state: State3D, body: int, lever: Vec3) -> float:
    """Return the acceleration with which a body's spin swings the end of a lever round, in m/s²."""
    spin = state.rotation.spins[body].angular
    return length(spin) * maximum(length(cross(spin, lever)), MIN_LEVER_FRACTION * length(spin) * length(lever))


@kernel
def substeps_for_joints(state: State3D) -> float:
    """Return the substeps that keep each anchor's arc within `MAX_ANCHOR_DRIFT` of the line that a substep follows."""
    fastest, sweeps, spins = 0.0, state.motion.sweeps, state.rotation.spins
    for index, method in enumerate(state.joint_graph.methods):
        joint = state.joints[index]
        has_levers = method > IDLE and method != LINK_CANDIDATE and method != IN_LANE
        if has_levers and not (is_zero(spins[joint.a].angular) and is_zero(spins[joint.b].angular)):
            a, b = state.bodies[joint.a], state.bodies[joint.b]
            on_a, on_b = (
                a.position + rotate(joint.anchor_a, a.orientation),
                b.position + rotate(joint.anchor_b, b.orientation),
            )
            on_a = on_b if joint.kind == SLIDER or joint.kind == WHEEL else on_a
            swing = swing_of(state, joint.a, on_a - sweeps[joint.a].center)
            fastest = maximum(swing + swing_of(state, joint.b, on_b - sweeps[joint.b].center), fastest)
    return state.dt * sqrt(fastest / MAX_ANCHOR_DRIFT)


@kernel
def needed_doublings(state: State3D) -> int:
    """Return how many times the substeps must be doubled, so that no load sinks in deeper than its contact is thick.

    A load of r times a particle's mass, which meets the particle at a speed v, is stopped within a distance v h √r.
    The apparent weight of the load adds the work that it does over the thickness. The load is the solid if that is
    dynamic. Against a non-dynamic solid, the load is the heaviest body that is jointed to the fabric.
    """
    graph, inverse_masses, gravity = state.joint_graph, state.motion.inverse_masses, state.settings[0].gravity
    needed_substeps, cached_island, cached_energy = substeps_for_joints(state), 0, 0.0
    for contact in state.fabric_collision.contacts:
        if contact.time > state.dt:
            continue
        island, inverse_mass = graph.nodes[contact.particle].island, inverse_masses[contact.particle].linear
        double_energy, weight, closing = 0.0, 0.0, maximum(contact.closing_speed, 0.0)
        if state.broad_phase.proxies[contact.shape].dynamic:
            double_energy, weight = load_of(state, contact.body, contact.normal, closing)
        elif graph.islands[island].max_mass * inverse_mass > 2.0:
            if island != cached_island:
                cached_island, cached_energy = island, max_double_energy(state, island)
            double_energy, weight = cached_energy, graph.islands[island].max_mass * length(gravity)
        thickness = contact.radius + state.placements[contact.shape].radius
        factor = ROPE_SUBSTEP_FACTOR if contact.b == contact.c else 1.0
        substeps = substeps_to_stop(state, double_energy, weight, inverse_mass, closing, thickness)
        needed_substeps = maximum(substeps * factor, needed_substeps)
    if has_fabric(state):
        needed_substeps = maximum(substeps_for_particles(state), needed_substeps)

    moving_shapes = len(state.broad_phase.bounds) - state.broad_phase.still_bounds
    awake_contacts = len(state.narrow_phase.contacts) - state.narrow_phase.first_awake
    max_substeps = min(MAX_SUBSTEPS, MAX_WORK // max(moving_shapes + awake_contacts, 1))
    base_substeps, doublings = state.substeps >> state.substep_doublings, 0
    while base_substeps << doublings < needed_substeps and 2 * base_substeps << doublings <= max_substeps:
        doublings += 1
    return doublings


@kernel
def refine_substeps(state: State3D) -> bool:
    """Raise `state.substep_doublings` if this step needs more substeps, and return True if it was raised."""
    state.refinement.needed_doublings = needed_doublings(state)
    if state.refinement.needed_doublings <= state.substep_doublings:
        return False
    state.substep_doublings = state.refinement.needed_doublings
    return True


@kernel
def commit_refinement(state: State3D) -> None:
    """Keep the doublings for the next step. Drop one if fewer have been enough for `COARSENING_DELAY`."""
    kept = state.last_refinement[0]
    kept.doublings, kept.spare_time = state.substep_doublings, kept.spare_time + state.dt
    if state.refinement.needed_doublings == state.substep_doublings or kept.spare_time > COARSENING_DELAY:
        kept.doublings, kept.spare_time = max(state.substep_doublings - 1, state.refinement.needed_doublings), 0.0
