"""The damping that keeps a taut chain stable (after Tournier et al. 2015, and Andrews, Teichmann and Kry 2017).

Tension makes a chain stiff sideways, like a guitar string. This is called geometric stiffness. A light link under heavy
tension then vibrates faster than a substep can follow, and the chain shakes apart. So tension adds rotational inertia
to each body, and a damper across each link. Both are just enough to slow the vibration to what a substep can resolve.
Light loads get neither, so a pendulum swings freely.
"""

import math

from sandbox.core.base.vectors import dot
from sandbox.core.joints.rows import ends_of, impulses_of, speed_of
from sandbox.core.solver.planar_hooks import planar_hook
from sandbox.core.state.joints import DAMPER, JointBlock, JointSystem, LinkSource, SolverBody
from sandbox.core.state.state import State
from sandbox.core.state.tables import DIRECT_CONTACT, HINGE, ROD, SPRING, WELD
from sandbox.jit import inline, kernel, maximum, minimum, sqrt

TENSION_MEMORY = 0.9
"""The fraction of its peak tension that a joint remembers from one substep to the next."""
UNDAMPED_TENSION = 0.02
"""The tension that gets no damping, in units of mass x length / substep². Without it, a pendulum would run down."""
PEG_MEMORY = 0.95
"""The fraction of its turning speed that a link on a peg keeps undamped in each substep, so that the rope can run."""
MIN_DAMPER_MASS = 1e-12
"""The mass below which the damper of a link is switched off, in kg."""
MAX_TENSION_RETRIES = 2
"""The maximum number of times that a biased pass solves a system again because its tension has jumped."""


@planar_hook
def squared_tension_of(block: JointBlock) -> float:
    """Return the square of the tension in a link, hinge or weld, as an impulse. Any other block gives 0."""
    if block.kind == HINGE or block.kind == WELD:
        return 0.0 if block.is_second else dot(impulses_of(block), impulses_of(block))
    return minimum(block.first.impulse, 0.0) ** 2 if block.kind == ROD or block.kind == SPRING else 0.0


@planar_hook
def joint_tension_of(state: State, block: JointBlock) -> float:
    """Return the squared tension for which a block is damped. In 3D, that is spread over the blocks of its joint."""
    return squared_tension_of(block)


@inline
def inertia_for(joint: JointBlock | LinkSource, radius: float, h: float) -> float:
    """Return the inertia that a joint's peak tension T adds to a body on which it acts at a radius r: about h² T r."""
    return radius * maximum(h * joint.tension - UNDAMPED_TENSION * joint.pair_mass * radius, 0.0)


@inline
def has_tension_jumped(block: JointBlock) -> bool:
    """Return True if a joint carries much more tension than it was damped for, as when a rope snaps taut."""
    return squared_tension_of(block) > block.max_tension**2


@inline
def add_tension(joint: JointBlock | LinkSource, a: SolverBody, b: SolverBody, squared_tension: float, h: float) -> None:
    """Update the peak tension of a joint, and add to the inertia of its two bodies."""
    joint.tension = maximum(sqrt(squared_tension), TENSION_MEMORY * joint.tension)
    a.added_inertia += inertia_for(joint, joint.anchor_length_a, h)
    b.added_inertia += inertia_for(joint, joint.anchor_length_b, h)


@inline
def damper_of(link: JointBlock | LinkSource, h: float) -> tuple[float, float]:
    """Return the mass of the damper across a link of length L, which is about h² T / L, and the link's margin.

    The margin is the tension at which the link or one of its bodies would turn by one radian in a substep, undamped.
    """
    mass = h * link.tension / link.length - UNDAMPED_TENSION * link.pair_mass
    return mass, minimum(link.pair_mass * link.length * (1.0 / h), link.spin_margin)


@kernel
def damp_blocks(state: State, system: JointSystem) -> None:
    """Update the tensions of a system's blocks. Set their dampers, and sum the `added_inertia` of their bodies."""
    blocks, bodies, h = state.joint_solver.blocks, state.joint_solver.bodies, state.h
    for index in range(system.first_block, system.end_block):
        block = blocks[index]
        add_tension(block, bodies[block.a], bodies[block.b], joint_tension_of(state, block), h)
        margin, damper = block.spin_margin, block.second
        if damper.row_type == DAMPER:
            system.has_dampers = True
            mass, margin = damper_of(block, h)
            damper.active, damper.softness = mass > MIN_DAMPER_MASS, 1.0 / maximum(mass, MIN_DAMPER_MASS)
            damper.value = block.peg_momentum * minimum(damper.softness, block.peg_softness)  # It is 0 off pegs.
        block.max_tension = 2.0 * block.tension + margin


@inline
def load_damping(state: State, block: JointBlock) -> None:
    """Work out the parts of a block's damping that stay the same for a whole step."""
    a, b = state.joint_solver.bodies[block.a], state.joint_solver.bodies[block.b]
    turning = maximum(block.anchor_length_a * a.own_inverse_inertia, block.anchor_length_b * b.own_inverse_inertia)
    block.spin_margin = 1.0 / (state.h * turning) if turning > 0.0 else math.inf
    block.pair_mass = 1.0 / (a.inverse_mass + b.inverse_mass)
    block.peg_momentum = block.peg_softness = 0.0


@planar_hook
def add_inertia(state: State, system: JointSystem, keep_momentum: bool) -> None:
    """Set the inertia of a system's bodies from the `added_inertia` that `damp_blocks` has summed, and clear the sums.

    With `keep_momentum`, as within a pass, a body that gains inertia loses spin.
    """
    for index in range(system.first_body, system.end_body):
        body = state.joint_solver.bodies[index]
        if body.own_inverse_inertia > 0.0:
            inverse = body.own_inverse_inertia / (1.0 + body.own_inverse_inertia * body.added_inertia)
            if keep_momentum:
                body.spin *= inverse / body.inverse_inertia
            body.inverse_inertia = state.motion.inverse_masses[body.body].angular = inverse
        body.added_inertia = 0.0


@kernel
def set_peg_damper_speeds(state: State, system: JointSystem) -> None:
    """Give the damper of each link that lies on a heavier body a target speed close to its current speed.

    A link has to turn to run over a peg, and a plain damper would brake the rope. With the target, the damper resists
    mostly changes in the turning, as inertia does. If tension then makes the damper heavier, it keeps its momentum and
    not its speed, so it gains no energy. Only steady tension counts, because inertia would give back the energy of a
    jolt and the load would bounce.
    """
    bodies, blocks = state.joint_solver.bodies, state.joint_solver.blocks
    for index in range(system.first_body, system.end_body):
        bodies[index].rests_on_heavier = False
    for index in range(system.first_block, system.end_block):
        block = blocks[index]
        if block.kind == DIRECT_CONTACT and bodies[block.a].inverse_mass < bodies[block.b].inverse_mass:
            bodies[block.b].rests_on_heavier = bodies[block.c].rests_on_heavier = True
    for index in range(system.first_block, system.end_block):
        block, damper = blocks[index], blocks[index].second
        if damper.row_type == DAMPER and (bodies[block.a].rests_on_heavier or bodies[block.b].rests_on_heavier):
            steadiness = minimum(2.0 * state.joints[block.joint].load * state.h / maximum(block.tension, 1e-30), 1.0)
            damper.value = PEG_MEMORY * steadiness * speed_of(damper, ends_of(state, block))
            block.peg_momentum, block.peg_softness = damper.value / damper.softness, damper.softness
