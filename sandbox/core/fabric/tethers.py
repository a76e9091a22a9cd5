"""Tethers, the long-range attachments that keep a cloth from stretching (Kim, Chentanez and Müller, 2012).

Iteration passes a load along only one link at a time, so a large cloth would stretch. A tether keeps a particle within
its rest distance of the nearest pin, however many links lie between the two. The tether pulls only on the particle, and
not on its anchor. A grabbed particle anchors a second set of tethers, so that the whole cloth follows the cursor.
"""

import math

from sandbox.core.base.vectors import dot, length
from sandbox.core.fabric.links import axis_and_distance, starting_offset
from sandbox.core.solver.coloring import movable
from sandbox.core.solver.softness import JOINT_CORRECTION, JOINT_CORRECTION_SPEED
from sandbox.core.state.fabric import TetherBlock
from sandbox.core.state.joints import JointIsland
from sandbox.core.state.motion import Motion
from sandbox.core.state.state import State
from sandbox.core.state.tables import Body
from sandbox.jit import LANES, Rows, any_lane, gather, inline, kernel, lane, maximum, push, scatter, where


@inline
def rest_distance(a: Body, b: Body) -> float:
    """Return the rest distance between two particles, or infinity unless both belong to one undamaged cloth."""
    return length(a.rest_position - b.rest_position) if a.tethered and a.fabric_id == b.fabric_id else math.inf


@kernel
def add_tethers(state: State, number: int) -> None:
    """Tether the cloth of island `number`, which has just been collected, to its pins and its grabbed particles.

    A cloth that is solved directly needs no tethers. A cloth that can tear gets none, because they would take the load
    off its links.
    """
    island = state.joint_graph.islands[number]
    if not (island.is_direct or island.can_tear):
        tether_to(state, island, 0)
        for grab in state.grabs:
            if state.joint_graph.nodes[grab.body].island == number and movable(state, grab.body):
                tether_to(state, island, grab.body)


@kernel
def tether_to(state: State, island: JointIsland, grabbed: int) -> None:
    """Tether each particle of the current island to the particle `grabbed`, or if that is 0 to its nearest pin."""
    slot = LANES * len(state.fabric.tethers)
    for index in state.joint_graph.island_bodies:
        body = state.bodies[index]
        anchor, distance = grabbed, rest_distance(body, state.bodies[grabbed])
        for place in range(island.first_pin, island.first_pin if grabbed else island.end_pin):
            to_pin = rest_distance(body, state.bodies[state.joint_graph.pins[place]])
            if to_pin < distance:
                anchor, distance = state.joint_graph.pins[place], to_pin
        if distance < math.inf and index != grabbed:
            if slot % LANES == 0:
                push(state.fabric.tethers)
            tether = lane(state.fabric.tethers, slot)
            tether.a, tether.b, tether.length = anchor, index, distance
            slot += 1
    for spare in range(slot, LANES * len(state.fabric.tethers)):
        lane(state.fabric.tethers, spare).length = math.inf  # An unused lane is never taut.


@kernel
def prepare_tethers(state: State) -> None:
    """Measure the tethers at the start of the step, and record whether any of their anchors can move."""
    state.fabric.tether_anchors_move = False
    for block in state.fabric.tethers:
        block.offset = starting_offset(state, block.a, block.b)
        velocity = gather(state.motion.velocities, block.a).linear
        inverse_mass = gather(state.motion.inverse_masses, block.a).linear
        state.fabric.tether_anchors_move |= any_lane(dot(velocity, velocity) + inverse_mass > 0.0)


@inline
def solve_tether_block(block: TetherBlock, velocities: Rows[Motion]) -> None:
    """Remove the speed by which each of eight particles moves away from its anchor faster than its tether allows."""
    b = gather(velocities, block.b)
    excess = maximum(dot(block.axis, b.linear) - block.speed_limit, 0.0)
    if any_lane(excess > 0.0):
        scatter(velocities, block.b, b.linear - block.axis * excess, b.angular)


@kernel
def update_tethers(state: State) -> None:
    """Work out how fast each particle may move away from its anchor in this substep, and solve the tethers once."""
    velocities, delta_positions, inverse_h = state.motion.velocities, state.motion.delta_positions, 1.0 / state.h
    for block in state.fabric.tethers:
        delta = gather(delta_positions, block.b).linear
        if state.fabric.tether_anchors_move:
            delta -= gather(delta_positions, block.a).linear
        block.axis, distance = axis_and_distance(block.offset + delta)
        slack_speed = (block.length - distance) * inverse_h
        correction = maximum(slack_speed * JOINT_CORRECTION, -JOINT_CORRECTION_SPEED)
        block.speed_limit = where(slack_speed > 0.0, slack_speed, correction)
        if state.fabric.tether_anchors_move:
            block.speed_limit += dot(block.axis, gather(velocities, block.a).linear)
        solve_tether_block(block, velocities)


@kernel
def solve_tethers(state: State) -> None:
    """Solve the tethers again, with the speed limits that `update_tethers` has set."""
    velocities = state.motion.velocities
    for block in state.fabric.tethers:
        solve_tether_block(block, velocities)
