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
LONE_LINK = 3.0
"""A rope needs this many times the substeps of a cloth, as one of its links bears what many triangles would share."""
HOLD = 0.5
"""s. A refinement is halved once it has been more than is needed for so long. A load peaks after its speed has gone."""
RECOVERY = 0.05
"""1/s. While substeps are shortened, a link sheds the stretch that its load does not explain at this rate of strain."""


@kernel
def recall_refinement(state: State3D) -> None:
    state.substep_doublings = state.last_refinement[0].doublings


@inline
def ease(links: Links3D, springs: Springs, soft: Softness) -> None:
    yielding = soft.compliance * maximum(links.impulse, -links.impulse) / (links.mass + 1e-30)
    most = (yielding + RECOVERY * links.length) / soft.bias_rate
    eased = clamp(links.stretch, where(links.min_impulse < 0.0, -most, links.stretch), most)
    links.stretch = where(springs.compliance > 0.0, links.stretch, eased)


@kernel
def ease_links(state: State3D) -> None:
    """Hide from the biased pass the stretch that rigid links took on while they were softer. It would snap back."""
    soft = softness(ITERATED_CYCLES, ITERATED_DAMPING, state.h, True)
    for index in range(len(state.fabric.links) if state.substep_doublings else 0):
        block, springs = state.fabric.links[index], state.fabric.link_springs[index]
        ease(block.ab, springs.ab, soft)
        ease(block.cd, springs.cd, soft)
        ease(block.ac, springs.ac, soft)
        ease(block.bd, springs.bd, soft)


@kernel
def heaviest_blow(state: State3D, island: int) -> float:
    """Return twice the greatest kinetic energy of any body in an island of joints."""
    most = 0.0
    for index, node in enumerate(state.joint_graph.nodes):
        if node.island == island:
            most = maximum(state.bodies[index].mass * length(state.linear_sweeps[index].velocity) ** 2, most)
    return most


@kernel
def needed_doublings(state: State3D) -> int:
    """Return how often the substep should be halved, for no load to sink in by more than its contact is thick.

    A mass that is `ratio` times a particle's, and meets one at a speed v, is stopped within v h √ratio. Its apparent
    weight counts by its work over that thickness. On scenery, the load is what is tied to the fabric.
    """
    own, gravity, needed = state.substeps >> state.substep_doublings, state.settings[0].gravity, 0.0
    known, tied_blow = 0, 0.0
    for touch in state.fabric_collision.contacts:
        if touch.time > state.dt:
            continue
        island, inverse = (
            state.joint_graph.nodes[touch.particle].island,
            state.motion.inverse_masses[touch.particle].linear,
        )
        blow, weight = 0.0, 0.0
        if state.broad_phase.proxies[touch.shape].dynamic:
            load, speed = state.bodies[touch.body].mass, dot(touch.normal, state.linear_sweeps[touch.body].velocity)
            blow = load * clamp(speed, 0.0, maximum(touch.closing, 0.0)) ** 2
            weight = load * maximum(dot(touch.normal, gravity - state.bodies[touch.body].acceleration), 0.0)
        elif state.joint_graph.islands[island].heaviest * inverse > 2.0:
            known, tied_blow = island, tied_blow if island == known else heaviest_blow(state, island)
            blow, weight = tied_blow, state.joint_graph.islands[island].heaviest * length(gravity)
        thickness = touch.radius + state.placements[touch.shape].radius
        depth = state.dt * sqrt((blow + 2.0 * weight * thickness) * inverse + maximum(touch.closing, 0.0) ** 2)
        needed = maximum(depth / thickness * (LONE_LINK if touch.b == touch.c else 1.0), needed)
    size, doublings = (
        len(state.broad_phase.bounds)
        - state.broad_phase.still_bounds
        + len(state.narrow_phase.contacts)
        - state.narrow_phase.first_awake,
        0,
    )
    while own << doublings < needed and 2 * own << doublings <= min(MAX_SUBSTEPS, MAX_WORK // max(size, 1)):
        doublings += 1
    return doublings


@kernel
def refine(state: State3D) -> bool:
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
    if state.refinement.needed_doublings == state.substep_doublings or kept.spare_time > HOLD:
        kept.doublings, kept.spare_time = max(state.substep_doublings - 1, state.refinement.needed_doublings), 0.0
