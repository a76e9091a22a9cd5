"""The damping that keeps a taut chain stable (after Tournier et al. 2015, and Andrews, Teichmann and Kry 2017).

Tension makes a chain stiff sideways, like a guitar string. This is called geometric stiffness. A light link under heavy
tension then vibrates faster than a substep can follow, and the chain shakes apart. So tension adds rotational inertia
to each body, and a damper across each link. Both are just enough to slow the vibration to what a substep can resolve.
Light loads get neither, so a pendulum swings freely.
"""

from sandbox.core.base.vectors import length
from sandbox.core.joints.rows import ends_of, impulses_of, speed_of
from sandbox.core.state.joints import DAMPER, JointBlock, JointSystem
from sandbox.core.state.state import State
from sandbox.core.state.tables import DIRECT_CONTACT, HINGE, WELD
from sandbox.jit import inline, kernel, maximum, minimum

TENSION_MEMORY = 0.9
"""The fraction of its peak tension that a joint remembers from one substep to the next."""
UNDAMPED_TENSION = 0.02
"""The tension that gets no damping, in units of mass x length / substep². Without it, a pendulum would run down."""
PEG_MEMORY = 0.95
"""The fraction of its turning speed that a link on a peg keeps undamped in each substep, so that the rope can run."""


@inline
def tension_of(block: JointBlock) -> float:
    """Return the tension in a link, hinge or weld, as an impulse. Other blocks form no chains, and return 0."""
    if block.second.row_type == DAMPER:
        return maximum(-block.first.impulse, 0.0)
    is_pin = (block.kind == HINGE or block.kind == WELD) and not block.is_second
    return length(impulses_of(block)) if is_pin else 0.0


@kernel
def damp_tension(state: State, system: JointSystem, keep_momentum: bool) -> None:
    """Set the added inertia of a system's bodies, and the dampers of its links, from the current tensions.

    A tension T adds h² T r to the inertia of a body on which it acts at a radius r. Across a link of length L, it adds
    a damper with a mass of h² T / L. With `keep_momentum`, as within a pass, a body that gains inertia loses spin.
    """
    bodies, blocks, h = state.joint_solver.bodies, state.joint_solver.blocks, state.h
    for index in range(system.first_body, system.end_body):
        bodies[index].added_inertia = 0.0
    for index in range(system.first_block, system.end_block):
        block = blocks[index]
        a, b, damper = bodies[block.a], bodies[block.b], block.second
        block.tension = maximum(tension_of(blocks[index + block.first_block_offset]), TENSION_MEMORY * block.tension)
        moment, undamped_mass = h * block.tension, UNDAMPED_TENSION / (a.inverse_mass + b.inverse_mass)
        a.added_inertia += block.anchor_length_a * maximum(moment - undamped_mass * block.anchor_length_a, 0.0)
        b.added_inertia += block.anchor_length_b * maximum(moment - undamped_mass * block.anchor_length_b, 0.0)
        if damper.row_type == DAMPER:
            mass = moment / block.length - undamped_mass
            damper.active, damper.softness = mass > 1e-12, 1.0 / maximum(mass, 1e-12)
            damper.value = block.peg_momentum * minimum(damper.softness, block.peg_softness)  # It is 0 off pegs.
    for index in range(system.first_body, system.end_body):
        body = bodies[index]
        if body.own_inverse_inertia > 0.0:
            inverse = body.own_inverse_inertia / (1.0 + body.own_inverse_inertia * body.added_inertia)
            if keep_momentum:
                body.spin *= inverse / body.inverse_inertia
            body.inverse_inertia = state.motion.inverse_masses[body.body].angular = inverse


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


@kernel
def has_tension_jumped(state: State, system: JointSystem) -> bool:
    """Return True if some joint carries much more tension than it was damped for, as when a rope snaps taut."""
    for index in range(system.first_block, system.end_block):
        block = state.joint_solver.blocks[index]
        a, b = state.joint_solver.bodies[block.a], state.joint_solver.bodies[block.b]
        # Tension times `sensitivity` is the square of the angular frequency of the sideways vibration.
        sensitivity = maximum(
            block.anchor_length_a * a.own_inverse_inertia, block.anchor_length_b * b.own_inverse_inertia
        )
        if block.second.row_type == DAMPER:
            sensitivity = maximum(sensitivity, (a.inverse_mass + b.inverse_mass) / block.length)
        if (tension_of(block) - 2.0 * block.tension) * state.h * sensitivity > 1.0:
            return True
    return False
