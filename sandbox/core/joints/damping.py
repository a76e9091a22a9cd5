"""Keeping taut chains steady (after Tournier et al. 2015, and Andrews, Teichmann and Kry 2017).

A light link under heavy tension vibrates sideways faster than a substep can follow, and the chain shakes
apart. So tension adds inertia to a body's spin, and a damper across a link, just enough to slow that
vibration to what a substep can resolve. Light loads get none, and a pendulum swings freely.
"""

from sandbox.core.base.vectors import length
from sandbox.core.joints.rows import ends_of, speed_of
from sandbox.core.state.joints import DAMPER, JointBlock, JointSystem
from sandbox.core.state.state import State
from sandbox.core.state.tables import DIRECT_CONTACT, HINGE, WELD
from sandbox.jit import inline, kernel, maximum, minimum, vec

TENSION_MEMORY = 0.9
"""The share of its peak tension that a joint remembers from one substep to the next."""
FREE_TENSION = 0.02
"""Tension that needs no damping, in units of mass x length / substep^2. Without it a pendulum runs down."""
PEG_MEMORY = 0.95
"""The share of its turning that a link on a peg keeps undamped from one substep to the next, so that the rope runs."""


@inline
def load_of(block: JointBlock) -> float:
    """The tension in a link or at a pin. Other blocks do not form chains."""
    if block.second.row_type == DAMPER:
        return maximum(-block.first.impulse, 0.0)
    is_pin = (block.kind == HINGE or block.kind == WELD) and not block.is_second
    return length(vec(block.first.impulse, block.second.impulse)) if is_pin else 0.0


@kernel
def damp_tension(state: State, system: JointSystem, keep_momentum: bool) -> None:
    """Set the added inertia and the dampers from the present loads.

    With `keep_momentum`, as within a substep, a body that gains inertia loses spin to match.
    """
    members, h = state.joint_solver.bodies, state.h
    for index in range(system.first_body, system.end_body):
        members[index].added_inertia = 0.0
    for index in range(system.first_block, system.end_block):
        block = state.joint_solver.blocks[index]
        a, b = members[block.a], members[block.b]
        block.tension = maximum(
            load_of(state.joint_solver.blocks[index + block.partner]), TENSION_MEMORY * block.tension
        )
        swing, free = h * block.tension, FREE_TENSION / (a.inverse_mass + b.inverse_mass)
        a.added_inertia += block.arm_length_a * maximum(swing - free * block.arm_length_a, 0.0)
        b.added_inertia += block.arm_length_b * maximum(swing - free * block.arm_length_b, 0.0)
        if block.second.row_type == DAMPER:
            mass = swing / block.length - free
            block.second.active = mass > 1e-12
            block.second.softness = 1.0 / maximum(mass, 1e-12)
            block.second.value = block.second.spring_impulse * minimum(
                block.second.softness, block.second.spring_damping
            )
    for index in range(system.first_body, system.end_body):
        member = members[index]
        if member.own_inverse_inertia > 0.0:
            inverse = member.own_inverse_inertia / (1.0 + member.own_inverse_inertia * member.added_inertia)
            if keep_momentum:
                member.spin *= inverse / member.inverse_inertia
            member.inverse_inertia = inverse
            state.motion.inverse_masses[member.body].angular = inverse


@kernel
def remember_turning(state: State, system: JointSystem) -> None:
    """Let the damper of each link that lies on something heavier act mostly as inertia, for the coming substep.

    A link has to turn to run over a peg, and a plain damper would brake the rope. This one resists only a change
    in that turning. If tension then makes it heavier, it keeps its momentum and not its speed, so it gains no energy.
    Only steady tension counts. Inertia would give back the energy of a jolt, and the load would bounce.
    """
    members = state.joint_solver.bodies
    for index in range(system.first_body, system.end_body):
        members[index].rests_on_heavier = False
    for index in range(system.first_block, system.end_block):
        block = state.joint_solver.blocks[index]
        if block.kind == DIRECT_CONTACT and members[block.a].inverse_mass < members[block.b].inverse_mass:
            members[block.b].rests_on_heavier = members[block.c].rests_on_heavier = True
    for index in range(system.first_block, system.end_block):
        block = state.joint_solver.blocks[index]
        row = block.second
        if row.row_type == DAMPER and (members[block.a].rests_on_heavier or members[block.b].rests_on_heavier):
            steady = minimum(2.0 * state.joints[block.joint].load * state.h / maximum(block.tension, 1e-30), 1.0)
            row.value = PEG_MEMORY * steady * speed_of(row, ends_of(state, block))
            row.spring_impulse, row.spring_damping = row.value / row.softness, row.softness


@kernel
def tension_jumped(state: State, system: JointSystem) -> bool:
    """Whether some joint now carries much more than it was damped for, as when a rope snaps taut."""
    for index in range(system.first_block, system.end_block):
        block = state.joint_solver.blocks[index]
        a, b = state.joint_solver.bodies[block.a], state.joint_solver.bodies[block.b]
        agility = maximum(block.arm_length_a * a.own_inverse_inertia, block.arm_length_b * b.own_inverse_inertia)
        if block.second.row_type == DAMPER:
            agility = maximum(agility, (a.inverse_mass + b.inverse_mass) / block.length)
        if (load_of(block) - 2.0 * block.tension) * state.h * agility > 1.0:
            return True
    return False
