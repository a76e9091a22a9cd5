"""Taking more substeps while a fabric bears a load that is far heavier than its particles.

Iterated links and contacts are as stiff as a particle's mass over the square of the substep. A heavy or fast sphere
would stretch a cloth like gum, and sink into a rope. Shorter substeps stiffen both, and change no mass.
"""

from sandbox.core.base.vectors import clamp, dot, length
from sandbox.core.solver.softness import ITERATED_CYCLES, ITERATED_DAMPING, Softness, softness
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.fabric import Springs
from sandbox.core.state.records3d import Links3D
from sandbox.jit import inline, kernel, maximum, sqrt, where

MAX_SUBSTEPS = 256
MAX_WORK = 500_000
"""Moving bodies and contacts, times substeps. Refining stops short of this, so that a large world stays interactive."""
ROPE_SUBSTEP_FACTOR = 3.0
"""A rope needs this many times the substeps of a cloth, as one of its links bears what many triangles would share."""
COARSENING_DELAY = 0.5
"""s. A refinement is halved once it has been more than is needed for so long. A load peaks after its speed has gone."""
RECOVERY_RATE = 0.05
"""1/s. While substeps are shortened, a link sheds the stretch that its load does not explain at this rate of strain."""


@inline
def clamp_stretch(links: Links3D, springs: Springs, soft: Softness) -> None:
    yield_speed = soft.compliance * maximum(links.impulse, -links.impulse) / (links.mass + 1e-30)
    max_stretch = (yield_speed + RECOVERY_RATE * links.length) / soft.bias_rate
    clamped = clamp(links.stretch, where(links.min_impulse < 0.0, -max_stretch, links.stretch), max_stretch)
    links.stretch = where(springs.compliance > 0.0, links.stretch, clamped)


@kernel
def clamp_link_stretches(state: State3D) -> None:
    """Hide from the biased pass the stretch that rigid links took on while they were softer. It would snap back."""
    soft = softness(ITERATED_CYCLES, ITERATED_DAMPING, state.h, True)
    for index in range(len(state.fabric.links) if state.substep_doublings else 0):
        block, springs = state.fabric.links[index], state.fabric.link_springs[index]
        clamp_stretch(block.ab, springs.ab, soft)
        clamp_stretch(block.cd, springs.cd, soft)
        clamp_stretch(block.ac, springs.ac, soft)
        clamp_stretch(block.bd, springs.bd, soft)


@kernel
def max_double_energy(state: State3D, island: int) -> float:
    """Return twice the greatest kinetic energy of any body in an island of joints."""
    result = 0.0
    for index, node in enumerate(state.joint_graph.nodes):
        if node.island == island:
            result = maximum(state.bodies[index].mass * length(state.linear_sweeps[index].velocity) ** 2, result)
    return result


@kernel
def needed_doublings(state: State3D) -> int:
    """Return how often the substep should be halved, for no load to sink in by more than its contact is thick.

    A mass that is `ratio` times a particle's, and meets one at a speed v, is stopped within v h √ratio. Its apparent
    weight counts by its work over that thickness. On scenery, the load is what is tied to the fabric.
    """
    graph, inverse_masses, gravity = state.joint_graph, state.motion.inverse_masses, state.settings[0].gravity
    needed_substeps, cached_island, cached_energy = 0.0, 0, 0.0
    for contact in state.fabric_collision.contacts:
        if contact.time > state.dt:
            continue
        island, inverse_mass = graph.nodes[contact.particle].island, inverse_masses[contact.particle].linear
        double_energy, weight, closing = 0.0, 0.0, maximum(contact.closing, 0.0)
        if state.broad_phase.proxies[contact.shape].dynamic:
            load, speed = state.bodies[contact.body], dot(contact.normal, state.linear_sweeps[contact.body].velocity)
            double_energy = load.mass * clamp(speed, 0.0, closing) ** 2
            weight = load.mass * maximum(dot(contact.normal, gravity - load.acceleration), 0.0)
        elif graph.islands[island].heaviest * inverse_mass > 2.0:
            if island != cached_island:
                cached_island, cached_energy = island, max_double_energy(state, island)
            double_energy, weight = cached_energy, graph.islands[island].heaviest * length(gravity)
        thickness = contact.radius + state.placements[contact.shape].radius
        depth = state.dt * sqrt((double_energy + 2.0 * weight * thickness) * inverse_mass + closing**2)
        factor = ROPE_SUBSTEP_FACTOR if contact.b == contact.c else 1.0
        needed_substeps = maximum(depth / thickness * factor, needed_substeps)

    moving_shapes = len(state.broad_phase.bounds) - state.broad_phase.still_bounds
    awake_contacts = len(state.narrow_phase.contacts) - state.narrow_phase.first_awake
    max_substeps = min(MAX_SUBSTEPS, MAX_WORK // max(moving_shapes + awake_contacts, 1))
    base_substeps, doublings = state.substeps >> state.substep_doublings, 0
    while base_substeps << doublings < needed_substeps and 2 * base_substeps << doublings <= max_substeps:
        doublings += 1
    return doublings


@kernel
def refine_substeps(state: State3D) -> bool:
    """Raise `state.substep_doublings` if this step's contacts need it. Return True if so, as collision must then
    run again."""
    state.refinement.needed_doublings = needed_doublings(state)
    if state.refinement.needed_doublings <= state.substep_doublings:
        return False
    state.substep_doublings = state.refinement.needed_doublings
    return True


@kernel
def commit_refinement(state: State3D) -> None:
    kept = state.last_refinement[0]
    kept.doublings, kept.spare_time = state.substep_doublings, kept.spare_time + state.dt
    if state.refinement.needed_doublings == state.substep_doublings or kept.spare_time > COARSENING_DELAY:
        kept.doublings, kept.spare_time = max(state.substep_doublings - 1, state.refinement.needed_doublings), 0.0
